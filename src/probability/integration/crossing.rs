//! A test on a function of the variable, as tests on the variable itself.

use super::Total;
use super::pieces::has_switch;
use super::shape::Line;
use super::terms::signum;
use crate::algebra::Context;
use crate::expr::{Bound, Domain, Expr, Relation, Symbol};

fn inside(context: &Context, total: &Total) -> Context {
    let end = |value: &Expr| Bound::finite(value.clone(), total.is_sum);
    context.declaring(&total.variable, Domain::interval(end(&total.from), end(&total.to)))
}

/// The condition "gap `relation` 0" in terms of the variable's place among the roots.
pub(super) fn solved(context: &Context, total: &Total, gap: &Expr, relation: Relation) -> Option<Expr> {
    let (variable, x) = (&total.variable, total.variable.expr());
    let slope = gap.derivative(variable);
    let facing = |sign: i64| if sign > 0 { relation } else { relation.flipped() };
    if let Some(line) = Line::of(gap, variable)
        && let Some(sign) = signum(context, &slope)
    {
        return Some(x.related(facing(sign), context.simplify(&line.root())));
    }
    let inner = inside(context, total);
    let condition = gap.related(relation, 0);
    // A gap that only touches 0 does so at points that an integral does not see.
    let touches = || {
        let varying = gap.split_terms(|term| term.has(variable)).0;
        let is_moving =
            !total.is_sum && !has_switch(gap, variable) && varying.symbols().len() == 1 && !inner.is_zero(&slope);
        let sign = Some(inner.sign(gap)).filter(|sign| is_moving && sign.is_one_sided())?;
        Expr::int(if sign.is_nonnegative() { 1 } else { -1 }).related(relation, 0).truth()
    };
    if let Some(holds) = inner.decide(&condition).or_else(touches) {
        return Some(Expr::boolean(holds));
    }
    let roots = inner.solve(gap, variable)?;
    let are_sure =
        roots.iter().all(|root| root.conditions.iter().all(|condition| context.decide(condition) == Some(true)));
    are_sure.then_some(())?;
    if matches!(relation, Relation::Equal | Relation::NotEqual) {
        let is_root = Expr::or(roots.iter().map(|root| x.equals(&root.value)));
        return Some(if relation == Relation::Equal { is_root } else { is_root.complement() });
    }
    let rises_at = |root: &Expr| signum(&inner, &slope).or_else(|| signum(context, &slope.substitute(variable, root)));
    let is_continuous = !gap.any(&|e| {
        e.exponent().looks_negative() && e.as_exp().is_none() && e.has(variable) && signum(&inner, e.base()).is_none()
    });
    is_continuous.then_some(())?;
    match &roots[..] {
        [root] => Some(x.related(facing(rises_at(&root.value)?), &root.value)),
        [first, second] => {
            let tests = [
                x.related(facing(rises_at(&first.value)?), &first.value),
                x.related(facing(rises_at(&second.value)?), &second.value),
            ];
            // Between the roots the gap has the sign of its slope at the lower one.
            let between = rises_at(&first.value)? * signum(context, &(&second.value - &first.value))?;
            let holds_between = matches!(facing(between), Relation::Greater | Relation::GreaterEqual);
            Some(if holds_between { Expr::and(tests) } else { Expr::or(tests) })
        }
        _ => None,
    }
}

/// The condition on the numerator, on each side of the denominator's zeros. `None` if the variable is in no denominator.
pub(super) fn cleared(context: &Context, variable: &Symbol, gap: &Expr, relation: Relation) -> Option<Expr> {
    let is_divisor = |factor: &Expr| factor.has(variable) && factor.exponent().as_i64().is_some_and(|power| power < 0);
    let (divisors, above) = context.factor(gap).split_factors(is_divisor);
    let is_odd = |factor: &Expr| factor.exponent().as_number().is_some_and(|power| !power.is_even());
    let below: Expr =
        divisors.factors().iter().filter(|factor| is_odd(factor)).map(|factor| factor.base().clone()).product();
    (!divisors.is_one()).then(|| {
        Expr::or([
            Expr::and([below.above(0), above.related(relation, 0)]),
            Expr::and([below.at_most(0), above.related(relation.flipped(), 0)]),
        ])
    })
}

/// A test of the constants on which it turns whether the gap has a root: t > 0 for x² − t.
pub(super) fn root_condition(context: &Context, total: &Total, gap: &Expr) -> Option<Expr> {
    let roots = inside(context, total).solve(gap, &total.variable)?;
    let conditions = roots.iter().flat_map(|root| &root.conditions).flat_map(Expr::conjuncts);
    let strict = |condition: &Expr| match condition.as_relation()? {
        (left, Relation::GreaterEqual | Relation::Greater, right) => Some(left.above(right)),
        (left, Relation::LessEqual | Relation::Less, right) => Some(left.below(right)),
        _ => None,
    };
    // Each case must settle the test, or it would be met again.
    let settles = |case: &Expr, test: &Expr| context.assuming(case).decide(test).is_some();
    conditions
        .filter_map(strict)
        .find(|test| context.decide(test).is_none() && settles(test, test) && settles(&test.complement(), test))
}
