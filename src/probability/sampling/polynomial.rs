//! The mean of a polynomial in sums and single observations, times exponentials of sums, for any density.
//!
//! Cumulants of independent rows add, so those of the sums come from one row's moments. An exponential or a
//! product over the sample reweights each row, and leaves the rows independent.

use super::statistic::{self, as_sum, from_row, single_rows, total_over};
use super::{Named, Worked, checked, is_closed, strongest, times};
use crate::derivation::{Form, Step};
use crate::expr::{Aggregate, Expr, Head, Sample, Symbol};

use crate::probability::model::{Block, Model};
use std::collections::BTreeMap;

const MAX_DEGREE: i64 = 12;
const MOST_SHOWN: usize = 6;
const MOST_PAIRS: usize = 20_000;
const DIVERGENT: &str = "#divergent";

/// Each product of random factors, with its coefficient.
type Terms = BTreeMap<Expr, Expr>;
type Powers = Vec<u8>;

/// The factors of a term that belong to one block's unnamed rows.
struct SampleFactor {
    sample: Sample,
    bodies: Vec<Expr>,
    powers: Powers,
    weight: Expr,
}

/// The factors of a term, in independent groups.
#[derive(Default)]
struct Groups {
    singles: BTreeMap<(u8, u16), Expr>,
    samples: BTreeMap<u8, SampleFactor>,
}

struct Expansion<'a> {
    model: &'a Model,
    /// Each function of one row whose mean was needed, with that mean.
    row_means: Vec<(Expr, Expr)>,
    conditions: Vec<Expr>,
}

/// The mean with the single observations in `held` kept as they are.
pub fn mean_given(model: &Model, statistic: &Expr, held: &[Expr]) -> Option<Worked> {
    let context = &model.context;
    let is_whole_row = |single: &Expr| {
        let row = single.as_symbol().and_then(statistic::row_of_single);
        row.is_some_and(|(block, _)| model.blocks[usize::from(block)].variables.len() == 1)
    };
    held.iter().all(is_whole_row).then_some(())?;
    let value = statistic::gathered(context, &statistic::with_rows_named(model, statistic));
    let value = statistic::peeled(model, &[held, &[value]].concat())?.pop()?;
    let stand_ins =
        held.iter().enumerate().map(|(at, single)| (single.clone(), Symbol::dummy(&format!("#held{at}")).expr()));
    let (there, back): (Vec<_>, Vec<_>) =
        stand_ins.map(|(single, name)| ((single.clone(), name.clone()), (name, single))).unzip();
    let mut expansion = Expansion { model, row_means: Vec::new(), conditions: Vec::new() };
    let terms = multiply_out(model, &statistic::replaced(&value, &there))?;
    let means =
        terms.iter().map(|(product, coefficient)| Some(coefficient * expansion.mean_of(&Groups::of(model, product)?)?));
    let value = statistic::replaced(&means.sum::<Option<Expr>>()?, &back);
    let is_plain = |mean: &Expr| is_closed(mean) && !is_divergent(mean);
    (expansion.row_means.iter().all(|(_, mean)| is_plain(mean)) && !expansion.conditions.iter().any(Expr::has_data))
        .then_some(())?;
    let (value, conditions) = (context.simplify(&value), strongest(context, expansion.conditions));
    let reason = "The other observations are independent of what is given, so take the mean over them alone.";
    let step = Step::show(reason, super::conditional_form(&statistic.into(), held)).equals(Form::random(&value));
    Some(Worked { value, steps: vec![step.provided(super::proviso(&conditions))], conditions })
}

