//! The log-likelihood around its maximum: a curve, profiles or contours.

use super::contour::Grid;
use super::curve::{Curve, MOST_DOTS, clipped, places, sampled, whole_places};
use super::window::{Window, ends_of};
use super::{estimates_of, rounded};
use crate::derivation::plot::{Marks, Plot, Series};
use crate::derivation::{Form, Report, Text, Value};
use crate::expr::Symbol;
use crate::inference::fit::{Data, Fit, Kind, Surface};
use crate::text;

/// How far ℓ has fallen at the sides of the picture, when no range is given.
const DEPTH: f64 = 6.0;
const PROFILE_PLACES: usize = 41;
/// Other maxima are looked for up to this many times as far out as the sides of the picture.
const FURTHEST_PEAK: f64 = 8.0;
const PEAK_PLACES: usize = 72;
/// How far ℓ has fallen at the ends of a 95% likelihood interval.
const INTERVAL_DEPTH: f64 = 1.92;
/// Confidence levels, in per cent.
const CONTOURS: [u8; 4] = [50, 90, 95, 99];

pub struct Landscape<'a> {
    pub surface: &'a Surface<'a>,
    pub data: &'a Data,
    pub fit: &'a Fit,
    pub window: &'a Window,
    /// Whether ℓ is drawn, or L relative to its maximum.
    pub is_log: bool,
}

