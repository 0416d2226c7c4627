//! The signs that a value may have.

use crate::expr::{Bound, Domain, Expr, Relation};

/// A set of signs that holds the true one. All three mean "not decided".
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Sign(u8);

impl Sign {
    pub const NEGATIVE: Self = Self(1);
    pub const ZERO: Self = Self(2);
    pub const POSITIVE: Self = Self(4);
    pub const NONNEGATIVE: Self = Self(6);
    pub const NONPOSITIVE: Self = Self(3);
    pub const NONZERO: Self = Self(5);
    pub const UNKNOWN: Self = Self(7);

    pub fn is_positive(self) -> bool {
        self == Self::POSITIVE
    }

    pub fn is_negative(self) -> bool {
        self == Self::NEGATIVE
    }

    pub fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    pub fn is_nonnegative(self) -> bool {
        self.0 & 1 == 0
    }

    pub fn is_nonpositive(self) -> bool {
        self.0 & 4 == 0
    }

    pub fn is_nonzero(self) -> bool {
        self.0 & 2 == 0
    }

    /// The signs of left − right for which the relation holds.
    pub fn satisfying(relation: Relation) -> Self {
        match relation {
            Relation::Equal => Self::ZERO,
            Relation::NotEqual => Self::NONZERO,
            Relation::Less => Self::NEGATIVE,
            Relation::LessEqual => Self::NONPOSITIVE,
            Relation::Greater => Self::POSITIVE,
            Relation::GreaterEqual => Self::NONNEGATIVE,
        }
    }

    /// The half-line, or else the whole line, that holds a value with this sign.
    pub fn domain(self) -> Domain {
        let end = |is_end: bool| Bound::finite(Expr::zero(), !self.is_nonzero()).filter(|_| is_end && !self.is_zero());
        Domain::interval(end(self.is_nonnegative()), end(self.is_nonpositive()))
    }

    pub fn of(signum: i64) -> Self {
        Self(1 << (signum.signum() + 1))
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// Positive, negative or zero for certain.
    pub fn is_exact(self) -> bool {
        self.0.count_ones() == 1
    }

    /// Never both positive and negative.
    pub fn is_one_sided(self) -> bool {
        self.is_nonnegative() || self.is_nonpositive()
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// What both allow. Facts that contradict each other leave the first.
    pub fn and(self, other: Self) -> Self {
        if self.0 & other.0 == 0 { self } else { Self(self.0 & other.0) }
    }

    pub fn negated(self) -> Self {
        Self(self.0 & 2 | self.0 >> 2 | (self.0 & 1) << 2)
    }

    pub fn times(self, other: Self) -> Self {
        let if_it_may_be = |sign: Self, product: Self| if sign.is_within(self) { product } else { Self(0) };
        if_it_may_be(Self::POSITIVE, other)
            .or(if_it_may_be(Self::NEGATIVE, other.negated()))
            .or(if_it_may_be(Self::ZERO, Self::ZERO))
    }

    pub fn plus(self, other: Self) -> Self {
        match self.or(other) {
            either if !either.is_one_sided() => {
                let is_lone = |sign: Self, zero: Self| zero.is_zero().then_some(sign);
                is_lone(self, other).or(is_lone(other, self)).unwrap_or(Self::UNKNOWN)
            }
            either if self.is_nonzero() || other.is_nonzero() => either.and(Self::NONZERO),
            either => either,
        }
    }
}
