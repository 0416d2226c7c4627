//! The sampling distribution of an estimator by repeated seeded samples, beside what theory says of it.

mod draw;
mod histogram;
mod summary;

pub use draw::Sampler;

use super::Problem;
use super::estimators::Named;
use super::fit::{Data, Formulas, NORMAL_POINT, Progress, Refitter, shown_float, shown_number};
use crate::derivation::{Form, Report, Step, Text, Value};
use crate::expr::Expr;
use crate::numeric::symmetric::bilinear;
use crate::text;

pub const MOST_SAMPLES: usize = 10_000_000;
const USUAL_SAMPLES: usize = 10_000;
/// Unless more are asked for, sampling stops at a round number after this many draws, or as much other work.
const USUAL_WORK: usize = 10_000_000;

pub enum Subject {
    /// The maximum likelihood estimator of a function of the parameters.
    Mle(Named),
    Statistic {
        statistic: Named,
        target: Option<Named>,
    },
}

pub struct Settings {
    /// In the order of the parameters.
    pub truth: Vec<Expr>,
    /// The sizes, the constants and the covariates.
    pub design: Data,
    pub samples: Option<usize>,
    pub seed: u64,
}

/// What the samples gave for one subject.
#[derive(Default)]
struct Draws {
    values: Vec<f64>,
    /// The samples that had a Wald interval, and those in which it held the true value.
    intervals: usize,
    covering: usize,
    /// Whether the estimates came from a closed form.
    is_closed: bool,
}

impl Subject {
    fn formula(&self) -> &Expr {
        match self {
            Self::Mle(target) => &target.value,
            Self::Statistic { statistic, .. } => &statistic.value,
        }
    }
}

pub fn simulate(
    problem: &Problem,
    subjects: &[Subject],
    settings: &Settings,
    progress: Progress,
) -> Result<Report, Text> {
    let model = &problem.model;
    let truth: Vec<f64> = settings.truth.iter().map(super::fit::number_of).collect();
    let mut sampler = Sampler::new(model, &truth, &settings.design, settings.seed)?;
    let mut refitter =
        subjects.iter().any(|subject| matches!(subject, Subject::Mle(_))).then(|| Refitter::new(problem));
    let with_gradient = |subject: &Subject| {
        let gradient = model.parameters.iter().map(|parameter| subject.formula().derivative(parameter));
        Formulas::new(model, &[subject.formula().clone()].into_iter().chain(gradient).collect::<Vec<_>>())
    };
    let formulas: Vec<Formulas> = subjects.iter().map(with_gradient).collect();
    let is_closed = refitter.as_ref().is_some_and(Refitter::is_closed);
    let mut draws: Vec<Draws> = subjects.iter().map(|_| Draws { is_closed, ..Draws::default() }).collect();
    let (wanted, mut done, mut rows, mut without_mle) = (settings.samples.unwrap_or(USUAL_SAMPLES), 0, 0, 0);
    let proceed = || !problem.context().budget().is_interrupted();
    while done < wanted && proceed() {
        let work = rows + sampler.work + refitter.as_ref().map_or(0, |refitter| refitter.work);
        if settings.samples.is_none() && matches!(done, 100 | 200 | 500 | 1000 | 2000 | 5000) && 2 * work > USUAL_WORK {
            break;
        }
        progress("Simulating", done as u64, wanted as u64);
        let numbers = sampler.draw(&proceed)?;
        let fit = refitter.as_mut().and_then(|refitter| refitter.fit(&numbers, &truth));
        for ((subject, formulas), draws) in subjects.iter().zip(&formulas).zip(&mut draws) {
            match (subject, &fit) {
                (Subject::Statistic { .. }, _) => draws.values.push(formulas.values(&truth, &numbers)[0]),
                (Subject::Mle(_), None) => {}
                (Subject::Mle(_), Some(fit)) => {
                    let values = formulas.values(&fit.estimates, &numbers);
                    draws.values.push(values[0]);
                    let Some(covariance) = &fit.covariance else { continue };
                    let variance = bilinear(&values[1..], covariance, &values[1..]);
                    draws.intervals += 1;
                    draws.covering += usize::from(
                        (values[0] - formulas.values(&truth, &numbers)[0]).abs() <= NORMAL_POINT * variance.sqrt(),
                    );
                }
            }
        }
        without_mle += usize::from(refitter.is_some() && fit.is_none());
        rows += numbers.rows.iter().map(|rows| rows.count()).sum::<usize>();
        done += 1;
    }
    let mut report = Report::new("Simulation", opening(problem, settings, done), Value::Null);
    let steps = &mut report.sections[0].steps;
    let clipped = sampler.clipped();
    steps.extend((clipped > 0).then(|| {
        let remedy =
            "Each was moved to the nearest number inside, which biases a figure that depends on that distance.";
        let count = format!(
            "For {clipped} of the values drawn, floating point could not hold the distance to an end of the support."
        );
        Step::say(format!("{count} {remedy}")).answer()
    }));
    if let Some(refitter) = &refitter {
        steps.extend(
            (!refitter.is_closed())
                .then(|| Step::say("Each sample is fitted numerically, starting from the true values.")),
        );
        let count = match without_mle {
            0 => "Every sample had a maximum likelihood estimate.".to_string(),
            _ => format!(
                "{without_mle} of the samples had no maximum likelihood estimate, and are left out of its figures."
            ),
        };
        steps.push(Step::say(count).answer());
    }
    let results = subjects
        .iter()
        .zip(draws)
        .map(|(subject, draws)| summary::describe(problem, settings, subject, draws, done, steps));
    let results = Value::List(results.collect());
    let without_mle = refitter.map(|_| without_mle as f64);
    report.result = Value::object([
        ("samples", (done as f64).into()),
        ("seed", (settings.seed as f64).into()),
        ("without_mle", without_mle.into()),
        ("clipped", (clipped as f64).into()),
        ("estimators", results),
    ]);
    Ok(report)
}

fn opening(problem: &Problem, settings: &Settings, samples: usize) -> Vec<Step> {
    let scalars =
        settings.design.scalars.iter().filter(|(symbol, _)| !symbol.is_data()).map(|(symbol, value)| (symbol, value));
    let values = scalars.chain(problem.model.parameters.iter().zip(&settings.truth));
    let values: Vec<Form> = values.map(|(symbol, value)| Form::from(symbol).equals(shown_number(value))).collect();
    let with = if values.is_empty() { Text::default() } else { text!(" with {}", Text::listing(values)) };
    let sentence =
        text!("Draw {} samples{}, from seed {}.", samples.to_string(), with, shown_float(settings.seed as f64));
    vec![Step::say(sentence).answer()]
}
