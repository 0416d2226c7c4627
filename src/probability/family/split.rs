//! Splitting the log-likelihood of one row.

use super::cells::{Cell, partition};
use super::plain::{plain_members, shortened, tabulated};
use super::span::Span;
use super::{Split, Term};
use crate::algebra::Context;
use crate::expr::{Expr, Function, Head, Symbol};
use crate::probability::model::{Block, Measure};

/// Whether it differs from one row to the next.
pub fn varies_by_row(e: &Expr) -> bool {
    e.has_data() || e.free_block().is_some()
}

impl Block {
    /// The variables, and the indicator of censoring after them.
    pub fn observed(&self) -> Vec<Symbol> {
        let variables = self.variables.iter().map(|variable| &variable.symbol);
        variables.chain(self.censoring.iter().map(|censoring| &censoring.indicator)).cloned().collect()
    }
}

impl Split {
    /// For one row of the block, censoring included.
    pub fn of(context: &Context, block: &Block) -> Self {
        let (row, observed) = (block.row_likelihood(), block.observed());
        let has_cases = row.any(&|e| matches!(e.head(), Head::Cases | Head::Call(Function::Ind)) && e.has_data());
        let cells = std::cell::LazyCell::new(|| partition(context, &observed, std::slice::from_ref(&row)));
        let by_cells = || Self::of_cells(context, &row, &cells);
        let mut split =
            has_cases.then(by_cells).flatten().unwrap_or_else(|| Self::of_log(context, &context.log_of(&row)));
        if !split.is_exponential() && !has_cases {
            split = by_cells().filter(Self::is_exponential).unwrap_or(split);
        }
        if !split.is_exponential() {
            let row = row.rewrite(&|e| as_cases(context, block, e));
            let cells = partition(context, &observed, std::slice::from_ref(&row));
            if let Some(in_pieces) =
                Self::of_cells(context, &row, &cells).filter(|split| !has_cases && split.is_exponential())
            {
                return in_pieces.reduced(context, &observed, true, &|| &cells);
            }
            let covariates: Vec<Symbol> = block.covariates.iter().map(|covariate| covariate.symbol.clone()).collect();
            let by_groups = Self::of_cells(context, &row, &partition(context, &covariates, &[]));
            split = by_groups.filter(Self::is_exponential).unwrap_or(split);
        }
        if !split.is_exponential() && block.moving_support().is_empty() {
            split = Self::of_few_hypotheses(context, &row).unwrap_or(split);
        }
        split.reduced(context, &observed, has_cases, &|| &cells)
    }

