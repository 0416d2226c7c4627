//! Linear algebra over the normal form.

use super::Context;
use super::normal::Fraction;
use crate::expr::{Expr, Rational};

/// Elimination gives up at an entry of this many terms, which no one could read.
const MAX_TERMS: usize = 120;

struct Reduced {
    rows: Vec<Vec<Fraction>>,
    pivots: Vec<usize>,
    /// The product of the pivots, with the sign of the row exchanges.
    scale: Fraction,
}

impl Context {
    pub fn determinant(&self, matrix: &[Vec<Expr>]) -> Option<Expr> {
        let reduced = self.eliminate(matrix)?;
        if reduced.pivots.len() < matrix.len() { Some(Expr::zero()) } else { self.entry(&reduced.scale) }
    }

    /// With simplified entries; `None` if singular.
    pub fn inverse(&self, matrix: &[Vec<Expr>]) -> Option<Vec<Vec<Expr>>> {
        let size = matrix.len();
        let beside_identity = |(i, row): (usize, &Vec<Expr>)| {
            row.iter().cloned().chain((0..size).map(|j| Expr::int((i == j).into()))).collect()
        };
        let reduced = self.eliminate(&matrix.iter().enumerate().map(beside_identity).collect::<Vec<_>>())?;
        reduced.pivots.iter().all(|&pivot| pivot < size).then_some(())?;
        let simplified = |entry| Some(self.simplify(&self.entry(entry)?));
        reduced.rows.iter().map(|row| row[size..].iter().map(simplified).collect()).collect()
    }

    /// The reduced row echelon form, without its zero rows, and each row's pivot column. Entries not proved zero are taken as not zero.
    pub fn row_reduce(&self, matrix: &[Vec<Expr>]) -> Option<(Vec<Vec<Expr>>, Vec<usize>)> {
        let Reduced { rows, pivots, .. } = self.eliminate(matrix)?;
        let rows = rows[..pivots.len()].iter().map(|row| row.iter().map(|entry| self.entry(entry)).collect());
        Some((rows.collect::<Option<_>>()?, pivots))
    }

    fn entry(&self, fraction: &Fraction) -> Option<Expr> {
        Some(self.product_expr(&self.factorise(fraction)?))
    }

    fn eliminate(&self, matrix: &[Vec<Expr>]) -> Option<Reduced> {
        let normal = |entry| self.normal(entry).map(std::rc::Rc::unwrap_or_clone);
        let mut rows: Vec<Vec<Fraction>> =
            matrix.iter().map(|row| row.iter().map(normal).collect()).collect::<Option<_>>()?;
        let (mut pivots, mut scale) = (Vec::new(), Fraction::constant(Rational::ONE));
        for column in 0..matrix.first().map_or(0, Vec::len) {
            let top = pivots.len();
            let candidates = (top..rows.len()).filter(|&row| !rows[row][column].is_zero());
            let Some(chosen) = candidates.min_by_key(|&row| rows[row][column].numerator.len()) else { continue };
            rows.swap(top, chosen);
            let pivot = rows[top][column].clone();
            scale = self.multiply(&if chosen == top { scale } else { scale.negated() }, &pivot)?;
            let reciprocal = self.divide(&Fraction::constant(Rational::ONE), &pivot)?;
            let mut unit: Vec<Fraction> =
                rows[top].iter().map(|entry| self.multiply(entry, &reciprocal)).collect::<Option<_>>()?;
            unit[column] = Fraction::constant(Rational::ONE);
            for (_, row) in rows.iter_mut().enumerate().filter(|(index, row)| *index != top && !row[column].is_zero()) {
                let multiple = row[column].negated();
                for (entry, above) in row.iter_mut().zip(&unit).filter(|(_, above)| !above.is_zero()) {
                    (multiple.numerator.len() * above.numerator.len() <= MAX_TERMS * 4).then_some(())?;
                    *entry = self.add(&[&*entry, &self.multiply(&multiple, above)?])?;
                    (entry.numerator.len() <= MAX_TERMS).then_some(())?;
                }
            }
            rows[top] = unit;
            pivots.push(column);
        }
        Some(Reduced { rows, pivots, scale })
    }
}
