//! The random parts of a statistic, and rewrites that bring them into a few shapes.

use crate::algebra::Context;
use crate::expr::{Aggregate, Expr, Function, Head, Role, Sample, Symbol};
use crate::probability::model::{Block, Model};

/// The outermost aggregates of the data.
pub fn aggregates<'a>(values: impl IntoIterator<Item = &'a Expr>) -> Vec<Expr> {
    find_in(values, &|e| e.has_data() && e.as_aggregate().is_some())
}

pub fn find_in<'a>(values: impl IntoIterator<Item = &'a Expr>, test: &impl Fn(&Expr) -> bool) -> Vec<Expr> {
    let mut found: Vec<Expr> = values.into_iter().flat_map(|value| value.find_all(test)).collect();
    found.sort();
    found.dedup();
    found
}

/// The sample and the body of a sum of independent terms.
pub fn as_sum(e: &Expr) -> Option<(Sample, &Expr)> {
    let (aggregate, sample, body) = e.as_aggregate()?;
    (aggregate == Aggregate::Sum && !has_other_rows(body, sample.block)).then_some((sample, body))
}

/// Whether the body of an aggregate holds data beyond its own row.
fn has_other_rows(body: &Expr, block: u8) -> bool {
    let is_other = |symbol: &Symbol| symbol.row_of() != Some(block);
    body.any(&|e| e.has_data() && (e.as_aggregate().is_some() || e.as_symbol().is_some_and(is_other)))
}

/// The block and the row of a single observation. A block that is seen once has one row.
pub fn row_of_single(symbol: &Symbol) -> Option<(u8, u16)> {
    match symbol.role() {
        Role::Single { block, row } => Some((block, row)),
        Role::Datum { block } => Some((block, 1)),
        _ => None,
    }
}

/// The rows that are named one by one, in order.
pub fn single_rows<'a>(values: impl IntoIterator<Item = &'a Expr>) -> Vec<(u8, u16)> {
    let symbols = values.into_iter().flat_map(Expr::symbols);
    let mut rows: Vec<_> = symbols.filter_map(|symbol| row_of_single(&symbol)).collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// Each of the block's variables with its value in one row.
fn singles(block: &Block, row: u16) -> impl Iterator<Item = (&Symbol, Symbol)> {
    let variables = block.variables.iter().map(|variable| &variable.symbol).filter(|symbol| symbol.row_of().is_some());
    variables.map(move |symbol| (symbol, Symbol::new(symbol.name(), Role::Single { block: block.sample.block, row })))
}

/// A function of a row, at the given row.
pub fn at_row(block: &Block, function: &Expr, row: u16) -> Expr {
    function.substitute_all(&singles(block, row).map(|(own, single)| (own.clone(), single.expr())).collect::<Vec<_>>())
}

/// A function of the given row, as a function of any row.
pub fn from_row(block: &Block, value: &Expr, row: u16) -> Expr {
    value.substitute_all(&singles(block, row).map(|(own, single)| (single, own.expr())).collect::<Vec<_>>())
}

/// The block, if the value is a function of one unnamed row of it and of no other data.
pub fn one_row_block<'a>(model: &'a Model, value: &Expr) -> Option<&'a Block> {
    if value.any(&|e| e.has_data() && e.as_aggregate().is_some()) {
        return None;
    }
    let is_own = |block: &Block, symbol: &Symbol| block.variables.iter().any(|variable| variable.symbol == *symbol);
    let data: Vec<Symbol> = value.symbols().into_iter().filter(Symbol::is_data).collect();
    model.blocks.iter().find(|block| !data.is_empty() && data.iter().all(|symbol| is_own(block, symbol)))
}

/// Whether the value uses what was recorded of a censored sample, whose law the model does not give.
pub fn is_censored(model: &Model, value: &Expr) -> bool {
    let rows = single_rows([value]).into_iter().map(|row| row.0);
    let atoms = aggregates([value]);
    let mut blocks = atoms.iter().filter_map(|atom| Some(atom.as_aggregate()?.1.block)).chain(rows);
    blocks.any(|block| model.blocks[usize::from(block)].censoring.is_some())
}

