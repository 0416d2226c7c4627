//! The log of a tail of the gamma distribution, also where the tail itself underflows.

use crate::numeric::special::{gamma_p, gamma_q, ln_gamma, polygamma};

/// Past this shape, the series take too many terms.
const LARGEST_SHAPE: f64 = 1e10;

/// The derivative of this order, at most 2, by the shape a of log `GammaQ(a, z)`, or else of log `GammaP(a, z)`.
pub fn ln_gamma_tail(order: usize, a: f64, z: f64, is_upper: bool) -> f64 {
    let plain = |is_upper: bool| if is_upper { gamma_q(a, z) } else { gamma_p(a, z) };
    let is_ordinary = a > 0.0 && a < LARGEST_SHAPE && z > 0.0 && z.is_finite();
    if order == 0 {
        return match plain(is_upper) {
            tail if tail > 0.999 => (-plain(!is_upper)).ln_1p(),
            tail if tail < 1e-290 && is_ordinary => by_series(a, z)[0],
            tail => tail.ln(),
        };
    } else if !is_ordinary {
        return if z == 0.0 || z == f64::INFINITY { 0.0 } else { f64::NAN };
    }
    let [log, slope, bend] = by_series(a, z);
    if is_upper == (z >= a + 1.0) {
        return [slope, bend][order - 1];
    }
    let odds = if log < -1e-3 { (-log).exp_m1().recip() } else { log.exp() / plain(is_upper) };
    if order == 1 { -odds * slope } else { -odds * (bend + slope * slope * (1.0 + odds)) }
}

/// The log of the upper tail if z ≥ a + 1, and otherwise of the lower, with its first two derivatives by a.
fn by_series(a: f64, z: f64) -> [f64; 3] {
    // The tail is zᵃ e⁻ᶻ/Γ(shape) times a factor, or over one, which is worked out with its two derivatives.
    let (shape, power, [value, first, second]) = if z < a + 1.0 {
        let (mut term, mut slope, mut bend, mut sums) = (1.0, 0.0, 0.0, [1.0, 0.0, 0.0]);
        for step in (1..).map(|n| (a + f64::from(n)).recip()) {
            (term, slope, bend) = (term * z * step, slope - step, bend + step * step);
            sums = [sums[0] + term, sums[1] + term * slope, sums[2] + term * (slope * slope + bend)];
            if term < 1e-18 {
                break;
            }
        }
        (a + 1.0, 1.0, sums)
    } else {
        let terms = (12.0 + 6.0 * a.sqrt() + 110.0 / z) as u32;
        let fraction = (1..terms).rev().map(f64::from).fold(
            [z + 2.0 * f64::from(terms) - 1.0 - a, -1.0, 0.0],
            |[value, first, second], n| {
                let inverse = value.recip();
                let ratio = n * (a - n) * inverse;
                let slope = (n - ratio * first) * inverse;
                [z + 2.0 * n - 1.0 - a + ratio, slope - 1.0, -(2.0 * slope * first + ratio * second) * inverse]
            },
        );
        (a, -1.0, fraction)
    };
    [
        a * z.ln() - z - ln_gamma(shape) + power * value.ln(),
        z.ln() - polygamma(0, shape) + power * first / value,
        power * (second / value - (first / value).powi(2)) - polygamma(1, shape),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agree_with_the_incomplete_gamma_function() {
        for a in [0.01, 0.3, 1.0, 2.5, 7.3, 19.9, 140.5, 2000.5] {
            for z in [-0.5, 0.0, 0.5, 3.0].map(|away| (a + 1.0) + away * f64::sqrt(a + 1.0)) {
                let expected = ln_gamma_tail(0, a, z, z >= a + 1.0);
                assert!((by_series(a, z)[0] - expected).abs() < 1e-14 * (10.0 + a), "{a}, {z}");
            }
        }
    }
}
