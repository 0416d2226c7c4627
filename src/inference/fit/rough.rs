//! Local maxima where derivatives are not enough: whole-number parameters, kinks, and walls.

use super::chart::{End, Hold};
use super::kinks::Kinks;
use super::newton::{Shape, Summit, climb};
use super::plan::Roughness;
use super::starts::Scout;
use super::surface::Surface;
use crate::numeric::program::{Program, Values};
use crate::numeric::simplex;

/// Past this, neighbouring whole numbers are hard to tell apart.
const LARGEST_WHOLE: f64 = 1e15;

/// The best that can be reached from the start, by whichever method suits the likelihood.
pub fn ascend(surface: &Surface, holds: &[Hold], start: &[f64]) -> Summit {
    reach(surface, holds, start, false)
}

/// As `ascend`, but with a look at the kinks that are far from the start.
pub fn survey(surface: &Surface, holds: &[Hold], start: &[f64]) -> Summit {
    reach(surface, holds, start, true)
}

fn reach(surface: &Surface, holds: &[Hold], start: &[f64], is_wide: bool) -> Summit {
    let is_free = |at: usize| holds[at] == Hold::Free;
    if let Some(at) = (0..holds.len()).find(|&at| is_free(at) && surface.plan.charts.domains[at].is_discrete()) {
        return over_whole_numbers(surface, holds, start, at);
    }
    match surface.plan.roughness {
        Roughness::AtRows { parameter, may_jump, .. } if is_free(parameter) => {
            Kinks { surface, holds, parameter, may_jump }.search(start, is_wide)
        }
        Roughness::Anywhere if holds.contains(&Hold::Free) => {
            without_derivatives(surface, holds, climb(surface, holds, start))
        }
        _ => climb(surface, holds, start),
    }
}

/// Goes on from a climb that was blocked by a wall, or that came to rest on a crease.
pub fn persist(surface: &Surface, mut summit: Summit) -> Summit {
    let holds = summit.holds.clone();
    let is_discrete = |at: usize| holds[at] == Hold::Free && surface.plan.charts.domains[at].is_discrete();
    let is_creased = summit.shape == Shape::Kink && matches!(surface.plan.roughness, Roughness::Anywhere);
    if !(is_creased || summit.shape == Shape::Stalled) || (0..holds.len()).any(is_discrete) {
        return summit;
    }
    if is_creased || surface.plan.is_walled() {
        // A barrier cannot be climbed from the wall itself.
        let start = summit.path.first().filter(|_| surface.plan.is_walled()).map_or(&summit.point, |first| &first.0);
        let point = by_softening(surface, &holds, start, is_creased);
        let height = surface.height(&point);
        if height.value > summit.height.value {
            (summit.point, summit.height) = (point, height);
        }
    }
    without_derivatives(surface, &holds, summit)
}

/// Follows the maximum of ever less softened likelihoods, which does not stick on a crease or a wall as a simplex can.
fn by_softening(surface: &Surface, holds: &[Hold], start: &[f64], has_kinks: bool) -> Values {
    // What is under a kink may be in the units of the data, or have none.
    let observed = surface
        .numbers
        .rows
        .iter()
        .filter_map(|rows| rows.columns.last())
        .flat_map(|column| column.windows(2).take(50));
    let spread = observed
        .map(|pair| (pair[0] - pair[1]).abs())
        .reduce(f64::max)
        .filter(|&spread| has_kinks && spread > 0.0)
        .unwrap_or(1.0);
    let (mut point, mut softness) = (Values::from_slice(start), 0.1 * spread.max(1.0));
    while softness > 1e-12 * spread.min(1.0) {
        surface.softness.set(softness);
        let summit = climb(surface, holds, &point);
        if summit.height.value.is_finite() && !matches!(summit.shape, Shape::Unbounded(_) | Shape::Runaway(_)) {
            point = summit.point;
        }
        softness /= 10.0;
    }
    surface.softness.set(0.0);
    point
}

