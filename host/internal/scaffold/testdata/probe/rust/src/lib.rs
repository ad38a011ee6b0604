use std::io::{Read, Write};
use wasible::{Call, Dict, Error, Http, Op, Result, Stream, Task, Tls, Value, host};

wasible::plugin! {
    module "describe" => describe,
    module "report" => report,
    module "pass_on" => pass_on,
    module "every_op" => every_op,
    module "files" => files,
    module "stream_ops" => stream_ops,
    module "talk" => talk,
    filter "echo" => |call| Ok(Value::List(vec![call.args.clone().into(), call.options.clone().into()])),
    filter "kinds" => |call| Ok(call.args.iter().map(kind).collect::<Vec<_>>().join(" ").into()),
    filter "made" => made,
    filter "halve" => halve,
    filter "fail" => |_| Err(Error::new("no luck")),
    filter "crash" => crash,
    test "echo" => |call| Ok(call.input().as_int().unwrap() % 2 == 0),
    lookup "echo" => variables,
    lookup "greetings" => greetings,
}

macro_rules! list {
    ($($item:expr),*) => { Value::List(vec![$($item.into()),*]) };
}

fn describe(t: &mut Task) -> Result<()> {
    let [word, count] = ["word", "count"].map(|option| t.given.iter().any(|name| name == option));
    let options = t.options.clone();
    t.set("request", list![&t.name, &t.host, &t.delegate, options, word, count, t.check, t.diff, t.verbosity, t.async_seconds]);
    Ok(())
}

fn report(task: &mut Task) -> Result<()> {
    host::log("a line");
    host::warn("first");
    host::warn("second");
    task.changed();
    task.add_diff("text", "old\n", "new\n");
    task.add_diff("dict", Dict::new().with("n", 1), Dict::new().with("n", 2));
    Err(Error::new("no luck"))
}

fn pass_on(task: &mut Task) -> Result<()> {
    task.hand_over("describe", Dict::new().with("word", "passed"));
    Ok(())
}

fn every_op(_: &mut Task) -> Result<()> {
    let request = Http::new("u").method("PUT").header("a", "b").socket("s").insecure(true);
    let write = Op::write("/p").data("d").mode(0).owner("o").group("g").if_digest("absent");
    for op in [
        Op::stat("/p").follow(true).checksum("md5").controller(true),
        Op::read("/p").offset(1).limit(2),
        Op::list("/p").depth(3),
        Op::glob("/p"),
        Op::resolve("/p"),
        Op::which("n"),
        Op::identity(),
        Op::env("n"),
        write.backup(true).validate(["v", "%s"]).in_place(true),
        Op::mkdir("/p").parents(true),
        Op::remove("/p").recursive(true),
        Op::link("/f", "/p").hard(true),
        Op::rename("/f", "/p"),
        Op::attrs("/p").atime(0.0).mtime(1.5),
        Op::temp().name("n"),
        Op::exec(["a", "b"]).envs([("K", "v")]).dir("/d").query(true).detach("/j").timeout(2.0),
        Op::http(request.ca_file("ca").client_cert("cert").client_key("key").no_proxy(true)).handle(4),
        Op::connect("a"),
        Op::reconnect(),
        Op::source("o").index(5).raw(true).first_word(true),
        Op::render("o"),
        Op::save("o"),
        Op::var("n").host("h"),
        Op::log("n"),
        Op::sleep(0.001),
    ] {
        let _ = op.run();
    }
    Ok(())
}

fn files(task: &mut Task) -> Result<()> {
    let (dir, data) = (task.text("dir")?, task.options["data"].as_bytes().unwrap());
    let file = format!("{dir}/f");
    let results = host::batch([
        Op::read(&file),
        Op::write(&file).data(data).mode(0o640),
        Op::read(&file),
        Op::list(&dir).depth(1),
        Op::exec(["cat", "-", "/no/such/file"]).data(data).query(true),
        Op::remove(format!("{dir}.outside")),
    ]);
    let Ok([Err(missing), Ok(written), Ok(read), Ok(listed), Ok(cat), Err(refused)]) = <[_; 6]>::try_from(results) else {
        return Err(Error::new("unexpected results"));
    };
    let (info, entry, complained) = (written.info, &listed.entries[0], !cat.stderr.is_empty());
    let learnt = list![
        missing.code, info.r#type, info.mode, read.data, read.digest, &entry.path, entry.size, cat.rc, cat.stdout, complained, refused.code
    ];
    task.set("learnt", learnt);
    Ok(())
}

fn stream_ops(_: &mut Task) -> Result<()> {
    let tls = Tls::new().server_name("n").insecure(true).any_name(true).ca_file("ca").client_cert("cert").client_key("key");
    host::batch([
        Op::stream_open("a").stream(1),
        Op::stream_send().stream(2).handle(4),
        Op::stream_receive().stream(3).limit(5),
        Op::stream_tls(tls).stream(4),
        Op::stream_close().stream(5),
    ]);
    Ok(())
}

fn talk(task: &mut Task) -> Result<()> {
    let mut stream = Stream::open(&task.text("address")?, 600.0)?;
    let greeting = String::from_utf8(stream.receive(1)?)?;
    let certificate = match task.options["ca_file"].as_str() {
        Some(file) => stream.start_tls(Tls::new().ca_file(file))?,
        None => Vec::new(),
    };
    stream.write_all(task.options["data"].as_bytes().unwrap())?;
    let mut rest = String::new();
    stream.read_to_string(&mut rest)?;
    task.set("heard", list![greeting, certificate, rest]);
    stream.close()?;
    if let Ok(other) = task.text("other") {
        task.set("other", Stream::open(&other, 600.0).unwrap_err().code);
    }
    Ok(())
}

fn greetings(call: &Call) -> Result<Vec<Value>> {
    let greet = |address: &Value| {
        let stream = Stream::open_on_controller(address.as_str().unwrap(), 600.0)?;
        Ok(String::from_utf8(stream.op(Op::stream_receive().limit(1)).run()?.data)?.into())
    };
    call.args.iter().map(greet).collect()
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::Text(_) | Value::RawText(_) => "str",
        Value::Bytes(_) => "bytes",
        Value::List(_) => "list",
        Value::Tuple(_) => "tuple",
        Value::Dict(_) => "dict",
        Value::Undefined(_) => "undefined",
        _ => "other",
    }
}

fn made(_: &Call) -> Result<Value> {
    let ordered = Dict::new().with("z", 1).with("a", 2).with("z", 3);
    let (tuple, tag_key, int_key) = (Value::Tuple(vec![1.into()]), Dict::new().with("$bytes", "x"), Dict::new().with(1, "x"));
    Ok(list![Value::Null, true, 1, 1.0, f64::NEG_INFINITY, "é\n", b"hi".to_vec(), tuple, ordered, tag_key, int_key])
}

fn halve(call: &Call) -> Result<Value> {
    Ok(match call.input() {
        Value::Int(number) => (number / 2).into(),
        other => (other.as_float().unwrap() / 2.0).into(),
    })
}

fn crash(_: &Call) -> Result<Value> {
    panic!("out of cheese")
}

fn variables(call: &Call) -> Result<Vec<Value>> {
    host::warn("looking");
    call.args.iter().map(|term| Ok(Op::var(term.as_str().unwrap()).run()?.value)).collect()
}
