//! The normal form, fully factored.

use super::Fraction;
use super::fraction::tally;
use crate::algebra::Context;
use crate::algebra::polynomial::{Monomial, Polynomial, UNIT, irreducible_factors};
use crate::expr::{Expr, Function, Head, Rational};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Product {
    pub number: Rational,
    pub monomial: Monomial,
    /// Primitive factors of two or more terms, with counts that are negative below the line.
    pub factors: Vec<(Polynomial, i64)>,
}

impl Product {
    fn of_term(monomial: Monomial, number: Rational) -> Self {
        Self { number, monomial, factors: Vec::new() }
    }

    pub fn pow(&self, count: i64) -> Option<Self> {
        let factors = self.factors.iter().map(|(factor, own)| Some((factor.clone(), own.checked_mul(count)?)));
        let factors = factors.filter(|_| count != 0).collect::<Option<_>>()?;
        let fits = |power: &(_, i64)| power.1.checked_mul(count).is_some_and(|exponent| exponent.abs() < 1 << 40);
        self.monomial.powers().iter().all(fits).then_some(())?;
        Some(Self { number: self.number.pow(count)?, monomial: self.monomial.pow(count), factors })
    }

    fn times(mut self, other: &Self) -> Self {
        other.factors.iter().for_each(|(factor, count)| tally(&mut self.factors, factor, *count));
        Self { number: &self.number * &other.number, monomial: self.monomial.times(&other.monomial), ..self }
    }
}

/// A product as bases that are not negative, each with its exponent, times what has no known sign.
pub(super) struct Signed {
    pub nonnegative: Vec<(Expr, Rational)>,
    pub unsigned: Vec<(Expr, Rational)>,
    pub is_negated: bool,
}

impl Signed {
    pub fn rest(&self) -> Expr {
        let rest: Expr = self.unsigned.iter().map(|(base, exponent)| base.pow(exponent.clone())).product();
        if self.is_negated { rest.negated() } else { rest }
    }
}

impl Context {
    /// Products and whole powers are factored part by part, so they are never multiplied out.
    pub(in crate::algebra) fn product(&self, e: &Expr) -> Option<Rc<Product>> {
        self.remember(&self.products, (self.atoms.get(), e.clone()), || {
            let product = match (e.head(), e.args()) {
                (Head::Mul, factors) => {
                    let one = Product::of_term(Monomial::default(), Rational::ONE);
                    factors.iter().try_fold(one, |product, factor| Some(product.times(&*self.product(factor)?)))?
                }
                (Head::Pow, [base, exponent]) if exponent.as_i64().is_some() => {
                    self.product(base)?.pow(exponent.as_i64()?)?
                }
                _ => self.factorise(&*self.normal(e)?)?,
            };
            self.with_whole_radicals_opened(product).map(Rc::new)
        })
    }

    /// √p·√p is the polynomial p again.
    fn with_whole_radicals_opened(&self, mut product: Product) -> Option<Product> {
        for &(kernel, exponent) in product.monomial.clone().powers() {
            if let Some(super::kernels::Reduction::Period(UNIT, value)) = self.reduction(kernel)
                && let count = exponent.div_euclid(UNIT)
                && count != 0
            {
                product.monomial = product.monomial.times(&Monomial::power(kernel, -count * UNIT));
                product = product.times(&self.factorise(&value)?.pow(count)?);
            }
        }
        Some(product)
    }

    pub(in crate::algebra) fn factorise(&self, fraction: &Fraction) -> Option<Product> {
        if fraction.is_zero() {
            return Some(Product::of_term(Monomial::default(), Rational::ZERO));
        }
        let ((monomial, number), primitive) = fraction.numerator.primitive();
        let mut product = Product::of_term(monomial, number);
        irreducible_factors(&primitive, self.budget())?
            .iter()
            .for_each(|factor| tally(&mut product.factors, factor, 1));
        fraction.denominator.iter().for_each(|(factor, count)| tally(&mut product.factors, factor, -count));
        Some(product)
    }

    pub(super) fn multiplied_out(&self, product: &Product) -> Option<Fraction> {
        let mut fraction = Fraction::from(Polynomial::term(product.monomial.clone(), product.number.clone()));
        for (factor, count) in &product.factors {
            match u64::try_from(*count) {
                Ok(count) => {
                    fraction.numerator = fraction.numerator.times(&factor.pow(count, self.budget())?, self.budget())?
                }
                Err(_) => fraction.denominator.push((factor.clone(), -count)),
            }
        }
        self.reduce(fraction)
    }

    /// The number, and each kernel and oriented polynomial with its exponent.
    pub(in crate::algebra) fn pieces(&self, product: &Product) -> (Rational, Vec<(Expr, Rational)>) {
        let mut number = product.number.clone();
        let powers = product.monomial.powers().iter();
        let mut pieces: Vec<_> =
            powers.map(|&(kernel, exponent)| (self.kernel_expr(kernel), Rational::new(exponent, UNIT))).collect();
        for (factor, count) in &product.factors {
            let (base, is_negated) = self.oriented(factor);
            if is_negated && count % 2 != 0 {
                number = -&number;
            }
            match pieces.iter_mut().find(|(own, _)| *own == base) {
                Some((_, exponent)) => *exponent = &*exponent + &Rational::from(*count),
                None => pieces.push((base, (*count).into())),
            }
        }
        pieces.retain(|(_, exponent)| !exponent.is_zero());
        pieces.sort();
        (number, pieces)
    }

    /// `None` for 0.
    pub(super) fn signed(&self, e: &Expr) -> Option<Signed> {
        let (number, pieces) = self.pieces(&*self.product(e).filter(|product| !product.number.is_zero())?);
        let primes = number.prime_powers().into_iter().map(|(prime, count)| (prime.into(), count.into()));
        let mut signed =
            Signed { nonnegative: primes.collect(), unsigned: Vec::new(), is_negated: number.is_negative() };
        for (base, exponent) in pieces {
            let sign = if exponent.is_integer() { self.sign(&base) } else { crate::algebra::Sign::NONNEGATIVE };
            if sign.is_nonnegative() {
                signed.nonnegative.push((base, exponent));
            } else if sign.is_nonpositive() {
                signed.is_negated ^= !exponent.is_even();
                signed.nonnegative.push((-base, exponent));
            } else if exponent.is_even() {
                signed.nonnegative.push((base.apply(Function::Abs), exponent));
            } else {
                signed.unsigned.push((base, exponent));
            }
        }
        Some(signed)
    }
}
