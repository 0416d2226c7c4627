//! The search for the highest maximum: many starts on a small sample, then the best of them on all the data.

use super::chart::{End, Hold};
use super::data::{Data, Observations};
use super::newton::{Shape, Summit, climb};
use super::plan::Roughness;
use super::rough::{ascend, persist, survey};
use super::starts::Scout;
use super::surface::Surface;
use super::units::rescaled_starts;
use super::vetting::{vet_flat, vet_unbounded};
use crate::numeric::program::Values;

/// The cost of one pass, in additions, that a search from many starts can afford.
const AFFORDABLE: usize = 300_000;

/// Enough to judge the units and the rough place of a starting point.
const ROWS_FOR_GUESSES: usize = 120;

pub struct Found {
    pub best: Summit,
    /// The other isolated local maxima, the highest first.
    pub others: Vec<Summit>,
    /// Where ℓ grows without bound, away from the best summit.
    pub unbounded: Option<Vec<(usize, End)>>,
    pub starts: usize,
}

impl Found {
    pub fn alone(best: Summit) -> Self {
        Self { best, others: Vec::new(), unbounded: None, starts: 1 }
    }
}

impl Summit {
    /// Whether another summit has a different value of this parameter.
    fn differs(&self, other: &Self, at: usize) -> bool {
        let distance = (self.point[at] - other.point[at]).abs();
        match &self.shape {
            Shape::Peak(covariance) if covariance[at * (self.point.len() + 1)] > 0.0 => {
                distance > 1e-3 * covariance[at * (self.point.len() + 1)].sqrt()
            }
            // A value near zero is measured against those that the searches passed through.
            _ => {
                let passed = self.path.iter().chain(&other.path).map(|(point, _)| point[at].abs()).reduce(f64::max);
                distance > 1e-4 * self.point[at].abs() + 1e-7 * passed.unwrap_or(0.0)
            }
        }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        !(0..self.point.len()).any(|at| self.differs(other, at))
    }
}

/// `hints` are tried first; a NaN in one is a parameter still to choose. Fixed parameters have their values in `held`.
/// `None` if the data were impossible at every point tried.
pub fn search(surface: &Surface, data: &Data, holds: &[Hold], held: &[f64], hints: &[Values]) -> Option<Found> {
    let rows = surface.row_count();
    let pilot_rows = (AFFORDABLE * rows / surface.cost().max(1)).clamp(100, 2000);
    let mut samples: Vec<&Observations> = data.samples.iter().map(|sample| &**sample).collect();
    if rows <= 2 * pilot_rows {
        return explore(surface, &samples, holds, held, hints);
    }
    let thinned: Vec<Observations> = samples.iter().map(|sample| sample.thinned(pilot_rows)).collect();
    let (pilot, all) = (surface.on(&thinned), std::mem::replace(&mut samples, thinned.iter().collect()));
    let Some(scouted) = explore(&pilot, &samples, holds, held, hints) else {
        return explore(surface, &all, holds, held, hints);
    };
    // A rival may overtake the best only if it is within the pilot's sampling error.
    let margin = 30.0 * data.samples.iter().map(|sample| sample.size()).sum::<f64>() / pilot_rows as f64;
    let rivals = scouted.others.iter().filter(|other| other.height.value > scouted.best.height.value - margin).take(3);
    let mut starts: Vec<Values> =
        std::iter::once(&scouted.best).chain(rivals).map(|summit| summit.point.clone()).collect();
    if !scouted.best.is_isolated() {
        starts.splice(0..1, Scout::new(&pilot, holds).starts(held, 1));
    }
    // A closed form has seen every row, as the pilot has not.
    if let Some(first) = starts.first_mut().filter(|_| holds.iter().all(|hold| *hold == Hold::Free)) {
        let is_higher = |hint: &&Values| surface.height(hint).value > surface.height(first).value;
        if let Some(hint) = hints.iter().find(is_higher) {
            first.clone_from(hint);
        }
    }
    let climb_all = |(done, start): (usize, &Values)| {
        surface.announce("Fitting", done, starts.len());
        let mut summit = vet_unbounded(surface, persist(surface, ascend(surface, holds, start)));
        if summit.shape == Shape::Blunt {
            summit.shape = vet_flat(surface, &summit);
        }
        summit
    };
    let found = ranked(starts.iter().enumerate().map(climb_all).collect(), 0);
    let spike = scouted.unbounded.as_ref().and_then(|_| Scout::new(surface, holds).spike(&scouted.best));
    let found = found.map(|found| Found {
        starts: scouted.starts,
        unbounded: found.unbounded.or(spike.map(|end| vec![end])),
        ..found
    });
    found.or_else(|| explore(surface, &all, holds, held, hints))
}

