//! A plot's axes and geometry, worked out once for the terminal, SVG and LaTeX.

pub mod latex;
mod sheet;
pub mod svg;

use super::letters::digits;
use crate::derivation::Text;
use crate::derivation::plot::{Marks, Plot};

pub type Point = (f64, f64);

pub struct Axis {
    from: f64,
    to: f64,
    /// Each tick's place between 0 and 1, and its label.
    pub ticks: Vec<(f64, String)>,
}

/// Marks within the unit square.
pub enum Shape {
    Curves {
        paths: Vec<Vec<Point>>,
        is_dashed: bool,
    },
    Dots(Vec<Point>),
    /// Opposite corners of each bar.
    Bars(Vec<[Point; 2]>),
    Rules(Vec<f64>),
}

pub struct Layer<'a> {
    pub label: &'a Text,
    pub shape: Shape,
    /// Counts the curves and dots, so that each gets its own colour.
    pub pen: usize,
}

pub struct Scene<'a> {
    pub x: Axis,
    pub y: Axis,
    /// Bars come first, so that all else is drawn over them.
    pub layers: Vec<Layer<'a>>,
}

impl Axis {
    /// Round ticks over the values, with this share of their range left free at each end but a zero.
    fn over(values: impl Iterator<Item = f64>, margin: f64) -> Self {
        let finite = values.filter(|value| value.abs() < 1e300);
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let is_flat = high - low <= 1e-13 * high.abs().max(1e-280);
        let spare =
            if is_flat { if high.abs() < 1e-280 { 1.0 } else { high.abs() / 2.0 } } else { (high - low) * margin };
        let starts_at_zero = !is_flat && low >= 0.0 && low <= spare.max((high - low) * 0.02);
        let (from, to) = (if starts_at_zero { 0.0 } else { low - spare }, high + spare);
        let rough = (to - from) / 7.0;
        let decade = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|round| round * decade)
            .into_iter()
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * decade);
        // A range that all but reaches a tick, as 0 < p < 1 does, is taken up to it.
        let to = Some((to / step).ceil() * step).filter(|tick| tick - to < 0.01 * (to - from)).unwrap_or(to);
        let significant = (from.abs().max(to.abs()) / step).log10().max(0.0) as usize + 2;
        let first = (from / step - 0.01).ceil();
        let values =
            (0..12).map(|index| (first + f64::from(index)) * step).take_while(|&value| value <= to + step * 0.01);
        let tick = |value: f64| (((value - from) / (to - from)).clamp(0.0, 1.0), tick_label(value, significant));
        Self { from, to, ticks: values.map(tick).collect() }
    }

    fn place(&self, value: f64) -> f64 {
        ((value - self.from) / (self.to - self.from)).clamp(0.0, 1.0)
    }
}

fn tick_label(value: f64, significant: usize) -> String {
    let sign = if value < 0.0 { "−" } else { "" };
    match digits(value, significant) {
        (mantissa, Some(exponent)) => format!("{sign}{mantissa}e{exponent}").replace('-', "−"),
        (plain, None) => format!("{sign}{plain}"),
    }
}

fn is_finite((x, y): &Point) -> bool {
    x.is_finite() && y.is_finite()
}

impl<'a> Scene<'a> {
    pub fn of(plot: &'a Plot) -> Self {
        let (mut points, mut places, mut has_marks_at_edge) = (Vec::<Point>::new(), Vec::new(), false);
        for series in &plot.series {
            match &series.marks {
                Marks::Line(path) | Marks::Dashed(path) | Marks::Points(path) => {
                    points.extend(path.iter().filter(|point| is_finite(point)));
                    // A stretch in which a curve has no value is still part of its range.
                    places.extend(path.iter().filter(|point| !is_finite(point)).map(|point| point.0));
                }
                Marks::Bars(bars) => {
                    points.extend(bars.iter().flat_map(|&(left, right, top)| [(left, 0.0), (right, top)]))
                }
                Marks::Rules(rules) => places.extend(rules),
            }
            has_marks_at_edge |= match &series.marks {
                Marks::Points(dots) => dots.len() > 1,
                // Broken curves are contours, which would touch the frame.
                Marks::Line(path) => path.iter().filter(|point| !is_finite(point)).count() > path.len() / 4,
                _ => false,
            };
        }
        let x =
            Axis::over(points.iter().map(|point| point.0).chain(places), if has_marks_at_edge { 0.04 } else { 0.0 });
        let y = Axis::over(points.iter().map(|point| point.1), 0.05);
        let place = |&(across, up): &Point| (x.place(across), y.place(up));
        let paths = |path: &[Point]| {
            let unbroken = path.split(|point| !is_finite(point)).filter(|run| run.len() > 1);
            unbroken.map(|run| run.iter().map(place).collect()).collect()
        };
        let (mut layers, mut pen) = (Vec::new(), 0);
        for series in &plot.series {
            let shape = match &series.marks {
                Marks::Line(path) => Shape::Curves { paths: paths(path), is_dashed: false },
                Marks::Dashed(path) => Shape::Curves { paths: paths(path), is_dashed: true },
                Marks::Points(dots) => Shape::Dots(dots.iter().filter(|dot| is_finite(dot)).map(place).collect()),
                Marks::Bars(bars) => {
                    let finite =
                        bars.iter().filter(|(left, right, top)| (left + right + top).is_finite() && *top != 0.0);
                    Shape::Bars(finite.map(|&(left, right, top)| [place(&(left, 0.0)), place(&(right, top))]).collect())
                }
                Marks::Rules(places) => {
                    Shape::Rules(places.iter().filter(|at| at.is_finite()).map(|&at| x.place(at)).collect())
                }
            };
            let takes_pen = matches!(shape, Shape::Curves { .. } | Shape::Dots(_));
            layers.push(Layer { label: &series.label, shape, pen });
            pen += usize::from(takes_pen);
        }
        layers.sort_by_key(|layer| !matches!(layer.shape, Shape::Bars(_)));
        Self { x, y, layers }
    }
}
