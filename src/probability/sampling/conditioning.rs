//! Conditional means given a sum, from the laws of its two independent parts, and given the extremes.

use super::law::Law;
use super::statistic::{self, aggregates, as_sum, at_row, replaced, single_rows, slopes};
use super::working::join_same_reason;
use super::{Distribution, Named, Reduction, Worked, append_new, fresh_in, proviso, strongest};
use crate::algebra::Context;
use crate::derivation::{Form, Step, Text};
use crate::expr::{Aggregate, Bound, Domain, Expr, Function, Relation, Role, Sample, Symbol};
use crate::probability::integration;
use crate::probability::model::{Block, Model, Variable};
use crate::text;

/// E[statistic | given].
pub fn conditional_form(statistic: &Named, given: &[Expr]) -> Form {
    Form::expectation(Form::Given(Box::new(statistic.shown.clone()), Box::new(Form::one_or(given, Form::List))))
}

/// Given the least or the greatest value or both, the other observations are a sample from the law cut off there.
pub fn given_extremes(model: &Model, statistic: &Named, extremes: &[Expr]) -> Option<Worked> {
    let context = &model.context;
    let block = &model.blocks[usize::from(extremes.first()?.as_aggregate()?.1.block)];
    let law = Law::of_row(context, block).filter(|law| !law.domain.is_discrete() && block.covariates.is_empty())?;
    let (mut facts, mut domain, mut ends) = (context.facts().clone(), law.domain.clone(), Vec::new());
    for (aggregate, name) in [(Aggregate::Min, "#least"), (Aggregate::Max, "#greatest")] {
        let extreme = block.sample.aggregate(aggregate, &law.variable.expr());
        if extremes.contains(&extreme) {
            let end = Symbol::new(name, Role::Parameter);
            facts.declare(&end, Domain::interval(Bound::open(domain.from()), Bound::open(domain.to())));
            *(if aggregate == Aggregate::Min { &mut domain.lower } else { &mut domain.upper }) = Bound::open(&end);
            ends.push((extreme, end.expr()));
        }
    }
    (ends.len() == extremes.len()).then_some(())?;
    facts.declare(&law.variable, domain.clone());
    let cut_context = Context::new(facts, context.budget());
    let mass = integration::total(&cut_context, &law.density, &law.variable, &domain)?.value;
    let density = cut_context.simplify(&(&law.density / mass));
    let rest = Sample { size: &block.sample.size - ends.len() as i64, ..block.sample.clone() };
    let mut blocks = model.blocks.clone();
    let variables = vec![Variable { symbol: law.variable.clone(), domain }];
    blocks[usize::from(rest.block)] =
        Block { sample: rest.clone(), variables, written: (&density).into(), density, ..block.clone() };
    let mut parameters = model.parameters.clone();
    parameters.extend(ends.iter().filter_map(|end| end.1.as_symbol().cloned()));
    let cut = Model::new(blocks, parameters, model.constants.clone(), model.space.clone(), cut_context);

    let mut least_size = ends.len() as i64;
    let mut value = replaced(&statistic::opened(context, &statistic::with_rows_named(model, &statistic.value)), &ends);
    for atom in
        aggregates([&value]).iter().filter(|atom| atom.as_aggregate().is_some_and(|found| found.1 == block.sample))
    {
        let (aggregate, _, body) = atom.as_aggregate()?;
        let by = match aggregate {
            // The other extreme lies among the rest.
            Aggregate::Min | Aggregate::Max if *body == law.variable.expr() && single_rows([&value]).is_empty() => {
                least_size += 1;
                rest.aggregate(aggregate, body)
            }
            _ => {
                rest.sum(as_sum(atom)?.1) + ends.iter().map(|end| body.substitute(&law.variable, &end.1)).sum::<Expr>()
            }
        };
        value = value.replace(atom, &by);
    }
    let found = super::expectation(&cut, &averaged_over_rows(block, &value, &ends))?;
    let back: Vec<_> = ends.iter().map(|(extreme, end)| (end.clone(), extreme.clone())).collect();
    let two_cases = || {
        let [(_, end)] = ends.as_slice() else { return None };
        let [(_, row)] = single_rows([&value])[..] else { return None };
        let inside = super::expectation(&cut, Some(&value).filter(|value| !value.has_aggregate())?)?.value;
        let cases =
            [(Expr::one(), value.replace(&at_row(block, &law.variable.expr(), row), end)), (rest.size.clone(), inside)];
        let weighted = |(count, mean): (Expr, Expr)| {
            Form::Times(vec![(count / &block.sample.size).into(), replaced(&mean, &back).into()])
        };
        Some(Form::Sum(cases.map(weighted).into()))
    };
    let middle = two_cases();
    let value = replaced(&cut.context.simplify(&found.value), &back);
    let conditions = found.conditions.iter().map(|condition| replaced(condition, &back));
    let conditions = strongest(context, conditions.chain([block.sample.size.at_least(least_size)]));
    let reason = text!(
        "Given {}, each observation is equally likely to be the one at an end, and the other {} are a sample from the law cut off there.",
        Text::listing(extremes.iter().map(Form::random)),
        rest.size
    );
    let lines = middle.into_iter().chain([Form::from(&value)]).map(Form::random);
    let step = lines.fold(Step::show(reason, conditional_form(statistic, extremes)), Step::equals);
    super::is_closed(&value).then(|| Worked { value, steps: vec![step], conditions })
}

