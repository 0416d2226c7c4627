//! Special functions of real arguments. Outside its domain each is NaN.

use std::f64::consts::{E, PI};

/// B₂ₖ/(2k)! for k = 1, 2, ...
const BERNOULLI_OVER_FACTORIAL: [f64; 8] = [
    1.0 / 12.0,
    -1.0 / 720.0,
    1.0 / 30240.0,
    -1.0 / 1209600.0,
    1.0 / 47900160.0,
    -691.0 / 1307674368000.0,
    1.0 / 74724249600.0,
    -3617.0 / 10670622842880000.0,
];
/// Derivatives past this order overflow or lose every digit.
const HIGHEST_ORDER: u32 = 100;

fn is_pole(z: f64) -> bool {
    z <= 0.0 && z.fract() == 0.0
}

fn is_probability(p: f64) -> bool {
    (0.0..=1.0).contains(&p)
}

fn is_shape(a: f64) -> bool {
    a > 0.0 && a.is_finite()
}

fn only_if(in_domain: bool, value: impl FnOnce() -> f64) -> f64 {
    if in_domain { value() } else { f64::NAN }
}

/// log |Γ(z)|, which is infinite at a pole.
pub fn ln_gamma(z: f64) -> f64 {
    if is_pole(z) { f64::INFINITY } else { xsf::gammaln(z) }
}

pub fn gamma(z: f64) -> f64 {
    only_if(!is_pole(z), || xsf::gamma(z))
}

/// The k-th derivative of the digamma function.
pub fn polygamma(order: u32, z: f64) -> f64 {
    only_if(!is_pole(z) && z > -1e6 && order <= HIGHEST_ORDER, || match order {
        0 => xsf::digamma(z),
        _ if z == f64::INFINITY => 0.0,
        1 => xsf::trigamma(z),
        _ => xsf::polygamma(order, z),
    })
}

pub fn erf(z: f64) -> f64 {
    xsf::erf(z)
}

pub fn erfc(z: f64) -> f64 {
    xsf::erfc(z)
}

pub fn normal_cdf(z: f64) -> f64 {
    xsf::ndtr(z)
}

/// log Φ(z), far into the tail where Φ itself underflows.
pub fn ln_normal_cdf(z: f64) -> f64 {
    xsf::log_ndtr(z)
}

pub fn normal_quantile(p: f64) -> f64 {
    only_if(is_probability(p), || xsf::ndtri(p))
}

/// The k-th derivative of Riemann's zeta function; for k > 0, at s > 0 only.
pub fn zeta_derivative(order: u32, s: f64) -> f64 {
    if order == 0 || s.is_nan() {
        return xsf::riemann_zeta(s);
    }
    only_if(s > 0.0 && s != 1.0 && order <= HIGHEST_ORDER, || zeta_taylor_coefficient(order as usize, s.min(2000.0)))
        * gamma(f64::from(order) + 1.0)
}

/// Euler–Maclaurin summation, carried out on power series in the distance from s.
fn zeta_taylor_coefficient(order: usize, s: f64) -> f64 {
    const CUT: f64 = 16.0;
    let power_coefficient = |base: f64, k: usize| (1..=k).fold(base.powf(-s), |term, j| term * -base.ln() / j as f64);
    // ζ(s) = Σ_{m < N} m^(-s) + N^(-s) tail(s).
    let mut tail: Vec<f64> = (0..=order).map(|k| -CUT / (1.0 - s).powi(k as i32 + 1)).collect();
    tail[0] += 0.5;
    let mut rising = vec![0.0; order + 1];
    rising[0] = 1.0;
    for j in 0..2 * BERNOULLI_OVER_FACTORIAL.len() {
        for k in (0..=order).rev() {
            rising[k] = (rising[k] * (s + j as f64) + if k > 0 { rising[k - 1] } else { 0.0 }) / CUT;
        }
        if j % 2 == 0 {
            tail.iter_mut().zip(&rising).for_each(|(sum, term)| *sum += BERNOULLI_OVER_FACTORIAL[j / 2] * term);
        }
    }
    let head: f64 = (2..CUT as u32).map(|base| power_coefficient(f64::from(base), order)).sum();
    head + (0..=order).map(|k| tail[k] * power_coefficient(CUT, order - k)).sum::<f64>()
}

