//! The laws and moments of statistics.