pub fn mean(model: &Model, statistic: &Named) -> Option<Worked> {
    let context = &model.context;
    let value = statistic::gathered(context, &statistic::with_rows_named(model, &statistic.value));
    let terms = multiply_out(model, &statistic::peeled(model, &[value])?.pop()?)?;
    let groups = terms.keys().map(|product| Groups::of(model, product)).collect::<Option<Vec<_>>>()?;
    let is_weighted = groups.iter().flat_map(|groups| groups.samples.values()).any(|factor| !factor.weight.is_one());
    let mut expansion = Expansion { model, row_means: Vec::new(), conditions: Vec::new() };
    let is_in_named_rows = !single_rows([&statistic.value]).is_empty() && statistic.value.has_aggregate();
    let shows_terms = (2..=MOST_SHOWN).contains(&terms.len()) && !is_in_named_rows;
    let tidy = |mean: Expr| if shows_terms || is_weighted { context.simplify(&mean) } else { mean };
    let means = groups.iter().map(|groups| expansion.mean_of(groups).map(tidy)).collect::<Option<Vec<_>>>()?;
    let mut value = context.simplify(&terms.values().zip(&means).map(|(coefficient, mean)| coefficient * mean).sum());
    if is_closed(&value) && !expansion.row_means.iter().all(|(_, mean)| is_closed(mean)) {
        // An integral that was multiplied by 0 may not converge.
        return None;
    }
    let shown_mean = |(of, mean): &(Expr, Expr)| {
        Form::expectation(of).equals(if is_divergent(mean) { Expr::infinity() } else { mean.clone() })
    };
    let mut steps = vec![Step::lines("For one observation:", expansion.row_means.iter().map(shown_mean))];
    let conditions = strongest(context, expansion.conditions);
    let start = |reason: &str| Step::show(reason, Form::expectation(&statistic.shown));
    if expansion.row_means.iter().any(|(_, mean)| is_divergent(mean)) {
        // Such moments may cancel on paper, as in E[X₁ − X₂] for a Cauchy law, and still leave no mean.
        (value.any(&is_divergent) && context.sign(&statistic.value).is_nonnegative()).then_some(())?;
        value = Expr::infinity();
        steps.push(start("This needs a moment that is infinite.").equals(&value).unasserted());
        return Some(Worked { value, steps, conditions });
    }
    let reason = match is_weighted {
        true => "The observations are independent, so the mean of a product over them is the product of their means.",
        false if terms.len() == 1 && !statistic.value.has_aggregate() => {
            "The observations are independent, so the mean of their product is the product of their means."
        }
        false => "Multiply out the sums, and use the independence of different observations.",
    };
    let last = if !shows_terms {
        start(reason)
    } else {
        let random = || terms.keys().zip(&means).filter(|(product, _)| product.has_data());
        let lines = random().filter(|(product, _)| product.has_aggregate() || single_rows([*product]).len() > 1);
        let lines: Vec<Form> = lines.map(|(product, mean)| Form::expectation(product).equals(mean)).collect();
        steps.extend((!lines.is_empty()).then(|| Step::lines(reason, lines)));
        let term = |((product, coefficient), mean): ((&Expr, &Expr), &Expr)| match product.has_data() {
            true => times(&context.simplify(coefficient), Form::expectation(product).meaning(mean)),
            false => coefficient.into(),
        };
        start("The mean is linear.").equals(Form::sum_of(terms.iter().zip(&means).rev().map(term)))
    };
    steps.push(checked(context, last.equals(&value), &conditions)?);
    Some(Worked { value, steps, conditions })
}

/// A moment that is infinite or undefined stands in the algebra as a symbol.
fn is_divergent(e: &Expr) -> bool {
    e.as_symbol().is_some_and(|symbol| symbol.name().starts_with(DIVERGENT))
}

