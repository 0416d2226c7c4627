//! Finds the range of each symbol that the user left open, by trying the density between the values where it could change.

use super::probe::{
    Flaw, MASS_TOLERANCE, constrained_density, find_flaw, has_tractable_total, has_unit_mass_by_terms, is_admissible,
    nested_total, rows, with,
};
use super::reshape::diverges_unless;
use super::space::Space;
use super::{Block, Defect, Measure};
use crate::algebra::Context;
use crate::expr::{Bound, Domain, Expr, Head, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::integration::total;
use crate::text;
use std::cell::OnceCell;

/// How many combinations of values are tried in search of one at which the density is valid.
const MOST_TRIALS: usize = 81;
/// Each variable can double the number of places where an edge is sought.
const MOST_PARTS: usize = 2000;
const CORNER_BITS: usize = 3;
/// An edge that the formula does not show is looked for among the multiples of one over this.
const FINEST_EDGE: i64 = 12;
/// How far beyond the last edge the density is still tried.
const FAR: f64 = 11.3;
const WHOLE_TRIALS: std::ops::RangeInclusive<i64> = -2..=5;

struct Trial<'a> {
    block: &'a Block,
    /// `None` where it would take too long to evaluate.
    total: Option<Expr>,
    needs_unit_mass: bool,
    context: &'a Context,
    /// The total in closed form, and 0 where that may not hold. It is sought only when quadrature fails.
    exact: OnceCell<Option<Expr>>,
}

impl Trial<'_> {
    fn mass(&self, numeric: &Expr, point: &Point) -> f64 {
        let exact = || {
            let [variable] = self.block.variables.as_slice() else { return None };
            let worked = total(self.context, &constrained_density(self.block), &variable.symbol, &variable.domain)?;
            Some(Expr::cases([(worked.value, Expr::and(worked.conditions))]))
        };
        match point.value(numeric) {
            unknown if unknown.is_nan() => {
                self.exact.get_or_init(exact).as_ref().map_or(unknown, |exact| point.value(exact))
            }
            mass => mass,
        }
    }

    fn is_valid(&self, point: &Point) -> bool {
        let has_mass = |total: &Expr| match self.mass(total, point) {
            // Quadrature can fail at the edge of a constraint, where a normalised formula has the benefit of the doubt.
            mass if mass.is_nan() => self.needs_unit_mass && !self.block.constraints.is_empty(),
            mass if self.needs_unit_mass => {
                (mass - 1.0).abs() < 100.0 * MASS_TOLERANCE || has_unit_mass_by_terms(self.block, point)
            }
            mass => mass > 0.0 && mass.is_finite(),
        };
        find_flaw(self.block, point).is_none() && self.total.as_ref().is_none_or(has_mass)
    }
}

