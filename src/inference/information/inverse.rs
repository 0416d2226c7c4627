//! The inverse of an information matrix.

use super::{Matrix, map_entries};
use crate::algebra::{Context, with_signs_settled};
use crate::derivation::Text;
use crate::expr::{Expr, Head, Symbol};
use crate::probability::integration::is_closed_form;
use std::cell::LazyCell;

const EFFORT: usize = 600_000;
/// An inverse that does not cancel is written out for up to this many parameters that depend on one another.
const MAX_EXPANDED: usize = 4;

pub(super) enum Inverse {
    Found(Matrix),
    /// With a direction that the matrix sends to zero; else the scores have too few statistics.
    Singular(Option<Vec<Expr>>),
    /// Singular at each point tried, with no proof.
    Doubtful,
    /// There is no information, or its inverse is too large to write.
    Missing(Text),
}

/// Each group of parameters that is orthogonal to the others is inverted by itself.
/// `has_full_rank` may show that the matrix is not singular where its own values cannot.
pub(super) fn invert(context: &Context, matrix: &Matrix, has_full_rank: impl FnOnce() -> bool) -> Inverse {
    let mut inverse = vec![vec![Expr::zero(); matrix.len()]; matrix.len()];
    let has_full_rank = LazyCell::new(has_full_rank);
    for group in groups(matrix) {
        let part = submatrix(matrix, &group, &group);
        // The cheaper test goes first.
        let seems_singular = || match part.iter().flatten().all(is_closed_form) {
            true => is_numerically_singular(context, &part) && !*has_full_rank,
            false => !*has_full_rank && is_numerically_singular(context, &part),
        };
        if part[0][0].is_zero() || group.len() > 1 && seems_singular() {
            return null_direction(context, matrix)
                .map_or(Inverse::Doubtful, |direction| Inverse::Singular(Some(direction)));
        }
        let found = match &part[..] {
            [row] if is_closed_form(&row[0]) => Some(vec![vec![context.simplify(&row[0].recip())]]),
            [row] => Some(vec![vec![row[0].recip()]]),
            _ if part.len() > MAX_EXPANDED && part.iter().flatten().any(|entry| entry.any(&is_opaque)) => None,
            _ => with_stand_ins(context, &part, |plain| {
                context.budget().within(EFFORT, || context.inverse(plain)).or_else(|| by_cofactors(plain))
            }),
        };
        let Some(found) = found else {
            return Inverse::Missing("the inverse of the information is too large to write out".into());
        };
        for (&i, row) in group.iter().zip(found) {
            group.iter().zip(row).for_each(|(&j, entry)| inverse[i][j] = entry);
        }
    }
    Inverse::Found(inverse)
}

/// An integral, or a sum of weights that depend on the parameters. Rearranging the inside of one gains nothing.
fn is_opaque(e: &Expr) -> bool {
    matches!(e.head(), Head::Integral | Head::Series) || matches!(e.head(), Head::Over(..)) && e.has_parameter()
}

/// Does the work with a symbol in place of each opaque part.
pub(super) fn with_stand_ins(
    context: &Context,
    matrix: &Matrix,
    work: impl FnOnce(&Matrix) -> Option<Matrix>,
) -> Option<Matrix> {
    let mut parts: Vec<Expr> = matrix.iter().flatten().flat_map(|entry| entry.find_all(&is_opaque)).collect();
    parts.sort();
    parts.dedup();
    let back: Vec<(Symbol, Expr)> =
        parts.into_iter().enumerate().map(|(at, part)| (Symbol::dummy(&format!("#{at}")), part)).collect();
    let stand_in = |e: &Expr| back.iter().find(|(_, part)| part == e).map(|(symbol, _)| symbol.expr());
    let found = work(&map_entries(matrix, |entry| entry.rewrite(&stand_in)))?;
    // A symbol has no sign to go by, so a determinant may have come out the wrong way round.
    let upright = |factor: &Expr| {
        let is_turned = factor.exponent() == Expr::int(-1)
            && factor.base().is_sum()
            && is_closed_form(factor)
            && context.points().iter().all(|point| point.value(factor) < 0.0);
        if is_turned { -factor.base().negated().recip() } else { factor.clone() }
    };
    let restored =
        |entry: &Expr| with_signs_settled(&entry.substitute_all(&back).factors().iter().map(upright).product());
    Some(if back.is_empty() { found } else { map_entries(&found, restored) })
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

/// Whether the matrix, scaled to have ones on its diagonal, has an eigenvalue lost in rounding at each point tried.
fn is_numerically_singular(context: &Context, matrix: &Matrix) -> bool {
    let is_exact = matrix.iter().flatten().all(is_closed_form);
    let is_lost = |point: &crate::numeric::evaluate::Point| {
        let size = matrix.len();
        let values =
            nalgebra::DMatrix::from_fn(size, size, |i, j| if i <= j { point.value(&matrix[i][j]) } else { 0.0 });
        let scale = |at: usize| values[(at, at)].abs().sqrt().max(f64::MIN_POSITIVE.sqrt());
        let scaled = nalgebra::DMatrix::from_fn(size, size, |i, j| values[(i.min(j), i.max(j))] / scale(i) / scale(j));
        let least = scaled.iter().all(|value| value.is_finite()).then(|| scaled.symmetric_eigenvalues().amin())?;
        // Terms that cancel inside an entry leave it with fewer digits.
        let rounding = || 1e-14 * (0..size).map(|at| point.magnitude(&matrix[at][at]) / scale(at).powi(2)).sum::<f64>();
        let noise = if is_exact { rounding().max(1e-13) } else { 1e-9 };
        // A point at which few digits are left can only refute, unless cofactors would go on to divide by that 0.
        let is_trusted = noise < 1e-6 || least < 1e-13 && size <= MAX_EXPANDED;
        Some(least < noise).filter(|&is_lost| !is_lost || is_trusted)
    };
    let mut verdicts = context.points().iter().filter_map(is_lost).peekable();
    verdicts.peek().is_some() && verdicts.all(|is_lost| is_lost)
}

pub(super) fn null_direction(context: &Context, matrix: &Matrix) -> Option<Vec<Expr>> {
    let (rows, pivots) = context.budget().within(EFFORT, || context.row_reduce(matrix))?;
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
