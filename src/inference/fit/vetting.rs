//! A second look at a summit that is not a plain peak, by the values of ℓ around it.
//!
//! Derivatives near the limits of floating point can mislead, so what they suggest is put to the test here.

use super::chart::{End, Hold};
use super::newton::{Shape, Summit};
use super::rough::profile;
use super::surface::Surface;
use crate::numeric::program::Values;

/// The summit's point with one free coordinate moved, in units of its own size where it is not stretched.
fn stepped(surface: &Surface, summit: &Summit, at: usize, distance: f64) -> Values {
    let chart = surface.chart(&summit.holds);
    let mut coordinates = surface.locate(&chart, &summit.point);
    coordinates[at] += distance * if chart.is_stretched(at) { 1.0 } else { coordinates[at].abs().max(1.0) };
    surface.point(&chart, &coordinates)
}

fn is_movable(surface: &Surface, summit: &Summit, at: usize) -> bool {
    summit.holds[at] == Hold::Free && !surface.plan.charts.domains[at].is_discrete()
}

/// An unbounded ℓ gains as much over the last stretch as over the one before it. One with a limit gains ever less.
pub fn vet_unbounded(surface: &Surface, mut summit: Summit) -> Summit {
    let chart = surface.chart(&summit.holds);
    let origin = surface.locate(&chart, &summit.point);
    let ends: Vec<(usize, End)> = match (&summit.shape, summit.path.first()) {
        (Shape::Unbounded(ends), _) => ends.clone(),
        // Rounding can halt a climb on its way up a spike.
        (Shape::Stalled, Some((start, _))) if summit.height.noise > 1e-4 => {
            let start = surface.locate(&chart, start);
            let gone = chart.free.iter().filter(|&&at| chart.is_stretched(at) && (origin[at] - start[at]).abs() > 10.0);
            gone.map(|&at| (at, End::towards(origin[at] - start[at]))).collect()
        }
        _ => return summit,
    };
    let Some(&(at, _)) = ends.iter().find(|(at, _)| is_movable(surface, &summit, *at)) else { return summit };
    // The search stopped where rounding took over, so the stretches end well before that.
    let clear = (summit.height.noise / 1e-5).ln().clamp(6.0, 14.0);
    let [last, middle, first] = [clear, clear + 4.0, clear + 8.0].map(|back: f64| {
        // Parameters that left together come back together, which keeps them on their ridge.
        let mut coordinates = origin.clone();
        for &(gone, end) in &ends {
            let inwards = if end == End::Lower { back } else { -back };
            coordinates[gone] =
                if chart.is_stretched(gone) { origin[gone] + inwards } else { origin[gone] / back.exp() };
        }
        let point = surface.point(&chart, &coordinates);
        let mut alone = summit.point.clone();
        alone[at] = point[at];
        let [together, alone] = [point, alone].map(|start| profile(surface, &summit.holds, &start, at, start[at]));
        if alone.is_above(&together) { alone } else { together }
    });
    let (late, early) =
        (surface.height(&last.point).assured() - middle.height.value, middle.height.value - first.height.value);
    let keeps_gaining = matches!(first.shape, Shape::Unbounded(_)) || late > 0.1 && late > 0.3 * early;
    if !keeps_gaining {
        let has_limit = late.abs() < 0.1 * early + 1e-3 + last.height.tolerance().min(0.1)
            && summit.height.value > first.height.value - summit.height.tolerance();
        summit.shape = if has_limit { Shape::Runaway(ends) } else { Shape::Stalled };
    } else {
        summit.shape = Shape::Unbounded(ends);
    }
    summit
}

/// The shape of a smooth summit at which the curvature vanishes: a ridge, a limit, or a maximum of higher order.
pub fn vet_flat(surface: &Surface, summit: &Summit) -> Shape {
    let sides = |at: usize| {
        [-1.0, 1.0].map(|side| {
            let other = profile(surface, &summit.holds, &summit.point, at, stepped(surface, summit, at, side)[at]);
            (other.shape != Shape::Stalled)
                .then_some(summit.height.assured() - other.height.value - other.height.tolerance())
        })
    };
    match &summit.shape {
        Shape::Ridge(level) => vet_ridge(surface, summit, level),
        Shape::Runaway(ends) => {
            let falls = |&(at, _): &(usize, End)| {
                is_movable(surface, summit, at)
                    && sides(at).iter().all(|fall| fall.is_some_and(|fall| (1e-3..f64::MAX).contains(&fall)))
            };
            if ends.iter().all(falls) { Shape::Blunt } else { summit.shape.clone() }
        }
        Shape::Blunt => {
            let heading = |at: usize| match sides(at).map(|fall| fall.is_none_or(|fall| fall > 0.0)) {
                [true, true] => None,
                [falls_below, _] => Some((at, if falls_below { End::Upper } else { End::Lower })),
            };
            let leaving: Vec<_> =
                (0..summit.point.len()).filter(|&at| is_movable(surface, summit, at)).filter_map(heading).collect();
            if leaving.is_empty() { Shape::Blunt } else { Shape::Runaway(leaving) }
        }
        shape => shape.clone(),
    }
}

/// Far along the way to a limit the curvature underflows, and then ℓ falls on one side only.
fn vet_ridge(surface: &Surface, summit: &Summit, level: &[usize]) -> Shape {
    let falls = |at: usize, side: f64| {
        [1.0, 8.0, 64.0].into_iter().any(|distance| {
            let other = surface.height(&stepped(surface, summit, at, side * distance));
            other.value.is_finite() && other.value + other.tolerance() < summit.height.value - 1e-6
        })
    };
    let sides: Vec<(usize, [bool; 2])> = level.iter().map(|&at| (at, [falls(at, -1.0), falls(at, 1.0)])).collect();
    let one_sided = sides.iter().filter(|(_, [below, above])| below != above);
    let leaving: Vec<_> =
        one_sided.map(|&(at, [below, _])| (at, if below { End::Upper } else { End::Lower })).collect();
    let information = surface.slope(&summit.point).information;
    let is_flat =
        |&(at, _): &(usize, End)| information[at * (summit.point.len() + 1)] * summit.point[at].powi(2) < 1e-9;
    match sides[..] {
        [(_, [true, true])] => Shape::Blunt,
        _ if !leaving.is_empty() && leaving.iter().all(is_flat) => Shape::Runaway(leaving),
        _ => Shape::Ridge(level.to_vec()),
    }
}
