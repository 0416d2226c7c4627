//! Means over the variables of a reduction.

use super::{Part, Reduction};
use crate::algebra::Context;
use crate::derivation::{Form, Step};
use crate::expr::{Domain, Expr};
use crate::probability::integration::{self, Worked};
use crate::probability::sampling::law::{Standard, interior};
use crate::probability::sampling::statistic::slopes;
use crate::probability::sampling::{checked, is_finite, strongest};

type MeanAndVariance = (Expr, Expr);

impl Reduction<'_> {
    /// For values that are linear in independent standard variables: each variable's mean and variance, and each value's slopes.
    pub fn as_linear(&self) -> Option<(Vec<MeanAndVariance>, Vec<Vec<Expr>>)> {
        let variables: Vec<Expr> = self.parts.iter().map(Part::variable).collect();
        let slopes =
            self.values.iter().map(|value| slopes(value, &variables, &|e| self.is_random(e))).collect::<Option<_>>()?;
        let moments = self.parts.iter().map(|part| part.law.as_standard()?.moments()).collect::<Option<_>>()?;
        self.are_independent().then_some((moments, slopes))
    }

    /// The mean and variance of the first value, if it is linear in independent normal variables.
    pub fn as_normal(&self) -> Option<MeanAndVariance> {
        let is_normal = |part: &Part| matches!(part.law.as_standard(), Some(Standard::Normal { .. }));
        (!self.parts.is_empty() && self.parts.iter().all(is_normal)).then_some(())?;
        let (moments, slopes) = self.as_linear()?;
        let means = self.parts.iter().zip(&moments).map(|(part, (mean, _))| (part.law.variable.clone(), mean.clone()));
        let mean = self.values[0].substitute_all(&means.collect::<Vec<_>>());
        let variance = slopes[0].iter().zip(&moments).map(|(slope, (_, variance))| slope.pow(2) * variance).sum();
        Some((self.model_context().simplify(&mean), self.model_context().simplify(&variance)))
    }

    /// An event of positive probability on which the first value is not defined.
    pub fn undefined_where(&self) -> Option<Expr> {
        let is_bad = |value: &Expr| value.any(&|e| !is_finite(e));
        let counts = || self.parts.iter().filter(|part| part.law.domain.is_discrete());
        let at = |values: Vec<(&Part, Expr)>| {
            let pairs: Vec<_> = values.iter().map(|(part, value)| (part.law.variable.clone(), value.clone())).collect();
            let value = self.values[0].substitute_all(&pairs);
            (is_bad(&value) || is_bad(&self.model_context().simplify(&value)))
                .then(|| Expr::and(values.iter().map(|(part, value)| part.meaning.equals(value))))
        };
        let suspects = |part: &Part| {
            let domain = &part.law.domain;
            let is_possible = |value: &Expr| self.model_context().decide(&domain.contains(value)) != Some(false);
            let next = domain.lower.iter().flat_map(|end| (1..=3).map(|step| &end.value + step)).filter(is_possible);
            domain.ends().map(|end| end.value.clone()).chain(next).collect::<Vec<_>>()
        };
        let alone = counts().find_map(|part| suspects(part).into_iter().find_map(|value| at(vec![(part, value)])));
        let least =
            || counts().map(|part| Some((part, part.law.domain.lower.clone()?.value))).collect::<Option<Vec<_>>>();
        alone.or_else(|| at(least().filter(|least| least.len() > 1)?))
    }

    /// What it takes for the factors in this variable to have means. They need them even where another factor's is 0.
    fn existence_of_lost(&self, context: &Context, part: &Part, value: &Expr) -> Option<Vec<Expr>> {
        let mut conditions = Vec::new();
        for (_, factor) in context.separate(value, &|e| e.has(&part.law.variable)) {
            conditions.extend(part.mean(context, &factor).filter(|found| is_finite(&found.value))?.conditions);
        }
        Some(conditions)
    }

    /// The mean of the first value, after the steps that give the laws. `shown` is its operator.
    pub fn mean(&self, shown: Form) -> Option<Worked> {
        let context = self.context();
        let (mut value, mut conditions) = (self.values[0].clone(), self.conditions.clone());
        for (index, part) in self.parts.iter().enumerate().rev() {
            let found = part.mean(&context, &value)?;
            let is_lost = |other: &&Part| value.has(&other.law.variable) && !found.value.has(&other.law.variable);
            for lost in self.parts[..index].iter().filter(is_lost).filter(|_| is_finite(&found.value)) {
                conditions.extend(self.existence_of_lost(&context, lost, &value)?);
            }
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
        // A pole inside the range may make the integral diverge, at values that no point shows.
        let inside = self.context().declaring(&part.law.variable, interior(&part.law.domain));
        let is_pole = |e: &Expr| {
            e.base().has(&part.law.variable)
                && e.exponent().as_number().is_some_and(|power| power.to_f64() <= -1.0)
                && !inside.sign(e.base()).is_nonzero()
        };
        (part.law.domain.is_discrete() || !self.values[0].any(&is_pole)).then_some(())?;
        let value =
            integration::unevaluated(&(&self.values[0] * &part.law.density), &part.law.variable, &part.law.domain);
        let evaluates = self.model_context().points().iter().take(2).all(|point| point.value(&value).is_finite());
        evaluates.then(|| self.concluded(shown, value, self.conditions.clone()))?
    }

    fn concluded(&self, shown: Form, value: Expr, conditions: Vec<Expr>) -> Option<Worked> {
        let step = match self.parts.as_slice() {
            [part] if part.law.domain.listed.is_none() => {
                let reason =
                    if part.law.domain.whole { "Sum against this pmf." } else { "Integrate against this density." };
                let step = Step::show(reason, shown).equals(part.law.total_form((&self.values[0]).into()));
                if integration::is_closed_form(&value) { step.equals(&value) } else { step }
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
    pub fn mean(&self, context: &Context, value: &Expr) -> Option<Worked> {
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
