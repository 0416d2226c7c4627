//! The likelihood, its log, and the log's first two derivatives.

use super::Problem;
use crate::derivation::Report;
use crate::expr::{Expr, Symbol};

pub struct Likelihood {
    /// For each block, the log of one row's likelihood, opened into a sum of terms.
    pub row_logs: Vec<Expr>,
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
        let blocks = &problem.model.blocks;
        let row_logs: Vec<Expr> =
            blocks.iter().map(|block| problem.context().log_of(&block.row_likelihood())).collect();
        let log: Expr = blocks.iter().zip(&row_logs).map(|(block, row)| block.sample.sum_of_terms(row)).sum();
        let product = blocks.iter().map(|block| block.sample.product(&block.row_likelihood())).product();
        let score = problem.model.parameters.iter().map(|parameter| log.derivative(parameter)).collect();
        Self { row_logs, log, product, support: Vec::new(), score }
    }
}

impl Problem {
    pub fn hessian(&self) -> std::rc::Rc<Hessian> {
        self.remembered(|problem| {
            let row = |first: &Expr| problem.model.parameters.iter().map(|by: &Symbol| first.derivative(by)).collect();
            Hessian(problem.likelihood().score.iter().map(row).collect())
        })
    }
}

pub fn likelihood(_: &Problem) -> Report {
    Report::default()
}

pub fn loglik(_: &Problem) -> Report {
    Report::default()
}

pub fn score(_: &Problem) -> Report {
    Report::default()
}

pub fn hessian(_: &Problem) -> Report {
    Report::default()
}
