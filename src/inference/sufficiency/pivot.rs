//! Location and scale families, in x or in log x, and the statistics that they leave alone.

use super::sampler::{Grain, Sampler};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Sample, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::model::{Measure, Model};
use crate::text;

/// Z = (w(X) − location)/scale has a distribution that is free of the parameters.
pub struct Pivot {
    sample: Sample,
    variable: Symbol,
    is_logarithmic: bool,
    location: Expr,
    scale: Expr,
}

impl Pivot {
    pub fn of(model: &Model) -> Option<Self> {
        let (block, variable) = model.iid().filter(|(block, _)| block.constraints.is_empty())?;
        let context = &model.context;
        let mut sampler = Sampler::new(context);
        let mut pairs = Vec::new();
        for _ in 0..4 {
            let point = sampler.point(1, Grain::Fine(2.0))?;
            pairs.push((sampler.parameters(&point, Grain::Fine(2.0))?, point));
        }
        let is_continuous = block.measure == Measure::Continuous;
        let x = variable.symbol.expr();
        let has_log = is_continuous && context.sign(&x).is_positive();
        [false, true].into_iter().filter(|&is_logarithmic| has_log || !is_logarithmic).find_map(|is_logarithmic| {
            let (locations, scales) = candidates(model, &if is_logarithmic { x.log() } else { x.clone() });
            let scales = &scales[..if is_continuous { scales.len() } else { 1 }];
            let mut pivots = locations.iter().flat_map(|location| {
                scales.iter().map(|scale| Self {
                    sample: block.sample.clone(),
                    variable: variable.symbol.clone(),
                    is_logarithmic,
                    location: location.clone(),
                    scale: scale.clone(),
                })
            });
            pivots.find(|pivot| pairs.iter().all(|(to, from)| pivot.carries_density(model, from, to)))
        })
    }

    fn transformed(&self, x: &Expr) -> Expr {
        if self.is_logarithmic { x.log() } else { x.clone() }
    }

    fn standardised(&self) -> Expr {
        (self.transformed(&self.variable.expr()) - &self.location) / &self.scale
    }

    /// The value under the second point's parameters that has the same Z as this one has under the first's.
    fn carried(&self, value: f64, from: &Point, to: &Point) -> f64 {
        let value = if self.is_logarithmic { value.ln() } else { value };
        let z = (value - from.value(&self.location)) / from.value(&self.scale);
        let value = to.value(&self.location) + z * to.value(&self.scale);
        if self.is_logarithmic { value.exp() } else { value }
    }

    /// The second point, with the first's sample carried over to it.
    pub fn carry(&self, from: &Point, to: &Point) -> Point {
        let mut moved = to.clone();
        match (from.column(&self.variable), from.get(&self.variable)) {
            (Some(column), _) => {
                moved.set_column(&self.variable, column.iter().map(|&value| self.carried(value, from, to)).collect());
            }
            (None, value) => moved.set(&self.variable, self.carried(value.unwrap_or(f64::NAN), from, to)),
        }
        moved
    }

    fn carries_density(&self, model: &Model, from: &Point, to: &Point) -> bool {
        let Some((block, variable)) = model.iid() else { return false };
        let moved = self.carry(from, to);
        let log_density = |point: &Point| {
            let stretch = if self.is_logarithmic { point.get(&self.variable).unwrap_or(f64::NAN) } else { 1.0 };
            point.value(&block.density.log()) + (point.value(&self.scale) * stretch).ln()
        };
        let keeps_end = |end: &Expr| is_close(self.carried(from.value(end), from, to), to.value(end));
        let mut ends =
            variable.domain.listed.iter().flatten().cloned().chain([variable.domain.from(), variable.domain.to()]);
        is_close(log_density(from), log_density(&moved))
            && log_density(from).is_finite()
            && ends.all(|end| keeps_end(&end))
    }

    /// Statistics that are functions of the Z alone, each with the least size at which it is not constant.
    pub fn ancillaries(&self) -> Vec<(Expr, usize)> {
        let (sample, x) = (&self.sample, self.variable.expr());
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
        vec![((mean - &least) / (greatest - least), 3)]
    }

    pub fn step(&self, model: &Model) -> Step {
        let kind = match (self.location.has_parameter(), self.scale.has_parameter()) {
            (true, true) => "location and scale",
            (true, false) => "location",
            _ => "scale",
        };
        let kind = if self.is_logarithmic {
            text!("On the log scale this is a {}", kind)
        } else {
            text!("This is a {}", kind)
        };
        let z = Form::subscripted("Z", "i").equals(Form::random(Form::row(self.standardised())));
        let how = if self.is_proved(model) { "" } else { " (checked numerically)" };
        Step::say(text!(
            "{} family: the distribution of {} is free of {}{}.",
            kind,
            z,
            super::wording::parameters(model),
            how
        ))
    }

    fn is_proved(&self, model: &Model) -> bool {
        let context = &model.context;
        let (x, z) = (&self.variable, self.standardised());
        let slope = z.derivative(x);
        let log = context.log_of(&(&model.blocks[0].density / &slope));
        // The density of Z is constant along each curve on which Z is.
        model
            .parameters
            .iter()
            .all(|by| context.is_zero(&(log.derivative(by) * &slope - log.derivative(x) * z.derivative(by))))
    }
}

pub fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).is_finite() && (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1e-3)
}

/// Locations and scales worth trying, those free of the parameters first: from each part of the density that is linear in w.
fn candidates(model: &Model, w: &Expr) -> (Vec<Expr>, Vec<Expr>) {
    let (mut locations, mut scales) = (vec![Expr::zero()], vec![Expr::one()]);
    let Some((block, variable)) = model.iid() else { return (locations, scales) };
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
            !e.is_fault() && !seen.contains(e) && {
                seen.push(e.clone());
                true
            }
        });
        list.sort_by_key(Expr::has_parameter);
    }
    (locations, scales)
}
