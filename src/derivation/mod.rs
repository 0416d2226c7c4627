//! Steps as data: the display tree that they hold, and their numeric check.

mod abbreviation;
mod check;
mod form;
mod layout;
mod lower;
pub mod plot;
mod rename;
mod report;
mod step;
mod text;
mod traverse;

pub use check::{Claim, FailedStep, Status};
pub use form::{Accent, Form, Label, Link, Operator};
pub use report::{Report, Section, Value};
pub use step::{Body, Step, Table, Weight};
pub use text::{Span, Text};
