//! The means of functions of one row that the entries of the information share.

use crate::derivation::{Body, Form, Step};
use crate::expr::{Aggregate, Expr, Function, Relation, Role, Symbol};
use crate::inference::Problem;
use crate::probability::expectation::{bare_expectation, by_score};
use crate::probability::integration::Worked;
use crate::probability::model::{Block, Measure};
use crate::probability::sampling::append_new;
use crate::text;

/// The mean of a function of one row, and the symbol that stands for it meanwhile.
pub(super) struct Moment {
    block: u8,
    of: Expr,
    pub symbol: Symbol,
    /// With no steps if E[score] = 0 gave it.
    pub worked: Worked,
    pub is_shown: bool,
}

pub(super) struct Moments<'a> {
    pub problem: &'a Problem,
    pub moments: Vec<Moment>,
    /// For the search for each one's closed form.
    pub effort: usize,
}

impl Moments<'_> {
    pub fn used(&self, linear: &Expr) -> impl Iterator<Item = &Moment> {
        self.moments.iter().filter(|moment| linear.contains(&moment.symbol.expr()))
    }

    pub fn value(&self, linear: &Expr) -> Expr {
        self.used(linear)
            .fold(linear.clone(), |value, moment| value.replace(&moment.symbol.expr(), &moment.worked.value))
    }

    /// The expression with a symbol for the mean of each function of one row, if it is linear in them.
    pub fn with_moments(&mut self, e: &Expr) -> Option<Expr> {
        let (random, fixed) = e.split_factors(Expr::has_data);
        let mean = match random.as_aggregate() {
            _ if random.is_one() => random.clone(),
            _ if random.is_sum() && !self.is_one_integral(&random) => {
                random.terms().iter().map(|term| self.with_moments(term)).sum::<Option<Expr>>()?
            }
            Some((kind @ (Aggregate::Sum | Aggregate::Mean), sample, body)) => {
                sample.aggregate(kind, &self.with_moments(body)?)
            }
            _ if random.any(&|part| part.has_aggregate() && part.as_aggregate().is_some() && part.has_data()) => {
                return None;
            }
            _ => {
                let holds = |block: &&Block| block.variables.iter().any(|variable| random.has(&variable.symbol));
                let blocks: Vec<&Block> = self.problem.model.blocks.iter().filter(holds).collect();
                let [block] = blocks[..] else { return None };
                self.moment(block, &random)?
            }
        };
        Some(mean * fixed)
    }

    /// Whether a sum of functions of one row is better integrated whole than term by term.
    fn is_one_integral(&self, sum: &Expr) -> bool {
        let model = &self.problem.model;
        let Some(block) = sum.free_block().map(|number| &model.blocks[usize::from(number)]) else { return false };
        let is_curved =
            |term: &Expr| block.variables.iter().any(|variable| term.derivative(&variable.symbol).has_data());
        block.measure == Measure::Continuous
            && !sum.has_aggregate()
            && sum.terms().iter().filter(|term| is_curved(term)).count() > 1
            && !model.split(block).is_exponential()
    }

    pub fn moment(&mut self, block: &Block, of: &Expr) -> Option<Expr> {
        let (model, number) = (&self.problem.model, block.sample.block);
        if !self.moments.iter().any(|moment| moment.block == number && moment.of == *of) {
            // The chance of one value is read straight from the mass function.
            let is_chance = of.as_call(Function::Ind).is_some();
            let by_score = (!is_chance).then(|| by_score(model, block, of)).flatten().map(|value| Worked {
                value,
                steps: Vec::new(),
                conditions: Vec::new(),
            });
            let worked = by_score
                .or_else(|| model.context.budget().within(self.effort, || bare_expectation(model, block, of)))?;
            // A mean that depends on the row's covariates must stay inside the sum.
            let role = if worked.value.has_row_of(number) { Role::Covariate { block: number } } else { Role::Dummy };
            let symbol = Symbol::new(&format!("#{}", self.moments.len()), role);
            self.moments.push(Moment { block: number, of: of.clone(), symbol, worked, is_shown: false });
        }
        let moment = self.moments.iter().find(|moment| moment.block == number && moment.of == *of)?;
        Some(moment.symbol.expr())
    }

    /// The means that need no working, each kind in one step, and then the working of the others.
    pub fn steps(&self) -> Vec<Step> {
        let mut shown: Vec<&Moment> = self.moments.iter().filter(|moment| moment.is_shown).collect();
        let by_score: Vec<&Moment> = shown.extract_if(.., |moment| moment.worked.steps.is_empty()).collect();
        let mut chances: Vec<&Moment> = shown
            .extract_if(.., |moment| {
                moment.event().and_then(Expr::as_relation).is_some_and(|test| test.1 == Relation::Equal)
            })
            .collect();
        chances.sort_by_key(|moment| &moment.of);
        let is_read_off = |moment: &Moment| matches!(&moment.worked.steps[..], [Step { body: Body::Chain(_, links), .. }] if links.len() == 1);
        let mut counts: Vec<&Moment> =
            shown.extract_if(.., |moment| moment.of.as_symbol().is_some() && is_read_off(moment)).collect();
        counts.sort_by_key(|moment| &moment.of);
        let of_counts = counts.first().map(|moment| moment.worked.steps[0].reason.clone()).unwrap_or_default();
        let from_score = match (&self.problem.model.parameters[..], &self.problem.likelihood().row_logs[..]) {
            ([parameter], [log]) if !by_score.is_empty() => {
                let score = Form::expectation(log.derivative(parameter));
                text!("The score of one observation has mean zero, {}. This gives", self.in_row(score.equals(0)))
            }
            _ => "The score has mean zero. Solving that for the means in it gives".into(),
        };
        let listed = [
            (from_score, by_score),
            ("The mean of an indicator is a probability:".into(), chances),
            (of_counts, counts),
        ];
        let line = |moment: &&Moment| self.in_row(moment.name().equals(&moment.worked.value));
        let listed = listed.into_iter().filter(|(_, moments)| !moments.is_empty());
        let mut steps: Vec<Step> =
            listed.map(|(reason, moments)| Step::lines(reason, moments.iter().map(line))).collect();
        append_new(&mut steps, shown.iter().flat_map(|moment| moment.worked.steps.iter().cloned().map(Step::detail)));
        steps
    }

    /// With an index, if the rows differ.
    fn in_row(&self, form: Form) -> Form {
        if self.problem.model.blocks.iter().all(|block| block.covariates.is_empty()) { form } else { Form::row(form) }
    }
}

impl Moment {
    fn event(&self) -> Option<&Expr> {
        self.of.as_call(Function::Ind)?.first()
    }

    pub fn name(&self) -> Form {
        self.event().map_or_else(|| Form::expectation(&self.of), Form::probability)
    }
}
