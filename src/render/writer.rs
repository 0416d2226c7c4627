//! Statements rendered one at a time, so that nothing but the output's text is kept.

use super::documents::{html, latex, markdown};
use super::names::Names;
use super::picture::svg;
use super::prose::Prose;
use super::terminal::Terminal;
use super::{Content, Entry, Fault, Format, Options, json};
use crate::derivation::Report;

/// The width to which an error is broken in a document.
const ERROR_COLUMNS: usize = 72;

/// The relative path and the text of each SVG file that a document refers to.
pub type Figures = Vec<(String, String)>;

pub struct Writer {
    pub options: Options,
    pub figures: Figures,
    /// Held back, since the next line may go on with it.
    prose: Option<Prose>,
    has_begun: bool,
    /// The first heading.
    title: Option<String>,
    pictures: svg::Stack,
}

impl Writer {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            figures: Vec::new(),
            prose: None,
            has_begun: false,
            title: None,
            pictures: svg::Stack::default(),
        }
    }

    /// The next part of the body.
    pub fn next(&mut self, entry: &Entry) -> String {
        let names = Names::new(&entry.declared);
        let block = match &entry.content {
            Content::Prose(text) => return self.hold(Prose::start(text, entry.line)),
            _ if self.options.format == Format::Json => {
                return format!("{}\n", json::with_steps(entry, self.options.steps));
            }
            Content::Report(report) => self.report(report, &names),
            Content::Fault(fault) => self.fault(fault, &names),
        };
        self.flush() + &self.set_apart(block)
    }

    /// The prose that was held back.
    pub fn flush(&mut self) -> String {
        let Some(prose) = self.prose.take() else { return String::new() };
        let block = match self.options.format {
            Format::Text | Format::Ascii => Terminal::new(&self.options, &Names::default()).prose(&prose),
            Format::Latex => latex::prose(&prose),
            Format::Markdown => markdown::prose(&prose),
            Format::Html => html::prose(&prose),
            Format::Json | Format::Svg => String::new(),
        };
        if prose.level > 0 {
            self.title.get_or_insert(prose.words);
        }
        self.set_apart(block)
    }

    /// What the format puts before and after the body, once all of that has been flushed.
    pub fn surroundings(&self) -> [String; 2] {
        match self.options.format {
            Format::Svg => [self.pictures.file(), String::new()],
            Format::Latex if !self.options.fragment => latex::page(self.has_begun),
            Format::Html if !self.options.fragment => html::page(self.title.as_deref()),
            _ => Default::default(),
        }
    }

    fn hold(&mut self, mut next: Option<Prose>) -> String {
        if let Some(held) = &mut self.prose {
            next = next.and_then(|next| held.absorb(next));
        }
        let Some(next) = next else { return String::new() };
        let earlier = self.flush();
        self.prose = Some(next);
        earlier
    }

    fn report(&mut self, report: &Report, names: &Names) -> String {
        match self.options.format {
            Format::Text | Format::Ascii | Format::Json => Terminal::new(&self.options, names).report(report),
            Format::Latex => latex::report(report, names, self.options.steps),
            Format::Markdown => markdown::report(report, names, &self.options, &mut self.figures),
            Format::Html => html::report(report, names, self.options.steps),
            Format::Svg => {
                self.pictures.add_all(report, names);
                String::new()
            }
        }
    }

    fn fault(&self, fault: &Fault, names: &Names) -> String {
        let lines = || Terminal::new(&Options { width: ERROR_COLUMNS, ..Options::default() }, names).fault(fault);
        match self.options.format {
            Format::Text | Format::Ascii | Format::Json => Terminal::new(&self.options, names).fault(fault),
            Format::Latex => latex::code(&lines()) + "\n",
            Format::Markdown => markdown::fenced(&lines()) + "\n",
            Format::Html => html::error(&lines()),
            Format::Svg => String::new(),
        }
    }

    fn set_apart(&mut self, mut block: String) -> String {
        if !block.is_empty() && std::mem::replace(&mut self.has_begun, true) {
            block.insert(0, '\n');
        }
        block
    }
}
