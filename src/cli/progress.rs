//! A sign of life on standard error, for a statement that takes long.

use indicatif::{ProgressBar, ProgressStyle};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// What the running statement says that it is doing. Clones share it.
#[derive(Clone, Default)]
pub struct Task(Arc<Mutex<String>>);

impl Task {
    fn description(&self) -> MutexGuard<'_, String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn describe(&self, task: &str, done: u64, total: u64) {
        *self.description() = match done.saturating_mul(100).checked_div(total) {
            Some(percent) => format!("{task}: {}%", percent.min(100)),
            None => task.into(),
        };
    }

    /// Does the work. After a second, a spinner shows until it ends.
    pub fn shown_during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.describe("working", 0, 0);
        let (running, ended) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let lasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                if lasts(DELAY) {
                    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed}; Ctrl-C stops it)");
                    let spinner = ProgressBar::new_spinner().with_elapsed(DELAY);
                    spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
                    while lasts(TICK) {
                        spinner.set_message(self.description().clone());
                        spinner.tick();
                    }
                    spinner.finish_and_clear();
                }
            });
            let _running = running;
            work()
        })
    }
}
