//! Plots of likelihoods, densities and expressions.
