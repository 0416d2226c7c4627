//! The highest log-likelihood that a grid and a simplex can find.

use loglik::numeric::simplex::maximise;

use super::truth::{Truth, moved};

/// How near an open end of the space the search goes, as a share of its range.
const MARGIN: f64 = 0.004;
/// How near it goes to the value at which the support would lose the sample.
const HAIR: f64 = 1e-11;

pub struct Maximum {
    pub at: Vec<f64>,
    pub value: f64,
    /// Whether it is clearly a peak, with no climb towards an open end or a pole.
    pub is_attained: bool,
    /// Whether it is also the only one so high: no ridge, and no twin.
    pub is_alone: bool,
}

/// The values of one parameter that the space and the sample allow, laid over the shares from 0 to 1.
struct Axis {
    ends: [f64; 2],
    is_open: [bool; 2],
    is_whole: bool,
}

impl Axis {
    fn of(truth: &Truth, index: usize) -> Self {
        let (parameter, start) = (&truth.case.parameters[index], truth.theta[index]);
        let (mut ends, mut is_open) = (parameter.range.ends, parameter.range.closed.map(|closed| !closed));
        let holds = |value: f64| truth.holds_sample(&moved(&truth.theta, index, value - start));
        for side in 0..2 {
            let (mut inside, mut outside) =
                (start, start + (ends[side].clamp(start - 300.0, start + 300.0) - start) * (1.0 - 1e-9));
            if !holds(outside) {
                for _ in 0..60 {
                    let middle = inside.midpoint(outside);
                    *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
                }
                (ends[side], is_open[side]) = (inside + HAIR * (start - inside).signum(), false);
            }
        }
        Self { ends, is_open, is_whole: parameter.is_whole() }
    }

    fn value(&self, share: f64) -> f64 {
        let [low, high] = self.is_open.map(|is_open| if is_open { MARGIN } else { 0.0 });
        let share = low + share.clamp(0.0, 1.0) * (1.0 - low - high);
        let odds = share / (1.0 - share);
        let value = match self.ends {
            [from, to] if from.is_finite() && to.is_finite() => from + share * (to - from),
            [from, _] if from.is_finite() => from + odds,
            [_, to] if to.is_finite() => to - 1.0 / odds,
            _ => 2.0 * odds.ln(),
        };
        if self.is_whole { value.round() } else { value }
    }

    /// Whether the log-likelihood gains as much with each further digit of the way to a closed end, and so without bound.
    fn has_pole(&self, truth: &Truth, theta: &[f64], index: usize) -> bool {
        [(0, 1.0), (1, -1.0)].into_iter().filter(|&(side, _)| !self.is_open[side] && !self.is_whole).any(
            |(side, inwards)| {
                let height =
                    |gap: f64| truth.loglik(&moved(theta, index, self.ends[side] + inwards * gap - theta[index]));
                let [far, middle, near] = [1e-5, 1e-7, 1e-9].map(height);
                middle - far > 0.1 && near - middle > 0.9 * (middle - far)
            },
        )
    }

    fn is_near_open_end(&self, share: f64) -> bool {
        self.is_open[0] && share < 0.03 || self.is_open[1] && share > 0.97
    }
}

pub fn search(truth: &Truth) -> Maximum {
    let axes: Vec<Axis> = (0..truth.theta.len()).map(|index| Axis::of(truth, index)).collect();
    let theta = |shares: &[f64]| axes.iter().zip(shares).map(|(axis, &share)| axis.value(share)).collect::<Vec<f64>>();
    let height = |shares: &[f64]| truth.loglik(&theta(shares)).max(f64::NEG_INFINITY);
    let steps: usize = if axes.len() == 1 { 40 } else { 10 };
    let node = |index: usize| {
        let shares: Vec<f64> = [index % (steps + 1), index / (steps + 1)]
            .iter()
            .take(axes.len())
            .map(|&step| step as f64 / steps as f64)
            .collect();
        (height(&shares), shares)
    };
    let mut grid: Vec<(f64, Vec<f64>)> = (0..(steps + 1).pow(axes.len() as u32)).map(node).collect();
    grid.sort_by(|a, b| b.0.total_cmp(&a.0));
    // As the sine of an angle, a share stays in its range and can reach its ends.
    let shares = |angles: &[f64]| angles.iter().map(|angle| (1.0 + angle.sin()) / 2.0).collect::<Vec<f64>>();
    let climb = |start: &[f64]| {
        let angles: Vec<f64> = start.iter().map(|share| (2.0 * share - 1.0).asin()).collect();
        let (angles, value) = maximise(&|angles| height(&shares(angles)), &angles);
        (shares(&angles), value)
    };
    let [first, second] = [climb(&grid[0].1), climb(&grid[2].1)];
    let ((best, value), (other, _)) = if first.1 >= second.1 { (first, second) } else { (second, first) };
    let falls = |index: usize, step: f64| {
        let near = truth.loglik(&theta(&moved(&best, index, step)));
        !(0.0..=1.0).contains(&(best[index] + step)) || near < value - 1e-6
    };
    let is_steady =
        |index: usize| (height(&moved(&best, index, 1e-8 * (0.5 - best[index]).signum())) - value).abs() < 1e-3;
    let is_top = |index: usize| {
        let step = if axes[index].is_whole { 0.3 } else { 0.02 };
        !axes[index].is_near_open_end(best[index]) && falls(index, step) && falls(index, -step) && is_steady(index)
    };
    let at = theta(&best);
    let is_attained = (0..axes.len()).all(|index| is_top(index) && !axes[index].has_pole(truth, &at, index));
    // Both climbs may have gone up the same one of two mirror images.
    let has_twin = |index: usize| {
        let is_in_range = -at[index] > axes[index].ends[0] && -at[index] < axes[index].ends[1];
        is_in_range
            && at[index].abs() > 1e-3
            && (truth.loglik(&moved(&at, index, -2.0 * at[index])) - value).abs() < 1e-9
    };
    let is_alone = is_attained
        && !(0..axes.len()).any(has_twin)
        && at.iter().zip(theta(&other)).all(|(own, other)| (own - other).abs() < 1e-4);
    Maximum { at, value, is_attained, is_alone }
}
