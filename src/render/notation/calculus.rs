//! Sums over the sample, series, integrals and derivatives.

use super::symbols::decorated;
use super::{Notation, Setting, arithmetic, functions};
use crate::derivation::{Accent, Form};
use crate::expr::{Aggregate, Function, Relation, Role, Sample, Symbol};
use crate::render::language::shown;
use crate::render::letters::{is_one_letter, stem_and_subscript};
use crate::render::markup::glyph::*;
use crate::render::markup::{Fence, Level, Node, Piece, ROUND, Reach, SQUARE};

/// Round brackets, or square ones around round ones.
fn grouped(piece: Piece) -> Piece {
    if matches!(piece.node, Node::Cases { .. }) {
        return piece.bracketed();
    }
    let has_round = piece.node.any(&|node| matches!(node, Node::Fenced(ROUND, _)));
    Piece::atom(piece.node.fenced(if has_round { SQUARE } else { ROUND }))
}

/// A large sign before its body: Σxᵢ², Σ log xᵢ, Σ(xᵢ/tᵢ).
fn before_body(sign: Node, body: Piece, reach: Reach) -> Piece {
    // In Π(1/θ) xᵢ, the bracket would seem to hold all that the sign runs over.
    let starts_with_bracket = matches!(body.node.first(), Node::Fenced(ROUND, _));
    let is_spaced =
        matches!(&body.node, Node::Row(items) if items.iter().any(|item| matches!(item, Node::Gap | Node::Space)));
    let seems_to_end = starts_with_bracket && is_spaced && matches!(sign, Node::Large(_));
    let body = if body.level < Level::Product || seems_to_end { grouped(body) } else { body };
    let is_compact = matches!(sign, Node::Large(_))
        && match body.node.first() {
            Node::Name(name) => {
                is_one_letter(name)
                    && !body.node.any(&|node| matches!(node, Node::Gap | Node::Space | Node::Separator(_)))
            }
            first => matches!(first, Node::Fenced(..)),
        };
    let row = if is_compact { vec![sign, body.node] } else { vec![sign, Node::Gap, body.node] };
    Piece::new(Node::Row(row), Level::Product).reaching(reach.max(body.reach))
}

fn limits(sign: Node, variable: Node, from: Node, to: Node) -> Node {
    sign.with_subscript(Node::Row(vec![variable, Node::Infix(EQUAL), from])).with_superscript(to)
}

