//! Products, quotients and powers, with the fewest brackets that leave one reading.

use super::{Notation, Setting, functions};
use crate::derivation::Form;
use crate::expr::{Constant, Function};
use crate::render::language::shown;
use crate::render::letters::is_one_letter;
use crate::render::markup::glyph::*;
use crate::render::markup::{Level, Node, Piece, Reach};
use crate::render::terminal::line::flat;

/// An exponent of more characters than this is written exp(…).
const LONGEST_EXPONENT: usize = 14;

/// Factors side by side: 2nλ, (Σxᵢ) log λ, 2·3ⁿ.
pub fn product(factors: Vec<Piece>) -> Piece {
    let (count, mut row, mut reach) = (factors.len(), Vec::with_capacity(2 * factors.len()), Reach::Closed);
    for (index, factor) in factors.into_iter().enumerate() {
        let factor = factor.at_least(Level::Product);
        let factor = if index + 1 < count { factor.within(Reach::Closed) } else { factor };
        if let Some(before) = row.last() {
            row.extend(between(before, &factor.node));
        }
        reach = factor.reach;
        row.push(factor.node);
    }
    Piece::new(Node::Row(row), Level::Product).reaching(reach)
}

fn between(before: &Node, after: &Node) -> Option<Node> {
    let is_word = |node: &Node| matches!(node.first(), Node::Name(name) if !is_one_letter(name));
    let starts_with_digit = |node: &Node| matches!(node.first(), Node::Number(_));
    let is_numeric_fraction = matches!(after, Node::Fraction(above, _) if starts_with_digit(above));
    if starts_with_digit(after)
        || matches!(before, Node::Number(digits) if digits == "1")
        || matches!(before, Node::Number(_)) && is_numeric_fraction
    {
        Some(Node::Sign(DOT))
    } else if matches!(before.first(), Node::Name(name) if name == "nabla") && !matches!(before, Node::Row(_)) {
        None
    } else if matches!(after.first(), Node::Operator(_) | Node::Large(_)) {
        let is_coefficient = matches!(before, Node::Number(_)) && matches!(after.first(), Node::Large(_));
        (!is_coefficient).then_some(Node::Gap)
    } else if is_word(before) || is_word(after) || matches!(before, Node::Root(_)) {
        Some(Node::Space)
    } else if matches!(before, Node::Number(_))
        || is_compact(before) && (is_compact(after) || matches!(after, Node::Root(_)))
    {
        None
    } else {
        Some(Node::Space)
    }
}

/// A letter or a bracket, perhaps with a numeric power.
fn is_compact(node: &Node) -> bool {
    match node {
        Node::Scripts { base, above: Some(above), .. } => matches!(**above, Node::Number(_)) && base.is_single(),
        // In γ_E x, the subscript needs a space to end it.
        Node::Scripts { below: Some(below), .. } => {
            node.is_single() && (matches!(**below, Node::Number(_)) || !flat(node).contains('_'))
        }
        _ => node.is_single(),
    }
}

pub fn times(factors: Vec<Piece>) -> Piece {
    let count = factors.len();
    let factors = factors.into_iter().enumerate().map(|(index, factor)| {
        let runs_on = index + 1 < count && (factor.reach != Reach::Closed || factor.level == Level::Slash);
        if runs_on { factor.bracketed() } else { factor }
    });
    Piece::infix(factors, TIMES, Level::Slash, Level::Slash).reaching(Reach::Open)
}

impl Notation<'_> {
    pub(super) fn quotient(self, above: &Form, below: &Form) -> Piece {
        let (above, below) = (shown(above), shown(below));
        // A fraction within a fraction takes a slash.
        let part = self.no_larger_than(Setting::Inline);
        let factors = if let Form::Product(factors) = &*above { factors } else { std::slice::from_ref(&*above) };
        let over = |front: Piece| self.fraction(front, part.piece(&below));
        let above = match factors.split_last().map(|(last, front)| (front, shown(last))) {
            // (n/2) log θ, where n log θ/2 would leave the reader in doubt.
            Some((front @ [_, ..], last))
                if matches!((&*last, &*below), (Form::Call(Function::Log, _), Form::Number(_))) =>
            {
                let front = part.piece(&Form::product_of(front));
                if front.reach == Reach::Closed {
                    return product(vec![over(front), self.piece(&last)]);
                }
                product(vec![front, part.piece(&last)])
            }
            // A factor such as exp(−x²/2) is set after the fraction, and not on top of it.
            Some((front, last)) if self.stacks() && matches!(*last, Form::Exp(_)) => match self.piece(&last) {
                last if last.node.any(&|part| matches!(part, Node::Fraction(..))) => {
                    return product(vec![over(part.piece(&Form::product_of(front))), last]);
                }
                _ => part.piece(&above),
            },
            _ => part.piece(&above),
        };
        let runs_on = !self.stacks() && above.reach == Reach::Linear && self.scope.is_indexed();
        let has_free_row = runs_on && below.lower().is_none_or(|value| value.free_block().is_some());
        over(if has_free_row { above.bracketed() } else { above })
    }

    pub(super) fn fraction(self, above: Piece, below: Piece) -> Piece {
        if self.stacks() {
            return Piece::new(Node::Fraction(Box::new(above.node), Box::new(below.node)), Level::Product);
        }
        let above = above.at_least(Level::Product).within(Reach::Linear);
        let is_one_operation =
            below.reach != Reach::Closed && matches!(below.node.first(), Node::Large(_) | Node::Operator(_));
        let below =
            if is_one_operation && below.level == Level::Product { below } else { below.at_least(Level::Power) };
        Piece::new(Node::Row(vec![above.node, Node::Sign(SLASH), below.node]), Level::Slash).reaching(below.reach)
    }

    pub(super) fn power(self, base: &Form, exponent: &Form) -> Piece {
        let base = shown(base);
        if *base == Form::Constant(Constant::E) {
            return self.exponential(exponent);
        }
        let piece = self.piece(&base);
        // (E[X])² and (log(1 − θ))², whose powers could be taken for the argument's.
        let is_named_operation = matches!(piece.node.first(), Node::Operator(_));
        let piece = if is_named_operation { piece.bracketed() } else { piece.at_least(Level::Atom) };
        let is_transpose = matches!(exponent, Form::Words(words) if words == "T");
        let raised = if is_transpose { Node::Sign(TRANSPOSE) } else { self.script(exponent) };
        Piece::new(piece.node.with_superscript(raised), Level::Power)
    }

    pub(super) fn exponential(self, exponent: &Form) -> Piece {
        let is_crowded = |node: &Node| {
            let text = flat(node);
            text.chars().count() > LONGEST_EXPONENT || text.contains(['^', '(', 'Σ'])
        };
        let argument = self.node(exponent);
        // Only a short exponent is laid out a second time, or nesting would take exponential time.
        let restated = (self.stacks() && flat(&argument).len() <= 4 * LONGEST_EXPONENT).then(|| self.script(exponent));
        match is_crowded(restated.as_ref().unwrap_or(&argument)) || self.scope.declares("e") {
            true => functions::applied(Node::Operator("exp"), argument),
            false => Piece::new(Node::name("e").with_superscript(restated.unwrap_or(argument)), Level::Power),
        }
    }
}
