//! Integrals and series in closed form, with their working.
//!
//! A range is split where the formula changes, each piece is brought to a standard integral or series, convergence is
//! decided from the ends, and the result is held against quadrature before anyone sees it.

mod convergence;
mod hypergeometric;
mod integral;
mod method;
mod pieces;
mod rational;
mod series;
mod standard;
mod substitution;
mod terms;
mod trigonometric;

pub use convergence::strongest;
pub use pieces::with_cases;

use crate::algebra::Context;
use crate::derivation::{Form, Status, Step, Text};
use crate::expr::{Domain, Expr, Head, Role, Symbol};
use crate::numeric::evaluate::Point;
use convergence::Verdict;
use method::Method;

/// One search may use this much of the budget.
const EFFORT: usize = 400_000;
/// A sum of up to this many terms is written out.
pub const MAX_SHOWN_TERMS: usize = 6;

/// A value, the steps that lead to it, and what it takes to be finite.
#[derive(Clone, Debug)]
pub struct Worked {
    pub value: Expr,
    pub steps: Vec<Step>,
    /// The value holds where all of these do. Elsewhere the integral or series may diverge.
    pub conditions: Vec<Expr>,
}

/// The integral over the domain, or the sum if that is discrete, in closed form. Its working is one chain.
///
/// The value is ±infinity if it diverges, and `undefined` if it does so in both directions. `None` is "not found".
pub fn total(context: &Context, body: &Expr, variable: &Symbol, domain: &Domain) -> Option<Worked> {
    let total = Total::new(body, variable, domain);
    let found = match domain.listed {
        Some(_) => Some(total.term_by_term(&domain.members()?)),
        None => context.budget().within(EFFORT, || total.solve(context)),
    }?;
    let conditions = strongest(context, found.conditions.clone());
    let assumed = (!conditions.is_empty()).then(|| context.assuming(&Expr::and(conditions.iter().cloned())));
    let context = assumed.as_ref().unwrap_or(context);
    let is_finite = !found.value.is_infinite() && !found.value.is_fault();
    let value = if is_finite { context.simplify(&found.value) } else { found.value.clone() };
    let is_exact = found.methods == [Method::Listed];
    let status = if is_exact { Status::Checked } else { guard(context.points(), &unevaluated(body, variable, domain), &value)? };
    let first = domain.listed.is_none().then(|| total.written());
    let step = Step { status, ..found.step(first, &value, &conditions, total.is_sum) };
    Some(Worked { value, steps: vec![step], conditions })
}

/// The same total left as an `integral` or a `series`, which evaluates numerically.
pub fn unevaluated(body: &Expr, variable: &Symbol, domain: &Domain) -> Expr {
    if let Some(members) = &domain.listed {
        return members.iter().map(|member| body.substitute(variable, member)).sum();
    }
    let Total { body, variable, from, to, is_sum } = Total::new(body, variable, domain);
    let (inside, outside) = body.split_factors(|factor| factor.has(&variable));
    outside * if is_sum { Expr::series(&inside, &variable, &from, &to) } else { Expr::integral(&inside, &variable, &from, &to) }
}

pub fn is_closed_form(e: &Expr) -> bool {
    !e.any(&|e| matches!(e.head(), Head::Integral | Head::Series))
}

/// Holds a closed form against quadrature. `None` refutes it; a claim of divergence is refuted by a finite value.
fn guard(points: &[Point], numeric: &Expr, value: &Expr) -> Option<Status> {
    const TRIALS: usize = 4;
    if value.is_infinite() || value.is_fault() {
        return points.iter().take(2).any(|point| !point.value(numeric).is_finite()).then_some(Status::Checked).or(points.is_empty().then_some(Status::Unchecked));
    }
    // A formula in cases is tried at every point, so that each case has its turn.
    let needed = if value.any(&|e| *e.head() == Head::Cases) { points.len() } else { 2 };
    let (mut passed, mut failed) = (0, 0);
    for point in points.iter().take(TRIALS.max(needed)) {
        match point.agree(value, numeric) {
            Some(true) => passed += 1,
            Some(false) => failed += 1,
            None => {}
        }
        if passed == needed && failed == 0 {
            break;
        }
    }
    match (passed, failed) {
        (0, 0) if points.iter().take(TRIALS).all(|point| point.value(value).is_nan()) && points.first().is_some_and(|point| point.value(numeric).is_finite()) => None,
        (0, 0) => Some(Status::Unchecked),
        _ => (failed == 0).then_some(Status::Checked),
    }
}

/// An integral or a sum over a range, in a variable that stands for nothing else.
#[derive(Clone)]
struct Total {
    body: Expr,
    variable: Symbol,
    from: Expr,
    to: Expr,
    is_sum: bool,
}

