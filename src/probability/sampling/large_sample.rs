//! What a statistic does in a large sample: the delta method for means and medians, and the limit law of extremes.

use super::law::{Law, Standard};
use super::statistic::{self, aggregates, as_sum, replaced, single_rows, total_over};
use super::strongest;
use crate::algebra::{Context, Side};
use crate::derivation::Form;
use crate::expr::{Aggregate, Domain, Expr, Function, Head, Relation, Role, Symbol};
use crate::probability::expectation;
use crate::probability::model::{Block, Model};

pub struct LargeSample {
    /// The one size that grows. With none, the results are approximations at the given sizes and covariates.
    pub size: Option<Symbol>,
    /// The limit in probability.
    pub centre: Expr,
    /// The mean less the centre, to first order.
    pub drift: Option<Expr>,
    pub shape: Shape,
    /// Whether it is linear in sample means, so that the central limit theorem applies as it stands.
    pub is_linear: bool,
    /// Each mean, median or extreme that the statistic is built from, with its limit.
    pub limits: Vec<(Expr, Expr)>,
    /// Where the statistic tends to the centre.
    pub converges_for: Vec<Expr>,
    /// Where the shape and the drift hold.
    pub conditions: Vec<Expr>,
}

pub enum Shape {
    /// The variance is that of the statistic, to first order. The working has the slopes times the covariances.
    Normal {
        variance: Expr,
        working: Form,
    },
    /// `size^power (T − centre)` tends to `offset + Σ weight · W^power`, for independent standard exponential W.
    Extreme {
        power: Expr,
        offset: Expr,
        weights: Vec<Expr>,
    },
    Unknown,
}

/// A mean, median or extreme, which the statistic holds as `stand_in`.
struct Ingredient<'a> {
    block: &'a Block,
    shown: Expr,
    stand_in: Symbol,
    limit: Expr,
    kind: Kind,
}

enum Kind {
    /// It differs from its limit as the sum of this function over the rows, over `count`, does from its own mean.
    Average { influence: Expr, count: Expr },
    /// The probability within d of the end is about `mass · d^order`.
    End { inward: i64, mass: Expr, order: Expr },
    /// An extreme of counts, which is soon equal to its limit.
    Reached,
}

