//! Reports, laid out for the terminal, for documents and for programs.
//!
//! `notation` and `language` turn a display tree into `markup`, which each format spells in its own way.

mod entry;
pub mod json;
mod language;
mod letters;
mod markup;
mod notation;
mod scope;
mod terminal;
mod view;

pub use entry::{Content, Entry, Fault};
pub use language::formula;
pub use terminal::plain;

use terminal::Terminal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Ascii,
    Json,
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
}

impl Default for Options {
    fn default() -> Self {
        Self { format: Format::Text, steps: Steps::Full, width: 100, colour: false, origin: None }
    }
}

/// The whole output for these statements.
pub fn render(entries: &[Entry], options: &Options) -> String {
    let mut stream = Stream::default();
    entries.iter().map(|entry| stream.next(entry, options)).collect()
}

/// Renders statements one at a time, as they finish.
#[derive(Default)]
pub struct Stream {
    /// Whether the last output was prose, or `None` before there is any.
    was_prose: Option<bool>,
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
        match self.was_prose.replace(is_prose) {
            Some(was_prose) if !(was_prose && is_prose) => format!("\n{text}"),
            _ => text,
        }
    }
}
