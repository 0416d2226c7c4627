//! Tables as people save them: bytes in, columns of numbers out. No row is dropped or misread in silence.

mod cell;
mod error;
mod layout;
mod record;
mod rows;
mod workbook;

pub use cell::DecimalMark;
pub use error::TableError;
pub use layout::Heading;
pub use rows::Columns;

use encoding_rs_io::DecodeReaderBytesBuilder;
use layout::Layout;
use std::io::{Cursor, Read};

/// The layout is worked out from this much of the start of the text.
const SAMPLE_BYTES: usize = 1 << 17;
/// For a table so wide that it has fewer lines than `SAMPLE_LINES` there, the sample grows up to this.
const WIDE_SAMPLE_BYTES: usize = 1 << 20;
const SAMPLE_LINES: usize = 20;

const MOST_BYTES: u64 = 1 << 32;
const TOO_LONG: TableError = TableError::TooLarge("it is larger than 4 GB");

/// What the caller knows that the file does not say.
#[derive(Clone, Default)]
pub struct Hints {
    /// The headings that are looked for, which tell the header from a title and one sheet from another.
    pub wanted: Vec<String>,
    pub decimal: Option<DecimalMark>,
    pub sheet: Option<String>,
    /// The length of the file, or 0 if it is not known.
    pub bytes: u64,
}

/// A table whose layout is known and whose rows are still to be read.
pub struct Table<'a> {
    layout: Layout,
    sample: Vec<u8>,
    rest: Box<dyn Read + 'a>,
    bytes: u64,
    /// The name of the sheet, in a workbook.
    pub sheet: Option<String>,
}

impl<'a> Table<'a> {
    pub fn open(source: impl Read + 'a, hints: &Hints) -> Result<Self, TableError> {
        if hints.bytes > MOST_BYTES {
            return Err(TOO_LONG);
        }
        let mut rest = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let (sample, is_whole) = read_sample(&mut rest)?;
        if sample.starts_with(b"PK\x03\x04") {
            return workbook::open(Cursor::new(sample).chain(rest), hints);
        }
        if sample.iter().take(256).filter(|&&byte| byte == 0).count() > 1 {
            return Err(TableError::NotText);
        }
        let layout = Layout::detect(&sample, is_whole, None, hints)?;
        Ok(Self { layout, sample, rest: Box::new(rest), bytes: hints.bytes, sheet: None })
    }

    pub fn headings(&self) -> &[Heading] {
        &self.layout.headings
    }

    pub fn has_header(&self) -> bool {
        self.layout.has_header
    }

    /// The lines above the data that are neither blank nor the header: titles, comments, units.
    pub fn title_lines(&self) -> usize {
        self.layout.title_lines
    }

    /// The columns with this heading: as written if there are any, else whatever the case and spacing.
    pub fn find(&self, name: &str) -> Vec<usize> {
        let matching = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.headings().len()).filter(|&column| test(&self.headings()[column].text)).collect()
        };
        Some(matching(&|heading| heading == name))
            .filter(|exact| !exact.is_empty())
            .unwrap_or_else(|| matching(&|heading| layout::is_same_name(heading, name)))
    }

    /// Reads these distinct columns to the end. `proceed` gets the count of bytes so far, and stops the work with false.
    pub fn read(self, columns: &[usize], proceed: &dyn Fn(u64) -> bool) -> Result<Columns, TableError> {
        let mut start = self.sample;
        start.drain(..self.layout.data_offset);
        rows::read(&self.layout, columns, start, (self.rest, self.bytes), proceed)
    }
}

/// The start of the source, and whether it is the whole.
fn read_sample(source: &mut impl Read) -> Result<(Vec<u8>, bool), TableError> {
    let mut sample = Vec::new();
    loop {
        let is_whole = read_more(source, &mut sample, SAMPLE_BYTES)?;
        let mut lines = sample.split(|&byte| record::is_line_end(byte)).filter(|line| !line.is_empty());
        if is_whole || sample.len() >= WIDE_SAMPLE_BYTES || lines.nth(SAMPLE_LINES).is_some() {
            return Ok((sample, is_whole));
        }
    }
}

/// Appends up to `count` bytes, and says whether the source has ended.
fn read_more(source: &mut impl Read, buffer: &mut Vec<u8>, count: usize) -> Result<bool, TableError> {
    buffer.reserve(count);
    let read = source.take(count as u64).read_to_end(buffer);
    Ok(read.map_err(|error| TableError::Unreadable(error.to_string()))? < count)
}