    /// With the fewest terms, and the plainest statistics.
    fn reduced<'a>(
        mut self,
        context: &Context,
        observed: &[Symbol],
        has_cases: bool,
        cells: &dyn Fn() -> &'a Vec<Cell>,
    ) -> Self {
        if self.terms.len() > 1 || has_cases {
            self.reduce_naturals(context);
        }
        self.peel_statistics(context);
        let is_plain = |term: &Term| !term.statistic.is_sum() && !has_cases && term.statistic.size() < 3;
        if self.terms.len() > 1 || !self.terms.iter().all(is_plain) {
            self.reduce_statistics(context, observed, cells());
        }
        if self.base.any(&|e| e.as_call(Function::Ind).is_some() && e.has_data()) {
            self.base = tabulated(&self.base, cells());
        }
        self
    }

    pub(super) fn empty() -> Self {
        Self { terms: Vec::new(), normaliser: Expr::zero(), base: Expr::zero(), rest: Expr::zero() }
    }

    fn of_log(context: &Context, log: &Expr) -> Self {
        let mut split = Self::empty();
        split.absorb(context, log, &Expr::one());
        split
    }

    /// A table, or a formula in pieces: each cell's own log, weighted by the cell's indicator.
    fn of_cells(context: &Context, row: &Expr, cells: &[Cell]) -> Option<Self> {
        if cells.len() < 2 {
            return None;
        }
        let (fixed, row) = row.split_factors(|factor| !factor.has_parameter() && context.sign(factor).is_positive());
        let mut split = Self { base: context.log_of(&fixed), ..Self::empty() };
        for cell in cells {
            let value = Some(cell.restrict(&row)).filter(|value| !value.is_zero() && !value.is_fault())?;
            split.absorb(context, &context.log_of(&value), &cell.condition.indicator());
        }
        Some(split)
    }

    /// Where the parameters take a few values only, the log-likelihood ratios are the statistics.
    fn of_few_hypotheses(context: &Context, row: &Expr) -> Option<Self> {
        let cells = parameter_cells(context);
        let logs: Vec<Expr> = cells.iter().map(|cell| context.log_of(&cell.restrict(row))).collect();
        if logs.iter().any(|log| log.has_parameter() || log.is_fault() || log.is_infinite()) {
            return None;
        }
        let mut split = Self { base: logs[0].clone(), ..Self::empty() };
        for (cell, log) in cells.iter().zip(&logs).skip(1) {
            split.add_term(cell.condition.indicator(), log - &logs[0]);
        }
        Some(split)
    }

    /// Files each term of `weight` times the log under the part that it belongs to.
    fn absorb(&mut self, context: &Context, log: &Expr, weight: &Expr) {
        let mut mixed = Vec::new();
        self.absorb_terms(log, weight, &mut mixed);
        if mixed.is_empty() {
            return;
        }
        if self.absorb_opened(context, &Expr::add_all(mixed.clone()), weight) {
            return;
        }
        // What does not split is kept as it was written.
        let is_alone = mixed.len() == 1;
        mixed.retain(|term| is_alone || !self.absorb_opened(context, term, weight));
        self.rest = &self.rest + Expr::add_all(mixed) * weight;
    }

    /// Multiplies out what mixes data and parameters, and files it if all of it then splits.
    fn absorb_opened(&mut self, context: &Context, mixed: &Expr, weight: &Expr) -> bool {
        let (mut opened, mut rest) = (self.clone(), Vec::new());
        for (coefficient, kernel) in context.separate(&mixed.rewrite(&angle_sum), &varies_by_row) {
            // Multiplied together, e^μ and e^(−x) would be one factor again.
            match kernel.has_data() && !kernel.has_parameter() && coefficient.has_parameter() {
                true => opened.absorb_terms(&coefficient, &(kernel * weight), &mut rest),
                false => opened.absorb_terms(&(coefficient * kernel), weight, &mut rest),
            }
        }
        if rest.is_empty() {
            *self = opened;
        }
        rest.is_empty()
    }

    fn absorb_terms(&mut self, log: &Expr, weight: &Expr, mixed: &mut Vec<Expr>) {
        for term in log.terms().iter().filter(|term| !term.is_zero()) {
            let (natural, statistic) = term.split_factors(Expr::has_parameter);
            if natural.is_one() {
                self.base = &self.base + term * weight;
            } else if !term.has_data() && weight.is_one() {
                self.normaliser = &self.normaliser + term;
            } else if !varies_by_row(&natural) {
                self.add_term(natural, statistic * weight);
            } else if let (sum, others) = natural.split_factors(varies_by_row)
                && sum.is_sum()
            {
                self.absorb_terms(&sum.distribute(&(others * statistic)), weight, mixed);
            } else {
                mixed.push(term.clone());
            }
        }
    }

    pub(super) fn add_term(&mut self, natural: Expr, statistic: Expr) {
        match self.terms.iter_mut().find(|term| term.natural == natural) {
            Some(term) => term.statistic = &term.statistic + statistic,
            None => self.terms.push(Term { natural, statistic }),
        }
    }

    /// Removes linear dependence among the η.
    pub(super) fn reduce_naturals(&mut self, context: &Context) {
        for term in &mut self.terms {
            let (natural, constant) = term.natural.split_factors(Expr::has_parameter);
            *term = Term { natural, statistic: &term.statistic * constant };
        }
        self.terms.sort_by_key(|term| term.natural.size());
        let (naturals, statistics) = self.take_terms();
        let span = Span::of(context, &naturals, &Expr::has_parameter, &parameter_cells(context));
        let (statistics, left_over) = span.collect(&statistics);
        self.base = &self.base + left_over;
        let term = |(&at, statistic): (&usize, Expr)| Term { natural: naturals[at].clone(), statistic };
        self.terms = span.basis.iter().zip(statistics).map(term).collect();
    }

    fn take_terms(&mut self) -> (Vec<Expr>, Vec<Expr>) {
        std::mem::take(&mut self.terms).into_iter().map(|term| (term.natural, term.statistic)).unzip()
    }

    /// Moves each statistic's constant factor into η, and its constant terms into A.
    pub(super) fn peel_statistics(&mut self, context: &Context) {
        for Term { natural, statistic } in std::mem::take(&mut self.terms) {
            let (scale, core, shift) = peeled(context, &statistic);
            self.normaliser = &self.normaliser + shift.distribute(&natural);
            if !core.is_zero() {
                match self.terms.iter_mut().find(|term| term.statistic == core) {
                    Some(term) => term.natural = &term.natural + natural * scale,
                    None => self.terms.push(Term { natural: natural * scale, statistic: core }),
                }
            }
        }
    }

    /// Removes linear dependence among the T, and takes the plainest functions that span the same space.
    fn reduce_statistics(&mut self, context: &Context, observed: &[Symbol], cells: &[Cell]) {
        self.terms.sort_by_key(|term| term.statistic.size());
        let (naturals, statistics) = self.take_terms();
        let mut functions = plain_members(context, &statistics, observed, cells);
        let plain = functions.len();
        functions.extend(statistics);
        let span = Span::of(context, &functions, &varies_by_row, cells);
        let multipliers: Vec<Expr> = std::iter::repeat_n(Expr::zero(), plain).chain(naturals).collect();
        let (naturals, left_over) = span.collect(&multipliers);
        self.normaliser = &self.normaliser + left_over;
        let term = |(&at, natural): (&usize, Expr)| Term { natural, statistic: shortened(context, &functions[at]) };
        self.terms = span.basis.iter().zip(naturals).map(term).filter(|term| !term.natural.is_zero()).collect();
    }
}

