//! The least sufficient statistic of a model, and verdicts on the statistics that a user proposes.

mod ancillarity;
mod atoms;
mod completeness;
mod curved;
mod factorisation;
mod gather;
mod listing;
mod mapping;
mod minimality;
mod pivot;
mod rank;
pub(super) mod sampler;
mod verdicts;
mod witness;
pub(super) mod wording;

pub use factorisation::Factorisation;
pub use mapping::determines;
pub use verdicts::judge;

use super::Problem;
use super::likelihood::likelihood;
use crate::derivation::{Form, Report, Step, Text, Value, Weight};
use crate::expr::{Expr, Head};
use crate::probability::family::{Edge, Family, edges};
use crate::probability::model::{Measure, Model, Variable};
use crate::text;
use std::rc::Rc;
use wording::{Finding, parameters, statistic_label};

pub struct Sufficiency {
    /// `None` where nothing reduces the sample beyond its order statistics.
    pub factorisation: Option<Factorisation>,
    pub minimal: Option<bool>,
    pub complete: Option<bool>,
    /// The exponential-family form, where there is one.
    form: Vec<Step>,
    minimality: Vec<Step>,
    completeness: Vec<Step>,
}

impl Problem {
    pub fn family(&self) -> Rc<Family> {
        self.remembered(|problem| Family::of(&problem.model))
    }

    pub fn sufficiency(&self) -> Rc<Sufficiency> {
        self.remembered(Sufficiency::of)
    }
}

impl Sufficiency {
    fn of(problem: &Problem) -> Self {
        let model = &problem.model;
        let edges = edges(model);
        let has_law = why_no_statistic(model).is_none();
        let factorisation = has_law.then(|| Factorisation::of(problem, edges.as_deref())).flatten();
        let split = edges.as_deref().filter(|_| factorisation.is_some() && problem.family().whole.is_exponential());
        let name = if factorisation.is_some() { Form::label("T").into() } else { Text::from("the order statistics") };
        let minimal = match split {
            Some(edges) => minimality::of_statistics(problem, edges),
            None => minimality::of_order_statistics(problem).map_or_else(Finding::default, |reason| {
                let conclusion = if factorisation.is_some() { text!("{} is", &name) } else { text!("{} are", &name) };
                Finding::because(
                    true,
                    text!("The likelihood gives the data back, since {}. So {} minimal.", reason, conclusion),
                )
            }),
        };
        let statistic = factorisation.as_ref().map(|factorisation| &factorisation.statistics[..]);
        let complete = match split.and_then(|edges| completeness::proof(problem, edges)) {
            Some(reason) => Finding::because(true, reason),
            None if has_law => completeness::verdict(model, &name, statistic)
                .or_else(|| curved::refutation(problem, statistic?, split?))
                .unwrap_or_default(),
            None => Finding::default(),
        };
        Self {
            form: split.and_then(|edges| exponential_form(problem, edges)).into_iter().collect(),
            factorisation,
            minimal: minimal.holds,
            complete: complete.holds,
            minimality: minimal.steps,
            completeness: complete.steps,
        }
    }
}

fn why_no_statistic(model: &Model) -> Option<Text> {
    let is_bare = model.blocks.iter().any(|block| block.measure == Measure::None);
    is_bare.then(|| {
        "A likelihood that is given directly does not say what the data are, so no statistic can be judged.".into()
    })
}

/// The natural parameters, each beside its statistic.
fn exponential_form(problem: &Problem, edges: &[Edge]) -> Option<Step> {
    let (model, family) = (&problem.model, problem.family());
    let count = Some(family.whole.terms.len()).filter(|&count| count > 0)?;
    let kind = match (edges.is_empty(), count > model.parameters.len()) {
        (false, _) => "For a fixed support this is an exponential family",
        (true, true) => "This is a curved exponential family, with more statistics than parameters",
        (true, false) => "This is an exponential family",
    };
    let eta = |at| statistic_label("eta", at, count);
    let products = family
        .whole
        .terms
        .iter()
        .enumerate()
        .map(|(at, term)| Form::Product(vec![eta(at), Form::from(&term.statistic)]));
    let free_parts = [Form::label("A").at(&model.parameters), Form::label("H").at(wording::data(model))];
    let shape = Form::label("ell").equals(Form::Sum(products.chain(free_parts).collect()));
    let natural = if count == 1 { "parameter" } else { "parameters" };
    let lines = family
        .whole
        .terms
        .iter()
        .enumerate()
        .map(|(at, term)| eta(at).equals(problem.context().simplify(&term.natural)));
    Some(Step::lines(text!("{}: {}, with the natural {}", kind, shape, natural), lines))
}

