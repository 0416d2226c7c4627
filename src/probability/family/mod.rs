//! The split of a log-density into natural parameters and statistics.
