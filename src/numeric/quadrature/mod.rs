//! Integrals and series, which decline rather than guess.
//!
//! A range is stretched onto the whole line so that a power law at either end decays exponentially. The peak is
//! found there, and a double-exponential trapezoid rule centred on it does the rest; adaptive Gauss–Kronrod takes
//! over where the integrand is not smooth.

mod kronrod;
mod series;
mod stretch;
#[cfg(test)]
mod tests;

pub use series::sum_series;
pub use stretch::Stretch;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// An estimate of the absolute error.
    pub error: f64,
}

impl std::ops::Add for Estimate {
    type Output = Estimate;
    fn add(self, other: Estimate) -> Estimate {
        Estimate { value: self.value + other.value, error: self.error + other.error }
    }
}

/// Errors as fractions of the integral of |f|: the one aimed at, and the largest that is still an answer.
const TARGET: f64 = 1e-10;
const ACCEPTED: f64 = 2e-7;
const NEGLIGIBLE: f64 = 1e-13;
const SCAN: [f64; 13] = [-16.0, -10.0, -6.0, -3.5, -2.0, -1.0, 0.0, 1.0, 2.0, 3.5, 6.0, 10.0, 16.0];

/// The integral of `f`, with `breaks` at known kinks and jumps. `None` where it diverges or cannot be trusted.
pub fn integrate(mut f: impl FnMut(f64) -> f64, from: f64, to: f64, breaks: &[f64]) -> Option<Estimate> {
    match from.partial_cmp(&to)? {
        std::cmp::Ordering::Less => integrate_upwards(&mut f, from, to, breaks),
        std::cmp::Ordering::Equal => Some(Estimate::default()),
        std::cmp::Ordering::Greater => {
            integrate_upwards(&mut f, to, from, breaks).map(|total| Estimate { value: -total.value, ..total })
        }
    }
}

fn integrate_upwards(f: &mut dyn FnMut(f64) -> f64, from: f64, to: f64, breaks: &[f64]) -> Option<Estimate> {
    let mut ends: Vec<f64> = breaks.iter().copied().filter(|&at| from < at && at < to).chain([from, to]).collect();
    ends.sort_by(f64::total_cmp);
    ends.dedup_by(|a, b| a.is_finite() && b.is_finite() && (*a - *b).abs() <= 1e-14 * a.abs());
    let fine = |per_unit: i32| (-16 * per_unit..=16 * per_unit).map(move |k| f64::from(k) / f64::from(per_unit));
    // A finer scan is needed only while nothing at all has been seen.
    for per_unit in [0, 4, 64] {
        let (mut total, mut magnitude) = (Estimate::default(), 0.0);
        for range in ends.windows(2) {
            let mut piece = Piece { f, stretch: Stretch::new(range[0], range[1]), tails: [None; 2] };
            let scan = if per_unit == 0 { piece.scan(SCAN.into_iter()) } else { piece.scan(fine(per_unit)) };
            if scan.iter().any(|point| point.1 > 0.0) {
                let (part, size) = piece.integrate(&scan)?;
                (total, magnitude) = (total + part, magnitude + size);
            } else if scan.iter().filter(|point| point.1.is_nan()).count() * 2 > scan.len() {
                return None;
            }
        }
        if magnitude > 0.0 {
            return (magnitude.is_finite() && total.error <= ACCEPTED * magnitude).then_some(total);
        }
    }
    (from.is_finite() && to.is_finite()).then(Estimate::default)
}

/// The exponential decay that continues the stretched integrand where floating point cannot follow it.
#[derive(Clone, Copy)]
struct Tail {
    start: f64,
    value: f64,
    rate: f64,
    error: f64,
}

struct Piece<'a> {
    f: &'a mut dyn FnMut(f64) -> f64,
    stretch: Stretch,
    tails: [Option<Tail>; 2],
}

const SIDES: [f64; 2] = [-1.0, 1.0];

