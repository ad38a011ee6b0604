// Writes values as JSON, with tagged forms for what JSON lacks.
import { toBase64 } from "./base64";
import { Kind, Value, utf8 } from "./value";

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
  return utf8(writer.finish());
}

function needsTag(value: Value): bool {
  if (value.kind == Kind.Float) return !isFinite(value.asFloat());
  if (value.kind != Kind.Dict) return TAGS[value.kind] != "";
  return value.keys.some((key: Value) => key.kind != Kind.Text || taggedKind(key.asText()) >= 0);
}

class Writer {
  private units: u16[] = [];

  finish(): string {
    return String.UTF16.decodeUnsafe(this.units.dataStart, 2 * this.units.length);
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
    else this.quote(value.asText());
    if (tagged) this.put("}");
  }

  private put(text: string): void {
    for (let i = 0; i < text.length; i++) this.units.push(u16(text.charCodeAt(i)));
  }

  private float(number: f64): void {
    if (!isFinite(number)) this.quote(isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf");
    else this.put(number == 0 && 1 / number < 0 ? "-0.0" : number.toString());
  }

  private quote(text: string): void {
    this.put('"');
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      if (unit == 0x22 || unit == 0x5c) this.put("\\");
      if (unit == 0x0a) this.put("\\n");
      else if (unit < 0x20) this.put("\\u" + unit.toString(16).padStart(4, "0"));
      else this.units.push(u16(unit));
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
