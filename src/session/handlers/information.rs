//! `information`, `crlb`, `asymptotic` and `estimate`.

use crate::derivation::{Report, Step};
use crate::expr::{Expr, Symbol};
use crate::inference::{QuantityKind, information};
use crate::probability::integration::{Worked, proviso};
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Name, Node};
use crate::text;

pub fn information(request: &mut Request) -> Outcome<Report> {
    Ok(information::information(&*request.problem()?))
}

pub fn crlb(request: &mut Request) -> Outcome<Report> {
    Ok(information::crlb(&*request.problem()?))
}

pub fn asymptotic(request: &mut Request) -> Outcome<Report> {
    Ok(information::asymptotic(&*request.problem()?))
}

pub fn estimate(request: &mut Request, name: Option<&Name>, quantity: &Node) -> Outcome<Report> {
    let (problem, target) = (request.problem()?, request.target(quantity)?);
    if target.value.is_infinite() {
        return Err(Failure::new(
            quantity.span,
            text!("{} is infinite in this model, so it cannot be estimated", &target.form),
        ));
    }
    if target.value.free_block().is_some() {
        return Err(Failure::new(quantity.span, text!("{} differs from row to row with the covariates", &target.form))
            .with_help("write it at one value of each covariate, such as a `known` constant"));
    }
    // A formula stays as it was typed, since that is how its author thinks of it.
    let is_typed = target.steps.is_empty();
    let value = if is_typed { target.value.clone() } else { problem.context().simplify(&target.value) };
    let mut working = target.steps;
    if !is_typed && !target.is_one_operator {
        working.push(Step::show("", target.form).equals(&value).provided(proviso(&target.conditions)).unasserted());
    }
    let label = match name {
        Some(name) => {
            request.define(name, value.clone(), QuantityKind::Target)?;
            name.text.clone()
        }
        None => {
            let declared: Vec<Expr> = problem.context().facts().symbols().iter().map(Symbol::expr).collect();
            Symbol::fresh("phi", &declared.iter().collect::<Vec<_>>()).name().into()
        }
    };
    Ok(information::estimate(&problem, &label, Worked { value, steps: working, conditions: target.conditions }))
}
