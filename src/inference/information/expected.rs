//! The expected information: E[−ℓ″], or the variance of the score where that is needed.

use super::{MAX_SHOWN_SIZE, Matrix, entry_name, information_name};
use crate::derivation::{Body, Form, Operator, Status, Step, Text};
use crate::expr::{Aggregate, Expr, Function, Head, Relation, Role, Symbol};
use crate::inference::Problem;
use crate::inference::likelihood::derivative_label;
use crate::probability::expectation::{by_score, expectation};
use crate::probability::integration::{Worked, is_closed_form, proviso, strongest};
use crate::probability::model::{Block, Measure};
use crate::probability::sampling::append_new;
use crate::text;

/// The entries are worked one by one for up to this many parameters.
const MAX_WORKED_PARAMETERS: usize = 4;
/// All the searches for closed forms may use this much of the budget together.
const EFFORT: usize = 1_500_000;

pub(super) struct Expected {
    pub matrix: Matrix,
    pub conditions: Vec<Expr>,
    pub steps: Vec<Step>,
}

/// The mean of a function of one row, and the symbol that stands for it meanwhile.
struct Moment {
    block: u8,
    of: Expr,
    symbol: Symbol,
    /// With no steps if E[score] = 0 gave it.
    worked: Worked,
    is_shown: bool,
}

struct Work<'a> {
    problem: &'a Problem,
    moments: Vec<Moment>,
    effort: usize,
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
    let mut work = Work { problem, moments: Vec::new(), effort: EFFORT / (count * (count + 1) / 2).max(1) };
    let (mut matrix, mut conditions, mut entries) = (vec![vec![Expr::zero(); count]; count], Vec::new(), Vec::new());
    for (i, j) in (0..count).flat_map(|i| (i..count).map(move |j| (i, j))) {
        let entry = work.entry(i, j, is_smooth)?;
        (matrix[i][j], matrix[j][i]) = (entry.value.clone(), entry.value.clone());
        conditions.extend(entry.conditions.iter().cloned());
        entries.push((i, j, entry));
    }
    let conditions = strongest(context, conditions);
    let mut steps = work.moment_steps();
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
    let (mut last, has_constant) = (None, entries.iter().any(|(.., entry)| entry.lines.is_empty()));
    for (i, j, entry) in entries {
        let name = if count == 1 { information_name(problem) } else { entry_name(i, j) };
        if count == 1 || count <= MAX_WORKED_PARAMETERS && !entry.lines.is_empty() {
            let step =
                Step::show(std::mem::take(&mut reason), name).equals(definition(parameters, i, j, entry.is_variance));
            let step = entry.lines.into_iter().fold(step, Step::equals).equals(&entry.value);
            // An entry that is left as an integral only restates it, and one with conditions is not true at every point.
            let status = if is_closed_form(&entry.value) && entry.conditions.is_empty() {
                step.status
            } else {
                Status::NothingToCheck
            };
            steps.extend(last.replace(Step { status, ..step }));
        }
    }
    if count > 1 {
        let reason = match last {
            Some(_) if has_constant => "An entry with no data in it is its own expectation. Together:".into(),
            Some(_) => "Together:".into(),
            None => reason,
        };
        steps.extend(last.replace(Step::show(reason, information_name(problem)).equals(Form::matrix(&matrix))));
    }
    steps.extend(last.map(|step| step.provided(proviso(&conditions)).answer()));
    Some(Expected { matrix, conditions, steps })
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

