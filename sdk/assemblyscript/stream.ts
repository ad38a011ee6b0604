// Sockets that stay open.
import { Op, Tls } from "./op";
import { Failure, Outcome } from "./outcome";

// Keeps one message well within the host's limit.
const CHUNK = 1 << 20;

let last: i64 = 0;

/** Makes each request number its streams from 1. */
export function resetStreams(): void {
  last = 0;
}

/** A socket that stays open until it is closed or the request ends. Each call is a round trip. */
export class Stream {
  private number: i64 = 0;

  /** The timeout is in seconds, for each operation; 0 is no limit. */
  constructor(public timeout: f64 = 0, readonly controller: bool = false) {}

  /** Connects to host:port, or to the path of a unix socket. */
  open(address: string): Failure | null {
    this.number = ++last;
    return this.op(Op.streamOpen(address)).run().error;
  }

  /** Aims an operation at the stream, to put it in a batch or to send a handle. */
  op(op: Op): Op {
    return op.stream(this.number).controller(this.controller).timeout(this.timeout);
  }

  /** Sends all of the data. */
  send(data: Uint8Array): Failure | null {
    for (let sent = 0; sent < data.length; sent += CHUNK) {
      const error = this.op(Op.streamSend().data(data.subarray(sent, sent + CHUNK))).run().error;
      if (error) return error;
    }
    return null;
  }

  /** Waits for at least one byte. Its data has up to limit (0 is 64 KiB), and is empty once the peer has closed. */
  receive(limit: i32 = 0): Outcome {
    return this.op(Op.streamReceive().limit(min(limit, CHUNK))).run();
  }

  /** Encrypts the rest of the stream. Its data is the peer's certificate in DER. */
  startTls(tls: Tls = new Tls()): Outcome {
    return this.op(Op.streamTls(tls)).run();
  }

  close(): Failure | null {
    return this.op(Op.streamClose()).run().error;
  }
}
