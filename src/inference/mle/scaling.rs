//! Two scores that are both hard may have an easy combination: the derivative along a common rescaling.

use super::profile::Profile;
use crate::derivation::{Form, Step};
use crate::expr::Expr;
use crate::inference::likelihood::{derivative_label, is_entangled};
use crate::text;

/// Removes one of two parameters by the equation a·∂ℓ/∂a + b·∂ℓ/∂b = 0, where that is linear in them.
/// Gives the condition for the removed one to lie in its range.
pub(super) fn reduce(profile: &mut Profile) -> Option<Expr> {
    let (problem, context) = (profile.problem, profile.context);
    let [a, b] = &profile.remaining()[..] else { return None };
    let is_open = [a, b].iter().all(|own| context.facts().domain(own).ends().all(|end| !end.closed));
    (is_open && profile.removed.is_empty() && profile.named.is_empty() && profile.conditions.is_empty())
        .then_some(())?;
    let is_joint_divisor =
        |part: &Expr| part.base().is_sum() && part.exponent().looks_negative() && part.has(a) && part.has(b);
    profile.scores.iter().all(|(_, score)| score.any(&is_joint_divisor)).then_some(())?;
    let of_block = |(block, row): (&crate::probability::model::Block, &Expr)| {
        let of_term = |term: &Expr| context.factor(&(term.derivative(a) * a + term.derivative(b) * b));
        let along: Expr = row.terms().iter().map(of_term).sum();
        (!is_entangled(context, &along, &Expr::has_parameter)).then(|| block.sample.sum_of_terms(&along))
    };
    let along: Expr =
        problem.model.blocks.iter().zip(&problem.likelihood().row_logs).map(of_block).sum::<Option<_>>()?;
    let [constant, slope] = &context.coefficients(&along, &a.expr())?[..] else { return None };
    let value = context.simplify(&(-constant / slope));
    // Along this line the other score keeps its sign, since the two scores are in proportion.
    let stretch = context.factor(&(Expr::one() - value.derivative(b) * b / &value));
    let is_line = !slope.has_parameter() && value.has(b) && !value.derivative(b).has(b);
    (is_line && context.sign(slope).is_one_sided() && !stretch.is_zero()).then_some(())?;
    let weighted = [a, b].map(|by| Form::Product(vec![by.into(), derivative_label(&problem.model.parameters, &[by])]));
    let reason = text!("Both scores are zero at a maximum, so this combination of them is too.");
    profile.steps.push(Step::show(reason, Form::sum_of(weighted)).equals(context.simplify(&along)));
    profile.steps.push(Step::show("So the maximum lies on the line", Form::from(a).equals(&value)));
    let inside = context.facts().domain(a).between_ends(&value);
    profile.remove(a, value, true);
    profile.scores[0].1 = &profile.scores[0].1 * stretch;
    profile.provisos.push(inside.clone());
    (profile.is_proved, profile.is_at_roots) = (false, false);
    Some(inside)
}
