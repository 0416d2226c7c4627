//! A sign of life on standard error, for a statement that takes long.

use super::complain;
use signal_hook::consts::SIGINT;
use signal_hook::{flag, low_level};
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);
/// The width of `^C`.
const ECHO: usize = 2;
const FRAMES: [char; 4] = ['|', '/', '-', '\\'];

#[derive(Default)]
struct State {
    /// `None` between statements.
    started: Option<Instant>,
    task: String,
    percent: Option<u64>,
    /// How many columns of the line are in use.
    drawn: usize,
    /// While this is set, Ctrl-C ends a batch at once. Otherwise it waits for the line to be cleared.
    is_clear: Arc<AtomicBool>,
    must_end: Arc<AtomicBool>,
}

/// What the running statement says that it is doing. Clones share it.
#[derive(Clone, Default)]
pub struct Task(Arc<Mutex<State>>);

impl Task {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a batch, which Ctrl-C ends as it does any program.
    pub fn ending_at_ctrl_c() -> io::Result<Self> {
        let state = State { is_clear: Arc::new(true.into()), ..State::default() };
        if io::stderr().is_terminal() {
            flag::register_conditional_default(SIGINT, state.is_clear.clone())?;
            flag::register(SIGINT, state.must_end.clone())?;
        }
        Ok(Self(Arc::new(state.into())))
    }

    pub fn describe(&self, task: &str, done: u64, total: u64) {
        let mut state = self.state();
        task.clone_into(&mut state.task);
        state.percent = done.saturating_mul(100).checked_div(total);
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
        self.describe("Working", 0, 0);
        self.state().started = Some(Instant::now());
        let result = statement();
        self.state().clear();
        result
    }
}

impl State {
    fn tick(&mut self) {
        if self.must_end.load(SeqCst) {
            self.clear();
        }
        let Some(elapsed) = self.started.map(|started| started.elapsed()).filter(|&time| time >= DELAY) else { return };
        let frame = FRAMES[(elapsed.as_millis() / TICK.as_millis()) as usize % FRAMES.len()];
        let share = self.percent.map_or(String::new(), |percent| format!(": {}%", percent.min(100)));
        let line = format!("{frame} {}{share} ({}s; Ctrl-C stops it)", self.task, elapsed.as_secs());
        // The terminal's echo of Ctrl-C must fit on the line too, or that could not be cleared.
        let columns = terminal_size::terminal_size_of(io::stderr()).map_or(usize::MAX, |(width, _)| width.0.into());
        self.drawn = self.drawn.max(line.len()).min(columns.saturating_sub(ECHO + 1));
        self.is_clear.store(false, SeqCst);
        complain(&format!("\r{line:0$.0$}", self.drawn));
    }

    fn clear(&mut self) {
        self.started = None;
        if self.drawn > 0 {
            complain(&format!("\r{:1$}\r", "", std::mem::take(&mut self.drawn) + ECHO));
        }
        self.is_clear.store(true, SeqCst);
        if self.must_end.load(SeqCst) {
            let _ = low_level::emulate_default_handler(SIGINT);
        }
    }
}
