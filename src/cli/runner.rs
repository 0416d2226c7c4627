//! A session joined to the file system and the terminal.

use super::{Stop, progress};
use crate::derivation::Value;
use crate::render::{Content, Entry};
use crate::session::{DataSource, Host, Session};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::rc::Rc;

struct Folder {
    path: PathBuf,
    opened: Rc<RefCell<Vec<PathBuf>>>,
    task: progress::Task,
}

impl Host for Folder {
    fn open(&self, path: &str) -> io::Result<Box<dyn DataSource>> {
        let path = self.path.join(path);
        let file = File::open(&path)?;
        self.opened.borrow_mut().push(path);
        Ok(Box::new(file))
    }

    fn progress(&self, task: &str, done: u64, total: u64) {
        self.task.describe(task, done, total);
    }
}

pub struct Runner {
    pub session: Session,
    opened: Rc<RefCell<Vec<PathBuf>>>,
    /// `None` unless standard error is a terminal.
    task: Option<progress::Task>,
}

impl Runner {
    /// Paths in the statements are relative to the folder.
    pub fn new(folder: &Path, is_interactive: bool, task: progress::Task) -> Self {
        let opened = Rc::<RefCell<_>>::default();
        let host = Folder { path: folder.into(), opened: Rc::clone(&opened), task: task.clone() };
        let session = if is_interactive { Session::interactive(host) } else { Session::new(host) };
        Self { session, opened, task: io::stderr().is_terminal().then_some(task) }
    }

    pub fn run(&mut self, script: &str, take: impl FnMut(Entry) -> Result<(), Stop>) -> Result<(), Stop> {
        let mut entries = self.session.run(script);
        match &self.task {
            Some(task) => task.watch(|| std::iter::from_fn(|| task.time(|| entries.next())).try_for_each(take)),
            None => entries.try_for_each(take),
        }
    }

    pub fn data_files(&self) -> Vec<PathBuf> {
        self.opened.borrow().clone()
    }
}

/// An error, or a `check` that was wrong.
pub fn has_failed(entry: &Entry) -> bool {
    match &entry.content {
        Content::Fault(_) => true,
        Content::Report(report) => {
            entry.command == "check" && report.result.field("verdict") == Some(&Value::from("wrong"))
        }
        Content::Prose(_) => false,
    }
}
