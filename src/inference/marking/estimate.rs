//! Marking a maximum likelihood estimate, also where there is no closed form to hold it against.

use super::comparison::{Comparison, Evidence, compare, points};
use super::mark::{Leeway, Mark, Verdict, place, place_of_data};
use super::optimum::{admissible, against_numerical_maximum};
use crate::algebra::Context;
use crate::derivation::{Form, Link, Step};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::inference::mle::Outcome;
use crate::inference::sufficiency::sampler::{Grain, Sampler};
use crate::numeric::evaluate::Point;
use crate::text;

/// Each target is a function of the parameters, and each given value its claimed estimate.
pub fn mark(problem: &Problem, context: &Context, targets: &[Expr], given: &[Expr]) -> Vec<Mark> {
    let mle = problem.mle();
    let exists = Expr::and(mle.provisos.iter().cloned());
    let pairs = targets.iter().zip(given);
    // An implicit estimate may be given as the equation that it solves, but not as itself.
    let is_explicit = matches!(mle.outcome, Outcome::Closed(_) | Outcome::Interval(_));
    let is_circular = |(target, given): &(&Expr, &Expr)| match target.as_symbol() {
        Some(parameter) if is_explicit && given.has(parameter) => true,
        _ => given.has_parameter() && context.are_equal(target, given),
    };
    if let Some((target, _)) = pairs.clone().find(is_circular) {
        return vec![Mark::new(Verdict::Wrong, text!("An estimate of {} cannot depend on it.", target))];
    }
    match &mle.outcome {
        Outcome::Closed(estimates) => {
            pairs.map(|(target, given)| against(problem, context, estimates, target, given, &exists)).collect()
        }
        Outcome::Interval(ranges) => {
            pairs.map(|(target, given)| within(context, ranges, target, given, &exists)).collect()
        }
        Outcome::None(why) => {
            vec![Mark::new(Verdict::Wrong, text!("There is no maximum likelihood estimate. {}", why))]
        }
        Outcome::Implicit { estimates, .. } => vec![by_score(problem, context, targets, given, estimates)],
        Outcome::Unknown(_) => vec![by_score(problem, context, targets, given, &[])],
    }
}

fn against(
    problem: &Problem,
    context: &Context,
    estimates: &[(Symbol, Expr)],
    target: &Expr,
    given: &Expr,
    exists: &Expr,
) -> Mark {
    let others: Vec<(Symbol, Expr)> = estimates.iter().filter(|(symbol, _)| !target.has(symbol)).cloned().collect();
    let plugged = given.substitute_all(&others);
    let mark = Mark::of_answer(context, &target.substitute_all(estimates), &plugged, exists, Leeway::None);
    let as_likely = || is_as_likely(problem, context, estimates, (target.as_symbol()?, &plugged), exists);
    let mark = match (mark.verdict == Verdict::Wrong).then(as_likely).flatten() {
        Some(evidence) => {
            Mark::new(Verdict::Right(evidence), "The maximiser is not unique, and this has the same likelihood.".into())
        }
        None => mark,
    };
    if plugged == *given {
        mark
    } else {
        mark.remarking("The other parameters in it are read as their estimates.".into())
    }
}

/// The grounds for taking the given value as another maximiser, as any point between two middle values is for a median.
fn is_as_likely(
    problem: &Problem,
    context: &Context,
    estimates: &[(Symbol, Expr)],
    (parameter, given): (&Symbol, &Expr),
    exists: &Expr,
) -> Option<Evidence> {
    given.free_block().is_none().then_some(())?;
    let other = |e: &Expr| e.substitute(parameter, given).substitute_all(estimates);
    let (log, allowed) = (&problem.likelihood().log, admissible(problem));
    // The same points as told the two apart.
    let points = points(context, &[&parameter.expr().substitute_all(estimates), given], exists);
    let is_allowed = |point: &Point| {
        let mut moved = point.clone();
        estimates.iter().for_each(|(symbol, value)| moved.set(symbol, point.value(value)));
        let best = moved.value(log);
        moved.set(parameter, point.value(given));
        moved.holds(&allowed) == Some(true) && moved.value(log) >= best - 1e-9 * moved.magnitude(log)
    };
    points.iter().all(is_allowed).then_some(())?;
    match compare(context, &log.substitute_all(estimates), &other(log), &points) {
        Comparison::Equal(evidence) => Some(evidence),
        _ => None,
    }
}