impl Notation<'_> {
    pub(super) fn over(self, aggregate: Aggregate, sample: &Sample, arguments: &[Form]) -> Piece {
        let Some(body) = arguments.first().map(shown) else { return Piece::atom(Node::Sign(ELLIPSIS)) };
        if aggregate == Aggregate::Sum
            && let Some(count) = self.count(sample, &body)
        {
            return count;
        }
        let size = Form::from(&sample.size);
        let rank = match aggregate {
            Aggregate::Min => Some(Node::number(1)),
            Aggregate::Max => Some(self.script(&size)),
            _ => arguments.get(1).map(|rank| self.script(rank)),
        };
        let variable = match &*body {
            Form::Symbol(symbol) if symbol.row_of().is_some() => Some(self.scope.name_of(symbol)),
            _ => None,
        };
        let (scope, index) = self.scope.inside_sum(sample.block);
        let large = |sign, reach, notation: Self| {
            let sign = match notation.setting {
                Setting::Display => limits(Node::Large(sign), Node::name(index), Node::number(1), self.script(&size)),
                _ => Node::Large(sign),
            };
            before_body(sign, notation.within(scope).piece(&body), reach)
        };
        let named = |name| functions::applied(Node::Operator(name), self.within(scope).node(&body));
        match (aggregate, variable, rank) {
            (Aggregate::Sum, ..) => large(SUM, Reach::Linear, self),
            (Aggregate::Product, ..) => large(PRODUCT, Reach::Open, self),
            (Aggregate::Mean, Some(name), _) if is_one_letter(stem_and_subscript(&name).0) => {
                Piece::atom(decorated(&name, Some(Accent::Bar), None))
            }
            (Aggregate::Mean, ..) => match (large(SUM, Reach::Linear, self), self.piece(&size)) {
                (sum, size) if sum.reach == Reach::Linear && !self.stacks() => self.fraction(sum, size),
                (sum, size) => arithmetic::product(vec![self.fraction(Piece::atom(Node::number(1)), size), sum]),
            },
            (Aggregate::Median, Some(name), _) => {
                functions::applied(Node::Operator("median"), decorated(&name, None, None))
            }
            (Aggregate::Median, ..) => named("median"),
            (_, Some(name), Some(rank)) => Piece::atom(decorated(&name, None, Some(rank.fenced(ROUND)))),
            (Aggregate::Order, _, rank) => {
                let sorted = self.within(scope).node(&body).fenced(SQUARE);
                Piece::atom(rank.into_iter().fold(sorted, |sorted, rank| sorted.with_subscript(rank.fenced(ROUND))))
            }
            _ => {
                let name = Node::Operator(if aggregate == Aggregate::Min { "min" } else { "max" });
                let name = name.with_subscript(Node::name(index));
                match self.within(scope).node(&body) {
                    absolute @ Node::Fenced(Fence('|', _), _) => Piece::atom(Node::Row(vec![name, absolute])),
                    body => functions::applied(name, body),
                }
            }
        }
    }

    /// n₂ for the sum of 𝟙{xᵢ = 2}, and n − n₂ for that of 𝟙{xᵢ ≠ 2}.
    fn count(self, sample: &Sample, body: &Form) -> Option<Piece> {
        let condition = matches!(body, Form::Call(Function::Ind, _)).then(|| body.lower())??;
        let (left, relation @ (Relation::Equal | Relation::NotEqual), right) =
            condition.as_call(Function::Ind)?.first()?.as_relation()?
        else {
            return None;
        };
        let (variable, value) = left.as_symbol().zip(right.as_i64()).or(right.as_symbol().zip(left.as_i64()))?;
        let letter = self.scope.count_letter(sample, Some(variable).filter(|variable| variable.is_data())?)?;
        let count = Piece::atom(Node::name(&letter).with_subscript(self.script(&Form::from(value))));
        let rest = |count: Piece| Piece::sum([self.piece(&Form::from(&sample.size)), count.negated(MINUS)], MINUS);
        Some(if relation == Relation::Equal { count } else { rest(count) })
    }

    pub(super) fn series(self, [body, variable, from, to]: &[Form; 4]) -> Piece {
        let sign = limits(Node::Large(SUM), self.script(variable), self.script(from), self.script(to));
        before_body(sign, self.summand(body), Reach::Open)
    }

    pub(super) fn integral(self, [body, variable, from, to]: &[Form; 4]) -> Piece {
        let sign = Node::Large(INTEGRAL).with_subscript(self.script(from)).with_superscript(self.script(to));
        let body = before_body(sign, self.summand(body), Reach::Closed).node;
        Piece::new(Node::Row(vec![body, Node::Pause, Node::name("d"), self.node(variable)]), Level::Product)
            .reaching(Reach::Open)
    }

    /// Limits or a differential already mark off the body, so a slash in it needs no brackets.
    fn summand(self, body: &Form) -> Piece {
        let piece = self.piece(body);
        if piece.level == Level::Slash { Piece { level: Level::Product, ..piece } } else { piece }
    }

    /// dℓ/dθ, ∂²ℓ/∂μ∂σ², or d/dθ before an expression.
    pub(super) fn derivative(self, of: &Form, by: &[Symbol], is_partial: bool) -> Piece {
        let sign = || if is_partial { Node::Sign(PARTIAL) } else { Node::name("d") };
        let raised =
            |node: Node, order: usize| if order == 1 { node } else { node.with_superscript(Node::number(order)) };
        let below = by.chunk_by(|a, b| a == b).flat_map(|same| {
            let variable = self.symbol(&same[0]);
            let needs_brackets = same.len() > 1 && same[0].role() == Role::Square;
            [sign(), raised(if needs_brackets { variable.bracketed() } else { variable }.node, same.len())]
        });
        let (above, below) = (raised(sign(), by.len()), Piece::atom(Node::Row(below.collect())));
        if matches!(*shown(of), Form::Label(_) | Form::Symbol(_)) {
            return self
                .fraction(Piece::atom(Node::Row(vec![above, self.piece(of).at_least(Level::Atom).node])), below);
        }
        let body = self.piece(of);
        let stands_alone = body.level == Level::Atom || matches!(*shown(of), Form::Call(..) | Form::Over(..));
        let body = if stands_alone { body } else { grouped(body) };
        let row = vec![self.fraction(Piece::atom(above), below).node, Node::Pause, body.node];
        Piece::new(Node::Row(row), if self.stacks() { Level::Product } else { Level::Slash }).reaching(Reach::Open)
    }
}
