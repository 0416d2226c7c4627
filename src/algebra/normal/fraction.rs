//! Arithmetic on rational functions whose denominators are kept factored.

use super::kernels::{Reduction, is_reducible};
use crate::algebra::Context;
use crate::algebra::polynomial::{KernelId, Monomial, Polynomial, UNIT};
use crate::expr::Rational;
use std::borrow::Borrow;

#[derive(Clone, Debug, Default)]
pub struct Fraction {
    pub numerator: Polynomial,
    /// Primitive factors of two or more terms, with their positive counts. None divides the numerator.
    pub denominator: Vec<(Polynomial, i64)>,
}

impl Fraction {
    pub fn constant(value: Rational) -> Self {
        Polynomial::constant(value).into()
    }

    pub fn power(kernel: KernelId, exponent: i64) -> Self {
        Polynomial::term(Monomial::power(kernel, exponent), Rational::ONE).into()
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn negated(&self) -> Self {
        Self { numerator: self.numerator.negated(), denominator: self.denominator.clone() }
    }

    pub fn kernels(&self) -> Vec<KernelId> {
        let mut kernels = self.numerator.kernels();
        kernels.extend(self.denominator.iter().flat_map(|(factor, _)| factor.kernels()));
        kernels.sort_unstable();
        kernels.dedup();
        kernels
    }

    fn count_of(&self, factor: &Polynomial) -> i64 {
        self.denominator.iter().find(|(own, _)| own == factor).map_or(0, |entry| entry.1)
    }
}

impl From<Polynomial> for Fraction {
    fn from(numerator: Polynomial) -> Self {
        Self { numerator, denominator: Vec::new() }
    }
}

/// Adds to a factor's count, and drops the factor if that comes to 0.
pub fn tally(factors: &mut Vec<(Polynomial, i64)>, factor: &Polynomial, count: i64) {
    match factors.iter().position(|(own, _)| own == factor) {
        Some(at) if factors[at].1 + count == 0 => drop(factors.remove(at)),
        Some(at) => factors[at].1 += count,
        None if count != 0 => factors.push((factor.clone(), count)),
        None => {}
    }
}

impl Context {
    pub(in crate::algebra) fn add(&self, parts: &[impl Borrow<Fraction>]) -> Option<Fraction> {
        let mut common = Fraction::default();
        for (factor, count) in parts.iter().flat_map(|part| &part.borrow().denominator) {
            let missing = (count - common.count_of(factor)).max(0);
            tally(&mut common.denominator, factor, missing);
        }
        let mut terms = Vec::new();
        for part in parts.iter().map(Borrow::borrow) {
            let mut widened = std::borrow::Cow::Borrowed(&part.numerator);
            for (factor, count) in &common.denominator {
                for _ in part.count_of(factor)..*count {
                    widened = std::borrow::Cow::Owned(widened.times(factor, self.budget())?);
                }
            }
            terms.extend_from_slice(widened.terms());
        }
        self.budget().spend(terms.len())?;
        let numerator = self.cancel(Polynomial::from_terms(terms), &mut common.denominator);
        self.reduce(Fraction { numerator, ..common })
    }

    pub(in crate::algebra) fn multiply(&self, left: &Fraction, right: &Fraction) -> Option<Fraction> {
        let (mut denominator, mut other) = (left.denominator.clone(), right.denominator.clone());
        let numerator = if denominator.is_empty() && other.is_empty() {
            left.numerator.times(&right.numerator, self.budget())?
        } else {
            let first = self.cancel(left.numerator.clone(), &mut other);
            first.times(&self.cancel(right.numerator.clone(), &mut denominator), self.budget())?
        };
        other.iter().for_each(|(factor, count)| tally(&mut denominator, factor, *count));
        self.reduce(Fraction { numerator, denominator })
    }

    pub(in crate::algebra) fn divide(&self, above: &Fraction, below: &Fraction) -> Option<Fraction> {
        self.multiply(above, &self.multiplied_out(&self.factorise(below)?.pow(-1)?)?)
    }

    fn cancel(&self, mut numerator: Polynomial, denominator: &mut Vec<(Polynomial, i64)>) -> Polynomial {
        for (factor, count) in denominator.iter_mut() {
            while *count > 0
                && let Some(quotient) = numerator.divided_by(factor, self.budget())
            {
                (numerator, *count) = (quotient, *count - 1);
            }
        }
        denominator.retain(|(_, count)| *count > 0);
        numerator
    }

    /// Brings each reducible kernel's exponents into their range.
    pub(super) fn reduce(&self, mut fraction: Fraction) -> Option<Fraction> {
        if fraction.numerator.powers().any(|power| is_reducible(power.0)) {
            let terms = fraction.numerator.terms().iter();
            let kept =
                terms.filter_map(|(monomial, number)| Some((self.with_indicators_reduced(monomial)?, number.clone())));
            let numerator = Polynomial::from_terms(kept.collect());
            if numerator != fraction.numerator {
                fraction.numerator = self.cancel(numerator, &mut fraction.denominator);
            }
        }
        if fraction.is_zero() {
            fraction.denominator.clear();
        }
        let is_out_of_range = |&(kernel, exponent): &(KernelId, i64)| match self.reduction(kernel)? {
            Reduction::Period(period, value) if !(0..period).contains(&exponent) => Some((kernel, period, value)),
            _ => None,
        };
        let found = fraction.numerator.powers().filter(|power| is_reducible(power.0)).find_map(is_out_of_range);
        let Some((kernel, period, value)) = found else { return Some(fraction) };
        let reduced = |(exponent, coefficient): (i64, Polynomial)| {
            let kept = coefficient.scaled(&Monomial::power(kernel, exponent.rem_euclid(period)), &Rational::ONE).into();
            match exponent.div_euclid(period) {
                0 => Some(kept),
                count => self.multiply(&kept, &self.multiplied_out(&self.factorise(&value)?.pow(count)?)?),
            }
        };
        let parts = fraction.numerator.by_powers_of(kernel).into_iter().map(reduced).collect::<Option<Vec<_>>>()?;
        self.multiply(&self.add(&parts)?, &Fraction { numerator: Polynomial::one(), denominator: fraction.denominator })
    }

    /// An indicator's square is itself. `None` where two of them exclude each other.
    fn with_indicators_reduced(&self, monomial: &Monomial) -> Option<Monomial> {
        let (mut reduced, mut subjects) = (monomial.clone(), Vec::new());
        for &(kernel, exponent) in monomial.powers().iter().filter(|power| is_reducible(power.0) && power.1 > 0) {
            let Some(Reduction::Idempotent(subject)) = self.reduction(kernel) else { continue };
            if subject.is_some() && subjects.contains(&subject) {
                return None;
            }
            subjects.push(subject);
            if exponent != UNIT {
                reduced = reduced.times(&Monomial::power(kernel, UNIT - exponent));
            }
        }
        Some(reduced)
    }
}
