//! Three or more parameters in which ℓ is quadratic, as in multiple regression: their scores are linear equations.

use super::elimination::Profile;
use crate::algebra::with_common_factor;
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Relation, Symbol};
use crate::inference::Problem;
use crate::text;

/// Past this many, Cramer's rule is of no use to a reader, and the equations stand.
const MAX_SOLVED: usize = 3;

pub(super) fn solve_together(profile: &mut Profile) {
    let block = linear_block(profile.problem);
    if block.len() < MAX_SOLVED || !profile.conditions.is_empty() {
        return;
    }
    let parameters: Vec<Symbol> = block.iter().map(|&index| profile.scores[index].0.clone()).collect();
    if block.len() > MAX_SOLVED || solve(profile, &block, &parameters).is_none() {
        profile.held = parameters;
    }
}

/// The free parameters whose second derivatives hold none of them and no observed value, and are tied to the first.
fn linear_block(problem: &Problem) -> Vec<usize> {
    let parameters = &problem.model.parameters;
    if parameters.len() < MAX_SOLVED || problem.model.blocks.iter().all(|block| block.covariates.is_empty()) {
        return Vec::new();
    }
    let hessian = &problem.hessian().0;
    let is_free = |i: &usize| {
        problem.context().facts().domain(&parameters[*i]) == Default::default() && !hessian[*i][*i].has(&parameters[*i])
    };
    let free: Vec<usize> = (0..parameters.len()).filter(is_free).collect();
    let is_constant = |entry: &Expr| !entry.has_data() && free.iter().all(|&i| !entry.has(&parameters[i]));
    let block: Vec<usize> = free.iter().copied().filter(|&i| !hessian[free[0]][i].is_zero()).collect();
    if block.iter().all(|&i| block.iter().all(|&j| is_constant(&hessian[i][j]))) { block } else { Vec::new() }
}

fn solve(profile: &mut Profile, block: &[usize], parameters: &[Symbol]) -> Option<()> {
    let (problem, context) = (profile.problem, profile.problem.context());
    let (hessian, score) = (&problem.hessian().0, &problem.likelihood().score);
    let zeros: Vec<(Symbol, Expr)> = parameters.iter().map(|parameter| (parameter.clone(), Expr::zero())).collect();
    let row =
        |&i: &usize| block.iter().map(|&j| hessian[i][j].clone()).chain([-score[i].substitute_all(&zeros)]).collect();
    let (rows, pivots) = context
        .budget()
        .within(200_000, || context.centring_sums(|| context.row_reduce(&block.iter().map(row).collect::<Vec<_>>())))?;
    let values: Vec<Expr> = rows.iter().map(|row| crate::algebra::with_signs_settled(&row[block.len()])).collect();
    (pivots == [0, 1, 2] && values.iter().all(|value| !value.has_parameter())).then_some(())?;
    let equation = |&i: &usize| Form::from(with_common_factor(&score[i]).split_factors(Expr::has_data).0).equals(0);
    let reason = text!(
        "The scores for {} are linear in them. Set these to zero to get the normal equations.",
        Text::listing(parameters)
    );
    profile.steps.push(Step::lines(reason, block.iter().map(equation)).equations());
    profile.steps.push(Step::say("Their second derivatives hold no observed value, so they are minus the information: the log-likelihood is concave in these parameters, and the solution is its maximum."));
    let divisors = values
        .iter()
        .flat_map(Expr::factors)
        .filter(|factor| factor.exponent().looks_negative() && factor.base().is_sum());
    profile.provisos.extend(divisors.take(1).map(|factor| factor.base().related(Relation::NotEqual, 0)));
    parameters.iter().zip(values).for_each(|(parameter, value)| profile.remove(parameter, value, true));
    Some(())
}
