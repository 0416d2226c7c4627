//! What the `plot` statements draw.

mod contour;
mod curve;
mod density;
mod expressions;
mod histogram;
mod likelihood;
mod window;

pub use expressions::{Plotted, expressions};

pub use density::density;
pub use likelihood::Landscape;
pub use window::Window;

use crate::derivation::plot::Plot;
use crate::derivation::{Body, Form, Report, Step, Text, Value};
use crate::expr::Symbol;

/// A number as a caption gives it.
fn rounded(value: f64) -> Form {
    super::fit::rounded(value, 4)
}

/// "μ̂ = 1.2 and σ̂² = 0.4".
fn estimates_of<'a>(estimates: impl IntoIterator<Item = (&'a Symbol, f64)>) -> Text {
    Text::listing(estimates.into_iter().map(|(parameter, value)| Form::hat(parameter).equals(rounded(value))))
}

/// The report for some plots, each with its caption.
fn report(figures: Vec<(Plot, Text)>, result: Value) -> Report {
    let steps = figures.into_iter().map(|(plot, caption)| Step::new("", Body::Plot(plot)).provided(caption).answer());
    Report::new("", steps.collect(), result)
}