fn within(context: &Context, ranges: &[(Symbol, Expr, Expr)], target: &Expr, given: &Expr, exists: &Expr) -> Mark {
    let Some((_, from, to)) = ranges.iter().find(|(symbol, ..)| symbol.expr() == *target) else {
        return Mark::new(Verdict::Undecided, "The maximiser is not unique, so ask about a parameter itself.".into());
    };
    if from == to {
        return Mark::of(context, from, given, exists, Leeway::None);
    }
    let points = points(context, &[from, to, given], exists);
    let is_outside = |point: &&Point| {
        let beyond =
            |low: &Expr, high: &Expr| point.value(low) > point.value(high) && point.agree(low, high) == Some(false);
        beyond(from, given) || beyond(given, to)
    };
    let range = text!("Every value from {} to {} is a maximiser", from, to);
    match points.iter().find(is_outside) {
        Some(point) => {
            let at = place(point, &[given, from, to]);
            let [from, to, value] = [from, to, given].map(|e| Form::Float(point.value(e), 6));

            Mark::new(
                Verdict::Wrong,
                text!("{}. At {} that is from {} to {}, and the answer given is {}.", range, at, from, to, value),
            )
        }
        None if !points.iter().any(|point| point.value(given).is_finite()) => {
            Mark::new(Verdict::Undecided, range.then("."))
        }
        None => {
            let is_proved = context.decide(&Expr::and([from.at_most(given), given.at_most(to)])) == Some(true);
            let evidence =
                if is_proved || given == from || given == to { Evidence::Proof } else { Evidence::DoublePrecision };
            Mark::new(Verdict::Right(evidence), range.then(", and this is one of them."))
        }
    }
}

/// `known` gives some estimates in terms of the others.
fn by_score(problem: &Problem, context: &Context, targets: &[Expr], given: &[Expr], known: &[(Symbol, Expr)]) -> Mark {
    let undecided = || {
        Mark::new(
            Verdict::Undecided,
            "There is no closed form to compare with, and the score equations do not settle it.".into(),
        )
    };
    let claimed = targets.iter().zip(given).map(|(target, given)| Some((target.as_symbol()?.clone(), given.clone())));
    let by_search = || against_numerical_maximum(problem, context, targets, given).unwrap_or_else(undecided);
    let Some(mut claimed) = claimed.collect::<Option<Vec<_>>>() else { return by_search() };
    let always = Expr::boolean(true);
    if let [(symbol, value)] = claimed.as_slice()
        && let Some((_, formula)) = known.iter().find(|(own, _)| own == symbol)
    {
        let mark = Mark::of(context, formula, value, &always, Leeway::None);
        if !formula.has_parameter() {
            return mark;
        } else if matches!(mark.verdict, Verdict::Right(_)) {
            return mark.remarking(
                "The other parameters in it are read as their estimates, which have no closed form.".into(),
            );
        }
    }
    for (symbol, formula) in known {
        if !claimed.iter().any(|(own, _)| own == symbol) {
            claimed.push((symbol.clone(), formula.clone()));
        }
    }
    let model = &problem.model;
    for _ in 1..claimed.len() {
        claimed = claimed.iter().map(|(symbol, value)| (symbol.clone(), value.substitute_all(&claimed))).collect();
    }
    if claimed.len() < model.parameters.len() || claimed.iter().any(|(_, value)| value.has_parameter()) {
        return by_search();
    }
    let likelihood = problem.likelihood();
    let admissible = admissible(problem);
    let values: Vec<&Expr> = claimed.iter().map(|(_, value)| value).collect();
    let all_points = points(context, &values, &always);
    let moved = |point: &Point| {
        let mut moved = point.clone();
        claimed.iter().for_each(|(symbol, value)| moved.set(symbol, point.value(value)));
        Some(moved).filter(|moved| moved.holds(&admissible) == Some(true) && moved.value(&likelihood.log).is_finite())
    };
    let inside: Vec<Point> = all_points.iter().filter_map(moved).collect();
    if inside.is_empty() && !all_points.is_empty() {
        return Mark::new(
            Verdict::Wrong,
            "For every sample tried, this lies outside the parameter space or gives the data no likelihood.".into(),
        );
    }
    let mut sampler = Sampler::new(context);
    if let Some((point, rival)) =
        inside.iter().find_map(|point| Some((point, better_than(problem, point, &admissible, &mut sampler)?)))
    {
        return beaten(problem, point, &rival);
    }
    // Where the root leaves the space, the maximum may lie on an edge instead.
    let is_closed = |parameter: &Symbol| context.facts().domain(parameter).ends().any(|end| end.closed);
    if inside.len() < all_points.len() && (model.parameters.iter().any(is_closed) || !likelihood.support.is_empty()) {
        return undecided();
    }
    let mut weakest = Evidence::Proof;
    for score in &likelihood.score {
        match compare(context, &score.substitute_all(&claimed), &Expr::zero(), &inside) {
            Comparison::Equal(evidence) => weakest = weakest.max(evidence),
            _ => return undecided(),
        }
    }
    let evidence = if problem.mle().is_proved { weakest } else { Evidence::DoublePrecision };
    Mark::new(
        Verdict::Right(evidence),
        "It solves the score equation, and no other value tried has a larger likelihood.".into(),
    )
}

