//! The mean and covariance of any statistic, by the first method that applies.

use super::linear::{Linear, covariance_form};
use super::statistic::{self, aggregates, is_censored, one_row_block};
use super::{
    Named, Reduction, Worked, append_new, checked, given_extremes, is_finite, proviso, strongest, times,
    with_sizes_that_divide,
};
use super::{basu, polynomial};
use crate::derivation::{Form, Step};
use crate::expr::{Aggregate, Expr};
use crate::probability::expectation;
use crate::probability::model::Model;
use crate::text;

pub fn mean_of(model: &Model, statistic: &Named) -> Option<Worked> {
    (!is_censored(model, &statistic.value)).then_some(())?;
    Some(where_defined(model, first_mean(model, statistic)?, &[&statistic.value]))
}

/// The variance, if the two are the same.
pub fn covariance_of(model: &Model, first: &Named, second: &Named) -> Option<Worked> {
    (!is_censored(model, &first.value) && !is_censored(model, &second.value)).then_some(())?;
    Some(where_defined(model, first_covariance(model, first, second)?, &[&first.value, &second.value]))
}

/// With the sizes that the statistics and the result need.
fn where_defined(model: &Model, mut found: Worked, statistics: &[&Expr]) -> Worked {
    let values = [statistics, &[&found.value]].concat();
    let conditions = with_sizes_that_divide(&model.context, found.conditions.clone(), &values);
    if let Some(last) = found.steps.last_mut().filter(|_| conditions != found.conditions) {
        last.condition = proviso(&conditions);
    }
    Worked { conditions, ..found }
}

/// A function of one named row, from the same function of any row.
fn of_named_row(model: &Model, statistic: &Named) -> Option<Worked> {
    let [(block, row)] = statistic::single_rows([&statistic.value])[..] else { return None };
    let block = Some(&model.blocks[usize::from(block)]).filter(|block| block.covariates.is_empty())?;
    let term = statistic::from_row(block, &statistic.value, row);
    one_row_block(model, &term).filter(|_| statistic.value.free_block().is_none())?;
    let mut found = super::row_mean(model, block, &term)?;
    let step = Step::show("Every observation has the same law.", Form::expectation(&statistic.shown));
    found.steps.push(step.equals(Form::expectation(term)).equals(&found.value).provided(proviso(&found.conditions)));
    Some(found)
}

fn first_mean(model: &Model, statistic: &Named) -> Option<Worked> {
    let (value, shown) = (&statistic.value, || Form::expectation(&statistic.shown));
    if !value.has_data() {
        let step = Step::show("A constant is its own mean.", shown()).equals(value);
        return Some(Worked { value: value.clone(), steps: vec![step], conditions: vec![] });
    }
    if let Some(found) = Linear::of(model, value).and_then(|linear| linear.mean(model, statistic)) {
        return Some(found);
    }
    if let Some(block) = one_row_block(model, value) {
        return expectation::expectation(model, block, value);
    }
    if let Some(found) = of_named_row(model, statistic) {
        return Some(found);
    }
    let reduction = Reduction::of(model, std::slice::from_ref(value));
    let is_law_shorter = |reduction: &&Reduction| !reduction.steps.is_empty();
    if let Some(found) =
        reduction.as_ref().filter(is_law_shorter).and_then(|reduction| linear_mean(model, reduction, shown()))
    {
        return Some(found);
    }
    if let Some(found) = polynomial::mean(model, statistic) {
        return Some(found);
    }
    let Some(reduction) = reduction else {
        return by_symmetry(model, statistic)
            .or_else(|| through_extremes(model, statistic))
            .or_else(|| basu::mean_of_ratio(model, statistic))
            .or_else(|| term_by_term(model, statistic));
    };
    let is_beside_extreme = !statistic::single_rows([value]).is_empty() && reduction.parts.len() > 1;
    if let Some(found) = is_beside_extreme.then(|| through_extremes(model, statistic)).flatten() {
        return Some(found);
    }
    if let Some(event) = reduction.undefined_where() {
        let mut steps = reduction.steps;
        let reason = text!(
            "{} is not defined when {}, which has positive probability, so it has no mean.",
            statistic.random(),
            Form::random(event)
        );
        steps.push(Step::say(reason));
        return Some(Worked { value: Expr::undefined(), steps, conditions: vec![] });
    }
    let through_ratios = || {
        let mut merged = reduction.clone();
        merged.merge_ratios().then(|| merged.mean(shown()))?
    };
    let is_ratio_of_sums =
        reduction.parts.len() > 1 && reduction.values[0].any(&|e| e.base().is_sum() && e.exponent().looks_negative());
    is_ratio_of_sums
        .then(through_ratios)
        .flatten()
        .or_else(|| reduction.mean(shown()))
        .or_else(through_ratios)
        .or_else(|| basu::mean_of_ratio(model, statistic))
        .or_else(|| reduction.unevaluated_mean(shown()))
}