impl Piece<'_> {
    fn at(&mut self, u: f64) -> f64 {
        for (tail, side) in self.tails.iter().zip(SIDES) {
            if let Some(tail) = tail.filter(|tail| side * (u - tail.start) > 0.0) {
                return tail.value * (-tail.rate * (u - tail.start).abs()).exp();
            }
        }
        let x = self.stretch.point(u);
        if self.stretch.contains(x) { (self.f)(x) * self.stretch.slope_at(x) } else { 0.0 }
    }

    fn scan(&mut self, grid: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
        grid.map(|u| (u, self.at(u).abs())).collect()
    }

    /// The centre, width and height of the highest peak seen.
    fn peak(&mut self, scan: &[(f64, f64)]) -> Option<(f64, f64, f64)> {
        let best = (0..scan.len()).filter(|&k| scan[k].1 > 0.0).max_by(|&a, &b| scan[a].1.total_cmp(&scan[b].1))?;
        let mut top = scan[best];
        let mut sides = [best.wrapping_sub(1), best + 1].map(|k| scan.get(k).copied());
        for (end, side) in sides.iter_mut().zip(SIDES) {
            end.get_or_insert((side * 60.0, 0.0));
        }
        let mut sides = [sides[0]?, sides[1]?];
        for _ in 0..60 {
            if sides.iter().all(|side| side.1 > 0.1 * top.1) {
                break;
            }
            let wider = usize::from(sides[1].0 - top.0 > top.0 - sides[0].0);
            let u = top.0.midpoint(sides[wider].0);
            let probe = (u, self.at(u).abs());
            if probe.1 > top.1 {
                sides[1 - wider] = std::mem::replace(&mut top, probe);
            } else {
                sides[wider] = probe;
            }
        }
        top.1.is_finite().then_some((top.0, (sides[1].0 - sides[0].0).clamp(1e-12, 4.0), top.1))
    }

    /// Fits the decay at the farthest point that can be evaluated. `None` if there is no decay.
    fn fit_tail(&mut self, side: usize, centre: f64, height: f64) -> Option<()> {
        let reach = self.stretch.reach(side);
        for distance in [240.0, 120.0, 60.0, 30.0].map(|distance: f64| distance.min(reach)) {
            // Rounding moves each point, so it is located again.
            let points = [0.0, 1.0, 2.0].map(|back| {
                let u = self.stretch.position(self.stretch.point(SIDES[side] * (distance - back)));
                (u, self.at(u))
            });
            if points.iter().all(|point| point.1.is_normal()) {
                let rate = |k: usize| (points[k + 1].1 / points[k].1).ln() / (points[k].0 - points[k + 1].0).abs();
                let (start, value) = points[0];
                let error = (value * (rate(0) - rate(1)) / rate(0).powi(3)).abs() * (1.0 + rate(0));
                self.tails[side] = match rate(0) > 1e-4 && error.is_finite() {
                    true => Some(Tail { start, value, rate: rate(0), error }),
                    // Beside a peak that lies further out, the integrand is not negligible but growing.
                    false if value.abs() < 1e-10 * height && SIDES[side] * centre < distance => {
                        Some(Tail { start, value: 0.0, rate: 1.0, error: 0.0 })
                    }
                    false => return None,
                };
                break;
            }
        }
        Some(())
    }

    /// The integral, and that of the absolute value.
    fn integrate(&mut self, scan: &[(f64, f64)]) -> Option<(Estimate, f64)> {
        const STEP: f64 = 0.5;
        let (centre, width, height) = self.peak(scan)?;
        let node = |piece: &mut Self, t: f64| piece.at(centre + width * t.sinh()) * width * t.cosh();
        let middle = node(self, 0.0);
        let (mut sum, mut magnitude) = (middle, middle.abs());
        // On each side: where the nodes end, and where the last one that matters lies.
        let (mut ends, mut core) = ([0.0; 2], [0.0; 2]);
        for (side, sign) in SIDES.into_iter().enumerate() {
            let seen = scan.iter().filter(|point| point.1 > NEGLIGIBLE * height && point.1.is_finite());
            let farthest_seen = seen.map(|point| sign * point.0).fold(f64::MIN, f64::max);
            let (mut is_tail_fitted, mut previous) = (false, middle.abs());
            loop {
                ends[side] += sign * STEP;
                let distance = sign * (centre + width * ends[side].sinh());
                if !is_tail_fitted && distance > self.stretch.reach(side).min(30.0) {
                    is_tail_fitted = true;
                    self.fit_tail(side, centre, height)?;
                }
                let term = node(self, ends[side]);
                if term.is_finite() {
                    (sum, magnitude) = (sum + term, magnitude + term.abs());
                }
                if term.abs() > 1e-9 * magnitude && term.is_finite() {
                    core[side] = ends[side];
                }
                let is_spent = term.abs() <= NEGLIGIBLE * magnitude || term.is_nan();
                if ends[side].abs() > 50.0 || term.is_infinite() && previous > NEGLIGIBLE * magnitude {
                    return None;
                } else if is_spent && distance > farthest_seen && (term == 0.0 || previous < 1e-5 * magnitude) {
                    break;
                }
                previous = if term.is_nan() { 0.0 } else { term.abs() };
            }
        }
        // Overflow in a far tail gives NaN. It counts as zero only beyond a point where the integrand has died away.
        let mut faded = [f64::NEG_INFINITY, f64::INFINITY];
        let mut undefined = [f64::NEG_INFINITY, f64::INFINITY];
        let floor = 1e-9 * magnitude;
        let mut guarded = |t: f64| {
            let (term, side) = (node(self, t), usize::from(t > 0.0));
            let nearest = if term.is_finite() { &mut faded[side] } else { &mut undefined[side] };
            // Beside a singularity the nodes are so close that a small term says nothing of the integrand.
            let has_faded = term.abs() <= floor * (width * t.cosh()).min(1.0) && t.abs() > core[side].abs();
            if t.abs() < nearest.abs() && (!term.is_finite() || has_faded) {
                *nearest = t;
            }
            if term.is_finite() { term } else { 0.0 }
        };
        let (mut step, mut value, mut change) = (STEP, sum * STEP, f64::INFINITY);
        let mut found = None;
        while found.is_none() && step > 0.02 {
            for k in 0..((ends[1] - ends[0]) / step).round() as u32 {
                let term = guarded(ends[0] + (f64::from(k) + 0.5) * step);
                (sum, magnitude) = (sum + term, magnitude + term.abs());
            }
            step /= 2.0;
            let earlier = std::mem::replace(&mut change, (sum * step - value).abs());
            value = sum * step;
            // The digits double at each level, so a sharp fall means that the error is far below the last change.
            let is_doubling = change < 3e-8 * magnitude * step && change < 1e-3 * earlier;
            if step < 0.2 && (is_doubling || change < TARGET * magnitude * step) {
                found = Some(Estimate { value, error: change });
            }
        }
        let magnitude = magnitude * step;
        let mut total = found.unwrap_or_else(|| kronrod::adaptive(&mut guarded, ends, TARGET * magnitude));
        total.error += self.tails.iter().flatten().map(|tail| tail.error).sum::<f64>();
        (0..2).all(|side| faded[side].abs() <= undefined[side].abs()).then_some((total, magnitude))
    }
}
