//! Statements: which kind one is, and what follows its command word.

use nom::Parser;
use nom::combinator::opt;
use nom::multi::{many0, separated_list1};
use nom::sequence::{preceded, terminated};

use super::SourceError;
use super::ast::{
    CheckSubject, ColumnBinding, DataFile, Equation, Name, Node, NodeKind, PlotSubject, Property, Question, Statement,
};
use super::condition::{condition, condition_list};
use super::expression::{EXPRESSION, expression};
use super::input::{Parse, Tokens, comma_list, expect, mismatch, name, one_of, refusal, token};
use super::lexer::{Kind, Token};
use super::model::model;
use super::words::{COMMAND_WORDS, command_named, is_reserved, nearest};

/// The kind of a statement, from its first tokens alone: a command word, `model`, `prose` or `expression`.
pub fn command_of(tokens: &[Token]) -> &'static str {
    let spelling = |index: usize| tokens.get(index).map_or("", Token::spelling);
    if matches!(tokens.first(), Some(Token { kind: Kind::Prose(_), .. })) {
        return "prose";
    }
    let is_drawn = |token: &Token| matches!(token.spelling(), "~" | "iid");
    match command_named(spelling(0)) {
        Some("pdf" | "pmf" | "cdf") => "model",
        Some("likelihood") if tokens.get(1).is_some_and(|next| next.word().is_some()) => "model",
        Some(_) if spelling(1) == "~" => "model",
        Some("likelihood" | "loglik" | "score" | "hessian" | "mle" | "information" | "crlb")
            if matches!(spelling(1), "(" | "[" | "+" | "-" | "*" | "/" | "^") =>
        {
            "expression"
        }
        Some(command) => command,
        None if tokens.iter().any(is_drawn) || is_bare_density(tokens) => "model",
        None => "expression",
    }
}

/// Whether this is `f(x; theta) = ...` with `pdf` or `pmf` left out or misspelt.
fn is_bare_density(tokens: &[Token]) -> bool {
    let words = tokens.iter().take_while(|token| token.word().is_some()).count();
    let Some(closing) = tokens.iter().position(Token::closes) else { return false };
    let is_header = tokens.get(words).is_some_and(|token| token.spelling() == "(")
        && tokens.get(closing + 1).is_some_and(|token| matches!(token.spelling(), "=" | "propto"));
    let has_parameters = tokens[..closing].iter().any(|token| matches!(token.spelling(), ";" | "|"));
    let has_support = tokens.iter().any(|token| matches!(token.spelling(), "for" | "where"));
    (1..=2).contains(&words) && is_header && (has_support || (has_parameters && tokens[0].spelling() != "P"))
}

/// The words that end an expression in this kind of statement, besides the reserved ones.
pub fn stop_words(command: &str) -> &'static [&'static str] {
    match command {
        "model" => &["with", "when", "on", "is", "are", "unknown"],
        "minimise" => &["over"],
        "interval" => &["level"],
        "simulate" | "plot" => &["with"],
        "compare" => &["with", "vs", "versus"],
        "test" => &["against", "vs", "versus"],
        _ => &[],
    }
}

