//! Marking one estimate of several against the maximum that a numerical search finds.

use super::comparison::Evidence;
use super::mark::{Mark, Verdict, place_of_data};
use crate::algebra::Context;
use crate::derivation::Form;
use crate::expr::{Expr, Relation};
use crate::inference::Problem;
use crate::inference::sufficiency::sampler::{Grain, Sampler, evaluation_cost};
use crate::numeric::evaluate::Point;
use crate::numeric::simplex::maximise;
use crate::text;

const SAMPLES: usize = 5;
const ROWS: usize = 7;

/// The search finds a local maximum to a few digits, so only a verdict that every sample shares is given.
pub fn against_numerical_maximum(
    problem: &Problem,
    context: &Context,
    targets: &[Expr],
    given: &[Expr],
) -> Option<Mark> {
    let mut sampler = Sampler::new(context);
    let starts = (0..3 * SAMPLES).map_while(|_| sampler.point(ROWS, Grain::Round(9)));
    let tops: Vec<Point> = starts.filter_map(|start| summit(problem, &start)).take(SAMPLES).collect();
    let first = tops.first().filter(|_| tops.len() == SAMPLES)?;
    let miss = |top: &Point, (target, given): (&Expr, &Expr)| {
        (top.value(given) - top.value(target)).abs() / top.value(target).abs().max(0.01)
    };
    let mut pairs = targets.iter().zip(given);
    if pairs.clone().all(|pair| tops.iter().all(|top| miss(top, pair) < 1e-6)) {
        let remark = "There is no closed form, so it was held against the maximum that a numerical search finds.";
        return Some(Mark::new(Verdict::Right(Evidence::DoublePrecision), remark.into()));
    }
    let (target, given) =
        pairs.find(|&pair| tops.iter().all(|top| miss(top, pair).is_nan() || miss(top, pair) > 1e-4))?;
    let [found, claimed] = [target, given].map(|e| Form::Float(first.value(e), 5));
    let data = place_of_data(first, &problem.likelihood().log);
    Some(Mark::new(
        Verdict::Wrong,
        text!(
            "At {} the likelihood is largest where {} is {}, but the answer comes to {}.",
            data,
            target,
            found,
            claimed
        ),
    ))
}

/// The space, and the support with its ends, since a supremum at an open end counts as attained.
pub fn admissible(problem: &Problem) -> Expr {
    let closed = |part: &Expr| match part.as_relation()? {
        (left, Relation::Less, right) => Some(left.at_most(right)),
        (left, Relation::Greater, right) => Some(left.at_least(right)),
        _ => None,
    };
    let support = Expr::and(problem.likelihood().support.iter().cloned()).rewrite(&closed);
    Expr::and(problem.model.space.iter().cloned().chain([support]))
}

/// The point with its parameters moved to a maximum at which the score is 0.
fn summit(problem: &Problem, start: &Point) -> Option<Point> {
    let (model, likelihood) = (&problem.model, problem.likelihood());
    let admissible = admissible(problem);
    let moved = |values: &[f64]| {
        let mut point = start.clone();
        model.parameters.iter().zip(values).for_each(|(parameter, &value)| point.set(parameter, value));
        point
    };
    let cost = evaluation_cost(&likelihood.log);
    let height = |values: &[f64]| {
        let point = moved(values);
        let is_allowed = model.context.budget().spend(cost).is_some() && point.holds(&admissible) == Some(true);
        is_allowed.then(|| point.value(&likelihood.log)).filter(|value| value.is_finite()).unwrap_or(f64::NEG_INFINITY)
    };
    let from: Vec<f64> = model.parameters.iter().map(|parameter| start.get(parameter)).collect::<Option<_>>()?;
    let (values, _) = maximise(&height, &from);
    let top = moved(&values);
    let is_level = likelihood.score.iter().all(|entry| top.value(entry).abs() < 1e-6 * top.magnitude(entry));
    (is_level && values.iter().all(|value| value.abs() < 1e4)).then_some(top)
}
