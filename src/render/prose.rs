//! The `##` lines of a script: headings, and paragraphs that run over several lines.

/// A heading or a paragraph, as far as it has been read.
pub struct Prose {
    /// 1 for `### Title`, and 0 for a paragraph.
    pub level: usize,
    pub words: String,
    last_line: usize,
}

impl Prose {
    /// `None` for an empty line, which only ends a paragraph.
    pub fn start(text: &str, line: usize) -> Option<Self> {
        let text = text.trim();
        let unmarked = text.trim_start_matches('#');
        let (level, words) =
            if unmarked.starts_with(' ') { (text.len() - unmarked.len(), unmarked.trim()) } else { (0, text) };
        // A row of `#`s rules off a part of the script, and is no text.
        (!unmarked.is_empty()).then(|| Self { level, words: words.into(), last_line: line })
    }

    /// Takes in the next line if it goes on with this paragraph, and otherwise gives it back.
    pub fn absorb(&mut self, next: Self) -> Option<Self> {
        if self.level > 0 || next.level > 0 || next.last_line != self.last_line + 1 || starts_item(&next.words) {
            return Some(next);
        }
        self.words.extend([" ", &next.words]);
        self.last_line = next.last_line;
        None
    }
}

/// "- ", "1. " or "(a) " starts a paragraph of its own.
fn starts_item(words: &str) -> bool {
    let mark = words.split(' ').next().unwrap_or_default();
    let is_numbered = mark.strip_suffix('.').is_some_and(|number| number.parse::<u8>().is_ok());
    let label = mark.strip_suffix(')').map(|label| label.trim_start_matches('('));
    let is_lettered = label.is_some_and(|label| {
        label.len() == 1 || label.parse::<u8>().is_ok() || label.chars().all(|letter| "ivx".contains(letter))
    });
    matches!(mark, "-" | "*") || is_numbered || is_lettered
}
