//! A statistic rewritten in a few random variables whose laws are known.

mod extremes;
mod integrate;
mod inverse_gaussian;
mod merge;
mod normal;
mod sums;

use super::law::{Law, Scaled, Standard};
use super::statistic::{self, aggregates, as_sum, at_row, replaced, slopes};
use super::{fresh_in, with_sizes_that_divide};
use crate::algebra::Context;
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Symbol};
use crate::probability::model::{Block, Model};
use rustc_hash::FxHashSet;

/// Later variables are numbered, which saves a search for a free name.
const MOST_LETTERS: usize = 12;
/// In a longer value, a proof that the rest cancels is much cheaper than a search for the simplest form.
const LONG_VALUE: usize = 200;

/// One of the variables. Its law is conditional on the earlier variables where it holds them.
#[derive(Clone, Debug)]
pub struct Part {
    /// What the variable is, in the data.
    pub meaning: Expr,
    pub law: Law,
}

#[derive(Clone)]
pub struct Reduction<'a> {
    model: &'a Model,
    /// The statistics, in the parts' variables.
    pub values: Vec<Expr>,
    pub parts: Vec<Part>,
    pub steps: Vec<Step>,
    /// The least sample sizes for which the laws hold.
    pub conditions: Vec<Expr>,
    /// The statistics as they were given, and every variable that has been used, so that no name is used twice.
    used: Vec<Expr>,
}

impl Part {
    pub fn variable(&self) -> Expr {
        self.law.variable.expr()
    }
}

impl<'a> Reduction<'a> {
    pub fn of(model: &'a Model, statistics: &[Expr]) -> Option<Self> {
        let context = &model.context;
        if statistics.iter().any(|statistic| statistic::is_censored(model, statistic)) {
            return None;
        }
        let used = statistics.to_vec();
        let mut reduction =
            Self { model, values: statistics.to_vec(), parts: vec![], steps: vec![], conditions: vec![], used };
        let apart = |block: &Block, values: &[Expr]| match block.variables.len() {
            1 => vec![block.clone()],
            _ => super::margins(model, block, values).unwrap_or_else(|| vec![block.clone()]),
        };
        if let Some(block) = statistic::one_row_block(model, &Expr::add_all(statistics.iter().map(Expr::abs))) {
            for margin in apart(block, statistics) {
                reduction.add_observation(&margin, &margin.variables.first()?.symbol.expr())?;
            }
            reduction.merge_sums();
            return Some(reduction);
        }
        let named: Vec<Expr> =
            statistics.iter().map(|e| statistic::gathered(context, &statistic::with_rows_named(model, e))).collect();
        reduction.values = statistic::peeled(model, &named)?;
        let blocks: Vec<Block> = model.blocks.iter().flat_map(|block| apart(block, &named)).collect();
        for (index, row) in statistic::single_rows(&named) {
            for block in blocks.iter().filter(|block| block.sample.block == index) {
                reduction.add_observation(block, &at_row(block, &block.variables.first()?.symbol.expr(), row))?;
            }
        }
        for block in &blocks {
            reduction.reduce_block(block)?;
        }
        if reduction.values.iter().any(Expr::has_data) {
            return None;
        }
        if model.blocks.iter().any(|block| !block.covariates.is_empty()) {
            let statistics: Vec<&Expr> = statistics.iter().collect();
            reduction.conditions = with_sizes_that_divide(context, reduction.conditions, &statistics);
        }
        reduction.drop_unused();
        reduction.merge_sums();
        Some(reduction)
    }

    /// A value in one variable whose law was found in another way.
    pub fn to_one_part(model: &'a Model, part: Part, value: Expr, steps: Vec<Step>, conditions: Vec<Expr>) -> Self {
        Self { model, used: vec![part.variable()], values: vec![value], parts: vec![part], steps, conditions }
    }

