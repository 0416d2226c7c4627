//! The signs that a value may have.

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
}
