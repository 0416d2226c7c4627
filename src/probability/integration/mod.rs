//! Integrals and series in closed form, with their working.
//!
//! A range is split where the formula changes, each piece is brought to a standard integral or series, convergence is
//! decided from the ends, and the result is held against quadrature before anyone sees it.

mod conditions;
mod convergence;
mod crossing;
mod found;
mod gammas;
mod guard;
mod hypergeometric;
mod integral;
mod method;
mod pieces;
mod rational;
mod series;
mod shape;
mod standard;
mod substitution;
mod terms;
mod trigonometric;

pub use conditions::{proviso, strongest};
pub use pieces::has_switch;
pub use shape::{Line, is_knot};

use crate::algebra::Context;
use crate::derivation::{Form, Status, Step};
use crate::expr::{Domain, Expr, Role, Symbol};

use found::{Found, written};
use guard::guard;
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
    let conditions = conditions::solved_for_constant(context, strongest(context, found.conditions.clone()));
    let assumed = (!conditions.is_empty()).then(|| context.assuming(&Expr::and(conditions.iter().cloned())));
    // Conditions that hold nowhere make any formula true.
    assumed.as_ref().is_none_or(|assumed| !assumed.points().is_empty() || context.points().is_empty()).then_some(())?;
    let context = assumed.as_ref().unwrap_or(context);
    let value = if is_finite(&found.value) {
        context.simplify(&gammas::written_out(context, &found.value))
    } else {
        found.value.clone()
    };
    let is_exact = found.methods == [Method::Listed];
    let status =
        if is_exact { Status::Checked } else { guard(context.points(), &unevaluated(body, variable, domain), &value)? };
    // Once the range is split, a line that still holds the indicator or the cases says nothing more.
    let is_restated = !found.lines.is_empty() && total.body.any(&|e| e.is_condition() && e.has(&total.variable));
    let first = (domain.listed.is_none() && !is_restated).then(|| total.written());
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
    outside
        * if is_sum {
            Expr::series(&inside, &variable, &from, &to)
        } else {
            Expr::integral(&inside, &variable, &from, &to)
        }
}

pub fn is_finite(value: &Expr) -> bool {
    !value.is_infinite() && !value.is_fault()
}

pub fn is_closed_form(e: &Expr) -> bool {
    !e.has_integral()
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
        let found =
            pieces::by_whole_parts(context, self).or_else(|| pieces::by_pieces(context, self)).unwrap_or_else(|| {
                match self.is_sum {
                    true => series::sum(context, self),
                    false => integral::integrate(context, self),
                }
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
