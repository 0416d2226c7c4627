//! The log-likelihood, compiled. Terms that split become statistics that are summed once; the rest run over the rows.

use super::chart::Charts;
use super::concavity::Concavity;
use super::statistics::Statistics;
use crate::algebra::Context;
use crate::expr::{Expr, Function, Head, Relation, Sample, Symbol};
use crate::inference::Problem;
use crate::inference::mle::Mle;
use crate::numeric::program::{Direction, Program};
use std::cell::OnceCell;
use std::rc::Rc;

/// A polynomial of up to this degree in one function of the row is reduced to its centred moments.
const HIGHEST_MOMENT: i64 = 4;

/// The work that a search for a closed form may take.
const CLOSED_FORM_EFFORT: usize = 300_000;

/// Programs whose outputs add up: one run once, and one for each block that still needs its rows.
pub struct Pass {
    pub once: Program,
    pub rows: Vec<(usize, Program)>,
}

pub struct Plan {
    pub statistics: Statistics,
    /// The terms of ℓ that are free of the parameters.
    pub constant: Program,
    /// The rest of ℓ, the size of its terms, and the count of conditions that fail.
    pub value: Pass,
    /// The same, then the gradient, then the lower triangle of the Hessian.
    pub derivatives: Pass,
    /// As `derivatives`, along one direction for each parameter. They follow the other inputs, one after the other.
    directional: OnceCell<Pass>,
    /// As `value` and `derivatives`, with kinks rounded off and a barrier at each wall, to the degree of a last input.
    softened: OnceCell<[Pass; 2]>,
    /// What `once` computes.
    pub reduced: Part,
    by_rows: Vec<(u8, Part)>,
    /// The parameters that are not discrete, each with its number.
    varied: Vec<(usize, Symbol)>,
    pub roughness: Roughness,
    pub concavity: Option<Concavity>,
    pub charts: Charts,
}

/// Terms of ℓ, and conditions without which L is 0.
pub struct Part {
    pub terms: Vec<Expr>,
    pub conditions: Vec<Expr>,
}

pub enum Roughness {
    Smooth,
    /// Kinks in one parameter, at places that a program gives for each row of a block.
    AtRows {
        parameter: usize,
        places: Vec<(usize, Program)>,
        may_jump: bool,
    },
    Anywhere,
}

impl Plan {
    /// For a block that `is_summarised`, as much as possible is reduced to statistics, at some cost in rounding.
    pub fn new(problem: &Problem, is_summarised: &dyn Fn(u8) -> bool) -> Self {
        let (model, likelihood) = (&problem.model, problem.likelihood());
        let context = Context::new(model.context.facts().without_moving_support(), model.context.budget());
        let mut statistics = Statistics::new(model);
        let (support, walls): (Vec<Expr>, Vec<Expr>) = (likelihood.support.iter().flat_map(Expr::conjuncts).cloned())
            .partition(|condition| !condition.any(&|part| part.as_aggregate().is_some() && part.has_parameter()));
        // A rate such as a + bt must be positive for the covariates of each row.
        let (space, space_by_rows): (Vec<Expr>, Vec<Expr>) = model
            .space
            .iter()
            .flat_map(Expr::conjuncts)
            .cloned()
            .partition(|condition| condition.free_block().is_none());
        let (mut once, mut constant, mut row_parts) = (Vec::new(), Vec::new(), Vec::new());
        for (block, row_log) in model.blocks.iter().zip(&likelihood.row_logs) {
            let (sample, mut rest) = (&block.sample, Vec::new());
            for term in open_terms(row_log, sample.block) {
                let separated = || separated_sum(&context, sample, &term).filter(|_| is_summarised(sample.block));
                match term.has_parameter() {
                    false => constant.push(sample.sum(&term)),
                    true => match reduced_sum(sample, &term).or_else(separated) {
                        Some(sums) => once.extend(sums),
                        None => rest.push(term),
                    },
                }
            }
            let is_walled = walls.iter().any(|wall| super::data::blocks_of(wall).contains(&sample.block));
            let mut conditions = if is_walled { block.moving_support() } else { Vec::new() };
            conditions.extend(space_by_rows.iter().filter(|condition| condition.has_row_of(sample.block)).cloned());
            if !rest.is_empty() || !conditions.is_empty() {
                row_parts.push((sample.block, Part { terms: rest, conditions }));
            }
        }
        let mut absorb = |all: &[Expr]| all.iter().map(|e| statistics.absorb(e)).collect::<Vec<_>>();
        let (once, constant) = (absorb(&once), absorb(&[Expr::add_all(constant)]));
        let conditions = absorb(&[&space[..], &support].concat());
        let reduced = Part { terms: once, conditions };
        let varied = model.parameters.iter().cloned().enumerate();
        let varied: Vec<_> =
            varied.filter(|(_, parameter)| !model.context.facts().domain(parameter).is_discrete()).collect();
        let axes = axes(&varied, model.parameters.len());
        let [value, derivatives] = [&[], &axes[..]].map(|axes| Pass::new(&reduced, &row_parts, axes, &statistics, &[]));
        let varying: Vec<&Expr> = reduced.terms.iter().chain(row_parts.iter().flat_map(|part| &part.1.terms)).collect();
        let roughness = Roughness::of(&varying, &context, &model.parameters, &statistics);
        let concavity = Concavity::of(problem, &context);
        let charts = Charts::new(model, context, support, &mut statistics);
        let constant = Program::compile(&constant, &statistics.symbols, &[]);
        Self {
            statistics,
            constant,
            value,
            derivatives,
            directional: OnceCell::new(),
            softened: OnceCell::new(),
            reduced,
            by_rows: row_parts,
            varied,
            roughness,
            concavity,
            charts,
        }
    }

