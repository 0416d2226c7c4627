//! The search for a closed form of an integral with a smooth integrand.

use super::convergence::{self, Verdict};
use super::standard::{self, Standard};
use super::substitution::{Integral, candidates};
use super::terms::{Range, Term, count, total_of};
use super::{Found, Method, rational};
use crate::algebra::{Context, Side};
use crate::derivation::Form;
use crate::expr::{Expr, Function, Head, Symbol};
use std::collections::VecDeque;

/// How many changes of variable may follow one another, and how many integrals one search may look at.
const MAX_CHANGES: usize = 3;
const MAX_VISITS: usize = 16;
/// How often an integral may be handed on in parts.
const MAX_DEPTH: usize = 3;

/// An integral that equals the one asked for.
struct Reached {
    integral: Integral,
    terms: Vec<Term>,
    /// Its variable in terms of the first one.
    change: Expr,
    changes: usize,
    is_folded: bool,
    conditions: Vec<Expr>,
}

pub(super) fn integrate(context: &Context, body: &Expr, variable: &Symbol, from: &Expr, to: &Expr) -> Option<Found> {
    search(Integral { range: Range::new(context, variable, from, to), body: body.clone() }, 0)
}

fn search(integral: Integral, depth: usize) -> Option<Found> {
    if depth > MAX_DEPTH {
        return None;
    }
    let (variable, original) = (integral.range.variable.clone(), integral.body.clone());
    let located = integral.location().and_then(|line| Some((integral.substituted(&[], &line, &stand_in(depth, 0))?, line)));
    let (integral, change) = located.unwrap_or((integral, variable.expr()));
    let terms = integral.range.terms(&integral.body)?;
    let start = Reached { integral, terms, change, changes: 0, is_folded: false, conditions: Vec::new() };
    if let Some(found) = start.by_substitution(&variable, &original, depth) {
        return Some(found);
    }
    let range = &start.integral.range;
    let conditions = match convergence::verdict(range, &start.terms) {
        Some(Verdict::Diverges(value)) => return Some(Found::new(value, Method::Divergent)),
        Some(Verdict::Converges(conditions)) => conditions,
        None => Vec::new(),
    };
    let mut found = if conditions.is_empty() {
        start.in_parts(depth)?
    } else {
        // A substitution may need the very sign that convergence does.
        let context = range.context.assuming(&Expr::and(conditions.iter().cloned()));
        let range = Range::new(&context, &range.variable, &range.from, &range.to);
        search(Integral { range, body: start.integral.body.clone() }, depth + 1).or_else(|| start.in_parts(depth))?
    };
    found.conditions.extend(conditions);
    if start.change != variable.expr() {
        found = Found { changes: Vec::new(), lines: Vec::new(), ..found };
    }
    Some(found)
}

/// A variable that no integral further out is using.
fn stand_in(depth: usize, changes: usize) -> Symbol {
    Symbol::dummy(&format!("#{depth}.{changes}"))
}

impl Reached {
    /// Breadth first, so that the shortest way is the one shown.
    fn by_substitution(&self, variable: &Symbol, original: &Expr, depth: usize) -> Option<Found> {
        if let Some(found) = self.as_standard(variable, original) {
            return Some(found);
        }
        let (mut queue, mut visits) = (VecDeque::new(), 0);
        let mut current: Option<Self> = None;
        loop {
            let parent = current.as_ref().unwrap_or(self);
            let inner = candidates(&parent.integral.range, &parent.terms);
            let changed = inner.iter().filter_map(|inner| parent.changed(inner, depth));
            for next in changed.chain(std::iter::once_with(|| parent.folded()).flatten()) {
                if let Some(found) = next.as_standard(variable, original) {
                    return Some(found);
                }
                visits += 1;
                if visits > MAX_VISITS {
                    return None;
                }
                if next.changes < MAX_CHANGES {
                    queue.push_back(next);
                }
            }
            current = Some(queue.pop_front()?);
        }
    }

    fn changed(&self, inner: &Expr, depth: usize) -> Option<Self> {
        let integral = self.integral.substituted(&self.terms, inner, &stand_in(depth, self.changes + 1))?;
        let terms = integral.range.terms(&integral.body)?;
        let change = inner.substitute(&self.integral.range.variable, &self.change);
        Some(Self { integral, terms, change, changes: self.changes + 1, is_folded: self.is_folded, conditions: self.conditions.clone() })
    }

    /// ∫ over (−c, c) as ∫ over (0, c) of f(u) + f(−u). Odd terms cancel, so each half must be known to converge.
    fn folded(&self) -> Option<Self> {
        let old = &self.integral.range;
        (old.settled(&(&old.from + &old.to)).is_zero() || old.is_whole_line()).then_some(())?;
        let has_pole = self.terms.iter().any(|term| term.clone().take_power(&old.point()).looks_negative());
        let Verdict::Converges(conditions) = convergence::verdict(old, &self.terms).filter(|_| !has_pole)? else { return None };
        let range = Range::new(&old.context, &old.variable, &Expr::zero(), &old.to);
        let body = &self.integral.body + self.integral.body.substitute(&old.variable, &-old.point());
        let terms = range.terms(&body)?;
        let integral = Integral { body: total_of(&terms), range };
        Some(Self { integral, terms, change: self.change.clone(), changes: self.changes, is_folded: true, conditions })
    }

