//! The maximum likelihood estimate, and why it is one.

use super::Problem;
use crate::derivation::{Report, Step, Text};
use crate::expr::{Expr, Symbol};

pub struct Mle {
    pub outcome: Outcome,
    /// Conditions on the sample under which the estimates lie in the space.
    pub provisos: Vec<Expr>,
    /// Whether the maximum is known to be the global one, and the only one.
    pub is_proved: bool,
    pub steps: Vec<Step>,
}

pub enum Outcome {
    /// In the data alone, in the order of the parameters.
    Closed(Vec<(Symbol, Expr)>),
    /// For each parameter, the two ends of its range of maximisers, which may be equal.
    Interval(Vec<(Symbol, Expr, Expr)>),
    /// Some parameters in terms of the others, and expressions that are 0 at those others' estimates.
    Implicit {
        estimates: Vec<(Symbol, Expr)>,
        equations: Vec<Expr>,
    },
    /// There is no maximiser, or the parameters cannot be told apart.
    None(Text),
    Unknown(Text),
}

impl Mle {
    pub(super) fn of(_: &Problem) -> Self {
        Self { outcome: Outcome::Unknown("".into()), provisos: Vec::new(), is_proved: false, steps: Vec::new() }
    }

    pub fn closed(&self) -> Option<&[(Symbol, Expr)]> {
        if let Outcome::Closed(estimates) = &self.outcome { Some(estimates) } else { None }
    }
}

pub fn mle(_: &Problem) -> Report {
    Report::default()
}
