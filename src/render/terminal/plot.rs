//! Plots in a fixed-width font: Braille dots in Unicode, and plain characters in ASCII.

use super::Terminal;
use super::line::width;
use crate::derivation::plot::Plot;
use crate::render::picture::{Layer, Point, Scene, Shape};
use anstyle::{AnsiColor, Style};

const ROWS: usize = 18;
const WIDEST: usize = 72;
const COLOURS: [AnsiColor; 5] =
    [AnsiColor::Blue, AnsiColor::Yellow, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Cyan];
const BLANK_BRAILLE: u32 = 0x2800;
/// The bit of each dot in a Braille cell, by row and column.
const DOTS: [[u32; 2]; 4] = [[1, 8], [2, 16], [4, 32], [64, 128]];

/// How a layer is drawn: in fine dots, or with one character for each cell.
#[derive(Clone, Copy, PartialEq)]
enum Ink {
    Braille,
    Character(char),
}

struct Canvas {
    columns: usize,
    cells: Vec<Vec<(char, Style)>>,
}

/// Which of so many equal cells holds this share of their length.
fn cell_of(share: f64, count: usize) -> usize {
    ((share * count as f64) as usize).min(count - 1)
}

impl Canvas {
    fn mark(&mut self, (x, y): Point, ink: Ink, style: Style) {
        let (across, down) = (cell_of(x, 2 * self.columns), cell_of(1.0 - y, 4 * ROWS));
        let cell = &mut self.cells[down / 4][across / 2];
        let earlier_dots = u32::from(cell.0).checked_sub(BLANK_BRAILLE).filter(|&dots| dots < 256);
        let character = match ink {
            Ink::Character(character) => Some(character),
            Ink::Braille => char::from_u32(BLANK_BRAILLE + (earlier_dots.unwrap_or(0) | DOTS[down % 4][across % 2])),
        };
        *cell = (character.unwrap_or(' '), style);
    }

    fn curve(&mut self, path: &[Point], ink: Ink, style: Style) {
        for pair in path.windows(2) {
            let (run, rise) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
            let count = (run.abs() * 2.0 * self.columns as f64).max(rise.abs() * 4.0 * ROWS as f64).ceil().max(1.0);
            for share in (0..=count as usize).map(|step| step as f64 / count) {
                self.mark((pair[0].0 + run * share, pair[0].1 + rise * share), ink, style);
            }
        }
    }

    fn draw(&mut self, shape: &Shape, ink: Ink, style: Style) {
        match shape {
            Shape::Curves { paths, .. } => paths.iter().for_each(|path| self.curve(path, ink, style)),
            Shape::Dots(dots) => dots.iter().for_each(|&dot| self.mark(dot, ink, style)),
            Shape::Rules(places) => places.iter().for_each(|&x| self.curve(&[(x, 0.0), (x, 1.0)], ink, style)),
            Shape::Bars(bars) => {
                let columns = self.columns as f64;
                for [(left, base), (right, top)] in bars {
                    let centres = (0..self.columns).map(|column| (column as f64 + 0.5) / columns);
                    // A bar fills the cells whose centres it covers, and always the one at its foot.
                    let top = (top - 0.5 / ROWS as f64).max(*base);
                    for x in centres.filter(|x| (*left..*right).contains(x)).chain([(left + right) / 2.0]) {
                        self.curve(&[(x, *base), (x, top)], ink, style);
                    }
                }
            }
        }
    }
}

