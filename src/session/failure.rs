//! Why a statement gave no report.

use crate::derivation::Text;
use crate::syntax::{SourceError, Span};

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
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Self {
        Self::new(error.span, error.message).with_help(error.help.unwrap_or_default())
    }
}
