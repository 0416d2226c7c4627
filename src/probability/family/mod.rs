//! The split of a log-density into Σ ηⱼ(θ) Tⱼ(x) + A(θ) + H(x), with the fewest terms.

mod cells;
mod edges;
mod plain;
mod span;
mod split;

pub use cells::{Cell, partition};
pub use edges::{Edge, edges, infimum};
pub use span::Span;
pub use split::{peeled, varies_by_row};

use super::model::Model;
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
    /// Whether everything splits. The support may still move.
    pub fn is_exponential(&self) -> bool {
        self.rest.is_zero()
    }
}

impl Family {
    pub fn of(model: &Model) -> Self {
        let context = &model.context;
        let rows: Vec<Split> = model.blocks.iter().map(|block| Split::clone(&model.split(block))).collect();
        let mut whole = Split::empty();
        for (block, row) in model.blocks.iter().zip(&rows) {
            let total = |part: &Expr| block.sample.sum_of_terms(part);
            whole.normaliser = &whole.normaliser + total(&row.normaliser);
            whole.base = &whole.base + total(&row.base);
            whole.rest = &whole.rest + total(&row.rest);
            row.terms.iter().for_each(|term| whole.add_term(term.natural.clone(), block.sample.sum(&term.statistic)));
        }
        if rows.len() > 1 {
            whole.reduce_naturals(context);
            whole.peel_statistics(context);
        }
        whole.terms.sort_by_cached_key(|term| {
            let observed: Vec<_> = term.statistic.symbols().into_iter().filter(|symbol| symbol.is_data()).collect();
            (term.statistic.size(), observed)
        });
        Self { rows, whole }
    }
}
