//! Where a condition holds, as an interval of one symbol.

use super::Solution;
use crate::algebra::{Context, Side, Sign};
use crate::expr::{Bound, Domain, Expr, Function, Relation, Symbol};

impl Context {
    /// The part of the symbol's domain where the condition holds, if that is an interval. Its ends may be min(a, b) or max(a, b).
    pub fn solve_condition(&self, condition: &Expr, unknown: &Symbol) -> Option<Domain> {
        let mut domain = self.facts().domain(unknown);
        if domain.listed.is_some() {
            return domain.with_members_that(|member| self.decide(&condition.substitute(unknown, member)));
        }
        for (bound, is_lower) in self.bounds_from(condition, unknown)? {
            let bound = if domain.whole { self.whole_bound(bound, is_lower) } else { bound };
            let end = if is_lower { &mut domain.lower } else { &mut domain.upper };
            *end = Some(match end.take() {
                Some(old) => self.tighter(old, bound, is_lower),
                None => bound,
            });
        }
        Some(domain)
    }

    /// The bounds on the symbol that the condition comes to, each marked true if it is a lower one.
    pub fn bounds_from(&self, condition: &Expr, unknown: &Symbol) -> Option<Vec<(Bound, bool)>> {
        let mut bounds = Vec::new();
        for part in condition.conjuncts().iter().filter(|part| self.decide(part) != Some(true)) {
            let (left, relation, right) = part.as_relation()?;
            bounds.extend(match relation {
                Relation::Greater | Relation::GreaterEqual => {
                    self.where_positive(&(left - right), relation == Relation::GreaterEqual, unknown)?
                }
                Relation::Less | Relation::LessEqual => {
                    self.where_positive(&(right - left), relation == Relation::LessEqual, unknown)?
                }
                Relation::Equal => match &self.solve(&(left - right), unknown)?[..] {
                    [root] => [true, false]
                        .map(|is_lower| (Bound { value: root.value.clone(), closed: true }, is_lower))
                        .into(),
                    _ => return None,
                },
                Relation::NotEqual => return None,
            });
        }
        Some(bounds)
    }

    fn where_positive(&self, gap: &Expr, closed: bool, unknown: &Symbol) -> Option<Vec<(Bound, bool)>> {
        let (written, gap) = (gap, self.without_signed_factors(gap));
        // A factor below the line has the same sign above it, but cannot be 0.
        let (below, above) =
            gap.split_factors(|factor| factor.exponent().as_i64().is_some_and(|power| power < 0 && power % 2 != 0));
        let closed = closed && above.has(unknown);
        let gap = above * below.factors().iter().map(|factor| factor.base().clone()).product::<Expr>();
        let bound = |value: &Expr, is_lower: bool| (Bound { value: value.clone(), closed }, is_lower);
        let roots = self.all_roots(&gap, unknown)?;
        let domain = self.facts().domain(unknown);
        let is_inside = |root: &&Solution| self.decide(&domain.between_ends(&root.value)) != Some(false);
        let cleared_rises = self.monotonicity(&gap, unknown);
        if let Some(rises) = cleared_rises.or_else(|| self.monotonicity(written, unknown))
            && let [root] = roots.iter().filter(is_inside).collect::<Vec<_>>()[..]
            && root.conditions.iter().all(|condition| condition.has_symbol())
        {
            let edge = self.as_bound(root);
            let edge = if cleared_rises.is_some() { edge } else { self.short_of_poles(edge, written, unknown)? };
            return Some(vec![bound(&edge, rises)]);
        }
        // Two roots with the gap negative far out on both sides enclose the set.
        let [first, second] = &roots[..] else { return None };
        let is_negative_far_out = |side: i64| {
            let limit =
                self.limit(&gap, unknown, &(Expr::infinity() * side), if side > 0 { Side::Below } else { Side::Above });
            limit.is_some_and(|limit| self.sign(&limit).is_negative())
        };
        (self.is_continuous(&gap, unknown) && is_negative_far_out(1) && is_negative_far_out(-1)).then_some(())?;
        // The gap may only touch 0 at both.
        (!self.sign(&gap).is_nonpositive()).then_some(())?;
        // Where the roots are not real they meet, and leave nothing between them but a point.
        let may_meet = |root: &Solution| !(root.conditions.is_empty() || closed && domain.is_discrete());
        let ends =
            [first, second].map(|root| if may_meet(root) { self.kept_real(&root.value) } else { root.value.clone() });
        Some(vec![
            bound(&self.without_dominated(Function::Min, &ends), true),
            bound(&self.without_dominated(Function::Max, &ends), false),
        ])
    }