impl Terminal<'_> {
    /// Each layer's ink. Without colour, only one curve is in Braille, so that curves can be told apart.
    fn inks(&self, layers: &[Layer]) -> Vec<(Ink, Style)> {
        let pick = |unicode: char, ascii: char| Ink::Character(if self.is_ascii() { ascii } else { unicode });
        let mut solid_marks = [
            Ink::Character('*'),
            Ink::Character('+'),
            pick('×', 'x'),
            pick('∘', 'o'),
            Ink::Character('='),
            Ink::Character('%'),
        ]
        .into_iter()
        .cycle();
        let mut dashed_marks = [pick('·', '.'), Ink::Character('-'), Ink::Character('~')].into_iter().cycle();
        let mut has_braille = !self.is_ascii();
        let ink = |layer: &Layer| {
            let colour = COLOURS[layer.pen % COLOURS.len()].on_default();
            match layer.shape {
                Shape::Bars(_) => (pick('░', '#'), Style::new()),
                Shape::Rules(_) => (pick('┊', ':'), Style::new()),
                Shape::Dots(_) => (pick('●', '@'), colour),
                Shape::Curves { is_dashed: true, .. } => (dashed_marks.next().unwrap_or(Ink::Braille), colour),
                Shape::Curves { .. } if has_braille => {
                    has_braille = self.options.colour;
                    (Ink::Braille, colour)
                }
                Shape::Curves { .. } => (solid_marks.next().unwrap_or(Ink::Braille), colour),
            }
        };
        layers.iter().map(ink).collect()
    }

    pub fn plot(&self, plot: &Plot) -> Vec<String> {
        let scene = Scene::of(plot);
        let tick = |label: &str| self.sentence(&label.into());
        let margin = scene.y.ticks.iter().map(|(_, label)| width(label)).max().unwrap_or(0);
        let columns = self.room(margin + 10).min(WIDEST);
        let inks = self.inks(&scene.layers);
        let mut canvas = Canvas { columns, cells: vec![vec![(' ', Style::new()); columns]; ROWS] };
        let mut order: Vec<_> = scene.layers.iter().zip(&inks).collect();
        order.sort_by_key(|(layer, _)| match layer.shape {
            Shape::Bars(_) => 0,
            Shape::Rules(_) => 1,
            Shape::Curves { is_dashed, .. } => 3 - u8::from(is_dashed),
            Shape::Dots(_) => 4,
        });
        order.into_iter().for_each(|(layer, (ink, style))| canvas.draw(&layer.shape, *ink, *style));

        let [side, side_tick, corner, floor, floor_tick] =
            if self.is_ascii() { ['|', '+', '+', '-', '+'] } else { ['│', '┤', '└', '─', '┬'] };

        let centred = |text: String| " ".repeat(margin + 2 + columns.saturating_sub(width(&text)) / 2) + &text;
        let mut lines = vec![centred(self.sentence(&plot.title)), self.sentence(&plot.y_label)];
        lines.retain(|line| !line.trim().is_empty());
        for (row, cells) in canvas.cells.iter().enumerate() {
            let label =
                scene.y.ticks.iter().find(|(at, _)| cell_of(1.0 - at, ROWS) == row).map(|(_, label)| tick(label));
            let edge = if label.is_some() { side_tick } else { side };
            let runs = cells
                .chunk_by(|a, b| a.1 == b.1)
                .map(|run| self.styled(&run.iter().map(|cell| cell.0).collect::<String>(), run[0].1).into_owned());
            lines.push(
                format!("{:>margin$} {edge}{}", label.unwrap_or_default(), runs.collect::<String>()).trim_end().into(),
            );
        }
        let (mut axis, mut labels) = (vec![floor; columns], String::new());
        for (at, label) in &scene.x.ticks {
            let column = cell_of(*at, columns);
            axis[column] = floor_tick;
            if let Some(gap) =
                (margin + 2 + column).checked_sub(width(label) / 2 + width(&labels)).filter(|&gap| gap > 0)
            {
                labels += &(" ".repeat(gap) + &tick(label));
            }
        }
        lines.extend([
            format!("{:margin$} {corner}{}", "", String::from_iter(axis)),
            labels,
            centred(self.sentence(&plot.x_label)),
        ]);
        for (layer, (ink, style)) in scene.layers.iter().zip(inks).filter(|(layer, _)| !layer.label.is_empty()) {
            let sample = match (ink, &layer.shape) {
                (Ink::Braille, _) => "⠒⠒⠒".into(),
                (Ink::Character(mark), Shape::Dots(_) | Shape::Rules(_)) => format!(" {mark} "),
                (Ink::Character(mark), _) => mark.to_string().repeat(3),
            };
            let mut lead = self.styled(&sample, style);
            for words in self.filled(layer.label, self.room(margin + 10)) {
                lines.push(format!("{:margin$}  {} {words}", "", std::mem::replace(&mut lead, "   ".into())));
            }
        }
        lines
    }
}