    fn model_context(&self) -> &'a Context {
        &self.model.context
    }

    /// The model's assumptions, with the conditions and each part's domain.
    pub fn context(&self) -> Context {
        let mut facts = self.model_context().facts().clone();
        self.conditions.iter().for_each(|condition| facts.assume(condition));
        self.parts.iter().for_each(|part| facts.declare(&part.law.variable, part.law.domain.clone()));
        Context::new(facts, self.model_context().budget())
    }

    pub fn is_random(&self, e: &Expr) -> bool {
        e.has_data() || self.parts.iter().any(|part| e.has(&part.law.variable))
    }

    pub fn are_independent(&self) -> bool {
        let variables: FxHashSet<&Symbol> = self.parts.iter().map(|part| &part.law.variable).collect();
        self.parts.iter().all(|part| !part.law.arguments().any(|symbol| variables.contains(&symbol)))
    }

    /// A value in the parts' variables, written in the data again.
    pub fn in_data(&self, value: &Expr) -> Expr {
        value.substitute_all(
            &self.parts.iter().map(|part| (part.law.variable.clone(), part.meaning.clone())).collect::<Vec<_>>(),
        )
    }

    fn reduce_block(&mut self, block: &Block) -> Option<()> {
        // Simplifying beside an earlier block may have centred this one's sums again.
        self.values = self.values.iter().map(|value| statistic::gathered(self.model_context(), value)).collect();
        let is_sum = |atom: &Expr| as_sum(atom).is_some();
        let atoms = self.atoms(block);
        match (atoms.iter().any(is_sum), atoms.iter().all(is_sum)) {
            (false, true) => Some(()),
            (true, true) => self.reduce_sums(block),
            (false, false) => self.reduce_extremes(block),
            (true, false) => self.reduce_spacings(block),
        }
    }

    /// The block's aggregates that are still in the values.
    fn atoms(&self, block: &Block) -> Vec<Expr> {
        let uses_block = |body: &Expr| block.variables.iter().any(|variable| body.has(&variable.symbol));
        let is_own = |atom: &Expr| {
            atom.as_aggregate().is_some_and(|(_, sample, body)| sample.block == block.sample.block && uses_block(body))
        };
        aggregates(&self.values).into_iter().filter(is_own).collect()
    }

    fn add_observation(&mut self, block: &Block, observation: &Expr) -> Option<()> {
        let law = Law::of_row(self.model_context(), block)?.renamed(&self.fresh());
        self.replace(&[(observation.clone(), law.variable.expr())]);
        self.parts.push(Part { meaning: observation.clone(), law });
        Some(())
    }

    fn fresh(&mut self) -> Symbol {
        let preferred = if self.used.len() < MOST_LETTERS { "t".into() } else { format!("t{}", self.used.len()) };
        let symbol = fresh_in(self.model_context(), &preferred, &self.used);
        self.used.push(symbol.expr());
        symbol
    }

    fn add_standard(&mut self, meaning: Expr, standard: Standard) -> Expr {
        let law = Law::standard(self.model_context(), standard, &self.fresh());
        let variable = law.variable.expr();
        self.parts.push(Part { meaning, law });
        variable
    }

    /// Adds the standard variable behind a quantity, and gives the quantity in terms of it.
    fn add_scaled(&mut self, quantity: &Expr, law: &Scaled) -> Expr {
        let meaning = law.standardised(self.model_context(), quantity);
        law.value(&self.add_standard(meaning, law.standard.clone()))
    }

    fn replace(&mut self, pairs: &[(Expr, Expr)]) {
        self.values = self.values.iter().map(|value| replaced(value, pairs)).collect();
    }

    /// Simplifies each largest part of the values that is linear in these variables, so that the others cancel.
    fn cancel_beside(&mut self, variables: &[Expr]) {
        let context = self.context();
        let simplest = |e: &Expr, slopes: Vec<Expr>| {
            let known = self.model_context();
            match e.size() > LONG_VALUE && known.is_zero(&statistic::without(e, variables)) {
                true => slopes.iter().zip(variables).map(|(slope, variable)| known.simplify(slope) * variable).sum(),
                false => context.simplify(e),
            }
        };
        let tidy = |e: &Expr| match variables.iter().any(|variable| e.contains(variable)) {
            true => slopes(e, variables, &|e| self.is_random(e)).map(|slopes| simplest(e, slopes)),
            false => Some(e.clone()),
        };
        self.values = self.values.iter().map(|value| value.rewrite(&tidy)).collect();
    }

    fn drop_unused(&mut self) {
        let mut needed: FxHashSet<Symbol> = self.values.iter().flat_map(Expr::symbols).collect();
        for part in self.parts.iter().rev() {
            if needed.contains(&part.law.variable) {
                needed.extend(part.law.arguments());
            }
        }
        self.parts.retain(|part| needed.contains(&part.law.variable));
    }

    fn require_size(&mut self, size: &Expr, least: i64) -> Option<()> {
        let (offset, size) = self.model_context().expand(size).split_terms(|term| term.as_number().is_some());
        let condition = size.at_least(Expr::int(least) - offset);
        match self.model_context().decide(&condition) {
            Some(holds) => return holds.then_some(()),
            None => self.conditions.push(condition),
        }
        Some(())
    }

    /// States the laws of those among the variables that the values hold.
    fn state_laws(&mut self, reason: impl Into<Text>, variables: &[Expr]) {
        let is_stated = |part: &&Part| {
            variables.contains(&part.variable()) && self.values.iter().any(|value| value.has(&part.law.variable))
        };
        let statement = |part: &Part| Some(part.law.as_standard()?.statement(self.model_context(), &part.meaning));
        let lines: Vec<Form> = self.parts.iter().filter(is_stated).filter_map(statement).collect();
        if !lines.is_empty() {
            self.steps.push(Step::lines(reason, lines));
            super::working::join_same_reason(&mut self.steps);
        }
    }

    /// A sum over the rows that are not named, as the whole sum less those that are.
    fn sum_in_data(&self, block: &Block, body: &Expr) -> Expr {
        let meanings: Vec<Expr> = self.parts.iter().map(|part| part.meaning.clone()).collect();
        let named = statistic::single_rows(&meanings).into_iter().filter(|row| row.0 == block.sample.block);
        block.sample.sum(body) - named.map(|row| at_row(block, body, row.1)).sum::<Expr>()
    }
}
