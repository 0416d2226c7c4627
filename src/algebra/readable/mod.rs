//! Choosing the form to show: a few equal candidates, of which the cheapest to read wins.

mod cost;
mod products;
mod sums;

pub use cost::reading_cost;
pub use products::with_signs_settled;
pub use sums::with_common_factor;

use super::Context;
use super::normal::Atoms;
use crate::expr::{Aggregate, Expr, Function, Head};

/// One expression may use this much of the budget; past it, the best form so far stands.
const EFFORT: usize = 400_000;

impl Context {
    /// The equal form that reads best: cancelled, factored or collected, over means and centred sums of squares.
    pub fn simplify(&self, e: &Expr) -> Expr {
        if is_plain_monomial(e) {
            return e.clone();
        }
        let search = || {
            self.budget().spend(e.size() / 4)?;
            // A search that comes back to this expression leaves it as it is.
            self.simplified.borrow_mut().insert(e.clone(), e.clone());
            let best = self
                .budget()
                .within(EFFORT, || self.budget().deeper(|| Some(self.with_predictor_named(e, Self::best_form))));
            self.simplified.borrow_mut().remove(e);
            best
        };
        self.remember(&self.simplified, e.clone(), search).unwrap_or_else(|| e.clone())
    }

    fn best_form(&self, e: &Expr) -> Expr {
        if e.is_condition() {
            return self.simplify_condition(&e.map_args(|part| self.simplify(part)));
        }
        let sums = e.find_all(&|part| matches!(part.head(), Head::Over(Aggregate::Sum | Aggregate::Mean, _)));
        let has_products = |sum: &Expr| {
            sum.args()[0].any(&|part| {
                part.free_block().is_some() && (part.factors().len() > 1 || part.exponent().as_i64() == Some(2))
            })
        };
        let ways =
            [(Atoms::Sums, true), (Atoms::Means, !sums.is_empty()), (Atoms::Centred, sums.iter().any(has_products))];
        let mut candidates: Vec<Expr> = Vec::new();
        let has_counts = sums.iter().any(|sum| sum.args()[0].as_call(Function::Ind).is_some()) && e.size() < 400;
        let counts = (0..3).map(|index| (Atoms::CountsWithout(index), has_counts));
        for (atoms, _) in ways.into_iter().chain(counts).filter(|way| way.1) {
            if let Some(first) = candidates.first().filter(|first| is_ratio_of_sums(first)) {
                return first.clone();
            }
            self.with_atoms(atoms, || candidates.extend(self.normal_candidates(e).unwrap_or_default()));
        }
        if candidates.iter().all(|candidate| candidate.size() > 3) {
            candidates.push(self.with_parts_simplified(e));
        }
        candidates.dedup();
        let with_sums: Vec<Expr> = candidates.iter().map(means_as_sums).collect();
        candidates.extend(with_sums);
        cheapest(candidates.into_iter().chain([e.clone()]))
    }

    fn normal_candidates(&self, e: &Expr) -> Option<Vec<Expr>> {
        let factored = self.product_expr(&*self.product(e)?);
        let mut candidates = vec![self.tidy_product(&factored)];
        candidates.extend(self.by_functions(&factored));
        // With one bracket, the other factors may go inside it: 1 − 1/x̄, 1/(mean(1/x) − 1/x̄).
        let (bracket, rest) = factored.split_factors(|factor| {
            factor.base().is_sum() && factor.exponent().as_number().is_some_and(|power| power.is_integer())
        });
        if bracket.base().is_sum()
            && bracket.base().terms().len() <= 6
            && !rest.is_one()
            && let Some(power @ (1 | -1)) = bracket.exponent().as_i64()
        {
            // A bracket that is known to be positive is not turned round.
            let turn = |factor: &Expr| {
                if factor.looks_negative()
                    && factor.factors().len() == 1
                    && self.seems_nonpositive(&bracket.base().negated())
                {
                    -1
                } else {
                    1
                }
            };
            let inside = |factor: &Expr| {
                self.tidy_sum(&bracket.base().distribute(&(factor * turn(factor)).pow(power))).pow(power) * turn(factor)
            };
            let (data, others) = rest.split_factors(Expr::has_data);
            // x/(1 + x) has a value at 0, where 1/(1 + 1/x) has none.
            let may_go_inside = |factor: &Expr| power == 1 || self.sign(factor).is_nonzero();
            candidates.extend(may_go_inside(&rest).then(|| inside(&rest)));
            candidates
                .extend((!data.is_one() && !others.is_one() && may_go_inside(&data)).then(|| inside(&data) * others));
        } else if bracket.factors().len() > 1
            && factored.size() < 30
            && bracket.factors().iter().all(|factor| !factor.exponent().looks_negative())
        {
            candidates.push(self.tidy_sum(&self.expand(e)));
        }
        Some(candidates)
    }

    /// The expression as it was built, with each part at its best.
    fn with_parts_simplified(&self, e: &Expr) -> Expr {
        match e.head() {
            Head::Integral | Head::Series => e.clone(),
            Head::Add => {
                let sum = e.map_args(|term| self.simplify(term));
                cheapest([sums::with_logs_joined(&sum), sums::with_common_factor(&sum), sum])
            }
            Head::Mul => self.without_leading_minus(&e.map_args(|factor| self.simplify(factor))),
            Head::Over(..) => Expr::build(
                e.head(),
                [self.simplify(&e.args()[0])].into_iter().chain(e.args()[1..].iter().cloned()).collect(),
            ),
            _ => e.map_args(|part| self.simplify(part)),
        }
    }
}

/// 2n/θ² has no other form.
fn is_plain_monomial(e: &Expr) -> bool {
    let is_plain_power = |factor: &Expr| factor.base().as_symbol().is_some() && factor.exponent().as_i64().is_some();
    e.factors().iter().all(|factor| factor.args().is_empty() || is_plain_power(factor))
}

/// Σy/Σt has no n for a mean to take in, and is left as it is.
fn is_ratio_of_sums(e: &Expr) -> bool {
    let is_plain_sum = |factor: &Expr| matches!(factor.base().as_aggregate(), Some((Aggregate::Sum, _, body)) if body.as_symbol().is_some());
    e.base().factors().len() == 2 && e.base().factors().iter().all(is_plain_sum)
}

/// The first of the cheapest.
fn cheapest(candidates: impl IntoIterator<Item = Expr>) -> Expr {
    candidates
        .into_iter()
        .min_by_key(|candidate| if candidate.is_fault() { usize::MAX } else { reading_cost(candidate) })
        .unwrap_or_else(Expr::undefined)
}

/// Only a variable has a bar, so the mean of anything else may read better as a sum over n.
fn means_as_sums(e: &Expr) -> Expr {
    e.rewrite(&|part| match part.as_aggregate() {
        Some((Aggregate::Mean, sample, body)) if body.as_symbol().is_none() => Some(sample.sum(body) / &sample.size),
        None if part.has_aggregate() => None,
        _ => Some(part.clone()),
    })
}