impl Work<'_> {
    /// By the curvature where that is sound, unless only the variance of the score has a closed form, or a shorter one.
    fn entry(&mut self, i: usize, j: usize, is_smooth: bool) -> Option<Entry> {
        let curvature = is_smooth.then(|| curvature(self.problem, i, j));
        if let Some(constant) = curvature.as_ref().filter(|curvature| !curvature.has_data()) {
            let value =
                if !is_closed_form(constant) { constant.clone() } else { self.problem.context().simplify(constant) };
            return Some(Entry { value, lines: Vec::new(), conditions: Vec::new(), is_variance: false });
        }
        let linear = curvature.as_ref().and_then(|curvature| self.with_moments(curvature));
        let is_sound = |linear: &Expr| {
            self.used(linear).all(|moment| is_finite(&moment.worked) && moment.worked.conditions.is_empty())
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
                self.problem.context().points().first().is_some_and(|point| point.value(&value).is_finite());
            let rival = self.value(&other);
            let open_size = |e: &Expr| {
                e.find_all(&|part| matches!(part.head(), Head::Integral | Head::Series))
                    .iter()
                    .map(Expr::size)
                    .sum::<usize>()
            };
            if open_size(&rival) < open_size(&value) || !converges {
                return Some(self.worked(&other, true));
            }
        }
        let mut entry = self.worked(&linear, false);
        if curvature.size() <= MAX_SHOWN_SIZE {
            entry.lines.insert(0, Form::expectation(&curvature));
        }
        Some(entry)
    }

    fn used(&self, linear: &Expr) -> impl Iterator<Item = &Moment> {
        self.moments.iter().filter(|moment| linear.contains(&moment.symbol.expr()))
    }

    fn value(&self, linear: &Expr) -> Expr {
        self.used(linear)
            .fold(linear.clone(), |value, moment| value.replace(&moment.symbol.expr(), &moment.worked.value))
    }

    /// The rows are independent and each one's score has mean zero, so their products' means add up.
    fn score_product(&mut self, i: usize, j: usize) -> Option<Expr> {
        let (model, likelihood) = (&self.problem.model, self.problem.likelihood());
        let of_block = |(block, log): (&Block, &Expr)| {
            let score = |at: usize| model.context.simplify(&log.derivative(&model.parameters[at]));
            let product = score(i) * score(j);
            let (inside, outside) = product.split_factors(Expr::has_data);

            let mean = if inside.is_one() { inside } else { self.moment(block, &inside)? };
            Some(block.sample.sum(&(outside * mean)))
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
        if let Some(infinite) = used.iter().find(|moment| !is_finite(&moment.worked)) {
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

    /// The expression with a symbol for the mean of each function of one row, if it is linear in them.
    fn with_moments(&mut self, e: &Expr) -> Option<Expr> {
        let (random, fixed) = e.split_factors(Expr::has_data);
        let mean = match random.as_aggregate() {
            _ if random.is_one() => random.clone(),
            _ if random.is_sum() && !self.is_one_integral(&random) => {
                random.terms().iter().map(|term| self.with_moments(term)).sum::<Option<Expr>>()?
            }
            Some((kind @ (Aggregate::Sum | Aggregate::Mean), sample, body)) => {
                sample.aggregate(kind, &self.with_moments(body)?)
            }
            _ if random.any(&|part| part.has_aggregate() && part.as_aggregate().is_some() && part.has_data()) => {
                return None;
            }
            _ => {
                let holds = |block: &&Block| block.variables.iter().any(|variable| random.has(&variable.symbol));
                let blocks: Vec<&Block> = self.problem.model.blocks.iter().filter(holds).collect();
                let [block] = blocks[..] else { return None };
                self.moment(block, &random)?
            }
        };
        Some(mean * fixed)
    }

    /// Whether a sum of functions of one row is better integrated whole than term by term.
    fn is_one_integral(&self, sum: &Expr) -> bool {
        let model = &self.problem.model;
        let Some(block) = sum.free_block().map(|number| &model.blocks[usize::from(number)]) else { return false };
        let is_curved =
            |term: &Expr| block.variables.iter().any(|variable| term.derivative(&variable.symbol).has_data());
        block.measure == Measure::Continuous
            && !sum.has_aggregate()
            && sum.terms().iter().filter(|term| is_curved(term)).count() > 1
            && !model.split(block).is_exponential()
    }

    fn moment(&mut self, block: &Block, of: &Expr) -> Option<Expr> {
        let (model, number) = (&self.problem.model, block.sample.block);
        if !self.moments.iter().any(|moment| moment.block == number && moment.of == *of) {
            // The chance of one value is read straight from the mass function.
            let is_chance = of.as_call(Function::Ind).is_some();
            let by_score = (!is_chance).then(|| by_score(model, block, of)).flatten().map(|value| Worked {
                value,
                steps: Vec::new(),
                conditions: Vec::new(),
            });
            let worked =
                by_score.or_else(|| model.context.budget().within(self.effort, || expectation(model, block, of)))?;
            // A mean that depends on the row's covariates must stay inside the sum.
            let role = if worked.value.has_row_of(number) { Role::Covariate { block: number } } else { Role::Dummy };
            let symbol = Symbol::new(&format!("#{}", self.moments.len()), role);
            self.moments.push(Moment { block: number, of: of.clone(), symbol, worked, is_shown: false });
        }
        let moment = self.moments.iter().find(|moment| moment.block == number && moment.of == *of)?;
        Some(moment.symbol.expr())
    }

    /// The means that need no working, each kind in one step, and then the working of the others.
    fn moment_steps(&self) -> Vec<Step> {
        let mut shown: Vec<&Moment> = self.moments.iter().filter(|moment| moment.is_shown).collect();
        let by_score: Vec<&Moment> = shown.extract_if(.., |moment| moment.worked.steps.is_empty()).collect();
        let mut chances: Vec<&Moment> = shown
            .extract_if(.., |moment| {
                moment.event().and_then(Expr::as_relation).is_some_and(|test| test.1 == Relation::Equal)
            })
            .collect();
        chances.sort_by_key(|moment| &moment.of);
        let mut counts: Vec<&Moment> = shown.extract_if(.., |moment| moment.of.as_symbol().is_some() && matches!(&moment.worked.steps[..], [Step { body: Body::Chain(_, links), .. }] if links.len() == 1)).collect();
        counts.sort_by_key(|moment| &moment.of);
        let of_counts = counts.first().map(|moment| moment.worked.steps[0].reason.clone()).unwrap_or_default();
        let from_score = match (&self.problem.model.parameters[..], &self.problem.likelihood().row_logs[..]) {
            ([parameter], [log]) if !by_score.is_empty() => {
                let score = Form::expectation(log.derivative(parameter));
                text!("The score of one observation has mean zero, {}. This gives", self.in_row(score.equals(0)))
            }
            _ => "The score has mean zero. Solving that for the means in it gives".into(),
        };
        let listed = [
            (from_score, by_score),
            ("The mean of an indicator is a probability:".into(), chances),
            (of_counts, counts),
        ];
        let line = |moment: &&Moment| self.in_row(moment.name().equals(&moment.worked.value));
        let listed = listed.into_iter().filter(|(_, moments)| !moments.is_empty());
        let mut steps: Vec<Step> =
            listed.map(|(reason, moments)| Step::lines(reason, moments.iter().map(line))).collect();
        append_new(&mut steps, shown.iter().flat_map(|moment| moment.worked.steps.iter().cloned().map(Step::detail)));
        steps
    }

    /// With an index, if the rows differ.
    fn in_row(&self, form: Form) -> Form {
        if self.problem.model.blocks.iter().all(|block| block.covariates.is_empty()) { form } else { Form::row(form) }
    }
}

impl Moment {
    fn event(&self) -> Option<&Expr> {
        self.of.as_call(Function::Ind)?.first()
    }

    fn name(&self) -> Form {
        self.event().map_or_else(|| Form::expectation(&self.of), Form::probability)
    }
}

fn is_finite(worked: &Worked) -> bool {
    !worked.value.is_infinite() && !worked.value.is_fault()
}
