//! Incompleteness where the statistic has more room than the parameters fill.

use super::rank::have_a_joint_density;
use super::sampler::{Grain, Sampler};
use super::witness::values_of;
use super::wording::{Finding, from_size, parameters};
use crate::derivation::{Form, Text};
use crate::expr::{Expr, Head};
use crate::inference::Problem;
use crate::probability::family::Edge;
use crate::probability::model::{Block, Measure, Model};
use crate::text;

/// For the statistics of the exponent and of the edges.
pub fn refutation(problem: &Problem, statistics: &[Expr], edges: &[Edge]) -> Option<Finding> {
    let model = &problem.model;
    let naturals: Vec<Expr> = problem.family().whole.terms.iter().map(|term| term.natural.clone()).collect();
    // A single observation may stand for several of them, and then has no room to spare.
    let is_each_kept = statistics.len() == naturals.len() + edges.len();
    (is_each_kept && model.blocks.iter().all(|block| block.censoring.is_none())).then_some(())?;
    let reason = match edges {
        [] if model.blocks.iter().all(|block| block.measure == Measure::Discrete) => on_a_lattice(problem, &naturals),
        [] => are_tied(&naturals).then(|| along_a_curve(model, statistics))?,
        _ => with_edges(model, statistics, edges),
    }?;
    Some(Finding::because(false, reason))
}

/// Whether a polynomial equation ties the values, because they are algebraic in fewer quantities than their number.
fn are_tied(values: &[Expr]) -> bool {
    let is_algebraic = |e: &Expr| match e.head() {
        Head::Add | Head::Mul => true,
        Head::Pow => e.exponent().as_number().is_some(),
        _ => false,
    };
    let mut quantities: Vec<Expr> = Vec::new();
    for found in values.iter().flat_map(|value| value.find_all(&|e| e.has_parameter() && !is_algebraic(e))) {
        let is_power_of =
            |own: &Expr| own.base() == found.base() && (own.exponent() / found.exponent()).as_number().is_some();
        if !quantities.iter().any(is_power_of) {
            quantities.push(found);
        }
    }
    quantities.len() < values.len()
}

/// The fewest rows at which the statistics have a joint density somewhere.
fn least_size_with_density(model: &Model, statistics: &[Expr]) -> Option<usize> {
    (1..=statistics.len() + 1).find(|&rows| have_a_joint_density(model, statistics, rows))
}

fn along_a_curve(model: &Model, statistics: &[Expr]) -> Option<Text> {
    let least = least_size_with_density(model, statistics)?;
    let equation = Form::label("Q").at([Form::label("eta")]).equals(0);
    Some(text!(
        "The natural parameters obey a polynomial equation {}, and {} has a joint density{}. Apply {} to a smooth bump as a differential operator, and divide by the factor of that density that is free of {}. Integration by parts shows that this function of {} has mean 0, which rules out completeness.",
        equation,
        Form::label("T"),
        from_size(model, least),
        Form::label("Q"),
        parameters(model),
        Form::label("T")
    ))
}

fn with_edges(model: &Model, statistics: &[Expr], edges: &[Edge]) -> Option<Text> {
    let [parameter] = model.parameters.as_slice() else { return None };
    let moves_one_way = |edge: &Edge| edge.is_sharp && model.context.monotonicity(&edge.bound, parameter).is_some();
    (statistics.len() > 1 && edges.iter().all(moves_one_way)).then_some(())?;
    let least = least_size_with_density(model, statistics)?;
    Some(text!(
        "{} has a joint density in {} dimensions{}, while {} moves its law along one curve only. Integration by parts shows that a suitable derivative of a smooth bump, over the factor of that density that is free of the parameter, has mean 0 all along this curve. That rules out completeness.",
        Form::label("T"),
        Expr::int(statistics.len() as i64),
        from_size(model, least),
        parameter
    ))
}

/// The masses of whole-number statistics are monomials in the exp ηⱼ, so an equation among those is one among the masses.
fn on_a_lattice(problem: &Problem, naturals: &[Expr]) -> Option<Text> {
    let (model, family) = (&problem.model, problem.family());
    let counts_trials = |block: &Block| block.is_once() && block.variables[0].domain.to().as_symbol().is_some();
    let grows = |block: &Block| block.covariates.is_empty() && (block.sample.size.has_symbol() || counts_trials(block));
    let is_whole = |statistic: &Expr| model.context.facts().is_whole(statistic);
    let are_counts = family.rows.iter().flat_map(|row| &row.terms).all(|term| is_whole(&term.statistic));
    let exponentials: Vec<Expr> = naturals.iter().map(|natural| model.context.simplify(&natural.exp())).collect();
    (model.blocks.iter().all(grows) && are_counts && are_tied(&exponentials)).then(|| {
        text!(
            "Each probability of {} is a common factor times a product of powers of the {}, and these obey a polynomial equation. In a large enough sample that is a linear relation among the probabilities. Its coefficients are a function of {} with mean 0, which rules out completeness.",
            Form::label("T"),
            Form::Exp(Box::new(Form::subscripted("eta", "j"))),
            Form::label("T")
        )
    })
}

/// A few values of the parameters put too few conditions on a function of a statistic that has more values.
pub fn by_few_hypotheses(model: &Model, name: &Text, statistic: &[Expr]) -> Option<Finding> {
    const DRAWS: usize = 200;
    let members = model.parameters.iter().map(|parameter| model.context.facts().domain(parameter).members());
    let count =
        members.map(|members| Some(members?.len())).product::<Option<usize>>().filter(|&count| count < DRAWS)?;
    let mut sampler = Sampler::new(&model.context);
    let least = (1..=count.min(8) + 1).find(|&rows| {
        let Some(start) = sampler.point(rows, Grain::Fine(3.0)) else { return false };
        let draws = (0..DRAWS).filter_map(|_| sampler.data(&start, Grain::Fine(3.0)));
        let values =
            draws.map(|point| values_of(statistic)(&point)).filter(|values| values.iter().all(|v| v.is_finite()));
        let rounded = values.map(|values| values.iter().map(|value| (value * 1e6).round() as i64).collect::<Vec<_>>());
        rounded.collect::<std::collections::BTreeSet<_>>().len() > count
    })?;
    let count = Expr::int(count as i64);
    let reason = text!(
        "To have mean 0, a function of {} must meet only {} linear conditions, one for each value of {}. The statistic takes more than {} values{}, so some function that is not 0 meets them, which rules out completeness.",
        name,
        &count,
        parameters(model),
        &count,
        from_size(model, least)
    );
    Some(Finding::because(false, reason))
}
