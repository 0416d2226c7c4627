//! Small finite models, in which a statistic's law comes from a list of every sample.

use super::rank::are_independent;
use super::sampler::{Grain, Sampler, decimal, rows_needed};
use super::witness::{column, set_values, values_of};
use super::wording::{Finding, parameters};
use crate::derivation::{Body, Form, Step, Table, Text};
use crate::expr::{Expr, Role};
use crate::numeric::evaluate::Point;
use crate::probability::family::{Span, partition};
use crate::probability::model::Model;
use crate::text;

const MOST_LISTED: usize = 5000;
/// The most samples whose probabilities are added up as formulas.
const MOST_WEIGHED: usize = 256;
const MOST_VALUES: usize = 12;

/// Every sample of a small model that has finitely many. A block whose size is free gets `rows` rows, if that is given.
pub fn every_sample(model: &Model, rows: Option<usize>) -> Option<Vec<Point>> {
    let is_plain = |block: &crate::probability::model::Block| {
        block.covariates.is_empty()
            && block.censoring.is_none()
            && block.constraints.is_empty()
            && block.moving_support().is_empty()
    };
    (model.constants.is_empty() && model.blocks.iter().all(is_plain)).then_some(())?;
    let mut columns = Vec::new();
    for block in &model.blocks {
        let [variable] = block.variables.as_slice() else { return None };
        let size = block.sample.size.as_i64().or(rows.map(|rows| rows as i64))?;
        columns.push((&variable.symbol, variable.domain.members()?, u32::try_from(size).ok()?));
    }
    let mut samples = vec![Sampler::new(&model.context).point(1, Grain::Round(4))?];
    for (symbol, members, size) in columns {
        let count =
            members.len().checked_pow(size).filter(|count| count.saturating_mul(samples.len()) <= MOST_LISTED)?;
        let with_rows = |sample: &Point, index: usize| {
            let digit = |row: u32| sample.value(&members[index / members.len().pow(size - 1 - row) % members.len()]);
            let mut sample = sample.clone();
            set_values(&mut sample, symbol, &(0..size).map(digit).collect::<Vec<_>>());
            sample
        };
        samples = samples.iter().flat_map(|sample| (0..count).map(|index| with_rows(sample, index))).collect();
    }
    Some(samples)
}

/// Each value of a statistic, with its probability.
pub struct ListedLaw(Vec<(Vec<f64>, Expr)>);

impl ListedLaw {
    pub fn of(model: &Model, statistic: &[Expr]) -> Option<Self> {
        let uses_all = |e: &Expr| e.has_aggregate() || e.symbols().iter().any(|symbol| symbol.role() == Role::Size);
        let named = statistic.iter().map(rows_needed).max().filter(|_| !statistic.iter().any(uses_all));
        let samples =
            every_sample(model, named.map(|rows| rows.max(1))).filter(|samples| samples.len() <= MOST_WEIGHED)?;
        let mut law: Vec<(Vec<f64>, Expr)> = Vec::new();
        for sample in &samples {
            let (values, chance) = (values_of(statistic)(sample), probability(model, sample)?);
            values.iter().all(|value| value.is_finite()).then_some(())?;
            match law.iter_mut().find(|(own, _)| own.iter().zip(&values).all(|(a, b)| super::pivot::is_close(*a, *b))) {
                Some((_, total)) => *total = &*total + chance,
                None => law.push((values, chance)),
            }
        }
        (law.len() <= MOST_VALUES).then_some(())?;
        law.iter_mut().for_each(|(_, chance)| *chance = model.context.simplify(chance));
        law.retain(|(_, chance)| !chance.is_zero());
        law.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        Some(Self(law))
    }

    fn table(&self, name: &Text) -> Step {
        let row = |(values, chance): &(Vec<f64>, Expr)| {
            vec![Form::tuple(values.iter().copied().map(decimal)).into(), chance.into()]
        };
        let table = Table { header: vec![name.clone(), "probability".into()], rows: self.0.iter().map(row).collect() };
        Step::new("List every sample, and add up the probabilities of each value.", Body::Table(table))
    }

    /// Complete exactly when the probabilities are linearly independent functions of the parameters.
    pub fn completeness(&self, model: &Model, name: &Text) -> Option<Finding> {
        // They add up to 1, so the last may give way to a constant.
        let chances: Vec<Expr> = self.0.split_last()?.1.iter().map(|(_, chance)| chance.clone()).collect();
        let is_complete = are_independent(model, &chances);
        let cells = partition(&model.context, &model.parameters, &[]);
        let are_dependent =
            || Span::of(&model.context, &chances, &Expr::has_parameter, &cells).basis.len() < chances.len();
        let sentence = match is_complete {
            true => "As functions of {} these are linearly independent, so only the zero function of {} has mean 0.",
            false => are_dependent().then_some(
                "As functions of {} these are linearly dependent. The coefficients are a function of {} with mean 0, which rules out completeness.",
            )?,
        };
        Some(Finding::new(is_complete, vec![self.table(name), Step::say(text!(sentence, parameters(model), name))]))
    }

    /// The table, if no probability in it depends on the parameters.
    pub fn if_fixed(&self, name: &Text) -> Option<Step> {
        self.0.iter().all(|(_, chance)| !chance.has_parameter()).then(|| self.table(name))
    }
}

fn probability(model: &Model, sample: &Point) -> Option<Expr> {
    let mut chance = Expr::one();
    for (block, variable) in model.blocks.iter().map(|block| (block, &block.variables[0])) {
        let members = variable.domain.members()?;
        for value in column(sample, &variable.symbol) {
            let member = members.iter().find(|member| sample.value(member) == value)?;
            chance = chance * block.density.substitute(&variable.symbol, member);
        }
    }
    Some(chance)
}
