//! Textbook notation, decided once for the terminal, LaTeX and MathML.

mod arithmetic;
mod calculus;
mod functions;
mod symbols;

use super::language::{interval_fence, operator_name};
use super::markup::glyph::*;
use super::markup::{CURLY, Glyph, Level, Node, Piece, ROUND};
use super::names::Names;
use super::scope::Scope;
use crate::derivation::{Form, Link};
use crate::expr::{Expr, Relation};

/// Where the mathematics will stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// One line of a fixed-width font.
    Terminal,
    /// Typeset within a line, or in an exponent: fractions take a slash.
    Inline,
    /// Typeset as a part of a fraction or a matrix: fractions stack, and sums have no limits.
    Nested,
    /// Typeset on a line of its own.
    Display,
}

#[derive(Clone, Copy)]
pub struct Notation<'a> {
    scope: Scope<'a>,
    setting: Setting,
}

pub fn link_sign(link: Link) -> &'static Glyph {
    match link {
        Link::Is(Relation::Equal) => EQUAL,
        Link::Is(Relation::NotEqual) => UNEQUAL,
        Link::Is(Relation::Less) => LESS,
        Link::Is(Relation::LessEqual) => AT_MOST,
        Link::Is(Relation::Greater) => GREATER,
        Link::Is(Relation::GreaterEqual) => AT_LEAST,
        Link::Approximately => ABOUT,
        Link::Proportional => PROPORTIONAL,
        Link::In => IN,
        Link::Distributed => DISTRIBUTED,
        Link::Tends => TENDS,
        Link::TendsInLaw => TENDS_IN_LAW,
        Link::Iff => IFF,
        Link::Implies => IMPLIES,
    }
}

pub fn is_logical(link: Link) -> bool {
    matches!(link, Link::Iff | Link::Implies)
}

pub fn level_of(links: &[(Link, Form)]) -> Level {
    if links.iter().any(|(link, _)| is_logical(*link)) { Level::List } else { Level::Relation }
}

impl<'a> Notation<'a> {
    pub fn new(names: &'a Names, setting: Setting) -> Self {
        Self { scope: Scope::new(names), setting }
    }

    fn within(self, scope: Scope<'a>) -> Self {
        Self { scope, ..self }
    }

    /// For a place that has no more room than this.
    fn no_larger_than(self, setting: Setting) -> Self {
        Self { setting: if (self.setting as u8) < setting as u8 { self.setting } else { setting }, ..self }
    }

    fn stacks(self) -> bool {
        matches!(self.setting, Setting::Nested | Setting::Display)
    }

    pub fn node(self, form: &Form) -> Node {
        self.piece(form).node
    }

    fn script(self, form: &Form) -> Node {
        self.no_larger_than(Setting::Inline).node(form)
    }

    fn list<'f>(self, forms: impl IntoIterator<Item = &'f Form>) -> Node {
        Node::list(forms.into_iter().map(|form| self.node(form)))
    }

    pub fn piece(self, form: &Form) -> Piece {
        let all = |forms: &[Form]| forms.iter().map(|form| self.piece(form)).collect::<Vec<_>>();
        match form {
            Form::Value(value) => self.piece(&Form::of(value)),
            Form::Number(number) if number.is_integer() && !number.is_negative() => {
                Piece::atom(number.to_i64().map_or_else(|| Node::number(number), Node::number))
            }
            Form::Number(number) => self.piece(&Form::of(&Expr::number(number.clone()))),
            Form::Decimal(text, _) => symbols::decimal(text),
            Form::Float(value, significant) => symbols::float(*value, *significant),
            Form::Constant(constant) => self.constant(*constant),
            Form::Symbol(symbol) => self.symbol(symbol),
            Form::Label(label) => Piece::atom(symbols::label(label)),
            Form::Means(shown, _) => self.piece(shown),
            Form::Random(inner) => self.within(self.scope.random()).piece(inner),
            Form::Row(inner) => self.within(self.scope.in_row()).piece(inner),
            Form::Sum(terms) => Piece::sum(all(terms), MINUS),
            Form::Negative(inner) => self.piece(inner).negated(MINUS),
            Form::Product(factors) => arithmetic::product(all(factors)),
            Form::Times(factors) => arithmetic::times(all(factors)),
            Form::Quotient(above, below) => self.quotient(above, below),
            Form::Power(base, exponent) => self.power(base, exponent),
            Form::Root(inner) => {
                Piece::new(Node::Root(Box::new(self.no_larger_than(Setting::Nested).node(inner))), Level::Power)
            }
            Form::Exp(exponent) => self.exponential(exponent),
            Form::Call(function, arguments) => self.call(*function, arguments),
            Form::Over(aggregate, sample, arguments) => self.over(*aggregate, sample, arguments),
            Form::Cases(branches) => self.cases(branches),
            Form::Integral(parts) => self.integral(parts),
            Form::Series(parts) => self.series(parts),
            Form::Relation(first, links) => {
                let rest = links.iter().map(|(link, next)| (link_sign(*link), self.node(next)));
                Piece::new(Node::chain(self.node(first), rest), level_of(links))
            }
            Form::And(parts) => Piece::infix(all(parts), AND, Level::And, Level::And),
            Form::Or(parts) => Piece::infix(all(parts), OR, Level::Relation, Level::Or),
            Form::Not(inner) => {
                Piece::new(Node::Row(vec![Node::words("not "), self.node(inner).fenced(ROUND)]), Level::And)
            }
            Form::Apply(name, groups) => {
                let groups = Node::joined(groups.iter().map(|group| self.list(group)), &Node::Separator(';'));
                functions::applied(self.piece(name).at_least(Level::Product).node, groups)
            }
            Form::Operator(operator, arguments) => {
                let (name, fence) = operator_name(*operator);
                let arguments = self.within(self.scope.random()).list(arguments);
                Piece::atom(Node::Row(vec![Node::Operator(name), arguments.fenced(fence)]))
            }
            Form::Given(subject, condition) => {
                Piece::infix([self.piece(subject), self.piece(condition)], GIVEN, Level::List, Level::List)
            }
            Form::Derivative { of, by, partial } => self.derivative(of, by, *partial),
            Form::Matrix(rows) => {
                let entry = |form| self.no_larger_than(Setting::Nested).node(form);
                Piece::atom(Node::Matrix(rows.iter().map(|row| row.iter().map(entry).collect()).collect()))
            }
            Form::Tuple(items) => Piece::atom(self.list(items).fenced(ROUND)),
            Form::Set(items) => Piece::atom(self.list(items).fenced(CURLY)),
            Form::Interval(ends) => Piece::atom(self.list([&ends[0].0, &ends[1].0]).fenced(interval_fence(ends))),
            Form::List(items) => Piece::new(self.list(items), Level::List),
            Form::Ellipsis => Piece::atom(Node::Sign(ELLIPSIS)),
            Form::Words(words) => Piece::atom(Node::words(words)),
            Form::Spaced(items) => {
                Piece::new(Node::joined(items.iter().map(|item| self.node(item)), &Node::words(" ")), Level::Sum)
            }
        }
    }

    fn cases(self, branches: &[(Form, Option<Form>)]) -> Piece {
        let rows = branches.iter().map(|(value, condition)| {
            let condition = match condition {
                Some(condition) => Node::Row(vec![Node::words("if "), self.script(condition)]),
                None => Node::words("otherwise"),
            };
            [self.no_larger_than(Setting::Nested).node(value), condition]
        });
        Piece::new(Node::Cases { rows: rows.collect(), is_closed: false }, Level::Relation)
    }
}
