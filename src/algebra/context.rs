//! A set of assumptions, with all that has been worked out under them.

use super::normal::{Atoms, Fraction, Kernels, Product};
use super::polynomial::Polynomial;
use super::sign::Range;
use super::{Budget, Facts, Sign};
use crate::expr::{Domain, Expr, Symbol};
use crate::numeric::evaluate::Point;
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

/// Every operation of the algebra is a method of this. Results are remembered, so keep one for as long as it is true.
pub struct Context {
    facts: Facts,
    budget: Budget,
    points: OnceCell<Vec<Point>>,
    pub(super) atoms: Cell<Atoms>,
    pub(super) kernels: RefCell<Kernels>,
    pub(super) fractions: Memo<(Atoms, Expr), Rc<Fraction>>,
    pub(super) products: Memo<(Atoms, Expr), Rc<Product>>,
    pub(super) ranges: Memo<Expr, Range>,
    pub(super) signs: Memo<Expr, Sign>,
    pub(super) oriented: Memo<Polynomial, (Expr, bool)>,
    pub(super) tidied: Memo<(Atoms, Expr), Expr>,
    pub(super) simplified: Memo<Expr, Expr>,
    pub(super) predictors: Memo<Expr, Rc<Context>>,
}

pub(super) type Memo<K, V> = RefCell<FxHashMap<K, V>>;

impl Context {
    pub fn new(facts: Facts, budget: &Budget) -> Self {
        Self {
            facts,
            budget: budget.clone(),
            points: OnceCell::new(),
            atoms: Cell::new(Atoms::Sums),
            kernels: RefCell::default(),
            fractions: Memo::default(),
            products: Memo::default(),
            ranges: Memo::default(),
            signs: Memo::default(),
            oriented: Memo::default(),
            tidied: Memo::default(),
            simplified: Memo::default(),
            predictors: Memo::default(),
        }
    }

    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// A context in which the condition holds too.
    pub fn assuming(&self, condition: &Expr) -> Self {
        let mut facts = self.facts.clone();
        facts.assume(condition);
        Self::new(facts, &self.budget)
    }

    /// A context in which the symbol has this domain, in place of any that it had.
    pub fn declaring(&self, symbol: &Symbol, domain: Domain) -> Self {
        let mut facts = self.facts.clone();
        facts.declare(symbol, domain);
        Self::new(facts, &self.budget)
    }

    /// Seeded points that satisfy the facts, with a small column for each row variable. Empty if none was found.
    pub fn points(&self) -> &[Point] {
        self.points.get_or_init(|| self.facts.draw_points())
    }

    /// What was found on a spent budget is not kept, since more budget could find more.
    pub(super) fn remember<K: Hash + Eq, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        work: impl FnOnce() -> Option<V>,
    ) -> Option<V> {
        if let Some(known) = memo.borrow().get(&key) {
            return Some(known.clone());
        }
        self.budget.spend(4)?;
        let value = work()?;
        if !self.budget.is_spent() {
            memo.borrow_mut().insert(key, value.clone());
        }
        Some(value)
    }

    pub(super) fn with_atoms<T>(&self, atoms: Atoms, work: impl FnOnce() -> T) -> T {
        let before = self.atoms.replace(atoms);
        let result = work();
        self.atoms.set(before);
        result
    }
}