/// Narrows each open symbol of a typed density to the range in which that is valid. Gives the symbols whose ranges rest on these trials.
pub fn narrow_open_symbols(space: &mut Space, block: &Block, is_normalised: bool) -> Result<Vec<Symbol>, Defect> {
    let is_open = |symbol: &Symbol| {
        space.is_open(symbol) && !is_location(block, symbol) && !(is_normalised && has_no_edge(block, symbol, space))
    };
    let inside = block.variables.iter().map(|variable| variable.domain.between_ends(&variable.symbol.expr()));
    let whole = Expr::cases([(constrained_density(block), Expr::and(inside))]);
    let open: Vec<Symbol> = whole.symbols().into_iter().filter(is_open).collect();
    if open.is_empty() {
        return Ok(open);
    }
    let context = space.context();
    let Some(start) = context.points().first() else { return Ok(Vec::new()) };
    // Nested quadrature is slow, so it is not used to second-guess a range that the formula has given already.
    let is_needed = block.variables.len() == 1 || open.iter().any(|symbol| !space.was_narrowed(symbol));
    let total =
        (is_needed && has_tractable_total(block)).then(|| nested_total(&constrained_density(block), &block.variables));
    let mut trial = Trial { block, total, needs_unit_mass: is_normalised, context: &context, exact: OnceCell::new() };
    let mut base = valid_point(&trial, &context, start, &open);
    if base.is_none() && is_normalised {
        // The formula itself is at fault. With a likely space, the check of its mass can say how.
        trial.needs_unit_mass = false;
        base = valid_point(&trial, &context, start, &open);
    }
    if base.is_none() && trial.total.take().is_some() {
        // No total could be evaluated, which leaves only the sign to go by.
        base = valid_point(&trial, &context, start, &open);
    }
    let Some(base) = base else { return Ok(Vec::new()) };
    for symbol in &open {
        let scan = Scan { trial: &trial, context: &context, base: &base, symbol };
        let range = if context.facts().domain(symbol).whole { scan.whole_range() } else { scan.real_range() };
        let Some(range) = range else { return Err(ask_for(symbol)) };
        space.facts.assume(&range.between_ends(&symbol.expr()));
    }
    space.revisit_conditions(block)?;
    if !is_normalised {
        require_convergence(space, block, &open)?;
    }
    match open.as_slice() {
        [_, .., last] if !holds_in_corners(&trial, space, &base, &open) => Err(ask_for(last)),
        _ => Ok(open),
    }
}

/// Adds what the integrator knows that the total needs, which may lie beyond the values that were tried.
fn require_convergence(space: &mut Space, block: &Block, open: &[Symbol]) -> Result<(), Defect> {
    let ([variable], context, body) = (block.variables.as_slice(), space.context(), constrained_density(block)) else {
        return Ok(());
    };
    let mut needs =
        total(&context, &body, &variable.symbol, &variable.domain).map_or(Vec::new(), |worked| worked.conditions);
    let is_possible = !context.assuming(&Expr::and(needs.iter().cloned())).points().is_empty();
    let numeric = nested_total(&body, &block.variables);
    needs.retain(|need| is_possible && need.has_any(open) && diverges_unless(need, &numeric, &context));
    space.require(&needs, std::slice::from_ref(block))
}

/// Each range was found with the other symbols held still, which misses a limit that ties two together.
fn holds_in_corners(trial: &Trial, space: &Space, base: &Point, open: &[Symbol]) -> bool {
    let corner = |index: usize, is_far: bool| {
        let mut point = base.clone();
        for (bit, symbol) in space.facts.symbols().iter().filter(|symbol| open.contains(symbol)).enumerate() {
            let domain = space.facts.domain(symbol);
            let values = match [domain.from(), domain.to()].map(|end| point.value(&end)) {
                _ if domain.listed.is_some() => continue,
                [from, _] if domain.whole => [from.max(-2.0), from.max(-2.0) + 3.0],
                [from, to] if from.is_infinite() && to.is_infinite() => [-1.9, 2.1],
                [from, to] => near_ends(from, to),
            };
            let side = index >> (bit % CORNER_BITS) & 1;
            let end = point.value(&[domain.from(), domain.to()][side]);
            let is_moved = is_far && end.is_infinite() && !domain.whole;
            point.set(symbol, values[side] + if is_moved { FAR * end.signum() } else { 0.0 });
        }
        point
    };
    let corners = |is_far: bool| {
        let all = (0..1 << open.len().min(CORNER_BITS)).map(move |index| corner(index, is_far));
        all.filter(|point| is_admissible(&space.facts, point))
    };
    // Far out, quadrature is not to be trusted, but a sign is.
    corners(false).all(|point| trial.is_valid(&point))
        && corners(true).all(|point| !matches!(find_flaw(trial.block, &point), Some(Flaw::Negative(..))))
}

/// A flaw inside a range that was only worked out is no fault of the formula.
pub fn blame_range(flaw: Defect, scanned: &[Symbol]) -> Defect {
    let Some(symbol) = scanned.iter().max_by_key(|symbol| symbol.is_parameter()) else { return flaw };
    let Defect { message, help } = ask_for(symbol);
    Defect::new(text!("{}; for some of them {}", message, flaw.message), help)
}

