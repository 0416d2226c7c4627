//! The working from the score to its roots.

use super::equation;
use super::stage::Stage;
use crate::algebra::{Context, Solution, reading_cost, with_signs_settled};
use crate::derivation::{Claim, Form, Step};
use crate::expr::{Expr, Function};
use crate::inference::likelihood::{termwise, tidy};
use crate::text;

/// A longer line would hide the argument that it is part of.
pub(super) fn is_short(e: &Expr) -> bool {
    reading_cost(e) < 400
}

/// Working keeps its sums and its terms, unless the simplest form is a good deal shorter.
pub(super) fn if_much_shorter(context: &Context, e: Expr) -> Expr {
    Some(context.simplify(&e)).filter(|short| 4 * reading_cost(short) < 3 * reading_cost(&e)).unwrap_or(e)
}

/// `core` has the sign of the score.
pub(super) fn steps(stage: &Stage, core: &Expr, roots: &[&Solution]) -> Vec<Step> {
    let mut steps: Vec<Step> = prepared_score(stage, core).into_iter().collect();
    let reason = if steps.is_empty() { "Set the score to zero." } else { "Set this to zero." };
    let mut step = Step::show(reason, stage.label(1).equals(0));
    let has_lambert = roots.iter().any(|root| root.value.any(&|part| part.as_call(Function::LambertW).is_some()));
    let separated = has_lambert.then(|| equation::separated_form(stage.problem, stage.context, stage.score)).flatten();
    let (rearranged, quotient) = separated.map_or_else(|| rearranged(stage, core), |form| (Some(form), None));
    if let Some(equation) = rearranged {
        step = step.iff(equation);
    }
    let solved = match quotient.filter(|quotient| roots.iter().all(|root| root.value != *quotient)) {
        Some(quotient) => Form::from(stage.parameter).equals(quotient),
        None => Form::from(stage.parameter),
    };
    step = step.iff(Form::one_or(roots.iter().map(|root| solved.clone().equals(&root.value)), Form::Or));
    if roots.iter().all(|root| root.conditions.is_empty()) {
        let is_a_root = |root: &&Solution| Claim::Equal(core.substitute(stage.parameter, &root.value), Expr::zero());
        step.claims.extend(roots.iter().map(is_a_root));
    }
    steps.push(step);
    if has_lambert {
        let w = || Form::label("W").at([Form::label("z")]);
        let definition = Form::Product(vec![w(), Form::Exp(Box::new(w()))]).equals(Form::label("z"));
        steps.push(Step::say(text!("Here {} is Lambert's function, for which {}.", Form::label("W"), definition)));
    }
    steps
}

pub(super) fn no_maximum_at(root: &Solution) -> Step {
    Step::say(text!(
        "At {} the score does not pass from positive to negative, so that root is no maximum.",
        &root.value
    ))
}

/// A profile's score, which has not been shown before, or the score over one denominator.
fn prepared_score(stage: &Stage, core: &Expr) -> Option<Step> {
    let context = stage.context;
    if stage.is_profile {
        let shown = Some(if_much_shorter(context, tidy(context, stage.score))).filter(is_short)?;
        let claim = Claim::Derivative { of: stage.objective.clone(), by: stage.parameter.clone(), is: shown.clone() };
        return Some(Step::show("", stage.label(1)).equals(termwise(&shown)).claiming(claim));
    }
    let factored = context.factor(stage.score);
    let is_bracket_below = |factor: &Expr| factor.base().is_sum() && factor.exponent().looks_negative();
    (factored.factors().iter().any(is_bracket_below) && stage.score.is_sum() && is_short(&factored)).then(|| {
        Step::show("Put the score over one denominator.", stage.label(1).meaning(stage.score))
            .equals(core * context.factor(&(stage.score / core)))
    })
}

/// The equation with its terms collected, and for a linear one its root as the plain quotient.
fn rearranged(stage: &Stage, core: &Expr) -> (Option<Form>, Option<Expr>) {
    let context = stage.context;
    let parts = context.separate(core, &|part| part.has(stage.parameter));
    match &parts[..] {
        _ if !is_short(core) => (None, None),
        [] | [_] => (None, None),
        [(constant, one), (slope, inner)] if one.is_one() => {
            let sign = context.sign(slope);
            let flip = if sign.is_nonpositive() || !sign.is_one_sided() && slope.looks_negative() { -1 } else { 1 };
            let [left, right] =
                [slope * flip, constant * -flip].map(|e| if_much_shorter(context, with_signs_settled(&e)));
            let is_plain = inner.as_symbol().is_some();
            let equation = (!left.is_one() || !is_plain).then(|| Form::from(&left * inner).equals(&right));
            (
                equation,
                Some(right / left).filter(|quotient| is_plain && !stage.is_profile && reading_cost(quotient) < 80),
            )
        }
        [.., (last, _)] => {
            let flip = if last.looks_negative() { -1 } else { 1 };
            let terms = parts.iter().rev().map(|(weight, inner)| with_signs_settled(&(weight * flip)) * inner);
            (Some(Form::sum_of(terms).equals(0)), None)
        }
    }
}
