//! Exact numbers: inline while they are small, `BigRational` beyond.

use super::big;
use num_bigint::BigInt;
use num_integer::{Integer, Roots};
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Rational(Size);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Size {
    /// In lowest terms, with a positive denominator and a numerator above `i64::MIN`.
    Small(i64, i64),
    Big(Rc<big::Fraction>),
}

impl Rational {
    pub const ZERO: Self = Self(Size::Small(0, 1));
    pub const ONE: Self = Self(Size::Small(1, 1));
    /// The largest exact result that a power or factorial may have: about 30,000 digits.
    pub const MAX_BITS: u64 = 100_000;

    /// The denominator must not be zero.
    pub fn new(numerator: i64, denominator: i64) -> Self {
        Self::reduced(numerator.into(), denominator.into())
    }

    #[inline]
    fn reduced(numerator: i128, denominator: i128) -> Self {
        match fitted(numerator) {
            Some(top) if denominator == 1 => Self(Size::Small(top, 1)),
            _ => Self::cancelled(numerator, denominator),
        }
    }

    fn cancelled(numerator: i128, denominator: i128) -> Self {
        match (fitted(numerator), fitted(denominator)) {
            (Some(top), Some(bottom)) => {
                let common = top.gcd(&bottom) * bottom.signum();
                Self(Size::Small(top / common, bottom / common))
            }
            _ => BigRational::new(numerator.into(), denominator.into()).into(),
        }
    }

    pub fn to_big(&self) -> BigRational {
        match &self.0 {
            Size::Small(top, bottom) => BigRational::new_raw((*top).into(), (*bottom).into()),
            Size::Big(big) => big.0.clone(),
        }
    }

    /// Numerator and denominator, if both are small.
    #[inline]
    pub fn small(&self) -> Option<(i64, i64)> {
        match self.0 {
            Size::Small(top, bottom) => Some((top, bottom)),
            Size::Big(_) => None,
        }
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.small().and_then(|(top, bottom)| (bottom == 1).then_some(top))
    }

    #[inline]
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Size::Small(top, 1) => *top as f64,
            Size::Small(top, bottom) => *top as f64 / *bottom as f64,
            Size::Big(big) => big.to_f64().unwrap_or(f64::NAN),
        }
    }

    pub fn numerator(&self) -> Self {
        match &self.0 {
            Size::Small(top, _) => (*top).into(),
            Size::Big(big) => big.numer().clone().into(),
        }
    }

    pub fn denominator(&self) -> Self {
        match &self.0 {
            Size::Small(_, bottom) => (*bottom).into(),
            Size::Big(big) => big.denom().clone().into(),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Size::Small(0, _))
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        matches!(self.0, Size::Small(1, 1))
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Size::Small(_, bottom) => *bottom == 1,
            Size::Big(big) => big.is_integer(),
        }
    }

    pub fn is_even(&self) -> bool {
        match &self.0 {
            Size::Small(top, bottom) => *bottom == 1 && top % 2 == 0,
            Size::Big(big) => big.is_integer() && big.numer().is_even(),
        }
    }

    #[inline]
    pub fn signum(&self) -> i64 {
        match &self.0 {
            Size::Small(top, _) => top.signum(),
            Size::Big(big) if big.is_negative() => -1,
            Size::Big(_) => 1,
        }
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.signum() < 0
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        self.signum() > 0
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        match &self.0 {
            Size::Small(top, bottom) => top.div_euclid(*bottom).into(),
            Size::Big(big) => big.floor().into(),
        }
    }

    pub fn ceil(&self) -> Self {
        -&(-self).floor()
    }

    /// The number must not be zero.
    pub fn recip(&self) -> Self {
        &Self::ONE / self
    }

    pub fn bits(&self) -> u64 {
        match &self.0 {
            Size::Small(top, bottom) => u64::from(64 - top.abs().max(*bottom).leading_zeros()),
            Size::Big(big) => big.numer().bits().max(big.denom().bits()),
        }
    }

    /// Whether a sum or a product has grown past twice what a power may have.
    pub fn is_too_large(&self) -> bool {
        self.small().is_none() && self.bits() > 2 * Self::MAX_BITS
    }

    /// `None` for a division by zero, or a result of over `MAX_BITS`.
    pub fn pow(&self, exponent: i64) -> Option<Self> {
        let count = exponent.unsigned_abs();
        if exponent < 0 && self.is_zero() || (self.bits().max(1) - 1).saturating_mul(count) > Self::MAX_BITS {
            return None;
        }
        let (mut result, mut square, mut rest) = (Self::ONE, self.clone(), count);
        while rest > 0 {
            if rest & 1 == 1 {
                result = &result * &square;
            }
            rest >>= 1;
            if rest > 0 {
                square = &square * &square;
            }
        }
        Some(if exponent < 0 { result.recip() } else { result })
    }

    /// The exact root of a number that is not negative.
    pub fn root(&self, degree: u32) -> Option<Self> {
        let root: Self = match &self.0 {
            _ if self.is_negative() => return None,
            Size::Small(top, bottom) => Self::new(top.nth_root(degree), bottom.nth_root(degree)),
            Size::Big(big) => BigRational::new(big.numer().nth_root(degree), big.denom().nth_root(degree)).into(),
        };
        (root.pow(degree.into()).as_ref() == Some(self)).then_some(root)
    }

    /// The largest number of which both are whole multiples.
    pub fn gcd(&self, other: &Self) -> Self {
        if let (Some((a, b)), Some((c, d))) = (self.small(), other.small()) {
            return Self::reduced(a.gcd(&c).into(), i128::from(b / b.gcd(&d)) * i128::from(d));
        }
        let (a, b) = (self.to_big(), other.to_big());
        BigRational::new_raw(big::gcd(a.numer(), b.numer()), a.denom() / big::gcd(a.denom(), b.denom()) * b.denom())
            .into()
    }

    /// The magnitude as powers of primes, by trial division; a large rest is left whole.
    pub fn prime_powers(&self) -> Vec<(Self, i64)> {
        let mut powers = Vec::new();
        for (mut rest, direction) in [(self.numerator().abs(), 1), (self.denominator(), -1)] {
            for prime in (2..1000).map(Self::from) {
                if &prime * &prime > rest || rest.bits() > 256 {
                    break;
                }
                let mut count = 0;
                while (&rest / &prime).is_integer() {
                    rest = &rest / &prime;
                    count += direction;
                }
                if count != 0 {
                    powers.push((prime, count));
                }
            }
            if rest > Self::ONE {
                powers.push((rest, direction));
            }
        }
        powers
    }
}

