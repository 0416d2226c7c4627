//! Means over the variables of a reduction.

use super::{Part, Reduction};
use crate::algebra::Context;
use crate::derivation::{Form, Step};
use crate::expr::{Domain, Expr, Head};
use crate::probability::integration::{self, Worked};
use crate::probability::sampling::statistic::slopes;
use crate::probability::sampling::{checked, strongest};

impl Reduction<'_> {
    /// For values that are linear in independent standard variables: each variable's mean and variance, and each value's slopes.
    pub fn as_linear(&self) -> Option<(Vec<(Expr, Expr)>, Vec<Vec<Expr>>)> {
        let variables: Vec<Expr> = self.parts.iter().map(Part::variable).collect();
        let slopes =
            self.values.iter().map(|value| slopes(value, &variables, &|e| self.is_random(e))).collect::<Option<_>>()?;
        let moments = self.parts.iter().map(|part| part.law.as_standard()?.moments()).collect::<Option<_>>()?;
        self.are_independent().then_some((moments, slopes))
    }

    /// An event of positive probability on which the first value is not defined.
    pub fn undefined_where(&self) -> Option<Expr> {
        let at_end = |part: &Part| {
            let is_bad = |value: Expr| value.any(&|e| e.is_fault() || e.is_infinite());
            let at = |end: &Expr| self.model_context().simplify(&self.values[0].substitute(&part.law.variable, end));
            part.law.domain.ends().find(|end| is_bad(at(&end.value))).map(|end| part.meaning.equals(&end.value))
        };
        self.parts.iter().filter(|part| part.law.domain.is_discrete()).find_map(at_end)
    }

    /// The mean of the first value, after the steps that give the laws. `shown` is its operator.
    pub fn mean(&self, shown: Form) -> Option<Worked> {
        let context = self.context();
        let (mut value, mut conditions) = (self.values[0].clone(), self.conditions.clone());
        for part in self.parts.iter().rev() {
            let found = part.mean(&context, &value)?;
            value = found.value;
            conditions.extend(found.conditions);
        }
        if conditions.iter().any(|condition| self.is_random(condition)) || value.is_fault() && self.parts.len() > 1 {
            return None;
        }
        let conditions = strongest(self.model_context(), conditions);
        let value = self.model_context().assuming(&Expr::and(conditions.clone())).simplify(&value);
        self.concluded(shown, value, conditions)
    }

    /// The mean of the first value as an integral or series, where there is one variable.
    pub fn unevaluated_mean(&self, shown: Form) -> Option<Worked> {
        let [part] = self.parts.as_slice() else { return None };
        let value =
            integration::unevaluated(&(&self.values[0] * &part.law.density), &part.law.variable, &part.law.domain);
        let evaluates = self.model_context().points().iter().take(2).all(|point| point.value(&value).is_finite());
        evaluates.then(|| self.concluded(shown, value, self.conditions.clone()))?
    }

    fn concluded(&self, shown: Form, value: Expr, conditions: Vec<Expr>) -> Option<Worked> {
        let step = match self.parts.as_slice() {
            [part] if part.law.domain.listed.is_none() => {
                let (law, is_closed) = (&part.law, !value.any(&|e| matches!(e.head(), Head::Integral | Head::Series)));
                let body = Form::Product(vec![(&self.values[0]).into(), (&law.density).into()]);
                let pieces = Box::new([body, (&law.variable).into(), law.domain.from().into(), law.domain.to().into()]);
                let (reason, total) = match law.domain.whole {
                    true => ("Sum against this pmf.", Form::Series(pieces)),
                    false => ("Integrate against this density.", Form::Integral(pieces)),
                };
                let step = Step::show(reason, shown).equals(total);
                if is_closed { step.equals(&value) } else { step }
            }
            [_] => Step::show("Sum against this pmf.", shown).equals(&value),
            _ => Step::show("Take the mean over each of these variables in turn.", shown).equals(&value),
        };
        let step = if value.is_infinite() || value.is_fault() { step.unasserted() } else { step };
        let mut steps = self.steps.clone();
        steps.push(checked(self.model_context(), step, &conditions)?);
        Some(Worked { value, steps, conditions })
    }
}

impl Part {
    /// The mean over this variable, with the earlier ones held fixed.
    fn mean(&self, context: &Context, value: &Expr) -> Option<Worked> {
        let law = &self.law;
        let (inside, outside) = value.split_factors(|factor| factor.has(&law.variable));
        if inside.is_one() {
            return Some(Worked { value: outside, steps: vec![], conditions: vec![] });
        }
        let total = |function: Expr, density: &Expr, domain: &Domain| {
            integration::total(
                &context.declaring(&law.variable, domain.clone()),
                &(function * density),
                &law.variable,
                domain,
            )
        };
        let found = match law.named.as_ref().filter(|named| !named.is_plain()) {
            Some(named) => {
                let function = inside.substitute(&law.variable, &named.value(&self.variable()));
                total(function, &named.standard.density(&self.variable()), &named.standard.domain())
            }
            None => total(inside, &law.density, &law.domain),
        }?;
        if found.value.is_infinite() {
            let sign = context.sign(&outside);
            let value = if sign.is_positive() { found.value } else { sign.is_negative().then(|| -found.value)? };
            return Some(Worked { value, ..found });
        }
        Some(Worked { value: found.value * outside, ..found })
    }
}
