//! A sentence with mathematics in it.

use super::Form;
use crate::expr::{Expr, Symbol};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(pub Vec<Span>);

#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    /// Plain words, never markup.
    Words(String),
    Math(Form),
}

/// `text!("Since {} > 0, divide by it.", theta)`: each `{}` takes a form, an expression, a symbol, words or a text.
#[doc(hidden)]
#[macro_export]
macro_rules! text {
    ($template:expr $(, $part:expr)* $(,)?) => {
        $crate::derivation::Text::fill($template, vec![$($crate::derivation::Text::from($part)),*])
    };
}

impl Text {
    pub fn fill(template: &str, parts: Vec<Self>) -> Self {
        let mut parts = parts.into_iter();
        template
            .split("{}")
            .fold(Self::default(), |text, words| text.then(words).then(parts.next().unwrap_or_default()))
    }

    pub fn then(mut self, more: impl Into<Self>) -> Self {
        for span in more.into().0 {
            match (self.0.last_mut(), span) {
                (Some(Span::Words(words)), Span::Words(more)) => words.push_str(&more),
                (_, span) => self.0.push(span),
            }
        }
        self
    }

    /// "a", "a and b", "a, b and c".
    pub fn listing<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        let items: Vec<Self> = items.into_iter().map(Into::into).collect();
        let count = items.len();
        items.into_iter().enumerate().fold(Self::default(), |text, (index, item)| match index {
            0 => item,
            _ => text.then(if index + 1 == count { " and " } else { ", " }).then(item),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        words.to_string().into()
    }
}

impl From<String> for Text {
    fn from(words: String) -> Self {
        Self(if words.is_empty() { vec![] } else { vec![Span::Words(words)] })
    }
}

impl From<&Text> for Text {
    fn from(text: &Text) -> Self {
        text.clone()
    }
}

macro_rules! from_mathematics {
    ($($source:ty),*) => {$(
        impl From<$source> for Text {
            fn from(mathematics: $source) -> Self {
                Self(vec![Span::Math(mathematics.into())])
            }
        }
    )*};
}

from_mathematics!(Form, &Form, Expr, &Expr, &Symbol);
