//! A root of the score, and the argument that it is the maximum.

use super::matching::is_count;
use super::region::clamped;
use super::solving::{self, if_much_shorter, is_short};
use super::stage::{Found, Peak, SignPattern, Stage, is_unwieldy};
use super::{provisos, quadratic};
use crate::algebra::{Side, Sign, Solution, reading_cost};
use crate::derivation::{Claim, Form, Link, Step, Text};
use crate::expr::{Expr, Relation};
use crate::inference::likelihood::{termwise, tidy};
use crate::probability::model::Block;
use crate::text;

pub(super) fn search(stage: &Stage, pattern: &SignPattern) -> Option<Found> {
    let (context, parameter, core) = (stage.context, stage.parameter, &pattern.core);
    if !core.has(parameter) || stage.is_entangled(core) || !context.is_continuous(core, parameter) {
        return None;
    }
    let mut roots = context.all_roots(core, parameter)?;
    if let [first, second] = &roots[..]
        && first.value == -&second.value
        && context.sign(&parameter.expr()).is_positive()
        && !context.sign(&first.value).is_one_sided()
    {
        roots = vec![Solution { value: first.value.abs(), conditions: first.conditions.clone() }];
    }
    let is_outside =
        |root: &Solution| context.decide(&context.facts().domain(parameter).between_ends(&root.value)) == Some(false);
    let (outside, inside): (Vec<&Solution>, Vec<&Solution>) =
        roots.iter().partition(|root| roots.len() > 1 && is_outside(root));
    let slope = core.derivative(parameter);
    let slope_at = |root: &Solution| {
        Some(context.sign(&slope))
            .filter(|sign| sign.is_one_sided())
            .unwrap_or_else(|| context.sign(&slope.substitute(parameter, &root.value)))
    };
    let (troughs, peaks): (Vec<&Solution>, Vec<&Solution>) =
        inside.iter().partition(|root| inside.len() > 1 && slope_at(root).is_nonnegative());
    let is_choice = peaks.len() == 2 || peaks.len() == 1 && quadratic::may_lose_degree(context, &roots);
    let falling = is_choice.then(|| quadratic::falling_root(stage, core)).flatten();
    let root = match (&falling, &peaks[..]) {
        (Some(root), _) | (None, &[root]) => root,
        _ => return None,
    };
    let is_falling = || falling.is_some() || slope_at(root).is_nonpositive();
    let mut steps = solving::steps(stage, core, &inside);
    steps.extend(
        outside
            .iter()
            .map(|other| Step::say(text!("The equation's other root, {}, lies outside the space.", &other.value))),
    );
    steps.extend(troughs.iter().copied().map(solving::no_maximum_at));
    steps.extend(falling.iter().map(|root| quadratic::choice(stage, root, peaks.len())));
    let by_sign = || (inside.len() == 1 && is_falling()).then(|| by_sign_change(stage, &root.value));
    let argument = by_concavity(stage).or_else(by_sign).or_else(|| by_exponential_family(stage));
    let Some(argument) = argument else {
        (stage.region.is_open() && is_falling()).then_some(())?;
        steps.push(Step::say(
            "This root is the only local maximum, so it is the maximum if there is one; that there is was not proved.",
        ));
        let inside = stage.region.domain.between_ends(&root.value);
        let provisos = pattern.provisos.iter().chain(&root.conditions).cloned().chain([inside]).collect();
        return Some(Found { provisos, is_proved: false, ..Found::proved(Peak::Root(root.value.clone()), steps) });
    };
    steps.push(argument);
    let mut found = within_ends(stage, pattern, root, steps)?;
    // Where a quadratic loses its leading term the formula fails, though a root remains.
    let needed = |provisos: &[Expr]| provisos::tidied(context, provisos);
    if roots.len() > 1
        && needed(&found.provisos).iter().any(|proviso| {
            needed(&root.conditions).contains(proviso) && provisos::holds_almost_always(context, proviso)
        })
    {
        found.otherwise = None;
    }
    Some(found)
}

/// A reason that holds without knowing the root: ℓ rises, then falls, so a root of the score is the only one, and the maximum.
pub(super) fn single_peak(stage: &Stage) -> Option<Step> {
    by_concavity(stage).or_else(|| by_exponential_family(stage))
}