impl LargeSample {
    pub fn of(model: &Model, statistic: &Expr) -> Option<Self> {
        let context = &model.context;
        let value = [statistic::gathered(context, statistic)];
        let once = statistic::find_in(&value, &|e| {
            e.as_symbol().is_some_and(|symbol| matches!(symbol.role(), Role::Datum { .. }))
        });
        if value[0].free_block().is_some()
            || statistic::is_censored(model, statistic)
            || single_rows(&value).iter().any(|row| !model.blocks[usize::from(row.0)].is_once())
        {
            return None;
        }
        let (mut ingredients, mut pairs, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
        for (index, atom) in aggregates(&value).into_iter().chain(once).enumerate() {
            let ingredient = Ingredient::of(model, &atom, Symbol::dummy(&format!("#m{index}")), &mut conditions)?;
            pairs.push((atom.clone(), ingredient.stand_in.expr() * context.simplify(&(&atom / &ingredient.shown))));
            ingredients.push(ingredient);
        }
        let function = replaced(&value[0], &pairs);
        let size = growing_size(&ingredients)?;
        let limits: Vec<_> = ingredients.iter().map(|each| (each.stand_in.clone(), each.limit.clone())).collect();
        let in_the_limit = |e: &Expr| {
            let limit = match &size {
                Some(size) if e.has(size) => context.limit(e, size, &Expr::infinity(), Side::Below)?,
                _ => e.clone(),
            };
            Some(context.simplify(&limit)).filter(|limit| !limit.any(&|e| e.is_infinite() || e.is_fault()))
        };
        let at_limits = |e: &Expr| in_the_limit(&context.simplify(&e.substitute_all(&limits)));
        let centre = at_limits(&function)?;
        if size.as_ref().is_some_and(|size| !settles(context, &function, &limits, size)) {
            return None;
        }
        let is_missed = |gap: &Expr| Some(at_limits(gap)?.related(Relation::NotEqual, 0));
        if !ingredients.iter().all(|each| matches!(each.kind, Kind::Reached)) {
            conditions.extend(gaps(&function, &jump).iter().map(is_missed).collect::<Option<Vec<_>>>()?);
        }
        if conditions.iter().any(|condition| context.decide(condition) == Some(false)) {
            return None;
        }
        let converges_for = strongest(context, conditions.clone());
        conditions.extend(gaps(&function, &kink).iter().filter_map(is_missed));
        let slopes: Vec<Expr> = ingredients.iter().map(|each| function.derivative(&each.stand_in)).collect();
        let gradient = slopes.iter().map(at_limits).collect::<Option<Vec<_>>>()?;
        let stand_ins: Vec<Symbol> = limits.iter().map(|pair| pair.0.clone()).collect();
        let gap = context.simplify(&(function.substitute_all(&limits) - &centre));
        let scaled_gap = |power: &Expr| match &size {
            Some(size) => in_the_limit(&(&gap * size.expr().pow(power))),
            None => Some(Expr::zero()),
        };
        let mut found = Self {
            centre: centre.clone(),
            drift: None,
            shape: Shape::Unknown,
            is_linear: !slopes.iter().any(|slope| slope.has_any(&stand_ins))
                && ingredients.iter().all(Ingredient::is_mean),
            limits: ingredients.iter().map(|each| (each.shown.clone(), each.limit.clone())).collect(),
            converges_for,
            conditions: Vec::new(),
            size: size.clone(),
        };
        if !ingredients.iter().any(|each| matches!(each.kind, Kind::Average { .. })) {
            found.shape = extreme_shape(context, &ingredients, &gradient, scaled_gap)
                .filter(|_| size.is_some())
                .unwrap_or(Shape::Unknown);
        } else if let Some(covariances) = covariances(model, &ingredients, &mut conditions) {
            let paired = |weight: &dyn Fn(usize, usize) -> Option<Expr>| {
                let terms = covariances
                    .iter()
                    .map(|(i, j, covariance)| Some(weight(*i, *j)? * covariance * if i == j { 1 } else { 2 }));
                terms.sum::<Option<Expr>>().map(|total| context.simplify(&total))
            };
            let variance = paired(&|i, j| Some(&gradient[i] * &gradient[j]))?;
            if !variance.is_zero() && scaled_gap(&Expr::ratio(1, 2)).is_some_and(|offset| offset.is_zero()) {
                found.shape = Shape::Normal { variance, working: delta_form(&gradient, &covariances) };
            }
            if ingredients.iter().all(Ingredient::is_mean) {
                let curvature = paired(&|i, j| Some(at_limits(&slopes[i].derivative(&stand_ins[j]))? / 2));
                let offset =
                    scaled_gap(&Expr::one()).map(|offset| size.as_ref().map_or(Expr::zero(), |size| offset / size));
                found.drift = curvature.zip(offset).map(|(curvature, offset)| context.simplify(&(curvature + offset)));
            }
        }
        if conditions.iter().any(|condition| condition.truth() == Some(false)) {
            (found.shape, found.drift, conditions) = (Shape::Unknown, None, Vec::new());
        }
        Some(Self { conditions: strongest(context, conditions), ..found })
    }
}

/// Whether the function of the stand-ins has a limit as the size grows. That of nx̄² has none, so its value at the
/// limit of x̄ says nothing.
fn settles(context: &Context, function: &Expr, limits: &[(Symbol, Expr)], size: &Symbol) -> bool {
    if !function.has(size) {
        return true;
    }
    let mut facts = context.facts().clone();
    limits.iter().for_each(|(stand_in, _)| facts.declare(stand_in, Domain::positive()));
    let limit = Context::new(facts, context.budget()).limit(function, size, &Expr::infinity(), Side::Below);
    limit.is_some_and(|limit| !limit.any(&|e| !super::is_finite(e)))
}

/// What the rule gives for each part of the function.
fn gaps(function: &Expr, rule: &dyn Fn(&Expr) -> Option<Expr>) -> Vec<Expr> {
    rule(function).into_iter().chain(function.args().iter().flat_map(|arg| gaps(arg, rule))).collect()
}

/// The expression at whose zeros this part jumps.
fn jump(part: &Expr) -> Option<Expr> {
    match (part.head(), part.args()) {
        (Head::Call(Function::Sign), [inner]) => Some(inner.clone()),
        (Head::Call(Function::Floor | Function::Ceil), [inner]) => Some(inner - inner.apply(Function::Floor)),
        _ => part.as_relation().map(|(left, _, right)| left - right),
    }
}

/// The expression at whose zeros this part is continuous but has no derivative.
fn kink(part: &Expr) -> Option<Expr> {
    match (part.head(), part.args()) {
        (Head::Call(Function::Abs), [inner]) => Some(inner.clone()),
        (Head::Call(Function::Min | Function::Max), [a, b]) => Some(a - b),
        _ => None,
    }
}

/// The symbol that every ingredient has for its size, if there are no covariates. The outer `None` is for no ingredients.
fn growing_size(ingredients: &[Ingredient]) -> Option<Option<Symbol>> {
    let size = |each: &Ingredient| match &each.kind {
        Kind::Average { count, .. } => count.clone(),
        _ => each.block.sample.size.clone(),
    };
    let first = size(ingredients.first()?);
    let is_shared = ingredients.iter().all(|each| size(each) == first && each.block.covariates.is_empty());
    Some(first.as_symbol().filter(|_| is_shared).cloned())
}

impl<'a> Ingredient<'a> {
    fn of(model: &'a Model, atom: &Expr, stand_in: Symbol, conditions: &mut Vec<Expr>) -> Option<Self> {
        let context = &model.context;
        let mut average = |block: &'a Block, body: &Expr, count: Expr| {
            let (term, weight) = body.split_factors(Expr::has_data);
            let mean = super::bare_row_mean(model, block, &term).filter(|mean| super::is_finite(&mean.value))?;
            conditions.extend(mean.conditions);
            let limit = context.simplify(&(total_over(context, &block.sample, &(weight * mean.value)) / &count));
            Some(Self {
                block,
                shown: atom / &count,
                stand_in: stand_in.clone(),
                limit,
                kind: Kind::Average { influence: body.clone(), count },
            })
        };
        let Some((aggregate, sample, body)) = atom.as_aggregate() else {
            // One binomial count is a sum over its trials.
            let block = statistic::one_row_block(model, atom)?;
            let Standard::Binomial { trials, .. } = Law::of_row(context, block)?.as_standard()?.clone() else {
                return None;
            };
            return average(block, atom, trials);
        };
        let block = &model.blocks[usize::from(sample.block)];
        if aggregate == Aggregate::Sum {
            return average(block, as_sum(atom)?.1, sample.size);
        }
        let law = Law::of_row(context, block)
            .filter(|_| block.covariates.is_empty() && !body.has_aggregate())?
            .transformed(context, body, &stand_in)?;
        let (limit, kind) = match aggregate {
            Aggregate::Median if *body == block.variables[0].symbol.expr() => {
                let median = Some(expectation::quantile(model, block, &Expr::ratio(1, 2))?.value)
                    .filter(|_| !law.domain.is_discrete())?;
                let height = Some(context.simplify(&law.density_at(&median)))
                    .filter(|height| context.sign(height).is_positive())?;
                let influence = body.above(&median).indicator() / height;
                (median, Kind::Average { influence, count: sample.size })
            }
            Aggregate::Min => (law.domain.lower.clone()?.value, near_end(context, &law, 1)?),
            Aggregate::Max => (law.domain.upper.clone()?.value, near_end(context, &law, -1)?),
            _ => return None,
        };
        Some(Self { block, shown: atom.clone(), stand_in, limit, kind })
    }

