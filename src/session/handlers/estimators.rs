//! The statements about estimators and their exact theory.

use crate::derivation::Report;
use crate::session::{Outcome, Request};
use crate::syntax::ast::{Equation, Name, Node};

pub fn estimator(request: &mut Request, _: Option<&Name>, _: &Node, _: Option<&Node>) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn umvue(request: &mut Request, _: &Node) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn distribution(request: &mut Request, _: &Node) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn solve(request: &mut Request, _: &Equation, _: &Name) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn minimise(request: &mut Request, _: &Node, _: &Name) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn interval(request: &mut Request, _: Option<&Node>, _: Option<&Node>) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn compare(request: &mut Request, _: &Node, _: &Node) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn conditional(request: &mut Request) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}

pub fn moments(request: &mut Request) -> Outcome<Report> {
    request.problem()?;
    Ok(Report::not_found("", Vec::new(), "Not found."))
}