pub fn statement<'a>(input: Tokens<'a>, command: &'static str) -> Parse<'a, Statement> {
    let after = input.skip(1);
    let value = || expect(EXPRESSION, expression);
    let label = || opt(terminated(name, token("=")));
    let (rest, statement) = match command {
        "prose" => prose(input)?,
        "model" => whole_model(input)?,
        "expression" => bare_expression(input)?,
        "sufficient" | "minimal" | "complete" | "ancillary" => judgement(after, command)?,
        "estimate" => (label(), value()).map(|(name, quantity)| Statement::Estimate { name, quantity }).parse(after)?,
        "estimator" => (label(), value(), opt(preceded(token("for"), value())))
            .map(|(name, statistic, target)| Statement::Estimator { name, statistic, target })
            .parse(after)?,
        "umvue" => preceded(opt(token("for")), value()).map(Statement::Umvue).parse(after)?,
        "distribution" => value().map(Statement::Distribution).parse(after)?,
        "solve" => (expect("an equation", equation), unknown(&["for"], "`for` and the unknown"))
            .map(|(equation, unknown)| Statement::Solve { equation, unknown })
            .parse(after)?,
        "minimise" => (value(), unknown(&["over", "for"], "`over` and the unknown"))
            .map(|(objective, unknown)| Statement::Minimise { objective, unknown })
            .parse(after)?,
        "interval" => {
            let level = preceded((opt(token(",")), token("level"), opt(token("="))), value());
            (preceded(opt(token("for")), opt(expression)), opt(level))
                .map(|(target, level)| Statement::Interval { target, level })
                .parse(after)?
        }
        "compare" => {
            let between = expect("`,` and a second estimator", one_of(&[",", "and", "with", "vs", "versus"]));
            (value(), between, value()).map(|(first, _, second)| Statement::Compare(first, second)).parse(after)?
        }
        "check" => check(after)?,
        "data" => data(after)?,
        "fit" => opt(preceded(token("from"), equations))
            .map(|start| Statement::Fit { start: start.unwrap_or_default() })
            .parse(after)?,
        "test" => null_hypothesis(after)?,
        "simulate" => simulation(after)?,
        "plot" => plot(after)?,
        "help" => help(after),
        "distributions" => (after, Statement::Distributions),
        _ => (after, Statement::Question(question_named(command).ok_or_else(mismatch)?)),
    };
    match rest.first() {
        None => Ok((rest, statement)),
        Some(_) => Err(refusal(leftover(input, rest, command))),
    }
}

fn leftover(input: Tokens, rest: Tokens, command: &str) -> SourceError {
    let error = rest.unexpected("the end of the statement");
    let next = rest.ahead(0);
    let help = match command {
        _ if error.help.is_some() => return error,
        _ if command_named(next).is_some() => format!("start `{next}` on a line that is not indented, or after a `;`"),
        "expression" => match nearest(input.ahead(0), COMMAND_WORDS.iter().copied()) {
            Some(meant) => format!("is `{}` meant to be `{meant}`?", input.ahead(0)),
            None => return error,
        },
        "mle" => "write `mle` alone, or `mle(theta)` for one quantity".to_string(),
        "test" => "give only the null hypothesis: it is tested against the whole parameter space".to_string(),
        _ => format!("`help {command}` shows how it is written"),
    };
    error.with_help(help)
}

/// The one-word question of this name.
pub fn question_named(word: &str) -> Option<Question> {
    Some(match command_named(word)? {
        "derive" => Question::Derive,
        "likelihood" => Question::Likelihood,
        "loglik" => Question::Loglik,
        "score" => Question::Score,
        "hessian" => Question::Hessian,
        "mle" => Question::Mle,
        "information" => Question::Information,
        "crlb" => Question::Crlb,
        "asymptotic" => Question::Asymptotic,
        "conditional" => Question::Conditional,
        "moments" => Question::Moments,
        _ => return None,
    })
}

