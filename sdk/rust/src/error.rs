use crate::{Dict, Value};
use std::fmt;

/// The protocol's error codes.
pub mod code {
    pub const FAILED: &str = "failed";
    pub const INVALID: &str = "invalid";
    pub const REFUSED: &str = "refused";
    pub const NOT_FOUND: &str = "not_found";
    pub const PERMISSION: &str = "permission";
    pub const CONFLICT: &str = "conflict";
    pub const REJECTED: &str = "rejected";
    pub const TIMEOUT: &str = "timeout";
    pub const SKIPPED: &str = "skipped";
    pub const UNDEFINED: &str = "undefined";
    pub const UNREACHABLE: &str = "unreachable";
}

/// Why a call or an operation failed. `?` makes one of any standard error.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// One of [`code`].
    pub code: String,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::with_code(code::FAILED, message)
    }

    pub fn with_code(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

impl From<Error> for Value {
    fn from(error: Error) -> Self {
        Dict::new().with("code", error.code).with("message", error.message).into()
    }
}
