//! Tables in a fixed-width font. One of numbers that is too wide is cut into several.

use super::Terminal;
use super::line::width;
use super::tall::{column_widths, padded};
use crate::derivation::{Table, Text};
use crate::render::columns;
use std::ops::Range;

impl Terminal<'_> {
    pub(super) fn table(&self, table: &Table) -> Vec<String> {
        let header = Some(&table.header).filter(|header| !header.is_empty());
        let rows = header.into_iter().chain(&table.rows);
        let columns = columns::of(table);
        let cell =
            |(cell, column): (&Text, &columns::Column)| self.sentence(cell) + &" ".repeat(column.padding(cell).len());
        let cells: Vec<Vec<String>> = rows.map(|row| row.iter().zip(&columns).map(cell).collect()).collect();
        let widths = column_widths(&cells);
        let fitting = (1..=widths.len())
            .take_while(|&count| widths[..count].iter().sum::<usize>() + 2 * count <= self.room(2))
            .count()
            .max(2);
        if fitting < widths.len() && columns.iter().any(|column| column.is_numeric) {
            let [left, right] =
                [1..fitting, fitting..widths.len()].map(|range| self.table(&with_columns(table, range)));
            return [left, vec![String::new()], right].concat();
        }
        let last_start = widths.iter().rev().skip(1).map(|size| size + 2).sum::<usize>();
        let last_room = self.room(4).saturating_sub(last_start).max(24);
        let mut lines = Vec::new();
        for (index, row) in cells.iter().enumerate() {
            let mut line = String::new();
            for (column, cell) in row.iter().enumerate() {
                if columns[column].is_numeric {
                    line += &format!("{}{cell}  ", " ".repeat(widths[column] - width(cell)));
                } else if column + 1 < widths.len() {
                    line += &padded(cell, widths[column] + 2);
                } else {
                    let mut parts = self.filled(&cell.as_str().into(), last_room).into_iter();
                    line += &parts.next().unwrap_or_default();
                    for part in parts {
                        lines.push(std::mem::replace(&mut line, " ".repeat(last_start) + &part));
                    }
                }
            }
            lines.push(line);
            if index == 0 && header.is_some() {
                let size = last_start + widths.last().map_or(0, |&last| last.min(last_room));
                lines.push(if self.is_ascii() { "-" } else { "─" }.repeat(size));
            }
        }
        lines
    }
}

/// The first column, which names the rows, and these others.
fn with_columns(table: &Table, range: Range<usize>) -> Table {
    let kept = |row: &Vec<Text>| {
        std::iter::once(0).chain(range.clone()).filter_map(|column| row.get(column).cloned()).collect()
    };
    Table { header: kept(&table.header), rows: table.rows.iter().map(kept).collect() }
}