pub fn sufficient(problem: &Problem) -> Report {
    const TITLE: &str = "Sufficiency";
    if let Some(why) = why_no_statistic(&problem.model) {
        return Report::not_found(TITLE, Vec::new(), why);
    }
    let sufficiency = problem.sufficiency();
    let (mut steps, mut fields) = match &sufficiency.factorisation {
        Some(found) => {
            let parts =
                [("statistics", found.statistics.clone().into()), ("h", (&found.h).into()), ("g", (&found.g).into())];
            (found.steps(problem), parts.to_vec())
        }
        None => (
            unreduced(problem, sufficiency.minimal),
            vec![("statistics", "order".into()), ("h", Value::Null), ("g", Value::Null)],
        ),
    };
    steps
        .extend([&sufficiency.form, &sufficiency.minimality, &sufficiency.completeness].into_iter().flatten().cloned());
    let open = [("minimal", sufficiency.minimal), ("complete", sufficiency.complete)];
    let is_reduced_further = sufficiency.factorisation.is_none() && even_variable(&problem.model).is_some();
    let is_open =
        |(name, holds): &&(&str, Option<bool>)| holds.is_none() && !(is_reduced_further && *name == "minimal");
    let undecided: Vec<&str> = open.iter().filter(is_open).map(|(name, _)| *name).collect();
    if !undecided.is_empty() {
        steps.push(Step::say(format!("It was not decided whether this statistic is {}.", undecided.join(" or "))));
    }
    fields.extend(open.map(|(name, holds)| (name, holds.into())));
    Report::new(TITLE, steps, Value::object(fields))
}

fn unreduced(problem: &Problem, minimal: Option<bool>) -> Vec<Step> {
    let (model, family) = (&problem.model, problem.family());
    let is_mixed =
        |e: &Expr| e.has_parameter() && e.free_block().is_some() && !matches!(e.head(), Head::Add | Head::Mul);
    let knots: Vec<Form> =
        family.rows.iter().flat_map(|row| row.rest.find_all(&is_mixed)).take(2).map(Form::row).collect();
    let reason = match knots.is_empty() {
        true => text!(
            "The conditions of the support do not part into a statistic on one side and {} on the other.",
            parameters(model)
        ),
        false => text!(
            "The log-likelihood ties each observation to {} in {}, which {} into functions of the parameters and functions of the data.",
            parameters(model),
            Text::listing(knots),
            if minimal.is_some() { "does not split" } else { "could not be split" }
        ),
    };
    let conclusion = match model.iid() {
        Some((block, variable)) => {
            let x = variable.symbol.expr();
            let ordered = [Form::from(block.sample.min(&x)), Form::Ellipsis, Form::from(block.sample.max(&x))];
            Step::show(
                "The order of the observations does not matter, so the order statistics are sufficient:",
                Form::label("T").equals(Form::Tuple(ordered.to_vec())),
            )
        }
        None => Step::say(
            "The order of the rows within a sample does not matter, so the rows in sorted order are sufficient.",
        ),
    };
    let remark = even_variable(model).map(|variable| {
        Step::say(text!(
            "The density is even, so the signs can go too: the ordered {} are sufficient.",
            Form::row(variable.symbol.expr().abs())
        ))
    });
    [Step::say(reason), conclusion.answer()].into_iter().chain(remark).collect()
}

/// The variable, if its density is even.
fn even_variable(model: &Model) -> Option<&Variable> {
    let (block, variable) = model.iid()?;
    let (x, domain) = (&variable.symbol, &variable.domain);
    let is_even = domain.from() == -domain.to() && block.density.substitute(x, &-x.expr()) == block.density;
    (is_even && block.constraints.is_empty()).then_some(variable)
}

/// The likelihood's own working, for a statement that does not follow it.
pub fn likelihood_steps(problem: &Problem) -> Vec<Step> {
    let steps = likelihood(problem).sections.into_iter().flat_map(|section| section.steps);
    steps.map(|step| Step { weight: Weight::Working, ..step }).collect()
}
