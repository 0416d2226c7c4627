//! Why a statement gave no report.

use crate::derivation::{Body, FailedStep, Form, Text};
use crate::render::Fault;
use crate::syntax::{LINE_ENDS, Place, SourceError, Span};
use crate::text;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub span: Span,
    pub message: Text,
    pub help: Text,
    /// The statement was sound, but a part of it has no form that could be found. That is an answer, not an error.
    pub is_not_found: bool,
}

impl Failure {
    pub fn new(span: Span, message: impl Into<Text>) -> Self {
        Self { span, message: message.into(), help: Text::default(), is_not_found: false }
    }

    pub fn not_found(span: Span, why: impl Into<Text>) -> Self {
        Self { is_not_found: true, ..Self::new(span, why) }
    }

    pub fn with_help(self, help: impl Into<Text>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn failed_check(span: Span, FailedStep(step): &FailedStep) -> Self {
        let shown = match &step.body {
            Body::Chain(first, links) => Form::Relation(Box::new(first.clone()), links.clone()),
            Body::Lines(lines) => Form::List(lines.clone()),
            _ => Form::List(Vec::new()),
        };
        Self::new(span, "internal error: a step failed its numerical check, so no answer is given").with_help(text!(
            "this is a fault in loglik; the step was: {} {}",
            &step.reason,
            shown
        ))
    }

    /// With its place in the source, which is counted from the `start` of its statement.
    pub fn into_fault(self, source: &str, statement: Span, start: Place) -> Fault {
        /// How many bytes of the line are kept on each side. One line may hold a great many errors.
        const REACH: usize = 300;
        let span = if self.span.to(statement) == statement { self.span } else { statement };
        let Place { line, column, .. } = start.moved_to(span.start, source);
        let before = &source[source.floor_char_boundary(span.start.saturating_sub(REACH))..span.start];
        let before = before.rsplit(LINE_ENDS).next().unwrap_or_default().trim_start_matches('\u{feff}');
        let after = &source[span.start..source.floor_char_boundary(span.start + REACH)];
        let after = after.split(LINE_ENDS).next().unwrap_or_default();
        let length = after[..after.len().min(span.length())].chars().count();
        let (source_line, offset) = (format!("{before}{after}"), before.chars().count());
        Fault { message: self.message, help: self.help, line, column, length, source_line, offset }
    }
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Self {
        Self::new(error.span, error.message).with_help(error.help.unwrap_or_default())
    }
}
