//! `information`, `crlb`, `asymptotic` and `estimate`.

use crate::derivation::Report;
use crate::session::{Outcome, Request};
use crate::syntax::ast::{Name, Node};

pub fn information(request: &mut Request) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn crlb(request: &mut Request) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn asymptotic(request: &mut Request) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn estimate(request: &mut Request, _: Option<&Name>, _: &Node) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}
