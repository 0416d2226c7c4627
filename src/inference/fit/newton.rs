//! Safeguarded Newton ascent, and what it finds at the top.
//!
//! Near a true maximum the steps shrink and the curvature settles. On the way to a limit that is never reached, the
//! steps keep their length while the curvature fades. Neither test has a unit in it.

use super::chart::{Chart, End, Hold};
use super::plan::Roughness;
use super::surface::{Height, Slope, Surface};
use crate::numeric::program::Values;
use crate::numeric::symmetric::{Spectrum, dot};

/// The longest step in a stretched coordinate, before a line search extends it.
const LONGEST_STEP: f64 = 3.0;
/// A stretched coordinate that has gone this far has changed by a factor of millions.
const FAR: f64 = 15.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// An isolated, smooth maximum in the free parameters, with their covariance (row by row, for all parameters).
    Peak(Values),
    /// An isolated maximum where the information is singular.
    Blunt,
    /// An isolated maximum at a kink.
    Kink,
    /// These parameters can move together without changing ℓ.
    Ridge(Vec<usize>),
    /// ℓ rises to a finite limit as these parameters go towards these ends.
    Runaway(Vec<(usize, End)>),
    Unbounded(Vec<(usize, End)>),
    /// ℓ still grows towards these ends where rounding takes over, but the data could give it a maximum further on.
    Obscured(Vec<(usize, End)>),
    /// No step helps, though ℓ still slopes.
    Stalled,
}

#[derive(Clone, Debug)]
pub struct Summit {
    pub point: Values,
    pub height: Height,
    pub shape: Shape,
    pub holds: Vec<Hold>,
    /// The points on the way, each with its height.
    pub path: Vec<(Values, f64)>,
}

impl Summit {
    pub fn is_isolated(&self) -> bool {
        matches!(self.shape, Shape::Peak(_) | Shape::Kink | Shape::Blunt)
    }

    pub fn is_on_an_edge(&self) -> bool {
        self.holds.iter().any(|hold| matches!(hold, Hold::At(_)))
    }

    pub fn is_above(&self, other: &Self) -> bool {
        self.height.value > other.height.value + 10.0 * self.height.noise.max(other.height.noise)
    }
}

/// The quadratic approximation at one point.
struct Station {
    coordinates: Values,
    slope: Slope,
    jacobian: Values,
    spectrum: Spectrum,
    step: Values,
    /// Twice the gain that the step promises.
    decrement: f64,
}

struct Ascent<'a> {
    surface: &'a Surface<'a>,
    chart: &'a Chart,
    start: Values,
    path: Vec<(Values, f64)>,
}

/// Climbs from the start, and goes on along any edge of the space or the support that it meets.
pub fn climb(surface: &Surface, holds: &[Hold], start: &[f64]) -> Summit {
    let chart = surface.chart(holds);
    let mut ascent = Ascent { surface, chart: &chart, start: surface.locate(&chart, start), path: Vec::new() };
    let (coordinates, height, shape) = ascent.run();
    let point = surface.point(&chart, &coordinates);
    let summit = Summit { point, height, shape, holds: holds.to_vec(), path: ascent.path };
    let is_level = |at: usize| matches!(&summit.shape, Shape::Ridge(level) if level.contains(&at));
    if matches!(summit.shape, Shape::Peak(_)) || !height.value.is_finite() {
        return summit;
    }
    for (&at, end) in chart.free.iter().filter(|&&at| !is_level(at)).flat_map(|at| [(at, End::Lower), (at, End::Upper)])
    {
        let mut holds = holds.to_vec();
        holds[at] = Hold::At(end);
        let mut on_edge = summit.point.clone();
        on_edge[at] = surface.range(&chart, &summit.point, at)[end as usize];
        if !on_edge[at].is_finite() {
            continue;
        }
        let edge = surface.chart(&holds);
        let value = surface.height(&surface.point(&edge, &surface.locate(&edge, &on_edge))).value;
        if value == f64::INFINITY {
            return Summit { shape: Shape::Unbounded(vec![(at, end)]), ..summit };
        } else if value >= height.value - height.tolerance() && !matches!(summit.shape, Shape::Unbounded(_)) {
            let further = climb(surface, &holds, &on_edge);
            return Summit { path: [summit.path, further.path].concat(), ..further };
        }
    }
    summit
}

