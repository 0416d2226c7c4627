//! `check`: is a hand-worked formula right, and if not, where is the slip?

mod comparison;
mod estimate;
mod mark;
mod optimum;
pub mod precise;
mod slips;
mod subject;

pub use subject::{Coordinate, Matrix, Subject};

use super::Problem;
use crate::algebra::Context;
use crate::derivation::{Body, Form, Link, Report, Step, Text, Value};
use crate::expr::Expr;
use crate::text;
use comparison::Evidence;
use mark::{Leeway, Mark, Verdict};

const TITLE: &str = "Check";

/// One side of an equals sign: as it was typed, and its entries row by row.
pub struct Side {
    pub shown: Form,
    pub entries: Vec<Expr>,
}

/// A chain of equalities between sides with the same number of entries.
pub fn check_chain(context: &Context, sides: &[Side]) -> Report {
    report(
        sides.iter().map(|side| side.shown.clone()).collect(),
        links(context, sides, &Expr::boolean(true), Leeway::None),
    )
}

/// The subject, written as `name`, against the first side; and then each side against the next.
pub fn check_subject(problem: &Problem, context: &Context, name: Form, subject: &Subject, sides: &[Side]) -> Report {
    let mut condition = Expr::boolean(true);
    let leeway = match subject {
        Subject::Likelihood => Leeway::Factors,
        Subject::Loglik => Leeway::Terms,
        _ => Leeway::None,
    };
    let given = &sides[0].entries;
    let mut first = match (subject, subject.entries(problem)) {
        (Subject::Estimate(targets), _) => {
            condition = Expr::and(problem.mle().provisos.iter().cloned());
            combined(estimate::mark(problem, context, targets, given))
        }
        (_, Err(why)) => Mark::new(Verdict::Undecided, why),
        (Subject::Likelihood | Subject::Loglik, Ok(right)) => {
            likelihood(problem, context, &right[0], &given[0], leeway)
        }
        (_, Ok(right)) => {
            let mark = |(right, given)| Mark::of_answer(context, right, given, &condition, leeway);
            combined(right.iter().zip(given).map(mark).collect())
        }
    };
    if first.verdict == Verdict::Wrong {
        first.slip = subject.mistaken(problem, context, given).or(first.slip);
    }
    let shown = std::iter::once(name).chain(sides.iter().map(|side| side.shown.clone())).collect();
    report(shown, std::iter::once(first).chain(links(context, sides, &condition, leeway)))
}

/// Where the support moves, an answer with an indicator is held to it, and one without is told of it.
fn likelihood(problem: &Problem, context: &Context, right: &Expr, given: &Expr, leeway: Leeway) -> Mark {
    let (support, always) = (Expr::and(problem.likelihood().support.iter().cloned()), Expr::boolean(true));
    let inside = Mark::of_answer(context, right, given, &always, leeway);
    let conditions = given.find_all(&|e| e.is_condition() && e.has_parameter());
    if support.truth().is_some() || !matches!(inside.verdict, Verdict::Right(_)) {
        return inside;
    }
    if conditions.is_empty() {
        return inside.remarking(text!("That is where {}. Elsewhere the likelihood is 0.", support));
    }
    let everywhere = Context::new(context.facts().without_moving_support(), context.budget());
    let given = if leeway == Leeway::Terms { exponential(given) } else { given.clone() };
    let whole = &problem.likelihood().product * support.indicator();
    let outside = Mark::of(&everywhere, &whole, &given, &support.complement(), Leeway::None);
    match outside.verdict {
        Verdict::Wrong => Mark { slip: Some(text!("The likelihood is 0 unless {}.", support)), ..outside },
        _ => inside,
    }
}

/// Term by term, so that the log of an indicator gives the indicator back.
fn exponential(log: &Expr) -> Expr {
    log.terms().iter().map(Expr::exp).product()
}

fn links<'a>(
    context: &'a Context,
    sides: &'a [Side],
    condition: &'a Expr,
    leeway: Leeway,
) -> impl Iterator<Item = Mark> + 'a {
    sides.windows(2).map(move |pair| {
        let entries = pair[0].entries.iter().zip(&pair[1].entries);
        combined(entries.map(|(right, given)| Mark::of(context, right, given, condition, leeway)).collect())
    })
}

/// The first of the worst marks of a side's entries.
fn combined(marks: Vec<Mark>) -> Mark {
    let count = marks.len();
    let worst = marks.into_iter().enumerate().rev().max_by_key(|(_, mark)| mark.verdict);
    let Some((at, mut mark)) = worst else {
        return Mark::new(Verdict::Undecided, "There is nothing to compare.".into());
    };
    if count > 1 && mark.verdict == Verdict::Wrong {
        mark.steps
            .insert(0, Step::say(format!("The first entry that fails is number {} of {count}.", at + 1)).answer());
    }
    mark
}

/// Stops at the first link that is wrong.
fn report(shown: Vec<Form>, marks: impl Iterator<Item = Mark>) -> Report {
    let links = shown[1..].iter().map(|side| (Link::EQUALS, side.clone())).collect();
    let claim = Step::new("The claim is", Body::Chain(shown[0].clone(), links)).unasserted();
    let (mut verdict, mut remarks, mut slip, mut link) = (Verdict::Right(Evidence::Proof), Vec::new(), None, 0);
    for (at, mark) in marks.enumerate() {
        if mark.verdict == Verdict::Wrong {
            remarks.clear();
        }
        remarks.extend(mark.steps);
        if mark.verdict > verdict {
            (verdict, slip, link) = (mark.verdict, mark.slip, at);
        }
        if verdict == Verdict::Wrong {
            break;
        }
    }
    let at_link = match shown.len() {
        2 => Text::default(),
        _ => text!(" at equals sign {}, from {} to {}", (link + 1).to_string(), &shown[link], &shown[link + 1]),
    };
    let (word, headline) = match verdict {
        Verdict::Right(Evidence::Proof) => ("right", "Right: this is proved.".into()),
        Verdict::Right(Evidence::HighPrecision) => {
            ("right", "Right: it was not proved, but it holds to over 50 digits at the points tried.".into())
        }
        Verdict::Right(Evidence::DoublePrecision) => {
            ("right", "Right: it was not proved, but it holds in ordinary precision at the points tried.".into())
        }
        Verdict::Undecided => ("undecided", text!("Not decided{}.", at_link)),
        Verdict::Wrong => ("wrong", text!("Wrong{}.", at_link)),
    };
    let headline = slip.iter().fold(headline, |headline, slip| headline.then(" ").then(slip));
    let steps = [claim, Step::say(headline).answer()].into_iter().chain(remarks).collect();
    let mut fields = vec![("verdict", word.into())];
    match verdict {
        Verdict::Right(evidence) => fields.push(("proved", (evidence == Evidence::Proof).into())),
        Verdict::Undecided => {}
        Verdict::Wrong => fields.extend([("link", Value::Number((link + 1) as f64)), ("slip", slip.into())]),
    }
    Report::new(TITLE, steps, Value::object(fields))
}
