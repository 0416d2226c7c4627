//! Reports, laid out for the terminal, for documents and for programs.
//!
//! `notation` and `language` turn a display tree into `markup`, which each format spells in its own way.

mod columns;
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
mod writer;

pub use entry::{Content, Entry, Fault};
pub use language::formula;
pub use terminal::plain;
pub use writer::{Figures, Writer};

/// What the output is written in.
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

/// How entries are laid out. The default is plain text, 100 columns wide, with all the working.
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
    let mut writer = Writer::new(options.clone());
    let body = entries.iter().map(|entry| writer.next(entry)).collect::<String>() + &writer.flush();
    writer.surroundings().join(&body)
}