fn by_concavity(stage: &Stage) -> Option<Step> {
    let (context, parameter) = (stage.context, stage.parameter);
    let is_opened = stage.is_profile && !stage.is_entangled(stage.score);
    let second = if is_opened { context.expand(stage.score) } else { stage.score.clone() }.derivative(parameter);
    let second = if stage.is_profile { second } else { tidy(context, &second) };
    let of_term = |term: &Expr| context.sign(&term.split_factors(|factor| !is_count(factor)).0).or(Sign::ZERO);
    let whole = if is_unwieldy(&second) {
        second.terms().iter().map(of_term).reduce(Sign::plus)?
    } else {
        context.sign(&second)
    };
    let by_terms = Some(whole).filter(|sign| sign.is_one_sided());
    let is_worth_opening = stage.is_profile && !is_opened && stage.score.size() < 90;
    let sign = by_terms
        .or_else(|| is_worth_opening.then(|| context.sign(&context.expand(stage.score).derivative(parameter))))
        .filter(|sign| sign.is_nonpositive() && !sign.is_zero() && context.is_continuous(stage.score, parameter))?;
    let second =
        if stage.is_profile && second.size() < 60 { if_much_shorter(context, tidy(context, &second)) } else { second };
    // It may vanish for a degenerate sample, such as counts that are all 0.
    let pattern = (sign != Sign::NEGATIVE).then(|| stage.sign_pattern(&second));
    let unless = pattern.iter().flat_map(|pattern| provisos::tidied(context, &pattern.provisos)).collect::<Vec<_>>();
    let is_strict =
        sign == Sign::NEGATIVE || unless.len() == 1 && context.assuming(&unless[0]).sign(&second).is_negative();
    let (words, relation) =
        if is_strict { ("negative", Relation::Less) } else { ("at most zero", Relation::LessEqual) };
    let reason =
        text!("The second derivative is {} for every {}, so a root of the score is the maximum.", words, parameter);
    let line = stage.label(2).equals(termwise(&second)).linked(Link::Is(relation), 0);
    let step = if is_short(&second) { Step::lines(reason, [line]) } else { Step::say(reason) };
    let step = step.claiming(Claim::Implies(Expr::boolean(true), second.at_most(0)));
    Some(if is_strict && sign != Sign::NEGATIVE && is_short(&second) {
        step.provided(text!("when {}", provisos::chained(&unless, &[&second], &|e| e.into())))
    } else {
        step
    })
}

/// The score is η′(θ)(T − E[T]), and E[T] moves the way that η does, since its slope is η′(θ) Var T.
fn by_exponential_family(stage: &Stage) -> Option<Step> {
    let (context, model) = (stage.context, &stage.problem.model);
    let is_plain = model.blocks.iter().all(Block::is_plain_density);
    (is_plain
        && !stage.is_profile
        && stage.problem.likelihood().support.is_empty()
        && !stage.is_entangled(stage.score))
    .then_some(())?;
    context.is_continuous(stage.score, stage.parameter).then_some(())?;
    let weight = super::equation::weight_of_statistic(context, stage.score)?;
    let sign = context.sign(&weight);
    (sign.is_exact() && !sign.is_zero()).then(|| {
        Step::say(text!(
            "In a one-parameter exponential family the score compares the statistic with its mean, which is monotone in {}. So the score changes sign at most once, from positive to negative, and a root is the maximum.",
            stage.parameter
        ))
    })
}

fn by_sign_change(stage: &Stage, root: &Expr) -> Step {
    let reason = Text::from("The score is positive below this root and negative above it, so the root is the maximum.");
    let there = stage.context.simplify(&stage.score.derivative(stage.parameter).substitute(stage.parameter, root));
    let sign = stage.context.sign(&there);
    if stage.problem.model.parameters.len() > 1 || reading_cost(&there) > 120 || !sign.is_nonpositive() {
        return Step::say(reason);
    }
    let label = Form::primed("ell", 2).at([Form::hat(stage.parameter)]);
    Step::lines(
        reason.then(" The second derivative there agrees."),
        [label.equals(there).linked(Link::Is(Relation::Less), 0)],
    )
}

