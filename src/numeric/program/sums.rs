//! Sums whose terms cancel or underflow, such as 1 − Φ(z), Φ(b) − Φ(a) and the density of a mixture.
//!
//! A function that levels off is taken as its nearer limit and a small rest. The limits are added first, and cancel
//! exactly. Each rest is kept as a factor and a log, so that the largest can be taken out of the sum.

use super::Operation;
use super::compile::Compiler;
use crate::expr::{Constant, Expr, Function, Head, Relation, Symbol};
use std::f64::consts::FRAC_1_SQRT_2;

/// The value factor · exp(log).
#[derive(Clone, Copy)]
struct Scaled {
    factor: usize,
    log: usize,
}

/// Whether it is a power that is nowhere negative, so that it is the exponential of its log.
pub fn is_exponential(e: &Expr) -> bool {
    let is_power = |factor: &Expr| factor.base().is(Constant::E) || factor.exponent().has_parameter();
    !e.is_one() && e.factors().iter().all(is_power)
}

/// A factor that can leave the range of floating point, of the kinds that are positive in a density.
pub fn is_vast_and_positive(e: &Expr) -> bool {
    let (base, exponent) = (e.base(), e.exponent());
    let is_power =
        exponent.has_parameter() || exponent.has_data() && base.as_symbol().is_some_and(Symbol::is_parameter);
    is_power
        || base.is(Constant::E)
        || matches!(base.head(), Head::Call(Function::Gamma | Function::Factorial | Function::Beta))
}

fn levels_off(e: &Expr) -> bool {
    use Function::{Atan, BetaI, Erf, Erfc, GammaP, GammaQ, Phi, Tanh};
    matches!(e.head(), Head::Call(Phi | Erf | Erfc | Tanh | Atan | GammaP | GammaQ | BetaI))
}

/// Whether the term has a factor that levels off.
pub fn has_limit(term: &Expr) -> bool {
    term.factors().iter().any(levels_off)
}

/// The exponential E of 1/(1 + E).
pub fn odds_in(e: &Expr) -> Option<&Expr> {
    let [one, odds] = e.base().terms() else { return None };
    (one.is_one() && is_exponential(odds) && e.exponent().as_i64() == Some(-1)).then_some(odds)
}

/// 1 − e, where that can be written with no subtraction.
pub fn complement(e: &Expr) -> Option<Expr> {
    match (e.head(), e.args()) {
        (Head::Call(Function::Phi), [z]) => Some((-z).apply(Function::Phi)),
        (Head::Call(Function::GammaP), args) => Some(Expr::call(Function::GammaQ, args.to_vec())),
        (Head::Call(Function::GammaQ), args) => Some(Expr::call(Function::GammaP, args.to_vec())),
        _ => {
            let (share, above) = e.split_factors(|factor| odds_in(factor).is_some());
            let odds = odds_in(&share)?;
            if above.is_one() { Some((odds.recip() + 1).recip()) } else { (above == *odds).then_some(share) }
        }
    }
}

/// Whether the terms are numbers and multiples of exponentials, of both signs, which cancel where those are near 1.
fn is_difference_of_exponentials(terms: &[Expr]) -> bool {
    let is_plain = |factor: &Expr| factor.as_number().is_some() || is_exponential(factor);
    terms.iter().all(|term| term.factors().iter().all(is_plain))
        && [true, false].iter().all(|&sign| terms.iter().any(|term| term.looks_negative() == sign))
}