impl Ascent<'_> {
    fn station(&self, coordinates: Values) -> Option<Station> {
        let (slope, spectrum, jacobian) = self.surface.slope_in(self.chart, &coordinates)?;
        let step = spectrum.solve(&slope.gradient);
        Some(Station { decrement: dot(&step, &slope.gradient), coordinates, slope, jacobian, spectrum, step })
    }

    fn moved(&self, from: &Station, step: &[f64], length: f64) -> Values {
        self.chart.moved(&from.coordinates, step, length)
    }

    fn height(&self, coordinates: &[f64]) -> Height {
        self.surface.height(&self.surface.point(self.chart, coordinates))
    }

    fn record(&mut self, station: &Station) {
        self.path.push((self.surface.point(self.chart, &station.coordinates), station.slope.height.value));
    }

    fn run(&mut self) -> (Values, Height, Shape) {
        let is_stuck = self.chart.free.is_empty();
        let Some(mut here) = (!is_stuck).then(|| self.station(self.start.clone())).flatten() else {
            let covariance = Values::from_elem(0.0, self.start.len().pow(2));
            return (
                self.start.clone(),
                self.height(&self.start),
                if is_stuck { Shape::Peak(covariance) } else { Shape::Stalled },
            );
        };
        let is_smooth = matches!(self.surface.plan.roughness, Roughness::Smooth);
        for _ in 0..if is_smooth { 300 } else { 25 } {
            self.record(&here);
            let (step, promise) = self.direction(&here);
            let is_level = promise < 1e-7 + 100.0 * here.slope.height.noise;
            let escape = || {
                let away = self.shortened(here.spectrum.negative_direction()?);
                let uphill = dot(&away, &here.slope.gradient).signum();
                [uphill, -uphill]
                    .into_iter()
                    .find_map(|sign| self.search(&here, &away.iter().map(|part| sign * part).collect::<Values>(), 0.0))
            };
            match if is_level { escape() } else { self.search(&here, &step, promise) } {
                Some(next) => here = next,
                None if is_level || promise < 1e-5 => return self.settle(here),
                None => break,
            }
        }
        let shape = self.unbounded(&here).unwrap_or(Shape::Stalled);
        (here.coordinates, here.slope.height, shape)
    }

    fn longest(&self, step: &[f64]) -> f64 {
        let stretched = self.chart.free.iter().zip(step).filter(|(at, _)| self.chart.is_stretched(**at));
        stretched.map(|(_, part)| part.abs()).fold(0.0, f64::max)
    }

    fn shortened(&self, step: Values) -> Values {
        let excess = (self.longest(&step) / LONGEST_STEP).max(1.0);
        step.iter().map(|part| part / excess).collect()
    }

    /// Newton's step, damped along the coordinates where it would be too long, and its first-order gain.
    fn direction(&self, here: &Station) -> (Values, f64) {
        let (Slope { gradient, information, .. }, size) = (&here.slope, here.step.len());
        let mut step = here.spectrum.solve_boldly(gradient);
        let is_straight = |k: usize| information[k * size + k] == 0.0;
        if self.longest(&step) > LONGEST_STEP || (0..size).any(is_straight) {
            let mut damped = information.clone();
            for (k, &at) in self.chart.free.iter().enumerate() {
                let diagonal = &mut damped[k * size + k];
                if self.chart.is_stretched(at) {
                    *diagonal = diagonal.abs() + gradient[k].abs() / LONGEST_STEP;
                } else if is_straight(k) {
                    *diagonal = gradient[k].abs() / (here.coordinates[at].abs() + gradient[k].abs().recip());
                }
            }
            step = self.shortened(Spectrum::new(&damped, size).solve_boldly(gradient));
        }
        let promise = dot(&step, gradient);
        (step, promise)
    }

    /// A higher point along the step: nearer if the step overshoots, farther if it gains more than it promised.
    fn search(&self, here: &Station, step: &[f64], promise: f64) -> Option<Station> {
        let base = here.slope.height;
        let rises = |height: Height, above: f64| {
            height.value.is_finite() && height.value > above + 2.0 * height.noise.max(base.noise)
        };
        if let Some(full) =
            self.station(self.moved(here, step, 1.0)).filter(|full| rises(full.slope.height, base.value))
        {
            let (mut length, mut top) = (1.0, full.slope.height.value);
            while top - base.value > 0.6 * promise && length < 1e3 && self.longest(step) * length < FAR {
                let farther = self.height(&self.moved(here, step, 2.0 * length));
                if !rises(farther, top + if promise > 0.0 { 1e-4 } else { 0.0 }) {
                    break;
                }
                (length, top) = (2.0 * length, farther.value);
            }
            return Some(
                (length > 1.0).then(|| self.station(self.moved(here, step, length))).flatten().unwrap_or(full),
            );
        }
        let lengths = (1..if promise > 0.0 { 60 } else { 6 }).map(|cuts| 0.3f64.powi(cuts));
        let nearer = lengths
            .take_while(|length| promise == 0.0 || length * promise > base.noise)
            .map(|length| self.moved(here, step, length));
        nearer
            .filter(|coordinates| rises(self.height(coordinates), base.value))
            .find_map(|coordinates| self.station(coordinates))
    }

    /// Takes plain Newton steps from a point where ℓ is nearly level, and judges by how they behave.
    fn settle(&mut self, mut here: Station) -> (Values, Height, Shape) {
        let scales = here.spectrum.scales.clone();
        let length =
            |step: &[f64]| step.iter().zip(&scales).map(|(part, scale)| (part * scale).powi(2)).sum::<f64>().sqrt();
        let (mut long_steps, mut shape) = (0, None);
        for round in 0..60 {
            let next = self.station(self.moved(&here, &here.step, 1.0));
            let floor = here.slope.height.value - 100.0 * here.slope.height.tolerance();
            let Some(next) = next.filter(|next| next.slope.height.value >= floor) else { break };
            let (before, after) = (here.spectrum.inverse_diagonal(), next.spectrum.inverse_diagonal());
            let is_settled = before.iter().zip(&after).all(|(before, after)| (before - after).abs() <= 1e-2 * before);
            long_steps = if !is_settled && length(&next.step) > 0.85 * length(&here.step) { long_steps + 1 } else { 0 };
            if long_steps == 2 {
                break;
            }
            here = next;
            self.record(&here);
            if is_settled
                && (here.decrement < (1e3 * here.slope.height.noise).powi(2).clamp(1e-20, 1e-14) || round >= 3)
            {
                shape = Some(self.settled_shape(&here, round));
                break;
            } else if round == 59 {
                shape = Some(Shape::Blunt);
            }
        }
        let shape = shape.or_else(|| self.unbounded(&here)).unwrap_or_else(|| self.runaway(&here));
        (here.coordinates, here.slope.height, shape)
    }

    fn settled_shape(&self, here: &Station, slow_rounds: usize) -> Shape {
        let (count, free) = (self.start.len(), self.chart.free.len());
        let variances = here.spectrum.inverse_diagonal();
        // Far along the way to a limit, rounding can pass for a very flat maximum.
        let is_faint = |&(&at, &variance): &(&usize, &f64)| {
            self.chart.is_stretched(at)
                && (variance > 1e8 || variance * here.slope.height.noise > if variance > 100.0 { 1e-3 } else { 2e-2 })
        };
        let faint: Vec<(&usize, &f64)> = self.chart.free.iter().zip(&variances).filter(is_faint).collect();
        if !faint.is_empty() && here.spectrum.rank() == free {
            let heading = |&(&at, &variance): &(&usize, &f64)| {
                let travel = here.coordinates[at] - self.start[at];
                (variance > 100.0 && travel.abs() > 1.0).then_some((at, End::towards(travel)))
            };
            faint.iter().map(heading).collect::<Option<_>>().map_or(Shape::Stalled, Shape::Runaway)
        } else if slow_rounds > 8 {
            Shape::Blunt
        } else if let Some(shape) = self.false_peak(here, &variances) {
            shape
        } else if here.spectrum.is_positive_definite() {
            let rows = || here.jacobian.chunks(free);
            let solved: Vec<Values> = rows().map(|row| here.spectrum.solve(row)).collect();
            Shape::Peak(
                (0..count * count)
                    .map(|at| dot(&here.jacobian[at / count * free..][..free], &solved[at % count]))
                    .collect(),
            )
        } else if let Some(unbounded) = self.unbounded(here) {
            unbounded
        } else if here.spectrum.rank() == free {
            Shape::Stalled
        } else {
            let level: Vec<usize> = here.spectrum.null_coordinates().into_iter().map(|k| self.chart.free[k]).collect();
            // Far out, a curvature that is still there underflows.
            let gone: Vec<_> = self.gone_far(here).into_iter().filter(|(at, _)| level.contains(at)).collect();
            if gone.is_empty() { Shape::Ridge(level) } else { Shape::Runaway(gone) }
        }
    }

    /// Where the information is slight beside the size of a parameter, the values of ℓ must bear it out.
    fn false_peak(&self, here: &Station, variances: &[f64]) -> Option<Shape> {
        let free = &self.chart.free;
        let is_vague =
            |&k: &usize| !self.chart.is_stretched(free[k]) && variances[k] > 1e4 * here.coordinates[free[k]].powi(2);
        let vague: Vec<usize> = (0..free.len()).filter(is_vague).collect();
        let first = *vague.first().filter(|_| here.spectrum.is_positive_definite())?;
        let fall =
            |step: &[f64], length: f64| here.slope.height.value - self.height(&self.moved(here, step, length)).value;
        let column = here.spectrum.solve(&(0..free.len()).map(|k| f64::from(k == first)).collect::<Values>());
        let length = 0.02 / variances[first].sqrt();
        let measured = fall(&column, length) + fall(&column, -length);
        if (measured - 4e-4).abs() < 2e-4 + here.slope.height.tolerance() {
            return None;
        }
        let outwards: Values =
            (0..free.len()).map(|k| if vague.contains(&k) { here.coordinates[free[k]] } else { 0.0 }).collect();
        let is_leaving = fall(&outwards, -1.0) > 1e-3 && (vague.len() > 1 || fall(&outwards, 1.0) < 1e-6);
        let ends = vague.iter().map(|&k| (free[k], End::towards(outwards[k])));
        Some(if is_leaving {
            Shape::Runaway(ends.collect())
        } else if fall(&outwards, -1.0) < 1e-9 && measured.abs() < 1e-9 {
            Shape::Ridge(ends.map(|end| end.0).collect())
        } else {
            Shape::Blunt
        })
    }

    fn gone_far(&self, here: &Station) -> Vec<(usize, End)> {
        let travel = |&at: &usize| {
            let (from, to) = (self.start[at], here.coordinates[at]);
            let is_far = if self.chart.is_stretched(at) {
                (to - from).abs() > FAR
            } else {
                from != 0.0 && to.abs() > 1e9 * from.abs()
            };
            is_far.then_some((at, End::towards(to - from)))
        };
        self.chart.free.iter().filter_map(travel).collect()
    }

    /// If ℓ was still gaining freely when a parameter ran out of floating point.
    fn unbounded(&self, here: &Station) -> Option<Shape> {
        let gone = self.gone_far(here);
        let is_gaining = self.direction(here).1 > 0.01 && here.slope.height.value > self.path.first()?.1 + 3.0
            || self.path.windows(2).next_back().is_some_and(|last| last[1].1 - last[0].1 > 0.1);
        (!gone.is_empty() && is_gaining).then_some(Shape::Unbounded(gone))
    }

    fn runaway(&self, here: &Station) -> Shape {
        let heading = |(&at, &step): (&usize, &f64)| {
            let is_leaving =
                if self.chart.is_stretched(at) { step.abs() > 0.05 } else { step / here.coordinates[at] > 0.003 };
            is_leaving.then_some((at, End::towards(step)))
        };
        let leaving: Vec<_> = self.chart.free.iter().zip(&here.step).filter_map(heading).collect();
        if leaving.is_empty() { Shape::Stalled } else { Shape::Runaway(leaving) }
    }
}
