// The direct ABI: messages pass through linear memory.
import { decode } from "./decode";
import { encode } from "./encode";
import { respond } from "./entry";
import { Value, utf8 } from "./value";

@external("wasible", "read")
declare function hostRead(buffer: usize, size: i32): void;

@external("wasible", "call")
declare function hostCall(batch: usize, size: i32): i32;

@external("wasi_snapshot_preview1", "fd_write")
declare function fdWrite(fd: i32, parts: usize, count: i32, written: usize): i32;

@external("wasi_snapshot_preview1", "random_get")
declare function randomGet(buffer: usize, size: i32): i32;

// Keeps the last message from the collector until the host has copied it.
let outgoing = new Uint8Array(0);

export function wasible_call(requestSize: i32): u64 {
  outgoing = encode(respond(receive(requestSize)));
  return (u64(outgoing.dataStart) << 32) | u64(outgoing.length);
}

export function exchange(batch: Value): Value {
  outgoing = encode(batch);
  return receive(hostCall(outgoing.dataStart, outgoing.length));
}

function receive(size: i32): Value {
  const wire = new ArrayBuffer(size);
  hostRead(changetype<usize>(wire), size);
  return decode(String.UTF8.decode(wire));
}

// The build puts these two in place of the runtime's abort and seed, which would need JavaScript.

export function reportAbort(message: string | null, file: string | null, line: u32, column: u32): void {
  const stderr = 2;
  const part = memory.data(12);
  const text = utf8(`${message ? message : "aborted"} at ${file ? file : "?"}:${line}:${column}`);
  store<usize>(part, text.dataStart);
  store<i32>(part, text.length, 4);
  fdWrite(stderr, part, 1, part + 8);
  unreachable();
}

export function randomSeed(): f64 {
  const bits = memory.data(8);
  randomGet(bits, 8);
  return f64(load<u64>(bits));
}