impl Landscape<'_> {
    fn parameters(&self) -> &[Symbol] {
        &self.surface.problem.model.parameters
    }

    pub fn report(&self) -> Result<Report, Text> {
        let position = |symbol: &Symbol| self.parameters().iter().position(|parameter| parameter == symbol);
        let ranged = self
            .window
            .ranges
            .iter()
            .map(|(symbol, _)| position(symbol).ok_or_else(|| text!("{} is not a parameter", symbol)));
        if let Some((symbol, _)) = self.window.values.first() {
            return Err(text!("{} cannot be fixed here: a constant's value belongs in `data`, or in `known`", symbol));
        }
        let count = self.parameters().len();
        let is_continuous = |index: usize| !self.is_whole(index);
        let figures = match ranged.collect::<Result<Vec<_>, _>>()?[..] {
            [] if count == 2 && (0..2).all(is_continuous) => vec![self.contours([0, 1])?],
            [] => (0..count).map(|index| self.curve(index)).collect::<Result<_, _>>()?,
            [index] => vec![self.curve(index)?],
            [first, second] if is_continuous(first) && is_continuous(second) => vec![self.contours([first, second])?],
            [first, second] => vec![self.curve(first)?, self.curve(second)?],
            _ => return Err("at most two parameters can have a range".into()),
        };
        let estimates = self
            .fit
            .kind
            .is_converged()
            .then(|| Value::by_symbol(self.parameters().iter().zip(self.fit.estimates.iter().copied())));
        Ok(super::report(figures, Value::object([("estimates", estimates.into())])))
    }

    fn is_whole(&self, index: usize) -> bool {
        self.surface.problem.context().facts().domain(&self.parameters()[index]).is_discrete()
    }

    /// ℓ with some parameters moved, and the others at their estimates.
    fn height(&self, moved: &[(usize, f64)]) -> f64 {
        let mut point = self.fit.estimates.clone();
        moved.iter().for_each(|&(index, value)| point[index] = value);
        self.surface.value(&point)
    }

    fn profile(&self, index: usize, values: &[f64]) -> Vec<f64> {
        match self.parameters().len() {
            1 => values.iter().map(|&value| self.height(&[(index, value)])).collect(),
            _ => self.fit.profile(self.surface, index, values),
        }
    }

    /// The range that was asked for, or else one over which the profile falls well away from its top.
    fn range(&self, index: usize) -> Result<[f64; 2], Text> {
        let (parameter, estimate) = (&self.parameters()[index], self.fit.estimates[index]);
        if let Some(range) = self.window.range(parameter).filter(|range| range.iter().all(|end| end.is_finite())) {
            return Ok(range);
        }
        let limits = ends_of(&self.surface.problem.context().facts().domain(parameter), &self.data.point());
        let is_flat_on_top = self.fit.kind == Kind::Ridge && self.parameters().len() == 1;
        if !self.fit.kind.is_converged() && limits.iter().all(|limit| limit.is_finite()) {
            return Ok(self.window.range_or(parameter, limits));
        } else if !self.fit.kind.is_converged() && !is_flat_on_top {
            let example = format!("`plot loglik for 0 < {} < 10`", parameter.full_name());
            return Err(text!("the likelihood has no single maximum to centre on, so give a range, as in {}", example));
        }
        let usual_stride = if self.is_whole(index) { 1.0 } else { 1e-3 * estimate.abs().max(1e-6) };
        let stride = self.fit.standard_error(index).unwrap_or(usual_stride);
        let is_high = |distance: f64| self.profile(index, &[estimate + distance])[0] > self.fit.loglik - DEPTH;
        let reach = |side: f64, limit: f64| {
            let (room, mut near, mut far) = ((limit - estimate).abs(), 0.0, stride);
            // A likelihood that levels off never falls far enough.
            let furthest =
                room.min(if self.fit.standard_error(index).is_some() { 12.0 * stride } else { 2e4 * stride });
            while far < furthest && is_high(side * far) {
                (near, far) = (far, 2.0 * far);
            }
            far = far.min(furthest);
            for _ in 0..6 {
                let middle = (near + far) / 2.0;
                if is_high(side * middle) { near = middle } else { far = middle }
            }
            (self.further_peak(index, side * far, room).map_or(far, |peak| room.min(peak + far / 4.0)), room)
        };
        let [(below, room_below), (above, room_above)] = [reach(-1.0, limits[0]), reach(1.0, limits[1])];
        // Some room is left beyond a maximum at which the likelihood drops to zero.
        let least = (below + above) / 8.0;
        let usual = [estimate - below.max(least).min(room_below), estimate + above.max(least).min(room_above)];
        Ok(self.window.range_or(parameter, usual))
    }

    /// How far from the estimate the last rival maximum lies, on the side and the scale of `reach`.
    fn further_peak(&self, index: usize, reach: f64, room: f64) -> Option<f64> {
        if self.parameters().len() > 1 || self.is_whole(index) {
            return None;
        }
        let distances = places([0.9, FURTHEST_PEAK], PEAK_PLACES).map(|times| times * reach);
        let height = |distance: f64| (distance.abs(), self.height(&[(index, self.fit.estimates[index] + distance)]));
        let scan: Curve = distances.take_while(|distance| distance.abs() < room).map(height).collect();
        let lowest = self.fit.loglik - DEPTH / 2.0;
        let is_peak = |three: &&[(f64, f64)]| three[1].1 > three[0].1.max(three[2].1).max(lowest) + 1e-6;
        scan.windows(3).rfind(is_peak).map(|three| three[1].0)
    }

    fn heights(&self, index: usize, range: [f64; 2]) -> Curve {
        let estimate = self.fit.estimates[index];
        if self.parameters().len() == 1 && !self.is_whole(index) {
            return sampled(&|value| self.height(&[(index, value)]), range);
        }
        let mut values =
            if self.is_whole(index) { whole_places(range) } else { places(range, PROFILE_PLACES).collect() };
        values.extend(Some(estimate).filter(|estimate| (range[0]..range[1]).contains(estimate)));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let (below, above) = values.split_at(values.partition_point(|&value| value < estimate));
        let outwards: Vec<f64> = below.iter().rev().copied().collect();
        let heights = self.profile(index, &outwards).into_iter().rev().chain(self.profile(index, above));
        values.iter().copied().zip(heights).collect()
    }

    fn curve(&self, index: usize) -> Result<(Plot, Text), Text> {
        let (parameter, estimate, range) = (&self.parameters()[index], self.fit.estimates[index], self.range(index)?);
        let heights = self.heights(index, range);
        let finite = || heights.iter().map(|point| point.1).filter(|height| height.is_finite());
        let Some(highest) = finite().reduce(f64::max) else {
            return Err(text!("the likelihood is zero throughout this range of {}", parameter));
        };
        let has_maximum = self.fit.kind.is_converged();
        let top = if has_maximum { self.fit.loglik } else { highest };
        let floor =
            if self.window.range(parameter).is_some() { finite().fold(top, f64::min) } else { top - 1.2 * DEPTH };
        let shown = |curve: &[(f64, f64)]| match self.is_log {
            true => clipped(curve, [floor, f64::MAX]),
            false => curve.iter().map(|&(value, height)| (value, (height - top).exp())).collect(),
        };
        let is_profile = self.parameters().len() > 1;
        let name = if self.is_log { "ell" } else { "L" };
        let name = if is_profile { Form::subscripted(name, "p") } else { Form::label(name) };
        let at = |place: Form| name.clone().at([place]);
        let y_label =
            if self.is_log { at(parameter.into()) } else { at(parameter.into()).divided_by(at(Form::hat(parameter))) };
        let marks = match self.is_whole(index) && heights.len() <= MOST_DOTS {
            true => Marks::Points(shown(&heights).into_iter().filter(|point| point.0.fract() == 0.0).collect()),
            false => Marks::Line(shown(&heights)),
        };
        let mut series = vec![Series { label: Text::from(&y_label), marks }];
        let is_shown = |value: &f64| (range[0]..=range[1]).contains(value);
        if let Some(error) = self.fit.standard_error(index) {
            let parabola = |value: f64| top - ((value - estimate) / error).powi(2) / 2.0;
            series.push(Series {
                label: "quadratic approximation".into(),
                marks: Marks::Dashed(shown(&sampled(&parabola, range))),
            });
        }
        if has_maximum && is_shown(&estimate) {
            let marks = if self.is_whole(index) {
                Marks::Rules(vec![estimate])
            } else {
                Marks::Points(shown(&[(estimate, top)]))
            };
            series.push(Series { label: Form::hat(parameter).equals(rounded(estimate)).into(), marks });
        }
        let mut caption = Vec::new();
        if let Some(ends) = self.fit.profile_interval(self.surface, index) {
            if heights
                .iter()
                .any(|(value, height)| !(ends[0]..=ends[1]).contains(value) && *height > top - INTERVAL_DEPTH)
            {
                caption.push("Some values outside the interval are as likely as some inside it.");
            }
            let label = text!("95% likelihood interval, {} to {}", rounded(ends[0]), rounded(ends[1]));
            series.push(Series { label, marks: Marks::Rules(ends.into_iter().filter(is_shown).collect()) });
        }
        let title = match (is_profile, self.is_log) {
            (false, true) => "Log-likelihood",
            (false, false) => "Relative likelihood",
            (true, true) => "Profile log-likelihood",
            (true, false) => "Relative profile likelihood",
        };
        if self.is_log && self.surface.constant().is_none() {
            caption.push("Terms that the summaries leave unknown are left out.");
        }
        caption.extend((!has_maximum).then_some("There is no single maximum."));
        Ok((
            Plot { title: title.into(), x_label: parameter.into(), y_label: y_label.into(), series },
            caption.join(" ").into(),
        ))
    }

    fn contours(&self, pair: [usize; 2]) -> Result<(Plot, Text), Text> {
        let ranges = [self.range(pair[0])?, self.range(pair[1])?];
        let height = |x: f64, y: f64| self.height(&[(pair[0], x), (pair[1], y)]);
        let grid = Grid::new(&height, ranges);
        let is_calibrated = self.fit.kind == Kind::Regular && self.parameters().len() == 2;
        let contour = |percent: &u8| {
            // With two degrees of freedom, a region of confidence c is where L is over 1 − c of its maximum.
            let relative = f64::from(100 - percent) / 100.0;
            let label = match is_calibrated {
                true => format!("{percent}% confidence"),
                false => format!("{}% of the greatest likelihood", 100 - percent),
            };
            let curve = grid.contour(self.fit.loglik + relative.ln());
            (!curve.is_empty()).then(|| Series { label: label.into(), marks: Marks::Line(curve) })
        };
        let mut series: Vec<Series> = CONTOURS.iter().filter_map(contour).collect();
        if series.is_empty() {
            return Err("no contour passes through these ranges".into());
        }
        let ([x, y], [across, up]) =
            (pair.map(|index| self.fit.estimates[index]), pair.map(|index| &self.parameters()[index]));
        if self.fit.kind.is_converged() {
            series.push(Series { label: estimates_of([(across, x), (up, y)]), marks: Marks::Points(vec![(x, y)]) });
        }
        let others = self
            .parameters()
            .iter()
            .zip(self.fit.estimates.iter().copied())
            .filter(|(other, _)| ![across, up].contains(other));
        let caption = if self.parameters().len() > 2 {
            text!("The other parameters are held at {}.", estimates_of(others))
        } else {
            Text::default()
        };
        Ok((
            Plot { title: "Contours of the likelihood".into(), x_label: across.into(), y_label: up.into(), series },
            caption,
        ))
    }
}
