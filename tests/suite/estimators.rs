//! Tests of estimators.
