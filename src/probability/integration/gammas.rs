//! Gamma functions as the standard results leave them, and as an answer should hold them.

use super::terms::count;
use crate::algebra::Context;
use crate::expr::{Expr, Function, Head};

/// A ratio of gamma functions is written out up to this many factors.
const MAX_FACTORS: i64 = 6;

/// n(n − 1)...(n − k + 1)
pub(super) fn falling(n: &Expr, k: i64) -> Expr {
    (0..k).map(|step| n - step).product()
}

/// Γ(a − 2)/Γ(a) becomes 1/((a − 1)(a − 2)), and ψ′(2) its value. So does ψ(a − 1) where a may be 1, which shows its pole.
pub(super) fn written_out(context: &Context, e: &Expr) -> Expr {
    let is_gamma = |e: &Expr| matches!(e.head(), Head::Call(Function::Gamma | Function::Polygamma));
    if !e.any(&is_gamma) {
        return e.clone();
    }
    let e = e.map_args(|part| written_out(context, part));
    match (e.head(), e.args()) {
        (Head::Call(Function::Polygamma), [_, z]) if z.as_i64().is_some() || !context.sign(z).is_positive() => {
            context.expand(&e)
        }
        (Head::Mul, _) => std::iter::successors(Some(e), with_one_ratio_cancelled).last().unwrap_or_else(Expr::one),
        _ => e,
    }
}

fn with_one_ratio_cancelled(product: &Expr) -> Option<Expr> {
    let arguments = |side: i64| {
        let is_on_side = move |factor: &&Expr| factor.exponent().as_i64().is_some_and(|power| power.signum() == side);
        product.factors().iter().filter(is_on_side).filter_map(|factor| factor.base().as_call(Function::Gamma)?.first())
    };
    let cancelled = |(above, below): (&Expr, &Expr)| {
        let gap = (above + below.negated()).as_i64().filter(|gap| gap.abs() <= MAX_FACTORS)?;
        let ratio = falling(&(if gap > 0 { above } else { below } - 1), gap.abs()).pow(gap.signum());
        Some(product / above.gamma() * below.gamma() * ratio)
    };
    arguments(1).flat_map(|above| arguments(-1).map(move |below| (above, below))).find_map(cancelled)
}

/// The regularised incomplete beta function, which steps down to an arcsine where both shapes are half an odd number.
pub(super) fn beta_share(a: &Expr, b: &Expr, z: &Expr) -> Expr {
    let steps = |shape: &Expr| count(&(shape - Expr::ratio(1, 2))).filter(|&steps| steps < 4);
    let term = |a: &Expr, b: &Expr| z.pow(a) * (Expr::one() - z).pow(b) * (a + b).gamma() / (a.gamma() * b.gamma());
    match (steps(a), steps(b)) {
        (Some(_), Some(_)) if z.is_zero() || z.is_one() => z.clone(),
        (Some(0), Some(0)) => (z / (Expr::one() - z)).sqrt().apply(Function::Atan) * 2 / Expr::pi(),
        (Some(0), Some(_)) => beta_share(a, &(b - 1), z) + term(a, &(b - 1)) / (b - 1),
        (Some(_), Some(_)) => beta_share(&(a - 1), b, z) - term(&(a - 1), b) / (a - 1),
        _ => Expr::call(Function::BetaI, vec![a.clone(), b.clone(), z.clone()]),
    }
}

/// B(a, m − a) for a whole m, by the reflection formula Γ(a) Γ(1 − a) = π/sin πa.
pub(super) fn reflected(a: &Expr, total: &Expr) -> Option<Expr> {
    let total = count(total).filter(|&total| total > 0 && a.has_symbol())?;
    let (whole, rest) = a.split_terms(|term| term.as_i64().is_some());
    let sine = if rest.looks_negative() {
        -(-&rest * Expr::pi()).apply(Function::Sin)
    } else {
        (rest * Expr::pi()).apply(Function::Sin)
    };
    Some(
        falling(&(a.negated() + total - 1), total - 1) * Expr::pi() * Expr::int(-1).pow(whole)
            / (sine * Expr::int(total).gamma()),
    )
}
