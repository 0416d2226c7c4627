//! Fisher information, and what follows from it: the Cramér–Rao bound, the limit law and the delta method.
#![allow(unused_variables)]

use super::Problem;
use crate::derivation::{Report, Step, Text};
use crate::expr::Expr;
use std::rc::Rc;

pub struct Information {
    /// Of the whole sample, in the order of the parameters; or why there is none.
    pub expected: Result<Vec<Vec<Expr>>, Text>,
    /// Whether the support is fixed, the density smooth enough and the information finite.
    pub is_regular: bool,
    pub steps: Vec<Step>,
}

impl Problem {
    pub fn information(&self) -> Rc<Information> {
        self.remembered(|_| Information { expected: Err("".into()), is_regular: false, steps: Vec::new() })
    }

    /// The inverse of the expected information, if the model is regular and that is not singular.
    pub fn covariance_bound(&self) -> Option<Vec<Vec<Expr>>> {
        None
    }

    /// ∇gᵀ I⁻¹ ∇g: the Cramér–Rao bound for the target g, and the large-sample variance of its MLE.
    pub fn bound_for(&self, target: &Expr) -> Option<Expr> {
        None
    }
}

pub fn information(problem: &Problem) -> Report {
    Report::default()
}

pub fn crlb(problem: &Problem) -> Report {
    Report::default()
}

pub fn asymptotic(problem: &Problem) -> Report {
    Report::default()
}

/// Invariance and the delta method for the target called `name`. `working` leads from what was typed to `target`.
pub fn estimate(problem: &Problem, name: &str, target: &Expr, working: Vec<Step>) -> Report {
    Report::default()
}
