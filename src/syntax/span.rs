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

    /// In bytes.
    pub fn length(self) -> usize {
        self.end - self.start
    }

    pub fn text(self, source: &str) -> &str {
        source.get(self.start..self.end).unwrap_or_default()
    }
}

/// A byte of the source, with its line and its column in characters, both counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    offset: usize,
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub const START: Place = Place { offset: 0, line: 1, column: 1 };

    /// A later place. Only the text between the two is read, so that many places cost one pass in all.
    pub fn moved_to(self, offset: usize, source: &str) -> Place {
        let passed = Span::new(self.offset, offset).text(source);
        let breaks = passed.matches(LINE_ENDS).count() - passed.matches("\r\n").count();
        let last_line = passed.rsplit(LINE_ENDS).next().unwrap_or_default();
        let columns = last_line.trim_start_matches('\u{feff}').chars().count();
        Place { offset, line: self.line + breaks, column: columns + if breaks == 0 { self.column } else { 1 } }
    }
}

/// A line ends in LF, CR or both.
pub const LINE_ENDS: [char; 2] = ['\n', '\r'];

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
