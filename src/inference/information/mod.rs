//! Fisher information, and what follows from it: the Cramér–Rao bound, the limit law and the delta method.

mod bound;
mod delta;
mod expected;
mod identifiability;
mod invariance;
mod inverse;
mod limit_law;
mod moment;
mod observed;
mod regularity;

pub use bound::crlb;
pub use invariance::estimate;
pub use limit_law::asymptotic;

use super::Problem;
use crate::algebra::Context;
use crate::derivation::{Form, Report, Step, Text, Value};
use crate::expr::Expr;
use crate::probability::expectation::{gap_places, remark_on_gaps, with_limits};
use crate::probability::model::Measure;
use crate::text;
use regularity::Smoothness;
use rustc_hash::FxHashMap;
use std::rc::Rc;

type Matrix = Vec<Vec<Expr>>;

/// A formula up to the first size is taken in at a glance, and may be repeated. Past the second it is shown only as an answer.
const MAX_REPEATED_SIZE: usize = 36;
const MAX_SHOWN_SIZE: usize = 100;

pub struct Information {
    /// Of the whole sample, in the order of the parameters; or why there is none.
    pub expected: Result<Matrix, Text>,
    /// False if the support moves, the density is not smooth enough or the information is infinite.
    pub is_regular: bool,
    /// What the information needs to be finite.
    pub conditions: Vec<Expr>,
    pub steps: Vec<Step>,
}

impl Problem {
    pub fn information(&self) -> Rc<Information> {
        self.remembered(Information::of)
    }
}

impl Information {
    fn of(problem: &Problem) -> Self {
        let without =
            |why: Text, is_regular, steps| Self { expected: Err(why), is_regular, conditions: Vec::new(), steps };
        let smoothness = match regularity::smoothness(problem) {
            Ok(smoothness) => smoothness,
            Err(failure) => return without(failure.why, false, failure.steps),
        };
        if let Some(why) = why_no_expectation(problem) {
            return without(why, true, Vec::new());
        }
        let found = expected::information(problem, smoothness == Smoothness::Smooth);
        let is_infinite = |found: &Matrix| found.iter().flatten().any(Expr::is_infinite);
        let has_value = |found: &Matrix| is_infinite(found) || !found.iter().flatten().any(Expr::is_fault);
        let Some(found) = found.filter(|found| has_value(&found.matrix)) else {
            return without("the expected information was not found".into(), true, Vec::new());
        };
        if is_infinite(&found.matrix) {
            return without("the score has infinite variance".into(), false, found.steps);
        }
        let steps =
            std::iter::once(regularity::conditions_met(problem, smoothness, &found)).chain(found.steps).collect();
        Self { expected: Ok(found.matrix), is_regular: true, conditions: found.conditions, steps }
    }
}

fn why_no_expectation(problem: &Problem) -> Option<Text> {
    let blocks = &problem.model.blocks;
    if blocks.iter().any(|block| block.measure == Measure::None) {
        Some("a likelihood alone gives no distribution for the data to average over".into())
    } else {
        blocks
            .iter()
            .any(|block| block.censoring.is_some())
            .then(|| "the distribution of the censoring times is not given".into())
    }
}

/// θ, or (μ, σ²).
fn parameter_tuple(problem: &Problem) -> Form {
    Form::tuple(&problem.model.parameters)
}

/// I(θ)
fn information_name(problem: &Problem) -> Form {
    Form::label("I").at(&problem.model.parameters)
}

/// I₁₂, counting from 0.
fn entry_name(i: usize, j: usize) -> Form {
    Form::subscripted("I", format!("{}{}{}", i + 1, if i.max(j) < 9 { "" } else { "," }, j + 1))
}

/// 1/I(θ), or I(μ, σ²)⁻¹.
fn inverse_of(problem: &Problem, name: Form) -> Form {
    if problem.model.parameters.len() == 1 { Form::from(1).divided_by(name) } else { name.raised(-1) }
}

/// A large matrix has few distinct entries, and each is changed once.
fn map_entries<T: Clone>(matrix: &[Vec<Expr>], change: impl Fn(&Expr) -> T) -> Vec<Vec<T>> {
    let mut known = FxHashMap::default();
    let mut changed = |entry: &Expr| known.entry(entry.clone()).or_insert_with(|| change(entry)).clone();
    matrix.iter().map(|row| row.iter().map(&mut changed).collect()).collect()
}

/// Whether every entry can be taken in at a glance.
fn is_short(matrix: &[Vec<Expr>]) -> bool {
    matrix.iter().flatten().all(|entry| entry.size() <= MAX_REPEATED_SIZE)
}

