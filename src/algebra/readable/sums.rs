//! Better ways to write an expanded sum.

use super::cheapest;
use super::products::is_all_below;
use crate::algebra::Context;
use crate::algebra::normal::Atoms;
use crate::expr::{Aggregate, Constant, Expr, Function, Head, Rational};

/// Longer sums are not collected, since each way of doing so is tried.
const MAX_TERMS: usize = 14;

impl Context {
    pub(super) fn tidy_sum(&self, sum: &Expr) -> Expr {
        if !sum.is_sum() {
            return self.tidy_product(sum);
        }
        let plain = sum.map_args(|term| self.tidy_product(term));
        let mut candidates = vec![plain.clone(), with_logs_joined(&plain)];
        candidates.extend(self.under_one_sum(sum));
        if (3..=MAX_TERMS).contains(&sum.terms().len()) {
            candidates.extend(self.collected(sum));
        }
        cheapest(candidates)
    }

    /// Each function with its own factored coefficient: 1/(θ + 1) − γ − log θ.
    pub(super) fn by_functions(&self, e: &Expr) -> Option<Expr> {
        let is_function = |part: &Expr| {
            part.base().is(Constant::Euler)
                || matches!(part.base().head(), Head::Call(Function::Log | Function::Polygamma))
        };
        let has_bracket_below = |factor: &Expr| factor.base().is_sum() && factor.exponent().looks_negative();
        let is_worth_trying = e.factors().iter().any(has_bracket_below)
            && e.factors().iter().all(|factor| !has_bracket_below(factor) || !factor.any(&is_function))
            && e.factors().iter().any(|factor| factor.is_sum() && factor.any(&is_function));
        let parts = is_worth_trying.then(|| self.separate(e, &is_function)).filter(|parts| parts.len() <= MAX_TERMS)?;
        let sum = parts.iter().map(|(coefficient, function)| self.tidy_product(&(coefficient * function))).sum();
        Some(cheapest([with_common_factor(&sum), sum]))
    }

    /// Σx² − 2μΣx + nμ² = Σ(x − μ)².
    fn under_one_sum(&self, sum: &Expr) -> Option<Expr> {
        let is_sum = |factor: &&Expr| factor.as_aggregate().is_some_and(|(kind, ..)| kind == Aggregate::Sum);
        let sums: Vec<Expr> = sum.terms().iter().flat_map(Expr::factors).filter(is_sum).cloned().collect();
        let (_, sample, _) = sums.first().filter(|_| self.atoms.get() == Atoms::Sums)?.as_aggregate()?;
        sums.iter().all(|other| other.head() == sums[0].head()).then_some(())?;
        let summand = self.summand(sum, &sample, &sums)?;
        let divides_by_size = summand
            .terms()
            .iter()
            .flat_map(Expr::factors)
            .any(|factor| *factor.base() == sample.size && factor.exponent().looks_negative());
        let is_contrived = divides_by_size
            || summand.any(&|part| matches!(part.as_aggregate(), Some((Aggregate::Sum | Aggregate::Mean, ..))));
        // A plain Σx − nr reads better than Σ(x − r).
        Some(self.simplify(Some(&summand).filter(|_| !is_contrived)?))
            .filter(|summand| !summand.is_sum())
            .map(|summand| sample.sum(&summand))
    }

    /// By the factor that most terms share, with each coefficient factored: np(1 − p) + (1 − 2p)².
    fn collected(&self, sum: &Expr) -> Vec<Expr> {
        let mut bases: Vec<&Expr> =
            sum.terms().iter().flat_map(|term| term.coefficient_and_factors().1).map(Expr::base).collect();
        bases.sort();
        let mut shared: Vec<&[&Expr]> = bases.chunk_by(|a, b| a == b).collect();
        shared.retain(|uses| uses.len() > 1 || sum.terms().len() <= 5);
        shared.sort_by_key(|uses| std::cmp::Reverse(uses.len()));
        let by_base = |base: &Expr| {
            let mut terms: Vec<(Expr, Expr)> =
                sum.terms().iter().map(|term| term.split_factors(|factor| factor.base() == base)).collect();
            terms.sort();
            let groups: Vec<_> = terms.chunk_by(|a, b| a.0 == b.0).collect();
            (groups.len() > 1 && groups.len() < terms.len()).then_some(())?;
            let group = |like: &[(Expr, Expr)]| {
                self.tidy_product(&(&like[0].0 * self.factor(&like.iter().map(|term| term.1.clone()).sum())))
            };
            self.budget().deeper(|| Some(groups.into_iter().map(group).sum::<Expr>()))
        };
        shared.iter().filter_map(|uses| by_base(uses[0])).take(if sum.terms().len() > 8 { 2 } else { 3 }).collect()
    }
}

/// c log a − c log b = c log(a/b).
pub(super) fn with_logs_joined(sum: &Expr) -> Expr {
    if sum.terms().iter().flat_map(Expr::factors).all(|factor| factor.as_call(Function::Log).is_none()) {
        return sum.clone();
    }
    let (mut groups, mut others) = (Vec::<(Expr, Vec<Expr>)>::new(), Vec::new());
    for term in sum.terms() {
        let (log, weight) = term.split_factors(|factor| factor.as_call(Function::Log).is_some());
        let Some([argument]) = log.as_call(Function::Log) else {
            others.push(term.clone());
            continue;
        };
        let (weight, argument) =
            if weight.looks_negative() { (-weight, argument.recip()) } else { (weight, argument.clone()) };
        match groups.iter_mut().find(|(own, _)| *own == weight) {
            Some((_, arguments)) => arguments.push(argument),
            None => groups.push((weight, vec![argument])),
        }
    }
    let joined = |(weight, arguments): (Expr, Vec<Expr>)| {
        let product = Expr::mul_all(arguments);
        if is_all_below(&product) { -weight * product.recip().log() } else { weight * product.log() }
    };
    groups.into_iter().map(joined).chain(others).sum()
}

/// n/θ² + n/(1 + θ)² = n(1/θ² + 1/(1 + θ)²).
pub fn with_common_factor(sum: &Expr) -> Expr {
    let Some((first, rest)) = sum.terms().split_first() else { return sum.clone() };
    let shared = first
        .coefficient_and_factors()
        .1
        .iter()
        .filter(|factor| rest.iter().all(|term| term.factors().contains(factor)));
    let number = sum.terms().iter().fold(Rational::ZERO, |common, term| common.gcd(&term.coefficient_and_factors().0));
    let sign = if sum.terms().iter().all(Expr::looks_negative) { -1 } else { 1 };
    let common = shared.cloned().product::<Expr>() * number * sign;
    sum.distribute(&common.recip()) * common
}
