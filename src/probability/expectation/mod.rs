//! Expectations, probabilities and quantiles for one row of a block, with its covariates held fixed.
//!
//! What has no closed form stays an `integral` or a `series`. `None` is for a block with no distribution,
//! or one with too many counts to sum over.

mod average;
mod counts;
mod distribution;
mod gaps;
mod quantile;
mod score;
mod undefined;

pub use distribution::probability;
pub use gaps::{gap_places, remark_on_gaps, with_limits};
pub use quantile::quantile;
pub use score::by_score;

use super::family::Split;
use super::integration::{self, Worked};
use super::model::{Block, Measure, Model, Variable};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Function};
use average::{average, concluded};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

/// A sum over more variables than this, one inside another, takes long even to write down.
const MAX_NESTED: usize = 16;

/// What has been worked out about each block of one model, by the block's number.
#[derive(Default)]
pub struct Memory {
    expectations: Table<(u8, Expr), Option<Worked>>,
    splits: Table<u8, Rc<Split>>,
    means: Table<u8, Option<Rc<score::Means>>>,
    cells: Table<u8, Option<Rc<counts::Cells>>>,
    /// By the number of variables that are kept.
    marginals: Table<(u8, usize), Option<Worked>>,
}

type Table<K, V> = RefCell<FxHashMap<K, V>>;

impl Model {
    /// The exponential-family split of one row of the block.
    pub fn split(&self, block: &Block) -> Rc<Split> {
        self.remembered(&self.expectations.splits, block.sample.block, || Rc::new(Split::of(&self.context, block)))
    }

    /// What was found on a spent budget is not kept, since more budget could find more.
    fn remembered<K: Hash + Eq, V: Clone>(&self, table: &Table<K, V>, key: K, work: impl FnOnce() -> V) -> V {
        let known = table.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = work();
            if !self.context.budget().is_spent() {
                table.borrow_mut().insert(key, value.clone());
            }
            value
        })
    }
}

/// `E[of]`, which is written in the block's own variables.
pub fn expectation(model: &Model, block: &Block, of: &Expr) -> Option<Worked> {
    let worked = bare_expectation(model, block, of)?;
    let is_concluded = worked.value == *of || of.as_call(Function::Ind).is_some();
    Some(if is_concluded { worked } else { concluded(&model.context, &Form::expectation(of), worked) })
}

/// The same without the remark on a value that has no closed form, which takes a quadrature.
pub fn bare_expectation(model: &Model, block: &Block, of: &Expr) -> Option<Worked> {
    let is_censoring = block.censoring.as_ref().is_some_and(|censoring| of.has(&censoring.indicator));
    if block.measure == Measure::None || is_censoring {
        return None;
    }
    if !block.variables.iter().any(|variable| of.has(&variable.symbol)) {
        return Some(Worked { value: of.clone(), steps: Vec::new(), conditions: Vec::new() });
    }
    if let Some([event]) = of.as_call(Function::Ind) {
        return probability(model, block, event);
    }
    let key = (block.sample.block, of.clone());
    model.remembered(&model.expectations.expectations, key, || work_out(model, block, of))
}

/// `E[of]` as the integral or the series that defines it.
pub fn defining_total(block: &Block, of: &Expr) -> Expr {
    let total = |body: Expr, variable: &Variable| integration::unevaluated(&body, &variable.symbol, &variable.domain);
    block.variables.iter().rev().fold(of * restricted_density(block), total)
}

fn work_out(model: &Model, block: &Block, of: &Expr) -> Option<Worked> {
    let name = Form::expectation(of);
    if let Some(undefined) =
        undefined::with_positive_chance(model, block, of).or_else(|| undefined::by_alternation(model, block, of))
    {
        return Some(undefined);
    }

    let mut worked = squared_sign(block, of, &name)
        .or_else(|| from_table(model, block, of, &name))
        .or_else(|| counts::moment(model, block, of, &name))
        .or_else(|| average(model, block, of, &name))?;
    if !integration::is_closed_form(&worked.value)
        && let Some(value) = by_score(model, block, of)
    {
        worked = Worked { steps: vec![score::step(model, block, &name, &value)], value, conditions: Vec::new() };
    }
    Some(worked)
}

/// The mean of sign(x − c)².
fn squared_sign(block: &Block, of: &Expr, name: &Form) -> Option<Worked> {
    let ([variable], [line]) = (&block.variables[..], of.base().as_call(Function::Sign)?) else { return None };
    let is_line = line.derivative(&variable.symbol).as_number().is_some_and(|slope| !slope.is_zero());
    (block.measure == Measure::Continuous && is_line && of.exponent() == Expr::int(2)).then_some(())?;
    let step = Step::show("A sign is ±1, except at one point that has no probability.", name).equals(1);
    Some(Worked { value: Expr::one(), steps: vec![step], conditions: Vec::new() })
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
    integration::is_finite(&value).then(|| Worked { value, steps: vec![step], conditions: Vec::new() })
}

/// The density, with the part of the support that no domain expresses.
fn restricted_density(block: &Block) -> Expr {
    &block.density * Expr::and(block.constraints.iter().cloned()).indicator()
}
