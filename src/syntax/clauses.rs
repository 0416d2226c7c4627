//! The clauses that follow a law, in any order, and the ways in which prose says the same.

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::preceded;

use super::SourceError;
use super::ast::{Law, ModelSyntax, Name, Node, NodeKind, SampleSyntax, Set, SizeSyntax};
use super::condition::{condition_list, set};
use super::expression::{OTHERWISE, expression};
use super::input::{Parse, Tokens, expect, name, refusal, token};
use super::lexer::Kind;
use super::number::integer_node;

pub fn clauses<'a>(mut input: Tokens<'a>, sample: &mut SampleSyntax, model: &mut ModelSyntax) -> Parse<'a, ()> {
    loop {
        let has_comma = input.ahead(0) == ",";
        if has_comma {
            refuse_decimal_comma(input)?;
        }
        input = input.skip(usize::from(has_comma));
        input = input.skip(usize::from(input.ahead(0) == "and"));
        let after_word = input.skip(if (input.ahead(0), input.ahead(1)) == ("for", "all") { 2 } else { 1 });
        let is_zero = matches!(input.text(input.here()), "0" | "zero");
        input = match input.ahead(0) {
            "for" | "when" => extend_or_declare(after_word, &mut sample.support, &mut model.known)?.0,
            "where" | "with" => extend_or_declare(after_word, &mut model.space, &mut model.known)?.0,
            "on" => {
                let (rest, condition) = membership_of_variable(after_word, &sample.law)?;
                sample.support.push(condition);
                rest
            }
            "known" => extend(after_word, &mut model.known)?.0,
            "given" => extend(after_word, &mut sample.given)?.0,
            "truncated" => {
                let (rest, _) =
                    second_word(after_word, "to", "say which values are seen, as in `truncated to x >= 1`")?;
                extend(rest, &mut sample.truncation)?.0
            }
            "censored" => {
                let help = "write `censored by d`, with d = 1 where the value was seen, and d = 0 where it is only known to be larger";
                let (rest, _) = second_word(after_word, "by", help)?;
                let (rest, name) = expect("the name of the indicator", name)(rest)?;
                set_once(&mut sample.censored_by, name, input, "the censoring indicator")?;
                rest
            }
            "size" => {
                let (rest, size) =
                    preceded(opt(token("=")), expect("the sample size", expression)).parse(after_word)?;
                if rest.ahead(0) == "=" {
                    let error = SourceError::new(input.up_to(&rest.skip(2)), "a sample size is a name or a number");
                    return Err(refusal(error.with_help("write `size m` or `size 10`")));
                }
                set_once(&mut sample.size, SizeSyntax::Size(size), input, "the sample size")?;
                rest
            }
            "once" => {
                set_once(&mut sample.size, SizeSyntax::Once(input.here()), input, "the sample size")?;
                after_word
            }
            "iid" => after_word,
            _ if is_zero && OTHERWISE.contains(&input.ahead(1)) => input.skip(2),
            _ if input.ahead(0) == "also" || input.first().is_none() => {
                sample.given.extend(model.known.extract_if(.., |node| is_about_a_row(node)));
                return take_size(input, sample);
            }
            _ if input.remaining().len() == 1 && input.text(input.here()) == "." => after_word,
            _ if has_comma => extend_or_declare(input, &mut sample.support, &mut model.known)?.0,
            _ => return Err(refusal(missing_clause_word(input, sample))),
        };
    }
}

/// Explains what is left after a law or clause. A misspelt clause word has been read as a factor by then.
fn missing_clause_word(input: Tokens<'_>, sample: &SampleSyntax) -> SourceError {
    let error = input.unexpected("a clause (`for`, `where`, `known`, `given`, `size`, ...)");
    let suspect = (0..=4).map(|back| input.behind(back)).find_map(|word| {
        let meant = super::words::nearest(word, super::words::CLAUSE_WORDS.iter().copied())?;
        (meant != word).then_some((word, meant))
    });
    match suspect {
        _ if error.help.is_some() => error,
        _ if input.remaining().iter().any(|token| token.spelling() == "~") => {
            error.with_help("join a further independent sample with `also`")
        }
        Some((word, meant)) => error.with_help(format!("is `{word}` meant to be `{meant}`?")),
        None if sample.support.is_empty() && matches!(input.ahead(0), "<" | "<=" | ">" | ">=" | "in" | "=") => {
            error.with_help("put `for` before the support, and `where` before the parameter space")
        }
        None => error,
    }
}

fn extend<'a>(input: Tokens<'a>, list: &mut Vec<Node>) -> Parse<'a, ()> {
    let (rest, nodes) = condition_list(input)?;
    list.extend(nodes);
    Ok((rest, ()))
}

