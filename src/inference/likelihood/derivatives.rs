//! The score and the Hessian, kept term by term.

use super::derivative_label;
use super::gather::in_reading_order;
use crate::algebra::{Context, reading_cost};
use crate::derivation::{Claim, Form, Report, Step, Text, Value};
use crate::expr::{Aggregate, Expr, Function, Head, Symbol};
use crate::inference::Problem;
use crate::text;

/// Larger parts are left as differentiation gave them, since they would not come out much shorter.
const MAX_TIDIED_SIZE: usize = 90;

/// Each term at its simplest, with sums over the sample kept as sums, and like terms joined where that is much shorter.
pub fn tidy(context: &Context, derivative: &Expr) -> Expr {
    context.with_predictor_named(derivative, tidy_terms)
}

fn tidy_terms(context: &Context, derivative: &Expr) -> Expr {
    let simplify =
        |e: &Expr| if e.size() <= MAX_TIDIED_SIZE && e.any(&Expr::is_sum) { context.simplify(e) } else { e.clone() };
    let tidy_sum = |part: &Expr| match part.as_aggregate()? {
        (Aggregate::Sum, sample, body) if !body.has_aggregate() => {
            // Weights are set aside, so that every score shows the same function of the parameters.
            let (varying, weight) = body.split_factors(|factor| factor.has_parameter() || factor.is_sum());
            let apart = simplify(&varying) * &weight;
            let together =
                Some(simplify(body)).filter(|together| 4 * reading_cost(together) < 3 * reading_cost(&apart));
            Some(sample.sum(&together.unwrap_or(apart)))
        }
        _ => Some(part.clone()),
    };
    let split = |term: &Expr| {
        term.rewrite(&tidy_sum)
            .split_factors(|factor| factor.has_aggregate() || factor.has_data() && !factor.has_parameter())
    };
    let mut terms: Vec<(Expr, Expr)> = derivative.terms().iter().map(split).collect();
    terms.sort();
    let joined = |like: &[(Expr, Expr)]| {
        let apart: Expr = like.iter().map(|(_, weight)| simplify(weight)).sum();
        let together = Some(&apart)
            .filter(|_| like.len() > 1 && apart.size() <= MAX_TIDIED_SIZE)
            .map(|apart| context.simplify(apart));
        match together.filter(|together| 10 * reading_cost(together) <= 7 * reading_cost(&apart)) {
            Some(together) => together * &like[0].0,
            None if like.len() > 1 => apart.distribute(&like[0].0),
            None => apart * &like[0].0,
        }
    };
    terms.chunk_by(|a, b| a.0 == b.0).map(joined).sum()
}

/// A derivative with its terms in the order of ℓ's.
pub fn termwise(derivative: &Expr) -> Form {
    Form::sum_of(in_reading_order(derivative))
}

/// Why some parameter has no derivative, if so.
fn obstacle(problem: &Problem) -> Option<Text> {
    let is_discrete = |parameter: &&Symbol| problem.context().facts().domain(parameter).is_discrete();
    let discrete =
        problem.model.parameters.iter().find(is_discrete).map(|parameter| {
            text!("{} takes isolated values, so there is no derivative with respect to it.", parameter)
        });
    discrete.or_else(|| {
        problem.likelihood().score.iter().any(Expr::is_fault).then(|| "The derivative was not found.".into())
    })
}

/// Where the formulas hold, if not everywhere.
fn caveat(problem: &Problem) -> Text {
    let found = problem.likelihood();
    let is_kink = |part: &Expr| {
        part.has_parameter()
            && part.has_data()
            && matches!(part.head(), Head::Relation(_) | Head::Call(Function::Abs | Function::Min | Function::Max))
    };
    match (found.support.is_empty(), found.log.any(&is_kink)) {
        (_, true) => ", away from the corners that the data make",
        (false, _) => ", where the likelihood is positive",
        _ => "",
    }
    .into()
}

pub fn score(problem: &Problem) -> Report {
    problem.shown.score.set(true);
    let (parameters, score) = (Value::names(&problem.model.parameters), problem.likelihood().score.clone());
    match score_step(problem) {
        Ok(step) => Report::new(
            "Score",
            vec![step.answer()],
            Value::object([("parameters", parameters), ("vector", score.into())]),
        ),
        Err(why) => Report::not_found("Score", Vec::new(), why),
    }
}

pub(super) fn score_step(problem: &Problem) -> Result<Step, Text> {
    obstacle(problem).map_or(Ok(()), Err)?;
    let (parameters, found) = (&problem.model.parameters, problem.likelihood());
    let each = || parameters.iter().zip(&found.score);
    let reason = text!("Differentiate term by term{}.", caveat(problem));
    let mut step = Step::lines(reason, each().map(|(by, is)| derivative_label(parameters, &[by]).equals(termwise(is))));
    step.claims.extend(each().map(|(by, is)| Claim::Derivative {
        of: found.log.clone(),
        by: by.clone(),
        is: is.clone(),
    }));
    Ok(step)
}

pub fn hessian(problem: &Problem) -> Report {
    let parameters = &problem.model.parameters;
    let title = if parameters.len() == 1 { "Second derivative" } else { "Second derivatives" };
    if let Some(why) = obstacle(problem) {
        return Report::not_found(title, Vec::new(), why);
    }
    let (score, matrix) = (&problem.likelihood().score, &problem.hessian().0);
    if matrix.iter().flatten().any(Expr::is_fault) {
        return Report::not_found(title, Vec::new(), "The second derivative was not found.");
    }
    let upper = || (0..parameters.len()).flat_map(|i| (i..parameters.len()).map(move |j| (i, j)));
    let line = |(i, j): (usize, usize)| {
        derivative_label(parameters, &[&parameters[i], &parameters[j]]).equals(termwise(&matrix[i][j]))
    };
    let symmetry = if parameters.len() > 1 { " These fill the Hessian, which is symmetric." } else { "" };
    let mut step = Step::lines(text!("Differentiate again{}.{}", caveat(problem), symmetry), upper().map(line));
    step.claims.extend(upper().map(|(i, j)| Claim::Derivative {
        of: score[i].clone(),
        by: parameters[j].clone(),
        is: matrix[i][j].clone(),
    }));
    Report::new(
        title,
        vec![step.answer()],
        Value::object([("parameters", Value::names(parameters)), ("matrix", matrix.clone().into())]),
    )
}
