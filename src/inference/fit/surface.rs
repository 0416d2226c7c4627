//! The log-likelihood of one set of data, as a function of the parameters.

use super::chart::{Chart, Hold};
use super::data::{Data, Numbers, Observations};
use super::plan::{Pass, Plan, Roughness};
use crate::derivation::Text;
use crate::expr::Expr;
use crate::inference::Problem;
use crate::numeric::program::{Program, Values};
use crate::numeric::symmetric::{Spectrum, bilinear, dot};
use crate::text;
use std::cell::{Cell, OnceCell, RefCell};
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
    kink_places: OnceCell<Vec<f64>>,
    /// While it is not 0, ℓ is the plan's softened one.
    pub(super) softness: Cell<f64>,
    /// How many times ℓ has been worked out.
    pub(super) passes: Cell<usize>,
    /// A search ends where its result is then asked for.
    last_slope: RefCell<Option<(Values, Slope)>>,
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
#[derive(Clone)]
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

impl Height {
    /// Differences smaller than this mean nothing.
    pub fn tolerance(self) -> f64 {
        1e-9 + 100.0 * self.noise
    }

    /// What ℓ is at least, whatever rounding has done.
    pub fn assured(self) -> f64 {
        self.value - 10.0 * self.noise
    }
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
        let needed: Vec<Expr> =
            likelihood.row_logs.iter().chain(&likelihood.support).chain(&model.space).chain(sizes).cloned().collect();
        let lacking = data.lacking(model, &needed);
        if let Some(first) = lacking.first() {
            let example = if first.row_of().is_some() { "[1, 2, 3]" } else { "10" };
            let help = format!("give it with `data`, as in `data {} = {example}`", first.full_name());
            return Err(Lacking {
                message: text!("the data have no value for {}", Text::listing(&lacking)),
                help: help.into(),
            });
        }
        let plan = Rc::new(Plan::new(problem, &|block| data.is_summarised(block)));
        let numbers = data.numbers(model);
        let help = Text::from("give the values themselves, as a list or a file");
        if plan.value.rows.iter().any(|(block, _)| data.is_summarised(*block as u8)) {
            return Err(Lacking {
                message: "summaries are not enough: this likelihood needs every value".into(),
                help,
            });
        }
        let inputs = plan.statistics.values_in(model, &vec![f64::NAN; model.parameters.len()], data);
        let undetermined =
            plan.statistics.undetermined(&inputs, &[&plan.reduced.terms[..], &plan.reduced.conditions].concat());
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

    /// The same likelihood, with these samples in place of their blocks' rows.
    pub(super) fn on<'b>(&'b self, samples: &'b [Observations]) -> Surface<'b> {
        let mut numbers = self.numbers.clone();

        samples.iter().for_each(|sample| numbers.rows[usize::from(sample.block)] = sample.rows());
        Surface::over(self.problem, &self.plan, numbers)
    }

