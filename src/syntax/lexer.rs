//! Text to tokens. This never fails: what cannot be read becomes a token that the parser reports.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::character::complete::{alpha1, alphanumeric1, char, digit0, digit1, one_of};
use nom::combinator::{not, opt, recognize, value};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::characters::{self, is_blank, is_invisible, is_line_break, is_word_letter};
use super::{SourceError, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    Word(Cow<'a, str>),
    Number(Cow<'a, str>),
    /// An operator or bracket, in its ASCII spelling.
    Symbol(&'static str),
    Quoted(&'a str),
    Prose(&'a str),
    Comment,
    /// The start of a line, with the width of its indentation.
    Line(usize),
    UnclosedQuote,
    Stray(char),
    /// What is left of a statement that is past `MAX_TOKENS`.
    Excess,
}

impl Token<'_> {
    pub fn word(&self) -> Option<&str> {
        match &self.kind {
            Kind::Word(word) => Some(word),
            _ => None,
        }
    }

    /// The spelling of a word or a symbol; empty for other tokens.
    pub fn spelling(&self) -> &str {
        match &self.kind {
            Kind::Word(word) => word,
            Kind::Symbol(symbol) => symbol,
            _ => "",
        }
    }

    pub fn opens(&self) -> bool {
        matches!(self.kind, Kind::Symbol("(" | "[" | "{"))
    }

    pub fn closes(&self) -> bool {
        matches!(self.kind, Kind::Symbol(")" | "]" | "}"))
    }
}

type Lexed<'a, T> = IResult<&'a str, T, ()>;

/// The most words, numbers and signs in one statement.
const MAX_TOKENS: usize = 1_000_000;
const MAX_NAME_LENGTH: usize = 200;
const TAB_WIDTH: usize = 4;

pub fn tokenise(source: &str) -> Vec<Token<'_>> {
    let mut lexer = Lexer { source, rest: source, tokens: Vec::new(), run_start: 0 };
    lexer.start_line(source);
    while let Some(first) = lexer.rest.chars().next() {
        lexer.step(first);
        if lexer.tokens.len() > lexer.run_start + MAX_TOKENS {
            lexer.skip_excess();
        }
    }
    if source.contains('\\') || source.contains(" choose ") {
        super::latex::without_markup(lexer.tokens, source)
    } else {
        lexer.tokens
    }
}

/// Refuses a statement, or a name in it, that is too long.
pub fn check_lengths(tokens: &[Token]) -> Result<(), SourceError> {
    if let Some(last) = tokens.last().filter(|last| last.kind == Kind::Excess) {
        let message = format!("this statement is too long: the limit is {MAX_TOKENS} words, numbers and signs");
        return Err(SourceError::new(tokens[0].span.to(last.span), message)
            .with_help("many values are better read from a file, with `data \"values.csv\"`"));
    }
    match tokens.iter().find(|token| token.spelling().chars().count() > MAX_NAME_LENGTH) {
        Some(name) => {
            Err(SourceError::new(name.span, format!("this name is too long: the limit is {MAX_NAME_LENGTH} letters")))
        }
        None => Ok(()),
    }
}

struct Lexer<'a> {
    source: &'a str,
    rest: &'a str,
    tokens: Vec<Token<'a>>,
    /// The first token of the last line that starts with a letter, as a statement does.
    run_start: usize,
}

impl<'a> Lexer<'a> {
    fn span_up_to(&self, rest: &str) -> Span {
        Span::new(self.source.len() - self.rest.len(), self.source.len() - rest.len())
    }

    fn emit(&mut self, kind: Kind<'a>, rest: &'a str) {
        self.tokens.push(Token { kind, span: self.span_up_to(rest) });
        self.rest = rest;
    }

    /// Keeps only how the statement starts, so that refusing it takes no more memory.
    fn skip_excess(&mut self) {
        const KEPT: usize = 4;
        self.tokens.truncate(self.run_start + KEPT);
        let mut breaks = self.rest.match_indices(is_line_break);
        let next = breaks.find(|(at, mark)| self.rest[at + mark.len()..].starts_with(char::is_alphabetic));
        let end = self.tokens.last().map_or(0, |last| last.span.end);
        self.tokens.push(Token { kind: Kind::Excess, span: Span::new(end, end) });
        self.rest = next.map_or("", |(at, _)| &self.rest[at..]);
    }

    fn start_line(&mut self, line: &'a str) {
        if line.starts_with(|first: char| first.is_alphabetic() || first == '#') {
            self.run_start = self.tokens.len();
        }
        let rest = line.trim_start_matches(is_blank);
        let blanks = line[..line.len() - rest.len()].chars().filter(|blank| !is_invisible(*blank));
        self.emit(Kind::Line(blanks.map(|blank| if blank == '\t' { TAB_WIDTH } else { 1 }).sum()), rest);
        if let Ok((rest, text)) = preceded(tag("##"), rest_of_line).parse(rest) {
            self.emit(Kind::Prose(text.strip_prefix(is_blank).unwrap_or(text).trim_end()), rest);
        }
    }

    fn step(&mut self, first: char) {
        let after = &self.rest[first.len_utf8()..];
        if is_blank(first) {
            self.rest = after;
        } else if is_line_break(first) {
            self.start_line(self.rest.strip_prefix("\r\n").unwrap_or(after));
        } else if let Ok((rest, digits)) = number(self.rest) {
            self.emit(Kind::Number(digits.into()), rest);
        } else if let Ok((rest, kind)) = compound(self.rest) {
            self.emit(kind, rest);
        } else if let Some(symbol) = characters::symbol(first) {
            self.emit(Kind::Symbol(symbol), after);
        } else if let Ok((rest, word)) = name(self.rest) {
            self.emit(Kind::Word(word), rest);
        } else if let Some(word) = characters::sign_word(first) {
            self.emit(Kind::Word(word.into()), after);
        } else if let Ok((rest, command)) = latex_command(self.rest) {
            match latex_token(command) {
                Some(kind) => self.emit(kind, rest),
                None => self.rest = rest,
            }
        } else if characters::from_superscript(first).is_some() {
            self.script(Some("^"), characters::from_superscript);
        } else if first == '₍' {
            self.script(None, characters::from_subscript);
        } else if first == '₊' {
            self.emit(Kind::Symbol("+"), after);
        } else if let Some((top, bottom)) = characters::vulgar_fraction(first) {
            let parts = [Kind::Number(top.into()), Kind::Symbol("/"), Kind::Number(bottom.into())];
            self.bracketed(parts, after);
        } else if let Some(closers) = characters::closing_quotes(first).filter(|_| !self.is_prime(first)) {
            self.quotation(after, closers);
        } else {
            self.emit(Kind::Stray(first), after);
        }
    }

    /// Whether an apostrophe is the prime of `l'(theta)`, and so opens no quotation.
    fn is_prime(&self, mark: char) -> bool {
        let here = self.source.len() - self.rest.len();
        let attached = |last: &Token| last.span.end == here && (last.word().is_some() || last.closes());
        matches!(mark, '\'' | '’') && self.tokens.last().is_some_and(attached)
    }

    fn quotation(&mut self, inside: &'a str, closers: &[char]) {
        let end = inside.find(|character| closers.contains(&character) || is_line_break(character));
        let (text, rest) = inside.split_at(end.unwrap_or(inside.len()));
        match rest.strip_prefix(closers) {
            Some(rest) => self.emit(Kind::Quoted(text), rest),
            None => self.emit(Kind::UnclosedQuote, rest),
        }
    }

    /// A run of raised or lowered characters, read as a bracket: `x⁻¹` is `x^(-1)`.
    fn script(&mut self, operator: Option<&'static str>, plain: fn(char) -> Option<char>) {
        let run = self.rest.chars().take_while(|&character| plain(character).is_some()).take(MAX_TOKENS);
        let rest = &self.rest[run.clone().map(char::len_utf8).sum()..];
        let mut kinds: Vec<Kind<'a>> = Vec::new();
        for character in run.filter_map(plain) {
            match (kinds.last_mut(), characters::symbol(character), characters::letter_name(character)) {
                (Some(Kind::Number(digits)), ..) if character.is_ascii_digit() => digits.to_mut().push(character),
                _ if character.is_ascii_digit() => kinds.push(Kind::Number(character.to_string().into())),
                (_, Some(symbol), _) => kinds.push(Kind::Symbol(symbol)),
                (_, _, Some(word)) => kinds.push(Kind::Word(word.into())),
                _ => kinds.push(Kind::Word(character.to_string().into())),
            }
        }
        let span = self.span_up_to(rest);
        self.tokens.extend(operator.map(|operator| Token { kind: Kind::Symbol(operator), span }));
        self.bracketed(kinds, rest);
    }

    fn bracketed(&mut self, kinds: impl IntoIterator<Item = Kind<'a>>, rest: &'a str) {
        let span = self.span_up_to(rest);
        let all = [Kind::Symbol("(")].into_iter().chain(kinds).chain([Kind::Symbol(")")]);
        self.tokens.extend(all.map(|kind| Token { kind, span }));
        self.rest = rest;
    }
}

fn rest_of_line(input: &str) -> Lexed<'_, &str> {
    take_till(is_line_break).parse(input)
}

fn number(input: &str) -> Lexed<'_, &str> {
    let whole = recognize((digit1, opt((char('.'), not(char('.')), opt(digit1)))));
    let fraction = recognize((char('.'), digit1));
    recognize((alt((whole, fraction)), opt((one_of("eE"), opt(one_of("+-−")), digit1)))).parse(input)
}

