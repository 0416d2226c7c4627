//! Whether an integral converges, from the leading term of its integrand at each end.

use super::conditions::positivity;
use super::shape::Line;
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
    let ends = [(&range.from, Side::Above), (&range.to, Side::Below)];
    Some(together(ends.into_iter().map(|(end, side)| at_end(range, terms, end, side)).collect::<Option<_>>()?))
}

fn together(verdicts: Vec<Verdict>) -> Verdict {
    let (mut conditions, mut excess) = (Vec::new(), Expr::zero());
    for verdict in verdicts {
        match verdict {
            Verdict::Converges(more) => conditions.extend(more),
            Verdict::Diverges(infinite) => excess = excess + infinite,
        }
    }
    if excess.is_zero() { Verdict::Converges(conditions) } else { Verdict::Diverges(excess) }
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
    Some(together(singly?)).filter(|verdict| !matches!(verdict, Verdict::Diverges(excess) if excess.is_fault()))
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

/// ±infinity or `undefined`, if the integral diverges at a pole that lies strictly inside its range.
pub(super) fn at_inner_pole(range: &Range, body: &Expr) -> Option<Expr> {
    let is_divisor = |e: &Expr| e.exponent().as_i64().is_some_and(|power| power < 0) && range.varies(e);
    let diverges = |divisor: &Expr| {
        let pole = range.settled(&Line::of(divisor.base(), &range.variable)?.root());
        let is_inside = |end: &Expr, side: i64| end.is_infinite() || range.is_positive(&((&pole - end) * side));
        (is_inside(&range.from, 1) && is_inside(&range.to, -1)).then_some(())?;
        let excess = |side| match of_body(range, body, &pole, side)? {
            Verdict::Diverges(infinite) => Some(infinite),
            Verdict::Converges(_) => None,
        };
        Some(excess(Side::Below)? + excess(Side::Above)?)
    };
    body.find_all(&is_divisor).iter().find_map(diverges)
}
