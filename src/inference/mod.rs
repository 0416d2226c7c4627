//! The questions that are asked of a model, each answered with its steps.

pub mod estimators;
pub mod fit;
pub mod information;
pub mod likelihood;
pub mod marking;
pub mod mle;
pub mod pictures;
mod problem;
pub mod simulation;
pub mod sufficiency;

pub use problem::{Problem, Quantity, QuantityKind};
