//! Starting points, built from the scales and locations that the data show, so that units do not matter.

use super::chart::{Chart, End, Hold};
use super::newton::{Shape, Summit};
use super::surface::Surface;
use crate::expr::Role;
use crate::numeric::program::Values;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::rc::Rc;

const PURE_NUMBERS: [f64; 5] = [1.0, 0.3, 3.0, 0.1, 12.0];
const FRACTIONS: [f64; 5] = [0.5, 0.25, 0.75, 0.05, 0.95];

/// A range with two ends is looked over in this many steps.
const GRID: usize = 64;

/// One way to choose a parameter within its range.
#[derive(Clone, Copy)]
enum Choice {
    Exactly(f64),
    /// This far from the finite end, or from zero.
    Offset(f64),
    Fraction(f64),
}

pub struct Scout<'a> {
    surface: &'a Surface<'a>,
    chart: Rc<Chart>,
    /// For each parameter; none for one that is not free.
    choices: Vec<Vec<Choice>>,
    /// Observed values, in order.
    landmarks: Vec<f64>,
    /// The two ends of each parameter's range, where they do not depend on other parameters.
    ends: Values,
}

/// Up to this many values from all over the column, in order.
fn spread_over(column: &[f64], count: usize) -> Vec<f64> {
    let mut values: Vec<f64> = column.iter().step_by(column.len().div_ceil(count).max(1)).copied().collect();
    values.sort_by(f64::total_cmp);
    values
}

impl<'a> Scout<'a> {
    pub fn new(surface: &'a Surface<'a>, holds: &[Hold]) -> Self {
        let (mut places, mut sizes, mut slopes, mut landmarks) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut response_size = 1.0;
        for (block, rows) in surface.numbers.rows.iter().enumerate() {
            for (symbol, column) in surface.plan.statistics.columns(block as u8).iter().zip(rows.columns).rev() {
                let values = spread_over(column, 64);
                let quantile = |fraction: f64| values[(fraction * (values.len() - 1) as f64).round() as usize];
                let first_positive = |options: [f64; 3]| options.into_iter().find(|&size| size > 0.0).unwrap_or(1.0);
                let size = first_positive([
                    quantile(0.25).abs().max(quantile(0.75).abs()),
                    quantile(1.0).abs(),
                    -quantile(0.0),
                ]);
                let spread =
                    first_positive([(quantile(0.75) - quantile(0.25)) / 1.35, quantile(1.0) - quantile(0.0), size]);
                if matches!(symbol.role(), Role::Covariate { .. }) {
                    slopes.extend([1.0 / size, response_size / size]);
                    // A curve in one covariate may have a centre and a width.
                    if surface.problem.model.blocks[block].covariates.len() == 1 {
                        places.extend([0.5, 0.2, 0.8].map(quantile));
                        sizes.extend([spread, spread / 10.0]);
                        landmarks.extend(values);
                    }
                    continue;
                }
                response_size = size;
                places.extend([0.5, 0.2, 0.8, 0.0, 1.0].map(quantile).into_iter().chain([size.ln(), -size.ln()]));
                sizes.extend([spread, size, spread * spread].into_iter().flat_map(|size| [size, size.recip()]));
                landmarks.extend(values);
            }
        }
        if landmarks.is_empty() {
            let inputs = surface.inputs(&[]);
            let known = inputs[holds.len()..].iter().filter(|value| value.is_normal()).take(8);
            places.extend(known.clone().chain(&[0.0]));
            sizes.extend(known.flat_map(|value| [value.abs(), value.abs().recip(), value.abs().sqrt()]));
        }
        landmarks.sort_by(f64::total_cmp);
        landmarks.dedup();
        let chart = surface.chart(holds);
        let choices_for = |at: usize| {
            let exact = places.iter().copied().map(Choice::Exactly);
            let offsets = PURE_NUMBERS.iter().chain(&sizes).chain(&slopes).copied();
            match chart.is_bounded[at] {
                _ if holds[at] != Hold::Free => Vec::new(),
                [true, true] => FRACTIONS
                    .map(Choice::Fraction)
                    .into_iter()
                    .chain(exact)
                    .chain(offsets.map(Choice::Offset))
                    .collect(),
                [false, false] => {
                    let signed = PURE_NUMBERS[..4]
                        .iter()
                        .chain(&slopes)
                        .chain(sizes.iter().take(2))
                        .flat_map(|&size| [size, -size]);
                    exact.chain(signed.chain([0.0]).map(Choice::Offset)).collect()
                }
                _ => offsets.map(Choice::Offset).chain(exact.take(5)).collect(),
            }
        };
        let ends = chart.ends.values(&surface.inputs(&[]));
        Self { surface, ends, choices: (0..holds.len()).map(choices_for).collect(), chart, landmarks }
    }