fn multiply_out(model: &Model, e: &Expr) -> Option<Terms> {
    let is_one_row = !e.has_aggregate() && single_rows([e]).len() == 1;
    let product = |left: Terms, right: &Terms| {
        model.context.budget().spend(left.len() * right.len() * 4)?;
        Some(collect(left.iter().flat_map(|(a, x)| right.iter().map(move |(b, y)| (a * b, x * y)))))
    };
    let one = || Terms::from([(Expr::one(), Expr::one())]);
    match (e.head(), e.args()) {
        _ if !e.has_data() => Some(Terms::from([(Expr::one(), e.clone())])),
        (Head::Add, terms) => Some(collect(
            terms.iter().map(|term| multiply_out(model, term)).collect::<Option<Vec<_>>>()?.into_iter().flatten(),
        )),
        (Head::Mul, factors) => {
            factors.iter().try_fold(one(), |left, factor| product(left, &multiply_out(model, factor)?))
        }
        (Head::Pow, [base, exponent]) if !is_one_row && matches!(exponent.as_i64(), Some(2..=MAX_DEGREE)) => {
            let base = multiply_out(model, base)?;
            (0..exponent.as_i64()?).try_fold(one(), |left, _| product(left, &base))
        }
        _ => Some(Terms::from([(e.clone(), Expr::one())])),
    }
}

fn collect(terms: impl Iterator<Item = (Expr, Expr)>) -> Terms {
    let mut all = Terms::new();
    for (product, coefficient) in terms {
        let (product, outside) = product.split_factors(Expr::has_data);
        let entry = all.entry(product).or_insert_with(Expr::zero);
        *entry = &*entry + coefficient * outside;
    }
    all.retain(|_, coefficient| !coefficient.is_zero());
    all
}

impl Groups {
    fn of(model: &Model, product: &Expr) -> Option<Self> {
        let mut groups = Self::default();
        for factor in product.factors().iter().filter(|factor| factor.has_data()) {
            groups.add(model, factor)?;
        }
        Some(groups)
    }

    fn add(&mut self, model: &Model, factor: &Expr) -> Option<()> {
        let (base, exponent) = (factor.base(), factor.exponent());
        if let [row] = single_rows([factor])[..]
            && statistic::aggregates([factor]).is_empty()
        {
            self.reweight_single(row, factor);
        } else if !base.has_data() {
            for (term, coefficient) in multiply_out(model, &exponent)? {
                match (as_sum(&term), &single_rows([&term])[..]) {
                    (Some((sample, body)), _) => self.reweight_sample(sample, &base.pow(coefficient * body)),
                    (None, &[row]) if !term.has_aggregate() => self.reweight_single(row, &base.pow(coefficient * term)),
                    // A constant factor is carried by a row that no statistic names.
                    (None, []) if term.is_one() => self.reweight_single((0, 0), &base.pow(coefficient)),
                    _ => return None,
                }
            }
        } else {
            match base.as_aggregate()? {
                (Aggregate::Sum, sample, body) => {
                    let power = exponent.as_i64().filter(|power| (1..=MAX_DEGREE).contains(power))?;
                    let entry = self.sample(sample);
                    entry.bodies.push(body.clone());
                    entry.powers.push(power as u8);
                }
                (Aggregate::Product, sample, body) if exponent.as_i64().is_some() => {
                    self.reweight_sample(sample, &body.pow(exponent))
                }
                _ => return None,
            }
        }
        Some(())
    }

    fn sample(&mut self, sample: Sample) -> &mut SampleFactor {
        self.samples.entry(sample.block).or_insert(SampleFactor {
            sample,
            bodies: vec![],
            powers: vec![],
            weight: Expr::one(),
        })
    }

    fn reweight_sample(&mut self, sample: Sample, by: &Expr) {
        let entry = self.sample(sample);
        entry.weight = &entry.weight * by;
    }

    fn reweight_single(&mut self, row: (u8, u16), by: &Expr) {
        let entry = self.singles.entry(row).or_insert_with(Expr::one);
        *entry = &*entry * by;
    }
}

