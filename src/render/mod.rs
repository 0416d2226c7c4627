//! Reports, laid out for the terminal, for documents and for programs.
//!
//! `notation` and `language` turn a display tree into `markup`, which each format spells in its own way.

mod documents;
mod entry;
pub mod json;
mod language;
mod letters;
mod markup;
mod notation;
pub mod notes;
mod picture;
mod scope;
mod terminal;
mod view;

pub use documents::markdown::markdown;
pub use entry::{Content, Entry, Fault};
pub use language::formula;
pub use terminal::plain;

use terminal::Terminal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Ascii,
    Latex,
    Markdown,
    Html,
    Json,
    /// The pictures alone.
    Svg,
}

impl Format {
    /// Whether each statement's output stands by itself, and can be printed as soon as it is known.
    pub fn is_streamed(self) -> bool {
        matches!(self, Self::Text | Self::Ascii | Self::Json)
    }
}

/// How much working is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Steps {
    #[default]
    Full,
    Brief,
    None,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub format: Format,
    pub steps: Steps,
    /// The columns that text is broken to.
    pub width: usize,
    pub colour: bool,
    /// The name of the script, for errors.
    pub origin: Option<String>,
    /// Whether LaTeX lacks its preamble, and HTML its page.
    pub fragment: bool,
    /// Where Markdown's pictures go, beside it. With none, they are drawn in text.
    pub figure_folder: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            format: Format::Text,
            steps: Steps::Full,
            width: 100,
            colour: false,
            origin: None,
            fragment: false,
            figure_folder: None,
        }
    }
}

/// The whole output for these statements.
pub fn render(entries: &[Entry], options: &Options) -> String {
    document(entries, options).text
}

/// The relative path and the text of each SVG file that a document refers to.
pub type Figures = Vec<(String, String)>;

pub struct Document {
    pub text: String,
    pub figures: Figures,
}

pub fn document(entries: &[Entry], options: &Options) -> Document {
    let (mut stream, mut figures) = (Stream::default(), Figures::new());
    let text = match options.format {
        Format::Text | Format::Ascii | Format::Json => {
            entries.iter().map(|entry| stream.next(entry, options)).collect()
        }
        Format::Latex => documents::latex::document(entries, options),
        Format::Markdown => markdown(entries, options, &mut figures),
        Format::Html => documents::html::document(entries, options),
        Format::Svg => picture::svg::sheet(entries),
    };
    Document { text, figures }
}

/// Renders statements one at a time, as they finish, in a format that is streamed.
#[derive(Default)]
pub struct Stream {
    /// Whether the last output was a line of a paragraph, or `None` before there is any.
    was_paragraph: Option<bool>,
}

impl Stream {
    pub fn next(&mut self, entry: &Entry, options: &Options) -> String {
        let is_prose = matches!(entry.content, Content::Prose(_));
        if options.format == Format::Json {
            return if is_prose { String::new() } else { format!("{}\n", json::with_steps(entry, options.steps)) };
        }
        let text = Terminal::new(options, &entry.declared).entry(entry);
        if text.is_empty() {
            return text;
        }
        let is_paragraph = matches!(&entry.content, Content::Prose(prose) if view::heading_level(prose).0 == 0);
        match self.was_paragraph.replace(is_paragraph) {
            Some(was_paragraph) if !(was_paragraph && is_paragraph) => format!("\n{text}"),
            _ => text,
        }
    }
}
