//! Likelihood-ratio, Wald and score tests of restrictions on the parameters.

mod formulas;

use super::chart::Hold;
use super::data::Data;
use super::newton::Summit;
use super::report::{number, rounded, table_of_used_columns};
use super::statistics::Formulas;
use super::surface::Surface;
use super::verdict::{explanation, kind_of};
use super::{Fit, Kind, search};
use crate::algebra::Context;
use crate::derivation::{Accent, Body, Form, Report, Step, Text, Value};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::numeric::program::Values;
use crate::numeric::special::gamma_q;
use crate::numeric::symmetric::{Spectrum, bilinear, dot};
use crate::text;

const NAMES: [(&str, &str); 3] = [("likelihood_ratio", "likelihood ratio"), ("wald", "Wald"), ("score", "score")];

#[derive(Default)]
pub struct Hypothesis {
    shown: Vec<Form>,
    /// Each is zero under the hypothesis.
    restrictions: Vec<Expr>,
    /// One parameter for each restriction, in terms of those that stay free.
    ties: Vec<(Symbol, Expr)>,
}

impl Hypothesis {
    /// Adds that `difference` is zero.
    pub fn restrict(&mut self, problem: &Problem, shown: Form, difference: Expr) -> Result<(), Text> {
        let (model, context) = (&problem.model, problem.context());
        let rest = context.simplify(&difference.substitute_all(&self.ties));
        if !rest.has_parameter() {
            let flaw = match () {
                _ if !difference.has_parameter() => "has no parameter in it",
                _ if rest.is_zero() => "follows from the restrictions before it",
                _ => "contradicts the restrictions before it",
            };
            return Err(text!("{} {}", shown, flaw));
        }
        // The data's support must not rule a hypothesis out: that is for the test to do.
        let context = Context::new(context.facts().without_moving_support(), context.budget());
        let solutions: Vec<_> = model
            .parameters
            .iter()
            .filter(|own| rest.has(own))
            .filter_map(|own| Some((own, context.solve(&rest, own)?)))
            .collect();
        let outside = || text!("{} is outside the parameter space, where {}", &shown, Expr::and(model.space.clone()));
        let Some((parameter, roots)) = solutions.iter().find(|(_, roots)| roots.len() == 1) else {
            let is_empty = solutions.iter().any(|(_, roots)| roots.is_empty());
            return Err(if is_empty {
                outside()
            } else {
                text!("{} does not give one parameter in terms of the others", &shown)
            });
        };
        let tie = [((*parameter).clone(), roots[0].value.clone())];
        self.ties.iter_mut().for_each(|(_, value)| *value = value.substitute_all(&tie));
        self.ties.extend(tie);
        let domains = self.ties.iter().map(|(tied, _)| context.facts().domain(tied).contains(&tied.expr()));
        if Expr::and(domains.chain(model.space.iter().cloned())).substitute_all(&self.ties).truth() == Some(false) {
            return Err(outside());
        }
        self.shown.push(shown);
        self.restrictions.push(difference);
        Ok(())
    }

    pub fn restrictions(&self) -> &[Expr] {
        &self.restrictions
    }

    /// One row for each restriction.
    fn jacobian(&self, parameters: &[Symbol]) -> Vec<Vec<Expr>> {
        self.restrictions
            .iter()
            .map(|restriction| parameters.iter().map(|by| restriction.derivative(by)).collect())
            .collect()
    }

    fn law(&self) -> Form {
        Form::subscripted("chi", self.restrictions.len()).raised(2)
    }

    /// Why the χ² limit fails whatever the data, if it does.
    fn irregularity(&self, problem: &Problem) -> Option<Text> {
        let (model, facts) = (&problem.model, problem.context().facts());
        let is_on_an_end = |(tied, value): &(Symbol, Expr)| {
            facts.domain(tied).ends().any(|end| end.value.substitute_all(&self.ties) == *value)
        };
        let is_tight = |condition: &Expr| {
            let sides = condition.args().iter().map(|side| side.substitute_all(&self.ties)).collect::<Vec<_>>();
            condition.as_relation().is_some() && sides[0] == sides[1]
        };
        let cause = match () {
            _ if !problem.likelihood().support.is_empty() => "The support depends on the parameters",
            _ if model.parameters.iter().any(|parameter| facts.domain(parameter).is_discrete()) => {
                "A parameter is discrete"
            }
            _ if self.ties.iter().any(is_on_an_end) || model.space.iter().flat_map(Expr::conjuncts).any(is_tight) => {
                "The hypothesis lies on the boundary of the parameter space"
            }
            _ => return None,
        };
        Some(text!(
            "{}, so the {} limit does not hold. Only the likelihood ratio is given, with no p-value.",
            cause,
            self.law()
        ))
    }
}

