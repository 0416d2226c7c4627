//! The fit as it is shown.

use super::admissible::{shown_float, shown_number};
use super::data::{Data, number_of};
use super::intervals::NORMAL_POINT;
use super::newton::{Shape, Summit};
use super::statistics::Formulas;
use super::summaries::Summaries;
use super::surface::Surface;
use super::verdict::{explanation, tendencies};
use super::{Fit, Kind};
use crate::derivation::{Body, Form, Link, Report, Step, Table, Text, Value};
use crate::expr::{Expr, Symbol};
use crate::inference::mle::{Mle, Outcome};
use crate::inference::{Quantity, QuantityKind};
use crate::numeric::symmetric::bilinear;
use crate::text;

const DIGITS: usize = 7;

/// To this many significant digits, with no zeros added to a number that has fewer.
pub fn rounded(value: f64, digits: usize) -> Form {
    match format!("{value:.*e}", digits - 1).parse::<f64>() {
        _ if value.is_infinite() => (Expr::infinity() * value.signum() as i64).into(),
        Ok(short) if (short - value).abs() <= 1e-12 * value.abs() => shown_float(short),
        _ => Form::Float(value, digits),
    }
}

pub(super) fn number(value: f64) -> Form {
    rounded(value, DIGITS)
}

/// With more digits where the usual ones would not reach the third of the standard error.
fn beside_error(value: f64, error: Option<f64>, digits: usize) -> Form {
    let needed = error.map_or(0.0, |error| value.abs().log10().floor() - error.log10().floor() + 3.0);
    rounded(value, digits.max(needed.clamp(0.0, 15.0) as usize))
}

/// A log-likelihood, of which differences matter, so it keeps three decimals however large it is.
fn level(value: f64) -> Form {
    beside_error(value, Some(0.1), DIGITS)
}

/// A table without the columns in which no row has anything.
pub fn table_of_used_columns<const N: usize>(header: [&str; N], rows: Vec<[Option<Text>; N]>) -> Table {
    let used: Vec<usize> = (0..N).filter(|&column| rows.iter().any(|row| row[column].is_some())).collect();
    let cells = |row: &[Option<Text>; N]| used.iter().map(|&column| row[column].clone().unwrap_or_default()).collect();
    Table { header: used.iter().map(|&column| header[column].into()).collect(), rows: rows.iter().map(cells).collect() }
}

/// `None` if the data were impossible at every point tried.
pub fn fit(surface: &Surface, data: &Data, start: &[f64], quantities: &[Quantity]) -> Option<Report> {
    let fit = Fit::of(surface, data, start)?;
    let writer = Writer { surface, data, fit: &fit, parameters: &surface.problem.model.parameters };
    let why = explanation(surface, &fit.found.best, fit.kind);
    let mut fields = vec![("converged", fit.kind.is_converged().into()), ("verdict", fit.kind.name().into())];
    let mut steps = Vec::new();
    if fit.kind.is_converged() {
        steps.extend(if fit.is_closed { writer.closed_form() } else { writer.iterations() });
        steps.extend((!why.is_empty()).then(|| Step::say(&why).answer()));
        writer.information(&mut steps, &mut fields);
        writer.estimates(quantities, &mut steps, &mut fields);
        writer.criteria(&mut steps, &mut fields);
    } else {
        steps.push(Step::say(&why).answer());
        steps.extend(writer.where_it_ended());
        fields.extend(writer.what_is_determined());
    }
    fields.extend((!why.is_empty()).then(|| ("why", why.into())));
    writer.elsewhere(&mut steps, &mut fields);
    Some(Report::new("Fit", steps.into_iter().map(Step::unasserted).collect(), Value::object(fields)))
}

type Fields = Vec<(&'static str, Value)>;

struct Writer<'a> {
    surface: &'a Surface<'a>,
    data: &'a Data,
    fit: &'a Fit,
    parameters: &'a [Symbol],
}

/// One line of the table of estimates.
struct Line {
    name: Form,
    estimate: f64,
    error: Option<f64>,
    profile: Option<[f64; 2]>,
}

impl Line {
    fn wald(&self) -> Option<[f64; 2]> {
        self.error.map(|error| [-1.0, 1.0].map(|side| self.estimate + side * NORMAL_POINT * error))
    }