    pub fn directional(&self) -> &Pass {
        self.directional.get_or_init(|| {
            let count = self.charts.domains.len();
            let rates: Vec<Symbol> = (0..count * count).map(|at| Symbol::dummy(&format!("#v{at}"))).collect();
            let direction =
                |rates: &[Symbol]| self.varied.iter().map(|(at, symbol)| (symbol.clone(), rates[*at].expr())).collect();
            let directions: Vec<Direction> = rates.chunks(count).map(direction).collect();
            Pass::new(&self.reduced, &self.by_rows, &directions, &self.statistics, &rates)
        })
    }

    pub fn softened(&self) -> &[Pass; 2] {
        self.softened.get_or_init(|| {
            let softness = [Symbol::dummy("#softness")];
            let by_rows: Vec<_> =
                self.by_rows.iter().map(|(block, part)| (*block, part.softened(&softness[0].expr()))).collect();
            let axes = axes(&self.varied, self.charts.domains.len());
            [&[], &axes[..]].map(|axes| Pass::new(&self.reduced, &by_rows, axes, &self.statistics, &softness))
        })
    }

    /// Whether some edge of the support is only tested row by row, so that a search can run into it.
    pub fn is_walled(&self) -> bool {
        self.by_rows.iter().any(|(_, part)| !part.conditions.is_empty())
    }

    /// The derivation of the estimate, if it is worth trying for a closed form.
    pub fn mle(&self, problem: &Problem) -> Option<Rc<Mle>> {
        self.may_have_closed_form(problem)
            .then(|| problem.context().budget().within(CLOSED_FORM_EFFORT, || problem.mle()))
    }

    /// False where a smooth likelihood ties rows to parameters so that no sums of the data can stand for it,
    /// or where its score has a digamma function, which has no inverse in closed form.
    fn may_have_closed_form(&self, problem: &Problem) -> bool {
        let is_digamma = |e: &Expr| e.as_call(Function::Polygamma).is_some() && e.has_parameter();
        let has_digamma = self.varied.iter().any(|(at, _)| problem.likelihood().score[*at].any(&is_digamma));
        let is_entangled = |block: u8, e: &Expr| {
            let is_mixed = |e: &Expr| e.has_parameter() && e.has_row_of(block);
            match (e.head(), e.args()) {
                _ if !is_mixed(e) => false,
                (Head::Pow, [_, exponent]) if e.as_exp().is_some() => {
                    exponent.terms().iter().any(|term| !term.any(&Expr::is_sum) && is_mixed(term))
                }
                (Head::Pow, [base, exponent]) => exponent.has_parameter() && base.has_row_of(block),
                (Head::Call(Function::Log), [inner]) => inner.is_sum(),
                _ => false,
            }
        };
        let holds_one =
            |(block, part): &(u8, Part)| part.terms.iter().any(|term| term.any(&|e| is_entangled(*block, e)));
        !matches!(self.roughness, Roughness::Smooth) || !(has_digamma || self.by_rows.iter().any(holds_one))
    }
}

