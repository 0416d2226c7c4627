//! A space cut by one closed condition, such as a ≤ b, that no search along a line can keep to.
//!
//! If every search had a single peak, a path leads uphill from any point to the free maximum. Where that maximum breaks
//! the condition the path crosses the boundary, so the best point of the boundary is the best of all.

use super::elimination::{Ending, eliminate};
use super::profile::Profile;
use super::{Mle, answer, provisos};
use crate::algebra::{Context, reading_cost};
use crate::derivation::{Accent, Form, Step, Text};
use crate::expr::{Bound, Expr, Function, Symbol};
use crate::inference::Problem;
use crate::text;

pub(super) fn maximise(start: &Profile) -> Option<Mle> {
    let [condition] = &start.conditions[..] else { return None };
    let tied: Vec<Symbol> = start.remaining().into_iter().filter(|parameter| condition.has(parameter)).collect();
    (tied.len() > 1 && provisos::allows_equality(condition) && !condition.has_data()).then_some(())?;
    inside_or_on_boundary(start.problem, start.uncoupled, condition, tied.last()?)
}

/// The same, where the only closed end in the space is that of one parameter's own range.
pub(super) fn at_closed_end(problem: &Problem) -> Option<Mle> {
    let (context, parameters) = (problem.context(), &problem.model.parameters);
    let ends = parameters.iter().flat_map(|parameter| {
        let domain = context.facts().domain(parameter);
        [(domain.lower, true), (domain.upper, false)]
            .into_iter()
            .filter_map(move |(end, is_lower)| Some((parameter, end.filter(|end| end.closed)?.value, is_lower)))
    });
    let [(parameter, end, is_lower)] = &ends.collect::<Vec<_>>()[..] else { return None };
    (parameters.len() > 1).then_some(())?;
    Profile::new(problem, context, &problem.uncoupled()).conditions.is_empty().then_some(())?;
    let condition = if *is_lower { parameter.expr().at_least(end) } else { parameter.expr().at_most(end) };
    // The end moves out to where a rate or a probability stops making sense. Failing that, it is only opened.
    let is_beyond = |edge: &Option<Bound>| {
        edge.as_ref().is_none_or(|edge| context.decide(&condition.substitute(parameter, &edge.value)) == Some(false))
    };
    let widened = [None, Bound::open(1), Bound::open(0)].into_iter().filter(is_beyond);
    widened.chain([Bound::open(end)]).find_map(|edge| {
        let mut domain = context.facts().domain(parameter);
        *(if *is_lower { &mut domain.lower } else { &mut domain.upper }) = edge;
        inside_or_on_boundary(problem, &context.declaring(parameter, domain), &condition, parameter)
    })
}

