//! The exact theory of estimators.
