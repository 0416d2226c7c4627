//! From a sum of logs back to the product that a textbook writes.

use crate::algebra::{Context, with_common_factor};
use crate::expr::{Aggregate, Expr, Function};

/// exp(T log p + (n − T) log(1 − p) − Σ log x!) as p^T (1 − p)^(n − T) / ∏ x!.
pub fn exponential(context: &Context, log: &Expr) -> Expr {
    let (mut powers, mut exponent) = (Vec::<(Expr, Expr)>::new(), Vec::new());
    for term in opened_terms(log) {
        match as_power(&term) {
            None => exponent.push(
                term.factors().iter().map(|f| if f.is_sum() { with_common_factor(f) } else { f.clone() }).product(),
            ),
            Some((base, power)) => match powers.iter_mut().find(|(own, _)| *own == base) {
                Some(entry) => entry.1 = &entry.1 + power,
                None => powers.push((base, power)),
            },
        }
    }
    let tidy = |sum: Expr| if sum.is_sum() { factored(&shorter(sum.clone(), context.expand(&sum))) } else { sum };
    let mut powers: Vec<(Expr, Expr)> = powers.into_iter().map(|(base, power)| (base, tidy(power))).collect();
    // 2^(−n/2) π^(−n/2) is (2π)^(−n/2).
    let is_number = |base: &Expr| !base.has_symbol();
    while let Some((a, b)) = (0..powers.len())
        .flat_map(|b| (0..b).map(move |a| (a, b)))
        .find(|&(a, b)| is_number(&powers[a].0) && is_number(&powers[b].0) && powers[a].1 == powers[b].1)
    {
        let (base, _) = powers.remove(b);
        powers[a].0 = &powers[a].0 * base;
    }
    powers.into_iter().map(|(base, power)| base.pow(power)).product::<Expr>() * factored(&Expr::add_all(exponent)).exp()
}

/// With a factor outside the bracket, if every term shows it.
fn factored(sum: &Expr) -> Expr {
    let factored = if sum.is_sum() { with_common_factor(sum) } else { return sum.clone() };
    let outside = factored.split_factors(Expr::is_sum).1;
    let is_shown = sum
        .terms()
        .iter()
        .all(|term| term.coefficient_and_factors().0.abs() == outside.coefficient_and_factors().0.abs());
    if outside.has_symbol() || is_shown && !outside.abs().is_one() { factored } else { sum.clone() }
}

fn shorter(kept: Expr, other: Expr) -> Expr {
    if other.size() < kept.size() { other } else { kept }
}

/// The terms, with each bracket that holds a log multiplied out.
fn opened_terms(log: &Expr) -> Vec<Expr> {
    let is_bracket = |factor: &Expr| factor.is_sum() && factor.terms().iter().any(|term| as_power(term).is_some());
    let opened = |term: &Expr| match term.factors().iter().find(|factor| is_bracket(factor)) {
        Some(bracket) => opened_terms(&bracket.distribute(&(term / bracket))),
        None => vec![term.clone()],
    };
    log.terms().iter().flat_map(opened).collect()
}

/// c log u as (u, c), and c Σ w log u as (∏ u^w, c).
fn as_power(term: &Expr) -> Option<(Expr, Expr)> {
    let base_of = |factor: &Expr| match factor.as_aggregate() {
        Some((Aggregate::Sum, sample, body)) => as_power(body).map(|(base, power)| sample.product(&base.pow(power))),
        _ => factor.as_call(Function::Log).map(|inner| inner[0].clone()),
    };
    let mut logs = term.factors().iter().filter_map(|factor| Some((base_of(factor)?, factor)));
    let (base, factor) = logs.next().filter(|_| logs.next().is_none())?;
    Some((base, term / factor))
}
