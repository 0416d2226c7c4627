//! Moments, probabilities and laws of statistics, found from the density alone.

mod basu;
mod conditioning;
mod distribution;
mod events;
mod large_sample;
pub mod law;
mod linear;
mod margins;
mod moments;
mod one_row;
mod polynomial;
mod reduction;
pub mod statistic;
mod working;

pub use super::integration::Worked;
pub use conditioning::{conditional_form, given_extremes, given_sum};
pub use distribution::Distribution;
pub use events::{probability, quantile};
pub use large_sample::{LargeSample, Shape};
pub use margins::margins;
pub use moments::{covariance_of, mean_of};
use one_row::bare_row_mean;
pub use one_row::{row_covariance, row_mean};
pub use polynomial::mean_given;
pub use reduction::{Part, Reduction};
pub use working::{
    Named, append_new, checked, density_name, fresh_in, is_closed, is_finite, proviso, strongest, times, undecided,
    with_sizes_that_divide, without_repeat,
};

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