/// As formulas without data, and as numbers with them. `None` if the data were impossible at every point tried.
pub fn test(problem: &Problem, hypothesis: &Hypothesis, observed: Option<(&Surface, &Data)>) -> Option<Report> {
    let count = hypothesis.restrictions.len();
    let opening = Form::Spaced(vec![Form::subscripted("H", 0), Form::words(":"), Form::List(hypothesis.shown.clone())]);
    let mut steps = vec![Step::show("The hypothesis to test is", opening).unasserted()];
    let irregularity = hypothesis.irregularity(problem);
    let mut fields = vec![("df", Value::from(count as f64))];
    if let Some((surface, data)) = observed {
        let measured = Measurement::new(surface, data, hypothesis, irregularity)?;
        if measured.is_closed {
            steps.extend(formulas::derive(problem, hypothesis, measured.is_regular).0.into_iter().map(Step::detail));
        }
        measured.write(hypothesis, &mut steps, &mut fields);
    } else {
        let (working, formulas) = formulas::derive(problem, hypothesis, irregularity.is_none());
        steps.extend(working.into_iter().map(Step::answer));
        let limit = text!(
            "Under the hypothesis each statistic is approximately {} in large samples, and large values count against it.",
            hypothesis.law()
        );
        steps.push(Step::say(irregularity.unwrap_or(limit)).answer());
        if formulas.contains(&None) {
            fields.push(("why", "a statistic that is null does not apply, or has no closed form in the data".into()));
        }
        fields.extend(NAMES.iter().zip(formulas).map(|(name, formula)| (name.0, formula.into())));
    }
    Some(Report::new("Test", steps, Value::object(fields)))
}

struct Measurement {
    statistics: [Option<f64>; 3],
    is_regular: bool,
    /// Whether the maximum without the hypothesis has a closed form.
    is_closed: bool,
    notes: Vec<Step>,
}

/// vᵀ M⁻¹ v, if M is positive definite.
fn quadratic_form(vector: &[f64], matrix: &[f64]) -> Option<f64> {
    let spectrum = Spectrum::new(matrix, vector.len());
    spectrum.is_positive_definite().then(|| dot(&spectrum.solve(vector), vector)).filter(|value| value.is_finite())
}

impl Measurement {
    fn new(surface: &Surface, data: &Data, hypothesis: &Hypothesis, irregularity: Option<Text>) -> Option<Self> {
        let parameters = &surface.problem.model.parameters;
        let full = Fit::of(surface, data, &[])?;
        let hold = |symbol: &Symbol| {
            hypothesis.ties.iter().find(|tie| tie.0 == *symbol).map_or(Hold::Free, |tie| Hold::Tied(tie.1.clone()))
        };
        let holds: Vec<Hold> = parameters.iter().map(hold).collect();
        let restricted = search::search(surface, data, &holds, &full.estimates, &[full.estimates[..].into()])
            .map(|found| found.best);
        let mut measured = Self {
            statistics: [None; 3],
            is_regular: irregularity.is_none(),
            is_closed: full.is_closed,
            notes: Vec::new(),
        };
        let is_given = |symbol: &Symbol| hypothesis.ties.iter().any(|tie| tie.0 == *symbol && !tie.1.has_parameter());
        let values = |accent, point: &[f64]| {
            let shown = parameters.iter().zip(point).filter(|(symbol, _)| accent == Accent::Hat || !is_given(symbol));
            Form::List(shown.map(|(symbol, &value)| Form::accented(symbol, accent).equals(number(value))).collect())
        };
        if full.kind.is_converged() {
            measured.notes.push(Step::show("For these data, the maximum is at", values(Accent::Hat, &full.estimates)));
        } else {
            measured.say(explanation(surface, &full.found.best, full.kind));
        }
        let Some(restricted) = restricted else {
            let is_impossible = !holds.contains(&Hold::Free) && !surface.problem.likelihood().support.is_empty();
            measured.statistics[0] = is_impossible.then_some(f64::INFINITY);
            measured.say(match is_impossible {
                true => "These data are impossible under the hypothesis, so it is rejected.",
                false => "No point was found under the hypothesis at which these data have a likelihood that is positive and can be computed.",
            });
            return Some(measured);
        };
        let kind = kind_of(surface, &restricted);
        if kind.is_converged() && holds.contains(&Hold::Free) {
            measured.notes.push(Step::show("Under the hypothesis, it is at", values(Accent::Tilde, &restricted.point)));
        }
        let has_supremum = |kind: Kind| !matches!(kind, Kind::Unbounded | Kind::Undecided);
        let fall = full.found.best.height.value - restricted.height.value;
        let is_sound = has_supremum(full.kind) && has_supremum(kind) && fall > -restricted.height.tolerance();
        measured.statistics[0] =
            is_sound.then_some(if fall > 10.0 * restricted.height.noise { 2.0 * fall } else { 0.0 });
        if let Some(irregularity) = irregularity {
            measured.say(irregularity);
        } else if full.kind == Kind::Ridge && surface.dimension() > 1 || !matches!(kind, Kind::Regular | Kind::Kink) {
            measured.is_regular = false;
            measured.say(text!("The maximum is not a regular one under the hypothesis, so the {} limit is in doubt and no p-value is given.", hypothesis.law()));
        } else {
            measured.statistics[1] = wald(surface, data, hypothesis, &full);
            measured.statistics[2] =
                (kind == Kind::Regular).then(|| measured.score(surface, data, &restricted)).flatten();
        }
        Some(measured)
    }

