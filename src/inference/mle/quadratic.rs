//! A score with the sign of a quadratic: only the root at which the quadratic falls can be a maximum.

use super::equation::sample_size;
use super::stage::Stage;
use crate::algebra::{Context, Solution};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Relation};

/// For aθ² + bθ + c, the slope at (−b − √D)/(2a) is −√D.
pub(super) fn falling_root(stage: &Stage, core: &Expr) -> Option<Solution> {
    let context = stage.context;
    let weights: [Expr; 3] = context.coefficients(core, &stage.parameter.expr())?.try_into().ok()?;
    (!weights.iter().any(|weight| weight.has(stage.parameter))).then_some(())?;
    let size = if core.has_aggregate() { sample_size(stage.problem) } else { Expr::one() };
    let [c, b, a] = weights.each_ref().map(|weight| context.simplify(&(weight / &size)));
    let discriminant = context.simplify(&(b.pow(2) - &a * &c * 4));
    let usual = || context.simplify(&((b.negated() - discriminant.sqrt()) / (&a * 2)));
    let nonzero = |e: &Expr| e.related(Relation::NotEqual, 0);
    let (value, is_defined) = if context.sign(&a).is_nonzero() || !has_counts(context, &a) {
        (usual(), nonzero(&a))
    } else if is_never_rising_from_zero(context, &weights[0], &weights[1]) {
        // Counts can make a = 0, which this form of the root outlasts.
        let below = discriminant.sqrt() + b.negated();
        (&c * 2 / &below, nonzero(&below))
    } else {
        (Expr::cases([(usual(), nonzero(&a)), (-&c / &b, Expr::boolean(true))]), Expr::or([nonzero(&a), b.below(0)]))
    };
    let conditions = [discriminant.at_least(0), is_defined].into_iter().filter(|own| context.decide(own) != Some(true));
    Some(Solution { value, conditions: conditions.collect() })
}

/// Whether counts can make the first coefficient 0, by which the formula for these roots divides.
pub(super) fn may_lose_degree(context: &Context, roots: &[Solution]) -> bool {
    let may_fail = |condition: &Expr| {
        matches!(condition.as_relation(), Some((_, Relation::NotEqual, _))) && has_counts(context, condition)
    };
    roots.len() > 1 && roots.iter().flat_map(|root| &root.conditions).any(may_fail)
}

/// Whether it holds data with isolated values, which can make it exactly 0.
fn has_counts(context: &Context, e: &Expr) -> bool {
    e.symbols().iter().any(|symbol| symbol.is_data() && context.facts().domain(symbol).is_discrete())
}

/// Whether b ≤ 0 wherever c = 0. Otherwise 2c/(√D − b) may be 0/0 at a true root.
fn is_never_rising_from_zero(context: &Context, c: &Expr, b: &Expr) -> bool {
    let where_zero = || {
        let statistic = c.find_all(&|part| part.as_aggregate().is_some()).pop()?;
        let [constant, slope] = &context.coefficients(c, &statistic)?[..] else { return None };
        context.sign(slope).is_nonzero().then(|| b.replace(&statistic, &(-constant / slope)))
    };
    context.sign(c).is_nonzero() || context.sign(&where_zero().unwrap_or_else(|| b.clone())).is_nonpositive()
}

pub(super) fn choice(stage: &Stage, root: &Solution, candidates: usize) -> Step {
    let reason = match candidates {
        1 => "The counts can make the equation linear. A form of the root that holds then too is",
        _ => "The score passes from positive to negative at only one of these, namely",
    };
    Step::show(reason, Form::from(stage.parameter).equals(&root.value))
}
