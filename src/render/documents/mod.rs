//! Handouts: what LaTeX, Markdown and HTML have in common.

pub mod html;
pub mod latex;
mod latex_lines;
pub mod latex_math;
pub mod latex_text;
pub mod markdown;
mod mathml;
mod measure;

use super::markup::Node;
use super::names::Names;
use super::notation::{Notation, Setting, link_sign};
use super::terminal::tall::is_tall;
use super::view::Chain;
use crate::derivation::{Form, Span, Text};

/// The level of a section's title. A script's own headings take the levels down to it.
const SECTION_LEVEL: usize = 3;
/// In ems: a chain of several links stays on one line only if it is no wider.
const SHORT_CHAIN: f32 = 26.0;

enum Inline<'a> {
    Words(&'a str),
    /// What stood between backticks.
    Code(&'a str),
    Math(Node),
}

fn inlines<'a>(text: &'a Text, names: &Names) -> Vec<Inline<'a>> {
    let mut inlines = Vec::new();
    for span in &text.0 {
        match span {
            Span::Math(form) => inlines.push(Inline::Math(Notation::new(names, Setting::Inline).node(form))),
            Span::Words(words) if words.matches('`').count() % 2 == 1 => inlines.push(Inline::Words(words)),
            Span::Words(words) => {
                let runs = words.split('`').enumerate().filter(|(_, run)| !run.is_empty());
                inlines.extend(
                    runs.map(|(index, run)| if index % 2 == 1 { Inline::Code(run) } else { Inline::Words(run) }),
                );
            }
        }
    }
    inlines
}

/// One displayed line: what stands left of the aligned sign, and the sign with the rest.
struct Line {
    left: Node,
    right: Node,
}

/// The chains as aligned lines for a page this many ems wide.
fn lines(chains: &[Chain], names: &Names, room: f32) -> Vec<Line> {
    let node = |form: &Form| {
        let stacked = Notation::new(names, Setting::Display).node(form);
        let has_wide_part =
            stacked.any(&|part| matches!(part, Node::Fraction(..)) && measure::width(part) > room * 0.85);
        if has_wide_part { Notation::new(names, Setting::Inline).node(form) } else { stacked }
    };
    let nothing = || Node::Row(Vec::new());

    let mut lines = Vec::new();
    for chain in chains {
        let head = node(chain.first);
        let links: Vec<_> = chain.links.iter().map(|(link, form)| (link_sign(*link), node(form))).collect();
        let head_width = measure::width(&head);
        let whole_width = head_width + links.iter().map(|(_, node)| measure::width(node) + 1.4).sum::<f32>();
        let is_one_line = whole_width <= if links.len() > 1 { SHORT_CHAIN.min(room) } else { room };
        if links.is_empty() {
            lines.push(Line { left: nothing(), right: head });
        } else if is_one_line {
            let (left, right) = if is_tall(&head) { (nothing(), head) } else { (head, nothing()) };
            lines.push(Line { left, right: Node::chain(right, links) });
        } else if chain.is_logical() {
            lines.push(Line { left: nothing(), right: head });
            lines.extend(
                links.into_iter().map(|(sign, right)| Line { left: Node::Row(vec![Node::Infix(sign)]), right }),
            );
        } else {
            let mut left = Some(head);
            if head_width > room / 3.0 || left.as_ref().is_some_and(is_tall) {
                lines.extend(left.take().map(|right| Line { left: nothing(), right }));
            }
            let line = |link| Line { left: left.take().unwrap_or_else(nothing), right: Node::chain(nothing(), [link]) };
            lines.extend(links.into_iter().map(line));
        }
    }
    lines
}
