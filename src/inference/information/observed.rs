//! The observed information: −ℓ″ at the estimate.

use super::expected::curvature;
use super::inverse::{Inverse, invert};
use super::{Matrix, is_short, map_entries};
use crate::derivation::{Body, Claim, Form, Step};
use crate::expr::{Expr, Function, Head, Symbol};
use crate::inference::Problem;
use crate::inference::mle::Outcome;
use crate::probability::integration::is_closed_form;
use crate::text;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Larger estimates are left as hats: putting them in only makes the formula harder to read.
const MAX_ESTIMATE_SIZE: usize = 24;
/// So are the estimates of more parameters than this.
const MAX_ESTIMATES: usize = 30;

pub(super) struct Observed {
    pub step: Step,
    /// In the data alone where the estimates were put in, and otherwise in the parameters.
    pub matrix: Matrix,
}

/// J(θ̂)
pub(super) fn observed_name(problem: &Problem) -> Form {
    Form::label("J").at(problem.model.parameters.iter().map(Form::hat))
}

impl Problem {
    /// `None` where the likelihood has a corner or no maximum.
    pub(super) fn observed_information(&self) -> Rc<Option<Observed>> {
        self.remembered(Observed::of)
    }

    /// The inverse of the observed information, if that was found in the data alone.
    pub(super) fn observed_covariance(&self) -> Option<Matrix> {
        let observed = self.observed_information();
        let matrix = &Option::as_ref(&observed)?.matrix;
        (!matrix.iter().flatten().any(Expr::has_parameter)).then_some(())?;
        if let Inverse::Found(inverse) = invert(self.context(), matrix, || false) { Some(inverse) } else { None }
    }
}

impl Observed {
    fn of(problem: &Problem) -> Option<Self> {
        let (parameters, context, mle) = (&problem.model.parameters, problem.context(), problem.mle());
        let has_corner = |e: &Expr| {
            matches!(e.head(), Head::Call(Function::Abs | Function::Min | Function::Max) | Head::Relation(_))
                && e.has_data()
                && e.has_parameter()
        };
        if problem.likelihood().log.any(&has_corner) || matches!(mle.outcome, Outcome::None(_)) {
            return None;
        }
        let count = parameters.len();
        let curvature: Matrix = (0..count).map(|i| (0..count).map(|j| curvature(problem, i, j)).collect()).collect();
        let is_plain = |estimate: &Expr| {
            !estimate.any(&|e| {
                matches!(e.head(), Head::Cases | Head::Call(Function::Min | Function::Max | Function::LambertW))
            })
        };
        let estimates = mle
            .closed()
            .filter(|estimates| count <= MAX_ESTIMATES && estimates.iter().all(|(_, estimate)| is_plain(estimate)));
        let at_estimates =
            |matrix: &Matrix| map_entries(matrix, |entry| entry.substitute_all(estimates.unwrap_or_default()));
        let (information, raw) = (problem.information(), at_estimates(&curvature));
        let expected =
            information.expected.as_ref().ok().filter(|expected| are_equal(problem, &at_estimates(expected), &raw));

        let definition = match &parameters[..] {
            [only] => Form::primed("ell", 2).at([Form::hat(only)]),
            _ => Form::Product(vec![
                Form::label("nabla").raised(2),
                Form::label("ell").at(parameters.iter().map(Form::hat)),
            ]),
        };
        let definition = definition.negative();
        let remark = if expected.is_some() { ". Here it equals the expected one" } else { "" };
        let reason = format!("The observed information is the curvature at the estimate{remark}.");
        let mut step = Step::show(reason, observed_name(problem)).equals(&definition);
        let is_needed = information.expected.is_err() && (count == 1 || estimates.is_none() && count <= MAX_ESTIMATES);
        if is_needed || is_short(&curvature) && (count == 1 || expected.is_none() && estimates.is_some()) {
            step = step.equals(with_hats(&curvature, parameters));
        } else if let Some(expected) = expected.filter(|_| count > 1) {
            let step = step.equals(Form::label("I").at(parameters.iter().map(Form::hat)));
            let is_shown = estimates.is_some() && is_short(expected);
            let step = if is_shown { step.equals(with_hats(expected, parameters)) } else { step };
            return Some(Self { step: step.unasserted(), matrix: at_estimates(expected) });
        }
        if estimates.is_none_or(|estimates| estimates.iter().any(|(_, estimate)| estimate.size() > MAX_ESTIMATE_SIZE)) {
            if matches!(&step.body, Body::Chain(_, links) if links.len() == 1) {
                let equation = observed_name(problem).equals(definition);
                step = Step::say(text!(
                    "The observed information is the curvature at the estimate, {}, which `fit` evaluates.",
                    equation
                ));
            }
            return Some(Self { step: step.unasserted(), matrix: curvature });
        }
        // With a mean for the estimate, the expected information's own form is the one to read.
        let is_bare = estimates.into_iter().flatten().all(|(_, estimate)| estimate.as_aggregate().is_some());
        let matrix = match expected {
            Some(expected) if is_bare => at_estimates(expected),
            _ => map_entries(&expected.map_or_else(|| raw.clone(), at_estimates), |entry| context.simplify(entry)),
        };
        (!matrix.iter().flatten().any(Expr::is_fault)).then_some(())?;
        let changed = raw
            .iter()
            .flatten()
            .zip(matrix.iter().flatten())
            .filter(|(before, after)| before != after && !after.is_zero());
        let claims = changed
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|(before, after)| Claim::Equal(before.clone(), after.clone()));
        Some(Self { step: claims.fold(step.equals(Form::matrix(&matrix)), Step::claiming), matrix })
    }
}

/// Numbers rule most pairs out before any algebra is spent on them.
fn are_equal(problem: &Problem, first: &Matrix, second: &Matrix) -> bool {
    let context = problem.context();
    let pairs: BTreeSet<_> = first.iter().flatten().zip(second.iter().flatten()).filter(|(a, b)| a != b).collect();
    let pairs = || pairs.iter().copied();
    let could_be = |(a, b): (&Expr, &Expr)| {
        is_closed_form(a) && context.points().first().is_some_and(|point| point.agree(a, b) != Some(false))
    };
    pairs().all(could_be) && context.budget().within(50_000, || pairs().all(|(a, b)| context.are_equal(a, b)))
}

fn with_hats(matrix: &Matrix, parameters: &[Symbol]) -> Form {
    if let [only] = &matrix[..] {
        Form::with_hats(&only[0], parameters)
    } else {
        Form::Matrix(map_entries(matrix, |entry| Form::with_hats(entry, parameters)))
    }
}
