//! A product of powers of kernels.

use smallvec::SmallVec;
use std::cmp::Ordering;

pub type KernelId = u32;

/// Exponents are counted in these parts of 1, so halves, thirds and so on up to tenths are exact.
pub const UNIT: i64 = 5040;

/// Rising kernels, with no exponent 0.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Monomial(SmallVec<[(KernelId, i64); 3]>);

impl Monomial {
    pub fn power(kernel: KernelId, exponent: i64) -> Self {
        Self((exponent != 0).then_some((kernel, exponent)).into_iter().collect())
    }

    pub fn powers(&self) -> &[(KernelId, i64)] {
        &self.0
    }

    pub fn is_one(&self) -> bool {
        self.0.is_empty()
    }

    pub fn exponent(&self, kernel: KernelId) -> i64 {
        self.0.iter().find(|power| power.0 == kernel).map_or(0, |power| power.1)
    }

    pub fn without(&self, kernel: KernelId) -> Self {
        self.filtered(|own| own != kernel)
    }

    pub fn filtered(&self, keep: impl Fn(KernelId) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|power| keep(power.0)).collect())
    }

    pub fn times(&self, other: &Self) -> Self {
        self.combined(other, i64::saturating_add)
    }

    pub fn over(&self, other: &Self) -> Self {
        self.combined(other, i64::saturating_sub)
    }

    /// Each kernel at the lesser of its two exponents.
    pub fn meet(&self, other: &Self) -> Self {
        self.combined(other, i64::min)
    }

    pub fn pow(&self, count: i64) -> Self {
        Self(
            self.0
                .iter()
                .filter(|_| count != 0)
                .map(|&(kernel, exponent)| (kernel, exponent.saturating_mul(count)))
                .collect(),
        )
    }

    pub fn root(&self) -> Option<Self> {
        self.0
            .iter()
            .map(|&(kernel, exponent)| (exponent % 2 == 0).then_some((kernel, exponent / 2)))
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Whether no exponent here is above the other's.
    pub fn divides(&self, other: &Self) -> bool {
        self.paired(other).all(|(_, own, others)| own <= others)
    }

    fn combined(&self, other: &Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self(self.paired(other).map(|(kernel, a, b)| (kernel, combine(a, b))).filter(|power| power.1 != 0).collect())
    }

    /// Each kernel of either, with its exponent in both.
    fn paired<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (KernelId, i64, i64)> + 'a {
        let (mut left, mut right) = (&self.0[..], &other.0[..]);
        std::iter::from_fn(move || {
            let kernel = match (left.first(), right.first()) {
                (Some(a), Some(b)) => a.0.min(b.0),
                (Some(only), None) | (None, Some(only)) => only.0,
                (None, None) => return None,
            };
            let take = |side: &mut &[(KernelId, i64)]| match side.split_first() {
                Some((first, rest)) if first.0 == kernel => {
                    *side = rest;
                    first.1
                }
                _ => 0,
            };
            Some((kernel, take(&mut left), take(&mut right)))
        })
    }
}

/// Lexicographic, which multiplication keeps.
impl Ord for Monomial {
    fn cmp(&self, other: &Self) -> Ordering {
        let shared = self.0.iter().zip(&other.0).take_while(|(a, b)| a == b).count();
        match (self.0.get(shared), other.0.get(shared)) {
            (Some(a), Some(b)) if a.0 == b.0 => a.1.cmp(&b.1),
            (Some(a), b) if b.is_none_or(|b| a.0 < b.0) => a.1.cmp(&0),
            (_, Some(b)) => 0.cmp(&b.1),
            _ => Ordering::Equal,
        }
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