impl Compiler<'_> {
    pub fn sum(&mut self, terms: &[Expr]) -> usize {
        if let [number, other] = terms
            && let Some(sign @ (1 | -1)) = number.as_i64()
        {
            let taken = other * -sign;
            let excess = match complement(&taken) {
                Some(tail) => Some(self.value(&-tail)),
                None => is_exponential(&taken)
                    .then(|| self.log(&taken))
                    .map(|log| self.out.emit(Operation::ExpMinusOne, &[log])),
            };
            if let Some(excess) = excess {
                return if sign == 1 { self.out.negative(excess) } else { excess };
            }
        }
        if !terms.iter().any(has_limit) && !is_difference_of_exponentials(terms) {
            let terms = self.values(terms);
            return self.fold(Operation::Add, terms);
        }
        let (level, rests) = self.separated(terms);
        let rest = self.total(&rests);
        self.fold(Operation::Add, level.into_iter().chain([rest]).collect())
    }

    /// The two parts of log Σ rᵢ exp(lᵢ) = m + log Σ rᵢ exp(lᵢ − m), with m the largest l.
    pub fn log_of_sum(&mut self, terms: &[Expr]) -> Vec<usize> {
        let (level, mut rests) = self.separated(terms);
        let mut logs: Vec<usize> = rests.iter().map(|rest| rest.log).collect();
        if let Some(level) = level {
            let (is_gone, none, zero) =
                (self.out.is_equal_to(level, 0.0), self.out.number(f64::NEG_INFINITY), self.out.number(0.0));
            logs.push(self.out.select(is_gone, none, zero));
        }
        let largest = self.fold(Operation::Compare(Relation::Less), logs);
        let largest = self.out.emit(Operation::Steady, &[largest]);
        let shift = self.out.negative(largest);
        rests.iter_mut().for_each(|rest| rest.log = self.out.plus(rest.log, shift));
        let rest = self.total(&rests);
        let Some(level) = level else { return vec![largest, self.out.emit(Operation::Log, &[rest])] };
        let level = self.total(&[Scaled { factor: level, log: shift }]);
        let (whole, is_one) = (self.out.plus(level, rest), self.out.is_equal_to(level, 1.0));
        // Taking the 1 away again keeps the level's derivative.
        let minus_one = self.out.number(-1.0);
        let excess = self.out.plus(level, minus_one);
        let excess = self.out.plus(excess, rest);
        let logs = [self.out.emit(Operation::LogOnePlus, &[excess]), self.out.emit(Operation::Log, &[whole])];
        vec![largest, self.out.select(is_one, logs[0], logs[1])]
    }

    fn total(&mut self, parts: &[Scaled]) -> usize {
        let mut value = |part: &Scaled| {
            let size = self.out.emit(Operation::Exp, &[part.log]);
            self.out.weigh(part.factor, size)
        };
        let values = parts.iter().map(&mut value).collect();
        self.fold(Operation::Add, values)
    }

    /// The sum of the limits and the plain terms, if there are any, and the rests.
    fn separated(&mut self, terms: &[Expr]) -> (Option<usize>, Vec<Scaled>) {
        let (mut levels, mut rests, may_cancel) = (Vec::new(), Vec::new(), is_difference_of_exponentials(terms));
        for term in terms {
            let levelling = term.factors().iter().find(|factor| levels_off(factor));
            let (call, weight) = term.split_factors(|factor| Some(factor) == levelling);
            let (vast, plain) = weight.split_factors(is_vast_and_positive);
            if vast.is_one() && levelling.is_none() {
                levels.push(self.value(term));
                continue;
            }
            let mut scaled = Scaled { factor: self.value(&plain), log: self.log(&vast) };
            if let Some((level, rest)) = self.near_limit(&call, &weight) {
                levels.push(level);
                let log = if vast.is_one() { rest.log } else { self.out.plus(scaled.log, rest.log) };
                scaled = Scaled { factor: self.out.weigh(scaled.factor, rest.factor), log };
            } else if may_cancel {
                let level;
                (level, scaled) = self.near_one(scaled);
                levels.push(level);
            }
            rests.push(scaled);
        }
        ((!levels.is_empty()).then(|| self.fold(Operation::Add, levels)), rests)
    }

    /// The factor alone and what is left, if the log is small; otherwise zero and the whole.
    fn near_one(&mut self, Scaled { factor, log }: Scaled) -> (usize, Scaled) {
        let (zero, half) = (self.out.number(0.0), self.out.number(0.5));
        let size = self.out.emit(Operation::Call(Function::Abs), &[log]);
        let (is_near, excess) = (self.out.is_below(size, half), self.out.emit(Operation::ExpMinusOne, &[log]));
        let excess = self.out.weigh(factor, excess);
        let rest =
            Scaled { factor: self.out.select(is_near, excess, factor), log: self.out.select(is_near, zero, log) };
        (self.out.select(is_near, factor, zero), rest)
    }

    /// The nearer limit of a function that levels off, times a weight, and the function less that limit.
    fn near_limit(&mut self, call: &Expr, weight: &Expr) -> Option<(usize, Scaled)> {
        use Function::{Atan, BetaI, Erf, Erfc, GammaP, GammaQ, Phi, Tanh};
        let (Head::Call(function), args) = (call.head(), call.args()) else { return None };
        let (zero, one, minus_one) = (self.out.number(0.0), self.out.number(1.0), self.out.number(-1.0));
        let (is_high, top, gap) = match (function, args) {
            (Erf | Tanh | Atan, [z]) => return Some(self.near_limit_of_odd(*function, z, weight)),
            (Phi | Erfc, [z]) => {
                let (z, top) = if *function == Phi { (z.clone(), 1) } else { (-z * Expr::int(2).sqrt(), 2) };
                let (is_high, factor, log) = self.normal_tail(&z);
                (is_high, top, Scaled { factor: self.out.scale(top as f64, factor), log })
            }
            (GammaP | GammaQ, [a, z]) => {
                let (a, z) = (self.value(a), self.value(z));
                let is_past = self.out.is_below(a, z);
                let side = self.out.select(is_past, one, minus_one);
                let is_high = if *function == GammaP { is_past } else { self.out.select(is_past, zero, one) };
                (is_high, 1, Scaled { factor: one, log: self.out.emit(Operation::LogGammaTail(0), &[a, z, side]) })
            }
            (BetaI, [a, b, z]) => {
                let is_high = self.call(Operation::Compare(Relation::Less), &[a / (a + b), z.clone()]);
                let mirrored = [(b.clone(), a), (a.clone(), b), (Expr::one() - z, z)].map(|(high, low)| {
                    let (high, low) = (self.value(&high), self.value(low));
                    self.out.select(is_high, high, low)
                });
                (is_high, 1, Scaled { factor: self.out.emit(Operation::Call(BetaI), &mirrored), log: zero })
            }
            _ => return None,
        };
        let (top, taken) = (self.value(&(weight * top)), self.out.negative(gap.factor));
        Some((
            self.out.select(is_high, top, zero),
            Scaled { factor: self.out.select(is_high, taken, gap.factor), ..gap },
        ))
    }

    /// Near zero an odd function is small itself, and is left whole.
    fn near_limit_of_odd(&mut self, function: Function, z: &Expr, weight: &Expr) -> (usize, Scaled) {
        let (size, sign) = (z.abs(), self.value(&z.apply(Function::Sign)));
        let (limit, gap, log) = match function {
            Function::Erf => (Expr::one(), self.call(Operation::ScaledErfc, std::slice::from_ref(&size)), -z.pow(2)),
            Function::Tanh => (Expr::one(), self.value(&(((&size * -2).exp() + 1).recip() * 2)), &size * -2),
            _ => (Expr::pi() / 2, self.value(&size.recip().apply(function)), Expr::zero()),
        };
        let is_far = self.call(Operation::Compare(Relation::Less), &[Expr::one(), size]);
        let (limit, gap, log) = (self.value(&(weight * limit)), self.out.negative(gap), self.value(&log));
        let (zero, whole) = (self.out.number(0.0), self.value(&z.apply(function)));
        let [limit, gap] = [limit, gap].map(|part| self.out.times(sign, part));
        let rest = Scaled { factor: self.out.select(is_far, gap, whole), log: self.out.select(is_far, log, zero) };
        (self.out.select(is_far, limit, zero), rest)
    }

    /// Whether z > 0, and the factor and the log of Φ(−|z|).
    pub fn normal_tail(&mut self, z: &Expr) -> (usize, usize, usize) {
        let (zero, z) = (self.out.number(0.0), self.value(z));
        let (is_upper, minus_z) = (self.out.is_below(zero, z), self.out.negative(z));
        // The derivative of |z| would be 0 at 0.
        let size = self.out.select(is_upper, z, minus_z);
        let (argument, square) = (self.out.scale(FRAC_1_SQRT_2, size), self.out.times(z, z));
        let scaled = self.out.emit(Operation::ScaledErfc, &[argument]);
        (is_upper, self.out.scale(0.5, scaled), self.out.scale(-0.5, square))
    }
}
