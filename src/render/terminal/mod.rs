//! Reports as text for a terminal, in Unicode or ASCII.

pub mod line;
mod plot;
mod table;
pub mod tall;

use super::language::{self, Language};
use super::letters::in_ascii;
use super::markup::{Glyph, Node};
use super::names::Names;
use super::notation::{self, Notation, Setting};
use super::prose::Prose;
use super::view::{self, BodyView, Chain, StepView};
use super::{Fault, Format, Options};
use crate::derivation::{Form, Link, Report, Span, Text};
use anstyle::{AnsiColor, Style};
use line::{flat, width};
use std::borrow::Cow;
use tall::{Block, is_tall};

const HEADING: Style = AnsiColor::Cyan.on_default().bold();
const ANSWER: Style = Style::new().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();
const MARGIN: Style = AnsiColor::Blue.on_default();
const PLAIN: Style = Style::new();

/// A chain with several links stays on one line only if it is no wider than this.
const SHORT_CHAIN: usize = 56;
/// Stands for a space at which a sentence may not break.
const GLUE: char = '\u{a0}';

pub struct Terminal<'a> {
    options: &'a Options,
    names: &'a Names<'a>,
    text: String,
}

/// The words of a sentence on one line, in Unicode.
pub fn plain(text: &Text) -> String {
    Terminal::new(&Options::default(), &Names::default()).sentence(text)
}

/// Control characters in a user's words must not reach the terminal.
fn printable(words: &str) -> impl Iterator<Item = char> {
    words.chars().map(|character| match character {
        '\t' => ' ',
        _ if character.is_control() && character != '\n' => '\u{fffd}',
        _ => character,
    })
}

impl<'a> Terminal<'a> {
    pub fn new(options: &'a Options, names: &'a Names) -> Self {
        Self { options, names, text: String::new() }
    }

    pub fn prose(mut self, prose: &Prose) -> String {
        self.paragraph(0, &prose.words.as_str().into(), if prose.level > 0 { ANSWER } else { PLAIN });
        if prose.level > 0 {
            let rules = if self.is_ascii() { ["=", "-"] } else { ["═", "─"] };
            let rule = rules[usize::from(prose.level > 1)].repeat(width(&prose.words).min(self.room(0)));
            self.line(0, &rule, PLAIN);
        }
        self.text
    }

    pub fn report(mut self, report: &Report) -> String {
        for section in view::sections(report, self.options.steps) {
            if !section.title.is_empty() {
                self.text.extend((!self.text.is_empty()).then_some('\n'));
                self.paragraph(0, section.title, HEADING);
            }
            for step in &section.steps {
                self.step(step);
                self.paragraph(2, &self.names.explanation(), PLAIN);
            }
        }
        self.text
    }

    fn is_ascii(&self) -> bool {
        self.options.format == Format::Ascii
    }

    pub fn node(&self, form: &Form) -> Node {
        match self.is_ascii() {
            true => Language::for_reading(self.names).piece(form).node,
            false => Notation::new(self.names, Setting::Terminal).node(form),
        }
    }

