//! Deciding and rewriting under assumptions: the normal form, signs, solving, and the form to show.

mod budget;
mod context;
mod facts;
mod pending;
mod signs;

pub use budget::Budget;
pub use context::Context;
pub use facts::Facts;
pub use pending::{Factored, Side, Solution};
pub use signs::Sign;
