//! Works out the delimiter, the header and the decimal marks from the start of a table.

use super::cell::{Cell, DecimalMark, excerpt, text_of};
use super::record::{Delimiter, Records, is_blank, is_line_end};
use super::{Hints, TableError};

const SAMPLE_RECORDS: usize = 120;

#[derive(Clone, Debug)]
pub struct Heading {
    /// Empty where the column has none.
    pub text: String,
    pub is_numeric: bool,
    /// `None` where nothing shows it; a cell that depends on it is then refused.
    pub(super) decimal: Option<DecimalMark>,
}

pub struct Layout {
    pub delimiter: Delimiter,
    pub headings: Vec<Heading>,
    pub has_header: bool,
    pub title_lines: usize,
    pub data_offset: usize,
    pub lines_above: usize,
}

/// Equal but for case, spacing and punctuation.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let (a, b): (String, String) = (letters(a), letters(b));
    !a.is_empty() && a == b
}

struct Row<'a> {
    offset: usize,
    lines_above: usize,
    texts: Vec<&'a [u8]>,
    cells: Vec<Cell>,
    is_comment: bool,
}

impl Row<'_> {
    fn numbers(&self) -> usize {
        if self.is_comment { 0 } else { self.cells.iter().filter(|cell| cell.is_number()).count() }
    }

    /// The number of cells up to the last one that is not blank.
    fn extent(&self) -> usize {
        self.texts.iter().rposition(|text| !is_blank(text)).map_or(0, |last| last + 1)
    }
}

/// The sample as one delimiter would cut it.
struct Reading<'a> {
    delimiter: Delimiter,
    rows: Vec<Row<'a>>,
    width: usize,
    numeric: Vec<bool>,
    header: Option<usize>,
    start: usize,
    /// The most cells that a row of data fills.
    filled: usize,
    /// Whether the first column counts the rows.
    is_numbered: bool,
}

fn sample_rows(text: &[u8], delimiter: Delimiter) -> Vec<Row<'_>> {
    let (mut records, mut rows) = (Records::new(text, delimiter), Vec::new());
    let mut counted = 0;
    while !records.is_done() && counted < SAMPLE_RECORDS {
        let (offset, lines_above, mut texts) = (records.offset, records.lines, Vec::new());
        let comment = records.comment();
        match comment {
            Some(comment) => Records::new(comment, delimiter).next(&mut texts).unwrap_or_default(),
            None if records.next(&mut texts).is_err() => break,
            None => {}
        }
        let cells = texts.iter().map(|text| Cell::read(text)).collect();
        let row = Row { offset, lines_above, texts, cells, is_comment: comment.is_some() };
        counted += usize::from(row.numbers() > 0 || !row.is_comment && row.cells.contains(&Cell::Text));
        rows.push(row);
    }
    rows
}

impl<'a> Reading<'a> {
    fn new(text: &'a [u8], delimiter: Delimiter, wanted: &[String]) -> Option<Self> {
        let rows = sample_rows(text, delimiter);
        let widths: Vec<usize> = rows.iter().filter(|row| row.numbers() > 0).map(|row| row.cells.len()).collect();
        let width = *widths.iter().max_by_key(|&width| widths.iter().filter(|&other| other == width).count())?;
        let first = rows.iter().position(|row| row.numbers() > 0 && row.cells.len() == width)?;
        let body: Vec<&Row> = rows[first..].iter().filter(|row| !row.is_comment && row.extent() > 0).collect();
        let is_numeric = |column: usize| {
            let cells = || body.iter().filter_map(|row| row.cells.get(column));
            let numbers = cells().filter(|cell| cell.is_number()).count();
            numbers > 0 && numbers * 2 >= cells().filter(|&&cell| cell == Cell::Text).count()
        };
        let numeric = (0..width).map(is_numeric).collect();
        let mut reading =
            Self { delimiter, rows, width, numeric, header: None, start: 0, filled: 0, is_numbered: false };
        reading.filled = reading.data_rows().map(Row::extent).max().unwrap_or(0);
        reading.is_numbered = reading.counts_its_rows();
        let first = (first..reading.rows.len()).find(|&at| reading.is_data(&reading.rows[at]))?;
        reading.header = reading.find_header(first, wanted);
        reading.start = reading.find_start(first);
        Some(reading)
    }

