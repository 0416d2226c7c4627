//! Mathematics in MathML Core.

use super::html::escaped;
use super::measure::{height, width};
use crate::derivation::Accent;
use crate::render::letters::{is_one_letter, letter};
use crate::render::markup::{Node, glyph};

/// In ems: a line may break inside a bracket that is wider.
const WIDEST_UNBROKEN: f32 = 14.0;
/// In ems: a formula, or one side of an equation, that is no wider stays on one line.
const SHORT: f32 = 9.0;
const THIN_SPACE: &str = r#"<mspace width="0.17em"/>"#;

/// One `math` element for each term, so that a narrow screen can break the line between them.
pub fn breakable(node: &Node, is_displayed: bool) -> String {
    let mut terms = vec![String::new()];
    gather(node, &mut terms);
    let style = if is_displayed { r#" displaystyle="true""# } else { "" };
    let terms = terms.iter().filter(|term| !term.is_empty());
    terms.map(|term| format!("<math{style}>{term}</math>")).collect::<Vec<_>>().join("<wbr>")
}

pub fn is_unbroken(node: &Node) -> bool {
    width(node) <= SHORT
}

fn gather(node: &Node, terms: &mut Vec<String>) {
    match node {
        Node::Row(items) if !is_unbroken(node) => items.iter().for_each(|item| gather(item, terms)),
        Node::Infix(_) | Node::Space => terms.push(mathml(node)),
        Node::Fenced(fence, inner) if width(inner) > WIDEST_UNBROKEN && height(inner) < 3 => {
            let size = if height(inner) > 1 { "2.4em" } else { "1em" };
            let bracket = |mark: char| {
                format!(
                    r#"<mo lspace="0" rspace="0" symmetric="true" stretchy="true" minsize="{size}" maxsize="{size}">{mark}</mo>"#
                )
            };
            extend(terms, &bracket(fence.0));
            gather(inner, terms);
            extend(terms, &bracket(fence.1));
        }
        _ => {
            extend(terms, &mathml(node));
            if matches!(node, Node::Separator(_)) || *node == Node::words(" ") {
                terms.push(String::new());
            }
        }
    }
}

fn extend(terms: &mut [String], more: &str) {
    terms.last_mut().into_iter().for_each(|term| term.push_str(more));
}

fn tight(sign: &str) -> String {
    format!(r#"<mo lspace="0" rspace="0" stretchy="false">{}</mo>"#, escaped(sign))
}

/// Always one element.
fn mathml(node: &Node) -> String {
    match node {
        Node::Name(name) => match letter(name) {
            Some(letter) if letter.is_uppercase() || letter == '∇' => {
                format!(r#"<mi mathvariant="normal">{letter}</mi>"#)
            }
            Some(letter) => format!("<mi>{letter}</mi>"),
            None if is_one_letter(name) => format!("<mi>{}</mi>", escaped(name)),
            None => format!(r#"<mi style="font-style:italic">{}</mi>"#, escaped(name)),
        },
        Node::Number(digits) => format!("<mn>{}</mn>", escaped(digits)),
        Node::Operator(name) => format!(r#"<mi mathvariant="normal">{name}</mi>"#),
        Node::Words(words) => format!("<mtext>{}</mtext>", escaped(words).replace(' ', "\u{a0}")),
        Node::Sign(sign @ (glyph::DOT | glyph::TIMES)) => format!("<mo>{}</mo>", sign.unicode),
        Node::Sign(sign) => tight(sign.unicode),
        Node::Infix(glyph::TENDS_IN_LAW) => r#"<mover><mo form="infix">→</mo><mi>d</mi></mover>"#.into(),
        Node::Infix(sign) => {
            let space = if sign.unicode.starts_with(' ') { 0.8 } else { 0.25 };
            format!(
                r#"<mo form="infix" stretchy="false" lspace="{space}em" rspace="{space}em">{}</mo>"#,
                escaped(&sign.unicode.trim().replace('~', "∼"))
            )
        }
        Node::Separator(mark) => format!(r#"<mo lspace="0" rspace="0.25em">{mark}</mo>"#),
        Node::Gap | Node::Space | Node::Pause => THIN_SPACE.into(),
        Node::Large(sign) => {
            let sign = sign.unicode.replace('Σ', "∑").replace('Π', "∏");
            format!(r#"<mo lspace="0" rspace="0.1em">{sign}</mo>"#)
        }
        Node::Row(items) => format!("<mrow>{}</mrow>", items.iter().map(mathml).collect::<String>()),
        Node::Fenced(fence, inner) => fenced(fence.0, &mathml(inner), fence.1, height(inner) > 1),
        Node::Accented(accent, inner) => {
            // A macron would merge with the letter in some fonts, and x̄ would read as x.
            let (mark, style) = match accent {
                Accent::Hat => ('ˆ', ""),
                Accent::Tilde => ('˜', ""),
                Accent::Bar => ('‾', r#" style="padding-bottom:0.08em""#),
            };
            format!(r#"<mover accent="true">{}<mo stretchy="false"{style}>{mark}</mo></mover>"#, mathml(inner))
        }
        Node::Bold(inner) => match bold_letter(inner) {
            Some(letter) => format!("<mi>{letter}</mi>"),
            None => format!(r#"<mrow style="font-weight:bold">{}</mrow>"#, mathml(inner)),
        },
        Node::Scripts { base, below, above } => {
            let tag = match (below, above) {
                (Some(_), Some(_)) if matches!(**base, Node::Large(sign) if sign != glyph::INTEGRAL) => "munderover",
                (Some(_), Some(_)) => "msubsup",
                (Some(_), None) => "msub",
                (None, _) => "msup",
            };
            let scripts: String = [below, above].into_iter().flatten().map(|node| script(node)).collect();
            format!("<{tag}>{}{scripts}</{tag}>", mathml(base))
        }
        Node::Fraction(above, below) => format!("<mfrac>{}{}</mfrac>", mathml(above), mathml(below)),
        Node::Binomial(parts) => fenced(
            '(',
            &format!(r#"<mfrac linethickness="0">{}{}</mfrac>"#, mathml(&parts[0]), mathml(&parts[1])),
            ')',
            true,
        ),
        Node::Root(inner) => format!("<msqrt>{}</msqrt>", mathml(inner)),
        Node::Cases { rows, is_closed } => {
            let closing = if *is_closed { "<mo>}</mo>" } else { "" };
            format!("<mrow><mo>{{</mo>{}{closing}</mrow>", grid("cases", rows.iter().map(|row| &row[..])))
        }
        Node::Matrix(rows) => fenced('(', &grid("matrix", rows.iter().map(Vec::as_slice)), ')', true),
    }
}

/// Mathematical fonts have bold letters as characters of their own.
fn bold_letter(node: &Node) -> Option<char> {
    let Node::Name(name) = node else { return None };
    match name.as_bytes() {
        [letter @ b'A'..=b'Z'] => char::from_u32(u32::from('𝑨') + u32::from(letter - b'A')),
        [letter @ b'a'..=b'z'] => char::from_u32(u32::from('𝒂') + u32::from(letter - b'a')),
        _ => None,
    }
}

/// In a script, signs lose their spaces.
fn script(node: &Node) -> String {
    mathml(node).replace(r#"lspace="0.25em" rspace="0.25em""#, r#"lspace="0" rspace="0""#)
}

fn fenced(open: char, inner: &str, close: char, stretches: bool) -> String {
    let mark = |mark: char, form: &str| {
        format!(r#"<mo form="{form}" lspace="0" rspace="0" stretchy="{stretches}">{mark}</mo>"#)
    };
    format!("<mrow>{}{inner}{}</mrow>", mark(open, "prefix"), mark(close, "postfix"))
}

fn grid<'a>(class: &str, rows: impl Iterator<Item = &'a [Node]>) -> String {
    let row = |row: &[Node]| {
        format!("<mtr>{}</mtr>", row.iter().map(|cell| format!("<mtd>{}</mtd>", mathml(cell))).collect::<String>())
    };
    format!(r#"<mtable class="{class}" displaystyle="true">{}</mtable>"#, rows.map(row).collect::<String>())
}
