//! The function of a standard variable that has a given mean, term by term.
//!
//! Each term is told from the slope of its log in the law's free argument k.

use super::Inverted;
use crate::algebra::{Context, Side};
use crate::expr::{Expr, Function, Symbol};
use crate::probability::sampling::fresh_in;
use crate::probability::sampling::law::{Standard, padded_coefficients};

/// Integer powers up to this are written out as falling products.
const MAX_WRITTEN_POWER: i64 = 8;

struct Inversion<'a> {
    context: &'a Context,
    key: &'a Symbol,
    variable: &'a Expr,
    conditions: Vec<Expr>,
}

pub fn invert(
    context: &Context,
    standard: &Standard,
    key: &Symbol,
    variable: &Expr,
    target: &Expr,
) -> Option<Inverted> {
    let mut inversion = Inversion { context, key, variable, conditions: Vec::new() };
    let has_poles = matches!(standard, Standard::Gamma { .. })
        && target.any(&|e| e.base().is_sum() && e.exponent().looks_negative() && e.has(key));
    let target = has_poles.then(|| context.partial_fractions(target, key)).flatten().unwrap_or_else(|| target.clone());
    let mut value = Expr::zero();
    for (coefficient, term) in target.terms().iter().flat_map(|term| context.separate(term, &|e| e.has(key))) {
        value = value
            + coefficient
                * match standard {
                    _ if term.is_one() => term,
                    Standard::Normal { variance, .. } => inversion.normal(&term, variance)?,
                    Standard::Gamma { shape, .. } => inversion.gamma(&term, shape)?,
                    Standard::Poisson { .. } => inversion.poisson(&term)?,
                    Standard::Binomial { trials, .. } => inversion.binomial(&term, trials)?,
                    Standard::Failures { successes, .. } => inversion.failures(&term, successes)?,
                    _ => return None,
                };
    }
    let reason = match standard {
        Standard::Normal { .. } => "The left side is the function smoothed by a normal density. Undo the smoothing.",
        Standard::Gamma { .. } => "The left side is a Laplace transform in the rate. Invert it.",
        _ => "Write both sides as power series, and match their coefficients.",
    };
    Some(Inverted { value, reason: reason.into(), conditions: inversion.conditions, where_finite: Vec::new() })
}

/// Why no function has this mean, as a sentence with places for the variable and the law's argument.
pub fn obstacle(context: &Context, standard: &Standard, key: &Symbol, target: &Expr) -> Option<&'static str> {
    let is_singular = |at: i64, side: Side| {
        let is_unbounded = |e: &Expr| context.limit(e, key, &at.into(), side).is_some_and(|limit| limit.is_infinite());
        is_unbounded(target) || is_unbounded(&target.derivative(key))
    };
    let exceeds = |degree: &Expr| match context.coefficients(target, &key.expr()) {
        Some(found) => {
            let is_there = found.last().is_some_and(|top| context.sign(top).is_nonzero());
            is_there && context.decide(&degree.below(found.len() as i64 - 1)) == Some(true)
        }
        None => target.as_exp().is_some() || target.as_call(Function::Log).is_some(),
    };
    let has_pole = || {
        context.factors(target).factors.iter().any(|(base, power)| {
            power.is_negative() && context.coefficients(base, &key.expr()).is_some_and(|found| found.len() > 1)
        })
    };
    match standard {
        Standard::Binomial { .. } if has_pole() || is_singular(0, Side::Above) || is_singular(1, Side::Below) => Some(
            "No unbiased estimator exists: the mean of any function of {} is a polynomial in {}, and the target is not.",
        ),
        Standard::Binomial { trials, .. } if exceeds(trials) => Some(
            "No unbiased estimator exists: the mean of any function of {} is a polynomial in {} whose degree is at most the number of trials, and the target is not.",
        ),
        Standard::Poisson { .. } if is_singular(0, Side::Above) => Some(
            "No unbiased estimator exists: the mean of any function of {} is a power series in {}, and the target is not.",
        ),
        _ => None,
    }
}

