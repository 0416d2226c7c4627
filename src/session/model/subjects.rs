//! Which names the items of a clause speak of, from their syntax alone.

use crate::session::resolve::{NameUse, names_in};
use crate::syntax::ast::{ModelSyntax, Node, NodeKind, Relation};
use rustc_hash::FxHashSet;

/// `m` or `sigma^2`, as opposed to a condition.
pub fn is_declaration_only(node: &Node) -> bool {
    plain_name(node).is_some()
}

/// The name in `m` or `sigma^2`.
pub fn plain_name(node: &Node) -> Option<NameUse<'_>> {
    let node = node.unbracketed();
    match &node.kind {
        NodeKind::Name(_) => names_in(node).pop(),
        NodeKind::Power { base, .. } => names_in(node).pop().filter(|used| used.is_squared && used.span == base.span),
        _ => None,
    }
}

/// The names that a condition is about: `v` in `v > 0`, and `a` in `0 < a < b`.
pub fn subjects(node: &Node) -> Vec<NameUse<'_>> {
    let subject = match &node.unbracketed().kind {
        NodeKind::Comparison { first, rest } => match rest.as_slice() {
            [(_, right)] if names_in(first).is_empty() => right,
            [_] => first,
            [middle @ .., _] => return middle.iter().flat_map(|(_, side)| subjects(side)).collect(),
            [] => first,
        },
        NodeKind::Member { element, .. } => element,
        NodeKind::And(parts) | NodeKind::Or(parts) => return parts.iter().flat_map(subjects).collect(),
        _ => node,
    };
    plain_name(subject)
        .map_or_else(|| names_in(subject).into_iter().filter(|used| !used.is_built_in()).collect(), |only| vec![only])
}

/// The name and the value in `r = 5` or `sigma^2 = 4`.
fn stated_value(node: &Node) -> Option<(NameUse<'_>, &Node)> {
    let NodeKind::Comparison { first, rest } = &node.kind else { return None };
    let [(Relation::Equal, value)] = rest.as_slice() else { return None };
    Some((plain_name(first)?, value))
}

/// The stated values of each name that is given one in numbers and `known` names alone.
pub fn stated_values(syntax: &ModelSyntax) -> Vec<(NameUse<'_>, &Node)> {
    let known: FxHashSet<&str> = syntax.known.iter().flat_map(subjects).map(|known| known.text).collect();
    let is_known = |value: &Node| names_in(value).iter().all(|used| used.is_built_in() || known.contains(used.text));
    let all = || syntax.known.iter().chain(&syntax.space).filter_map(stated_value);
    let fixed: FxHashSet<&str> = all().filter(|(_, value)| is_known(value)).map(|(name, _)| name.text).collect();
    all().filter(|(name, _)| fixed.contains(name.text)).collect()
}
