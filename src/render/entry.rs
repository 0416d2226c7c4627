//! What renderers are given for each statement.

use crate::derivation::{Report, Text};

/// One statement, and what came of it.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The statement's first word, or the name of its kind.
    pub command: String,
    pub line: usize,
    /// The statement as it was typed.
    pub source: String,
    /// Every name in force, so that a parameter called `pi` or `e` is kept apart from the constant.
    pub declared: Vec<String>,
    pub content: Content,
}

/// Prose to pass on, an answer with its working, or an error.
#[derive(Clone, Debug)]
pub enum Content {
    /// A `##` line, without its mark. Further `#`s at its start make it a heading.
    Prose(String),
    Report(Report),
    Fault(Fault),
}

/// An error, with all that is needed to point at its place.
#[derive(Clone, Debug)]
pub struct Fault {
    pub message: Text,
    /// The likely mend; may be empty.
    pub help: Text,
    /// Counted from 1, as is the column, which counts characters.
    pub line: usize,
    pub column: usize,
    /// How many characters of the line are at fault.
    pub length: usize,
    /// The line, or of a very long one the part around the fault.
    pub source_line: String,
    /// How many characters of `source_line` come before the fault.
    pub offset: usize,
}
