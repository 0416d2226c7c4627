//! Points of the parameter space at which a formula divides by zero, though what it stands for may be finite there.

use crate::algebra::{Context, Side};
use crate::derivation::Text;
use crate::expr::{Expr, Function, Head, Role, Symbol};
use crate::numeric::evaluate::Point;
use crate::text;
use rustc_hash::FxHashSet;

/// The search for one limit may use this much of the budget.
const EFFORT: usize = 60_000;
const MAX_SHOWN_SIZE: usize = 30;
/// A larger divisor is not solved, but only tried at 0 and 1.
const MAX_SOLVED_SIZE: usize = 30;

/// An equation such as θ = 0, and the formula's limit there if that was found.
struct Gap {
    place: Expr,
    limit: Option<Expr>,
}

/// A symbol, and a value of it.
type Place = (Symbol, Expr);

fn is_divisor(e: &Expr) -> bool {
    *e.head() == Head::Pow && e.exponent().as_number().is_some_and(|power| power.is_negative())
}

/// Where, inside the parameter space, a divisor of one of the formulas may be 0.
pub fn gap_places(context: &Context, formulas: &[Expr]) -> Vec<Place> {
    let is_apart =
        |e: &Expr| is_divisor(e) || matches!(e.head(), Head::Cases | Head::Integral | Head::Series | Head::Over(..));
    let (parts, mut seen) = (formulas.iter().flat_map(|e| e.find_all(&is_apart)), FxHashSet::default());
    let divisors = parts.filter(|part| is_divisor(part) && seen.insert(part.base().clone()));
    let is_inside = |(symbol, root): &Place| context.decide(&symbol.expr().equals(root)) != Some(false);
    divisors.flat_map(|divisor| zeros(context, divisor.base())).filter(is_inside).collect()
}

/// Among the value's own places, and those of the formulas that it was made from.
fn gaps(context: &Context, value: &Expr, inherited: &[Place]) -> Vec<Gap> {
    let (own, mut seen) = (gap_places(context, std::slice::from_ref(value)), FxHashSet::default());
    let is_gap = |(symbol, root): &&Place| {
        value.substitute(symbol, root).any(&|e| e.is_fault() || is_divisor(e) && context.is_zero(e.base()))
    };
    let gap = |(symbol, root): &Place| Gap {
        place: symbol.expr().equals(root),
        limit: context.budget().within(EFFORT, || limit(context, value, symbol, root)),
    };
    own.iter().chain(inherited).filter(|place| seen.insert(*place)).filter(is_gap).map(gap).collect()
}

/// The values of a parameter or a constant at which the divisor may be 0.
fn zeros(context: &Context, divisor: &Expr) -> Vec<Place> {
    let is_fixed = |symbol: &Symbol| matches!(symbol.role(), Role::Parameter | Role::Square | Role::Constant);
    let symbols = divisor.symbols();
    // A divisor in several symbols counts only as a plain difference, such as b − a.
    let is_plain =
        symbols.len() == 1 || divisor.terms().len() <= 3 && divisor.terms().iter().all(|term| term.size() <= 3);
    let is_elementary = !divisor.any(&|e| e.as_call(Function::Polygamma).is_some());
    let Some(symbol) = symbols.last().filter(|_| is_plain && is_elementary && symbols.iter().all(is_fixed)) else {
        return Vec::new();
    };
    let roots: Vec<Expr> = if divisor.size() > MAX_SOLVED_SIZE {
        let is_root = |&at: &i64| Point::default().value_with(divisor, symbol, at as f64).abs() < 1e-9;
        [0, 1].into_iter().filter(is_root).map(Expr::int).collect()
    } else if context.sign(divisor).is_nonzero() {
        Vec::new()
    } else {
        context
            .budget()
            .within(EFFORT, || context.solve(divisor, symbol))
            .into_iter()
            .flatten()
            .map(|root| root.value)
            .collect()
    };
    roots.into_iter().map(|root| (symbol.clone(), root)).collect()
}

fn limit(context: &Context, value: &Expr, symbol: &Symbol, root: &Expr) -> Option<Expr> {
    let side = if context.facts().domain(symbol).to() == *root { Side::Below } else { Side::Above };
    let limit = by_slopes(context, value, symbol, root).or_else(|| context.limit(value, symbol, root, side))?;
    // A zero that the algebra could not prove was taken for a value.
    let divides_by_zero = |part: &Expr| {
        let is_lost = |point: &Point| point.value(part.base()).abs() <= 1e-12 * point.magnitude(part.base());
        is_divisor(part) && context.points().first().is_some_and(is_lost)
    };
    Some(if limit.is_infinite() { limit } else { context.simplify(&limit) })
        .filter(|limit| !limit.is_fault() && !limit.any(&divides_by_zero))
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
pub fn with_limits(context: &Context, value: &Expr, inherited: &[Place]) -> Expr {
    let cases = gaps(context, value, inherited)
        .into_iter()
        .filter_map(|gap| Some((gap.limit.filter(|limit| !limit.is_infinite())?, gap.place)));
    Expr::cases(cases.chain([(value.clone(), Expr::boolean(true))]).collect::<Vec<_>>())
}
