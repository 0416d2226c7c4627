//! Arithmetic on large fractions that cancels before it multiplies.
//!
//! `BigRational`'s own operators take a binary gcd of each result, which is quadratic even when one side is 1. It
//! compares and hashes by continued fractions, which recurse once for every few digits.

use dashu_int::UBig;
use dashu_int::ops::Gcd;
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// In lowest terms, so that its parts say whether it equals another.
#[derive(Debug)]
pub struct Fraction(pub BigRational);

impl Fraction {
    fn parts(&self) -> (&BigInt, &BigInt) {
        (self.0.numer(), self.0.denom())
    }
}

impl Deref for Fraction {
    type Target = BigRational;

    fn deref(&self) -> &BigRational {
        &self.0
    }
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Fraction {}

impl Hash for Fraction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}

pub fn compare(left: &BigRational, right: &BigRational) -> Ordering {
    (left.numer() * right.denom()).cmp(&(right.numer() * left.denom()))
}

/// Lehmer's algorithm. The two must not both be 0.
pub fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let [a, b] = [a, b].map(|whole| UBig::from_le_bytes(&whole.magnitude().to_bytes_le()));
    BigUint::from_bytes_le(&a.gcd(b).to_le_bytes()).into()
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
            assert_eq!(compare(left, right), left.cmp(right));
        }
    }
}