/// Whether ℓ is known to have one hill only, with the parameters held so.
fn has_one_hill(surface: &Surface, holds: &[Hold]) -> bool {
    surface.plan.concavity.as_ref().is_some_and(|concavity| {
        holds.iter().zip(&surface.problem.model.parameters).all(|(hold, parameter)| match hold {
            Hold::Tied(value) => concavity.is_flat(&(value - parameter.expr())),
            _ => true,
        })
    })
}

/// The top of a smooth ℓ that has one hill only, if it is a peak that a plain start leads to.
fn only_peak(surface: &Surface, holds: &[Hold], held: &[f64], hints: &[Values]) -> Option<Found> {
    let chart = surface.chart(holds);
    let origin = chart.origin(&surface.plan.charts.order, held);
    let plain = hints.iter().filter(|hint| hint.iter().all(|value| value.is_finite())).cloned();
    let scouted = std::iter::once_with(|| Scout::new(surface, holds).starts(held, 1)).flatten();
    let starts = plain.chain([surface.point(&chart, &origin)]).chain(scouted);
    let mut summits = starts.map(|start| climb(surface, holds, &start));
    let is_inside = |summit: &Summit| summit.holds == holds && summit.height.value.is_finite();
    summits.find(|summit| matches!(summit.shape, Shape::Peak(_)) && is_inside(summit)).map(Found::alone)
}

/// The best guesses, as judged on a few of the rows.
fn guesses(surface: &Surface, samples: &[&Observations], holds: &[Hold], held: &[f64], count: usize) -> Vec<Values> {
    let mut starts = Vec::new();
    if surface.row_count() > 2 * ROWS_FOR_GUESSES {
        let few: Vec<Observations> = samples.iter().map(|sample| sample.thinned(ROWS_FOR_GUESSES)).collect();
        starts = Scout::new(&surface.on(&few), holds).starts(held, count);
        starts.retain(|start| surface.height(start).value.is_finite());
    }
    if 2 * starts.len() > count { starts } else { Scout::new(surface, holds).starts(held, count) }
}

fn explore(
    surface: &Surface,
    samples: &[&Observations],
    holds: &[Hold],
    held: &[f64],
    hints: &[Values],
) -> Option<Found> {
    let is_smooth = matches!(surface.plan.roughness, Roughness::Smooth);
    let has_one_hill = has_one_hill(surface, holds);
    if has_one_hill
        && is_smooth
        && let Some(found) = only_peak(surface, holds, held, hints)
    {
        return Some(found);
    }
    let (scout, free) = (Scout::new(surface, holds), surface.chart(holds).free.clone());
    let is_one_rough_hill = has_one_hill && !is_smooth;
    // Such a search looks over the whole range by itself, so that further starts add little.
    let is_enumerated = is_one_rough_hill
        || matches!(surface.plan.roughness, Roughness::AtRows { .. })
        || free.iter().any(|&at| surface.plan.charts.domains[at].is_discrete());
    let count = if is_enumerated {
        2
    } else {
        (4 + free.len().pow(2)).min(24).min(2 + 24 * AFFORDABLE / surface.cost().max(1))
    };
    let rescaled = (free.len() == holds.len() && !is_enumerated).then(|| rescaled_starts(surface, count)).flatten();
    let mut scouted = rescaled.unwrap_or_default();
    scouted.retain(|start| surface.height(start).value.is_finite());
    scouted.extend(guesses(surface, samples, holds, held, if scouted.is_empty() { count } else { count / 3 }));
    let completed = hints.iter().map(|hint| {
        let fallback = |at: usize| scouted.first().map_or(f64::NAN, |start| start[at]);
        (0..hint.len()).map(|at| if hint[at].is_nan() { fallback(at) } else { hint[at] }).collect::<Values>()
    });
    let starts: Vec<Values> = completed.chain(scouted.iter().cloned()).collect();
    let mut summits = Vec::new();
    for (done, start) in starts.iter().enumerate() {
        if done >= 8 + hints.len() && is_unanimous(&summits) {
            break;
        }
        surface.announce("Searching", done, starts.len());
        let reach = if is_one_rough_hill { ascend } else { survey };
        summits.push(vet_unbounded(surface, reach(surface, holds, start)));
    }
    if free.len() > 2 && !is_enumerated && !is_unanimous(&summits) {
        let best = ranked(summits.clone(), hints.len())?.best;
        let centres = scouted.iter().take(2).chain([&best.point].into_iter().filter(|_| best.is_isolated()));
        let nearby: Vec<Values> = centres.flat_map(|centre| scout.around(centre, count / 3)).collect();
        summits.extend(nearby.iter().map(|start| vet_unbounded(surface, ascend(surface, holds, start))));
    }
    // The simplex is slow, so only the highest stalls get it, unless nothing else was found.
    let summits_found = summits.iter().filter(|summit| summit.is_isolated());
    let to_beat = summits_found.map(|summit| summit.height.value).fold(f64::NEG_INFINITY, f64::max);
    let mut stalls: Vec<&mut Summit> = summits
        .iter_mut()
        .filter(|summit| summit.shape == Shape::Stalled && summit.height.assured() > to_beat)
        .collect();
    stalls.sort_by(|a, b| b.height.assured().total_cmp(&a.height.assured()));
    stalls.into_iter().take(3).for_each(|stall| *stall = vet_unbounded(surface, persist(surface, stall.clone())));
    let best = ranked(summits.clone(), hints.len())?.best;
    let humps = if is_enumerated { Vec::new() } else { [scout.along_ridges(&best), scout.other_humps(&best)].concat() };
    summits.extend(humps.iter().take(4 * count).map(|hump| vet_unbounded(surface, ascend(surface, holds, hump))));
    let mut found = ranked(summits, hints.len())?;
    if found.best.shape == Shape::Kink {
        found.best = persist(surface, found.best);
    }
    if is_smooth && !is_enumerated {
        found.best.shape = vet_flat(surface, &found.best);
    }
    if found.unbounded.is_none() && found.best.is_isolated() && !has_one_hill {
        found.unbounded = scout.spike(&found.best).map(|end| vec![end]);
    }
    Some(found)
}

