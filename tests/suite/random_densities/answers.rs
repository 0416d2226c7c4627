//! Holds each part of a `derive` against the truth.

use loglik::expr::{Expr, Head};
use loglik::numeric::evaluate::Point;
use loglik::render::json;
use loglik::session::Session;
use nalgebra::DMatrix;
use serde_json::Value;

use super::case::{Case, KNOWN};
use super::maximum::{Maximum, search};
use super::quadrature::Trouble;
use super::truth::{Truth, moved};
use crate::support::{Run, run};

pub enum Verdict {
    Right,
    /// The numerics could not tell.
    Unverified,
    Declined(String),
    /// An internal error or a panic.
    Failed(String),
    Wrong(String),
}

use Verdict::*;

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Right => "right",
            Unverified => "unverified",
            Declined(_) => "declined",
            Failed(_) => "FAILED",
            Wrong(_) => "WRONG",
        }
    }

    pub fn detail(&self) -> Option<&str> {
        match self {
            Right | Unverified => None,
            Declined(detail) | Failed(detail) | Wrong(detail) => Some(detail),
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Failed(_) | Wrong(_))
    }
}

/// `Ok` is right.
type Check<T = ()> = Result<T, Verdict>;

fn ensure(holds: bool, complaint: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(Wrong(complaint())) }
}

fn text(formula: &Value) -> Check<&str> {
    formula.as_str().ok_or_else(|| Declined("no formula".into()))
}

/// No statement on a valid model may fail, except by saying that something could not be worked out.
fn accepted(run: &Run) -> Check {
    match run.errors().into_iter().next() {
        Some(error) if error.contains("internal error") => Err(Failed(error)),
        Some(error) if error.contains("could not") => Err(Declined(error)),
        Some(error) => Err(Wrong(error)),
        None => Ok(()),
    }
}

pub fn judge(case: &Case, run: Run) -> Vec<(&'static str, Verdict)> {
    let Some(truth) = Truth::of(case) else { return vec![("run", Unverified)] };
    if run.errors().iter().any(|error| error.contains("does not appear")) && truth.has_idle_parameter() {
        return vec![("run", Right)];
    }
    if let Err(verdict) = accepted(&run) {
        return vec![("run", verdict)];
    }
    let [model, derived] = [0, 1].map(|index| json::entry(&run.entries[index])["result"].clone());
    let density = &model["samples"][0]["density"];
    let mut judge = Judge { truth: &truth, session: run.session };
    let checks = [
        ("run", Ok(())),
        ("density", judge.density(density)),
        ("retyped", judge.retyped(density)),
        ("space", judge.space()),
        ("likelihood", text(&derived["likelihood"]["formula"]).and_then(|formula| judge.likelihood(formula))),
        ("loglik", judge.loglik(&derived["loglik"]["formula"])),
        ("sufficient", judge.sufficient(&derived["sufficient"])),
        ("score", judge.score(&derived["score"]["vector"])),
        ("hessian", judge.hessian(&derived["hessian"]["matrix"])),
        ("mle", judge.mle(&derived["mle"])),
        ("information", judge.information(&derived["information"], false)),
        ("crlb", judge.information(&derived["crlb"], true)),
    ];
    checks.into_iter().map(|(question, check)| (question, check.err().unwrap_or(Right))).collect()
}

struct Judge<'a> {
    truth: &'a Truth<'a>,
    session: Session,
}