/// A list of conditions, in which `r known` and `mu is unknown` may follow a name.
fn extend_or_declare<'a>(input: Tokens<'a>, list: &mut Vec<Node>, known: &mut Vec<Node>) -> Parse<'a, ()> {
    let (rest, mut nodes) = condition_list(input)?;
    let word = rest.skip(usize::from(matches!(rest.ahead(0), "is" | "are")));
    let after = word.skip(1);
    let ends = after.first().is_none()
        || matches!(after.ahead(0), "," | "and")
        || super::CLAUSE_WORDS.contains(&after.ahead(0));
    let is_remark = matches!(word.ahead(0), "known" | "unknown") && ends;
    if is_remark && word.ahead(0) == "known" {
        let names =
            nodes.iter().rev().take_while(|node| matches!(node.kind, NodeKind::Name(_) | NodeKind::Power { .. }));
        known.extend(nodes.split_off(nodes.len() - names.count().max(1)));
    }
    list.extend(nodes);
    match (is_remark, after.ahead(0)) {
        (true, "and") if !super::CLAUSE_WORDS.contains(&after.ahead(1)) => {
            extend_or_declare(after.skip(1).deeper()?, list, known).map(|(rest, ())| (rest.level_with(&input), ()))
        }
        (true, _) => Ok((after, ())),
        (false, _) => Ok((rest, ())),
    }
}

/// `on (0, 1)`
fn membership_of_variable<'a>(input: Tokens<'a>, law: &Law) -> Parse<'a, Node> {
    let (rest, set) = set(input)?;
    let span = input.up_to(&rest);
    let [Name { text, .. }] = law.variables() else {
        let error = SourceError::new(span, "this does not say which variable lies in the set");
        return Err(refusal(error.with_help("write `for x in ...`")));
    };
    let element = Box::new(Node { kind: NodeKind::Name(text.clone()), span });
    Ok((rest, Node { kind: NodeKind::Member { element, set: Box::new(set) }, span }))
}

/// Whether this is `t_i` or `t_i > 0`, which is known for each observation.
fn is_about_a_row(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Name(name) => super::without_index(name).is_some(),
        NodeKind::Comparison { first, rest } => {
            is_about_a_row(first) || rest.iter().any(|(_, side)| is_about_a_row(side))
        }
        NodeKind::Member { element, .. } => is_about_a_row(element),
        _ => false,
    }
}

/// `i = 1, ..., m` numbers the observations, so it gives the size.
fn take_size<'a>(input: Tokens<'a>, sample: &mut SampleSyntax) -> Parse<'a, ()> {
    let is_index = |name: &str| {
        super::words::INDICES.contains(&name)
            && !matches!(&sample.law, Law::Formula(law) if law.variables.iter().any(|own| own.text == name))
    };
    let last_index = |node: &Node| match &node.kind {
        NodeKind::Member { element, set } => match (&element.kind, &**set) {
            (NodeKind::Name(name), Set::Progression { before, after }) if is_index(name) => after
                .last()
                .filter(|_| before.first().is_some_and(|first| first.kind == integer_node(1, first.span).kind))
                .cloned(),
            _ => None,
        },
        _ => None,
    };
    for list in [&mut sample.support, &mut sample.given] {
        if let Some((index, size)) = list.iter().enumerate().find_map(|(index, node)| Some((index, last_index(node)?)))
        {
            list.remove(index);
            set_once(&mut sample.size, SizeSyntax::Size(size), input, "the sample size")?;
        }
    }
    Ok((input, ()))
}

fn second_word<'a>(input: Tokens<'a>, word: &'static str, help: &str) -> Parse<'a, super::Span> {
    token(word)(input).map_err(|_| refusal(input.unexpected(&format!("`{word}`")).with_help(help)))
}

fn refuse_decimal_comma(comma: Tokens<'_>) -> Parse<'_, ()> {
    if let (Some(before), [_, after, next, ..]) = (comma.previous(), comma.remaining())
        && matches!((&before.kind, &after.kind), (Kind::Number(_), Kind::Number(_)))
        && before.span.end + 1 == after.span.start
        && !next.spelling().starts_with(['<', '>'])
        && !OTHERWISE.contains(&next.spelling())
    {
        let span = before.span.to(after.span);
        let error = SourceError::new(span, "a comma ends the formula here");
        return Err(refusal(
            error.with_help(format!("write a decimal with a point: `{}`", comma.text(span).replace(',', "."))),
        ));
    }
    Ok((comma, ()))
}

fn set_once<'a, T>(slot: &mut Option<T>, value: T, at: Tokens<'a>, what: &str) -> Parse<'a, ()> {
    match slot.replace(value) {
        Some(_) => Err(refusal(SourceError::new(at.here(), format!("{what} is given twice")).with_help("keep one"))),
        None => Ok((at, ())),
    }
}
