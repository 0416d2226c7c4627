//! Logs of values that would overflow or underflow.

use super::cancellation::SMALL;
use super::{Point, Scope, function_value};
use crate::expr::{Aggregate, Expr, Function, Head};
use crate::numeric::special;

impl Point {
    pub(super) fn product(&self, e: &Expr, scope: &Scope) -> f64 {
        let (mut plain, mut largest, mut has_no_value) = (1.0, 0.0_f64, false);
        for factor in e.factors() {
            let value = self.walk(factor, scope);
            if value == 0.0 && factor.as_call(Function::Ind).is_some() {
                return 0.0;
            }
            (plain, largest) = (plain * value, largest.max(value.abs()));
            has_no_value |= value.is_nan();
        }
        // A factor overflowed, or a far tail underflowed, though the product may do neither.
        let retry = (!plain.is_normal() && !has_no_value && largest > 1e3).then(|| scope.retry()).flatten();
        match retry.map(|scope| self.logarithm(e, &scope)) {
            Some((log, sign)) if !log.is_nan() => sign * log.exp(),
            _ => plain,
        }
    }

    /// The log and the sign of a sum whose terms overflow or underflow; `None` if they do neither.
    pub(super) fn extreme_sum(&self, terms: &[Expr], scope: &Scope) -> Option<(f64, f64)> {
        let scope = scope.retry()?;
        let logs: Vec<_> = terms.iter().map(|term| self.logarithm(term, &scope)).collect();
        let top = logs.iter().map(|(log, _)| *log).fold(f64::NEG_INFINITY, f64::max);
        let rest: f64 = logs.iter().map(|(log, sign)| sign * (log - top).exp()).sum();
        (top.is_finite() && top.abs() > 700.0).then(|| (top + rest.abs().ln(), rest.signum()))
    }

    /// The log of the magnitude, and the sign, without forming a value that would overflow.
    pub(super) fn logarithm(&self, e: &Expr, scope: &Scope) -> (f64, f64) {
        let value = |e: &Expr| self.walk(e, scope);
        let plainly = |value: f64| (value.abs().ln(), if value < 0.0 { -1.0 } else { 1.0 });
        let times = |a: (f64, f64), b: (f64, f64)| (a.0 + b.0, a.1 * b.1);
        match (e.head(), e.args()) {
            (Head::Mul, factors) => factors.iter().map(|factor| self.logarithm(factor, scope)).fold((0.0, 1.0), times),
            (Head::Pow, [base, exponent]) => match (self.logarithm(base, scope), value(exponent)) {
                (_, 0.0) => (0.0, 1.0),
                ((log, sign), exponent) => (log * exponent, sign.powf(exponent)),
            },
            (Head::Over(Aggregate::Product, block), [body, _]) => match self.rows(*block) {
                Some(rows) => {
                    (0..rows).map(|row| self.logarithm(body, &Scope::Row(*block, row, scope))).fold((0.0, 1.0), times)
                }
                None => (f64::NAN, 1.0),
            },
            (
                Head::Call(function @ (Function::Gamma | Function::Factorial | Function::Beta | Function::Binom)),
                args,
            ) => {
                let args: smallvec::SmallVec<[f64; 4]> = args.iter().map(value).collect();
                let gamma = special::ln_gamma;
                match (function, &args[..]) {
                    (Function::Gamma, &[z]) if z > 0.0 => (gamma(z), 1.0),
                    (Function::Factorial, &[z]) if z > -1.0 => (gamma(z + 1.0), 1.0),
                    (Function::Beta, &[a, b]) if a.min(b) > 0.0 => (special::ln_beta(a, b), 1.0),
                    (Function::Binom, &[a, b]) if b > 0.0 && a > b => {
                        (gamma(a + 1.0) - gamma(b + 1.0) - gamma(a - b + 1.0), 1.0)
                    }
                    _ => plainly(function_value(*function, &args)),
                }
            }
            (Head::Call(Function::Phi), [z]) => (special::ln_normal_cdf(value(z)), 1.0),
            (Head::Add, terms) => match value(e) {
                plain
                    if (plain - 1.0).abs() < SMALL
                        && let log = self.split(e, scope).log()
                        && log.is_finite() =>
                {
                    (log, 1.0)
                }
                plain if plain.is_normal() || plain.is_nan() => plainly(plain),
                plain => self.extreme_sum(terms, scope).unwrap_or_else(|| plainly(plain)),
            },
            _ => plainly(value(e)),
        }
    }
}
