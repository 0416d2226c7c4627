//! The set over which one symbol ranges.

use super::{Expr, Function, Relation};

#[derive(Clone, PartialEq, Debug)]
pub struct Bound {
    pub value: Expr,
    pub closed: bool,
}

/// An interval, the whole numbers in one, or a finite list. The default is the real line.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Domain {
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
    /// Whole numbers only; the bounds are then closed.
    pub whole: bool,
    /// The members, where they were listed one by one; the other fields then describe their hull.
    pub listed: Option<Vec<Expr>>,
}

impl Bound {
    pub fn open(value: impl Into<Expr>) -> Option<Self> {
        Self::finite(value.into(), false)
    }

    pub fn closed(value: impl Into<Expr>) -> Option<Self> {
        Self::finite(value.into(), true)
    }

    pub fn finite(value: Expr, closed: bool) -> Option<Self> {
        (!value.is_infinite()).then_some(Self { value, closed })
    }
}

impl Domain {
    /// The most members that `members` lists.
    const MAX_MEMBERS: i64 = 256;

    pub fn interval(lower: Option<Bound>, upper: Option<Bound>) -> Self {
        Self { lower, upper, ..Self::default() }
    }

    pub fn positive() -> Self {
        Self::interval(Bound::open(0), None)
    }

    /// The whole numbers between two ends, which may be infinite.
    pub fn whole_numbers(from: impl Into<Expr>, to: impl Into<Expr>) -> Self {
        Self { whole: true, ..Self::interval(Bound::closed(from), Bound::closed(to)) }
    }

    pub fn list(members: Vec<Expr>) -> Self {
        let end = |function| Bound::closed(Expr::call(function, members.clone()));
        let whole = members.iter().all(|member| member.as_i64().is_some());
        Self { lower: end(Function::Min), upper: end(Function::Max), whole, listed: Some(members) }
    }

    /// The lower end, or minus infinity.
    pub fn from(&self) -> Expr {
        self.lower.as_ref().map_or_else(|| -Expr::infinity(), |bound| bound.value.clone())
    }

    /// The upper end, or infinity.
    pub fn to(&self) -> Expr {
        self.upper.as_ref().map_or_else(Expr::infinity, |bound| bound.value.clone())
    }

    pub fn ends(&self) -> impl Iterator<Item = &Bound> {
        self.lower.iter().chain(&self.upper)
    }

    pub fn is_discrete(&self) -> bool {
        self.whole || self.listed.is_some()
    }

    /// The members, if there are few and their number is known.
    pub fn members(&self) -> Option<Vec<Expr>> {
        if self.listed.is_some() || !self.whole {
            return self.listed.clone();
        }
        let from = self.from();
        let count = (self.to() - &from).as_i64().filter(|&count| count < Self::MAX_MEMBERS)?;
        Some((0..=count).map(|step| &from + step).collect())
    }

    /// The listed members that pass the test; `None` if there are none, or one is not decided.
    pub fn with_members_that(&self, test: impl Fn(&Expr) -> Option<bool>) -> Option<Self> {
        let mut kept = Vec::new();
        for member in self.listed.as_ref()? {
            kept.extend(test(member)?.then(|| member.clone()));
        }
        (!kept.is_empty()).then(|| Self::list(kept))
    }

    /// The condition that the value lies between the ends.
    pub fn between_ends(&self, value: &Expr) -> Expr {
        let relation = |bound: &Bound| if bound.closed { Relation::LessEqual } else { Relation::Less };
        let lower = self.lower.as_ref().map(|bound| match self.upper {
            Some(_) => bound.value.related(relation(bound), value),
            None => value.related(relation(bound).flipped(), &bound.value),
        });
        Expr::and(
            lower.into_iter().chain(self.upper.as_ref().map(|bound| value.related(relation(bound), &bound.value))),
        )
    }

    /// The condition that the value is a member.
    pub fn contains(&self, value: &Expr) -> Expr {
        match &self.listed {
            Some(members) => Expr::or(members.iter().map(|member| value.equals(member))),
            None if self.whole => Expr::and([self.between_ends(value), value.equals(value.apply(Function::Floor))]),
            None => self.between_ends(value),
        }
    }

    pub fn map(&self, change: impl Fn(&Expr) -> Expr) -> Self {
        let end =
            |end: &Option<Bound>| end.as_ref().and_then(|bound| Bound::finite(change(&bound.value), bound.closed));
        let listed = self.listed.as_ref().map(|members| members.iter().map(&change).collect());
        Self { lower: end(&self.lower), upper: end(&self.upper), whole: self.whole, listed }
    }
}
