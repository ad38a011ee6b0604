//! Sockets that stay open.

use crate::{Error, Op, Result, Tls, code};
use std::cell::Cell;
use std::io;

/// Keeps one message well within the host's limit, however its bytes are escaped.
const CHUNK: usize = 1 << 20;

thread_local! {
    /// The number of the request's last stream.
    pub(crate) static LAST: Cell<i64> = const { Cell::new(0) };
}

/// A socket that stays open until it is dropped. Each read and write is a round trip, so put an
/// [`io::BufReader`] around it for small reads. [`send`](Self::send) and [`receive`](Self::receive) keep an error's code.
#[derive(Debug)]
pub struct Stream {
    /// Seconds, for each operation; 0 is no limit.
    pub timeout: f64,
    number: i64,
    controller: bool,
    open: bool,
}

impl Stream {
    /// Connects from the target to `host:port`, or to the path of a unix socket.
    pub fn open(address: &str, timeout: f64) -> Result<Self> {
        Self::open_from(address, timeout, false)
    }

    /// Connects from the controller.
    pub fn open_on_controller(address: &str, timeout: f64) -> Result<Self> {
        Self::open_from(address, timeout, true)
    }

    fn open_from(address: &str, timeout: f64, controller: bool) -> Result<Self> {
        LAST.set(LAST.get() + 1);
        let mut stream = Self { timeout, number: LAST.get(), controller, open: false };
        stream.run(Op::stream_open(address))?;
        stream.open = true;
        Ok(stream)
    }

    /// Aims an operation at the stream, to put it in a batch or to send a handle.
    pub fn op(&self, op: Op) -> Op {
        op.stream(self.number).controller(self.controller).timeout(self.timeout)
    }

    /// Sends all of `data`.
    pub fn send(&mut self, data: &[u8]) -> Result<()> {
        data.chunks(CHUNK).try_for_each(|chunk| self.run(Op::stream_send().data(chunk)).map(drop))
    }

    /// Waits for at least one byte, and gives up to `limit` (0 is 64 KiB). It gives none once the peer has closed.
    pub fn receive(&mut self, limit: usize) -> Result<Vec<u8>> {
        self.run(Op::stream_receive().limit(limit.min(CHUNK) as i64))
    }

    /// Encrypts the rest of the stream, and gives the peer's certificate in DER.
    pub fn start_tls(&mut self, tls: Tls) -> Result<Vec<u8>> {
        self.run(Op::stream_tls(tls))
    }

    /// Ends the stream, as dropping it does, and tells whether that went well.
    pub fn close(mut self) -> Result<()> {
        self.open = false;
        self.run(Op::stream_close()).map(drop)
    }

    fn run(&self, op: Op) -> Result<Vec<u8>> {
        Ok(self.op(op).run()?.data)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.open {
            let _ = self.run(Op::stream_close());
        }
    }
}

impl io::Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        self.receive(buffer.len()).map_err(io_error)?.as_slice().read(buffer)
    }
}

impl io::Write for Stream {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let chunk = &data[..data.len().min(CHUNK)]; // an error must mean that nothing was written
        self.send(chunk).map_err(io_error)?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn io_error(error: Error) -> io::Error {
    let kind = if error.code == code::TIMEOUT { io::ErrorKind::TimedOut } else { io::ErrorKind::Other };
    io::Error::new(kind, error.message)
}
