//! Two independent variables that enter only through their sum or their ratio are one variable.

use super::{Part, Reduction};
use crate::derivation::Form;
use crate::expr::{Expr, Head};
use crate::probability::sampling::law::{Scaled, Standard};
use crate::probability::sampling::statistic::{find_in, replaced, slopes, sole_combination};
use crate::text;

impl Reduction<'_> {
    pub(super) fn merge_sums(&mut self) {
        while self.merge_some_pair(Self::merge_sum)
            || self.parts.len() > 1 && (0..self.parts.len()).any(|index| self.absorb_function(index).is_some())
        {
        }
    }

    /// Whether any t, F or beta ratio was found.
    pub fn merge_ratios(&mut self) -> bool {
        self.unshift_gammas();
        let mut has_merged = false;
        while self.merge_some_pair(|reduction, a, b| {
            reduction
                .merge_student(a, b)
                .or_else(|| reduction.merge_student(b, a))
                .or_else(|| reduction.merge_gammas(a, b))
        }) {
            has_merged = true;
        }
        has_merged
    }

    /// An extreme that is gamma from the end of its support gives way to its distance from that end.
    fn unshift_gammas(&mut self) {
        if self.parts.len() < 2 || !self.are_independent() {
            return;
        }
        for part in self.parts.clone() {
            let is_shifted = |law: &&Scaled| matches!(law.standard, Standard::Gamma { .. }) && !law.is_plain();
            if let Some(law) = part.law.named.as_ref().filter(is_shifted) {
                let value = self.add_scaled(&part.meaning, law);
                self.replace(&[(part.variable(), value)]);
                let added: Vec<Expr> = self.parts.last().map(Part::variable).into_iter().collect();
                self.cancel_beside(&added);
                self.state_laws("This is a standard law.", &added);
            }
        }
        self.drop_unused();
    }

    fn merge_some_pair(&mut self, merge: impl Fn(&mut Self, &Part, &Part) -> Option<()>) -> bool {
        if self.parts.len() < 2 || !self.are_independent() {
            return false;
        }
        let parts = self.parts.clone();
        let mut pairs = parts.iter().enumerate().flat_map(|(index, a)| parts[index + 1..].iter().map(move |b| (a, b)));
        let has_merged = pairs.any(|(a, b)| merge(self, a, b).is_some());
        self.drop_unused();
        has_merged
    }

    fn merge_sum(&mut self, a: &Part, b: &Part) -> Option<()> {
        let context = self.model_context();
        let (first, second) = (a.law.named.as_ref()?, b.law.named.as_ref()?);
        (std::mem::discriminant(&first.standard) == std::mem::discriminant(&second.standard)).then_some(())?;
        let variables = [a.variable(), b.variable()];
        let weight = sole_combination(context, &self.values, &variables, &|e| self.is_random(e))?.pop()?;
        let law = first.plus(&second.affine(context, &Expr::zero(), &weight), context)?;
        let value = self.add_scaled(&context.simplify(&(&a.meaning + weight * &b.meaning)), &law);
        self.replace(&[(a.variable(), value), (b.variable(), Expr::zero())]);
        let merged = self.parts.last()?.variable();
        self.cancel_beside(std::slice::from_ref(&merged));
        let is_chi_squared = first.standard.customary(context, &merged).1.name().0 == "ChiSquared";
        let why =
            if is_chi_squared { "χ² variables add their degrees of freedom" } else { law.standard.why_sums_close() };
        self.state_laws(text!("The terms are independent, and {}.", why), &[merged]);
        Some(())
    }

    /// A variable that enters only through one function, with a standard law, gives way to that function.
    fn absorb_function(&mut self, index: usize) -> Option<()> {
        let part = self.parts[index].clone();
        self.are_independent().then_some(())?;
        let holds_no_other = |e: &Expr| {
            !self.parts.iter().any(|other| other.law.variable != part.law.variable && e.has(&other.law.variable))
        };
        let is_kernel = |e: &Expr| {
            e.has(&part.law.variable)
                && matches!(e.head(), Head::Symbol(_) | Head::Pow | Head::Call(_))
                && holds_no_other(e)
        };
        let [function] = find_in(&self.values, &is_kernel).try_into().ok()?;
        if function == part.variable() || function.exponent().looks_negative() || part.law.domain.is_discrete() {
            return None;
        }
        let law = part.law.named_law_of(&self.context(), &function)?;
        let value = self.add_scaled(&self.in_data(&function), &law);
        self.replace(&[(function, value)]);
        self.state_laws("Change the variable.", &[self.parts.last()?.variable()]);
        self.drop_unused();
        Some(())
    }

    /// The values after a change of variables, with a condition freed of its positive factors.
    fn changed(&self, pairs: &[(Expr, Expr)]) -> Vec<Expr> {
        let context = self.context();
        let change = |value: &Expr| match replaced(value, pairs) {
            condition if condition.is_condition() => condition.rewrite(&|e| {
                let (left, relation, right) = e.as_relation()?;
                let gap = context.factor(&(left - right));
                Some(gap.split_factors(|factor| context.sign(factor).is_positive()).1.related(relation, 0))
            }),
            value => context.simplify(&value),
        };
        self.values.iter().map(change).collect()
    }

    /// Takes the last part in place of two, if the values then no longer hold `scale`.
    fn accept_ratio(&mut self, pairs: &[(Expr, Expr)], scale: &Part, must_be_linear: bool, reason: &str) -> Option<()> {
        let (values, ratio) = (self.changed(pairs), [self.parts.last()?.variable()]);
        let is_linear = |value: &Expr| slopes(value, &ratio, &|e| self.is_random(e)).is_some();
        if values.iter().any(|value| value.has(&scale.law.variable) || must_be_linear && !is_linear(value)) {
            self.parts.pop();
            return None;
        }
        self.values = values;
        self.state_laws(reason, &ratio);
        Some(())
    }

    fn merge_student(&mut self, normal: &Part, spread: &Part) -> Option<()> {
        let (Standard::Normal { mean, variance }, Standard::Gamma { shape, rate }) =
            (normal.law.as_standard()?, spread.law.as_standard()?)
        else {
            return None;
        };
        let error = self.context().simplify(&(variance * rate * spread.variable() / shape).sqrt());
        let meaning = self.in_data(&((normal.variable() - mean) / &error));
        let ratio = self.add_standard(meaning, Standard::Student { freedom: shape * 2 });
        let reason = "A standard normal variable over the root of an independent χ² variable per degree of freedom has Student's law.";
        self.accept_ratio(&[(normal.variable(), mean + ratio * error)], spread, false, reason)
    }

    fn merge_gammas(&mut self, a: &Part, b: &Part) -> Option<()> {
        let (Standard::Gamma { shape, rate }, Standard::Gamma { shape: other_shape, rate: other_rate }) =
            (a.law.as_standard()?, b.law.as_standard()?)
        else {
            return None;
        };
        let context = self.model_context();
        for (top, bottom, shapes, rates) in
            [(a, b, [shape, other_shape], [rate, other_rate]), (b, a, [other_shape, shape], [other_rate, rate])]
        {
            let unit = shapes[0] * rates[1] / (rates[0] * shapes[1]);
            let meaning = context.simplify(&unit.recip()) * &top.meaning / &bottom.meaning;
            let ratio = self.add_standard(meaning, Standard::Fisher { above: shapes[0] * 2, below: shapes[1] * 2 });
            let reason = "The ratio of two independent gamma variables, each divided by its mean, has an F law.";
            if self.accept_ratio(&[(top.variable(), unit * ratio * bottom.variable())], bottom, true, reason).is_some()
            {
                return Some(());
            }
        }
        let total = context.simplify(&(&a.meaning + other_rate / rate * &b.meaning));
        let share = self.add_standard(&a.meaning / &total, Standard::Beta { a: shape.clone(), b: other_shape.clone() });
        let whole = self.add_standard(total, Standard::Gamma { shape: shape + other_shape, rate: rate.clone() });
        let rest = (Expr::one() - &share) * &whole * rate / other_rate;
        self.values = self.changed(&[(a.variable(), &share * &whole), (b.variable(), rest)]);
        let reason = text!(
            "Of two independent gamma variables with a common rate, the share of {} in the total has a beta law, and is independent of the total.",
            Form::random(&a.meaning)
        );
        self.state_laws(reason, &[share, whole]);
        Some(())
    }
}
