//! The conditions on the sample under which an estimate exists, written as a reader would.

use crate::algebra::{Context, Sign};
use crate::derivation::Text;
use crate::expr::{Aggregate, Expr, Function, Relation};

/// Whether the condition can fail only with equality, as Σx > 0 does for counts.
pub(super) fn holds_almost_always(context: &Context, condition: &Expr) -> bool {
    condition.conjuncts().iter().all(|part| {
        part.as_relation().is_some_and(|(left, relation, right)| {
            relation == Relation::NotEqual
                || context.sign(&(left - right)).is_within(Sign::satisfying(relation).or(Sign::ZERO))
        })
    })
}

/// Without those that always hold or follow from another, each at its simplest.
pub(super) fn tidied(context: &Context, conditions: &[Expr]) -> Vec<Expr> {
    let mut kept: Vec<Expr> = Vec::new();
    for condition in conditions.iter().flat_map(Expr::conjuncts).flat_map(|condition| opened(context, condition)) {
        if !kept.iter().any(|other| implies(context, other, &condition)) {
            kept.retain(|other| !implies(context, &condition, other));
            kept.push(condition);
        }
    }
    kept
}

/// A product that cannot change sign is not zero when none of its factors is.
fn opened(context: &Context, condition: &Expr) -> Vec<Expr> {
    let Some((left, relation, right)) = condition.as_relation().filter(|_| context.decide(condition) != Some(true))
    else {
        return (context.decide(condition) != Some(true)).then(|| condition.clone()).into_iter().collect();
    };
    if !holds_almost_always(context, condition) {
        return vec![balanced(context, condition)];
    }
    let factors = context
        .factors(&(left - right))
        .factors
        .into_iter()
        .filter(|_| !Sign::ZERO.is_within(Sign::satisfying(relation)));
    let nonzero = |(base, _): (Expr, _)| {
        let relation = match context.sign(&base) {
            sign if sign.is_nonzero() => return None,
            sign if sign.is_nonnegative() => Relation::Greater,
            sign if sign.is_nonpositive() => Relation::Less,
            _ => Relation::NotEqual,
        };
        Some(balanced(context, &base.related(relation, 0)))
    };
    factors.filter_map(nonzero).collect()
}

/// n − y > 0 is y < n, and log(n/y) > 0 is too.
pub(super) fn balanced(context: &Context, condition: &Expr) -> Expr {
    let Some((left, relation, right)) = condition.as_relation() else { return condition.clone() };
    let gap = context.simplify(&context.without_signed_factors(&(left - right)));
    let (number, rest) = gap.split_factors(|factor| context.sign(factor).is_exact());
    let relation = if context.sign(&number).is_negative() { relation.flipped() } else { relation };
    if rest.exponent().as_i64() == Some(-1) || rest.as_call(Function::LambertW).is_some_and(|args| args[1].is_zero()) {
        return balanced(context, &rest.args()[0].related(relation, 0));
    }
    if let Some([inner]) = rest.as_call(Function::Log) {
        return balanced(context, &inner.related(relation, 1));
    }
    if let [sum] = &rest.find_all(&|part| part.as_aggregate().is_some())[..]
        && let Some((Aggregate::Sum | Aggregate::Mean, sample, body)) =
            sum.as_aggregate().filter(|(_, _, body)| body.as_symbol().is_some())
        && let Some([constant, slope]) = context.coefficients(&rest, &sample.sum(body)).as_deref()
        && context.sign(slope).is_exact()
    {
        let relation = if context.sign(slope).is_negative() { relation.flipped() } else { relation };
        return sample.mean(body).related(relation, context.simplify(&(-constant / slope / &sample.size)));
    }
    let (minus, plus) = rest.split_terms(Expr::looks_negative);
    let minus = minus.negated();
    if minus.has_data() && !plus.has_data() {
        minus.related(relation.flipped(), plus)
    } else {
        plus.related(relation, minus)
    }
}

/// Whether the first gap is positive, and the second is at least a multiple of it.
fn implies(context: &Context, first: &Expr, second: &Expr) -> bool {
    let gaps = |condition: &Expr| match condition.as_relation() {
        Some((left, Relation::Greater | Relation::GreaterEqual, right)) => vec![left - right],
        Some((left, Relation::Less | Relation::LessEqual, right)) => vec![right - left],
        Some((left, Relation::NotEqual, right)) => vec![left - right, right - left],
        _ => Vec::new(),
    };
    let is_strict = matches!(first.as_relation(), Some((_, Relation::Less | Relation::Greater, _)));
    let follows = |gap: &Expr| {
        gaps(first)
            .iter()
            .any(|known| context.sign(&(gap - known)).is_nonnegative() || context.sign(&(gap / known)).is_positive())
    };
    first == second || is_strict && first.size() + second.size() < 40 && gaps(second).iter().any(follows)
}

/// The conditions as words, with y > 0 and y < n as 0 < y < n.
pub(super) fn chained(conditions: &[Expr]) -> Text {
    let mut rest = conditions.to_vec();
    let mut parts = Vec::new();
    while let Some(first) = (!rest.is_empty()).then(|| rest.remove(0)) {
        let chain = |other: &Expr| match (first.as_relation()?, other.as_relation()?) {
            ((middle, Relation::Greater, low), (same, Relation::Less, high))
            | ((middle, Relation::Less, high), (same, Relation::Greater, low))
                if middle == same =>
            {
                Some(Expr::and([low.below(middle), middle.below(high)]))
            }
            _ => None,
        };
        let joined = rest.iter().enumerate().find_map(|(at, other)| Some((at, chain(other)?)));
        parts.push(joined.map_or(first, |(at, chain)| {
            rest.remove(at);
            chain
        }));
    }
    Text::listing(parts)
}
