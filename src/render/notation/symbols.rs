//! Symbols, labels, constants and numbers.

use super::Notation;
use crate::derivation::{Accent, Label};
use crate::expr::{Constant, Role, Symbol};
use crate::render::letters::{digits, stem_and_subscript};
use crate::render::markup::glyph::*;
use crate::render::markup::{Level, Node, Piece};

/// A name with its accent, and with a further subscript after its own.
pub fn decorated(name: &str, accent: Option<Accent>, further: Option<Node>) -> Node {
    let (stem, own) = stem_and_subscript(name);
    let stem = accent.into_iter().fold(Node::name(stem), |stem, accent| Node::Accented(accent, Box::new(stem)));
    match (own.map(subscript), further) {
        (Some(own), Some(further @ Node::Number(_))) => {
            stem.with_subscript(Node::Row(vec![own, Node::Sign(COMMA), further]))
        }
        (Some(own), Some(further)) => stem.with_subscript(Node::Row(vec![own, further])),
        (Some(only), None) | (None, Some(only)) => stem.with_subscript(only),
        (None, None) => stem,
    }
}

fn subscript(text: &str) -> Node {
    if text.starts_with(|first: char| first.is_ascii_digit()) { Node::number(text) } else { Node::name(text) }
}

pub fn primed(node: Node, primes: u8) -> Node {
    let marks = [DOUBLE_PRIME].repeat(usize::from(primes / 2)).into_iter().chain((primes % 2 == 1).then_some(PRIME));
    if primes == 0 { node } else { Node::Row([node].into_iter().chain(marks.map(Node::Sign)).collect()) }
}

pub fn label(label: &Label) -> Node {
    let node = decorated(&label.name, label.accent, label.subscript.as_deref().map(subscript));
    primed(if label.bold { Node::Bold(Box::new(node)) } else { node }, label.primes)
}

/// A number as it was typed, with 2e-3 as 2 × 10⁻³.
pub fn decimal(text: &str) -> Piece {
    match text.split_once(['e', 'E']).and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse().ok()?))) {
        Some((mantissa, exponent)) => scientific(mantissa, exponent),
        None => Piece::atom(Node::number(text)),
    }
}

fn scientific(mantissa: &str, exponent: i32) -> Piece {
    let size = Piece::atom(Node::number(exponent.unsigned_abs()));
    let power = Node::number(10).with_superscript(if exponent < 0 { size.negated(MINUS) } else { size }.node);
    Piece::new(Node::Row(vec![Node::number(mantissa), Node::Sign(TIMES), power]), Level::Slash)
}

pub fn float(value: f64, significant: usize) -> Piece {
    let size = match digits(value, significant) {
        _ if value.is_nan() => return Piece::atom(Node::words("undefined")),
        _ if value.is_infinite() => Piece::atom(Node::Sign(INFINITY)),
        (mantissa, Some(exponent)) => scientific(&mantissa, exponent),
        (plain, None) => Piece::atom(Node::number(plain)),
    };
    if value < 0.0 { size.negated(MINUS) } else { size }
}

impl Notation<'_> {
    pub(super) fn symbol(self, symbol: &Symbol) -> Piece {
        let node = decorated(&self.scope.name_of(symbol), None, self.scope.row_mark(symbol).as_deref().map(subscript));
        match symbol.role() {
            Role::Square => Piece::new(node.with_superscript(Node::number(2)), Level::Power),
            _ => Piece::atom(node),
        }
    }

    /// A constant whose letter the model has taken is shown another way.
    pub(super) fn constant(self, constant: Constant) -> Piece {
        Piece::atom(match constant {
            Constant::Pi if self.scope.declares("pi") => Node::Row(vec![Node::number("3.14159"), Node::Sign(ELLIPSIS)]),
            Constant::Pi => Node::name("pi"),
            Constant::Euler if self.scope.declares("gamma") => Node::name("gamma").with_subscript(Node::Operator("E")),
            Constant::Euler => Node::name("gamma"),
            Constant::E if self.scope.declares("e") => {
                return super::functions::applied(Node::Operator("exp"), Node::number(1));
            }
            Constant::E => Node::name("e"),
            Constant::Infinity => Node::Sign(INFINITY),
            Constant::Undefined => Node::words("undefined"),
            Constant::TooLarge => Node::words("(too large)"),
        })
    }
}
