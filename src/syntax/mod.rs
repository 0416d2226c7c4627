//! Text to a tree with spans. This layer knows no mathematics.

pub mod ast;
mod brackets;
mod characters;
mod clauses;
mod condition;
mod editing;
mod expression;
mod input;
mod latex;
mod lexer;
mod model;
mod number;
mod span;
mod split;
mod statement;
#[cfg(test)]
mod tests;
mod words;

pub use characters::is_greek_letter;
pub use editing::{Highlight, highlight, is_incomplete};

pub use span::{LINE_ENDS, Place, SourceError, Span};
pub use statement::question_named;
pub use words::{CLAUSE_WORDS, COMMAND_WORDS, command_named, is_reserved, nearest, without_index};

use ast::{Node, Statement};
use input::{Context, Fault, Parse, Tokens};
use lexer::Token;

/// One statement of a program, whether or not it could be read.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub span: Span,
    pub start: Place,
    /// Its command word, or `model`, `prose` or `expression`.
    pub command: &'static str,
    /// The name that it gives to a quantity, known even if the rest could not be read.
    pub defines: Option<String>,
    pub statement: Result<Statement, SourceError>,
}

/// Reads each statement of a text when it is asked for. An error in one does not affect the others.
pub fn parse_program(source: &str) -> impl Iterator<Item = Parsed> {
    let mut start = Place::START;
    let parse_one = move |tokens: Vec<Token>| {
        let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
        start = start.moved_to(span.start, source);
        let command = statement::command_of(&tokens);
        let defines = match tokens.as_slice() {
            [_, name, equals, ..] if matches!(command, "estimate" | "estimator") && equals.spelling() == "=" => {
                name.word().map(str::to_string)
            }
            _ => None,
        };
        let statement =
            run(source, &tokens, statement::stop_words(command), |input| statement::statement(input, command));
        Parsed { span, start, command, defines, statement }
    };
    split::split_statements(lexer::tokenise(source)).into_iter().map(parse_one)
}

/// Reads a text that is one expression or condition.
pub fn parse_expression(source: &str) -> Result<Node, SourceError> {
    let mut tokens = lexer::tokenise(source);
    tokens.retain(|token| !matches!(token.kind, lexer::Kind::Line(_) | lexer::Kind::Comment));
    run(source, &tokens, &[], |input| input::expect(expression::EXPRESSION, condition::condition)(input))
}

fn run<T>(
    source: &str,
    tokens: &[Token],
    stop_words: &[&str],
    parser: impl for<'a> FnOnce(Tokens<'a>) -> Parse<'a, T>,
) -> Result<T, SourceError> {
    lexer::check_lengths(tokens)?;
    let unpaired_bars = brackets::check_brackets(tokens)?;
    let context = Context { source, tokens, unpaired_bars: &unpaired_bars, stop_words };
    let input = Tokens::new(&context);
    match parser(input) {
        Ok((rest, value)) if rest.first().is_none() => Ok(value),
        Ok((rest, _)) => Err(rest.unexpected("the end of the expression")),
        Err(nom::Err::Error(Fault(Some(error))) | nom::Err::Failure(Fault(Some(error)))) => Err(*error),
        Err(_) => Err(input.unexpected("a statement")),
    }
}
