//! The search for a closed form of an integral with a smooth integrand.

use super::conditions::meeting_point;
use super::convergence::{self, Verdict};
use super::found::{scaled, written};
use super::standard::{self, Standard};
use super::substitution::{Integral, candidates};
use super::terms::{Range, Term, count, total_of};
use super::{Found, MAX_SHOWN_TERMS, Method, Total, rational};
use crate::algebra::{Context, Side};
use crate::derivation::Form;
use crate::expr::{Expr, Function, Head, Symbol};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// How many changes of variable may follow one another, and how many integrals one search may look at.
const MAX_CHANGES: usize = 3;
const MAX_VISITS: usize = 16;
/// How often an integral may be handed on in parts.
const MAX_DEPTH: usize = 3;

/// An integral that equals the one asked for.
struct Reached<'a> {
    integral: Integral<'a>,
    terms: Vec<Term>,
    /// Its variable in terms of the first one.
    change: Expr,
    changes: usize,
    is_folded: bool,
    conditions: Vec<Expr>,
}

pub(super) fn integrate(context: &Context, total: &Total) -> Option<Found> {
    let Total { body, variable, from, to, .. } = total;
    let range = Range::new(context, variable, from, to);
    if let Some(value) = convergence::at_inner_pole(&range, body) {
        return Some(Found::new(value, Method::Divergent));
    }
    let found = search(Integral { range, body: body.clone() }, 0);
    found
        .filter(|found| meeting_point(context, &found.conditions).is_none())
        .or_else(|| finite_at_one_point(context, total))
}

/// Where one end needs t > 0 and the other t < 0, as for the generating function of a law with two heavy tails.
fn finite_at_one_point(context: &Context, total: &Total) -> Option<Found> {
    let range = Range::new(context, &total.variable, &total.from, &total.to);
    (range.is_whole_line() && range.is_positive(&total.body)).then_some(())?;
    let Verdict::Converges(conditions) = convergence::verdict(&range, &range.terms(&total.body)?)? else { return None };
    let (symbol, place) = meeting_point(context, &conditions)?;
    let there = Total { body: total.body.substitute(&symbol, &place), ..total.clone() }
        .solve(context)
        .filter(|found| found.conditions.is_empty())?;
    let value =
        Expr::cases([(there.value.clone(), symbol.expr().equals(place)), (Expr::infinity(), Expr::boolean(true))]);
    Some(Found::new(if there.value.is_infinite() { there.value } else { value }, Method::Pinched))
}

fn search(integral: Integral, depth: usize) -> Option<Found> {
    if depth > MAX_DEPTH {
        return None;
    }
    let (variable, original) = (integral.range.variable.clone(), integral.body.clone());
    let located =
        integral.location().and_then(|line| Some((integral.substituted(&[], &line, &stand_in(depth, 0))?, line)));
    let (integral, change) = located.unwrap_or((integral, variable.expr()));
    let terms = integral.range.terms(&integral.body)?;
    let start = Reached { integral, terms, change, changes: 0, is_folded: false, conditions: Vec::new() };
    let range = &start.integral.range;
    let is_knotted = start.terms.iter().flat_map(|term| &term.powers).any(|(base, power)| range.is_knot(base, power));
    let found = if is_knotted {
        start.as_odd(&variable, &original)
    } else {
        start.by_substitution(&variable, &original, depth)
    };
    if found.is_some() {
        return found;
    }
    let in_parts = || if is_knotted { None } else { start.in_parts(depth) };
    let conditions = match convergence::verdict(range, &start.terms) {
        Some(Verdict::Diverges(value)) => return Some(Found::new(value, Method::Divergent)),
        Some(Verdict::Converges(conditions)) => conditions,
        None => Vec::new(),
    };
    let mut found = if conditions.is_empty() {
        in_parts()?
    } else {
        // A substitution may need the very sign that convergence does.
        let context = range.outer.assuming(&Expr::and(conditions.iter().cloned()));
        search(Integral { range: range.within(&context), body: start.integral.body.clone() }, depth + 1)
            .or_else(in_parts)?
    };
    found.conditions.extend(conditions);
    if start.change != variable.expr() {
        found = found.without_lines();
    }
    Some(found)
}

