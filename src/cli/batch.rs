//! Running scripts and notes from files, `-e` or a pipe.

use super::arguments::Arguments;
use super::runner::{Runner, has_failed};
use super::{Stop, complain, files, wants_colour};
use crate::render::notes::Notes;
use crate::render::{self, Content, Document, Entry, Figures, Format, Options, Stream};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

struct Script {
    /// `None` for `-e` and standard input.
    path: Option<PathBuf>,
    text: String,
}

struct Batch {
    options: Options,
    /// Whether each statement is printed as it finishes.
    is_streamed: bool,
    stream: Stream,
    kept: Vec<Entry>,
    all_ran: bool,
    data_files: Vec<PathBuf>,
}

/// Whether every statement ran, and every check was right.
pub fn run(arguments: &Arguments, mut options: Options) -> Result<bool, Stop> {
    let scripts = scripts(arguments)?;
    let has_notes = arguments.files.iter().any(|path| files::is_notes(path));
    let fills_notes = has_notes && options.format == Format::Markdown;
    if fills_notes && scripts.len() > 1 {
        return Err(Stop::Refused("notes are filled one file at a time".into()));
    }
    if let Some(output) = &arguments.output {
        let piped = scripts.iter().any(|script| script.path.is_none()).then_some(Path::new("/dev/stdin"));
        files::keep_apart(output, arguments.files.iter().map(PathBuf::as_path).chain(piped))?;
        options.figure_folder = output.file_stem().map(|stem| format!("{}_figures", stem.to_string_lossy()));
    }
    let is_streamed = arguments.output.is_none() && options.format.is_streamed();
    let mut batch =
        Batch { options, is_streamed, stream: Stream::default(), kept: vec![], all_ran: true, data_files: vec![] };
    let mut filled = None;
    for script in &scripts {
        filled = batch.script(script, fills_notes)?;
    }
    if !is_streamed {
        let document = filled.unwrap_or_else(|| render::document(&batch.kept, &batch.options));
        batch.deliver(&document, arguments.output.as_deref())?;
    }
    Ok(batch.all_ran)
}

fn scripts(arguments: &Arguments) -> Result<Vec<Script>, Stop> {
    let piped = || Ok(Script { path: None, text: files::read_script("standard input", Ok(io::stdin()))? });
    let read = |path: &PathBuf| match path.to_str() {
        Some("-") => piped(),
        _ => Ok(Script {
            path: Some(path.clone()),
            text: files::read_script(&path.to_string_lossy(), File::open(path))?,
        }),
    };
    match (arguments.eval.as_slice(), arguments.files.as_slice()) {
        ([], []) => Ok(vec![piped()?]),
        ([], paths) => paths.iter().map(read).collect(),
        (lines, _) => Ok(vec![Script { path: None, text: lines.join("\n") }]),
    }
}

impl Batch {
    /// Runs one script in a fresh state, and gives the filled notes if they were asked for.
    fn script(&mut self, script: &Script, fills_notes: bool) -> Result<Option<Document>, Stop> {
        let path = script.path.as_deref();
        self.options.origin = path.map(|path| path.display().to_string());
        let mut runner = Runner::new(path.map_or(Path::new("."), files::folder_of), false);
        let mut filled = None;
        if path.is_some_and(files::is_notes) {
            let notes = Notes::new(&script.text);
            let (mut outputs, mut figures) = (Vec::new(), Figures::default());
            for block in notes.blocks() {
                runner.run(&block.script, |entry| self.take(block.placed(entry)))?;
                if fills_notes {
                    outputs.push(render::markdown(&std::mem::take(&mut self.kept), &self.options, &mut figures));
                }
            }
            filled = fills_notes.then(|| Document { text: notes.filled(&outputs), figures });
        } else {
            runner.run(&script.text, |entry| self.take(entry))?;
        }
        self.print_prose()?;
        self.data_files.extend(runner.data_files());
        Ok(filled)
    }

    fn take(&mut self, entry: Entry) -> Result<(), Stop> {
        self.all_ran &= !has_failed(&entry);
        let is_for_programs = self.is_streamed && self.options.format == Format::Json;
        if matches!(entry.content, Content::Fault(_)) && !is_for_programs {
            self.print_prose()?;
            let format = if self.options.format == Format::Ascii { Format::Ascii } else { Format::Text };
            let options = Options { format, colour: wants_colour(&io::stderr()), ..self.options.clone() };
            complain(&self.stream.next(&entry, &options));
        } else if self.is_streamed {
            io::stdout().write_all(self.stream.next(&entry, &self.options).as_bytes())?;
        }
        if !self.is_streamed {
            self.kept.push(entry);
        }
        Ok(())
    }

    fn print_prose(&mut self) -> io::Result<()> {
        io::stdout().write_all(self.stream.flush(&self.options).as_bytes())
    }

    fn deliver(&self, document: &Document, output: Option<&Path>) -> Result<(), Stop> {
        if self.options.format == Format::Svg && document.text.is_empty() {
            let why = "there is no picture to write: SVG holds what plot, compare and simulate draw";
            return if self.all_ran { Err(Stop::Refused(why.into())) } else { Ok(()) };
        }
        let Some(output) = output else { return Ok(io::stdout().write_all(document.text.as_bytes())?) };
        files::keep_apart(output, self.data_files.iter().map(PathBuf::as_path))?;
        for (name, picture) in &document.figures {
            let path = files::folder_of(output).join(name);
            let made = fs::create_dir_all(files::folder_of(&path));
            made.map_err(|error| Stop::Refused(format!("cannot write {}: {error}", path.display())))?;
            files::write_whole(&path, picture)?;
        }
        files::write_whole(output, &document.text)
    }
}
