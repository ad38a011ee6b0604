//! What operations give back. A field that an operation does not set is empty.

use crate::{Dict, Error, Result, Value};

/// Reads a field of a message, which is empty if it is absent.
pub(crate) trait Field {
    fn read(value: Value) -> Self;
}

macro_rules! fields {
    ($($type:ty: |$value:ident| $read:expr;)+) => {$(
        impl Field for $type {
            fn read($value: Value) -> Self {
                $read
            }
        }
    )+};
}

fields! {
    Value: |value| value;
    bool: |value| value.as_bool().unwrap_or_default();
    i64: |value| value.as_int().unwrap_or_default();
    f64: |value| value.as_float().unwrap_or_default();
    Vec<u8>: |value| value.as_bytes().unwrap_or_default().into();
    String: |value| String::from_utf8_lossy(value.as_bytes().unwrap_or_default()).into();
    Dict: |value| if let Value::Dict(dict) = value { dict } else { Dict::new() };
}

impl<T: Field> Field for Vec<T> {
    fn read(value: Value) -> Self {
        if let Value::List(items) = value { items.into_iter().map(T::read).collect() } else { Vec::new() }
    }
}

macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct $name {
            $(pub $field: $type),+
        }

        impl Field for $name {
            fn read(mut value: Value) -> Self {
                Self { $($field: Field::read(value.take(stringify!($field).trim_start_matches("r#")))),+ }
            }
        }
    };
}

record! {
    /// The result of one operation. Paths are values, since they need not be UTF-8.
    Outcome {
        info: FileInfo, entries: Vec<FileInfo>, data: Vec<u8>, digest: String,
        path: Value, paths: Vec<Value>, backup: Value, handle: i64, changed: bool,
        rc: i64, stdout: Vec<u8>, stderr: Vec<u8>,
        http: HttpResponse, identity: Identity, value: Value,
    }
}

record! {
    /// Describes a file. Its `type` is `file`, `directory`, `link`, `char`, `block`, `fifo` or `socket`.
    FileInfo {
        path: Value, r#type: String, mode: i64, uid: i64, gid: i64, owner: String, group: String, size: i64,
        atime: f64, mtime: f64, ctime: f64,
        inode: i64, device: i64, rdev: i64, links: i64, blocks: i64, block_size: i64,
        readable: bool, writable: bool, executable: bool, link_target: Value, checksum: String, handle: i64,
    }
}

record! {
    /// Who a task runs as.
    Identity { user: String, uid: i64, gid: i64, home: Value, dir: Value, umask: i64 }
}

record! {
    /// The head of a server's answer.
    HttpResponse { status: i64, reason: String, headers: Vec<Header> }
}

record! {
    /// One HTTP header line.
    Header { name: String, value: String }
}

impl FileInfo {
    pub fn exists(&self) -> bool {
        !self.r#type.is_empty()
    }
}

impl Field for Result<Outcome> {
    fn read(mut value: Value) -> Self {
        match value.take("error") {
            Value::Null => Ok(Outcome::read(value)),
            mut error => Err(Error { code: Field::read(error.take("code")), message: Field::read(error.take("message")) }),
        }
    }
}