/// The mean of the value over which of the named rows, if any, lie at the ends.
fn averaged_over_rows(block: &Block, value: &Expr, ends: &[(Expr, Expr)]) -> Expr {
    fn average(value: &Expr, rows: &[Expr], ends: &[(Expr, Expr)], size: &Expr) -> Expr {
        let Some(((_, end), others)) = ends.split_first() else { return value.clone() };
        let at_end = rows.iter().map(|row| {
            let left: Vec<Expr> = rows.iter().filter(|other| *other != row).cloned().collect();
            average(&value.replace(row, end), &left, others, &(size - 1))
        });
        at_end.sum::<Expr>() / size + (size - rows.len() as i64) / size * average(value, rows, others, &(size - 1))
    }
    let rows = single_rows([value]).into_iter().filter(|row| row.0 == block.sample.block);
    let rows: Vec<Expr> = rows.map(|row| at_row(block, &block.variables[0].symbol.expr(), row.1)).collect();
    average(value, &rows, ends, &block.sample.size)
}

/// Given a value that is linear in sums and single observations.
pub fn given_sum(model: &Model, statistic: &Named, given: &Expr) -> Option<Worked> {
    let context = &model.context;
    let shown = || conditional_form(statistic, std::slice::from_ref(given));
    let value = statistic::gathered(context, &statistic::with_rows_named(model, &statistic.value));
    let Some((sample, term)) = as_sum(given) else {
        return by_equal_shares(model, shown(), &value, given)
            .or_else(|| from_two_parts(model, shown(), &value, given));
    };
    let block = &model.blocks[usize::from(sample.block)];
    let sums = aggregates([&value]);
    let first_row = |atom: &Expr| {
        as_sum(atom)
            .filter(|found| found.0 == sample)
            .map(|found| (atom.clone(), &sample.size * at_row(block, found.1, 1)))
    };
    let is_exchangeable = block.covariates.is_empty() && slopes(&value, &sums, &Expr::has_data).is_some();
    let value = match sums.iter().map(first_row).collect::<Option<Vec<_>>>().filter(|_| is_exchangeable) {
        Some(pairs) => context.simplify(&replaced(&value, &pairs)),
        None => value,
    };
    let terms: Vec<Expr> = single_rows([&value]).iter().map(|row| at_row(block, term, row.1)).collect();
    let shared = Shares { block, term, terms: &terms, count: &sample.size, given };
    match is_exchangeable && shared.is_linear(&value) {
        true => shared.mean(model, shown(), &value),
        false => from_two_parts(model, shown(), &value, given),
    }
}

/// Given X₁ + X₂, or another sum of one function of named rows.
fn by_equal_shares(model: &Model, shown: Form, value: &Expr, given: &Expr) -> Option<Worked> {
    let rows = single_rows([given]);
    let block = Some(&model.blocks[usize::from(rows.first()?.0)]).filter(|block| block.covariates.is_empty())?;
    let term = rows.iter().fold(given.terms()[0].clone(), |term, row| statistic::from_row(block, &term, row.1));
    let terms: Vec<Expr> = rows.iter().map(|row| at_row(block, &term, row.1)).collect();
    (rows.iter().all(|row| row.0 == block.sample.block)
        && Expr::add_all(terms.clone()) == *given
        && !given.has_aggregate())
    .then_some(())?;
    Shares { block, term: &term, terms: &terms, count: &Expr::int(rows.len() as i64), given }.mean(model, shown, value)
}

/// `given` is a sum of `count` copies of `term`, among them `terms`.
struct Shares<'a> {
    block: &'a Block,
    term: &'a Expr,
    terms: &'a [Expr],
    count: &'a Expr,
    given: &'a Expr,
}