/// Whether every climb so far has ended at the same peak.
fn is_unanimous(summits: &[Summit]) -> bool {
    summits.iter().all(|summit| matches!(summit.shape, Shape::Peak(_)) && summit.is_same_as(&summits[0]))
}

/// An isolated maximum is preferred to a likelihood that is unbounded elsewhere; otherwise the highest wins.
/// Of equals, the first `hinted` are preferred, and then the one that was reached soonest.
fn ranked(mut summits: Vec<Summit>, hinted: usize) -> Option<Found> {
    let starts = summits.len();
    summits[hinted..].sort_by_key(|summit| summit.path.len());
    summits.retain(|summit| summit.height.value.is_finite());
    let is_unbounded = |summit: &Summit| matches!(summit.shape, Shape::Unbounded(_));
    let unbounded = summits.iter().find(|summit| is_unbounded(summit)).cloned();
    // Beside a spike, a climb that stalls is on its way up it.
    summits.retain(|summit| !is_unbounded(summit) && (unbounded.is_none() || summit.shape != Shape::Stalled));
    let is_interior = |summit: &Summit| summit.is_isolated() && !summit.is_on_an_edge();
    if let Some(best) = unbounded.clone().filter(|_| !summits.iter().any(is_interior)) {
        return Some(Found { starts, ..Found::alone(best) });
    }
    summits.retain(|summit| unbounded.is_none() || summit.is_isolated());
    let top = summits.iter().map(|summit| summit.height).max_by(|a, b| a.assured().total_cmp(&b.assured()))?;
    let clarity = |summit: &Summit| match summit.shape {
        Shape::Ridge(_) => 0,
        Shape::Peak(_) | Shape::Kink | Shape::Blunt => 1,
        Shape::Runaway(_) | Shape::Unbounded(_) => 2,
        Shape::Stalled | Shape::Obscured(_) => 3,
    };
    let level_with_top = (0..summits.len()).filter(|&at| {
        summits[at].height.assured() >= top.assured() - top.tolerance() - 1e-6 * f64::from(clarity(&summits[at]) == 2)
    });
    let mut best = summits.remove(level_with_top.min_by_key(|&at| clarity(&summits[at]))?);
    summits.sort_by(|a, b| b.height.value.total_cmp(&a.height.value));
    let mut others: Vec<Summit> = Vec::new();
    for summit in summits.into_iter().filter(Summit::is_isolated) {
        let is_level = summit.height.value >= top.value - top.tolerance();
        if is_level && best.shape == Shape::Kink && summit.shape == Shape::Kink && !best.is_same_as(&summit) {
            best.shape = Shape::Ridge((0..best.point.len()).filter(|&at| best.differs(&summit, at)).collect());
        }
        // A simplex can come to rest on a crease short of the top, so a lower kink is not trusted to be a maximum.
        let is_trusted = summit.shape != Shape::Kink && (best.is_isolated() || !is_level);
        if is_trusted && !std::iter::once(&best).chain(&others).any(|known| known.is_same_as(&summit)) {
            others.push(summit);
        }
    }
    let unbounded =
        unbounded.and_then(|summit| if let Shape::Unbounded(ends) = summit.shape { Some(ends) } else { None });
    Some(Found { best, others, unbounded, starts })
}
