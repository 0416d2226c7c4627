//! Statistics rewritten over as few independent sums, extremes and single observations as they need.

use crate::algebra::Context;
use crate::expr::{Aggregate, Domain, Expr, Function, Role, Sample, Symbol};
use crate::probability::family::{Span, partition, varies_by_row};
use crate::probability::model::{Block, Model};

/// The most rows that a sum is written out for.
const MOST_WRITTEN_OUT: i64 = 12;

pub fn is_single(e: &Expr) -> bool {
    e.as_symbol().is_some_and(|symbol| matches!(symbol.role(), Role::Single { .. }))
}

/// Equal expressions in which equal sums look alike: Σx² is Σx on {0, 1}, and ∏x is exp Σ log x for positive x.
pub fn normalised(model: &Model, statistics: &[Expr]) -> Vec<Expr> {
    let context = &model.context;
    let has_singles = statistics.iter().any(|statistic| statistic.any(&is_single));
    let mut statistics: Vec<Expr> = statistics.iter().map(|statistic| opened(model, statistic, has_singles)).collect();
    for block in &model.blocks {
        let is_sum = |e: &Expr| {
            e.as_aggregate().is_some_and(|(kind, sample, body)| {
                kind == Aggregate::Sum && sample == block.sample && !body.has_aggregate()
            }) && e.has_data()
        };
        let mut sums = Expr::and(statistics.iter().map(|s| s.equals(Symbol::dummy("#").expr()))).find_all(&is_sum);
        sums.sort_by_key(Expr::size);
        let bodies: Vec<Expr> = sums.iter().map(|sum| sum.args()[0].clone()).collect();
        let cells = partition(context, &block.observed(), &bodies);
        if let ([only], true) = (cells.as_slice(), block.is_once()) {
            statistics = statistics.iter().map(|statistic| only.restrict(statistic)).collect();
        }
        if sums.len() < 2 {
            continue;
        }
        let span = Span::of(context, &bodies, &varies_by_row, &cells);
        let reduced = |e: &Expr| {
            let own = &span.combinations[sums.iter().position(|sum| sum == e)?];
            let weighted = own.weights.iter().zip(&span.basis).map(|(weight, &at)| weight * &sums[at]);
            Some(weighted.sum::<Expr>() + block.sample.sum_of_terms(&own.offset))
        };
        statistics = statistics.iter().map(|statistic| statistic.rewrite(&reduced)).collect();
    }
    statistics
}

fn opened(model: &Model, statistic: &Expr, has_singles: bool) -> Expr {
    let context = &model.context;
    let statistic = statistic.map_args(|arg| opened(model, arg, has_singles));
    let Some((kind, sample, body)) = statistic.as_aggregate() else { return statistic };
    let block = &model.blocks[usize::from(sample.block)];
    let total = |body: &Expr| match rows_written_out(block, body).filter(|_| has_singles) {
        Some(rows) => Expr::add_all(rows),
        None => sample.sum_of_terms(&context.expand(body)),
    };
    match kind {
        Aggregate::Sum => total(body),
        Aggregate::Mean => total(body) / &sample.size,
        Aggregate::Product if context.sign(body).is_positive() => total(&context.log_of(body)).exp(),
        Aggregate::Min | Aggregate::Max => extreme(context, &sample, body, kind == Aggregate::Max),
        _ => statistic,
    }
}

/// The value for each row of a small sample, in single observations.
pub fn rows_written_out(block: &Block, body: &Expr) -> Option<Vec<Expr>> {
    let size = block.sample.size.as_i64().filter(|&size| size <= MOST_WRITTEN_OUT && block.covariates.is_empty())?;
    let at_row = |row: i64| {
        let single = |symbol: Symbol| {
            let role = Role::Single { block: symbol.row_of()?, row: row as u16 };
            Some((symbol.clone(), Symbol::new(symbol.name(), role).expr()))
        };
        body.substitute_all(&block.observed().into_iter().filter_map(single).collect::<Vec<_>>())
    };
    Some((1..=size).map(at_row).collect())
}

/// The extreme of a monotone function is that function of an extreme, and max|x| is max(max x, −min x).
fn extreme(context: &Context, sample: &Sample, body: &Expr, is_largest: bool) -> Expr {
    let plain = |body: &Expr, is_largest: bool| match body.as_call(Function::Abs) {
        Some([inner]) if is_largest => {
            let ends = vec![extreme(context, sample, inner, true), -extreme(context, sample, inner, false)];
            Expr::call(Function::Max, ends)
        }
        _ if is_largest => sample.max(body),
        _ => sample.min(body),
    };
    let rows: Vec<Symbol> =
        body.symbols().into_iter().filter(|symbol| symbol.row_of().is_some() && body.has(symbol)).collect();
    let [x] = rows.as_slice() else { return plain(body, is_largest) };
    if body.has_aggregate() {
        return plain(body, is_largest);
    }
    if let Some(rises) = context.monotonicity(body, x) {
        return body.substitute(x, &plain(&x.expr(), is_largest == rises));
    }
    if body.substitute(x, &-x.expr()) == *body {
        let even = body.replace(&x.expr().abs(), &x.expr());
        if let Some(rises) = context.declaring(x, Domain::positive()).monotonicity(&even, x) {
            return even.substitute(x, &plain(&x.expr().abs(), is_largest == rises));
        }
    }
    plain(body, is_largest)
}
