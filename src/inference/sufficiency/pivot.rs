//! Location and scale families, in x or in log x, and the statistics that they leave alone.

use super::sampler::{Grain, Sampler};
use super::wording::parameters;
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Function, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::model::{Block, Measure, Model, Variable};
use crate::text;

/// A standard form for every variable of the model.
pub struct Pivot<'a> {
    model: &'a Model,
    parts: Vec<Standard<'a>>,
}

/// Z = (w(X) − location)/scale has a distribution that is free of the parameters.
struct Standard<'a> {
    block: &'a Block,
    variable: &'a Variable,
    is_logarithmic: bool,
    location: Expr,
    scale: Expr,
}

/// Two samples at the same parameters, and other parameters to carry them to.
struct Trial {
    from: [Point; 2],
    to: Point,
}

impl<'a> Pivot<'a> {
    pub fn of(model: &'a Model) -> Option<Self> {
        let mut sampler = Sampler::new(&model.context);
        let mut trials = Vec::new();
        for _ in 0..4 {
            let point = sampler.point(1, Grain::Fine(2.0))?;
            let (to, other) = (sampler.parameters(&point, Grain::Fine(2.0))?, sampler.data(&point, Grain::Fine(2.0))?);
            trials.push(Trial { from: [point, other], to });
        }
        let variables =
            model.blocks.iter().flat_map(|block| block.variables.iter().map(move |variable| (block, variable)));
        let parts = variables.map(|(block, variable)| Standard::of(model, block, variable, &trials));
        Some(Self { model, parts: parts.collect::<Option<_>>()? })
    }

    /// The second point, with the first's sample carried over to it so that every Z stays as it is.
    pub fn carry(&self, from: &Point, to: &Point) -> Point {
        self.parts.iter().fold(to.clone(), |moved, part| part.carry(from, moved))
    }

    /// Statistics that are functions of the Z alone, each with the least size at which it is not constant.
    pub fn ancillaries(&self) -> Vec<(Expr, usize)> {
        let Some((block, variable)) = self.model.iid() else { return Vec::new() };
        let (part, mean) = (&self.parts[0], block.sample.mean(&variable.symbol.expr()));
        let moves_in_steps = !part.is_logarithmic
            && !part.scale.has_parameter()
            && block.measure == Measure::Continuous
            && self.model.context.facts().is_whole(&part.location);
        let fraction = moves_in_steps.then(|| (&mean - mean.apply(Function::Floor), 1));
        part.ancillaries().into_iter().chain(fraction).collect()
    }

    pub fn step(&self) -> Step {
        let moves = |part: fn(&Standard) -> bool| self.parts.iter().any(part);
        let kind = match (moves(|part| part.location.has_parameter()), moves(|part| part.scale.has_parameter())) {
            (true, true) => "location and scale",
            (true, false) => "location",
            _ => "scale",
        };
        let opening = if moves(|part| part.is_logarithmic) { "On the log scale this" } else { "This" };
        let values = self.parts.iter().map(|part| Form::random(Form::row(part.standardised())));
        let how = if self.is_proved() { "" } else { " (checked numerically)" };
        Step::say(text!(
            "{} is a {} family: the distribution of {} is free of {}{}.",
            opening,
            kind,
            self.name().equals(Form::tuple(values)),
            parameters(self.model),
            how
        ))
    }

    pub fn name(&self) -> Form {
        if self.parts.iter().all(|part| part.block.is_once()) { Form::label("Z") } else { Form::subscripted("Z", "i") }
    }

    fn is_proved(&self) -> bool {
        let context = &self.model.context;
        self.parts.iter().all(|part| {
            let (x, z) = (&part.variable.symbol, part.standardised());
            let slope = z.derivative(x);
            let log = context.log_of(&(&part.block.density / &slope));
            // The density of Z is constant along each curve on which Z is.
            let drift = |by: &Symbol| log.derivative(by) * &slope - log.derivative(x) * z.derivative(by);
            self.model.parameters.iter().all(|by| context.is_zero(&drift(by)))
        })
    }
}

