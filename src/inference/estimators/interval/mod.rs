//! Confidence intervals: exact ones from a pivot, and else the large-sample one.

mod pivot;
mod quantiles;

use super::Named;
use crate::algebra::{Context, reading_cost};
use crate::derivation::{Form, Link, Report, Step, Text, Value};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::inference::fit::{Data, Formulas};
use crate::probability::sampling::law::Standard;
use crate::probability::sampling::proviso;
use crate::text;
use quantiles::{Cuts, DIGITS, decimal};

/// An estimate or a standard error that costs more than this to read goes by a name.
const SHORT: usize = 60;

struct Interval {
    ends: [Expr; 2],
    shown: [Form; 2],
    quantiles: Cuts,
    steps: Vec<Step>,
    conditions: Vec<Expr>,
    is_exact: bool,
}

/// An estimate whose error, over its standard error, has a symmetric law.
struct Symmetric<'a> {
    estimate: &'a Expr,
    error: Expr,
    shown_error: Form,
    law: Standard,
    is_exact: bool,
}

/// With data, the ends are given as numbers too.
pub fn interval(problem: &Problem, target: &Named, level: &Expr, data: Option<&Data>) -> Report {
    let title = text!("Confidence interval for {}", &target.shown);
    let tail = problem.context().simplify(&((Expr::one() - level) / 2));
    let from_pivot = |candidate: &Expr| pivot::from_pivot(problem, target, candidate, &tail);
    let mle = problem.mle();
    let found = match mle.closed() {
        Some(estimates) => {
            let estimate = problem.context().simplify(&target.value.substitute_all(estimates));
            pivot::from_normal_estimate(problem, target, &estimate, estimates, &tail)
                .or_else(|| pivot::candidates(problem, &target.value, &estimate, estimates).iter().find_map(from_pivot))
                .or_else(|| large_sample(problem, target, &estimate, estimates, &tail))
                .ok_or("No pivot was found, and the model has no large-sample normal theory.")
        }
        None => {
            let sufficiency = problem.sufficiency();
            sufficiency.factorisation.iter().flat_map(|found| &found.statistics).find_map(from_pivot).ok_or(
                "No pivot was found, and the estimate has no closed form. With data, `fit` gives intervals as numbers.",
            )
        }
    };
    match found {
        Ok(found) => found.report(problem, title, target, level, data),
        Err(why) => Report::not_found(title, vec![], why),
    }
}

fn large_sample(
    problem: &Problem,
    target: &Named,
    estimate: &Expr,
    estimates: &[(Symbol, Expr)],
    tail: &Expr,
) -> Option<Interval> {
    let context = problem.context();
    let (variance, opening) = match problem.bound_for(&target.value) {
        Some(bound) => (bound, "No exact pivot was found."),
        None => (observed_variance(problem, &target.value)?, "Only the observed information is known."),
    };
    let error = context.simplify(&variance.substitute_all(estimates)).sqrt();
    context.points().iter().any(|point| point.value(&error) > 0.0).then_some(())?;
    let reason = text!("{} In a large sample the maximum likelihood estimator is nearly normal.", opening);
    let law = Form::words("N").at([target.shown.clone(), variance.into()]);
    let steps = vec![Step::show(reason, Form::random(estimate)).link(Link::Approximately, law)];
    let found =
        Symmetric { estimate, shown_error: (&error).into(), error, law: Standard::unit_normal(), is_exact: false };
    found.interval(context, target, tail, steps, Vec::new())
}

/// The delta method with −ℓ″ for the information, in a regular model that has no expectations.
fn observed_variance(problem: &Problem, target: &Expr) -> Option<Expr> {
    problem.information().is_regular.then_some(())?;
    let inverse = problem.context().inverse(&problem.hessian().0)?;
    let gradient: Vec<Expr> = problem.model.parameters.iter().map(|parameter| target.derivative(parameter)).collect();
    let along = |row: &[Expr]| row.iter().zip(&gradient).map(|(entry, slope)| entry * slope).sum::<Expr>();
    Some(problem.context().simplify(&-along(&inverse.iter().map(|row| along(row)).collect::<Vec<_>>())))
}

impl Symmetric<'_> {
    fn interval(
        self,
        context: &Context,
        target: &Named,
        tail: &Expr,
        mut steps: Vec<Step>,
        conditions: Vec<Expr>,
    ) -> Option<Interval> {
        let quantiles = Cuts::of(context, &self.law, tail)?;
        let mut definitions = Vec::new();
        let mut named = |name: Form, shown: Form, is_short: bool| {
            definitions.extend((!is_short).then(|| name.clone().equals(&shown)));
            if is_short { shown } else { name }
        };
        let hat = target.value.as_symbol().map_or_else(|| Form::words("estimate"), Form::hat);
        let centre = named(hat, self.estimate.into(), reading_cost(self.estimate) <= SHORT);
        let is_short = self.shown_error.lower().is_some_and(|error| reading_cost(&error) <= SHORT);
        let error = named(Form::words("se"), self.shown_error, is_short);
        if !definitions.is_empty() {
            steps.push(Step::lines("Write", definitions).unasserted().answer());
        }
        let standardised = Form::Sum(vec![centre.clone(), target.shown.clone().negative()]).divided_by(&error);
        let (reason, link) = match self.is_exact {
            true => ("This is a pivot: its law is free of the parameters.", Link::Distributed),
            false => ("Standardise, with the estimates put into the variance.", Link::Approximately),
        };
        steps.push(Step::show(reason, Form::random(standardised)).link(link, self.law.form()));
        steps.push(quantiles.definition());
        let margin = Form::Times(vec![(&quantiles.ends[1]).into(), error]);
        Some(Interval {
            ends: quantiles.ends.clone().map(|cut| self.estimate + cut * &self.error),
            shown: [margin.clone().negative(), margin].map(|margin| Form::sum_of([centre.clone(), margin])),
            quantiles,
            steps,
            conditions,
            is_exact: self.is_exact,
        })
    }
}

impl Interval {
    fn report(mut self, problem: &Problem, title: Text, target: &Named, level: &Expr, data: Option<&Data>) -> Report {
        let bracketed = |ends: [Form; 2]| Form::Interval(Box::new(ends.map(|end| (end, true))));
        let kind = if self.is_exact { "An exact" } else { "An approximate" };
        let reason = text!("{} interval for {}, at level {}, is", kind, &target.shown, decimal(level));
        self.steps.push(Step::show(reason, bracketed(self.shown)).provided(proviso(&self.conditions)).answer());
        let ends = self.ends.map(|end| self.quantiles.put_into(&end));
        let numbers = data.filter(|data| data.lacking(&problem.model, &ends).is_empty()).and_then(|data| {
            let unknown = vec![f64::NAN; problem.model.parameters.len()];
            let values = Formulas::evaluate(&problem.model, &ends, &unknown, data);
            values.iter().all(|value| value.is_finite()).then(|| [values[0], values[1]])
        });
        self.steps.extend(numbers.map(|numbers| {
            Step::show("For these data it is", bracketed(numbers.map(|end| Form::Float(end, DIGITS + 1)))).answer()
        }));
        let [from, to] = ends;
        let result = [
            ("from", from.into()),
            ("to", to.into()),
            ("exact", self.is_exact.into()),
            ("level", level.into()),
            ("conditions", self.conditions.into()),
            ("values", numbers.map(Vec::from).into()),
        ];
        Report::new(title, self.steps, Value::object(result))
    }
}
