//! Splitting the log-likelihood of one row.

use super::cells::{Cell, partition};
use super::span::Span;
use super::{Split, Term};
use crate::algebra::Context;
use crate::expr::{Expr, Function, Head, Symbol};
use crate::probability::model::Block;
use std::cmp::Reverse;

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
        let by_cells = || (cells.len() > 1).then(|| Self::of_cells(context, &row, &cells)).flatten();
        let mut split =
            has_cases.then(by_cells).flatten().unwrap_or_else(|| Self::of_log(context, &context.log_of(&row)));
        if !split.is_exponential() && !has_cases {
            split = by_cells().filter(Self::is_exponential).unwrap_or(split);
        }
        if !split.is_exponential() && block.moving_support().is_empty() {
            split = Self::of_few_hypotheses(context, &row).unwrap_or(split);
        }
        if split.terms.len() > 1 || has_cases {
            split.reduce_naturals(context);
        }
        split.peel_statistics(context);
        let is_plain = |term: &Term| !term.statistic.is_sum() && !has_cases && term.statistic.size() < 3;
        if split.terms.len() > 1 || !split.terms.iter().all(is_plain) {
            split.reduce_statistics(context, &observed, &cells);
        }
        split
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
        let (mut split, mut bases) = (Self::empty(), Vec::new());
        for cell in cells {
            let value = cell.restrict(row);
            if value.is_zero() || value.is_fault() {
                return None;
            }
            split.absorb(context, &context.log_of(&value), &cell.condition.indicator());
            bases.push(std::mem::replace(&mut split.base, Expr::zero()));
        }
        let constants = bases.iter().filter(|base| !base.has_data() && bases.iter().all(|other| !other.has_data()));
        let frequency = |base: &&Expr| (bases.iter().filter(|other| other == base).count(), Reverse(base.size()));
        let usual = constants.max_by_key(frequency).cloned().unwrap_or_else(Expr::zero);
        let weighted = cells.iter().zip(&bases).map(|(cell, base)| (base - &usual).distribute(&cell.condition.indicator()));
        split.base = weighted.sum::<Expr>() + usual;
        if let Some(last) = cells.last() {
            // One formula for H reads better than one for each cell.
            let general = context.log_of(&last.restrict(row)).split_terms(|term| !term.has_parameter()).0;
            let agrees = |cell: &Cell| (cell.restrict(&general) - cell.restrict(&split.base)).is_zero();
            if cells.iter().all(agrees) {
                split.base = general;
            }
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
        let mixed = Expr::add_all(mixed).rewrite(&angle_sum);
        let pairs = context.separate(&mixed, &varies_by_row);
        let mut rest = Vec::new();
        if pairs.is_empty() && !context.is_zero(&mixed) {
            rest.push(mixed);
        }
        for (coefficient, kernel) in pairs {
            // Multiplied together, e^μ and e^(−x) would be one factor again.
            match kernel.has_data() && !kernel.has_parameter() && coefficient.has_parameter() {
                true => self.absorb_terms(&coefficient, &(kernel * weight), &mut rest),
                false => self.absorb_terms(&(coefficient * kernel), weight, &mut rest),
            }
        }
        self.rest = &self.rest + Expr::add_all(rest) * weight;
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
        let term = |(&at, natural): (&usize, Expr)| Term { natural, statistic: as_one_log(&functions[at]) };
        self.terms = span.basis.iter().zip(naturals).map(term).filter(|term| !term.natural.is_zero()).collect();
    }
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

/// Those of the variables, the statistics' own terms and the cells' counts that lie in the span of the statistics.
fn plain_members(context: &Context, statistics: &[Expr], observed: &[Symbol], cells: &[Cell]) -> Vec<Expr> {
    let has_indicator = |e: &Expr| e.any(&|e| e.as_call(Function::Ind).is_some());
    let is_compound = |e: &Expr| e.factors().iter().any(Expr::is_sum) || has_indicator(e);
    let is_piecewise = statistics.iter().any(has_indicator);
    let is_curved_on_few = cells.len() == 2 && statistics.iter().any(|statistic| statistic.as_symbol().is_none());
    if !(statistics.iter().any(is_compound) || is_curved_on_few) {
        return Vec::new();
    }
    let mut candidates: Vec<Expr> = observed.iter().map(Symbol::expr).collect();
    if is_piecewise {
        let counts = cells.iter().map(|cell| cell.condition.indicator());
        // Where the counts span everything, they are plainer than a variable.
        let at = if statistics.len() + 1 >= cells.len() && cells.len() > 2 { 0 } else { candidates.len() };
        let is_table = statistics.iter().all(|s| cells.iter().all(|cell| !cell.restrict(s).has_data()));
        let rank = || Span::of(context, statistics, &varies_by_row, cells).basis.len();
        let at = if at == 0 && is_table && rank() + 1 == cells.len() { 0 } else { candidates.len() };
        candidates.splice(at..at, counts);
        candidates.extend(observed.iter().flat_map(|symbol| [symbol.expr().abs(), symbol.expr().pow(2)]));
    }
    for statistic in statistics.iter().filter(|statistic| is_compound(statistic)) {
        let opened = if statistic.is_sum() { statistic.clone() } else { context.expand(statistic) };
        for term in opened.terms().iter().filter(|term| term.has_data()) {
            let core = term.split_factors(varies_by_row).0;
            candidates.extend([core.split_factors(|factor| !has_indicator(factor)).0, core]);
        }
    }
    let mut functions = statistics.to_vec();
    let mut positions = Vec::new();
    for candidate in candidates.into_iter().filter(Expr::has_data) {
        let at = functions.iter().position(|function| *function == candidate).unwrap_or(functions.len());
        if at == functions.len() {
            functions.push(candidate);
        }
        if !positions.contains(&at) {
            positions.push(at);
        }
    }
    let span = Span::of(context, &functions, &varies_by_row, cells);
    let own = span.basis.iter().take_while(|&&at| at < statistics.len()).count();
    let is_member = |&at: &usize| span.combinations[at].weights[own..].iter().all(Expr::is_zero);
    positions.into_iter().filter(is_member).map(|at| functions[at].clone()).collect()
}

/// log x + log(2 − x) as log(x(2 − x)).
fn as_one_log(statistic: &Expr) -> Expr {
    let power = |term: &Expr| match term.coefficient_and_factors() {
        (multiple, [log]) if multiple.is_integer() => Some(log.as_call(Function::Log)?[0].pow(multiple)),
        _ => None,
    };
    let product = statistic.terms().iter().map(power).product::<Option<Expr>>();
    product.filter(|_| statistic.is_sum()).map_or_else(|| statistic.clone(), |product| product.log())
}
