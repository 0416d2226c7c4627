//! A support that moves with the parameters, as conditions on the sample's extremes.

use crate::algebra::Context;
use crate::expr::{Aggregate, Bound, Expr, Function, Head, Relation, Sample};
use crate::probability::model::{Block, spread_rows};

/// The conditions, for one row, under which the density is positive and which hold a parameter.
pub(super) fn for_one_row(context: &Context, block: &Block) -> Vec<Expr> {
    let of_factor = |factor: &Expr| match factor.head() {
        Head::Call(Function::Ind) => factor.args()[0].clone(),
        Head::Cases => {
            let (zero, positive): (Vec<_>, Vec<_>) =
                factor.exclusive_branches().into_iter().partition(|(value, _)| value.is_zero());
            let is_total = zero.is_empty() && factor.args().last().is_some_and(|last| last.truth().is_some());
            let anywhere = Expr::or(positive.into_iter().map(|(_, condition)| condition));
            // Branches that meet, such as x ≤ c and x > c, leave no gap. One row in each piece would show it.
            let is_seen_whole = || {
                let mut rows = context.points().iter().flat_map(|point| spread_rows(block, point));
                rows.all(|row| row.holds(&anywhere) != Some(false))
            };
            if is_total || !anywhere.has_parameter() || is_seen_whole() { Expr::boolean(true) } else { anywhere }
        }
        _ => Expr::boolean(true),
    };
    let all = Expr::and(block.moving_support().into_iter().chain(block.density.factors().iter().map(of_factor)));
    all.conjuncts().iter().filter(|condition| condition.has_parameter()).cloned().collect()
}

pub(super) fn over_sample(context: &Context, block: &Block) -> Vec<Expr> {
    for_one_row(context, block)
        .iter()
        .flat_map(|condition| solved(context, condition))
        .map(|condition| for_every_row(&block.sample, &condition))
        .collect()
}

/// That the row which sets each moving lower end of a censored sample is not itself censored.
pub(super) fn smallest_is_seen(blocks: &[Block], support: &[Expr]) -> Option<Expr> {
    let is_seen = |smallest: Expr| {
        let (Aggregate::Min, sample, body) = smallest.as_aggregate()? else { return None };
        let seen = &blocks[usize::from(sample.block)].censoring.as_ref()?.indicator;
        Some(sample.sum(&(body.equals(&smallest).indicator() * seen)).above(0))
    };
    let extremes = support.iter().flat_map(|condition| condition.find_all(&|part| part.as_aggregate().is_some()));
    Some(Expr::and(extremes.filter_map(is_seen))).filter(|all| all.truth().is_none())
}

/// y ≤ θt is y/t ≤ θ, so that the parameter comes outside the extreme.
fn solved(context: &Context, condition: &Expr) -> Vec<Expr> {
    let is_mixed = |side: &Expr| side.has_parameter() && side.free_block().is_some();
    let parameters: Vec<_> = condition.symbols().into_iter().filter(|symbol| symbol.is_parameter()).collect();
    let bounds = match &parameters[..] {
        [only] if condition.args().iter().any(is_mixed) => {
            Context::new(context.facts().uncoupled(), context.budget()).bounds_from(condition, only)
        }
        _ => None,
    };
    let written = |(bound, is_lower): (Bound, bool)| {
        let bound = context.settled_bound(bound);
        let relation = if bound.closed { Relation::LessEqual } else { Relation::Less };
        if is_lower {
            bound.value.related(relation, &parameters[0])
        } else {
            parameters[0].expr().related(relation, bound.value)
        }
    };
    bounds.map_or_else(|| vec![condition.clone()], |bounds| bounds.into_iter().map(written).collect())
}

fn for_every_row(sample: &Sample, condition: &Expr) -> Expr {
    let in_row = |e: &Expr| e.has_row_of(sample.block);
    let Some((left, relation, right)) =
        condition.as_relation().filter(|(_, is, _)| !matches!(is, Relation::Equal | Relation::NotEqual))
    else {
        return if in_row(condition) { sample.min(&condition.indicator()).equals(1) } else { condition.clone() };
    };
    let is_left_smaller = matches!(relation, Relation::Less | Relation::LessEqual);
    let worst = |side: &Expr, is_smaller: bool| if is_smaller { sample.max(side) } else { sample.min(side) };
    if in_row(left) && in_row(right) {
        return worst(&(left - right), is_left_smaller).related(relation, 0);
    }
    worst(left, is_left_smaller).related(relation, worst(right, !is_left_smaller))
}
