// Reads the host's JSON. The host bounds its depth.
import { fromBase64 } from "./base64";
import { BACKSLASH, QUOTE, taggedKind } from "./encode";
import { parseExactly } from "./float";
import { Kind, Value } from "./value";

const MALFORMED = "the host sent a malformed message";
const LETTER_U = 0x75;

export function decode(wire: string): Value {
  return new Parser(wire).value();
}

class Parser {
  private at: i32 = 0;

  constructor(private wire: string) {}

  value(): Value {
    if (this.skip('"')) return Value.text(this.text());
    if (this.skip("[")) return this.list();
    if (this.skip("{")) return untag(this.object());
    if (this.skip("null")) return Value.none();
    if (this.skip("true")) return Value.bool(true);
    if (this.skip("false")) return Value.bool(false);
    return this.number();
  }

  private skip(token: string): bool {
    while (u32(this.wire.charCodeAt(this.at)) <= 0x20) this.at++;
    const found = this.wire.startsWith(token, this.at);
    if (found) this.at += token.length;
    return found;
  }

  private expect(token: string): void {
    if (!this.skip(token)) throw new Error(MALFORMED);
  }

  private list(): Value {
    const list = Value.list();
    while (!this.skip("]")) {
      if (list.items.length) this.expect(",");
      list.push(this.value());
    }
    return list;
  }

  private object(): Value {
    const object = Value.dict();
    while (!this.skip("}")) {
      if (object.items.length) this.expect(",");
      const key = this.value();
      this.expect(":");
      object.add(key, this.value());
    }
    return object;
  }

  private number(): Value {
    const start = this.at;
    while (this.at < this.wire.length && "0123456789-+.eE".includes(this.wire.charAt(this.at))) this.at++;
    const text = this.wire.substring(start, this.at);
    if (!text.length) throw new Error(MALFORMED);
    const isFloat = text.includes(".") || text.includes("e") || text.includes("E");
    return isFloat ? Value.float(parseExactly(text)) : Value.int(i64.parse(text, 10));
  }

  // This uses load and store, as a call for each character would be most of the cost.
  private text(): string {
    const units = changetype<usize>(this.wire);
    const size = this.wire.length;
    let end = this.at;
    while (end < size && load<u16>(units + 2 * end) != QUOTE) end += load<u16>(units + 2 * end) == BACKSLASH ? 2 : 1;
    if (end >= size) throw new Error(MALFORMED);

    const text = new ArrayBuffer(2 * (end - this.at));
    let out = changetype<usize>(text);
    for (let at = this.at; at < end; out += 2) {
      let unit = i32(load<u16>(units + 2 * at++));
      if (unit == BACKSLASH) {
        const letter = load<u16>(units + 2 * at++);
        unit = letter == LETTER_U ? i32.parse(this.wire.substring(at, at + 4), 16) : unescape(letter);
        if (letter == LETTER_U) at += 4;
      }
      store<u16>(out, unit);
    }
    this.at = end + 1;
    return String.UTF16.decode(text.slice(0, i32(out - changetype<usize>(text))));
  }
}

function unescape(letter: i32): i32 {
  switch (letter) {
    case 0x62: return 0x08; // b
    case 0x66: return 0x0c; // f
    case 0x6e: return 0x0a; // n
    case 0x72: return 0x0d; // r
    case 0x74: return 0x09; // t
    default: return letter;
  }
}

function untag(object: Value): Value {
  const kind = object.keys.length == 1 ? taggedKind(object.keys[0].asText()) : -1;
  if (kind < 0) return object;
  const content = object.items[0];
  const text = content.asText();
  if (kind == Kind.Bytes || kind == Kind.RawText) return Value.bytes(fromBase64(text), kind);
  if (kind == Kind.Float) return Value.float(text == "nan" ? NaN : text == "inf" ? Infinity : -Infinity);
  if (kind == Kind.Tuple) return Value.list(content.items, kind);
  if (kind != Kind.Dict) return Value.text(text, kind);
  const dict = Value.dict();
  for (let i = 0; i < content.items.length; i++) dict.add(content.items[i].items[0], content.items[i].items[1]);
  return dict;
}
