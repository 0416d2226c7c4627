//! Gathering the terms of ℓ, and the factors of L, as a textbook does.

use crate::algebra::{Context, reading_cost, with_common_factor};
use crate::expr::{Aggregate, Expr, Function, Head};
use crate::probability::model::Block;

/// The term as weight × log, if it has just one log.
fn split_log(term: &Expr) -> Option<(Expr, Expr)> {
    let (log, weight) = term.split_factors(|factor| factor.as_call(Function::Log).is_some());
    log.as_call(Function::Log).is_some().then_some((log, weight))
}

fn grouped_by_log(sum: &Expr, tidy_weight: impl Fn(Expr) -> Expr) -> Expr {
    let (mut logs, mut others) = (Vec::new(), Vec::new());
    for term in sum.terms() {
        match split_log(term) {
            Some(pair) => logs.push(pair),
            None => others.push(term.clone()),
        }
    }
    logs.sort();
    let joined = |like: &[(Expr, Expr)]| {
        let weight: Expr = like.iter().map(|(_, weight)| weight.clone()).sum();
        let weight = if like.len() > 1 { tidy_weight(weight) } else { weight };
        let is_all_negative = weight.is_sum() && weight.terms().iter().all(Expr::looks_negative);
        if is_all_negative { -(weight.negated() * &like[0].0) } else { weight * &like[0].0 }
    };
    logs.chunk_by(|a, b| a.0 == b.0).map(joined).chain(others).sum()
}

/// For one row: −log λ − (k − 1) log λ = −k log λ, and −λdt − λ(1 − d)t = −λt.
pub(super) fn by_logs(context: &Context, row_log: &Expr) -> Expr {
    let tidy_weight = |weight: Expr| {
        constant_on_support(context, &weight)
            .or_else(|| constant_on_both_sides(&weight))
            .unwrap_or_else(|| context.simplify(&weight))
    };
    let grouped = grouped_by_log(
        &with_mirrored_logs_joined(context, &with_counts(&without_idle_bars(context, row_log))),
        tidy_weight,
    );
    let mut terms: Vec<(Expr, Expr)> =
        grouped.terms().iter().map(|term| term.split_factors(Expr::has_parameter)).collect();
    terms.sort();
    let joined = |like: &[(Expr, Expr)]| {
        let weight: Expr = like.iter().map(|(_, weight)| weight.clone()).sum();
        let shorter = (like.len() > 1 && !like[0].0.is_one())
            .then(|| tidy_weight(weight.clone()))
            .filter(|short| !short.is_sum());
        shorter.map_or_else(|| like.iter().map(|(part, weight)| part * weight).sum(), |short| short * &like[0].0)
    };
    terms.chunk_by(|a, b| a.0 == b.0).map(joined).sum()
}

/// |θ| is θ where θ > 0.
fn without_idle_bars(context: &Context, row_log: &Expr) -> Expr {
    row_log.rewrite(&|part| {
        let inner = &part.as_call(Function::Abs).filter(|_| part.has_parameter())?[0];
        let sign = Some(context.sign(inner)).filter(|sign| sign.is_one_sided())?;
        Some(if sign.is_nonnegative() { inner.clone() } else { inner.negated() })
    })
}

/// A cell's log-probability is weighted by its indicator, even if that probability can be 0: 0 log 0 counts as 0.
fn with_counts(row_log: &Expr) -> Expr {
    row_log.rewrite(&|part| match (part.head(), part.args()) {
        (Head::Cases, [value, condition])
            if !value.has_data() && !condition.has_parameter() && condition.has_data() =>
        {
            Some(value * condition.indicator())
        }
        _ => None,
    })
}

/// Beside log(1 + eᵘ), log(1 + e⁻ᵘ) is written log(1 + eᵘ) − u.
fn with_mirrored_logs_joined(context: &Context, row_log: &Expr) -> Expr {
    let has_exponential = |log: &Expr| log.args()[0].is_sum() && log.any(&|part| part.as_exp().is_some());
    let mut logs: Vec<Expr> =
        row_log.terms().iter().filter_map(|term| Some(split_log(term)?.0)).filter(has_exponential).collect();
    logs.sort_by_key(reading_cost);
    logs.dedup();
    let [kept, other] = &logs[..] else { return row_log.clone() };
    let ratio = context.factor(&(&other.args()[0] / &kept.args()[0]));
    let Some(shift) = ratio.as_exp() else { return row_log.clone() };
    let rewritten = |term: &Expr| match split_log(term) {
        Some((log, weight)) if log == *other => &weight * kept + weight * with_common_factor(shift),
        _ => term.clone(),
    };
    row_log.terms().iter().map(rewritten).sum()
}