/// Admissible parameters, near or far, at which the same data have a larger likelihood.
fn better_than(problem: &Problem, point: &Point, admissible: &Expr, sampler: &mut Sampler) -> Option<Point> {
    let (log, facts) = (&problem.likelihood().log, problem.context().facts());
    let best = point.value(log) + 1e-9 * point.magnitude(log);
    let nudged = problem.model.parameters.iter().flat_map(|parameter| {
        [0.1, -0.1, 0.01, -0.01, 1e-3, -1e-3].map(|step: f64| {
            let (mut rival, centre) = (point.clone(), point.get(parameter).unwrap_or(f64::NAN));
            rival.set(
                parameter,
                centre + if facts.domain(parameter).whole { step.signum() } else { step * centre.abs().max(0.1) },
            );
            rival
        })
    });
    let far = (0..10).filter_map(|_| sampler.parameters(point, Grain::Fine(5.0)));
    nudged.chain(far).find(|rival| rival.value(log) > best && rival.holds(admissible) == Some(true))
}

fn beaten(problem: &Problem, point: &Point, rival: &Point) -> Mark {
    let (likelihood, parameters) = (problem.likelihood(), &problem.model.parameters);
    let numbers =
        |at: &Point| parameters.iter().map(|p| Form::Float(at.get(p).unwrap_or(f64::NAN), 6)).collect::<Vec<_>>();
    let about = |name: Form, at: &Point, value: Form| name.at(numbers(at)).linked(Link::Approximately, value);
    let score = Form::tuple(likelihood.score.iter().map(|entry| Form::Float(point.value(entry), 6)));
    let mut lines: Vec<Form> =
        [point, rival].map(|at| about(Form::label("ell"), at, Form::Float(at.value(&likelihood.log), 9))).into();
    let is_stationary = likelihood.score.iter().all(|entry| point.agree(entry, &Expr::zero()) != Some(false));
    let slip = (!is_stationary).then(|| {
        lines.insert(0, about(Form::primed("ell", 1), point, score));
        "It does not solve the score equation.".into()
    });

    let lead = text!(
        "At {} it gives {}, but another value has a larger likelihood:",
        place_of_data(point, &likelihood.log),
        Form::tuple(numbers(point))
    );
    Mark { verdict: Verdict::Wrong, steps: vec![Step::lines(lead, lines).unasserted().answer()], slip }
}
