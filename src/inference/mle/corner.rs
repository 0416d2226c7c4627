//! Maxima at corners: a sample quantile, or the point where two bounds cross.

use super::region::clamped;
use super::stage::{Found, Peak, Stage};
use crate::algebra::Context;
use crate::derivation::{Form, Step, Text};
use crate::expr::{Aggregate, Domain, Expr, Function, Head, Symbol};
use crate::probability::model::Block;
use crate::text;

fn is_corner(part: &Expr, parameter: &Symbol) -> bool {
    use Function::{Abs, Ceil, Floor, Max, Min, Sign};
    part.has(parameter) && matches!(part.head(), Head::Relation(_) | Head::Call(Abs | Sign | Min | Max | Floor | Ceil))
}

pub(super) fn has_corner(objective: &Expr, parameter: &Symbol) -> bool {
    // The log of a magnitude has a pole, not a corner.
    let parts =
        objective.as_call(Function::Log).and_then(|inner| inner[0].as_call(Function::Abs)).unwrap_or(objective.args());
    objective.has(parameter)
        && (is_corner(objective, parameter) || parts.iter().any(|part| has_corner(part, parameter)))
}

/// What changes sign at the corner.
fn gap_of(corner: &Expr) -> Option<Expr> {
    match (corner.head(), corner.args()) {
        (Head::Call(Function::Abs | Function::Sign), [inner]) => Some(inner.clone()),
        (Head::Relation(_) | Head::Call(Function::Min | Function::Max), [left, right]) => Some(left - right),
        _ => None,
    }
}

pub(super) fn search(stage: &Stage) -> Option<Found> {
    let corners = stage.objective.find_all(&|part| is_corner(part, stage.parameter));
    let gap = stage.context.without_signed_factors(&gap_of(corners.first()?)?);
    if gap.free_block().is_some() { at_quantile(stage, &gap) } else { at_crossing(stage, &corners, &gap) }
}

/// The expression on one side of the corner, where the gap has this sign.
fn on_side(context: &Context, e: &Expr, parameter: &Symbol, gap: &Expr, side: i64) -> Option<Expr> {
    let resolved = |corner: &Expr| {
        let ratio = context.sign(&(gap_of(Some(corner).filter(|corner| is_corner(corner, parameter))?)? / gap));
        let sign = side * if ratio.is_positive() { 1 } else { ratio.is_negative().then_some(-1)? };
        match (corner.head(), corner.args()) {
            (Head::Call(Function::Abs), [inner]) => Some(inner * sign),
            (Head::Call(Function::Sign), _) => Some(Expr::int(sign)),
            (Head::Relation(relation), _) => Some(Expr::int(sign).related(*relation, 0)),
            (head, [left, right]) => {
                Some(if (sign > 0) == (*head == Head::Call(Function::Max)) { left } else { right }.clone())
            }
            _ => None,
        }
    };
    Some(e.rewrite(&resolved)).filter(|smooth| !has_corner(smooth, parameter))
}

/// The block and its row's log-likelihood, if no other block holds the parameter.
fn only_sample_with<'a>(stage: &Stage<'a>) -> Option<(&'a Block, Expr)> {
    let rows = stage.problem.likelihood().row_logs.clone();
    let mut holding = stage.problem.model.blocks.iter().zip(rows).filter(|(_, row)| row.has(stage.parameter));
    holding.next().filter(|_| holding.next().is_none())
}

/// Where the maximum must lie, if ℓ is convex between the corners that the observations make.
pub(super) fn place_of_maximum(stage: &Stage) -> Option<Text> {
    let (context, parameter) = (stage.context, stage.parameter);
    let row = &only_sample_with(stage)?.1;
    let gap =
        gap_of(row.find_all(&|part| is_corner(part, parameter)).first()?).filter(|gap| gap.free_block().is_some())?;
    let is_convex = |side: i64| {
        let smooth = on_side(context, row, parameter, &gap, side)?;
        context.sign(&smooth.derivative(parameter).derivative(parameter)).is_nonnegative().then_some(())
    };
    is_convex(-1).and(is_convex(1))?;
    let [root] = &context.all_roots(&gap, parameter)?[..] else { return None };
    if let Some(weight) = median_weight(stage, row, &gap) {
        return Some(text!(
            "The slope of the log-likelihood falls at each value {} by a multiple of {}. So it is largest at the median of those values with those weights, or at the nearer end of the range if that lies outside.",
            Form::row(&root.value),
            Form::row(weight)
        ));
    }
    Some(text!(
        "Between its corners the log-likelihood is convex in {}, so it is largest at one of the values {}, or towards an end of the range.",
        parameter,
        Form::row(&root.value)
    ))
}

/// The w for which a row adds −w·|z − θ| to ℓ, less any factor that all rows share.
fn median_weight(stage: &Stage, row: &Expr, gap: &Expr) -> Option<Expr> {
    let (context, parameter) = (stage.context, stage.parameter);
    let slope = |side: i64| Some(on_side(context, row, parameter, gap, side)?.derivative(parameter));
    let (below, above, rate) = (slope(-1)?, slope(1)?, gap.derivative(parameter));
    let is_tent = !rate.has(parameter) && !above.has(parameter) && context.is_zero(&(&below + &above));
    (is_tent && !stage.is_profile && context.sign(&(&above / &rate)).is_negative()).then_some(())?;
    let weight = context.factor(&above).split_factors(|factor| factor.free_block().is_some()).0;
    let has_plain_corner =
        row.find_all(&|part| is_corner(part, parameter)).iter().all(|corner| corner.as_call(Function::Abs).is_some());
    (has_plain_corner && !weight.has_parameter()).then(|| context.simplify(&weight.abs()))
}