impl Expansion<'_> {
    fn mean_of(&mut self, groups: &Groups) -> Option<Expr> {
        let mut factors = Vec::new();
        for (&(block, row), function) in &groups.singles {
            let block = &self.model.blocks[usize::from(block)];
            factors.push(self.row_mean(block, &from_row(block, function, row))?);
        }
        for factor in groups.samples.values() {
            factors.push(self.sample_mean(factor)?);
        }
        Some(Expr::mul_all(factors))
    }

    fn row_mean(&mut self, block: &Block, function: &Expr) -> Option<Expr> {
        let (function, outside) = function.split_factors(Expr::has_data);
        if function.is_one() {
            return Some(outside);
        }
        if let Some(known) = self.row_means.iter().find(|known| known.0 == function) {
            return Some(&known.1 * outside);
        }
        let found = super::bare_row_mean(self.model, block, &function)?;
        self.conditions.extend(found.conditions);
        let is_finite = super::is_finite(&found.value);
        let mean =
            if is_finite { found.value } else { Symbol::dummy(&format!("{DIVERGENT}{}", self.row_means.len())).expr() };
        self.row_means.push((function, mean.clone()));
        Some(mean * outside)
    }

    fn sample_mean(&mut self, factor: &SampleFactor) -> Option<Expr> {
        let context = &self.model.context;
        let block = &self.model.blocks[usize::from(factor.sample.block)];
        // Each joint moment is a sum over all those below it.
        let pairs = |power: &u8| usize::from(power + 1) * usize::from(power + 2) / 2;
        let work = factor.powers.iter().map(pairs).fold(1, usize::saturating_mul);
        (work <= MOST_PAIRS).then_some(())?;
        context.budget().spend(work)?;
        let mass = self.row_mean(block, &factor.weight)?;
        // With no mass there is no reweighted law.
        (!mass.is_zero() || factor.powers.is_empty()).then_some(())?;
        let mut tables: [BTreeMap<Powers, Expr>; 4] = Default::default();
        let [row_moments, row_cumulants, cumulants, moments] = &mut tables;
        for powers in up_to(&factor.powers) {
            context.budget().spend(64)?;
            if powers.iter().all(|&power| power == 0) {
                row_moments.insert(powers.clone(), Expr::one());
                moments.insert(powers, Expr::one());
                continue;
            }
            let function: Expr =
                factor.bodies.iter().zip(&powers).map(|(body, &power)| body.pow(i64::from(power))).product();
            let moment = self.row_mean(block, &(function * &factor.weight))? / &mass;
            let row_cumulant = context.expand(&(&moment - lower_terms(&powers, row_cumulants, row_moments)));
            let cumulant = total_over(context, &factor.sample, &row_cumulant);
            moments.insert(powers.clone(), &cumulant + lower_terms(&powers, cumulants, moments));
            row_moments.insert(powers.clone(), moment);
            row_cumulants.insert(powers.clone(), row_cumulant);
            cumulants.insert(powers, cumulant);
        }
        Some(factor.sample.product(&mass) * &moments[&factor.powers])
    }
}

/// Every list of powers that is nowhere larger, each after all that lie below it.
fn up_to(top: &[u8]) -> Vec<Powers> {
    top.iter().fold(vec![vec![]], |lists: Vec<Powers>, &most| {
        lists.iter().flat_map(|list| (0..=most).map(move |power| [list.as_slice(), &[power]].concat())).collect()
    })
}

/// A joint moment less the cumulant of the same order: the sum over the ways to choose the first factor's companions.
fn lower_terms(powers: &[u8], cumulants: &BTreeMap<Powers, Expr>, moments: &BTreeMap<Powers, Expr>) -> Expr {
    let first = powers.iter().position(|&power| power > 0).unwrap_or(0);
    let mut others = powers.to_vec();
    others[first] -= 1;
    let binomial = |top: u8, chosen: u8| {
        (0..i64::from(chosen)).fold(1, |ways, index| ways * (i64::from(top) - index) / (index + 1))
    };
    let term = |mut chosen: Powers| {
        let ways: i64 = others.iter().zip(&chosen).map(|(&top, &chosen)| binomial(top, chosen)).product();
        let rest: Powers = others.iter().zip(&chosen).map(|(top, chosen)| top - chosen).collect();
        chosen[first] += 1;
        &cumulants[&chosen] * &moments[&rest] * ways
    };
    up_to(&others).into_iter().filter(|chosen| *chosen != others).map(term).sum()
}