    fn as_standard(&self, variable: &Symbol, original: &Expr) -> Option<Found> {
        let range = &self.integral.range;
        let values: Vec<Standard> = self.terms.iter().map(|term| standard::integral(range, term)).collect::<Option<_>>()?;
        let is_safe = |value: &Standard| value.margins.as_ref().is_some_and(|margins| margins.iter().all(|margin| range.is_positive(margin)));
        let mut found = Found::of(values.iter().map(|standard| standard.value.clone()).sum());
        found.conditions.clone_from(&self.conditions);
        if !values.iter().all(is_safe) {
            match convergence::verdict(range, &self.terms)? {
                Verdict::Converges(conditions) => found.conditions.extend(conditions),
                Verdict::Diverges(value) => return Some(Found::new(value, Method::Divergent)),
            }
        }
        found.methods.extend(self.is_folded.then_some(Method::Folded));
        found.methods.extend(self.terms.is_empty().then_some(Method::Odd).filter(|_| self.is_folded));
        found.methods.extend(values.iter().map(|standard| standard.method));
        if self.change != variable.expr() || self.is_folded {
            let preferred = if found.methods.contains(&Method::Gaussian) { "z" } else { "u" };
            let shown = Symbol::fresh(preferred, &[original, &variable.expr(), &range.from, &range.to]);
            let shown = if self.change == variable.expr() { variable.clone() } else { shown };
            found.changes.extend((shown != *variable).then(|| (shown.clone(), self.change.clone())));
            found.lines.extend((!self.terms.is_empty()).then(|| self.written(&shown)));
        }
        Some(found)
    }

    /// The integral with its constant in front, and the factors that its terms share behind their bracket.
    fn written(&self, variable: &Symbol) -> Form {
        let range = &self.integral.range;
        let value = |term: &Term| Term { coefficient: range.settled(&term.coefficient), ..term.clone() }.value();
        let values: Vec<Expr> = self.terms.iter().map(value).collect();
        let shared = values[0].split_factors(|factor| values.iter().all(|value| value.factors().contains(factor))).0;
        let (inside, outside) = shared.split_factors(|factor| range.varies(factor));
        let body = values.iter().map(|value| value / &shared).sum::<Expr>() * inside;
        super::written(&outside, &body.substitute(&range.variable, &variable.expr()), variable, [&range.from, &range.to], false)
    }

    /// Term by term, or a lone term by partial fractions or by parts.
    fn in_parts(&self, depth: usize) -> Option<Found> {
        let range = &self.integral.range;
        let again = |body: Expr| search(Integral { range: Range::new(&range.context, &range.variable, &range.from, &range.to), body }, depth + 1);
        let [term] = &self.terms[..] else {
            let found = Found::sum(self.terms.iter().map(|term| again(term.value())).collect::<Option<_>>()?);
            return (!found.value.is_fault()).then_some(found);
        };
        let is_rational = |(base, power): &(Expr, Expr)| power.as_i64().is_some() && range.polynomial(base).is_some();
        let (rational, others): (Vec<_>, Vec<_>) = term.powers.iter().cloned().partition(is_rational);
        let fraction = Term { coefficient: term.coefficient.clone(), exponent: Vec::new(), powers: rational }.value();
        let rest = Term { coefficient: Expr::one(), exponent: term.exponent.clone(), powers: others };
        if rest.is_constant() {
            let Verdict::Converges(conditions) = convergence::verdict(range, &self.terms)? else { return None };
            return Some(Found { conditions, ..Found::new(rational::by_partial_fractions(range, &fraction)?, Method::PartialFractions) });
        }
        let apart = range.context.partial_fractions(&fraction, &range.variable).filter(Expr::is_sum);
        let by_fractions = || again(apart?.distribute(&rest.value())).map(|found| found.after(Method::PartialFractions));
        by_fractions().or_else(|| self.by_parts(term, depth))
    }

    /// ∫ gh = [Gh] − ∫ Gh′, where h is a log, an arctangent or a distribution function, which h′ is rid of.
    fn by_parts(&self, term: &Term, depth: usize) -> Option<Found> {
        use Function::{Atan, BetaI, GammaP, GammaQ, Log, Phi};
        let range = &self.integral.range;
        let is_simplified = |(base, power): &(Expr, Expr)| count(power).is_some() && matches!(base.head(), Head::Call(Log | Atan | Phi | GammaP | GammaQ | BetaI));
        let mut rest = term.clone();
        let (base, power) = rest.powers.remove(rest.powers.iter().rposition(is_simplified)?);
        let (factor, inner) = (base.pow(power), Symbol::dummy(&format!("#{depth}")));
        let antiderivative = |from: &Expr, to: &Expr| {
            let body = rest.value().substitute(&range.variable, &inner.expr());
            let found = search(Integral { range: Range::new(&range.context, &inner, from, to), body }, depth + 1)?;
            (!found.value.any(&Expr::is_infinite) && !found.value.is_fault()).then_some(found)
        };
        let attempt = |from: &Expr, to: &Expr, side: i64| {
            let Found { value, conditions, .. } = antiderivative(from, to)?;
            let context = range.context.assuming(&Expr::and(conditions.iter().cloned()));
            let at = |end: &Expr, side| context.limit(&(&value * &factor), &range.variable, end, side).filter(|limit| !limit.is_infinite());
            let ends = at(&range.to, Side::Below)? - at(&range.from, Side::Above)?;
            let range = Range::new(&context, &range.variable, &range.from, &range.to);
            let rest = search(Integral { body: value * factor.derivative(&range.variable), range }, depth + 1)?;
            let conditions = conditions.into_iter().chain(rest.conditions).collect();
            Some(Found { conditions, ..Found::new((ends - rest.value) * side, Method::ByParts) })
        };
        attempt(&range.from, &range.point(), 1).or_else(|| attempt(&range.point(), &range.to, -1))
    }
}
