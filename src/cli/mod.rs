//! The command line and the REPL: the only code that does I/O.

mod arguments;
mod batch;
mod editor;
mod files;
mod progress;
mod repl;
mod runner;

use crate::render::{Format, Options};
use arguments::{Arguments, format_by_extension};
use clap::{CommandFactory, Parser};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

const WIDEST_TEXT: u16 = 100;

/// Why a run ended early.
enum Stop {
    /// A wrong call, or a file that cannot be read or written.
    Refused(String),
    /// Whoever read the output has gone.
    ClosedPipe,
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Refused(format!("cannot write the output: {error}")),
        }
    }
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match crate::stack::with_room(|| run(&arguments)) {
        Ok(true) | Err(Stop::ClosedPipe) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(Stop::Refused(why)) => {
            complain(&format!("error: {why}\n"));
            ExitCode::from(2)
        }
    }
}

/// Writes to standard error. If that fails too, there is nowhere left to say so.
fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Whether every statement ran, and every check was right.
fn run(arguments: &Arguments) -> Result<bool, Stop> {
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "loglik", &mut script);
        io::stdout().write_all(&script)?;
        return Ok(true);
    }
    let options = options(arguments)?;
    let is_typed = arguments.files.is_empty() && arguments.eval.is_empty() && io::stdin().is_terminal();
    match (is_typed, &arguments.output) {
        (true, Some(_)) => Err(Stop::Refused("--output needs something to run: give a file, or text with -e".into())),
        (true, None) => repl::run(arguments, options).map(|()| true),
        (false, _) => batch::run(arguments, options),
    }
}

fn options(arguments: &Arguments) -> Result<Options, Stop> {
    let format = match (arguments.format, &arguments.output) {
        (Some(format), _) => format,
        (None, Some(path)) => format_by_extension(path).ok_or_else(|| {
            let known = "use .txt, .tex, .md, .html, .json or .svg, or give --format";
            Stop::Refused(format!("cannot tell the format of {}: {known}", path.display()))
        })?,
        (None, None) if arguments.files.iter().any(|path| files::is_notes(path)) => Format::Markdown,
        (None, None) => Format::Text,
    };
    let colour = arguments.output.is_none() && wants_colour(&io::stdout());
    let (steps, fragment) = (arguments.steps, arguments.fragment);
    Ok(Options { format, steps, width: width(arguments), colour, fragment, ..Options::default() })
}

fn width(arguments: &Arguments) -> usize {
    let of_terminal = || terminal_size::terminal_size_of(io::stdout()).filter(|_| arguments.output.is_none());
    let fitted = || of_terminal().map(|(columns, _)| columns.0.saturating_sub(1).clamp(30, WIDEST_TEXT));
    arguments.width.or_else(fitted).unwrap_or(WIDEST_TEXT).into()
}

/// On a terminal only, and not under NO_COLOR.
fn wants_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}
