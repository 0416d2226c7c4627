//! Completion, highlighting and multi-line input for the REPL.

use crate::probability::model::catalogue::family_names;
use crate::session::Session;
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
    /// The names that the model and the named quantities have declared.
    pub names: Vec<String>,
}

impl Assistant {
    /// The words with this beginning that may follow the statement so far.
    fn candidates(&self, statement: &str, beginning: &str) -> Vec<&str> {
        let declared = || self.names.iter().map(String::as_str);
        // With no letter to go on, the functions and distributions would bury the rest.
        let any_name =
            || declared().chain(Session::built_in_names().into_iter().filter(|_| !beginning.is_empty())).collect();
        let [likely, further]: [Vec<&str>; 2] = match statement {
            "" => [COMMAND_WORDS.into(), any_name()],
            "help" => {
                [[COMMAND_WORDS, &["models", "clauses", "expressions", "functions"]].concat(), family_names().collect()]
            }
            "check" => [vec!["likelihood", "loglik", "score", "hessian", "mle", "information", "crlb"], any_name()],
            "plot" => [vec!["loglik", "likelihood", "fit", "density"], any_name()],
            _ if statement.ends_with('~') => [family_names().collect(), Vec::new()],
            _ => [[CLAUSE_WORDS.into(), any_name()].concat(), Vec::new()],
        };
        let fitting = [likely, further]
            .map(|words| words.into_iter().filter(|word| word.starts_with(beginning)).collect::<Vec<_>>());
        fitting.into_iter().find(|words| !words.is_empty()).unwrap_or_default()
    }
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
            let (start, mut paths) = FilenameCompleter::new().complete_path(line, position)?;
            let is_open = !line[position..].contains('"');
            for path in
                paths.iter_mut().filter(|path| is_open && !path.replacement.ends_with(std::path::MAIN_SEPARATOR))
            {
                path.replacement.push('"');
            }
            return Ok((start, paths));
        }
        let start = before.trim_end_matches(|last: char| last.is_alphanumeric() || last == '_').len();
        let statement = before[..start].rsplit([';', '\n']).next().unwrap_or_default().trim();
        let mut matches = self.candidates(statement, &before[start..]);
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
