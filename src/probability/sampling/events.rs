//! Probabilities and quantiles of statistics.

use super::law::Law;
use super::statistic::one_row_block;
use super::{Distribution, Part, Reduction, Worked, proviso, strongest, undecided};
use crate::algebra::Context;
use crate::derivation::{Form, Link, Step};
use crate::expr::{Bound, Domain, Expr, Function, Head, Relation};
use crate::probability::expectation;
use crate::probability::model::Model;
use crate::text;

/// Up to this many masses are added one by one.
const MAX_MASSES: usize = 12;

pub fn probability(model: &Model, event: &Expr) -> Option<Worked> {
    if let Some(block) = one_row_block(model, event) {
        return expectation::probability(model, block, event);
    }
    let shown = || Form::probability(event);
    if let Some(holds) = model.context.decide(event) {
        let value = Expr::int(holds.into());
        let reason = if holds { "This always holds." } else { "This never holds." };
        return Some(Worked { steps: vec![Step::show(reason, shown()).equals(&value)], value, conditions: vec![] });
    }
    let Some(mut reduction) = Reduction::of(model, std::slice::from_ref(event)) else {
        return super::expectation(model, &event.indicator());
    };
    let mut merged = reduction.clone();
    merged.merge_ratios();
    let of_one_side = || through_one_law(model, &reduction_to_its_side(model, event)?, shown());
    through_one_law(model, &merged, shown()).or_else(|| (!reduction.are_independent()).then(of_one_side)?).or_else(
        || {
            reduction.values[0] = reduction.values[0].indicator();
            reduction.mean(shown()).or_else(|| reduction.unevaluated_mean(shown()))
        },
    )
}

/// An inequality in one variable, which is all that it holds of the data.
fn reduction_to_its_side<'a>(model: &'a Model, event: &Expr) -> Option<Reduction<'a>> {
    let (left, relation, right) = event.as_relation()?;
    let (statistic, bound) = (left - right).split_terms(Expr::has_data);
    let found = Distribution::of(model, &(&statistic).into())?;
    let part = Part { meaning: statistic, law: found.law? };
    let event = part.variable().related(relation, -bound);
    Some(Reduction::to_one_part(model, part, event, found.steps, found.conditions))
}

fn through_one_law(model: &Model, reduction: &Reduction, shown: Form) -> Option<Worked> {
    let [part] = reduction.parts.as_slice() else { return None };
    let (context, event, law) = (reduction.context(), &reduction.values[0], &part.law);
    let of = |event: &Expr| {
        let range = range_of(&context, law, event)?;
        let inside = Expr::and(undecided(&context, &range.between_ends(&part.meaning)));
        Some((Form::probability(inside), mass_of(&context, law, &range)?))
    };
    let (restated, value) = of(event).or_else(|| {
        let (restated, value) = of(&event.complement())?;
        Some((Form::Sum(vec![1.into(), restated.negative()]), Expr::one() - value))
    })?;
    let (value, conditions) = (context.simplify(&value), strongest(&model.context, reduction.conditions.clone()));
    let mut steps = reduction.steps.clone();
    steps.push(
        Step::show("Read the probability from this law.", shown)
            .equals(restated)
            .equals(&value)
            .provided(proviso(&conditions)),
    );
    Some(Worked { value, steps, conditions })
}

/// The interval of real values on which the event holds, within the law's ends.
fn range_of(context: &Context, law: &Law, event: &Expr) -> Option<Domain> {
    let is_linear = |side: &Expr| {
        side.as_relation().is_some_and(|(left, _, right)| !(left - right).derivative(&law.variable).has(&law.variable))
    };
    let hull = match event.conjuncts().iter().all(is_linear) {
        true => Domain::default(),
        false => Domain::interval(law.domain.lower.clone(), law.domain.upper.clone()),
    };
    context.declaring(&law.variable, hull).solve_condition(event, &law.variable)
}