fn first_covariance(model: &Model, first: &Named, second: &Named) -> Option<Worked> {
    let shown = || covariance_form(first, second);
    if !first.value.has_data() || !second.value.has_data() {
        let step = Step::show("A constant does not vary.", shown()).equals(0);
        return Some(Worked { value: Expr::zero(), steps: vec![step], conditions: vec![] });
    }
    let linear = || Linear::of(model, &first.value)?.covariance(&Linear::of(model, &second.value)?, model, shown());
    let standard = || {
        (first.value.has_aggregate() || second.value.has_aggregate()).then_some(())?;
        linear_covariance(model, &Reduction::of(model, &[first.value.clone(), second.value.clone()])?, shown())
    };
    linear().or_else(standard).or_else(|| from_second_moment(model, first, second))
}

fn from_second_moment(model: &Model, first: &Named, second: &Named) -> Option<Worked> {
    let is_variance = first.value == second.value;
    let mean = mean_of(model, first)?;
    let other_mean = if is_variance { mean.clone() } else { mean_of(model, second)? };

    let mut steps = mean.steps.clone();
    append_new(&mut steps, other_mean.steps.clone());
    if !is_finite(&mean.value) || !is_finite(&other_mean.value) {
        steps.push(Step::say(text!("With no finite mean, {} is not defined.", covariance_form(first, second))));
        return Some(Worked { value: Expr::undefined(), steps, conditions: vec![] });
    }
    let value = &first.value * &second.value;
    let is_named = |named: &Named| !matches!(named.shown, Form::Value(_));
    let shown = match (is_named(first) || is_named(second), is_variance) {
        (false, _) => Form::from(&value),
        (true, true) => first.shown.clone().raised(2),
        (true, false) => Form::Product(vec![first.shown.clone(), second.shown.clone()]),
    };
    let product = mean_of(model, &Named { shown: shown.clone(), value })?;
    append_new(&mut steps, product.steps.clone());
    let conditions =
        strongest(&model.context, [mean.conditions, other_mean.conditions, product.conditions.clone()].concat());
    if !is_finite(&product.value) {
        steps.push(
            Step::show("The second moment is not finite.", covariance_form(first, second))
                .equals(&product.value)
                .unasserted(),
        );
        return Some(Worked { value: product.value, steps, conditions });
    }
    let pair = |a: Form, b: Form| if is_variance { a.raised(2) } else { Form::Times(vec![a, b]) };
    let difference = |a: Form, b: Form| Form::Sum(vec![a, b.negative()]);
    let value = model.context.simplify(&(&product.value - &mean.value * &other_mean.value));
    let reason = if is_variance { "Subtract the square of the mean." } else { "Subtract the product of the means." };
    let step = Step::show(reason, covariance_form(first, second))
        .equals(difference(
            Form::expectation(shown),
            pair(Form::expectation(&first.shown), Form::expectation(&second.shown)),
        ))
        .equals(difference(product.value.into(), pair(mean.value.into(), other_mean.value.into())))
        .equals(&value);
    steps.push(checked(&model.context, step, &conditions)?);
    Some(Worked { value, steps, conditions })
}

/// The mean of a linear function of standard variables, from theirs.
fn linear_mean(model: &Model, reduction: &Reduction, shown: Form) -> Option<Worked> {
    let (moments, slopes) = reduction.as_linear()?;
    let at_zero: Vec<_> = reduction.parts.iter().map(|part| (part.law.variable.clone(), Expr::zero())).collect();
    let terms = reduction
        .parts
        .iter()
        .zip(&slopes[0])
        .zip(moments)
        .map(|((part, slope), (mean, _))| (slope.clone(), Form::expectation(&part.meaning), mean));
    combine(
        model,
        reduction,
        Step::show("Use the mean of this law.", shown),
        terms.collect(),
        &reduction.values[0].substitute_all(&at_zero),
    )
}

fn linear_covariance(model: &Model, reduction: &Reduction, shown: Form) -> Option<Worked> {
    let (moments, slopes) = reduction.as_linear()?;
    let weights = slopes[0].iter().zip(&slopes[1]).map(|(a, b)| a * b);
    let terms = reduction
        .parts
        .iter()
        .zip(weights)
        .zip(moments)
        .map(|((part, weight), (_, variance))| (weight, Form::variance(&part.meaning), variance));
    let terms: Vec<_> = terms.filter(|term| !term.0.is_zero()).collect();
    let reason = match terms.len() {
        0 => "Independent variables are uncorrelated.",
        1 => "Use the variance of this law.",
        _ => "The variances of independent variables add.",
    };
    combine(model, reduction, Step::show(reason, shown), terms, &Expr::zero())
}

