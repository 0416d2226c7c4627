//! The function of a standard variable that has a given mean, term by term.
//!
//! Each term is told from the slope of its log in the law's free argument k.

use super::Inverted;
use crate::algebra::{Context, Side};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};
use crate::probability::integration;
use crate::probability::sampling::fresh_in;
use crate::probability::sampling::law::{Standard, padded_coefficients};

/// Integer powers up to this are written out as falling products.
const MAX_WRITTEN_POWER: i64 = 8;

struct Inversion<'a> {
    context: &'a Context,
    standard: &'a Standard,
    key: &'a Symbol,
    variable: &'a Expr,
    conditions: Vec<Expr>,
    where_finite: Vec<Expr>,
}

/// What is found to be needed for a finite mean is written in the key.
pub fn invert(
    context: &Context,
    standard: &Standard,
    key: &Symbol,
    variable: &Expr,
    target: &Expr,
) -> Option<Inverted> {
    // A mean is smooth in the key, and a slope does not see a step.
    let is_corner = |e: &Expr| {
        use Function::{Abs, Ceil, Floor, Max, Min, Sign};
        e.has(key) && (e.is_condition() || matches!(e.head(), Head::Call(Abs | Sign | Floor | Ceil | Min | Max)))
    };
    (!target.any(&is_corner)).then_some(())?;
    let start = || Inversion { context, standard, key, variable, conditions: vec![], where_finite: vec![] };
    let mut inversion = start();
    // p(1 − p) may have an estimate where p² has none.
    let value = inversion.of_sum(target).or_else(|| {
        inversion = start();
        inversion.of_product(&context.factor(target))
    })?;
    let reason = match standard {
        Standard::Normal { .. } => "The left side is the function smoothed by a normal density. Undo the smoothing.",
        Standard::Gamma { .. } => "The left side is a Laplace transform in the rate. Invert it.",
        _ => "Write both sides as power series, and match their coefficients.",
    };
    Some(Inverted {
        value,
        reason: reason.into(),
        conditions: inversion.conditions,
        where_finite: inversion.where_finite,
    })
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
    fn of_sum(&mut self, target: &Expr) -> Option<Expr> {
        let (context, key) = (self.context, self.key);
        let has_poles = matches!(self.standard, Standard::Gamma { .. } | Standard::Failures { .. })
            && target.any(&|e| e.base().is_sum() && e.exponent().looks_negative() && e.has(key))
            && !target.has_integral();
        let target =
            has_poles.then(|| context.partial_fractions(target, key)).flatten().unwrap_or_else(|| target.clone());
        let terms = target.terms().iter().flat_map(|term| context.separate(term, &|e| e.has(key)));
        terms.map(|(coefficient, term)| Some(coefficient * self.of_term(&term)?)).sum()
    }

    fn of_product(&mut self, product: &Expr) -> Option<Expr> {
        let (unknown, known) = product.split_factors(|factor| factor.has(self.key));
        Some(known * self.of_term(&unknown)?)
    }

    fn of_term(&mut self, term: &Expr) -> Option<Expr> {
        match self.standard {
            _ if term.is_one() => Some(term.clone()),
            _ if term.factors().iter().any(is_cases) => self.by_cases(term),
            _ if term.has_integral() => self.under_total(term),
            Standard::Normal { variance, .. } => self.normal(term, variance),
            Standard::Gamma { shape, .. } => self.gamma(term, shape),
            Standard::Poisson { .. } => self.poisson_probability(term).or_else(|| self.poisson(term)),
            Standard::Binomial { trials, .. } => self.binomial(term, trials),
            Standard::Failures { successes, .. } => self.failures(term, successes).or_else(|| self.failures_pole(term)),
            _ => None,
        }
    }

    /// The estimate of a product, where more is known than in the inversion as a whole.
    fn under_facts(&mut self, context: &Context, product: &Expr) -> Option<Expr> {
        let mut inner = Inversion { context, conditions: vec![], where_finite: vec![], ..*self };
        let value = inner.of_product(product).or_else(|| inner.of_sum(product))?;
        self.conditions.extend(inner.conditions);
        self.where_finite.extend(inner.where_finite);
        Some(value)
    }

    /// The conditions are in other variables, so each case is estimated by itself.
    fn by_cases(&mut self, term: &Expr) -> Option<Expr> {
        let (cases, outside) = term.split_factors(is_cases);
        let branches = Some(&cases).filter(|cases| is_cases(cases))?.exclusive_branches();
        let estimate = |((value, alone), written): ((Expr, Expr), &[Expr])| {
            Some((self.under_facts(&self.context.assuming(&alone), &(value * &outside))?, written[1].clone()))
        };
        branches.into_iter().zip(cases.args().chunks(2)).map(estimate).collect::<Option<Vec<_>>>().map(Expr::cases)
    }

    /// An integral or a series of means is the mean of the integral or series of their estimates.
    fn under_total(&mut self, term: &Expr) -> Option<Expr> {
        let (total, outside) = term.split_factors(Expr::has_integral);
        let (head @ (Head::Integral | Head::Series), [body, index, from, to]) = (total.head(), total.args()) else {
            return None;
        };
        (!from.has(self.key) && !to.has(self.key)).then_some(())?;
        let (index, is_series) = (index.as_symbol()?, *head == Head::Series);
        let range = Domain::interval(Bound::finite(from.clone(), is_series), Bound::finite(to.clone(), is_series));
        let context = self.context.declaring(index, Domain { whole: is_series, ..range });
        let mut body = self.under_facts(&context, &(outside * body))?;
        let is_about_index = |condition: &Expr| condition.has(index);
        (!self.conditions.iter().chain(&self.where_finite).any(is_about_index)).then_some(())?;
        // Where the body is 0 beyond a point, the range ends there.
        let mut range = context.facts().domain(index);
        for condition in body.find_all(&|e| e.as_relation().is_some() && e.has(index)) {
            let narrower = context.declaring(index, range.clone()).solve_condition(&condition, index);
            if let Some(narrower) = narrower.filter(|_| body.replace(&condition, &Expr::boolean(false)).is_zero()) {
                (body, range) = (body.replace(&condition, &Expr::boolean(true)), narrower);
            }
        }
        Some(integration::unevaluated(&body, index, &range))
    }

    /// The coefficients of `weight · d log(term)/dk`, if that is a polynomial with no more terms.
    fn log_slope<const TERMS: usize>(&self, term: &Expr, weight: &Expr) -> Option<[Expr; TERMS]> {
        padded_coefficients(self.context, &(term.derivative(self.key) * weight / term), self.key)
    }

    /// The constant by which the term differs from a pattern with the same log-slope.
    fn constant(&self, term: &Expr, pattern: Expr) -> Expr {
        self.context.simplify(&(term / pattern).substitute(self.key, &Expr::ratio(1, 2)))
    }

    /// The power of log k in the term, and the rest of it.
    fn without_logs(&self, term: &Expr) -> Option<(i64, Expr)> {
        let (logs, plain) = term.split_factors(|factor| *factor.base() == self.key.expr().log());
        let order = if logs.is_one() { 0 } else { written_out(&logs.exponent()).filter(|order| *order > 0)? };
        Some((order, plain))
    }

    fn require(&mut self, condition: Expr) -> Option<()> {
        let holds = self.context.decide(&condition);
        self.conditions.extend(holds.is_none().then_some(condition));
        (holds != Some(false)).then_some(())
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
        let (order, plain) = self.without_logs(term)?;
        let [inverse, power, decay] = self.log_slope(&plain, &k.pow(2))?;
        let constant = self.constant(&plain, k.pow(&power) * (&decay * &k - &inverse / &k).exp());
        self.require(shape.above(&power))?;
        let of_power = |a: &Expr| shape.gamma() / (shape - a).gamma() * t.pow(-a);
        let (a, finish) = (exponent().expr(), |general: Expr| constant * with_logs(general, order, &power));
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
        self.where_finite.push((self.key.expr() + &offset / &slope).above(0));
        let (t, symbol) = (self.variable, fresh_in(self.context, "u", &[]));
        let u = symbol.expr();
        let body = u.pow(&order - 1) * (-offset / &slope * &u).exp() * (Expr::one() - &u / t).pow(shape - 1);
        Some(Expr::integral(&body, &symbol, &Expr::zero(), t) / (order.gamma() * slope.pow(order)))
    }

    /// Given the total, the count in a share of the mean is binomial.
    fn poisson_probability(&mut self, term: &Expr) -> Option<Expr> {
        let [count, mean] = term.as_call(Function::GammaP).or(term.as_call(Function::GammaQ))? else { return None };
        let share = Some(self.context.simplify(&(mean / self.key.expr()))).filter(|share| !share.has(self.key))?;
        self.require_count(count)?;
        self.require(Expr::and([share.above(0), share.at_most(1)]))?;
        let tail = Expr::call(Function::BetaI, vec![count.clone(), self.variable - count + 1, share]);
        let wanted = |tail: Expr| if term.as_call(Function::GammaP).is_some() { tail } else { Expr::one() - tail };
        Some(Expr::cases([(wanted(tail), self.variable.at_least(count)), (wanted(Expr::zero()), Expr::boolean(true))]))
    }

    fn poisson(&mut self, term: &Expr) -> Option<Expr> {
        let (k, t) = (self.key.expr(), self.variable);
        let [power, rate] = self.log_slope(term, &k)?;
        self.require_count(&power)?;
        let base = self.context.simplify(&(&rate + 1));
        let tilt = if base.is_zero() { t.equals(&power).indicator() } else { base.pow(t - &power) };
        Some(from_count(self.constant(term, k.pow(&power) * (rate * &k).exp()) * falling(t, &power) * tilt, t, &power))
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
        let (successes, failures) = (self.variable, trials - self.variable);
        let value = constant * falling(successes, &a) * falling(&failures, &b) / falling(trials, &(&a + &b));
        Some(from_count(from_count(value, successes, &a), &failures, &b))
    }

    fn failures(&mut self, term: &Expr, successes: &Expr) -> Option<Expr> {
        let (order, plain) = self.without_logs(term)?;
        let ((constant, a, b), t) = (self.chance_powers(&plain)?, self.variable);
        self.require_count(&b)?;
        // With every success in it, the term is a multiple of the probability of b failures.
        if order == 0 && self.context.are_equal(successes, &a) {
            return Some(
                constant * t.equals(&b).indicator() / Expr::call(Function::Binom, vec![&b + successes - 1, b.clone()]),
            );
        }
        self.require(successes.above(if written_out(&b).is_some() { &a + &b } else { a.clone() }))?;
        let rest = successes - exponent().expr();
        let general = successes.gamma() / rest.gamma() * (t + &rest - &b).gamma() / (t + successes).gamma();
        let value = constant * falling(t, &b) * with_logs(general, order, &a);
        Some(if written_out(&b).is_some() { value } else { Expr::cases([(value, t.at_least(b))]) })
    }

    /// 1/(c + dk) is a geometric series in 1 − k.
    fn failures_pole(&mut self, term: &Expr) -> Option<Expr> {
        let pole = Some(term).filter(|term| term.exponent() == Expr::int(-1))?;
        let [offset, slope] = padded_coefficients(self.context, pole.base(), self.key)?;
        let first = self.context.simplify(&(offset + &slope).recip());
        let ratio = self.context.simplify(&(slope * &first));
        (self.context.decide(&Expr::and([ratio.at_least(-1), ratio.at_most(1)])) == Some(true)).then_some(())?;
        let index = fresh_in(self.context, "j", &[]);
        let body = ratio.pow(index.expr()) * (Expr::one() - self.key.expr()).pow(index.expr());
        Some(first * self.under_total(&Expr::series(&body, &index, &Expr::zero(), &Expr::infinity()))?)
    }
}

