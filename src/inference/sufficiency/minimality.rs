//! Why nothing smaller is sufficient: two samples have proportional likelihoods only if they share the statistic.

use super::rank::are_independent;
use super::wording::{Finding, parameters};
use crate::algebra::Context;
use crate::derivation::{Form, Text};
use crate::expr::{Expr, Function, Head, Symbol};
use crate::inference::Problem;
use crate::probability::family::{Edge, infimum};
use crate::text;

/// For the statistics of the exponent and of the edges.
pub fn of_statistics(problem: &Problem, edges: &[Edge]) -> Finding {
    let (model, family) = (&problem.model, problem.family());
    let naturals: Vec<Expr> = family.whole.terms.iter().map(|term| term.natural.clone()).collect();
    if !edges.iter().all(|edge| edge.is_sharp) || !are_independent(model, &naturals) {
        return Finding::default();
    }
    let of_edges = (!edges.is_empty()).then(|| {
        text!("they are positive for the same values of {}, which fixes {}", parameters(model), {
            Text::listing(edges.iter().map(|edge| &edge.statistic))
        })
    });
    let of_terms = match naturals.len() {
        0 => None,
        1 => Some(text!("they share {}, because {} is not constant", &family.whole.terms[0].statistic, eta())),
        _ => Some(text!("they share every sum in the exponent, because no combination of the {} is constant", {
            Form::subscripted("eta", "j")
        })),
    };
    let needs = match (of_edges, of_terms) {
        (Some(edges), Some(terms)) => text!("{}, and {}", edges, terms),
        (edges, terms) => edges.or(terms).unwrap_or_default(),
    };
    let reason = text!("The likelihoods of two samples are proportional only if {}. So {} is minimal.", needs, {
        Form::label("T")
    });
    Finding::because(true, reason)
}

fn eta() -> Form {
    Form::label("eta")
}

/// The sample can be read back, up to its order, from the shape of the likelihood.
pub fn of_order_statistics(problem: &Problem) -> Option<Text> {
    let (block, variable) = problem.model.iid()?;
    let (context, x) = (problem.context(), &variable.symbol);
    let rest = &problem.family().rows[0].rest;
    let is_mixed = |e: &Expr| e.has_parameter() && e.has_data();
    let kernels =
        rest.find_all(&|e| is_mixed(e) && !matches!(e.head(), Head::Add | Head::Mul) && e.exponent() != Expr::int(-1));
    let [kernel] = kernels.as_slice() else { return None };
    if !problem.model.parameters.iter().all(|parameter| !context.facts().domain(parameter).is_discrete()) {
        return None;
    }
    let row = Form::row(x);
    let is_fixed = block.moving_support().is_empty();
    if let Some(inner) = kernel.base().as_call(Function::Abs)
        && is_fixed
        && is_rough(context, &kernel.exponent())
        && rest.terms().iter().all(|term| !(term / kernel).has_data())
        && let Some(centre) = centre(context, &inner[0], x)
        && reaches_all(context, &centre, x)
    {
        let flaw = if kernel.exponent().is_one() { "has a kink" } else { "fails to be smooth" };
        return Some(text!("the log-likelihood {} wherever {} equals some {}", flaw, centre, row));
    }
    if !rest.terms().iter().all(|term| !(term / kernel).has_data()) {
        return None;
    }
    if let Some([inner]) = kernel.as_call(Function::Log).and_then(|inner| inner[0].as_call(Function::Gamma)) {
        let is_shift = inner.derivative(x).abs().is_one() && is_fixed;
        return is_shift.then(|| text!("the factors {} can be told apart by their poles", Form::row(inner.gamma())));
    }
    match kernel.as_call(Function::Log) {
        Some(inner) => roots_give_the_sample(context, &inner[0], x)
            .then(|| text!("the factors {} can be told apart by their zeros, real or complex", Form::row(&inner[0]))),
        None => {
            let exponent = context.log_of(kernel);
            let (slope, level) = context.factor(&exponent.derivative(x)).split_factors(Expr::has_parameter);
            let is_separate = slope.has_parameter() && !slope.has_data();
            (is_separate && keeps_its_sign(context, &level)).then(|| {
                text!("the terms {} are linearly independent for different values of {}", Form::row(kernel), row)
            })
        }
    }
}

/// Whether |z| to this power is no polynomial: the power is free to move, or is not even.
fn is_rough(context: &Context, power: &Expr) -> bool {
    power.has_parameter()
        || power.as_number().map_or_else(|| context.sign(&(power - 2)).is_negative(), |power| !power.is_even())
}

/// The a for which the value is a multiple of x − a.
fn centre(context: &Context, value: &Expr, x: &Symbol) -> Option<Expr> {
    let [constant, slope] = &context.coefficients(value, &x.expr())?[..] else { return None };
    Some(context.simplify(&(-constant / slope))).filter(Expr::has_parameter)
}

/// Whether the function of the parameters ranges over every value of x.
fn reaches_all(context: &Context, value: &Expr, x: &Symbol) -> bool {
    [1, -1].into_iter().all(|side| {
        let ends = infimum(context, &(value * side)).zip(infimum(context, &(x.expr() * side)));
        ends.is_some_and(|(own, data)| {
            own.is_infinite() || !data.is_infinite() && context.sign(&(data - own)).is_nonnegative()
        })
    })
}

fn keeps_its_sign(context: &Context, value: &Expr) -> bool {
    let sign = context.sign(value);
    sign.is_positive() || sign.is_negative()
}

/// Whether the zeros of the factor, as a function of one parameter, move one way as x does.
fn roots_give_the_sample(context: &Context, factor: &Expr, x: &Symbol) -> bool {
    let is_entire =
        !factor.any(&|e| e.has_data() && e.has_parameter() && matches!(e.head(), Head::Call(_) | Head::Cases));
    // The factor is then a function of w(x) + v(θ), with w monotone.
    let is_shifted = |parameter: &Symbol| {
        let ratio = context.factor(&(factor.derivative(x) / factor.derivative(parameter)));
        let pairs = context.separate(&ratio, &Expr::has_data);
        is_entire && matches!(&pairs[..], [(_, slope)] if !slope.has(parameter) && keeps_its_sign(context, slope))
    };
    let is_linear = |parameter: &Symbol| match context.coefficients(factor, &parameter.expr()).as_deref() {
        Some([constant, slope]) => {
            let turning = constant.derivative(x) * slope - constant * slope.derivative(x);
            keeps_its_sign(context, &context.simplify(&turning))
        }
        _ => false,
    };
    let parameters = factor.symbols().into_iter().filter(Symbol::is_parameter);
    parameters.into_iter().any(|parameter| is_linear(&parameter) || is_shifted(&parameter))
}