    fn with_inputs(problem: &'a Problem, plan: Rc<Plan>, numbers: Numbers<'a>, inputs: Values) -> Self {
        let constant = Some(plan.constant.values(&inputs)[0]).filter(|constant| !constant.is_nan());
        Self {
            problem,
            plan,
            numbers,
            inputs,
            constant,
            kink_places: OnceCell::new(),
            softness: Cell::new(0.0),
            passes: Cell::new(0),
            last_slope: RefCell::new(None),
            progress: &|_, _, _| {},
            task: Cell::new(("Fitting", 0, 1)),
        }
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

    /// The rows that each pass runs over.
    pub(super) fn row_count(&self) -> usize {
        self.plan.value.rows.iter().map(|(block, _)| self.numbers.rows[*block].count()).sum()
    }

    /// The cost of one pass with derivatives, in additions.
    pub(super) fn cost(&self) -> usize {
        let Pass { once, rows } = &self.plan.derivatives;
        once.cost()
            + rows.iter().map(|(block, program)| program.cost() * self.numbers.rows[*block].count()).sum::<usize>()
    }

    /// Where a parameter that has kinks at the rows has them, in order.
    pub(super) fn kink_places(&self) -> &[f64] {
        self.kink_places.get_or_init(|| {
            let Roughness::AtRows { places: programs, .. } = &self.plan.roughness else { return Vec::new() };
            let column = |(block, program): &(usize, Program)| program.column(&self.inputs, self.numbers.rows[*block]);
            let mut places = programs.iter().map(column).reduce(|all, more| [all, more].concat()).unwrap_or_default();
            places.retain(|place| place.is_finite());
            places.sort_unstable_by(f64::total_cmp);
            places.dedup();
            places
        })
    }

    fn run(&self, pass: &Pass, inputs: Values) -> (Height, Values) {
        self.passes.update(|passes| passes + 1);
        let mut totals = pass.once.values(&inputs);
        if self.problem.context().budget().is_interrupted() {
            totals[2] = 1.0;
        }
        for (block, program) in &pass.rows {
            let (task, done, total) = self.task.get();
            if totals[2] == 0.0 {
                (self.progress)(task, done, total);
                totals
                    .iter_mut()
                    .zip(program.sums(&inputs, self.numbers.rows[*block]))
                    .for_each(|(total, sum)| *total += sum);
            }
        }
        let value = if totals[2] == 0.0 && !totals[0].is_nan() { totals[0] } else { f64::NEG_INFINITY };
        (Height { value, noise: f64::EPSILON * if value.is_finite() { totals[1] } else { 0.0 } }, totals)
    }

    pub(super) fn height(&self, parameters: &[f64]) -> Height {
        let (pass, inputs) = self.pass(parameters, false);
        self.run(pass, inputs).0
    }

    fn pass(&self, parameters: &[f64], has_derivatives: bool) -> (&Pass, Values) {
        let mut inputs = self.inputs(parameters);
        if self.softness.get() == 0.0 {
            return (if has_derivatives { &self.plan.derivatives } else { &self.plan.value }, inputs);
        }
        inputs.push(self.softness.get());
        (&self.plan.softened()[usize::from(has_derivatives)], inputs)
    }

    /// By the parameters themselves.
    pub fn slope(&self, parameters: &[f64]) -> Slope {
        let (pass, inputs) = self.pass(parameters, true);
        let key = || parameters.iter().copied().chain([self.softness.get()]);
        if let Some((_, slope)) = self.last_slope.borrow().as_ref().filter(|last| last.0.iter().copied().eq(key())) {
            return slope.clone();
        }
        let mut slope = self.slope_by(pass, inputs);
        // Rounding a large parameter, or its difference from the data, moves every row's term.
        let curvatures = slope.information.iter().step_by(parameters.len() + 1);
        let jitter: f64 =
            parameters.iter().zip(curvatures).map(|(value, curvature)| value.abs() * curvature.abs().sqrt()).sum();
        slope.height.noise += if jitter.is_finite() { f64::EPSILON * jitter } else { 0.0 };
        if self.row_count() > 10_000 {
            self.last_slope.replace(Some((key().collect(), slope.clone())));
        }
        slope
    }

    fn slope_by(&self, pass: &Pass, inputs: Values) -> Slope {
        let (count, (height, totals)) = (self.dimension(), self.run(pass, inputs));
        let (gradient, triangle) = totals[3..].split_at(count);
        Slope { height, gradient: gradient.into(), information: negated_in_full(triangle, count) }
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

    /// By the chart's free coordinates, with the spectrum of its information and the derivatives of each parameter.
    pub(super) fn slope_in(&self, chart: &Chart, coordinates: &[f64]) -> Option<(Slope, Spectrum, Values)> {
        let point = self.point(chart, coordinates);
        let plain = Some(self.slope(&point)).filter(|slope| slope.height.value.is_finite())?;
        let (count, free, mut inputs) = (coordinates.len(), chart.free.len(), self.inputs(coordinates));
        inputs.extend_from_slice(&plain.gradient);
        let map = chart.derivatives.values(&inputs);
        let (jacobian, weighted) = map.split_at(count * free);
        let (gradient, bending) = (weighted[1..=free].into(), negated_in_full(&weighted[1 + free..], free));
        let mut information = in_coordinates(&plain.information, jacobian, count);
        information.iter_mut().zip(&bending).for_each(|(entry, part)| *entry += part);
        let slope = Some(Slope { height: plain.height, gradient, information }).filter(Slope::is_finite)?;
        let mut spectrum = Spectrum::new(&slope.information, free);
        // Covariates far from zero, such as years, make the columns nearly parallel, and the Hessian squares the trouble.
        if spectrum.is_ill_conditioned()
            && self.softness.get() == 0.0
            && self.problem.model.blocks.iter().any(|block| !block.covariates.is_empty())
        {
            let (directions, mut inputs) = (spectrum.directions(), self.inputs(&point));
            let direction = |k: usize| &directions[k * free..][..free];
            let rate = |at: usize| {
                if at / count < free { dot(&jacobian[at % count * free..][..free], direction(at / count)) } else { 0.0 }
            };
            inputs.extend((0..count * count).map(rate));
            let along = self.slope_by(self.plan.directional(), inputs).information;
            let entry = |(i, j): (usize, usize)| along[i * count + j] + bilinear(direction(i), &bending, direction(j));
            let measured: Values = (0..free * free).map(|at| entry((at / free, at % free))).collect();
            let is_real = |step: &[f64]| {
                let height =
                    |length: f64| self.height(&self.point(chart, &chart.moved(coordinates, step, length))).value;
                (1.0 + (height(0.2) + height(-0.2) - 2.0 * slope.height.value) / 0.04).abs() < 0.2
            };
            if measured.iter().all(|entry| entry.is_finite()) {
                spectrum.refine(measured, is_real);
            }
        }
        Some((slope, spectrum, jacobian.into()))
    }
}

/// Minus the symmetric matrix that has this lower triangle, row by row.
fn negated_in_full(triangle: &[f64], size: usize) -> Values {
    let entry = |i: usize, j: usize| -triangle[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)];
    (0..size).flat_map(|i| (0..size).map(move |j| entry(i, j))).collect()
}

/// Jᵀ M J, for a symmetric M of this size.
fn in_coordinates(matrix: &[f64], jacobian: &[f64], size: usize) -> Values {
    let free = jacobian.len() / size;
    let transposed_product = |rows: &[f64]| {
        let height = rows.len() / size;
        let mut product = Values::from_elem(0.0, free * height);
        // A held parameter's derivatives may be infinite, so what does not move is left out, not multiplied by zero.
        for (at, &rate) in jacobian.iter().enumerate().filter(|(_, rate)| **rate != 0.0) {
            let column = rows[at / free..].iter().step_by(size);
            product[at % free * height..].iter_mut().zip(column).for_each(|(sum, entry)| *sum += rate * entry);
        }
        product
    };
    transposed_product(&transposed_product(matrix))
}
