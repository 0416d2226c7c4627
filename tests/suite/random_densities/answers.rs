//! Holds each part of a `derive` against the truth.

use loglik::algebra::Budget;
use loglik::expr::{Expr, Head};
use loglik::inference::marking::precise::{Precision, to_f64};
use loglik::numeric::evaluate::Point;
use loglik::render::json;
use loglik::session::Session;
use nalgebra::DMatrix;
use serde_json::Value;

use super::case::{Case, KNOWN};
use super::estimates;
use super::quadrature::Trouble;
use super::truth::{Truth, moved};
use super::verdict::Verdict::{self, *};
use super::verdict::{Check, ensure, text};
use crate::support::{Run, run};

const NO_QUADRATURE: Verdict = Unverified("quadrature failed");

/// No statement on a valid model may fail, except by saying that something could not be worked out.
fn accepted(run: &Run) -> Check {
    match run.errors().into_iter().next() {
        Some(error) if error.contains("internal error") => Err(Failed(error)),
        Some(error) if error.contains("could not") => Err(Declined(error)),
        Some(error) => Err(Wrong(error)),
        None => Ok(()),
    }
}

pub fn judge(case: &Case, mut run: Run) -> Vec<(&'static str, Verdict)> {
    let Some(truth) = Truth::of(case) else { return vec![("run", NO_QUADRATURE)] };
    if run.errors().iter().any(|error| error.contains("does not appear")) && truth.has_idle_parameter() {
        return vec![("run", Right)];
    }
    if let Err(verdict) = accepted(&run) {
        return vec![("run", verdict)];
    }
    let [model, derived] = [0, 1].map(|index| json::entry(&run.entries[index])["result"].clone());
    let density = &model["samples"][0]["density"];
    let words = run.text().split_whitespace().collect::<Vec<_>>().join(" ");
    let mut judge = Judge { truth: &truth, session: &mut run.session };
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
        ("mle", estimates::check(&mut judge, &derived["mle"], &words)),
        ("information", judge.information(&derived["information"], false)),
        ("crlb", judge.information(&derived["crlb"], true)),
    ];
    checks.into_iter().map(|(question, check)| (question, check.err().unwrap_or(Right))).collect()
}

pub struct Judge<'a> {
    pub truth: &'a Truth<'a>,
    pub session: &'a mut Session,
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
    pub fn value(&mut self, formula: &str, theta: &[f64]) -> Check<f64> {
        let value = self.point(theta)?.value(&self.read(formula)?);
        let is_numerical = formula.contains("integral(") || formula.contains("series(");
        if value.is_nan() && is_numerical { Err(NO_QUADRATURE) } else { Ok(value) }
    }

    /// The value to many digits, for a formula whose terms may cancel. An integral or a series has none.
    pub fn exact_value(&mut self, formula: &str, theta: &[f64]) -> Check<Option<f64>> {
        let (point, value) = (self.point(theta)?, self.read(formula)?);
        Ok(Precision::new(400, &Budget::default()).value(&value, &point).as_ref().map(to_f64))
    }

    /// How far rounding alone may move the value, where the formula's terms cancel.
    pub fn rounding(&mut self, formula: &str, theta: &[f64]) -> Check<f64> {
        let (point, value) = (self.point(theta)?, self.read(formula)?);
        let branches = if *value.head() == Head::Cases { value.args() } else { std::slice::from_ref(&value) };
        Ok(1e-13 * branches.iter().map(|branch| point.magnitude(branch)).fold(0.0, f64::max))
    }

    pub fn place(&self, theta: &[f64]) -> String {
        format!("at {theta:?} for x = {:?}", self.truth.sample)
    }

    fn agrees(&mut self, formula: &str, theta: &[f64], expected: f64, tolerance: f64) -> Check {
        if expected.is_nan() {
            return Err(NO_QUADRATURE);
        }
        let (mut found, is_near) = (self.value(formula, theta)?, |found: f64| (found - expected).abs() <= tolerance);
        if !is_near(found) {
            match self.exact_value(formula, theta)? {
                Some(exact) => found = exact,
                None if (found - expected).abs() < self.rounding(formula, theta)? => {
                    return Err(Unverified("its terms cancel"));
                }
                None => {}
            }
        }
        ensure(is_near(found), || format!("{formula} is {found}, not {expected}, {}", self.place(theta)))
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
        let mut found = run(&case.without_space(&case.proportional()));
        accepted(&found)?;
        let conditions = found.result()["space"].as_array().unwrap().clone();
        let all = conditions.iter().filter_map(Value::as_str).chain(["0 < 1"]).collect::<Vec<_>>().join(" and ");
        let (mut judge, inside) = (Judge { truth, session: &mut found.session }, format!("ind({all})"));
        if judge.value(&inside, &truth.theta)? != 1.0 {
            return Err(Declined(format!("{all} leaves out {:?}", truth.theta)));
        }
        // Two roots of x can merge into a whole power, which is real below 0, where each alone is not.
        let may_merge = case.kernel.matches("x^").count() + case.kernel.matches("sqrt(x)").count() > 1;
        for (index, _) in case.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_whole()) {
            for theta in GRID.map(|value| moved(&truth.theta, index, value - truth.theta[index])) {
                let is_invalid = !(may_merge && truth.support(&theta).from < 0.0)
                    // Rounding alone decides a value that lies on the edge of the space.
                    && judge.value(&inside, &moved(&theta, index, -1e-12))? == 1.0
                    && judge.value(&inside, &moved(&theta, index, 1e-12))? == 1.0
                    && matches!(truth.rule(&theta), Err(Trouble::Invalid));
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
            return Err(Unverified("a whole parameter"));
        }
        // Differences fail where an edge of the support or a kink is close to an observation, which a few central ones avoid.
        let expected = self.truth.derivative(by);
        let central = expected.is_nan().then(|| self.truth.with_even_sample(&self.truth.theta, 2)).flatten();
        let (truth, expected) =
            central.as_ref().map_or((self.truth, expected), |central| (central, central.derivative(by)));
        Judge { truth, session: self.session }.agrees(
            text(formula)?,
            &truth.theta,
            expected,
            1e-4 * (1.0 + expected.abs()),
        )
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
        let information = self.truth.information().ok_or(NO_QUADRATURE)?;
        let values = information.singular_values();
        let expected: DMatrix<f64> = match values.min() / values.max() {
            _ if !is_inverse => information,
            _ if values.max() < 1e-3 => return Err(Unverified("the information is nearly 0")),
            ..1e-14 => {
                return ensure(matrix.is_null(), || format!("the information is singular, but the bound is {matrix}"));
            }
            ..1e-4 => return Err(Unverified("the information is nearly singular")),
            _ => information.try_inverse().expect("it is far from singular"),
        };
        let (count, tolerance) = (expected.nrows(), 1e-6 + expected.amax() * if is_inverse { 1e-2 } else { 1e-4 });
        let mut places = (0..count * count).map(|at| (at / count, at % count));
        places.try_for_each(|(row, column)| {
            self.agrees(text(&matrix[row][column])?, &self.truth.theta, expected[(row, column)], tolerance)
        })
    }
}