    fn is_mean(&self) -> bool {
        matches!(self.kind, Kind::Average { .. })
            && self.shown.factors().iter().all(|factor| factor.as_aggregate().is_none() || as_sum(factor).is_some())
    }
}

fn near_end(context: &Context, law: &Law, inward: i64) -> Option<Kind> {
    if law.domain.is_discrete() {
        return Some(Kind::Reached);
    }
    let (end, side) = if inward > 0 { (law.domain.from(), Side::Above) } else { (law.domain.to(), Side::Below) };
    let context = context.declaring(&law.variable, law.domain.clone());
    let at_end = |e: &Expr| {
        let limit = context.limit(&context.simplify(e), &law.variable, &end, side)?;
        Some(context.simplify(&limit)).filter(super::is_finite)
    };
    let gap = law.variable.expr() - &end;
    let order = context.simplify(&(at_end(&(context.log_of(&law.density).derivative(&law.variable) * &gap))? + 1));
    let mass = at_end(&(&law.density / (gap.distribute(&inward.into()).pow(&order - 1) * &order)))
        .filter(|mass| !mass.is_zero())?;
    Some(Kind::End { inward, mass, order })
}

/// The covariance of each pair of averages in one block. `None` unless every extreme converges faster than they do.
fn covariances(
    model: &Model,
    ingredients: &[Ingredient],
    conditions: &mut Vec<Expr>,
) -> Option<Vec<(usize, usize, Expr)>> {
    let context = &model.context;
    let mut found = Vec::new();
    for (i, first) in ingredients.iter().enumerate() {
        let (influence, count) = match &first.kind {
            Kind::Average { influence, count } => (influence, count),
            Kind::End { order, .. } if context.decide(&order.below(2)) != Some(true) => return None,
            _ => continue,
        };
        for (j, second) in
            ingredients.iter().enumerate().skip(i).filter(|(_, second)| second.block.sample == first.block.sample)
        {
            let Kind::Average { influence: other, .. } = &second.kind else { continue };
            let [(term, weight), (other, other_weight)] = [influence, other].map(|e| e.split_factors(Expr::has_data));
            let mut mean = |function: &Expr| {
                let found = super::bare_row_mean(model, first.block, function)?;
                conditions.extend(found.conditions);
                Some(found.value).filter(super::is_finite)
            };
            let row = context.simplify(&(mean(&(&term * &other))? - mean(&term)? * mean(&other)?));
            let total = total_over(context, &first.block.sample, &(weight * other_weight * row));
            found.push((i, j, context.simplify(&(total / count.pow(2)))));
        }
    }
    Some(found)
}