    fn in_numeric_columns<'r>(&'r self, row: &'r Row) -> impl Iterator<Item = (Cell, &'r [u8])> {
        let cells = row.cells.iter().copied().zip(row.texts.iter().copied());
        cells.zip(&self.numeric).filter(|(_, is_numeric)| **is_numeric).map(|(cell, _)| cell)
    }

    fn is_data(&self, row: &Row) -> bool {
        !row.is_comment
            && row.cells.len() == self.width
            && self.in_numeric_columns(row).any(|(cell, _)| cell.is_number())
    }

    fn data_rows(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows[self.start..].iter().filter(|row| self.is_data(row))
    }

    fn counts_its_rows(&self) -> bool {
        let label = |row: &Row| if let Cell::Number { point, .. } = row.cells[0] { point } else { None };
        let labels: Vec<f64> = self.data_rows().filter_map(label).collect();
        matches!(labels[..], [0.0 | 1.0, _, ..]) && labels.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
    }

    /// R and pandas print a first column of row numbers that has no heading.
    fn lacks_first_heading(&self, row: &Row) -> bool {
        matches!(self.delimiter, Delimiter::Spaces | Delimiter::Byte(b'\t'))
            && row.cells.len() + 1 == self.width
            && self.is_numbered
    }

    fn spans_the_table(&self, row: &Row) -> bool {
        let last_numeric = self.numeric.iter().rposition(|&is_numeric| is_numeric).unwrap_or(0);
        let extent = row.extent();
        extent > last_numeric && extent <= self.width && row.cells.len() >= self.filled
            || extent > 0 && self.lacks_first_heading(row)
    }

    fn find_header(&self, first_data: usize, wanted: &[String]) -> Option<usize> {
        let is_wanted = |(cell, text): (Cell, &[u8])| {
            !cell.is_number() && wanted.iter().any(|name| is_same_name(&text_of(text), name))
        };
        let named = (0..self.rows.len().min(first_data + 20)).find(|&at| {
            let row = &self.rows[at];
            !row.is_comment && self.in_numeric_columns(row).any(is_wanted) && self.spans_the_table(row)
        });
        let is_heading = |at: &usize| {
            let row = &self.rows[*at];
            self.in_numeric_columns(row).any(|(cell, _)| cell == Cell::Text)
                && !self.in_numeric_columns(row).any(|(_, text)| looks_like_a_value(text))
                && !self.is_decoration(row)
                && self.spans_the_table(row)
        };
        let above = || (0..first_data).rev().filter(is_heading);
        // Under a heading, "12 kg" or "about 12" is a bad value; as the only text there, "2019 sales" is the heading.
        let is_no_value = |&at: &usize| {
            let cells = || self.in_numeric_columns(&self.rows[at]).map(|(_, text)| text.trim_ascii());
            let has_a_number = cells()
                .flat_map(|text| text.split(u8::is_ascii_whitespace))
                .any(|word| word.first().is_some_and(u8::is_ascii_digit) && Cell::read(word).is_number());
            let is_under_a_heading = at > 0 && !self.rows[at - 1].is_comment && is_heading(&(at - 1));
            !(has_a_number && is_under_a_heading || cells().any(|text| text.first().is_some_and(u8::is_ascii_digit)))
        };
        let plain = above().filter(|&at| !self.rows[at].is_comment);
        let after_metadata = || {
            let follows_a_gap =
                |&at: &usize| self.width > 1 && self.rows[at - 1].extent() == 0 && !self.rows[at].is_comment;
            (first_data + 1..self.rows.len().min(first_data + 20).saturating_sub(1))
                .filter(follows_a_gap)
                .find(is_heading)
        };
        let nearest = plain.clone().find(is_no_value).or_else(|| plain.clone().next_back());
        let named = named.filter(|&at| at <= first_data || nearest.is_none());
        named.or(nearest).or_else(after_metadata).or_else(|| above().next().filter(|&at| at + 1 == first_data))
    }

    /// A rule of dashes, or units in brackets.
    fn is_decoration(&self, row: &Row) -> bool {
        self.in_numeric_columns(row).all(|(_, text)| match text.trim_ascii() {
            [] | [b'(', .., b')'] | [b'[', .., b']'] => !looks_like_a_value(text),
            text => text.len() > 1 && text.iter().all(|byte| b"-=:+| ".contains(byte)),
        })
    }

    /// Whatever could be a row of data counts as one, so that it is read or refused, never skipped.
    fn find_start(&self, first_data: usize) -> usize {
        let Some(header) = self.header else {
            let could_be_data = |row: &Row| {
                let is_wordless = !row.cells.contains(&Cell::Text);
                !row.is_comment
                    && row.extent() > 0
                    && (is_wordless || row.texts.iter().all(|text| looks_like_a_value(text)))
            };
            return self.rows[..first_data].iter().position(could_be_data).unwrap_or(first_data);
        };
        let is_units = |row: &Row| {
            let is_word = |(cell, text): (Cell, &[u8])| cell == Cell::Text && !looks_like_a_value(text);
            self.in_numeric_columns(row).filter(|&cell| is_word(cell)).count() > 1 && row.numbers() == 0
        };
        let is_skipped = |row: &Row| row.extent() > 0 && row.numbers() == 0 && self.is_decoration(row) || is_units(row);
        header + 1 + self.rows[header + 1..].iter().take(2).take_while(|row| is_skipped(row)).count()
    }

    /// How much of the sample this reading explains, as a number of wholly numeric rows.
    fn merit(&self) -> f64 {
        let filled = |row: &Row| row.cells.iter().filter(|&&cell| cell != Cell::Missing).count();
        self.data_rows().map(|row| row.numbers() as f64 / filled(row) as f64).sum()
    }

    /// `of_table` is the mark that the table as a whole shows.
    fn decimal_mark(&self, rows: &[&Row], column: usize, of_table: Option<DecimalMark>) -> Option<DecimalMark> {
        let own = || rows.iter().map(|row| row.cells[column]);
        voted_mark(own()).or(of_table).or_else(|| {
            // Semicolons are the delimiter of those who write decimal commas; elsewhere a point is decimal.
            let usual = if self.delimiter == Delimiter::Byte(b';') { DecimalMark::Comma } else { DecimalMark::Point };
            let mut doubtful = own().filter_map(Cell::doubtful_mark).peekable();
            (doubtful.peek().is_some() && doubtful.all(|mark| mark == usual)).then_some(usual)
        })
    }

    fn into_layout(self, hints: &Hints) -> Option<Layout> {
        let header = self.header.map(|at| &self.rows[at]);
        let shift = usize::from(header.is_some_and(|row| self.lacks_first_heading(row)));
        let rows: Vec<&Row> = self.data_rows().collect();
        let of_table = voted_mark(rows.iter().flat_map(|row| self.in_numeric_columns(row)).map(|(cell, _)| cell));
        let heading = |column: usize| Heading {
            text: (header.and_then(|row| row.texts.get(column.checked_sub(shift)?)))
                .map_or_else(String::new, |text| excerpt(text).replace("\"\"", "\"")),
            is_numeric: self.numeric[column],
            decimal: hints.decimal.or_else(|| self.decimal_mark(&rows, column, of_table)),
        };
        let first = self.rows.get(self.start)?;
        let above = self.rows[..self.start].iter().filter(|row| row.extent() > 0).count();
        Some(Layout {
            delimiter: self.delimiter,
            headings: (0..self.width).map(heading).collect(),
            has_header: header.is_some(),
            title_lines: above.saturating_sub(usize::from(header.is_some())),
            data_offset: first.offset,
            lines_above: first.lines_above,
        })
    }
}

