//! The search for the highest maximum: many starts on a small sample, then the best of them on all the data.

use super::chart::{End, Hold};
use super::data::{Data, Numbers, Observations};
use super::newton::{Shape, Summit};
use super::plan::Roughness;
use super::rough::{ascend, persist, survey};
use super::starts::Scout;
use super::surface::Surface;
use super::units::rescaled_starts;
use super::vetting::{vet_flat, vet_unbounded};
use crate::numeric::program::Values;

/// The cost of one pass, in additions, that a search from many starts can afford.
const AFFORDABLE: usize = 300_000;

pub struct Found {
    pub best: Summit,
    /// The other isolated local maxima, the highest first.
    pub others: Vec<Summit>,
    /// Where ℓ grows without bound, away from the best summit.
    pub unbounded: Option<Vec<(usize, End)>>,
    pub starts: usize,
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
    if rows <= 2 * pilot_rows {
        return explore(surface, holds, held, hints);
    }
    let thinned: Vec<Observations> = data.samples.iter().map(|sample| sample.thinned(pilot_rows)).collect();
    let mut numbers: Numbers = surface.numbers.clone();
    thinned.iter().for_each(|sample| numbers.rows[usize::from(sample.block)] = sample.rows());
    let pilot = Surface::over(surface.problem, &surface.plan, numbers);
    let Some(scouted) = explore(&pilot, holds, held, hints) else { return explore(surface, holds, held, hints) };
    // A rival may overtake the best only if it is within the pilot's sampling error.
    let margin = 30.0 * data.samples.iter().map(|sample| sample.size()).sum::<f64>() / pilot_rows as f64;
    let rivals = scouted.others.iter().filter(|other| other.height.value > scouted.best.height.value - margin).take(3);
    let mut starts: Vec<Values> =
        std::iter::once(&scouted.best).chain(rivals).map(|summit| summit.point.clone()).collect();
    if !scouted.best.is_isolated() {
        starts.splice(0..1, Scout::new(&pilot, holds).starts(held, 1));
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
    let spike = Scout::new(surface, holds).spike(&scouted.best).filter(|_| scouted.unbounded.is_some());
    let found = found.map(|found| Found {
        starts: scouted.starts,
        unbounded: found.unbounded.or(spike.map(|end| vec![end])),
        ..found
    });
    found.or_else(|| explore(surface, holds, held, hints))
}

fn explore(surface: &Surface, holds: &[Hold], held: &[f64], hints: &[Values]) -> Option<Found> {
    let (scout, free) = (Scout::new(surface, holds), surface.chart(holds).free.clone());
    let is_enumerated = matches!(surface.plan.roughness, Roughness::AtRows { .. })
        || free.iter().any(|&at| surface.plan.charts.domains[at].is_discrete());
    let count = if is_enumerated {
        2
    } else {
        (4 + free.len().pow(2)).min(24).min(2 + 24 * AFFORDABLE / surface.cost().max(1))
    };
    let rescaled = (free.len() == holds.len() && !is_enumerated).then(|| rescaled_starts(surface, count)).flatten();
    let mut scouted = rescaled.unwrap_or_default();
    scouted.retain(|start| surface.height(start).value.is_finite());
    scouted.extend(scout.starts(held, if scouted.is_empty() { count } else { count / 3 }));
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
        summits.push(vet_unbounded(surface, survey(surface, holds, start)));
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
    if matches!(surface.plan.roughness, Roughness::Smooth) && !is_enumerated {
        found.best.shape = vet_flat(surface, &found.best);
    }
    if found.unbounded.is_none() && found.best.is_isolated() {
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
    let is_interior =
        |summit: &Summit| summit.is_isolated() && !summit.holds.iter().any(|hold| matches!(hold, Hold::At(_)));
    if let Some(best) = unbounded.clone().filter(|_| !summits.iter().any(is_interior)) {
        return Some(Found { best, others: Vec::new(), unbounded: None, starts });
    }
    summits.retain(|summit| unbounded.is_none() || summit.is_isolated());
    let top = summits.iter().map(|summit| summit.height).max_by(|a, b| a.assured().total_cmp(&b.assured()))?;
    let clarity = |summit: &Summit| match summit.shape {
        Shape::Ridge(_) => 0,
        Shape::Peak(_) | Shape::Kink | Shape::Blunt => 1,
        Shape::Runaway(_) | Shape::Unbounded(_) => 2,
        Shape::Stalled => 3,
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