/// The exponent of k, while an estimate of that power is still general.
fn exponent() -> Symbol {
    Symbol::dummy("#a")
}

/// A power of log k comes from differentiating in the exponent of k.
fn with_logs(general: Expr, order: i64, power: &Expr) -> Expr {
    (0..order).fold(general, |e, _| e.derivative(&exponent())).substitute(&exponent(), power)
}

fn is_cases(e: &Expr) -> bool {
    *e.head() == Head::Cases
}

fn written_out(count: &Expr) -> Option<i64> {
    count.as_i64().filter(|&count| count <= MAX_WRITTEN_POWER)
}

/// A long falling product comes to a ratio of factorials, which has no value where it should be 0.
fn from_count(value: Expr, top: &Expr, count: &Expr) -> Expr {
    let is_long = count.as_i64().is_some_and(|count| count > MAX_WRITTEN_POWER);
    if is_long { Expr::cases([(value, top.at_least(count))]) } else { value }
}

/// top (top − 1) ... with `count` factors.
fn falling(top: &Expr, count: &Expr) -> Expr {
    match written_out(count) {
        Some(count) => (0..count).map(|step| top - step).product(),
        None => Expr::call(Function::Binom, vec![top.clone(), count.clone()]) * count.apply(Function::Factorial),
    }
}
