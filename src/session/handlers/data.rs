//! `data`, `fit`, `test` and `simulate`.

use crate::derivation::Report;
use crate::session::{Outcome, Request};
use crate::syntax::ast::{DataFile, Equation, Node};

/// What `data` leaves in the state.
pub struct LoadedData;

pub fn data(request: &mut Request, _: &[Equation]) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn data_file(request: &mut Request, _: &DataFile) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn fit(request: &mut Request, _: &[Equation]) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn test(request: &mut Request, _: &[Equation]) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn simulate(request: &mut Request, _: &[Node], _: &[Equation]) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}