/// Comments, and tokens of more than one character that are not names.
fn compound(input: &str) -> Lexed<'_, Kind<'_>> {
    let symbol = |written, meaning| value(Kind::Symbol(meaning), tag(written));
    let word = |written, meaning: &'static str| value(Kind::Word(meaning.into()), tag(written));
    match input.as_bytes().first() {
        Some(b'#') => value(Kind::Comment, rest_of_line).parse(input),
        Some(b'.') => {
            value(Kind::Symbol("..."), alt((tag(". . ."), recognize((tag(".."), take_while(|dot| dot == '.'))))))
                .parse(input)
        }
        Some(b'*') => symbol("**", "^").parse(input),
        Some(b'<') => alt((symbol("<=", "<="), symbol("<>", "!="))).parse(input),
        Some(b'>') => symbol(">=", ">=").parse(input),
        Some(b'=') => alt((symbol("==", "="), symbol("=<", "<="))).parse(input),
        Some(b'!') => symbol("!=", "!=").parse(input),
        Some(b':') => symbol(":=", "=").parse(input),
        Some(b'&') => alt((word("&&", "and"), word("&", "and"))).parse(input),
        Some(b'i') => alt((word("i.i.d.", "iid"), word("i.i.d", "iid"))).parse(input),
        Some(b'\\') => alt((symbol("\\{", "{"), symbol("\\}", "}"), symbol("\\\\", ","))).parse(input),
        _ => Err(nom::Err::Error(())),
    }
}

