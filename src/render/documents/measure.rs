//! Estimates of how much room typeset mathematics takes, for breaking lines and sizing brackets.

use crate::render::letters::is_one_letter;
use crate::render::markup::Node;

const LETTER: f32 = 0.56;
const SCRIPT_SCALE: f32 = 0.68;

/// In ems, erring on the wide side.
pub fn width(node: &Node) -> f32 {
    let letters = |text: &str| text.chars().count() as f32 * 0.5;
    let script = |script: &Option<Box<Node>>| script.as_deref().map_or(0.0, |node| width(node) * SCRIPT_SCALE);
    match node {
        Node::Name(name) if is_one_letter(name) => LETTER,
        Node::Name(text) | Node::Number(text) | Node::Words(text) => letters(text),
        Node::Operator(name) => letters(name) + 0.1,
        Node::Sign(_) => 0.65,
        Node::Infix(sign) => 0.6 + sign.unicode.chars().count() as f32 * 0.7,
        Node::Separator(_) => 0.45,
        Node::Gap | Node::Space | Node::Pause => 0.17,
        Node::Large(_) => 1.45,
        Node::Row(items) => items.iter().map(width).sum(),
        Node::Fenced(_, inner) => width(inner) + if height(inner) > 1 { 1.45 } else { 0.8 },
        Node::Accented(_, inner) | Node::Bold(inner) => width(inner),
        Node::Scripts { base, .. } if has_stacked_limits(node) => width(base) + 0.2,
        Node::Scripts { base, below, above } => width(base) + script(below).max(script(above)),
        Node::Fraction(above, below) => width(above).max(width(below)) + 0.25,
        Node::Binomial(parts) => width(&parts[0]).max(width(&parts[1])) + 1.5,
        Node::Root(inner) => width(inner) + 1.0,
        Node::Cases { rows, .. } => grid_width(rows.iter().map(|row| &row[..])),
        Node::Matrix(rows) => grid_width(rows.iter().map(Vec::as_slice)),
    }
}

fn has_stacked_limits(node: &Node) -> bool {
    matches!(node, Node::Scripts { base, .. } if matches!(**base, Node::Large(sign) if sign.unicode != "∫"))
}

fn grid_width<'a>(rows: impl Iterator<Item = &'a [Node]> + Clone) -> f32 {
    let columns = rows.clone().map(<[Node]>::len).max().unwrap_or(0);
    let widest = |column: usize| rows.clone().filter_map(|row| row.get(column)).map(width).fold(0.0, f32::max);
    (0..columns).map(|column| widest(column) + 1.0).sum::<f32>() + 0.8
}

/// 0 for a plain line, 1 for one with brackets or a sum sign, 2 for a fraction, and 3 for anything taller.
pub fn height(node: &Node) -> u8 {
    match node {
        Node::Row(items) => items.iter().map(height).max().unwrap_or(0),
        Node::Fenced(_, inner) => height(inner).max(1),
        Node::Large(_) => 1,
        Node::Scripts { base, .. } if matches!(**base, Node::Large(_)) => 2,
        Node::Scripts { base: inner, .. } | Node::Root(inner) => height(inner),
        Node::Fraction(above, below) if height(above).max(height(below)) > 1 => 3,
        Node::Fraction(..) | Node::Binomial(_) => 2,
        Node::Cases { .. } | Node::Matrix(_) => 3,
        _ => 0,
    }
}
