//! Evaluation, special functions, quadrature and optimisation.

pub mod evaluate;
pub mod inversion;
pub mod program;
pub mod quadrature;
pub mod roots;
pub mod simplex;
pub mod special;
pub mod symmetric;
