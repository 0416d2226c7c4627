//! Places in the source, and errors that point at them.

use std::fmt;

/// A range of bytes in the whole source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start, end }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn text(self, source: &str) -> &str {
        source.get(self.start..self.end).unwrap_or_default()
    }

    /// The line and the column (in characters) of the start, both counted from 1.
    pub fn line_and_column(self, source: &str) -> (usize, usize) {
        let before = source.get(..self.start).unwrap_or(source);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let column = before[line_start..].trim_start_matches('\u{feff}').chars().count();
        (memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1, column + 1)
    }
}

/// What is wrong with a statement: the place, the cause and the likely mend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl SourceError {
    pub fn new(span: Span, message: impl Into<String>) -> SourceError {
        SourceError { span, message: message.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> SourceError {
        SourceError { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SourceError {}