fn ask_for(symbol: &Symbol) -> Defect {
    let clause = if symbol.is_parameter() {
        "where"
    } else if symbol.row_of().is_some() {
        "given"
    } else {
        "known"
    };
    Defect::new(
        text!("the values that {} can take could not be worked out", symbol),
        format!("state them, as in `{clause} {} > 0`", symbol.name()),
    )
}

/// Whether the symbol only shifts the density along with its support, so that every value is as good as any other.
fn is_location(block: &Block, symbol: &Symbol) -> bool {
    let [variable] = block.variables.as_slice() else { return false };
    let shifted = |e: &Expr| e.substitute(&variable.symbol, &(variable.symbol.expr() + symbol.expr()));
    block.measure == Measure::Continuous
        && !shifted(&constrained_density(block)).has(symbol)
        && variable.domain.ends().all(|end| !(&end.value - symbol.expr()).has(symbol))
}

/// Whether the formula is positive and analytic in the symbol everywhere, on a support that does not move with it.
/// A total of 1 could then fail only where the normalising constant vanished or had a singularity.
fn has_no_edge(block: &Block, symbol: &Symbol, space: &Space) -> bool {
    fn is_analytic(e: &Expr, symbol: &Symbol, context: &Context) -> bool {
        let is_regular = || match (e.head(), e.args()) {
            (Head::Symbol(_) | Head::Add | Head::Mul, _) => true,
            (Head::Pow, [base, exponent]) => {
                exponent.as_i64().is_some_and(|power| power > 0) || context.sign(base).is_positive()
            }
            _ => false,
        };
        !e.has(symbol) || is_regular() && e.args().iter().all(|part| is_analytic(part, symbol, context))
    }
    let mut facts = space.facts.clone();
    block.variables.iter().for_each(|variable| facts.declare(&variable.symbol, variable.domain.clone()));
    let context = Context::new(facts, space.budget);
    let is_positive = |factor: &Expr| !factor.has(symbol) || context.sign(factor.base()).is_positive();
    let is_fixed = block.variables.iter().flat_map(|variable| variable.domain.ends()).all(|end| !end.value.has(symbol));
    is_fixed
        && block.constraints.is_empty()
        && block.density.factors().iter().all(is_positive)
        && is_analytic(&block.density, symbol, &context)
}

fn valid_point(trial: &Trial, context: &Context, start: &Point, open: &[Symbol]) -> Option<Point> {
    let candidate = |combination: usize| {
        let (mut point, mut rest) = (start.clone(), combination);
        for (index, symbol) in open.iter().enumerate() {
            let is_whole = context.facts().domain(symbol).whole;
            let choices = if is_whole { [3.0, 5.0, 1.0] } else { [0.29, 2.3, -0.31] };
            point.set(symbol, choices[rest % 3] + if is_whole { 0.0 } else { 0.013 * index as f64 });
            rest /= 3;
        }
        point
    };
    let count = 3_usize.saturating_pow(open.len() as u32).min(MOST_TRIALS);
    let far = open.iter().map(|symbol| with(&candidate(0), symbol, FAR));
    let mut candidates = (0..count).map(candidate).chain(context.points().iter().cloned()).chain(far);
    candidates.find(|point| is_admissible(context.facts(), point) && trial.is_valid(point))
}

/// A value at which validity may change, as a float and exactly.
type Edge = (f64, Expr);

struct Scan<'a> {
    trial: &'a Trial<'a>,
    context: &'a Context,
    base: &'a Point,
    symbol: &'a Symbol,
}