    /// `None` if the choice falls outside the range.
    fn choose(&self, point: &[f64], at: usize, choice: Choice) -> Option<f64> {
        let [lower, upper] = match self.chart.is_coupled[at] {
            true => self.surface.range(&self.chart, point, at),
            false => [self.ends[2 * at], self.ends[2 * at + 1]],
        };
        let value = match choice {
            Choice::Exactly(value) => value,
            Choice::Fraction(fraction) => lower + fraction * (upper - lower),
            Choice::Offset(size) if lower.is_finite() => lower + size,
            Choice::Offset(size) if upper.is_finite() => upper - size,
            Choice::Offset(size) => size,
        };
        match self.surface.plan.charts.domains[at].is_discrete() {
            true => Some(value.round().max(lower.ceil()).min(upper.floor())),
            false => (lower < value && value < upper || lower == upper && value == lower).then_some(value),
        }
    }

    /// The point for one choice of each parameter, and its height.
    fn visit(&self, held: &[f64], picks: &[usize]) -> (Values, f64) {
        let mut point = Values::from(held);
        for &at in self.surface.plan.charts.order.iter().filter(|&&at| !self.choices[at].is_empty()) {
            let in_turn = self.choices[at].iter().cycle().skip(picks[at]).take(self.choices[at].len());
            point[at] = in_turn.filter_map(|&choice| self.choose(&point, at, choice)).next().unwrap_or(f64::NAN);
        }
        if self.chart.holds.iter().any(|hold| matches!(hold, Hold::Tied(_) | Hold::At(_))) {
            point = self.surface.point(&self.chart, &self.surface.locate(&self.chart, &point));
        }
        let value = self.surface.height(&point).assured();
        (point, if value.is_finite() { value } else { f64::NEG_INFINITY })
    }

