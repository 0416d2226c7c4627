//! Deciding and rewriting under assumptions: the normal form, signs, solving, and the form to show.

mod budget;
mod collect;
mod conditions;
mod context;
mod facts;
mod limit;
mod logarithm;
mod matrix;
mod normal;
mod points;
mod polynomial;
mod predictor;
mod readable;
mod sign;
mod solve;

pub use budget::Budget;
pub use collect::Factored;
pub use context::Context;
pub use facts::Facts;
pub use limit::{Leading, Side};
pub use readable::{reading_cost, with_common_factor, with_signs_settled};
pub use sign::Sign;
pub use solve::Solution;
