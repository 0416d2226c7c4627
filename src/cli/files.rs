//! Reading scripts, and writing a file whole or not at all.

use super::Stop;
use super::arguments::format_by_extension;
use crate::render::Format;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

const LARGEST_SCRIPT: u64 = 16 << 20;

pub fn is_notes(path: &Path) -> bool {
    format_by_extension(path) == Some(Format::Markdown)
}

pub fn read_script(name: &str, source: io::Result<impl Read>) -> Result<String, Stop> {
    let decoded = |source| DecodeReaderBytesBuilder::new().utf8_passthru(true).build(source);
    let text = source.and_then(|source| io::read_to_string(decoded(source).take(LARGEST_SCRIPT + 1)));
    match text {
        Ok(text) if text.len() as u64 > LARGEST_SCRIPT => {
            Err(Stop::Refused(format!("{name} is over the limit of {} MB for a script", LARGEST_SCRIPT >> 20)))
        }
        Ok(text) => Ok(text),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(Stop::Refused(format!("{name} is not UTF-8 text: save it again with that encoding")))
        }
        Err(error) => Err(Stop::Refused(format!("cannot read {name}: {error}"))),
    }
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses an output that is one of the inputs, under whatever name.
pub fn keep_apart<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Stop> {
    let Ok(target) = fs::canonicalize(output) else { return Ok(()) };
    match inputs.into_iter().any(|input| target.is_file() && fs::canonicalize(input).is_ok_and(|input| input == target))
    {
        true => {
            Err(Stop::Refused(format!("{} is an input of this run: give the output another name", output.display())))
        }
        false => Ok(()),
    }
}

pub fn write_whole(path: &Path, text: impl Read) -> Result<(), Stop> {
    replace(path, text).map_err(|error| Stop::Refused(format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, mut text: impl Read) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe is written to, never replaced.
        return io::copy(&mut text, &mut fs::File::create(path)?).map(drop);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    // Made as any new file is, so that it gets the usual permissions.
    let mut draft =
        tempfile::Builder::new().prefix(".loglik").make_in(folder_of(&target), |name| fs::File::create_new(name))?;
    io::copy(&mut text, &mut draft)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}
