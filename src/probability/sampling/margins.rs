//! The laws of single variables, and of linear functions, in a row of several.

use super::law::Law;
use super::statistic::aggregates;
use super::{fresh_in, is_closed};
use crate::algebra::Context;
use crate::expr::{Domain, Expr, Symbol};
use crate::probability::integration;
use crate::probability::model::{Block, Model, Variable};

/// A block for each variable that the values use, with its marginal density. `None` if the variables depend on each
/// other, or meet in one aggregate.
pub fn margins(model: &Model, block: &Block, values: &[Expr]) -> Option<Vec<Block>> {
    let used_in = |values: &[Expr]| -> Vec<&Variable> {
        let symbols: Vec<Symbol> = values.iter().flat_map(Expr::symbols).filter(Symbol::is_data).collect();
        let is_used = |variable: &&Variable| symbols.iter().any(|symbol| symbol.name() == variable.symbol.name());
        block.variables.iter().filter(is_used).collect()
    };
    let is_mixed = |atom: &Expr| used_in(std::slice::from_ref(atom)).len() > 1;
    if block.censoring.is_some() || aggregates(values).iter().any(is_mixed) {
        return None;
    }
    let used = used_in(values);
    let margins: Vec<Block> = used.iter().map(|variable| margin(model, block, variable)).collect::<Option<_>>()?;
    let product = || margins.iter().map(|margin| margin.density.clone()).product();
    (margins.len() < 2 || model.context.are_equal(&product(), &block.density)).then_some(margins)
}

/// The law of a linear function of a row of two variables that each range over the whole line.
pub fn law_of_combination(context: &Context, block: &Block, function: &Expr) -> Option<Law> {
    let [first, second] = block.variables.as_slice() else { return None };
    let is_free = |variable: &Variable| variable.domain == Domain::default();
    (is_free(first) && is_free(second) && block.constraints.is_empty() && block.censoring.is_none()).then_some(())?;
    let [offset, slope] = context.coefficients(function, &second.symbol.expr())?.try_into().ok()?;
    (!slope.has_data() && context.sign(&slope).is_nonzero()).then_some(())?;
    let variable = fresh_in(context, "d", &[]);
    let context = context.declaring(&variable, Domain::default());
    let joint = block.density.substitute(&second.symbol, &((variable.expr() - offset) / &slope)) / slope.abs();
    let found = integration::total(&context, &joint, &first.symbol, &first.domain)?;
    (found.conditions.is_empty() && is_closed(&found.value))
        .then(|| Law::new(&context, &variable, Domain::default(), found.value))
}

fn margin(model: &Model, block: &Block, kept: &Variable) -> Option<Block> {
    if block.variables.len() == 1 {
        return Some(block.clone());
    }
    if !block.constraints.is_empty() || kept.domain.ends().any(|end| end.value.has_data()) {
        return None;
    }
    let mut others = block.variables.iter().rev().filter(|other| other.symbol != kept.symbol);
    let density = others.try_fold(block.density.clone(), |density, other| {
        let found = integration::total(&model.context, &density, &other.symbol, &other.domain)?;
        (found.conditions.is_empty() && is_closed(&found.value)).then_some(found.value)
    })?;
    Some(Block { variables: vec![kept.clone()], written: (&density).into(), density, ..block.clone() })
}
