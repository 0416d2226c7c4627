//! Exact values of statistics, from typed rows or from other statistics.

use super::data::Data;
use crate::algebra::Context;
use crate::expr::{Aggregate, Expr, Head, Symbol};
use std::cell::RefCell;

/// The given summaries, solved for the plain sums and extremes in them.
pub struct Summaries<'a> {
    context: &'a Context,
    data: &'a Data,
    /// Each plain aggregate met so far, with the unknown that stands for it.
    atoms: RefCell<Vec<(Expr, Symbol)>>,
    solved: Vec<(Symbol, Expr)>,
}

impl<'a> Summaries<'a> {
    /// Fails with a statistic whose value contradicts the earlier ones.
    pub fn new(context: &'a Context, data: &'a Data) -> Result<Self, Expr> {
        let mut summaries = Self { context, data, atoms: RefCell::default(), solved: Vec::new() };
        let mut equations: Vec<(&Expr, Expr)> = data
            .summaries
            .iter()
            .map(|(statistic, value)| (statistic, summaries.in_unknowns(statistic) - value))
            .collect();
        equations.sort_by_key(|(_, equation)| equation.symbols().len());
        for (statistic, equation) in equations {
            let equation = summaries.reduced(&equation);
            if !equation.has_symbol() && super::data::number_of(&equation).abs() > 1e-12 {
                return Err(statistic.clone());
            }
            let solve = |unknown: &Symbol| match &context.solve(&equation, unknown)?[..] {
                [root] => Some((unknown.clone(), root.value.clone())),
                _ => None,
            };
            let solution = summaries
                .atoms
                .borrow()
                .iter()
                .map(|atom| &atom.1)
                .filter(|unknown| equation.has(unknown))
                .find_map(solve);
            summaries.solved.extend(solution);
        }
        Ok(summaries)
    }

    fn in_unknowns(&self, e: &Expr) -> Expr {
        let stand_in = |part: &Expr| {
            let Head::Over(_, block) = part.head() else { return None };
            if !self.data.is_summarised(*block) {
                return from_typed_rows(self.data, part).or_else(|| Some(Expr::undefined()));
            }
            let mut atoms = self.atoms.borrow_mut();
            let known = atoms.iter().position(|(atom, _)| atom == part).unwrap_or(atoms.len());
            if known == atoms.len() {
                atoms.push((part.clone(), Symbol::dummy(&format!("S{known}"))));
            }
            Some(atoms[known].1.expr())
        };
        let opened = if self.data.summaries.is_empty() { e.clone() } else { self.context.expand(e) };
        opened.rewrite(&stand_in).substitute_all(&self.data.scalars)
    }

    fn reduced(&self, e: &Expr) -> Expr {
        let solved = self.solved.iter().fold(e.clone(), |e, (unknown, value)| e.substitute(unknown, value));
        if solved.has_symbol() && !solved.is_fault() { self.context.expand(&solved) } else { solved }
    }

    /// `None` if what was given does not determine it exactly.
    pub fn value(&self, e: &Expr) -> Option<Expr> {
        Some(self.reduced(&self.in_unknowns(e))).filter(|value| !value.has_symbol() && !value.any(&Expr::is_fault))
    }
}

fn from_typed_rows(data: &Data, e: &Expr) -> Option<Expr> {
    /// Past this many, an exact form is of no use to a reader.
    const MOST_ROWS: usize = 500;
    let (aggregate, sample, body) = e.as_aggregate()?;
    let rows = data.sample(sample.block).filter(|rows| rows.rows().count() <= MOST_ROWS)?;
    let columns = rows.exact.as_ref()?;
    let inner = |part: &Expr| part.as_aggregate().map(|_| from_typed_rows(data, part).unwrap_or_else(Expr::undefined));
    let body = body.rewrite(&inner).substitute_all(&data.scalars);
    let row = |at: usize| {
        let cells: Vec<_> = rows.symbols.iter().cloned().zip(columns.iter().map(|column| column[at].clone())).collect();
        (body.substitute_all(&cells), rows.weights.as_ref().map_or(1, |weights| weights[at] as i64))
    };
    let mut values: Vec<(Expr, i64)> = (0..rows.rows().count()).map(row).collect();
    let size = rows.size() as i64;
    let sum = || values.iter().map(|(value, weight)| value * *weight).sum::<Expr>();
    let ranks = match aggregate {
        Aggregate::Sum => return Some(sum()),
        Aggregate::Mean => return Some(sum() / size),
        Aggregate::Product => return Some(values.iter().map(|(value, weight)| value.pow(*weight)).product()),
        Aggregate::Min => [1, 1],
        Aggregate::Max => [size, size],
        Aggregate::Median => [(size + 1) / 2, size / 2 + 1],
        Aggregate::Order => [e.args()[2].substitute_all(&data.scalars).as_i64()?; 2],
    };
    values.sort_by(|a, b| super::data::number_of(&a.0).total_cmp(&super::data::number_of(&b.0)));
    let at_rank = |rank: i64| {
        let mut passed = 0;
        values.iter().find_map(|(value, weight)| {
            passed += weight;
            (passed >= rank).then_some(value)
        })
    };
    Some((at_rank(ranks[0])? + at_rank(ranks[1])?) / 2)
}
