use std::ops::Index;

/// A value as a playbook sees it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    /// An integer outside 64 bits, in decimal.
    BigInt(String),
    Float(f64),
    Text(String),
    /// Text that is not UTF-8, such as some file names.
    RawText(Vec<u8>),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Dict(Dict),
    /// As in `2024-02-29`.
    Date(String),
    /// As in `2024-02-29T08:30:00+01:00`.
    DateTime(String),
    /// Holds the error that using it gives.
    Undefined(String),
    /// The `omit` variable.
    Omit(String),
}

static NULL: Value = Value::Null;

impl Value {
    /// Text with exactly these bytes, be they UTF-8 or not.
    pub fn text_from(bytes: impl Into<Vec<u8>>) -> Self {
        String::from_utf8(bytes.into()).map_or_else(|error| Self::RawText(error.into_bytes()), Self::Text)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    /// A float, or an integer as one.
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { self.as_int().map(|number| number as f64) }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) | Self::Omit(text) = self { Some(text) } else { None }
    }

    /// Bytes, or those of any text.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(data) | Self::RawText(data) = self { Some(data) } else { self.as_str().map(str::as_bytes) }
    }

    /// The items of a list or tuple.
    pub fn as_slice(&self) -> Option<&[Value]> {
        if let Self::List(items) | Self::Tuple(items) = self { Some(items) } else { None }
    }

    pub fn as_dict(&self) -> Option<&Dict> {
        if let Self::Dict(dict) = self { Some(dict) } else { None }
    }

    /// Moves a member out of a dict.
    pub(crate) fn take(&mut self, key: &str) -> Value {
        if let Self::Dict(dict) = self { dict.remove(key).unwrap_or_default() } else { Self::Null }
    }
}

/// A dict's member, or null if there is none.
impl Index<&str> for Value {
    type Output = Value;
    fn index(&self, key: &str) -> &Value {
        self.as_dict().map_or(&NULL, |dict| &dict[key])
    }
}

macro_rules! convert {
    ($($from:ty => $variant:ident),+) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

convert!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f64 => Float, Dict => Dict);
convert!(&str => Text, &String => Text, String => Text, &[u8] => Bytes, Vec<u8> => Bytes, Vec<Value> => List);

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

/// Collects a list.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// A dict that keeps its keys in order. Finding a key takes linear time, so `collect` a large one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dict(pub(crate) Vec<(Value, Value)>);

impl Dict {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|at| &self.0[at].1)
    }

    /// Sets a key. One that is already there keeps its place.
    pub fn insert(&mut self, key: impl Into<Value>, value: impl Into<Value>) {
        let key = key.into();
        match self.0.iter_mut().find(|(known, _)| *known == key) {
            Some((_, slot)) => *slot = value.into(),
            None => self.0.push((key, value.into())),
        }
    }

    /// [`insert`](Self::insert), for chaining.
    pub fn with(mut self, key: impl Into<Value>, value: impl Into<Value>) -> Self {
        self.insert(key, value);
        self
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.position(key).map(|at| self.0.remove(at).1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(known, _)| known.as_str() == Some(key))
    }
}

/// A member, or null if there is none.
impl Index<&str> for Dict {
    type Output = Value;
    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

/// The keys must differ.
impl<K: Into<Value>, V: Into<Value>> FromIterator<(K, V)> for Dict {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}
