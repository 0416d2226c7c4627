//! Cutting text into records, and records into cells.
//!
//! The csv crate cannot split on runs of spaces, and lets a broken quotation swallow the rows after it in silence.

use super::cell::text_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// One cell on each line.
    Line,
}

/// A quotation that does not end where a cell does.
pub struct BrokenQuote;

/// A cursor over text whose lines end in LF, CRLF or CR.
pub struct Records<'a> {
    pub text: &'a [u8],
    pub offset: usize,
    /// The lines that lie before the offset.
    pub lines: usize,
    delimiter: Delimiter,
}

pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub fn is_blank(cell: &[u8]) -> bool {
    cell.first().is_none_or(|byte| !byte.is_ascii_graphic()) && text_of(cell).trim().is_empty()
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: Delimiter) -> Self {
        Self { text, offset: 0, lines: 0, delimiter }
    }

    pub fn is_done(&self) -> bool {
        self.offset >= self.text.len()
    }

    fn peek(&self) -> u8 {
        self.text.get(self.offset).copied().unwrap_or(b'\n')
    }

    fn ends_cell(&self, byte: u8) -> bool {
        is_line_end(byte)
            || match self.delimiter {
                Delimiter::Byte(own) => byte == own,
                Delimiter::Spaces => byte == b' ' || byte == b'\t',
                Delimiter::Line => false,
            }
    }

    fn skip_padding(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') && self.delimiter != Delimiter::Byte(self.peek()) {
            self.offset += 1;
        }
    }

    /// Passes the line end that lies at `offset`.
    pub fn end_line_at(&mut self, offset: usize) {
        let is_pair = self.text.get(offset) == Some(&b'\r') && self.text.get(offset + 1) == Some(&b'\n');
        self.offset = (offset + 1 + usize::from(is_pair)).min(self.text.len());
        self.lines += 1;
    }

    /// Passes a Markdown fence, or a line that starts with `#`, and gives the rest of it.
    /// A spreadsheet's error (#N/A, #DIV/0!) is no comment.
    pub fn comment(&mut self) -> Option<&'a [u8]> {
        let is_fence = self.text[self.offset..].starts_with(b"```");
        let rest = self.text[self.offset..].strip_prefix(if is_fence { b"`" } else { b"#" })?;
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let code = line.split(|&byte| self.ends_cell(byte)).next().unwrap_or_default().trim_ascii_end();
        let is_code = !code.contains(&b' ') && !code.iter().any(u8::is_ascii_lowercase);
        let is_error =
            is_code && (code == b"N/A" || code.ends_with(b"!") || code.ends_with(b"?") || code.starts_with(b"##"));
        let is_cell = code.is_empty() && line.first().is_some_and(|&next| self.delimiter == Delimiter::Byte(next));
        (!is_error && !is_cell).then(|| {
            self.end_line_at(self.offset + 1 + line.len());
            if is_fence { &[] } else { line }
        })
    }

    /// Reads one record into `cells`, without their quotation marks.
    pub fn next(&mut self, cells: &mut Vec<&'a [u8]>) -> Result<(), BrokenQuote> {
        cells.clear();
        loop {
            self.skip_padding();
            if self.delimiter == Delimiter::Spaces && is_line_end(self.peek()) {
                break;
            }
            cells.push(if self.peek() == b'"' { self.quoted()? } else { self.bare() });
            if is_line_end(self.peek()) {
                break;
            }
            self.offset += usize::from(self.delimiter != Delimiter::Spaces);
        }
        self.end_line_at(self.offset);
        Ok(())
    }

    fn bare(&mut self) -> &'a [u8] {
        let rest = &self.text[self.offset..];
        let length = rest.iter().position(|&byte| self.ends_cell(byte)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    fn quoted(&mut self) -> Result<&'a [u8], BrokenQuote> {
        let (start, mut end) = (self.offset + 1, self.offset + 1);
        loop {
            end += memchr::memchr(b'"', &self.text[end..]).ok_or(BrokenQuote)?;
            if self.text.get(end + 1) != Some(&b'"') {
                break;
            }
            end += 2;
        }
        let cell = &self.text[start..end];
        let breaks = (0..cell.len()).filter(|&at| is_line_end(cell[at]) && !cell[at..].starts_with(b"\r\n")).count();
        self.offset = end + 1;
        if self.delimiter != Delimiter::Spaces {
            self.skip_padding();
        }
        if self.ends_cell(self.peek()) {
            self.lines += breaks;
            Ok(cell)
        } else if breaks == 0 {
            // The marks were part of the text, as in: "Big" Jim.
            self.offset = start - 1;
            Ok(self.bare())
        } else {
            Err(BrokenQuote)
        }
    }
}