/// Indicators that cover a finite support add up to 1.
fn constant_on_support(context: &Context, weight: &Expr) -> Option<Expr> {
    let variable = weight.symbols().into_iter().find(|symbol| symbol.is_data())?;
    let mut values =
        context.facts().domain(&variable).members()?.into_iter().map(|member| weight.substitute(&variable, &member));
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// The indicators of a condition and of its complement add up to 1.
fn constant_on_both_sides(weight: &Expr) -> Option<Expr> {
    let condition = weight.find_all(&Expr::is_condition).into_iter().next()?;
    let [inside, outside] = [true, false].map(|holds| {
        weight.replace(&condition, &Expr::boolean(holds)).replace(&condition.complement(), &Expr::boolean(!holds))
    });
    (inside == outside).then_some(inside)
}

/// −(θΣx + Σy/θ) is two terms.
pub(super) fn without_outer_minus(log: Expr) -> Expr {
    let opened = |term: &Expr| if (-term).is_sum() { (-term).negated() } else { term.clone() };
    log.terms().iter().map(opened).sum()
}

/// Several samples share their logs: −(m/2) log σ² − (n/2) log σ² = −((m + n)/2) log σ².
pub(super) fn by_logs_over_blocks(log: Expr, blocks: usize) -> Expr {
    if blocks == 1 { log } else { grouped_by_log(&log, |weight| with_common_factor(&weight)) }
}

/// Plain constants first, then terms in the parameters alone, then those with data too, and last the data alone.
pub(super) fn in_reading_order(sum: &Expr) -> Vec<Expr> {
    let mut terms = sum.terms().to_vec();
    terms.sort_by_cached_key(|term| {
        let has_data = term.has_data() || term.has_aggregate();
        (has_data, has_data != term.has_parameter(), split_log(term).is_none(), term.looks_negative(), term.size())
    });
    terms
}

/// A power of an indicator has no log to speak of, but can still make L zero.
pub(super) fn vanishing_factors(block: &Block) -> Expr {
    let of_power = |power: &Expr| {
        let indicators =
            power.base().split_factors(|factor| factor.as_call(Function::Ind).is_some() && !factor.has_parameter()).0;
        block.sample.product(&indicators.pow(power.exponent()))
    };
    block.density.factors().iter().filter(|factor| !factor.exponent().is_one()).map(of_power).product()
}

/// The factors of L, from the terms of ℓ: c log u gives u^c, and c Σ log u gives (∏u)^c.
pub(super) fn exponentiated(terms: &[Expr]) -> Expr {
    let factor = |term: &Expr| {
        if let Some((log, weight)) = split_log(term) {
            return log.args()[0].pow(weight);
        }
        let (sum, weight) = term.split_factors(|factor| factor.as_aggregate().is_some());
        match sum.as_aggregate().and_then(|(aggregate, sample, body)| Some((aggregate, sample, split_log(body)?))) {
            Some((Aggregate::Sum, sample, (log, inner))) => sample.product(&log.args()[0].pow(inner)).pow(weight),
            _ => term.exp(),
        }
    };
    let mut factors: Vec<Expr> = terms.iter().map(factor).collect();
    // A constant joins a factor with the same exponent: (2πσ²)^(−n/2).
    if let [constant, others @ ..] = &mut factors[..]
        && !constant.base().has_symbol()
        && constant.as_exp().is_none()
        && let Some(partner) = others
            .iter_mut()
            .find(|other| other.exponent() == constant.exponent() && other.as_exp().is_none() && !other.has_data())
    {
        *partner = (constant.base() * partner.base()).pow(constant.exponent());
        *constant = Expr::one();
    }
    Expr::mul_all(factors)
}
