//! One sum over a block, whose terms have a law that is closed under addition.

use super::Reduction;
use crate::derivation::Form;
use crate::expr::{Expr, Function, Sample};
use crate::probability::expectation;
use crate::probability::model::Block;
use crate::probability::sampling::law::{Law, Scaled, Standard};
use crate::probability::sampling::margins::law_of_combination;
use crate::probability::sampling::statistic::{as_sum, opened, sole_combination, total_over};
use crate::text;

/// The block's sums, as multiples of the first one's place in a single sum.
pub(super) struct SoleSum {
    pub sample: Sample,
    pub body: Expr,
    atoms: Vec<Expr>,
    /// The first atom's weight in the sum.
    weight: Expr,
}

impl Reduction<'_> {
    pub(super) fn reduce_sums(&mut self, block: &Block) -> Option<()> {
        if self.reduce_sole_sum(block).is_some() {
            return Some(());
        }
        if self.open_sums() && self.reduce_sole_sum(block).is_some() {
            return Some(());
        }
        self.reduce_normal(block).or_else(|| self.reduce_inverse_gaussian(block))
    }

    /// Whether opening the sums changed anything.
    pub(super) fn open_sums(&mut self) -> bool {
        let values: Vec<Expr> = self.values.iter().map(|value| opened(self.model_context(), value)).collect();
        std::mem::replace(&mut self.values, values) != self.values
    }

    pub(super) fn sole_sum(&self, block: &Block) -> Option<SoleSum> {
        let context = self.model_context();
        let atoms: Vec<Expr> = self.atoms(block).into_iter().filter(|atom| as_sum(atom).is_some()).collect();
        let (sample, first) = as_sum(atoms.first()?)?;
        let weights = sole_combination(context, &self.values, &atoms, &|e| self.is_random(e))?;
        let (body, outside) = if atoms.len() == 1 {
            (first.clone(), Expr::one())
        } else {
            let terms = atoms.iter().zip(&weights).filter_map(|(atom, weight)| Some(as_sum(atom)?.1 * weight));
            let whole = context.simplify(&terms.sum());
            // A weight such as x − x̄ must not be divided through by x̄.
            let whole = if block.covariates.is_empty() { whole } else { context.factor(&whole) };
            whole.split_factors(|factor| factor.has_row_of(sample.block))
        };
        Some(SoleSum { sample, body, atoms, weight: outside.recip() })
    }

    pub(super) fn replace_sum(&mut self, sum: &SoleSum, by: &Expr) {
        let values = std::iter::once(by / &sum.weight).chain(std::iter::repeat(Expr::zero()));
        self.replace(&sum.atoms.iter().cloned().zip(values).collect::<Vec<_>>());
    }

    fn reduce_sole_sum(&mut self, block: &Block) -> Option<()> {
        let context = self.model_context();
        let sum = self.sole_sum(block)?;
        let term = self.law_of_term(block, &sum.body)?;
        let varies = |e: &Expr| e.has_row_of(sum.sample.block);
        let total = term.summed(varies, |e| total_over(context, &sum.sample, e), context)?;
        self.require_size(&sum.sample.size, 1)?;
        let mean = block.sample.mean(&sum.body);
        let is_asked_as_mean =
            sum.sample == block.sample && self.used.iter().any(|statistic| statistic.contains(&mean));
        let value = match total.standard {
            Standard::Normal { .. } | Standard::Cauchy { .. } if is_asked_as_mean => {
                self.add_scaled(&mean, &total.affine(context, &Expr::zero(), &sum.sample.size.recip()))
                    * &sum.sample.size
            }
            _ => self.add_scaled(&self.sum_in_data(block, &sum.body), &total),
        };
        self.replace_sum(&sum, &value);
        let each = Form::row(term.standard.statement(context, &term.standardised(context, &sum.body)));
        let variable = self.parts.last()?.variable();
        if !total.is_plain() {
            self.cancel_beside(std::slice::from_ref(&variable));
        }
        self.state_laws(text!("Each {}, and {}.", each, term.standard.why_sums_close()), &[variable]);
        Some(())
    }

    /// The standard law of a function of one row.
    pub(super) fn law_of_term(&self, block: &Block, term: &Expr) -> Option<Scaled> {
        let context = self.model_context();
        let (random, weight) = term.split_factors(Expr::has_data);
        let law = match random.as_call(Function::Ind) {
            Some(_) => Standard::Binomial {
                trials: Expr::one(),
                chance: expectation::expectation(self.model, block, &random)?.value,
            }
            .into(),
            None if block.variables.len() > 1 => law_of_combination(context, block, &random)?.named?,
            None => Law::of_row(context, block)?.named_law_of(context, &random)?,
        };
        Some(law.affine(context, &Expr::zero(), &weight))
    }
}
