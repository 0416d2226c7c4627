//! How large a value's rounding error may be.

use super::{Measure, Point, Scope};
use crate::expr::{Aggregate, Expr, Head};

impl Point {
    /// Whether the two are equal up to rounding; `None` if either has no value.
    pub fn agree(&self, left: &Expr, right: &Expr) -> Option<bool> {
        let (a, b) = (self.value(left), self.value(right));
        if a == b || !(a - b).is_finite() {
            return (a == b).then_some(true);
        }
        let within = |tolerance: f64, scale: f64| (a - b).abs() <= tolerance * scale;
        Some(
            within(1e-10, a.abs()) || {
                let tolerance = if left.has_integral() || right.has_integral() { 1e-6 } else { 1e-10 };
                within(tolerance, self.magnitude(left) + self.magnitude(right))
            },
        )
    }

    /// The size that rounding errors scale with: the value, if nothing in it cancelled.
    pub fn magnitude(&self, e: &Expr) -> f64 {
        self.spread(e, &Scope::Top)
    }

    fn spread(&self, e: &Expr, scope: &Scope) -> f64 {
        let spread = |e: &Expr| self.spread(e, scope);
        match (e.head(), e.args()) {
            (Head::Add, terms) => terms.iter().map(spread).sum(),
            (Head::Mul, factors) => factors.iter().map(spread).product(),
            (Head::Pow, [base, exponent]) => {
                let loss = spread(base) / self.walk(base, scope).abs();
                self.walk(e, scope).abs() * if loss.is_finite() { loss * spread(exponent).max(1.0) } else { 1.0 }
            }
            (Head::Over(Aggregate::Sum | Aggregate::Mean, block), [body, _]) => {
                self.statistic(e, Measure::Spread, scope, || {
                    (0..self.rows(*block).unwrap_or(0))
                        .map(|row| self.spread(body, &Scope::Row(*block, row, scope)))
                        .sum()
                })
            }
            (Head::Call(_) | Head::Integral | Head::Series, _) => self.walk(e, scope).abs().max(0.01),
            _ => self.walk(e, scope).abs(),
        }
    }
}
