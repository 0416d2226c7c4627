//! Expectations, probabilities and quantiles for one row of a block, with its covariates held fixed.
//!
//! What has no closed form stays an `integral` or a `series`. `None` is for a block with no distribution.
#![allow(unused_variables)]

use super::integration::Worked;
use super::model::{Block, Model};
use crate::expr::Expr;

/// The expectations that have been worked out for one model.
#[derive(Default)]
pub struct Memory {}

/// E[`of`], which is written in the block's own variables.
pub fn expectation(model: &Model, block: &Block, of: &Expr) -> Option<Worked> {
    None
}

pub fn probability(model: &Model, block: &Block, event: &Expr) -> Option<Worked> {
    None
}

/// P(X ≤ `at`) for a block of one variable, where `at` is taken to lie in the support. It may be the variable itself.
pub fn cdf(model: &Model, block: &Block, at: &Expr) -> Option<Worked> {
    None
}

/// P(X > `at`), on the same terms as `cdf`.
pub fn survival(model: &Model, block: &Block, at: &Expr) -> Option<Worked> {
    None
}

/// The least x with P(X ≤ x) ≥ `level`.
pub fn quantile(model: &Model, block: &Block, level: &Expr) -> Option<Worked> {
    None
}
