//! One estimator's simulated mean, bias, variance and coverage, beside the theory's.

use super::histogram::histogram;
use super::{Draws, Settings, Subject};
use crate::derivation::{Body, Form, Step, Text, Value};
use crate::expr::{Aggregate, Expr, Head, Symbol};
use crate::inference::Problem;
use crate::inference::fit::{Formulas, number_of, rounded, table_of_used_columns};
use crate::probability::sampling::{self, Worked};
use crate::text;

/// The work that a search for an exact moment may take.
const EXACT_EFFORT: usize = 200_000;

/// What is known of an estimator without simulating it.
#[derive(Default)]
struct Theory {
    target: Option<f64>,
    mean: Option<f64>,
    variance: Option<f64>,
    /// Of the normal limit of a maximum likelihood estimator.
    limit_variance: Option<f64>,
    /// Whether it is built from sums alone, so that a normal curve is of interest.
    is_smooth: bool,
    is_interior: bool,
}

impl Theory {
    fn of(problem: &Problem, settings: &Settings, subject: &Subject, closed: Option<&[(Symbol, Expr)]>) -> Self {
        let (model, budget) = (&problem.model, problem.context().budget());
        let truth: Vec<f64> = settings.truth.iter().map(number_of).collect();
        let design = &settings.design;
        let value = |e: &Expr| {
            Some(Formulas::evaluate(model, std::slice::from_ref(e), &truth, design)[0]).filter(|value| !value.is_nan())
        };
        let (statistic, target, limit) = match subject {
            Subject::Mle(target) => (
                closed.map(|closed| target.value.substitute_all(closed)),
                Some(target),
                problem.bound_for(&target.value),
            ),
            Subject::Statistic { statistic, target } => (Some(statistic.value.clone()), target.as_ref(), None),
        };
        let exact = |moment: &dyn Fn(&Expr) -> Option<Worked>| {
            let worked = budget.within(EXACT_EFFORT, || moment(statistic.as_ref()?))?;
            value(&Expr::and(worked.conditions)).filter(|&holds| holds == 1.0).and(value(&worked.value))
        };
        // At an end of the space there is no normal limit.
        let is_interior = model.parameters.iter().zip(&truth).all(|(symbol, &true_value)| {
            model.context.facts().domain(symbol).ends().all(|end| value(&end.value) != Some(true_value))
        });
        let is_extreme =
            |part: &Expr| matches!(part.head(), Head::Over(Aggregate::Min | Aggregate::Max | Aggregate::Order, _));
        Self {
            target: target.and_then(|target| value(&target.value)),
            mean: exact(&|statistic| sampling::expectation(model, statistic)),
            variance: exact(&|statistic| sampling::variance(model, statistic)),
            limit_variance: limit.as_ref().and_then(value).filter(|variance| variance.is_normal() && is_interior),
            is_interior,
            is_smooth: statistic.is_some_and(|statistic| statistic.has_aggregate() && !statistic.any(&is_extreme)),
        }
    }

    fn normal_curve(&self) -> Option<(&'static str, f64, f64)> {
        let of_moments = || {
            Some((
                "normal with its mean and variance",
                self.mean?,
                self.variance.filter(|variance| variance.is_normal())?,
            ))
        };
        let limit = self.target.zip(self.limit_variance).map(|(mean, variance)| ("normal limit", mean, variance));
        limit.or_else(|| of_moments().filter(|_| self.is_smooth))
    }
}

/// The mean of the values, and its standard error.
fn average(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt())
}

/// A field's name, a label, the simulated value with its error, the exact value and the large-sample one.
type Row = (&'static str, &'static str, (f64, f64), Option<f64>, Option<f64>);

