//! Logarithms, without forming a value that would overflow, underflow or round to 1.

use super::Operation;
use super::compile::Compiler;
use super::sums::{complement, has_limit, is_exponential, is_vast_and_positive, odds_in};
use crate::expr::{Constant, Expr, Function, Head};
use std::f64::consts::LN_2;
use std::slice::from_ref;

/// Whether the value can leave the range of floating point long before its log does.
fn is_vast(e: &Expr) -> bool {
    use Function::{BesselI, Beta, Binom, Cosh, Erfc, Factorial, Gamma, GammaP, GammaQ, Phi};
    matches!(
        e.base().head(),
        Head::Call(Gamma | Factorial | Beta | Binom | Phi | Erfc | GammaP | GammaQ | BesselI | Cosh)
    ) || e.exponent().as_number().is_none()
        || odds_in(e).is_some()
}

impl Compiler<'_> {
    pub fn log(&mut self, e: &Expr) -> usize {
        let parts = match (e.head(), e.args()) {
            (Head::Call(Function::Gamma), args) => vec![self.call(Operation::LogGamma, args)],
            (Head::Call(Function::Factorial), [z]) => vec![self.call(Operation::LogGamma, &[z + 1])],
            (Head::Call(Function::Beta), args) => vec![self.call(Operation::LogBeta, args)],
            (Head::Call(Function::Binom), [a, b]) => {
                let parts = [self.call(Operation::LogBeta, &[b + 1, a - b + 1]), self.log(&(a + 1))];
                parts.map(|part| self.out.negative(part)).into()
            }
            (Head::Call(Function::Phi), [z]) => vec![self.log_phi(z)],
            (Head::Call(Function::Erfc), [z]) => vec![self.log_phi(&(-z * Expr::int(2).sqrt())), self.out.number(LN_2)],
            (Head::Call(function @ (Function::GammaP | Function::GammaQ)), [a, z]) => {
                let side = Expr::int(if *function == Function::GammaQ { 1 } else { -1 });
                vec![self.call(Operation::LogGammaTail(0), &[a.clone(), z.clone(), side])]
            }
            (Head::Call(Function::BesselI), args @ [_, z]) => {
                let scaled = self.call(Operation::ScaledBessel, args);
                vec![self.out.emit(Operation::Log, &[scaled]), self.value(&z.abs())]
            }
            (Head::Call(function @ (Function::Cosh | Function::Sinh)), [z]) => {
                let smaller = (z * -2).exp() * if *function == Function::Cosh { 1 } else { -1 };
                vec![self.log(&(smaller + 1)), self.value(z), self.out.number(-LN_2)]
            }
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => vec![self.value(exponent)],
            (Head::Pow, [base, exponent]) if is_vast(e) => {
                let factors = vec![self.value(exponent), self.log(base)];
                vec![self.fold(Operation::Weigh, factors)]
            }
            (Head::Mul, factors) if factors.iter().any(is_vast) => {
                let (vast, rest) = e.split_factors(is_vast);
                let factors = vast.factors().iter().chain([&rest]);
                factors.filter(|factor| !factor.is_one()).map(|factor| self.log(factor)).collect()
            }
            (Head::Add, [one, rest])
                if one.is_one()
                    && let Some(tail) = complement(&-rest) =>
            {
                vec![self.log(&tail)]
            }
            (Head::Add, terms) if terms.iter().any(has_limit) => self.log_of_sum(terms),
            (Head::Add, [one, rest]) if one.is_one() => vec![self.log_one_plus(e, rest)],
            (Head::Add, terms) if terms.iter().any(|term| term.factors().iter().any(is_vast_and_positive)) => {
                self.log_of_sum(terms)
            }
            // The log of each branch has the best form for it.
            (Head::Cases, args) => {
                vec![args.chunks_exact(2).rev().fold(self.out.number(f64::NEG_INFINITY), |otherwise, branch| {
                    let (condition, log) = (self.value(&branch[1]), self.log(&branch[0]));
                    self.out.select(condition, log, otherwise)
                })]
            }
            _ => vec![self.call(Operation::Log, from_ref(e))],
        };
        self.fold(Operation::Add, parts)
    }

    fn log_phi(&mut self, z: &Expr) -> usize {
        let (is_upper, factor, exponent) = self.normal_tail(z);
        let (log, size) = (self.out.emit(Operation::Log, &[factor]), self.out.emit(Operation::Exp, &[exponent]));
        let tail = self.out.weigh(factor, size);
        let taken = self.out.negative(tail);
        let (of_upper, of_lower) = (self.out.emit(Operation::LogOnePlus, &[taken]), self.out.plus(log, exponent));
        self.out.select(is_upper, of_upper, of_lower)
    }

    /// The log of `whole`, which is 1 + `rest`.
    fn log_one_plus(&mut self, whole: &Expr, rest: &Expr) -> usize {
        if is_exponential(rest) {
            // log(1 + eᶻ) = z + log(1 + e⁻ᶻ), on whichever side the exponential is small.
            let (zero, z) = (self.out.number(0.0), self.log(rest));
            let (is_large, minus_z) = (self.out.is_below(zero, z), self.out.negative(z));
            let small = self.out.select(is_large, minus_z, z);
            let small = self.out.emit(Operation::Exp, &[small]);
            let parts = [self.out.select(is_large, z, zero), self.out.emit(Operation::LogOnePlus, &[small])];
            return self.out.plus(parts[0], parts[1]);
        }
        let (taken, near_one) = (-rest, self.call(Operation::LogOnePlus, from_ref(rest)));
        if !is_exponential(&taken) {
            return near_one;
        }
        let mut near_zero = self.call(Operation::Log, from_ref(whole));
        // Where w is too small to hold, 1 − e⁻ʷ is w.
        if let Some(hazard) = taken.as_exp().map(Expr::negated).filter(is_exponential) {
            let (log, least) = (self.log(&hazard), self.out.number(-40.0));
            let is_tiny = self.out.is_below(log, least);
            near_zero = self.out.select(is_tiny, log, near_zero);
        }
        let (taken, half) = (self.value(&taken), self.out.number(0.5));
        let is_small = self.out.is_below(taken, half);
        self.out.select(is_small, near_one, near_zero)
    }
}