    pub fn sign(&self, link: Link) -> &'static Glyph {
        if self.is_ascii() { language::link_sign(link) } else { notation::link_sign(link) }
    }

    pub fn sentence(&self, text: &Text) -> String {
        self.glued(text, 0)
    }

    /// The sentence, with each formula that is no wider than `room` held together.
    fn glued(&self, text: &Text, room: usize) -> String {
        let mut sentence = String::with_capacity(128);
        for span in &text.0 {
            match span {
                Span::Words(words) if words.bytes().all(|byte| matches!(byte, b' '..=b'~')) => sentence.push_str(words),
                Span::Words(words) if self.is_ascii() => sentence.extend(printable(&in_ascii(words))),
                Span::Words(words) => sentence.extend(printable(words)),
                Span::Math(form) => {
                    let start = sentence.len();
                    line::append(&self.node(form), &mut sentence);
                    if room > 0 && sentence[start..].contains(' ') && width(&sentence[start..]) <= room {
                        let formula = sentence.split_off(start);
                        sentence
                            .extend(formula.chars().map(|character| if character == ' ' { GLUE } else { character }));
                    }
                }
            }
        }
        sentence
    }

    fn line(&mut self, indent: usize, line: &str, style: Style) {
        let line = line.trim_end();
        if !line.is_empty() {
            self.text.extend(std::iter::repeat_n(' ', indent));
            let styled = self.styled(line, style);
            self.text.push_str(&styled);
        }
        self.text.push('\n');
    }

    fn styled<'t>(&self, text: &'t str, style: Style) -> Cow<'t, str> {
        if self.options.colour { format!("{style}{text}{style:#}").into() } else { text.into() }
    }

    fn filled(&self, text: &Text, room: usize) -> Vec<String> {
        let (sentence, mut lines) = (self.glued(text, room * 2 / 3), Vec::new());
        let unglued = |line: &str| line.replace(GLUE, " ");
        for paragraph in sentence.split('\n') {
            // No character is wider than its bytes, so a short paragraph need not be measured.
            if paragraph.len() <= room {
                lines.push(unglued(paragraph));
                continue;
            }
            let (mut start, mut end, mut used) = (0, 0, 0);
            for word in paragraph.split_inclusive(' ') {
                let size = width(word);
                if used > 0 && used + size - usize::from(word.ends_with(' ')) > room {
                    lines.push(unglued(&paragraph[start..end]));
                    (start, used) = (end, 0);
                }
                (end, used) = (end + word.len(), used + size);
            }
            lines.push(unglued(&paragraph[start..]));
        }
        lines
    }

    fn room(&self, indent: usize) -> usize {
        self.options.width.saturating_sub(indent).max(16)
    }

    fn paragraph(&mut self, indent: usize, text: &Text, style: Style) {
        if text.is_empty() {
            return;
        }
        for line in self.filled(text, self.room(indent)) {
            self.line(indent, &line, style);
        }
    }

    fn step(&mut self, step: &StepView) {
        let emphasis = if step.is_answer() { ANSWER } else { PLAIN };
        if let Some(reason) = step.reason {
            self.paragraph(2, reason, PLAIN);
        }
        let lines = match &step.body {
            BodyView::Empty => Vec::new(),
            BodyView::Chains(chains) => self.chains(chains),
            BodyView::Table(table) => self.table(table),
            BodyView::Plot(plot) => {
                (!self.text.is_empty()).then(String::new).into_iter().chain(self.plot(plot)).collect()
            }
            BodyView::Code(code) => code.lines().map(|line| printable(line).collect()).collect(),
        };
        let is_formula = matches!(step.body, BodyView::Chains(_));
        lines.iter().for_each(|line| self.line(4, line, if is_formula { emphasis } else { PLAIN }));
        if step.remark.is_empty() {
            return;
        }
        let remark = self.sentence(&step.remark);
        match lines.last() {
            Some(last)
                if is_formula && !last.contains(['⎩', '⎣']) && width(last) + 4 + width(&remark) <= self.room(4) =>
            {
                self.text.pop();
                self.line(4, &remark, PLAIN);
            }
            _ => self.paragraph(if is_formula { 6 } else { 2 }, &step.remark, PLAIN),
        }
    }

    fn chains(&self, chains: &[Chain]) -> Vec<String> {
        let room = self.room(4);
        let heads: Vec<Node> = chains.iter().map(|chain| self.node(chain.first)).collect();
        let head_widths = heads.iter().zip(chains).map(|(head, chain)| {
            Some(width(&flat(head))).filter(|&size| size <= room / 3 && !is_tall(head) && !chain.links.is_empty())
        });
        let head_widths: Vec<_> = head_widths.collect();
        let column = head_widths.iter().flatten().max().copied().unwrap_or(0);
        let mut lines = Vec::new();
        for ((chain, head), head_width) in chains.iter().zip(heads).zip(head_widths) {
            let links = chain.links.iter().map(|(link, form)| (self.sign(*link), self.node(form)));
            let margin = " ".repeat(head_width.map_or(0, |size| column - size));
            let row = Node::chain(head, links);
            let whole = Block::of(&row, usize::MAX);
            if margin.len() + whole.width()
                <= if chain.links.len() > 1 && !is_tall(&row) { SHORT_CHAIN.min(room) } else { room }
            {
                lines.extend(
                    whole.lines.into_iter().map(|line| if margin.is_empty() { line } else { margin.clone() + &line }),
                );
                continue;
            }
            let (head, links) = row.into_sides();
            let head_width = head_width.filter(|_| !chain.is_logical());
            let mut lead = margin + &flat(&head);
            if head_width.is_none() {
                let indent = links.first().filter(|_| chain.is_logical()).map_or(0, |(sign, _)| width(sign.unicode));
                lines.extend(led(&" ".repeat(indent), &head, room));
                lead = " ".into();
            }
            for (sign, node) in &links {
                let prefix = if chain.is_logical() {
                    format!("{} ", sign.unicode.trim_start())
                } else {
                    format!("{lead} {} ", sign.unicode)
                };
                lines.extend(led(&prefix, node, room));
                lead = " ".repeat(width(&lead));
            }
        }
        lines
    }

    pub fn fault(mut self, fault: &Fault) -> String {
        self.labelled("error:", ERROR, &fault.message);
        let number = fault.line.to_string();
        let gutter = " ".repeat(number.len());
        if let Some(origin) = &self.options.origin {
            let place = format!("{gutter}--> {}:{number}:{}", printable(origin).collect::<String>(), fault.column);
            self.line(0, &place, MARGIN);
        }
        // A long line is cut to the part around the fault.
        let characters: Vec<char> = printable(&fault.source_line).collect();
        let room = self.room(number.len() + 10);
        let at = fault.offset.min(characters.len());
        let from = if characters.len() > room { at.saturating_sub(room / 2).min(characters.len() - room) } else { 0 };
        let to = characters.len().min(from + room);
        let part = |from: usize, to: usize| characters[from..to].iter().collect::<String>();
        let (before, after) = (if from > 0 { "..." } else { "" }, if to < characters.len() { "..." } else { "" });
        let carets = "^".repeat(width(&part(at, to.min(at + fault.length))).max(1));
        let offset = " ".repeat(before.len() + width(&part(from, at)));
        let source = format!("{} {before}{}{after}", self.styled(&format!("{number} |"), MARGIN), part(from, to));
        let pointer =
            format!("{} {offset}{}", self.styled(&format!("{gutter} |"), MARGIN), self.styled(&carets, ERROR));
        self.text.extend([" ", source.trim_end(), "\n ", &pointer, "\n"]);
        if !fault.help.is_empty() {
            self.labelled("help:", HEADING, &fault.help);
        }
        self.paragraph(0, &self.names.explanation(), PLAIN);
        self.text
    }

    fn labelled(&mut self, label: &str, style: Style, text: &Text) {
        let mut lead = self.styled(label, style);
        for line in self.filled(text, self.room(label.len() + 1)) {
            self.text.extend([&lead, " ", line.trim_end(), "\n"]);
            lead = " ".repeat(label.len()).into();
        }
    }
}

/// The lines of a formula with a prefix at its left.
fn led(prefix: &str, node: &Node, room: usize) -> Vec<String> {
    let block = Block::of(node, room.saturating_sub(width(prefix)).max(16));
    let blank = " ".repeat(width(prefix));
    let lines = block.lines.iter().enumerate();
    lines.map(|(index, line)| format!("{}{line}", if index == block.baseline { prefix } else { &blank })).collect()
}
