//! What a session needs from the program that runs it, since it does no I/O itself.

use std::io::{self, Read, Seek};

/// An open data file. Any type that can be read, sought and sent is one.
pub trait DataSource: Read + Seek + Send {}

impl<T: Read + Seek + Send> DataSource for T {}

/// Opens data files for a [`Session`](super::Session), and hears of its progress.
pub trait Host {
    /// The file that a `data` statement names.
    fn open(&self, path: &str) -> io::Result<Box<dyn DataSource>>;

    /// Told now and then that a long task has done this much of its total.
    fn progress(&self, _task: &str, _done: u64, _total: u64) {}
}

/// A host for scripts that read no files.
pub struct NoFiles;

impl Host for NoFiles {
    fn open(&self, _: &str) -> io::Result<Box<dyn DataSource>> {
        Err(io::ErrorKind::NotFound.into())
    }
}
