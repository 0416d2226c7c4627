//! Aligned lines of LaTeX, broken to the width of the page.

use super::latex_math::{Size, append, brackets, latex, scripts};
use super::{Inline, inlines, lines, measure};
use crate::derivation::Text;
use crate::render::markup::{Node, glyph};
use crate::render::names::Names;
use crate::render::terminal::line::in_a_row;
use crate::render::view::Chain;

/// The width of the text, in ems.
pub const PAGE: f32 = 39.0;
const CONTINUATION_INDENT: f32 = 2.0;
const DIGITS_IN_A_RUN: usize = 20;

/// A run of LaTeX that is never broken.
struct Run {
    text: String,
    width: f32,
    /// How bad a break before it would be, if one is allowed.
    cost: Option<u32>,
    /// Whether such a break falls between factors, and so needs a multiplication sign.
    is_factor: bool,
}

/// What stands on each side of the mark that aligns.
pub struct Row {
    left: String,
    right: String,
}

impl Row {
    pub fn aligned(&self) -> String {
        format!("{} &{}", self.left, self.right).trim_start().into()
    }

    pub fn alone(&self) -> String {
        format!("{} {}", self.left, self.right).trim_start().into()
    }
}

/// The rows of an `align*` or `aligned` environment. The remark is taken if it fits at the end of the last.
pub fn rows(chains: &[Chain], remark: &mut Option<&Text>, names: &Names) -> Vec<Row> {
    let lines = lines(chains, names, PAGE);
    let margin = lines.iter().map(|line| measure::width(&line.left)).fold(0.0, f32::max);
    let room = (PAGE - margin).max(PAGE / 3.0);
    let (mut rows, mut last_width) = (Vec::new(), 0.0);
    for line in &lines {
        let mut left = latex(&line.left, Size::Display).trim().to_string();
        if matches!(line.left.first(), Node::Infix(_)) {
            left.push_str("{}");
        }
        let mut runs = Vec::new();
        split(&line.right, 0, room, &mut runs);
        let (mut rest, mut lead) = (&runs[..], String::new());
        while !rest.is_empty() {
            let is_first = rest.len() == runs.len();
            let (taken, later) = rest.split_at(fitting(rest, if is_first { room } else { room - CONTINUATION_INDENT }));
            if !is_first && taken[0].is_factor {
                lead.push_str(r"\times ");
            }
            taken.iter().for_each(|run| append(&mut lead, &run.text));
            rows.push(Row { left: std::mem::take(&mut left), right: lead.trim().into() });
            last_width = margin + taken.iter().map(|run| run.width).sum::<f32>();
            (rest, lead) = (later, r"\qquad {}".into());
        }
    }
    let beside = remark.and_then(|remark| in_a_formula(remark, names));
    if let Some((last, beside)) =
        rows.last_mut().zip(beside.filter(|node| last_width + 2.0 + measure::width(node) <= PAGE))
    {
        last.right.extend([r" \qquad ", &latex(&beside, Size::Small)]);
        *remark = None;
    }
    rows
}

/// `None` if the words need commands that only LaTeX itself has.
fn in_a_formula(text: &Text, names: &Names) -> Option<Node> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || " ,.()".contains(character);
    let nodes = inlines(text, names).into_iter().map(|inline| match inline {
        Inline::Math(node) => Some(node),
        Inline::Words(words) if words.chars().all(is_plain) => Some(Node::words(words)),
        _ => None,
    });
    nodes.collect::<Option<_>>().map(Node::Row)
}

/// How many runs go on this line: all that fit, back to the best place to break.
fn fitting(runs: &[Run], room: f32) -> usize {
    let (mut used, mut best) = (0.0, None);
    for (index, run) in runs.iter().enumerate() {
        if let Some(cost) = run.cost.filter(|_| index > 0 && used > 2.0) {
            let badness = cost as f32 + 9.0 * (1.0 - used / room).max(0.0).powi(2);
            if best.is_none_or(|(least, _)| badness <= least) {
                best = Some((badness, index));
            }
        }
        used += run.width;
        if let Some((_, index)) = best.filter(|_| used > room) {
            return index;
        }
    }
    runs.len()
}

fn split(node: &Node, depth: u32, room: f32, runs: &mut Vec<Run>) {
    let width = measure::width(node);
    let run = |text: String, width: f32| Run { text, width, cost: None, is_factor: false };
    match node {
        Node::Row(items) if width > room / 2.0 => {
            for (index, item) in items.iter().enumerate() {
                let start = runs.len();
                split(item, depth, room, runs);
                if let (Some(first), Some(before)) = (runs.get_mut(start), index.checked_sub(1))
                    && let Some((cost, is_factor)) = break_between(&items[before], item, index)
                {
                    (first.cost, first.is_factor) = (Some(cost + 3 * depth), is_factor);
                }
            }
        }
        Node::Fenced(fence, inner) if width > room / 2.0 => {
            let [open, close] = brackets(*fence, inner, Size::Display, true);
            runs.push(run(open, 0.7));
            split(inner, depth + 1, room, runs);
            runs.push(run(close, 0.7));
        }
        Node::Scripts { base, below, above } if width > room / 2.0 && matches!(**base, Node::Fenced(..)) => {
            split(base, depth, room, runs);
            runs.push(run(scripts(below, above), width - measure::width(base)));
        }
        Node::Root(inner) if width > room => {
            let half = Node::Row(vec![Node::number(1), Node::Sign(glyph::SLASH), Node::number(2)]);
            split(&inner.clone().fenced(crate::render::markup::ROUND).with_superscript(half), depth, room, runs);
        }
        Node::Matrix(_) | Node::Cases { .. } if width > room => split(&in_a_row(node), depth, room, runs),
        Node::Number(digits) if width > room && digits.is_ascii() => {
            let pieces = digits.as_bytes().chunks(DIGITS_IN_A_RUN).map(String::from_utf8_lossy);
            runs.extend(pieces.map(|piece| Run { cost: Some(20), ..run(piece.to_string(), piece.len() as f32 / 2.0) }));
        }
        Node::Infix(sign) => runs.push(run(format!(" {} ", sign.latex), width)),
        Node::Separator(mark) => runs.push(run(format!("{mark} "), width)),
        _ => runs.push(run(latex(node, Size::Display), width)),
    }
}

/// The cost of a break between two items of a row, and whether they are factors.
fn break_between(before: &Node, after: &Node, index: usize) -> Option<(u32, bool)> {
    match (before, after) {
        (_, Node::Infix(_)) => Some((1, false)),
        (Node::Separator(_), _) => Some((0, false)),
        (Node::Words(words), _) if words == " " => Some((0, false)),
        (_, Node::Sign(glyph::SLASH)) => Some((2, false)),
        (_, Node::Pause) => Some((6, false)),
        _ if index == 1
            && matches!(before.first(), Node::Operator(_) | Node::Large(_) | Node::Name(_))
            && !matches!(before, Node::Row(_)) =>
        {
            None
        }
        (_, Node::Gap | Node::Space) | (Node::Fenced(..) | Node::Scripts { .. }, Node::Fenced(..)) => Some((3, true)),
        _ => None,
    }
}
