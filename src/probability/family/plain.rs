//! Choosing, among equivalent statistics, those that a textbook would write.

use super::cells::Cell;
use super::span::Span;
use super::split::varies_by_row;
use crate::algebra::Context;
use crate::expr::{Expr, Function, Symbol};
use std::cmp::Reverse;

/// Those of the variables, the statistics' own terms and the cells' counts that lie in the span of the statistics.
pub fn plain_members(context: &Context, statistics: &[Expr], observed: &[Symbol], cells: &[Cell]) -> Vec<Expr> {
    let has_indicator = |e: &Expr| e.any(&|e| e.as_call(Function::Ind).is_some());
    let is_compound = |e: &Expr| e.factors().iter().any(Expr::is_sum) || has_indicator(e);
    let is_piecewise = statistics.iter().any(has_indicator);
    let is_curved_on_few = cells.len() == 2 && statistics.iter().any(|statistic| statistic.as_symbol().is_none());
    if !(statistics.iter().any(is_compound) || is_curved_on_few) {
        return Vec::new();
    }
    let mut candidates: Vec<Expr> = observed.iter().map(Symbol::expr).collect();
    if is_piecewise {
        let counts = cells.iter().map(|cell| cell.condition.indicator());
        // Where the counts span everything, they are plainer than a variable.
        let may_span = statistics.len() + 1 >= cells.len() && cells.len() > 2;
        let is_table = statistics.iter().all(|s| cells.iter().all(|cell| !cell.restrict(s).has_data()));
        let rank = || Span::of(context, statistics, &varies_by_row, cells).basis.len();
        let at = if may_span && is_table && rank() + 1 == cells.len() { 0 } else { candidates.len() };
        candidates.splice(at..at, counts);
        candidates.extend(observed.iter().flat_map(|symbol| [symbol.expr().abs(), symbol.expr().pow(2)]));
    }
    for statistic in statistics.iter().filter(|statistic| is_compound(statistic)) {
        let opened = if statistic.is_sum() { statistic.clone() } else { context.expand(statistic) };
        for term in opened.terms().iter().filter(|term| term.has_data()) {
            let core = term.split_factors(varies_by_row).0;
            candidates.extend([core.split_factors(|factor| !has_indicator(factor)).0, core]);
        }
    }
    let mut functions = statistics.to_vec();
    let mut positions = Vec::new();
    for candidate in candidates.into_iter().filter(Expr::has_data) {
        let at = functions.iter().position(|function| *function == candidate).unwrap_or(functions.len());
        if at == functions.len() {
            functions.push(candidate);
        }
        if !positions.contains(&at) {
            positions.push(at);
        }
    }
    let span = Span::of(context, &functions, &varies_by_row, cells);
    let own = span.basis.iter().take_while(|&&at| at < statistics.len()).count();
    let is_member = |&at: &usize| span.combinations[at].weights[own..].iter().all(Expr::is_zero);
    positions.into_iter().filter(is_member).map(|at| functions[at].clone()).collect()
}

/// log x + log(2 − x) as log(x(2 − x)).
fn as_one_log(statistic: &Expr) -> Expr {
    let power = |term: &Expr| match term.coefficient_and_factors() {
        (multiple, [log]) if multiple.is_integer() => Some(log.as_call(Function::Log)?[0].pow(multiple)),
        _ => None,
    };
    let product = statistic.terms().iter().map(power).product::<Option<Expr>>();
    product.filter(|_| statistic.is_sum()).map_or_else(|| statistic.clone(), |product| product.log())
}

/// With logs joined, and a square that was multiplied out put together again.
pub fn shortened(context: &Context, statistic: &Expr) -> Expr {
    let joined = as_one_log(statistic);
    if !joined.is_sum() {
        return joined;
    }
    let upright = |power: &Expr| {
        let is_turned = power
            .base()
            .terms()
            .iter()
            .min_by_key(|term| term.coefficient_and_factors().1.iter().map(Expr::size).sum::<usize>())
            .is_some_and(Expr::looks_negative);
        let is_even = power.exponent().as_number().is_some_and(|exponent| exponent.is_even());
        as_one_log(&if is_turned && is_even { power.base().negated() } else { power.base().clone() })
            .pow(power.exponent())
    };
    let factored: Expr = context.factor(statistic).factors().iter().map(upright).product();
    if factored.size() < joined.size() && factored.as_exp().is_none() && factored.factors().len() == 1 {
        factored
    } else {
        joined
    }
}

/// H over the cells: one formula if one serves for all, else the usual value and each cell's departure from it.
pub fn tabulated(base: &Expr, cells: &[Cell]) -> Expr {
    let values: Vec<Expr> = cells.iter().map(|cell| cell.restrict(base)).collect();
    let serves_all = |formula: &&Expr| cells.iter().zip(&values).all(|(cell, value)| cell.restrict(formula) == *value);
    if values.iter().any(|value| value.is_fault() || value.is_infinite()) {
        return base.clone();
    }
    if let Some(formula) = values.iter().rev().take(2).find(serves_all) {
        return formula.clone();
    }
    let constants = values.iter().filter(|_| values.iter().all(|value| !value.has_data()));
    let frequency = |value: &&Expr| (values.iter().filter(|other| other == value).count(), Reverse(value.size()));
    let usual = constants.max_by_key(frequency).cloned().unwrap_or_else(Expr::zero);
    let departures =
        cells.iter().zip(&values).map(|(cell, value)| (value - &usual).distribute(&cell.condition.indicator()));
    departures.sum::<Expr>() + usual
}
