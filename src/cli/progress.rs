//! A sign of life on standard error, for a statement that takes long.

use indicatif::{ProgressBar, ProgressStyle};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
struct State {
    /// `None` between statements.
    started: Option<Instant>,
    description: String,
    spinner: Option<ProgressBar>,
}

/// What the running statement says that it is doing. Clones share it.
#[derive(Clone, Default)]
pub struct Task(Arc<Mutex<State>>);

impl Task {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn describe(&self, task: &str, done: u64, total: u64) {
        self.state().description = match done.saturating_mul(100).checked_div(total) {
            Some(percent) => format!("{task}: {}%", percent.min(100)),
            None => task.into(),
        };
    }

    /// Runs a script with one thread that looks out for a slow statement.
    pub fn watch<T>(&self, script: impl FnOnce() -> T) -> T {
        let (running, ended) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    self.state().tick();
                }
            });
            let _running = running;
            script()
        })
    }

    /// Runs a statement. Any spinner is gone before its output is printed.
    pub fn time<T>(&self, statement: impl FnOnce() -> T) -> T {
        *self.state() = State { started: Some(Instant::now()), description: "working".into(), spinner: None };
        let result = statement();
        if let Some(spinner) = std::mem::take(&mut *self.state()).spinner {
            spinner.finish_and_clear();
        }
        result
    }
}

impl State {
    fn tick(&mut self) {
        if self.started.is_none_or(|started| started.elapsed() < DELAY) {
            return;
        }
        let spinner = self.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed}; Ctrl-C stops it)");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
            ProgressBar::new_spinner().with_elapsed(DELAY).with_style(style)
        });
        spinner.set_message(self.description.clone());
        spinner.tick();
    }
}
