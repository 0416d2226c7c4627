//! The named functions.

use super::symbols::primed;
use super::{Notation, Setting};
use crate::derivation::Form;
use crate::expr::{Function, Role};
use crate::render::language::{function_name, shown, whole_number};
use crate::render::markup::glyph::*;
use crate::render::markup::{CURLY, Fence, Level, Node, Piece, ROUND, Reach};

pub fn applied(name: Node, arguments: Node) -> Piece {
    Piece::atom(Node::Row(vec![name, arguments.fenced(ROUND)]))
}

impl Notation<'_> {
    pub(super) fn call(self, function: Function, arguments: &[Form]) -> Piece {
        use Function::*;
        let fenced = |fence: Fence| Piece::atom(self.list(arguments).fenced(fence));
        // The usual letter, unless the model has taken it.
        let letter = |letter: &str| match self.scope.declares(letter) {
            true => Node::Operator(function_name(function)),
            false => Node::name(letter),
        };
        let inverse = |name: Node| name.with_superscript(Piece::atom(Node::number(1)).negated(MINUS).node);
        match (function, arguments) {
            (Abs, _) => fenced(Fence('|', '|')),
            (Floor, _) => fenced(Fence('⌊', '⌋')),
            (Ceil, _) => fenced(Fence('⌈', '⌉')),
            (Ind, _) => {
                let condition = self.no_larger_than(Setting::Inline).list(arguments);
                Piece::atom(Node::Row(vec![Node::Sign(INDICATOR), condition.fenced(CURLY)]))
            }
            (Factorial, [argument]) => Piece::new(
                Node::Row(vec![self.piece(argument).at_least(Level::Atom).node, Node::Sign(BANG)]),
                Level::Power,
            ),
            (Binom, [above, below]) if self.setting != Setting::Terminal => {
                Piece::atom(Node::Binomial(Box::new([self.script(above), self.script(below)])))
            }
            (Binom, _) => applied(letter("C"), self.list(arguments)),
            (Log | Sin | Cos | Tan | Sinh | Cosh | Tanh, [argument]) => self.prefix(function_name(function), argument),
            (Atan, [argument]) => self.prefix("arctan", argument),
            (Gamma, _) => applied(Node::name("Gamma"), self.list(arguments)),
            (Beta, _) => applied(letter("B"), self.list(arguments)),
            (Phi, _) => applied(Node::name("Phi"), self.list(arguments)),
            (PhiInverse, _) => applied(inverse(Node::name("Phi")), self.list(arguments)),
            (Polygamma, [order, _]) if self.scope.declares("psi") => match whole_number(order) {
                Some(0) => applied(Node::Operator("digamma"), self.list(&arguments[1..])),
                Some(1) => applied(Node::Operator("trigamma"), self.list(&arguments[1..])),
                _ => applied(Node::Operator("polygamma"), self.list(arguments)),
            },
            (Polygamma, [order, argument]) => {
                applied(self.differentiated(Node::name("psi"), order), self.node(argument))
            }
            (Zeta, [order, argument]) => applied(self.differentiated(letter("zeta"), order), self.node(argument)),
            (BesselI, [order, argument]) => {
                applied(letter("I").with_subscript(self.script(order)), self.node(argument))
            }
            (LambertW, [argument, branch]) if whole_number(branch) == Some(0) => {
                applied(letter("W"), self.node(argument))
            }
            (LambertW, [argument, branch]) => {
                applied(letter("W").with_subscript(self.script(branch)), self.node(argument))
            }
            _ => applied(Node::Operator(function_name(function)), self.list(arguments)),
        }
    }

    /// ψ, ψ′, ψ″, ψ⁽³⁾.
    fn differentiated(self, name: Node, order: &Form) -> Node {
        match whole_number(order) {
            Some(primes @ 0..=2) => primed(name, primes as u8),
            _ => name.with_superscript(self.script(order).fenced(ROUND)),
        }
    }

    /// log x, log σ², log Γ(α), log|x|, but log(1 − θ).
    fn prefix(self, name: &'static str, argument: &Form) -> Piece {
        let (name, piece) = (Node::Operator(name), self.piece(argument));
        let is_square = matches!(&*shown(argument), Form::Symbol(symbol) if symbol.role() == Role::Square);
        match piece.node {
            node @ Node::Fenced(Fence('|', _), _) => Piece::atom(Node::Row(vec![name, node])),
            node if is_square
                || piece.level == Level::Atom && !matches!(node.first(), Node::Operator(_) | Node::Fenced(..)) =>
            {
                Piece::new(Node::Row(vec![name, Node::Gap, node]), Level::Product).reaching(Reach::Open)
            }
            node => applied(name, node),
        }
    }
}
