//! Models, the catalogue, the exponential-family split, expectations and sampling distributions.

pub mod expectation;
pub mod family;
pub mod integration;
pub mod model;
pub mod sampling;