impl<'a> Standard<'a> {
    /// Of several variables in a row, each must be independent of the others.
    fn of(model: &Model, block: &'a Block, variable: &'a Variable, trials: &[Trial]) -> Option<Self> {
        let (context, x) = (&model.context, &variable.symbol);
        let is_continuous = block.measure == Measure::Continuous;
        let kernel = match block.variables.len() {
            1 => block.density.log(),
            _ => context.expand(&context.log_of(&block.density)).split_terms(|term| term.has(x)).0,
        };
        let is_tied = |e: &Expr| e.symbols().iter().any(|symbol| symbol.is_data() && symbol != x);
        let is_apart = !is_tied(&kernel) && !variable.domain.ends().any(|end| is_tied(&end.value));
        if !is_apart
            || !block.constraints.is_empty()
            || block.censoring.is_some()
            || block.variables.len() > 1 && !is_continuous
        {
            return None;
        }
        let has_log = is_continuous && context.sign(&x.expr()).is_nonnegative();
        [false, true].into_iter().filter(|&is_logarithmic| has_log || !is_logarithmic).find_map(|is_logarithmic| {
            let w = if is_logarithmic { x.expr().log() } else { x.expr() };
            let (locations, scales) = candidates(model, block, variable, &w);
            let scales = &scales[..if is_continuous { scales.len() } else { 1 }];
            let standard = |location: &Expr, scale: &Expr| Self {
                block,
                variable,
                is_logarithmic,
                location: location.clone(),
                scale: scale.clone(),
            };
            let mut all =
                locations.iter().flat_map(|location| scales.iter().map(move |scale| standard(location, scale)));
            all.find(|standard| trials.iter().all(|trial| standard.carries_density(&kernel, trial)))
        })
    }

    fn transformed(&self, x: &Expr) -> Expr {
        if self.is_logarithmic { x.log() } else { x.clone() }
    }

    fn standardised(&self) -> Expr {
        (self.transformed(&self.variable.symbol.expr()) - &self.location) / &self.scale
    }

    /// The value under the second point's parameters that has the same Z as this one has under the first's.
    fn carried(&self, value: f64, from: &Point, to: &Point) -> f64 {
        let value = if self.is_logarithmic { value.ln() } else { value };
        let z = (value - from.value(&self.location)) / from.value(&self.scale);
        let value = to.value(&self.location) + z * to.value(&self.scale);
        if self.is_logarithmic { value.exp() } else { value }
    }

    fn carry(&self, from: &Point, mut to: Point) -> Point {
        let x = &self.variable.symbol;
        let at_row = |point: &Point, row: usize| {
            let mut point = point.clone();
            for covariate in self.block.covariates.iter().map(|covariate| &covariate.symbol) {
                point.set(covariate, from.column(covariate).map_or(f64::NAN, |column| column[row]));
            }
            point
        };
        match from.column(x) {
            Some(column) => {
                let carried = |(row, &value): (usize, &f64)| self.carried(value, &at_row(from, row), &at_row(&to, row));
                let column = column.iter().enumerate().map(carried).collect();
                to.set_column(x, column);
            }
            None => to.set(x, self.carried(from.get(x).unwrap_or(f64::NAN), from, &to)),
        }
        to
    }

    /// The kernel of one of several variables lacks its constant, so it need only change by the same amount at both samples.
    fn carries_density(&self, kernel: &Expr, Trial { from, to }: &Trial) -> bool {
        let (x, domain) = (&self.variable.symbol, &self.variable.domain);
        let log_density = |point: &Point, value: f64| {
            point.value_with(kernel, x, value)
                + (point.value(&self.scale) * if self.is_logarithmic { value } else { 1.0 }).ln()
        };
        let change = |from: &Point| {
            let value = from.get(x).unwrap_or(f64::NAN);
            log_density(to, self.carried(value, from, to)) - log_density(from, value)
        };
        let allowed = if self.block.variables.len() > 1 { change(&from[1]) } else { 0.0 };
        let keeps_end = |end: &Expr| is_close(self.carried(from[0].value(end), &from[0], to), to.value(end));
        (change(&from[0]) - allowed).abs() < 1e-8
            && domain.listed.iter().flatten().cloned().chain([domain.from(), domain.to()]).all(|end| keeps_end(&end))
    }

