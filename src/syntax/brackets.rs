//! Checks that the brackets of a statement balance, before anything recurses into them.

use super::lexer::{Kind, Token};
use super::{SourceError, Span};

/// How deep brackets, powers and signs may nest.
pub const MAX_NESTING: usize = 200;

pub fn too_deep(span: Span) -> SourceError {
    SourceError::new(span, format!("this is nested too deeply: the limit is {MAX_NESTING} levels"))
}

pub fn closer_of(opening: &str) -> &'static str {
    match opening {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

/// Checks the balance, and returns the start of each bar that could mean "given": one that
/// is followed by an even number of bars in its own bracket, and so opens no absolute value.
pub fn check_brackets(tokens: &[Token]) -> Result<Vec<usize>, SourceError> {
    let mut open: Vec<(&Token, Vec<usize>)> = Vec::new();
    let mut unpaired_bars = Vec::new();
    for token in tokens {
        if token.opens() {
            if open.len() == MAX_NESTING {
                return Err(too_deep(token.span));
            }
            open.push((token, Vec::new()));
        } else if token.closes() {
            let Some((_, bars)) = open.pop() else {
                let message = format!("this `{}` closes a bracket that was never opened", token.spelling());
                let help = match token.spelling() {
                    "]" => "remove it, or add the opening bracket; an open interval is written `(0, 1)`",
                    _ => "remove it, or add the opening bracket",
                };
                return Err(SourceError::new(token.span, message).with_help(help));
            };
            if bars.len() % 2 == 1 {
                unpaired_bars.extend(bars.into_iter().step_by(2));
            }
        } else if token.kind == Kind::UnclosedQuote {
            return Err(SourceError::new(token.span, "this quotation is never closed").with_help("end it with `\"`"));
        } else if let (Kind::Symbol("|"), Some((_, bars))) = (&token.kind, open.last_mut()) {
            bars.push(token.span.start);
        }
    }
    if let Some((token, _)) = open.pop() {
        let message = format!("this bracket `{}` is never closed", token.spelling());
        return Err(SourceError::new(token.span, message)
            .with_help(format!("add `{}` where it should end", closer_of(token.spelling()))));
    }
    unpaired_bars.sort_unstable();
    Ok(unpaired_bars)
}
