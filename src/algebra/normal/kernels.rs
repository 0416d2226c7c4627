//! The table of kernels, and the way back from polynomials to expressions.

use super::Fraction;
use crate::algebra::Context;
use crate::algebra::polynomial::{KernelId, Monomial, Polynomial, UNIT};
use crate::expr::{Expr, Rational};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Kernels {
    ids: FxHashMap<Expr, KernelId>,
    entries: Vec<(Expr, Option<Reduction>)>,
}

/// How high powers of a kernel come down.
#[derive(Clone)]
pub enum Reduction {
    /// The kernel to this exponent is this value: (√p)² = p, |u|² = u², sin² = 1 − cos².
    Period(i64, Rc<Fraction>),
    /// An indicator. With a subject, it is of that subject's being one number, so it excludes the others of its kind.
    Idempotent(Option<Expr>),
}

/// The lowest bit of an id marks a kernel that has a reduction.
pub fn is_reducible(kernel: KernelId) -> bool {
    kernel & 1 == 1
}

impl Context {
    pub(super) fn kernel_id(&self, e: &Expr, reduction: Option<Reduction>) -> KernelId {
        let Kernels { ids, entries } = &mut *self.kernels.borrow_mut();
        *ids.entry(e.clone()).or_insert_with(|| {
            // Kernels within kernels can double in size at each level, while they share their parts in memory.
            self.budget().spend(e.size() / 4);
            let id = entries.len() as KernelId * 2 + KernelId::from(reduction.is_some());
            entries.push((e.clone(), reduction));
            id
        })
    }

    /// The expression as a kernel of its own, unopened.
    pub(super) fn kernel(&self, e: &Expr) -> Fraction {
        Fraction::power(self.kernel_id(e, None), UNIT)
    }

    pub(in crate::algebra) fn kernel_expr(&self, kernel: KernelId) -> Expr {
        self.kernels.borrow().entries[kernel as usize / 2].0.clone()
    }

    pub(super) fn reduction(&self, kernel: KernelId) -> Option<Reduction> {
        self.kernels.borrow().entries[kernel as usize / 2].1.clone()
    }

    pub(in crate::algebra) fn kernel_power(&self, kernel: KernelId, exponent: i64) -> Expr {
        let base = self.kernel_expr(kernel);
        if exponent == UNIT { base } else { self.power_of(&base, Rational::new(exponent, UNIT)) }
    }

    /// (bᵗ)^c is b^(ct) where b is not negative.
    pub(in crate::algebra) fn power_of(&self, base: &Expr, exponent: Rational) -> Expr {
        if !exponent.is_integer() && base.base() != base && self.sign(base.base()).is_nonnegative() {
            return base.base().pow(base.exponent() * exponent);
        }
        base.pow(exponent)
    }

    pub(in crate::algebra) fn term_expr(&self, monomial: &Monomial, number: &Rational) -> Expr {
        let powers = monomial.powers().iter().map(|&(kernel, exponent)| self.kernel_power(kernel, exponent));
        powers.chain((!number.is_one()).then(|| Expr::number(number.clone()))).product()
    }

    pub(in crate::algebra) fn polynomial_expr(&self, polynomial: &Polynomial) -> Expr {
        polynomial.terms().iter().map(|(monomial, number)| self.term_expr(monomial, number)).sum()
    }

    /// The polynomial or its negative, whichever is positive, or else reads better; and whether it was negated.
    pub(in crate::algebra) fn oriented(&self, polynomial: &Polynomial) -> (Expr, bool) {
        let standing = || upright(&self.polynomial_expr(polynomial));
        let turned = || {
            let (e, is_negated) = standing();
            Some(if self.seems_nonpositive(&e) { (e.negated(), !is_negated) } else { (e, is_negated) })
        };
        self.remember(&self.oriented, polynomial.clone(), turned).unwrap_or_else(standing)
    }

    pub(in crate::algebra) fn reciprocal_expr(&self, denominator: &[(Polynomial, i64)]) -> Expr {
        let factor = |(polynomial, count): &(Polynomial, i64)| {
            let (base, is_negated) = self.oriented(polynomial);
            base.pow(-count) * if is_negated && count % 2 == 1 { -1 } else { 1 }
        };
        denominator.iter().map(factor).product()
    }

    /// Each term over the whole denominator.
    pub(in crate::algebra) fn fraction_expr(&self, fraction: &Fraction) -> Expr {
        let numerator = self.polynomial_expr(&fraction.numerator);
        if fraction.denominator.is_empty() {
            numerator
        } else {
            numerator.distribute(&self.reciprocal_expr(&fraction.denominator))
        }
    }
}

/// Of a sum and its negative, the one whose last term in a row, or else last term, has no minus, whatever order the kernels were met in.
pub fn upright(sum: &Expr) -> (Expr, bool) {
    match sum.terms().iter().rfind(|term| term.free_block().is_some()).or(sum.terms().last()) {
        Some(last) if last.looks_negative() => (sum.negated(), true),
        _ => (sum.clone(), false),
    }
}
