//! Changing the parts of a form, and the forms of a step.

use super::{Body, Form, Span, Step, Text};

impl Form {
    /// The same form over changed parts. What `Means` shows is no part, since it is a name.
    pub fn map_parts(&self, change: &dyn Fn(&Self) -> Self) -> Self {
        let all = |forms: &Vec<Self>| forms.iter().map(change).collect();
        let boxed = |form: &Self| Box::new(change(form));
        let four = |forms: &[Self; 4]| Box::new(forms.each_ref().map(change));
        match self {
            Self::Value(_)
            | Self::Number(_)
            | Self::Decimal(..)
            | Self::Float(..)
            | Self::Constant(_)
            | Self::Symbol(_)
            | Self::Label(_)
            | Self::Means(..)
            | Self::Ellipsis
            | Self::Words(_) => self.clone(),
            Self::Random(inner) => Self::Random(boxed(inner)),
            Self::Row(inner) => Self::Row(boxed(inner)),
            Self::Negative(inner) => Self::Negative(boxed(inner)),
            Self::Root(inner) => Self::Root(boxed(inner)),
            Self::Exp(inner) => Self::Exp(boxed(inner)),
            Self::Not(inner) => Self::Not(boxed(inner)),
            Self::Quotient(above, below) => Self::Quotient(boxed(above), boxed(below)),
            Self::Power(base, exponent) => Self::Power(boxed(base), boxed(exponent)),
            Self::Given(event, condition) => Self::Given(boxed(event), boxed(condition)),
            Self::Sum(parts) => Self::Sum(all(parts)),
            Self::Product(parts) => Self::Product(all(parts)),
            Self::Times(parts) => Self::Times(all(parts)),
            Self::And(parts) => Self::And(all(parts)),
            Self::Or(parts) => Self::Or(all(parts)),
            Self::Tuple(parts) => Self::Tuple(all(parts)),
            Self::Set(parts) => Self::Set(all(parts)),
            Self::List(parts) => Self::List(all(parts)),
            Self::Spaced(parts) => Self::Spaced(all(parts)),
            Self::Call(function, args) => Self::Call(*function, all(args)),
            Self::Operator(operator, args) => Self::Operator(*operator, all(args)),
            Self::Over(aggregate, sample, args) => Self::Over(*aggregate, sample.clone(), all(args)),
            Self::Apply(name, groups) => Self::Apply(name.clone(), groups.iter().map(all).collect()),
            Self::Matrix(rows) => Self::Matrix(rows.iter().map(all).collect()),
            Self::Integral(parts) => Self::Integral(four(parts)),
            Self::Series(parts) => Self::Series(four(parts)),
            Self::Interval(ends) => {
                Self::Interval(Box::new(ends.each_ref().map(|(end, closed)| (change(end), *closed))))
            }
            Self::Derivative { of, by, partial } => {
                Self::Derivative { of: boxed(of), by: by.clone(), partial: *partial }
            }
            Self::Relation(first, links) => {
                Self::Relation(boxed(first), links.iter().map(|(link, form)| (*link, change(form))).collect())
            }
            Self::Cases(branches) => Self::Cases(
                branches.iter().map(|(value, condition)| (change(value), condition.as_ref().map(change))).collect(),
            ),
        }
    }
}

impl Step {
    /// Changes each displayed formula, and each formula in a sentence. The claims stay as they are.
    pub fn change_forms(&mut self, change: &dyn Fn(&Form) -> Form) {
        let apply = |form: &mut Form| *form = change(form);
        match &mut self.body {
            Body::Chain(first, links) => links.iter_mut().map(|(_, form)| form).chain([first]).for_each(apply),
            Body::Lines(lines) => lines.iter_mut().for_each(apply),
            _ => {}
        }
        for Text(spans) in [&mut self.reason, &mut self.condition] {
            spans
                .iter_mut()
                .filter_map(|span| if let Span::Math(form) = span { Some(form) } else { None })
                .for_each(apply);
        }
    }
}