/// A sign, a modulus or the greater of two values as cases, where the data alone decide which case holds.
fn as_cases(context: &Context, block: &Block, e: &Expr) -> Option<Expr> {
    // Positive powers are compared by their logs, in which the parameters part from the data.
    let gap = |a: &Expr, b: &Expr| {
        let is_power = |e: &Expr| e.any(&|part| part.exponent().has_parameter()) && context.sign(e).is_positive();
        if is_power(a) && is_power(b) { context.log_of(a) - context.log_of(b) } else { a - b }
    };
    let (gap, above, below) = match (e.head(), e.args()) {
        (Head::Call(Function::Sign), [inner]) => (inner.clone(), Expr::one(), Expr::int(-1)),
        (Head::Call(Function::Abs), [inner]) => (inner.clone(), inner.clone(), -inner),
        (Head::Call(Function::Max), [a, b]) => (gap(a, b), a.clone(), b.clone()),
        (Head::Call(Function::Min), [a, b]) => (gap(a, b), b.clone(), a.clone()),
        _ => return None,
    };
    let (deciding, scale) = context.factor(&gap).split_factors(Expr::has_data);
    let sign = Some(context.sign(&scale)).filter(|_| deciding.has_data() && !deciding.has_parameter())?;
    let deciding = if sign.is_positive() { deciding } else { sign.is_negative().then(|| -deciding)? };
    let is_tie_possible = block.measure == Measure::Discrete && e.as_call(Function::Sign).is_some();
    let tie = is_tie_possible.then(|| (Expr::zero(), deciding.equals(0)));
    Some(Expr::cases(tie.into_iter().chain([(above, deciding.above(0)), (below, Expr::boolean(true))])))
}

/// cos(x − μ) as cos x cos μ + sin x sin μ.
fn angle_sum(e: &Expr) -> Option<Expr> {
    let (Head::Call(function @ (Function::Sin | Function::Cos)), [angle]) = (e.head(), e.args()) else { return None };
    let (sum, multiple) = angle.split_factors(Expr::is_sum);
    let (moving, fixed) = sum.distribute(&multiple).split_terms(Expr::has_parameter);
    let [a, b] = [&moving, &fixed].map(|part| (part.apply(Function::Sin), part.apply(Function::Cos)));
    let opened = if *function == Function::Sin { a.0 * b.1 + a.1 * b.0 } else { a.1 * b.1 - a.0 * b.0 };
    (varies_by_row(&fixed) && !varies_by_row(&moving)).then_some(opened)
}

fn parameter_cells(context: &Context) -> Vec<Cell> {
    let parameters: Vec<Symbol> = context.facts().symbols().into_iter().filter(Symbol::is_parameter).collect();
    partition(context, &parameters, &[])
}

/// The value as scale·core + shift, where the core has the data.
pub fn peeled(context: &Context, value: &Expr) -> (Expr, Expr, Expr) {
    let (core, scale) = value.split_factors(varies_by_row);
    if !core.has_data() {
        return (Expr::one(), Expr::zero(), value.clone());
    }
    let has_bracket = core.terms().iter().any(|term| term.factors().iter().any(Expr::is_sum) && *term != core);
    let opened = has_bracket.then(|| context.expand(&core)).filter(|opened| opened.size() < core.size());
    if let Some(opened) = opened {
        return peeled(context, &(opened * scale));
    }
    if !core.is_sum() {
        return (scale, core, Expr::zero());
    }
    let (core, shift) = core.split_terms(Expr::has_data);
    let shift = shift.distribute(&scale);
    if !core.is_sum() {
        let (inner_scale, core, inner_shift) = peeled(context, &core);
        return (inner_scale * &scale, core, shift + inner_shift * scale);
    }
    let content = common_factor(&core);
    (scale * &content, core.distribute(&content.recip()), shift)
}

/// The constant factor that the terms share, negative if most of them are.
fn common_factor(sum: &Expr) -> Expr {
    let terms = sum.terms();
    let numbers = terms.iter().map(|term| term.coefficient_and_factors().0.abs());
    let number = numbers.reduce(|a, b| a.gcd(&b)).map_or_else(Expr::one, Expr::number);
    let is_shared = |factor: &Expr| {
        factor.has_symbol() && !varies_by_row(factor) && terms.iter().all(|term| term.factors().contains(factor))
    };
    let is_negative = 2 * terms.iter().filter(|term| term.looks_negative()).count() > terms.len();
    terms[0].split_factors(is_shared).0 * number * if is_negative { -1 } else { 1 }
}
