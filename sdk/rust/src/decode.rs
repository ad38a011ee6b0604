//! Reads the host's JSON. The host bounds its depth.

use crate::{Dict, Value, base64};

pub(crate) fn message(wire: &[u8]) -> Option<Value> {
    Parser { rest: str::from_utf8(wire).ok()? }.value()
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn value(&mut self) -> Option<Value> {
        if self.skip("\"") {
            self.text().map(Value::Text)
        } else if self.skip("[") {
            self.sequence("]", Self::value).map(Value::List)
        } else if self.skip("{") {
            untag(self.sequence("}", Self::member)?)
        } else {
            match self.take(self.rest.find([',', ']', '}'])?)?.trim_ascii_end() {
                "null" => Some(Value::Null),
                "true" => Some(Value::Bool(true)),
                "false" => Some(Value::Bool(false)),
                number if number.contains(['.', 'e', 'E']) => number.parse().ok().map(Value::Float),
                number => number.parse().ok().map(Value::Int),
            }
        }
    }

    fn member(&mut self) -> Option<(Value, Value)> {
        let key = self.value()?;
        self.skip(":").then_some(())?;
        Some((key, self.value()?))
    }

    fn sequence<T>(&mut self, end: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.skip(end) {
            (items.is_empty() || self.skip(",")).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    fn text(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.take(self.rest.find(['"', '\\'])?)?);
            if self.take(1)? == "\"" {
                return Some(text);
            }
            text.push(match self.take(1)? {
                "b" => '\x08',
                "f" => '\x0c',
                "n" => '\n',
                "r" => '\r',
                "t" => '\t',
                "u" => self.unicode_escape()?,
                other => other.chars().next()?,
            });
        }
    }

    fn unicode_escape(&mut self) -> Option<char> {
        let first = u16::from_str_radix(self.take(4)?, 16).ok()?;
        char::from_u32(first.into()).or_else(|| {
            let second = u16::from_str_radix(self.take(6)?.strip_prefix("\\u")?, 16).ok()?;
            char::decode_utf16([first, second]).next()?.ok()
        })
    }

    fn skip(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, size: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(size)?;
        Some(taken)
    }
}

fn untag(mut members: Vec<(Value, Value)>) -> Option<Value> {
    use std::mem::take;
    let [(Value::Text(tag), content)] = members.as_mut_slice() else {
        return Some(Value::Dict(Dict(members)));
    };
    Some(match (tag.as_str(), content) {
        ("$bytes", Value::Text(text)) => Value::Bytes(base64::decode(text)?),
        ("$text", Value::Text(text)) => Value::text_from(base64::decode(text)?),
        ("$int", Value::Text(text)) => Value::BigInt(take(text)),
        ("$float", Value::Text(text)) => Value::Float(text.parse().ok()?),
        ("$date", Value::Text(text)) => Value::Date(take(text)),
        ("$datetime", Value::Text(text)) => Value::DateTime(take(text)),
        ("$undefined", Value::Text(text)) => Value::Undefined(take(text)),
        ("$undefined", Value::RawText(text)) => Value::Undefined(String::from_utf8_lossy(text).into()),
        ("$omit", Value::Text(text)) => Value::Omit(take(text)),
        ("$tuple", Value::List(items)) => Value::Tuple(take(items)),
        ("$dict", Value::List(pairs)) => Value::Dict(take(pairs).into_iter().map(pair).collect::<Option<_>>()?),
        _ => Value::Dict(Dict(members)),
    })
}

fn pair(value: Value) -> Option<(Value, Value)> {
    let Value::List(items) = value else { return None };
    <[Value; 2]>::try_from(items).ok().map(Into::into)
}
