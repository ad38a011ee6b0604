import { Call, Failure, Http, Kind, Op, Stream, Task, Tls, Value, batch, log, warn } from "./sdk";
import { registerFilter, registerLookup, registerModule, registerTest } from "./sdk";
export { wasible_call } from "./sdk";

registerModule("describe", describe);
registerModule("report", report);
registerModule("pass_on", (task: Task): void => task.handOver("describe", Value.dict().set("word", Value.text("passed"))));
registerModule("every_op", everyOp);
registerModule("files", files);
registerModule("stream_ops", streamOps);
registerModule("talk", (task: Task): void => {
  const error = talk(task);
  if (error) task.fail(error.message);
});
registerFilter("echo", (call: Call): Value => Value.list([Value.list(call.args), call.options]));
registerFilter("kinds", (call: Call): Value => Value.text(call.args.map<string>((arg: Value) => kind(arg)).join(" ")));
registerFilter("made", made);
registerFilter("halve", halve);
registerFilter("fail", fail);
registerFilter("crash", crash);
registerTest("echo", (call: Call): bool => call.input.asInt() % 2 == 0);
registerLookup("echo", variables);
registerLookup("greetings", greetings);

function describe(t: Task): void {
  t.result.set("request", Value.list([
    Value.text(t.name), Value.text(t.host), Value.text(t.delegate), t.options, Value.bool(t.given("word")),
    Value.bool(t.given("count")), Value.bool(t.check), Value.bool(t.diff), Value.int(t.verbosity), Value.int(t.asyncSeconds),
  ]));
}

function report(task: Task): void {
  log("a line");
  warn("first");
  warn("second");
  task.changed();
  task.addDiff("text", Value.text("old\n"), Value.text("new\n"));
  task.addDiff("dict", Value.dict().set("n", Value.int(1)), Value.dict().set("n", Value.int(2)));
  task.fail("no luck");
}

function everyOp(task: Task): void {
  const request = new Http("u").method("PUT").header("a", "b").socket("s").insecure();
  const ops = [
    Op.stat("/p").follow().checksum("md5").controller(),
    Op.read("/p").offset(1).limit(2),
    Op.list("/p").depth(3),
    Op.glob("/p"),
    Op.resolve("/p"),
    Op.which("n"),
    Op.identity(),
    Op.env("n"),
    Op.write("/p").text("d").mode(0).owner("o").group("g").ifDigest("absent").backup().validate(["v", "%s"]).inPlace(),
    Op.mkdir("/p").parents(),
    Op.remove("/p").recursive(),
    Op.link("/f", "/p").hard(),
    Op.rename("/f", "/p"),
    Op.attrs("/p").atime(0).mtime(1.5),
    Op.temp().name("n"),
    Op.exec(["a", "b"]).environment(Value.dict().set("K", Value.text("v"))).dir("/d").query().detach("/j").timeout(2),
    Op.http(request.caFile("ca").clientCert("cert").clientKey("key").noProxy()).handle(4),
    Op.connect("a"),
    Op.reconnect(),
    Op.source("o").index(5).raw().firstWord(),
    Op.render("o"),
    Op.save("o"),
    Op.variable("n").host("h"),
    Op.log("n"),
    Op.sleep(0.001),
  ];
  for (let i = 0; i < ops.length; i++) ops[i].run();
}

function files(task: Task): void {
  const dir = task.options.get("dir").asText();
  const data = task.options.get("data").asBytes();
  const r = batch([
    Op.read(dir + "/f"),
    Op.write(dir + "/f").data(data).mode(0o640),
    Op.read(dir + "/f"),
    Op.list(dir).depth(1),
    Op.exec(["cat", "-", "/no/such/file"]).data(data).query(),
    Op.remove(dir + ".outside"),
  ]);
  task.result.set("learnt", Value.list([
    Value.text(r[0].error!.code), Value.text(r[1].info.type), Value.int(r[1].info.mode), Value.bytes(r[2].data),
    Value.text(r[2].digest), Value.text(r[3].entries[0].path), Value.int(r[3].entries[0].size), Value.int(r[4].rc),
    Value.bytes(r[4].stdout), Value.bool(r[4].stderr.length > 0), Value.text(r[5].error!.code),
  ]));
}

function streamOps(task: Task): void {
  const tls = new Tls().serverName("n").insecure().anyName().caFile("ca").clientCert("cert").clientKey("key");
  batch([
    Op.streamOpen("a").stream(1),
    Op.streamSend().stream(2).handle(4),
    Op.streamReceive().stream(3).limit(5),
    Op.streamTls(tls).stream(4),
    Op.streamClose().stream(5),
  ]);
}

function textOf(data: Uint8Array): string {
  return String.UTF8.decode(data.slice().buffer);
}

function talk(task: Task): Failure | null {
  const stream = new Stream(600);
  let error = stream.open(task.options.get("address").asText());
  if (error) return error;
  const greeting = stream.receive(1);
  if (greeting.error) return greeting.error;
  let certificate = new Uint8Array(0);
  if (task.given("ca_file")) {
    const secured = stream.startTls(new Tls().caFile(task.options.get("ca_file").asText()));
    if (secured.error) return secured.error;
    certificate = secured.data;
  }
  error = stream.send(task.options.get("data").asBytes());
  if (error) return error;
  let rest = "";
  let part = stream.receive();
  for (; part.data.length > 0; part = stream.receive()) rest += textOf(part.data);
  if (part.error) return part.error;
  task.result.set("heard", Value.list([Value.text(textOf(greeting.data)), Value.bytes(certificate), Value.text(rest)]));
  error = stream.close();
  if (error || !task.given("other")) return error;
  task.result.set("other", Value.text(stream.open(task.options.get("other").asText())!.code));
  return null;
}

function greetings(call: Call): Value[] {
  const heard: Value[] = [];
  for (let i = 0; i < call.args.length; i++) {
    const stream = new Stream(600, true);
    const error = stream.open(call.args[i].asText());
    if (error) {
      call.fail(error.message);
      break;
    }
    heard.push(Value.text(textOf(batch([stream.op(Op.streamReceive().limit(1)), stream.op(Op.streamClose())])[0].data)));
  }
  return heard;
}

function kind(value: Value): string {
  return "null bool int other float str str bytes list tuple dict other other undefined other".split(" ")[value.kind];
}

function made(call: Call): Value {
  const one = Value.int(1);
  const x = Value.text("x");
  return Value.list([
    Value.none(), Value.bool(true), one, Value.float(1), Value.float(-Infinity), Value.text("é\n"),
    Value.bytes(Value.text("hi").asBytes()), Value.list([one], Kind.Tuple),
    Value.dict().set("z", one).set("a", Value.int(2)).set("z", Value.int(3)), Value.dict().set("$bytes", x), Value.dict().add(one, x),
  ]);
}

function halve(call: Call): Value {
  return call.input.kind == Kind.Int ? Value.int(call.input.asInt() / 2) : Value.float(call.input.asFloat() / 2);
}

function fail(call: Call): Value {
  call.fail("no luck");
  return Value.none();
}

function crash(call: Call): Value {
  throw new Error("out of cheese");
}

function variables(call: Call): Value[] {
  warn("looking");
  const found: Value[] = [];
  for (let i = 0; i < call.args.length; i++) {
    const outcome = Op.variable(call.args[i].asText()).run();
    const error = outcome.error;
    if (error) call.fail(error.message);
    found.push(outcome.value);
  }
  return found;
}
