//! Conditions: comparisons, membership of a set, and lists of them.

use nom::Parser;
use nom::branch::alt;
use num_traits::ToPrimitive;

use super::SourceError;
use super::ast::{Node, NodeKind, Relation, Set};
use super::expression::{EXPRESSION, OTHERWISE, enter, expression, finish, leave, starts_operand};
use super::input::{Parse, Tokens, expect, mismatch, one_of, refusal, token};
use super::lexer::Kind;
use super::words::CLAUSE_WORDS;

/// A condition, or a plain expression.
pub fn condition(input: Tokens<'_>) -> Parse<'_, Node> {
    let (rest, first) = negation(input)?;
    if matches!(rest.ahead(0), "and" | "or") { connected(&input, rest, first) } else { Ok((rest, first)) }
}

/// The rest of `a and b or c`, where `and` binds tighter.
fn connected<'a>(input: &Tokens<'a>, mut rest: Tokens<'a>, first: Node) -> Parse<'a, Node> {
    let mut alternatives = Vec::new();
    let mut conjuncts = vec![first];
    while let Ok((after, word)) = one_of(&["and", "or"])(rest) {
        if CLAUSE_WORDS.contains(&after.ahead(0)) || OTHERWISE.contains(&after.ahead(1)) && !input.is_nested() {
            break;
        }
        if word == "or" {
            alternatives.push(gather(std::mem::take(&mut conjuncts), NodeKind::And));
        }
        let (after, next) = expect("a condition", negation)(after)?;
        conjuncts.push(match alternatives.last().filter(|_| word == "or") {
            Some(earlier) => as_further_value(earlier, next),
            None => next,
        });
        rest = after;
    }
    alternatives.push(gather(conjuncts, NodeKind::And));
    Ok((rest.level_with(input), gather(alternatives, NodeKind::Or)))
}

/// The `1` of `x = 0 or 1`, as `x = 1`. Only a short subject is repeated so, since each value takes a copy.
fn as_further_value(earlier: &Node, next: Node) -> Node {
    const LONGEST_SUBJECT: usize = 60;
    match (&earlier.kind, &next.kind) {
        (NodeKind::Comparison { first, rest }, NodeKind::Number { .. } | NodeKind::Negate(_))
            if matches!(rest.as_slice(), [(Relation::Equal, _)]) && first.span.length() <= LONGEST_SUBJECT =>
        {
            Node {
                span: next.span,
                kind: NodeKind::Comparison { first: first.clone(), rest: vec![(Relation::Equal, next)] },
            }
        }
        _ => next,
    }
}

fn gather(nodes: Vec<Node>, kind: fn(Vec<Node>) -> NodeKind) -> Node {
    match <[Node; 1]>::try_from(nodes) {
        Ok([only]) => only,
        Err(nodes) => {
            let span = nodes.iter().map(|node| node.span).reduce(super::Span::to).unwrap_or_default();
            Node { kind: kind(nodes), span }
        }
    }
}

fn negation(input: Tokens<'_>) -> Parse<'_, Node> {
    if input.ahead(0) == "not" {
        return negated(input);
    }
    let (rest, first) = expression(input)?;
    if rest.ahead(0) == "in" || (rest.ahead(0), rest.ahead(1)) == ("not", "in") {
        membership(&input, rest, first)
    } else if relation(rest.ahead(0)).is_some() {
        comparison(&input, rest, first)
    } else {
        Ok((rest, first))
    }
}

fn negated(input: Tokens<'_>) -> Parse<'_, Node> {
    let (rest, inner) = expect("a condition", negation)(input.skip(1).deeper()?)?;
    finish(&input, rest, NodeKind::Not(Box::new(inner)))
}

fn relation(spelling: &str) -> Option<Relation> {
    Some(match spelling {
        "<" => Relation::Less,
        "<=" => Relation::LessOrEqual,
        ">" => Relation::Greater,
        ">=" => Relation::GreaterOrEqual,
        "=" => Relation::Equal,
        "!=" => Relation::NotEqual,
        _ => return None,
    })
}

fn comparison<'a>(input: &Tokens<'a>, mut rest: Tokens<'a>, first: Node) -> Parse<'a, Node> {
    let mut links = Vec::new();
    while let Some(relation) = relation(rest.ahead(0)) {
        let (after, side) = expect(EXPRESSION, expression)(rest.skip(1))?;
        links.push((relation, side));
        rest = after;
    }
    finish(input, rest, NodeKind::Comparison { first: Box::new(first), rest: links })
}

fn membership<'a>(input: &Tokens<'a>, at_word: Tokens<'a>, element: Node) -> Parse<'a, Node> {
    let is_negated = at_word.ahead(0) == "not";
    let (rest, set) = set(at_word.skip(1 + usize::from(is_negated)))?;
    let (rest, member) = finish(input, rest, NodeKind::Member { element: Box::new(element), set: Box::new(set) })?;
    if is_negated { finish(input, rest, NodeKind::Not(Box::new(member))) } else { Ok((rest, member)) }
}

pub fn set(input: Tokens<'_>) -> Parse<'_, Set> {
    expect("a set, such as `(0, 1)`, `{0, 1}` or `{1, 2, ...}`", alt((interval, braced_set, colon_run, named_set)))(
        input,
    )
}

fn interval(input: Tokens<'_>) -> Parse<'_, Set> {
    let (_, opening) = one_of(&["(", "["])(input)?;
    let end = || expect(EXPRESSION, expression);
    let comma = expect("`,` between the ends of the interval", token(","));
    let closing = expect("`)` or `]` to close the interval", one_of(&[")", "]"]));
    let (rest, (lower, _, upper, closing)) = (end(), comma, end(), closing).parse(enter(input)?)?;
    let set = Set::Interval { lower, lower_closed: opening == "[", upper, upper_closed: closing == "]" };
    Ok((rest.level_with(&input), set))
}

/// `0:m`, as R writes a run.
fn colon_run(input: Tokens<'_>) -> Parse<'_, Set> {
    if input.skip(1).first().is_none_or(|next| next.kind != Kind::Stray(':')) {
        return Err(mismatch());
    }
    let (colon, first) = expression(input)?;
    let (rest, last) = expect(EXPRESSION, expression)(colon.skip(1))?;
    Ok((rest, Set::Progression { before: vec![first], after: vec![last] }))
}

fn braced_set(input: Tokens<'_>) -> Parse<'_, Set> {
    token("{")(input)?;
    let (rest, set) = values(enter(input)?, Vec::new(), |_| true)?;
    Ok((leave(&input, rest)?.0, set))
}

/// `0, 1, ..., m`. `belongs` says whether the value after a comma is part of the list.
fn values<'a>(input: Tokens<'a>, mut before: Vec<Node>, belongs: impl Fn(Tokens<'a>) -> bool) -> Parse<'a, Set> {
    let mut after = Vec::new();
    let mut has_dots = false;
    let mut rest = input;
    loop {
        let is_dots = rest.ahead(0) == "...";
        if is_dots && has_dots && before.is_empty() && counts_by_one(&after) {
            return Ok((rest.skip(1), Set::Integers));
        } else if is_dots && has_dots {
            let error = SourceError::new(rest.here(), "only the integers can go on in both directions");
            return Err(refusal(error.with_help("write `{..., -1, 0, 1, ...}`, or use `...` once")));
        } else if is_dots {
            (has_dots, rest) = (true, rest.skip(1));
        } else {
            let (next, value) = expect("a value", expression)(rest)?;
            if has_dots { &mut after } else { &mut before }.push(value);
            rest = next;
        }
        if rest.ahead(0) == "," && (rest.ahead(1) == "..." || belongs(rest.skip(1))) {
            rest = rest.skip(1);
        } else if rest.ahead(0) != "..." && !(is_dots && starts_operand(&rest)) {
            break;
        }
    }
    if has_dots && before.is_empty() && after.is_empty() {
        return Err(refusal(input.unexpected("a value")));
    }
    Ok((rest, if has_dots { Set::Progression { before, after } } else { Set::Listed(before) }))
}

/// Whether these are numerals such as -1, 0, 1.
fn counts_by_one(nodes: &[Node]) -> bool {
    fn whole(node: &Node) -> Option<i128> {
        match &node.kind {
            NodeKind::Number { value, is_decimal: false } => value.to_i64().map(i128::from),
            NodeKind::Negate(inner) => whole(inner).map(|value| -value),
            _ => None,
        }
    }
    let values: Option<Vec<i128>> = nodes.iter().map(whole).collect();
    values.is_some_and(|values| !values.is_empty() && values.windows(2).all(|pair| pair[1] == pair[0] + 1))
}

fn named_set(input: Tokens<'_>) -> Parse<'_, Set> {
    let (rest, word) = (input.skip(1), input.ahead(0));
    let plus_length = match (rest.ahead(0), rest.ahead(1), rest.ahead(2), rest.ahead(3)) {
        ("+", ..) => 1,
        ("^", "+", ..) => 2,
        ("^", "(" | "{", "+", ")" | "}") => 4,
        _ => 0,
    };
    let set = match (word.trim_end_matches('_'), plus_length > 0) {
        ("R" | "reals", false) => Set::Reals,
        ("R", true) => Set::PositiveReals,
        ("Z" | "integers", false) => Set::Integers,
        ("Z" | "N", true) => Set::PositiveIntegers,
        ("N0" | "N_0", false) => Set::NonNegativeIntegers,
        ("N", false) => {
            let error = SourceError::new(input.here(), "the set `N` is ambiguous: does it hold 0?");
            return Err(refusal(error.with_help("write `{0, 1, ...}` or `{1, 2, ...}`")));
        }
        _ => return Err(mismatch()),
    };
    Ok((rest.skip(plus_length), set))
}

/// A condition, which may list values without braces: `x = 0, 1, 2, ...`.
pub fn enumerated(input: Tokens<'_>) -> Parse<'_, Node> {
    let (rest, node) = condition(input)?;
    let NodeKind::Comparison { first, rest: links } = &node.kind else { return Ok((rest, node)) };
    let is_equation = matches!(links.as_slice(), [(Relation::Equal, _)]);
    let continues =
        rest.ahead(0) == "..." || (rest.ahead(0) == "," && (rest.ahead(1) == "..." || is_listed(rest.skip(1))));
    if !is_equation || !continues {
        return Ok((rest, node));
    }
    let first_value = links[0].1.clone();
    let (rest, set) = values(rest.skip(usize::from(rest.ahead(0) == ",")), vec![first_value], is_listed)?;
    finish(&input, rest, NodeKind::Member { element: first.clone(), set: Box::new(set) })
}

/// Whether what follows a comma is one more value, and not the next condition, case or declared name.
/// It looks at tokens only, so that nested cases are not parsed again at every level.
fn is_listed(input: Tokens<'_>) -> bool {
    let mut depth = 0;
    let mut length = 0;
    for token in input.remaining() {
        let word = token.spelling();
        let makes_condition = relation(word).is_some() || matches!(word, "in" | "not");
        if makes_condition && (depth == 0 || input.ahead(0) == "(") {
            return false;
        }
        if depth == 0 {
            if word == "if" || OTHERWISE.contains(&word) || (word == "," && input.ahead(length + 1) == "if") {
                return false;
            }
            if word == "for" && input.is_nested() {
                return false;
            }
            if token.closes()
                || matches!(word, "," | ";" | "...")
                || token.word().is_some_and(|word| !input.is_name(word))
            {
                break;
            }
        }
        depth = depth + usize::from(token.opens()) - usize::from(token.closes());
        length += 1;
    }
    let is_bare_name = length == 1 && input.first().is_some_and(|token| token.word().is_some());
    let is_beside_dots = input.behind(2) == "..." || input.ahead(2) == "..." || input.ahead(1) == "...";
    length > 0 && (!is_bare_name || is_beside_dots)
}

/// The conditions and bare names of a clause, separated by commas or `and`.
pub fn condition_list(input: Tokens<'_>) -> Parse<'_, Vec<Node>> {
    let mut nodes = Vec::new();
    let mut rest = input;
    loop {
        let (after, node) = expect("a condition or a name", enumerated)(rest)?;
        match node.kind {
            NodeKind::And(parts) => nodes.extend(parts),
            _ => nodes.push(node),
        }
        let next = after.skip(1);
        if after.ahead(0) != "," || CLAUSE_WORDS.contains(&next.ahead(0)) || OTHERWISE.contains(&next.ahead(1)) {
            return Ok((after, nodes));
        }
        if next.ahead(0) == "and" && OTHERWISE.contains(&next.ahead(2)) {
            return Ok((after, nodes));
        }
        rest = next.skip(usize::from(next.ahead(0) == "and"));
    }
}
