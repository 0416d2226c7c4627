//! Evaluation, special functions, quadrature and optimisation.

pub mod evaluate;
pub mod program;
pub mod quadrature;
pub mod roots;
pub mod special;
