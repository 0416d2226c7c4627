//! `data`, `fit`, `test` and `simulate`.

mod file;
mod simulation;
#[cfg(test)]
mod tests;
mod typed;

pub use file::data_file;
pub use simulation::simulate;
pub use typed::data;

use crate::derivation::{Report, Text};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::Problem;
use crate::inference::fit::{self, Data, Hypothesis, Observations, Progress, Surface, number_of, shown_float};
use crate::probability::model::{Measure, Model};
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Equation, Node};
use crate::text;
use std::rc::Rc;

/// What `data` leaves in the state.
pub type LoadedData = Data;

pub fn fit(request: &mut Request, start: &[Equation]) -> Outcome<Report> {
    let problem = with_parameters(request)?;
    let none = Data::default();
    let data = request.data()?.or(is_bare(&problem.model).then_some(&none)).ok_or_else(|| {
        request
            .failure("there are no data to fit")
            .with_help("give them first, as in `data x = [2, 0, 3]` or `data \"counts.csv\"`")
    })?;
    let parameters = &problem.model.parameters;
    let mut point = vec![f64::NAN; if start.is_empty() { 0 } else { parameters.len() }];
    for equation in start {
        let (parameter, value) = parameter_value(request, equation)?;
        parameters
            .iter()
            .zip(&mut point)
            .filter(|(own, _)| **own == parameter)
            .for_each(|(_, start)| *start = number_of(&value));
        require_in_space(request, &problem.model, &[(parameter, value)])?;
    }
    let progress = |task: &str, done, total| request.host.progress(task, done, total);
    fit::fit(&surface(request, &problem, data, &progress)?, data, &point, request.quantities())
        .ok_or_else(|| impossible_data(request))
}

pub fn test(request: &mut Request, restrictions: &[Equation]) -> Outcome<Report> {
    let problem = with_parameters(request)?;
    let mut hypothesis = Hypothesis::default();
    for Equation { left, right } in restrictions {
        let (first, second) = (request.target(left)?, request.target(right)?);
        let restricted = hypothesis.restrict(&problem, first.form.equals(second.form), first.value - second.value);
        restricted.map_err(|message| Failure::new(left.span.to(right.span), message))?;
    }
    let progress = |task: &str, done, total| request.host.progress(task, done, total);
    let (model, none) = (&problem.model, Data::default());
    let is_complete = |data: &Data| is_bare(model) && data.lacking(model, &problem.likelihood().row_logs).is_empty();
    let data = request.data()?.or(Some(&none)).filter(|data| data.has_observations() || is_complete(data));
    let surface = data.map(|data| surface(request, &problem, data, &progress)).transpose()?;
    if let Some(lacking) = data.and_then(|data| data.lacking(&problem.model, hypothesis.restrictions()).pop()) {
        return Err(request.failure(text!("the data have no value for {}", &lacking)));
    }
    fit::test(&problem, &hypothesis, surface.as_ref().zip(data)).ok_or_else(|| impossible_data(request))
}

pub fn surface<'a>(
    request: &Request,
    problem: &'a Problem,
    data: &'a Data,
    progress: Progress<'a>,
) -> Outcome<Surface<'a>> {
    Surface::new(problem, data, progress).map_err(|lacking| request.failure(lacking.message).with_help(lacking.help))
}

pub fn impossible_data(request: &Request) -> Failure {
    let failure = request.failure(
        "the likelihood of these data is zero, or cannot be computed, at every parameter value that was tried",
    );
    failure.with_help("check that the model allows all the values together, or give a start with `fit from`")
}

/// A likelihood that is given directly has its data in it.
fn is_bare(model: &Model) -> bool {
    model.blocks.iter().all(|block| block.measure == Measure::None)
}

fn with_parameters(request: &Request) -> Outcome<Rc<Problem>> {
    let problem = request.problem()?;
    if problem.model.parameters.is_empty() {
        return Err(request.failure("the model has no unknown parameter, so there is nothing to infer"));
    }
    Ok(problem)
}

