//! A set of assumptions, with all that has been worked out under them.

use super::{Budget, Facts};
use crate::expr::{Domain, Expr, Symbol};

/// Every operation of the algebra is a method of this. Results are remembered, so keep one for as long as it is true.
pub struct Context {
    facts: Facts,
    budget: Budget,
}

impl Context {
    pub fn new(facts: Facts, budget: &Budget) -> Self {
        Self { facts, budget: budget.clone() }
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
}