impl Inversion<'_> {
    /// The coefficients of `weight · d log(term)/dk`, if that is a polynomial with no more terms.
    fn log_slope<const TERMS: usize>(&self, term: &Expr, weight: &Expr) -> Option<[Expr; TERMS]> {
        padded_coefficients(self.context, &(term.derivative(self.key) * weight / term), self.key)
    }

    /// The constant by which the term differs from a pattern with the same log-slope.
    fn constant(&self, term: &Expr, pattern: Expr) -> Expr {
        self.context.simplify(&(term / pattern).substitute(self.key, &Expr::ratio(1, 2)))
    }

    fn require(&mut self, condition: Expr) -> Option<()> {
        (self.context.decide(&condition) != Some(false)).then(|| self.conditions.push(condition))
    }

    fn require_count(&mut self, power: &Expr) -> Option<()> {
        self.context.facts().is_whole(power).then_some(())?;
        self.require(power.at_least(0))
    }

    fn normal(&mut self, term: &Expr, variance: &Expr) -> Option<Expr> {
        let (k, t) = (self.key.expr(), self.variable);
        if let Some([inner]) = term.as_call(Function::Phi) {
            let [offset, slope] = padded_coefficients(self.context, inner, self.key)?;
            let left = self.context.simplify(&(Expr::one() - slope.pow(2) * variance));
            self.require(left.above(0))?;
            return Some(((offset + slope * t) / left.sqrt()).apply(Function::Phi));
        }
        let [power, rate, curve] = self.log_slope(term, &k)?;
        let constant = self.constant(term, k.pow(&power) * (&rate * &k + &curve * k.pow(2) / 2).exp());
        let left = self.context.simplify(&(&curve * variance + 1));
        self.require(left.above(0))?;
        let symbol = Symbol::dummy("#c");
        let c = symbol.expr();
        let generating = ((&c * t + curve * t.pow(2) / 2 - c.pow(2) * variance / 2) / &left).exp() / left.sqrt();
        let order = power.as_i64().filter(|order| (0..=MAX_WRITTEN_POWER).contains(order))?;
        Some(constant * (0..order).fold(generating, |e, _| e.derivative(&symbol)).substitute(&symbol, &rate))
    }

    fn gamma(&mut self, term: &Expr, shape: &Expr) -> Option<Expr> {
        let (k, t) = (self.key.expr(), self.variable);
        if let Some(found) = self.gamma_probability(term, shape).or_else(|| self.gamma_pole(term, shape)) {
            return Some(found);
        }
        // A power of log k comes from differentiating in the exponent of k.
        let (logs, plain) = term.split_factors(|factor| *factor.base() == k.log());
        let order = if logs.is_one() {
            0
        } else {
            logs.exponent().as_i64().filter(|order| (1..=MAX_WRITTEN_POWER).contains(order))?
        };
        let [inverse, power, decay] = self.log_slope(&plain, &k.pow(2))?;
        let constant = self.constant(&plain, k.pow(&power) * (&decay * &k - &inverse / &k).exp());
        self.require(shape.above(&power))?;
        let symbol = Symbol::dummy("#a");
        let a = symbol.expr();
        let of_power = |a: &Expr| shape.gamma() / (shape - a).gamma() * t.pow(-a);
        let finish = |general: Expr| {
            constant * (0..order).fold(general, |e, _| e.derivative(&symbol)).substitute(&symbol, &power)
        };
        match (inverse.is_zero(), decay.is_zero()) {
            (true, true) => Some(finish(of_power(&a))),
            (true, false) => {
                self.require(decay.at_most(0))?;
                let value = finish(of_power(&a) * (&decay / t + 1).pow(shape - &a - 1));
                Some(Expr::cases([(value, t.above(self.context.simplify(&-decay)))]))
            }
            (false, true) if order == 0 => {
                let index = fresh_in(self.context, "j", &[]);
                let j = index.expr();
                let body = (-inverse).pow(&j) / j.apply(Function::Factorial) * of_power(&(&a - &j));
                Some(finish(Expr::series(&body, &index, &Expr::zero(), &Expr::infinity())))
            }
            _ => None,
        }
    }

    /// The probability of an event in a part of the total, whose share has a beta law.
    fn gamma_probability(&mut self, term: &Expr, shape: &Expr) -> Option<Expr> {
        let (k, t) = (self.key.expr(), self.variable);
        let free = |e: Expr| Some(self.context.simplify(&e)).filter(|e| !e.has(self.key));
        let beta = |a: Expr, b: Expr, z: Expr| {
            Expr::call(Function::BetaI, vec![a, b, Expr::call(Function::Min, vec![z, Expr::one()])])
        };
        if let Some([inner]) = term.as_call(Function::Phi) {
            let (share, half) = (free(inner / k.sqrt())? / (t * 2).sqrt(), shape - Expr::ratio(1, 2));
            self.require(half.above(0))?;
            return Some(beta(half.clone(), half, Expr::call(Function::Max, vec![(share + 1) / 2, Expr::zero()])));
        }
        let [part, inner] = term.as_call(Function::GammaP).or(term.as_call(Function::GammaQ))? else { return None };
        let below = beta(free(part.clone())?, shape - part, free(inner / k)? / t);
        self.require(shape.above(part))?;
        Some(if term.as_call(Function::GammaP).is_some() { below } else { Expr::one() - below })
    }

    /// (k + c)^(−m) is a mixture of the exponentials exp(−ku).
    fn gamma_pole(&mut self, term: &Expr, shape: &Expr) -> Option<Expr> {
        let order = -term.exponent();
        let [offset, slope] =
            padded_coefficients(self.context, Some(term.base()).filter(|base| base.is_sum())?, self.key)?;
        self.context.sign(&order).is_positive().then_some(())?;
        let (t, symbol) = (self.variable, fresh_in(self.context, "u", &[]));
        let u = symbol.expr();
        let body = u.pow(&order - 1) * (-offset / &slope * &u).exp() * (Expr::one() - &u / t).pow(shape - 1);
        Some(Expr::integral(&body, &symbol, &Expr::zero(), t) / (order.gamma() * slope.pow(order)))
    }

    fn poisson(&mut self, term: &Expr) -> Option<Expr> {
        let (k, t) = (self.key.expr(), self.variable);
        let [power, rate] = self.log_slope(term, &k)?;
        self.require_count(&power)?;
        let base = self.context.simplify(&(&rate + 1));
        let tilt = if base.is_zero() { t.equals(&power).indicator() } else { base.pow(t - &power) };
        Some(self.constant(term, k.pow(&power) * (rate * &k).exp()) * falling(t, &power) * tilt)
    }

    /// The constant and the two powers of a term c kᵃ (1 − k)ᵇ.
    fn chance_powers(&self, term: &Expr) -> Option<(Expr, Expr, Expr)> {
        let (k, rest) = (self.key.expr(), Expr::one() - self.key.expr());
        let [a, slope] = self.log_slope(term, &(&k * &rest))?;
        let b = self.context.simplify(&(-slope - &a));
        Some((self.constant(term, k.pow(&a) * rest.pow(&b)), a, b))
    }

    fn binomial(&mut self, term: &Expr, trials: &Expr) -> Option<Expr> {
        let (constant, a, b) = self.chance_powers(term)?;
        self.require_count(&a)?;
        self.require_count(&b)?;
        self.require(trials.at_least(&a + &b))?;
        Some(
            constant * falling(self.variable, &a) * falling(&(trials - self.variable), &b)
                / falling(trials, &(&a + &b)),
        )
    }

    fn failures(&mut self, term: &Expr, successes: &Expr) -> Option<Expr> {
        let ((constant, a, b), t) = (self.chance_powers(term)?, self.variable);
        self.require_count(&b)?;
        let is_written_out = b.as_i64().is_some_and(|b| b <= MAX_WRITTEN_POWER);
        self.require(successes.above(if is_written_out { &a + &b } else { a.clone() }))?;
        let value = constant * falling(t, &b) * successes.gamma() / (successes - &a).gamma()
            * (t + successes - &a - &b).gamma()
            / (t + successes).gamma();
        Some(if is_written_out { value } else { Expr::cases([(value, t.at_least(b))]) })
    }
}

/// top (top − 1) ... with `count` factors.
fn falling(top: &Expr, count: &Expr) -> Expr {
    match count.as_i64().filter(|&count| count <= MAX_WRITTEN_POWER) {
        Some(count) => (0..count).map(|step| top - step).product(),
        None => Expr::call(Function::Binom, vec![top.clone(), count.clone()]) * count.apply(Function::Factorial),
    }
}