fn extreme_shape(
    context: &Context,
    ingredients: &[Ingredient],
    gradient: &[Expr],
    scaled_gap: impl Fn(&Expr) -> Option<Expr>,
) -> Option<Shape> {
    let Kind::End { order: shared, .. } = &ingredients.first()?.kind else { return None };
    // Extremes of two functions of one row may fall on the same observation.
    fn column<'e>(each: &'e Ingredient) -> (u8, &'e Expr) {
        (each.block.sample.block, &each.shown.args()[0])
    }
    let are_apart = |(block, body)| ingredients.iter().map(column).all(|other| other.0 != block || other.1 == body);
    ingredients.iter().map(column).all(are_apart).then_some(())?;
    let power = context.simplify(&shared.recip());
    let weight = |(each, slope): (&Ingredient, &Expr)| match &each.kind {
        Kind::End { inward, mass, order } if order == shared && !slope.is_zero() => {
            Some(context.simplify(&(slope * *inward / mass.pow(&power))))
        }
        _ => None,
    };
    let weights = ingredients.iter().zip(gradient).map(weight).collect::<Option<_>>()?;
    Some(Shape::Extreme { offset: scaled_gap(&power)?, power, weights })
}

fn delta_form(gradient: &[Expr], covariances: &[(usize, usize, Expr)]) -> Form {
    let counts = |(i, j, covariance): &&(usize, usize, Expr)| !(&gradient[*i] * &gradient[*j] * covariance).is_zero();
    Form::sum_of(covariances.iter().filter(counts).map(|(i, j, covariance)| match (i == j, gradient[*i].is_one()) {
        (true, true) => covariance.into(),
        (true, false) => Form::Times(vec![Form::from(&gradient[*i]).raised(2), covariance.into()]),
        _ => Form::Times(vec![2.into(), (&gradient[*i]).into(), (&gradient[*j]).into(), covariance.into()]),
    }))
}
