//! The conditions on the sample under which an estimate exists, written as a reader would.

use super::region::is_extreme;
use crate::algebra::{Context, Sign};
use crate::derivation::{Form, Text};
use crate::expr::{Aggregate, Expr, Function, Relation, Symbol};
use crate::inference::Problem;
use crate::probability::model::Measure;
use crate::text;

pub(super) const NO_MAXIMUM: &str = "For other samples the likelihood has no single maximum in the space.";

/// A larger condition would not be shown, so it is not worth tidying.
const MAX_TIDIED_SIZE: usize = 70;
/// Nor would more conditions than this.
pub(super) const MAX_TIDIED: usize = 16;
/// The budget for one condition.
const EFFORT: usize = 12_000;

pub(super) fn allows_equality(condition: &Expr) -> bool {
    matches!(condition.as_relation(), Some((_, Relation::LessEqual | Relation::GreaterEqual, _)))
}

pub(super) fn is_never_met(context: &Context, condition: &Expr) -> bool {
    let is_seen = context.points().iter().any(|point| point.holds(condition) == Some(true));
    let is_refuted = || context.budget().within(EFFORT, || context.decide(condition)) == Some(false);
    condition.truth() == Some(false) || !is_seen && condition.size() <= 2 * MAX_TIDIED_SIZE && is_refuted()
}

/// Without those that fail only if every value of a continuous variable falls on one point, such as Σx² > 0.
pub(super) fn worth_stating(problem: &Problem, provisos: &[Expr]) -> Vec<Expr> {
    let continuous = || problem.model.blocks.iter().filter(|block| block.measure == Measure::Continuous);
    let is_continuous =
        |symbol: &Symbol| continuous().flat_map(|block| &block.variables).any(|own| own.symbol == *symbol);
    let is_negligible = |proviso: &Expr| {
        let statistics = proviso.find_all(&|part| part.as_aggregate().is_some());
        let is_alone = |statistic: &Expr| {
            let (_, sample, body) = statistic.as_aggregate()?;
            let is_beside =
                |other: &Expr| other != statistic && other.as_aggregate().is_some_and(|own| own.1 == sample);
            Some(!body.has_aggregate() && !body.any(&Expr::is_condition) && !statistics.iter().any(is_beside))
        };
        let is_largest = proviso.args().iter().any(|side| side.as_call(Function::Max).is_some());
        proviso.has_data()
            && !proviso.has_parameter()
            && proviso.symbols().iter().filter(|symbol| symbol.is_data()).all(is_continuous)
            && (is_largest || statistics.iter().all(|statistic| is_alone(statistic) == Some(true)))
            && holds_almost_always(problem.context(), proviso)
    };
    provisos.iter().filter(|proviso| !is_negligible(proviso)).cloned().collect()
}

/// Whether the condition can fail only with equality, as Σx > 0 does for counts.
pub(super) fn holds_almost_always(context: &Context, condition: &Expr) -> bool {
    condition.conjuncts().iter().all(|part| {
        part.as_relation().is_some_and(|(left, relation, right)| {
            // The largest of several values is at least their mean.
            let gap = match (left.as_call(Function::Max), relation) {
                (Some(values), Relation::Greater) if right.is_zero() => values.iter().cloned().sum(),
                _ => left - right,
            };
            // A value that is held at a bound meets it for many samples.
            let is_held = gap.terms().iter().flat_map(Expr::factors).any(is_extreme);
            let allowed = if is_held { Sign::satisfying(relation) } else { Sign::satisfying(relation).or(Sign::ZERO) };
            relation == Relation::NotEqual || context.sign(&gap).is_within(allowed)
        })
    })
}

/// Without those that always hold or follow from another, each at its simplest.
pub(super) fn tidied(context: &Context, conditions: &[Expr]) -> Vec<Expr> {
    if conditions.len() > MAX_TIDIED {
        return conditions.to_vec();
    }
    let mut kept: Vec<Expr> = Vec::new();
    for condition in conditions
        .iter()
        .flat_map(Expr::conjuncts)
        .flat_map(|condition| context.budget().within(EFFORT, || opened(context, condition)))
    {
        if !kept.iter().any(|other| implies(context, other, &condition)) {
            kept.retain(|other| !implies(context, &condition, other));
            kept.push(condition);
        }
    }
    kept
}

/// A product that cannot change sign is not zero when none of its factors is.
fn opened(context: &Context, condition: &Expr) -> Vec<Expr> {
    if condition.size() > MAX_TIDIED_SIZE
        || condition.any(&|part| part.as_aggregate().is_some() && part.has_parameter())
    {
        let in_sides = condition.as_relation().map(|(left, relation, right)| with_sides(&(left - right), relation));
        return vec![in_sides.unwrap_or_else(|| condition.clone())];
    }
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
    with_sides(&rest, relation)
}

/// The gap's relation to 0, with no minus signs and the data on the left.
fn with_sides(gap: &Expr, relation: Relation) -> Expr {
    let (minus, plus) = gap.split_terms(Expr::looks_negative);
    let minus = minus.negated();
    if minus.has_data() && !plus.has_data() {
        minus.related(relation.flipped(), plus)
    } else {
        plus.related(relation, minus)
    }
}

/// Whether the first gap is positive, and the second is at least a multiple of it.
pub(super) fn implies(context: &Context, first: &Expr, second: &Expr) -> bool {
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
    first == second
        || is_strict
            && first.size() + second.size() < 40
            && context.budget().within(EFFORT, || gaps(second).iter().any(follows))
}

/// The conditions as words, with y > 0 and y < n as 0 < y < n. x̄ > 0 is Σx > 0 beside formulas that hold no x̄.
pub(super) fn chained(conditions: &[Expr], beside: &[&Expr], shown: &dyn Fn(&Expr) -> Form) -> Text {
    let as_sum = |condition: Expr| match condition.as_relation() {
        Some((mean, relation, zero))
            if zero.is_zero()
                && !beside.iter().any(|e| e.contains(mean))
                && let Some((Aggregate::Mean, sample, body)) = mean.as_aggregate() =>
        {
            sample.sum(body).related(relation, 0)
        }
        _ => condition,
    };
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
        parts.push(joined.map_or_else(
            || as_sum(first.clone()),
            |(at, chain)| {
                rest.remove(at);
                chain
            },
        ));
    }
    let is_compound = |part: &Expr| parts.len() > 1 && part.as_relation().is_none() && part.conjuncts().len() == 1;
    Text::listing(
        parts.iter().map(|part| if is_compound(part) { text!("({})", shown(part)) } else { shown(part).into() }),
    )
}
