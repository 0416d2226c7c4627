//! Better ways to write a factored product.

use super::{cheapest, is_plain_monomial, reading_cost};
use crate::algebra::Context;
use crate::expr::{Aggregate, Constant, Expr, Function, Head, Rational};

impl Context {
    pub(super) fn tidy_product(&self, product: &Expr) -> Expr {
        if is_plain_monomial(product) {
            return product.clone();
        }
        let tidied = || self.budget().spend(product.size() / 4).map(|()| self.tidied_product(product));
        self.remember(&self.tidied, (self.atoms.get(), product.clone()), tidied).unwrap_or_else(|| product.clone())
    }

    fn tidied_product(&self, product: &Expr) -> Expr {
        let product = self.with_gammas_joined(product).map_factors(with_exponential_taken_out);
        let tidied = self.without_leading_minus(&product.map_factors(|factor| self.tidy_factor(factor)));
        if tidied.factors().iter().all(|factor| factor.exponent().as_i64().is_some()) {
            return tidied;
        }
        let joined = self.with_powers_joined(&tidied);
        cheapest([tidied, joined.clone(), with_number_under_root(&joined)])
    }

    /// As `with_signs_settled`, and any bracket may take the minus unless it is positive as it stands.
    pub(super) fn without_leading_minus(&self, product: &Expr) -> Expr {
        let settled = with_signs_settled(product);
        let may_turn = |factor: &&Expr| can_take_a_minus(factor) && !self.seems_nonpositive(&factor.base().negated());
        match settled.looks_negative().then(|| settled.factors().iter().find(may_turn)).flatten() {
            Some(bracket) => with_turned(&settled, bracket),
            None => settled,
        }
    }

    fn tidy_factor(&self, factor: &Expr) -> Expr {
        match (factor.head(), factor.args()) {
            (Head::Add, _) => self.tidy_sum(factor),
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => {
                // exp(θ Σ log x) is (∏x)^θ.
                let as_product = |term: &Expr| {
                    let (sum, power) = term.split_factors(|factor| factor.as_aggregate().is_some());
                    let (Aggregate::Sum, sample, body) = sum.as_aggregate()? else { return None };
                    Some(sample.product(&self.tidy_factor(&body.as_call(Function::Log)?[0])).pow(power))
                };
                let (logs, rest) = exponent.split_terms(|term| as_product(term).is_some());
                let products = logs.terms().iter().filter_map(as_product).product::<Expr>();
                cheapest([self.simplify(exponent).exp(), products * self.simplify(&rest).exp()])
            }
            (Head::Pow, [base, exponent]) => match (self.tidy_factor(base), self.simplify(exponent)) {
                (new_base, new_exponent) if new_base == *base && new_exponent == *exponent => factor.clone(),
                (base, exponent) => base.pow(exponent),
            },
            (Head::Call(Function::Gamma), [z]) if self.facts().is_whole(z) && z.terms()[0].is_one() => {
                (z - 1).apply(Function::Factorial)
            }
            (Head::Call(_) | Head::Cases, _) => factor.map_args(|part| self.simplify(part)),
            (Head::Over(..), [body, rest @ ..]) if !body.args().is_empty() && !body.has_aggregate() => {
                Expr::build(factor.head(), [self.simplify(body)].into_iter().chain(rest.iter().cloned()).collect())
            }
            _ => factor.clone(),
        }
    }

    /// aᵗ/bᵗ = (a/b)ᵗ and √a√b = √(ab), for the bases that are not negative.
    fn with_powers_joined(&self, product: &Expr) -> Expr {
        let mut groups: Vec<(Expr, Vec<Expr>)> = Vec::new();
        for factor in product.factors() {
            let (base, exponent) = (factor.base(), factor.exponent());
            let (exponent, base) = match exponent.as_number() {
                _ if base.is(Constant::E)
                    || exponent.as_i64().is_some()
                    || !self.sign(base).is_nonnegative() && exponent.as_number().is_none() =>
                {
                    (Expr::one(), factor.clone())
                }
                Some(number) => (number.denominator().recip().into(), base.pow(number.numerator())),
                None if exponent.terms().iter().all(Expr::looks_negative) => (exponent.negated(), base.recip()),
                None => (exponent, base.clone()),
            };
            match groups.iter_mut().find(|(own, _)| *own == exponent) {
                Some((_, bases)) => bases.push(base),
                None => groups.push((exponent, vec![base])),
            }
        }
        let joined = |(exponent, bases): (Expr, Vec<Expr>)| {
            let base = Expr::mul_all(bases);
            match (exponent.is_one(), base.split_factors(Expr::is_sum)) {
                (true, _) => base,
                _ if is_all_below(&base) => base.recip().pow(-exponent),
                (_, (sum, rest)) if sum.is_sum() && exponent.as_number().is_none() => {
                    cheapest([sum.distribute(&rest), base]).pow(exponent)
                }
                _ => base.pow(exponent),
            }
        };
        groups.into_iter().map(joined).product()
    }

