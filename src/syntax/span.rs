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
        let column = before[line_start(before)..].trim_start_matches('\u{feff}').chars().count();
        (count_line_breaks(before) + 1, column + 1)
    }

    /// The whole lines on which the span lies.
    pub fn lines(self, source: &str) -> Span {
        let rest = memchr::memchr2(b'\n', b'\r', &source.as_bytes()[self.end..]);
        Span::new(line_start(&source[..self.start]), rest.map_or(source.len(), |length| self.end + length))
    }
}

fn line_start(before: &str) -> usize {
    memchr::memrchr2(b'\n', b'\r', before.as_bytes()).map_or(0, |end| end + 1)
}

/// A line ends in LF, CR or both.
pub(super) fn count_line_breaks(text: &str) -> usize {
    let is_half = |at: &usize| text[*at..].starts_with("\r\n");
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|at| !is_half(at)).count()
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
