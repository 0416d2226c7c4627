//! The expected information: E[−ℓ″], or the variance of the score where that is needed.

use super::moment::{Moment, Moments};
use super::{MAX_REPEATED_SIZE, MAX_SHOWN_SIZE, Matrix, entry_name, information_name, map_entries, upper_triangle};
use crate::derivation::{Form, Operator, Status, Step, Text};
use crate::expr::{Aggregate, Expr, Function, Head, Symbol};
use crate::inference::Problem;
use crate::inference::likelihood::derivative_label;
use crate::probability::expectation::defining_total;
use crate::probability::integration::{is_closed_form, is_finite, is_knot, proviso, strongest};
use crate::probability::model::Block;
use crate::text;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The entries are worked one by one for up to this many parameters.
const MAX_WORKED_PARAMETERS: usize = 4;
/// All the searches for closed forms may use this much of the budget together.
const EFFORT: usize = 1_500_000;

pub(super) struct Expected {
    pub matrix: Matrix,
    pub conditions: Vec<Expr>,
    pub steps: Vec<Step>,
}

/// An entry of the matrix, and the lines between its definition and its value.
struct Entry {
    value: Expr,
    lines: Vec<Form>,
    conditions: Vec<Expr>,
    is_variance: bool,
}

pub(super) fn information(problem: &Problem, is_smooth: bool) -> Option<Expected> {
    let (parameters, context) = (&problem.model.parameters, problem.context());
    let count = parameters.len();
    if is_smooth
        && count > 1
        && let Some(scores) = parameters.iter().map(|by| knotted_score(problem, by)).collect::<Option<Vec<_>>>()
    {
        return Some(by_definition(problem, &scores));
    }
    let mut work = Moments { problem, moments: Vec::new(), effort: EFFORT / upper_triangle(count).count().max(1) };
    let (mut matrix, mut conditions, mut entries) = (vec![vec![Expr::zero(); count]; count], Vec::new(), Vec::new());
    // Equal curvatures have equal means, and a large table has few that differ.
    let mut known: FxHashMap<Expr, Rc<Entry>> = FxHashMap::default();
    for (i, j) in upper_triangle(count) {
        let curvature = is_smooth.then(|| curvature(problem, i, j));
        let entry = match curvature.as_ref().and_then(|curvature| known.get(curvature)) {
            Some(entry) => entry.clone(),
            None => Rc::new(work.entry(i, j, curvature.clone())?),
        };
        known.extend(curvature.filter(|_| !entry.is_variance).map(|curvature| (curvature, entry.clone())));
        (matrix[i][j], matrix[j][i]) = (entry.value.clone(), entry.value.clone());
        conditions.extend(entry.conditions.iter().cloned());
        entries.push((i, j, entry));
    }
    let (conditions, mut steps) = (strongest(context, conditions), work.steps());
    steps.extend(entry_steps(problem, &entries, &matrix, is_smooth));
    let last = steps.pop()?.provided(proviso(&conditions)).answer();
    steps.push(last);
    Some(Expected { matrix, conditions, steps })
}

/// The score of one row, if it divides by a knot. The mean of a product of two such has no closed form.
fn knotted_score(problem: &Problem, by: &Symbol) -> Option<Expr> {
    let (context, (_, variable)) = (problem.context(), problem.model.iid()?);
    let is_knot = |factor: &Expr| {
        factor.exponent().looks_negative() && is_knot(context, factor, &variable.symbol, &variable.domain)
    };
    let score = problem.likelihood().row_logs[0].derivative(by);
    let (knots, others): (Vec<_>, Vec<_>) =
        score.terms().iter().map(|term| term.split_factors(is_knot)).partition(|(knot, _)| !knot.is_one());
    // A parameter of a factor that the parts of the mixture share cancels the knot.
    (!knots.is_empty() && context.factor(&score).factors().iter().any(is_knot)).then_some(())?;
    Some(knots.into_iter().chain(others).map(|(knot, rest)| context.simplify(&rest) * knot).sum())
}

/// Each entry as the mean of a product of scores, left as an integral.
fn by_definition(problem: &Problem, scores: &[Expr]) -> Expected {
    let (parameters, block) = (&problem.model.parameters, &problem.model.blocks[0]);
    let entry = |first: &Expr, second: &Expr| &block.sample.size * defining_total(block, &(first * second));
    let matrix = scores.iter().map(|first| scores.iter().map(|second| entry(first, second)).collect()).collect();
    let (variable, density) = (&block.variables[0], Form::label(&block.name).at([&block.variables[0].symbol]));
    let score = |index: String| Form::subscripted("s", index).at([&variable.symbol]);
    let line = |(at, (by, value)): (usize, (&Symbol, &Expr))| {
        let slope = Form::Derivative {
            of: Box::new(Form::Call(Function::Log, vec![density.clone()])),
            by: vec![by.clone()],
            partial: true,
        };
        let shown = Form::of(&value.replace(&block.density, &Symbol::dummy("#").expr()))
            .renamed(&|own| (own.name() == "#").then(|| density.clone()));
        score((at + 1).to_string()).equals(slope).equals(shown)
    };
    let lines = Step::lines("The scores of one observation are", parameters.iter().zip(scores).enumerate().map(line));
    let body = Form::Product(vec![score("j".into()), score("k".into()), density.clone()]);
    let parts = Box::new([body, (&variable.symbol).into(), variable.domain.from().into(), variable.domain.to().into()]);
    let total = if variable.domain.is_discrete() { Form::Series(parts) } else { Form::Integral(parts) };
    let reason = "The information is their covariance. No closed form was found, so each entry of {} is left as";
    let total =
        if block.sample.size.is_one() { total } else { Form::Product(vec![(&block.sample.size).into(), total]) };
    let step = Step::show(text!(reason, information_name(problem)), Form::subscripted("I", "jk")).equals(total);
    Expected { matrix, conditions: Vec::new(), steps: vec![lines.unasserted().answer(), step.unasserted().answer()] }
}

