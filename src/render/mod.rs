//! Reports, laid out for the terminal, for documents and for programs.

mod entry;

pub use entry::{Content, Entry, Fault};
