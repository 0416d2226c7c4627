//! The sum of an inverse Gaussian sample, and the sum of its reciprocals.

use super::Reduction;
use crate::derivation::Form;
use crate::probability::model::Block;
use crate::probability::sampling::law::{Law, Standard};
use crate::text;

impl Reduction<'_> {
    pub(super) fn reduce_inverse_gaussian(&mut self, block: &Block) -> Option<()> {
        let context = self.model_context();
        let row = Law::of_row(context, block).filter(|_| block.covariates.is_empty())?;
        let law @ Standard::InverseGaussian { mean, shape } = row.as_standard()? else { return None };
        let (sample, x) = (&block.sample, row.variable.expr());
        let (size, sums) = (&sample.size, [sample.sum(&x), sample.sum(&x.recip())]);
        self.atoms(block).iter().all(|atom| sums.contains(atom)).then_some(())?;
        self.require_size(size, 2)?;
        let centre =
            self.add_standard(sample.mean(&x), Standard::InverseGaussian { mean: mean.clone(), shape: shape * size });
        let meaning = sample.sum(&(x.recip() - sample.mean(&x).recip()));
        let spread = self.add_standard(meaning, Standard::Gamma { shape: (size - 1) / 2, rate: shape / 2 });
        let [total, reciprocals] = sums;
        self.replace(&[(total, size * &centre), (reciprocals, &spread + size / &centre)]);
        self.cancel_beside(std::slice::from_ref(&spread));
        let reason = "Each {}. As in a normal sample, the mean is independent of a spread with a χ² law.";
        self.state_laws(text!(reason, Form::row(law.statement(context, &x))), &[centre, spread]);
        Some(())
    }
}
