//! Whether the scores are linearly independent, which is when the information has an inverse.

use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::inference::sufficiency::sampler::{Grain, Sampler};
use crate::numeric::evaluate::Point;
use nalgebra::DMatrix;
use std::collections::BTreeSet;

/// Scores that vary through fewer statistics than there are parameters have a singular covariance.
pub(super) fn has_too_few_statistics(problem: &Problem) -> bool {
    let scores: Vec<Expr> = problem.model.parameters.iter().map(|parameter| problem.score_by(parameter)).collect();
    let terms = scores.iter().flat_map(Expr::terms).filter(|term| term.has_data());
    terms.map(|term| term.split_factors(Expr::has_data).0).collect::<BTreeSet<_>>().len() < scores.len()
}

/// Whether the scores of seeded rows have full rank. That takes no quadrature, and loses half as many digits as the
/// information does.
pub(super) fn has_independent_scores(problem: &Problem) -> bool {
    let (model, count) = (&problem.model, problem.model.parameters.len());
    let scores = |log: &Expr| model.parameters.iter().map(|parameter| log.derivative(parameter)).collect();
    let scores: Vec<Vec<Expr>> = problem.likelihood().row_logs.iter().map(scores).collect();
    let mut sampler = Sampler::new(&model.context);
    let attempt = |_| {
        let start = sampler.point(2 * count + 4, Grain::Fine(3.0))?;
        let mut values: Vec<Vec<f64>> = Vec::new();
        for (block, scores) in model.blocks.iter().zip(&scores) {
            let covariates = block.covariates.iter().map(|covariate| covariate.symbol.clone());
            let symbols: Vec<Symbol> = block.observed().into_iter().chain(covariates).collect();
            let samples = std::iter::from_fn(|| sampler.data(&start, Grain::Fine(3.0)));
            let rows = samples.flat_map(|sample| single_rows(sample, &symbols)).take(3 * count + 8);
            values.extend(rows.map(|row| scores.iter().map(|score| beyond_rounding(&row, score)).collect()));
        }
        values.retain(|row| row.iter().all(|value| value.is_finite()));
        (values.len() >= count && has_full_rank(DMatrix::from_fn(values.len(), count, |row, at| values[row][at])))
            .then_some(())
    };
    (0..4).filter_map(attempt).nth(1).is_some()
}

fn single_rows(sample: Point, symbols: &[Symbol]) -> impl Iterator<Item = Point> {
    let size = symbols.first().and_then(|symbol| sample.column(symbol)).map_or(1, <[f64]>::len);
    (0..size).map(move |row| {
        let mut point = sample.clone();
        for symbol in symbols {
            sample.column(symbol).into_iter().for_each(|column| point.set(symbol, column[row]));
        }
        point
    })
}

fn beyond_rounding(point: &Point, e: &Expr) -> f64 {
    let value = point.value(e);
    if value != 0.0 && value.abs() < 1e-9 && value.abs() < 1e-9 * point.magnitude(e) { 0.0 } else { value }
}

/// The pivots of columns that are only nearly dependent fall steadily. A true dependence makes one fall off a cliff.
fn has_full_rank(mut matrix: DMatrix<f64>) -> bool {
    const CLIFF: f64 = 1e-4;
    matrix.column_iter_mut().all(|mut column| column.try_normalize_mut(1e-200).is_some()) && {
        let pivots = matrix.col_piv_qr().r().diagonal();
        pivots.as_slice().windows(2).all(|pair| pair[1].abs() > CLIFF * pair[0].abs())
    }
}
