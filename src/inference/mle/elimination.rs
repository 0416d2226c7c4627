//! Removing the parameters one at a time, each at its best value for the others.

use super::profile::Profile;
use super::region::interior;
use super::stage::{Found, Peak};
use super::{Mle, Outcome, answer, degenerate, implicit, linear, matching, ordered, scaling};
use crate::algebra::{Context, reading_cost};
use crate::derivation::Text;
use crate::expr::{Expr, Head, Symbol};
use crate::inference::Problem;

/// The budget for one parameter's search.
const EFFORT: usize = 120_000;
/// A longer value in the other parameters gives a profile that is of no use, and the equation is left to stand.
const MAX_ESTIMATE_COST: usize = 1500;

pub(super) enum Ending {
    AllRemoved,
    /// No search succeeds for the parameters that remain.
    Stuck,
    /// The maximum lies on a line, which is in the space only under this condition.
    OnLine(Expr),
    Flat(Symbol, Expr, Expr),
    Nowhere(Text),
}

struct Candidate {
    /// 0 for a value that is free of the other parameters.
    cost: usize,
    parameter: Symbol,
    found: Found,
}

pub(super) fn maximise(problem: &Problem) -> Mle {
    let context = problem.context();
    let uncoupled = problem.uncoupled();
    let on_line;
    let mut profile = Profile::new(problem, context, &uncoupled);
    if let Some(found) = ordered::maximise(&profile) {
        return found;
    }
    let mut ending = eliminate(&mut profile);
    if let Ending::OnLine(condition) = &ending {
        on_line = context.assuming(condition);
        profile.context = &on_line;
        ending = eliminate(&mut profile);
        profile.context = context;
    }
    match ending {
        Ending::AllRemoved => answer::closed(profile),
        Ending::Stuck | Ending::OnLine(_) => degenerate::unbounded_spike(problem)
            .or_else(|| degenerate::unbounded_profile(&profile))
            .or_else(|| degenerate::symmetric(problem))
            .or_else(|| ordered::at_closed_end(problem))
            .or_else(|| profile.is_clipped().then(|| in_interior(problem))?)
            .unwrap_or_else(|| implicit::left_over(profile)),
        _ if !profile.is_proved => Mle::not_found(profile.steps),
        Ending::Flat(parameter, from, to) => answer::interval(profile, &parameter, from, to),
        Ending::Nowhere(why) => Mle::without_estimate(profile.steps, why, Outcome::None),
    }
}

/// The equations that hold away from the closed ends of the space.
fn in_interior(problem: &Problem) -> Option<Mle> {
    let mut facts = problem.context().facts().clone();
    for parameter in &problem.model.parameters {
        facts.declare(parameter, interior(Some(facts.domain(parameter)).filter(|domain| !domain.is_discrete())?));
    }
    let context = Context::new(facts, problem.context().budget());
    let mut profile = Profile::new(problem, &context, &context);
    (profile.is_proved, profile.has_own_ends) = (false, false);
    (profile.conditions.is_empty() && matches!(eliminate(&mut profile), Ending::Stuck))
        .then(|| implicit::left_over(profile))
}

pub(super) fn eliminate(profile: &mut Profile) -> Ending {
    while linear::solve_together(profile).is_some() {}
    matching::by_shares(profile);
    while !profile.scores.is_empty() {
        let mut best = best_search(profile, true);
        if best.as_ref().is_none_or(|best| best.cost > 0) {
            if profile.context.budget().within(EFFORT, || matching::by_statistics(profile)).is_some() {
                break;
            }
            if let Some(condition) = profile.context.budget().within(EFFORT, || scaling::reduce(profile)) {
                return Ending::OnLine(condition);
            }
            best = best.into_iter().chain(best_search(profile, false)).min_by_key(|candidate| candidate.cost);
        }
        let Some(Candidate { parameter, mut found, .. }) = best else { return Ending::Stuck };
        profile.record(&parameter, &mut found);
        match found.peak {
            Peak::Root(value) => profile.remove(&parameter, value, true),
            Peak::Point(value) => profile.remove(&parameter, value, false),
            Peak::Flat(from, to) => return Ending::Flat(parameter, from, to),
            Peak::Nowhere(why) => return Ending::Nowhere(why),
        }
    }
    Ending::AllRemoved
}

/// Among the parameters whose score has a sign that is free of the others, or among the rest: the simplest best value.
fn best_search(profile: &Profile, stands_alone: bool) -> Option<Candidate> {
    let (mut best, remaining): (Option<Candidate>, _) = (None, profile.remaining());
    for (index, parameter) in remaining.iter().enumerate() {
        let search = || profile.stage(index).filter(|stage| stage.stands_alone(&remaining) == stands_alone)?.search();
        let Some(found) = profile.context.budget().within(EFFORT, search) else { continue };
        let cost = match &found.peak {
            Peak::Root(value) | Peak::Point(value) if !value.has_any(&remaining) => 0,
            Peak::Root(value) | Peak::Point(value) if reading_cost(value) > MAX_ESTIMATE_COST => continue,
            // A piecewise value would hide the other parameters' scores.
            Peak::Point(value) if *value.head() == Head::Cases => continue,
            Peak::Root(value) | Peak::Point(value) => {
                reading_cost(value) + if found.is_proved { 0 } else { MAX_ESTIMATE_COST }
            }
            Peak::Flat(..) if remaining.len() > 1 => continue,
            Peak::Flat(..) | Peak::Nowhere(_) => 0,
        };
        if best.as_ref().is_none_or(|best| cost < best.cost) {
            best = Some(Candidate { cost, parameter: parameter.clone(), found });
        }
        if cost == 0 {
            break;
        }
    }
    best
}
