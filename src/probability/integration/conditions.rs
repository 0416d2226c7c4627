//! The conditions under which a total converges, in the form that one would state them.

use crate::algebra::Context;
use crate::derivation::{Form, Text};
use crate::expr::{Expr, Relation, Role, Symbol};

/// That the margin is positive, as one would say it: α > 2 for 1 − 2/α.
pub(super) fn positivity(context: &Context, margin: &Expr) -> Expr {
    let (losses, gains) = context.expand(&context.without_signed_factors(margin)).split_terms(Expr::looks_negative);
    let sides = [gains, losses.negated()];
    let scale = match sides.iter().filter(|side| side.has_symbol()).collect::<Vec<_>>()[..] {
        [only] => Expr::number(only.coefficient_and_factors().0),
        _ => Expr::one(),
    };
    let [larger, smaller] = sides.map(|side| side / &scale);
    let is_bound = !larger.has_symbol()
        || larger.has_parameter()
            && smaller.has_symbol()
            && !smaller.has_parameter()
            && !larger.is_sum()
            && smaller.size() == 1;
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

/// The symbol and its value, if the conditions are just that it lies above that value and below it.
pub(super) fn meeting_point(context: &Context, conditions: &[Expr]) -> Option<(Symbol, Expr)> {
    let both = Some(Expr::and(conditions.to_vec())).filter(|both| both.conjuncts().len() == 2)?;
    let symbol = both.symbols().pop()?;
    let [(first, is_lower), (second, is_also_lower)] = &context.bounds_from(&both, &symbol)?[..] else { return None };
    (is_lower != is_also_lower && first.value == second.value).then(|| (symbol, first.value.clone()))
}

/// The conditions as bounds on the constant in them: −1/s < t < 1/s for the argument of a generating function.
pub(super) fn solved_for_constant(context: &Context, conditions: Vec<Expr>) -> Vec<Expr> {
    let solved = || {
        let is_free =
            |symbol: &Symbol| symbol.role() == Role::Constant && !context.facts().domain(symbol).is_discrete();
        let constants = Expr::and(conditions.clone()).symbols().into_iter().filter(is_free);
        let constant = constants.min_by_key(|symbol| context.facts().domain(symbol).ends().count())?;
        let (own, others): (Vec<Expr>, Vec<Expr>) =
            conditions.iter().cloned().partition(|condition| condition.has(&constant));
        let mut bounds = context.budget().within(30_000, || context.bounds_from(&Expr::and(own), &constant))?;
        bounds.sort_by_key(|(_, is_lower)| !is_lower);
        let has_upper = bounds.iter().any(|(_, is_lower)| !is_lower);
        let stated = bounds.into_iter().map(|(bound, is_lower)| match context.simplify(&bound.value) {
            end if !is_lower => constant.expr().below(end),
            end if has_upper => end.below(&constant),
            end => constant.expr().above(end),
        });
        Some(stated.chain(others).collect())
    };
    solved().unwrap_or(conditions)
}

/// The conditions as they follow a formula; empty if there are none.
pub fn proviso(conditions: &[Expr]) -> Text {
    let mut chained = conditions.to_vec();
    // x > 0 and x < 1 are read as 0 < x < 1.
    for (first, next) in chained.iter_mut().zip(conditions.iter().skip(1)) {
        if let (Some((subject, Relation::Greater, end)), Some((same, Relation::Less, _))) =
            (first.as_relation(), next.as_relation())
            && subject == same
        {
            *first = end.below(subject);
        }
    }
    match Form::of(&Expr::and(chained)) {
        _ if conditions.is_empty() => Text::default(),
        Form::And(parts) => Text::listing(parts),
        only => only.into(),
    }
}