/// An unnamed row beside other data is the first row.
pub fn with_rows_named(model: &Model, value: &Expr) -> Expr {
    model.blocks.iter().fold(value.clone(), |value, block| at_row(block, &value, 1))
}

/// Means and positive products as sums, and each sum whose body holds another opened into plain sums.
pub fn gathered(context: &Context, value: &Expr) -> Expr {
    as_sums(context, value, false)
}

/// As `gathered`, with every sum opened into sums of one term each.
pub fn opened(context: &Context, value: &Expr) -> Expr {
    as_sums(context, value, true)
}

fn as_sums(context: &Context, value: &Expr, opens_all: bool) -> Expr {
    value.rewrite(&|e| {
        if !e.has_data() || !e.has_aggregate() {
            return Some(e.clone());
        }
        let (aggregate, sample, body) = e.as_aggregate()?;
        let sum = |body: &Expr| {
            let plain = sample.sum(body);
            if opens_all || has_other_rows(body, sample.block) { context.expand(&plain) } else { plain }
        };
        Some(match aggregate {
            Aggregate::Sum => sum(body),
            Aggregate::Mean => sum(body) / &sample.size,
            Aggregate::Product if context.sign(body).is_positive() => sum(&context.log_of(body)).exp(),
            Aggregate::Product if is_almost_surely_positive(context, body) => sum(&body.log()).exp(),
            Aggregate::Median => middle(context, &sample, body).unwrap_or_else(|| e.clone()),
            _ => e.clone(),
        })
    })
}

/// A continuous variable whose support is closed at 0 is never 0.
fn is_almost_surely_positive(context: &Context, value: &Expr) -> bool {
    let is_continuous = value.as_symbol().is_some_and(|symbol| !context.facts().domain(symbol).is_discrete());
    is_continuous && context.sign(value).is_nonnegative()
}

/// The median as order statistics, where the size is known to be odd or even.
fn middle(context: &Context, sample: &Sample, body: &Expr) -> Option<Expr> {
    let half = |e: Expr| Some(context.expand(&(e / 2))).filter(|half| context.facts().is_whole(half));
    match half(&sample.size + 1) {
        Some(rank) => Some(sample.order(body, &rank)),
        None => half(sample.size.clone()).map(|rank| (sample.order(body, &rank) + sample.order(body, &(rank + 1))) / 2),
    }
}

/// The values with the named rows taken out of every aggregate, which then runs over the other rows alone.
pub fn peeled(model: &Model, values: &[Expr]) -> Option<Vec<Expr>> {
    let named = single_rows(values);
    let mut values = values.to_vec();
    if named.iter().any(|&(block, _)| !model.blocks[usize::from(block)].covariates.is_empty()) {
        return None;
    }
    for atom in aggregates(&values) {
        let (aggregate, sample, body) = atom.as_aggregate()?;
        if has_other_rows(body, sample.block) {
            return None;
        }
        let block = &model.blocks[usize::from(sample.block)];
        let rows = named.iter().filter(|row| row.0 == sample.block);
        let mut parts: Vec<Expr> = rows.map(|row| at_row(block, body, row.1)).collect();
        if parts.is_empty() {
            continue;
        }
        let rest = Sample { size: &sample.size - parts.len() as i64, ..sample };
        if !rest.size.is_zero() {
            parts.push(rest.aggregate(Some(aggregate).filter(|kind| *kind != Aggregate::Order)?, body));
        }
        let whole = match aggregate {
            Aggregate::Sum => Expr::add_all(parts),
            Aggregate::Product => Expr::mul_all(parts),
            Aggregate::Min => Expr::call(Function::Min, parts),
            Aggregate::Max => Expr::call(Function::Max, parts),
            _ => return None,
        };
        values = values.iter().map(|value| value.replace(&atom, &whole)).collect();
    }
    Some(values)
}

