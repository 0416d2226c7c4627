//! Streams the rows in pieces, which are parsed in parallel and joined in order.

use super::cell::{Cell, DecimalMark, NO_MARK, excerpt, leading_number, text_of};
use super::layout::{Layout, is_same_name};
use super::record::{Delimiter, Records, is_blank, is_line_end};
use super::{MOST_BYTES, TOO_LONG, TableError, read_more};
use rayon::prelude::*;
use std::io::Read;

const PIECE_BYTES: usize = 1 << 18;
const PIECES_AT_ONCE: usize = 8;
const LONGEST_RECORD: usize = 1 << 22;
const SUMMARY_LABELS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

/// The complete rows of the columns asked for, and an account of all the others.
#[derive(Debug, Default)]
pub struct Columns {
    pub values: Vec<Vec<f64>>,
    /// Rows left out for a missing value.
    pub incomplete_rows: usize,
    pub first_incomplete_line: Option<usize>,
    /// Blank lines and comments that lie before the last row.
    pub blank_lines: usize,
    /// The line of a last row that is labelled as a total, and left out.
    pub total_line: Option<usize>,
    pub has_decimal_commas: bool,
    /// Each row that does not lie on the line after the row before it, with its line.
    jumps: Vec<(usize, usize)>,
    lines: usize,
}

impl Columns {
    pub fn rows(&self) -> usize {
        self.values.first().map_or(0, Vec::len)
    }

    /// The line of the file, counted from 1, that holds this row.
    pub fn line_of(&self, row: usize) -> usize {
        let before = &self.jumps[..self.jumps.partition_point(|jump| jump.0 <= row)];
        before.last().map_or(row + 1, |(first, line)| line + row - first)
    }

    fn append(&mut self, piece: Self) {
        let (rows, lines) = (self.rows(), self.lines);
        self.jumps.extend(piece.jumps.iter().map(|(row, line)| (row + rows, line + lines)));
        self.values.iter_mut().zip(&piece.values).for_each(|(all, more)| all.extend_from_slice(more));
        self.first_incomplete_line =
            self.first_incomplete_line.or(piece.first_incomplete_line.map(|line| line + lines));
        self.total_line = piece.total_line.map(|line| line + lines);
        self.incomplete_rows += piece.incomplete_rows;
        self.blank_lines += piece.blank_lines;
        self.lines += piece.lines;
    }
}

pub fn read(
    layout: &Layout,
    columns: &[usize],
    mut pending: Vec<u8>,
    (mut source, length): (impl Read, u64),
    proceed: &dyn Fn(u64) -> bool,
) -> Result<Columns, TableError> {
    let parser = Parser::new(layout, columns);
    let has_decimal_commas = columns.iter().any(|&column| layout.headings[column].decimal == Some(DecimalMark::Comma));
    let mut all = Columns { lines: layout.lines_above, has_decimal_commas, ..parser.empty() };
    let (mut has_ended, mut bytes) = (false, 0);
    while !has_ended {
        let mut pieces = Vec::new();
        while pieces.len() < PIECES_AT_ONCE && !has_ended {
            has_ended = read_more(&mut source, &mut pending, PIECE_BYTES)?;
            let cut = if has_ended { pending.len() } else { last_boundary(&pending, layout.delimiter) };
            let cut = if cut == 0 && pending.len() > LONGEST_RECORD { pending.len() } else { cut };
            let rest = pending.split_off(cut);
            pieces.push((std::mem::replace(&mut pending, rest), has_ended));
        }
        let parse = |(text, is_last): &(Vec<u8>, bool)| parser.parse(text, *is_last);
        let parsed: Vec<_> =
            if pieces.len() == 1 { vec![parse(&pieces[0])] } else { pieces.par_iter().map(parse).collect() };
        for (piece, (text, is_last)) in parsed.into_iter().zip(&pieces) {
            let piece = piece.map_err(|error| error.after_lines(all.lines))?;
            if !is_last && text.last().is_some_and(|&byte| !is_line_end(byte)) {
                return Err(TableError::TooLarge("it has a row longer than 4 MB"));
            }
            if bytes == 0 && !is_last {
                // Room for the whole column at once spares the copies, and the memory, of growing it.
                let expected = piece.rows() as f64 * length as f64 / text.len().max(PIECE_BYTES) as f64;
                all.values.iter_mut().for_each(|column| column.reserve((1.1 * expected).min(1e8) as usize));
            }
            all.append(piece);
            bytes += text.len() as u64;
        }
        if bytes > MOST_BYTES {
            return Err(TOO_LONG);
        } else if !proceed(bytes) {
            return Err(TableError::Stopped);
        }
    }
    Ok(all)
}

