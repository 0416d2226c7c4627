//! Small symmetric matrices, scaled to a unit diagonal so that no result depends on units.

use super::program::Values;
use nalgebra::{DMatrix, DVector};

/// Eigenvalues of the scaled matrix that are smaller than this are rounding error.
const NEGLIGIBLE: f64 = 1e-12;

/// The matrix as Σ value · (D axis)(D axis)ᵀ, with D the diagonal matrix of scales.
pub struct Spectrum {
    pub scales: Values,
    values: Values,
    /// One after the other.
    axes: Values,
}

impl Spectrum {
    /// Of a matrix given row by row.
    pub fn new(matrix: &[f64], size: usize) -> Self {
        let scale = |i: usize| Some(matrix[i * size + i].abs().sqrt()).filter(|&scale| scale > 0.0).unwrap_or(1.0);
        let scales: Values = (0..size).map(scale).collect();
        let mut scaled: Values =
            (0..size * size).map(|at| matrix[at] / scales[at / size] / scales[at % size]).collect();
        let mut axes: Values = (0..size * size).map(|at| f64::from(at / size == at % size)).collect();
        let mut values = diagonalise(&mut scaled, &mut axes, size);
        values.iter_mut().filter(|value| value.abs() <= NEGLIGIBLE).for_each(|value| *value = 0.0);
        Self { values, scales, axes }
    }

    /// Whether rounding in the entries reaches the seventh digit of the inverse.
    pub fn is_ill_conditioned(&self) -> bool {
        self.values.iter().any(|value| value.abs() < 1e-7)
    }

    /// The axes in the matrix's own coordinates, one after the other.
    pub fn directions(&self) -> Values {
        self.axes.iter().zip(self.scales.iter().cycle()).map(|(part, scale)| part / scale).collect()
    }

    /// Takes the quadratic form as measured afresh along `directions`, where its small values do not drown in the large.
    /// One that would still be negligible is kept if `is_real` for the step along which the form is 1.
    pub fn refine(&mut self, mut measured: Values, is_real: impl Fn(&[f64]) -> bool) {
        let size = self.scales.len();
        self.values = diagonalise(&mut measured, &mut self.axes, size);
        let directions = self.directions();
        for (value, direction) in self.values.iter_mut().zip(directions.chunks(size)) {
            let step = || direction.iter().map(|part| part / value.sqrt()).collect::<Values>();
            if value.abs() <= NEGLIGIBLE && !(*value > NEGLIGIBLE * NEGLIGIBLE && is_real(&step())) {
                *value = 0.0;
            }
        }
    }

    fn pairs(&self) -> impl Iterator<Item = (f64, &[f64])> {
        self.values.iter().copied().zip(self.axes.chunks(self.scales.len().max(1)))
    }

    pub fn is_positive_definite(&self) -> bool {
        self.values.iter().all(|&value| value > 0.0)
    }

    pub fn rank(&self) -> usize {
        self.values.iter().filter(|&&value| value != 0.0).count()
    }

    /// The coordinates that take part in a direction along which the matrix vanishes.
    pub fn null_coordinates(&self) -> Vec<usize> {
        let takes_part = |&i: &usize| self.pairs().any(|(value, axis)| value == 0.0 && axis[i].abs() > 1e-4);
        (0..self.scales.len()).filter(takes_part).collect()
    }

    /// A direction along which the quadratic form is −1, if it is clearly negative anywhere.
    pub fn negative_direction(&self) -> Option<Values> {
        let (value, axis) = self.pairs().min_by(|a, b| a.0.total_cmp(&b.0)).filter(|pair| pair.0 < -1e-6)?;
        Some(axis.iter().zip(&self.scales).map(|(part, scale)| part / scale / (-value).sqrt()).collect())
    }

    /// The solution with every eigenvalue taken as positive, and no part along a null direction.
    pub fn solve(&self, right: &[f64]) -> Values {
        self.apply(right, |value| if value != 0.0 { value.abs().recip() } else { 0.0 })
    }

