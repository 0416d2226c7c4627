//! From the syntax tree to a display tree and its value, with every name given its meaning.

mod answers;
mod calculus;
mod conditions;
mod functions;
mod limits;
mod names;
mod operators;
mod products;
mod scope;
mod uses;

pub use functions::{built_in_names, function_usages, is_function_name};
pub use limits::check_density;
pub use scope::{Binding, MAX_NAMES, Scope};
pub use uses::{NameUse, names_in};

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::{Failure, Outcome};
use crate::derivation::{Form, Step};
use crate::expr::{Constant, Expr, Function, Head, Rational, Role, Symbol};
use crate::inference::Problem;
use crate::syntax::Span;
use crate::syntax::ast::{Case, Node, NodeKind, Term};

pub struct Resolved {
    /// As it was typed. It lowers to `value`.
    pub form: Form,
    pub value: Expr,
    /// The working of each `E`, `Var`, `P` and the like in it.
    pub steps: Vec<Step>,
    /// What that working needs, such as n > 2.
    pub conditions: Vec<Expr>,
    /// Whether the data were written in capitals.
    pub is_random: bool,
    /// Whether it is one operator and nothing else, so that `steps` end in its value.
    pub is_one_operator: bool,
}

pub struct Resolver<'a> {
    scope: &'a Scope,
    source: &'a str,
    problem: Option<&'a Problem>,
    /// Whether an undeclared name is a free real symbol.
    has_free_names: bool,
    /// Names that an enclosing integral, series or operator has bound.
    locals: Vec<(String, Symbol)>,
    steps: Vec<Step>,
    conditions: Vec<Expr>,
    is_random: bool,
    /// The total order of the derivatives that enclose what is being read.
    derivative_order: usize,
    /// On a second pass after a fault, each part is lowered to find the one to blame.
    is_locating_fault: bool,
}

/// The search for the part to blame costs a formula's length times its depth, so a longer one is blamed whole.
const LONGEST_SEARCHED: usize = 2000;

/// A larger divisor is simplified, to see if it is zero, only when a sampled value suggests so.
const LARGEST_UNSAMPLED: usize = 100;

/// Reads a node as a value or as a condition.
type Reader<'a> = fn(&mut Resolver<'a>, &Node) -> Outcome<Form>;

impl<'a> Resolver<'a> {
    /// For the text of a model, in which no question can be asked.
    pub fn new(scope: &'a Scope, source: &'a str) -> Self {
        Self {
            scope,
            source,
            problem: None,
            has_free_names: false,
            locals: Vec::new(),
            steps: Vec::new(),
            conditions: Vec::new(),
            is_random: false,
            derivative_order: 0,
            is_locating_fault: false,
        }
    }

    /// For a question about this problem, or about free symbols if there is none.
    pub fn asking(self, problem: Option<&'a Problem>) -> Self {
        Self { problem, has_free_names: problem.is_none(), ..self }
    }

    pub fn resolve(mut self, node: &Node) -> Outcome<Resolved> {
        self.form_and_value(node).map(|(form, value)| self.finish(form, value))
    }

    /// As `resolve`, but a moment that does not exist is an answer, whose value is undefined.
    pub fn resolve_answer(mut self, node: &Node) -> Outcome<Resolved> {
        let form = self.form(node)?;
        let (form, value) = match &form {
            Form::Means(shown, value) if operators::is_operator(shown) && value.is(Constant::Undefined) => {
                (form.clone(), value.clone())
            }
            _ => self.with_value(form, node, Self::form)?,
        };
        Ok(self.finish(form, value))
    }

    pub fn resolve_condition(mut self, node: &Node) -> Outcome<Resolved> {
        self.lowered(node, Self::condition).map(|(form, value)| self.finish(form, value))
    }

    fn finish(self, form: Form, value: Expr) -> Resolved {
        let is_one_operator = matches!(&form, Form::Means(shown, _) if operators::is_operator(shown));
        let form = if self.is_random { Form::random(form) } else { form };
        let Self { steps, conditions, is_random, .. } = self;
        Resolved { form, value, steps, conditions, is_random, is_one_operator }
    }

    /// An expression as typed, and its value.
    pub fn form_and_value(&mut self, node: &Node) -> Outcome<(Form, Expr)> {
        self.lowered(node, Self::form)
    }

    pub fn value(&mut self, node: &Node) -> Outcome<Expr> {
        Ok(self.form_and_value(node)?.1)
    }

    fn lowered(&mut self, node: &Node, read: Reader<'a>) -> Outcome<(Form, Expr)> {
        let form = read(self, node)?;
        self.with_value(form, node, read)
    }

    fn with_value(&mut self, form: Form, node: &Node, read: Reader<'a>) -> Outcome<(Form, Expr)> {
        match self.sound_value(&form, node.span) {
            Ok(value) => Ok((form, value)),
            Err(failure) if self.is_locating_fault || node.span.length() > LONGEST_SEARCHED => Err(failure),
            Err(failure) => {
                self.is_locating_fault = true;
                Err(read(self, node).err().unwrap_or(failure))
            }
        }
    }

    fn sound_value(&self, form: &Form, span: Span) -> Outcome<Expr> {
        let value = limits::lowered(form, span)?;
        let divides = matches!(form, Form::Quotient(..) | Form::Product(_));
        if value.any(&Expr::is_fault) || self.divides_by_hidden_zero(&value) {
            let cause = if divides { "this divides by zero" } else { "this is undefined: it has no real value" };
            return Err(Failure::new(span, cause));
        }
        Ok(value)
    }