    /// Up to `count` points where the data are possible, the best first. Fixed parameters keep their values in `held`.
    pub fn starts(&self, held: &[f64], count: usize) -> Vec<Values> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut visited: Vec<(Vec<usize>, Values, f64)> = Vec::new();
        let wanted = 12 * self.chart.free.len().max(1) + count;
        for attempt in 0..40 * wanted {
            // The first attempts give every parameter of a kind the same choice.
            let mut pick = |choices: &Vec<Choice>| match choices.first() {
                Some(Choice::Offset(_)) if attempt < 11 => attempt,
                _ if attempt < 11 => 0,
                _ => random.random_range(0..choices.len().max(1)),
            };
            let picks: Vec<usize> = self.choices.iter().map(&mut pick).collect();
            let (point, value) = self.visit(held, &picks);
            if value.is_finite() {
                visited.push((picks, point, value));
            }
            if visited.len() == wanted || self.surface.problem.context().budget().is_interrupted() {
                break;
            }
        }
        visited.sort_by(|a, b| b.2.total_cmp(&a.2));
        let improved = visited.iter().take(count.div_ceil(3)).map(|seed| self.improve(held, seed.clone()));
        let mut starts: Vec<Values> = Vec::new();
        for point in improved.chain(visited.iter().map(|seed| seed.1.clone())) {
            if starts.len() < count && !starts.contains(&point) {
                starts.push(point);
            }
        }
        starts
    }

    /// Points scattered about one that already has the right units.
    pub fn around(&self, centre: &[f64], count: usize) -> Vec<Values> {
        let (mut random, origin) = (Xoshiro256PlusPlus::seed_from_u64(1), self.surface.locate(&self.chart, centre));
        let mut scatter = |_| {
            let mut coordinates = origin.clone();
            for &at in &self.chart.free {
                let is_among_data = self
                    .landmarks
                    .first()
                    .zip(self.landmarks.last())
                    .is_some_and(|(low, high)| (*low..=*high).contains(&centre[at]));
                if self.chart.is_stretched(at) {
                    coordinates[at] += random.random_range(-2.0..2.0);
                } else if is_among_data && random.random_bool(0.5) {
                    coordinates[at] = self.landmarks[random.random_range(0..self.landmarks.len())];
                }
            }
            self.surface.point(&self.chart, &coordinates)
        };
        (0..count).map(&mut scatter).collect()
    }

    /// Points a few standard errors away along each direction in which a peak is poorly determined.
    pub fn along_ridges(&self, summit: &Summit) -> Vec<Values> {
        let (Shape::Peak(covariance), count @ 2..) = (&summit.shape, summit.point.len()) else { return Vec::new() };
        let (origin, mut points) = (self.surface.locate(&self.chart, &summit.point), Vec::new());
        for &at in self.chart.free.iter().filter(|&&at| self.chart.is_stretched(at)) {
            let (column, error) = (&covariance[at * count..][..count], covariance[at * count + at].sqrt());
            let nudged: Values =
                summit.point.iter().zip(column).map(|(value, part)| value + 1e-4 * part / error).collect();
            let nudged = self.surface.locate(&self.chart, &nudged);
            let rates: Values = self.chart.free.iter().map(|&own| 1e4 * (nudged[own] - origin[own])).collect();
            let rate = 1e4 * (nudged[at] - origin[at]).abs();
            if rate > 0.3 {
                points.extend([-3.0, 3.0].map(|side| {
                    self.surface.point(&self.chart, &self.chart.moved(&origin, &rates, side / rate.max(1.0)))
                }));
            }
        }
        points
    }

    /// Takes the best choice for each parameter in turn.
    fn improve(&self, held: &[f64], mut best: (Vec<usize>, Values, f64)) -> Values {
        for (at, choices) in self.choices.iter().enumerate() {
            for pick in 0..choices.len() {
                let mut picks = best.0.clone();
                picks[at] = pick;
                let (point, value) = self.visit(held, &picks);
                if value > best.2 {
                    best = (picks, point, value);
                }
            }
        }
        best.1
    }

    /// The other humps that show when one parameter at a time is moved away from a summit, the highest first.
    pub fn other_humps(&self, summit: &Summit) -> Vec<Values> {
        let mut humps: Vec<(Values, f64)> = Vec::new();
        for &at in &self.chart.free {
            let chosen = self.choices[at].iter().filter_map(|&choice| self.choose(&summit.point, at, choice));
            let range = self.surface.range(&self.chart, &summit.point, at);
            let landmarks = if range[0] == 0.0 { Vec::new() } else { self.around_landmarks(summit, at) };
            let grid = (1..GRID)
                .map(|step| range[0] + (range[1] - range[0]) * step as f64 / GRID as f64)
                .filter(|place| place.is_finite());
            let landmarks = landmarks.into_iter().chain(grid);
            let inside = landmarks.filter_map(|place| self.choose(&summit.point, at, Choice::Exactly(place)));
            let mut line: Vec<f64> = chosen.chain(inside).chain([summit.point[at]]).collect();
            line.sort_by(f64::total_cmp);
            line.dedup();
            let point = |value: f64| {
                (0..summit.point.len()).map(|k| if k == at { value } else { summit.point[k] }).collect::<Values>()
            };
            let heights: Vec<f64> = line.iter().map(|&value| self.surface.height(&point(value)).assured()).collect();
            let exceeds = |k: usize, other: usize| heights.get(other).is_none_or(|other| heights[k] > other + 1e-6);
            let is_hump = |&k: &usize| {
                line[k] != summit.point[at]
                    && heights[k].is_finite()
                    && exceeds(k, k.wrapping_sub(1))
                    && exceeds(k, k + 1)
            };
            humps.extend((0..line.len()).filter(is_hump).map(|k| (point(line[k]), heights[k])));
        }
        humps.sort_by(|a, b| b.1.total_cmp(&a.1));
        humps.into_iter().map(|hump| hump.0).collect()
    }

    /// The observed values and, in a small sample, places beside each, as far off as one observation's own hump is wide.
    fn around_landmarks(&self, summit: &Summit, at: usize) -> Vec<f64> {
        let mut places = self.landmarks.clone();
        if let (Shape::Peak(covariance), count @ ..50) = (&summit.shape, places.len()) {
            let width = (covariance[at * (summit.point.len() + 1)] * count as f64).sqrt();
            places.extend(
                self.landmarks
                    .iter()
                    .flat_map(|place| [-0.5, -0.3, -0.12, 0.12, 0.3, 0.5].map(|part| place + part * width)),
            );
        }
        places
    }

    /// A parameter and an end towards which ℓ has no bound, as when a component of a mixture closes in on one value.
    pub fn spike(&self, summit: &Summit) -> Option<(usize, End)> {
        let (surface, landmark) = (self.surface, *self.landmarks.first()?);
        let height = |changes: &[(usize, f64)]| {
            let mut point = summit.point.clone();
            changes.iter().for_each(|&(at, value)| point[at] = value);
            surface.height(&point).value
        };
        let pairs = self.chart.free.iter().flat_map(|&at| self.chart.free.iter().map(move |&other| (at, other)));
        pairs.filter(|(at, other)| at != other).find_map(|(at, other)| {
            let range = surface.range(&self.chart, &summit.point, at);
            let edge = [End::Lower, End::Upper].into_iter().find(|&end| {
                let other_end = surface.range(&self.chart, &summit.point, other)[0];
                range[end as usize].is_normal()
                    && height(&[(at, range[end as usize]), (other, other_end + 0.5)]) == f64::INFINITY
            });
            let shrunk = |power: i32| height(&[(at, summit.point[at] * 1e-10f64.powi(power)), (other, landmark)]);
            let collapses = || {
                Some(shrunk(1))
                    .filter(|first| first.is_finite())
                    .is_some_and(|first| shrunk(2) > first + 5.0 && shrunk(3) > first + 10.0)
            };
            edge.or_else(|| (range[0] == 0.0 && collapses()).then_some(End::Lower)).map(|end| (at, end))
        })
    }
}
