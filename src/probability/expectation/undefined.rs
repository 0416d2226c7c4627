//! Functions that have no mean, though a formula for one might be found.

use super::{bare_expectation, probability};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Function, Head};
use crate::probability::integration::Worked;
use crate::probability::model::{Block, Measure, Model};
use crate::text;

/// `undefined`, if `of` divides by zero, or takes the log or a root of a negative value, with positive probability.
pub(super) fn with_positive_chance(model: &Model, block: &Block, of: &Expr) -> Option<Worked> {
    // A condition may keep the function away from the values at fault.
    (!of.any(&Expr::is_condition)).then_some(())?;
    let (context, mut events) = (&model.context, Vec::new());
    faults(of, block.measure == Measure::Discrete, &mut events);
    let is_likely = |event: &Expr| {
        let is_seen = || context.points().iter().any(|point| point.holds(event) == Some(true));
        let could_hold =
            event.has_data() && (!event.has_parameter() || is_seen()) && context.decide(event) != Some(false);
        could_hold && probability(model, block, event).is_some_and(|chance| context.sign(&chance.value).is_positive())
    };
    let event = events.into_iter().find(is_likely)?;
    let reason = "{} has no value where {}, and that has positive probability.";
    let step = Step::say(text!(reason, Form::random(of), Form::random(event)));
    Some(Worked { value: Expr::undefined(), steps: vec![step], conditions: Vec::new() })
}

/// `undefined`, if `of` alternates in sign and the mean of its size is infinite.
pub(super) fn by_alternation(model: &Model, block: &Block, of: &Expr) -> Option<Worked> {
    let alternates = |factor: &Expr| {
        factor.exponent().has_data() && factor.base().as_number().is_some_and(|base| base.is_negative())
    };
    let (sign, rest) = of.split_factors(alternates);
    (!sign.is_one() && sign.factors().len() == 1).then_some(())?;
    let size = sign.base().negated().pow(sign.exponent()) * rest;
    bare_expectation(model, block, &size).filter(|mean| mean.value.is_infinite())?;
    // Signs that keep to one side, as those of (−1)^(2X) do, leave an infinite mean.
    let variable = block.variables.iter().find(|variable| sign.has(&variable.symbol))?;
    sign.exponent().derivative(&variable.symbol).as_i64().filter(|step| step % 2 != 0)?;
    let step =
        Step::say(text!("The terms alternate in sign, and {}.", Form::expectation(size).equals(Expr::infinity())));
    Some(Worked { value: Expr::undefined(), steps: vec![step], conditions: Vec::new() })
}

/// The events on which some part has no value. A single point counts only for a discrete variable.
fn faults(e: &Expr, is_discrete: bool, events: &mut Vec<Expr>) {
    match (e.head(), e.args()) {
        (Head::Call(Function::Log), [z]) => events.push(if is_discrete { z.at_most(0) } else { z.below(0) }),
        (Head::Pow, [z, power]) => {
            events.extend(power.as_number().filter(|power| !power.is_integer()).map(|_| z.below(0)));
            events.extend(power.as_number().filter(|power| is_discrete && power.is_negative()).map(|_| z.equals(0)));
        }
        _ => {}
    }
    e.args().iter().for_each(|part| faults(part, is_discrete, events));
}
