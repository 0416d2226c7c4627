//! Sums such as 1 − Φ(z) and 1 − exp(−x), whose value lies in digits that their terms round away.

use super::{Point, Scope, function_value};
use crate::expr::{Constant, Expr, Function, Head};
use std::f64::consts::FRAC_PI_2;

/// A part that is this small beside the rest is kept apart from it.
pub const SMALL: f64 = 1e-3;

/// A value as a level, which may cancel exactly, and its offset from that level: Φ(9) is 1 and −Φ(−9).
#[derive(Clone, Copy)]
pub struct Split {
    level: f64,
    offset: f64,
}

impl Split {
    fn new(level: f64, offset: f64) -> Self {
        if offset.abs() < level.abs() / 2.0 { Self { level, offset } } else { (level + offset).into() }
    }

    fn value(self) -> f64 {
        self.level + self.offset
    }

    fn times(self, other: Self) -> Self {
        Self::new(self.level * other.level, self.level * other.offset + self.offset * other.value())
    }

    fn pow(self, exponent: f64) -> Self {
        Self::from(self.level.powf(exponent)).times(Self::exp(exponent * self.log_of_ratio()))
    }

    fn exp(z: f64) -> Self {
        if z.abs() < 0.25 { Self::new(1.0, z.exp_m1()) } else { z.exp().into() }
    }

    pub fn log(self) -> f64 {
        self.level.ln() + self.log_of_ratio()
    }

    /// The log of the value over the level.
    fn log_of_ratio(self) -> f64 {
        if self.offset == 0.0 { 0.0 } else { (self.offset / self.level).ln_1p() }
    }

    /// `None` where the function is near no level.
    fn call(function: Function, args: &[f64]) -> Option<Self> {
        use Function::*;
        let short_of = |level: f64, tail: f64| Self::new(level, -level.signum() * tail);
        Some(match (function, args) {
            (Phi, &[z]) if z > 1.0 => short_of(1.0, function_value(Phi, &[-z])),
            (Erf, &[z]) if z.abs() > 1.0 => short_of(z.signum(), function_value(Erfc, &[z.abs()])),
            (Erfc, &[z]) if z < -1.0 => short_of(2.0, function_value(Erfc, &[-z])),
            (Tanh, &[z]) if z.abs() > 1.0 => short_of(z.signum(), 2.0 / ((2.0 * z.abs()).exp() + 1.0)),
            (Atan, &[z]) if z.abs() > 1.0 => short_of(FRAC_PI_2.copysign(z), z.abs().recip().atan()),
            (Cos, &[z]) if z.abs() < 1.0 => short_of(1.0, 2.0 * (z / 2.0).sin().powi(2)),
            (Cosh, &[z]) if z.abs() < 1.0 => Self::new(1.0, 2.0 * (z / 2.0).sinh().powi(2)),
            (GammaP, &[a, z]) if z > a => short_of(1.0, function_value(GammaQ, args)),
            (GammaQ, &[a, z]) if z < a => short_of(1.0, function_value(GammaP, args)),
            (BetaI, &[a, b, z]) if z > a / (a + b) => short_of(1.0, function_value(BetaI, &[b, a, 1.0 - z])),
            _ => return None,
        })
    }
}

impl From<f64> for Split {
    fn from(level: f64) -> Self {
        Self { level, offset: 0.0 }
    }
}

impl Point {
    pub(super) fn sum(&self, e: &Expr, scope: &Scope) -> f64 {
        let (mut plain, mut size) = (0.0, 0.0);
        for term in e.terms() {
            let value = self.walk(term, scope);
            (plain, size) = (plain + value, size + value.abs());
        }
        if plain.is_nan() && size.is_infinite() {
            return self.extreme_sum(e.terms(), scope).map_or(plain, |(log, sign)| sign * log.exp());
        }
        let has_cancelled = plain.abs() < SMALL * size && size.is_finite() && e.terms().iter().any(may_level_off);
        has_cancelled.then(|| self.split(e, scope).value()).filter(|value| value.is_finite()).unwrap_or(plain)
    }

    /// NaN where a product overflows or underflows.
    pub(super) fn split(&self, e: &Expr, scope: &Scope) -> Split {
        let split = |e: &Expr| self.split(e, scope);
        let value = |e: &Expr| split(e).value();
        match (e.head(), e.args()) {
            (Head::Add, terms) => {
                let parts: smallvec::SmallVec<[Split; 4]> = terms.iter().map(split).collect();
                let least = SMALL * parts.iter().map(|part| part.level.abs()).fold(0.0, f64::max);
                let (level, offset) = parts.iter().fold((0.0, 0.0), |(level, offset), part| {
                    if part.level.abs() < least {
                        (level, offset + part.value())
                    } else {
                        (level + part.level, offset + part.offset)
                    }
                });
                Split::new(level, offset)
            }
            (Head::Mul, factors) => match factors.iter().map(split).fold(1.0.into(), Split::times) {
                product if product.level.is_normal() => product,
                _ => f64::NAN.into(),
            },
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => Split::exp(value(exponent)),
            (Head::Pow, [base, exponent]) => split(base).pow(value(exponent)),
            (Head::Call(Function::Log), [inner]) => split(inner).log().into(),
            (Head::Call(function), args) => {
                let args: smallvec::SmallVec<[f64; 4]> = args.iter().map(value).collect();
                Split::call(*function, &args).unwrap_or_else(|| function_value(*function, &args).into())
            }
            _ => self.walk(e, scope).into(),
        }
    }
}

/// Terms that are plain products of symbols and statistics have no hidden digits.
fn may_level_off(term: &Expr) -> bool {
    term.factors().iter().any(|factor| match factor.base().head() {
        Head::Call(function) => *function != Function::Log,
        Head::Add | Head::Constant(Constant::E) => true,
        _ => false,
    })
}
