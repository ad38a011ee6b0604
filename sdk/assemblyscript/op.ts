// Builders for the host's operations. The protocol's reference says which fields each takes.
import { exchange } from "./abi";
import { Outcome } from "./outcome";
import { Value } from "./value";

/** One operation, as in Op.write(path).data(bytes).mode(0o600).run(). */
export class Op {
  readonly fields: Value = Value.dict();

  constructor(op: string) {
    this.fields.set("op", Value.text(op));
  }

  static stat(path: string): Op { return new Op("stat").path(path); }
  static read(path: string): Op { return new Op("read").path(path); }
  static list(path: string): Op { return new Op("list").path(path); }
  static glob(path: string): Op { return new Op("glob").path(path); }
  static resolve(path: string): Op { return new Op("resolve").path(path); }
  static which(name: string): Op { return new Op("which").name(name); }
  static identity(): Op { return new Op("identity"); }
  static env(name: string): Op { return new Op("env").name(name); }
  static write(path: string): Op { return new Op("write").path(path); }
  static mkdir(path: string): Op { return new Op("mkdir").path(path); }
  static remove(path: string): Op { return new Op("remove").path(path); }
  static attrs(path: string): Op { return new Op("attrs").path(path); }
  static link(source: string, path: string): Op { return new Op("link").from(source).path(path); }
  static rename(source: string, path: string): Op { return new Op("rename").from(source).path(path); }
  static temp(): Op { return new Op("temp"); }
  static connect(address: string): Op { return new Op("connect").address(address); }
  static reconnect(): Op { return new Op("reconnect"); }
  static streamOpen(address: string): Op { return new Op("stream_open").address(address); }
  static streamSend(): Op { return new Op("stream_send"); }
  static streamReceive(): Op { return new Op("stream_receive"); }
  static streamTls(tls: Tls): Op { return new Op("stream_tls").set("tls", tls.fields); }
  static streamClose(): Op { return new Op("stream_close"); }
  static source(option: string): Op { return new Op("source").option(option); }
  static render(option: string): Op { return new Op("render").option(option); }
  static save(option: string): Op { return new Op("save").option(option); }
  static variable(name: string): Op { return new Op("var").name(name); }
  static log(name: string): Op { return new Op("log").name(name); }
  static sleep(seconds: f64): Op { return new Op("sleep").timeout(seconds); }
  static exec(argv: string[]): Op { return new Op("exec").set("argv", Value.texts(argv)); }
  static http(request: Http): Op { return new Op("http").set("http", request.fields); }
  static readHandle(handle: i64): Op { return new Op("read").handle(handle); }

