//! Branch-free exp, log and erfc that the compiler vectorises. They use no fused operations, so that every
//! instruction set gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

const LN_2_HIGH: f64 = 6.931_471_803_691_238e-1;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this leaves a number's nearest integer in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

#[inline(always)]
pub fn weigh(a: f64, b: f64) -> f64 {
    if (a == 0.0) | (b == 0.0) { 0.0 } else { a * b }
}

#[inline(always)]
pub fn suits_exp(x: f64) -> bool {
    x.abs() < 700.0
}

#[inline(always)]
#[expect(clippy::manual_range_contains, reason = "a short circuit would be a branch")]
pub fn suits_log(x: f64) -> bool {
    (x >= f64::MIN_POSITIVE) & (x <= f64::MAX)
}

#[inline(always)]
pub fn suits_log_one_plus(x: f64) -> bool {
    suits_log(1.0 + x)
}

/// A power of two s and a small p with exp(x) = s (1 + p).
#[inline(always)]
fn split_exp(x: f64) -> (f64, f64) {
    let shifted = x * LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let r = (x - power * LN_2_HIGH) - power * LN_2_LOW;
    let square = r * r;
    let fourth = square * square;
    let low = (1.0 / 2.0 + r * (1.0 / 6.0)) + square * (1.0 / 24.0 + r * (1.0 / 120.0));
    let middle = (1.0 / 720.0 + r * (1.0 / 5040.0)) + square * (1.0 / 40320.0 + r * (1.0 / 362_880.0));
    let high =
        (1.0 / 3_628_800.0 + r * (1.0 / 39_916_800.0)) + square * (1.0 / 479_001_600.0 + r * (1.0 / 6_227_020_800.0));
    (f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52), r + square * (low + fourth * (middle + fourth * high)))
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (scale, rest) = split_exp(x);
    scale + scale * rest
}

#[inline(always)]
pub fn exp_minus_one(x: f64) -> f64 {
    let (scale, rest) = split_exp(x);
    (scale - 1.0) + scale * rest
}

/// With x = 2ᵏ m and s = (m − 1)/(m + 1), log x = k log 2 + 2 atanh s.
#[inline(always)]
pub fn log(x: f64) -> f64 {
    let bits = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let power = f64::from_bits(ROUNDER.to_bits() | bits >> 52) - (ROUNDER + 1023.0);
    let excess = f64::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    let s = excess / (2.0 + excess);
    let z = s * s;
    let w = z * z;
    let odd = 2.0 / 3.0 + w * (2.0 / 7.0 + w * (2.0 / 11.0 + w * (2.0 / 15.0 + w * (2.0 / 19.0))));
    let even = 2.0 / 5.0 + w * (2.0 / 9.0 + w * (2.0 / 13.0 + w * (2.0 / 17.0 + w * (2.0 / 21.0))));
    power * LN_2_HIGH + ((excess - s * (excess - (z * odd + w * even))) + power * LN_2_LOW)
}

#[inline(always)]
pub fn log_one_plus(x: f64) -> f64 {
    let sum = 1.0 + x;
    log(sum) + (x - (sum - 1.0)) / sum
}

/// erfc x times exp x², for x ≥ 0.
#[inline(always)]
pub fn scaled_erfc(x: f64) -> f64 {
    /// Of the polynomial in t that meets 1 + 2x times the function at Chebyshev's points. Its error is below 1e-16.
    #[rustfmt::skip]
    const COEFFICIENTS: [f64; 24] = [
        1.2375126308378275, -0.14024059858554702, 0.003585415485479575, 0.08227673849014977,
        -0.10880393014246645, 0.09230432116025894, -0.05869339857631061, 0.028362277420377335,
        -0.00974657968596217, 0.001755625843431864, 0.000293714390578856, -0.00029015404203352704,
        5.164649341002877e-5, 2.2384138525656757e-5, -1.1437980374495534e-5, -9.733875167494144e-7,
        1.7419011945194367e-6, -5.7410760730139065e-8, -2.4851108650210706e-7, 2.3398534313040832e-8,
        3.1953986120578196e-8, -3.79818979773618e-9, -2.618520156503147e-9, 3.205262337928867e-10,
    ];
    let t = 1.0 - 7.5 / (x + 3.75);
    let (square, mut sum) = (t * t, 0.0);
    for [even, odd] in COEFFICIENTS.as_chunks::<2>().0.iter().rev() {
        sum = sum * square + (even + odd * t);
    }
    sum / (1.0 + 2.0 * x)
}