/// ℓ is piecewise linear in g(θ), with a corner at each T(xᵢ).
fn at_quantile(stage: &Stage, gap: &Expr) -> Option<Found> {
    let (context, parameter) = (stage.context, stage.parameter);
    let (block, row) = only_sample_with(stage)?;
    let (statistic, rest) = gap.split_terms(|term| term.free_block().is_some());
    let (statistic, position) =
        if statistic.looks_negative() { (statistic.negated(), rest) } else { (statistic, rest.negated()) };
    (!statistic.has_parameter() && !stage.is_profile && context.monotonicity(&position, parameter).is_some())
        .then_some(())?;
    let (gap, row) = (&statistic - &position, &row);
    let [below, above] = [-1, 1].map(|side| on_side(context, row, parameter, &gap, side));
    let (below, above) = (below?, above?);
    let at_corner = context.solve(&gap, &block.variables.first()?.symbol)?;
    at_corner
        .iter()
        .all(|root| context.is_zero(&(&above - &below).substitute(&block.variables[0].symbol, &root.value)))
        .then_some(())?;
    let [falling, rising] =
        [below, above].map(|side| context.simplify(&(side.derivative(parameter) / position.derivative(parameter))));
    let share = context.simplify(&(&rising / (&rising - &falling)));
    (context.sign(&falling).is_negative()
        && context.sign(&rising).is_positive()
        && rising.free_block().is_none()
        && share.free_block().is_none()
        && !share.has_parameter())
    .then_some(())?;
    let size = &block.sample.size;
    let (quantile, remark) = match share == Expr::ratio(1, 2) {
        true => (
            block.sample.aggregate(Aggregate::Median, &statistic),
            text!(
                "at the median. If {} is even, every value between the two middle observations does equally well.",
                size
            ),
        ),
        false => (
            block.sample.order(&statistic, &(size * &share).apply(Function::Ceil)),
            text!(
                "at that quantile. If {} is whole, every value up to the next observation does equally well.",
                size * &share
            ),
        ),
    };
    let [root] = &context.all_roots(&(&position - &quantile), parameter)?[..] else { return None };
    let count = Symbol::fresh("k", &[stage.objective]);
    let lead = crate::algebra::with_common_factor(&(size * &share - &count));
    let slope = lead * context.factor(&(&rising - &falling)) * position.derivative(parameter);
    let steps = vec![
        Step::show(text!("The log-likelihood is continuous, with a corner wherever {} equals one of the {}. With {} observations below, its slope is", &position, Form::row(&statistic), &count), stage.label(1)).equals(crate::algebra::with_signs_settled(&slope)),
        Step::say(text!("So it rises while {} and falls after that, and is largest {}", count.expr().below(size * &share), remark)),
    ];
    let mut found =
        Found { provisos: root.conditions.clone(), ..Found::proved(Peak::Point(root.value.clone()), steps) };
    for is_lower in [true, false] {
        match (stage.region.end(is_lower), &mut found.peak) {
            (Some(end), Peak::Point(value)) if end.closed => {
                *value = clamped(value.clone(), end.value.clone(), is_lower)
            }
            (Some(end), _) => {
                found.provisos.push(if is_lower { root.value.above(&end.value) } else { root.value.below(&end.value) })
            }
            (None, _) => {}
        }
    }
    Some(found)
}

/// One corner, with the likelihood rising up to it and falling after it.
fn at_crossing(stage: &Stage, corners: &[Expr], gap: &Expr) -> Option<Found> {
    let (context, parameter) = (stage.context, stage.parameter);
    let [corner] = corners else { return None };
    let [root] = &context.all_roots(gap, parameter)?[..] else { return None };
    let rises = context
        .monotonicity(gap, parameter)
        .filter(|_| !matches!(corner.head(), Head::Relation(_) | Head::Call(Function::Sign)))?;
    // The corner's own value is positive, or a distance, so it goes in as a name whose sign is known.
    let name = Symbol::fresh("u", &[stage.objective]);
    let named = context.declaring(
        &name,
        if corner.as_call(Function::Abs).is_some()
            || context.points().iter().all(|point| point.value(corner) > 0.0) && stage.objective.contains(&corner.log())
        {
            Domain::positive()
        } else {
            Domain::default()
        },
    );
    let outer = stage.objective.replace(corner, &name.expr());
    let slope_on = |side: i64| {
        Some(named.sign(
            &(outer.derivative(&name) * on_side(context, corner, parameter, gap, side)?.derivative(parameter)
                + outer.derivative(parameter)),
        ))
    };
    let before = if rises { -1 } else { 1 };
    (slope_on(before)?.is_positive() && slope_on(-before)?.is_negative() && stage.region.is_open()).then_some(())?;
    let step = Step::show(
        text!("The likelihood rises up to the corner of {} and falls after it, so it is largest there.", corner),
        Form::from(gap).equals(0),
    )
    .iff(Form::from(parameter).equals(&root.value));
    let provisos = root.conditions.iter().cloned().chain([stage.region.domain.between_ends(&root.value)]).collect();
    Some(Found { provisos, ..Found::proved(Peak::Point(root.value.clone()), vec![step]) })
}