/// A variable that no integral further out is using.
fn stand_in(depth: usize, changes: usize) -> Symbol {
    Symbol::dummy(&format!("#{depth}.{changes}"))
}

impl Reached<'_> {
    /// Breadth first, so that the shortest way is the one shown.
    fn by_substitution(&self, variable: &Symbol, original: &Expr, depth: usize) -> Option<Found> {
        if let Some(found) = self.as_standard(variable, original) {
            return Some(found);
        }
        let (mut queue, mut visits) = (VecDeque::new(), 0);
        let (mut current, mut seen) = (None::<Self>, BTreeSet::from([self.change.clone()]));
        loop {
            let parent = current.as_ref().unwrap_or(self);
            let inner: Vec<Expr> = parent
                .integral
                .squared_function()
                .into_iter()
                .chain(candidates(&parent.integral.range, &parent.terms))
                .collect();
            // Two ways often lead to one variable. The second still counts, so that the search is no longer for it.
            let is_new = |inner: &Expr| seen.insert(parent.composed(inner)) || parent.is_folded;
            let (fresh, repeated): (Vec<Expr>, Vec<Expr>) = inner.into_iter().partition(is_new);
            let changed = fresh.iter().filter_map(|inner| parent.changed(inner, depth));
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
            visits += repeated.len();
            current = Some(queue.pop_front()?);
        }
    }

    fn as_odd(&self, variable: &Symbol, original: &Expr) -> Option<Found> {
        self.folded()?.as_standard(variable, original)
    }

    /// A function of this integral's variable, in terms of the first one.
    fn composed(&self, inner: &Expr) -> Expr {
        inner.substitute(&self.integral.range.variable, &self.change)
    }

    fn changed(&self, inner: &Expr, depth: usize) -> Option<Self> {
        let integral = self.integral.substituted(&self.terms, inner, &stand_in(depth, self.changes + 1))?;
        let terms = integral.range.terms(&integral.body)?;
        let change = self.composed(inner);
        Some(Self {
            integral,
            terms,
            change,
            changes: self.changes + 1,
            is_folded: self.is_folded,
            conditions: self.conditions.clone(),
        })
    }

    /// ∫ over (−c, c) as ∫ over (0, c) of f(u) + f(−u). Odd terms cancel, so each half must be known to converge.
    fn folded(&self) -> Option<Self> {
        let old = &self.integral.range;
        (old.settled(&(&old.from + &old.to)).is_zero() || old.is_whole_line()).then_some(())?;
        let has_pole = self.terms.iter().any(|term| term.clone().take_power(&old.point()).looks_negative());
        let Verdict::Converges(conditions) = convergence::verdict(old, &self.terms).filter(|_| !has_pole)? else {
            return None;
        };
        let range = Range::new(old.outer, &old.variable, &Expr::zero(), &old.to);
        let body = &self.integral.body + self.integral.body.substitute(&old.variable, &-old.point());
        let terms = range.terms(&body)?;
        let integral = Integral { body: total_of(&terms), range };
        Some(Self { integral, terms, change: self.change.clone(), changes: self.changes, is_folded: true, conditions })
    }

    fn as_standard(&self, variable: &Symbol, original: &Expr) -> Option<Found> {
        let range = &self.integral.range;
        let values: Vec<Standard> =
            self.terms.iter().map(|term| standard::integral(range, term)).collect::<Option<_>>()?;
        let is_safe = |value: &Standard| {
            value.margins.as_ref().is_some_and(|margins| margins.iter().all(|margin| range.is_positive(margin)))
        };
        let mut found = Found::of(values.iter().map(|standard| standard.value.clone()).sum());
        found.conditions.clone_from(&self.conditions);
        if !values.iter().all(is_safe) {
            match convergence::verdict(range, &self.terms)? {
                Verdict::Converges(conditions) => found.conditions.extend(conditions),
                Verdict::Diverges(value) => return Some(Found::new(value, Method::Divergent)),
            }
        }
        found.methods.extend(self.is_folded.then_some(if self.terms.is_empty() {
            Method::Odd
        } else {
            Method::Folded
        }));
        self.explain(&mut found, &values, variable, original);
        Some(found)
    }

    /// Adds the change of variable, and then an antiderivative or the standard results by name.
    fn explain(&self, found: &mut Found, values: &[Standard], variable: &Symbol, original: &Expr) {
        const MAX_SHOWN_SIZE: usize = 40;
        let range = &self.integral.range;
        let mut shown = variable.clone();
        if self.change != variable.expr() {
            let is_normal =
                values.iter().any(|standard| matches!(standard.method, Method::Gaussian | Method::NormalTail));
            shown =
                Symbol::fresh(if is_normal { "z" } else { "u" }, &[original, &variable.expr(), &range.from, &range.to]);
            found.change = Some((shown.clone(), self.change.clone()));
        }
        if (found.change.is_some() || self.is_folded) && !self.terms.is_empty() {
            found.lines.push(self.written(&shown));
        }
        let parts =
            || self.terms.iter().zip(values).map(|(term, standard)| (range.settled(&term.coefficient), standard));
        let antiderivative =
            parts().map(|(weight, standard)| Some(standard.antiderivative.as_ref()? * weight)).sum::<Option<Expr>>();
        if let Some(antiderivative) = antiderivative.filter(|whole| whole.size() <= MAX_SHOWN_SIZE && !whole.is_zero())
        {
            let tidied = antiderivative.map_args(|part| range.context.simplify(part));
            found.antiderivative = Some(tidied.substitute(&range.variable, &shown.expr()));
            found
                .methods
                .extend(values.iter().map(|standard| standard.method).filter(|&method| method == Method::ByParts));
            return;
        }
        found.methods.extend(values.iter().map(|standard| standard.method));
        let named = parts().map(|(weight, standard)| Some(scaled(&weight, standard.named.clone()?, Form::Times)));
        if (1..=MAX_SHOWN_TERMS).contains(&values.len()) {
            found.lines.extend(named.collect::<Option<Vec<_>>>().map(Form::sum_of));
        }
    }

    /// The integral with its constant in front, and the factors that its terms share behind their bracket.
    fn written(&self, variable: &Symbol) -> Form {
        let range = &self.integral.range;
        let kernels: Vec<Expr> = self.terms.iter().map(Term::kernel).collect();
        let shared =
            kernels[0].split_factors(|factor| kernels.iter().all(|kernel| kernel.factors().contains(factor))).0;
        let bracket: Expr =
            self.terms.iter().zip(&kernels).map(|(term, kernel)| kernel / &shared * &term.coefficient).sum();
        let (inside, outside) = range.settled(&bracket).split_factors(|factor| range.varies(factor));
        let body = (inside * shared).substitute(&range.variable, &variable.expr());
        written(&outside, body, variable, [&range.from, &range.to], false)
    }

    /// Term by term, or a lone term by partial fractions or by parts.
    fn in_parts(&self, depth: usize) -> Option<Found> {
        let range = &self.integral.range;
        let again = |body: Expr| search(Integral { range: range.within(range.outer), body }, depth + 1);
        let [term] = &self.terms[..] else {
            // The longest term is the likeliest to fail, which ends the search.
            let mut terms: Vec<(usize, Expr)> = self.terms.iter().map(Term::value).enumerate().collect();
            terms.sort_by_key(|&(at, _)| Reverse(self.terms[at].kernel().size()));
            let parts =
                terms.into_iter().map(|(at, term)| Some((at, again(term)?))).collect::<Option<BTreeMap<_, _>>>();
            let found = parts.map(|parts| Found::sum(parts.into_values().collect()));
            return found.filter(|found| !found.value.is_fault()).or_else(|| self.by_parts(depth));
        };
        let is_rational = |(base, power): &(Expr, Expr)| power.as_i64().is_some() && range.polynomial(base).is_some();
        let (rational, others): (Vec<_>, Vec<_>) = term.powers.iter().cloned().partition(is_rational);
        let fraction = Term { coefficient: term.coefficient.clone(), exponent: Vec::new(), powers: rational }.value();
        let rest = Term { coefficient: Expr::one(), exponent: term.exponent.clone(), powers: others };
        if rest.is_constant() {
            let Verdict::Converges(conditions) = convergence::verdict(range, &self.terms)? else { return None };
            return Some(Found {
                conditions,
                ..Found::new(rational::by_partial_fractions(range, &fraction)?, Method::PartialFractions)
            });
        }
        let apart = range.context.partial_fractions(&fraction, &range.variable).filter(Expr::is_sum);
        let by_fractions = || {
            again(apart?.distribute(&rest.value())).map(|found| found.without_lines().after(Method::PartialFractions))
        };
        by_fractions().or_else(|| self.by_parts(depth))
    }

    /// ∫ gh = [Gh] − ∫ Gh′, where h is the variable, a log, an arctangent or a distribution function, which h′ is rid of.
    fn by_parts(&self, depth: usize) -> Option<Found> {
        use Function::{Atan, BetaI, GammaP, GammaQ, Log, Phi};
        let range = &self.integral.range;
        let is_simplified = |(base, power): &(Expr, Expr)| {
            count(power).is_some() && matches!(base.head(), Head::Call(Log | Atan | Phi | GammaP | GammaQ | BetaI))
        };
        let is_variable = |(base, power): &(Expr, Expr)| *base == range.point() && power.is_one() && depth == 0;
        let (base, power) = match &self.terms[..] {
            [term] => term
                .powers
                .iter()
                .rfind(|power| is_simplified(power))
                .or_else(|| term.powers.iter().find(|power| is_variable(power)))?,
            terms => terms
                .first()?
                .powers
                .iter()
                .find(|power| is_variable(power) && terms.iter().all(|term| term.powers.contains(power)))?,
        };
        let (factor, inner) = (base.pow(power), Symbol::dummy(&format!("#{depth}")));
        let rest: Expr = self.terms.iter().map(|term| term.value() / &factor).sum();
        let antiderivative = |from: &Expr, to: &Expr| {
            let body = rest.substitute(&range.variable, &inner.expr());
            let found = search(Integral { range: Range::new(&range.context, &inner, from, to), body }, depth + 1)?;
            (!found.value.any(&Expr::is_infinite) && !found.value.is_fault()).then_some(found)
        };
        let attempt = |from: &Expr, to: &Expr, side: i64| {
            let Found { value, conditions, .. } = antiderivative(from, to)?;
            let assumed =
                (!conditions.is_empty()).then(|| range.outer.assuming(&Expr::and(conditions.iter().cloned())));
            let range = range.within(assumed.as_ref().unwrap_or(range.outer));
            let at = |end: &Expr, side| {
                range
                    .context
                    .limit(&(&value * &factor), &range.variable, end, side)
                    .filter(|limit| !limit.is_infinite())
            };
            let ends = at(&range.to, Side::Below)? - at(&range.from, Side::Above)?;
            let rest = search(Integral { body: value * factor.derivative(&range.variable), range }, depth + 1)?;
            let conditions = conditions.into_iter().chain(rest.conditions).collect();
            Some(Found { conditions, ..Found::new((ends - rest.value) * side, Method::ByParts) })
        };
        attempt(&range.from, &range.point(), 1).or_else(|| attempt(&range.point(), &range.to, -1))
    }
}
