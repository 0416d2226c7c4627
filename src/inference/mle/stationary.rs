//! A root of the score, and the argument that it is the maximum.

use super::provisos;
use super::stage::{Found, Peak, SignPattern, Stage};
use crate::algebra::{Context, Side, Sign, Solution, reading_cost, with_signs_settled};
use crate::derivation::{Claim, Form, Link, Step, Text};
use crate::expr::{Expr, Function, Relation};
use crate::inference::likelihood::{termwise, tidy};
use crate::probability::model::Measure;
use crate::text;

pub(super) fn search(stage: &Stage, pattern: &SignPattern) -> Option<Found> {
    let (context, parameter, core) = (stage.context(), stage.parameter, &pattern.core);
    if !core.has(parameter) || !context.is_continuous(core, parameter) {
        return None;
    }
    let roots = context.all_roots(core, parameter)?;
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
    let [root] = peaks[..] else { return None };
    let mut steps = solving(stage, core, &inside);
    steps.extend(
        outside
            .iter()
            .map(|other| Step::say(text!("The equation's other root, {}, lies outside the space.", &other.value))),
    );
    steps.extend(troughs.iter().map(|other| {
        Step::say(text!(
            "At {} the score does not pass from positive to negative, so that root is no maximum.",
            &other.value
        ))
    }));
    let by_sign =
        || (troughs.is_empty() && slope_at(root).is_nonpositive()).then(|| by_sign_change(stage, &root.value));
    let argument = by_concavity(stage).or_else(by_sign).or_else(|| by_exponential_family(stage));
    let mut provisos: Vec<Expr> = pattern.provisos.iter().chain(&root.conditions).cloned().collect();
    let Some(argument) = argument else {
        (stage.region.is_open() && slope_at(root).is_nonpositive()).then_some(())?;
        steps.push(Step::say(
            "This root is the only local maximum, so it is the maximum if there is one; that there is was not proved.",
        ));
        provisos.push(stage.region.domain.between_ends(&root.value));
        return Some(Found { peak: Peak::Root(root.value.clone()), provisos, steps, is_proved: false });
    };
    steps.push(argument);
    let peak = within_ends(stage, core, root, &mut provisos, &mut steps)?;
    Some(Found { peak, provisos, steps, is_proved: true })
}

/// Working keeps its sums and its terms, unless the simplest form is a good deal shorter.
fn if_much_shorter(context: &Context, e: Expr) -> Expr {
    Some(context.simplify(&e)).filter(|short| 4 * reading_cost(short) < 3 * reading_cost(&e)).unwrap_or(e)
}

