//! Marking one estimate of several against the maximum that a numerical search finds.

use super::mark::Mark;
use crate::algebra::Context;
use crate::expr::Expr;
use crate::inference::Problem;

pub fn against_numerical_maximum(_: &Problem, _: &Context, _: &[Expr], _: &[Expr]) -> Option<Mark> {
    None
}
