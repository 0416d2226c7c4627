//! Powers and logs in the normal form: (ab)^(c + d) = a^c a^d b^c b^d and log ab = log a + log b, where signs allow.

use super::Fraction;
use super::kernels::Reduction;
use crate::algebra::Context;
use crate::algebra::polynomial::{Monomial, Polynomial, UNIT};
use crate::expr::{Constant, Expr, Function, Head, Rational};
use std::rc::Rc;

impl Context {
    pub(super) fn normal_power(&self, base: &Expr, exponent: &Expr) -> Option<Fraction> {
        match exponent.as_i64() {
            Some(count @ 1..=64) if base.is_sum() => {
                let base = self.normal(base)?;
                (1..count).try_fold((*base).clone(), |power, _| self.multiply(&power, &base))
            }
            Some(count) => self.multiplied_out(&self.product(base)?.pow(count)?),
            None if base.is(Constant::E) => self.atom_power(base, exponent),
            None if base.is_zero() => Some(self.kernel(&base.pow(exponent))),
            None => {
                let signed = self.signed(base)?;
                let rest = signed.rest();
                let mut power = if rest.is_one() {
                    Fraction::constant(Rational::ONE)
                } else {
                    self.unsigned_power(&rest, exponent)?
                };
                for (atom, own) in &signed.nonnegative {
                    power = self.multiply(&power, &self.atom_power(atom, &(exponent * own.clone()))?)?;
                }
                Some(power)
            }
        }
    }

    /// A power whose exponent may be whole, and its base negative, is opened no further.
    fn unsigned_power(&self, base: &Expr, exponent: &Expr) -> Option<Fraction> {
        if exponent.as_number().is_some() && base.as_number().is_none() {
            return self.atom_power(base, exponent);
        }
        let exponent = self.fraction_expr(&*self.normal(exponent)?);
        let (whole, rest) = exponent.split_terms(|term| term.as_i64().is_some());
        let kept = base.pow(rest);
        let kept = if matches!(kept.head(), Head::Pow) && kept.exponent().as_number().is_none() {
            self.kernel(&kept)
        } else {
            self.normal_of(&kept)?
        };
        self.multiply(&kept, &*self.normal(&base.pow(whole))?)
    }

    /// A power of a base that is not negative and does not factor.
    fn atom_power(&self, atom: &Expr, exponent: &Expr) -> Option<Fraction> {
        if let (Head::Pow, [base, inner]) = (atom.head(), atom.args())
            && inner.as_number().is_none()
            && self.sign(base).is_nonnegative()
        {
            return self.atom_power(base, &(inner * exponent));
        }
        let mut power = Fraction::constant(Rational::ONE);
        for term in self.exponent_terms(exponent)? {
            let (number, factors) = term.coefficient_and_factors();
            let logs: Vec<&Expr> =
                factors.iter().filter(|factor| factor.base().as_call(Function::Log).is_some()).collect();
            let factor = match logs[..] {
                [log] if atom.is(Constant::E) && log.base() == log => {
                    self.normal_of(&log.args()[0].pow(&term / log))?
                }
                [_, ..] if !atom.is(Constant::E) => {
                    self.atom_power(&Expr::constant(Constant::E), &(&term * atom.log()))?
                }
                _ => self.kernel_to(atom, &factors.iter().cloned().product(), &number)?,
            };
            power = self.multiply(&power, &factor)?;
        }
        Some(power)
    }

    /// The terms are opened one at a time, so that one with a denominator does not drag the others over it.
    fn exponent_terms(&self, exponent: &Expr) -> Option<Vec<Expr>> {
        let whole = self.normal(exponent)?;
        let expanded = match whole.denominator.is_empty() || !exponent.is_sum() {
            true => self.fraction_expr(&whole),
            false => exponent
                .terms()
                .iter()
                .map(|term| Some(self.fraction_expr(&*self.normal(term)?)))
                .sum::<Option<Expr>>()?,
        };
        Some(expanded.terms().iter().filter(|term| !term.is_zero()).cloned().collect())
    }

    /// atom^(symbolic·number)
    fn kernel_to(&self, atom: &Expr, symbolic: &Expr, number: &Rational) -> Option<Fraction> {
        let Some(exponent) = (number * &UNIT.into()).to_i64().filter(|exponent| exponent.abs() < 1 << 40) else {
            let kernel = self.kernel_id(&atom.pow(symbolic * number.abs()), None);
            return Some(Fraction::power(kernel, UNIT * number.signum()));
        };
        if !symbolic.is_one() {
            return Some(Fraction::power(self.kernel_id(&atom.pow(symbolic), None), exponent));
        }
        let value = self.normal(atom)?;
        let kernel = match value.numerator.terms() {
            [(monomial, number)]
                if number.is_one() && value.denominator.is_empty() && matches!(monomial.powers(), [(_, UNIT)]) =>
            {
                monomial.powers()[0].0
            }
            _ => self.kernel_id(atom, Some(Reduction::Period(UNIT, Rc::clone(&value)))),
        };
        self.reduce(Polynomial::term(Monomial::power(kernel, exponent), Rational::ONE).into())
    }

    pub(super) fn normal_log(&self, argument: &Expr) -> Option<Fraction> {
        let signed = self.signed(argument)?;
        let rest = signed.rest();
        let mut parts = match &signed.unsigned[..] {
            [] => (!signed.is_negated).then(Vec::new)?,
            [(_, exponent)] if exponent.is_negative() => vec![self.kernel(&rest.recip().log()).negated()],
            _ => vec![self.kernel(&rest.log())],
        };
        for (atom, exponent) in signed.nonnegative {
            let log = match (atom.head(), atom.args(), atom.log()) {
                (Head::Pow, [base, inner], _) if self.sign(base).is_nonnegative() => {
                    self.normal_of(&(inner * base.log()))?
                }
                (_, _, log) if log.as_call(Function::Log).is_some() => self.kernel(&log),
                (_, _, value) => self.normal_of(&value)?,
            };
            parts.push(self.multiply(&log, &Fraction::constant(exponent))?);
        }
        self.add(&parts)
    }
}