    /// As `solve`, but far along a null direction if the right side has a real part in it.
    pub fn solve_boldly(&self, right: &[f64]) -> Values {
        self.apply(right, |value| if value == 0.0 { NEGLIGIBLE } else { value.abs() }.recip())
    }

    fn apply(&self, right: &[f64], weight: impl Fn(f64) -> f64) -> Values {
        let mut solution = Values::from_elem(0.0, right.len());
        for (value, axis) in self.pairs() {
            let along = (0..right.len()).map(|i| axis[i] * right[i] / self.scales[i]).sum::<f64>() * weight(value);
            solution.iter_mut().enumerate().for_each(|(i, entry)| *entry += along * axis[i] / self.scales[i]);
        }
        solution
    }

    /// The diagonal of the inverse, in the sense of `solve`.
    pub fn inverse_diagonal(&self) -> Values {
        let entry = |i: usize| {
            self.pairs().filter(|pair| pair.0 != 0.0).map(|(value, axis)| axis[i].powi(2) / value.abs()).sum::<f64>()
        };
        self.scales.iter().enumerate().map(|(i, scale)| entry(i) / scale / scale).collect()
    }
}

/// The eigenvalues, by Jacobi's rotations, which are applied to the axes too.
fn diagonalise(matrix: &mut [f64], axes: &mut [f64], size: usize) -> Values {
    for _ in 0..40 {
        let mut has_rotated = false;
        for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let (off, first, second) = (matrix[i * size + j], matrix[i * size + i], matrix[j * size + j]);
            if off * off > 1e-30 * (first * second).abs().max(1e-40) {
                has_rotated = true;
                let ratio = (second - first) / (2.0 * off);
                let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
                let cosine = (tangent * tangent + 1.0).sqrt().recip();
                let rotate = |entries: &mut [f64], a: usize, b: usize| {
                    (entries[a], entries[b]) =
                        (cosine * (entries[a] - tangent * entries[b]), cosine * (entries[b] + tangent * entries[a]));
                };
                (0..size).for_each(|k| rotate(matrix, k * size + i, k * size + j));
                (0..size).for_each(|k| rotate(matrix, i * size + k, j * size + k));
                (0..size).for_each(|k| rotate(axes, i * size + k, j * size + k));
                (matrix[i * size + j], matrix[j * size + i]) = (0.0, 0.0);
            }
        }
        if !has_rotated {
            break;
        }
    }
    (0..size).map(|i| matrix[i * size + i]).collect()
}

/// Solves with a matrix that is clearly positive definite, at far less cost than its `Spectrum`.
pub fn definite_solver(matrix: &[f64], size: usize) -> Option<impl Fn(&[f64]) -> Values + use<>> {
    let factor = DMatrix::from_column_slice(size, size, matrix).cholesky()?;
    let is_clear = (0..size).all(|i| factor.l_dirty()[(i, i)].powi(2) > NEGLIGIBLE * matrix[i * (size + 1)]);
    is_clear.then_some(move |right: &[f64]| factor.solve(&DVector::from_column_slice(right)).as_slice().into())
}

/// aᵀ M b, for a matrix given row by row.
pub fn bilinear(a: &[f64], matrix: &[f64], b: &[f64]) -> f64 {
    matrix.chunks(b.len()).zip(a).map(|(row, part)| part * dot(row, b)).sum()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solves_at_any_scale_and_sees_singularity() {
        let matrix = [4e18, 1e9, 2.0, 1e9, 3.0, 1e-9, 2.0, 1e-9, 5e-18];
        let solution = [1e-9, -2.0, 3e9];
        let right: Values = matrix.chunks(3).map(|row| dot(row, &solution)).collect();
        let found = Spectrum::new(&matrix, 3).solve(&right);
        assert!(found.iter().zip(solution).all(|(found, expected)| (found / expected - 1.0).abs() < 1e-13));
        assert_eq!(Spectrum::new(&[1.0, 2.0, 0.0, 2.0, 4.0, 0.0, 0.0, 0.0, 7.0], 3).null_coordinates(), [0, 1]);
    }
}
