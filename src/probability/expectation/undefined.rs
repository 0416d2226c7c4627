//! Functions that have no value on part of the support, and so no mean.

use super::probability;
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
        let could_hold = event.has_data() && !event.has_parameter() && context.decide(event) != Some(false);
        could_hold && probability(model, block, event).is_some_and(|chance| context.sign(&chance.value).is_positive())
    };
    let event = events.into_iter().find(is_likely)?;
    let reason = "{} has no value where {}, and that has positive probability.";
    let step = Step::say(text!(reason, Form::random(of), Form::random(event)));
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
