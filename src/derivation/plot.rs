//! A picture as data.

use super::Text;

#[derive(Clone, Debug, Default)]
pub struct Plot {
    pub title: Text,
    pub x_label: Text,
    pub y_label: Text,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug)]
pub struct Series {
    /// Its entry in the legend; none if empty.
    pub label: Text,
    pub marks: Marks,
}

#[derive(Clone, Debug)]
pub enum Marks {
    /// A curve; a point that is not finite breaks it.
    Line(Vec<(f64, f64)>),
    Dashed(Vec<(f64, f64)>),
    Points(Vec<(f64, f64)>),
    /// Each bar's left edge, right edge and height.
    Bars(Vec<(f64, f64, f64)>),
    /// Vertical rules at these places.
    Rules(Vec<f64>),
}
