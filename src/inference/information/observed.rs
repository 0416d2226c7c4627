//! The observed information: −ℓ″ at the estimate.

use super::{Matrix, map_entries};
use crate::derivation::{Claim, Form, Step};
use crate::expr::{Expr, Function, Head};
use crate::inference::Problem;

/// Larger estimates are left as hats: putting them in only makes the formula harder to read.
const MAX_ESTIMATE_SIZE: usize = 24;
/// A matrix larger than this is named but not written out again.
const MAX_SHOWN_SIZE: usize = 60;

/// J(θ̂)
pub(super) fn observed_name(problem: &Problem) -> Form {
    Form::label("J").at(problem.model.parameters.iter().map(Form::hat))
}

/// The step, and the matrix: in the data alone where the estimates were put in, and otherwise in the parameters.
pub(super) fn information(problem: &Problem) -> Option<(Step, Matrix)> {
    let (parameters, context) = (&problem.model.parameters, problem.context());
    let has_corner = |e: &Expr| matches!(e.head(), Head::Call(Function::Abs | Function::Min | Function::Max) | Head::Relation(_)) && e.has_data() && e.has_parameter();
    let mle = problem.mle();
    if problem.likelihood().log.any(&has_corner) || matches!(mle.outcome, crate::inference::mle::Outcome::None(_)) {
        return None;
    }
    let curvature = map_entries(&problem.hessian().0, Expr::negated);
    
    let definition = match &parameters[..] {
        [_] => Form::primed("ell", 2).at([Form::hat(&parameters[0])]),
        _ => Form::Product(vec![Form::label("nabla").raised(2), Form::label("ell").at(parameters.iter().map(Form::hat))]),
    };
    let mut step = Step::show("The observed information is the curvature at the estimate.", observed_name(problem)).equals(definition.negative());
    let is_plain = |estimate: &Expr| estimate.size() <= MAX_ESTIMATE_SIZE && !estimate.any(&|e| matches!(e.head(), Head::Cases | Head::Call(Function::Min | Function::Max | Function::LambertW)));
    let estimates = mle.closed().filter(|estimates| estimates.iter().all(|(_, estimate)| is_plain(estimate)));
    let size: usize = curvature.iter().flatten().map(Expr::size).sum();
    let is_needed = estimates.is_none() && problem.information().expected.is_err();
    if curvature.iter().flatten().any(Expr::has_parameter) && (is_needed || size <= MAX_SHOWN_SIZE && (parameters.len() == 1 || estimates.is_none())) {
        let row = |row: &Vec<Expr>| row.iter().map(|entry| Form::with_hats(entry, parameters)).collect::<Vec<_>>();
let mut rows: Vec<Vec<Form>> = curvature.iter().map(row).collect();
step = step.equals(if rows.len() == 1 { rows[0].remove(0) } else { Form::Matrix(rows) });
    }
    let Some(estimates) = estimates else { return Some((step.unasserted(), curvature)) };
    let at_estimates = map_entries(&curvature, |entry| entry.substitute_all(estimates));
    let simplified = map_entries(&at_estimates, |entry| context.simplify(entry));
    if simplified.iter().flatten().any(|entry| entry.is_fault()) {
        return None;
    }
    let claims = at_estimates.iter().flatten().zip(simplified.iter().flatten()).filter(|(before, after)| before != after && !after.is_zero());
    let step = claims.fold(step.equals(Form::matrix(&simplified)), |step, (before, after)| step.claiming(Claim::Equal(before.clone(), after.clone())));
    Some((step, simplified))
}