/// The best point with one more parameter fixed at this value.
pub fn profile(surface: &Surface, holds: &[Hold], near: &[f64], parameter: usize, value: f64) -> Summit {
    let (mut holds, mut start) = (holds.to_vec(), Values::from(near));
    (holds[parameter], start[parameter]) = (Hold::Fixed, value);
    let summit = ascend(surface, &holds, &start);
    if summit.height.value > f64::NEG_INFINITY || !holds.contains(&Hold::Free) {
        return summit;
    }
    Scout::new(surface, &holds).starts(&start, 1).first().map_or(summit, |start| ascend(surface, &holds, start))
}

/// Climbs over whole positions: strides double while they help, and halve once neither direction does.
pub fn hill(mut position: f64, mut best: Summit, visit: &dyn Fn(&Summit, f64) -> Option<Summit>) -> (f64, Summit) {
    let (mut stride, mut growth) = (1f64, 2.0);
    while stride.abs() >= 1.0 && position.abs() < LARGEST_WHOLE {
        let higher = |step: f64| Some((step, visit(&best, position + step).filter(|other| other.is_above(&best))?));
        match higher(stride).or_else(|| higher(-stride)) {
            Some((step, summit)) => (position, best, stride) = (position + step, summit, step * growth),
            None => (stride, growth) = (stride / 2.0, if stride.abs() < 64.0 { 1.0 } else { 2.0 }),
        }
    }
    (position, best)
}

/// How many values of one parameter can be tried at once. Where ℓ jumps, no value says much of its neighbours.
pub fn affordable_grid(surface: &Surface, may_jump: bool) -> usize {
    let (additions, least, most) = if may_jump { (200_000_000, 300, 3000) } else { (4_000_000, 12, 400) };
    (additions / surface.cost().max(1)).clamp(least, most)
}

/// The best of `count` positions: all are tried if they are few, and otherwise ever finer grids around the best so far.
pub fn narrow(
    count: usize,
    at_once: usize,
    mut best: (usize, Summit),
    visit: &dyn Fn(&Summit, usize) -> Summit,
) -> (usize, Summit) {
    let mut range = 0..count;
    loop {
        let stride = range.len().div_ceil(at_once);
        for position in range.step_by(stride) {
            let summit = visit(&best.1, position);
            if summit.height.assured() > best.1.height.assured() {
                best = (position, summit);
            }
        }
        if stride == 1 {
            return best;
        }
        let reach = stride * (at_once / 50).max(1);
        range = best.0.saturating_sub(reach)..(best.0 + reach + 1).min(count);
    }
}

fn over_whole_numbers(surface: &Surface, holds: &[Hold], start: &[f64], at: usize) -> Summit {
    let [lower, upper] = surface.range(&surface.chart(holds), start, at);
    let near = |summit: &Summit, value: f64| profile(surface, holds, &summit.point, at, value);
    let mut first = profile(surface, holds, start, at, start[at]);
    let (mut best, others): (Summit, Vec<Summit>) = if let Some(members) = &surface.plan.charts.domains[at].listed {
        let members = Program::compile(members, &surface.plan.statistics.symbols, &[]).values(&surface.inputs(start));
        let all: Vec<Summit> = members.iter().map(|&member| near(&first, member)).collect();
        (all.iter().fold(&first, |best, other| if other.is_above(best) { other } else { best }).clone(), all)
    } else {
        if (0.0..LARGEST_WHOLE).contains(&(upper.floor() - lower.ceil())) {
            // A search for another whole number may be nested in each visit.
            let is_last = (at + 1..holds.len()).all(|other| !surface.plan.charts.domains[other].is_discrete());
            let at_once = if is_last {
                affordable_grid(surface, !matches!(surface.plan.roughness, Roughness::Smooth))
            } else {
                120
            };
            let (least, origin) = (lower.ceil(), first.clone());
            let visit = |_: &Summit, position: usize| near(&origin, least + position as f64);
            first =
                narrow((upper.floor() - least) as usize + 1, at_once, ((start[at] - least) as usize, first), &visit).1;
        }
        let (position, mut best) = hill(first.point[at], first, &|summit, value| Some(near(summit, value)));
        let leaving = vec![(at, End::towards(position))];
        if position.abs() >= LARGEST_WHOLE
            && best.height.assured() > near(&best, (position / 4.0).round()).height.value + 0.1
        {
            return Summit { shape: Shape::Unbounded(leaving), ..best };
        } else if position.abs() > 1e3
            && near(&best, 4.0 * position).height.value > best.height.value - best.height.tolerance()
        {
            best.shape = Shape::Runaway(leaving);
            return best;
        }
        let neighbours = [-1.0, 1.0].map(|side| near(&best, position + side));
        (best, neighbours.into())
    };
    if best.is_isolated() && others.iter().any(|other| other.point[at] != best.point[at] && !best.is_above(other)) {
        best.shape = Shape::Ridge(vec![at]);
    }
    best
}

