//! Partial fractions in one kernel, by Euclid's algorithm over the field of the others.

use super::Fraction;
use crate::algebra::Context;
use crate::algebra::polynomial::{KernelId, Monomial, Polynomial, UNIT};
use crate::expr::{Expr, Rational, Symbol};
use num_integer::Integer;

/// Coefficients by rising power, the last not zero.
type Dense = Vec<Fraction>;

const MAX_DEGREE: i64 = 40;

impl Context {
    /// Partial fractions in the symbol, or in the one kernel below the line that holds it, as a sum of terms.
    pub fn partial_fractions(&self, e: &Expr, symbol: &Symbol) -> Option<Expr> {
        let fraction = self.normal(e)?;
        let below = Fraction { numerator: Polynomial::one(), denominator: fraction.denominator.clone() };
        let kernels: Vec<_> =
            below.kernels().into_iter().filter(|&kernel| self.kernel_expr(kernel).has(symbol)).collect();
        let parts = match kernels[..] {
            [] => vec![(*fraction).clone()],
            [kernel] => self.apart(&fraction, kernel)?,
            _ => return None,
        };
        let mut terms = Vec::new();
        for part in &parts {
            for (outside, inside) in self.separated(part, &|e| e.has(symbol))? {
                terms.push(self.product_expr(&self.factorise(&outside)?) * inside);
            }
        }
        Some(Expr::add_all(terms))
    }

    /// The polynomial part, and a proper fraction over each power of each factor below the line.
    pub(super) fn apart(&self, fraction: &Fraction, kernel: KernelId) -> Option<Vec<Fraction>> {
        let holds_kernel = |factor: &Polynomial| factor.degree_and_step(kernel).1 != 0;
        let (mut below, fixed): (Vec<_>, Vec<_>) =
            fraction.denominator.iter().cloned().partition(|(factor, _)| holds_kernel(factor));
        let polynomials = below.iter().map(|(factor, _)| factor).chain([&fraction.numerator]);
        let step = polynomials.fold(UNIT, |step, polynomial| step.gcd(&polynomial.degree_and_step(kernel).1));
        let lowest = fraction.numerator.content().0.exponent(kernel).min(0);
        let variable = Fraction::power(kernel, step);
        below.extend((lowest < 0).then(|| (variable.numerator.clone(), -lowest / step)));
        let dense = |polynomial: &Polynomial| {
            let degree = Some(polynomial.degree_and_step(kernel).0 / step).filter(|&degree| degree <= MAX_DEGREE)?;
            let mut dense = vec![Fraction::default(); degree as usize + 1];
            polynomial
                .by_powers_of(kernel)
                .into_iter()
                .for_each(|(exponent, part)| dense[(exponent / step) as usize] = part.into());
            Some(dense)
        };
        let whole = |factors: &[(Polynomial, i64)]| {
            dense(&factors.iter().try_fold(Polynomial::one(), |all, (factor, count)| {
                all.times(&factor.pow(*count as u64, self.budget())?, self.budget())
            })?)
        };
        let value = |dense: &Dense| {
            dense
                .iter()
                .rev()
                .try_fold(Fraction::default(), |sum, next| self.add(&[&self.multiply(&sum, &variable)?, next]))
        };
        let mut above = dense(&fraction.numerator.scaled(&Monomial::power(kernel, -lowest), &Rational::ONE))?;
        let mut parts = Vec::new();
        while let Some((factor, count)) = below.pop() {
            let (own, others) = (dense(&factor)?, whole(&below)?);
            let inverse = self.inverse_modulo(&others, &own)?;
            for power in (1..=count).rev() {
                let top = self.divide_dense(&self.multiply_add(&[], &above, &inverse, 1)?, &own)?.1;
                above = self.divide_dense(&self.multiply_add(&above, &top, &others, -1)?, &own)?.0;
                let reciprocal = self.multiplied_out(&self.factorise(&factor.clone().into())?.pow(-power)?)?;
                parts.push(self.multiply(&value(&top)?, &reciprocal)?);
            }
        }
        parts.push(value(&above)?);
        let fixed = Fraction { numerator: Polynomial::one(), denominator: fixed };
        parts.iter().filter(|part| !part.is_zero()).map(|part| self.multiply(part, &fixed)).collect()
    }

    /// start + sign·a·b
    fn multiply_add(&self, start: &[Fraction], a: &[Fraction], b: &[Fraction], sign: i64) -> Option<Dense> {
        let mut sum = start.to_vec();
        sum.resize(start.len().max(a.len() + b.len()), Fraction::default());
        for (i, left) in a.iter().enumerate().filter(|(_, left)| !left.is_zero()) {
            for (j, right) in b.iter().enumerate() {
                let product = self.multiply(left, right)?;
                sum[i + j] = self.add(&[&sum[i + j], &if sign < 0 { product.negated() } else { product }])?;
            }
        }
        while sum.pop_if(|last| last.is_zero()).is_some() {}
        Some(sum)
    }

    /// The quotient and the remainder.
    fn divide_dense(&self, above: &[Fraction], below: &[Fraction]) -> Option<(Dense, Dense)> {
        let (mut quotient, mut rest) =
            (vec![Fraction::default(); (above.len() + 1).saturating_sub(below.len())], above.to_vec());
        while let Some(shift) = rest.len().checked_sub(below.len()) {
            quotient[shift] = self.divide(rest.last()?, below.last()?)?;
            let length = rest.len();
            rest =
                Some(self.multiply_add(&rest, &quotient[..=shift], below, -1)?).filter(|rest| rest.len() < length)?;
        }
        Some((quotient, rest))
    }

    fn inverse_modulo(&self, value: &[Fraction], modulus: &[Fraction]) -> Option<Dense> {
        let one = vec![Fraction::constant(Rational::ONE)];
        let (mut high, mut low) = ((modulus.to_vec(), Vec::new()), (self.divide_dense(value, modulus)?.1, one));
        while low.0.len() > 1 {
            let (quotient, rest) = self.divide_dense(&high.0, &low.0)?;
            let cofactor = self.multiply_add(&high.1, &quotient, &low.1, -1)?;
            high = std::mem::replace(&mut low, (rest, cofactor));
        }
        let constant = low.0.first()?;
        low.1.iter().map(|coefficient| self.divide(coefficient, constant)).collect()
    }
}