impl Judge<'_> {
    fn read(&mut self, formula: &str) -> Check<Expr> {
        self.session.expression(formula).map_err(|_| Wrong(format!("{formula} does not read back")))
    }

    fn point(&mut self, theta: &[f64]) -> Check<Point> {
        let (sample, mut point) = (&self.truth.sample, Point::default());
        let parameters = self.truth.case.parameters.iter().map(|parameter| parameter.name).zip(theta.iter().copied());
        for (name, value) in parameters.chain([KNOWN, ("n", sample.len() as f64)]) {
            self.session
                .expression(name)
                .iter()
                .filter_map(Expr::as_symbol)
                .for_each(|symbol| point.set(symbol, value));
        }
        point.set_column(self.read("x")?.as_symbol().unwrap(), sample.clone());
        Ok(point)
    }

    /// The value on the sample. With no `theta`, a formula that holds a parameter is NaN.
    fn value(&mut self, formula: &str, theta: &[f64]) -> Check<f64> {
        let value = self.point(theta)?.value(&self.read(formula)?);
        let is_numerical = formula.contains("integral(") || formula.contains("series(");
        if value.is_nan() && is_numerical { Err(Unverified) } else { Ok(value) }
    }

    /// How far rounding alone may move the value, where the formula's terms cancel.
    fn rounding(&mut self, formula: &str, theta: &[f64]) -> Check<f64> {
        let (point, value) = (self.point(theta)?, self.read(formula)?);
        let branches = if *value.head() == Head::Cases { value.args() } else { std::slice::from_ref(&value) };
        Ok(1e-13 * branches.iter().map(|branch| point.magnitude(branch)).fold(0.0, f64::max))
    }

    fn place(&self, theta: &[f64]) -> String {
        format!("at {theta:?} for x = {:?}", self.truth.sample)
    }

    fn agrees(&mut self, formula: &str, theta: &[f64], expected: f64, tolerance: f64) -> Check {
        if expected.is_nan() {
            return Err(Unverified);
        }
        let found = self.value(formula, theta)?;
        let error = (found - expected).abs();
        if error > tolerance && error < self.rounding(formula, theta)? {
            return Err(Unverified);
        }
        ensure(error <= tolerance, || format!("{formula} is {found}, not {expected}, {}", self.place(theta)))
    }

    /// The parameters at which formulas are tried, with the log-likelihood at each.
    fn trials(&self) -> Vec<(Vec<f64>, f64)> {
        let all = [&self.truth.theta].into_iter().chain(&self.truth.others);
        all.map(|theta| (theta.clone(), self.truth.loglik(theta))).filter(|(_, loglik)| !loglik.is_nan()).collect()
    }

    fn density(&mut self, density: &Value) -> Check {
        self.loglik(&format!("sum(log({}))", text(density)?).into())
    }

    /// The density that was found is accepted when it is typed with `=`, and refused when it is doubled.
    fn retyped(&self, density: &Value) -> Check {
        let typed = |factor: u8| Ok(run(&self.truth.case.with_space(&format!("= {factor}*({})", text(density)?))));
        accepted(&typed(1)?)?;
        let doubled = typed(2)?;
        if doubled.text().contains("could not be checked") {
            return Err(Declined("the mass was not checked".into()));
        }
        ensure(!doubled.errors().is_empty(), || format!("twice {density} passes for a density"))
    }

    /// A space that is worked out holds the usual values, and no value at which there is no density.
    fn space(&self) -> Check {
        const GRID: [f64; 9] = [-6.3, -2.4, -1.3, -0.6, -0.2, 0.3, 0.8, 1.7, 5.2];
        let (truth, case) = (self.truth, self.truth.case);
        let found = run(&case.without_space(&case.proportional()));
        accepted(&found)?;
        let conditions = found.result()["space"].as_array().unwrap().clone();
        let all = conditions.iter().filter_map(Value::as_str).chain(["0 < 1"]).collect::<Vec<_>>().join(" and ");
        let (mut judge, inside) = (Judge { truth, session: found.session }, format!("ind({all})"));
        if judge.value(&inside, &truth.theta)? != 1.0 {
            return Err(Declined(format!("{all} leaves out {:?}", truth.theta)));
        }
        // Two roots of x can merge into a whole power, which is real where each alone is not.
        if case.kernel.matches("x^").count() + case.kernel.matches("sqrt(x)").count() > 1 {
            return Err(Unverified);
        }
        for (index, _) in case.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_whole()) {
            for theta in GRID.map(|value| moved(&truth.theta, index, value - truth.theta[index])) {
                let is_invalid =
                    judge.value(&inside, &theta)? == 1.0 && matches!(truth.rule(&theta), Err(Trouble::Invalid));
                ensure(!is_invalid, || format!("{all} allows {theta:?}, where there is no density"))?;
            }
        }
        Ok(())
    }

    fn likelihood(&mut self, formula: &str) -> Check {
        for (theta, loglik) in
            self.trials().into_iter().filter(|(_, loglik)| loglik.is_infinite() || loglik.abs() < 300.0)
        {
            // Outside the support, a formula may have no value.
            if loglik.is_finite() || !self.value(formula, &theta)?.is_nan() {
                self.agrees(formula, &theta, loglik.exp(), 1e-5 * loglik.exp())?;
            }
        }
        Ok(())
    }

    fn loglik(&mut self, formula: &Value) -> Check {
        let mut inside = self.trials().into_iter().filter(|(_, loglik)| loglik.is_finite());
        inside.try_for_each(|(theta, loglik)| self.agrees(text(formula)?, &theta, loglik, 1e-5 + 1e-9 * loglik.abs()))
    }

    fn sufficient(&mut self, result: &Value) -> Check {
        let (case, statistics) = (self.truth.case, &result["statistics"]);
        if let Some(statistics) = statistics.as_array() {
            let mut g = text(&result["g"])?.to_string();
            ensure(!g.replace("exp", "").replace("max", "").contains('x'), || format!("g = {g} holds the data"))?;
            for (index, statistic) in statistics.iter().enumerate().rev() {
                g = g.replace(&format!("T{}", index + 1), &format!("({})", text(statistic)?));
            }
            for part in statistics.iter().chain([&result["h"]]) {
                ensure(!self.read(text(part)?)?.has_parameter(), || format!("{part} holds a parameter"))?;
            }
            self.likelihood(&format!("({})*({g})", text(&result["h"])?))?;
        } else if statistics != "order" {
            return Err(Declined("no statistic".into()));
        }
        let is_smooth = !case.is_discrete && !case.has_moving_support() && !case.kernel.contains('|');
        let least = is_smooth.then(|| self.truth.dimension()).flatten();
        let count = statistics.as_array().map_or(usize::MAX, Vec::len);
        match least.filter(|least| *least < count).map(|least| format!("{least} would do in place of {statistics}")) {
            Some(complaint) if result["minimal"] == true => Err(Wrong(complaint)),
            Some(complaint) => Err(Declined(complaint)),
            None => Ok(()),
        }
    }

    fn derivative(&mut self, formula: &Value, by: &[usize]) -> Check {
        if self.truth.case.has_whole_parameter() {
            return Err(Unverified);
        }
        let expected = self.truth.derivative(by);
        self.agrees(text(formula)?, &self.truth.theta, expected, 1e-4 * (1.0 + expected.abs()))
    }

    fn score(&mut self, vector: &Value) -> Check {
        (0..self.truth.theta.len()).try_for_each(|index| self.derivative(&vector[index], &[index]))
    }

    fn hessian(&mut self, matrix: &Value) -> Check {
        let count = self.truth.theta.len();
        (0..count * count)
            .try_for_each(|at| self.derivative(&matrix[at / count][at % count], &[at / count, at % count]))
    }

    fn information(&mut self, result: &Value, is_inverse: bool) -> Check {
        let matrix = &result["matrix"];
        if self.truth.case.has_moving_support() {
            return ensure(result["regular"] != true && (!is_inverse || matrix.is_null()), || {
                "the support moves".into()
            });
        }
        ensure(result["regular"] != false, || format!("it is regular, but {}", result["why"]))?;
        let information = self.truth.information().ok_or(Unverified)?;
        let values = information.singular_values();
        let expected: DMatrix<f64> = match values.min() / values.max() {
            _ if !is_inverse => information,
            _ if values.max() < 1e-3 => return Err(Unverified),
            ..1e-14 => {
                return ensure(matrix.is_null(), || format!("the information is singular, but the bound is {matrix}"));
            }
            ..1e-4 => return Err(Unverified),
            _ => information.try_inverse().ok_or(Unverified)?,
        };
        let (count, tolerance) = (expected.nrows(), 1e-6 + expected.amax() * if is_inverse { 1e-2 } else { 1e-4 });
        let mut places = (0..count * count).map(|at| (at / count, at % count));
        places.try_for_each(|(row, column)| {
            self.agrees(text(&matrix[row][column])?, &self.truth.theta, expected[(row, column)], tolerance)
        })
    }

    fn mle(&mut self, result: &Value) -> Check {
        if result["kind"] == "unknown" {
            return Err(Declined(result["why"].to_string()));
        }
        let best = search(self.truth);
        let beaten = |judge: &Self| format!("{result}, but the maximum {} is {}", best.value, judge.place(&best.at));
        let is_right = match text(&result["kind"])? {
            // A pole at an end of the support can be too narrow for any search to meet.
            "none" if best.is_attained && self.truth.case.may_have_pole() => return Err(Unverified),
            "none" => !best.is_attained,
            "implicit" => self.is_solved_at(result, &best)?,
            _ => self.reaches(result, "from", &best)? && self.reaches(result, "to", &best)?,
        };
        ensure(is_right, || beaten(self))
    }

    /// Whether the estimates, or this end of their intervals, are as good as the best that was found.
    fn reaches(&mut self, result: &Value, end: &str, best: &Maximum) -> Check<bool> {
        let (truth, mut estimates) = (self.truth, Vec::new());
        let mut is_inside = true;
        for parameter in &truth.case.parameters {
            let estimate = &result["estimates"][parameter.name];
            let value = self.value(text(estimate.get(end).unwrap_or(estimate))?, &[])?;
            let ([from, to], [has_from, has_to]) = (parameter.range.ends, parameter.range.closed);
            is_inside &=
                value > from + if has_from { -1e-12 } else { 1e-9 } && value < to + if has_to { 1e-12 } else { -1e-9 };
            estimates.push(value);
        }
        if !is_inside {
            // A formula need only hold for the samples that have a maximiser.
            return if best.is_attained { Ok(false) } else { Err(Unverified) };
        }
        // At an open end of the support, the supremum counts as attained.
        let nudged = |(index, value): (usize, &f64)| match truth.case.parameters[index].is_whole() {
            true => *value,
            false => value + 1e-11 * (truth.theta[index] - value).signum(),
        };
        let inside: Vec<f64> = estimates.iter().enumerate().map(nudged).collect();
        match truth.loglik(&estimates).max(truth.loglik(&inside)) {
            loglik if loglik >= best.value - 1e-6 * (1.0 + best.value.abs()) => Ok(true),
            _ if truth.loglik(&inside).is_nan() => Err(Unverified),
            _ => Ok(false),
        }
    }

    /// Whether each equation is nearer to 0 at the maximum than a small step can bring it.
    fn is_solved_at(&mut self, result: &Value, best: &Maximum) -> Check<bool> {
        let is_at_end = |(parameter, value): (&super::case::Parameter, &f64)| {
            parameter.range.ends.iter().any(|end| (end - value).abs() < 1e-6)
        };
        // An equation describes a maximum inside the space.
        if !best.is_attained || self.truth.case.parameters.iter().zip(&best.at).any(is_at_end) {
            return Err(Unverified);
        }
        let mut residuals = Vec::new();
        for equation in result["equations"].as_array().into_iter().flatten() {
            residuals.push(text(equation)?.to_string());
        }
        for (name, estimate) in result["estimates"].as_object().into_iter().flatten() {
            residuals.push(format!("{name} - ({})", text(estimate)?));
        }
        for residual in &residuals {
            let (here, mut change) = (self.value(residual, &best.at)?, 0.0_f64);
            for index in 0..best.at.len() {
                for step in [-1e-3, 1e-3] {
                    let near = self.value(residual, &moved(&best.at, index, step * best.at[index].abs().max(0.1)))?;
                    change = change.max((near - here).abs());
                }
            }
            // Far in a tail, 1 − Φ is 0 as a float.
            if !here.is_finite() && residual.contains("Phi(")
                || here.abs() > change && here.abs() < self.rounding(residual, &best.at)?
            {
                return Err(Unverified);
            } else if here.is_nan() || here.abs() > change {
                return Ok(false);
            }
        }
        Ok(residuals.len() >= best.at.len())
    }
}