/// The start of the last record that is not blank, which is held back since it may be unfinished, or a total.
fn last_boundary(text: &[u8], delimiter: Delimiter) -> usize {
    let filled = text.trim_ascii_end();
    if memchr::memchr(b'"', filled).is_none() {
        return memchr::memrchr2(b'\n', b'\r', filled).map_or(0, |end| end + 1);
    }
    let (mut records, mut cells) = (Records::new(filled, delimiter), Vec::new());
    // Up to the first line with an odd number of quotation marks, every line is a record.
    let (mut is_open, mut line_start) = (false, 0);
    for (at, &byte) in filled.iter().enumerate().filter(|(_, byte)| **byte <= b'"') {
        is_open ^= byte == b'"';
        if is_line_end(byte) {
            if is_open {
                break;
            }
            line_start = at + 1;
        }
    }
    records.offset = line_start;
    loop {
        let start = records.offset;
        if records.comment().is_none() && records.next(&mut cells).is_err() || records.is_done() {
            return start;
        }
    }
}

struct Parser<'a> {
    layout: &'a Layout,
    columns: &'a [usize],
    /// For each column of the table, its place among those asked for.
    places: Vec<Option<usize>>,
    /// For each column asked for, the decimal mark of the numbers that can be read straight from the text.
    marks: Vec<u8>,
    /// A row may leave out only last columns that have neither a heading nor numbers.
    fewest_cells: usize,
    delimiter: u8,
}

impl<'a> Parser<'a> {
    fn new(layout: &'a Layout, columns: &'a [usize]) -> Self {
        let places = (0..layout.headings.len()).map(|column| columns.iter().position(|&own| own == column)).collect();
        let delimiter = match layout.delimiter {
            Delimiter::Byte(byte) => byte,
            Delimiter::Spaces => b' ',
            Delimiter::Line => b'\n',
        };
        let mark = |&column: &usize| match layout.headings[column].decimal {
            Some(DecimalMark::Comma) if delimiter != b',' => b',',
            None if delimiter != b';' => b'.',
            Some(DecimalMark::Point) => b'.',
            _ => NO_MARK,
        };
        let last_used = layout.headings.iter().rposition(|heading| heading.is_numeric || !heading.text.is_empty());
        let fewest_cells = last_used.map_or(0, |last| last + 1);
        Self { layout, columns, places, marks: columns.iter().map(mark).collect(), fewest_cells, delimiter }
    }

    fn empty(&self) -> Columns {
        Columns { values: vec![Vec::new(); self.columns.len()], ..Columns::default() }
    }

    fn parse(&self, text: &[u8], is_last: bool) -> Result<Columns, TableError> {
        let (mut piece, mut records) = (self.empty(), Records::new(text, self.layout.delimiter));
        let (mut row, mut cells) = (vec![0.0; self.columns.len()], Vec::new());
        let is_filler = |byte: u8| byte.is_ascii_whitespace() || self.layout.delimiter == Delimiter::Byte(byte);
        let filled = text.iter().rposition(|&byte| !is_last || !is_filler(byte)).map_or(0, |last| last + 1);
        let mut previous_line = None;
        while records.offset < filled {
            let line = records.lines + 1;
            let plain_end = self.plain_record(text, records.offset, &mut row).filter(|&end| !is_last || end < filled);
            if let Some(end) = plain_end {
                records.end_line_at(end);
            } else {
                cells.clear();
                if records.comment().is_none() {
                    records.next(&mut cells).map_err(|_| TableError::UnclosedQuote { line })?;
                }
                if cells.iter().all(|cell| is_blank(cell)) {
                    piece.blank_lines += 1;
                    continue;
                } else if is_last && records.offset >= filled && is_summary(&cells) {
                    piece.total_line = Some(line);
                    continue;
                } else if !self.general_record(&cells, line, &mut row)? {
                    piece.incomplete_rows += 1;
                    piece.first_incomplete_line.get_or_insert(line);
                    continue;
                }
            }
            if previous_line.replace(line) != Some(line - 1) {
                piece.jumps.push((piece.rows(), line));
            }
            piece.values.iter_mut().zip(&row).for_each(|(column, &value)| column.push(value));
        }
        piece.lines = records.lines;
        Ok(piece)
    }