/// The condition under which the score, which has the sign of `core`, points inwards at one end of the range.
pub(super) fn points_inwards(stage: &Stage, core: &Expr, is_lower: bool) -> Option<Expr> {
    let (context, parameter, domain) = (stage.context, stage.parameter, &stage.region.domain);
    let (end, side) = if is_lower { (domain.from(), Side::Above) } else { (domain.to(), Side::Below) };
    let is_open = stage.region.end(is_lower).is_some_and(|end| !end.closed);
    let inwards = |there: Expr| if is_lower { there.above(0) } else { there.below(0) };
    if end.is_infinite() {
        return Some(inwards(context.leading_term(core, parameter, &end, side)?.coefficient));
    }
    let at_end = |e: &Expr| context.limit(e, parameter, &end, side).filter(|there| !context.is_zero(there));
    // Where the score starts from 0, its slope there gives its sign nearby.
    let from_zero =
        || context.is_zero(&core.substitute(parameter, &end)).then(|| at_end(&core.derivative(parameter)))?;
    let by_growth = || Some(inwards(context.leading_term(core, parameter, &end, side)?.coefficient));
    // For a degenerate sample, such as an empty cell, the score may start from 0 and still point inwards.
    let or_rising = |there: Expr| {
        let plain = inwards(there);
        let can_vanish = context.decide(&plain).is_none() && provisos::holds_almost_always(context, &plain);
        let rising = can_vanish.then(|| at_end(&core.derivative(parameter))).flatten().map(|slope| slope.above(0));
        let is_new =
            |rising: &Expr| context.decide(rising) != Some(false) && !provisos::implies(context, rising, &plain);
        match rising.filter(is_new).filter(|_| is_open && !plain.has_parameter()) {
            Some(rising) if context.decide(&rising) == Some(true) => Expr::boolean(true),
            Some(rising) => {
                Expr::or([Expr::and(provisos::tidied(context, &[plain])), provisos::balanced(context, &rising)])
            }
            None => plain,
        }
    };
    at_end(core).map(or_rising).or_else(|| Some(from_zero()?.above(0))).or_else(by_growth)
}

/// The score's sign at each end says whether the root is inside. If not, a closed end is the maximum, and an open end leaves none.
fn within_ends(stage: &Stage, pattern: &SignPattern, root: &Solution, steps: Vec<Step>) -> Option<Found> {
    let (context, parameter, core) = (stage.context, stage.parameter, &pattern.core);
    let mut found = Found::proved(Peak::Root(root.value.clone()), steps);
    let (mut reached, mut escapes, mut is_bracketed) = (Vec::new(), Vec::new(), true);
    for is_lower in [true, false] {
        let end = if is_lower { stage.region.domain.from() } else { stage.region.domain.to() };
        let by_score = points_inwards(stage, core, is_lower);
        is_bracketed &= by_score.is_some();
        let by_root = || if is_lower { root.value.above(&end) } else { root.value.below(&end) };
        let Some(is_inside) = by_score.or_else(|| (!end.is_infinite()).then(by_root)) else { continue };
        if stage.region.end(is_lower).is_none_or(|end| !end.closed) {
            escapes.extend((context.decide(&is_inside) != Some(true)).then_some(end));
            found.provisos.push(is_inside);
        } else if !provisos::holds_almost_always(context, &is_inside) {
            reached.push((end, is_lower, is_inside.complement()));
        }
    }
    // A score that changes sign has a root, so only what makes the formula undefined is left to ask.
    let is_division = |condition: &&Expr| matches!(condition.as_relation(), Some((_, Relation::NotEqual, _)));
    let needed: Vec<Expr> = root.conditions.iter().filter(|own| !is_bracketed || is_division(own)).cloned().collect();
    if stage.region.is_open() {
        found.provisos.extend(pattern.provisos.iter().cloned());
    }
    if !escapes.is_empty() && is_bracketed && pattern.provisos.is_empty() {
        let towards = escapes.iter().map(|end| Form::from(parameter).linked(Link::Tends, end));
        let words = "For other samples the likelihood keeps rising as {}, and has no maximum.";
        found.otherwise = Some(text!(words, Form::one_or(towards, Form::Or)));
    }
    if reached.is_empty() {
        // At a closed end a degenerate sample has a maximum that the formula may miss.
        found.otherwise = found.otherwise.filter(|_| stage.region.is_open() || needed.is_empty());
        found.provisos.extend(needed);
        return Some(found);
    }
    found.steps.push(Step::say("If the root lies beyond an end of the range, the likelihood is monotone on the range, and is largest at that end."));
    let is_always_real = root.conditions.iter().all(|condition| {
        condition.as_relation().is_some_and(|(left, _, right)| context.sign(&(left - right)).is_one_sided())
    }) && provisos::worth_stating(stage.problem, &provisos::tidied(context, &root.conditions))
        .is_empty();
    let has_one_varying_part =
        context.separate(core, &|part| part.has(parameter)).iter().filter(|(_, inner)| !inner.is_one()).count() == 1;
    found.otherwise = found.otherwise.filter(|_| needed.is_empty());
    found.peak = Peak::Point(if is_always_real && has_one_varying_part {
        found.provisos.extend(root.conditions.iter().cloned());
        reached.into_iter().fold(root.value.clone(), |value, (end, is_lower, _)| clamped(value, end, is_lower))
    } else {
        let at_ends = reached.into_iter().map(|(end, _, beyond)| (end, provisos::balanced(context, &beyond)));
        Expr::cases(at_ends.chain([(root.value.clone(), Expr::boolean(true))]))
    });
    Some(found)
}