fn mass_of(context: &Context, law: &Law, range: &Domain) -> Option<Expr> {
    if let Some(members) = &law.domain.listed {
        return Some(
            members.iter().map(|member| law.density_at(member) * range.between_ends(member).indicator()).sum(),
        );
    }
    // The greatest value that is left out below, and the greatest that is taken in.
    let edge = |bound: &Bound, is_taken: bool| match (law.domain.whole, context.facts().is_whole(&bound.value)) {
        (false, _) => bound.value.clone(),
        (true, true) => &bound.value - i64::from(!is_taken),
        (true, false) if is_taken => bound.value.apply(Function::Floor),
        (true, false) => bound.value.apply(Function::Ceil) - 1,
    };
    let below_all = law.below_all();
    let edges = [
        range.lower.as_ref().map_or(below_all.clone(), |bound| edge(bound, !bound.closed)),
        range.upper.as_ref().map_or(law.domain.to(), |bound| edge(bound, bound.closed)),
    ];
    let [from, to] = edges.each_ref().map(|edge| match *edge == below_all || *edge == law.domain.to() {
        true => edge.clone(),
        false => law.clamped(context, edge),
    });
    if law.domain.whole && !from.is_infinite() && law.known_cdf.is_none() {
        let masses = |from: Expr, to: &Expr| {
            let members =
                Domain::whole_numbers(from + 1, to).members().filter(|members| members.len() <= MAX_MASSES)?;
            Some(members.iter().map(|member| law.density_at(member)).sum::<Expr>())
        };
        let single = range
            .lower
            .as_ref()
            .filter(|lower| range.upper.as_ref() == Some(lower) && context.facts().is_whole(&lower.value));
        if let Some(point) = single {
            let inside = Expr::and(undecided(context, &law.domain.between_ends(&point.value)));
            return Some(Expr::cases([(law.density_at(&point.value), inside)]));
        }
        let complement =
            || masses(below_all.clone(), &from).filter(|_| to == law.domain.to()).map(|mass| Expr::one() - mass);
        if let Some(mass) = masses(from.clone(), &to).or_else(complement) {
            return Some(mass);
        }
    }
    let cdf = law.cdf(context)?;
    let at = |edge: &Expr, clamped: &Expr| match clamped {
        _ if *clamped == below_all => Expr::zero(),
        _ if *clamped == law.domain.to() => Expr::one(),
        // A formula for counts may have no value at the ends.
        _ if law.domain.whole => {
            let beyond = [(0, edge.below(law.domain.from())), (1, edge.at_least(law.domain.to()))];
            let beyond = beyond.map(|(total, condition)| (Expr::int(total), context.decided(&condition)));
            Expr::cases(beyond.into_iter().chain([(cdf.substitute(&law.variable, edge), Expr::boolean(true))]))
        }
        _ => cdf.substitute(&law.variable, clamped),
    };
    let mass = match (at(&edges[1], &to), at(&edges[0], &from)) {
        (all, below) if all.is_one() && law.domain.whole && *below.head() == Head::Cases => {
            Expr::cases(below.args().chunks(2).map(|case| (&all - &case[0], case[1].clone())))
        }
        (up_to, below) => up_to - below,
    };
    let is_ordered = range.ends().count() < 2 || context.decide(&range.from().at_most(range.to())) == Some(true);
    Some(if is_ordered { mass } else { Expr::call(Function::Max, vec![Expr::zero(), mass]) })
}

pub fn quantile(model: &Model, statistic: &Expr, level: &Expr) -> Option<Worked> {
    if let Some(block) =
        one_row_block(model, statistic).filter(|block| block.variables.len() == 1 && statistic.as_symbol().is_some())
    {
        return expectation::quantile(model, block, level);
    }
    let Distribution { law, mut steps, conditions, .. } = Distribution::of(model, &statistic.into())?;
    let value = law?.quantile(&model.context, level)?;
    let below = Form::from(statistic).linked(Link::Is(Relation::LessEqual), Form::label("q"));
    let reason = text!("Solve {} for {}.", Form::probability(below).equals(level), Form::label("q"));
    steps.push(Step::show(reason, Form::label("q")).equals(&value));
    Some(Worked { value, steps, conditions })
}
