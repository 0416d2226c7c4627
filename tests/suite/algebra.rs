//! Tests of algebra.
