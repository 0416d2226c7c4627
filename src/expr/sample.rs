//! Sums, products and extremes over the rows of a sample of symbolic size.

use super::{Expr, Head};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Aggregate {
    Mean,
    Sum,
    Product,
    Min,
    Max,
    Median,
    Order,
}

/// The rows of one block. A block seen `once` has size 1 and no row variables, so every aggregate is its body.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Sample {
    pub block: u8,
    pub size: Expr,
}

impl Sample {
    /// Any aggregate but `Order`.
    pub fn aggregate(&self, aggregate: Aggregate, body: &Expr) -> Expr {
        Expr::over(aggregate, self.block, vec![body.clone(), self.size.clone()])
    }

    /// Factors that are free of the row come out; a sum of terms stays whole (see `sum_of_terms`).
    pub fn sum(&self, body: &Expr) -> Expr {
        self.aggregate(Aggregate::Sum, body)
    }

    pub fn mean(&self, body: &Expr) -> Expr {
        self.aggregate(Aggregate::Mean, body)
    }

    pub fn product(&self, body: &Expr) -> Expr {
        self.aggregate(Aggregate::Product, body)
    }

    pub fn min(&self, body: &Expr) -> Expr {
        self.aggregate(Aggregate::Min, body)
    }

    pub fn max(&self, body: &Expr) -> Expr {
        self.aggregate(Aggregate::Max, body)
    }

    pub fn order(&self, body: &Expr, rank: &Expr) -> Expr {
        Expr::over(Aggregate::Order, self.block, vec![body.clone(), self.size.clone(), rank.clone()])
    }

    /// The sum taken term by term, also inside a lone bracket: Σ c(x − r) = c(Σx − nr).
    pub fn sum_of_terms(&self, body: &Expr) -> Expr {
        Expr::add_all(body.terms().iter().map(
            |term| match term.split_factors(|factor| factor.has_row_of(self.block)) {
                (inside, outside) if inside.is_sum() => outside * self.sum_of_terms(&inside),
                _ => self.sum(term),
            },
        ))
    }
}

impl Expr {
    /// The aggregate, its sample and its body.
    pub fn as_aggregate(&self) -> Option<(Aggregate, Sample, &Self)> {
        match (self.head(), self.args()) {
            (Head::Over(aggregate, block), [body, size, ..]) => {
                Some((*aggregate, Sample { block: *block, size: size.clone() }, body))
            }
            _ => None,
        }
    }

    pub(super) fn over(aggregate: Aggregate, block: u8, args: Vec<Self>) -> Self {
        let (body, size) = (&args[0], &args[1]);
        let sample = Sample { block, size: size.clone() };
        if !body.has_row_of(block) {
            return match aggregate {
                Aggregate::Sum => size * body,
                Aggregate::Product => body.pow(size),
                _ => body.clone(),
            };
        }
        let is_outside = |factor: &Self| !factor.has_row_of(block);
        match aggregate {
            Aggregate::Sum | Aggregate::Mean if body.factors().iter().any(is_outside) => {
                let (outside, inside) = body.split_factors(is_outside);
                outside * sample.aggregate(aggregate, &inside)
            }
            Aggregate::Order if args[2].is_one() => sample.min(body),
            Aggregate::Order if args[2] == *size => sample.max(body),
            _ => Self::node(Head::Over(aggregate, block), args.into()),
        }
    }
}
