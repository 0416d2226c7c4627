//! The interactive loop.

use super::arguments::Arguments;
use super::editor::Assistant;
use super::progress::Task;
use super::runner::Runner;
use super::{Stop, complain};
use crate::render::{self, Content, Format, Options};
use crate::syntax::CLAUSE_WORDS;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Cmd, ColorMode, CompletionType, Config, Editor, KeyCode, KeyEvent, Modifiers};
use signal_hook::consts::SIGINT;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const PROMPT: &str = "loglik> ";
const WELCOME: &str = "Type a model, then a question. For example:

  X ~ Poisson(lambda)
  derive

  pdf f(x; theta) = theta x^(theta - 1) for 0 < x < 1 where theta > 0
  mle

`help` lists the statements, Tab completes a word, and Ctrl-D leaves.
";
const HISTORY_LINES: usize = 2000;

fn history_file() -> Option<PathBuf> {
    std::env::var_os("LOGLIK_HISTORY")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".loglik_history")))
}

fn editor(has_colour: bool) -> rustyline::Result<Editor<Assistant, FileHistory>> {
    let colour = if has_colour { ColorMode::Enabled } else { ColorMode::Disabled };
    let config = Config::builder().completion_type(CompletionType::List).color_mode(colour);
    let mut editor = Editor::with_config(config.max_history_size(HISTORY_LINES)?.build())?;
    editor.set_helper(Some(Assistant::default()));
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Insert(1, "\n  ".into()));
    Ok(editor)
}

pub fn run(arguments: &Arguments, options: Options) -> Result<(), Stop> {
    let unusable = |error: &dyn std::fmt::Display| Stop::Refused(format!("cannot use the terminal: {error}"));
    let mut editor = editor(options.colour).map_err(|error| unusable(&error))?;
    let mut options = Options { fragment: true, ..options };
    let mut runner = Runner::new(Path::new("."), true, Task::default());
    signal_hook::flag::register(SIGINT, runner.session.interrupt_flag()).map_err(|error| unusable(&error))?;
    // History is a convenience: the first run has none, and a home that cannot be written keeps none.
    let history = history_file();
    let _ = history.as_ref().map(|path| editor.load_history(path));
    writeln!(io::stdout(), "loglik {}. {WELCOME}", env!("CARGO_PKG_VERSION"))?;
    let mut last_model = None;
    loop {
        if let Some(assistant) = editor.helper_mut() {
            assistant.names = runner.session.names();
        }
        let line = match editor.readline(PROMPT) {
            Ok(line) if matches!(line.trim(), "quit" | "exit" | "quit()" | "exit()" | "q()" | ":q") => return Ok(()),
            // As in R.
            Ok(line) if line.starts_with('?') => line.replacen('?', "help ", 1),
            Ok(line) if line.trim().is_empty() => continue,
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                complain("error: that line is not UTF-8 text\n");
                continue;
            }
            Err(error) => return Err(unusable(&error)),
        };
        let script = match last_model.take() {
            Some(model) if continues_model(&line) => format!("{model}\n  {}", line.trim_start()),
            _ => line,
        };
        let _ = editor.add_history_entry(&script);
        let _ = history.as_ref().map(|path| editor.append_history(path));
        options.width = super::width(arguments);
        runner.run(&script, |entry| {
            last_model = (entry.command == "model").then(|| entry.source.clone());
            let is_error = matches!(entry.content, Content::Fault(_)) && !options.format.is_streamed();
            let options = Options { format: if is_error { Format::Text } else { options.format }, ..options.clone() };
            Ok(writeln!(io::stdout(), "{}", render::render(&[entry], &options))?)
        })?;
    }
}

/// Enter runs a model at once, so a line that can only be more of it restates the model with that line added.
fn continues_model(line: &str) -> bool {
    let text = line.trim_start();
    let first_word = text.split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
    let is_indented = text.len() < line.len();
    CLAUSE_WORDS.contains(&first_word)
        || is_indented && text.starts_with(['+', '-', '−', '*', '×', '/', '^', ',', '=', '('])
}
