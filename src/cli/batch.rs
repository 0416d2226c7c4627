//! Running scripts and notes from files, `-e` or a pipe.

use super::arguments::Arguments;
use super::progress::Task;
use super::runner::{Runner, has_failed};
use super::{Stop, complain, files, wants_colour};
use crate::render::notes::Notes;
use crate::render::{self, Content, Entry, Format, Options, Writer};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::{SpooledTempFile, spooled_tempfile};

/// A longer document waits in a temporary file until it is whole.
const MOST_IN_MEMORY: usize = 4 << 20;

struct Script {
    /// `None` for `-e` and standard input.
    path: Option<PathBuf>,
    text: String,
}

struct Batch {
    writer: Writer,
    /// The output so far, or `None` if each statement is printed as it finishes.
    kept: Option<SpooledTempFile>,
    /// Whether anything has been printed, which an error must then be set apart from.
    has_output: bool,
    all_ran: bool,
    data_files: Vec<PathBuf>,
    task: Task,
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
    let kept = (arguments.output.is_some() || !options.format.is_streamed()).then(|| spooled_tempfile(MOST_IN_MEMORY));
    let task = Task::ending_at_ctrl_c().map_err(|error| Stop::Refused(format!("cannot start: {error}")))?;
    let mut batch =
        Batch { writer: Writer::new(options), kept, has_output: false, all_ran: true, data_files: vec![], task };
    for script in &scripts {
        batch.script(script, fills_notes)?;
    }
    batch.deliver(arguments.output.as_deref())?;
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
    /// Runs one script in a fresh state.
    fn script(&mut self, script: &Script, fills_notes: bool) -> Result<(), Stop> {
        let path = script.path.as_deref();
        self.writer.options.origin = path.map(|path| path.display().to_string());
        let mut runner = Runner::new(path.map_or(Path::new("."), files::folder_of), false, self.task.clone());
        match path.is_some_and(files::is_notes).then(|| Notes::new(&script.text)) {
            Some(notes) if fills_notes => {
                let mut outputs = Vec::new();
                for block in notes.blocks() {
                    let mut output = String::new();
                    runner
                        .run(&block.script, |entry| self.rendered(block.placed(entry)).map(|text| output += &text))?;
                    outputs.push(output + &self.writer.flush());
                }
                self.put(&notes.filled(&outputs))?;
            }
            Some(notes) => {
                for block in notes.blocks() {
                    runner.run(&block.script, |entry| self.take(block.placed(entry)))?;
                    self.flush()?;
                }
            }
            None => {
                runner.run(&script.text, |entry| self.take(entry))?;
                self.flush()?;
            }
        }
        self.data_files.extend(runner.data_files());
        Ok(())
    }

    fn take(&mut self, entry: Entry) -> Result<(), Stop> {
        let text = self.rendered(entry)?;
        Ok(self.put(&text)?)
    }

    /// The entry's part of the output. An error goes to standard error, and into a document as well.
    fn rendered(&mut self, entry: Entry) -> Result<String, Stop> {
        self.all_ran &= !has_failed(&entry);
        let format = self.writer.options.format;
        let is_for_programs = self.kept.is_none() && format == Format::Json;
        if matches!(entry.content, Content::Fault(_)) && !is_for_programs {
            if self.kept.is_none() {
                self.flush()?;
            }
            let format = if format == Format::Ascii { Format::Ascii } else { Format::Text };
            let options = Options { format, colour: wants_colour(&io::stderr()), ..self.writer.options.clone() };
            let gap = if self.has_output { "\n" } else { "" };
            complain(&format!("{gap}{}", render::render(std::slice::from_ref(&entry), &options)));
            self.has_output = true;
            if self.kept.is_none() {
                return Ok(String::new());
            }
        }
        Ok(self.writer.next(&entry))
    }

    fn flush(&mut self) -> io::Result<()> {
        let text = self.writer.flush();
        self.put(&text)
    }

    fn put(&mut self, text: &str) -> io::Result<()> {
        self.has_output |= self.kept.is_none() && !text.is_empty();
        match &mut self.kept {
            Some(kept) => kept.write_all(text.as_bytes()),
            None => io::stdout().write_all(text.as_bytes()),
        }
    }

    fn deliver(&mut self, output: Option<&Path>) -> Result<(), Stop> {
        let Some(mut body) = self.kept.take() else { return Ok(()) };
        let [head, tail] = self.writer.surroundings();
        if self.writer.options.format == Format::Svg && head.is_empty() {
            let why = "there is no picture to write: SVG holds what plot, compare and simulate draw";
            return if self.all_ran { Err(Stop::Refused(why.into())) } else { Ok(()) };
        }
        body.rewind()?;
        let mut text = head.as_bytes().chain(body).chain(tail.as_bytes());
        let Some(output) = output else { return Ok(io::copy(&mut text, &mut io::stdout()).map(drop)?) };
        files::keep_apart(output, self.data_files.iter().map(PathBuf::as_path))?;
        for (name, picture) in &self.writer.figures {
            let path = files::folder_of(output).join(name);
            let made = fs::create_dir_all(files::folder_of(&path));
            made.map_err(|error| Stop::Refused(format!("cannot write {}: {error}", path.display())))?;
            files::write_whole(&path, picture.as_bytes())?;
        }
        files::write_whole(output, text)
    }
}
