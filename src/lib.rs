//! A likelihood workbench: from a typed density to a checked, worked solution.

pub mod algebra;
pub mod cli;
pub mod derivation;
pub mod expr;
pub mod inference;
pub mod numeric;
pub mod probability;
pub mod render;
pub mod session;
pub mod syntax;
pub mod table;
