//! The exact law of a statistic.

use super::law::{Law, Scaled, Standard, monotone};
use super::margins::law_of_combination;
use super::statistic::one_row_block;
use super::{Named, Part, Reduction, Worked, fresh_in, strongest};
use crate::algebra::{Context, Side};
use crate::derivation::{Form, Link, Step};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};
use crate::probability::integration;
use crate::probability::model::Model;
use crate::text;

pub struct Distribution {
    pub variable: Symbol,
    pub density: Expr,
    pub is_discrete: bool,
    /// That the variable lies in the support.
    pub support: Form,
    pub named: Option<Scaled>,
    /// `None` where the values are discrete but not whole numbers, as a mean of counts is.
    pub law: Option<Law>,
    pub steps: Vec<Step>,
    pub conditions: Vec<Expr>,
}

impl Distribution {
    pub fn of(model: &Model, statistic: &Named) -> Option<Self> {
        if let Some([event]) = statistic.value.as_call(Function::Ind) {
            let Worked { value, steps, conditions } = super::probability(model, event)?;
            let bernoulli = Standard::Binomial { trials: Expr::one(), chance: value };
            let law = Law::standard(&model.context, bernoulli, &fresh_in(&model.context, "t", &[]));
            return Some(Self { steps, conditions, ..law.into() });
        }
        let within_a_row = one_row_block(model, &statistic.value)
            .filter(|block| super::margins(model, block, std::slice::from_ref(&statistic.value)).is_none());
        if let Some(law) = within_a_row.and_then(|block| law_of_combination(&model.context, block, &statistic.value)) {
            let steps =
                vec![Step::say(text!("Change one variable to {}, and integrate the other out.", statistic.random()))];
            return Some(Self { steps, ..law.into() });
        }
        let plain = Reduction::of(model, std::slice::from_ref(&statistic.value))?;
        let mut merged = plain.clone();
        merged.merge_ratios();
        let reduction = if merged.parts.len() == 1 { merged } else { plain };
        let (context, value) = (reduction.context(), &reduction.values[0]);
        let new = Symbol::dummy("#y");
        let mut steps = reduction.steps.clone();
        let found = match reduction.parts.as_slice() {
            [part] => {
                if *value != part.variable()
                    && !part.law.domain.is_discrete()
                    && part.law.named.is_none() | value.derivative(&part.law.variable).has(&part.law.variable)
                {
                    let reason =
                        text!("Change the variable from {} to {}.", Form::random(&part.meaning), statistic.random());
                    steps.push(Step::say(reason));
                }
                of_function(&context, part, value, &new)
            }
            parts if parts.iter().all(|part| part.law.domain.members().is_some()) && reduction.are_independent() => {
                steps.push(Step::say("List the outcomes, and add up the probabilities of those that give each value."));
                Law::tabulated(&context, &parts.iter().map(|part| &part.law).collect::<Vec<_>>(), value, &new)
                    .map(Self::from)
            }
            [first, second] if matches!(value.head(), Head::Call(Function::Min | Function::Max)) => {
                steps.push(Step::say("It lies beyond a point only if both values do, and they are independent."));
                extreme_of_two(&context, [first, second], value, &new)
                    .filter(|_| reduction.are_independent())
                    .map(Self::from)
            }
            [first, second] => {
                let reason = text!(
                    "Change the variable from {} to {}, and integrate {} out of the joint density.",
                    Form::random(&second.meaning),
                    statistic.random(),
                    Form::random(&first.meaning)
                );
                steps.push(Step::say(reason));
                marginal(&model.context.assuming(&Expr::and(reduction.conditions.clone())), first, second, value, &new)
                    .map(Self::from)
            }
            _ => None,
        }?;
        let bound = found.density.symbols().iter().map(Symbol::expr).collect::<Vec<_>>();
        let variable = fresh_in(&model.context, "t", &bound);
        let conditions = strongest(&model.context, reduction.conditions.clone());
        Some(Self { steps, conditions, ..found.renamed(&variable) })
    }

    fn renamed(self, variable: &Symbol) -> Self {
        let support = match self.support {
            Form::Relation(_, links) if self.law.is_none() => Form::Relation(Box::new(variable.into()), links),
            support => self.law.as_ref().map_or(support, |law| Form::membership(&variable.expr(), &law.domain)),
        };
        let density = self.density.substitute(&self.variable, &variable.expr());
        Self { variable: variable.clone(), density, support, law: self.law.map(|law| law.renamed(variable)), ..self }
    }
}

impl From<Law> for Distribution {
    fn from(law: Law) -> Self {
        Self {
            variable: law.variable.clone(),
            density: law.density.clone(),
            is_discrete: law.domain.is_discrete(),
            support: Form::membership(&law.variable.expr(), &law.domain),
            named: law.named.clone(),
            law: Some(law),
            steps: Vec::new(),
            conditions: Vec::new(),
        }
    }
}

