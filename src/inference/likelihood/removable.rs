//! A formula with a branch for one value of a parameter, where the general branch is 0/0.

use crate::algebra::Context;
use crate::expr::{Expr, Relation};

/// The general branch alone, if the special one is its limit. That is checked numerically.
pub(super) fn without_filled_points(context: &Context, log: &Expr) -> Expr {
    let is_special = |part: &Expr| {
        part.has_parameter()
            && !part.has_data()
            && matches!(part.as_relation(), Some((_, Relation::Equal | Relation::NotEqual, _)))
    };
    let is_limit = |condition: &Expr| {
        let (left, _, right) = condition.as_relation()?;
        let parameter = condition.symbols().into_iter().find(|symbol| symbol.is_parameter())?;
        let roots = context.all_roots(&(left - right), &parameter)?;
        let (root, point) = (&roots.first()?.value, context.points().first()?);
        let at = |step: i64| point.value(&log.substitute(&parameter, &(root + Expr::ratio(step, 1000))));
        let (there, extrapolated) = (at(0), 3.0 * (at(1) - at(2)) + at(3));
        let is_near = (there - extrapolated).abs() < 1e-4 * (1.0 + there.abs());
        Some(is_near && !context.facts().domain(&parameter).is_discrete())
    };
    let general = |condition: &Expr| Expr::boolean(matches!(condition.as_relation(), Some((_, Relation::NotEqual, _))));
    let special = log.find_all(&is_special);
    match special.iter().all(|condition| is_limit(condition) == Some(true)) {
        true => special.iter().fold(log.clone(), |log, condition| log.replace(condition, &general(condition))),
        false => log.clone(),
    }
}