  controller(on: bool = true): Op { return this.set("controller", Value.bool(on)); }
  path(text: string): Op { return this.set("path", Value.text(text)); }
  from(text: string): Op { return this.set("from", Value.text(text)); }
  name(text: string): Op { return this.set("name", Value.text(text)); }
  handle(number: i64): Op { return this.set("handle", Value.int(number)); }
  follow(on: bool = true): Op { return this.set("follow", Value.bool(on)); }
  checksum(text: string): Op { return this.set("checksum", Value.text(text)); }
  offset(number: i64): Op { return this.set("offset", Value.int(number)); }
  limit(number: i64): Op { return this.set("limit", Value.int(number)); }
  depth(number: i64): Op { return this.set("depth", Value.int(number)); }
  mode(number: i64): Op { return this.set("mode", Value.int(number)); }
  owner(text: string): Op { return this.set("owner", Value.text(text)); }
  group(text: string): Op { return this.set("group", Value.text(text)); }
  atime(seconds: f64): Op { return this.set("atime", Value.float(seconds)); }
  mtime(seconds: f64): Op { return this.set("mtime", Value.float(seconds)); }
  ifDigest(text: string): Op { return this.set("if_digest", Value.text(text)); }
  backup(on: bool = true): Op { return this.set("backup", Value.bool(on)); }
  validate(argv: string[]): Op { return this.set("validate", Value.texts(argv)); }
  inPlace(on: bool = true): Op { return this.set("in_place", Value.bool(on)); }
  parents(on: bool = true): Op { return this.set("parents", Value.bool(on)); }
  recursive(on: bool = true): Op { return this.set("recursive", Value.bool(on)); }
  hard(on: bool = true): Op { return this.set("hard", Value.bool(on)); }
  dir(text: string): Op { return this.set("dir", Value.text(text)); }
  query(on: bool = true): Op { return this.set("query", Value.bool(on)); }
  carry(text: string): Op { return this.set("carry", Value.text(text)); }
  detach(text: string): Op { return this.set("detach", Value.text(text)); }
  timeout(seconds: f64): Op { return this.set("timeout", Value.float(seconds)); }
  address(text: string): Op { return this.set("address", Value.text(text)); }
  stream(number: i64): Op { return this.set("stream", Value.int(number)); }
  option(text: string): Op { return this.set("option", Value.text(text)); }
  index(number: i64): Op { return this.set("index", Value.int(number)); }
  raw(on: bool = true): Op { return this.set("raw", Value.bool(on)); }
  firstWord(on: bool = true): Op { return this.set("first_word", Value.bool(on)); }
  host(text: string): Op { return this.set("host", Value.text(text)); }
  environment(dict: Value): Op { return this.set("env", dict); }
  data(data: Uint8Array): Op { return this.set("data", Value.bytes(data)); }
  text(text: string): Op { return this.set("data", Value.text(text)); }

  /** Sets any field, such as a path that is not UTF-8. */
  set(field: string, value: Value): Op {
    this.fields.set(field, value);
    return this;
  }

  /** Runs this operation alone. */
  run(): Outcome {
    return batch([this])[0];
  }
}

/** The request of Op.http. */
export class Http {
  readonly fields: Value = Value.dict();

  constructor(url: string) {
    this.fields.set("url", Value.text(url)).set("headers", Value.list());
  }

  method(text: string): Http { return this.set("method", Value.text(text)); }
  socket(text: string): Http { return this.set("socket", Value.text(text)); }
  insecure(on: bool = true): Http { return this.set("insecure", Value.bool(on)); }
  caFile(text: string): Http { return this.set("ca_file", Value.text(text)); }
  clientCert(text: string): Http { return this.set("client_cert", Value.text(text)); }
  clientKey(text: string): Http { return this.set("client_key", Value.text(text)); }
  noProxy(on: bool = true): Http { return this.set("no_proxy", Value.bool(on)); }

  header(name: string, value: string): Http {
    this.fields.get("headers").push(Value.dict().set("name", Value.text(name)).set("value", Value.text(value)));
    return this;
  }

  private set(field: string, value: Value): Http {
    this.fields.set(field, value);
    return this;
  }
}

/** How a stream's peer is checked. The files are the target's, and stay there. */
export class Tls {
  readonly fields: Value = Value.dict();

  serverName(text: string): Tls { return this.set("server_name", Value.text(text)); }
  insecure(on: bool = true): Tls { return this.set("insecure", Value.bool(on)); }
  anyName(on: bool = true): Tls { return this.set("any_name", Value.bool(on)); }
  caFile(text: string): Tls { return this.set("ca_file", Value.text(text)); }
  clientCert(text: string): Tls { return this.set("client_cert", Value.text(text)); }
  clientKey(text: string): Tls { return this.set("client_key", Value.text(text)); }

  private set(field: string, value: Value): Tls {
    this.fields.set(field, value);
    return this;
  }
}

/** Runs operations in order, in one round trip, and gives an outcome for each. */
export function batch(ops: Op[]): Outcome[] {
  const reply = exchange(Value.dict().set("ops", Value.list(ops.map<Value>((op: Op) => op.fields))));
  return reply.get("results").items.map<Outcome>((result: Value) => new Outcome(result));
}

/** Writes a line that the operator sees at -vvv. */
export function log(text: string): void {
  Op.log(text).run();
}