/// `context` assumes the condition strictly or not at all. On the boundary, `fixed` is written through the others.
fn inside_or_on_boundary(problem: &Problem, context: &Context, condition: &Expr, fixed: &Symbol) -> Option<Mle> {
    let (left, relation, right) = condition.as_relation()?;
    let stops_at_boundary = |part: &Expr| {
        part.has_parameter()
            && part.as_call(Function::Log).is_some_and(|inner| !context.sign(&inner[0]).is_nonnegative())
    };
    let is_smooth = problem.model.parameters.iter().all(|parameter| !context.facts().domain(parameter).is_discrete());
    (is_smooth && !problem.likelihood().log.any(&stops_at_boundary)).then_some(())?;
    // A boundary such as ab = 0 has a second branch, on which `fixed` is free.
    let slope = Some(problem.context().sign(&(left - right).derivative(fixed))).filter(|sign| sign.is_one_sided())?;
    let is_inside_only = context.decide(condition) == Some(true);
    let [edge] = &problem.context().all_roots(&(left - right), fixed)?[..] else { return None };
    let solved = |on_boundary: bool| {
        let mut profile = Profile::new(problem, context, context);
        profile.conditions.clear();
        if on_boundary {
            let inside = context.facts().domain(fixed).between_ends(&edge.value);
            let is_open_question = |part: &&Expr| !is_inside_only && context.decide(part) != Some(true);
            profile.conditions.extend(inside.conjuncts().iter().filter(is_open_question).cloned());
            profile.remove(fixed, edge.value.clone(), false);
        }
        let is_closed = matches!(eliminate(&mut profile), Ending::AllRemoved) && profile.equations.is_empty();
        let estimates = profile.estimates();
        let provisos: Vec<Expr> = profile.provisos.iter().map(|proviso| proviso.substitute_all(&estimates)).collect();
        (is_closed
            && profile.is_proved
            && (on_boundary || profile.has_one_peak)
            && (profile.otherwise.is_some() || !is_inside_only))
            .then(|| {
                (estimates, provisos::worth_stating(problem, &provisos::tidied(context, &provisos)), profile.steps)
            })
    };
    let ((free, free_provisos, free_steps), (bound, mut bound_provisos, bound_steps)) = (solved(false)?, solved(true)?);
    // The likelihood may instead rise towards an open end, unless its slope across the boundary points outwards.
    let across = problem.score_by(fixed).substitute_all(&bound);
    let is_often_false = |proviso: &&Expr| !provisos::holds_almost_always(context, proviso);
    let may_fail = |proviso: &Expr| {
        is_often_false(&proviso) || problem.context().points().iter().any(|point| point.holds(proviso) == Some(false))
    };
    let may_rise_elsewhere = is_inside_only || free_provisos.iter().any(may_fail);
    let outwards = if slope.is_nonnegative() { relation.flipped() } else { relation };
    bound_provisos.extend(may_rise_elsewhere.then(|| provisos::balanced(context, &across.related(outwards, 0))));
    let is_inside = match is_inside_only {
        true => Expr::and(free_provisos.clone()),
        false => {
            let exists = free_provisos.iter().filter(is_often_false).cloned();
            Expr::and(exists.chain([provisos::balanced(context, &condition.substitute_all(&free))]))
        }
    };
    let mut profile = Profile::new(problem, problem.context(), context);
    let opening =
        if is_inside_only { "Set the boundary of {} aside for now." } else { "Set the condition {} aside for now." };
    profile.steps.push(Step::say(text!(opening, condition)));
    profile.steps.extend(free_steps);
    let test = state_free_maximum(&mut profile, &free, &bound, &is_inside);
    let otherwise = "If not, the likelihood has no peak inside, so any maximum lies on the boundary {}.";
    profile.steps.push(Step::say(test.then(text!(otherwise, left.equals(right)))));
    profile.steps.extend(bound_steps);
    // The test of the slope is enough for a maximum, but one at a corner of the space may fail it.
    profile.otherwise.take_if(|_| may_rise_elsewhere && !is_inside_only);
    let branch = |condition: Expr, provisos: &[Expr]| Expr::and(provisos.iter().cloned().chain([condition]));
    profile.provisos = match free_provisos == bound_provisos {
        true => free_provisos,
        false => {
            vec![Expr::or([branch(is_inside.clone(), &free_provisos), branch(is_inside.complement(), &bound_provisos)])]
        }
    };
    let either = |((parameter, free), (_, bound)): ((Symbol, Expr), (Symbol, Expr))| {
        let is_same = free == bound;
        (parameter, if is_same { free } else { Expr::cases([(free, is_inside.clone()), (bound, Expr::boolean(true))]) })
    };
    profile.remove_together(free.into_iter().zip(bound).map(either).collect());
    Some(answer::closed(profile))
}

/// Shows the free maximum, and gives the sentence that tests it. If the test is long, the answer names the point instead.
fn state_free_maximum(
    profile: &mut Profile,
    free: &[(Symbol, Expr)],
    bound: &[(Symbol, Expr)],
    is_inside: &Expr,
) -> Text {
    let is_long = reading_cost(is_inside) > answer::MAX_CASES_COST;
    let name = |own: &Symbol| if is_long { Form::accented(own, Accent::Tilde) } else { own.into() };
    let step =
        Step::lines("So far the maximum is at", free.iter().map(|(own, value)| name(own).equals(value))).equations();
    if !is_long {
        profile.steps.push(step);
        return text!("If {}, this point is in the space. ", is_inside);
    }
    profile.steps.push(step.answer());
    let is_in_space =
        Form::Spaced(vec![Form::tuple(free.iter().map(|(own, _)| name(own))), Form::words("is in the space")]);
    let either = |(own, value): &(Symbol, Expr)| {
        (own.clone(), Form::Cases(vec![(name(own), Some(is_in_space.clone())), (value.into(), None)]))
    };
    profile.in_words.extend(bound.iter().map(either));
    "If this point is in the space, it is the maximum. ".into()
}
