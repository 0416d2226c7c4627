//! Linear and quadratic sums of a normal sample, as orthogonal projections and a residual sum of squares.

use super::Reduction;
use crate::algebra::Context;
use crate::expr::{Expr, Sample};
use crate::probability::model::Block;
use crate::probability::sampling::law::Standard;
use crate::probability::sampling::statistic::{as_sum, total_over};

/// Formulas for the projections grow with the factorial of their number.
const MOST_DIRECTIONS: usize = 4;

/// A function Z of each row that is normal, with variance `scale / weight`. Only the weight varies with the row.
struct NormalRows {
    sample: Sample,
    value: Expr,
    mean: Expr,
    scale: Expr,
    weight: Expr,
}

/// The coefficient Σ direction · Z / norm, where the directions are orthogonal.
struct Projection {
    direction: Expr,
    norm: Expr,
    variable: Expr,
}

impl NormalRows {
    fn inner_product(&self, context: &Context, a: &Expr, b: &Expr) -> Expr {
        total_over(context, &self.sample, &(a * b / &self.weight))
    }
}

impl Reduction<'_> {
    pub(super) fn reduce_normal(&mut self, block: &Block) -> Option<()> {
        let context = self.model_context();
        let atoms = self.atoms(block);
        let rows = self.normal_rows(block, &atoms)?;
        let (mut linear, mut squares) = (Vec::new(), Vec::new());
        for atom in &atoms {
            match as_sum(atom)?.1.split_factors(Expr::has_data) {
                (random, direction) if random == rows.value => linear.push((atom, direction)),
                (random, weight) if random == rows.value.pow(2) && weight == rows.weight => squares.push(atom),
                _ => return None,
            }
        }
        let mut directions: Vec<Expr> = linear.iter().map(|(_, direction)| direction.clone()).collect();
        if !squares.is_empty() && !rows.mean.is_zero() {
            // The residual is central only if the mean lies in the span of the directions.
            let varies = |e: &Expr| e.has_row_of(block.sample.block);
            directions.extend(context.separate(&(&rows.mean * &rows.weight), &varies).into_iter().map(|pair| pair.1));
        }
        directions.sort_by_key(Expr::size);

        let distinct: std::collections::BTreeSet<&Expr> = directions.iter().collect();
        if distinct.len() > MOST_DIRECTIONS || directions.iter().any(Expr::has_parameter) {
            return None;
        }
        let projections = self.add_projections(block, &rows, &directions);
        let in_projections = |direction: &Expr| -> Expr {
            projections
                .iter()
                .map(|each| rows.inner_product(context, direction, &each.direction) * &each.variable)
                .sum()
        };
        let mut pairs: Vec<_> =
            linear.iter().map(|(atom, direction)| ((*atom).clone(), in_projections(direction))).collect();
        let mut variables: Vec<Expr> = projections.iter().map(|each| each.variable.clone()).collect();
        let count = projections.len() as i64;
        if let Some(&square) = squares.first() {
            self.require_size(&rows.sample.size, count + 1)?;
            let explained: Expr = projections.iter().map(|each| &each.norm * each.variable.pow(2)).sum();
            let meaning = self.sum_in_data(block, as_sum(square)?.1) - self.in_data(&explained);
            let law = Standard::Gamma { shape: (&rows.sample.size - count) / 2, rate: (&rows.scale * 2).recip() };
            let residual = self.add_standard(context.simplify(&meaning), law);
            pairs.push((square.clone(), &residual + explained));
            self.replace(&pairs);
            self.cancel_beside(std::slice::from_ref(&residual));
            variables.push(residual);
        } else {
            self.require_size(&rows.sample.size, count)?;
            self.replace(&pairs);
        }
        self.cancel_beside(&variables[..projections.len()]);
        let reason = match block.covariates.is_empty() {
            true => {
                "In a normal sample the mean is independent of the sum of squares about it, which loses one degree of freedom."
            }
            false => {
                "Orthogonal projections of a normal sample are independent of each other and of the residual sum of squares, which loses a degree of freedom to each."
            }
        };
        self.state_laws(reason, &variables);
        Some(())
    }

    fn normal_rows(&self, block: &Block, atoms: &[Expr]) -> Option<NormalRows> {
        let (sample, body) = as_sum(atoms.first()?)?;
        let random = body.split_factors(Expr::has_data).0;
        let value = if random.exponent().as_i64() == Some(2) { random.base().clone() } else { random };
        let Standard::Normal { mean, variance } = self.law_of_term(block, &value)?.standard else { return None };
        let (varying, scale) = variance.split_factors(|factor| factor.has_row_of(sample.block));
        Some(NormalRows { sample, value, mean, scale, weight: varying.recip() })
    }

    /// Gram–Schmidt, with a normal variable for each direction that is new.
    fn add_projections(&mut self, block: &Block, rows: &NormalRows, directions: &[Expr]) -> Vec<Projection> {
        let context = self.model_context();
        let mut projections: Vec<Projection> = Vec::new();
        for raw in directions {
            let along =
                |each: &Projection| rows.inner_product(context, raw, &each.direction) / &each.norm * &each.direction;
            let direction = context.simplify(&(raw - projections.iter().map(along).sum::<Expr>()));
            if context.is_zero(&direction) {
                continue;
            }
            let norm = rows.inner_product(context, &direction, &direction);
            let meaning = context.simplify(&(self.sum_in_data(block, &(&direction * &rows.value)) / &norm));
            let mean = total_over(context, &rows.sample, &(&direction * &rows.mean)) / &norm;
            let variable = self.add_standard(meaning, Standard::Normal { mean, variance: &rows.scale / &norm });
            projections.push(Projection { direction, norm, variable });
        }
        projections
    }
}
