//! The last step, once every parameter is removed.

use super::profile::Profile;
use super::region::is_extreme;
use super::{Mle, Outcome, provisos};
use crate::algebra::reading_cost;
use crate::derivation::{Body, Claim, Form, Link, Step, Text};
use crate::expr::{Expr, Function, Relation, Symbol};
use crate::probability::model::Measure;
use crate::text;

/// A longer proviso is put in words.
const MAX_PROVISO_COST: usize = 160;
/// So is a longer choice among estimates.
pub(super) const MAX_CASES_COST: usize = 150;

pub(super) fn closed(mut profile: Profile) -> Mle {
    let (context, model) = (profile.context, &profile.problem.model);
    let estimates = profile.estimates();
    let is_open =
        model.parameters.iter().all(|parameter| context.facts().domain(parameter).ends().all(|end| !end.closed));
    if estimates.iter().any(|(_, value)| value.is_fault())
        || !(profile.is_proved || is_open && profile.problem.likelihood().support.is_empty())
    {
        return Mle::not_found(profile.steps);
    }
    let finite = estimates.iter().flat_map(|(_, value)| conditions_to_be_finite(value));
    let conditions: Vec<Expr> = profile.provisos.iter().chain(&profile.conditions).cloned().chain(finite).collect();
    let stated = provisos::tidied(context, &[conditions, still_in_space(&profile, &estimates)].concat());
    if let Some(never) =
        stated.iter().take(provisos::MAX_TIDIED).find(|proviso| provisos::is_never_met(context, proviso))
    {
        let why = match never.truth() {
            None => text!("That needs {}, which no sample has: there is no maximum.", never),
            Some(_) => "That point lies outside the space for every sample: there is no maximum.".into(),
        };
        return Mle::without_estimate(profile.steps, why, if is_open { Outcome::None } else { Outcome::Unknown });
    }
    let stated = provisos::worth_stating(profile.problem, &stated);
    let provisos: Vec<Expr> = stated.iter().map(|proviso| proviso.substitute_all(&estimates)).collect();
    let is_single = model.parameters.len() == 1;
    let reason = match profile.is_proved {
        true if !profile.equations.is_empty() => "With the solution of the normal equations,",
        true if is_single => "Hence",
        true => "Hence the estimates are",
        false => "This is the only point that can be a maximum, so it is the estimate whenever there is one.",
    };
    // A conclusion in words leads straight into the answer.
    let conclusion =
        profile.steps.pop_if(|last| reason == "Hence" && matches!(last.body, Body::Empty) && last.claims.is_empty());
    let reason = conclusion.map_or_else(|| reason.into(), |step| step.reason);
    let lines = estimates.iter().map(|(parameter, value)| estimate_line(&profile, parameter, value));
    let mut step = Step::lines(reason, lines).answer();
    if profile.is_proved && profile.equations.is_empty() {
        step = step.claiming(is_maximum(&profile, &estimates, &provisos));
    }
    let provided = provided(&profile, &stated, &estimates);
    match provided {
        Some(provided) if is_single => profile.steps.push(step.provided(text!("provided {}", provided))),
        Some(provided) => profile.steps.extend([step, Step::say(text!("These hold provided {}.", provided)).answer()]),
        None if estimates.is_empty() => {}
        None => profile.steps.push(step),
    }
    let is_continuous = model.blocks.iter().all(|block| block.measure == Measure::Continuous);
    let can_fail = |proviso: &Expr| !is_continuous || is_single && !provisos::holds_almost_always(context, proviso);
    if stated.iter().any(can_fail) {
        profile.steps.extend(profile.otherwise.take().map(|otherwise| Step::say(otherwise).detail()));
    }
    let outcome = match profile.equations.is_empty() {
        true => Outcome::Closed(estimates),
        false => Outcome::Implicit { estimates, equations: profile.equations },
    };
    Mle { outcome, provisos, is_proved: profile.is_proved, steps: profile.steps }
}

/// A bound such as −log max(1 − x, 0) is infinite where it binds nothing, and is then no estimate.
fn conditions_to_be_finite(estimate: &Expr) -> impl Iterator<Item = Expr> {
    estimate.terms().iter().flat_map(Expr::factors).filter_map(|factor| {
        let is_divisor = factor.exponent().looks_negative();
        let inner = if is_divisor { factor.base() } else { &factor.as_call(Function::Log)?[0] };
        match inner.as_call(Function::Max)? {
            [zero, value] if zero.is_zero() => Some(value.above(0)),
            _ => None,
        }
    })
}