/// The decimal mark that most of the cells which prove one prove.
fn voted_mark(cells: impl Iterator<Item = Cell>) -> Option<DecimalMark> {
    let marks: Vec<_> = cells.filter_map(Cell::proves).collect();
    let commas = marks.iter().filter(|&&mark| mark == DecimalMark::Comma).count();
    (!marks.is_empty()).then_some(if commas * 2 > marks.len() { DecimalMark::Comma } else { DecimalMark::Point })
}

/// A number, or a mistyped one: 1.2.3, <5, 12%.
fn looks_like_a_value(text: &[u8]) -> bool {
    let text = text_of(text);
    let text = text.trim();
    let has_digit = text.contains(char::is_numeric);
    let letters = text.chars().filter(|letter| letter.is_alphabetic()).count();
    let is_infinite = ["inf", "infinity"].iter().any(|word| is_same_name(text, word));
    has_digit && letters < 2 && !text.starts_with(char::is_alphabetic)
        || is_infinite
        || text.starts_with('#') && text.ends_with('!')
}

impl Layout {
    /// `sample` is the start of the text, or all of it if `is_whole`.
    pub fn detect(sample: &[u8], is_whole: bool, known: Option<Delimiter>, hints: &Hints) -> Result<Self, TableError> {
        let last_line_end = sample.iter().rposition(|&byte| is_line_end(byte));
        let text = if is_whole { sample } else { &sample[..last_line_end.unwrap_or(0)] };
        if !is_whole && !text.trim_ascii().iter().any(|&byte| is_line_end(byte)) {
            return Err(TableError::TooLarge("its first two rows are longer than 1 MB"));
        }
        let declared = match text.strip_prefix(b"sep=") {
            Some([byte, end, ..]) if is_line_end(*end) && !is_line_end(*byte) => Some(Delimiter::Byte(*byte)),
            _ => known,
        };
        let reading = match declared {
            Some(delimiter) => Reading::new(text, delimiter, &hints.wanted),
            None => best_reading(text, hints),
        };
        reading.and_then(|reading| reading.into_layout(hints)).ok_or(TableError::NoNumbers)
    }
}