fn latex_command(input: &str) -> Lexed<'_, &str> {
    preceded(char('\\'), alt((alpha1, recognize(one_of(",;! "))))).parse(input)
}

/// The token for a LaTeX operator, or nothing for one that only adjusts the layout.
fn latex_token(command: &str) -> Option<Kind<'static>> {
    Some(Kind::Symbol(match command {
        "cdot" | "times" => "*",
        "le" | "leq" | "leqslant" => "<=",
        "ge" | "geq" | "geqslant" => ">=",
        "ne" | "neq" => "!=",
        "sim" => "~",
        "mid" | "lvert" | "rvert" => "|",
        "dots" | "ldots" | "cdots" => "...",
        _ => return None,
    }))
}

fn is_latex_name(command: &str) -> bool {
    let layout = ["left", "right", "big", "Big", "bigl", "bigr", "Bigl", "Bigr", "quad", "qquad", "displaystyle"];
    latex_token(command).is_none() && !layout.contains(&command)
}

/// A name with its subscript and accent, in ASCII where it has such a spelling.
fn name(input: &str) -> Lexed<'_, Cow<'_, str>> {
    let first = input.chars().next().ok_or(nom::Err::Error(()))?;
    let (mut rest, mut text): (&str, Cow<str>) =
        if let Some(word) = characters::letter_name(first).or(characters::barred_letter(first)) {
            let after = &input[first.len_utf8()..];
            let is_operator = matches!(word, "sum" | "prod");
            let (rest, digits) = if is_operator { (after, "") } else { digit0(after)? };
            (rest, if digits.is_empty() { word.into() } else { format!("{word}{digits}").into() })
        } else if first == '\\' {
            let (rest, command) = preceded(char('\\'), alpha1).parse(input)?;
            if !is_latex_name(command) {
                return Err(nom::Err::Error(()));
            }
            (rest, command.strip_prefix("var").filter(|letter| !letter.is_empty()).unwrap_or(command).into())
        } else {
            recognize((take_while1(is_word_letter), word_tail)).map(Cow::from).parse(input)?
        };
    while let Some(next) = rest.chars().next() {
        let after = &rest[next.len_utf8()..];
        if let Some(suffix) = characters::accent_suffix(next) {
            text.to_mut().push_str(suffix);
            rest = after;
        } else if next == '_' {
            let (after, subscript) = subscript(after)?;
            text.to_mut().push('_');
            text.to_mut().push_str(subscript);
            rest = after;
        } else if next == '₍' {
            text.to_mut().push('_');
            break;
        } else if lowered_letter(next).is_some() {
            let (after, lowered) = take_while1(|character| lowered_letter(character).is_some()).parse(rest)?;
            text.to_mut().push('_');
            text.to_mut().extend(lowered.chars().filter_map(lowered_letter));
            rest = after;
        } else {
            break;
        }
    }
    Ok((rest, text))
}

fn lowered_letter(character: char) -> Option<char> {
    characters::from_subscript(character).filter(char::is_ascii_alphanumeric)
}

fn word_tail(input: &str) -> Lexed<'_, &str> {
    take_while(|character: char| is_word_letter(character) || character.is_ascii_digit()).parse(input)
}

/// What follows an underscore. It is empty before the bracket of `X_(n)`.
fn subscript(input: &str) -> Lexed<'_, &str> {
    if let Some(first) = input.chars().next()
        && let Some(word) = characters::letter_name(first)
    {
        return Ok((&input[first.len_utf8()..], word));
    }
    alt((delimited(char('{'), alphanumeric1, char('}')), word_tail)).parse(input)
}
