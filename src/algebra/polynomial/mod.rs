//! Sparse polynomials over numbered kernels. Exponents may be negative or fractional, so that x, 1/x and √x share one kernel.

mod factor;
mod monomial;

pub use factor::irreducible_factors;
pub use monomial::{KernelId, Monomial, UNIT};

use super::Budget;
use crate::expr::Rational;
use num_integer::Integer;
use std::collections::BTreeMap;

/// Terms in falling order, none of them zero.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Polynomial(Vec<Term>);

pub type Term = (Monomial, Rational);

impl Polynomial {
    pub fn constant(value: Rational) -> Self {
        Self::term(Monomial::default(), value)
    }

    pub fn one() -> Self {
        Self::constant(Rational::ONE)
    }

    pub fn term(monomial: Monomial, coefficient: Rational) -> Self {
        Self(if coefficient.is_zero() { vec![] } else { vec![(monomial, coefficient)] })
    }

    pub fn from_terms(mut terms: Vec<Term>) -> Self {
        terms.sort_by(|a, b| b.0.cmp(&a.0));
        terms.dedup_by(|later, kept| {
            let is_like = later.0 == kept.0;
            if is_like {
                kept.1 = &kept.1 + &later.1;
            }
            is_like
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Self(terms)
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Each kernel of each term, with its exponent there.
    pub fn powers(&self) -> impl Iterator<Item = &(KernelId, i64)> {
        self.0.iter().flat_map(|(monomial, _)| monomial.powers())
    }

    pub fn kernels(&self) -> Vec<KernelId> {
        let mut kernels: Vec<_> = self.powers().map(|power| power.0).collect();
        kernels.sort_unstable();
        kernels.dedup();
        kernels
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::from_terms(self.0.iter().chain(&other.0).cloned().collect())
    }

    pub fn negated(&self) -> Self {
        self.scaled(&Monomial::default(), &(-1).into())
    }

    /// The number must not be zero.
    pub fn scaled(&self, monomial: &Monomial, number: &Rational) -> Self {
        Self(self.0.iter().map(|(own, coefficient)| (own.times(monomial), coefficient * number)).collect())
    }

    pub fn times(&self, other: &Self, budget: &Budget) -> Option<Self> {
        // A power's largest coefficients are in its middle.
        let words = |poly: &Self| poly.0.get(poly.len() / 2).map_or(0, |term| term.1.bits() as usize / 64);
        let (left, right) = (words(self), words(other));
        budget.spend(self.len() * other.len() * (1 + 4 * (left + right) + left * right / 8))?;
        Some(match (self.terms(), other.terms()) {
            ([(monomial, number)], _) => other.scaled(monomial, number),
            (_, [(monomial, number)]) => self.scaled(monomial, number),
            (left, right) => {
                let products = left.iter().flat_map(|a| right.iter().map(|b| (a.0.times(&b.0), &a.1 * &b.1)));
                Self::from_terms(products.collect())
            }
        })
    }

    pub fn pow(&self, exponent: u64, budget: &Budget) -> Option<Self> {
        (1..exponent)
            .try_fold(if exponent == 0 { Self::one() } else { self.clone() }, |power, _| power.times(self, budget))
    }

    /// The term that leaves whole, coprime coefficients, the first positive, and each kernel's least exponent 0.
    pub fn content(&self) -> Term {
        let Some(((first, leading), rest)) = self.0.split_first() else { return (Monomial::default(), Rational::ZERO) };
        let monomial = rest.iter().fold(first.clone(), |least, (monomial, _)| least.meet(monomial));
        let number = rest.iter().fold(leading.abs(), |common, (_, coefficient)| common.gcd(coefficient));
        (monomial, if leading.is_negative() { -&number } else { number })
    }

    /// The content, and the polynomial divided by it. The polynomial must not be zero.
    pub fn primitive(&self) -> (Term, Self) {
        let (monomial, number) = self.content();
        let rest = self.scaled(&monomial.pow(-1), &number.recip());
        ((monomial, number), rest)
    }

    /// Each exponent of the kernel that occurs, rising, with its coefficient.
    pub fn by_powers_of(&self, kernel: KernelId) -> Vec<(i64, Self)> {
        let mut terms: Vec<_> =
            self.0.iter().map(|(monomial, number)| (monomial.exponent(kernel), monomial, number)).collect();
        terms.sort_by_key(|term| term.0);
        let coefficient = |like: &[(i64, &Monomial, &Rational)]| {
            Self(like.iter().map(|(_, monomial, number)| (monomial.without(kernel), (*number).clone())).collect())
        };
        terms.chunk_by(|a, b| a.0 == b.0).map(|like| (like[0].0, coefficient(like))).collect()
    }

    /// The kernel's highest exponent, and the greatest common divisor of its exponents.
    pub fn degree_and_step(&self, kernel: KernelId) -> (i64, i64) {
        let exponents = self.0.iter().map(|(monomial, _)| monomial.exponent(kernel));
        exponents.fold((0, 0), |(degree, step), exponent| (degree.max(exponent), step.gcd(&exponent)))
    }

    /// The quotient by a primitive polynomial, if it is exact.
    pub fn divided_by(&self, divisor: &Self, budget: &Budget) -> Option<Self> {
        let ((head, tail), last) = (divisor.0.split_first()?, divisor.0.last()?);
        let Some(((first, _), others)) = self.0.split_first().filter(|(_, others)| !others.is_empty()) else {
            return self.is_zero().then(Self::default);
        };
        let floor = others.iter().fold(first.clone(), |least, (monomial, _)| least.meet(monomial));
        let fits = |own: &Monomial, by: &Term| Some(own.over(&by.0)).filter(|quotient| floor.divides(quotient));
        let lowest = fits(first, head).and(fits(&others.last()?.0, last))?;
        budget.spend(self.len())?;
        let (mut rest, mut quotient) = (self.0.iter().cloned().collect::<BTreeMap<_, _>>(), Vec::new());
        while let Some((monomial, number)) = rest.pop_last() {
            if number.is_zero() {
                continue;
            }
            budget.spend(2 * divisor.len())?;
            let (monomial, number) = (fits(&monomial, head).filter(|next| *next >= lowest)?, &number / &head.1);
            for (own, coefficient) in tail {
                let entry = rest.entry(own.times(&monomial)).or_insert(Rational::ZERO);
                *entry = &*entry - &(coefficient * &number);
            }
            quotient.push((monomial, number));
        }
        Some(Self(quotient))
    }
}
