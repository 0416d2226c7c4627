//! `sufficient`, `minimal`, `complete` and `ancillary`.

use crate::derivation::Report;
use crate::session::{Outcome, Request};
use crate::syntax::ast::{Node, Property};

pub fn sufficient(request: &mut Request) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn judge(request: &mut Request, _: Property, _: &[Node]) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}