    fn say(&mut self, note: impl Into<Text>) {
        self.notes.push(Step::say(note).answer());
    }

    fn score(&mut self, surface: &Surface, data: &Data, restricted: &Summit) -> Option<f64> {
        let (slope, information) = (surface.slope(&restricted.point), surface.problem.information());
        let expected = information
            .expected
            .as_ref()
            .ok()
            .map(|matrix| Formulas::evaluate(&surface.problem.model, &matrix.concat(), &restricted.point, data));
        expected.and_then(|expected| quadratic_form(&slope.gradient, &expected)).or_else(|| {
            let statistic = quadratic_form(&slope.gradient, &slope.information)?;
            self.notes
                .push(Step::say("The expected information is not available, so the score test uses the observed one."));
            Some(statistic)
        })
    }

    fn write(self, hypothesis: &Hypothesis, steps: &mut Vec<Step>, fields: &mut Vec<(&str, Value)>) {
        let half_count = hypothesis.restrictions.len() as f64 / 2.0;
        let tail =
            |statistic: f64| (self.is_regular || statistic.is_infinite()).then(|| gamma_q(half_count, statistic / 2.0));
        let p_values = self.statistics.map(|statistic| tail(statistic?));
        let row = |at: usize| {
            let p_value = p_values[at].map(|p| match p {
                _ if p < 1e-300 && self.statistics[at].is_some_and(f64::is_finite) => {
                    text!("below {}", Form::Float(1e-300, 1))
                }
                _ => rounded(p, 4).into(),
            });
            let statistic =
                self.statistics[at].map_or("does not apply".into(), |statistic| rounded(statistic, 5).into());
            [Some(NAMES[at].1.into()), Some(statistic), p_value]
        };
        steps.extend(self.notes.iter().cloned().map(Step::unasserted));
        let table = table_of_used_columns(["test", "statistic", "p-value"], (0..3).map(row).collect());
        let reason = if self.is_regular {
            text!("The p-values are from the large-sample law, {}.", hypothesis.law())
        } else {
            Text::default()
        };
        steps.push(Step::new(reason, Body::Table(table)).answer());
        let rejects = |wanted: bool| p_values.iter().flatten().any(|&p| (p < 0.05) == wanted);
        steps.extend(
            match (rejects(true), rejects(false)) {
                (true, false) => Some(Step::say("The hypothesis is rejected at the 5% level.")),
                (false, true) => Some(Step::say("The hypothesis is not rejected at the 5% level.")),
                (true, true) => {
                    Some(Step::say("The tests disagree at the 5% level; they agree only in large samples."))
                }
                (false, false) => None,
            }
            .filter(|_| self.is_regular),
        );
        if self.statistics.contains(&None) {
            fields.push(("why", "a statistic that is null needs a regular maximum".into()));
        }
        fields.extend(NAMES.iter().zip(self.statistics).map(|(name, statistic)| (name.0, statistic.into())));
        fields.push(("p_values", Value::object(NAMES.iter().zip(p_values).map(|(name, p)| (name.0, p.into())))));
    }
}

fn wald(surface: &Surface, data: &Data, hypothesis: &Hypothesis, full: &Fit) -> Option<f64> {
    let (model, covariance) =
        (&surface.problem.model, &full.covariance.as_ref().filter(|_| full.kind == Kind::Regular)?.concat());
    let formulas = [hypothesis.restrictions.clone(), hypothesis.jacobian(&model.parameters).concat()].concat();
    let values = Formulas::evaluate(model, &formulas, &full.estimates, data);
    let (differences, jacobian) = values.split_at(hypothesis.restrictions.len());
    let rows = || jacobian.chunks(model.parameters.len());
    quadratic_form(
        differences,
        &rows().flat_map(|a| rows().map(move |b| bilinear(a, covariance, b))).collect::<Values>(),
    )
}
