//! The total of a function times the density, over each variable in turn.

use super::{MAX_NESTED, restricted_density};
use crate::algebra::Context;
use crate::derivation::{Body, Form, Link, Step, Text};
use crate::expr::{Expr, Function, Head, Symbol};
use crate::probability::integration::{self, Worked, has_switch, is_closed_form, is_finite};
use crate::probability::model::{Block, Measure, Model, Variable};
use crate::text;

/// The innermost variable goes first. Those that `of` does not need go once for all questions, in a marginal density.
pub(super) fn average(model: &Model, block: &Block, of: &Expr, name: &Form) -> Option<Worked> {
    (block.variables.len() <= MAX_NESTED || block.measure != Measure::Discrete).then_some(())?;
    let needed = block.variables.iter().rposition(|variable| of.has(&variable.symbol)).map_or(1, |last| last + 1);
    let (count, mut worked) = match marginal(model, block, needed) {
        Some(marginal) => (needed, marginal),
        None => (block.variables.len(), joint(block)),
    };
    worked.value = worked.value * of;
    for (at, Variable { symbol, domain }) in block.variables[..count].iter().enumerate().rev() {
        let Some(found) = over_one(model, block, at, &worked.value) else {
            let left =
                |body: Expr, variable: &Variable| integration::unevaluated(&body, &variable.symbol, &variable.domain);
            return Some(Worked { value: block.variables[..=at].iter().rev().fold(worked.value, left), ..worked });
        };
        let is_last = at == 0 || !is_finite(&found.value);
        for mut step in found.steps {
            if block.variables.len() == 1 && domain.listed.is_none() {
                restate(&mut step, block, symbol, of);
            }
            worked.steps.push(if is_last { headed(step, name) } else { step.detail() });
        }
        worked.conditions.extend(found.conditions);
        worked.value = found.value;
        if is_last {
            break;
        }
    }
    Some(worked)
}

fn joint(block: &Block) -> Worked {
    Worked { value: restricted_density(block), steps: Vec::new(), conditions: Vec::new() }
}

/// The density of the first `count` variables, if it is found in closed form.
fn marginal(model: &Model, block: &Block, count: usize) -> Option<Worked> {
    if count >= block.variables.len() {
        return Some(joint(block));
    }
    model.remembered(&model.expectations.marginals, (block.sample.block, count), || {
        let wider = marginal(model, block, count + 1)?;
        let found = over_one(model, block, count, &wider.value).filter(|found| found.conditions.is_empty())?;
        let name = Form::label(&block.name).at(block.variables[..count].iter().map(|variable| &variable.symbol));
        let steps = wider.steps.into_iter().chain(found.steps.into_iter().map(|step| headed(step, &name).detail()));
        Some(Worked { steps: steps.collect(), ..found })
    })
}

/// The total over the variable at this place. Where it converges may not depend on the outer variables.
fn over_one(model: &Model, block: &Block, at: usize, body: &Expr) -> Option<Worked> {
    let Variable { symbol, domain } = &block.variables[at];
    let mut found = is_closed_form(&body.split_factors(|factor| factor.has(symbol)).0)
        .then(|| integration::total(&model.context, body, symbol, domain))??;
    if block.variables.len() > 1 {
        let only = domain.members().filter(|members| members.len() == 1);
        for step in &mut found.steps {
            let reason = std::mem::take(&mut step.reason);
            step.reason = match (&only, domain.is_discrete()) {
                (Some(only), _) => text!("Put {}.", Form::from(symbol).equals(&only[0])),
                (_, true) => followed(text!("Sum over {}.", symbol), reason),
                (_, false) => followed(text!("Integrate over {}.", symbol), reason),
            };
        }
    }
    found.conditions.iter().all(|condition| !condition.has_data()).then_some(found)
}

/// Writes the first integrand of the chain as the function times the density, as the model has it.
pub(super) fn restate(step: &mut Step, block: &Block, symbol: &Symbol, of: &Expr) {
    let Body::Chain(Form::Integral(parts) | Form::Series(parts), _) = &mut step.body else { return };
    let is_event = of.is_one() || of.as_call(Function::Ind).is_some();
    if has_switch(&restricted_density(block), symbol) && !block.density.any(&|e| e.as_call(Function::Abs).is_some()) {
        return;
    }
    let in_variable = |form: &Form| form.renamed(&|own| (own == symbol).then(|| parts[1].clone()));
    let shown = if is_event {
        in_variable(&block.written)
    } else {
        Form::Times(vec![in_variable(&of.into()), in_variable(&block.written)])
    };
    // A range that was split has another integrand.
    let is_same = |stated: Expr| parts[0].lower().is_some_and(|body| body == stated);
    let variable = parts[1].lower();
    let stated = variable.map(|variable| {
        (if is_event { block.density.clone() } else { of * &block.density }).substitute(symbol, &variable)
    });
    if stated.is_some_and(is_same) && shown.lower().is_some_and(|shown| !shown.has(symbol)) {
        parts[0] = shown;
    }
}

/// With a last step that says so, if the value is still an integral or a series.
pub(super) fn concluded(context: &Context, name: &Form, mut worked: Worked) -> Worked {
    let is_total = |e: &Expr| matches!(e.head(), Head::Integral | Head::Series);
    let is_worked_out =
        worked.steps.last().is_some_and(|step| matches!(&step.body, Body::Chain(first, _) if first == name));
    if is_closed_form(&worked.value) || is_worked_out {
        return worked;
    }
    // Only a single quadrature is quick enough to show that it converges.
    let is_quick = worked.value.find_all(&is_total).iter().all(|total| is_closed_form(&total.args()[0]));
    let converges = is_quick && context.points().iter().take(2).any(|point| point.value(&worked.value).is_finite());
    let reason = match converges {
        true => "No closed form was found. Where it converges, this evaluates numerically as it stands.",
        false => "No closed form was found, and whether this converges was not decided.",
    };
    worked.steps.push(Step::show(reason, name).equals(&worked.value));
    worked
}

/// The chain with the name of what it works out in front.
pub(super) fn headed(mut step: Step, name: &Form) -> Step {
    if let Body::Chain(first, links) = &mut step.body {
        links.insert(0, (Link::EQUALS, std::mem::replace(first, name.clone())));
    }
    step
}

/// Two sentences, of which the second may be empty.
pub(super) fn followed(first: impl Into<Text>, second: Text) -> Text {
    if second.is_empty() { first.into() } else { first.into().then(" ").then(second) }
}
