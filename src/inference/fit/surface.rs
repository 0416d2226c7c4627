//! The log-likelihood of one set of data, as a function of the parameters.

use super::chart::{Chart, Hold};
use super::data::{Data, Numbers};
use super::plan::{Pass, Plan};
use crate::derivation::Text;
use crate::expr::Expr;
use crate::inference::Problem;
use crate::numeric::program::Values;
use crate::text;
use std::cell::Cell;
use std::rc::Rc;

/// Told the task in hand, how much of it is done, and how much there is.
pub type Progress<'a> = &'a dyn Fn(&str, u64, u64);

pub struct Surface<'a> {
    pub problem: &'a Problem,
    pub(super) plan: Rc<Plan>,
    pub(super) numbers: Numbers<'a>,
    /// The values of the plan's symbols, with the parameters' places left to fill.
    inputs: Values,
    /// The terms that are free of the parameters; `None` if summaries leave them unknown.
    constant: Option<f64>,
    progress: Progress<'a>,
    task: Cell<(&'static str, u64, u64)>,
}

/// ℓ at a point, without its constant.
#[derive(Clone, Copy, Debug)]
pub struct Height {
    /// Minus infinity outside the space, or where the data are impossible.
    pub value: f64,
    /// The size of the rounding error in it.
    pub noise: f64,
}

/// ℓ with its derivatives by some coordinates.
pub struct Slope {
    pub height: Height,
    pub gradient: Values,
    /// Minus the Hessian, row by row.
    pub information: Values,
}

/// Why there is no surface.
pub struct Lacking {
    pub message: Text,
    pub help: Text,
}

impl Slope {
    pub fn is_finite(&self) -> bool {
        self.height.value.is_finite() && self.gradient.iter().chain(&self.information).all(|entry| entry.is_finite())
    }
}

impl<'a> Surface<'a> {
    pub fn new(problem: &'a Problem, data: &'a Data, progress: Progress<'a>) -> Result<Self, Lacking> {
        let (model, likelihood) = (&problem.model, problem.likelihood());
        let sizes = model.blocks.iter().map(|block| &block.sample.size);
        let needed: Vec<Expr> = likelihood.row_logs.iter().chain(&likelihood.support).chain(&model.space).chain(sizes).cloned().collect();
        let lacking = data.lacking(model, &needed);
        if let Some(first) = lacking.first() {
            let example = if first.row_of().is_some() { "[1, 2, 3]" } else { "10" };
            let help = format!("give it with `data`, as in `data {} = {example}`", first.full_name());
            return Err(Lacking { message: text!("the data have no value for {}", Text::listing(&lacking)), help: help.into() });
        }
        let plan = Rc::new(Plan::new(problem, &|block| data.is_summarised(block)));
        let numbers = data.numbers(model);
        let help = Text::from("give the values themselves, as a list or a file");
        if plan.value.rows.iter().any(|(block, _)| data.is_summarised(*block as u8)) {
            return Err(Lacking { message: "summaries are not enough: this likelihood needs every value".into(), help });
        }
        let inputs = plan.statistics.values_in(model, &vec![f64::NAN; model.parameters.len()], data);
        let undetermined = plan.statistics.undetermined(&inputs, &plan.reduced);
        if !data.summaries.is_empty() && !undetermined.is_empty() {
            let message = text!("these summaries are not sufficient: the likelihood also needs {}", &undetermined[0]);
            return Err(Lacking { message, help: "`sufficient` shows which statistics to give".into() });
        }
        Ok(Self { progress, ..Self::with_inputs(problem, plan, numbers, inputs) })
    }

    /// The same likelihood for other rows.
    pub fn over(problem: &'a Problem, plan: &Rc<Plan>, numbers: Numbers<'a>) -> Self {
        let inputs = plan.statistics.values(&Values::from_elem(f64::NAN, problem.model.parameters.len()), &numbers);
        Self::with_inputs(problem, plan.clone(), numbers, inputs)
    }

    fn with_inputs(problem: &'a Problem, plan: Rc<Plan>, numbers: Numbers<'a>, inputs: Values) -> Self {
        let constant = Some(plan.constant.values(&inputs)[0]).filter(|constant| !constant.is_nan());
        Self { problem, plan, numbers, inputs, constant, progress: &|_, _, _| {}, task: Cell::new(("Fitting", 0, 1)) }
    }

    /// ℓ, less any terms that summaries leave unknown. Minus infinity outside the space or the support.
    pub fn value(&self, parameters: &[f64]) -> f64 {
        self.height(parameters).value + self.constant.unwrap_or(0.0)
    }