/// The coefficient of each atom, if the value is linear in them and no coefficient is random.
pub fn slopes(value: &Expr, atoms: &[Expr], is_random: &dyn Fn(&Expr) -> bool) -> Option<Vec<Expr>> {
    if atoms.contains(value) || !atoms.iter().any(|atom| value.contains(atom)) {
        return Some(atoms.iter().map(|atom| Expr::int((atom == value).into())).collect());
    }
    match value.head() {
        Head::Add => value.args().iter().try_fold(vec![Expr::zero(); atoms.len()], |total, term| {
            Some(total.iter().zip(slopes(term, atoms, is_random)?).map(|(a, b)| a + b).collect())
        }),
        Head::Mul => {
            let (inside, outside) = value.split_factors(is_random);
            (!outside.is_one()).then_some(())?;
            Some(slopes(&inside, atoms, is_random)?.iter().map(|slope| slope * &outside).collect())
        }
        _ => None,
    }
}

/// The weights of the one linear combination through which the atoms enter the values. The first weight is 1.
pub fn sole_combination(
    context: &Context,
    values: &[Expr],
    atoms: &[Expr],
    is_random: &dyn Fn(&Expr) -> bool,
) -> Option<Vec<Expr>> {
    if atoms.len() == 1 {
        return Some(vec![Expr::one()]);
    }
    let mut found = Vec::new();
    values.iter().for_each(|value| combinations(value, atoms, is_random, &mut found));
    let first = found.first().filter(|first| !context.is_zero(&first[0]))?;
    let weights: Vec<Expr> = first.iter().map(|slope| context.simplify(&(slope / &first[0]))).collect();
    let is_multiple = |other: &Vec<Expr>| {
        other.iter().zip(&weights).all(|(slope, weight)| context.are_equal(slope, &(weight * &other[0])))
    };
    found[1..].iter().all(is_multiple).then_some(weights)
}

fn combinations(value: &Expr, atoms: &[Expr], is_random: &dyn Fn(&Expr) -> bool, found: &mut Vec<Vec<Expr>>) {
    if let Some((left, _, right)) = value.as_relation() {
        return combinations(&(left - right), atoms, is_random, found);
    }
    let (linear, rest) = value.split_terms(|term| slopes(term, atoms, is_random).is_some());
    found.extend(slopes(&linear, atoms, is_random).filter(|slopes| !slopes.iter().all(Expr::is_zero)));
    for term in rest.terms() {
        term.args().iter().for_each(|arg| combinations(arg, atoms, is_random, found));
    }
}

/// The value with each atom replaced, all at once.
pub fn replaced(value: &Expr, pairs: &[(Expr, Expr)]) -> Expr {
    value.rewrite(&|e| pairs.iter().find(|pair| pair.0 == *e).map(|pair| pair.1.clone()))
}

/// The part of a value that is left when the atoms are 0.
pub fn without(value: &Expr, atoms: &[Expr]) -> Expr {
    value.rewrite(&|e| atoms.contains(e).then(Expr::zero))
}

/// The total over the sample of a value that may depend on the row's covariates.
pub fn total_over(context: &Context, sample: &Sample, value: &Expr) -> Expr {
    context.simplify(&sample.sum_of_terms(value))
}

/// Whether the value depends on the data through the statistics alone, as far as solving each for one of its sums shows.
pub fn is_function_of(context: &Context, value: &Expr, statistics: &[Expr]) -> bool {
    let mut values: Vec<Expr> = statistics.iter().chain([value]).map(|e| opened(context, e)).collect();
    for index in 0..statistics.len() {
        let (statistic, stand_in) = (values[index].clone(), Symbol::dummy(&format!("#{index}")).expr());
        let atoms = find_in([&statistic], &|e| e.has_data() && (e.as_aggregate().is_some() || e.as_symbol().is_some()));
        let solved = atoms.iter().rev().find_map(|atom| {
            let slope = slopes(&statistic, std::slice::from_ref(atom), &Expr::has_data)?.pop()?;
            Some((atom.clone(), (&stand_in - statistic.replace(atom, &Expr::zero())) / slope))
        });
        let (part, by) = solved.unwrap_or((statistic, stand_in));
        let outside_aggregates =
            |e: &Expr| if *e == part { Some(by.clone()) } else { e.as_aggregate().map(|_| e.clone()) };
        values = values.iter().map(|value| value.rewrite(&outside_aggregates)).collect();
    }
    values.last().is_some_and(|value| !value.has_data() || !context.simplify(value).has_data())
}
