//! An unbiased polynomial in statistics whose joint law is not known, from their first two moments.

use super::is_closed;
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::probability::sampling::{self, Worked, strongest, with_sizes_that_divide};

const MAX_STATISTICS: usize = 4;

pub fn unbiased_polynomial(problem: &Problem, target: &Expr, statistics: &[Expr]) -> Option<Worked> {
    let linear: Vec<Expr> = [Expr::one()].into_iter().chain(statistics.iter().cloned()).collect();
    let products = statistics.iter().enumerate().flat_map(|(index, a)| statistics[index..].iter().map(move |b| a * b));
    let quadratic = || linear.iter().cloned().chain(products).collect::<Vec<_>>();
    combination(problem, target, &linear)
        .or_else(|| combination(problem, target, &(statistics.len() <= MAX_STATISTICS).then(quadratic)?))
}

/// The constants that make the means of the candidates add up to the target for every value of the parameters.
fn combination(problem: &Problem, target: &Expr, candidates: &[Expr]) -> Option<Worked> {
    let context = problem.context();
    let with_mean = |candidate: &'_ Expr| {
        sampling::expectation(&problem.model, candidate)
            .filter(|mean| is_closed(&mean.value))
            .map(|mean| (candidate.clone(), mean))
    };
    let means: Vec<(Expr, Worked)> = candidates.iter().filter_map(with_mean).collect();
    let unknowns: Vec<Expr> = (0..=means.len()).map(|index| Symbol::dummy(&format!("#c{index}")).expr()).collect();
    let total: Expr = means
        .iter()
        .map(|(_, mean)| &mean.value)
        .chain([target])
        .zip(&unknowns)
        .map(|(mean, unknown)| mean * unknown)
        .sum();
    let row = |(coefficient, _): (Expr, Expr)| {
        unknowns.iter().filter_map(Expr::as_symbol).map(|unknown| coefficient.derivative(unknown)).collect()
    };
    let rows: Vec<Vec<Expr>> = context.separate(&total, &Expr::has_parameter).into_iter().map(row).collect();
    let (reduced, pivots) = context.row_reduce(&rows).filter(|(_, pivots)| !pivots.contains(&means.len()))?;
    let used: Vec<_> = reduced
        .iter()
        .zip(pivots)
        .map(|(row, pivot)| (&row[means.len()], &means[pivot]))
        .filter(|(weight, _)| !weight.is_zero())
        .collect();
    let value = context.simplify(&used.iter().map(|(weight, (candidate, _))| *weight * candidate).sum());
    let mean: Expr = used.iter().map(|(weight, (_, mean))| *weight * &mean.value).sum();
    let lines = used
        .iter()
        .filter(|(_, (candidate, _))| candidate.has_data())
        .map(|(_, (candidate, mean))| Form::expectation(candidate).equals(&mean.value));
    let steps = vec![
        Step::lines("Take these moments.", lines),
        Step::show("Combine them so that all but the target cancels.", Form::expectation(&value).meaning(&mean))
            .equals(target),
    ];
    let conditions = strongest(context, used.iter().flat_map(|(_, (_, mean))| mean.conditions.clone()));
    Some(Worked { conditions: with_sizes_that_divide(context, conditions, &[&value]), value, steps })
}
