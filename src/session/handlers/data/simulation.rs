//! `simulate`: what to draw, and at which values.

use super::typed::with_typed;
use super::{number, outside_space, parameter_value, require_in_space};
use crate::derivation::{Report, Text};
use crate::expr::{Expr, Symbol};
use crate::inference::estimators::Named;
use crate::inference::fit::{Data, Formulas, Observations, in_every_row, number_of};
use crate::inference::simulation::{self, MOST_SAMPLES, Settings, Subject};
use crate::probability::model::Model;
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Equation, Node, NodeKind};
use crate::text;
use std::rc::Rc;

pub fn simulate(request: &mut Request, subjects: &[Node], items: &[Equation]) -> Outcome<Report> {
    let problem = request.problem()?;
    let model = &problem.model;
    let mut subjects = subjects.iter().map(|node| subject(request, node)).collect::<Outcome<Vec<_>>>()?;
    if subjects.is_empty() {
        subjects.extend(
            model.parameters.iter().map(|symbol| Subject::Mle(Named { shown: symbol.into(), value: symbol.expr() })),
        );
    }
    if subjects.is_empty() {
        return Err(request
            .failure("the model has no parameter to estimate")
            .with_help("name a statistic, as in `simulate mean(X) with n = 30`"));
    }
    let settings = settings(request, model, items)?;
    let progress = |task: &str, done, total| request.host.progress(task, done, total);
    simulation::simulate(&problem, &subjects, &settings, &progress).map_err(|why| request.failure(why))
}

fn subject(request: &Request, node: &Node) -> Outcome<Subject> {
    if let NodeKind::Apply { name, arguments } = &node.kind
        && let ("mle", [target]) = (name.text.as_str(), &arguments[..])
    {
        return Ok(Subject::Mle(request.target(target)?.named()));
    }
    let resolved = request.resolve(node)?;
    if resolved.value.free_block().is_some() {
        let failure = Failure::new(node.span, "this has a value for each observation, not one for the sample");
        return Err(failure.with_help("write a statistic such as `mean(X)`, or `X_1` for one observation"));
    }
    Ok(match request.estimator(node) {
        _ if !resolved.value.has_data() => Subject::Mle(resolved.named()),
        Ok(estimator) => Subject::Statistic { statistic: estimator.statistic, target: Some(estimator.target) },
        Err(_) => Subject::Statistic { statistic: resolved.named(), target: None },
    })
}

fn whole_setting(request: &Request, node: &Node, least: f64, most: f64) -> Outcome<u64> {
    let value =
        Some(number_of(&number(request, node)?)).filter(|value| value.fract() == 0.0 && (least..=most).contains(value));
    value
        .map(|value| value as u64)
        .ok_or_else(|| Failure::new(node.span, format!("this must be a whole number from {least} to {most}")))
}

/// The sizes, constants and covariates of the data, without what was observed.
fn design_of(data: &Data) -> Data {
    let covariates = |rows: &Rc<Observations>| {
        let count = rows.symbols.iter().take_while(|symbol| !symbol.is_data()).count();
        let columns = rows.symbols.iter().cloned().zip(rows.columns[..count].iter().cloned()).collect();
        (count > 0).then(|| Rc::new(Observations::new(rows.block, columns, rows.weights.clone())))
    };
    let scalars = data.scalars.iter().filter(|(symbol, _)| !symbol.is_data()).cloned().collect();
    Data { scalars, samples: data.samples.iter().filter_map(covariates).collect(), ..Data::default() }
}

fn settings(request: &Request, model: &Model, items: &[Equation]) -> Outcome<Settings> {
    let (mut samples, mut seed, mut values, mut typed) = (None, 1, Vec::<(Symbol, Expr)>::new(), Vec::new());
    for item in items {
        let option = if let NodeKind::Name(name) = &item.left.kind { name.as_str() } else { "" };
        match Some(option).filter(|name| request.state.scope.binding(name).is_none()) {
            Some("samples") => samples = Some(whole_setting(request, &item.right, 2.0, MOST_SAMPLES as f64)? as usize),
            Some("seed") => seed = whole_setting(request, &item.right, 0.0, 1e15)?,
            _ => match request.resolve(&item.left)?.value {
                name if name.has_data() => {
                    return Err(Failure::new(item.left.span, text!("{} is drawn, so it takes no value", name)));
                }
                name if name.has_parameter() => values.insert(0, parameter_value(request, item)?),
                _ => typed.push(item),
            },
        }
    }
    let design = with_typed(request, model, request.data()?.map(design_of).unwrap_or_default(), &typed)?.0;
    let needed: Vec<Expr> = model
        .blocks
        .iter()
        .flat_map(|block| {
            let ends = block.variables.iter().flat_map(|variable| variable.domain.ends().map(|end| end.value.clone()));
            ends.chain([block.density.clone(), block.sample.size.clone()])
        })
        .collect();
    let value_of = |symbol: &Symbol| values.iter().find(|own| own.0 == *symbol).map(|own| own.1.clone());
    let sizes =
        model.blocks.iter().filter(|block| block.covariates.is_empty()).flat_map(|block| block.sample.size.symbols());
    let mut lacking: Vec<Symbol> = sizes.filter(|size| design.scalar(size).is_none()).collect();
    lacking.extend(design.lacking(model, &needed).into_iter().filter(|symbol| !symbol.is_data()));
    lacking.extend(model.parameters.iter().filter(|symbol| value_of(symbol).is_none()).cloned());
    lacking.sort();
    lacking.dedup();
    if !lacking.is_empty() {
        let example = |symbol: &Symbol| {
            format!("{} = {}", symbol.full_name(), if symbol.row_of().is_some() { "[...]" } else { "..." })
        };
        let help = format!("add `{}`", lacking.iter().map(example).collect::<Vec<_>>().join(", "));
        return Err(request
            .failure(text!("a simulation needs a value for {}", Text::listing(&lacking)))
            .with_help(help));
    }
    require_in_space(request, model, &[&values[..], &design.scalars].concat())?;
    let truth: Vec<Expr> = model.parameters.iter().filter_map(value_of).collect();
    let numbers: Vec<f64> = truth.iter().map(number_of).collect();
    let fails = |condition: &&Expr| {
        condition.free_block().is_some()
            && Formulas::evaluate(model, &[in_every_row(model, condition)], &numbers, &design)[0] == 0.0
    };
    if let Some(condition) = model.space.iter().find(fails) {
        return Err(outside_space(request, condition));
    }
    Ok(Settings { truth, design, samples, seed })
}
