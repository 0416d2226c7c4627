//! What an editor asks about text that is still being typed.

use super::Span;
use super::lexer::{Kind, tokenise};
use super::split::{split_statements, wants_more};
use super::words::{command_named, is_reserved};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Command,
    Keyword,
    Number,
    Text,
    Comment,
}

/// Whether the last statement needs another line: a bracket is open, or it ends in an operator or a
/// clause word. An empty last line always ends the input, so that a mistake can be submitted and explained.
pub fn is_incomplete(text: &str) -> bool {
    if text.rsplit('\n').next().is_some_and(|line| line.trim().is_empty()) {
        return false;
    }
    let tokens = tokenise(text);
    let open = tokens
        .iter()
        .fold(0_usize, |open, token| (open + usize::from(token.opens())).saturating_sub(usize::from(token.closes())));
    let statements = split_statements(tokens);
    let last = statements.last().filter(|tokens| tokens[0].spelling() != "help").and_then(|tokens| tokens.last());
    open > 0 || last.is_some_and(wants_more)
}

/// The parts of the text to colour, in order and without overlap.
pub fn highlight(text: &str) -> Vec<(Span, Highlight)> {
    let mut parts: Vec<(Span, Highlight)> = Vec::new();
    let mut at_start = true;
    for token in tokenise(text) {
        let style = match &token.kind {
            Kind::Word(word) if at_start && command_named(word).is_some() => Some(Highlight::Command),
            Kind::Word(word) if is_reserved(word) => Some(Highlight::Keyword),
            Kind::Number(_) => Some(Highlight::Number),
            Kind::Quoted(_) | Kind::UnclosedQuote => Some(Highlight::Text),
            Kind::Comment | Kind::Prose(_) => Some(Highlight::Comment),
            _ => None,
        };
        at_start = matches!(token.kind, Kind::Line(_) | Kind::Symbol(";"));
        if parts.last().is_none_or(|(last, _)| last.end <= token.span.start) {
            parts.extend(style.map(|style| (token.span, style)));
        }
    }
    parts
}