/// The estimate as it was found, in the other estimates, and in the data unless that is much longer.
pub(super) fn estimate_line(profile: &Profile, parameter: &Symbol, value: &Expr) -> Form {
    let shown = |e: &Expr| profile.shown(e);
    let as_found = profile.removed.iter().find(|(own, _)| own == parameter).map_or(value, |(_, found)| found);
    let (short, full) = (reading_cost(as_found), reading_cost(value));
    match () {
        _ if let Some((_, words)) = profile.in_words.iter().find(|(own, _)| own == parameter) => {
            Form::hat(parameter).equals(words.clone())
        }
        _ if full > 2 * short || as_found.has_any(&profile.named) => Form::hat(parameter).equals(shown(as_found)),
        _ if full > short + 20 => Form::hat(parameter).equals(shown(as_found)).equals(shown(value)),
        _ => Form::hat(parameter).equals(shown(value)),
    }
}

/// An end that the data set may fall on an open end of the space, and a root on a point that the space leaves out.
fn still_in_space(profile: &Profile, estimates: &[(Symbol, Expr)]) -> Vec<Expr> {
    let is_moving = !profile.problem.likelihood().support.is_empty();
    let is_at_risk = |condition: &&Expr| match condition.as_relation() {
        Some((_, Relation::Less | Relation::Greater, _)) => is_moving,
        own => matches!(own, Some((_, Relation::NotEqual, _))),
    };
    let is_from_data = |parameter: &Symbol| profile.problem.likelihood().support.iter().any(|own| own.has(parameter));
    let space = profile.problem.model.space.iter().flat_map(Expr::conjuncts).filter(is_at_risk);
    let space = space.filter(|condition| !is_moving || condition.symbols().iter().any(is_from_data));
    // A choice among candidates has kept to the space, unless one of them is itself a choice of ends.
    let is_chosen = |(own, value): &&(Symbol, Expr)| {
        profile.in_words.iter().any(|(chosen, _)| chosen == own) && !value.args().iter().any(is_extreme)
    };
    let space = space
        .filter(|condition| !estimates.iter().filter(is_chosen).any(|(own, _)| condition.symbols() == [own.clone()]));
    let there: Vec<Expr> = space.map(|condition| condition.substitute_all(estimates)).collect();
    provisos::worth_stating(profile.problem, &provisos::tidied(profile.context, &there))
}

fn is_maximum(profile: &Profile, estimates: &[(Symbol, Expr)], provisos: &[Expr]) -> Claim {
    let (model, likelihood) = (&profile.problem.model, profile.problem.likelihood());
    let in_domain = |parameter: &Symbol| profile.context.facts().domain(parameter).contains(&parameter.expr());
    let space = model.space.iter().cloned().chain(model.parameters.iter().map(in_domain));
    Claim::Maximum {
        objective: likelihood.log.clone(),
        at: estimates.to_vec(),
        admissible: Expr::and(space.chain(likelihood.support.iter().cloned())),
        given: Expr::and(provisos.iter().cloned()),
    }
}

fn provided(profile: &Profile, provisos: &[Expr], estimates: &[(Symbol, Expr)]) -> Option<Text> {
    let values: Vec<&Expr> = estimates.iter().map(|(_, value)| value).collect();
    let name =
        |part: &Expr| profile.abbreviations.iter().any(|(sum, _)| sum == part).then(|| Symbol::dummy("S").expr());
    let costs = || provisos.iter().map(|proviso| reading_cost(&proviso.rewrite(&name)));
    match costs().max()? <= MAX_PROVISO_COST && costs().sum::<usize>() <= 2 * MAX_PROVISO_COST {
        _ if !profile.equations.is_empty() => None,
        true => Some(provisos::chained(provisos, &values, &|e| profile.shown(e))),
        false if values.len() == 1 => Some("this is defined and lies in the space".into()),
        false => Some("they are defined and lie in the space".into()),
    }
}

pub(super) fn interval(mut profile: Profile, parameter: &Symbol, from: Expr, to: Expr) -> Mle {
    let fixed = profile.estimates();
    if fixed.iter().any(|(_, value)| value.has(parameter)) || from.is_infinite() && to.is_infinite() {
        let why = text!(
            "The likelihood is the same all along a ridge as {} varies, so there is no single maximiser.",
            parameter
        );
        return Mle::without_estimate(profile.steps, why, Outcome::None);
    }
    profile.steps.pop();
    let known = fixed.clone();
    let at_most = Link::Is(Relation::LessEqual);
    let range = Form::from(&from).linked(at_most, Form::hat(parameter)).linked(at_most, &to);
    let lines = fixed.iter().map(|(own, value)| Form::hat(own).equals(value)).chain([range]);
    profile.steps.push(
        Step::lines("So every value that the data allow is a maximiser, and the estimate is not unique.", lines)
            .answer(),
    );
    let mut ranges: Vec<_> = fixed
        .into_iter()
        .map(|(own, value)| (own, value.clone(), value))
        .chain([(parameter.clone(), from, to)])
        .collect();
    ranges.sort_by_key(|(own, ..)| profile.problem.model.parameters.iter().position(|parameter| parameter == own));
    let provisos = provisos::tidied(profile.context, &profile.provisos)
        .iter()
        .map(|proviso| proviso.substitute_all(&known))
        .collect();
    Mle { outcome: Outcome::Interval(ranges), provisos, is_proved: true, steps: profile.steps }
}
