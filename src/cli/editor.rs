//! Completion, highlighting and multi-line input for the REPL.

use crate::syntax::{CLAUSE_WORDS, COMMAND_WORDS, Highlight, highlight, is_incomplete};
use anstyle::{AnsiColor, Style};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};
use std::borrow::Cow;

#[derive(Default)]
pub struct Assistant {
    /// Everything but commands and clause words that may be completed.
    pub names: Vec<String>,
}

impl Helper for Assistant {}

impl Hinter for Assistant {
    type Hint = String;
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..position];
        if before.matches('"').count() % 2 == 1 {
            return FilenameCompleter::new().complete_path(line, position);
        }
        let start = before.trim_end_matches(|last: char| last.is_alphanumeric() || last == '_').len();
        let statement = before[..start].rsplit([';', '\n']).next().unwrap_or_default().trim();
        let words = if matches!(statement, "" | "help" | "check" | "plot") { COMMAND_WORDS } else { CLAUSE_WORDS };
        let names = self.names.iter().map(String::as_str).filter(|_| start < position || !statement.is_empty());
        let mut matches: Vec<&str> =
            words.iter().copied().chain(names).filter(|word| word.starts_with(&before[start..])).collect();
        // A statement most often starts with a command, so names are offered there only if no command fits.
        if statement.is_empty() && matches.iter().any(|word| COMMAND_WORDS.contains(word)) {
            matches.retain(|word| COMMAND_WORDS.contains(word));
        }
        matches.sort_unstable();
        matches.dedup();
        Ok((start, matches.into_iter().map(|word| Pair { display: word.into(), replacement: word.into() }).collect()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let (mut coloured, mut done) = (String::new(), 0);
        for (span, kind) in highlight(line) {
            let style = match kind {
                Highlight::Command => AnsiColor::Cyan.on_default().bold(),
                Highlight::Keyword => AnsiColor::Magenta.on_default(),
                Highlight::Number => AnsiColor::Yellow.on_default(),
                Highlight::Text => AnsiColor::Green.on_default(),
                Highlight::Comment => Style::new().dimmed(),
            };
            coloured += &format!("{}{style}{}{style:#}", &line[done..span.start], span.text(line));
            done = span.end;
        }
        (coloured + &line[done..]).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_incomplete(context.input()) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