    pub fn constant(&self) -> Option<f64> {
        self.constant
    }

    pub fn dimension(&self) -> usize {
        self.problem.model.parameters.len()
    }

    pub(super) fn announce(&self, task: &'static str, done: usize, total: usize) {
        self.task.set((task, done as u64, total as u64));
    }

    /// The inputs of a program: these parameters or coordinates, then what the data give.
    pub(super) fn inputs(&self, first: &[f64]) -> Values {
        let mut inputs = self.inputs.clone();
        inputs[..first.len()].copy_from_slice(first);
        inputs
    }

    /// The cost of one pass with derivatives, in additions.
    pub(super) fn cost(&self) -> usize {
        let Pass { once, rows } = &self.plan.derivatives;
        once.cost() + rows.iter().map(|(block, program)| program.cost() * self.numbers.rows[*block].count()).sum::<usize>()
    }

    fn run(&self, pass: &Pass, parameters: &[f64]) -> (Height, Values) {
        let inputs = self.inputs(parameters);
        let mut totals = pass.once.values(&inputs);
        if self.problem.context().budget().is_interrupted() {
            totals[2] = 1.0;
        }
        for (block, program) in &pass.rows {
            let (task, done, total) = self.task.get();
            if totals[2] == 0.0 {
                (self.progress)(task, done, total);
                totals.iter_mut().zip(program.sums(&inputs, self.numbers.rows[*block])).for_each(|(total, sum)| *total += sum);
            }
        }
        let value = if totals[2] == 0.0 && !totals[0].is_nan() { totals[0] } else { f64::NEG_INFINITY };
        (Height { value, noise: f64::EPSILON * if value.is_finite() { totals[1] } else { 0.0 } }, totals)
    }

    pub(super) fn height(&self, parameters: &[f64]) -> Height {
        self.run(&self.plan.value, parameters).0
    }

    /// By the parameters themselves.
    pub fn slope(&self, parameters: &[f64]) -> Slope {
        let (count, (height, totals)) = (parameters.len(), self.run(&self.plan.derivatives, parameters));
        let (gradient, triangle) = totals[3..].split_at(count);
        let entry = |i: usize, j: usize| -triangle[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)];
        Slope { height, gradient: gradient.into(), information: (0..count * count).map(|at| entry(at / count, at % count)).collect() }
    }

    pub(super) fn chart(&self, holds: &[Hold]) -> Rc<Chart> {
        self.plan.charts.get(holds, &self.plan.statistics)
    }

    pub(super) fn point(&self, chart: &Chart, coordinates: &[f64]) -> Values {
        chart.point.values(&self.inputs(coordinates))
    }

    pub(super) fn locate(&self, chart: &Chart, parameters: &[f64]) -> Values {
        chart.locate(&self.plan.charts.order, self.inputs(parameters))
    }

    /// A parameter's range, given those before it.
    pub(super) fn range(&self, chart: &Chart, parameters: &[f64], parameter: usize) -> [f64; 2] {
        let ends = chart.ends.values(&self.inputs(parameters));
        [ends[2 * parameter], ends[2 * parameter + 1]]
    }

    /// By the chart's free coordinates, with the derivatives of each parameter by them.
    pub(super) fn slope_in(&self, chart: &Chart, coordinates: &[f64]) -> (Slope, Values) {
        let plain = self.slope(&self.point(chart, coordinates));
        let map = chart.derivatives.values(&self.inputs(coordinates));
        let (count, free) = (coordinates.len(), chart.free.len());
        let jacobian: Values = map.iter().step_by(free + 1).copied().collect();
        let (mut gradient, mut information) = (Values::from_elem(0.0, free), Values::from_elem(0.0, free * free));
        // A held parameter's derivatives may be infinite, so what does not move is left out, not multiplied by zero.
        let moves = || (0..count * free).filter(|&at| jacobian[at] != 0.0).map(|at| (at / free, at % free, jacobian[at]));
        for (i, a, rate) in moves() {
            gradient[a] += plain.gradient[i] * rate;
            for (j, b, other_rate) in moves() {
                information[a * free + b] += rate * plain.information[i * count + j] * other_rate;
            }
            for b in 0..free {
                information[a * free + b] -= plain.gradient[i] * map[(i * free + a) * (free + 1) + 1 + b];
            }
        }
        (Slope { height: plain.height, gradient, information }, jacobian)
    }
}
