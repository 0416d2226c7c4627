//! The mean and variance of one observation, quoted where its law is a standard one.

use super::law::{Law, Scaled, Standard};
use super::{Worked, is_closed};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Function};
use crate::probability::expectation;
use crate::probability::model::{Block, Model};
use crate::text;

const HIGHEST_QUOTED: i64 = 48;

pub fn row_mean(model: &Model, block: &Block, term: &Expr) -> Option<Worked> {
    let quoted = own_law(model, block, term).and_then(|law| {
        let mean = law.value(&law.standard.moments()?.0);
        Some(quote(model, term, &law, Form::expectation(term), &mean))
    });
    quoted.or_else(|| expectation::expectation(model, block, term))
}

/// The mean of a function of one row, where no working is wanted: a power of a standard variable needs no integral.
pub fn bare_row_mean(model: &Model, block: &Block, function: &Expr) -> Option<Worked> {
    let quoted = || {
        let order = function.exponent().as_i64().filter(|order| (1..=HIGHEST_QUOTED).contains(order))?;
        function.base().as_symbol()?;
        let value = Law::of_row(&model.context, block)?.named?.mean_of_power(order)?;
        Some(Worked { value: model.context.simplify(&value), steps: Vec::new(), conditions: Vec::new() })
    };
    quoted().or_else(|| expectation::expectation(model, block, function))
}

/// The variance, if the two are the same.
pub fn row_covariance(model: &Model, block: &Block, first: &Expr, second: &Expr) -> Option<Worked> {
    let quoted = (first == second).then(|| quoted_variance(model, block, first)).flatten();
    quoted.or_else(|| super::covariance(model, first, second))
}

fn quoted_variance(model: &Model, block: &Block, term: &Expr) -> Option<Worked> {
    let (law, mut steps) = match term.as_call(Function::Ind) {
        Some(_) => {
            let chance = expectation::expectation(model, block, term).filter(|chance| is_closed(&chance.value))?;
            (Standard::Binomial { trials: Expr::one(), chance: chance.value }.into(), chance.steps)
        }
        None => (own_law(model, block, term)?, Vec::new()),
    };
    let found = quote(model, term, &law, Form::variance(term), &law.standard.moments()?.1);
    steps.extend(found.steps);
    Some(Worked { steps, ..found })
}

/// The law of the variable itself, up to a shift.
fn own_law(model: &Model, block: &Block, term: &Expr) -> Option<Scaled> {
    term.as_symbol()?;
    Law::of_row(&model.context, block)?.named.filter(|law| law.scale.is_one())
}

fn quote(model: &Model, term: &Expr, law: &Scaled, shown: Form, moment: &Expr) -> Worked {
    let context = &model.context;
    let statement = law.standard.statement(context, &law.standardised(context, term));
    let value = if term.as_symbol().is_some() { context.simplify(moment) } else { moment.clone() };
    let step = Step::show(text!("Since {},", Form::row(statement)), Form::row(shown)).equals(Form::row(&value));
    Worked { value, steps: vec![step], conditions: Vec::new() }
}
