//! How the function with a wanted mean is shown to have it.

use crate::algebra::Context;
use crate::derivation::{Form, Step, Text};
use crate::expr::Expr;
use crate::probability::sampling::{Part, Reduction, is_closed};
use crate::text;

const MOST_POWERS: usize = 3;

/// One variable takes the place of one parameter: the mean of `estimate` over that variable is `goal`.
pub struct Stage<'a> {
    pub reduction: &'a Reduction<'a>,
    pub part: &'a Part,
    pub goal: &'a Expr,
    pub estimate: &'a Expr,
    pub target: &'a Expr,
}

impl Stage<'_> {
    /// `method` says how the equation for the function is solved, where moments do not give it at sight.
    pub fn steps(&self, context: &Context, method: Text) -> Vec<Step> {
        self.by_moments(context).unwrap_or_else(|| self.by_equation(method))
    }

    fn by_moments(&self, context: &Context) -> Option<Vec<Step>> {
        let variable = &self.part.law.variable;
        let pairs = context.separate(self.estimate, &|e| e.has(variable));
        let mut powers: Vec<Expr> = pairs.into_iter().map(|pair| pair.1).filter(|power| !power.is_one()).collect();
        let is_power = |power: &Expr| *power.base() == variable.expr() && !power.exponent().has(variable);
        (powers.len() <= MOST_POWERS && powers.iter().all(is_power)).then_some(())?;
        powers.sort_by_key(Expr::exponent);
        let line = |power: &Expr| {
            let mean = match self.part.law.as_standard().and_then(|law| law.moments()) {
                Some((mean, _)) if power.exponent().is_one() => mean,
                Some((mean, variance)) if power.exponent() == Expr::int(2) => variance + mean.pow(2),
                _ => self.part.mean(context, power).filter(|mean| is_closed(&mean.value))?.value,
            };
            Some(Form::expectation(self.reduction.in_data(power)).equals(context.simplify(&mean)))
        };
        let lines: Vec<Form> = powers.iter().map(line).collect::<Option<_>>()?;
        let reason = match (self.goal == self.target, self.estimate.has_parameter()) {
            (true, false) => "Adjust so that only the target is left.",
            (true, true) => "Adjust so that only the target is left. A parameter remains, to be estimated in its turn.",
            (false, _) => "Put an unbiased estimate in place of the parameter. The factors are independent.",
        };
        let mean = Form::expectation(self.reduction.in_data(self.estimate));
        Some(vec![Step::lines("Under this law,", lines), Step::show(reason, mean).equals(self.target)])
    }

    fn by_equation(&self, method: Text) -> Vec<Step> {
        let law = &self.part.law;
        let function = || Form::label("h").at([&law.variable]);
        let in_others = |e: &Expr| {
            let others = self.reduction.parts.iter().filter(|other| other.law.variable != law.variable);
            e.substitute_all(
                &others.map(|other| (other.law.variable.clone(), other.meaning.clone())).collect::<Vec<_>>(),
            )
        };
        let reason = text!("So look for a function {} with", Form::label("h").at([Form::random(&self.part.meaning)]));
        vec![
            Step::show(reason, law.total_form(function())).equals(in_others(self.goal)).unasserted(),
            Step::show(method, function()).equals(in_others(self.estimate)),
        ]
    }
}
