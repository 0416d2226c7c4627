//! Tests of sufficiency.
