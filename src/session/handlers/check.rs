//! `check`: is this formula right?

use crate::algebra::Context;
use crate::derivation::{Form, Report, Step};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::Problem;
use crate::inference::marking::{Coordinate, Matrix, Side, Subject, check_chain, check_subject};
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{CheckSubject, Node, NodeKind, Question};

pub fn check(request: &mut Request, subject: Option<&CheckSubject>, links: &[Node]) -> Outcome<Report> {
    let problem = if subject.is_some() { Some(request.problem()?) } else { request.state.problem.clone() };
    let mut reader = Reader { request, working: Vec::new(), conditions: Vec::new() };
    let sides = links.iter().map(|node| reader.side(node)).collect::<Outcome<Vec<_>>>()?;
    let Reader { working, conditions, .. } = reader;
    let count = sides.first().map_or(0, |side| side.entries.len());
    if let Some((side, node)) = sides.iter().zip(links).find(|(side, _)| side.entries.len() != count) {
        let message =
            format!("the sides differ in size: this has {} entries, and the first {count}", side.entries.len());
        return Err(Failure::new(node.span, message));
    }
    let narrowed = match &problem {
        Some(problem) => (!conditions.is_empty()).then(|| problem.context().assuming(&Expr::and(conditions))),
        None => Some(request.free_context(&sides.iter().flat_map(|side| &side.entries).collect::<Vec<_>>())),
    };
    let context: Option<&Context> = narrowed.as_ref().or(problem.as_deref().map(Problem::context));
    let context = context.ok_or_else(|| request.failure("there is nothing to check"))?;
    let mut report = match subject.zip(problem.as_deref()) {
        Some((subject, problem)) => {
            let (name, subject) = named_subject(request, problem, subject, count)?;
            check_subject(problem, context, name, &subject, &sides)
        }
        None => check_chain(context, &sides),
    };
    report.sections[0].steps.splice(0..0, working.into_iter().map(Step::detail));
    Ok(report)
}

/// Gathers the working of each `E`, `Var` and the like, and what it needs.
struct Reader<'a> {
    request: &'a Request<'a>,
    working: Vec<Step>,
    conditions: Vec<Expr>,
}

impl Reader<'_> {
    /// A value, a list of values, or a list of rows.
    fn side(&mut self, node: &Node) -> Outcome<Side> {
        match &node.kind {
            NodeKind::List(items) if !items.is_empty() => {
                let parts = items.iter().map(|item| self.side(item)).collect::<Outcome<Vec<_>>>()?;
                let row = |part: &Side| if let Form::Tuple(row) = &part.shown { Some(row.clone()) } else { None };
                let rows = parts.iter().map(row).collect::<Option<Vec<_>>>();
                let rows = rows.filter(|rows| rows.iter().all(|row| row.len() == rows[0].len()));
                let shown = rows.map_or_else(|| Form::tuple(parts.iter().map(|part| &part.shown)), Form::Matrix);
                Ok(Side { shown, entries: parts.into_iter().flat_map(|part| part.entries).collect() })
            }
            _ => {
                let resolved = self.request.resolve(node)?;
                self.working.extend(resolved.steps);
                self.conditions.extend(resolved.conditions);
                Ok(Side { shown: resolved.form, entries: vec![resolved.value] })
            }
        }
    }
}

/// The subject as it is written on the board, and the entries of it that an answer of `count` entries stands for.
fn named_subject(
    request: &Request,
    problem: &Problem,
    subject: &CheckSubject,
    count: usize,
) -> Outcome<(Form, Subject)> {
    let all = &problem.model.parameters;
    let misfit = |expected: usize, word: &str| {
        let first = all[0].full_name();
        let failure = Failure::new(subject.span, format!("this has {expected} entries, and the answer has {count}"));
        match expected {
            1 => Failure::new(subject.span, format!("this is one value, and the answer has {count} entries")),
            _ => failure
                .with_help(format!("give them all in brackets, or name one, as in `check {word}({first}) = ...`")),
        }
    };
    if all.is_empty() {
        return Err(Failure::new(subject.span, "the model has no unknown parameter"));
    }
    let of_all = |name: Form| name.at(all);
    let (word, letter) = match subject.question {
        Question::Likelihood | Question::Loglik if count != 1 => return Err(misfit(1, "")),
        Question::Likelihood => return Ok((of_all(Form::label("L")), Subject::Likelihood)),
        Question::Loglik => return Ok((of_all(Form::label("ell")), Subject::Loglik)),
        Question::Mle => {
            let named =
                subject.parameters.iter().map(|node| Ok(request.target(node)?.value)).collect::<Outcome<Vec<_>>>()?;
            let targets = if named.is_empty() { all.iter().map(Symbol::expr).collect() } else { named };
            let hat = |target: &Expr| target.as_symbol().map_or_else(|| Form::words("mle").at([target]), Form::hat);
            let name = Form::tuple(targets.iter().map(hat));
            return if targets.len() == count {
                Ok((name, Subject::Estimate(targets)))
            } else {
                Err(misfit(targets.len(), "mle"))
            };
        }
        Question::Score => ("score", Form::primed("ell", 1)),
        Question::Hessian => ("hessian", Form::primed("ell", 2)),
        Question::Information => ("information", Form::label("I")),
        _ => ("crlb", Form::words("CRLB")),
    };
    let named = subject.parameters.iter().map(|node| coordinate(request, all, node)).collect::<Outcome<Vec<_>>>()?;
    let every = || (0..all.len()).map(|at| Coordinate { at, is_root: false }).collect();
    let at = if named.is_empty() { every() } else { named };
    let names = |coordinates: &[Coordinate]| coordinates.iter().map(|own| own.name(problem)).collect::<Vec<_>>();
    let partial =
        |by: &[Coordinate]| Form::Derivative { of: Box::new(Form::label("ell")), by: names(by), partial: true };
    let whole = (count > 1 || all.len() == 1).then(|| letter.clone().at(&names(&at)));
    if subject.question == Question::Score {
        let name = whole.unwrap_or_else(|| partial(&at));
        return if at.len() == count { Ok((name, Subject::Score(at))) } else { Err(misfit(at.len(), word)) };
    }
    let pairs: Vec<[Coordinate; 2]> = match at[..] {
        [row, column] if count == 1 && !subject.parameters.is_empty() => vec![[row, column]],
        _ => at.iter().flat_map(|&row| at.iter().map(move |&column| [row, column])).collect(),
    };
    if pairs.len() != count {
        return Err(misfit(pairs.len(), word));
    }
    let entry = Form::Spaced(vec![letter, Form::words("for"), Form::tuple(&names(&pairs[0]))]);
    let (entry, matrix) = match subject.question {
        Question::Hessian => (partial(&pairs[0]), Matrix::Hessian),
        Question::Information => (entry, Matrix::Information),
        _ => (entry, Matrix::Bound),
    };
    Ok((whole.unwrap_or(entry), Subject::Matrix(matrix, pairs)))
}

fn coordinate(request: &Request, all: &[Symbol], node: &Node) -> Outcome<Coordinate> {
    let value = request.resolve(node)?.value;
    if let Some(at) = all.iter().position(|own| own.role() == Role::Square && own.expr().sqrt() == value) {
        return Ok(Coordinate { at, is_root: true });
    }
    let parameter = request.parameter(node)?;
    Ok(Coordinate { at: all.iter().take_while(|own| **own != parameter).count(), is_root: false })
}
