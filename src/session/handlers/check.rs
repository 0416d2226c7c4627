//! `check`: is this formula right?

use crate::derivation::Report;
use crate::session::{Outcome, Request};
use crate::syntax::ast::{CheckSubject, Node};

pub fn check(request: &mut Request, _: Option<&CheckSubject>, _: &[Node]) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}