fn fitted(value: i128) -> Option<i64> {
    i64::try_from(value).ok().filter(|&value| value != i64::MIN)
}

impl From<i64> for Rational {
    #[inline]
    fn from(value: i64) -> Self {
        if value == i64::MIN { Self::new(value, 1) } else { Self(Size::Small(value, 1)) }
    }
}

impl From<BigInt> for Rational {
    fn from(value: BigInt) -> Self {
        BigRational::from_integer(value).into()
    }
}

impl From<BigRational> for Rational {
    fn from(value: BigRational) -> Self {
        match (value.numer().to_i64(), value.denom().to_i64()) {
            (Some(top), Some(bottom)) if top != i64::MIN => Self(Size::Small(top, bottom)),
            _ => Self(Size::Big(Rc::new(big::Fraction(value)))),
        }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, |$a:ident, $b:ident, $c:ident, $d:ident| $small:expr, $big:expr) => {
        impl $name for &Rational {
            type Output = Rational;

            #[allow(clippy::suspicious_arithmetic_impl)]
            fn $method(self, other: Self) -> Rational {
                if let (Size::Small(a, b), Size::Small(c, d)) = (&self.0, &other.0) {
                    let [$a, $b, $c, $d] = [*a, *b, *c, *d].map(i128::from);
                    let (top, bottom) = $small;
                    return Rational::reduced(top, bottom);
                }
                $big(self.to_big(), other.to_big()).into()
            }
        }
    };
}

operator!(Add, add, |a, b, c, d| (a * d + c * b, b * d), big::sum);
operator!(Sub, sub, |a, b, c, d| (a * d - c * b, b * d), |left, right: BigRational| big::sum(left, -right));
operator!(Mul, mul, |a, b, c, d| (a * c, b * d), big::product);
operator!(Div, div, |a, b, c, d| (a * d, b * c), |left, right: BigRational| big::product(left, right.recip()));

impl Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        match &self.0 {
            Size::Small(top, bottom) => Rational(Size::Small(-top, *bottom)),
            Size::Big(big) => (-&big.0).into(),
        }
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.small(), other.small()) {
            (Some((a, b)), Some((c, d))) => (i128::from(a) * i128::from(d)).cmp(&(i128::from(c) * i128::from(b))),
            _ => big::compare(&self.to_big(), &other.to_big()),
        }
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for Rational {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            Size::Small(top, 1) => write!(out, "{top}"),
            Size::Small(top, bottom) => write!(out, "{top}/{bottom}"),
            Size::Big(big) => write!(out, "{}", big.0),
        }
    }
}
