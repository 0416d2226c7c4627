//! The likelihood, its log, and the log's first two derivatives.

mod derivatives;
mod gather;
mod labels;
mod support;
mod working;

pub use derivatives::{hessian, score, termwise, tidy};
pub use labels::{derivative_label, likelihood_label, loglik_label};
pub use working::{likelihood, loglik};

use super::Problem;
use crate::expr::Expr;
use std::rc::Rc;

pub struct Likelihood {
    /// For each block, the log of one row's likelihood, opened into a sum of terms.
    pub row_logs: Vec<Expr>,
    /// The terms of ℓ, in the order in which they are shown.
    pub terms: Vec<Expr>,
    /// ℓ where L > 0, as a sum of terms, constants kept.
    pub log: Expr,
    /// L with its products gathered, without the indicator of a moving support.
    pub product: Expr,
    /// The moving support, as conditions on the whole sample such as max(x) ≤ θ. L is 0 where one fails.
    pub support: Vec<Expr>,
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
        let sums = blocks.iter().zip(&row_logs).map(|(block, row)| block.sample.sum_of_terms(row));
        let log = gather::by_logs_over_blocks(sums.sum(), blocks.len());
        let terms = gather::in_reading_order(&log);
        let support = blocks.iter().flat_map(|block| support::over_sample(context, block)).collect();
        let score =
            problem.model.parameters.iter().map(|parameter| tidy(context, &log.derivative(parameter))).collect();
        Self { product: gather::exponentiated(&terms), row_logs, terms, log, support, score }
    }

    /// L for every value of the parameters.
    pub fn with_indicator(&self) -> Expr {
        &self.product * Expr::and(self.support.clone()).indicator()
    }
}

impl Problem {
    pub fn hessian(&self) -> Rc<Hessian> {
        self.remembered(|problem| {
            let (score, parameters) = (&problem.likelihood().score, &problem.model.parameters);
            let mut rows: Vec<Vec<Expr>> = Vec::new();
            for (i, first) in score.iter().enumerate() {
                let entry = |(j, by): (usize, _)| {
                    if j < i { Expr::clone(&rows[j][i]) } else { tidy(problem.context(), &first.derivative(by)) }
                };
                rows.push(parameters.iter().enumerate().map(entry).collect());
            }
            Hessian(rows)
        })
    }
}