    fn cells(&self) -> [Option<Text>; 5] {
        let interval = |ends: [f64; 2]| {
            let scale = self.error.unwrap_or((ends[1] - ends[0]) / 4.0);
            let shown = |end: f64| if end.is_nan() { Form::words("?") } else { beside_error(end, Some(scale), 3) };
            Form::Interval(Box::new(ends.map(|end| (shown(end), false))))
        };
        let estimate = beside_error(self.estimate, self.error, DIGITS);
        [
            Some(self.name.clone()),
            Some(estimate),
            self.error.map(|error| rounded(error, 4)),
            self.wald().map(interval),
            self.profile.map(interval),
        ]
        .map(|cell| cell.map(Text::from))
    }
}

impl Writer<'_> {
    fn loglik(&self, height: f64) -> f64 {
        height + self.surface.constant().unwrap_or(0.0)
    }

    fn closed_form(&self) -> Vec<Step> {
        let (closed, context) = (self.fit.mle.as_deref().and_then(Mle::closed), self.surface.problem.context());
        let summaries = Summaries::new(context, self.data).ok();
        let line = |(at, (symbol, formula)): (usize, &(Symbol, Expr))| {
            let (value, line) = (self.fit.estimates[at], Form::hat(symbol).equals(formula));
            let exact = summaries.as_ref().and_then(|summaries| summaries.value(formula));
            let is_short = |exact: &Expr| {
                exact.size() <= 12 && !exact.any(&|part| part.as_number().is_some_and(|number| number.bits() > 40))
            };
            let exact = exact.filter(|exact| is_short(exact) && (number_of(exact) - value).abs() <= 1e-6 * value.abs());
            let decimal = beside_error(value, self.fit.standard_error(at), DIGITS);
            match exact {
                Some(exact) if exact.as_i64().is_some() => line.equals(exact),
                Some(exact) if shown_number(&exact) == decimal => line.equals(exact).equals(decimal),
                Some(exact) => line.equals(exact).linked(Link::Approximately, decimal),
                None if decimal == shown_float(value) => line.equals(decimal),
                None => line.linked(Link::Approximately, decimal),
            }
        };
        vec![Step::lines("Put the data into the closed form.", closed.unwrap_or_default().iter().enumerate().map(line))]
    }

    fn table_of_points<'p>(&self, first: &str, points: impl Iterator<Item = (String, &'p [f64], f64)>) -> Body {
        let header =
            [first.into()].into_iter().chain(self.parameters.iter().map(Text::from)).chain([Form::label("ell").into()]);
        let row = |(name, point, height): (String, &[f64], f64)| {
            let cells = point.iter().map(|&value| number(value)).chain([level(self.loglik(height))]);
            [name.into()].into_iter().chain(cells.map(Text::from)).collect()
        };
        Body::Table(Table { header: header.collect(), rows: points.map(row).collect() })
    }

    fn iterations(&self) -> Vec<Step> {
        const SHOWN: usize = 12;
        let Summit { path, shape, .. } = &self.fit.found.best;
        if self.fit.kind != Kind::Regular || !matches!(shape, Shape::Peak(_)) {
            return vec![Step::say("Maximise the log-likelihood numerically.")];
        }
        let mut path: Vec<_> = path.iter().collect();
        path.dedup_by(|later, earlier| later.0.iter().zip(&earlier.0).all(|(&a, &b)| (a - b).abs() <= 1e-8 * b.abs()));
        let is_shown = |step: usize| step < 3 || step + SHOWN - 3 >= path.len();
        let points = path.iter().enumerate().filter(|(step, _)| is_shown(*step));
        let table =
            self.table_of_points("step", points.map(|(step, (point, height))| (step.to_string(), &point[..], *height)));
        let starts = self.fit.found.starts;
        let newton = "by Newton's method, with its exact derivatives";
        let method = match starts {
            _ if self.surface.plan.concavity.is_some() => {
                format!("The log-likelihood has only one peak. Find it {newton}.")
            }
            2.. => format!(
                "Maximise the log-likelihood {newton}, and keep the highest maximum from {starts} starting points."
            ),
            _ => format!("Maximise the log-likelihood {newton}."),
        };
        vec![Step::say(method), Step::new("The iterations that reached the maximum:", table).detail()]
    }

    fn information(&self, steps: &mut Vec<Step>, fields: &mut Fields) {
        let (Kind::Regular, Some(covariance)) = (self.fit.kind, &self.fit.covariance) else { return };
        let count = self.parameters.len();
        let information: Vec<Vec<f64>> =
            self.surface.slope(&self.fit.estimates).information.chunks(count).map(<[f64]>::to_vec).collect();
        let correlation = |i: usize, j: usize| covariance[i][j] / covariance[i][i].sqrt() / covariance[j][j].sqrt();
        // An entry that is zero but for rounding is shown as zero.
        let cleaned =
            |i: usize, j: usize, value: f64, size: f64| if i != j && value.abs() < 1e-9 * size { 0.0 } else { value };
        let matrix = |entry: &dyn Fn(usize, usize) -> f64| -> Vec<Vec<f64>> {
            (0..count).map(|i| (0..count).map(|j| entry(i, j)).collect()).collect()
        };
        let information =
            matrix(&|i, j| cleaned(i, j, information[i][j], information[i][i].sqrt() * information[j][j].sqrt()));
        let correlations = matrix(&|i, j| cleaned(i, j, correlation(i, j), 1.0));
        let shown = |rows: &[Vec<f64>], digits: usize| match rows {
            [only] => rounded(only[0], digits),
            _ => {
                Form::Matrix(rows.iter().map(|row| row.iter().map(|&entry| rounded(entry, digits)).collect()).collect())
            }
        };
        let name = Form::label("J").at(self.parameters.iter().map(Form::hat));
        let reason = match count {
            1 => {
                "The observed information is minus the second derivative at the maximum. Its reciprocal estimates the variance."
            }
            _ => {
                "The observed information is minus the Hessian at the maximum. Its inverse estimates the covariance matrix."
            }
        };
        steps.push(
            Step::show(reason, name).link(Link::Approximately, shown(&information, if count > 2 { 4 } else { 6 })),
        );
        match self.parameters {
            [_] => {}
            [first, second] => {
                let reason = text!(
                    "The correlation between {} and {} is {}.",
                    Form::hat(first),
                    Form::hat(second),
                    rounded(correlations[0][1], 4)
                );
                steps.push(Step::say(reason));
            }
            _ => steps.push(Step::show("The correlations between the estimates are", shown(&correlations, 3))),
        }
        fields.push(("parameters", Value::names(self.parameters)));
        fields.extend([
            ("information", information.into()),
            ("covariance", covariance.clone().into()),
            ("correlations", correlations.into()),
        ]);
    }

    /// A named target with its delta-method error, or a named estimator's value.
    fn line_of(&self, quantity: &Quantity) -> Option<Line> {
        let is_target = matches!(quantity.kind, QuantityKind::Target);
        let gradient = self.parameters.iter().map(|parameter| quantity.value.derivative(parameter));
        let formulas: Vec<Expr> = [quantity.value.clone()].into_iter().chain(gradient).collect();
        let values = Formulas::evaluate(&self.surface.problem.model, &formulas, &self.fit.estimates, self.data);
        let has_errors =
            (0..self.parameters.len()).all(|at| values[at + 1] == 0.0 || self.fit.standard_error(at).is_some());
        let variance = |covariance: &Vec<Vec<f64>>| bilinear(&values[1..], &covariance.concat(), &values[1..]);
        // The terms of the variance can cancel until nothing but rounding is left.
        let size: f64 = (0..self.parameters.len())
            .map(|at| (values[at + 1] * self.fit.standard_error(at).unwrap_or(0.0)).powi(2))
            .sum();
        let variance = self.fit.covariance.as_ref().filter(|_| is_target && has_errors).map(variance);
        let error = variance.filter(|&variance| variance > 1e-11 * size).map(f64::sqrt);
        let line = Line {
            name: Form::label(&quantity.name),
            estimate: values[0],
            error: error.filter(|error| error.is_normal()),
            profile: None,
        };
        (!line.estimate.is_nan()).then_some(line)
    }

    fn estimates(&self, quantities: &[Quantity], steps: &mut Vec<Step>, fields: &mut Fields) {
        let of_parameter = |(at, symbol): (usize, &Symbol)| Line {
            name: symbol.into(),
            estimate: self.fit.estimates[at],
            error: self.fit.standard_error(at),
            profile: self.fit.profile_interval(self.surface, at),
        };
        let lines: Vec<Line> = self.parameters.iter().enumerate().map(of_parameter).collect();
        let derived: Vec<(&str, Line)> =
            quantities.iter().filter_map(|quantity| Some((&*quantity.name, self.line_of(quantity)?))).collect();
        let cells: Vec<_> = lines.iter().chain(derived.iter().map(|(_, line)| line)).map(Line::cells).collect();
        let table = table_of_used_columns(["", "estimate", "std. error", "95% Wald", "95% profile"], cells);
        let reason = if lines.len() + derived.len() == 1 { "The estimate:" } else { "The estimates:" };
        steps.push(Step::new(reason, Body::Table(table)).answer());
        self.cautions(&lines, steps);
        let by_delta: Vec<&Form> =
            derived.iter().filter(|(_, line)| line.error.is_some()).map(|(_, line)| &line.name).collect();
        steps.extend(
            (!by_delta.is_empty()).then(|| {
                Step::say(text!("For {}, the standard error is by the delta method.", Text::listing(by_delta)))
            }),
        );
        let each = |part: &dyn Fn(&Line) -> Value| Value::by_symbol(self.parameters.iter().zip(lines.iter().map(part)));
        let end = |end: f64| if end.is_infinite() { Value::from(number(end)) } else { end.into() };
        let ends = |ends: Option<[f64; 2]>| Value::from(ends.map(|ends| Value::List(ends.map(end).into())));
        let quantity = |line: &Line| {
            Value::object([
                ("estimate", line.estimate.into()),
                ("standard_error", line.error.into()),
                ("wald_interval", ends(line.wald())),
            ])
        };
        fields.extend([
            ("estimates", each(&|line| line.estimate.into())),
            ("standard_errors", each(&|line| line.error.into())),
            ("wald_intervals", each(&|line| ends(line.wald()))),
            ("profile_intervals", each(&|line| ends(line.profile))),
            ("quantities", Value::object(derived.iter().map(|(name, line)| (*name, quantity(line))))),
        ]);
    }

    fn cautions(&self, lines: &[Line], steps: &mut Vec<Step>) {
        let ends = self.surface.plan.charts.space_ends.values(&self.surface.inputs(&self.fit.estimates));
        let overshoots =
            |(line, ends): &(&Line, &[f64])| line.wald().is_some_and(|wald| wald[0] < ends[0] || wald[1] > ends[1]);
        let names: Vec<&Form> =
            lines.iter().zip(ends.chunks(2)).filter(overshoots).map(|(line, _)| &line.name).collect();
        if !names.is_empty() {
            steps.push(Step::say(text!(
                "For {}, the Wald interval leaves the parameter space; prefer the profile interval.",
                Text::listing(names)
            )));
        }
        let noise = self.fit.found.best.height.noise;
        if noise > 1e-5 {
            steps.push(
                Step::say(text!(
                    "Rounding error in {} is about {}, so the last digits here are uncertain.",
                    Form::label("ell"),
                    rounded(noise, 1)
                ))
                .answer(),
            );
        }
        if lines.iter().flat_map(|line| line.profile).flatten().any(f64::is_nan) {
            steps
                .push(Step::say("An end marked ? was not found: the profile could not be followed that far.").answer());
        }
    }

    fn criteria(&self, steps: &mut Vec<Step>, fields: &mut Fields) {
        let (blocks, point) = (&self.surface.problem.model.blocks, self.data.point());
        let loglik = self.surface.constant().map(|_| self.fit.loglik);
        let count = self.parameters.len() as f64;
        // One observation, or a bare likelihood, says nothing of how much data there are.
        let size =
            blocks.iter().map(|block| (!block.is_once()).then(|| point.value(&block.sample.size))).sum::<Option<f64>>();
        let aic = loglik.map(|loglik| 2.0 * count - 2.0 * loglik);
        let bic = loglik.zip(size).map(|(loglik, size)| count * size.ln() - 2.0 * loglik);
        let named = [
            (Form::label("ell").at(self.parameters.iter().map(Form::hat)), loglik),
            (Form::words("AIC"), aic),
            (Form::words("BIC"), bic),
        ];
        let shown: Vec<Form> = named.into_iter().filter_map(|(name, value)| Some(name.equals(level(value?)))).collect();
        steps.push(match loglik {
            Some(_) => Step::show("At the maximum,", Form::List(shown)).answer(),
            None => Step::say(
                "The summaries fix the log-likelihood only up to a constant, so its value, AIC and BIC are not given.",
            ),
        });
        fields.extend([("loglik", loglik.into()), ("aic", aic.into()), ("bic", bic.into()), ("n", size.into())]);
    }

    /// Along a ridge, ℓ and the parameters that take no part in it still have their values.
    fn what_is_determined(&self) -> Fields {
        let (Kind::Ridge, Shape::Ridge(level)) = (self.fit.kind, &self.fit.found.best.shape) else {
            return ["estimates", "standard_errors", "loglik"].map(|name| (name, Value::Null)).into();
        };
        let estimates =
            self.fit.estimates.iter().enumerate().map(|(at, &value)| (!level.contains(&at)).then_some(value));
        vec![
            ("estimates", Value::by_symbol(self.parameters.iter().zip(estimates))),
            ("standard_errors", Value::Null),
            ("loglik", self.surface.constant().map(|_| self.fit.loglik).into()),
        ]
    }

    fn where_it_ended(&self) -> Option<Step> {
        let values = || {
            self.parameters
                .iter()
                .zip(&self.fit.estimates)
                .map(|(symbol, &value)| Form::from(symbol).equals(number(value)))
        };
        let height = self.surface.constant().map(|_| Form::label("ell").equals(level(self.fit.loglik)));
        let model = &self.surface.problem.model;
        match (self.fit.kind, self.fit.mle.as_ref().map(|mle| &mle.outcome)) {
            (Kind::Ridge, Some(Outcome::Interval(ranges))) => {
                let range = |(symbol, from, to): &(Symbol, Expr, Expr)| {
                    let ends = Formulas::evaluate(model, &[from.clone(), to.clone()], &self.fit.estimates, self.data);
                    let interval = Form::Interval(Box::new([(number(ends[0]), true), (number(ends[1]), true)]));
                    if ends[0] == ends[1] {
                        Form::hat(symbol).equals(number(ends[0]))
                    } else {
                        Form::hat(symbol).linked(Link::In, interval)
                    }
                };
                Some(Step::lines("Every point of this range is a maximum:", ranges.iter().map(range)).answer())
            }
            (Kind::Ridge, _) => Some(Step::show("One of the maxima is", Form::List(values().chain(height).collect()))),
            (Kind::Unbounded, _) => None,
            _ => Some(Step::show(
                "The search ended at this point, which is not an estimate:",
                Form::List(values().chain(height).collect()),
            )),
        }
    }

    fn elsewhere(&self, steps: &mut Vec<Step>, fields: &mut Fields) {
        let found = &self.fit.found;
        if !found.others.is_empty() {
            let is_tied = found.others[0].height.value > found.best.height.value - 1e3 * found.best.height.tolerance();
            let reason = match (self.fit.kind.is_converged(), is_tied) {
                (false, _) => "The likelihood has local maxima too, but they are lower:",
                (true, true) => {
                    "The likelihood has other local maxima, and one is just as high, so the data cannot choose between them:"
                }
                (true, false) => "The likelihood has other local maxima, which are lower:",
            };
            let points = found
                .others
                .iter()
                .zip(2..10)
                .map(|(other, rank)| (rank.to_string(), &other.point[..], other.height.value));
            steps.push(Step::new(reason, self.table_of_points("rank", points)).answer());
            let is_plausible = 2.0 * (found.best.height.value - found.others[0].height.value) < NORMAL_POINT.powi(2);
            if is_plausible && self.fit.kind == Kind::Regular {
                steps.push(Step::say("A 95% likelihood region holds more than one of these maxima, so the intervals above may be only part of it."));
            }
        }
        let other = |other: &Summit| {
            let estimates = Value::by_symbol(self.parameters.iter().zip(other.point.iter().copied()));
            Value::object([("estimates", estimates), ("loglik", self.loglik(other.height.value).into())])
        };
        fields.push(("other_maxima", Value::List(found.others.iter().map(other).collect())));
        if let Some(ends) = &found.unbounded {
            let towards = tendencies(self.surface, &found.best.point, ends);
            steps.push(
                Step::say(text!("This maximum is only local: elsewhere the likelihood is unbounded, as {}.", towards))
                    .answer(),
            );
        }
        fields.push(("unbounded_elsewhere", found.unbounded.is_some().into()));
    }
}
