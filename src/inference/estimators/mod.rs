//! The exact and large-sample theory of estimators.
#![allow(unused_variables)]

use super::Problem;
use crate::derivation::{Form, Report, Step};
use crate::expr::{Expr, Symbol};
use crate::probability::sampling::Worked;

/// A statistic or a function of the parameters, with what the text calls it.
#[derive(Clone, Debug)]
pub struct Named {
    pub shown: Form,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Estimator {
    pub statistic: Named,
    pub target: Named,
}

pub fn bias(problem: &Problem, statistic: &Expr, target: &Expr) -> Option<Worked> {
    None
}

pub fn mse(problem: &Problem, statistic: &Expr, target: &Expr) -> Option<Worked> {
    None
}

pub fn conditional_expectation(problem: &Problem, statistic: &Expr, given: &[Expr]) -> Option<Worked> {
    None
}

pub fn moment_estimates(problem: &Problem) -> Option<Vec<(Symbol, Expr)>> {
    None
}

pub fn non_regular_limit(problem: &Problem) -> Option<Vec<Step>> {
    None
}

pub fn estimator(problem: &Problem, estimator: &Estimator) -> Report {
    Report::default()
}

pub fn compare(problem: &Problem, first: &Estimator, second: &Estimator) -> Report {
    Report::default()
}

pub fn umvue(problem: &Problem, target: &Named) -> Report {
    Report::default()
}

pub fn moments(problem: &Problem) -> Report {
    Report::default()
}

pub fn conditional(problem: &Problem) -> Report {
    Report::default()
}

pub fn distribution(problem: &Problem, statistic: &Named) -> Report {
    Report::default()
}

pub fn interval(problem: &Problem, target: &Named, level: &Expr) -> Report {
    Report::default()
}

pub fn solve(problem: &Problem, left: &Named, right: &Named, unknown: &Symbol) -> Report {
    Report::default()
}

pub fn minimise(problem: &Problem, objective: &Named, unknown: &Symbol) -> Report {
    Report::default()
}
