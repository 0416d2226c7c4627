//! Why a table was refused, and what to do about it.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum TableError {
    Unreadable(String),
    NotText,
    NoNumbers,
    Stopped,
    TooLarge(&'static str),
    UnclosedQuote {
        line: usize,
    },
    Ragged {
        line: usize,
        found: usize,
        expected: usize,
    },
    BadCell {
        line: usize,
        column: String,
        cell: String,
    },
    /// A number such as 1,234, where nothing shows whether the mark is decimal.
    AmbiguousMark {
        line: usize,
        cell: String,
    },
    /// A number whose decimal mark is not that of the rest of its column.
    MixedMarks {
        line: usize,
        cell: String,
    },
    WhichSheet {
        sheets: Vec<String>,
        missing: Option<String>,
    },
}

impl TableError {
    pub fn help(&self) -> Option<&'static str> {
        Some(match self {
            Self::NotText => "Save it as CSV or as an .xlsx workbook.",
            Self::UnclosedQuote { .. } => "Close the quotation, or remove the mark.",
            Self::Ragged { .. } => "Give each row a cell for every column, with NA for a missing value.",
            Self::BadCell { .. } => "Correct the cell, or write NA to leave the row out.",
            Self::AmbiguousMark { .. } => {
                "Say which the decimal mark is: with decimal = comma, or with decimal = point."
            }
            Self::MixedMarks { .. } => "Use one decimal mark throughout, or name it: with decimal = comma.",
            Self::WhichSheet { .. } => "Name one: with sheet = \"NAME\".",
            _ => return None,
        })
    }

    /// For an error that was found in a piece of the text which starts after this many lines.
    pub(super) fn after_lines(mut self, lines: usize) -> Self {
        if let Self::UnclosedQuote { line }
        | Self::Ragged { line, .. }
        | Self::BadCell { line, .. }
        | Self::AmbiguousMark { line, .. }
        | Self::MixedMarks { line, .. } = &mut self
        {
            *line += lines;
        }
        self
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(cause) => write!(out, "it cannot be read: {cause}"),
            Self::NotText => write!(out, "it is neither text nor an .xlsx workbook"),
            Self::NoNumbers => write!(out, "it has no rows of numbers"),
            Self::Stopped => write!(out, "reading was stopped"),
            Self::TooLarge(limit) => write!(out, "{limit}"),
            Self::UnclosedQuote { line } => write!(out, "row {line} opens a quotation that is not closed properly"),
            Self::Ragged { line, found, expected } => {
                let plural = if *found == 1 { "" } else { "s" };
                write!(out, "row {line} has {found} cell{plural}, where the table has {expected}")
            }
            Self::BadCell { line, column, cell } => {
                write!(out, "row {line} has \"{cell}\" in column {column}, which is not a finite number")
            }
            Self::AmbiguousMark { line, cell } => {
                write!(out, "\"{cell}\" in row {line} is ambiguous: its mark may be decimal, or may separate thousands")
            }
            Self::MixedMarks { line, cell } => {
                write!(out, "\"{cell}\" in row {line} does not use the decimal mark of the rest of its column")
            }
            Self::WhichSheet { sheets, missing: Some(name) } => {
                write!(out, "it has no sheet \"{name}\", only \"{}\"", sheets.join("\", \""))
            }
            Self::WhichSheet { sheets, .. } => write!(out, "the data may be in any of \"{}\"", sheets.join("\", \"")),
        }
    }
}

impl std::error::Error for TableError {}
