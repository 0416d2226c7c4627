//! The algebra's interface. The bodies here are placeholders until the real modules land.
#![allow(unused_variables)]

use super::{Context, Sign};
use crate::expr::{Domain, Expr, Rational, Symbol};
use crate::numeric::evaluate::Point;

/// A number times powers of factors that could not be split further.
pub struct Factored {
    pub coefficient: Rational,
    pub factors: Vec<(Expr, Rational)>,
}

/// A root, and the conditions under which it is real and defined.
pub struct Solution {
    pub value: Expr,
    pub conditions: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Side {
    Below,
    Above,
}

impl Context {
    /// Seeded points that satisfy the facts, with a small column for each row variable. Empty if none was found.
    pub fn points(&self) -> &[Point] {
        &[]
    }
    /// True only if proved (by the normal form).
    pub fn is_zero(&self, e: &Expr) -> bool {
        e.is_zero()
    }
    /// True only if proved.
    pub fn are_equal(&self, a: &Expr, b: &Expr) -> bool {
        a == b
    }
    /// What is proved of the sign everywhere that the facts allow.
    pub fn sign(&self, e: &Expr) -> Sign {
        Sign::UNKNOWN
    }
    /// Some(true) if the condition is proved always to hold, Some(false) if never.
    pub fn decide(&self, condition: &Expr) -> Option<bool> {
        condition.truth()
    }
    /// The equal form that reads best: cancelled, factored or collected, over means and centred sums of squares.
    pub fn simplify(&self, e: &Expr) -> Expr {
        e.clone()
    }
    /// The normal form as a sum of terms, each a product of powers of kernels (symbols, logs, exps, sums over the
    /// sample of one term each, gamma functions) over the common, factored denominator. Logs of products are opened.
    pub fn expand(&self, e: &Expr) -> Expr {
        e.clone()
    }
    /// The normal form as one product of powers, with polynomials factored. Symbolic powers and exps are split over
    /// their base's factors, then gathered for each base: x^(a - 1) * exp(-b x + c) * (1 + x)^2 * b^a.
    pub fn factor(&self, e: &Expr) -> Expr {
        e.clone()
    }
    /// The same factors apart, each symbolic power by itself.
    pub fn factors(&self, e: &Expr) -> Factored {
        Factored { coefficient: Rational::ONE, factors: vec![(e.clone(), Rational::ONE)] }
    }
    /// The log of a positive expression, opened over products and powers wherever signs allow, and not expanded
    /// otherwise: log(exp(-(x - m)^2/2) a^x/x!) = -(x - m)^2/2 + x log a - log x!. `cases` become indicator-weighted terms.
    pub fn log_of(&self, e: &Expr) -> Expr {
        e.log()
    }
    /// The coefficients of 1, k, k², ... if `e` is a polynomial in the kernel (a symbol, or a part such as log x).
    /// For a symbol, none of them holds it.
    pub fn coefficients(&self, e: &Expr, kernel: &Expr) -> Option<Vec<Expr>> {
        None
    }
    /// `e` as Σ aⱼ·bⱼ, as pairs (aⱼ, bⱼ), where no aⱼ passes `inside`, and each bⱼ is 1 or a distinct product of the kernels
    /// and denominators that do. A kernel such as log(1 + θx) stays whole, so test the bⱼ if you need a true separation.
    pub fn separate(&self, e: &Expr, inside: &dyn Fn(&Expr) -> bool) -> Vec<(Expr, Expr)> {
        vec![]
    }
    /// Partial fractions in the symbol (or in the one kernel that holds it), as a sum of terms.
    pub fn partial_fractions(&self, e: &Expr, symbol: &Symbol) -> Option<Expr> {
        None
    }
    /// ALL real roots of e = 0, less those proved to be outside the symbol's domain; `None` if they were not all found.
    pub fn solve(&self, e: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        None
    }
    /// The part of the symbol's domain where the condition holds, if that is an interval. Its ends may be min(a, b) or max(a, b).
    pub fn solve_condition(&self, condition: &Expr, unknown: &Symbol) -> Option<Domain> {
        None
    }
    /// The limit as the symbol approaches the value (which may be infinite) from one side. It may be infinite.
    pub fn limit(&self, e: &Expr, symbol: &Symbol, to: &Expr, side: Side) -> Option<Expr> {
        None
    }
    pub fn determinant(&self, matrix: &[Vec<Expr>]) -> Option<Expr> {
        None
    }
    /// With simplified entries; `None` if singular.
    pub fn inverse(&self, matrix: &[Vec<Expr>]) -> Option<Vec<Vec<Expr>>> {
        None
    }
    /// The reduced row echelon form, without its zero rows, and each row's pivot column. Entries not proved zero are taken as not zero.
    pub fn row_reduce(&self, matrix: &[Vec<Expr>]) -> Option<(Vec<Vec<Expr>>, Vec<usize>)> {
        None
    }
}