impl Shares<'_> {
    fn with_each(&self, value: &Expr, by: &Expr) -> Expr {
        replaced(value, &self.terms.iter().map(|term| (term.clone(), by.clone())).collect::<Vec<_>>())
    }

    fn is_linear(&self, value: &Expr) -> bool {
        slopes(value, self.terms, &Expr::has_data).is_some() && !self.with_each(value, &Expr::zero()).has_data()
    }

    fn mean(&self, model: &Model, shown: Form, value: &Expr) -> Option<Worked> {
        self.is_linear(value).then_some(())?;
        let conditions =
            super::row_mean(model, self.block, self.term).filter(|mean| super::is_closed(&mean.value))?.conditions;
        let value = model.context.simplify(&self.with_each(value, &(self.given / self.count)));
        let reason = "Given {}, its {} terms have the same law, and their means add up to it.";
        let step = Step::show(text!(reason, Form::random(self.given), self.count), shown).equals(Form::random(&value));
        Some(Worked { steps: vec![step.provided(proviso(&conditions))], value, conditions })
    }
}

fn from_two_parts(model: &Model, shown: Form, statistic: &Expr, given: &Expr) -> Option<Worked> {
    let reduction = Reduction::of(model, &[statistic.clone(), given.clone()]).filter(Reduction::are_independent)?;
    let [first, second] = reduction.parts.as_slice() else { return None };
    let (kept, solved) = if reduction.values[0].has(&first.law.variable) { (first, second) } else { (second, first) };
    let total = Distribution::of(model, &given.into())?;
    let whole = total.law?.renamed(&fresh_in(&reduction.context(), "s", &[]));
    let outer = model
        .context
        .assuming(&Expr::and(reduction.conditions.clone()))
        .declaring(&whole.variable, whole.domain.clone());
    let inner = outer.declaring(&kept.law.variable, kept.law.domain.clone());
    let [offset, slope] = inner.coefficients(&reduction.values[1], &solved.variable())?.try_into().ok()?;
    if solved.law.domain.listed.is_some()
        || solved.law.domain.whole != whole.domain.whole
        || whole.domain.whole && !slope.abs().is_one()
    {
        return None;
    }
    let remainder = inner.simplify(&((whole.variable.expr() - offset) / &slope));
    let function = reduction.values[0].substitute(&solved.law.variable, &remainder);
    let density = &kept.law.density * solved.law.density_at(&remainder) / (&whole.density * slope.abs());
    let is_possible = solved.law.domain.between_ends(&remainder);
    let point =
        function.as_call(Function::Ind).and_then(|event| event[0].as_relation()).filter(|(left, relation, right)| {
            **left == kept.variable()
                && *relation == Relation::Equal
                && whole.domain.whole
                && !right.has(&whole.variable)
        });
    let (value, conditions) = match point {
        Some((_, _, at)) => {
            let event = Expr::and([kept.law.domain.contains(at), is_possible.substitute(&kept.law.variable, at)]);
            (
                Expr::cases([(
                    outer.simplify(&density.substitute(&kept.law.variable, at)),
                    Expr::and(strongest(&outer, [event])),
                )]),
                vec![],
            )
        }
        None => {
            let range = inner.solve_condition(&is_possible, &kept.law.variable)?;
            let inside = outer.declaring(&kept.law.variable, range.clone());
            let found =
                integration::total(&inside, &(function * inside.simplify(&density)), &kept.law.variable, &range)?;
            (outer.simplify(&found.value), found.conditions)
        }
    };
    if value.is_fault() || conditions.iter().any(|condition| condition.has(&whole.variable)) {
        return None;
    }
    let mut steps = reduction.steps.clone();
    append_new(&mut steps, total.steps);
    join_same_reason(&mut steps);
    let (word, name) = if whole.domain.whole { ("pmf", "p") } else { ("density", "f") };
    let reason = text!(
        "{} and {} are independent. So given {}, the {} of {} at {} is their joint {} over that of the total.",
        Form::random(&kept.meaning),
        Form::random(&solved.meaning),
        Form::random(given).equals(&whole.variable),
        word,
        Form::random(&kept.meaning),
        kept.variable(),
        word
    );
    let argument = Form::Given(Box::new(kept.variable().into()), Box::new((&whole.variable).into()));
    let ratio = Form::Times(vec![(&kept.law.density).into(), solved.law.density_at(&remainder).into()])
        .divided_by(&whole.density * slope.abs());
    let possible = inner.assuming(&is_possible);
    let mut step =
        Step::show(reason, Form::label(name).at([argument])).equals(ratio).equals(possible.simplify(&density));
    step.check(possible.points()).ok()?;
    steps.push(step);
    let (value, conditions) = (
        value.substitute(&whole.variable, given),
        strongest(&model.context, [conditions, reduction.conditions].concat()),
    );
    steps.push(
        Step::show("Take the mean under this law.", shown).equals(Form::random(&value)).provided(proviso(&conditions)),
    );
    Some(Worked { value, steps, conditions })
}