fn prose(input: Tokens<'_>) -> Parse<'_, Statement> {
    match input.first().map(|token| &token.kind) {
        Some(Kind::Prose(text)) => Ok((input.skip(1), Statement::Prose(text.to_string()))),
        _ => Err(mismatch()),
    }
}

fn whole_model(input: Tokens<'_>) -> Parse<'_, Statement> {
    if command_named(input.ahead(0)).is_none() && is_bare_density(input.remaining()) {
        let error =
            SourceError::new(input.here(), "a model must say whether its formula is a density or a mass function");
        return Err(refusal(
            error.with_help("begin with `pdf` for a continuous variable, or `pmf` for a discrete one"),
        ));
    }
    model.map(Statement::Model).parse(input)
}

fn bare_expression(input: Tokens<'_>) -> Parse<'_, Statement> {
    if is_reserved(input.ahead(0)) && input.ahead(0) != "not" {
        let error = SourceError::new(input.here(), format!("a statement cannot begin with `{}`", input.ahead(0)));
        return Err(refusal(error.with_help("a clause belongs to the statement that gives the model")));
    }
    expect("a statement", condition).map(Statement::Expression).parse(input)
}

fn judgement<'a>(input: Tokens<'a>, command: &str) -> Parse<'a, Statement> {
    let input = input.skip(usize::from(command == "minimal" && input.ahead(0) == "sufficient"));
    let property = match command {
        "sufficient" => Property::Sufficient,
        "minimal" => Property::Minimal,
        "complete" => Property::Complete,
        _ => Property::Ancillary,
    };
    if input.first().is_none() && property != Property::Ancillary {
        return Ok((input, Statement::Question(Question::Sufficient)));
    }
    let (rest, listed) = comma_list("a statistic", expression)(input)?;
    let statistics = listed
        .into_iter()
        .flat_map(|node| match node.kind {
            NodeKind::List(items) if !items.is_empty() => items,
            _ => vec![node],
        })
        .collect();
    Ok((rest, Statement::Judge { property, statistics }))
}

fn equation(input: Tokens<'_>) -> Parse<'_, Equation> {
    (expression, expect("`=`", token("=")), expect(EXPRESSION, expression))
        .map(|(left, _, right)| Equation { left, right })
        .parse(input)
}

/// `a = 1, b = 2`. A chain `a = b = 0` is one equation for each link.
fn equations(input: Tokens<'_>) -> Parse<'_, Vec<Equation>> {
    let links = many0(preceded(token("="), expect(EXPRESSION, expression)));
    let chain = (expect("`name = value`", equation), links);
    let (rest, chains) = separated_list1(one_of(&[",", "and"]), chain).parse(input)?;
    let mut equations = Vec::new();
    for (mut last, links) in chains {
        for right in links {
            let next = Equation { left: last.right.clone(), right };
            equations.push(std::mem::replace(&mut last, next));
        }
        equations.push(last);
    }
    Ok((rest, equations))
}

fn null_hypothesis(input: Tokens<'_>) -> Parse<'_, Statement> {
    if let Ok((rest, _)) = expression(input)
        && matches!(rest.ahead(0), "<" | "<=" | ">" | ">=" | "!=")
    {
        let error = SourceError::new(rest.here(), "only an equality can be tested");
        return Err(refusal(error.with_help("give the null value, as in `test theta = 1`")));
    }
    equations.map(Statement::Test).parse(input)
}

fn unknown<'a>(words: &'static [&'static str], wanted: &'static str) -> impl FnMut(Tokens<'a>) -> Parse<'a, Name> {
    move |input| preceded(expect(wanted, one_of(words)), expect("the name of the unknown", name)).parse(input)
}

fn check(input: Tokens<'_>) -> Parse<'_, Statement> {
    let (rest, first) = expect(EXPRESSION, expression)(input)?;
    let (rest, _) = expect("`=` and a second expression", token("="))(rest)?;
    let (rest, mut links) = separated_list1(token("="), expect(EXPRESSION, expression)).parse(rest)?;
    let subject = check_subject(&first);
    if subject.is_none() {
        links.insert(0, first);
    }
    Ok((rest, Statement::Check { subject, links }))
}

fn check_subject(node: &Node) -> Option<CheckSubject> {
    let (word, parameters) = match &node.kind {
        NodeKind::Name(word) => (word, &[][..]),
        NodeKind::Apply { name, arguments } => (&name.text, arguments.as_slice()),
        _ => return None,
    };
    let has_formula = |question: &Question| {
        !matches!(question, Question::Derive | Question::Asymptotic | Question::Conditional | Question::Moments)
    };
    let question = question_named(word).filter(has_formula)?;
    Some(CheckSubject { question, parameters: parameters.to_vec(), span: node.span })
}

fn data(input: Tokens<'_>) -> Parse<'_, Statement> {
    if let Some(Token { kind: Kind::Quoted(path), span }) = input.first() {
        let bindings = preceded(token("with"), comma_list("`name = column`", column_binding));
        let (rest, bindings) = opt(bindings).parse(input.skip(1))?;
        let file = DataFile { path: path.to_string(), path_span: *span, bindings: bindings.unwrap_or_default() };
        return Ok((rest, Statement::DataFile(file)));
    }
    let tokens = input.remaining();
    let path_length = tokens.iter().position(|token| token.spelling() == "with").unwrap_or(tokens.len());
    if path_length > 0 && tokens[..path_length].iter().all(|token| token.spelling() != "=") {
        let span = input.up_to(&input.skip(path_length));
        let help = match tokens.iter().any(|token| token.kind == Kind::Stray('.')) {
            true => format!("put a file's name in quotes: `data \"{}\"`", input.text(span)),
            false => "write `data x = [1, 2, 3]`, or `data \"file.csv\"`".to_string(),
        };
        return Err(refusal(SourceError::new(span, "data need a name, or a file in quotes").with_help(help)));
    }
    comma_list("`name = values`, or a file's name in quotes", data_item).map(Statement::Data).parse(input)
}

/// `x = [1, 2]`, also written `x = c(1, 2)` or `x = 1, 2`; or `n = 20`.
fn data_item(input: Tokens<'_>) -> Parse<'_, Equation> {
    let (mut rest, Equation { left, right }) = equation(input)?;
    let mut span = right.span;
    let is_square = input.text(span).starts_with('[');
    let mut values = match right.kind {
        NodeKind::Group(only) if is_square => vec![*only],
        NodeKind::Apply { name, arguments } if name.text == "c" => arguments,
        _ if unbracketed_value(rest).is_err() => return Ok((rest, Equation { left, right })),
        _ => vec![right],
    };
    while !is_square && let Ok((after, value)) = unbracketed_value(rest) {
        span = span.to(value.span);
        values.push(value);
        rest = after;
    }
    Ok((rest, Equation { left, right: Node { kind: NodeKind::List(values), span } }))
}

fn unbracketed_value(input: Tokens<'_>) -> Parse<'_, Node> {
    let (rest, value) = preceded(token(","), expression).parse(input)?;
    if rest.ahead(0) == "=" { Err(mismatch()) } else { Ok((rest, value)) }
}

fn column_binding(input: Tokens<'_>) -> Parse<'_, ColumnBinding> {
    let (start, name) = terminated(name, expect("`=`", token("="))).parse(input)?;
    let length = start.remaining().iter().take_while(|token| token.spelling() != ",").count();
    let rest = start.skip(length);
    let column_span = start.up_to(&rest);
    let column = match &start.remaining()[..length] {
        [] => return Err(refusal(start.unexpected("the heading of a column"))),
        [Token { kind: Kind::Quoted(heading), .. }] => heading,
        _ => start.text(column_span),
    };
    Ok((rest, ColumnBinding { name, column: column.to_string(), column_span }))
}

fn simulation(input: Tokens<'_>) -> Parse<'_, Statement> {
    let (mut subjects, mut settings) = (Vec::new(), Vec::new());
    let mut rest = input.skip(usize::from(input.ahead(0) == "with"));
    while rest.first().is_some() {
        let value = opt(preceded(token("="), expect(EXPRESSION, expression)));
        let (after, (left, right)) = (expect("`name = value`", expression), value).parse(rest)?;
        match right {
            Some(right) => settings.push(Equation { left, right }),
            None => subjects.push(left),
        }
        rest = after;
        match one_of(&[",", "with", "for", "where"])(rest) {
            Ok((after, _)) => rest = after,
            Err(_) => break,
        }
    }
    Ok((rest, Statement::Simulate { subjects, settings }))
}

fn plot(input: Tokens<'_>) -> Parse<'_, Statement> {
    const RANGE_WORDS: &[&str] = &["for", "with", "where"];
    let is_alone = input.remaining().len() <= 1 || RANGE_WORDS.contains(&input.ahead(1));
    let (rest, subject) = match input.ahead(0) {
        "loglik" if is_alone => (input.skip(1), PlotSubject::Loglik),
        "likelihood" if is_alone => (input.skip(1), PlotSubject::Likelihood),
        "fit" | "density" | "pdf" | "pmf" | "data" if is_alone => (input.skip(1), PlotSubject::Density),
        _ => comma_list("something to plot", expression).map(PlotSubject::Expressions).parse(input)?,
    };
    let (rest, ranges) = many0(preceded(one_of(RANGE_WORDS), condition_list)).parse(rest)?;
    Ok((rest, Statement::Plot { subject, ranges: ranges.into_iter().flatten().collect() }))
}

fn help(input: Tokens<'_>) -> (Tokens<'_>, Statement) {
    let topic = input.first().map(|token| Name { text: token.spelling().to_string(), span: token.span });
    (input.skip(input.remaining().len()), Statement::Help(topic))
}
