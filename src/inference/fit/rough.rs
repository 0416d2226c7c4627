//! Local maxima where derivatives are not enough: whole-number parameters, kinks at the data, and walls.

use super::chart::{End, Hold};
use super::newton::{Shape, Summit, climb};
use super::plan::Roughness;
use super::starts::Scout;
use super::surface::Surface;
use crate::numeric::program::{Program, Values};
use crate::numeric::simplex;

/// Up to this many kinks are all tried; more are narrowed down from a grid.
const KINKS_AT_ONCE: usize = 400;

/// The best that can be reached from the start, by whichever method suits the likelihood.
pub fn ascend(surface: &Surface, holds: &[Hold], start: &[f64]) -> Summit {
    let is_free = |at: usize| holds[at] == Hold::Free;
    if let Some(at) = (0..holds.len()).find(|&at| is_free(at) && surface.plan.charts.domains[at].is_discrete()) {
        return over_whole_numbers(surface, holds, start, at);
    }
    match &surface.plan.roughness {
        Roughness::AtRows { parameter, places, may_jump } if is_free(*parameter) => {
            over_kinks(surface, holds, start, *parameter, kink_places(surface, places, start), *may_jump)
        }
        Roughness::Anywhere if holds.contains(&Hold::Free) => without_derivatives(surface, holds, climb(surface, holds, start)),
        _ => match climb(surface, holds, start) {
            // Newton's step can be blocked by a wall, or by the crease where two bounds meet.
            stalled if stalled.shape == Shape::Stalled && stalled.height.value.is_finite() => {
                without_derivatives(surface, &stalled.holds.clone(), stalled)
            }
            summit => summit,
        },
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

fn is_above(a: &Summit, b: &Summit) -> bool {
    a.height.value > b.height.value + 10.0 * a.height.noise.max(b.height.noise)
}

fn over_whole_numbers(surface: &Surface, holds: &[Hold], start: &[f64], at: usize) -> Summit {
    let near = |summit: &Summit, value: f64| profile(surface, holds, &summit.point, at, value);
    let mut best = profile(surface, holds, start, at, start[at]);
    let neighbours = if let Some(members) = &surface.plan.charts.domains[at].listed {
        let members = Program::compile(members, &surface.plan.statistics.symbols, &[]).values(&surface.inputs(start));
        let all: Vec<Summit> = members.iter().map(|&member| near(&best, member)).collect();
        best = all.iter().fold(best, |best, other| if is_above(other, &best) { other.clone() } else { best });
        all
    } else {
        // Strides double while they help, and halve when neither direction does.
        let mut stride = 1.0;
        loop {
            let sides = [stride, -stride].map(|stride| near(&best, best.point[at] + stride));
            if let Some(higher) = sides.iter().find(|side| is_above(side, &best)) {
                (best, stride) = (higher.clone(), stride * 2.0);
            } else if stride > 1.0 && (is_above(&best, &sides[0]) || stride < best.point[at].abs() / 4.0 || stride < 1e3) {
                stride /= 2.0;
            } else if stride > 1.0 {
                best.shape = Shape::Runaway(vec![(at, if best.point[at] > 0.0 { End::Upper } else { End::Lower })]);
                return best;
            } else {
                break sides.into();
            }
            if best.point[at].abs() > 1e15 {
                best.shape = Shape::Unbounded(vec![(at, if best.point[at] > 0.0 { End::Upper } else { End::Lower })]);
                return best;
            }
        }
    };
    if neighbours.iter().any(|other| other.point[at] != best.point[at] && !is_above(&best, other)) {
        let far = near(&best, 4.0 * best.point[at]);
        let keeps_level = best.point[at].abs() > 1e3 && far.height.value > best.height.value - far.height.tolerance();
        best.shape = if keeps_level { Shape::Runaway(vec![(at, End::Upper)]) } else { Shape::Ridge(vec![at]) };
    }
    best
}

fn kink_places(surface: &Surface, programs: &[(usize, Program)], start: &[f64]) -> Vec<f64> {
    let column = |(block, program): &(usize, Program)| program.column(&surface.inputs(start), surface.numbers.rows[*block]);
    let mut places = programs.iter().map(column).reduce(|all, more| [all, more].concat()).unwrap_or_default();
    places.retain(|place| place.is_finite());
    places.sort_unstable_by(f64::total_cmp);
    places.dedup();
    places
}

fn over_kinks(surface: &Surface, holds: &[Hold], start: &[f64], at: usize, places: Vec<f64>, may_jump: bool) -> Summit {
    let smooth = climb(surface, holds, start);
    let (mut range, mut best) = (0..places.len(), None::<(usize, Summit)>);
    // Without jumps the profile is near enough to having one hump that a small grid finds it.
    let at_once = if may_jump { KINKS_AT_ONCE } else { 12 };
    loop {
        let stride = range.len().div_ceil(if range.len() == places.len() { at_once.max(50) } else { at_once }).max(1);
        for index in range.clone().step_by(stride) {
            let near = best.as_ref().map_or(start, |(_, best)| &best.point);
            let mut summit = profile(surface, holds, near, at, places[index]);
            for beside in [places[index].next_down(), places[index].next_up()].into_iter().filter(|_| may_jump) {
                let other = profile(surface, holds, &summit.point, at, beside);
                if other.height.value > summit.height.value + 1e-6 {
                    summit = other;
                }
            }
            if summit.height.value > best.as_ref().map_or(f64::NEG_INFINITY, |(_, best)| best.height.value) {
                best = Some((index, summit));
            }
        }
        match best {
            Some((index, _)) if stride > 1 => range = index.saturating_sub(stride)..(index + stride + 1).min(places.len()),
            _ => break,
        }
    }
    let Some((index, mut best)) = best else { return smooth };
    if matches!(best.shape, Shape::Peak(_)) {
        best.shape = Shape::Kink;
    }
    let mut rivals = vec![smooth];
    for neighbour in [index.wrapping_sub(1), index + 1].into_iter().filter_map(|index| places.get(index)) {
        let mut between = profile(surface, holds, &best.point, at, neighbour.midpoint(places[index]));
        rivals.push(climb(surface, holds, &between.point));
        if !is_above(&best, &between) && !is_above(&between, &best) && best.shape == Shape::Kink {
            between.shape = Shape::Ridge(vec![at]);
            rivals.insert(0, between);
        }
    }
    let wins = |rival: &Summit, best: &Summit| {
        let is_level_with = !is_above(best, rival) && best.shape == Shape::Kink;
        let is_flat = matches!(rival.shape, Shape::Ridge(_)) && rival.holds[at] == Hold::Fixed;
        is_above(rival, best) || is_level_with && (is_flat || matches!(rival.shape, Shape::Peak(_)) && !places.contains(&rival.point[at]))
    };
    rivals.into_iter().fold(best, |best, rival| if wins(&rival, &best) { rival } else { best })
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
    let height = |free: &[f64]| Some(surface.height(&point(free)).value).filter(|value| value.is_finite()).unwrap_or(f64::NEG_INFINITY);
    let (top, value) = simplex::maximise(&height, &start);
    let polished = climb(surface, holds, &point(&top));
    if polished.shape != Shape::Stalled && polished.height.value >= value - polished.height.tolerance() {
        return polished;
    }
    let gone = |(k, &at): (usize, &usize)| {
        (chart.is_stretched(at) && (top[k] - start[k]).abs() > 25.0).then_some((at, if top[k] < start[k] { End::Lower } else { End::Upper }))
    };
    let gone: Vec<_> = chart.free.iter().enumerate().filter_map(gone).collect();
    let has_crease = !matches!(surface.plan.roughness, Roughness::Smooth) || holds.iter().any(|hold| matches!(hold, Hold::At(_)));
    let shape = match () {
        _ if !gone.is_empty() && value > rough.height.value + 10.0 => Shape::Unbounded(gone),
        _ if !gone.is_empty() => Shape::Runaway(gone),
        _ if has_crease => Shape::Kink,
        _ => Shape::Stalled,
    };
    let point = point(&top);
    Summit { height: surface.height(&point), point, shape, holds: holds.to_vec(), path: rough.path }
}
