//! Matrices and cases, drawn over several lines.

use super::line::{broken, flat, width};
use crate::render::markup::{Node, glyph};

const NARROWEST_CELL: usize = 20;

/// Lines of text, one of which is level with what stands to the left.
pub struct Block {
    pub lines: Vec<String>,
    pub baseline: usize,
}

pub fn is_tall(node: &Node) -> bool {
    match node {
        Node::Matrix(_) | Node::Cases { .. } => true,
        Node::Row(items) => items.iter().any(is_tall),
        Node::Scripts { base, .. } => is_tall(base),
        _ => false,
    }
}

pub fn padded(text: &str, to: usize) -> String {
    format!("{text}{}", " ".repeat(to.saturating_sub(width(text))))
}

impl Block {
    /// The formula drawn tall if it has such parts and fits, and otherwise broken into lines.
    pub fn of(node: &Node, room: usize) -> Self {
        // Cells are broken only as far as they must be.
        let cell_rooms = [room, room / 3 * 2, room / 2, room / 5 * 2, room / 3, room / 4];
        let tries = cell_rooms
            .into_iter()
            .filter(|&cell_room| is_tall(node) && (cell_room == room || cell_room >= NARROWEST_CELL));
        let drawn = tries.map(|cell_room| Self::drawn(node, cell_room)).find(|block| block.width() <= room);
        drawn
            .or_else(|| Self::below_its_factor(node, room))
            .unwrap_or_else(|| Self { lines: broken(node, room), baseline: 0 })
    }

    fn below_its_factor(node: &Node, room: usize) -> Option<Self> {
        let Node::Row(items) = node else { return None };
        let [factor, Node::Space | Node::Infix(glyph::TIMES), matrix @ Node::Matrix(_)] = &items[..] else {
            return None;
        };
        let times = Self { lines: vec!["  × ".into()], baseline: 0 };
        let lines =
            [broken(factor, room), Self::side_by_side(vec![times, Self::of(matrix, room.saturating_sub(4))]).lines]
                .concat();
        Some(Self { lines, baseline: 0 })
    }

    pub fn width(&self) -> usize {
        self.lines.iter().map(|line| width(line)).max().unwrap_or(0)
    }

    fn drawn(node: &Node, cell_room: usize) -> Self {
        match node {
            Node::Row(items) if is_tall(node) => {
                Self::side_by_side(items.iter().map(|item| Self::drawn(item, cell_room)).collect())
            }
            Node::Matrix(rows) => Self::grid(
                cell_lines(rows.iter().map(Vec::as_slice), cell_room),
                ["[", "⎡", "⎢", "⎣"],
                ["]", "⎤", "⎥", "⎦"],
            ),
            Node::Cases { rows, is_closed } => {
                let right = if *is_closed { ["}", "⎫", "⎪", "⎭"] } else { [""; 4] };
                let mut block = Self::grid(
                    (cell_lines(rows.iter().map(|row| &row[..]), cell_room).0, false),
                    ["{", "⎧", "⎪", "⎩"],
                    right,
                );
                if let Some(middle) = block.lines.get_mut(block.baseline) {
                    *middle = middle.replacen('⎪', "⎨", 1).replacen('⎪', "⎬", 1);
                }
                block
            }
            Node::Scripts { base, below, above } if is_tall(base) => {
                let mut block = Self::drawn(base, cell_room);
                let scripts =
                    Node::Scripts { base: Box::new(Node::Row(vec![])), below: below.clone(), above: above.clone() };
                block.lines.iter_mut().take(1).for_each(|top| top.push_str(&flat(&scripts)));
                block
            }
            _ => Self { lines: vec![flat(node)], baseline: 0 },
        }
    }

    /// Each side lists its mark for a lone row, then for the top, a middle and the bottom row.
    fn grid((cells, is_centred): (Vec<Vec<String>>, bool), left: [&str; 4], right: [&str; 4]) -> Self {
        let widths = column_widths(&cells);
        let lines = cells.iter().enumerate().map(|(index, row)| {
            let place = match (index == 0, index + 1 == cells.len()) {
                (true, true) => 0,
                (true, false) => 1,
                (false, false) => 2,
                (false, true) => 3,
            };
            let row = row.iter().zip(&widths).map(|(cell, &room)| {
                let before = if is_centred { (room - width(cell)) / 2 } else { 0 };
                padded(&(" ".repeat(before) + cell), room)
            });
            format!("{} {} {}", left[place], row.collect::<Vec<_>>().join("   "), right[place])
        });
        Self { lines: lines.collect(), baseline: cells.len().saturating_sub(1) / 2 }
    }

    fn side_by_side(blocks: Vec<Self>) -> Self {
        let baseline = blocks.iter().map(|block| block.baseline).max().unwrap_or(0);
        let below = blocks.iter().map(|block| block.lines.len() - block.baseline).max().unwrap_or(1);
        let (mut lines, mut used, mut column) = (vec![String::new(); baseline + below], vec![0; baseline + below], 0);
        for block in blocks {
            for (text, row) in block.lines.iter().zip(baseline - block.baseline..) {
                lines[row].extend([&" ".repeat(column - used[row]), text.as_str()]);
                used[row] = column + width(text);
            }
            column += block.width();
        }
        Self { lines, baseline }
    }
}

/// The cells line by line, and whether each fits on one. Rows of several lines have a blank line between them.
fn cell_lines<'a>(rows: impl Iterator<Item = &'a [Node]>, room: usize) -> (Vec<Vec<String>>, bool) {
    let rows: Vec<Vec<Vec<String>>> = rows.map(|row| row.iter().map(|cell| broken(cell, room)).collect()).collect();
    let are_whole = rows.iter().flatten().all(|cell| cell.len() == 1);
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let height = row.iter().map(Vec::len).max().unwrap_or(1) + usize::from(!are_whole && index + 1 < rows.len());
        lines.extend(
            (0..height).map(|line| row.iter().map(|cell| cell.get(line).cloned().unwrap_or_default()).collect()),
        );
    }
    (lines, are_whole)
}

pub fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| width(cell)).max();
    (0..columns).map(|column| widest(column).unwrap_or(0)).collect()
}
