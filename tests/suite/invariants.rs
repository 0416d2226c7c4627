//! What must hold for any input. The fuzzers in `fuzz/` check the same files.

pub mod parser;
pub mod statements;
pub mod table;
