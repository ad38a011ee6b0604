// Writes values as JSON, with tagged forms for what JSON lacks.
import { toBase64 } from "./base64";
import { Kind, Value } from "./value";

export const QUOTE: u8 = 0x22;
export const BACKSLASH: u8 = 0x5c;
const NEWLINE: u8 = 0x0a;
const LONGEST_ESCAPE = 6;
const CHUNK: usize = 4096;

// The tag of each Kind, in their order.
const TAGS: StaticArray<string> = [
  "", "", "", "$int", "$float", "", "$text", "$bytes", "", "$tuple", "$dict", "$date", "$datetime", "$undefined", "$omit",
];

/** The kind that a key is the tag of, or -1. */
export function taggedKind(key: string): Kind {
  return key.startsWith("$") ? TAGS.indexOf(key) : -1;
}

export function encode(value: Value): Uint8Array {
  const writer = new Writer();
  writer.value(value);
  return writer.finish();
}

function needsTag(value: Value): bool {
  if (value.kind == Kind.Float) return !isFinite(value.asFloat());
  if (value.kind != Kind.Dict) return TAGS[value.kind] != "";
  return value.keys.some((key: Value) => key.kind != Kind.Text || taggedKind(key.asText()) >= 0);
}

class Writer {
  private buffer: Uint8Array = new Uint8Array(256);
  private size: i32 = 0;

  finish(): Uint8Array {
    return this.buffer.subarray(0, this.size);
  }

  value(value: Value): void {
    const kind = value.kind;
    const tagged = needsTag(value);
    if (tagged) this.put(`{"${TAGS[kind]}":`);
    if (kind == Kind.Null) this.put("null");
    else if (kind == Kind.Bool) this.put(value.asBool() ? "true" : "false");
    else if (kind == Kind.Int) this.put(value.asInt().toString());
    else if (kind == Kind.Float) this.float(value.asFloat());
    else if (kind == Kind.RawText || kind == Kind.Bytes) this.quote(toBase64(value.asBytes()));
    else if (kind == Kind.List || kind == Kind.Tuple) this.items(value.items);
    else if (kind == Kind.Dict) this.dict(value, tagged);
    else this.quote(value.asBytes());
    if (tagged) this.put("}");
  }

  /** Makes room, and returns the address of the next byte. */
  private reserve(more: i32): usize {
    if (this.size + more > this.buffer.length) {
      const larger = new Uint8Array(max(this.size + more, 2 * this.size));
      larger.set(this.finish());
      this.buffer = larger;
    }
    return this.buffer.dataStart + this.size;
  }

  private put(ascii: string): void {
    const out = this.reserve(ascii.length);
    this.size += i32(String.UTF8.encodeUnsafe(changetype<usize>(ascii), ascii.length, out));
  }

  private float(number: f64): void {
    if (!isFinite(number)) this.put(isNaN(number) ? '"nan"' : number > 0 ? '"inf"' : '"-inf"');
    else this.put(number == 0 && 1 / number < 0 ? "-0.0" : number.toString());
  }

  // This uses load and store, as a call for each byte would be most of the cost.
  private quote(text: Uint8Array): void {
    this.put('"');
    const end = text.dataStart + text.length;
    for (let at = text.dataStart; at < end; ) {
      const stop = min(at + CHUNK, end);
      const start = this.reserve(LONGEST_ESCAPE * i32(stop - at));
      let out = start;
      for (; at < stop; at++) {
        const byte = load<u8>(at);
        if (byte == QUOTE || byte == BACKSLASH || byte < 0x20) store<u8>(out++, BACKSLASH);
        if (byte == NEWLINE) {
          store<u8>(out++, 0x6e); // n
        } else if (byte < 0x20) {
          store<u32>(out, 0x30303075 | (u32(byte >> 4) << 24)); // u000 or u001
          store<u8>(out, "0123456789abcdef".charCodeAt(byte & 15), 4);
          out += 5;
        } else {
          store<u8>(out++, byte);
        }
      }
      this.size += i32(out - start);
    }
    this.put('"');
  }

  private items(items: Value[]): void {
    this.put("[");
    for (let i = 0; i < items.length; i++) {
      if (i) this.put(",");
      this.value(items[i]);
    }
    this.put("]");
  }

  private dict(dict: Value, asPairs: bool): void {
    this.put(asPairs ? "[" : "{");
    for (let i = 0; i < dict.keys.length; i++) {
      if (i) this.put(",");
      if (asPairs) this.put("[");
      this.value(dict.keys[i]);
      this.put(asPairs ? "," : ":");
      this.value(dict.items[i]);
      if (asPairs) this.put("]");
    }
    this.put(asPairs ? "]" : "}");
  }
}
