//! An .xlsx sheet is written out as tab-separated text, a line for each row, and read as any other table is.

use super::layout::Layout;
use super::record::Delimiter;
use super::{Hints, Table, TableError, read_more, read_sample};
use calamine::{DataRef, Reader, Xlsx, XlsxError};
use std::io::{Cursor, Read, Write};

/// Of the file, of its sheets as text, and of the parts beside the sheets, which are held whole when unpacked.
const MOST_BYTES: usize = 1 << 26;
const MOST_UNPACKED: u64 = 1 << 29;
/// A cell holds at most 32,767 characters.
const LONGEST_CELL: usize = 1 << 17;
const TOO_LARGE: TableError = TableError::TooLarge(
    "it is a workbook of over 64 MB, packed or as text, or of over 512 MB unpacked; save the sheet as CSV",
);

type Workbook = Xlsx<Cursor<Vec<u8>>>;

fn unreadable(error: impl std::fmt::Display) -> TableError {
    TableError::Unreadable(format!("it is not a sound .xlsx workbook ({error})"))
}

pub fn open<'a>(mut source: impl Read, hints: &Hints) -> Result<Table<'a>, TableError> {
    let mut bytes = Vec::new();
    while !read_more(&mut source, &mut bytes, 1 << 20)? {
        if bytes.len() > MOST_BYTES {
            return Err(TOO_LARGE);
        }
    }
    check_unpacked_size(&bytes)?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (names, mut room) = (workbook.sheet_names(), MOST_BYTES);
    if let Some(wanted) = &hints.sheet {
        let name = names.iter().find(|name| name.trim().eq_ignore_ascii_case(wanted.trim()));
        let name =
            name.ok_or_else(|| TableError::WhichSheet { sheets: names.clone(), missing: Some(wanted.clone()) })?;
        return sheet(&mut workbook, name, hints, &mut room);
    }
    let mut tables = Vec::new();
    for name in &names {
        match sheet(&mut workbook, name, hints, &mut room) {
            Err(TableError::NoNumbers) => {}
            table => tables.push(table?),
        }
    }
    let found = |table: &Table| hints.wanted.iter().filter(|name| !table.find(name).is_empty()).count();
    let most_found = tables.iter().map(found).max();
    tables.retain(|table| Some(found(table)) == most_found);
    if tables.len() > 1 {
        let sheets = tables.into_iter().filter_map(|table| table.sheet).collect();
        return Err(TableError::WhichSheet { sheets, missing: None });
    }
    tables.pop().ok_or(TableError::NoNumbers)
}

/// The sizes that an archive declares may be false, so each part is also unpacked, no further than its declared size.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), TableError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut total, mut held_whole) = (0_u64, 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(unreadable)?;
        total = total.saturating_add(part.size());
        if !part.name_raw().starts_with(b"xl/worksheets/") {
            held_whole = held_whole.saturating_add(part.size());
        }
    }
    if total > MOST_UNPACKED || held_whole > MOST_BYTES as u64 {
        return Err(TOO_LARGE);
    }
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let declared = part.size();
        let mut watch = TextWatch { is_sheet: part.name_raw().starts_with(b"xl/worksheets/"), since_tag: 0 };
        if std::io::copy(&mut part.take(declared + 1), &mut watch).map_err(unreadable)? > declared {
            return Err(unreadable("a part of it is larger than it says"));
        }
    }
    Ok(())
}

/// Fails at a text far longer than any cell, which the reader of a sheet would hold whole.
struct TextWatch {
    is_sheet: bool,
    since_tag: usize,
}

impl Write for TextWatch {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.since_tag = memchr::memrchr(b'<', bytes).map_or(self.since_tag + bytes.len(), |at| bytes.len() - at);
        // An escaped character takes up to ten bytes.
        if self.is_sheet && self.since_tag > 10 * LONGEST_CELL { Err(long_cell()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn long_cell() -> std::io::Error {
    std::io::Error::other("a cell is longer than a spreadsheet allows")
}

/// The sheet's text is taken from the `room` that all sheets share.
fn sheet<'a>(workbook: &mut Workbook, name: &str, hints: &Hints, room: &mut usize) -> Result<Table<'a>, TableError> {
    let text = sheet_text(workbook, name, *room)?;
    *room = room.saturating_sub(text.len());
    let (bytes, mut rest) = (text.len() as u64, Cursor::new(text));
    let (sample, is_whole) = read_sample(&mut rest)?;
    let layout = Layout::detect(&sample, is_whole, Some(Delimiter::Byte(b'\t')), hints)?;
    Ok(Table { layout, sample, rest: Box::new(rest), bytes, sheet: Some(name.into()) })
}

fn sheet_text(workbook: &mut Workbook, name: &str, room: usize) -> Result<Vec<u8>, TableError> {
    let mut cells = match workbook.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Err(TableError::NoNumbers),
        cells => cells.map_err(unreadable)?,
    };
    let (mut ragged, mut next, mut last_column) = (Vec::new(), (0, 0), 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if matches!(cell.get_value(), DataRef::Empty) {
            continue;
        } else if (row, column) < next || (row, column) == next && !ragged.is_empty() {
            return Err(TableError::Unreadable(format!("the cells of row {} are out of order", u64::from(row) + 1)));
        } else if ragged.len() + (row - next.0) as usize + column as usize > room {
            return Err(TOO_LARGE);
        }
        ragged.extend(std::iter::repeat_n(b'\n', (row - next.0) as usize));
        ragged.extend(std::iter::repeat_n(b'\t', (column - if row > next.0 { 0 } else { next.1 }) as usize));
        write_cell(&mut ragged, cell.get_value()).map_err(|error| TableError::Unreadable(error.to_string()))?;
        (next, last_column) = ((row, column), last_column.max(column as usize));
    }
    if (next.0 as usize).saturating_mul(last_column) > room {
        return Err(TOO_LARGE);
    }
    let mut text = Vec::with_capacity(ragged.len());
    for line in ragged.split(|&byte| byte == b'\n') {
        text.extend_from_slice(line);
        text.extend(std::iter::repeat_n(b'\t', last_column.saturating_sub(memchr::memchr_iter(b'\t', line).count())));
        text.push(b'\n');
    }
    Ok(text)
}

fn write_cell(out: &mut Vec<u8>, value: &DataRef) -> std::io::Result<()> {
    let mut quoted = |text: &str| match text.len() {
        ..=LONGEST_CELL => write!(out, "\"{}\"", text.replace(['\t', '\n', '\r'], " ").replace('"', "\"\"")),
        _ => Err(long_cell()),
    };
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => quoted(text),
        DataRef::SharedString(text) => quoted(text),
        DataRef::Error(error) => quoted(&error.to_string()),
        DataRef::DateTime(_) => quoted("a date or a time"),
        DataRef::Int(number) => write!(out, "{number}"),
        DataRef::Float(number) if number.fract() == 0.0 => write!(out, "{number}"),
        // With an exponent, a point cannot be taken for a thousands mark.
        DataRef::Float(number) => write!(out, "{number:e}"),
        DataRef::Bool(truth) => write!(out, "{truth}"),
        DataRef::Empty => Ok(()),
    }
}