impl Scan<'_> {
    /// `None` where the value is ruled out already.
    fn verdict(&self, value: f64) -> Option<bool> {
        let point = with(self.base, self.symbol, value);
        is_admissible(self.context.facts(), &point).then(|| self.trial.is_valid(&point))
    }

    fn whole_range(&self) -> Option<Domain> {
        // A constant that leaves one possible value, such as 0 trials, leaves nothing to observe.
        let is_trivial = |value: f64| {
            !self.symbol.is_parameter() && rows(self.trial.block, &with(self.base, self.symbol, value)).len() == 1
        };
        let last_invalid =
            WHOLE_TRIALS.rev().find(|&value| self.verdict(value as f64) == Some(false) || is_trivial(value as f64));
        match last_invalid {
            Some(value) if value == *WHOLE_TRIALS.end() => None,
            Some(value) => Some(Domain::whole_numbers(value + 1, Expr::infinity())),
            None => Some(Domain::default()),
        }
    }

    /// The verdicts towards each end of a stretch with no known edge, in rising order.
    fn verdicts_between(&self, from: f64, to: f64) -> Vec<(f64, bool)> {
        let judged = |value: f64| Some((value, self.verdict(value)?));
        let mut verdicts: Vec<(f64, bool)> = near_ends(from, to).into_iter().filter_map(judged).collect();
        if verdicts.iter().all(|(_, is_valid)| !is_valid) && (to - from).is_infinite() {
            // Far out, a failure may be overflow, so only a success counts.
            verdicts
                .extend(judged(if to.is_infinite() { from + FAR } else { to - FAR }).filter(|(_, is_valid)| *is_valid));
            verdicts.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        verdicts
    }

    /// The simple fraction at which the verdict changes, such as where a tail stops being integrable.
    fn edge_between(&self, (from, verdict): (f64, bool), to: f64) -> Option<Edge> {
        let unit = FINEST_EDGE as f64;
        let candidates: Vec<i64> = ((from * unit).ceil() as i64..=(to.min(from + FAR) * unit).floor() as i64).collect();
        let is_before = |&step: &i64| self.verdict((step as f64 + 0.5) / unit) == Some(verdict);
        let step = *candidates.get(candidates.partition_point(is_before))?;
        let value = step as f64 / unit;
        let is_sharp = self.verdict(value - 0.005) == Some(verdict) && self.verdict(value + 0.005) == Some(!verdict);
        is_sharp.then(|| (value, Expr::ratio(step, FINEST_EDGE)))
    }

    /// The edges, and between each two whether the density is valid: `None` where that stretch is ruled out already.
    fn stretches(&self) -> Option<(Vec<Edge>, Vec<Option<bool>>)> {
        let known = self.edges();
        let (mut edges, mut valid) = (vec![known[0].clone()], Vec::new());
        for ends in known.windows(2) {
            let verdicts = self.verdicts_between(ends[0].0, ends[1].0);
            valid.push(verdicts.first().map(|(_, is_valid)| *is_valid));
            for pair in verdicts.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
                edges.push(self.edge_between(pair[0], pair[1].0)?);
                valid.push(Some(pair[1].1));
            }
            edges.push(ends[1].clone());
        }
        Some((edges, valid))
    }

    fn real_range(&self) -> Option<Domain> {
        let (edges, valid) = self.stretches()?;
        let mut runs: Vec<(usize, usize)> = Vec::new();

        for (index, is_valid) in valid.iter().enumerate() {
            if *is_valid != Some(false) {
                match runs.last_mut() {
                    Some((_, end)) if *end == index && self.is_bridged(&edges[index]) => *end = index + 1,
                    _ if is_valid.is_none() => {}
                    _ => runs.push((index, index + 1)),
                }
            }
        }

        let is_ever_invalid = runs.len() > 1 || valid.contains(&Some(false));
        if runs.len() > 1 {
            // Of ranges on both sides of 0, custom takes the positive one.
            runs.retain(|(_, end)| edges[*end].0 > 0.0);
        }
        match runs.as_slice() {
            [(start, end)] => {
                // An end that only the earlier conditions set is theirs to state.
                let is_own = |index: usize| is_ever_invalid || self.verdict(edges[index].0) == Some(false);
                let bound = |index: usize| Bound::open(&edges[index].1).filter(|_| is_own(index));
                Some(Domain::interval(bound(*start), bound(*end)))
            }
            _ => None,
        }
    }

    /// Whether the density is valid at an edge, or has a limit there from both sides.
    fn is_bridged(&self, &(edge, ref exact): &Edge) -> bool {
        let block = self.trial.block;
        let is_steady = |row: &Point| {
            let [left, right, further] =
                [-1e-4, 1e-4, 2e-4].map(|step| row.value_with(&block.density, self.symbol, edge + step));
            (left - right).abs() <= 1e-2 * right && (further - right).abs() <= 1e-2 * right && right > 1e-3
        };
        match block.density.substitute(self.symbol, exact).is_fault() {
            true => rows(block, &with(self.base, self.symbol, edge + 1e-4)).iter().any(is_steady),
            false => self.verdict(edge) != Some(false),
        }
    }

    /// In rising order, with both infinities: the zeros of the sums in the density, and where a power stops being integrable.
    fn edges(&self) -> Vec<Edge> {
        let (block, symbol) = (self.trial.block, self.symbol);
        let mut parts = Vec::new();
        collect_critical_parts(&block.density, symbol, &mut parts);
        for variable in &block.variables {
            collect_critical_parts(&(variable.domain.to() - variable.domain.from()), symbol, &mut parts);
            let ends: Vec<&Expr> = variable.domain.ends().map(|end| &end.value).collect();
            if ends.iter().any(|end| end.has(symbol)) {
                // A moving end can pass a zero or a pole of the density.
                collect_critical_parts(&block.density, &variable.symbol, &mut parts);
                parts.push(variable.symbol.expr());
            }
            let at_ends =
                |part: &Expr| ends.iter().map(|end| part.substitute(&variable.symbol, end)).collect::<Vec<_>>();
            parts = parts
                .iter()
                .flat_map(|part| if part.has(&variable.symbol) { at_ends(part) } else { vec![part.clone()] })
                .take(MOST_PARTS)
                .collect();
        }
        let roots = parts.iter().filter(|part| part.symbols() == [symbol.clone()]).flat_map(|part| self.roots(part));
        let usual = [-Expr::infinity(), Expr::zero(), Expr::one(), Expr::infinity()];
        let mut edges: Vec<Edge> = usual.into_iter().chain(roots).map(|edge| (self.base.value(&edge), edge)).collect();
        edges.retain(|(value, _)| !value.is_nan());
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));
        edges.dedup_by(|a, b| a.0 == b.0);
        edges
    }

    fn roots(&self, part: &Expr) -> Vec<Expr> {
        let slope = part.derivative(self.symbol);
        if !slope.has_symbol() {
            return vec![-part.substitute(self.symbol, &Expr::zero()) / slope];
        }
        let solutions = self.context.declaring(self.symbol, Domain::default()).solve(part, self.symbol);
        solutions.into_iter().flatten().map(|solution| solution.value).collect()
    }
}

fn collect_critical_parts(e: &Expr, symbol: &Symbol, parts: &mut Vec<Expr>) {
    if !e.has(symbol) {
        return;
    }
    match (e.head(), e.args()) {
        (Head::Add, _) => parts.push(e.clone()),
        (Head::Pow, [base, exponent]) if base.has_data() && exponent.has(symbol) => parts.push(exponent + 1),
        (Head::Relation(_), [left, right]) => parts.push(left - right),
        _ => {}
    }
    e.args().iter().for_each(|argument| collect_critical_parts(argument, symbol, parts));
}

/// Two values between the ends, one towards each.
fn near_ends(from: f64, to: f64) -> [f64; 2] {
    match (from.is_finite(), to.is_finite()) {
        (true, true) => [from + 0.37 * (to - from), to - 0.13 * (to - from)],
        (true, false) => [from + 0.23, from + 3.7],
        _ => [to - 3.7, to - 0.23],
    }
}
