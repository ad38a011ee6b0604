//! Writes values as JSON, with tagged forms for what JSON lacks.

use crate::{Dict, Value, base64};

const TAGS: [&str; 10] =
    ["$bytes", "$text", "$int", "$float", "$tuple", "$dict", "$date", "$datetime", "$undefined", "$omit"];

pub(crate) fn message(value: &Value) -> String {
    let mut out = String::new();
    write(&mut out, value);
    out
}

fn write(out: &mut String, value: &Value) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(&flag.to_string()),
        Value::Int(number) => out.push_str(&number.to_string()),
        Value::Float(number) if number.is_finite() => out.push_str(&format!("{number:e}")),
        Value::Float(number) => tagged_text(out, "$float", &number.to_string().to_ascii_lowercase()),
        Value::BigInt(digits) => tagged_text(out, "$int", digits),
        Value::Text(text) => quote(out, text),
        Value::RawText(data) => tagged_text(out, "$text", &base64::encode(data)),
        Value::Bytes(data) => tagged_text(out, "$bytes", &base64::encode(data)),
        Value::List(items) => join(out, "[]", items, write),
        Value::Tuple(items) => tagged(out, "$tuple", |out| join(out, "[]", items, write)),
        Value::Dict(dict) => write_dict(out, dict),
        Value::Date(text) => tagged_text(out, "$date", text),
        Value::DateTime(text) => tagged_text(out, "$datetime", text),
        Value::Undefined(text) => tagged_text(out, "$undefined", text),
        Value::Omit(text) => tagged_text(out, "$omit", text),
    }
}

fn write_dict(out: &mut String, dict: &Dict) {
    if dict.iter().all(|(key, _)| matches!(key, Value::Text(name) if !TAGS.contains(&name.as_str()))) {
        return join(out, "{}", dict.iter(), |out, (key, value)| {
            write(out, key);
            out.push(':');
            write(out, value);
        });
    }
    tagged(out, "$dict", |out| join(out, "[]", dict.iter(), |out, (key, value)| join(out, "[]", [key, value], write)));
}

fn join<T>(out: &mut String, brackets: &str, items: impl IntoIterator<Item = T>, each: impl Fn(&mut String, T)) {
    out.push_str(&brackets[..1]);
    for (i, item) in items.into_iter().enumerate() {
        if i > 0 {
            out.push(',');
        }
        each(out, item);
    }
    out.push_str(&brackets[1..]);
}

fn tagged(out: &mut String, tag: &str, content: impl FnOnce(&mut String)) {
    out.push_str(&format!("{{\"{tag}\":"));
    content(out);
    out.push('}');
}

fn tagged_text(out: &mut String, tag: &str, text: &str) {
    tagged(out, tag, |out| quote(out, text));
}

fn quote(out: &mut String, text: &str) {
    out.push('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            ..' ' => out.push_str(&format!("\\u{:04x}", letter as u32)),
            _ => out.push(letter),
        }
    }
    out.push('"');
}
