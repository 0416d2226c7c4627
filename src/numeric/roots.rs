//! Roots of a function of one variable.

/// A root between two points where `f` has opposite signs, to rounding error (Chandrupatla's method).
/// An infinite value counts by its sign; NaN gives `None`.
pub fn find_root(f: impl FnMut(f64) -> f64, from: f64, to: f64) -> Option<f64> {
    find_root_within(f, from, to, 0.0)
}

/// As `find_root`, but stops as soon as |f| is at most `tolerance`.
pub fn find_root_within(mut f: impl FnMut(f64) -> f64, from: f64, to: f64, tolerance: f64) -> Option<f64> {
    let (mut newest, mut opposite) = ((from, f(from)), (to, f(to)));
    let mut fraction = newest.1 / (newest.1 - opposite.1);
    for _ in 0..2200 {
        if newest.1.is_nan() || opposite.1.is_nan() {
            return None;
        }
        let best = if newest.1.abs() < opposite.1.abs() { newest } else { opposite };
        let least = (2.0 * f64::EPSILON * best.0.abs() + f64::MIN_POSITIVE) / (opposite.0 - newest.0).abs();
        if best.1.abs() <= tolerance {
            return Some(best.0);
        } else if (newest.1 > 0.0) == (opposite.1 > 0.0) || least.is_nan() {
            return None;
        } else if least >= 0.5 {
            return Some(best.0);
        }
        fraction = if fraction > 0.0 && fraction < 1.0 { fraction.clamp(least, 1.0 - least) } else { 0.5 };
        let at = newest.0 + fraction * (opposite.0 - newest.0);
        let mut dropped = std::mem::replace(&mut newest, (at, f(at)));
        if (newest.1 > 0.0) != (dropped.1 > 0.0) {
            std::mem::swap(&mut dropped, &mut opposite);
        }
        fraction = inverse_quadratic(newest, opposite, dropped).unwrap_or(0.5);
    }
    None
}

/// The next point as a fraction of the bracket, where the inverse parabola is monotone.
fn inverse_quadratic((a, fa): (f64, f64), (b, fb): (f64, f64), (c, fc): (f64, f64)) -> Option<f64> {
    let (position, height) = ((a - b) / (c - b), (fa - fb) / (fc - fb));
    (height * height < position && (1.0 - height).powi(2) < 1.0 - position)
        .then(|| fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_smooth_roots_and_jumps_and_refuses_no_bracket() {
        assert!((find_root(|x| x * x - 2.0, 0.0, 9.0).unwrap() - 2f64.sqrt()).abs() < 1e-14);
        assert!((find_root(|x| (x - 0.3).signum(), 1.0, 0.0).unwrap() - 0.3).abs() < 1e-14);
        assert!((find_root(f64::ln, 0.0, 1e9).unwrap() - 1.0).abs() < 1e-14);
        assert_eq!(find_root(|x| x * x + 1.0, -1.0, 2.0), None);
    }
}
