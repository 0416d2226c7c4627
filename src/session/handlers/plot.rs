//! `plot`.

use crate::derivation::Report;
use crate::session::{Outcome, Request};
use crate::syntax::ast::{Node, PlotSubject};

pub fn plot(request: &mut Request, _: &PlotSubject, _: &[Node]) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}
