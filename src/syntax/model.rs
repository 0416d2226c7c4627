//! Model statements: a law, then clauses in any order.

use nom::Parser;
use nom::combinator::opt;
use nom::multi::separated_list1;
use nom::sequence::{preceded, terminated};

use super::ast::{
    Argument, FormulaKind, FormulaLaw, Law, ModelSyntax, Name, NamedLaw, Node, NodeKind, ParameterSyntax, SampleSyntax,
    SizeSyntax,
};
use super::clauses::clauses;
use super::condition::condition_list;
use super::expression::{EXPRESSION, enter, expression, expression_or_cases, leave};
use super::input::{Parse, Tokens, comma_list, expect, name, one_of, refusal, token};
use super::lexer::Token;
use super::number::{integer_node, number};
use super::{SourceError, Span};

const MIXTURE: &str = "give a mixture by its density, as in `pdf f(x; p, mu) = p phi(x - mu) + (1 - p) phi(x)`";

pub fn model(input: Tokens<'_>) -> Parse<'_, ModelSyntax> {
    let mut model = ModelSyntax { samples: Vec::new(), space: Vec::new(), known: Vec::new() };
    let mut rest = input;
    loop {
        let (after, mut sample) = sample_head(rest)?;
        (rest, _) = clauses(after, &mut sample, &mut model)?;
        model.samples.push(sample);
        match token("also")(rest) {
            Ok((after, _)) => rest = after,
            Err(_) => return Ok((rest, model)),
        }
    }
}

fn sample_head(input: Tokens<'_>) -> Parse<'_, SampleSyntax> {
    let kind = match super::words::command_named(input.ahead(0)).unwrap_or_default() {
        _ if input.ahead(1) == "~" => None,
        "pdf" => Some(FormulaKind::Pdf),
        "pmf" => Some(FormulaKind::Pmf),
        "cdf" => Some(FormulaKind::Cdf),
        "likelihood" => Some(FormulaKind::Likelihood),
        _ => None,
    };
    let (mut size, mut given) = (None, Vec::new());
    let (rest, law) = match kind {
        Some(kind) => formula_law(input.skip(1), kind).map(|(rest, law)| (rest, Law::Formula(law)))?,
        None => named_law(input, &mut size, &mut given).map(|(rest, law)| (rest, Law::Named(law)))?,
    };
    let (support, truncation) = (Vec::new(), Vec::new());
    Ok((rest, SampleSyntax { law, span: input.up_to(&rest), support, given, truncation, size, censored_by: None }))
}

fn formula_law(input: Tokens<'_>, kind: FormulaKind) -> Parse<'_, FormulaLaw> {
    let is_likelihood = kind == FormulaKind::Likelihood;
    let (opening, function) = match name(input) {
        Ok((opening, function)) if opening.ahead(0) == "(" => (opening, function),
        _ => {
            let example = if is_likelihood { "likelihood L(theta) = ..." } else { "pdf f(x; theta) = ..." };
            let error = input.unexpected("a function with its arguments");
            return Err(refusal(error.with_help(format!("a model is written `{example}`"))));
        }
    };
    let inside = enter(opening)?;
    let (rest, (variables, parameters)) =
        if is_likelihood { likelihood_arguments(inside)? } else { density_arguments(inside, &function)? };
    let (rest, _) = leave(&opening, rest)?;
    let (rest, sign) = expect("`=` or `propto`", one_of(&["=", "propto"]))(rest)?;
    let (rest, body) = expect(EXPRESSION, expression_or_cases)(rest)?;
    Ok((rest, FormulaLaw { kind, function, variables, parameters, proportional: sign == "propto", body }))
}

type Arguments = (Vec<Name>, Vec<ParameterSyntax>);

fn likelihood_arguments(input: Tokens<'_>) -> Parse<'_, Arguments> {
    let (rest, parameters) = comma_list("the name of a parameter", parameter)(input)?;
    if matches!(rest.ahead(0), ";" | "|") {
        let error = SourceError::new(rest.here(), "a likelihood takes only its parameters");
        return Err(refusal(error.with_help("declare the data after it: `likelihood L(p) = p^a known a > 0`")));
    }
    Ok((rest, (Vec::new(), parameters)))
}

fn density_arguments<'a>(input: Tokens<'a>, function: &Name) -> Parse<'a, Arguments> {
    // `P(X = x; theta)` names the variable twice.
    let variable = |input| preceded(opt(terminated(name, token("="))), parameter).parse(input);
    let (rest, listed) = comma_list("the name of a variable", variable)(input)?;
    let Ok((rest, _)) = one_of(&[";", "|"])(rest) else {
        if listed.len() > 1 && rest.ahead(0) == ")" {
            return Err(refusal(missing_semicolon(input, rest, function, &listed)));
        }
        return Ok((rest, (listed.into_iter().map(|variable| variable.name).collect(), Vec::new())));
    };
    if let Some(squared) = listed.iter().find(|variable| variable.squared) {
        return Err(refusal(SourceError::new(squared.name.span, "a variable is a plain name")));
    }
    let parameters = separated_list1(one_of(&[",", ";"]), expect("the name of a parameter", parameter));
    let (rest, parameters) = if rest.ahead(0) == ")" { (rest, Vec::new()) } else { { parameters }.parse(rest)? };
    Ok((rest, (listed.into_iter().map(|variable| variable.name).collect(), parameters)))
}

fn missing_semicolon(start: Tokens, end: Tokens, function: &Name, listed: &[ParameterSyntax]) -> SourceError {
    let names: Vec<String> =
        listed.iter().map(|item| format!("{}{}", item.name.text, if item.squared { "^2" } else { "" })).collect();
    let reading = |variables: usize| {
        let parameters = names[variables..].join(", ");
        let gap = if parameters.is_empty() { "" } else { " " };
        format!("`{}({};{gap}{parameters})`", function.text, names[..variables].join(", "))
    };
    SourceError::new(start.up_to(&end), "with no `;` this is ambiguous: which names are parameters?")
        .with_help(format!("put `;` before the parameters: {} for one variable, or {} for two", reading(1), reading(2)))
}

/// `theta` or `sigma^2`.
fn parameter(input: Tokens<'_>) -> Parse<'_, ParameterSyntax> {
    let (rest, name) = name(input)?;
    if rest.ahead(0) != "^" {
        return Ok((rest, ParameterSyntax { name, squared: false }));
    }
    match square(rest) {
        Some(rest) => Ok((rest, ParameterSyntax { name, squared: true })),
        None => {
            let error = SourceError::new(rest.here(), "a parameter is a name, or the square of one");
            Err(refusal(error.with_help("write `sigma` or `sigma^2`")))
        }
    }
}

/// Steps over `^2` or `^(2)`.
fn square(input: Tokens<'_>) -> Option<Tokens<'_>> {
    let (rest, _) = token("^")(input).ok()?;
    let (rest, opening) = opt(one_of(&["(", "{"])).parse(rest).ok()?;
    let (rest, exponent) = number(rest).ok()?;
    let closes = opening.is_none() || rest.first().is_some_and(Token::closes);
    (exponent.kind == integer_node(2, exponent.span).kind && closes).then(|| rest.skip(usize::from(opening.is_some())))
}

fn named_law<'a>(input: Tokens<'a>, size: &mut Option<SizeSyntax>, given: &mut Vec<Node>) -> Parse<'a, NamedLaw> {
    let (mut rest, variables);
    (rest, (variables, *size)) = drawn_variables(input)?;
    if rest.ahead(0) == "|" {
        (rest, *given) = condition_list(rest.skip(1))?;
    }
    let drawn_from = (opt(token("iid")), token("~"), opt(one_of(&["iid", "ind", "indep", "independent"])))
        .map(|_| ())
        .or(token("iid").map(|_| ()));
    let Ok((rest, ())) = preceded(opt(one_of(&["are", "is"])), drawn_from).parse(rest) else {
        let help = "only names stand before `~`; for a transformed variable, give its own law or its density";
        return Err(refusal(rest.unexpected("`~`").with_help(help)));
    };
    if number(rest).is_ok() {
        return Err(refusal(rest.unexpected("the name of a distribution").with_help(MIXTURE)));
    }
    let (opening, family) = family_name(rest)?;
    let (rest, arguments) = match opening.ahead(0) {
        "(" | "[" if matches!(opening.ahead(1), ")" | "]") => (opening.skip(2), Vec::new()),
        "(" | "[" => {
            let closing = expect("`,` or a closing bracket", one_of(&[")", "]"]));
            let listed = separated_list1(one_of(&[",", ";"]), expect(EXPRESSION, argument));
            let (rest, arguments) = terminated(listed, closing).parse(enter(opening)?)?;
            (rest.level_with(&opening), arguments.into_iter().flat_map(spread).collect())
        }
        "{" => {
            let error = SourceError::new(opening.here(), "the arguments of a distribution go in round brackets");
            return Err(refusal(error.with_help("for equally likely integers, write `DiscreteUniform(1, N)`")));
        }
        _ => (opening, Vec::new()),
    };
    if rest.ahead(0) == "+" {
        return Err(refusal(SourceError::new(rest.here(), "distributions cannot be added").with_help(MIXTURE)));
    }
    Ok((rest, NamedLaw { variables, family, arguments }))
}

/// `Poisson`, or a name in several words: `Negative Binomial`, `Log-normal`, `chi^2`.
fn family_name(input: Tokens<'_>) -> Parse<'_, Name> {
    let (mut rest, mut family) = expect("the name of a distribution", name)(input)?;
    while let Ok((after, part)) = preceded(opt(token("-")), name).parse(rest) {
        family.text.push_str(&part.text);
        rest = after;
    }
    if let Some(after) = square(rest) {
        family.text.push('2');
        rest = after;
    }
    Ok((rest, Name { span: input.up_to(&rest), ..family }))
}

/// The probabilities of `Multinomial(n, (p, q, r))` are arguments each.
fn spread(argument: Argument) -> Vec<Argument> {
    match argument.value.kind {
        NodeKind::List(items) if items.len() > 1 && argument.keyword.is_none() => {
            items.into_iter().map(|value| Argument { keyword: None, value }).collect()
        }
        _ => vec![argument],
    }
}

fn argument(input: Tokens<'_>) -> Parse<'_, Argument> {
    let keyword = input.first().and_then(Token::word).filter(|_| input.ahead(1) == "=");
    let keyword = keyword.map(|word| Name { text: word.to_string(), span: input.here() });
    let (rest, value) = expect(EXPRESSION, expression)(input.skip(if keyword.is_some() { 2 } else { 0 }))?;
    Ok((rest, Argument { keyword, value }))
}

/// What stands before `~`: `X`, `(A, B, C)`, or `X_1, ..., X_n`, which also gives the size.
fn drawn_variables(input: Tokens<'_>) -> Parse<'_, (Vec<Name>, Option<SizeSyntax>)> {
    let is_bracketed = input.ahead(0) == "(";
    let mut rest = input.skip(usize::from(is_bracketed));
    let mut names = Vec::new();
    let mut has_dots = false;
    loop {
        let (after, next) = expect("the name of a variable", name)(rest)?;
        names.push(next);
        let dots = (opt(token(",")), token("..."), opt(token(",")));
        let (after, separator) = opt(dots.map(|_| true).or(token(",").map(|_| false))).parse(after)?;
        rest = after;
        match separator {
            Some(is_dots) => has_dots |= is_dots,
            None => break,
        }
    }
    if is_bracketed {
        (rest, _) = leave(&input, rest)?;
    }
    let span = input.up_to(&rest);
    match numbered_sample(&names, has_dots, span) {
        Some((variable, size)) if has_dots || (!is_bracketed && names.len() > 1) => {
            Ok((rest, (vec![variable], Some(SizeSyntax::Size(size)))))
        }
        _ if has_dots => {
            let error = SourceError::new(span, "these names do not number one sample from 1");
            Err(refusal(error.with_help("write `X_1, ..., X_n`, or just `X`")))
        }
        _ => Ok((rest, (names, None))),
    }
}

/// The variable and the size of `X_1, X_2, ..., X_n` or `X1, X2, X3`.
fn numbered_sample(names: &[Name], has_dots: bool, span: Span) -> Option<(Name, Node)> {
    let prefix = names.first()?.text.strip_suffix('1')?;
    let (last, others) = names.split_last()?;
    let is_numbered = |(index, name): (usize, &Name)| name.text == format!("{prefix}{}", index + 1);
    if !others.iter().enumerate().all(is_numbered) || !(has_dots || is_numbered((others.len(), last))) {
        return None;
    }
    let count = last.text.strip_prefix(prefix)?;
    let size = match count.parse() {
        Ok(count) => integer_node(count, last.span),
        Err(_) if count.starts_with(char::is_alphabetic) => {
            Node { kind: NodeKind::Name(count.into()), span: last.span }
        }
        Err(_) => return None,
    };
    Some((Name { text: prefix.trim_end_matches('_').to_string(), span }, size))
}
