//! Probabilities and distribution functions.

use super::average::{average, concluded, headed, restate};
use super::restricted_density;
use crate::algebra::Context;
use crate::derivation::{Form, Step};
use crate::expr::{Bound, Domain, Expr, Head, Relation, Symbol};
use crate::probability::integration::{self, Worked};
use crate::probability::model::{Block, Measure, Model, Variable};
use crate::text;

pub fn probability(model: &Model, block: &Block, event: &Expr) -> Option<Worked> {
    let is_censoring = block.censoring.as_ref().is_some_and(|censoring| event.has(&censoring.indicator));
    (block.measure != Measure::None && !is_censoring).then_some(())?;
    let name = Form::probability(event);
    let work = || {
        at_a_point(model, block, event, &name)
            .or_else(|| from_typed_cdf(model, block, event, &name))
            .or_else(|| average(model, block, &event.indicator(), &name))
    };
    let worked = model.remembered(&model.expectations.expectations, (block.sample.block, event.indicator()), work)?;
    Some(concluded(&model.context, &name, worked))
}

/// P(X = k) is the mass function at k.
fn at_a_point(model: &Model, block: &Block, event: &Expr, name: &Form) -> Option<Worked> {
    let ([Variable { symbol, domain }], (left, Relation::Equal, point)) = (&block.variables[..], event.as_relation()?)
    else {
        return None;
    };
    (left.as_symbol() == Some(symbol) && !point.has(symbol)).then_some(())?;
    let context = &model.context;
    let is_whole = domain.listed.is_none() && context.facts().is_whole(point);
    let is_member = context.decide(&if is_whole { domain.between_ends(point) } else { domain.contains(point) });
    let (value, step) = match is_member {
        _ if block.measure == Measure::Continuous => {
            (Expr::zero(), Step::show("A continuous variable gives no single value any probability.", name))
        }
        Some(false) => (Expr::zero(), Step::show(text!("{} is outside the support.", point), name)),
        Some(true) => {
            let value = restricted_density(block).substitute(symbol, point);
            let step = Step::show(text!("Put {} in the mass function.", Form::from(symbol).equals(point)), name);
            let is_table = block.density.any(&|e| *e.head() == Head::Cases) || !block.constraints.is_empty();
            let written = block.written.renamed(&|own| (own == symbol).then(|| Form::of(point)));
            let written =
                if is_table || written.lower().is_none_or(|e| e.has(symbol)) { Form::from(&value) } else { written };
            (context.simplify(&value), step.equals(written))
        }
        None => return None,
    };
    Some(Worked { steps: vec![step.equals(&value)], value, conditions: Vec::new() })
}

/// F(b) − F(a), for a continuous model that was given by F, and ends that lie inside its support.
fn from_typed_cdf(model: &Model, block: &Block, event: &Expr, name: &Form) -> Option<Worked> {
    let (context, cdf, [Variable { symbol, domain }]) = (&model.context, block.cdf.as_ref()?, &block.variables[..])
    else {
        return None;
    };
    (block.measure == Measure::Continuous && block.constraints.is_empty()).then_some(())?;
    let range = context
        .solve_condition(event, symbol)
        .filter(|range| context.decide(&range.from().at_most(range.to())) == Some(true))?;
    let at = |end: Expr, own: Expr, level: i64| match end == own {
        true => Some((Form::from(level), Expr::int(level))),
        false => (context.decide(&domain.between_ends(&end)) == Some(true))
            .then(|| (Form::label("F").at([&end]), cdf.substitute(symbol, &end))),
    };
    let (upper, lower) = (at(range.to(), domain.to(), 1)?, at(range.from(), domain.from(), 0)?);
    let value = context.simplify(&(upper.1 - &lower.1));
    let difference = Form::sum_of([upper.0].into_iter().chain((!lower.1.is_zero()).then(|| lower.0.negative())));
    let step = Step::show("Read it from the distribution function.", name).equals(difference).equals(&value);
    (!value.is_fault()).then(|| Worked { value, steps: vec![step], conditions: Vec::new() })
}

/// F(x) for a block of one variable, inside the support.
pub(super) fn distribution_function(
    context: &Context,
    block: &Block,
    Variable { symbol, domain }: &Variable,
) -> Worked {
    let name = Form::label("F").at([symbol]);
    if let Some(typed) = &block.cdf {
        return Worked { value: typed.clone(), steps: Vec::new(), conditions: Vec::new() };
    }
    let inner = Symbol::fresh("t", &[&block.density, &symbol.expr(), &domain.from(), &domain.to()]);
    let density = restricted_density(block).substitute(symbol, &inner.expr());
    let (body, part) = match domain.listed {
        Some(_) => (density * inner.expr().at_most(symbol).indicator(), domain.clone()),
        None => (density, Domain { upper: Bound::closed(symbol), ..domain.clone() }),
    };
    let Some(mut found) = integration::total(context, &body, &inner, &part) else {
        let value = integration::unevaluated(&body, &inner, &part);
        return Worked { steps: vec![Step::show("", name).equals(&value)], value, conditions: Vec::new() };
    };
    found.steps.iter_mut().for_each(|step| restate(step, block, symbol, &Expr::one()));
    Worked { steps: found.steps.into_iter().map(|step| headed(step, &name)).collect(), ..found }
}
