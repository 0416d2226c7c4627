//! What a statement gives back: its result as data, and the steps that lead to it.

use super::{Form, Step, Text};
use crate::expr::{Expr, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub result: Value,
    pub sections: Vec<Section>,
    /// Why the result is `Null`.
    pub why: Option<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// No heading is shown if this is empty.
    pub title: Text,
    pub steps: Vec<Step>,
}

/// The `result` of the JSON output.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(Text),
    /// Written in the language, so that it reads back.
    Formula(Form),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
}

impl Report {
    pub fn new(title: impl Into<Text>, steps: Vec<Step>, result: Value) -> Self {
        Self { result, sections: vec![Section { title: title.into(), steps }], why: None }
    }

    /// An honest "not found", after whatever working there is.
    pub fn not_found(title: impl Into<Text>, mut steps: Vec<Step>, why: impl Into<Text>) -> Self {
        let why = why.into();
        steps.push(Step::say(&why).answer());
        Self { why: Some(why), ..Self::new(title, steps, Value::Null) }
    }
}

impl Value {
    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(fields.into_iter().map(|(name, value)| (name.to_string(), value)).collect())
    }

    /// An object with a field for each symbol.
    pub fn by_symbol<'a, T: Into<Self>>(fields: impl IntoIterator<Item = (&'a Symbol, T)>) -> Self {
        Self::Object(fields.into_iter().map(|(symbol, value)| (symbol.full_name(), value.into())).collect())
    }

    pub fn names(symbols: &[Symbol]) -> Self {
        Self::List(symbols.iter().map(|symbol| symbol.full_name().as_str().into()).collect())
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Object(fields) = self else { return None };
        fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
    }
}

macro_rules! from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from!(bool => Bool, f64 => Number, &str => Text, Text => Text, Form => Formula, Expr => Formula, &Expr => Formula);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(values: Vec<T>) -> Self {
        Self::List(values.into_iter().map(Into::into).collect())
    }
}
