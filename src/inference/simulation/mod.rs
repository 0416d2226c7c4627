//! Simulated sampling distributions.