    /// For a form that repeats its parts, so that nesting it cannot double the size at every level.
    fn bounded(&self, form: Form, span: Span) -> Outcome<Form> {
        limits::lowered(&form, span).map(|_| form)
    }

    /// Whether this holds a negative power of a sum that is zero once it is simplified.
    fn divides_by_hidden_zero(&self, value: &Expr) -> bool {
        let Some(context) = self.problem.map(Problem::context) else { return false };
        let looks_zero = |sum: &Expr| context.points().first()?.agree(sum, &Expr::zero());
        let tried = RefCell::new(FxHashSet::default());
        value.any(&|part| {
            let (Head::Pow, [base, exponent]) = (part.head(), part.args()) else { return false };
            base.is_sum()
                && exponent.as_number().is_some_and(Rational::is_negative)
                && tried.borrow_mut().insert(base.clone())
                && looks_zero(base).unwrap_or(base.size() <= LARGEST_UNSAMPLED)
                && context.is_zero(base)
        })
    }

    fn form(&mut self, node: &Node) -> Outcome<Form> {
        let form = match &node.kind {
            NodeKind::Number { value, is_decimal } => Ok(self.number(value.clone().into(), *is_decimal, node.span)),
            NodeKind::Name(name) => self.name(name, node.span),
            NodeKind::OrderStatistic { variable, rank } => self.order_statistic(variable, rank, node.span),
            NodeKind::Sum(terms) => self.sum(terms),
            NodeKind::Product(factors) => self.product(factors),
            NodeKind::Negate(inner) => self.form(inner).map(Form::negative),
            _ if self.hides_product(node) => self.hidden_product(node),
            NodeKind::Power { base, exponent } => self.power(base, exponent),
            NodeKind::Factorial(inner) => self.form(inner).map(factorial),
            NodeKind::Root(inner) => self.form(inner).map(root),
            NodeKind::Abs(inner) => self.form(inner).map(|inner| Form::Call(Function::Abs, vec![inner])),
            NodeKind::Group(inner) => self.bracketed(inner),
            NodeKind::Apply { name, arguments } => self.call(name, arguments, node.span),
            NodeKind::Cases(cases) => limits::check_cases(cases, node.span).and_then(|()| self.cases(cases)),
            _ => Err(not_a_value(node)),
        }?;
        if self.is_locating_fault {
            self.sound_value(&form, node.span)?;
        }
        Ok(form)
    }

    /// A condition in brackets stands for its indicator.
    fn bracketed(&mut self, inner: &Node) -> Outcome<Form> {
        if conditions::is_condition(inner) { self.indicator(std::slice::from_ref(inner)) } else { self.form(inner) }
    }

    fn number(&self, value: Rational, is_decimal: bool, span: Span) -> Form {
        let text = span.text(self.source);
        let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        match text.strip_prefix('.') {
            _ if !is_decimal || value.is_integer() || !is_plain => Form::of(&value.into()),
            Some(fraction) => Form::Decimal(format!("0.{fraction}"), value),
            None => Form::Decimal(text.to_string(), value),
        }
    }

    fn sum(&mut self, terms: &[Term]) -> Outcome<Form> {
        let mut forms = Vec::with_capacity(terms.len());
        for term in terms {
            let form = self.form(&term.node)?;
            forms.push(if term.subtracted { form.negative() } else { form });
        }
        Ok(Form::Sum(forms))
    }

    fn power(&mut self, base: &Node, exponent: &Node) -> Outcome<Form> {
        let (base, exponent) = (self.form(base)?, self.form(exponent)?);
        Ok(raise(base, exponent))
    }

    fn cases(&mut self, cases: &[Case]) -> Outcome<Form> {
        let mut branches = Vec::new();
        for case in cases {
            let condition = case.condition.as_ref().map(|condition| self.condition(condition)).transpose()?;
            branches.push((self.form(&case.value)?, condition));
        }
        Ok(Form::Cases(branches))
    }
}

fn root(of: Form) -> Form {
    Form::Root(Box::new(of))
}

fn factorial(of: Form) -> Form {
    Form::Call(Function::Factorial, vec![of])
}

fn raise(base: Form, exponent: Form) -> Form {
    match &base {
        Form::Constant(Constant::E) => Form::Exp(Box::new(exponent)),
        Form::Means(_, root) if exponent == Form::from(2) && is_root_of_square(root) => Form::of(root.base()),
        _ => base.raised(exponent),
    }
}

fn is_root_of_square(value: &Expr) -> bool {
    value.base().as_symbol().is_some_and(|symbol| symbol.role() == Role::Square)
        && value.exponent() == Expr::ratio(1, 2)
}

fn not_a_value(node: &Node) -> Failure {
    match &node.kind {
        NodeKind::List(items) if items.is_empty() => Failure::new(node.span, "there is nothing in these brackets"),
        NodeKind::List(_) => Failure::new(node.span, "expected one value, found a list")
            .with_help("a decimal is written with a point, and a binomial coefficient as `binom(n, x)`"),
        NodeKind::Given { .. } => Failure::new(node.span, "`given` belongs inside `E[...]`, `Var[...]` or `P(...)`"),
        _ => Failure::new(node.span, "expected a value, found a condition")
            .with_help("write `ind(...)` for its indicator, or `P(...)` for its probability"),
    }
}