impl Total {
    fn new(body: &Expr, variable: &Symbol, domain: &Domain) -> Self {
        let (from, to, is_sum) = (domain.from(), domain.to(), domain.is_discrete());
        if variable.role() == Role::Dummy {
            return Self { body: body.clone(), variable: variable.clone(), from, to, is_sum };
        }
        let others = body.substitute(variable, &Symbol::dummy("#").expr());
        let dummy = Symbol::fresh(variable.name(), &[&others, &from, &to]);
        Self { body: body.substitute(variable, &dummy.expr()), variable: dummy, from, to, is_sum }
    }

    fn solve(&self, context: &Context) -> Option<Found> {
        if self.body.is_zero() || (&self.to - &self.from + i64::from(self.is_sum)).is_zero() {
            return Some(Found::of(Expr::zero()));
        }
        let members = self.is_sum.then(|| Domain::whole_numbers(&self.from, &self.to).members()).flatten();
        if let Some(members) = members.as_ref().filter(|members| members.len() <= MAX_SHOWN_TERMS) {
            return Some(self.term_by_term(members));
        }
        let found = pieces::by_pieces(context, self).unwrap_or_else(|| match self.is_sum {
            true => series::sum(context, self),
            false => integral::integrate(context, &self.body, &self.variable, &self.from, &self.to),
        });
        found.or_else(|| Some(self.term_by_term(&members?)))
    }

    fn term_by_term(&self, members: &[Expr]) -> Found {
        let terms: Vec<Expr> = members.iter().map(|member| self.body.substitute(&self.variable, member)).collect();
        let shown = (terms.len() <= MAX_SHOWN_TERMS).then(|| Form::sum_of(terms.iter().filter(|term| !term.is_zero())));
        Found { lines: shown.into_iter().collect(), ..Found::new(Expr::add_all(terms), Method::Listed) }
    }

    fn written(&self) -> Form {
        if self.is_sum && self.from == self.to {
            return self.body.substitute(&self.variable, &self.from).into();
        }
        written(&Expr::one(), &self.body, &self.variable, [&self.from, &self.to], self.is_sum)
    }
}

/// A constant times an integral or a sum.
fn written(constant: &Expr, body: &Expr, variable: &Symbol, [from, to]: [&Expr; 2], is_sum: bool) -> Form {
    let parts = Box::new([body.into(), variable.into(), from.into(), to.into()]);
    let total = if is_sum { Form::Series(parts) } else { Form::Integral(parts) };
    let (size, is_negative) = if constant.looks_negative() { (-constant, true) } else { (constant.clone(), false) };
    let product = if size.is_one() { total } else { Form::Product(vec![Form::of(&size), total]) };
    if is_negative { product.negative() } else { product }
}

/// A closed form before it is simplified and checked.
struct Found {
    value: Expr,
    conditions: Vec<Expr>,
    methods: Vec<Method>,
    /// Each new variable, in terms of the first.
    changes: Vec<(Symbol, Expr)>,
    /// What the total equals on the way to the value.
    lines: Vec<Form>,
}

impl Found {
    fn of(value: Expr) -> Self {
        Self { value, conditions: Vec::new(), methods: Vec::new(), changes: Vec::new(), lines: Vec::new() }
    }

    fn new(value: Expr, method: Method) -> Self {
        Self::of(value).after(method)
    }

    fn after(mut self, method: Method) -> Self {
        self.methods.insert(0, method);
        self
    }

    fn subject_to(mut self, verdict: Verdict) -> Self {
        match verdict {
            Verdict::Converges(conditions) => self.conditions.extend(conditions),
            Verdict::Diverges(value) => return Self::new(value, Method::Divergent),
        }
        self
    }

    fn sum(parts: Vec<Self>) -> Self {
        let mut all = Self::of(parts.iter().map(|part| part.value.clone()).sum());
        for part in parts {
            all.conditions.extend(part.conditions);
            all.methods.extend(part.methods);
        }
        all
    }

    fn step(self, first: Option<Form>, value: &Expr, conditions: &[Expr], is_sum: bool) -> Step {
        let kind = if is_sum { "series" } else { "integral" };
        let reason = match value {
            _ if value.is_fault() => format!("The {kind} diverges in both directions, so it has no value.").into(),
            _ if value.is_infinite() => format!("The {kind} diverges.").into(),
            _ => method::reason(&self.methods, &self.changes),
        };
        // The standard result is worth a line of its own while it is short enough to take in.
        let is_readable = self.lines.len() < 2 && self.value.size() < 40 && self.value.size() != value.size() && !self.methods.contains(&Method::Listed);
        let last = is_readable.then(|| self.value.into()).into_iter().chain((!value.is_fault()).then(|| value.into()));
        let mut lines = first.into_iter().chain(self.lines).chain(last);
        let start = Step::show(reason, lines.next().unwrap_or_else(|| value.into()));
        lines.fold(start, Step::equals).provided(Text::listing(conditions))
    }
}
