use super::*;
use crate::numeric::special::ln_gamma;
use std::f64::consts::{LN_2, PI};

const INF: f64 = f64::INFINITY;
type Integrand = fn(f64) -> f64;
type Case = (Integrand, f64, f64, f64);

fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    (-0.5 * ((x - mean) / sd).powi(2)).exp() / (sd * (2.0 * PI).sqrt())
}

fn poisson(x: f64, mean: f64) -> f64 {
    (x * mean.ln() - mean - ln_gamma(x + 1.0)).exp()
}

fn assert_close(index: usize, found: Option<Estimate>, expected: f64) {
    let is_close = found.is_some_and(|found| (found.value - expected).abs() < 2e-8 * expected.abs().max(1.0));
    assert!(is_close, "case {index}: {found:?} is not {expected}");
}

#[test]
fn typical_densities_take_few_evaluations() {
    let cases: [Case; 7] = [
        (|x| normal(x, 0.7, 1.3), -INF, INF, 1.0),
        (|x| x * normal(x, 0.0, 1.0), -INF, INF, 0.0),
        (|x| x * x * (-x).exp(), 0.0, INF, 2.0),
        (|x| 1.0 / (1.0 + x * x), -INF, INF, PI),
        (|x| 6.0 * x * (1.0 - x), 0.0, 1.0, 1.0),
        (|x| 24.0 / x.powi(4), 2.0, INF, 1.0),
        (|x| x.exp() / (1.0 + x.exp()).powi(2), -INF, INF, 1.0),
    ];
    for (index, (f, from, to, expected)) in cases.into_iter().enumerate() {
        let mut count = 0;
        let counted = |x| {
            count += 1;
            f(x)
        };
        assert_close(index, integrate(counted, from, to, &[]), expected);
        assert!(count < 250, "case {index} took {count} evaluations");
    }
}

#[test]
fn hard_integrals_are_right() {
    let cases: [Case; 15] = [
        (|x| normal(x, 1000.0, 1.0), -INF, INF, 1.0),
        (|x| normal(x, 5.0, 0.01), 0.0, INF, 1.0),
        (|x| normal(x, 0.0, 1e-6), -INF, INF, 1.0),
        (|x| normal(x, 0.0, 1.0) + normal(x, 20.0, 1.0), -INF, INF, 2.0),
        (|x| 1e-9 * (-1e-9 * x).exp(), 0.0, INF, 1.0),
        (|x| 1.0 / (x * (1.0 - x)).sqrt(), 0.0, 1.0, PI),
        (|x| (1.0 - x).powf(-0.9), 0.0, 1.0, 10.0),
        (|x| x.powf(-0.99), 0.0, 1.0, 100.0),
        (|x| x.powf(-1.01), 1.0, INF, 100.0),
        (|x| x.powf(-1.2) * x.ln().powi(2), 1.0, INF, 250.0),
        (|x| (-(x - 0.3).abs()).exp(), -INF, INF, 2.0),
        (|x| if x < 2.7 { 1.0 } else { 0.0 }, 0.0, INF, 2.7),
        (|x| x.ln(), 1.0, 0.0, 1.0),
        (|x| (x - x.exp()).exp(), -INF, INF, 1.0),
        (|_| 0.0, 0.0, 1.0, 0.0),
    ];
    for (index, (f, from, to, expected)) in cases.into_iter().enumerate() {
        assert_close(index, integrate(f, from, to, &[]), expected);
    }
}

#[test]
fn divergent_and_undefined_integrals_are_declined() {
    let cases: [(Integrand, f64, f64); 11] = [
        (|x| (x - 0.4).ln() * normal(x, 0.4, 1.0), -INF, INF),
        (|x| (1.0 - x * x).powf(-3.7), -1.0, 1.0),
        (|x| 1.0 / x, 1.0, INF),
        (|x| 1.0 / x, 0.0, 1.0),
        (|x| 1.0 / (1.0 - x), 0.0, 1.0),
        (|x| x / (1.0 + x * x), -INF, INF),
        (|x| 1.0 / (x * x.ln()), 2.0, INF),
        (|x| x.exp(), 0.0, INF),
        (|x| x.sin(), 0.0, INF),
        (|x| (x - 0.4).powi(-2), 0.0, 1.0),
        (|x| (0.7 - x).ln(), 0.0, 1.0),
    ];
    for (index, (f, from, to)) in cases.into_iter().enumerate() {
        assert_eq!(integrate(f, from, to, &[]), None, "case {index}");
    }
}

#[test]
fn series_are_right_or_declined() {
    let cases: [Case; 9] = [
        (|x| poisson(x, 2.5), 0.0, INF, 1.0),
        (|x| poisson(x, 5000.0), 0.0, INF, 1.0),
        (|x| poisson(x, 1.0) + poisson(x, 200.0), 0.0, INF, 2.0),
        (|x| x.powi(-2), 1.0, INF, PI * PI / 6.0),
        (|x| x.powf(-1.1), 1.0, INF, 10.584_448_464_950_803),
        (|x| -(-1f64).powf(x) / x, 1.0, INF, LN_2),
        (|x| 1e-5 * (1.0 - 1e-5f64).powf(x), 0.0, INF, 1.0),
        (|x| 0.5f64.powf(x.abs()), -INF, INF, 3.0),
        (|x| x, 1.0, 1e6, 500_000_500_000.0),
    ];
    for (index, (f, from, to, expected)) in cases.into_iter().enumerate() {
        assert_close(index, sum_series(f, from, to), expected);
    }
    let divergent: [fn(f64) -> f64; 4] = [|x| 1.0 / x, |_| 1.0, |x| (-1f64).powf(x), |x| 1.5f64.powf(x)];
    assert_eq!(divergent.map(|f| sum_series(f, 1.0, INF)), [None; 4]);
}