    /// 1/θ > v gives θ < 1/v only if v > 0. A root that lies past a pole has gone there by way of infinity.
    fn short_of_poles(&self, root: Expr, gap: &Expr, unknown: &Symbol) -> Option<Expr> {
        let is_pole = |part: &Expr| part.base().has(unknown) && part.exponent().as_i64().is_some_and(|power| power < 0);
        gap.find_all(&is_pole).iter().try_fold(root.clone(), |edge, pole| {
            let divisor = pole.base() * if self.sign(pole.base()).is_negative() { -1 } else { 1 };
            let is_short =
                self.simplify_condition(&self.without_signed_factors(&divisor.substitute(unknown, &root)).above(0));
            if is_short.truth() == Some(true) {
                return Some(edge);
            }
            let far = if self.monotonicity(&divisor, unknown)? { Expr::infinity() } else { -Expr::infinity() };
            let (left, ..) = is_short.as_relation()?;
            let is_short = left
                .map_factors(|factor| if factor.exponent() == Expr::int(-1) { factor.recip() } else { factor.clone() })
                .above(0);
            Some(Expr::cases([(edge, is_short), (far, Expr::boolean(true))]))
        })
    }

    /// A bound that was found under fewer facts, without the branches that these rule out.
    pub fn settled_bound(&self, bound: Bound) -> Bound {
        let settle = |part: &Expr| part.is_condition().then(|| self.decided(part));
        Bound { value: bound.value.rewrite(&settle), ..bound }
    }

    /// The root, held at the edge of the values for which it is one: √θ > v gives θ > max(v, 0)².
    fn as_bound(&self, root: &Solution) -> Expr {
        let real = if root.conditions.is_empty() { root.value.clone() } else { self.kept_real(&root.value) };
        let clipped = |value: Expr, condition: &Expr| match condition.as_relation() {
            Some((gap, Relation::GreaterEqual, zero)) if zero.is_zero() && !self.sign(gap).is_nonnegative() => {
                let (number, rest) = gap.split_factors(|factor| factor.as_number().is_some());
                value.replace(&rest, &(Expr::call(Function::Max, vec![gap.clone(), Expr::zero()]) / number))
            }
            _ => value,
        };
        if real == root.value { root.conditions.iter().fold(real, clipped) } else { real }
    }

    /// θ² > v holds for every positive θ if v is negative, so the bound is √max(v, 0). Likewise for a log.
    fn kept_real(&self, bound: &Expr) -> Expr {
        bound.rewrite(&|part| {
            let inner = match part.as_call(Function::Log) {
                Some(args) => &args[0],
                None => Some(part.base()).filter(|base| *base != part && !self.facts().is_whole(&part.exponent()))?,
            };
            let (signed, open) = Some(inner)
                .filter(|inner| !self.sign(inner).is_nonnegative())?
                .split_factors(|factor| self.sign(factor).is_exact());
            let side = if self.sign(&signed).is_negative() { -1 } else { 1 };
            let power = if open.exponent().as_i64() == Some(-1) { -1 } else { 1 };
            let clipped = Expr::call(Function::Max, vec![self.kept_real(&open.pow(power)) * side, Expr::zero()]);
            Some(match part.as_call(Function::Log) {
                Some(_) => (signed * side).log() + clipped.log() * power,
                None => (signed * side).pow(part.exponent()) * clipped.pow(part.exponent() * power),
            })
        })
    }

    /// An expression with the same sign, less its factors that are known to be positive or negative.
    pub fn without_signed_factors(&self, e: &Expr) -> Expr {
        let factored = self.factors(e);
        let kept = factored.factors.into_iter().map(|(base, exponent)| match self.sign(&base.pow(exponent.clone())) {
            Sign::POSITIVE => Expr::one(),
            Sign::NEGATIVE => Expr::int(-1),
            _ => base.pow(exponent),
        });
        match kept.product::<Expr>() * factored.coefficient.signum() {
            product if product.looks_negative() && (-&product).is_sum() => (-product).negated(),
            product => product,
        }
    }

    /// For a whole number, x > b is x ≥ ⌊b⌋ + 1.
    pub fn whole_bound(&self, bound: Bound, is_lower: bool) -> Bound {
        let rounded = bound.value.apply(if is_lower == bound.closed { Function::Ceil } else { Function::Floor });
        let rounded = if self.facts().is_whole(&bound.value) { bound.value } else { rounded };
        Bound { value: rounded + i64::from(!bound.closed) * if is_lower { 1 } else { -1 }, closed: true }
    }

    /// The one of two bounds that holds more; if that depends on the values, their max or min.
    pub fn tighter(&self, old: Bound, new: Bound, is_lower: bool) -> Bound {
        let inward = self.sign(&if is_lower { &new.value - &old.value } else { &old.value - &new.value });
        match inward {
            Sign::ZERO => Bound { closed: old.closed && new.closed, ..new },
            _ if inward.is_nonnegative() => new,
            _ if inward.is_nonpositive() => old,
            _ => Bound {
                value: Expr::call(if is_lower { Function::Max } else { Function::Min }, vec![old.value, new.value]),
                closed: old.closed || new.closed,
            },
        }
    }
}
