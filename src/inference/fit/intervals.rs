//! Profile-likelihood intervals: the values of a parameter that a likelihood-ratio test would not reject.

use super::chart::Hold;
use super::newton::{Shape, Summit};
use super::rough::profile;
use super::surface::Surface;
use crate::numeric::program::Values;
use crate::numeric::roots::find_root_within;
use crate::numeric::symmetric::{Spectrum, dot};

/// The 97.5% point of the standard normal distribution.
pub const NORMAL_POINT: f64 = 1.959_963_984_540_054;

/// The 95% interval around the summit. An end that ℓ never falls to is the end of the parameter's range.
pub fn profile_interval(surface: &Surface, summit: &Summit, parameter: usize) -> [f64; 2] {
    [-1.0, 1.0].map(|side| {
        surface.announce("Profiling", 2 * parameter + usize::from(side > 0.0), 2 * summit.point.len());
        by_newton(surface, summit, parameter, side).unwrap_or_else(|| by_bracketing(surface, summit, parameter, side))
    })
}

/// Solves for the end and for the other parameters together, from the end of the Wald interval.
fn by_newton(surface: &Surface, summit: &Summit, parameter: usize, side: f64) -> Option<f64> {
    let Shape::Peak(covariance) = &summit.shape else { return None };
    let count = Some(summit.point.len()).filter(|_| summit.holds.iter().all(|hold| *hold == Hold::Free))?;
    let column = &covariance[parameter * count..][..count];
    let error = column[parameter].sqrt();
    let mut point: Values = summit.point.iter().zip(column).map(|(value, part)| value + side * NORMAL_POINT * part / error).collect();
    let others: Vec<usize> = (0..count).filter(|&at| at != parameter).collect();
    for round in 0..10 {
        let slope = Some(surface.slope(&point)).filter(|slope| slope.is_finite())?;
        let row = |i: usize| others.iter().map(|&j| slope.information[i * count + j]).collect::<Values>();
        let spectrum = Spectrum::new(&others.iter().flat_map(|&i| row(i)).collect::<Values>(), others.len());
        spectrum.is_positive_definite().then_some(())?;
        let gradient: Values = others.iter().map(|&at| slope.gradient[at]).collect();
        let (climb, drift) = (spectrum.solve(&gradient), spectrum.solve(&row(parameter)));
        let gain = dot(&climb, &gradient) / 2.0;
        let root = (2.0 * (summit.height.value - slope.height.value - gain)).sqrt();
        let rate = -(slope.gradient[parameter] - dot(&drift, &gradient)) / root;
        let shift = Some((NORMAL_POINT - root) / rate).filter(|shift| rate * side > 0.0 && shift.abs() < 2.0 * error)?;
        point[parameter] += shift;
        others.iter().enumerate().for_each(|(k, &at)| point[at] += climb[k] - drift[k] * shift);
        // The first correction measures how far ℓ is from quadratic, so what it leaves is its cube, not its square.
        if (shift / error).abs().max(gain.sqrt()) < if round == 0 { 5e-3 } else { 1e-4 } {
            return Some(point[parameter]);
        }
    }
    None
}

fn by_bracketing(surface: &Surface, summit: &Summit, parameter: usize, side: f64) -> f64 {
    let (count, estimate) = (summit.point.len(), summit.point[parameter]);
    let free = vec![Hold::Free; count];
    let end = usize::from(side > 0.0);
    let domain = &surface.plan.charts.domains[parameter];
    let is_fixed_end = ![domain.from(), domain.to()][end].has_parameter();
    let limit = surface.plan.charts.space_ends.values(&surface.inputs(&summit.point))[2 * parameter + end];
    let limit = if is_fixed_end { limit } else { side * f64::INFINITY };
    let mut near = summit.point.clone();
    let mut excess = |value: f64| {
        let best = profile(surface, &free, &near, parameter, value);
        let fall = if matches!(best.shape, Shape::Unbounded(_)) { 0.0 } else { summit.height.value - best.height.value };
        let excess = (2.0 * fall).max(0.0).sqrt() - NORMAL_POINT;
        if excess < 0.0 && best.is_isolated() {
            near = best.point;
        }
        excess
    };
    let mut stride = match &summit.shape {
        Shape::Peak(covariance) => covariance[parameter * count + parameter].sqrt(),
        _ => 1e-3 * estimate.abs().max(f64::from(estimate == 0.0)),
    };
    let mut inside = estimate;
    for _ in 0..36 {
        let next = if stride < (limit - inside).abs() { inside + side * stride } else { limit + (inside - limit) / 4.0 };
        if excess(next) > 0.0 {
            return find_root_within(&mut excess, inside, next, 1e-8).unwrap_or(next);
        } else if (limit - next).abs() < 1e-9 * (limit - estimate).abs() || (next - estimate).abs() > 1e6 * estimate.abs().max(stride / 1e6) {
            break;
        }
        (inside, stride) = (next, stride * 2.0);
    }
    limit
}
