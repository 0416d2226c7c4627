//! Text to a tree with spans. This layer knows no mathematics.

pub mod ast;
mod span;

pub use span::{SourceError, Span};