    fn ancillaries(&self) -> Vec<(Expr, usize)> {
        let (sample, x) = (&self.block.sample, self.variable.symbol.expr());
        let [least, greatest] = [sample.min(&x), sample.max(&x)].map(|extreme| self.transformed(&extreme));
        let value = self.transformed(&x);
        let centred = &value - &self.location;
        let mean = sample.mean(&value);
        let spread = sample.sum(&(&value - &mean).pow(2));
        if !self.scale.has_parameter() {
            return [&greatest - &least, spread, &mean - least, greatest - mean].map(|ancillary| (ancillary, 2)).into();
        }
        if !self.location.has_parameter() {
            let ratio = (&greatest - &self.location) / (&least - &self.location);
            let total = sample.sum(&centred);
            let others = [total.pow(2) / sample.sum(&centred.pow(2)), &total * sample.sum(&centred.recip())];
            let by_ends = [&least, &greatest].map(|end| &total / (end - &self.location));
            return [ratio].into_iter().chain(others).chain(by_ends).map(|ancillary| (ancillary, 2)).collect();
        }
        let by_spread = [&least, &greatest].map(|end| (&mean - end).pow(2) / &spread);
        [(&mean - &least) / (&greatest - &least)].into_iter().chain(by_spread).map(|ancillary| (ancillary, 3)).collect()
    }
}

pub fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).is_finite() && (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1e-3)
}

/// Locations and scales worth trying, those free of the parameters first: from each part of the density that is linear in w.
fn candidates(model: &Model, block: &Block, variable: &Variable, w: &Expr) -> (Vec<Expr>, Vec<Expr>) {
    let (mut locations, mut scales) = (vec![Expr::zero()], vec![Expr::one()]);

    let (context, x) = (&model.context, &variable.symbol);
    let transformed = |e: &Expr| if w.as_symbol().is_some() { e.clone() } else { e.log() };
    locations.extend(variable.domain.ends().map(|end| transformed(&end.value)).filter(|end| !end.is_infinite()));
    scales.extend([variable.domain.to() - variable.domain.from()].into_iter().filter(Expr::has_parameter));
    let mut parts = vec![block.density.clone()];
    while let Some(part) = parts.pop() {
        parts.extend(part.args().iter().filter(|arg| arg.has(x)).cloned());
        let is_power = w.as_symbol().is_none() && part.has_parameter() && !part.is_sum() && part.size() < 16;
        let log = is_power.then(|| context.log_of(&if part.looks_negative() { -&part } else { part.clone() }));
        for part in log.into_iter().chain([part]) {
            let stand_in = Symbol::dummy("#w");
            let line = part.replace(w, &stand_in.expr());
            let slope = line.derivative(&stand_in);
            if !line.has(x) && !slope.has(&stand_in) && !slope.is_zero() {
                locations.push((-line.substitute(&stand_in, &Expr::zero())).distribute(&slope.recip()));
                scales.push(if slope.looks_negative() { -slope.recip() } else { slope.recip() });
            }
        }
    }
    for parameter in model.parameters.iter().map(Symbol::expr) {
        scales.extend([parameter.clone(), parameter.sqrt(), parameter.recip(), parameter.sqrt().recip()]);
        scales.extend([parameter.exp(), (-&parameter).exp(), (&parameter / 2).exp()]);
    }
    scales.extend(locations.clone().into_iter().filter(Expr::has_parameter));
    for list in [&mut locations, &mut scales] {
        let mut seen = Vec::new();
        list.retain(|e| {
            !e.is_fault() && !e.has_data() && !seen.contains(e) && {
                seen.push(e.clone());
                true
            }
        });
        list.sort_by_key(Expr::has_parameter);
    }
    (locations, scales)
}