fn of_function(context: &Context, part: &Part, function: &Expr, new: &Symbol) -> Option<Distribution> {
    let old = &part.law;
    let is_linear = !function.derivative(&old.variable).has(&old.variable);
    let named = is_linear.then(|| old.named_law_of(context, function)).flatten();
    if let Some(named) = named.as_ref().filter(|named| named.is_plain()) {
        return Some(Law::standard(context, named.standard.clone(), new).into());
    }
    if let Some(law) = old.transformed(context, function, new) {
        return Some(Law { named: named.or(law.named.clone()), ..law }.into());
    }
    if !old.domain.whole {
        return None;
    }
    let hull = Domain::interval(old.domain.lower.clone(), old.domain.upper.clone());
    let inverse =
        monotone(&context.declaring(&old.variable, hull.clone()), function, &old.variable, &hull, new)?.inverse;
    let at = |value: Expr| {
        Some(context.simplify(&function.substitute(&old.variable, &value)))
            .filter(|value| !value.is_fault())
            .map(Form::from)
    };
    let mut members =
        vec![at(old.domain.from())?, at(old.domain.from() + 1)?, at(old.domain.from() + 2)?, Form::Ellipsis];
    if let Some(upper) = &old.domain.upper {
        members.remove(2);
        members.push(at(upper.value.clone())?);
    }
    let support = Form::from(new).linked(Link::In, Form::Set(members));
    let density = old.density_at(&inverse);
    Some(Distribution {
        variable: new.clone(),
        density,
        is_discrete: true,
        support,
        named,
        law: None,
        steps: vec![],
        conditions: vec![],
    })
}

/// The law of the lesser or the greater of two continuous variables on one interval.
fn extreme_of_two(context: &Context, parts: [&Part; 2], value: &Expr, new: &Symbol) -> Option<Law> {
    let [a, b] = parts.map(|part| part.law.renamed(new));
    let is_plain = value.args().len() == 2 && parts.iter().all(|part| value.args().contains(&part.variable()));
    let is_shared = a.domain.from() == b.domain.from() && a.domain.to() == b.domain.to();
    (is_plain && is_shared && !a.domain.is_discrete() && !b.domain.is_discrete()).then_some(())?;
    let is_least = value.as_call(Function::Min).is_some();
    let beyond = |law: &Law| law.cdf(context).map(|cdf| if is_least { Expr::one() - cdf } else { cdf });
    let context = context.declaring(new, a.domain.clone());
    let density = context.simplify(&(&a.density * beyond(&b)? + &b.density * beyond(&a)?));
    Some(Law::new(&context, new, a.domain.clone(), density))
}

/// The law of a value that is monotone in the second of two variables.
fn marginal(context: &Context, first: &Part, second: &Part, value: &Expr, new: &Symbol) -> Option<Law> {
    let (a, b) = (&first.law, &second.law);
    let joint = context.declaring(&a.variable, a.domain.clone()).declaring(&b.variable, b.domain.clone());
    let slope = joint.simplify(&value.derivative(&b.variable));
    joint.is_continuous(value, &b.variable).then_some(())?;
    let is_whole = a.domain.whole && b.domain.whole && slope.abs().is_one() && joint.facts().is_whole(value);
    if !is_whole && (a.domain.is_discrete() || b.domain.is_discrete()) {
        return None;
    }
    let end =
        |is_upper| Some(Bound::finite(extreme(&joint, &extreme(&joint, value, b, is_upper)?, a, is_upper)?, is_whole));
    let image = Domain { whole: is_whole, ..Domain::interval(end(false)?, end(true)?) };
    let outer = context.declaring(new, image.clone());
    let inner = outer.declaring(&a.variable, a.domain.clone());
    let [root] =
        inner.declaring(&b.variable, b.domain.clone()).solve(&(value - new.expr()), &b.variable)?.try_into().ok()?;
    let inverse = root.value;
    let range = inner.solve_condition(&b.domain.between_ends(&inverse), &a.variable)?;
    let body = &a.density * b.density_at(&inverse) * inner.simplify(&inverse.derivative(new).abs());
    let found = integration::total(&outer.declaring(&a.variable, range.clone()), &body, &a.variable, &range);
    let density = found
        .filter(|found| found.conditions.is_empty())
        .map_or_else(|| integration::unevaluated(&body, &a.variable, &range), |found| outer.simplify(&found.value));
    Some(Law::new(&outer, new, image, density))
}

/// The least or the greatest of the value as the law's variable runs over its domain.
fn extreme(context: &Context, value: &Expr, law: &Law, is_upper: bool) -> Option<Expr> {
    if !value.has(&law.variable) {
        return Some(value.clone());
    }
    let sign = context.sign(&value.derivative(&law.variable));
    (sign.is_nonnegative() || sign.is_nonpositive()).then_some(())?;
    let found = match sign.is_nonnegative() == is_upper {
        true => context.limit(value, &law.variable, &law.domain.to(), Side::Below),
        false => context.limit(value, &law.variable, &law.domain.from(), Side::Above),
    };
    found.map(|found| context.simplify(&found))
}
