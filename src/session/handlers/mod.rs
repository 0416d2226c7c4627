//! For each family of statements, the step from its syntax to the question that answers it.

pub mod check;
pub mod data;
pub mod estimators;
pub mod expression;
pub mod help;
pub mod information;
pub mod plot;
pub mod sufficiency;
