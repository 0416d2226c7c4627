//! Whether an integral converges, from the leading term of its integrand at each end.

use super::terms::{Range, Term, signum, total_of};
use crate::algebra::{Context, Side};
use crate::expr::Expr;

pub(super) enum Verdict {
    /// Where these conditions hold.
    Converges(Vec<Expr>),
    /// To ±infinity, or to `undefined` if it does so in both directions.
    Diverges(Expr),
}

/// `None` if it is not decided.
pub(super) fn verdict(range: &Range, terms: &[Term]) -> Option<Verdict> {
    let (mut conditions, mut excess, mut is_decided) = (Vec::new(), Expr::zero(), true);
    for (end, side) in [(&range.from, Side::Above), (&range.to, Side::Below)] {
        match at_end(range, terms, end, side) {
            Some(Verdict::Converges(more)) => conditions.extend(more),
            Some(Verdict::Diverges(infinite)) => excess = excess + infinite,
            None => is_decided = false,
        }
    }
    is_decided.then(|| if excess.is_zero() { Verdict::Converges(conditions) } else { Verdict::Diverges(excess) })
}

fn at_end(range: &Range, terms: &[Term], end: &Expr, side: Side) -> Option<Verdict> {
    let singly: Option<Vec<Verdict>> = terms.iter().map(|term| of_body(range, &term.value(), end, side)).collect();
    let is_sure = |verdict: &Verdict| matches!(verdict, Verdict::Converges(conditions) if conditions.is_empty());
    // Two terms that may diverge may also cancel, which only their sum shows.
    if terms.len() > 1
        && singly.as_ref().is_none_or(|verdicts| verdicts.iter().filter(|verdict| !is_sure(verdict)).count() > 1)
        && let Some(jointly) = of_body(range, &total_of(terms), end, side)
    {
        return Some(jointly);
    }
    let (mut conditions, mut excess) = (Vec::new(), Expr::zero());
    for verdict in singly? {
        match verdict {
            Verdict::Converges(more) => conditions.extend(more),
            Verdict::Diverges(infinite) => excess = excess + infinite,
        }
    }
    (!excess.is_fault()).then(|| if excess.is_zero() { Verdict::Converges(conditions) } else { Verdict::Diverges(excess) })
}

pub(super) fn of_body(range: &Range, body: &Expr, end: &Expr, side: Side) -> Option<Verdict> {
    let context = &range.context;
    let leading = context.leading_term(body, &range.variable, end, side)?;
    if leading.coefficient.is_zero() {
        return Some(Verdict::Converges(Vec::new()));
    }
    let jacobian = if end.is_infinite() { -1 } else { 1 };
    let margins = [-&leading.rate, Expr::int(jacobian) - &leading.power, -&leading.log - 1];
    let margin = margins.into_iter().find(|margin| !context.is_zero(margin)).unwrap_or_else(Expr::zero);
    by_margin(context, &margin, &leading.coefficient)
}

/// For what converges just where the margin is positive, and otherwise grows with the sign of the coefficient.
pub(super) fn by_margin(context: &Context, margin: &Expr, coefficient: &Expr) -> Option<Verdict> {
    Some(match context.sign(margin) {
        sign if sign.is_positive() => Verdict::Converges(Vec::new()),
        sign if sign.is_nonpositive() => Verdict::Diverges(Expr::infinity() * signum(context, coefficient)?),
        _ => Verdict::Converges(vec![positivity(context, margin)]),
    })
}

/// That the margin is positive, as one would say it: α > 2 for 1 − 2/α.
fn positivity(context: &Context, margin: &Expr) -> Expr {
    let (losses, gains) = context.expand(&context.without_signed_factors(margin)).split_terms(Expr::looks_negative);
    let sides = [gains, losses.negated()];
    let scale = match sides.iter().filter(|side| side.has_symbol()).collect::<Vec<_>>()[..] {
        [only] => Expr::number(only.coefficient_and_factors().0),
        _ => Expr::one(),
    };
    let [larger, smaller] = sides.map(|side| side / &scale);
    let is_bound = !larger.has_symbol() || larger.has_parameter() && smaller.has_symbol() && !smaller.has_parameter() && !larger.is_sum() && smaller.size() == 1;
    if is_bound { smaller.below(larger) } else { larger.above(smaller) }
}

/// The conditions, less those that follow from another.
pub fn strongest(context: &Context, conditions: Vec<Expr>) -> Vec<Expr> {
    let implies = |first: &Expr, second: &Expr| first == second || context.assuming(first).decide(second) == Some(true);
    let mut kept: Vec<Expr> = Vec::new();
    for condition in conditions {
        if !kept.iter().any(|own| implies(own, &condition)) {
            kept.retain(|own| !implies(&condition, own));
            kept.push(condition);
        }
    }
    kept
}
