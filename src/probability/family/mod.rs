//! The split of a log-density into Σ ηⱼ(θ) Tⱼ(x) + A(θ) + H(x), with the fewest terms.

use super::model::{Block, Model};
use crate::algebra::Context;
use crate::expr::Expr;

/// One product η(θ) T(x).
#[derive(Clone, Debug)]
pub struct Term {
    /// η, in the parameters and constants.
    pub natural: Expr,
    /// T, in the data, covariates and constants.
    pub statistic: Expr,
}

/// Inside the support, the log-likelihood is Σ ηⱼ Tⱼ + `normaliser` + `base` + `rest`.
#[derive(Clone, Debug)]
pub struct Split {
    /// Neither the η nor the T are linearly dependent, among themselves or with a constant.
    pub terms: Vec<Term>,
    /// A, which holds no data, but may hold covariates.
    pub normaliser: Expr,
    /// H, which holds no parameter.
    pub base: Expr,
    /// What does not split; 0 in an exponential family.
    pub rest: Expr,
}

pub struct Family {
    /// The split of one row of each block.
    pub rows: Vec<Split>,
    /// The split of the whole sample, whose statistics are sums over the rows.
    pub whole: Split,
}

impl Split {
    /// For one row of the block, censoring included.
    pub fn of(context: &Context, block: &Block) -> Self {
        Self {
            terms: vec![],
            normaliser: Expr::zero(),
            base: Expr::zero(),
            rest: context.log_of(&block.row_likelihood()),
        }
    }

    /// Whether everything splits. The support may still move.
    pub fn is_exponential(&self) -> bool {
        self.rest.is_zero()
    }
}

impl Family {
    pub fn of(model: &Model) -> Self {
        let rows: Vec<Split> = model.blocks.iter().map(|block| Split::of(&model.context, block)).collect();
        let rest = model.blocks.iter().zip(&rows).map(|(block, row)| block.sample.sum_of_terms(&row.rest)).sum();
        Self { rows, whole: Split { terms: vec![], normaliser: Expr::zero(), base: Expr::zero(), rest } }
    }
}
