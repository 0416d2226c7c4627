//! Moments, probabilities and laws of statistics, found from the density alone.

mod conditioning;
mod distribution;
mod events;
mod large_sample;
pub mod law;
mod linear;
mod moments;
mod polynomial;
mod reduction;
pub mod statistic;
mod working;

pub use super::integration::Worked;
pub use conditioning::{conditional_form, given_extremes, given_sum};
pub use distribution::Distribution;
pub use events::{probability, quantile};
pub use large_sample::{LargeSample, Shape};
pub use moments::{covariance_of, mean_of, undefined_where};
pub use reduction::{Part, Reduction};
pub use working::{Named, append_new, checked, fresh_in, proviso, strongest, times, undecided, without_repeat};

use super::model::Model;
use crate::expr::Expr;

pub fn expectation(model: &Model, statistic: &Expr) -> Option<Worked> {
    mean_of(model, &statistic.into())
}

pub fn variance(model: &Model, statistic: &Expr) -> Option<Worked> {
    covariance(model, statistic, statistic)
}

pub fn covariance(model: &Model, first: &Expr, second: &Expr) -> Option<Worked> {
    covariance_of(model, &first.into(), &second.into())
}
