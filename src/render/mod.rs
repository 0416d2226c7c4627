//! Reports, laid out for the terminal, for documents and for programs.
//!
//! `notation` and `language` turn a display tree into `markup`, which each format spells in its own way.

mod documents;
mod entry;
pub mod json;
mod language;
mod letters;
mod markup;
mod names;
mod notation;
pub mod notes;
mod picture;
mod prose;
mod scope;
mod terminal;
mod view;

pub use documents::markdown::markdown;
pub use entry::{Content, Entry, Fault};
pub use language::formula;
pub use terminal::plain;

use names::Names;
use prose::Prose;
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
            entries.iter().map(|entry| stream.next(entry, options)).collect::<String>() + &stream.flush(options)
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
    /// Held back, since the next line may go on with it.
    prose: Option<Prose>,
    has_begun: bool,
}

impl Stream {
    pub fn next(&mut self, entry: &Entry, options: &Options) -> String {
        match &entry.content {
            Content::Prose(_) if options.format == Format::Json => String::new(),
            _ if options.format == Format::Json => format!("{}\n", json::with_steps(entry, options.steps)),
            Content::Prose(text) => {
                let mut next = Prose::start(text, entry.line);
                if let Some(held) = &mut self.prose {
                    next = next.and_then(|next| held.absorb(next));
                }
                let Some(next) = next else { return String::new() };
                let earlier = self.flush(options);
                self.prose = Some(next);
                earlier
            }
            Content::Report(report) => {
                let names = Names::new(&entry.declared);
                self.flush(options) + &self.set_apart(Terminal::new(options, &names).report(report))
            }
            Content::Fault(fault) => {
                let names = Names::new(&entry.declared);
                self.flush(options) + &self.set_apart(Terminal::new(options, &names).fault(fault))
            }
        }
    }

    /// The prose that was held back. It is due at the end of a script.
    pub fn flush(&mut self, options: &Options) -> String {
        let Some(prose) = self.prose.take() else { return String::new() };
        self.set_apart(Terminal::new(options, &Names::default()).prose(&prose))
    }

    fn set_apart(&mut self, mut text: String) -> String {
        if !text.is_empty() && std::mem::replace(&mut self.has_begun, true) {
            text.insert(0, '\n');
        }
        text
    }
}
