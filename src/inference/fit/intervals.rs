//! Profile-likelihood intervals: the values of a parameter that a likelihood-ratio test would not reject.

use super::chart::Hold;
use super::newton::{Shape, Summit};
use super::rough::profile;
use super::surface::Surface;
use crate::expr::Expr;
use crate::numeric::program::Values;
use crate::numeric::roots::find_root_within;
use crate::numeric::symmetric::{definite_solver, dot};

/// The 97.5% point of the standard normal distribution.
pub const NORMAL_POINT: f64 = 1.959_963_984_540_054;

const MANY_ROWS: usize = 20_000;
/// The most searches for one end of an interval.
const MOST_EVALUATIONS: usize = 80;

/// The 95% interval around the summit. An end that ℓ never falls to is the end of the parameter's range, and one that
/// was not found is NaN.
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
    let mut point: Values =
        summit.point.iter().zip(column).map(|(value, part)| value + side * NORMAL_POINT * part / error).collect();
    if surface.row_count() > MANY_ROWS {
        // With so many rows ℓ is nearly quadratic, and its value alone shows how nearly.
        let stretch = NORMAL_POINT / (2.0 * (summit.height.value - surface.height(&point).value)).sqrt();
        if (stretch - 1.0).abs() < 3e-3 {
            return Some(summit.point[parameter] + side * NORMAL_POINT * error * stretch);
        }
    }
    let others: Vec<usize> = (0..count).filter(|&at| at != parameter).collect();
    for round in 0..10 {
        let slope = Some(surface.slope(&point)).filter(|slope| slope.is_finite())?;
        let row = |i: usize| others.iter().map(|&j| slope.information[i * count + j]).collect::<Values>();
        let solve = definite_solver(&others.iter().flat_map(|&i| row(i)).collect::<Values>(), others.len())?;
        let gradient: Values = others.iter().map(|&at| slope.gradient[at]).collect();
        let (climb, drift) = (solve(&gradient), solve(&row(parameter)));
        let gain = dot(&climb, &gradient) / 2.0;
        let root = (2.0 * (summit.height.value - slope.height.value - gain)).sqrt();
        let rate = -(slope.gradient[parameter] - dot(&drift, &gradient)) / root;
        let shift =
            Some((NORMAL_POINT - root) / rate).filter(|shift| rate * side > 0.0 && shift.abs() < 2.0 * error)?;
        point[parameter] += shift;
        others.iter().enumerate().for_each(|(k, &at)| point[at] += climb[k] - drift[k] * shift);
        // The first correction measures how far ℓ is from quadratic, so what it leaves is its cube, not its square.
        if (shift / error).abs().max(gain.sqrt()) < if round == 0 { 5e-3 } else { 1e-4 } {
            return Some(point[parameter]);
        }
    }
    None
}

/// The profile, followed outwards from the summit.
struct Trail<'a> {
    surface: &'a Surface<'a>,
    summit: &'a Summit,
    parameter: usize,
    /// The last maximum found inside the interval, from which the next search starts.
    near: Values,
    /// The last value tried inside the interval.
    inside: f64,
    /// Whether the last search ended at a maximum or a limit.
    is_sure: bool,
    evaluations: usize,
}

impl Trail<'_> {
    /// How far the signed root of the likelihood-ratio statistic is past its critical value; NaN once patience is out.
    fn excess(&mut self, value: f64) -> f64 {
        self.evaluations += 1;
        if self.evaluations > MOST_EVALUATIONS {
            return f64::NAN;
        }
        let best = profile(self.surface, &vec![Hold::Free; self.near.len()], &self.near, self.parameter, value);
        // A search that runs up a spike has left the hill that the interval describes, so it must try nearer.
        let is_lost = matches!(best.shape, Shape::Unbounded(_));
        let excess = if is_lost {
            1.0
        } else {
            (2.0 * (self.summit.height.value - best.height.value)).max(0.0).sqrt() - NORMAL_POINT
        };
        self.is_sure = !is_lost && best.shape != Shape::Stalled && best.height.noise < 1e-4;
        if excess < 0.0 {
            self.inside = value;
            if best.is_isolated() {
                self.near = best.point;
            }
        }
        excess
    }
}

fn by_bracketing(surface: &Surface, summit: &Summit, parameter: usize, side: f64) -> f64 {
    let (count, estimate) = (summit.point.len(), summit.point[parameter]);
    let (charts, end) = (&surface.plan.charts, usize::from(side > 0.0));
    let limit = match [charts.domains[parameter].from(), charts.domains[parameter].to()][end].has_parameter() {
        true => side * f64::INFINITY,
        false => charts.space_ends.values(&surface.inputs(&summit.point))[2 * parameter + end],
    };
    let mut stride = match &summit.shape {
        Shape::Peak(covariance) => covariance[parameter * count + parameter].sqrt(),
        _ => 1e-2 * estimate.abs().max(f64::from(estimate == 0.0)),
    };
    let mut trail = Trail {
        surface,
        summit,
        parameter,
        near: summit.point.clone(),
        inside: estimate,
        is_sure: true,
        evaluations: 0,
    };
    let (mut last, mut gains) = (-NORMAL_POINT, [f64::INFINITY; 3]);
    for round in 0..40 {
        let inside = trail.inside;
        let next =
            if stride < (limit - inside).abs() { inside + side * stride } else { limit + (inside - limit) / 4.0 };
        let excess = trail.excess(next);
        if excess < 0.0 {
            // A profile that is levelling off, well short of the critical value, never reaches it.
            (gains, last) = ([gains[1], gains[2], (excess - last).abs()], excess);
            let is_levelling =
                gains.windows(2).all(|pair| pair[1] < 0.7 * pair[0] + 1e-6) && gains[2] < -excess / 100.0;
            if round > 5 && is_levelling || next == limit || round == 39 {
                return limit;
            }
            stride *= 2.0;
            continue;
        }
        let stop = trail.evaluations + 16;
        let root = find_root_within(
            |value| if trail.evaluations < stop { trail.excess(value) } else { f64::NAN },
            inside,
            next,
            1e-7,
        );
        match root {
            Some(root) if trail.is_sure && trail.excess(root).abs() < 1e-3 => return root,
            // The profile seemed to jump. It may be that a search started too far off, so go on in short steps.
            _ if trail.inside != inside || round < 3 => stride = (next - inside).abs() / 16.0,
            _ => break,
        }
    }
    // Where the data become impossible, the interval does end in a jump.
    let beyond = trail.inside + side * 1e-4 * (trail.inside - estimate).abs();
    trail.evaluations = 0;
    let may_end_abruptly = !surface.problem.likelihood().support.is_empty()
        || surface.problem.model.space.iter().flat_map(Expr::conjuncts).any(|condition| condition.symbols().len() > 1);
    if may_end_abruptly && trail.excess(beyond) == f64::INFINITY { trail.inside } else { f64::NAN }
}
