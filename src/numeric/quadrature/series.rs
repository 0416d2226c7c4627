//! Sums over the whole numbers.

use super::{Estimate, integrate};

const MOST_TERMS: usize = 1 << 17;
/// A finite sum up to this long is simply added up.
const SHORT: f64 = 4096.0;

/// The sum of `f` at `from`, `from + 1`, ..., `to`. `None` where it diverges or cannot be trusted.
pub fn sum_series(mut f: impl FnMut(f64) -> f64, from: f64, to: f64) -> Option<Estimate> {
    let total = if from.is_nan() || to.is_nan() {
        None
    } else if to < from {
        Some(Estimate::default())
    } else if from.is_finite() {
        sum_upwards(&mut |k| f(from + k), (to - from + 1e-9).floor())
    } else if to.is_finite() {
        sum_upwards(&mut |k| f(to - k), f64::INFINITY)
    } else {
        sum_upwards(&mut |k| f(k) + f(-1.0 - k), f64::INFINITY)
    };
    total.filter(|total| total.value.is_finite())
}

fn sum_upwards(f: &mut dyn FnMut(f64) -> f64, last: f64) -> Option<Estimate> {
    let (mut terms, mut sum, mut magnitude) = (Vec::new(), 0.0, 0.0);
    let mut earlier: Option<f64> = None;
    while terms.len() < MOST_TERMS {
        let index = terms.len() as f64;
        let term = if index > last { return Some(Estimate { value: sum, error: 1e-15 * magnitude }) } else { f(index) };
        if !term.is_finite() {
            // Overflow inside a term, long after the terms stopped mattering.
            let has_faded =
                terms.len() > 8 && terms.iter().rev().take(4).all(|term: &f64| term.abs() < 1e-13 * magnitude);
            return (has_faded && term.is_nan()).then_some(Estimate { value: sum, error: 1e-12 * magnitude });
        }
        terms.push(term);
        (sum, magnitude) = (sum + term, magnitude + term.abs());
        let count = terms.len();
        if count == SHORT as usize && magnitude == 0.0 && (1..200).all(|k| f((SHORT * 1.02f64.powi(k)).round()) == 0.0)
        {
            return Some(Estimate::default());
        }
        if last < SHORT || count % 8 != 0 || magnitude == 0.0 {
            continue;
        }
        let floor = 1e-14 * magnitude;
        if terms[count - 6..].iter().all(|term| term.abs() * index < floor) && stays_below(f, index, last, floor) {
            return Some(Estimate { value: sum, error: 10.0 * floor });
        }
        let is_slow = terms[count - 1].abs() > 0.1 * terms[count - 8].abs();
        if count >= 64 && count.is_power_of_two() && is_slow {
            let accelerated = remainder(f, &terms, last).map(|rest| Estimate { value: sum + rest.value, ..rest });
            if let (Some(now), Some(before)) = (accelerated, earlier)
                && (now.value - before).abs() < 1e-9 * magnitude.max(now.value.abs())
            {
                return Some(Estimate { value: now.value, error: now.error + (now.value - before).abs() });
            } else if accelerated.is_none() && count >= SHORT as usize && last > MOST_TERMS as f64 {
                return None;
            }
            earlier = accelerated.map(|total| total.value);
        }
    }
    None
}

/// Looks ahead for a second hump.
fn stays_below(f: &mut dyn FnMut(f64) -> f64, index: f64, last: f64, floor: f64) -> bool {
    let ahead = (1..=14).map(|k| (index * 1.4f64.powi(k)).round()).take_while(|&at| at <= last);
    !ahead.map(f).any(|term| term.is_finite() && term.abs() > floor)
}

/// What follows the terms so far: by Euler's transform if they alternate, else by the Euler–Maclaurin formula.
fn remainder(f: &mut dyn FnMut(f64) -> f64, terms: &[f64], last: f64) -> Option<Estimate> {
    let next = terms.len() as f64;
    let recent = &terms[terms.len() - 8..];
    if recent.windows(2).all(|pair| pair[0] * pair[1] < 0.0) {
        let vanishes = f(next * 1024.0).abs() < 0.5 * recent[7].abs();
        let mut partial = [0.0; 12];
        (1..12).for_each(|k| partial[k] = partial[k - 1] + f(next + (k - 1) as f64));
        (1..12).rev().for_each(|count| (0..count).for_each(|k| partial[k] = partial[k].midpoint(partial[k + 1])));
        return (vanishes && last.is_infinite()).then_some(Estimate { value: partial[0], error: 0.0 });
    }
    let mut correction = |edge: f64| {
        let [a, b, c, d] = [-1.5, -0.5, 0.5, 1.5].map(|offset| f(edge + offset));
        (c - b) / 24.0 - 17.0 * (d - 3.0 * c + 3.0 * b - a) / 5760.0
    };
    let ends = correction(next - 0.5) - if last.is_finite() { correction(last + 0.5) } else { 0.0 };
    let integral = integrate(f, next - 0.5, last + 0.5, &[])?;
    Some(Estimate { value: integral.value + ends, ..integral }).filter(|rest| rest.value.is_finite())
}
