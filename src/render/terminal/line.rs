//! Mathematics in a fixed-width font: on one line, or broken to a width.

use crate::derivation::Accent;
use crate::render::letters::{LOWERED, RAISED, is_one_letter, letter};
use crate::render::markup::{CURLY, Node, ROUND, SQUARE, glyph};
use pretty::{Arena, DocAllocator, DocBuilder};
use unicode_width::UnicodeWidthChar;

/// A longer exponent is easier to read after a caret.
const LONGEST_SUPERSCRIPT: usize = 4;
/// No line breaks inside a bracket that is no wider.
const WIDEST_UNBROKEN: usize = 12;

pub fn width(text: &str) -> usize {
    text.chars().map(|character| if character.is_ascii() { 1 } else { character.width().unwrap_or(0) }).sum()
}

pub fn flat(node: &Node) -> String {
    let mut text = String::with_capacity(64);
    append(node, &mut text);
    text
}

pub fn append(node: &Node, text: &mut String) {
    write(node, true, text);
}

/// In a script, signs lose their spaces.
fn write(node: &Node, is_spaced: bool, text: &mut String) {
    match node {
        Node::Name(name) => match letter(name) {
            Some(letter) => text.push(letter),
            None => text.push_str(name),
        },
        Node::Number(word) | Node::Words(word) => text.push_str(word),
        Node::Operator(name) => text.push_str(name),
        Node::Sign(sign) | Node::Large(sign) => text.push_str(sign.unicode),
        Node::Infix(sign) if is_spaced || sign.unicode.len() > 1 && sign.unicode.is_ascii() => {
            text.push(' ');
            text.push_str(sign.unicode);
            text.push(' ');
        }
        Node::Infix(sign) => text.push_str(sign.unicode),
        Node::Separator(mark) => text.extend([*mark, ' ']),
        Node::Gap | Node::Space | Node::Pause => text.push(' '),
        Node::Row(items) => items.iter().for_each(|item| write(item, is_spaced, text)),
        Node::Fenced(fence, inner) => {
            text.push(fence.0);
            write(inner, is_spaced, text);
            text.push(fence.1);
        }
        Node::Accented(accent, inner) => {
            write(inner, is_spaced, text);
            let (mark, suffix) = match accent {
                Accent::Hat => ("\u{302}", "_hat"),
                Accent::Tilde => ("\u{303}", "_tilde"),
                Accent::Bar => ("\u{304}", "_bar"),
            };
            text.push_str(if matches!(&**inner, Node::Name(name) if is_one_letter(name)) { mark } else { suffix });
        }
        Node::Bold(inner) => write(inner, is_spaced, text),
        Node::Scripts { base, below, above } => {
            write(base, is_spaced, text);
            write_scripts(below.as_deref(), above.as_deref(), text);
        }
        Node::Root(_) | Node::Fraction(..) | Node::Binomial(_) | Node::Cases { .. } | Node::Matrix(_) => {
            write(&in_a_row(node), is_spaced, text)
        }
    }
}

fn write_scripts(below: Option<&Node>, above: Option<&Node>, text: &mut String) {
    for (node, mark, script) in [(below, '_', &LOWERED), (above, '^', &RAISED)] {
        let Some(node) = node else { continue };
        let start = text.len();
        write(node, false, text);
        let plain = &text[start..];
        let is_legible = match node {
            Node::Number(_) => true,
            // Some letters cannot be lowered, and S_xx must look like S_xy.
            Node::Name(name) => name.len() == 1,
            _ => mark == '_' || plain.chars().count() <= LONGEST_SUPERSCRIPT,
        };
        if let Some(small) = is_legible.then(|| script.of(plain)).flatten() {
            text.truncate(start);
            text.push_str(&small);
            continue;
        }
        if !node.is_single() || plain.contains('_') {
            text.insert(start, '(');
            text.push(')');
        }
        text.insert(start, mark);
    }
}

/// What stands for a root, a fraction, cases or a matrix within one line.
pub fn in_a_row(node: &Node) -> Node {
    let enclosed = |inner: &Node| {
        if inner.is_single() { inner.clone() } else { inner.clone().fenced(ROUND) }
    };
    match node {
        Node::Root(inner) => Node::Row(vec![Node::words("√"), enclosed(inner)]),
        Node::Fraction(above, below) => Node::Row(vec![enclosed(above), Node::Sign(glyph::SLASH), enclosed(below)]),
        Node::Binomial(parts) => Node::Row(vec![Node::name("C"), Node::list(parts.to_vec()).fenced(ROUND)]),
        Node::Cases { rows, .. } => {
            let rows = rows.iter().map(|row| Node::joined(row.clone(), &Node::Pause));
            Node::joined(rows, &Node::Separator(';')).fenced(CURLY)
        }
        Node::Matrix(rows) => Node::list(rows.iter().map(|row| Node::list(row.clone()).fenced(SQUARE))).fenced(SQUARE),
        _ => node.clone(),
    }
}

