//! A plugin's only way to the outside.

use crate::outcome::Field;
use crate::{Dict, Op, Outcome, Result, Value, abi, code};
use std::cell::RefCell;

thread_local! {
    pub(crate) static WARNINGS: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

/// Runs operations in order, in one round trip, and gives a result for each.
pub fn batch(ops: impl IntoIterator<Item = Op>) -> Vec<Result<Outcome>> {
    let ops: Value = ops.into_iter().map(|op| op.0).collect();
    Field::read(abi::exchange(&Dict::new().with("ops", ops).into()).take("results"))
}

/// A file on the target, or `None` if there is no such file.
pub fn read_file(path: impl Into<Value>) -> Result<Option<Vec<u8>>> {
    match Op::read(path).run() {
        Err(error) if error.code == code::NOT_FOUND => Ok(None),
        outcome => Ok(Some(outcome?.data)),
    }
}

/// Replaces a file on the target atomically, keeping its mode and owner.
pub fn write_file(path: impl Into<Value>, data: impl Into<Vec<u8>>) -> Result<()> {
    Op::write(path).data(data).run().map(drop)
}

/// Writes a line that the operator sees at `-vvv`.
pub fn log(text: &str) {
    batch([Op::log(text)]);
}

/// Shows the operator a warning.
pub fn warn(text: &str) {
    WARNINGS.with_borrow_mut(|warnings| warnings.push(text.into()));
}
