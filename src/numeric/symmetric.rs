//! Small symmetric matrices, scaled to a unit diagonal so that no result depends on units.

use super::program::Values;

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
    /// Of a matrix given row by row, by Jacobi's rotations.
    pub fn new(matrix: &[f64], size: usize) -> Self {
        let scale = |i: usize| Some(matrix[i * size + i].abs().sqrt()).filter(|&scale| scale > 0.0).unwrap_or(1.0);
        let scales: Values = (0..size).map(scale).collect();
        let mut scaled: Values = (0..size * size).map(|at| matrix[at] / scales[at / size] / scales[at % size]).collect();
        let mut axes: Values = (0..size * size).map(|at| f64::from(at / size == at % size)).collect();
        for _ in 0..40 {
            let mut has_rotated = false;
            for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let off = scaled[i * size + j];
                if off.abs() > 1e-15 {
                    has_rotated = true;
                    let ratio = (scaled[j * size + j] - scaled[i * size + i]) / (2.0 * off);
                    let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
                    let cosine = (tangent * tangent + 1.0).sqrt().recip();
                    let rotate = |entries: &mut [f64], a: usize, b: usize| {
                        (entries[a], entries[b]) =
                            (cosine * (entries[a] - tangent * entries[b]), cosine * (entries[b] + tangent * entries[a]));
                    };
                    (0..size).for_each(|k| rotate(&mut scaled, k * size + i, k * size + j));
                    (0..size).for_each(|k| rotate(&mut scaled, i * size + k, j * size + k));
                    (0..size).for_each(|k| rotate(&mut axes, i * size + k, j * size + k));
                    (scaled[i * size + j], scaled[j * size + i]) = (0.0, 0.0);
                }
            }
            if !has_rotated {
                break;
            }
        }
        Self { values: (0..size).map(|i| scaled[i * size + i]).collect(), scales, axes }
    }

    fn pairs(&self) -> impl Iterator<Item = (f64, &[f64])> {
        self.values.iter().copied().zip(self.axes.chunks(self.scales.len().max(1)))
    }

    pub fn is_positive_definite(&self) -> bool {
        self.values.iter().all(|&value| value > NEGLIGIBLE)
    }

    pub fn rank(&self) -> usize {
        self.values.iter().filter(|value| value.abs() > NEGLIGIBLE).count()
    }

    /// The coordinates that take part in a direction along which the matrix vanishes.
    pub fn null_coordinates(&self) -> Vec<usize> {
        let takes_part = |&i: &usize| self.pairs().any(|(value, axis)| value.abs() <= NEGLIGIBLE && axis[i].abs() > 1e-4);
        (0..self.scales.len()).filter(takes_part).collect()
    }

    /// A direction along which the quadratic form is −1, if it is clearly negative anywhere.
    pub fn negative_direction(&self) -> Option<Values> {
        let (value, axis) = self.pairs().min_by(|a, b| a.0.total_cmp(&b.0)).filter(|pair| pair.0 < -1e-6)?;
        Some(axis.iter().zip(&self.scales).map(|(part, scale)| part / scale / (-value).sqrt()).collect())
    }

    /// The solution with every eigenvalue taken as positive, and no part along a null direction.
    pub fn solve(&self, right: &[f64]) -> Values {
        self.apply(right, |value| if value.abs() > NEGLIGIBLE { value.abs().recip() } else { 0.0 })
    }

    /// As `solve`, but far along a null direction if the right side has a real part in it.
    pub fn solve_boldly(&self, right: &[f64]) -> Values {
        self.apply(right, |value| value.abs().max(NEGLIGIBLE).recip())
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
        let size = self.scales.len();
        (0..size).map(|i| self.solve(&(0..size).map(|k| f64::from(k == i)).collect::<Values>())[i]).collect()
    }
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
