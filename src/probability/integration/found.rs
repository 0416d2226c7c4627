//! A closed form before it is simplified and checked, and the chain that shows it.

use super::conditions::proviso;
use super::convergence::Verdict;
use super::method::{self, Method};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Symbol};

pub(super) struct Found {
    pub value: Expr,
    pub conditions: Vec<Expr>,
    pub methods: Vec<Method>,
    /// A new variable, in terms of the first.
    pub change: Option<(Symbol, Expr)>,
    pub antiderivative: Option<Expr>,
    /// What the total equals on the way to the value.
    pub lines: Vec<Form>,
}

impl Found {
    pub fn of(value: Expr) -> Self {
        Self {
            value,
            conditions: Vec::new(),
            methods: Vec::new(),
            change: None,
            antiderivative: None,
            lines: Vec::new(),
        }
    }

    pub fn new(value: Expr, method: Method) -> Self {
        Self::of(value).after(method)
    }

    pub fn after(mut self, method: Method) -> Self {
        self.methods.insert(0, method);
        self
    }

    pub fn subject_to(mut self, verdict: Verdict) -> Self {
        match verdict {
            Verdict::Converges(conditions) => self.conditions.extend(conditions),
            Verdict::Diverges(value) => return Self::new(value, Method::Divergent),
        }
        self
    }

    /// For a value that was found for another total than the one shown.
    pub fn without_lines(self) -> Self {
        Self { change: None, antiderivative: None, lines: Vec::new(), ..self }
    }

    pub fn sum(parts: Vec<Self>) -> Self {
        let parts = match <[Self; 1]>::try_from(parts) {
            Ok([only]) => return only,
            Err(parts) => parts,
        };
        let mut all = Self::of(parts.iter().map(|part| part.value.clone()).sum());
        for part in parts {
            all.conditions.extend(part.conditions);
            all.methods.extend(part.methods);
        }
        all
    }

    pub fn step(self, first: Option<Form>, value: &Expr, conditions: &[Expr], is_sum: bool) -> Step {
        let kind = if is_sum { "series" } else { "integral" };
        let reason = match value {
            _ if value.is_fault() => {
                format!("The positive and the negative part of the {kind} both diverge, so it has no value.").into()
            }
            _ if value.is_infinite() => format!("The {kind} diverges.").into(),
            _ => method::reason(&self.methods, self.change.as_ref(), self.antiderivative.as_ref()),
        };
        let mut lines = first.into_iter().chain(self.lines).chain((!value.is_fault()).then(|| value.into()));
        let start = Step::show(reason, lines.next().unwrap_or_else(|| value.into()));
        lines.fold(start, Step::equals).provided(proviso(conditions))
    }
}

/// A constant times an integral or a sum.
pub(super) fn written(
    constant: &Expr,
    body: impl Into<Form>,
    variable: &Symbol,
    [from, to]: [&Expr; 2],
    is_sum: bool,
) -> Form {
    let parts = Box::new([body.into(), variable.into(), from.into(), to.into()]);
    scaled(constant, if is_sum { Form::Series(parts) } else { Form::Integral(parts) }, Form::Product)
}

/// The constant before the form, with its sign in front of both.
pub(super) fn scaled(constant: &Expr, form: Form, join: fn(Vec<Form>) -> Form) -> Form {
    match constant {
        _ if constant.looks_negative() => scaled(&-constant, form, join).negative(),
        _ if constant.is_one() => form,
        _ => join(vec![Form::of(constant), form]),
    }
}