/// The working of each entry that has some, and then the matrix.
fn entry_steps(
    problem: &Problem,
    entries: &[(usize, usize, Rc<Entry>)],
    matrix: &Matrix,
    is_smooth: bool,
) -> Vec<Step> {
    let (parameters, count, mut steps) = (&problem.model.parameters, matrix.len(), Vec::new());
    let is_constant = entries.iter().all(|(.., entry)| entry.lines.is_empty());
    let mut reason = match (is_smooth, is_constant) {
        (false, _) => {
            "At a kink the second derivative misses the corner, so the information is the variance of the score.".into()
        }
        (_, true) => text!(
            "The second {} no data, so there is nothing to average.",
            if count == 1 { "derivative holds" } else { "derivatives hold" }
        ),
        _ if entries.iter().any(|(.., entry)| entry.is_variance) => {
            "The mean of minus the second derivative equals the variance of the score.".into()
        }
        _ => Text::from("Take the expectation of minus the second derivative."),
    };
    let mut together = map_entries(matrix, Form::of);
    for (i, j, entry) in entries {
        if count == 1 || count <= MAX_WORKED_PARAMETERS && !entry.lines.is_empty() {
            let name = if count == 1 { information_name(problem) } else { entry_name(*i, *j) };
            let step = Step::show(std::mem::take(&mut reason), &name).equals(definition(
                parameters,
                *i,
                *j,
                entry.is_variance,
            ));
            let step = entry.lines.iter().cloned().fold(step, Step::equals).equals(&entry.value);
            // An entry that is left as an integral only restates it, and one with conditions is not true at every point.
            let is_closed = is_closed_form(&entry.value);
            let step = if is_closed && entry.conditions.is_empty() {
                step
            } else {
                Step { status: Status::NothingToCheck, ..step }
            };
            // A long integral is not written again, so its own line is part of the answer.
            let is_named = count > 1 && !is_closed && entry.value.size() > MAX_REPEATED_SIZE;
            if is_named {
                (together[*i][*j], together[*j][*i]) = (name.clone(), name);
            }
            steps.push(if is_named { step.answer() } else { step });
        }
    }
    if count > 1 {
        if !steps.is_empty() {
            let has_constant = entries.iter().any(|(.., entry)| entry.lines.is_empty());
            reason = if has_constant {
                "An entry with no data in it is its own expectation. Together:"
            } else {
                "Together:"
            }
            .into();
        }
        steps.push(Step::show(reason, information_name(problem)).equals(Form::Matrix(together)));
    }
    steps
}

fn definition(parameters: &[Symbol], i: usize, j: usize, is_variance: bool) -> Form {
    let score = |at: usize| derivative_label(parameters, &[&parameters[at]]);
    match is_variance {
        false => Form::expectation(derivative_label(parameters, &[&parameters[i], &parameters[j]]).negative()),
        true if i == j => Form::variance(score(i)),
        true => Form::Operator(Operator::Covariance, vec![score(i), score(j)]),
    }
}

/// An entry of −ℓ″, with a minus sign taken inside a sum over the sample that has a bracket for it.
pub(super) fn curvature(problem: &Problem, i: usize, j: usize) -> Expr {
    let turned = |term: &Expr| {
        let has_bracket = |factor: &&Expr| matches!(factor.as_aggregate(), Some((Aggregate::Sum, _, body)) if body.terms().iter().any(Expr::looks_negative) && body.is_sum());
        let factor = term.factors().iter().find(has_bracket).filter(|_| term.looks_negative())?;
        let (_, sample, body) = factor.as_aggregate()?;
        Some(-term / factor * sample.sum(&body.negated()))
    };
    problem.hessian().0[i][j].negated().terms().iter().map(|term| turned(term).unwrap_or_else(|| term.clone())).sum()
}

