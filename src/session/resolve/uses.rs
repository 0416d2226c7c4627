//! The names that a tree mentions, before any is resolved.

use super::functions::{constant_named, is_function_name};
use crate::syntax::Span;
use crate::syntax::ast::{Node, NodeKind, Set};

pub struct NameUse<'a> {
    pub text: &'a str,
    pub span: Span,
    /// How many arguments stand in brackets after it, if brackets do.
    pub arguments: Option<usize>,
    /// Whether it is the base of `^2`.
    pub is_squared: bool,
}

impl NameUse<'_> {
    pub fn is_built_in(&self) -> bool {
        constant_named(self.text).is_some() || (self.arguments.is_some() && self.has_function_name())
    }

    pub fn has_function_name(&self) -> bool {
        is_function_name(self.text)
    }
}

/// Every use of a name, from left to right.
pub fn names_in(node: &Node) -> Vec<NameUse<'_>> {
    let mut uses = Vec::new();
    collect(node, &mut uses);
    uses
}

fn collect<'a>(node: &'a Node, uses: &mut Vec<NameUse<'a>>) {
    let mut mention = |text, span, arguments, is_squared| uses.push(NameUse { text, span, arguments, is_squared });
    match &node.kind {
        NodeKind::Name(text) => mention(text, node.span, None, false),
        NodeKind::OrderStatistic { variable, .. } => mention(&variable.text, variable.span, None, false),
        NodeKind::Apply { name, arguments } => mention(&name.text, name.span, Some(arguments.len()), false),
        NodeKind::Power { base, exponent } if is_two(exponent) => {
            if let NodeKind::Name(text) = &base.kind {
                return mention(text, base.span, None, true);
            }
        }
        _ => {}
    }
    children(node).into_iter().for_each(|child| collect(child, uses));
}

fn is_two(node: &Node) -> bool {
    matches!(&node.unbracketed().kind, NodeKind::Number { value, .. } if *value == num_bigint::BigInt::from(2).into())
}

fn children(node: &Node) -> Vec<&Node> {
    use NodeKind::*;
    match &node.kind {
        Number { .. } | Name(_) => Vec::new(),
        Negate(inner) | Factorial(inner) | Root(inner) | Abs(inner) | Group(inner) | Not(inner) => vec![inner],
        OrderStatistic { rank, .. } => vec![rank],
        Power { base, exponent } => vec![base, exponent],
        Sum(terms) => terms.iter().map(|term| &term.node).collect(),
        Product(factors) => factors.iter().map(|factor| &factor.node).collect(),
        List(items) | And(items) | Or(items) | Apply { arguments: items, .. } => items.iter().collect(),
        Cases(cases) => cases.iter().flat_map(|case| [&case.value].into_iter().chain(&case.condition)).collect(),
        Given { subject, conditions } => [&**subject].into_iter().chain(conditions).collect(),
        Comparison { first, rest } => [&**first].into_iter().chain(rest.iter().map(|(_, side)| side)).collect(),
        Member { element, set } => {
            let members = match &**set {
                Set::Interval { lower, upper, .. } => vec![lower, upper],
                Set::Listed(values) => values.iter().collect(),
                Set::Progression { before, after } => before.iter().chain(after).collect(),
                _ => Vec::new(),
            };
            [&**element].into_iter().chain(members).collect()
        }
    }
}
