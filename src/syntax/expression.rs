//! Arithmetic: sums, products, powers and what they are made of.

use nom::Parser;
use nom::sequence::preceded;

use super::ast::{Case, Factor, Join, Name, Node, NodeKind, Term};
use super::brackets::closer_of;
use super::condition::{condition, set};
use super::input::{Fault, Parse, Tokens, comma_list, expect, mismatch, name, one_of, refusal};
use super::lexer::{Kind, Token};
use super::number::number;
use super::{SourceError, Span};

pub const EXPRESSION: &str = "an expression";

/// The node that was read between `input` and `rest`.
pub fn finish<'a>(input: &Tokens<'a>, rest: Tokens<'a>, kind: NodeKind) -> Parse<'a, Node> {
    Ok((rest.level_with(input), Node { kind, span: input.up_to(&rest) }))
}

pub fn expression(input: Tokens<'_>) -> Parse<'_, Node> {
    if !matches!(input.ahead(0), "+" | "-") && !starts_operand(&input) {
        return Err(mismatch());
    }
    let mut terms = Vec::new();
    let mut rest = input;
    while terms.is_empty() || matches!(rest.ahead(0), "+" | "-") {
        let sign = rest.ahead(0);
        let (after, node) = product(rest.skip(usize::from(matches!(sign, "+" | "-"))))?;
        terms.push(Term { subtracted: sign == "-", node });
        rest = after;
    }
    sum_of(&input, rest, terms)
}

fn sum_of<'a>(input: &Tokens<'a>, rest: Tokens<'a>, terms: Vec<Term>) -> Parse<'a, Node> {
    match <[Term; 1]>::try_from(terms) {
        Ok([Term { subtracted: false, node }]) => Ok((rest, node)),
        Ok([Term { node, .. }]) => finish(input, rest, NodeKind::Negate(Box::new(node))),
        Err(terms) => finish(input, rest, NodeKind::Sum(terms)),
    }
}

pub fn starts_operand(input: &Tokens) -> bool {
    input.first().is_some_and(|token| match &token.kind {
        Kind::Word(word) => input.is_name(word),
        Kind::Number(_) | Kind::Symbol("(" | "[" | "{" | "√" | "|") => true,
        _ => false,
    })
}

fn product(input: Tokens<'_>) -> Parse<'_, Node> {
    let mut factors = Vec::new();
    let mut next = Some((input, Join::Times));
    let mut rest = input;
    while let Some((start, join)) = next {
        let (after, node) = factor(start)?;
        factors.push(Factor { join, node });
        rest = after;
        next = next_join(rest)?;
    }
    product_of(&input, rest, factors)
}

fn product_of<'a>(input: &Tokens<'a>, rest: Tokens<'a>, factors: Vec<Factor>) -> Parse<'a, Node> {
    match <[Factor; 1]>::try_from(factors) {
        Ok([only]) => Ok((rest, only.node)),
        Err(factors) => finish(input, rest, NodeKind::Product(factors)),
    }
}

/// Where the next factor starts and how it is joined, if there is one.
fn next_join(input: Tokens<'_>) -> Result<Option<(Tokens<'_>, Join)>, nom::Err<Fault>> {
    Ok(match input.ahead(0) {
        "*" => Some((input.skip(1), Join::Times)),
        "/" => {
            refuse_joined_number(input)?;
            Some((input.skip(1), Join::Divide))
        }
        "|" if input.in_bars || input.at_unpaired_bar() => None,
        _ if starts_operand(&input) => {
            refuse_adjacent_numbers(input)?;
            Some((input, Join::Juxtapose))
        }
        _ => None,
    })
}

fn is_number(token: Option<&Token>) -> bool {
    token.is_some_and(|token| matches!(token.kind, Kind::Number(_)))
}

fn refuse_adjacent_numbers(input: Tokens<'_>) -> Parse<'_, ()> {
    if let Some(previous) = input.previous()
        && is_number(Some(previous))
        && is_number(input.first())
        && !matches!(input.ahead(1), "^" | "!")
    {
        let (first, second) = (input.text(previous.span), input.text(input.here()));
        let error = SourceError::new(previous.span.to(input.here()), "two numbers stand side by side");
        return Err(refusal(error.with_help(format!("put an operator or a comma between them: `{first} * {second}`"))));
    }
    Ok((input, ()))
}

/// Refuses `/2x`, `^2x` and `√2x`, where the name may or may not belong with the number.
fn refuse_joined_number(operator: Tokens<'_>) -> Parse<'_, ()> {
    let digits = operator.skip(if matches!(operator.ahead(1), "+" | "-") { 2 } else { 1 });
    let joined = digits.skip(1);
    let is_joined = joined.first().is_some_and(|next| {
        next.span.start == digits.here().end && next.word().is_some_and(|word| joined.is_name(word))
    });
    if !is_number(digits.first()) || !is_joined {
        return Ok((operator, ()));
    }
    let (rest, tail) = factor(joined.deeper()?)?;
    let (sign, number) = (operator.text(operator.here()), operator.text(operator.skip(1).up_to(&joined)));
    let tail_text = operator.text(tail.span);
    let message = format!("`{sign}{number}{tail_text}` is ambiguous");
    let help = format!("write `{sign}({number} {tail_text})` or `{sign}{number} * {tail_text}`");
    Err(refusal(SourceError::new(operator.up_to(&rest), message).with_help(help)))
}

/// A power, with any sign or root in front.
fn factor(input: Tokens<'_>) -> Parse<'_, Node> {
    if matches!(input.ahead(0), "+" | "-" | "√") {
        return prefixed(input);
    }
    let (rest, base) = operand(input)?;
    if matches!(rest.ahead(0), "^" | "!") { suffixed(&input, rest, base) } else { Ok((rest, base)) }
}

fn prefixed(input: Tokens<'_>) -> Parse<'_, Node> {
    if input.ahead(0) == "√" {
        refuse_joined_number(input)?;
    }
    let (rest, inner) = factor(input.skip(1).deeper()?)?;
    match input.ahead(0) {
        "-" => finish(&input, rest, NodeKind::Negate(Box::new(inner))),
        "√" => finish(&input, rest, NodeKind::Root(Box::new(inner))),
        _ => Ok((rest.level_with(&input), inner)),
    }
}

fn suffixed<'a>(input: &Tokens<'a>, mut rest: Tokens<'a>, mut base: Node) -> Parse<'a, Node> {
    if rest.ahead(0) == "!" {
        if rest.ahead(1) == "!" {
            return Err(double_factorial(rest));
        }
        (rest, base) = finish(input, rest.skip(1), NodeKind::Factorial(Box::new(base)))?;
    }
    if rest.ahead(0) != "^" {
        return Ok((rest, base));
    }
    refuse_joined_number(rest)?;
    // A raised exponent has no visible bracket, so a second one after it would silently stack.
    let is_raised = rest.skip(1).first().is_some_and(|next| next.span == rest.here());
    let start = rest.skip(1).deeper()?;
    let (rest, exponent) = if is_raised { operand(start)? } else { factor(start)? };
    finish(input, rest, NodeKind::Power { base: Box::new(base), exponent: Box::new(exponent) })
}

fn double_factorial(input: Tokens<'_>) -> nom::Err<Fault> {
    let error = SourceError::new(input.up_to(&input.skip(2)), "`!!` is ambiguous");
    refusal(error.with_help("write `(x!)!` for a factorial taken twice, and a double factorial with `Gamma`"))
}

fn operand(input: Tokens<'_>) -> Parse<'_, Node> {
    match input.first().map(|token| &token.kind) {
        Some(Kind::Number(digits)) if digits == "1" && input.text(input.skip(1).here()) == "_" => {
            indicator(input, input.skip(2))
        }
        Some(Kind::Number(_)) => number(input),
        Some(Kind::Symbol("(" | "[" | "{")) => bracketed(input),
        Some(Kind::Symbol("|")) => absolute_value(input),
        Some(Kind::Word(word)) if input.is_name(word) => named(input),
        _ => Err(refusal(input.unexpected(EXPRESSION))),
    }
}

fn bracketed(input: Tokens<'_>) -> Parse<'_, Node> {
    let (rest, items) = arguments(input)?;
    match <[Node; 1]>::try_from(items) {
        Ok([only]) => finish(&input, rest, NodeKind::Group(Box::new(only))),
        Err(items) => finish(&input, rest, NodeKind::List(items)),
    }
}

fn absolute_value(input: Tokens<'_>) -> Parse<'_, Node> {
    let mut inside = input.skip(1).deeper()?;
    inside.in_bars = true;
    let (rest, inner) = expect(EXPRESSION, expression)(inside)?;
    if rest.ahead(0) != "|" {
        let error = SourceError::new(input.here(), "this bar `|` is never closed");
        return Err(refusal(error.with_help("close it with another bar, or write `abs(...)`")));
    }
    finish(&input, rest.skip(1), NodeKind::Abs(Box::new(inner)))
}

fn named(input: Tokens<'_>) -> Parse<'_, Node> {
    let (rest, name) = name(input)?;
    if !rest.first().is_some_and(Token::opens) {
        return finish(&input, rest, NodeKind::Name(name.text));
    }
    match name.text.as_str() {
        "cases" => cases_in_brackets(input, rest),
        "frac" | "dfrac" | "tfrac" | "binom" | "dbinom" if rest.ahead(0) == "{" => latex_pair(input, name),
        "I_" | "ind_" => indicator(input, rest),
        text if text.ends_with('_') => order_statistic(input, name),
        _ => {
            let (rest, arguments) = arguments(rest)?;
            finish(&input, rest, NodeKind::Apply { name, arguments })
        }
    }
}

/// `\frac{a}{b}` and `\binom{n}{x}`.
fn latex_pair(input: Tokens<'_>, name: Name) -> Parse<'_, Node> {
    let (rest, top) = bracketed(input.skip(1))?;
    if rest.ahead(0) != "{" {
        return Err(refusal(rest.unexpected("a second argument in braces")));
    }
    let (rest, bottom) = bracketed(rest)?;
    if name.text.ends_with("binom") {
        let name = Name { text: "binom".into(), ..name };
        return finish(&input, rest, NodeKind::Apply { name, arguments: vec![top, bottom] });
    }
    let factors = vec![Factor { join: Join::Times, node: top }, Factor { join: Join::Divide, node: bottom }];
    finish(&input, rest, NodeKind::Group(Box::new(Node { kind: NodeKind::Product(factors), span: input.up_to(&rest) })))
}

/// `1_{[0, a]}(x)`, `I_(0, 1)(x)` or `I_{x > 0}`.
fn indicator<'a>(input: Tokens<'a>, subscript: Tokens<'a>) -> Parse<'a, Node> {
    let is_braced = subscript.ahead(0) == "{" && matches!(subscript.ahead(1), "(" | "[" | "{");
    // A subscript may be read twice, so none may hold another.
    let mut inside = subscript.skip(usize::from(is_braced));
    inside.in_subscript = true;
    if input.in_subscript {
        return Err(refusal(SourceError::new(input.here(), "write this indicator as `ind(...)`")));
    }
    let set = set(inside).ok().map(|(rest, set)| (rest.skip(usize::from(is_braced)), set));
    let (rest, condition) = match set.filter(|(rest, _)| rest.ahead(0) == "(") {
        Some((rest, set)) => {
            let (rest, element) = bracketed(rest.level_with(&input))?;
            finish(&input, rest, NodeKind::Member { element: Box::new(element), set: Box::new(set) })?
        }
        None if subscript.first().is_some_and(Token::opens) => bracketed(subscript)?,
        None => return Err(refusal(subscript.unexpected("a set or a condition in brackets"))),
    };
    let name = Name { text: "indicator".into(), span: input.here() };
    finish(&input, rest, NodeKind::Apply { name, arguments: vec![condition] })
}

fn order_statistic(input: Tokens<'_>, mut variable: Name) -> Parse<'_, Node> {
    variable.text.pop();
    if matches!(variable.text.as_str(), "sum" | "prod") {
        let help = format!("`{0}(...)` runs over the whole sample: write `{0}(x)` or `{0}(x_i)`", variable.text);
        return Err(refusal(SourceError::new(variable.span, "the limits of a sum are not written").with_help(help)));
    }
    let (rest, rank) = bracketed(input.skip(1))?;
    finish(&input, rest, NodeKind::OrderStatistic { variable, rank: Box::new(rank) })
}

/// Steps inside the bracket that opens here.
pub fn enter(input: Tokens<'_>) -> Result<Tokens<'_>, nom::Err<Fault>> {
    let mut inside = input.skip(1).deeper()?;
    inside.in_bars = false;
    Ok(inside)
}

/// Steps past the bracket that closes the one at `opening`.
pub fn leave<'a>(opening: &Tokens<'a>, input: Tokens<'a>) -> Parse<'a, Span> {
    let closer = closer_of(opening.ahead(0));
    if input.ahead(0) == closer {
        return Ok((input.skip(1).level_with(opening), input.here()));
    }
    if input.first().is_some_and(Token::closes) {
        let message =
            format!("this `{}` does not match the bracket `{}` that it closes", input.ahead(0), opening.ahead(0));
        return Err(refusal(SourceError::new(input.here(), message).with_help(format!("write `{closer}`"))));
    }
    Err(refusal(input.unexpected(&format!("`,` or the closing bracket `{closer}`"))))
}

/// The comma-separated contents of the bracket that opens here.
fn arguments(input: Tokens<'_>) -> Parse<'_, Vec<Node>> {
    let mut rest = enter(input)?;
    let mut items = Vec::new();
    while !rest.first().is_some_and(Token::closes) {
        let (after, item) = argument(rest)?;
        items.push(item);
        rest = after;
        if !matches!(rest.ahead(0), "," | ";") {
            break;
        }
        rest = rest.skip(1);
    }
    Ok((leave(&input, rest)?.0, items))
}

fn argument(input: Tokens<'_>) -> Parse<'_, Node> {
    match condition(input) {
        Ok((rest, subject)) if matches!(rest.ahead(0), "given" | "|") => conditioned(&input, rest, subject),
        Err(nom::Err::Error(_)) => Err(refusal(input.unexpected(EXPRESSION))),
        other => other,
    }
}

fn conditioned<'a>(input: &Tokens<'a>, at_given: Tokens<'a>, subject: Node) -> Parse<'a, Node> {
    let (rest, conditions) = comma_list(EXPRESSION, condition)(at_given.skip(1))?;
    finish(input, rest, NodeKind::Given { subject: Box::new(subject), conditions })
}

pub const OTHERWISE: &[&str] = &["otherwise", "else", "elsewhere"];

fn cases_in_brackets<'a>(input: Tokens<'a>, opening: Tokens<'a>) -> Parse<'a, Node> {
    let mut rest = enter(opening)?;
    let mut cases: Vec<Case> = Vec::new();
    loop {
        if cases.last().is_some_and(|last| last.condition.is_none()) {
            return Err(refusal(SourceError::new(rest.here(), "no case can come after the one marked `otherwise`")));
        }
        let (after, case) = expect("a case, as in `p if x = 1`", case(&["if", "for"]))(rest)?;
        cases.push(case);
        rest = after;
        if !matches!(rest.ahead(0), "," | ";") {
            return finish(&input, leave(&opening, rest)?.0, NodeKind::Cases(cases));
        }
        rest = rest.skip(1);
    }
}

/// `a if c` or `b otherwise`.
fn case<'a>(introducers: &'static [&'static str]) -> impl Fn(Tokens<'a>) -> Parse<'a, Case> + Copy {
    move |input| {
        let (rest, value) = expression(input)?;
        let has_comma = rest.ahead(0) == "," && (rest.ahead(1) == "if" || OTHERWISE.contains(&rest.ahead(1)));
        let rest = rest.skip(usize::from(has_comma));
        let guard = preceded(one_of(introducers), expect("a condition", super::condition::enumerated)).map(Some);
        let (rest, condition) = expect("`if` or `otherwise`", guard.or(one_of(OTHERWISE).map(|_| None)))(rest)?;
        Ok((rest, Case { value, condition }))
    }
}

fn is_at_if(input: &Tokens) -> bool {
    matches!((input.ahead(0), input.ahead(1)), ("if", _) | (",", "if"))
}

/// An expression, or cases written without `cases(...)`: `1/theta if 0 < x < theta, 0 otherwise`.
pub fn expression_or_cases(input: Tokens<'_>) -> Parse<'_, Node> {
    if input.ahead(0) == "{"
        && enter(input).and_then(expression).is_ok_and(|(rest, _)| is_at_if(&rest) || rest.ahead(0) == "for")
    {
        return cases_in_brackets(input, input);
    }
    let (rest, node) = expression(input)?;
    if !is_at_if(&rest) {
        return Ok((rest, node));
    }
    let (mut rest, first) = case(&["if"])(input)?;
    let mut cases = vec![first];
    while rest.ahead(0) == "," && cases.last().is_some_and(|last| last.condition.is_some()) {
        let Ok((after, next)) = case(&["if"])(rest.skip(1)) else { break };
        cases.push(next);
        rest = after;
    }
    if rest.ahead(0) == "else" && cases.last().is_some_and(|last| last.condition.is_some()) {
        let (after, value) = expect(EXPRESSION, expression)(rest.skip(1))?;
        cases.push(Case { value, condition: None });
        rest = after;
    }
    finish(&input, rest, NodeKind::Cases(cases))
}
