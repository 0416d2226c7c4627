//! Probabilities and distribution functions.

use super::average::{average, headed, restate};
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
    let work =
        || at_a_point(model, block, event, &name).unwrap_or_else(|| average(model, block, &event.indicator(), &name));
    Some(model.remembered(&model.expectations.expectations, (block.sample.block, event.indicator()), work))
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

/// F(x) for a block of one variable, inside the support.
pub(super) fn distribution_function(
    context: &Context,
    block: &Block,
    Variable { symbol, domain }: &Variable,
) -> Worked {
    let name = Form::label("F").at([symbol]);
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
