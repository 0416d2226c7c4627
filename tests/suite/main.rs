//! The integration tests, in one binary so that they link once.

mod algebra;
mod command_line;
mod data_files;
mod derivations;
mod documents;
mod estimators;
mod examples;
mod expectations;
mod fits;
mod invariants;
mod language;
mod large;
mod limits;
mod manual;
mod marking;
mod plots;
mod random_densities;
mod sufficiency;
mod support;