/// From the score to its roots.
fn solving(stage: &Stage, core: &Expr, roots: &[&Solution]) -> Vec<Step> {
    let (context, parameter) = (stage.context(), stage.parameter);
    let mut steps = Vec::new();
    let factored = context.factor(stage.score);
    let has_bracket_below =
        factored.factors().iter().any(|factor| factor.base().is_sum() && factor.exponent().looks_negative());
    let is_short = |e: &Expr| reading_cost(e) < 260;
    if stage.is_profile {
        let shown = if_much_shorter(context, tidy(context, stage.score));
        steps.extend(is_short(&shown).then(|| {
            Step::show("", stage.label(1)).equals(shown).claiming(Claim::Derivative {
                of: stage.objective.clone(),
                by: parameter.clone(),
                is: stage.score.clone(),
            })
        }));
    } else if has_bracket_below && stage.score.is_sum() && is_short(&factored) {
        let over_one = core * context.factor(&(stage.score / core));
        steps.push(
            Step::show("Put the score over one denominator.", stage.label(1).meaning(stage.score))
                .equals(over_one)
                .detail(),
        );
    }
    let mut step = Step::show(
        if stage.is_profile { "Set this to zero." } else { "Set the score to zero." },
        stage.label(1).equals(0),
    );
    let shorter = |e: Expr| if_much_shorter(context, e);
    let parts = context.separate(core, &|part| part.has(parameter));
    let mut solved = Form::from(parameter);
    match &parts[..] {
        _ if !is_short(core) || stage.is_profile => {}
        [(constant, one), (slope, inner)] if one.is_one() => {
            let flip = if context.sign(slope).is_nonpositive()
                || !context.sign(slope).is_one_sided() && slope.looks_negative()
            {
                -1
            } else {
                1
            };
            let (left, right) =
                (shorter(with_signs_settled(&(slope * flip))), shorter(with_signs_settled(&(constant * -flip))));
            if !left.is_one() || inner.as_symbol().is_none() {
                step = step.iff(Form::from(&left * inner).equals(&right));
            }
            let quotient = right / left;
            if inner.as_symbol().is_some()
                && roots.iter().all(|root| root.value != quotient)
                && reading_cost(&quotient) < 80
            {
                solved = solved.equals(quotient);
            }
        }
        [_] => {}
        _ => {
            let flip = if parts.last().is_some_and(|(weight, _)| weight.looks_negative()) { -1 } else { 1 };
            step = step.iff(
                Form::sum_of(parts.iter().rev().map(|(weight, inner)| with_signs_settled(&(weight * flip)) * inner))
                    .equals(0),
            );
        }
    }
    step = step.iff(Form::one_or(roots.iter().map(|root| solved.clone().equals(&root.value)), Form::Or));
    step.claims.extend(
        roots
            .iter()
            .map(|root| Claim::Equal(core.substitute(parameter, &root.value), Expr::zero()))
            .filter(|_| roots.iter().all(|root| root.conditions.is_empty())),
    );
    steps.push(step);
    steps
}

/// A reason that holds without knowing the root: ℓ rises, then falls, so a root of the score is the only one, and the maximum.
pub(super) fn single_peak(stage: &Stage) -> Option<Step> {
    by_concavity(stage).or_else(|| by_exponential_family(stage))
}

fn by_concavity(stage: &Stage) -> Option<Step> {
    let (context, parameter) = (stage.context(), stage.parameter);
    let position = stage.problem.model.parameters.iter().position(|own| own == parameter)?;
    let second = if stage.is_profile {
        context.expand(stage.score).derivative(parameter)
    } else {
        stage.problem.hessian().0[position][position].clone()
    };
    let sign = Some(context.sign(&second))
        .filter(|sign| sign.is_nonpositive() && !sign.is_zero() && context.is_continuous(stage.score, parameter))?;
    let second = if stage.is_profile { if_much_shorter(context, tidy(context, &second)) } else { second };
    // It may vanish for a degenerate sample, such as counts that are all 0.
    let pattern = (sign != Sign::NEGATIVE).then(|| stage.sign_pattern(&second));
    let unless = pattern.iter().flat_map(|pattern| provisos::tidied(context, &pattern.provisos)).collect::<Vec<_>>();
    let is_strict =
        sign == Sign::NEGATIVE || unless.len() == 1 && context.assuming(&unless[0]).sign(&second).is_negative();
    let (words, relation) =
        if is_strict { ("negative", Relation::Less) } else { ("never positive", Relation::LessEqual) };
    let shown = if reading_cost(&second) < 200 { stage.label(2).equals(termwise(&second)) } else { stage.label(2) };
    let reason = text!(
        "The second derivative is {}, so the curve is concave in {}, and a root of the score is its maximum.",
        words,
        parameter
    );
    let step = Step::lines(reason, [shown.linked(Link::Is(relation), 0)])
        .claiming(Claim::Implies(Expr::boolean(true), second.at_most(0)));
    Some(if is_strict && sign != Sign::NEGATIVE { step.provided(text!("when {}", &unless[0])) } else { step })
}

