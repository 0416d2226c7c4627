//! Mathematics in LaTeX, using only what amsmath, MathJax and KaTeX all have.

use super::latex_text;
use super::measure::height;
use crate::derivation::Accent;
use crate::render::letters::{is_one_letter, letter};
use crate::render::markup::{Fence, Node, glyph};

/// How large the surroundings set a bracket's contents.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Display,
    Small,
}

pub fn latex(node: &Node, size: Size) -> String {
    let mut text = String::new();
    write(node, size, &mut text);
    text.trim_end().into()
}

/// Adds a command or a letter, kept apart from a command before it.
pub fn append(text: &mut String, more: &str) {
    let ends_in_command = text.trim_end_matches(|last: char| last.is_ascii_alphabetic()).ends_with('\\')
        && text.ends_with(|last: char| last.is_ascii_alphabetic());
    if ends_in_command && more.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        text.push(' ');
    }
    text.push_str(more);
}

fn write(node: &Node, size: Size, text: &mut String) {
    let small = |node: &Node| latex(node, Size::Small);
    match node {
        Node::Name(name) if letter(name).is_some() => append(text, &format!(r"\{name}")),
        Node::Name(name) if is_one_letter(name) && name.starts_with(|first: char| first.is_ascii_alphabetic()) => {
            append(text, name)
        }
        Node::Name(name) => append(text, &styled_word("mathit", name)),
        Node::Number(digits) if digits.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte)) => {
            append(text, digits)
        }
        Node::Number(words) | Node::Words(words) => append(text, &format!(r"\text{{{}}}", latex_text::words(words))),
        Node::Operator(name) => match *name {
            "log" | "exp" | "sin" | "cos" | "tan" | "arctan" | "sinh" | "cosh" | "tanh" | "min" | "max" => {
                append(text, &format!(r"\{name}"));
            }
            // GitHub refuses \operatorname.
            _ => append(text, &format!(r"\mathrm{{{name}}}")),
        },
        Node::Sign(sign) | Node::Large(sign) => append(text, sign.latex),
        Node::Infix(sign) => text.extend([" ", sign.latex, " "]),
        Node::Separator(mark) => text.extend([*mark, ' ']),
        Node::Gap => text.push(' '),
        Node::Space | Node::Pause => text.push_str(r"\,"),
        Node::Row(items) => {
            for (index, item) in items.iter().enumerate() {
                let is_before_upright = matches!(items.get(index + 1).map(Node::first), Some(Node::Operator(name)) if name.starts_with(char::is_uppercase));
                // After words, TeX would space a leading minus as a subtraction.
                let is_signed = index > 0
                    && matches!((&items[index - 1], item.first()), (Node::Words(_), Node::Sign(glyph::MINUS)));
                text.extend(is_signed.then_some('{'));
                write(if *item == Node::Gap && is_before_upright { &Node::Space } else { item }, size, text);
                text.extend(is_signed.then_some('}'));
                if matches!(item, Node::Separator(_)) && items.get(index + 1).is_some_and(Node::is_relation) {
                    text.push_str(if size == Size::Display { r"\quad " } else { r"\enspace " });
                }
            }
        }
        Node::Fenced(fence, inner) => {
            let [open, close] = brackets(*fence, inner, size, false);
            append(text, &open);
            write(inner, size, text);
            append(text, &close);
        }
        Node::Accented(accent, inner) => {
            let is_narrow = matches!(&**inner, Node::Name(name) if is_one_letter(name));
            let command = match (accent, is_narrow) {
                (Accent::Hat, true) => "hat",
                (Accent::Hat, false) => "widehat",
                (Accent::Tilde, true) => "tilde",
                (Accent::Tilde, false) => "widetilde",
                (Accent::Bar, true) => "bar",
                (Accent::Bar, false) => "overline",
            };
            append(text, &format!(r"\{command}{{{}}}", small(inner)));
        }
        Node::Bold(inner) => append(text, &format!(r"\boldsymbol{{{}}}", small(inner))),
        Node::Scripts { base, below, above } => {
            if matches!(**base, Node::Scripts { .. }) {
                append(text, &format!("{{{}}}", latex(base, size)));
            } else {
                write(base, size, text);
            }
            text.push_str(&scripts(below, above));
        }
        Node::Fraction(above, below) => append(text, &format!(r"\frac{{{}}}{{{}}}", small(above), small(below))),
        Node::Binomial(parts) => append(text, &format!(r"\binom{{{}}}{{{}}}", small(&parts[0]), small(&parts[1]))),
        Node::Root(inner) => append(text, &format!(r"\sqrt{{{}}}", latex(inner, size))),
        Node::Cases { rows, is_closed } => {
            let cases = grid("cases", rows.iter().map(|row| &row[..]));
            append(text, &if *is_closed { format!(r"\left.{cases}\right\rbrace") } else { cases });
        }
        Node::Matrix(rows) => append(text, &grid("pmatrix", rows.iter().map(Vec::as_slice))),
    }
}

fn styled_word(style: &str, name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        format!(r"\{style}{{{}}}", name.replace('_', r"\_"))
    } else {
        format!(r"\text{{{}}}", latex_text::words(name))
    }
}

pub fn scripts(below: &Option<Box<Node>>, above: &Option<Box<Node>>) -> String {
    let script = |mark: char, node: &Option<Box<Node>>| {
        node.as_deref().map_or(String::new(), |node| format!("{mark}{{{}}}", latex(node, Size::Small)))
    };
    script('_', below) + &script('^', above)
}

fn grid<'a>(environment: &str, rows: impl Iterator<Item = &'a [Node]> + Clone) -> String {
    let has_fractions = rows.clone().flatten().any(|cell| height(cell) > 1);
    let cell = |node: &Node| match height(node) > 1 {
        true => format!(r"\displaystyle {}", latex(node, Size::Display)),
        // After the end of a row, a square bracket would be read as a length.
        false if matches!(node.first(), Node::Fenced(Fence('[', _), _)) => format!("{{}}{}", latex(node, Size::Small)),
        false => latex(node, Size::Small),
    };
    let rows: Vec<String> = rows.map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" & ")).collect();
    let between = if has_fractions { r" \\[2.2ex] " } else { r" \\ " };
    format!(r"\begin{{{environment}}} {} \end{{{environment}}}", rows.join(between))
}

/// Brackets of a size to suit what they hold. Where a line may break between them, the size is fixed.
pub fn brackets(fence: Fence, inner: &Node, size: Size, may_break: bool) -> [String; 2] {
    let mark = |mark: char, is_opening: bool| match mark {
        '{' => r"\lbrace".to_string(),
        '}' => r"\rbrace".into(),
        '|' => if is_opening { r"\lvert" } else { r"\rvert" }.into(),
        '⌊' => r"\lfloor".into(),
        '⌋' => r"\rfloor".into(),
        '⌈' => r"\lceil".into(),
        '⌉' => r"\rceil".into(),
        _ => mark.into(),
    };
    let has_large_sign = size == Size::Display && inner.any(&|part| matches!(part, Node::Large(_)));
    let (left, right) = match height(inner) {
        0 => ("", ""),
        1 if has_large_sign => (r"\Bigl", r"\Bigr"),
        1 if size == Size::Display => (r"\bigl", r"\bigr"),
        1 => ("", ""),
        2 if size == Size::Display => (r"\biggl", r"\biggr"),
        _ if may_break => (r"\Biggl", r"\Biggr"),
        _ => (r"\left", r"\right"),
    };
    [format!("{left}{}", mark(fence.0, true)), format!("{right}{}", mark(fence.1, false))]
}
