//! A named target as the parameter: p for λ, where p = exp(−λ).

use super::Named;
use crate::algebra::{Context, reading_cost};
use crate::derivation::{Form, Step};
use crate::expr::{Domain, Expr, Role, Symbol};
use crate::inference::Problem;
use crate::probability::sampling::law::monotone;

pub struct TargetScale {
    pub symbol: Symbol,
    pub domain: Domain,
    parameter: Symbol,
    /// The parameter in terms of the symbol.
    inverse: Expr,
    context: Context,
}

impl TargetScale {
    /// `None` unless the target has a name, and is a one-to-one function of the model's only parameter.
    pub fn of(problem: &Problem, target: &Named) -> Option<Self> {
        let shown = if let Form::Means(shown, _) = &target.shown { shown } else { &target.shown };
        let (Form::Label(label), [parameter]) = (shown, problem.model.parameters.as_slice()) else { return None };
        let (context, symbol) = (problem.context(), Symbol::new(&label.name, Role::Parameter));
        let space = Some(context.facts().domain(parameter))
            .filter(|space| !space.is_discrete() && target.value != parameter.expr())?;
        let map = monotone(context, &target.value, parameter, &space, &symbol)?;
        Some(Self {
            context: context.declaring(&symbol, map.image.clone()),
            symbol,
            domain: map.image,
            parameter: parameter.clone(),
            inverse: map.inverse,
        })
    }

    /// The value in the symbol, unless that leaves it as it is, or raises the symbol to an awkward power.
    pub fn plainly(&self, value: &Expr) -> Option<Expr> {
        let is_awkward = |e: &Expr| e.base().has(&self.symbol) && e.exponent().is_sum();
        Some(self.rewritten(value)).filter(|new| new != value && !new.any(&is_awkward))
    }

    pub fn rewritten(&self, value: &Expr) -> Expr {
        self.context.simplify(&value.substitute(&self.parameter, &self.inverse))
    }
}

/// The value, in the target's own name if it reads as well so.
pub fn in_target(scale: Option<&TargetScale>, value: &Expr) -> Form {
    match scale.and_then(|scale| scale.plainly(value)).filter(|new| reading_cost(new) <= reading_cost(value)) {
        Some(new) => Form::from(new).meaning(value),
        None => value.into(),
    }
}

/// The chain, which ends in the value, carried on into the target's own name.
pub fn continued(scale: Option<&TargetScale>, step: Step, value: &Expr) -> Step {
    step.equals(in_target(scale, value))
}