/// The score is η′(θ)(T − E[T]), and E[T] moves the way that η does, since its slope is η′(θ) Var T.
fn by_exponential_family(stage: &Stage) -> Option<Step> {
    let (context, model) = (stage.context(), &stage.problem.model);
    let is_plain = model.blocks.iter().all(|block| block.measure != Measure::None && block.censoring.is_none());
    (is_plain && model.parameters.len() == 1 && stage.problem.likelihood().support.is_empty()).then_some(())?;
    let weight = super::equations::weight_of_statistic(context, stage.score)?;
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
    let there = stage.context().simplify(&stage.score.derivative(stage.parameter).substitute(stage.parameter, root));
    let sign = stage.context().sign(&there);
    if stage.problem.model.parameters.len() > 1 || reading_cost(&there) > 120 || !sign.is_nonpositive() {
        return Step::say(reason);
    }
    let label = Form::primed("ell", 2).at([Form::hat(stage.parameter)]);
    Step::lines(
        reason.then(" The second derivative there agrees."),
        [label.equals(there).linked(Link::Is(Relation::Less), 0)],
    )
}

/// The score's sign at each end says whether the root is inside. If not, a closed end is the maximum, and an open end leaves none.
fn within_ends(
    stage: &Stage,
    core: &Expr,
    root: &Solution,
    provisos: &mut Vec<Expr>,
    steps: &mut Vec<Step>,
) -> Option<Peak> {
    let (context, parameter) = (stage.context(), stage.parameter);
    let mut reached = Vec::new();
    for is_lower in [true, false] {
        let Some(end) = stage.region.end(is_lower) else {
            let (far, side) = if is_lower { (-Expr::infinity(), Side::Above) } else { (Expr::infinity(), Side::Below) };
            let leading = context.leading_term(core, parameter, &far, side).map(|leading| leading.coefficient);
            provisos.extend(leading.map(|leading| if is_lower { leading.above(0) } else { leading.below(0) }));
            continue;
        };
        let at_end = |e: &Expr| {
            context
                .limit(e, parameter, &end.value, if is_lower { Side::Above } else { Side::Below })
                .filter(|there| !context.is_zero(there))
        };
        // Where the score starts from 0, its slope there gives its sign nearby.
        let from_zero =
            || context.is_zero(&core.substitute(parameter, &end.value)).then(|| at_end(&core.derivative(parameter)))?;
        let is_inside = match at_end(core)
            .map(|there| if is_lower { there.above(0) } else { there.below(0) })
            .or_else(|| Some(from_zero()?.above(0)))
        {
            Some(condition) => condition,
            None if is_lower => root.value.above(&end.value),
            None => root.value.below(&end.value),
        };
        let is_never_beyond = provisos::holds_almost_always(context, &is_inside);
        match end.closed {
            true if is_never_beyond => {}
            true => reached.push((end.value.clone(), is_lower, is_inside.complement())),
            false => provisos.push(is_inside),
        }
    }
    if stage.region.domain.ends().any(|end| end.closed) {
        // At a closed end a degenerate sample has a maximum too, so only what makes the formula undefined is left out.
        provisos.retain(|proviso| {
            root.conditions.contains(proviso) || proviso.as_relation().is_none_or(|(_, is, _)| is != Relation::NotEqual)
        });
    }
    if reached.is_empty() {
        return Some(Peak::Root(root.value.clone()));
    }
    steps.push(Step::say("If the root lies beyond an end of the range, the likelihood is monotone on the range, and is largest at that end."));
    let is_always_real = root.conditions.iter().all(|condition| {
        condition.as_relation().is_some_and(|(left, _, right)| context.sign(&(left - right)).is_one_sided())
    });
    let has_one_varying_part =
        context.separate(core, &|part| part.has(parameter)).iter().filter(|(_, inner)| !inner.is_one()).count() == 1;
    if is_always_real && has_one_varying_part {
        let clamp = |value: Expr, (end, is_lower, _): (Expr, bool, Expr)| {
            Expr::call(if is_lower { Function::Max } else { Function::Min }, vec![value, end])
        };
        return Some(Peak::Point(reached.into_iter().fold(root.value.clone(), clamp)));
    }
    provisos.retain(|proviso| !root.conditions.contains(proviso));
    let at_ends = reached.into_iter().map(|(end, _, beyond)| (end, provisos::balanced(context, &beyond)));
    Some(Peak::Point(Expr::cases(at_ends.chain([(root.value.clone(), Expr::boolean(true))]))))
}
