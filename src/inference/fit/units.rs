//! Starting points for data in very large or very small units, found on the same data in units near 1.
//!
//! Guesses that are made for one parameter at a time seldom give several the right units all at once.

use super::chart::Hold;
use super::data::Numbers;
use super::starts::Scout;
use super::surface::Surface;
use crate::numeric::program::{Rows, Values};
use crate::probability::model::Measure;

/// The powers of the data's unit that a parameter's unit may be.
const POWERS: [i32; 4] = [0, 1, -1, 2];
const MOST_PARAMETERS: usize = 7;
const ROWS: usize = 200;
const ROWS_FOR_POWERS: usize = 8;

/// None where the units are ordinary, or the parameters do not simply scale with the data.
pub fn rescaled_starts(surface: &Surface, count: usize) -> Option<Vec<Values>> {
    let (dimension, [block]) = (surface.dimension(), &surface.problem.model.blocks[..]) else { return None };
    let (columns, variable) = (surface.numbers.rows[0].columns, block.variables.last()?);
    let measured = surface.plan.statistics.columns(0).iter().position(|symbol| *symbol == variable.symbol)?;
    (block.measure == Measure::Continuous && (3..=MOST_PARAMETERS).contains(&dimension)).then_some(())?;
    let stride = columns.get(measured)?.len().div_ceil(ROWS);
    let mut sizes: Vec<f64> = columns[measured].iter().step_by(stride).map(|value| value.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let unit = Some(sizes[sizes.len() / 2]).filter(|unit| unit.is_normal() && !(1e-2..1e2).contains(unit))?;
    let in_unit = |unit: f64, rows: usize| -> Vec<Vec<f64>> {
        let column = |(at, column): (usize, &Vec<f64>)| {
            column
                .iter()
                .step_by(stride)
                .take(rows)
                .map(|value| if at == measured { value / unit } else { *value })
                .collect()
        };
        columns.iter().enumerate().map(column).collect()
    };
    let samples = [in_unit(unit, ROWS), in_unit(unit, ROWS_FOR_POWERS), in_unit(unit / 2.0, ROWS_FOR_POWERS)];
    // Each sample is weighted up to the stated size.
    let size = surface.numbers.rows[0].weights.map_or(columns[0].len() as f64, |weights| weights.iter().sum());
    let weights = samples.each_ref().map(|sample| vec![size / sample[0].len() as f64; sample[0].len()]);
    let [plain, few, doubled] = [0, 1, 2].map(|at| {
        let rows = vec![Rows { columns: &samples[at], weights: Some(&weights[at]) }];
        Surface::over(surface.problem, &surface.plan, Numbers { scalars: surface.numbers.scalars.clone(), rows })
    });
    let starts = Scout::new(&plain, &vec![Hold::Free; dimension]).starts(&vec![f64::NAN; dimension], count.max(6));
    let scaled = |point: &Values, code: usize, factor: f64| -> Values {
        let power = |at: usize| POWERS[code / POWERS.len().pow(at as u32) % POWERS.len()];
        point.iter().enumerate().map(|(at, value)| value * factor.powi(power(at))).collect()
    };
    // With the right powers, doubling the data changes ℓ by the same amount at every point.
    let heights: Vec<f64> = starts.iter().map(|start| few.height(start).value).collect();
    let is_right = |&code: &usize| {
        let change = |at: usize| doubled.height(&scaled(&starts[at], code, 2.0)).value - heights[at];
        let first = change(0);
        (1..starts.len()).all(|at| (change(at) - first).abs() < 1e-9 * (size + heights[at].abs()))
    };
    let code = (0..POWERS.len().pow(dimension as u32)).filter(|_| starts.len() > 2).find(is_right)?;
    Some(starts.iter().map(|start| scaled(start, code, unit)).collect())
}
