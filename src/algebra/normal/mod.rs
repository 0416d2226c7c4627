//! The normal form: a rational function over kernels, reduced by the relations between them.
//!
//! A kernel is a symbol, a log, a power with a symbolic exponent, a radical, a sum over the sample, or another function.
//! An expression whose normal form is 0 is 0 wherever it is defined.

mod fraction;
mod functions;
mod gamma;
mod kernels;
mod partial_fractions;
mod powers;
mod product;
mod sums;

pub use fraction::Fraction;
pub use kernels::Kernels;
pub use product::Product;
pub use sums::Atoms;

use super::Context;
use crate::expr::{Constant, Expr, Head};
use std::rc::Rc;

impl Context {
    /// `None` if the budget ran out, or the value is infinite or undefined.
    pub(super) fn normal(&self, e: &Expr) -> Option<Rc<Fraction>> {
        match e.head() {
            Head::Number(number) => Some(Rc::new(Fraction::constant(number.clone()))),
            _ => self.remember(&self.fractions, (self.atoms.get(), e.clone()), || self.normalise(e).map(Rc::new)),
        }
    }

    /// For a rule that rewrites one expression as another.
    fn normal_of(&self, e: &Expr) -> Option<Fraction> {
        self.normal(e).map(Rc::unwrap_or_clone)
    }

    fn normalise(&self, e: &Expr) -> Option<Fraction> {
        match (e.head(), e.args()) {
            (Head::Constant(Constant::Infinity | Constant::Undefined | Constant::TooLarge), _) => None,
            (Head::Add, terms) => self.add(&terms.iter().map(|term| self.normal(term)).collect::<Option<Vec<_>>>()?),
            (Head::Mul, [first, rest @ ..]) => rest
                .iter()
                .try_fold(self.normal_of(first)?, |product, factor| self.multiply(&product, &*self.normal(factor)?)),
            (Head::Pow, [base, exponent]) => self.normal_power(base, exponent),
            (Head::Call(function), args) => self.normal_call(*function, args),
            (Head::Over(..), _) => self.normal_aggregate(e),
            (Head::Cases, _) => self.normal_cases(e),
            // The last count of a multinomial is fixed by the others.
            (Head::Symbol(symbol), _)
                if symbol.is_data()
                    && let Some([only]) = self.facts().domain(symbol).listed.as_deref() =>
            {
                self.normal_of(only)
            }
            _ => Some(self.kernel(e)),
        }
    }

    /// True only if proved.
    pub fn is_zero(&self, e: &Expr) -> bool {
        e.is_zero()
            || e.as_number().is_none()
                && !self.is_visibly_nonzero(e)
                && self.with_atoms(Atoms::Sums, || self.normal(e)).is_some_and(|form| form.is_zero())
    }

    /// True only if proved.
    pub fn are_equal(&self, a: &Expr, b: &Expr) -> bool {
        a == b && !a.is_fault() || self.is_zero(&(a - b))
    }

    /// A value far from 0 at a seeded point saves expanding a large expression.
    fn is_visibly_nonzero(&self, e: &Expr) -> bool {
        e.size() > 40
            && !e.has_integral()
            && self.points().first().is_some_and(|point| point.value(e).abs() > 1e-5 * point.magnitude(e))
    }
}
