//! The tokens of one statement as a nom input, and the smallest parsers on them.

use nom::error::{ErrorKind, ParseError};
use nom::{Err, IResult, Needed, Parser};

use super::ast::Name;
use super::brackets::{MAX_NESTING, too_deep};
use super::lexer::{Kind, Token};
use super::words::is_reserved;
use super::{SourceError, Span};

/// What every parser of a statement shares.
pub struct Context<'a> {
    pub source: &'a str,
    pub tokens: &'a [Token<'a>],
    /// The starts of the bars that could mean "given", in order.
    pub unpaired_bars: &'a [usize],
    /// Words that end an expression in this kind of statement, such as `over`.
    pub stop_words: &'a [&'a str],
}

#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    context: &'a Context<'a>,
    start: usize,
    end: usize,
    depth: u16,
    /// Inside `|...|`, where the next bar after an operand closes.
    pub in_bars: bool,
    /// Inside the set of `1_{[0, a]}(x)`.
    pub in_subscript: bool,
}

/// `None` when a parser merely does not apply, which lets another be tried.
#[derive(Debug)]
pub struct Fault(pub Option<Box<SourceError>>);

pub type Parse<'a, T> = IResult<Tokens<'a>, T, Fault>;

impl<'a> Tokens<'a> {
    pub fn new(context: &'a Context<'a>) -> Tokens<'a> {
        Tokens { context, start: 0, end: context.tokens.len(), depth: 0, in_bars: false, in_subscript: false }
    }

    pub fn remaining(&self) -> &'a [Token<'a>] {
        &self.context.tokens[self.start..self.end]
    }

    pub fn first(&self) -> Option<&'a Token<'a>> {
        self.remaining().first()
    }

    /// The spelling of the word or symbol that is `offset` tokens ahead.
    pub fn ahead(&self, offset: usize) -> &'a str {
        self.remaining().get(offset).map_or("", Token::spelling)
    }

    /// The spelling of the word or symbol that is `offset` tokens back.
    pub fn behind(&self, offset: usize) -> &'a str {
        self.start.checked_sub(offset).and_then(|index| self.context.tokens.get(index)).map_or("", Token::spelling)
    }

    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    pub fn skip(self, count: usize) -> Tokens<'a> {
        Tokens { start: (self.start + count).min(self.end), ..self }
    }

    pub fn previous(&self) -> Option<&'a Token<'a>> {
        self.context.tokens[..self.start].last()
    }

    /// The span of the next token, or of the last one at the end of the statement.
    pub fn here(&self) -> Span {
        self.first().or(self.previous()).map_or(Span::default(), |token| token.span)
    }

    /// The span of what was read between here and `rest`.
    pub fn up_to(&self, rest: &Tokens) -> Span {
        rest.previous().map_or(self.here(), |last| Span::new(self.here().start.min(last.span.end), last.span.end))
    }

    pub fn text(&self, span: Span) -> &'a str {
        span.text(self.context.source)
    }

    pub fn is_name(&self, word: &str) -> bool {
        !is_reserved(word) && !self.context.stop_words.contains(&word)
    }

    pub fn at_unpaired_bar(&self) -> bool {
        self.ahead(0) == "|" && self.context.unpaired_bars.binary_search(&self.here().start).is_ok()
    }

    /// The same place, one level further in.
    pub fn deeper(self) -> Result<Tokens<'a>, Err<Fault>> {
        if usize::from(self.depth) >= MAX_NESTING {
            return Err(refusal(too_deep(self.here())));
        }
        Ok(Tokens { depth: self.depth + 1, ..self })
    }

    /// This place, back at the level of `outer`.
    pub fn level_with(self, outer: &Tokens) -> Tokens<'a> {
        Tokens { depth: outer.depth, in_bars: outer.in_bars, in_subscript: outer.in_subscript, ..self }
    }

    /// The error for finding the next token where `wanted` should be.
    pub fn unexpected(&self, wanted: &str) -> SourceError {
        let Some(token) = self.first() else {
            let last = self.text(self.here());
            return SourceError::new(self.here(), format!("expected {wanted} after `{last}`"));
        };
        let error = SourceError::new(token.span, format!("expected {wanted}, found `{}`", self.text(token.span)));
        match &token.kind {
            Kind::Stray(character) => stray(token.span, *character),
            Kind::Word(word) if is_reserved(word) && (wanted.contains("name") || wanted.contains("expression")) => {
                error.with_help(format!("`{word}` is a word of the language, so it cannot be a name"))
            }
            _ => error,
        }
    }
}

