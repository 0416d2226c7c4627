//! Any file is read or refused, and no line with a number in it is dropped in silence.

use loglik::table::{Hints, Table};

pub fn check(bytes: &[u8]) {
    let Ok(table) = Table::open(bytes, &Hints { wanted: vec!["x".into()], ..Hints::default() }) else { return };
    let above = table.title_lines() + usize::from(table.has_header());
    let is_workbook = table.sheet.is_some();
    let numeric: Vec<usize> = (0..table.headings().len()).filter(|&at| table.headings()[at].is_numeric).collect();
    let Ok(columns) = table.read(&numeric, &|_| true) else { return };
    let text = String::from_utf8_lossy(bytes);
    for column in &columns.values {
        assert!(column.len() == columns.rows() && column.iter().all(|value| value.is_finite()), "{text}");
    }
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    // Only then is each line of these bytes one record.
    if !is_workbook && !is_utf16 && !bytes.contains(&b'"') {
        let may_be_a_row = |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with("```");
        let rows = text.trim_start_matches('\u{feff}').split(['\n', '\r']).filter(may_be_a_row).count();
        let left_out = columns.incomplete_rows + columns.blank_lines + columns.total_line.iter().count();
        assert!(rows <= above + columns.rows() + left_out, "{text}");
    }
}
