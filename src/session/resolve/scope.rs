//! The names in force, and what each stands for.

use crate::derivation::{Form, Label};
use crate::expr::{Role, Sample, Symbol};
use crate::inference::Quantity;
use crate::session::{Failure, Outcome};
use crate::syntax::Span;
use rustc_hash::FxHashMap;

/// The most names in a model, and the most quantities that may be named after it.
pub const MAX_NAMES: usize = 1000;

#[derive(Clone, Default)]
pub struct Scope {
    bindings: Vec<(String, Binding)>,
    quantities: Vec<Quantity>,
    /// Quantities whose statement gave no value, each with its line.
    withdrawn: FxHashMap<String, usize>,
    /// One for each block of the model.
    pub samples: Vec<Sample>,
}

#[derive(Clone)]
pub enum Binding {
    Symbol(Symbol),
    /// The capital letter of an observed variable.
    Random(Symbol),
    /// A known value, or an argument of a named distribution.
    Fixed(Form),
}

impl Scope {
    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.bindings.push((name.to_string(), binding));
    }

    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().rev().find(|(own, _)| own == name).map(|(_, binding)| binding)
    }

    pub fn quantity(&self, name: &str) -> Option<&Quantity> {
        self.quantities.iter().find(|quantity| quantity.name == name)
    }

    pub fn quantities(&self) -> &[Quantity] {
        &self.quantities
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let quantities = self.quantities.iter().map(|quantity| quantity.name.as_str());
        self.bindings.iter().map(|(name, _)| name.as_str()).chain(quantities)
    }

    pub fn define(&mut self, quantity: Quantity, span: Span) -> Outcome<()> {
        let name = &quantity.name;
        if self.binding(name).is_some() {
            return Err(Failure::new(span, format!("`{name}` is already a name in the model"))
                .with_help(format!("choose another, such as `{name}2`")));
        }
        self.quantities.retain(|earlier| earlier.name != *name);
        if self.quantities.len() == MAX_NAMES {
            return Err(Failure::new(
                span,
                format!("too many quantities are named: the limit is {MAX_NAMES} for one model"),
            ));
        }
        self.withdrawn.remove(name);
        self.quantities.push(quantity);
        Ok(())
    }

    pub fn withdraw(&mut self, name: &str, line: usize) {
        self.quantities.retain(|earlier| earlier.name != name);
        self.withdrawn.insert(name.to_string(), line);
    }

    pub fn withdrawn_on(&self, name: &str) -> Option<usize> {
        self.withdrawn.get(name).copied()
    }
}

/// What the bare name of a symbol stands for: σ, where the symbol is σ².
pub fn named_value(symbol: &Symbol) -> Form {
    match symbol.role() {
        Role::Square => Form::Label(Label::new(symbol.name())).meaning(&symbol.expr().sqrt()),
        _ => symbol.into(),
    }
}
