//! The direct ABI: messages pass through linear memory.

use crate::entry::{Entry, respond};
use crate::{Value, decode, encode};
use std::cell::RefCell;

#[link(wasm_import_module = "wasible")]
unsafe extern "C" {
    #[link_name = "read"]
    fn host_read(buffer: *mut u8, size: usize);
    #[link_name = "call"]
    fn host_call(batch: *const u8, size: usize) -> usize;
}

#[repr(C)]
struct IoVec(*const u8, usize);

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn fd_write(fd: u32, parts: *const IoVec, count: usize, written: *mut usize) -> u32;
}

thread_local! {
    /// Outlives the call, for the host to copy.
    static RESPONSE: RefCell<String> = const { RefCell::new(String::new()) };
}

pub fn serve(request_size: u32, entries: &[(&str, &str, Entry)]) -> u64 {
    // The trap that follows a panic gives the stack, but not the message.
    std::panic::set_hook(Box::new(|panic| print_error(&panic.to_string())));
    let response = encode::message(&respond(receive(request_size as usize), entries));
    let place = (response.as_ptr() as u64) << 32 | response.len() as u64;
    RESPONSE.set(response);
    place
}

pub(crate) fn exchange(batch: &Value) -> Value {
    let wire = encode::message(batch);
    // SAFETY: the host only reads the range, and keeps no pointer to it.
    receive(unsafe { host_call(wire.as_ptr(), wire.len()) })
}

fn receive(size: usize) -> Value {
    let mut wire = vec![0; size];
    // SAFETY: the host writes at most `size` bytes.
    unsafe { host_read(wire.as_mut_ptr(), size) };
    decode::message(&wire).expect("the host sent a malformed message")
}

fn print_error(text: &str) {
    const STDERR: u32 = 2;
    // SAFETY: both pointers are valid for the length of the call.
    unsafe { fd_write(STDERR, &IoVec(text.as_ptr(), text.len()), 1, &mut 0) };
}
