//! Independence and full rank, each shown by a determinant that is not zero at some admissible values.

use super::pivot::is_close;
use super::sampler::{Grain, Sampler};
use super::witness::{column, set_values, values_of};
use crate::expr::{Expr, Function, Head, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::model::{Measure, Model};
use nalgebra::DMatrix;

/// Whether no combination of the functions of the parameters is constant.
pub fn are_independent(model: &Model, functions: &[Expr]) -> bool {
    let mut sampler = Sampler::new(&model.context);
    let Some(origin) = sampler.point(1, Grain::Fine(2.0)) else { return false };
    let mut rows = Vec::new();
    for _ in 0..3 * functions.len() + 8 {
        let Some(point) = sampler.parameters(&origin, Grain::Fine(2.0)) else { return false };
        rows.push(functions.iter().map(|f| difference(point.value(f), origin.value(f))).collect());
        if rows.len() % functions.len().max(1) == 0 && has_full_column_rank(&rows, functions.len()) {
            return true;
        }
    }
    false
}

fn difference(a: f64, b: f64) -> f64 {
    if is_close(a, b) { 0.0 } else { a - b }
}

/// Whether the functions of the parameters, taken together, cover an open set.
pub fn cover_an_open_set(model: &Model, functions: &[Expr]) -> bool {
    let facts = model.context.facts();
    let is_free = |symbol: &&Symbol| {
        let domain = facts.domain(symbol);
        !domain.is_discrete() && domain.from() != domain.to()
    };
    let free: Vec<&Symbol> = model.parameters.iter().filter(is_free).collect();
    if free.len() < functions.len() {
        return false;
    }
    let slopes: Vec<Vec<Expr>> = free.iter().map(|by| functions.iter().map(|f| f.derivative(by)).collect()).collect();
    let mut sampler = Sampler::new(&model.context);
    (0..3).map_while(|_| sampler.point(1, Grain::Fine(2.0))).any(|point| {
        let rows: Vec<Vec<f64>> =
            slopes.iter().map(|row| row.iter().map(|slope| point.value(slope)).collect()).collect();
        has_full_column_rank(&rows, functions.len())
    })
}

/// Whether the statistics move independently with continuous data, at some sample of this size.
pub fn have_a_joint_density(model: &Model, statistics: &[Expr], rows: usize) -> bool {
    const STEP: f64 = 1e-5;
    let has_steps = |e: &Expr| matches!(e.head(), Head::Call(Function::Floor | Function::Ceil | Function::Ind));
    let blocks = model.blocks.iter().filter(|block| block.measure == Measure::Continuous);
    let symbols: Vec<&Symbol> = blocks.flat_map(|block| &block.variables).map(|variable| &variable.symbol).collect();
    let mut sampler = Sampler::new(&model.context);
    let slopes = |point: &Point, symbol: &Symbol, row: usize| -> Vec<f64> {
        let [below, above] = [-STEP, STEP].map(|step| {
            let (mut moved, mut values) = (point.clone(), column(point, symbol));
            values[row] += step;
            set_values(&mut moved, symbol, &values);
            values_of(statistics)(&moved)
        });
        above.iter().zip(below).map(|(above, below)| (above - below) / (2.0 * STEP)).collect()
    };
    !statistics.iter().any(|statistic| statistic.any(&has_steps))
        && (0..4).filter_map(|_| sampler.point(rows, Grain::Fine(3.0))).any(|point| {
            let places = symbols
                .iter()
                .flat_map(|&symbol| (0..column(&point, symbol).len().min(8)).map(move |row| (symbol, row)));
            let jacobian: Vec<Vec<f64>> = places.map(|(symbol, row)| slopes(&point, symbol, row)).collect();
            has_rank_beyond(&jacobian, statistics.len(), 1e-4)
        })
}

fn has_full_column_rank(rows: &[Vec<f64>], columns: usize) -> bool {
    has_rank_beyond(rows, columns, 1e-9)
}

/// Whether the columns are independent by more than the noise.
fn has_rank_beyond(rows: &[Vec<f64>], columns: usize, noise: f64) -> bool {
    let rows: Vec<&Vec<f64>> = rows.iter().filter(|row| row.iter().all(|entry| entry.is_finite())).collect();
    if columns == 0 || rows.len() < columns {
        return columns == 0;
    }
    let mut matrix = DMatrix::from_fn(rows.len(), columns, |row, column| rows[row][column]);
    if !matrix.column_iter_mut().all(|mut column| column.try_normalize_mut(1e-200).is_some()) {
        return false;
    }
    matrix.col_piv_qr().r().diagonal().iter().all(|pivot| pivot.abs() > noise)
}
