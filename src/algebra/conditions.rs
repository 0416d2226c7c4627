//! Deciding conditions, and dropping the parts of one that say nothing.

use super::{Context, Sign};
use crate::expr::{Expr, Head, Relation};

impl Context {
    /// The condition without its parts that are decided: x = 2 and x ≠ 1 is x = 2.
    pub fn simplify_condition(&self, condition: &Expr) -> Expr {
        match (condition.head(), condition.args()) {
            (Head::Relation(relation), [left, right]) => match self.decide(condition) {
                Some(holds) => Expr::boolean(holds),
                None if left.as_number().is_some() => right.related(relation.flipped(), left),
                None => condition.clone(),
            },
            (Head::And, parts) => {
                let pinned = parts.iter().find_map(|part| match part.as_relation()? {
                    (left, Relation::Equal, right) if right.as_number().is_some() => {
                        Some((part, left.as_symbol()?, right))
                    }
                    _ => None,
                });
                self.without_implied(parts.iter().map(|part| match pinned {
                    Some((own, symbol, value)) if own != part => {
                        self.simplify_condition(&part.substitute(symbol, value))
                    }
                    _ => self.decided(part),
                }))
            }
            _ => condition.map_args(|part| self.simplify_condition(part)),
        }
    }

    /// All the parts at once, less each bound that another on the same side makes hold: x ≥ 1 and x ≥ 2 is x ≥ 2.
    pub fn without_implied(&self, parts: impl Iterator<Item = Expr>) -> Expr {
        let implies = |given: &Expr, then: &Expr| match (given.as_relation(), then.as_relation()) {
            (Some((left, known, from)), Some((same, wanted, to))) if left == same && known != Relation::NotEqual => {
                Sign::satisfying(known).plus(self.sign(&(from - to))).is_within(Sign::satisfying(wanted))
            }
            _ => false,
        };
        let mut kept: Vec<Expr> = Vec::new();
        for part in parts.filter(|part| part.truth() != Some(true)) {
            if !kept.iter().any(|earlier| implies(earlier, &part)) {
                kept.retain(|earlier| !implies(&part, earlier));
                kept.push(part);
            }
        }
        Expr::and(kept)
    }

    /// True or false where that is proved, and otherwise the condition as it stands.
    pub fn decided(&self, condition: &Expr) -> Expr {
        self.decide(condition).map_or_else(|| condition.clone(), Expr::boolean)
    }

    /// `Some(true)` if the condition is proved always to hold, `Some(false)` if never.
    pub fn decide(&self, condition: &Expr) -> Option<bool> {
        match (condition.head(), condition.args()) {
            (Head::Relation(relation), [left, right]) => {
                let (sign, wanted) = (self.sign(&(left - right)), Sign::satisfying(*relation));
                if sign.is_within(wanted) {
                    Some(true)
                } else {
                    sign.is_within(Sign::satisfying(relation.negated())).then_some(false)
                }
            }
            (Head::And | Head::Or, parts) => {
                let deciding = *condition.head() == Head::Or;
                let verdicts: Vec<_> = parts.iter().map(|part| self.decide(part)).collect();
                if verdicts.contains(&Some(deciding)) {
                    Some(deciding)
                } else {
                    (!verdicts.contains(&None)).then_some(!deciding)
                }
            }
            _ => None,
        }
    }
}
