//! Moments, probabilities and exact laws of statistics.
#![allow(unused_variables)]

use super::model::Model;
use crate::derivation::Step;
use crate::expr::Expr;

pub struct Worked {
    pub value: Expr,
    pub steps: Vec<Step>,
    pub conditions: Vec<Expr>,
}

pub fn expectation(model: &Model, statistic: &Expr) -> Option<Worked> {
    None
}

pub fn variance(model: &Model, statistic: &Expr) -> Option<Worked> {
    None
}

pub fn covariance(model: &Model, first: &Expr, second: &Expr) -> Option<Worked> {
    None
}

pub fn probability(model: &Model, event: &Expr) -> Option<Worked> {
    None
}

pub fn quantile(model: &Model, statistic: &Expr, level: &Expr) -> Option<Worked> {
    None
}
