//! The maximum of a likelihood that has a kink or a jump at each row: at one of those places, or between two.

use super::chart::Hold;
use super::newton::{Shape, Summit, climb};
use super::rough::{affordable_grid, hill, narrow, profile};
use super::surface::Surface;

pub struct Kinks<'a> {
    pub surface: &'a Surface<'a>,
    pub holds: &'a [Hold],
    pub parameter: usize,
    pub may_jump: bool,
}

impl Kinks<'_> {
    /// From the kinks near the start, or if `is_wide` from all of them.
    pub fn search(&self, start: &[f64], is_wide: bool) -> Summit {
        let (places, is_wide) = (self.surface.kink_places(), is_wide || self.may_jump);
        let nearest =
            places.partition_point(|&place| place < start[self.parameter]).min(places.len().saturating_sub(1));
        let starts_at_kink = places.get(nearest) == Some(&start[self.parameter]);
        let smooth = (!starts_at_kink).then(|| climb(self.surface, self.holds, start));
        let (index, best) = match smooth {
            Some(smooth) if places.is_empty() || !is_wide && self.is_smooth_peak(&smooth) => return smooth,
            _ if is_wide => self.by_grid(start),
            _ => {
                let visit = |near: &Summit, index: f64| {
                    (0.0..places.len() as f64).contains(&index).then(|| self.at_kink(&near.point, index as usize))
                };
                let (index, best) = hill(nearest as f64, self.at_kink(start, nearest), &visit);
                (index as usize, best)
            }
        };
        self.beside(index, best, smooth)
    }

    fn is_smooth_peak(&self, summit: &Summit) -> bool {
        let is_at_kink =
            self.surface.kink_places().binary_search_by(|place| place.total_cmp(&summit.point[self.parameter]));
        matches!(summit.shape, Shape::Peak(_)) && is_at_kink.is_err()
    }

    fn at_kink(&self, near: &[f64], index: usize) -> Summit {
        let place = self.surface.kink_places()[index];
        let mut summit = profile(self.surface, self.holds, near, self.parameter, place);
        for beside in [place.next_down(), place.next_up()].into_iter().filter(|_| self.may_jump) {
            let other = profile(self.surface, self.holds, &summit.point, self.parameter, beside);
            if other.height.value > summit.height.value + 1e-6 {
                summit = other;
            }
        }
        summit
    }

    fn by_grid(&self, start: &[f64]) -> (usize, Summit) {
        let count = self.surface.kink_places().len();
        let visit = |best: &Summit, index: usize| {
            self.at_kink(if best.is_isolated() && best.height.value.is_finite() { &best.point } else { start }, index)
        };
        narrow(count, affordable_grid(self.surface, self.may_jump), (count / 2, self.at_kink(start, count / 2)), &visit)
    }

    /// The best kink, unless ℓ is level beside it or rises to a smooth maximum.
    fn beside(&self, index: usize, mut best: Summit, smooth: Option<Summit>) -> Summit {
        let (places, at) = (self.surface.kink_places(), self.parameter);
        if matches!(best.shape, Shape::Peak(_)) {
            best.shape = Shape::Kink;
        }
        let mut rivals = Vec::from_iter(smooth);
        for neighbour in [index.wrapping_sub(1), index + 1].into_iter().filter_map(|index| places.get(index)) {
            let mut between = profile(self.surface, self.holds, &best.point, at, neighbour.midpoint(places[index]));
            if !best.is_above(&between) && !between.is_above(&best) && best.shape == Shape::Kink {
                between.shape = Shape::Ridge(vec![at]);
                rivals.insert(0, between);
            } else if self.surface.slope(&between.point).information[at * (best.point.len() + 1)] != 0.0 {
                rivals.push(climb(self.surface, self.holds, &between.point));
            }
        }
        let wins = |rival: &Summit, best: &Summit| {
            let is_level_with = !best.is_above(rival) && best.shape == Shape::Kink;
            let is_flat = matches!(rival.shape, Shape::Ridge(_)) && rival.holds[at] == Hold::Fixed;
            rival.is_above(best) || is_level_with && (is_flat || self.is_smooth_peak(rival))
        };
        rivals.into_iter().fold(best, |best, rival| if wins(&rival, &best) { rival } else { best })
    }
}
