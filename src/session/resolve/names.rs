//! What a bare name stands for, and what to suggest when it stands for nothing.

use super::functions::{constant_named, is_function_name, usage_of};
use super::scope::named_value;
use super::{Binding, Resolver};
use crate::derivation::{Form, Text};
use crate::expr::{Aggregate, Role, Symbol};
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{Name, Node};
use crate::syntax::{CLAUSE_WORDS, Span, is_greek_letter, nearest};

/// A declared name with an ending that gives it a further meaning.
enum Derived<'a> {
    /// `x_i`, or `mu_1` for `mu1`
    Same(&'a str),
    /// `X_2`
    Single(&'a str, u16),
    /// `xbar`
    Mean(&'a str),
    /// `thetahat`
    Estimate(&'a str),
}

impl<'a> Resolver<'a> {
    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.locals.iter().any(|(local, _)| local == name)
            || self.scope.binding(name).is_some()
            || self.scope.quantity(name).is_some()
    }

    /// Whether brackets after the name hold a further factor, and not its arguments.
    pub(super) fn is_value(&self, name: &str) -> bool {
        let reads_as_variable = is_greek_letter(name) || (name.len() == 1 && !matches!(name, "f" | "g" | "h" | "F"));
        !matches!(name, "Gamma" | "Beta")
            && (self.is_declared(name)
                || constant_named(name).is_some()
                || self.is_derived(name)
                || (self.has_free_names && reads_as_variable && !is_function_name(name)))
    }

    pub(super) fn name(&mut self, name: &str, span: Span) -> Outcome<Form> {
        if let Some((_, symbol)) = self.locals.iter().rev().find(|(local, _)| local == name) {
            return Ok(symbol.into());
        }
        if let Some(binding) = self.scope.binding(name) {
            self.is_random |= matches!(binding, Binding::Random(_));
            return Ok(match binding {
                Binding::Symbol(symbol) | Binding::Random(symbol) => named_value(symbol),
                Binding::Fixed(form) => form.clone(),
            });
        }
        if let Some(quantity) = self.scope.quantity(name) {
            self.is_random |= quantity.value.has_data();
            return Ok(Form::label(name).meaning(&quantity.value));
        }
        if let Some(line) = self.scope.withdrawn_on(name) {
            return Err(Failure::new(
                span,
                format!("not run: it needs `{name}` from line {line}, which gave no value"),
            ));
        }
        if let Some(constant) = constant_named(name) {
            return Ok(Form::Constant(constant));
        }
        if let Some(derived) = self.derived(name) {
            return self.derived_value(derived, span);
        }
        if let Some(answer) = self.answer_named(name, span) {
            return answer;
        }
        let is_function = is_function_name(name) && name.len() > 1 && !is_greek_letter(name);
        match (is_function, self.has_free_names) {
            (true, _) => Err(Failure::new(span, format!("`{name}` is a function, and needs its argument in brackets"))
                .with_help(format!("write `{}`, with any power after the bracket", usage_of(name)))),
            (false, true) => Ok(Form::Symbol(Symbol::new(name, Role::Constant))),
            (false, false) => Err(self.unknown_name(name, span)),
        }
    }

    /// Whether the name would be read as one observation, as `x0` and `X_1` are unless they are declared.
    pub fn is_single(&self, name: &str) -> bool {
        matches!(self.derived(name), Some(Derived::Single(..)))
    }

    /// Whether the name is a declared one with an ending, such as `x_i`.
    pub fn is_derived(&self, name: &str) -> bool {
        self.derived(name).is_some()
    }

    fn row_symbol(&self, name: &str) -> Option<&'a Symbol> {
        match self.scope.binding(name)? {
            Binding::Symbol(symbol) | Binding::Random(symbol) => symbol.row_of().map(|_| symbol),
            Binding::Fixed(_) => None,
        }
    }

    fn derived<'n>(&self, name: &'n str) -> Option<Derived<'n>>
    where
        'a: 'n,
    {
        let stem = |ending: &str| name.strip_suffix(ending).map(|stem| stem.trim_end_matches('_'));
        let row_stem = |ending: &str| stem(ending).filter(|stem| self.row_symbol(stem).is_some());
        let digits = &name[name.trim_end_matches(|character: char| character.is_ascii_digit()).len()..];
        let is_respelling = |declared: &&str| {
            !digits.is_empty() && declared.strip_suffix(digits).map(|stem| stem.trim_end_matches('_')) == stem(digits)
        };
        let is_observed = |stem: &&str| self.row_symbol(stem).is_some_and(Symbol::is_data);
        (crate::syntax::without_index(name).filter(|stem| self.row_symbol(stem).is_some()).map(Derived::Same))
            .or_else(|| self.scope.names().find(is_respelling).map(Derived::Same))
            .or_else(|| Some(Derived::Single(stem(digits).filter(is_observed)?, digits.parse().ok()?)))
            .or_else(|| row_stem("bar").map(Derived::Mean))
            .or_else(|| stem("hat").filter(|stem| self.is_declared(stem)).map(Derived::Estimate))
    }

    fn derived_value(&mut self, derived: Derived, span: Span) -> Outcome<Form> {
        let (Derived::Same(stem) | Derived::Single(stem, _) | Derived::Mean(stem) | Derived::Estimate(stem)) = derived;
        let form = self.name(stem, span)?;
        match (derived, &form) {
            (Derived::Single(_, row), Form::Symbol(symbol)) => self.single(symbol, row, span),
            (Derived::Mean(_), _) => self.aggregate(Aggregate::Mean, vec![form], span),
            (Derived::Estimate(_), _) => self.estimate_of(form, "mle", span),
            _ => Ok(form),
        }
    }

    fn single(&self, variable: &Symbol, row: u16, span: Span) -> Outcome<Form> {
        let block = variable.row_of().unwrap_or_default();
        let size = self.scope.samples.get(usize::from(block)).and_then(|sample| sample.size.as_i64());
        if row == 0 || size.is_some_and(|size| i64::from(row) > size) {
            let last = size.map_or(String::new(), |size| format!(" to {size}"));
            return Err(Failure::new(span, format!("there is no observation {row}: they are numbered from 1{last}")));
        }
        Ok(Form::Symbol(Symbol::new(variable.name(), Role::Single { block, row })))
    }

    pub(super) fn order_statistic(&mut self, variable: &Name, rank: &Node, span: Span) -> Outcome<Form> {
        let arguments = vec![self.name(&variable.text, variable.span)?, self.form(rank)?];
        self.aggregate(Aggregate::Order, arguments, span)
    }

    pub(super) fn unknown_name(&self, name: &str, span: Span) -> Failure {
        let mut declared: Vec<&str> = self.scope.names().chain(self.locals.iter().map(|(local, _)| &**local)).collect();
        declared.dedup();
        let row_stem = name.split_once('_').map(|(stem, _)| stem).filter(|stem| self.row_symbol(stem).is_some());
        let help: Text = if let Some(stem) = row_stem {
            format!("write `{stem}_1`, `{stem}_2` for single observations, and `{stem}_(n)` for the largest").into()
        } else if let Some(factors) = as_product(name, &declared) {
            format!("for a product, leave a space: `{}`", factors.join(" ")).into()
        } else if let Some(meant) = nearest(name, declared.iter().chain(CLAUSE_WORDS).copied()) {
            format!("did you mean `{meant}`?").into()
        } else {
            let listed = Text::listing(declared.iter().take(MOST_NAMES_LISTED).map(|name| format!("`{name}`")));
            crate::text!("the model has {}; a constant is declared in it with `known {}`", listed, name)
        };
        Failure::new(span, format!("unknown name `{name}`")).with_help(help)
    }
}

const MOST_NAMES_LISTED: usize = 12;

/// `thetax` as `theta` and `x`, taking the longest name each time.
fn as_product<'a>(mut name: &str, declared: &[&'a str]) -> Option<Vec<&'a str>> {
    let mut factors = Vec::new();
    while !name.is_empty() && factors.len() < 4 {
        let candidates = declared.iter().copied().chain(["pi", "e", "exp", "log", "ln", "sqrt"]);
        let factor = candidates.filter(|factor| name.starts_with(factor)).max_by_key(|factor| factor.len())?;
        name = &name[factor.len()..];
        factors.push(factor);
    }
    (name.is_empty() && factors.len() > 1).then_some(factors)
}
