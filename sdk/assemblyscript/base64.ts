// Padded standard base64.
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PADDING = 0x3d;

export function toBase64(data: Uint8Array): string {
  const text = new Uint8Array(((data.length + 2) / 3) * 4);
  for (let at = 0, size = 0; at < data.length; at += 3) {
    let bits = 0;
    for (let i = 0; i < 3; i++) bits = (bits << 8) | (at + i < data.length ? i32(data[at + i]) : 0);
    for (let i = 0; i < 4; i++) {
      text[size++] = at + i <= data.length ? ALPHABET.charCodeAt((bits >> (18 - 6 * i)) & 63) : PADDING;
    }
  }
  return String.UTF8.decode(text.buffer);
}

export function fromBase64(text: string): Uint8Array {
  const worth = new Uint8Array(128);
  for (let i = 0; i < ALPHABET.length; i++) worth[ALPHABET.charCodeAt(i)] = i;
  const padding = text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0;
  const data = new Uint8Array((text.length / 4) * 3 - padding);
  for (let at = 0, size = 0, bits = 0, count = 0; size < data.length; at++) {
    bits = (bits << 6) | worth[text.charCodeAt(at)];
    count += 6;
    if (count >= 8) {
      count -= 8;
      data[size++] = bits >> count;
    }
  }
  return data;
}
