//! Local maxima where derivatives are not enough: whole-number parameters, kinks, and walls.

use super::chart::{End, Hold};
use super::kinks::Kinks;
use super::newton::{Shape, Summit, climb};
use super::plan::Roughness;
use super::starts::Scout;
use super::surface::Surface;
use crate::numeric::program::{Program, Values};
use crate::numeric::simplex;

/// A range with up to this many whole numbers has them all tried.
const MOST_ENUMERATED: f64 = 300.0;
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

/// Goes on from a climb that stalled: Newton's step can be blocked by a wall, or by the crease where two bounds meet.
pub fn persist(surface: &Surface, summit: Summit) -> Summit {
    let is_discrete = |at: usize| summit.holds[at] == Hold::Free && surface.plan.charts.domains[at].is_discrete();
    match summit.shape == Shape::Stalled && !(0..summit.holds.len()).any(is_discrete) {
        true => without_derivatives(surface, &summit.holds.clone(), summit),
        false => summit,
    }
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

fn over_whole_numbers(surface: &Surface, holds: &[Hold], start: &[f64], at: usize) -> Summit {
    let [lower, upper] = surface.range(&surface.chart(holds), start, at);
    let members = match &surface.plan.charts.domains[at].listed {
        Some(members) => {
            Program::compile(members, &surface.plan.statistics.symbols, &[]).values(&surface.inputs(start))
        }
        None if upper - lower <= MOST_ENUMERATED => {
            (lower.ceil() as i64..=upper.floor() as i64).map(|member| member as f64).collect()
        }
        None => Values::new(),
    };
    let near = |summit: &Summit, value: f64| profile(surface, holds, &summit.point, at, value);
    let first = profile(surface, holds, start, at, start[at]);
    let (mut best, others): (Summit, Vec<Summit>) = if members.is_empty() {
        let (position, mut best) = hill(start[at], first, &|summit, value| Some(near(summit, value)));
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
    } else {
        let all: Vec<Summit> = members.iter().map(|&member| near(&first, member)).collect();
        (all.iter().fold(&first, |best, other| if other.is_above(best) { other } else { best }).clone(), all)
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
    Summit { height: surface.height(&point), point, shape, holds: holds.to_vec(), path: rough.path }
}
