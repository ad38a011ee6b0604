//! Builders for the host's operations. The protocol's reference says which fields each takes.

use crate::{Dict, Outcome, Result, Value, host};

/// One operation, as in `Op::write(path).data(bytes).mode(0o600).run()`.
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is run"]
pub struct Op(pub(crate) Dict);

/// The request of [`Op::http`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Http {
    fields: Dict,
    headers: Vec<Value>,
}

/// How [`Stream::start_tls`](crate::Stream::start_tls) checks the peer. The files are the target's, and stay there.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tls(Dict);

macro_rules! operations {
    ($($name:ident($($field:ident: $type:ty),*);)+) => {$(
        pub fn $name($($field: $type),*) -> Self {
            Self::new(stringify!($name))$(.set(stringify!($field), $field))*
        }
    )+};
}

macro_rules! setters {
    ($($field:ident: $type:ty),+ $(,)?) => {$(
        pub fn $field(self, $field: $type) -> Self {
            self.set(stringify!($field), $field)
        }
    )+};
}

impl Op {
    /// An operation by its name, with no fields yet.
    pub fn new(op: &str) -> Self {
        Self(Dict::new().with("op", op))
    }

    operations! {
        stat(path: impl Into<Value>);
        read(path: impl Into<Value>);
        list(path: impl Into<Value>);
        glob(path: impl Into<Value>);
        resolve(path: impl Into<Value>);
        which(name: &str);
        identity();
        env(name: &str);
        write(path: impl Into<Value>);
        mkdir(path: impl Into<Value>);
        remove(path: impl Into<Value>);
        link(from: impl Into<Value>, path: impl Into<Value>);
        rename(from: impl Into<Value>, path: impl Into<Value>);
        attrs(path: impl Into<Value>);
        temp();
        http(http: Http);
        connect(address: &str);
        reconnect();
        stream_open(address: &str);
        stream_send();
        stream_receive();
        stream_tls(tls: Tls);
        stream_close();
        source(option: &str);
        render(option: &str);
        save(option: &str);
        var(name: &str);
        log(name: &str);
        sleep(timeout: f64);
    }

    pub fn exec(argv: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::new("exec").set("argv", Value::from_iter(argv))
    }

    /// Reads content that the host holds.
    pub fn read_handle(handle: i64) -> Self {
        Self::new("read").handle(handle)
    }

    setters! {
        controller: bool, path: impl Into<Value>, from: impl Into<Value>, name: &str, handle: i64,
        follow: bool, checksum: &str, offset: i64, limit: i64, depth: i64,
        mode: i64, owner: &str, group: &str, atime: f64, mtime: f64, if_digest: &str,
        backup: bool, in_place: bool, parents: bool, recursive: bool, hard: bool,
        dir: impl Into<Value>, query: bool, detach: impl Into<Value>, timeout: f64, carry: &str,
        index: i64, raw: bool, first_word: bool, host: &str, stream: i64,
    }

    pub fn data(self, data: impl Into<Vec<u8>>) -> Self {
        self.set("data", Value::text_from(data))
    }

    pub fn validate(self, argv: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.set("validate", Value::from_iter(argv))
    }

    /// Adds to a command's environment.
    pub fn envs<'a>(self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        self.set("env", Dict::from_iter(pairs))
    }

    /// Runs this operation alone. [`host::batch`] runs several in one round trip.
    pub fn run(self) -> Result<Outcome> {
        host::batch([self]).remove(0)
    }

    fn set(self, field: &str, value: impl Into<Value>) -> Self {
        Self(self.0.with(field, value))
    }
}

impl Http {
    pub fn new(url: &str) -> Self {
        Self { fields: Dict::new().with("url", url), headers: Vec::new() }
    }

    setters! {
        method: &str, socket: &str, insecure: bool, ca_file: &str, client_cert: &str, client_key: &str, no_proxy: bool,
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push(Dict::new().with("name", name).with("value", value).into());
        self
    }

    fn set(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field, value);
        self
    }
}

impl From<Http> for Value {
    fn from(request: Http) -> Self {
        request.fields.with("headers", request.headers).into()
    }
}

impl Tls {
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        server_name: &str, insecure: bool, any_name: bool, ca_file: &str, client_cert: &str, client_key: &str,
    }

    fn set(self, field: &str, value: impl Into<Value>) -> Self {
        Self(self.0.with(field, value))
    }
}

impl From<Tls> for Value {
    fn from(tls: Tls) -> Self {
        tls.0.into()
    }
}
