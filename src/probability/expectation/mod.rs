//! Expectations, probabilities and quantiles for one row of a block, with its covariates held fixed.
//!
//! What has no closed form stays an `integral` or a `series`. `None` is for a block with no distribution.

mod distribution;
mod gaps;
mod score;

pub use distribution::{cdf, probability, quantile, survival};
pub use gaps::remark_on_gaps;
pub use score::by_score;

use super::integration::{self, Worked};
use super::model::{Block, Measure, Model, Variable};
use crate::derivation::{Body, Form, Link, Step, Text};
use crate::expr::{Expr, Function};
use crate::text;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// The expectations that have been worked out for one model.
#[derive(Default)]
pub struct Memory {
    expectations: RefCell<FxHashMap<(u8, Expr), Worked>>,
    means: RefCell<FxHashMap<u8, Option<Rc<score::Means>>>>,
}

/// E[`of`], which is written in the block's own variables.
pub fn expectation(model: &Model, block: &Block, of: &Expr) -> Option<Worked> {
    let is_censoring = block.censoring.as_ref().is_some_and(|censoring| of.has(&censoring.indicator));
    if block.measure == Measure::None || is_censoring {
        return None;
    }
    if !block.variables.iter().any(|variable| of.has(&variable.symbol)) {
        return Some(Worked { value: of.clone(), steps: Vec::new(), conditions: Vec::new() });
    }
    let (memory, key) = (&model.expectations.expectations, (block.sample.block, of.clone()));
    if let Some(known) = memory.borrow().get(&key) {
        return Some(known.clone());
    }
    let worked = match of.as_call(Function::Ind) {
        Some([event]) => probability(model, block, event)?,
        _ => work_out(model, block, of),
    };
    if !model.context.budget().is_spent() {
        memory.borrow_mut().insert(key, worked.clone());
    }
    Some(worked)
}

fn work_out(model: &Model, block: &Block, of: &Expr) -> Worked {
    let name = Form::expectation(of);
    let mut worked = from_table(model, block, of, &name).unwrap_or_else(|| average(model, block, of, &name));
    if !integration::is_closed_form(&worked.value)
        && let Some(value) = by_score(model, block, of)
    {
        worked = Worked { steps: vec![score::step(model, block, &name, &value)], value, conditions: Vec::new() };
    }
    if let Some(last) = worked.steps.last_mut().filter(|last| last.condition.is_empty()) {
        last.condition = remark_on_gaps(&model.context, &worked.value).unwrap_or_default();
    }
    worked
}

/// Each value times its probability, for one variable with a few values.
fn from_table(model: &Model, block: &Block, of: &Expr, name: &Form) -> Option<Worked> {
    let [Variable { symbol, domain }] = &block.variables[..] else { return None };
    let members = domain.members().filter(|members| members.len() <= integration::MAX_SHOWN_TERMS)?;
    let (context, density) = (&model.context, restricted_density(block));
    let at = |member: &Expr| [of, &density].map(|factor| context.simplify(&factor.substitute(symbol, member)));
    let rows: Vec<[Expr; 2]> = members.iter().map(at).filter(|[_, chance]| !chance.is_zero()).collect();
    let value = context.simplify(&rows.iter().map(|[value, chance]| value * chance).sum());
    let products = rows.iter().map(|row| Form::Times(row.iter().map(Form::of).collect()));
    let step = Step::show("Weight each value by its probability.", name).equals(Form::sum_of(products)).equals(&value);
    (!value.is_fault() && !value.is_infinite()).then(|| Worked { value, steps: vec![step], conditions: Vec::new() })
}

/// The density, with the part of the support that no domain expresses.
fn restricted_density(block: &Block) -> Expr {
    &block.density * Expr::and(block.constraints.iter().cloned()).indicator()
}

/// The total of `of` times the density over each variable in turn, innermost first.
fn average(model: &Model, block: &Block, of: &Expr, name: &Form) -> Worked {
    let mut worked = Worked { value: of * restricted_density(block), steps: Vec::new(), conditions: Vec::new() };
    for (at, Variable { symbol, domain }) in block.variables.iter().enumerate().rev() {
        let found = integration::is_closed_form(&worked.value).then(|| integration::total(&model.context, &worked.value, symbol, domain));
        let Some(mut found) = found.flatten().filter(|found| found.conditions.iter().all(|condition| !condition.has_data())) else {
            let left = |body: Expr, variable: &Variable| integration::unevaluated(&body, &variable.symbol, &variable.domain);
            let value = block.variables[..=at].iter().rev().fold(worked.value, left);
            worked.steps.push(left_open(name, &value));
            return Worked { value, ..worked };
        };
        let is_last = at == 0 || found.value.is_infinite() || found.value.is_fault();
        for mut step in found.steps.drain(..) {
            if block.variables.len() > 1 {
                let verb = if domain.is_discrete() { "sum" } else { "integrate" };
                let turn = if at + 1 == block.variables.len() { "First" } else { "Then" };
                step.reason = text!("{} {} over {}.", turn, verb, symbol).then(if step.reason.is_empty() { "" } else { " " }).then(step.reason);
            }
            worked.steps.push(if is_last { headed(step, name) } else { step.detail() });
        }
        worked.conditions.extend(found.conditions);
        worked.value = found.value;
        if is_last {
            break;
        }
    }
    worked
}

fn left_open(name: &Form, value: &Expr) -> Step {
    Step::show("No closed form was found. This evaluates numerically as it stands.", name).equals(value)
}

/// The chain with the name of what it works out in front.
fn headed(mut step: Step, name: &Form) -> Step {
    if let Body::Chain(first, links) = &mut step.body {
        links.insert(0, (Link::EQUALS, std::mem::replace(first, name.clone())));
    }
    step
}

fn explained(reason: impl Into<Text>, step: Step) -> Step {
    let space = if step.reason.is_empty() { "" } else { " " };
    Step { reason: reason.into().then(space).then(&step.reason), ..step }
}
