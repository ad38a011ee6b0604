// Reads the host's JSON. The host bounds its depth.
import { fromBase64 } from "./base64";
import { taggedKind } from "./encode";
import { parseExactly } from "./float";
import { Kind, Value } from "./value";

const MALFORMED = "the host sent a malformed message";
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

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

  private text(): string {
    const units: u16[] = [];
    for (let unit = this.next(); unit != QUOTE; unit = this.next()) {
      units.push(u16(unit == BACKSLASH ? this.escape() : unit));
    }
    return String.UTF16.decodeUnsafe(units.dataStart, 2 * units.length);
  }

  private escape(): i32 {
    const letter = this.next();
    if (letter == "u".charCodeAt(0)) {
      this.at += 4;
      return i32.parse(this.wire.substring(this.at - 4, this.at), 16);
    }
    const control = "bfnrt".indexOf(String.fromCharCode(letter));
    return control < 0 ? letter : "\b\f\n\r\t".charCodeAt(control);
  }

  private next(): i32 {
    if (this.at >= this.wire.length) throw new Error(MALFORMED);
    return this.wire.charCodeAt(this.at++);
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
