//! A scene laid out on paper, as strokes, fills and labels. The origin is at the top left.

use super::{Layer, Point, Scene, Shape};
use crate::derivation::Text;
use crate::derivation::plot::Plot;
use crate::render::plain;

pub const WIDTH: f64 = 560.0;
const FRAME_HEIGHT: f64 = 270.0;
const LINE_HEIGHT: f64 = 20.0;
const LETTER_WIDTH: f64 = 7.2;

pub type Colour = [u8; 3];

/// Colours that differ for colour-blind readers too.
const PENS: [Colour; 6] = [[0, 94, 158], [204, 85, 0], [0, 138, 100], [170, 68, 153], [153, 119, 0], [70, 160, 215]];
/// Solid curves differ in weight as well, for print in black and white.
const WEIGHTS: [f64; 3] = [2.4, 1.6, 1.1];
const INK: Colour = [40; 3];
const GRID: Colour = [230; 3];
const BARS: Colour = [190, 204, 217];

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and turned to read upwards.
    Upwards,
}

pub enum Mark {
    /// A path of one point is a dot. `dash` is the length of a dash and of a gap.
    Stroke {
        paths: Vec<Vec<Point>>,
        colour: Colour,
        weight: f64,
        dash: Option<(f64, f64)>,
    },
    Fill {
        corners: [Point; 2],
        colour: Colour,
    },
    /// The point is level with the middle of the words.
    Label {
        at: Point,
        anchor: Anchor,
        text: Text,
    },
}

pub struct Sheet {
    pub height: f64,
    pub marks: Vec<Mark>,
}

fn thin(paths: Vec<Vec<Point>>, colour: Colour) -> Mark {
    Mark::Stroke { paths, colour, weight: 0.8, dash: None }
}

impl Sheet {
    pub fn of(plot: &Plot) -> Self {
        let scene = Scene::of(plot);
        let widest_tick = scene.y.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0);
        let (left, right) = (40.0 + LETTER_WIDTH * widest_tick as f64, WIDTH - 24.0);
        let top = if plot.title.is_empty() { 12.0 } else { 34.0 };
        let bottom = top + FRAME_HEIGHT;
        let place = |(x, y): Point| (left + x * (right - left), bottom - y * FRAME_HEIGHT);
        let label = |at: Point, anchor: Anchor, text: &Text| Mark::Label { at, anchor, text: text.clone() };
        let mut marks = vec![
            label(((left + right) / 2.0, 14.0), Anchor::Middle, &plot.title),
            label(((left + right) / 2.0, bottom + 36.0), Anchor::Middle, &plot.x_label),
            label((14.0, (top + bottom) / 2.0), Anchor::Upwards, &plot.y_label),
        ];
        let mut frame = vec![vec![(left, top), (left, bottom), (right, bottom)]];
        for (at, text) in &scene.x.ticks {
            let (x, _) = place((*at, 0.0));
            frame.push(vec![(x, bottom), (x, bottom + 5.0)]);
            marks.push(label((x, bottom + 16.0), Anchor::Middle, &text.as_str().into()));
        }
        for (at, text) in &scene.y.ticks {
            let (_, y) = place((0.0, *at));
            frame.push(vec![(left - 5.0, y), (left, y)]);
            marks.extend([
                thin(vec![vec![(left, y), (right, y)]], GRID),
                label((left - 8.0, y), Anchor::End, &text.as_str().into()),
            ]);
        }
        marks.extend(scene.layers.iter().flat_map(|layer| drawn(&layer.shape, layer.pen, &place)));
        marks.push(thin(frame, INK));
        let (mut x, mut y) = (left, bottom + 62.0);
        for layer in scene.layers.iter().filter(|layer| !layer.label.is_empty()) {
            let width = 50.0 + LETTER_WIDTH * plain(layer.label).chars().count() as f64;
            if x > left && x + width > WIDTH {
                (x, y) = (left, y + LINE_HEIGHT);
            }
            marks.extend(drawn(&sample(layer), layer.pen, &|(across, up)| (x + 26.0 * across, y + 7.0 - 14.0 * up)));
            marks.push(label((x + 32.0, y), Anchor::Start, layer.label));
            x += width;
        }
        marks.retain(|mark| !matches!(mark, Mark::Label { text, .. } if text.is_empty()));
        Self { height: if x > left { y + 16.0 } else { bottom + 52.0 }, marks }
    }
}

/// What stands for a layer in the legend.
fn sample(layer: &Layer) -> Shape {
    match layer.shape {
        Shape::Curves { is_dashed, .. } => Shape::Curves { paths: vec![vec![(0.0, 0.5), (1.0, 0.5)]], is_dashed },
        Shape::Dots(_) => Shape::Dots(vec![(0.5, 0.5)]),
        Shape::Bars(_) => Shape::Bars(vec![[(0.1, 0.1), (0.9, 0.9)]]),
        Shape::Rules(_) => Shape::Rules(vec![0.5]),
    }
}

fn drawn(shape: &Shape, pen: usize, place: &dyn Fn(Point) -> Point) -> Vec<Mark> {
    let colour = PENS[pen % PENS.len()];
    let stroke = |paths: Vec<Vec<Point>>, colour, weight, dash| {
        let paths = paths.into_iter().map(|path| path.into_iter().map(place).collect()).collect();
        vec![Mark::Stroke { paths, colour, weight, dash }]
    };
    match shape {
        Shape::Curves { paths, is_dashed: true } => stroke(paths.clone(), colour, 1.6, Some((6.0, 5.0))),
        Shape::Curves { paths, .. } => {
            let is_colour_reused = pen >= PENS.len();
            stroke(paths.clone(), colour, WEIGHTS[pen % WEIGHTS.len()], is_colour_reused.then_some((10.0, 4.0)))
        }
        Shape::Dots(dots) => stroke(dots.iter().map(|&dot| vec![dot; 2]).collect(), colour, 7.0, None),
        Shape::Rules(places) => {
            stroke(places.iter().map(|&x| vec![(x, 0.0), (x, 1.0)]).collect(), INK, 1.1, Some((1.0, 3.5)))
        }
        Shape::Bars(bars) => {
            let bar = |[from, to]: &[Point; 2]| {
                let (from, to) = (place(*from), place(*to));
                let gap = ((to.0 - from.0) / 8.0).min(0.5);
                Mark::Fill { corners: [(from.0 + gap, from.1.min(to.1)), (to.0 - gap, from.1.max(to.1))], colour: BARS }
            };
            bars.iter().map(bar).collect()
        }
    }
}