fn axes(varied: &[(usize, Symbol)], count: usize) -> Vec<Direction> {
    (0..count)
        .map(|at| varied.iter().filter(|own| own.0 == at).map(|own| (own.1.clone(), Expr::one())).collect())
        .collect()
}

/// With |u| rounded off to √(u² + softness²), also where it hides in the larger or smaller of two values.
fn rounded_off(e: &Expr, softness: &Expr) -> Expr {
    let e = e.map_args(|arg| if arg.has_parameter() { rounded_off(arg, softness) } else { arg.clone() });
    let size = |gap: &Expr| (gap.pow(2) + softness.pow(2)).sqrt();
    match (e.head(), e.args()) {
        (Head::Call(Function::Abs), [inner]) => size(inner),
        (Head::Call(Function::Max), [a, b]) => (a + b + size(&(a - b))) / 2,
        (Head::Call(Function::Min), [a, b]) => (a + b - size(&(a - b))) / 2,
        _ => e,
    }
}

/// The two sides of an inequality, the lower first.
fn sides(condition: &Expr) -> Option<(&Expr, &Expr)> {
    match condition.as_relation()? {
        (left, Relation::Less | Relation::LessEqual, right) => Some((left, right)),
        (left, Relation::Greater | Relation::GreaterEqual, right) => Some((right, left)),
        _ => None,
    }
}

impl Pass {
    fn new(
        once: &Part,
        by_rows: &[(u8, Part)],
        directions: &[Direction],
        statistics: &Statistics,
        more: &[Symbol],
    ) -> Self {
        let scalars = [&statistics.symbols, more].concat();
        let compile =
            |part: &Part, columns: &[Symbol]| Program::with_derivatives(&part.outputs(), directions, &scalars, columns);
        let rows = by_rows.iter().map(|(block, part)| (usize::from(*block), compile(part, statistics.columns(*block))));
        Self { once: compile(once, &[]), rows: rows.collect() }
    }
}

impl Part {
    fn softened(&self, softness: &Expr) -> Self {
        let barriers = self.conditions.iter().filter_map(sides).map(|(low, high)| softness * (high - low).log());
        Self {
            terms: self.terms.iter().map(|term| rounded_off(term, softness)).chain(barriers).collect(),
            conditions: self.conditions.clone(),
        }
    }

    fn outputs(&self) -> [Expr; 3] {
        let failures = self.conditions.iter().map(|condition| Expr::one() - with_slack(condition).indicator()).sum();
        [self.terms.iter().cloned().sum(), self.terms.iter().map(Expr::abs).sum(), failures]
    }
}

/// The condition with its ends closed, and room for rounding, so that a point on its edge passes.
fn with_slack(condition: &Expr) -> Expr {
    condition.rewrite(&|part| {
        part.as_relation()?;
        let Some((low, high)) = sides(part) else { return Some(part.clone()) };
        let size: Expr = low.terms().iter().chain(high.terms()).map(Expr::abs).sum();
        Some(low.at_most(high + size / 1_000_000_000_000_000))
    })
}

/// The terms, with a lone bracket that mixes rows and parameters multiplied out: d (log λ − λx) gives two.
fn open_terms(e: &Expr, block: u8) -> Vec<Expr> {
    let open = |term: &Expr| match term.split_factors(|factor| factor.has_parameter() && factor.has_row_of(block)) {
        (mixed, others) if mixed.is_sum() && !mixed.terms().iter().all(is_plain) => {
            open_terms(&mixed.distribute(&others), block)
        }
        _ => vec![term.clone()],
    };
    e.terms().iter().flat_map(open).collect()
}

/// A multiple of one symbol. A bracket of these, such as x − μ, is left whole, to be centred.
fn is_plain(term: &Expr) -> bool {
    matches!(term.coefficient_and_factors().1, [only] if only.as_symbol().is_some())
}

