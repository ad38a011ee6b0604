// A filter and a test for spans of time such as 1h30m.
import { Call, Value, registerFilter, registerTest } from "./sdk";
export { wasible_call } from "./sdk";

const UNITS = "wdhms";
const UNIT_SECONDS: i64[] = [604800, 86400, 3600, 60, 1];
const MOST_DIGITS = 12; // so that no sum overflows
const UNREADABLE: i64 = -1;

registerFilter("to_seconds", toSeconds);
registerTest("duration", (call: Call): bool => seconds(call.input.asText()) != UNREADABLE);

function toSeconds(call: Call): Value {
  const text = call.input.asText();
  const total = seconds(text);
  if (total == UNREADABLE) call.fail(`to_seconds takes text such as 1h30m, not '${text}'`);
  return Value.int(total);
}

// Each unit may come once, the largest first.
function seconds(text: string): i64 {
  let rest = text.toLowerCase().trim();
  let total: i64 = 0;
  if (rest == "") return UNREADABLE;
  for (let unit = 0; unit < UNITS.length; unit++) {
    const end = rest.indexOf(UNITS.charAt(unit));
    if (end < 0) continue;
    const count = rest.substring(0, end).trim();
    if (count == "" || count.length > MOST_DIGITS || !isDigits(count)) return UNREADABLE;
    total += i64.parse(count, 10) * UNIT_SECONDS[unit];
    rest = rest.substring(end + 1);
  }
  return rest == "" ? total : UNREADABLE;
}

function isDigits(text: string): bool {
  return text.split("").every((letter: string) => "0123456789".includes(letter));
}
