//! The moments of the standard laws.

use super::standard::rest;
use super::{Scaled, Standard};
use crate::expr::{Expr, Function};
use Standard::*;

/// `count` factors from `first`, each `step` more than the last.
fn run_of(first: &Expr, step: i64, count: i64) -> Expr {
    (0..count).map(|index| first + index * step).product()
}

/// The mean of (shift + scale Z)^order, from those of the powers of Z.
fn shifted(shift: &Expr, scale: &Expr, order: i64, of_power: impl Fn(i64) -> Option<Expr>) -> Option<Expr> {
    let term = |power: i64| {
        let ways = Expr::call(Function::Binom, vec![order.into(), power.into()]);
        Some(ways * shift.pow(order - power) * scale.pow(power) * of_power(power)?)
    };
    if shift.is_zero() { Some(scale.pow(order) * of_power(order)?) } else { (0..=order).map(term).sum() }
}

/// The mean of Z^order from those of the falling products, with Stirling's numbers of the second kind.
fn from_falling(order: i64, of_falling: impl Fn(i64) -> Expr) -> Expr {
    let mut ways = vec![Expr::one()];
    for _ in 0..order {
        ways.push(Expr::zero());
        for groups in (0..ways.len()).rev() {
            ways[groups] =
                &ways[groups] * groups as i64 + groups.checked_sub(1).map_or(Expr::zero(), |fewer| ways[fewer].clone());
        }
    }
    (0..).zip(ways).map(|(count, ways)| ways * of_falling(count)).sum()
}

impl Standard {
    /// The mean and the variance, where they exist for all values of the arguments.
    pub fn moments(&self) -> Option<(Expr, Expr)> {
        Some(match self {
            Normal { mean, variance } => (mean.clone(), variance.clone()),
            Gamma { shape, rate } => (shape / rate, shape / rate.pow(2)),
            Beta { a, b } => (a / (a + b), a * b / ((a + b).pow(2) * (a + b + 1))),
            InverseGaussian { mean, shape } => (mean.clone(), mean.pow(3) / shape),
            Poisson { mean } => (mean.clone(), mean.clone()),
            Binomial { trials, chance } => (trials * chance, trials * chance * rest(chance)),
            Failures { successes, chance } => {
                (successes * rest(chance) / chance, successes * rest(chance) / chance.pow(2))
            }
            Cauchy { .. } | Student { .. } | Fisher { .. } => return None,
        })
    }

    fn mean_of_power(&self, order: i64) -> Option<Expr> {
        Some(match self {
            Normal { mean, variance } => {
                let central =
                    |power: i64| run_of(&Expr::one(), 2, power / 2) * variance.pow(power / 2) * (1 - power % 2);
                return shifted(mean, &Expr::one(), order, |power| Some(central(power)));
            }
            Gamma { shape, rate } => run_of(shape, 1, order) / rate.pow(order),
            Beta { a, b } => run_of(a, 1, order) / run_of(&(a + b), 1, order),
            Poisson { mean } => from_falling(order, |count| mean.pow(count)),
            Binomial { trials, chance } => from_falling(order, |count| run_of(trials, -1, count) * chance.pow(count)),
            Failures { successes, chance } => {
                from_falling(order, |count| run_of(successes, 1, count) * (rest(chance) / chance).pow(count))
            }
            InverseGaussian { .. } | Cauchy { .. } | Student { .. } | Fisher { .. } => return None,
        })
    }
}

impl Scaled {
    pub fn mean_of_power(&self, order: i64) -> Option<Expr> {
        shifted(&self.shift, &self.scale, order, |power| self.standard.mean_of_power(power))
    }
}
