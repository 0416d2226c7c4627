//! The range of one parameter: the space, narrowed to where the likelihood is positive.

use crate::algebra::Context;
use crate::expr::{Aggregate, Bound, Domain, Expr, Function, Head, Relation, Symbol};

#[derive(Clone)]
pub(super) struct Region {
    /// A bound that the data set counts as closed, since a density's value at one point is a convention.
    pub domain: Domain,
    /// The parameter's range in the space, whatever the data.
    pub own: Domain,
    /// The conditions that hold the parameter, each with the end that it sets: true for the lower.
    pub sources: Vec<(Expr, bool)>,
    /// For the lower end and the upper: the bound that the data alone set, as open or closed as the support.
    pub of_data: [Option<Bound>; 2],
}

impl Region {
    /// `uncoupled` does not assume the conditions. `None` if they do not leave an interval.
    pub fn of(context: &Context, uncoupled: &Context, parameter: &Symbol, conditions: &[Expr]) -> Option<Self> {
        let mut region = Self {
            domain: uncoupled.facts().domain(parameter),
            own: uncoupled.facts().domain(parameter),
            sources: Vec::new(),
            of_data: [None, None],
        };
        let narrow = |end: &mut Option<Bound>, bound: Bound, is_lower: bool| {
            let bound = end.take().map_or(bound.clone(), |old| context.tighter(old, bound, is_lower));
            *end = Some(Bound { value: with_magnitude(&bound.value), ..bound });
        };
        // Three or more whole numbers in a row are a range.
        let span = (region.domain.to() - region.domain.from()).as_i64().filter(|_| region.domain.whole);
        region.domain.listed.take_if(|members| members.len() > 2 && span == Some(members.len() as i64 - 1));
        // Among whole numbers a hole moves the maximum to a neighbour, so it cannot be set aside.
        let is_whole = region.domain.whole;
        let is_a_bound = |condition: &&Expr| condition.has(parameter) && (is_whole || !is_a_hole(condition));
        let is_listed = region.domain.listed.is_some();
        for condition in conditions.iter().filter(is_a_bound).filter(|_| !is_listed) {
            for (bound, is_lower) in uncoupled.bounds_from(condition, parameter)? {
                let bound = context.settled_bound(bound);
                let bound = if region.domain.whole { uncoupled.whole_bound(bound, is_lower) } else { bound };
                region.sources.push((condition.clone(), is_lower));
                let closed = bound.closed || condition.has_data();
                narrow(
                    if is_lower { &mut region.domain.lower } else { &mut region.domain.upper },
                    Bound { closed, ..bound.clone() },
                    is_lower,
                );
                if condition.has_data() {
                    narrow(&mut region.of_data[usize::from(!is_lower)], bound, is_lower);
                }
            }
        }
        Some(region)
    }

    pub fn end(&self, is_lower: bool) -> Option<&Bound> {
        if is_lower { self.domain.lower.as_ref() } else { self.domain.upper.as_ref() }
    }

    pub fn own_end(&self, is_lower: bool) -> Option<&Bound> {
        if is_lower { self.own.lower.as_ref() } else { self.own.upper.as_ref() }
    }

    /// The bounds of which this end is the tightest.
    pub fn bounds(&self, is_lower: bool) -> Vec<Expr> {
        let tightest = if is_lower { Function::Max } else { Function::Min };
        let parts = |end: &Bound| end.value.as_call(tightest).map_or_else(|| vec![end.value.clone()], <[Expr]>::to_vec);
        self.end(is_lower).map(parts).unwrap_or_default()
    }

    /// A value at one end must still be short of the parameter's own closed end on the other side, which binds whatever moves it.
    pub fn room_for(&self, value: &Expr) -> Vec<Expr> {
        let from_side = |is_lower: bool| {
            let far = self.own_end(!is_lower).filter(|far| far.closed)?;
            let bounds = self.bounds(is_lower);
            (bounds.contains(value) || self.end(is_lower)?.value == *value).then_some(())?;
            Some(
                bounds
                    .iter()
                    .map(|bound| if is_lower { bound.at_most(&far.value) } else { bound.at_least(&far.value) })
                    .collect::<Vec<_>>(),
            )
        };
        [true, false].into_iter().filter_map(from_side).flatten().collect()
    }

    /// Whether the value is the end that the condition helps to set.
    pub fn is_met_at(&self, condition: &Expr, value: &Expr) -> bool {
        self.sources.iter().filter(|(source, _)| source == condition).any(|&(_, is_lower)| {
            let of_data = self.of_data[usize::from(!is_lower)].as_ref().filter(|_| condition.has_data());
            self.end(is_lower).into_iter().chain(of_data).any(|end| end.value == *value)
        })
    }

    pub fn is_open(&self) -> bool {
        self.domain.ends().all(|bound| !bound.closed)
    }
}

/// Whether the condition leaves one point out of the space.
pub(super) fn is_a_hole(condition: &Expr) -> bool {
    matches!(condition.as_relation(), Some((_, Relation::NotEqual, _))) && !condition.has_data()
}

pub(super) fn is_extreme(value: &Expr) -> bool {
    matches!(value.head(), Head::Call(Function::Min | Function::Max))
}

/// The value, held to one side of an end.
pub(super) fn clamped(value: Expr, end: Expr, is_lower: bool) -> Expr {
    Expr::call(if is_lower { Function::Max } else { Function::Min }, vec![value, end])
}

/// The domain without its ends.
pub(super) fn interior(mut domain: Domain) -> Domain {
    domain.lower.iter_mut().chain(&mut domain.upper).for_each(|end| end.closed = false);
    domain
}

/// a, for a bound that is a where a is positive, and otherwise does not bind.
fn where_positive(bound: &Expr) -> Option<&Expr> {
    let [value, condition, far, _] = bound.args() else { return None };
    let (gap, ..) = condition.as_relation().filter(|_| *far == Expr::infinity())?;
    (value * gap).is_plainly_positive().then_some(value)
}

/// max(−min x, max x) is max |x|, and the least of some reciprocals is one over the greatest.
fn with_magnitude(bound: &Expr) -> Expr {
    let reciprocals = |values: &[Expr]| values.iter().map(|value| Some(where_positive(value)?.recip())).collect();
    if let Some(values) = bound.as_call(Function::Min).and_then(reciprocals) {
        return with_magnitude(&Expr::call(Function::Max, values)).recip();
    }
    let Some(values) = bound.as_call(Function::Max) else { return bound.clone() };
    let joined = values.iter().find_map(|value| {
        let (extreme, scale) = value.split_factors(|factor| factor.as_aggregate().is_some());
        let (Aggregate::Max, sample, body) = extreme.as_aggregate()? else { return None };
        let mirror = Some(-(&scale * sample.min(body)))
            .filter(|mirror| values.contains(mirror) && scale.is_plainly_positive())?;
        let others = values.iter().filter(|other| **other != mirror && *other != value).cloned();
        Some(others.chain([scale * sample.max(&body.abs())]).collect::<Vec<_>>())
    });
    // |x| is never below a bound at or under 0.
    let is_redundant = |value: &Expr| value.as_number().is_some_and(|number| !number.is_positive());
    joined.map_or_else(
        || bound.clone(),
        |values| Expr::call(Function::Max, values.into_iter().filter(|value| !is_redundant(value)).collect()),
    )
}