/// The sum over the rows of c(θ) w(x) P(k(x); θ), for a polynomial P, through Taylor's formula about the mean of k.
fn reduced_sum(sample: &Sample, term: &Expr) -> Option<Vec<Expr>> {
    let has_row = |e: &Expr| e.has_row_of(sample.block);
    let (mixed, unmixed) = term.split_factors(|factor| has_row(factor) && factor.has_parameter());
    if mixed.is_one() {
        return Some(vec![sample.sum(term)]);
    }
    let [kernel] =
        &mixed.find_all(&|part| has_row(part) && !part.has_parameter() && !matches!(part.head(), Head::Mul))[..]
    else {
        return None;
    };
    let unknown = Symbol::dummy("#k");
    let mut derivative = mixed.replace(kernel, &unknown.expr());
    let degree = degree(&derivative, &unknown).filter(|&degree| degree <= HIGHEST_MOMENT && !kernel.is_condition())?;
    let (weight, coefficient) = unmixed.split_factors(has_row);
    // Where the weight is zero, the kernel need not have a value.
    let centre = Some(sample.mean(kernel)).filter(|_| !weight.any(&Expr::is_condition))?;
    let mut sums = Vec::new();
    for order in 0..=degree {
        let moment = sample.sum(&(&weight * (kernel - &centre).pow(order)));
        sums.push(&coefficient * derivative.substitute(&unknown, &centre) * moment);
        derivative = derivative.derivative(&unknown) / (order + 1);
    }
    Some(sums)
}

/// As a polynomial in the unknown, if it is plainly one of low degree.
pub fn degree(e: &Expr, unknown: &Symbol) -> Option<i64> {
    let degrees = || e.args().iter().map(|arg| degree(arg, unknown)).collect::<Option<Vec<_>>>();
    match (e.head(), e.args()) {
        _ if !e.has(unknown) => Some(0),
        (Head::Symbol(_), _) => Some(1),
        (Head::Add, _) => degrees()?.into_iter().max(),
        (Head::Mul, _) => Some(degrees()?.iter().sum()),
        (Head::Pow, [base, exponent]) => {
            Some(degree(base, unknown)? * exponent.as_i64().filter(|power| (1..=HIGHEST_MOMENT).contains(power))?)
        }
        _ => None,
    }
}

fn separated_sum(context: &Context, sample: &Sample, term: &Expr) -> Option<Vec<Expr>> {
    let pairs = context.separate(term, &|kernel| kernel.has_row_of(sample.block));
    let is_separate = !pairs.is_empty() && pairs.iter().all(|(_, of_row)| !of_row.has_parameter());
    is_separate.then(|| pairs.iter().map(|(coefficient, of_row)| coefficient * sample.sum(of_row)).collect())
}

impl Roughness {
    fn of(terms: &[&Expr], context: &Context, parameters: &[Symbol], statistics: &Statistics) -> Self {
        use Function::{Abs, Ceil, Floor, Max, Min, Sign};
        let is_kink = |e: &Expr| {
            e.has_parameter()
                && matches!(e.head(), Head::Relation(_) | Head::Call(Abs | Sign | Min | Max | Floor | Ceil))
        };
        let mut kinks: Vec<Expr> = Vec::new();
        let mut unsearched: Vec<Expr> = terms.iter().copied().cloned().collect();
        while let Some(e) = unsearched.pop() {
            for kink in e.find_all(&is_kink) {
                unsearched.extend(kink.args().iter().cloned());
                kinks.extend((!kinks.contains(&kink)).then_some(kink));
            }
        }
        let gap = |kink: &Expr| match (kink.head(), kink.args()) {
            (Head::Call(Abs | Sign), [inner]) => Some(inner.clone()),
            (Head::Relation(_) | Head::Call(Min | Max), [left, right]) => Some(left - right),
            _ => None,
        };
        kinks.retain(|kink| gap(kink).is_none_or(|gap| !context.sign(&gap).is_nonzero()));
        if kinks.is_empty() {
            return Self::Smooth;
        }
        let places_in = |parameter: &Symbol| {
            let mut places = Vec::new();
            for kink in &kinks {
                let (gap, block) = (gap(kink)?, kink.free_block()?);
                for root in context.solve(&gap, parameter).filter(|_| gap.has(parameter))? {
                    let place = Some(root.value).filter(|place| !place.has_parameter())?;
                    places.push((
                        usize::from(block),
                        Program::compile(&[place], &statistics.symbols, statistics.columns(block)),
                    ));
                }
            }
            Some(places)
        };
        let may_jump = kinks.iter().any(|kink| matches!(kink.head(), Head::Relation(_) | Head::Call(Sign)));
        let at_rows = |(parameter, symbol)| Some(Self::AtRows { parameter, places: places_in(symbol)?, may_jump });
        parameters.iter().enumerate().find_map(at_rows).unwrap_or(Self::Anywhere)
    }
}
