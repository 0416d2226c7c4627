//! The maximum likelihood estimate, and why it is one.
//!
//! Parameters are removed one at a time (`elimination`). Each is a search along a line (`stage`) that ends at a root
//! of the score, an end of the range, a corner, or a whole number. What no search removes is left as equations.

mod angle;
mod answer;
mod boundary;
mod candidates;
mod corner;
mod degenerate;
mod discrete;
mod elimination;
mod ends;
mod equation;
mod implicit;
mod linear;
mod matching;
mod notation;
mod obstacle;
mod ordered;
mod profile;
mod provisos;
mod quadratic;
mod region;
mod scaling;
mod solving;
mod stage;
mod stand_in;
mod stationary;

use super::Problem;
use crate::derivation::{Report, Step, Text, Value};
use crate::expr::{Expr, Function, Head, Symbol};

pub struct Mle {
    pub outcome: Outcome,
    /// Conditions on the sample under which the estimates lie in the space.
    pub provisos: Vec<Expr>,
    /// Whether the maximum is known to be the global one.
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
    pub(super) fn of(problem: &Problem) -> Self {
        let mut found = degenerate::unidentified(problem)
            .or_else(|| degenerate::unbounded_at_support(problem))
            .unwrap_or_else(|| elimination::maximise(problem));
        if let Some(proviso) = &problem.likelihood().proviso {
            found.provisos.push(proviso.clone());
            found.steps.push(Step::say(super::likelihood::SMALLEST_IS_SEEN).answer());
        }
        found
    }

    /// An answer with no estimate; the reason is its last step.
    fn without_estimate(mut steps: Vec<Step>, why: Text, outcome: fn(Text) -> Outcome) -> Self {
        steps.push(Step::say(&why).answer());
        Self { outcome: outcome(why), provisos: Vec::new(), is_proved: false, steps }
    }

    fn not_found(steps: Vec<Step>) -> Self {
        Self::without_estimate(steps, "The maximum was not found.".into(), Outcome::Unknown)
    }

    pub fn closed(&self) -> Option<&[(Symbol, Expr)]> {
        if let Outcome::Closed(estimates) = &self.outcome { Some(estimates) } else { None }
    }
}

/// The formulas of a result have no inverse distribution function, so such an estimate goes as its score equation.
fn has_inverse(value: &Expr) -> bool {
    use Function::{BetaIInverse, GammaPInverse, PhiInverse};
    value.any(&|part| matches!(part.head(), Head::Call(PhiInverse | GammaPInverse | BetaIInverse)))
}

pub fn mle(problem: &Problem) -> Report {
    let found = problem.mle();
    let estimates = |estimates: &[(Symbol, Expr)]| {
        ("estimates", Value::by_symbol(estimates.iter().map(|(symbol, value)| (symbol, value))))
    };
    let (kind, fields) = match &found.outcome {
        Outcome::Closed(values) if values.iter().any(|(_, value)| has_inverse(value)) => {
            let (inverted, plain): (Vec<_>, Vec<_>) = values.iter().cloned().partition(|(_, value)| has_inverse(value));
            let equations: Vec<Expr> = inverted.iter().map(|(parameter, _)| problem.score_by(parameter)).collect();
            ("implicit", vec![estimates(&plain), ("equations", equations.into())])
        }
        Outcome::Closed(values) => ("closed", vec![estimates(values)]),
        Outcome::Interval(ranges) => {
            let range = |from: &Expr, to: &Expr| {
                if from == to { from.into() } else { Value::object([("from", from.into()), ("to", to.into())]) }
            };
            (
                "interval",
                vec![(
                    "estimates",
                    Value::by_symbol(ranges.iter().map(|(symbol, from, to)| (symbol, range(from, to)))),
                )],
            )
        }
        Outcome::Implicit { estimates: values, equations } => {
            ("implicit", vec![estimates(values), ("equations", equations.clone().into())])
        }
        Outcome::None(why) => ("none", vec![("why", why.clone().into())]),
        Outcome::Unknown(why) => ("unknown", vec![("why", why.clone().into())]),
    };
    let provided = (!found.provisos.is_empty()).then(|| ("provided", Expr::and(found.provisos.clone()).into()));
    let result = Value::object([("kind", kind.into())].into_iter().chain(fields).chain(provided));
    let steps = super::likelihood::not_yet_shown(problem).into_iter().chain(found.steps.iter().cloned());
    Report::new("Maximum likelihood", steps.collect(), result)
}
