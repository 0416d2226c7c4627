//! A maximum likelihood estimator with no formula, which has only its large-sample theory.

use super::exact::worded;
use super::{Estimator, Named, is_closed};
use crate::derivation::{Form, Link, Report, Step, Value};
use crate::expr::{Expr, Function, Symbol};
use crate::inference::Problem;
use crate::probability::model::Block;
use crate::probability::sampling::{self, statistic::total_over};
use crate::text;

/// The first-order bias needs the mean of every third derivative.
const MOST_PARAMETERS: usize = 2;
const EFFORT: usize = 300_000;

/// The statistic's value is not used.
pub fn implicit_estimator(problem: &Problem, Estimator { statistic, target }: &Estimator) -> Report {
    let title = text!("The estimator {}", statistic.random());
    let opening = text!("{} has no closed form, so no exact moment was found.", statistic.random());
    let Some(bound) = problem.bound_for(&target.value) else {
        return Report::not_found(title, vec![], opening);
    };
    let reason = "In a large sample it is nearly normal, with the Cramér–Rao bound for its variance. So it is asymptotically efficient.";
    let law = Form::words("N").at([target.shown.clone(), (&bound).into()]);
    let mut steps =
        vec![Step::say(opening), Step::show(reason, statistic.random()).link(Link::Approximately, law).answer()];
    let bias = problem.context().budget().within(EFFORT, || first_order_bias(problem, target));
    steps.extend(bias.iter().map(|bias| {
        let reason = "Expanding the score to second order gives the bias to first order. This is an approximation.";
        Step::show(reason, worded("bias", statistic)).link(Link::Approximately, bias).answer()
    }));
    let first_order = Value::object([("bias", bias.into()), ("variance", (&bound).into())]);
    let unknown = ["mean", "bias", "variance", "mse", "efficient"].map(|field| (field, Value::Null));
    let known = [("crlb", bound.into()), ("first_order", first_order)];
    Report::new(title, steps, Value::object(unknown.into_iter().chain(known)))
}

/// With K the inverse of I, the bias of θₐ is Σ Kₐᵣ Kₛₜ (−∂Iᵣₛ/∂θₜ − E[ℓᵣₛₜ]/2); the target's curvature adds to it.
fn first_order_bias(problem: &Problem, target: &Named) -> Option<Expr> {
    let (model, context, information) = (&problem.model, problem.context(), problem.information());
    let (parameters, matrix) = (&model.parameters, information.expected.as_ref().ok()?);
    let logs = &problem.likelihood().row_logs;
    let has_kink = |e: &Expr| e.has_parameter() && e.as_call(Function::Abs).is_some();
    (parameters.len() <= MOST_PARAMETERS && !logs.iter().any(|log| log.any(&has_kink))).then_some(())?;
    let inverse = context.inverse(matrix)?;
    let third = |by: [&Symbol; 3]| -> Option<Expr> {
        let of_block = |(block, log): (&Block, &Expr)| {
            let derivative = context.simplify(&by.iter().fold(log.clone(), |e, symbol| e.derivative(symbol)));
            let mean = sampling::row_mean(model, block, &derivative)?;
            (is_closed(&mean.value) && mean.conditions.is_empty())
                .then(|| total_over(context, &block.sample, &mean.value))
        };
        model.blocks.iter().zip(logs).map(of_block).sum()
    };
    let (all, mut bias) = (|| parameters.iter().enumerate(), Expr::zero());
    for ((s, second), (t, last)) in all().flat_map(|first| all().map(move |other| (first, other))) {
        let mut term = target.value.derivative(second).derivative(last) / 2;
        for (r, first) in all() {
            let weight: Expr = all().map(|(a, parameter)| target.value.derivative(parameter) * &inverse[a][r]).sum();
            term = term - weight * (matrix[r][s].derivative(last) + third([first, second, last])? / 2);
        }
        bias = bias + term * &inverse[s][t];
    }
    Some(context.simplify(&bias))
}
