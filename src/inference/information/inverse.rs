//! The inverse of an information matrix.

use super::Matrix;
use crate::algebra::Context;
use crate::derivation::Text;
use crate::expr::{Expr, Head};
use crate::probability::integration::is_closed_form;

const EFFORT: usize = 600_000;
/// Cofactors are written out for up to this many parameters that depend on one another.
const MAX_EXPANDED: usize = 4;

pub(super) enum Inverse {
    Found(Matrix),
    /// With a direction that the matrix sends to zero, if one was found.
    Singular(Option<Vec<Expr>>),
    /// There is no information, or its inverse is too large to write.
    Missing(Text),
}

/// Each group of parameters that is orthogonal to the others is inverted by itself.
pub(super) fn invert(context: &Context, matrix: &Matrix) -> Inverse {
    let mut inverse = vec![vec![Expr::zero(); matrix.len()]; matrix.len()];
    for group in groups(matrix) {
        let part = submatrix(matrix, &group, &group);
        if part[0][0].is_zero() || group.len() > 1 && is_numerically_singular(context, &part) {
            return Inverse::Singular(null_direction(context, matrix));
        }
        let exact = || match &part[..] {
            _ if part.iter().flatten().any(is_opaque) => None,
            [row] => Some(vec![vec![context.simplify(&row[0].recip())]]),
            _ => context.budget().within(EFFORT, || context.inverse(&part)),
        };
        let Some(found) = exact().or_else(|| by_cofactors(&part)) else {
            return Inverse::Missing("the inverse of the information is too large to write out".into());
        };
        for (&i, row) in group.iter().zip(found) {
            group.iter().zip(row).for_each(|(&j, entry)| inverse[i][j] = entry);
        }
    }
    Inverse::Found(inverse)
}

/// Whether it holds an integral, or a sum of weights that depend on the parameters. Rearranging those gains nothing.
pub(super) fn is_opaque(e: &Expr) -> bool {
    !is_closed_form(e) || e.any(&|part| matches!(part.head(), Head::Over(..)) && part.has_parameter())
}

/// The sets of rows that entries other than 0 tie together.
fn groups(matrix: &Matrix) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (at, row) in matrix.iter().enumerate() {
        let tied = groups.extract_if(.., |group| group.iter().any(|&other| !row[other].is_zero()));
        let mut joined: Vec<usize> = tied.flatten().chain([at]).collect();
        joined.sort_unstable();
        groups.push(joined);
    }
    groups
}

fn submatrix(matrix: &Matrix, rows: &[usize], columns: &[usize]) -> Matrix {
    rows.iter().map(|&i| columns.iter().map(|&j| matrix[i][j].clone()).collect()).collect()
}

fn by_cofactors(matrix: &Matrix) -> Option<Matrix> {
    let (size, whole) = (matrix.len(), (matrix.len() <= MAX_EXPANDED).then(|| determinant(matrix))?);
    Some((0..size).map(|i| (0..size).map(|j| cofactor(matrix, i.min(j), i.max(j)) / &whole).collect()).collect())
}

fn determinant(matrix: &Matrix) -> Expr {
    matrix
        .first()
        .map_or_else(Expr::one, |row| row.iter().enumerate().map(|(j, entry)| entry * cofactor(matrix, 0, j)).sum())
}

fn cofactor(matrix: &Matrix, i: usize, j: usize) -> Expr {
    let without = |left_out: usize| (0..matrix.len()).filter(|&at| at != left_out).collect::<Vec<_>>();
    determinant(&submatrix(matrix, &without(i), &without(j))) * if (i + j).is_multiple_of(2) { 1 } else { -1 }
}

/// Whether the matrix, scaled to have ones on its diagonal, has a determinant lost in rounding at each point tried.
fn is_numerically_singular(context: &Context, matrix: &Matrix) -> bool {
    let tolerance = if matrix.iter().flatten().all(is_closed_form) { 1e-13 } else { 1e-9 };
    let determinant = |point: &crate::numeric::evaluate::Point| {
        let values = nalgebra::DMatrix::from_fn(matrix.len(), matrix.len(), |i, j| {
            if i <= j { point.value(&matrix[i][j]) } else { 0.0 }
        });
        let scale = |at: usize| values[(at, at)].abs().sqrt().max(f64::MIN_POSITIVE.sqrt());
        nalgebra::DMatrix::from_fn(matrix.len(), matrix.len(), |i, j| {
            values[(i.min(j), i.max(j))] / scale(i) / scale(j)
        })
        .determinant()
    };
    let mut determinants = context.points().iter().map(determinant).filter(|value| value.is_finite()).peekable();
    determinants.peek().is_some() && determinants.all(|value| value.abs() < tolerance)
}

fn null_direction(context: &Context, matrix: &Matrix) -> Option<Vec<Expr>> {
    let (rows, pivots) = context.row_reduce(matrix)?;
    let free = (0..matrix.len()).find(|column| !pivots.contains(column))?;
    let component = |at: usize| match pivots.iter().position(|&pivot| pivot == at) {
        Some(row) => context.simplify(&-&rows[row][free]),
        None => Expr::int((at == free).into()),
    };
    Some((0..matrix.len()).map(component).collect())
}

/// One solution of a singular system, with each free unknown at 0.
pub(super) fn solve(context: &Context, matrix: &Matrix, right: &[Expr]) -> Option<Vec<Expr>> {
    let augmented: Matrix =
        matrix.iter().zip(right).map(|(row, value)| row.iter().chain([value]).cloned().collect()).collect();
    let (rows, pivots) = context.row_reduce(&augmented)?;
    let mut solution = vec![Expr::zero(); right.len()];
    for (row, &pivot) in rows.iter().zip(&pivots) {
        *solution.get_mut(pivot)? = row[right.len()].clone();
    }
    Some(solution)
}