/// The lines of a formula that starts a line this wide.
pub fn broken(node: &Node, room: usize) -> Vec<String> {
    let whole = flat(node);
    if whole.len() <= room || width(&whole) <= room {
        return vec![whole];
    }
    let arena = Arena::new();
    let text = document(&arena, node).nest(2).pretty(room).to_string();
    text.lines().map(|line| line.trim_end().to_string()).collect()
}

type Document<'a> = DocBuilder<'a, Arena<'a>>;

fn document<'a>(arena: &'a Arena<'a>, node: &Node) -> Document<'a> {
    match node {
        Node::Row(items) => {
            // Each run from one breaking place to the next moves to a new line whole, if it does not fit.
            let breaks = |item: &Node| match item {
                Node::Infix(_) | Node::Gap | Node::Space | Node::Pause => true,
                _ => is_between_factors(item),
            };
            let mut runs = Vec::new();
            let mut start = 0;
            for index in 1..=items.len() {
                let after_separator = matches!(items[index - 1], Node::Separator(_));
                let is_stranded = index == 1 && is_short(&items[0]);
                let starts_bracket = matches!(&items[index - 1..], [Node::Fenced(..) | Node::Scripts { .. }, next, ..] if matches!(next.first(), Node::Fenced(..)));
                if index == items.len() || after_separator || (breaks(&items[index]) || starts_bracket) && !is_stranded
                {
                    let follows_separator = start > 0 && matches!(items[start - 1], Node::Separator(_));
                    runs.push(run(arena, &items[start..index], start == 0, follows_separator));
                    start = index;
                }
            }
            arena.concat(runs)
        }
        Node::Fenced(..) if is_narrow(node) => arena.text(flat(node)),
        Node::Fenced(fence, inner) => {
            arena.text(fence.0.to_string()).append(document(arena, inner).nest(2)).append(fence.1.to_string())
        }
        Node::Scripts { base, below, above } => {
            let mut scripts = String::new();
            write_scripts(below.as_deref(), above.as_deref(), &mut scripts);
            document(arena, base).append(scripts)
        }
        Node::Root(_) | Node::Fraction(..) | Node::Binomial(_) | Node::Cases { .. } | Node::Matrix(_) => {
            document(arena, &in_a_row(node))
        }
        Node::Separator(mark) => arena.text(mark.to_string()),
        _ => arena.text(flat(node)),
    }
}

/// Its parts are counted first, so that a nest of brackets is not written out once for each.
fn is_narrow(node: &Node) -> bool {
    let parts = std::cell::Cell::new(0);
    !node.any(&|_| parts.replace(parts.get() + 1) > 4 * WIDEST_UNBROKEN) && width(&flat(node)) <= WIDEST_UNBROKEN
}

/// A sign such as Σ or log, or a small coefficient, is not left at the end of a line.
fn is_short(node: &Node) -> bool {
    match node {
        Node::Scripts { base, .. } => is_short(base),
        Node::Row(items) => items.len() <= 2 && items.iter().all(is_short),
        _ => matches!(node, Node::Operator(_) | Node::Large(_) | Node::Name(_) | Node::Number(_)),
    }
}

fn is_between_factors(node: &Node) -> bool {
    matches!(node, Node::Sign(sign) if [glyph::SLASH, glyph::ASCII_TIMES, glyph::DOT].contains(sign))
}

fn run<'a>(arena: &'a Arena<'a>, items: &[Node], is_first: bool, follows_separator: bool) -> Document<'a> {
    let all = |items: &[Node]| arena.concat(items.iter().map(|item| document(arena, item)).collect::<Vec<_>>());
    match items {
        _ if is_first => return all(items),
        _ if follows_separator => arena.line().append(all(items)),
        [Node::Infix(sign), rest @ ..] => arena.line().append(sign.unicode).append(" ").append(all(rest)),
        [Node::Gap | Node::Space, rest @ ..] => arena.hardline().append("× ").flat_alt(" ").append(all(rest)),
        [Node::Pause, rest @ ..] => arena.line().append(all(rest)),
        [first, ..] if !is_between_factors(first) => arena.hardline().append("× ").flat_alt("").append(all(items)),
        _ => arena.line_().append(all(items)),
    }
    .group()
}