fn best_reading<'a>(text: &'a [u8], hints: &Hints) -> Option<Reading<'a>> {
    let occurs = |delimiter: &Delimiter| match *delimiter {
        Delimiter::Byte(byte) => text.contains(&byte),
        Delimiter::Spaces => text.contains(&b' ') || text.contains(&b'\t'),
        Delimiter::Line => true,
    };
    let delimiters = b"\t;|,".map(Delimiter::Byte).into_iter().chain([Delimiter::Spaces, Delimiter::Line]);
    let mut readings: Vec<Reading> = (delimiters.filter(occurs))
        .filter_map(|delimiter| Reading::new(text, delimiter, &hints.wanted))
        .filter(|reading| reading.width > 1 || reading.delimiter == Delimiter::Line)
        .collect();
    let most_rows = readings.iter().map(|reading| reading.data_rows().count()).max()?;
    readings.retain(|reading| reading.data_rows().count() * 2 >= most_rows);
    // Commas and spaces also occur inside numbers and words. The other delimiters speak for themselves, but for
    // tabs that merely pad.
    let has_gaps =
        |reading: &Reading| reading.header.is_none() && reading.data_rows().any(|row| row.texts.contains(&&b""[..]));
    let is_plain = |reading: &Reading| match reading.delimiter {
        Delimiter::Byte(b'\t') => !has_gaps(reading),
        other => matches!(other, Delimiter::Byte(b';' | b'|')),
    };
    let has_headed_columns = readings.iter().any(|reading| reading.width > 1 && reading.header.is_some());
    let has_decimal_commas = hints.decimal == Some(DecimalMark::Comma);
    let rank = |reading: &Reading| {
        let is_headed = reading.header.is_some() && (reading.width > 1 || !has_headed_columns);
        let is_ruled_out = has_decimal_commas && reading.delimiter == Delimiter::Byte(b',') && !is_headed;
        (
            is_plain(reading),
            !is_ruled_out,
            is_headed,
            if is_plain(reading) { 0 } else { (reading.merit() * 1e3) as u64 },
        )
    };
    readings.into_iter().rev().max_by_key(rank)
}
