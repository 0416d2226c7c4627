//! What the `plot` statements draw.

mod curve;
mod expressions;
mod histogram;
mod window;

pub use expressions::{Plotted, expressions};
pub use histogram::histogram;
pub use window::Window;

use crate::derivation::plot::Plot;
use crate::derivation::{Body, Form, Report, Step, Text, Value};

/// A number as a caption gives it.
fn rounded(value: f64) -> Form {
    Form::Float(value, 4)
}

/// The report for some plots, each with its caption.
fn report(figures: Vec<(Plot, Text)>, result: Value) -> Report {
    let steps = figures.into_iter().map(|(plot, caption)| Step::new("", Body::Plot(plot)).provided(caption).answer());
    Report::new("", steps.collect(), result)
}
