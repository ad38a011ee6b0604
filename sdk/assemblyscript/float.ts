// Reads a decimal number as the nearest float. The runtime's parseFloat can be off in the last bits.

const MANTISSA_LIMIT: u64 = 1 << 53;
const LEAST_EXPONENT = -1074;

/** An exact number: its digits, lowest first, of which `scale` follow the point. */
class Decimal {
  digits: i32[] = [];
  scale: i32 = 0;

  multiply(factor: i32): void {
    const digits = this.digits;
    let carry = 0;
    for (let i = 0; i < digits.length; i++) {
      carry += digits[i] * factor;
      digits[i] = carry % 10;
      carry /= 10;
    }
    if (carry) digits.push(carry);
  }

  /** The part before the point, or some number from MANTISSA_LIMIT up if it is that large. */
  whole(): u64 {
    let whole: u64 = 0;
    for (let i = this.digits.length - 1; i >= this.scale && whole < MANTISSA_LIMIT; i--) {
      whole = whole * 10 + u64(i < 0 ? 0 : this.digits[i]);
    }
    return whole;
  }

  /** The nearest integer, or the even one of two. */
  rounded(): u64 {
    const whole = this.whole();
    const first = this.scale - 1;
    if (first < 0 || first >= this.digits.length || this.digits[first] < 5) return whole;
    const isTie = this.digits[first] == 5 && this.digits.slice(0, first).every((digit: i32) => digit == 0);
    return whole + (isTie ? whole & 1 : 1);
  }
}

export function parseExactly(text: string): f64 {
  if (text.startsWith("-")) return -parseExactly(text.substring(1));
  const parts = text.toLowerCase().split("e");
  const point = parts[0].indexOf(".");
  const digits = parts[0].replace(".", "");
  const number = new Decimal();
  for (let i = digits.length - 1; i >= 0; i--) number.digits.push(digits.charCodeAt(i) - 0x30);
  if (number.digits.every((digit: i32) => digit == 0)) return 0;
  number.scale = (point < 0 ? 0 : digits.length - point) - (parts.length > 1 ? i32.parse(parts[1], 10) : 0);

  let exponent = 0;
  for (; number.whole() >= MANTISSA_LIMIT; exponent++) {
    number.multiply(5);
    number.scale++;
  }
  for (; number.whole() < MANTISSA_LIMIT / 2 && exponent > LEAST_EXPONENT; exponent--) number.multiply(2);
  return NativeMath.scalbn(f64(number.rounded()), exponent);
}
