//! Points of the parameter space at which a formula divides by zero, though what it stands for may be finite there.

use crate::algebra::{Context, Side};
use crate::derivation::Text;
use crate::expr::{Expr, Function, Head, Role, Symbol};
use crate::text;

/// The search for one limit may use this much of the budget.
const EFFORT: usize = 60_000;
const MAX_SHOWN_SIZE: usize = 30;

/// An equation such as θ = 0, and the formula's limit there if that was found.
struct Gap {
    place: Expr,
    limit: Option<Expr>,
}

/// The places are looked for among the divisors of the value, and of the formulas that it was made from.
fn gaps(context: &Context, value: &Expr, sources: &[Expr]) -> Vec<Gap> {
    let is_divisor =
        |e: &Expr| *e.head() == Head::Pow && e.exponent().as_number().is_some_and(|power| power.is_negative());
    let is_apart =
        |e: &Expr| is_divisor(e) || matches!(e.head(), Head::Cases | Head::Integral | Head::Series | Head::Over(..));
    let is_fixed = |symbol: &Symbol| matches!(symbol.role(), Role::Parameter | Role::Square | Role::Constant);
    let mut gaps: Vec<Gap> = Vec::new();
    let parts: Vec<Expr> = [value].into_iter().chain(sources).flat_map(|e| e.find_all(&is_apart)).collect();
    for divisor in parts.iter().filter(|e| is_divisor(e)).map(Expr::base) {
        let symbols = divisor.symbols();
        // A divisor in several symbols counts only as a plain difference, such as b − a.
        let is_plain = symbols.len() == 1 || divisor.terms().iter().all(|term| term.size() <= 3);
        let is_elementary = !divisor.any(&|e| e.as_call(Function::Polygamma).is_some());
        let Some(symbol) = symbols.last().filter(|_| is_plain && is_elementary && symbols.iter().all(is_fixed)) else {
            continue;
        };
        if context.sign(divisor).is_nonzero() {
            continue;
        }
        for root in context.budget().within(EFFORT, || context.solve(divisor, symbol)).unwrap_or_default() {
            let place = symbol.expr().equals(&root.value);
            if gaps.iter().any(|gap| gap.place == place) || context.decide(&place) == Some(false) {
                continue;
            }
            let there = value.substitute(symbol, &root.value);
            if !there.any(&|e| e.is_fault() || is_divisor(e) && context.is_zero(e.base())) {
                continue;
            }
            let side = if context.facts().domain(symbol).to() == root.value { Side::Below } else { Side::Above };
            let limit = context.budget().within(EFFORT, || {
                by_slopes(context, value, symbol, &root.value)
                    .or_else(|| context.limit(value, symbol, &root.value, side))
            });
            let limit = limit.map(|limit| if limit.is_infinite() { limit } else { context.simplify(&limit) });
            gaps.push(Gap { place, limit: limit.filter(|limit| !limit.is_fault()) });
        }
    }
    gaps
}

/// The limit of 0/0 by l'Hôpital's rule.
fn by_slopes(context: &Context, value: &Expr, symbol: &Symbol, root: &Expr) -> Option<Expr> {
    const MAX_ORDER: usize = 4;
    let is_divisor = |factor: &Expr| factor.exponent().as_i64().is_some_and(|power| power < 0);
    let (divisor, mut above) = context.factor(value).split_factors(is_divisor);
    let mut below = divisor.recip();
    for _ in 0..=MAX_ORDER {
        context.budget().spend(10 * above.size())?;
        let [top, bottom] = [&above, &below].map(|part| part.substitute(symbol, root));
        if !context.is_zero(&bottom) {
            return Some(top / bottom).filter(|limit| !limit.any(&|e| e.is_fault() || e.is_infinite()));
        }
        context.is_zero(&top).then_some(())?;
        (above, below) = (above.derivative(symbol), below.derivative(symbol));
    }
    None
}

/// "at θ = 0 it is the limit, n/3", for each such point.
pub fn remark_on_gaps(context: &Context, value: &Expr) -> Option<Text> {
    let remark = |Gap { place, limit }| match limit {
        Some(limit) if limit.is_infinite() => text!("at {} it is infinite", place),
        Some(limit) if limit.size() < MAX_SHOWN_SIZE => text!("at {} it is the limit, {}", place, limit),
        _ => text!("at {} take the limit", place),
    };
    gaps(context, value, &[]).into_iter().map(remark).reduce(|all, next| all.then("; ").then(next))
}

/// The formula with a case for each such point at which it has a finite limit, so that it evaluates there too.
pub fn with_limits(context: &Context, value: &Expr, sources: &[Expr]) -> Expr {
    let cases = gaps(context, value, sources)
        .into_iter()
        .filter_map(|gap| Some((gap.limit.filter(|limit| !limit.is_infinite())?, gap.place)));
    Expr::cases(cases.chain([(value.clone(), Expr::boolean(true))]).collect::<Vec<_>>())
}
