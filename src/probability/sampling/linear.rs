//! The mean and covariance of statistics that are linear in sums over the sample, worked from one observation.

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
    /// The one row that it runs over, if not all.
    row: Option<u16>,
    coefficient: Expr,
    weight: Expr,
    term: Expr,
}

impl<'a> Linear<'a> {
    pub fn of(model: &'a Model, statistic: &Expr) -> Option<Self> {
        let context = &model.context;
        let value = [statistic::gathered(context, statistic)];
        if value[0].free_block().is_some() {
            return None;
        }
        if !single_rows(&value).is_empty() {
            return Self::of_named_rows(model, &value[0]);
        }
        let atoms = aggregates(&value);
        let sums = atoms.iter().map(as_sum).collect::<Option<Vec<_>>>()?;
        let slopes = slopes(&value[0], &atoms, &Expr::has_data)?;
        let constant = statistic::without(&value[0], &atoms);
        let of_block = |block: &'a Block| {
            let own: Vec<_> = sums.iter().zip(&slopes).filter(|(sum, _)| sum.0.block == block.sample.block).collect();
            let whole = match own.as_slice() {
                [] => return None,
                [(sum, slope)] => context.simplify(slope) * sum.1,
                _ => context.simplify(&own.iter().map(|(sum, slope)| *slope * sum.1).sum()),
            };
            let (inside, coefficient) = whole.split_factors(|factor| factor.has_row_of(block.sample.block));
            let (term, weight) = inside.split_factors(Expr::has_data);
            Some(WeightedSum { block, row: None, coefficient, weight, term })
        };
        Some(Self { constant, sums: model.blocks.iter().filter_map(of_block).collect() })
    }

    /// A combination of single observations.
    fn of_named_rows(model: &'a Model, value: &Expr) -> Option<Self> {
        let observation = |(block, row): (u8, u16)| {
            let block = Some(&model.blocks[usize::from(block)]).filter(|block| block.covariates.is_empty())?;
            let [variable] = block.variables.as_slice() else { return None };
            let term = variable.symbol.expr();
            Some(WeightedSum { block, row: Some(row), coefficient: Expr::one(), weight: Expr::one(), term })
        };
        let mut sums: Vec<WeightedSum> = single_rows([value]).into_iter().map(observation).collect::<Option<_>>()?;
        let atoms: Vec<Expr> = sums.iter().map(WeightedSum::shown_term).collect();
        for (sum, slope) in sums.iter_mut().zip(slopes(value, &atoms, &Expr::has_data)?) {
            sum.coefficient = model.context.simplify(&slope);
        }
        let constant = statistic::without(value, &atoms);
        (!constant.has_data() && value.as_symbol().is_none()).then_some(Self { constant, sums })
    }

    pub fn mean(&self, model: &Model, statistic: &Named) -> Option<Worked> {
        let mut totals = Totals::default();
        for sum in &self.sums {
            let row = super::row_mean(model, sum.block, &sum.term)?;
            totals.add(sum, &sum.coefficient, &sum.weight, Form::expectation(sum.shown_term()), row);
        }
        let is_one_term = matches!(self.sums[..], [WeightedSum { row: Some(_), .. }]);
        let start = Step::show(
            if is_one_term { "The mean is linear." } else { "The mean of a sum is the sum of the means." },
            Form::expectation(&statistic.shown),
        );
        totals.finish(model, start, &self.constant)
    }

    /// The sum that runs over the same rows.
    fn partner_of(&self, sum: &WeightedSum) -> Option<&WeightedSum<'a>> {
        self.sums.iter().find(|own| own.row == sum.row && own.block.sample == sum.block.sample)
    }

    pub fn covariance(&self, other: &Self, model: &Model, shown: Form) -> Option<Worked> {
        let mut all = self.sums.iter().chain(&other.sums).map(|sum| sum.row.is_some());
        let has_named_rows = all.next()?;
        all.all(|is_named| is_named == has_named_rows).then_some(())?;
        let mut totals = Totals::default();
        // A term with no partner adds nothing, but only if it has a mean.
        for (own, others) in [(self, other), (other, self)] {
            for sum in own.sums.iter().filter(|sum| others.partner_of(sum).is_none()) {
                let mean = super::row_mean(model, sum.block, &sum.term).filter(|mean| super::is_finite(&mean.value))?;
                totals.conditions.extend(mean.conditions);
            }
        }
        for sum in &self.sums {
            let Some(partner) = other.partner_of(sum) else { continue };
            let row = super::row_covariance(model, sum.block, &sum.term, &partner.term)?;
            let (coefficient, weight) = (&sum.coefficient * &partner.coefficient, &sum.weight * &partner.weight);
            let shown = covariance_form(&(&sum.shown_term()).into(), &(&partner.shown_term()).into());
            totals.add(sum, &coefficient, &weight, shown, row);
        }
        let reason = match shown {
            _ if has_named_rows && self.sums.len() == 1 && other.sums.len() == 1 && totals.values.len() == 1 => {
                "Constant factors come out, and constant terms do not vary."
            }
            Form::Operator(Operator::Variance, _) => "The observations are independent, so their variances add.",
            _ => "Different observations are independent, so only each one's covariance with itself remains.",
        };
        totals.finish(model, Step::show(reason, shown), &Expr::zero())
    }
}

impl WeightedSum<'_> {
    fn shown_term(&self) -> Expr {
        self.row.map_or_else(|| self.term.clone(), |row| statistic::at_row(self.block, &self.term, row))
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
    fn add(&mut self, sum: &WeightedSum, coefficient: &Expr, weight: &Expr, operator: Form, row: Worked) {
        let (sample, each) = (&sum.block.sample, weight * &row.value);
        let over = |body: Form| match sum.row {
            Some(_) => times(coefficient, body),
            None => times(coefficient, Form::over(Aggregate::Sum, sample, times(weight, body))),
        };
        let count = if sum.row.is_some() { Expr::one() } else { sample.size.clone() };
        self.operators.push(over(operator));
        self.substituted.push(match each.has_row_of(sample.block) {
            true => over((&row.value).into()),
            false => {
                let factors = [coefficient, &count, &each].into_iter().filter(|factor| !factor.is_one());
                Form::one_or(factors, |factors| if factors.is_empty() { Form::from(1) } else { Form::Times(factors) })
            }
        });
        self.values.push(match row.value.is_infinite() {
            true => row.value,
            false if sum.row.is_some() => coefficient * each,
            false => coefficient * sample.sum_of_terms(&each),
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
