// Padded standard base64. The loops use load and store, as a call for each byte would be most of the cost.
import { utf8 } from "./value";

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PADDING = 0x3d;

export function toBase64(data: Uint8Array): Uint8Array {
  const groups = (data.length + 2) / 3;
  const padded = new Uint8Array(3 * groups);
  padded.set(data);
  const alphabet = utf8(ALPHABET);
  const text = new Uint8Array(4 * groups);
  const letters = alphabet.dataStart;
  const end = padded.dataStart + padded.length;
  for (let at = padded.dataStart, out = text.dataStart; at < end; at += 3, out += 4) {
    const bits = (u32(load<u8>(at)) << 16) | (u32(load<u8>(at, 1)) << 8) | u32(load<u8>(at, 2));
    store<u8>(out, load<u8>(letters + (bits >> 18)));
    store<u8>(out, load<u8>(letters + ((bits >> 12) & 63)), 1);
    store<u8>(out, load<u8>(letters + ((bits >> 6) & 63)), 2);
    store<u8>(out, load<u8>(letters + (bits & 63)), 3);
  }
  return text.fill(PADDING, text.length - (padded.length - data.length));
}

export function fromBase64(text: string): Uint8Array {
  const table = new Uint8Array(256);
  for (let i = 0; i < ALPHABET.length; i++) table[ALPHABET.charCodeAt(i)] = i;
  const letters = utf8(text);
  const data = new Uint8Array((letters.length / 4) * 3);
  const worth = table.dataStart;
  const end = data.dataStart + data.length;
  for (let at = letters.dataStart, out = data.dataStart; out < end; at += 4, out += 3) {
    const high = (u32(load<u8>(worth + load<u8>(at))) << 6) | u32(load<u8>(worth + load<u8>(at, 1)));
    const low = (u32(load<u8>(worth + load<u8>(at, 2))) << 6) | u32(load<u8>(worth + load<u8>(at, 3)));
    store<u8>(out, high >> 4);
    store<u8>(out, (high << 4) | (low >> 8), 1);
    store<u8>(out, low, 2);
  }
  return data.slice(0, data.length - (text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0));
}