fn rows(draws: &Draws, theory: &Theory) -> Vec<Row> {
    let values = || draws.values.iter().copied();
    let (mean, count) = (average(values()), draws.values.len() as f64);
    let variance = average(values().map(|value| (value - mean.0).powi(2) * count / (count - 1.0)));
    let limit = |value: Option<f64>| theory.limit_variance.and(value);
    let mut rows = vec![("mean", "mean", mean, theory.mean, limit(theory.target))];
    let exact_bias = theory
        .mean
        .zip(theory.target)
        .map(|(mean, target)| if (mean - target).abs() < 1e-12 * target.abs() { 0.0 } else { mean - target });
    rows.extend(theory.target.map(|target| ("bias", "bias", (mean.0 - target, mean.1), exact_bias, limit(Some(0.0)))));
    rows.push(("variance", "variance", variance, theory.variance, theory.limit_variance));
    rows.extend(theory.target.map(|target| {
        let exact = exact_bias.zip(theory.variance).map(|(bias, variance)| bias * bias + variance);
        (
            "mse",
            "mean squared error",
            average(values().map(|value| (value - target).powi(2))),
            exact,
            theory.limit_variance,
        )
    }));
    if draws.intervals > 0 {
        let share = draws.covering as f64 / draws.intervals as f64;
        let error = (share * (1.0 - share) / draws.intervals as f64).sqrt();
        rows.push(("coverage", "95% Wald coverage", (share, error), None, theory.is_interior.then_some(0.95)));
    }
    rows
}

/// Adds the table and the histogram to the steps, and gives the figures.
pub fn describe(
    problem: &Problem,
    settings: &Settings,
    subject: &Subject,
    mut draws: Draws,
    samples: usize,
    steps: &mut Vec<Step>,
) -> Value {
    let name: Text = match subject {
        Subject::Mle(target) => target
            .value
            .as_symbol()
            .map_or_else(|| text!("the MLE of {}", &target.shown), |symbol| Form::hat(symbol).into()),
        Subject::Statistic { statistic, .. } => Form::random(&statistic.shown).into(),
    };
    let fitted = draws.values.len();
    draws.values.retain(|value| value.is_finite());
    if draws.values.len() < fitted {
        steps.push(
            Step::say(text!(
                "In {} samples {} had no finite value; they are left out.",
                (fitted - draws.values.len()).to_string(),
                &name
            ))
            .answer(),
        );
    }
    let mut fields = vec![("name", name.clone().into()), ("samples", Value::from(draws.values.len() as f64))];
    if draws.values.len() < 2 {
        return Value::object(fields);
    }
    let mle = draws.is_closed.then(|| problem.mle());
    let mut theory = Theory::of(problem, settings, subject, mle.as_ref().and_then(|mle| mle.closed()));
    if draws.values.len() < samples {
        // The exact moments are over all samples, so they are not those of what is left.
        (theory.mean, theory.variance) = (None, None);
    }
    let rows = rows(&draws, &theory);
    let cells: Vec<[Option<Text>; 5]> = (rows.iter())
        .map(|&(_, label, (value, error), exact, limit)| {
            let digits = ((value.abs() / error).log10().ceil() + 1.0).clamp(2.0, 12.0).max(2.0) as usize;
            let shown = |value: Option<f64>, digits: usize| value.map(|value| rounded(value, digits).into());
            [
                Some(label.into()),
                shown(Some(value), digits),
                shown(Some(error), 2),
                shown(exact, digits.max(4)),
                shown(limit, digits.max(4)),
            ]
        })
        .collect();
    let reason = match subject {
        Subject::Statistic { target: Some(target), .. } => text!("For {} as an estimator of {}:", &name, &target.shown),
        _ => text!("For {}:", &name),
    };
    let table = table_of_used_columns(["", "simulated", "std. error", "exact", "large-sample"], cells);
    steps.push(Step::new(reason, Body::Table(table)).answer());
    if (1..draws.values.len()).contains(&draws.intervals) {
        steps.push(Step::say(format!(
            "The coverage is that of the {} samples with a regular maximum.",
            draws.intervals
        )));
    }
    steps.push(Step::new("", Body::Plot(histogram(name, draws.values, theory.normal_curve(), theory.target))).answer());
    fields.push(("target", theory.target.into()));
    fields.extend(rows.into_iter().map(|(field, _, (value, error), exact, limit)| {
        (
            field,
            Value::object([
                ("simulated", value.into()),
                ("error", error.into()),
                ("exact", exact.into()),
                ("large_sample", limit.into()),
            ]),
        )
    }));
    Value::object(fields)
}
