//! Conditions, and the values that they choose between.

use super::node::Args;
use super::{Expr, Head};
use smallvec::smallvec;
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Relation {
    /// The relation with its sides exchanged.
    pub fn flipped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessEqual => Self::GreaterEqual,
            Self::Greater => Self::Less,
            Self::GreaterEqual => Self::LessEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterEqual,
            Self::LessEqual => Self::Greater,
            Self::Greater => Self::LessEqual,
            Self::GreaterEqual => Self::Less,
        }
    }

    /// Whether it holds when the left side compares so with the right.
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterEqual => ordering.is_ge(),
        }
    }
}

impl Expr {
    pub fn boolean(holds: bool) -> Self {
        Self::node(if holds { Head::And } else { Head::Or }, Args::new())
    }

    /// The value of a condition that is plainly true or false.
    pub fn truth(&self) -> Option<bool> {
        match (self.head(), self.args()) {
            (Head::And, []) => Some(true),
            (Head::Or, []) => Some(false),
            _ => None,
        }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self.head(), Head::Relation(_) | Head::And | Head::Or)
    }

    pub fn related(&self, relation: Relation, right: impl Into<Self>) -> Self {
        let right = right.into();
        let side = |infinite: &Self| if infinite.looks_negative() { Ordering::Less } else { Ordering::Greater };
        let ordering = match (self.as_number(), right.as_number()) {
            (Some(left), Some(right)) => left.cmp(right),
            _ if *self == right && !self.is_fault() => Ordering::Equal,
            _ if self.is_infinite() => side(self),
            _ if right.is_infinite() => side(&right).reverse(),
            _ => return Self::node(Head::Relation(relation), smallvec![self.clone(), right]),
        };
        Self::boolean(relation.accepts(ordering))
    }

    pub fn equals(&self, right: impl Into<Self>) -> Self {
        self.related(Relation::Equal, right)
    }

    pub fn above(&self, right: impl Into<Self>) -> Self {
        self.related(Relation::Greater, right)
    }

    pub fn below(&self, right: impl Into<Self>) -> Self {
        self.related(Relation::Less, right)
    }

    pub fn at_least(&self, right: impl Into<Self>) -> Self {
        self.related(Relation::GreaterEqual, right)
    }

    pub fn at_most(&self, right: impl Into<Self>) -> Self {
        self.related(Relation::LessEqual, right)
    }

    pub fn as_relation(&self) -> Option<(&Self, Relation, &Self)> {
        match (self.head(), self.args()) {
            (Head::Relation(relation), [left, right]) => Some((left, *relation, right)),
            _ => None,
        }
    }

    /// The parts keep their order, so that 0 < x and x < 1 can be shown as a chain.
    pub fn and(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::connective(Head::And, parts)
    }

    pub fn or(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::connective(Head::Or, parts)
    }

    fn connective(head: Head, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            if part.truth() == Some(head == Head::Or) {
                return part;
            }
            kept.extend_from_slice(if *part.head() == head { part.args() } else { std::slice::from_ref(&part) });
        }
        let mut kept = super::traverse::without_repeats(kept);
        if kept.len() == 1 { kept.remove(0) } else { Self::node(head, kept.into()) }
    }

    /// The conditions that this one joins with "and".
    pub fn conjuncts(&self) -> &[Self] {
        if *self.head() == Head::And { self.args() } else { std::slice::from_ref(self) }
    }

    /// The condition that holds when this one does not.
    pub fn complement(&self) -> Self {
        match (self.head(), self.args()) {
            (Head::Relation(relation), [left, right]) => left.related(relation.negated(), right),
            (Head::And, parts) => Self::or(parts.iter().map(Self::complement)),
            (Head::Or, parts) => Self::and(parts.iter().map(Self::complement)),
            _ => Self::undefined(),
        }
    }

    /// The value of the first `(value, condition)` that holds, else 0.
    pub fn cases(branches: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let mut args = Args::new();
        for (value, condition) in branches {
            match condition.truth() {
                _ if condition.is_fault() => return condition,
                Some(false) => {}
                Some(true) if args.iter().step_by(2).all(|earlier| *earlier == value) => return value,
                Some(true) => {
                    args.extend([value, condition]);
                    break;
                }
                None => args.extend([value, condition]),
            }
        }
        if args.iter().step_by(2).all(Self::is_zero) { Self::zero() } else { Self::node(Head::Cases, args) }
    }

    /// The branches of `cases` as `(value, condition)`, each condition excluding the earlier ones.
    pub fn exclusive_branches(&self) -> Vec<(Self, Self)> {
        let mut passed_over = Vec::new();
        let branch = |pair: &[Self]| {
            let open = passed_over.iter().filter(|earlier| !is_another_value(earlier, &pair[1]));
            let condition = Self::and(open.chain([&pair[1]]).cloned());
            passed_over.push(pair[1].complement());
            (pair[0].clone(), condition)
        };
        self.args().chunks_exact(2).map(branch).collect()
    }
}

/// x ≠ 1 goes without saying where x = 2.
fn is_another_value(excluded: &Expr, taken: &Expr) -> bool {
    matches!(
        (excluded.as_relation(), taken.as_relation()),
        (Some((left, Relation::NotEqual, a)), Some((same, Relation::Equal, b)))
            if left == same && a != b && a.as_number().is_some() && b.as_number().is_some()
    )
}