fn stray(span: Span, character: char) -> SourceError {
    let shown = if character.is_control() { character.escape_unicode().to_string() } else { character.to_string() };
    let error = SourceError::new(span, format!("the character `{shown}` has no meaning here"));
    match character {
        '\'' | '’' | '′' | '″' => error.with_help("for a derivative, write `diff(f, x)`, `score` or `hessian`"),
        '.' => error.with_help("write a product with `*` or a space, and a run of values with `...`"),
        '$' => error.with_help("write the formula without dollar signs"),
        ':' => error.with_help("write a range as `{0, 1, ..., m}`, and a support after `for`"),
        '∫' => error.with_help("write `integral(f, x, a, b)`"),
        '\u{fffd}' => error.with_help("save the file as UTF-8"),
        _ => error,
    }
}

pub fn refusal(error: SourceError) -> Err<Fault> {
    Err::Failure(Fault(Some(Box::new(error))))
}

pub fn mismatch() -> Err<Fault> {
    Err::Error(Fault(None))
}

/// The word or symbol with this spelling.
pub fn token<'a>(spelling: &'static str) -> impl Fn(Tokens<'a>) -> Parse<'a, Span> + Copy {
    move |input| if input.ahead(0) == spelling { Ok((input.skip(1), input.here())) } else { Err(mismatch()) }
}

/// Any of these words or symbols.
pub fn one_of<'a>(spellings: &'static [&'static str]) -> impl Fn(Tokens<'a>) -> Parse<'a, &'a str> + Copy {
    move |input| if spellings.contains(&input.ahead(0)) { Ok((input.skip(1), input.ahead(0))) } else { Err(mismatch()) }
}

pub fn name(input: Tokens<'_>) -> Parse<'_, Name> {
    let word = input.first().and_then(Token::word).filter(|word| input.is_name(word)).ok_or_else(mismatch)?;
    Ok((input.skip(1), Name { text: word.to_string(), span: input.here() }))
}

/// Makes it an error for `parser` not to apply, in words that say what was `wanted`.
pub fn expect<'a, T>(
    wanted: &'static str,
    mut parser: impl Parser<Tokens<'a>, Output = T, Error = Fault>,
) -> impl FnMut(Tokens<'a>) -> Parse<'a, T> {
    move |input| match parser.parse(input) {
        Err(Err::Error(_)) => Err(refusal(input.unexpected(wanted))),
        other => other,
    }
}

/// One or more of `item`, separated by commas.
pub fn comma_list<'a, T>(
    wanted: &'static str,
    item: impl Fn(Tokens<'a>) -> Parse<'a, T> + Copy,
) -> impl FnMut(Tokens<'a>) -> Parse<'a, Vec<T>> {
    move |input| nom::multi::separated_list1(token(","), expect(wanted, item)).parse(input)
}

impl ParseError<Tokens<'_>> for Fault {
    fn from_error_kind(_: Tokens, _: ErrorKind) -> Fault {
        Fault(None)
    }

    fn append(_: Tokens, _: ErrorKind, other: Fault) -> Fault {
        other
    }
}

impl<'a> nom::Input for Tokens<'a> {
    type Item = &'a Token<'a>;
    type Iter = std::slice::Iter<'a, Token<'a>>;
    type IterIndices = std::iter::Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.end - self.start
    }

    fn take(&self, count: usize) -> Self {
        Tokens { end: self.start + count, ..*self }
    }

    fn take_from(&self, index: usize) -> Self {
        self.skip(index)
    }

    fn take_split(&self, index: usize) -> (Self, Self) {
        (self.skip(index), self.take(index))
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.remaining().iter().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.remaining().iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.remaining().iter().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.input_len() { Ok(count) } else { Err(Needed::Unknown) }
    }
}