/// An exact, finite number.
fn number(request: &Request, node: &Node) -> Outcome<Expr> {
    let resolved = request.resolve(node)?;
    match number_of(&resolved.value).is_finite() && !resolved.value.is_condition() {
        true => Ok(resolved.value),
        false => Err(Failure::new(node.span, text!("{} is not a finite number", resolved.form))),
    }
}

/// `theta = 2`; where the parameter is σ², `sigma = 2` gives it the value 4.
fn parameter_value(request: &Request, equation: &Equation) -> Outcome<(Symbol, Expr)> {
    let (left, value) = (request.resolve(&equation.left)?.value, number(request, &equation.right)?);
    match left.base().as_symbol().filter(|symbol| symbol.role() == Role::Square && left == symbol.expr().sqrt()) {
        Some(_) if number_of(&value) < 0.0 => {
            Err(Failure::new(equation.right.span, text!("{} cannot be negative", &left)))
        }
        Some(square) => Ok((square.clone(), value.pow(2))),
        None => Ok((request.parameter(&equation.left)?, value)),
    }
}

fn require_in_space(request: &Request, model: &Model, values: &[(Symbol, Expr)]) -> Outcome<()> {
    let domains = model.parameters.iter().map(|symbol| model.context.facts().domain(symbol).contains(&symbol.expr()));
    let fails = |condition: &Expr| {
        let condition = condition.substitute_all(values);
        !condition.has_symbol() && number_of(&condition) == 0.0
    };
    model
        .space
        .iter()
        .cloned()
        .chain(domains)
        .find(fails)
        .map_or(Ok(()), |condition| Err(outside_space(request, &condition)))
}

fn outside_space(request: &Request, condition: &Expr) -> Failure {
    request.failure(text!("these values are outside the parameter space, which needs {}", condition))
}

/// Puts a block's rows in place of whatever it had, with its size.
fn put_rows(data: &mut Data, model: &Model, rows: Observations) {
    if let Some(size) =
        model.blocks[usize::from(rows.block)].sample.size.as_symbol().filter(|size| size.role() == Role::Size)
    {
        data.set_scalar(size, Expr::int(rows.size() as i64));
    }
    data.clear_block(rows.block);
    data.samples.push(Rc::new(rows));
}

/// The first row whose weight is no count, and what is wrong with it.
fn bad_weight(weights: &[f64]) -> Option<(usize, Text)> {
    let row = weights.iter().position(|&weight| !(0.0..1e15).contains(&weight) || weight.fract() != 0.0)?;
    Some((
        row,
        text!("the weight {} is not a count: a weight says how many times its row was seen", shown_float(weights[row])),
    ))
}

/// Checks the data against the model, and makes them ready for use. `place` says where a row of a block came from.
fn checked(
    request: &Request,
    model: &Model,
    mut data: Data,
    place: &dyn Fn(u8, usize, Text) -> Failure,
) -> Outcome<Data> {
    for rows in &data.samples {
        let size = &model.blocks[usize::from(rows.block)].sample.size;
        let stated = size.substitute_all(&data.scalars);
        if !(1.0..9e15).contains(&rows.size()) {
            return Err(request.failure(if rows.size() == 0.0 {
                "there are no observations"
            } else {
                "the weights add up to over 9e15"
            }));
        } else if !stated.has_symbol() && number_of(&stated) != rows.size() {
            let count = shown_float(rows.size());
            return Err(request.failure(text!(
                "there are {} values of {}, but the sample size is {}",
                count,
                &rows.symbols[0],
                stated
            )));
        }
    }
    fit::imply_constants(model, &mut data);
    if let Some(violation) = fit::first_violation(model, &data) {
        return Err(match violation.row {
            Some((block, row)) => place(block, row, violation.cause),
            None => request.failure(violation.cause),
        });
    }
    data.samples.iter_mut().filter_map(Rc::get_mut).for_each(Observations::condense);
    Ok(data)
}

/// The `n` of the result: the number of observations in all blocks whose size is known.
fn total_size(model: &Model, data: &Data) -> Option<f64> {
    let point = data.point();
    model
        .blocks
        .iter()
        .map(|block| point.value(&block.sample.size))
        .filter(|size| size.is_finite())
        .reduce(|a, b| a + b)
}
