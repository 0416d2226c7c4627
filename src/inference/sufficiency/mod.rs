//! The least sufficient statistic of a model, and verdicts on the statistics that a user proposes.

use super::Problem;
use crate::derivation::Report;
use crate::expr::Expr;
use crate::probability::family::Family;
use std::rc::Rc;

pub struct Sufficiency {
    /// `None` where nothing reduces the sample beyond its order statistics.
    pub factorisation: Option<Factorisation>,
    pub minimal: Option<bool>,
    pub complete: Option<bool>,
}

/// L = h(x) g(T, θ).
pub struct Factorisation {
    /// In the data: Σx, max x.
    pub statistics: Vec<Expr>,
    pub h: Expr,
    /// In the parameters and `Factorisation::stand_in(0)`, `(1)`, ..., with the indicator of a moving support.
    pub g: Expr,
}

impl Factorisation {
    /// T₁ for index 0.
    pub fn stand_in(index: usize) -> crate::expr::Symbol {
        crate::expr::Symbol::dummy(&format!("T{}", index + 1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Sufficient,
    Minimal,
    Complete,
    Ancillary,
}

impl Problem {
    pub fn family(&self) -> Rc<Family> {
        self.remembered(|problem| Family::of(&problem.model))
    }

    pub fn sufficiency(&self) -> Rc<Sufficiency> {
        self.remembered(|_| Sufficiency { factorisation: None, minimal: None, complete: None })
    }
}

pub fn sufficient(_: &Problem) -> Report {
    Report::default()
}

/// Whether the statistic, given by its components, has the property.
pub fn judge(_: &Problem, _: Property, _: &[Expr]) -> Report {
    Report::default()
}