/// "I(θ) = n/θ", for a sentence that uses it, if there is one parameter and the formula is short.
fn stated_information(problem: &Problem) -> Option<Form> {
    let information = problem.information();
    let matrix = information.expected.as_ref().ok().filter(|matrix| matrix.len() == 1 && is_short(matrix))?;
    Some(information_name(problem).equals(&matrix[0][0]))
}

/// The size of the sample, if its rows all carry the same information.
fn common_size(problem: &Problem) -> Option<&Expr> {
    let [block] = &problem.model.blocks[..] else { return None };
    (block.covariates.is_empty() && !block.sample.size.is_one()).then_some(&block.sample.size)
}

/// Formulas that come from the information, with their limits at each point where they would divide 0 by 0.
fn evaluable(problem: &Problem, formulas: &Matrix) -> Matrix {
    let information = problem.information();
    let mut entries: Vec<Expr> = information.expected.iter().flatten().flatten().cloned().collect();
    entries.sort();
    entries.dedup();
    let places = gap_places(problem.context(), &entries);
    map_entries(formulas, |formula| with_limits(problem.context(), formula, &places))
}

fn matrix_result(problem: &Problem, matrix: Result<Matrix, Text>, mut more: Vec<(&str, Value)>) -> Value {
    more.insert(0, ("parameters", Value::names(&problem.model.parameters)));
    let why = matrix.as_ref().err().cloned();
    more.push(("matrix", matrix.ok().into()));
    more.extend(why.map(|why| ("why", why.into())));
    Value::object(more)
}

/// Says what each entry comes to where its formula divides by zero.
fn remark_on_entries(context: &Context, matrix: &Matrix, steps: &mut Vec<Step>) {
    let mut remarks = map_entries(matrix, |entry| remark_on_gaps(context, entry));
    if let (1, Some(last)) = (matrix.len(), steps.last_mut()) {
        last.condition = remarks[0][0].take().unwrap_or_default();
    }
    let remark = |(i, j): (usize, usize)| {
        Some(text!("Where the formula for {} divides by zero: {}.", entry_name(i, j), remarks[i][j].as_ref()?))
    };
    steps.extend(upper_triangle(matrix.len()).filter_map(remark).map(|remark| Step::say(remark).answer()));
}

fn upper_triangle(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |i| (i..size).map(move |j| (i, j)))
}

fn of_one_observation(problem: &Problem, matrix: &Matrix) -> Option<Step> {
    let is_shown = is_short(matrix) || matches!(&matrix[..], [only] if only[0].size() <= MAX_SHOWN_SIZE);
    let size = common_size(problem).filter(|_| is_shown)?;
    let single =
        map_entries(
            matrix,
            |entry| if entry.is_sum() { problem.context().simplify(&(entry / size)) } else { entry / size },
        );
    let name = Form::subscripted("I", 1).at(&problem.model.parameters);
    let step = Step::show("Each observation carries an equal share.", name);
    Some(step.equals(information_name(problem).divided_by(size)).equals(Form::matrix(&single)))
}

pub fn information(problem: &Problem) -> Report {
    let (found, context) = (problem.information(), problem.context());
    let mut steps = found.steps.clone();
    match &found.expected {
        Ok(matrix) => {
            if found.conditions.is_empty() {
                remark_on_entries(context, matrix, &mut steps);
            }
            steps.extend(of_one_observation(problem, matrix));
        }
        Err(why) if found.is_regular => {
            steps.push(Step::say(text!("There is no expected information here: {}.", why)).answer())
        }
        Err(why) => steps.push(
            Step::say(text!("The model is not regular, so it has no Fisher information in the usual sense: {}.", why))
                .answer(),
        ),
    }
    let observed = found.is_regular.then(|| problem.observed_information());
    let observed = observed.as_deref().and_then(Option::as_ref);
    steps.extend(
        observed.map(
            |observed| if found.expected.is_err() { observed.step.clone().answer() } else { observed.step.clone() },
        ),
    );
    let observed = observed.map(|observed| observed.matrix.clone());
    let is_regular = (found.expected.is_ok() || !found.is_regular).then_some(found.is_regular);
    let more = vec![("regular", is_regular.into()), ("observed", observed.into())];
    let matrix = found.expected.as_ref().map(|matrix| evaluable(problem, matrix)).map_err(Text::clone);
    Report::new("Fisher information", steps, matrix_result(problem, matrix, more))
}