/// The regularised lower incomplete gamma function.
pub fn gamma_p(a: f64, z: f64) -> f64 {
    if a == 0.0 && z > 0.0 { 1.0 } else { only_if(is_shape(a) && z >= 0.0, || xsf::gammainc(a, z)) }
}

/// The regularised upper incomplete gamma function.
pub fn gamma_q(a: f64, z: f64) -> f64 {
    if a == 0.0 && z > 0.0 { 0.0 } else { only_if(is_shape(a) && z >= 0.0, || xsf::gammaincc(a, z)) }
}

pub fn gamma_p_inverse(a: f64, p: f64) -> f64 {
    only_if(is_shape(a) && is_probability(p), || xsf::gammaincinv(a, p))
}

/// The regularised incomplete beta function.
pub fn beta_i(a: f64, b: f64, z: f64) -> f64 {
    match 0.0 < z && z < 1.0 {
        true if a == 0.0 && is_shape(b) => 1.0,
        true if b == 0.0 && is_shape(a) => 0.0,
        _ => only_if(is_shape(a) && is_shape(b) && is_probability(z), || xsf::betainc(a, b, z)),
    }
}

pub fn beta_i_inverse(a: f64, b: f64, p: f64) -> f64 {
    only_if(is_shape(a) && is_shape(b) && is_probability(p), || xsf::betaincinv(a, b, p))
}

/// log |B(a, b)|, without the cancellation of three log-gammas when an argument is large.
pub fn ln_beta(a: f64, b: f64) -> f64 {
    const LARGE: f64 = 12.0;
    // log Γ(z) less (z − ½) log z − z + log √(2π), by Stirling's series.
    let rest = |z: f64| {
        let terms = [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0, -691.0 / 360_360.0];
        terms.iter().rev().fold(0.0, |sum, term| term + sum / (z * z)) / z
    };
    let (small, large, sum) = (a.min(b), a.max(b), a + b);
    if small <= 0.0 || large < LARGE || !sum.is_finite() {
        return ln_gamma(a) + ln_gamma(b) - ln_gamma(sum);
    }
    let of_large = (large - 0.5) * (-small / sum).ln_1p() + rest(large) - rest(sum);
    match small < LARGE {
        true => of_large + ln_gamma(small) + small - small * sum.ln(),
        false => of_large + rest(small) + small * (small / sum).ln() + (2.0 * PI / small).ln() / 2.0,
    }
}

/// Bessel's I over exp |z|, which does not overflow.
pub fn scaled_bessel_i(order: f64, z: f64) -> f64 {
    only_if(order.abs() < 1e6 && !z.is_nan(), || match order {
        0.0 => xsf::bessel_i0e(z),
        1.0 => xsf::bessel_i1e(z),
        2.0 if z.abs() > 4.0 => xsf::bessel_i0e(z) - 2.0 / z * xsf::bessel_i1e(z),
        _ => xsf::bessel_ie(order, z),
    })
}

/// The modified Bessel function of the first kind.
pub fn bessel_i(order: f64, z: f64) -> f64 {
    only_if(order.abs() < 1e6 && !z.is_nan(), || match order {
        0.0 => xsf::bessel_i0(z),
        1.0 => xsf::bessel_i1(z),
        _ => xsf::bessel_i(order, z),
    })
}

/// The solution of w e^w = z on one of the real branches, 0 and −1.
pub fn lambert_w(z: f64, branch: i32) -> f64 {
    let above_branch_point = E.mul_add(z, 1.0);
    if !(above_branch_point > -1e-15 && (branch == 0 || branch == -1 && z < 0.0)) {
        return f64::NAN;
    }
    if z == 0.0 || z == f64::INFINITY {
        return z;
    }
    let root = (2.0 * above_branch_point.max(0.0)).sqrt() * if branch == 0 { 1.0 } else { -1.0 };
    let near_branch_point = -1.0 + root * (1.0 + root * (-1.0 / 3.0 + root * (11.0 / 72.0 - root * 43.0 / 540.0)));
    let mut w = match branch {
        _ if root.abs() < 1e-3 => return near_branch_point,
        _ if z < -0.25 => near_branch_point,
        0 => z.ln_1p(),
        _ => (-z).ln() - (-(-z).ln()).ln(),
    };
    // Newton's method on w + log(w/z) = 0, which cannot overflow.
    for _ in 0..12 {
        let log_ratio = if w.abs() < 100.0 { (w / z).ln() } else { w.abs().ln() - z.abs().ln() };
        w -= w * (w + log_ratio) / (w + 1.0);
    }
    w
}

