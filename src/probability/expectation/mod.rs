//! Expectations, probabilities and quantiles of one row.