    /// The fast path: plain numbers, and no comment or line end inside the record. Gives the offset of its line end.
    #[inline]
    fn plain_record(&self, text: &[u8], mut at: usize, row: &mut [f64]) -> Option<usize> {
        let (delimiter, is_spaced) = (self.delimiter, self.layout.delimiter == Delimiter::Spaces);
        for (column, place) in self.places.iter().enumerate() {
            if column > 0 {
                at += (*text.get(at)? == delimiter).then_some(1)?;
            }
            while *text.get(at)? == b' ' {
                at += 1;
            }
            let is_quoted = text[at] == b'"';
            at += usize::from(is_quoted);
            at += match *place {
                Some(place) => {
                    let length;
                    (row[place], length) = leading_number(&text[at..], self.marks[place])?;
                    length
                }
                None if is_quoted => text[at..].iter().position(|&byte| matches!(byte, b'\n' | b'\r' | b'"'))?,
                None => {
                    let stops =
                        |&byte: &u8| byte == delimiter || matches!(byte, b'\n' | b'\r' | b'"' | b'#' | b'`' | b'\t');
                    text[at..].iter().position(stops).filter(|&length| length > 0 || !is_spaced)?
                }
            };
            if is_quoted {
                at += (*text.get(at)? == b'"').then_some(1)?;
            }
        }
        is_line_end(*text.get(at)?).then_some(at)
    }

    /// False if a value is missing.
    fn general_record(&self, cells: &[&[u8]], line: usize, row: &mut [f64]) -> Result<bool, TableError> {
        let headings = &self.layout.headings;
        if cells.len() < self.fewest_cells || cells.iter().skip(headings.len()).any(|cell| !is_blank(cell)) {
            return Err(TableError::Ragged { line, found: cells.len(), expected: headings.len() });
        }
        let mut is_complete = true;
        for (value, &column) in row.iter_mut().zip(self.columns) {
            let (text, heading) = (cells.get(column).copied().unwrap_or_default(), &headings[column]);
            match Cell::read(text) {
                Cell::Missing => is_complete = false,
                Cell::Text => {
                    let column = if heading.text.is_empty() {
                        (column + 1).to_string()
                    } else {
                        format!("\"{}\"", heading.text)
                    };
                    return Err(TableError::BadCell { line, column, cell: excerpt(text) });
                }
                Cell::Number { point, comma } => {
                    let is_pointed = self.layout.delimiter != Delimiter::Byte(b';') && !text.contains(&b',');
                    let read = match heading.decimal {
                        Some(DecimalMark::Comma) => comma,
                        None if !is_pointed && point.is_some() && comma.is_some() && point != comma => {
                            return Err(TableError::AmbiguousMark { line, cell: excerpt(text) });
                        }
                        None if !is_pointed => point.or(comma),
                        _ => point,
                    };
                    *value = read.ok_or_else(|| TableError::MixedMarks { line, cell: excerpt(text) })?;
                }
            }
        }
        Ok(is_complete)
    }
}

fn is_summary(cells: &[&[u8]]) -> bool {
    let first_word = cells.iter().find(|cell| Cell::read(cell) == Cell::Text);
    first_word.is_some_and(|cell| SUMMARY_LABELS.iter().any(|label| is_same_name(&text_of(cell), label)))
}