/// Ends the chain with a sum of terms, each a coefficient times an operator whose value is known.
fn combine(
    model: &Model,
    reduction: &Reduction,
    start: Step,
    terms: Vec<(Expr, Form, Expr)>,
    constant: &Expr,
) -> Option<Worked> {
    let context = &model.context;
    let terms: Vec<_> = terms
        .into_iter()
        .map(|(coefficient, operator, value)| (context.simplify(&coefficient), operator, context.simplify(&value)))
        .collect();
    let constant = context.simplify(constant);
    let value = context.simplify(&(terms.iter().map(|term| &term.0 * &term.2).sum::<Expr>() + &constant));
    let line =
        |forms: Vec<Form>| Form::sum_of(forms.into_iter().chain((!constant.is_zero()).then(|| Form::from(&constant))));
    let mut step = start;
    if terms.len() > 1 || !constant.is_zero() || terms.iter().any(|term| !term.0.is_one()) {
        let product = |term: &(Expr, Form, Expr)| {
            if term.0.is_one() { Form::from(&term.2) } else { Form::Times(vec![(&term.0).into(), (&term.2).into()]) }
        };
        step = step
            .equals(line(terms.iter().map(|term| times(&term.0, term.1.clone())).collect()))
            .equals(line(terms.iter().map(product).collect()));
    }
    let conditions = strongest(context, reduction.conditions.clone());
    let mut steps = reduction.steps.clone();
    steps.push(checked(context, step.equals(&value), &conditions)?);
    Some(Worked { value, steps, conditions })
}

/// E[c Σ g(Xᵢ, X̄)] = c n E[g(X₁, X̄)].
fn by_symmetry(model: &Model, statistic: &Named) -> Option<Worked> {
    let (random, coefficient) = statistic.value.split_factors(Expr::has_data);
    let (aggregate, sample, body) = random.as_aggregate().filter(|(_, _, body)| body.has_aggregate())?;
    let block = &model.blocks[usize::from(sample.block)];
    statistic::single_rows([body]).is_empty().then_some(())?;
    let coefficient = match aggregate {
        Aggregate::Sum => coefficient * sample.size,
        Aggregate::Mean => coefficient,
        _ => return None,
    };
    let term = statistic::at_row(block, body, 1);
    let mut found = super::expectation(model, &term).filter(|found| is_finite(&found.value))?;
    let value = model.context.simplify(&(&coefficient * &found.value));
    let step = Step::show("Every term has the same law.", Form::expectation(&statistic.shown));
    found.steps.push(step.equals(times(&coefficient, Form::expectation(term))).equals(&value));
    Some(Worked { value, ..found })
}

/// The mean given the extremes, and then over them.
fn through_extremes(model: &Model, statistic: &Named) -> Option<Worked> {
    let is_extreme = |atom: &Expr| matches!(atom.as_aggregate(), Some((Aggregate::Min | Aggregate::Max, ..)));
    let gathered = statistic::gathered(&model.context, &statistic.value);
    let extremes: Vec<Expr> = aggregates(&[gathered]).into_iter().filter(is_extreme).collect();
    let inner = given_extremes(model, statistic, &extremes).filter(|inner| inner.value != statistic.value)?;
    let mut outer = Reduction::of(model, &[inner.value])?.mean(Form::expectation(&statistic.shown))?;
    outer.steps.splice(0..0, inner.steps);
    Some(Worked {
        conditions: strongest(&model.context, [inner.conditions, outer.conditions.clone()].concat()),
        ..outer
    })
}

fn term_by_term(model: &Model, statistic: &Named) -> Option<Worked> {
    let (random, coefficient) = statistic.value.split_factors(Expr::has_data);
    let terms = Some(random.terms()).filter(|terms| terms.len() > 1)?;
    let (mut steps, mut conditions, mut means) = (Vec::new(), Vec::new(), Vec::new());
    for term in terms {
        let found = super::expectation(model, term).filter(|found| is_finite(&found.value))?;
        append_new(&mut steps, found.steps.into_iter().filter(|_| term.has_data()));
        conditions.extend(found.conditions);
        means.push(found.value);
    }
    let (value, conditions) =
        (model.context.simplify(&(&coefficient * Expr::add_all(means.clone()))), strongest(&model.context, conditions));
    let step = Step::show("The mean is linear.", Form::expectation(&statistic.shown))
        .equals(times(&coefficient, Form::sum_of(means)));
    steps.push(checked(&model.context, step.equals(&value), &conditions)?);
    Some(Worked { value, steps, conditions })
}