impl Moments<'_> {
    /// By the curvature where that is sound, unless only the variance of the score has a closed form, or a shorter one.
    fn entry(&mut self, i: usize, j: usize, curvature: Option<Expr>) -> Option<Entry> {
        if let Some(constant) = curvature.as_ref().filter(|curvature| !curvature.has_data()) {
            let value =
                if !is_closed_form(constant) { constant.clone() } else { self.problem.context().simplify(constant) };
            return Some(Entry { value, lines: Vec::new(), conditions: Vec::new(), is_variance: false });
        }
        let linear = curvature.as_ref().and_then(|curvature| self.with_moments(curvature));
        let is_sound = |linear: &Expr| {
            self.used(linear).all(|moment| is_finite(&moment.worked.value) && moment.worked.conditions.is_empty())
        };
        let (Some(curvature), Some(linear)) = (curvature, linear.filter(is_sound)) else {
            let linear = self.score_product(i, j)?;
            return Some(self.worked(&linear, true));
        };
        let value = self.value(&linear);
        let has_open_density = self.problem.model.blocks.iter().any(|block| !is_closed_form(&block.density));
        if !is_closed_form(&value)
            && !has_open_density
            && let Some(other) = self.score_product(i, j)
        {
            let converges =
                || self.problem.context().points().first().is_some_and(|point| point.value(&value).is_finite());
            let rival = self.value(&other);
            let open_size = |e: &Expr| {
                e.find_all(&|part| matches!(part.head(), Head::Integral | Head::Series))
                    .iter()
                    .map(Expr::size)
                    .sum::<usize>()
            };
            if open_size(&rival) < open_size(&value) || !converges() {
                return Some(self.worked(&other, true));
            }
        }
        let mut entry = self.worked(&linear, false);
        if curvature.size() <= MAX_SHOWN_SIZE {
            entry.lines.insert(0, Form::expectation(&curvature));
        }
        Some(entry)
    }

    /// The rows are independent and each one's score has mean zero, so their products' means add up.
    fn score_product(&mut self, i: usize, j: usize) -> Option<Expr> {
        let (model, likelihood) = (&self.problem.model, self.problem.likelihood());
        let of_block = |(block, log): (&Block, &Expr)| {
            // A long constant in a score is minus the mean of the rest, so it need not go under the integral.
            let score = |at: usize| match log.derivative(&model.parameters[at]).split_terms(Expr::has_data) {
                (random, fixed) if fixed.size() > MAX_REPEATED_SIZE || fixed.has_integral() => {
                    (model.context.simplify(&random), fixed)
                }
                (random, fixed) => (model.context.simplify(&(random + fixed)), Expr::zero()),
            };
            let ((first, first_shift), (second, second_shift)) = (score(i), score(j));
            let (inside, outside) = (first * second).split_factors(Expr::has_data);
            let mean = if inside.is_one() { inside } else { self.moment(block, &inside)? };
            Some(block.sample.sum(&(outside * mean - first_shift * second_shift)))
        };
        model.blocks.iter().zip(&likelihood.row_logs).map(of_block).sum()
    }

    fn worked(&mut self, linear: &Expr, is_variance: bool) -> Entry {
        let value = self.value(linear);
        let mut used: Vec<&mut Moment> =
            self.moments.iter_mut().filter(|moment| linear.contains(&moment.symbol.expr())).collect();
        let is_open = used.iter().any(|moment| !is_closed_form(&moment.worked.value));
        used.iter_mut().for_each(|moment| moment.is_shown = is_closed_form(&moment.worked.value));
        let shown = |form: &dyn Fn(&Moment) -> Form| {
            Form::of(linear)
                .renamed(&|symbol| used.iter().find(|moment| moment.symbol == *symbol).map(|moment| form(moment)))
        };
        let mut lines = vec![shown(&Moment::name)];

        let conditions = used.iter().flat_map(|moment| moment.worked.conditions.iter().cloned()).collect();
        if let Some(infinite) = used.iter().find(|moment| !is_finite(&moment.worked.value)) {
            return Entry { value: infinite.worked.value.clone(), lines, conditions, is_variance };
        }
        // Putting the means in is worth a line only if one can still see where each went.
        let is_lost = |moment: &&mut Moment| moment.worked.value.is_one() || moment.worked.value.is_zero();
        let is_evident = used.iter().any(is_lost) || 2 * linear.size() > MAX_SHOWN_SIZE;

        let (closed, open) = value.split_terms(is_closed_form);
        let context = self.problem.context();
        // What cancels around a bracket of special functions does so first, so that the bracket need not be opened.
        let tidied = |term: &Expr| match term
            .split_factors(|factor| factor.is_sum() && factor.any(&|e| e.as_call(Function::Polygamma).is_some()))
        {
            (bracket, _) if bracket.is_one() => term.clone(),
            (bracket, rest) => context.simplify(&rest) * bracket,
        };
        let simplest = context.simplify(&closed.terms().iter().map(tidied).sum()) + open;
        lines.extend(
            (!is_open && !is_evident && (simplest != value || value.size() < 10))
                .then(|| shown(&|moment| Form::of(&moment.worked.value))),
        );
        Entry { value: simplest, lines, conditions, is_variance }
    }
}
