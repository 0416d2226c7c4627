//! The last step, once every parameter is removed.

use super::elimination::Profile;
use super::{Mle, Outcome, provisos};
use crate::algebra::reading_cost;
use crate::derivation::{Body, Claim, Form, Link, Step, Text};
use crate::expr::{Expr, Relation, Symbol};
use crate::inference::Problem;
use crate::text;

pub(super) fn closed(mut profile: Profile) -> Mle {
    let (context, model) = (profile.problem.context(), &profile.problem.model);
    let estimates = profile.back_substituted();
    let is_open =
        model.parameters.iter().all(|parameter| context.facts().domain(parameter).ends().all(|end| !end.closed));
    if estimates.iter().any(|(_, value)| value.is_fault())
        || !profile.is_proved && !(is_open && profile.problem.likelihood().support.is_empty())
    {
        return Mle::without_estimate(profile.steps, "The maximum was not found.".into(), Outcome::Unknown);
    }
    let conditions: Vec<Expr> = profile.provisos.iter().chain(&profile.conditions).cloned().collect();
    let provisos = provisos::tidied(context, &conditions);
    if let Some(never) = provisos.iter().find(|proviso| context.decide(proviso) == Some(false)) {
        let why = match never.truth() {
            None => text!("That needs {}, which no sample has: there is no maximum.", never),
            Some(_) => "That point lies outside the space for every sample: there is no maximum.".into(),
        };
        return Mle::without_estimate(profile.steps, why, if is_open { Outcome::None } else { Outcome::Unknown });
    }
    let line = |(parameter, value): &(Symbol, Expr)| {
        let when_removed = profile
            .removed
            .iter()
            .find(|(own, _)| own == parameter)
            .map(|(_, own)| own.clone())
            .filter(Expr::has_parameter);
        let in_others = when_removed.or_else(|| {
            (reading_cost(value) > 120 && estimates.len() > 1).then(|| from_own_score(profile.problem, parameter))?
        });
        match &in_others {
            Some(short) if reading_cost(value) > 2 * reading_cost(short) => {
                Form::hat(parameter).equals(Form::with_hats(short, &model.parameters))
            }
            Some(short) if reading_cost(value) > reading_cost(short) + 20 => {
                Form::hat(parameter).equals(Form::with_hats(short, &model.parameters)).equals(value)
            }
            _ => Form::hat(parameter).equals(value),
        }
    };
    let reason = match (profile.is_proved, estimates.len()) {
        (true, 1) => "Hence",
        (true, _) => "Each step took the best value for the parameters still free, so together they give the maximum.",
        (false, _) => "This is the only point that can be a maximum, so it is the estimate whenever there is one.",
    };
    // A conclusion in words leads straight into the answer.
    let conclusion = profile.steps.pop_if(|last| reason == "Hence" && matches!(last.body, Body::Empty));
    let reason = conclusion.map_or_else(|| reason.into(), |step| step.reason);
    let mut step = Step::lines(reason, estimates.iter().map(line)).provided(provided(&provisos)).answer();
    let likelihood = profile.problem.likelihood();
    let is_whole = |parameter: &Symbol| context.facts().domain(parameter).contains(&parameter.expr());
    let admissible =
        Expr::and(model.space.iter().chain(&likelihood.support).cloned().chain(model.parameters.iter().map(is_whole)));
    let claim = Claim::Maximum {
        objective: likelihood.log.clone(),
        at: estimates.clone(),
        admissible,
        given: Expr::and(provisos.clone()),
    };
    if profile.is_proved {
        step = step.claiming(claim);
    }
    profile.steps.push(step);
    let is_continuous =
        model.blocks.iter().all(|block| block.measure == crate::probability::model::Measure::Continuous);
    if is_open && provisos.iter().any(|proviso| !is_continuous || !provisos::holds_almost_always(context, proviso)) {
        profile.steps.push(Step::say("For other samples the likelihood has no single maximum in the space.").detail());
    }
    Mle { outcome: Outcome::Closed(estimates), provisos, is_proved: profile.is_proved, steps: profile.steps }
}

/// The root of the parameter's own score, in the other parameters: σ̂² = Σ(y − α̂ − β̂t)²/n.
fn from_own_score(problem: &Problem, parameter: &Symbol) -> Option<Expr> {
    let is_interior = |own: &Symbol| problem.context().facts().domain(own).ends().all(|end| !end.closed);
    let index = problem
        .model
        .parameters
        .iter()
        .position(|own| own == parameter && is_interior(own) && problem.likelihood().support.is_empty())?;
    let [root] = &problem
        .context()
        .budget()
        .within(50_000, || problem.context().solve(&problem.likelihood().score[index], parameter))?[..]
    else {
        return None;
    };
    Some(root.value.clone()).filter(Expr::has_parameter)
}

fn provided(provisos: &[Expr]) -> Text {
    if provisos.is_empty() { Text::default() } else { text!("provided {}", provisos::chained(provisos)) }
}

pub(super) fn interval(mut profile: Profile, parameter: &Symbol, from: Expr, to: Expr) -> Mle {
    let fixed = profile.back_substituted();
    if fixed.iter().any(|(_, value)| value.has(parameter)) || from.is_infinite() && to.is_infinite() {
        let why = text!(
            "The likelihood is the same all along a ridge as {} varies, so there is no single maximiser.",
            parameter
        );
        return Mle::without_estimate(profile.steps, why, Outcome::None);
    }
    profile.steps.pop();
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
    let provisos = provisos::tidied(profile.problem.context(), &profile.provisos);
    Mle { outcome: Outcome::Interval(ranges), provisos, is_proved: true, steps: profile.steps }
}
