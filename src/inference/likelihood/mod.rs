//! The likelihood, its log, and the log's first two derivatives.

mod derivatives;
mod entangled;
mod gather;
mod labels;
mod removable;
mod support;
mod working;

pub use derivatives::{hessian, score, termwise, tidy};
pub use entangled::is_entangled;
pub use labels::{derivative_label, likelihood_label, loglik_label};
pub use working::{SMALLEST_IS_SEEN, likelihood, loglik};

use super::Problem;
use crate::derivation::Step;
use crate::expr::{Expr, Symbol};
use std::rc::Rc;

pub struct Likelihood {
    /// For each block, the log of one row's likelihood, opened into a sum of terms.
    pub row_logs: Vec<Expr>,
    /// The terms of ℓ, in the order in which they are shown.
    pub terms: Vec<Expr>,
    /// ℓ where L > 0, as a sum of terms, constants kept.
    pub log: Expr,
    /// ℓ without the branches that only fill in its limit at one value of a parameter.
    pub smooth_log: Expr,
    /// L with its products gathered, without the indicator of a moving support.
    pub product: Expr,
    /// The moving support, as conditions on the whole sample such as max(x) ≤ θ. L is 0 where one fails.
    pub support: Vec<Expr>,
    /// A censored value may lie below a moving support. These formulas are L only if the smallest value is not one.
    pub proviso: Option<Expr>,
    /// One entry for each parameter.
    pub score: Vec<Expr>,
}

/// The second derivatives of ℓ.
pub struct Hessian(pub Vec<Vec<Expr>>);

impl Likelihood {
    pub(super) fn of(problem: &Problem) -> Self {
        let (context, blocks) = (problem.context(), &problem.model.blocks);
        let row_logs: Vec<Expr> =
            blocks.iter().map(|block| gather::by_logs(context, &context.log_of(&block.row_likelihood()))).collect();
        let sums = blocks.iter().zip(&row_logs).map(|(block, row)| {
            let table = entangled::tabulated(context, block, row).map(|table| gather::by_logs(context, &table));
            block.sample.sum_of_terms(table.as_ref().unwrap_or(row))
        });
        let log = gather::by_logs_over_blocks(sums.map(gather::without_outer_minus).sum(), blocks.len());
        let terms = gather::in_reading_order(&log);
        let support: Vec<Expr> = blocks.iter().flat_map(|block| support::over_sample(context, block)).collect();
        let proviso = support::smallest_is_seen(blocks, &support);
        let smooth_log = removable::without_filled_points(context, &log);
        let score = problem.model.parameters.iter().map(|by| tidy(context, &smooth_log.derivative(by))).collect();
        let product = gather::exponentiated(&terms) * blocks.iter().map(gather::vanishing_factors).product::<Expr>();
        Self { product, row_logs, terms, log, smooth_log, support, proviso, score }
    }

    /// L for every value of the parameters.
    pub fn with_indicator(&self) -> Expr {
        &self.product * Expr::and(self.support.clone()).indicator()
    }
}

/// ℓ and the score, where the reader has not seen them yet.
pub fn not_yet_shown(problem: &Problem) -> Vec<Step> {
    let loglik = (!problem.shown.loglik.get()).then(|| working::loglik_step(problem));
    let score = (!problem.shown.score.get()).then(|| derivatives::score_step(problem).ok()).flatten();
    loglik.into_iter().chain(score).map(Step::detail).collect()
}

impl Problem {
    /// The derivative of ℓ by one of the parameters.
    pub fn score_by(&self, parameter: &Symbol) -> Expr {
        let position = self.model.parameters.iter().position(|own| own == parameter);
        position.map_or_else(Expr::zero, |position| self.likelihood().score[position].clone())
    }

    pub fn second_derivative(&self, i: usize, j: usize) -> Expr {
        tidy(self.context(), &self.likelihood().score[i].derivative(&self.model.parameters[j]))
    }

    pub fn hessian(&self) -> Rc<Hessian> {
        self.remembered(|problem| {
            let count = problem.model.parameters.len();
            let mut rows: Vec<Vec<Expr>> = Vec::new();
            for i in 0..count {
                let entry = |j: usize| {
                    if j < i { Expr::clone(&rows[j][i]) } else { problem.second_derivative(i, j) }
                };
                rows.push((0..count).map(entry).collect());
            }
            Hessian(rows)
        })
    }
}
