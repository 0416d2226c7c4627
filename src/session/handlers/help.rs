//! `help` and `distributions`.

use crate::derivation::Report;
use crate::session::Outcome;
use crate::syntax::ast::Name;

pub fn help(_: Option<&Name>) -> Outcome<Report> {
    Ok(Report::default())
}

pub fn distributions() -> Outcome<Report> {
    Ok(Report::default())
}