/// Γ(a + 1)/(Γ(b + 1) Γ(a − b + 1)) and its limits: zero for a whole b below 0, or above a whole a ≥ 0.
pub fn binomial(a: f64, b: f64) -> f64 {
    if !(a.is_finite() && b.is_finite()) {
        f64::NAN
    } else if b.fract() != 0.0 {
        if is_pole(a - b + 1.0) { 0.0 } else { xsf::binom(a, b) }
    } else if b < 0.0 || (a.fract() == 0.0 && a >= 0.0 && b > a) {
        0.0
    } else if b == 0.0 {
        1.0
    } else if a < 0.0 {
        (PI * (b % 2.0)).cos() * binomial(b - a - 1.0, b)
    } else if a.fract() == 0.0 && b.min(a - b) <= 60.0 {
        (1..=b.min(a - b) as u32).map(f64::from).fold(1.0, |value, k| (value * (a - k + 1.0) / k).round())
    } else {
        xsf::binom(a, b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_match_high_precision_references() {
        let cases = [
            (zeta_derivative(1, 2.0), -0.937_548_254_315_843_8),
            (zeta_derivative(2, 2.0), 1.989_280_234_298_901),
            (zeta_derivative(1, 3.0), -0.198_126_242_885_636_85),
            (lambert_w(1.0, 0), 0.567_143_290_409_783_8),
            (lambert_w(-0.1, -1), -3.577_152_063_957_297),
            (lambert_w(-0.3, 0), -0.489_402_227_180_214_9),
            (lambert_w(700.0 * 700f64.exp(), 0), 700.0),
            (polygamma(1, 1.0), PI * PI / 6.0),
            (polygamma(2, 1.0), -2.404_113_806_319_188_5),
            (ln_beta(3.0, 1e9), 2f64.ln() - (1e9f64 * (1e9 + 1.0) * (1e9 + 2.0)).ln()),
            (ln_beta(13.0, 14.0), -(13.0 * binomial(26.0, 13.0)).ln()),
            (binomial(52.0, 5.0), 2_598_960.0),
            (binomial(-3.0, 3.0), -10.0),
            (binomial(0.5, 2.0), -0.125),
            (binomial(-0.5, 0.0), 1.0),
            (gamma_p(2.5, gamma_p_inverse(2.5, 0.3)), 0.3),
            (beta_i(2.5, 0.7, beta_i_inverse(2.5, 0.7, 0.3)), 0.3),
        ];
        for (index, (found, expected)) in cases.into_iter().enumerate() {
            assert!((found / expected - 1.0).abs() < 1e-12, "case {index}: {found} is not {expected}");
        }
        assert_eq!([binomial(3.0, 4.0), binomial(3.0, -1.0)], [0.0, 0.0]);
    }

    #[test]
    fn extreme_arguments_return_and_nan_stays_nan() {
        let extremes = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -1.0, -2.5, 0.5, 1e-310, 3e9, 1e300, -1e300];
        for a in extremes {
            let unary = [ln_gamma(a), gamma(a), erf(a), erfc(a), normal_cdf(a), normal_quantile(a), lambert_w(a, 0)];
            let ordered = (0..4).flat_map(|order| [polygamma(order, a), zeta_derivative(order, a)]);
            assert!(unary.into_iter().chain(ordered).filter(|value| !value.is_nan()).count() == 0 || !a.is_nan());
            for b in extremes {
                let binary = [gamma_p(a, b), gamma_q(a, b), gamma_p_inverse(a, b), bessel_i(a, b), binomial(a, b)];
                let ternary = [beta_i(a, b, 0.3), beta_i_inverse(a, b, 0.3), ln_beta(a, b)];
                assert!(binary.iter().chain(&ternary).all(|value| value.is_nan()) || !(a.is_nan() || b.is_nan()));
            }
        }
    }
}
