//! The mean and covariance of statistics that are linear in sums over the sample, worked from one observation.

use super::one_row::quoted_variance;
use super::statistic::{self, aggregates, as_sum, single_rows, slopes};
use super::{Named, Worked, append_new, checked, strongest, times};
use crate::derivation::{Form, Operator, Step};
use crate::expr::{Aggregate, Expr};

use crate::probability::model::{Block, Model};

/// `constant + Σ sums`, with one sum for each block that enters.
pub struct Linear<'a> {
    constant: Expr,
    sums: Vec<WeightedSum<'a>>,
}

/// `coefficient Σ weight · term`, where the weight holds covariates alone.
struct WeightedSum<'a> {
    block: &'a Block,
    coefficient: Expr,
    weight: Expr,
    term: Expr,
}

impl<'a> Linear<'a> {
    pub fn of(model: &'a Model, statistic: &Expr) -> Option<Self> {
        let context = &model.context;
        let value = [statistic::gathered(context, statistic)];
        if value[0].free_block().is_some() || !single_rows(&value).is_empty() {
            return None;
        }
        let atoms = aggregates(&value);
        let sums = atoms.iter().map(as_sum).collect::<Option<Vec<_>>>()?;
        let slopes = slopes(&value[0], &atoms, &Expr::has_data)?;
        let constant =
            statistic::replaced(&value[0], &atoms.iter().map(|atom| (atom.clone(), Expr::zero())).collect::<Vec<_>>());
        let of_block = |block: &'a Block| {
            let own: Vec<_> = sums.iter().zip(&slopes).filter(|(sum, _)| sum.0.block == block.sample.block).collect();
            let whole = match own.as_slice() {
                [] => return None,
                [(sum, slope)] => context.simplify(slope) * sum.1,
                _ => context.simplify(&own.iter().map(|(sum, slope)| *slope * sum.1).sum()),
            };
            let (inside, coefficient) = whole.split_factors(|factor| factor.has_row_of(block.sample.block));
            let (term, weight) = inside.split_factors(Expr::has_data);
            Some(WeightedSum { block, coefficient, weight, term })
        };
        Some(Self { constant, sums: model.blocks.iter().filter_map(of_block).collect() })
    }

    pub fn mean(&self, model: &Model, statistic: &Named) -> Option<Worked> {
        let mut totals = Totals::default();
        for sum in &self.sums {
            let row = super::row_mean(model, sum.block, &sum.term)?;
            totals.add(sum.block, &sum.coefficient, &sum.weight, Form::expectation(&sum.term), row);
        }
        let start = Step::show("The mean of a sum is the sum of the means.", Form::expectation(&statistic.shown));
        totals.finish(model, start, &self.constant)
    }

    pub fn covariance(&self, other: &Self, model: &Model, shown: Form) -> Option<Worked> {
        let mut totals = Totals::default();
        for sum in &self.sums {
            let Some(partner) = other.sums.iter().find(|partner| partner.block.sample == sum.block.sample) else {
                continue;
            };
            let (first, second) = (Named::from(&sum.term), Named::from(&partner.term));
            let quoted = (sum.term == partner.term).then(|| quoted_variance(model, sum.block, &sum.term)).flatten();
            let row = quoted.or_else(|| super::covariance_of(model, &first, &second))?;
            let (coefficient, weight) = (&sum.coefficient * &partner.coefficient, &sum.weight * &partner.weight);
            totals.add(sum.block, &coefficient, &weight, covariance_form(&first, &second), row);
        }
        let reason = match shown {
            Form::Operator(Operator::Variance, _) => "The observations are independent, so their variances add.",
            _ => "Different observations are independent, so only each one's covariance with itself remains.",
        };
        totals.finish(model, Step::show(reason, shown), &Expr::zero())
    }
}

/// Var[A], or Cov[A, B].
pub fn covariance_form(first: &Named, second: &Named) -> Form {
    match first.value == second.value {
        true => Form::variance(&first.shown),
        false => Form::Operator(Operator::Covariance, vec![first.shown.clone(), second.shown.clone()]),
    }
}

/// A sum over each block of one row's mean or covariance: as an operator, with its value put in, and added up.
#[derive(Default)]
struct Totals {
    operators: Vec<Form>,
    substituted: Vec<Form>,
    values: Vec<Expr>,
    steps: Vec<Step>,
    conditions: Vec<Expr>,
}

impl Totals {
    fn add(&mut self, block: &Block, coefficient: &Expr, weight: &Expr, operator: Form, row: Worked) {
        let over = |body: Form| times(coefficient, Form::over(Aggregate::Sum, &block.sample, times(weight, body)));
        self.operators.push(over(operator));
        self.substituted.push(match (weight * &row.value).has_row_of(block.sample.block) {
            true => over((&row.value).into()),
            false => {
                let factors =
                    [coefficient, &block.sample.size, &row.value].into_iter().filter(|factor| !factor.is_one());
                Form::one_or(factors, |factors| if factors.is_empty() { Form::from(1) } else { Form::Times(factors) })
            }
        });
        self.values.push(match row.value.is_infinite() {
            true => row.value,
            false => coefficient * block.sample.sum_of_terms(&(weight * row.value)),
        });
        append_new(&mut self.steps, row.steps);
        self.conditions.extend(row.conditions);
    }

    fn finish(mut self, model: &Model, start: Step, constant: &Expr) -> Option<Worked> {
        let context = &model.context;
        let with_constant =
            |terms: Vec<Form>| Form::sum_of(terms.into_iter().chain((!constant.is_zero()).then(|| constant.into())));
        let conditions = strongest(context, self.conditions);
        if !self.values.iter().all(super::is_finite) {
            return None;
        }
        let value = context.simplify(&(Expr::add_all(self.values) + constant));
        let step = start.equals(with_constant(self.operators)).equals(with_constant(self.substituted)).equals(&value);
        self.steps.push(checked(context, step, &conditions)?);
        Some(Worked { value, steps: self.steps, conditions })
    }
}