    /// zΓ(z) = Γ(z + 1), and three gamma functions may be a binomial coefficient or a beta function.
    fn with_gammas_joined(&self, product: &Expr) -> Expr {
        let gammas = |product: &Expr| {
            let gamma = |factor: &Expr| Some((factor.base().as_call(Function::Gamma)?[0].clone(), factor.exponent()));
            product.factors().iter().filter_map(gamma).collect::<Vec<_>>()
        };
        let mut best = product.clone();
        for (mut z, power) in gammas(product) {
            for step in [1, -1] {
                // The factor that the recurrence brings must cancel one that is there.
                while let linear = self.factor(&(&z + step.min(0)))
                    && let next = &best * ((&z + step).gamma() / z.gamma() / linear.pow(step)).pow(&power)
                    && linear.as_number().is_none()
                    && next.coefficient_and_factors().1.len() < best.coefficient_and_factors().1.len()
                    && (step > 0
                        || !self.facts().is_whole(&z)
                        || power.looks_negative()
                        || self.sign(&linear).is_positive())
                {
                    (best, z) = (next, &z + step);
                }
            }
        }
        let all = gammas(&best);
        for (top, power) in &all {
            let opposite: Vec<&Expr> = all.iter().filter(|(_, other)| *other == -power).map(|(z, _)| z).collect();
            for (a, b) in
                opposite.iter().enumerate().flat_map(|(index, a)| opposite[index + 1..].iter().map(move |b| (*a, *b)))
            {
                let (a, b) = if reading_cost(a) <= reading_cost(b) { (a, b) } else { (b, a) };
                let joined = match self.expand(&(a + b - top)).as_i64() {
                    Some(1) if self.facts().is_whole(a) => Expr::call(Function::Binom, vec![top - 1, a - 1]),
                    Some(0) if !self.facts().is_whole(top) => {
                        Expr::call(Function::Beta, vec![a.clone(), b.clone()]).recip()
                    }
                    _ => continue,
                };
                return best * (joined * a.gamma() * b.gamma() / top.gamma()).pow(power);
            }
        }
        best
    }
}

/// eᵃ + eᵇ = eᵃ(1 + e^(b − a)), which also evaluates without overflow.
fn with_exponential_taken_out(factor: &Expr) -> Expr {
    let exponential = |term: &Expr| term.factors().iter().find(|part| part.as_exp().is_some()).cloned();
    match factor.base().terms().iter().map(exponential).collect::<Option<Vec<_>>>() {
        Some(all) if all.len() == 2 && factor.exponent().as_i64().is_some() => {
            let common = all.iter().find(|part| !part.has_data()).unwrap_or(&all[0]);
            factor.base().distribute(&common.recip()).pow(factor.exponent()) * common.pow(factor.exponent())
        }
        _ => factor.clone(),
    }
}

/// √(2S)/2 = √(S/2).
fn with_number_under_root(product: &Expr) -> Expr {
    let (root, rest) =
        product.split_factors(|factor| factor.exponent() == Expr::ratio(1, 2) && factor.as_exp().is_none());
    let number = Expr::number(rest.coefficient_and_factors().0.abs());
    if root.base() == &root || root.base().is_sum() || root.base().factors()[0].as_number().is_none() {
        return product.clone();
    }
    let inside = root.base() * number.pow(2);
    let root = if is_all_below(&inside) { inside.recip().sqrt().recip() } else { inside.sqrt() };
    root * rest / number
}

/// Whether it is 1 over something.
pub(super) fn is_all_below(product: &Expr) -> bool {
    product.factors().iter().all(|factor| {
        factor.exponent().looks_negative() || factor.as_number().is_some_and(|number| number.numerator().is_one())
    })
}

/// A leading minus goes into a bracket that has a term to spare it: −(a − b)/c is (b − a)/c.
pub fn with_signs_settled(product: &Expr) -> Expr {
    if !product.looks_negative() {
        return product.clone();
    }
    // n − 1 and 1 − p are positive by habit, so only a lone bracket, or one above the line with data in it, is turned.
    let is_free = |bracket: &&Expr| {
        bracket.is_sum()
            && (bracket.has_data() && !bracket.has_parameter()
                || bracket.terms().len() > 2
                || product.factors().len() == 2
                || bracket.terms().iter().all(Expr::looks_negative))
    };
    let bracket = product.factors().iter().filter(|factor| can_take_a_minus(factor)).find(is_free);
    bracket.map_or_else(|| product.clone(), |bracket| with_turned(product, bracket))
}

fn can_take_a_minus(factor: &Expr) -> bool {
    factor.base().is_sum()
        && factor.exponent().as_number().is_some_and(|power| power.abs() == Rational::ONE)
        && factor.base().terms().iter().any(Expr::looks_negative)
}

fn with_turned(product: &Expr, bracket: &Expr) -> Expr {
    -(product / bracket) * bracket.base().negated().pow(bracket.exponent())
}
