//! One deterministic count of work, so that giving up happens at the same place on every machine.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Clones share one count.
#[derive(Clone)]
pub struct Budget(Rc<Account>);

struct Account {
    left: Cell<i64>,
    depth: Cell<u32>,
    interrupt: Arc<AtomicBool>,
}

impl Budget {
    /// A unit is about one product of two terms. This many take about half a second.
    const STATEMENT: i64 = 4_000_000;

    /// Searches that call each other stop at this depth.
    const MAX_DEPTH: u32 = 14;

    /// The work stops when `interrupt` is set.
    pub fn new(interrupt: Arc<AtomicBool>) -> Self {
        Self(Rc::new(Account { left: Cell::new(Self::STATEMENT), depth: Cell::new(0), interrupt }))
    }

    /// For the start of a statement.
    pub fn refill(&self) {
        self.0.left.set(Self::STATEMENT);
        self.0.depth.set(0);
    }

    /// `None` once the budget is spent, for use with `?`.
    pub fn spend(&self, units: usize) -> Option<()> {
        self.0.left.set(self.0.left.get().saturating_sub_unsigned(units as u64));
        (!self.is_spent()).then_some(())
    }

    pub fn is_spent(&self) -> bool {
        self.0.left.get() < 0 || self.is_interrupted()
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.interrupt.load(Ordering::Relaxed)
    }

    /// Runs a search that may start others, unless too many are open already.
    pub(super) fn deeper<T>(&self, search: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = Some(self.0.depth.get()).filter(|&depth| depth < Self::MAX_DEPTH)?;
        self.spend(20)?;
        self.0.depth.set(depth + 1);
        let found = search();
        self.0.depth.set(depth);
        found
    }

    /// Runs an attempt that may fail with at most this many units, and keeps the rest for later.
    pub fn within<T>(&self, units: usize, attempt: impl FnOnce() -> T) -> T {
        let before = self.0.left.get();
        let allowed = before.min(units as i64);
        self.0.left.set(allowed);
        let result = attempt();
        self.0.left.set(before - allowed + self.0.left.get().max(if allowed < before { 0 } else { -1 }));
        result
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Arc::default())
    }
}
