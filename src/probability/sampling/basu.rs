//! The mean of a ratio that is free of location and scale, which by Basu's theorem is independent of its denominator.

use super::law::{Law, Standard};
use super::statistic::is_function_of;
use super::{Named, Worked, append_new, checked, is_closed, strongest};
use crate::algebra::Context;
use crate::derivation::{Form, Step, Text};
use crate::expr::{Aggregate, Expr, Function, Head, Symbol};
use crate::probability::model::Model;
use crate::text;

pub fn mean_of_ratio(model: &Model, statistic: &Named) -> Option<Worked> {
    let (context, ratio) = (&model.context, &statistic.value);
    let (below, above) = ratio.split_factors(|factor| factor.has_data() && factor.exponent().looks_negative());
    let below = Some(below.recip()).filter(|below| below.has_data() && context.sign(below).is_nonnegative())?;
    (ratio.free_block().is_none() && degree(ratio)?.is_zero()).then_some(())?;
    let (complete, family) = complete_statistics(model, ratio)?;
    is_function_of(context, &below, &complete).then_some(())?;
    let mean = |part: &Expr| super::expectation(model, part).filter(|mean| is_closed(&mean.value));
    let (top, bottom) = (mean(&above)?, mean(&below)?);
    let value = Some(context.simplify(&(&top.value / &bottom.value))).filter(is_closed)?;
    let mut steps = top.steps;
    append_new(&mut steps, bottom.steps);
    let conditions = strongest(context, [top.conditions, bottom.conditions].concat());
    let reason = text!(
        "The ratio does not depend on the {}, for which {} is complete and sufficient. By Basu's theorem it is independent of its denominator, so the means divide.",
        Text::from(family),
        Form::random(Form::tuple(&complete))
    );
    let step = Step::show(reason, Form::expectation(&statistic.shown))
        .equals(Form::expectation(above).divided_by(Form::expectation(below)))
        .equals(Form::from(top.value).divided_by(bottom.value))
        .equals(&value);
    steps.push(checked(context, step, &conditions)?);
    Some(Worked { value, steps, conditions })
}

/// For the family that the law's own changes of scale make, or of location too if the ratio is free of that.
fn complete_statistics(model: &Model, ratio: &Expr) -> Option<(Vec<Expr>, &'static str)> {
    let (block, variable) = model.iid().filter(|(block, _)| !block.is_once())?;
    let law = Law::of_row(&model.context, block)?.named.filter(|law| law.shift.is_zero())?;
    let (sample, x) = (&block.sample, variable.symbol.expr());
    match law.standard {
        Standard::Gamma { .. } => Some((vec![sample.sum(&x)], "scale")),
        Standard::Beta { b, .. } if b.is_one() => Some((vec![sample.max(&x)], "scale")),
        Standard::Normal { .. } if ignores_shifts(&model.context, ratio) => {
            Some((vec![sample.sum(&x), sample.sum(&x.pow(2))], "location or the scale"))
        }
        Standard::Normal { mean, .. } if mean.is_zero() => Some((vec![sample.sum(&x.pow(2))], "scale")),
        _ => None,
    }
}

/// The power of c by which the value changes when all the data are multiplied by c > 0.
fn degree(e: &Expr) -> Option<Expr> {
    let shared = |parts: &[Expr]| {
        let degrees: Vec<Expr> = parts.iter().map(degree).collect::<Option<_>>()?;
        degrees.iter().all(|each| *each == degrees[0]).then(|| degrees[0].clone())
    };
    match (e.head(), e.args()) {
        _ if !e.has_data() => Some(Expr::zero()),
        (Head::Symbol(_), _) => Some(Expr::one()),
        (Head::Mul, factors) => factors.iter().map(degree).sum(),
        (Head::Pow, [base, exponent]) if !exponent.has_data() => Some(degree(base)? * exponent),
        (Head::Add | Head::Call(Function::Abs | Function::Min | Function::Max), parts) => shared(parts),
        (Head::Over(Aggregate::Product, _), [body, size]) => Some(degree(body)? * size),
        (Head::Over(..), [body, ..]) => degree(body),
        _ => None,
    }
}

fn ignores_shifts(context: &Context, value: &Expr) -> bool {
    let shift = Symbol::dummy("#shift").expr();
    let moved = value.rewrite(&|e| {
        let is_order = |(aggregate, _, body): (Aggregate, _, &Expr)| {
            !matches!(aggregate, Aggregate::Sum | Aggregate::Product) && body.as_symbol().is_some()
        };
        (e.has_data() && (e.as_symbol().is_some() || e.as_aggregate().is_some_and(is_order))).then(|| e + &shift)
    });
    context.are_equal(&moved, value)
}
