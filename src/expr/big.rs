//! Arithmetic on large fractions that cancels before it multiplies.
//!
//! `BigRational`'s own operators take a binary gcd of each result, which is quadratic even when one side is 1.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

/// A few steps of Euclid's algorithm first bring the larger number down to the size of the smaller.
pub fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (mut high, mut low) = (a.abs(), b.abs());
    for _ in 0..3 {
        if low.is_zero() {
            return high;
        }
        high %= &low;
        std::mem::swap(&mut high, &mut low);
    }
    high.gcd(&low)
}

pub fn sum(left: BigRational, right: BigRational) -> BigRational {
    let ((a, b), (c, d)) = (left.into_raw(), right.into_raw());
    let shared = gcd(&b, &d);
    let (b, top) = (&b / &shared, a * (&d / &shared) + c * (b / &shared));
    let cancelled = gcd(&top, &shared);
    BigRational::new_raw(top / &cancelled, b * (d / cancelled))
}

pub fn product(left: BigRational, right: BigRational) -> BigRational {
    let ((a, b), (c, d)) = (left.into_raw(), right.into_raw());
    let (first, second) = (gcd(&a, &d), gcd(&c, &b));
    BigRational::new_raw(a / &first * (c / &second), b / second * (d / first))
}

/// from × (from + 1) × … × to, in halves so that large numbers meet only each other.
pub fn product_of_range(from: i64, to: i64) -> BigInt {
    if to - from < 16 {
        return (from..=to).fold(1.into(), |product: BigInt, next| product * next);
    }
    let middle = from.midpoint(to);
    product_of_range(from, middle) * product_of_range(middle + 1, to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_those_of_the_library_in_lowest_terms() {
        let large = BigInt::from(6).pow(40);
        let wholes = [0.into(), 1.into(), (-4).into(), 35.into(), large.clone(), -&large * 7, large + 1];
        let fractions: Vec<_> = wholes
            .iter()
            .flat_map(|top| wholes[1..].iter().map(|bottom| BigRational::new(top.clone(), bottom.clone())))
            .collect();
        for (left, right) in fractions.iter().flat_map(|left| fractions.iter().map(move |right| (left, right))) {
            assert_eq!(sum(left.clone(), right.clone()).into_raw(), (left + right).into_raw());
            assert_eq!(product(left.clone(), right.clone()).into_raw(), (left * right).into_raw());
        }
    }
}