fn without_derivatives(surface: &Surface, holds: &[Hold], rough: Summit) -> Summit {
    let chart = surface.chart(holds);
    let origin = surface.locate(&chart, &rough.point);
    let point = |free: &[f64]| {
        let mut coordinates = origin.clone();
        chart.free.iter().zip(free).for_each(|(&at, &value)| coordinates[at] = value);
        surface.point(&chart, &coordinates)
    };
    let start: Values = chart.free.iter().map(|&at| origin[at]).collect();
    if start.is_empty() || !rough.height.value.is_finite() || matches!(rough.shape, Shape::Unbounded(_)) {
        return rough;
    }
    let height = |free: &[f64]| {
        Some(surface.height(&point(free)).assured()).filter(|value| value.is_finite()).unwrap_or(f64::NEG_INFINITY)
    };
    let (top, value) = simplex::maximise(&height, &start);
    let polished = climb(surface, holds, &point(&top));
    if polished.shape != Shape::Stalled && polished.height.value >= value - polished.height.tolerance() {
        return polished;
    }
    let gone = |(k, &at): (usize, &usize)| {
        (chart.is_stretched(at) && (top[k] - start[k]).abs() > 25.0).then_some((at, End::towards(top[k] - start[k])))
    };
    let gone: Vec<_> = chart.free.iter().enumerate().filter_map(gone).collect();
    let has_crease =
        !matches!(surface.plan.roughness, Roughness::Smooth) || holds.iter().any(|hold| matches!(hold, Hold::At(_)));
    // At a wall some nudges leave the support. If the others change ℓ much, it has no bound there.
    let nudged = |k: usize, side: f64| {
        let mut free = top.clone();
        free[k] += side * 1e-9 * free[k].abs().max(1.0);
        height(&free)
    };
    let nudges: Values = (0..top.len()).flat_map(|k| [nudged(k, 1.0), nudged(k, -1.0)]).collect();
    let is_at_wall = surface.plan.is_walled()
        && nudges.contains(&f64::NEG_INFINITY)
        && nudges.iter().all(|other| other.is_infinite() || (other - value).abs() < 1e-3);
    let shape = match () {
        _ if !gone.is_empty() && value > rough.height.value + 10.0 => Shape::Unbounded(gone),
        _ if !gone.is_empty() => Shape::Runaway(gone),
        _ if has_crease || is_at_wall => Shape::Kink,
        _ => Shape::Stalled,
    };
    let point = point(&top);
    let point = if shape == Shape::Kink { with_smooth_parameters_exact(surface, &chart.free, point) } else { point };
    Summit { height: surface.height(&point), point, shape, holds: holds.to_vec(), path: rough.path }
}

/// A simplex compares values, and so places a smooth maximum to half the digits only.
fn with_smooth_parameters_exact(surface: &Surface, free: &[usize], mut point: Values) -> Values {
    for &at in free {
        let (slope, mut moved) = (surface.slope(&point), point.clone());
        let step = slope.gradient[at] / slope.information[at * (point.len() + 1)];
        moved[at] += step;
        if (0.0..1e-6).contains(&(step * slope.gradient[at])) && surface.height(&moved).value >= slope.height.assured()
        {
            point = moved;
        }
    }
    point
}
