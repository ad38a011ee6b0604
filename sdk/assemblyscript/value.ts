export enum Kind {
  Null,
  Bool,
  Int,
  /** An integer outside 64 bits, in decimal. */
  BigInt,
  Float,
  Text,
  /** Text that is held as bytes, since it need not be UTF-8. */
  RawText,
  Bytes,
  List,
  Tuple,
  Dict,
  /** As in 2024-02-29. */
  Date,
  /** As in 2024-02-29T08:30:00+01:00. */
  DateTime,
  /** Its text is the error that using it gives. */
  Undefined,
  Omit,
}

/** A value as a playbook sees it. Asked for another kind than its own, it gives 0, false or nothing. */
export class Value {
  private bits: i64 = 0;
  private chars: string = "";
  private data: Uint8Array | null = null;
  private children: Value[] | null = null;
  private names: Value[] | null = null;

  private constructor(readonly kind: Kind) {}

  static none(): Value {
    return new Value(Kind.Null);
  }

  static bool(flag: bool): Value {
    return Value.scalar(Kind.Bool, i64(flag));
  }

  static int(number: i64): Value {
    return Value.scalar(Kind.Int, number);
  }

  static float(number: f64): Value {
    return Value.scalar(Kind.Float, reinterpret<i64>(number));
  }

  /** Text, or with a kind, a BigInt, Date, DateTime, Undefined or Omit. */
  static text(text: string, kind: Kind = Kind.Text): Value {
    const value = new Value(kind);
    value.chars = text;
    return value;
  }

  /** Bytes, or with Kind.RawText, text that has exactly these bytes. */
  static bytes(data: Uint8Array, kind: Kind = Kind.Bytes): Value {
    const value = new Value(kind);
    value.data = data;
    return value;
  }

  /** A list, or with Kind.Tuple, a tuple. */
  static list(items: Value[] = [], kind: Kind = Kind.List): Value {
    const value = new Value(kind);
    value.children = items;
    return value;
  }

  static texts(texts: string[]): Value {
    return Value.list(texts.map<Value>((text: string) => Value.text(text)));
  }

  /** An empty dict, which keeps its keys in order. */
  static dict(): Value {
    const value = Value.list([], Kind.Dict);
    value.names = [];
    return value;
  }

  private static scalar(kind: Kind, bits: i64): Value {
    const value = new Value(kind);
    value.bits = bits;
    return value;
  }

  get isNull(): bool {
    return this.kind == Kind.Null;
  }

  get isText(): bool {
    return this.kind == Kind.Text || this.kind == Kind.RawText || this.kind == Kind.Omit;
  }

  asBool(): bool {
    return this.kind == Kind.Bool && this.bits != 0;
  }

  asInt(): i64 {
    return this.kind == Kind.Int ? this.bits : 0;
  }

  /** A float, or an integer as one. */
  asFloat(): f64 {
    return this.kind == Kind.Float ? reinterpret<f64>(this.bits) : f64(this.asInt());
  }

  /** Text. Bytes are read as UTF-8, so use asBytes for what may not be. */
  asText(): string {
    const data = this.data;
    return data ? String.UTF8.decodeUnsafe(data.dataStart, data.length) : this.chars;
  }

  /** Bytes, or those of any text. */
  asBytes(): Uint8Array {
    const data = this.data;
    return data ? data : utf8(this.chars);
  }

  /** The items of a list or tuple, or the values of a dict. */
  get items(): Value[] {
    const children = this.children;
    return children ? children : [];
  }

  get keys(): Value[] {
    const names = this.names;
    return names ? names : [];
  }

  has(key: string): bool {
    return this.indexOf(key) >= 0;
  }

  /** A dict's member, or none. */
  get(key: string): Value {
    const at = this.indexOf(key);
    return at < 0 ? Value.none() : this.items[at];
  }

  /** Sets a dict's member. A key that is already there keeps its place. */
  set(key: string, item: Value): Value {
    const at = this.indexOf(key);
    if (at < 0) return this.add(Value.text(key), item);
    this.items[at] = item;
    return this;
  }

  /** Gives a dict a new key of any kind, in constant time. */
  add(key: Value, item: Value): Value {
    assert(this.kind == Kind.Dict, "only a dict has keys");
    this.keys.push(key);
    this.items.push(item);
    return this;
  }

  push(item: Value): Value {
    assert(this.kind == Kind.List || this.kind == Kind.Tuple, "push needs a list or tuple");
    this.items.push(item);
    return this;
  }

  private indexOf(key: string): i32 {
    const keys = this.keys;
    for (let i = 0; i < keys.length; i++) {
      if (keys[i].kind == Kind.Text && keys[i].chars == key) return i;
    }
    return -1;
  }
}

export function utf8(text: string): Uint8Array {
  return Uint8Array.wrap(String.UTF8.encode(text, false, String.UTF8.ErrorMode.REPLACE));
}

export function sameBytes(a: Uint8Array, b: Uint8Array): bool {
  return a.length == b.length && memory.compare(a.dataStart, b.dataStart, a.length) == 0;
}
