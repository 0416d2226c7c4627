//! The standard integrals that one term is read against.
//!
//! Each gives the finite part: the value continued analytically to where the term alone diverges. Whether the whole
//! integrand converges is decided apart, and where it does, the finite parts add up to its integral.

use super::gammas::{beta_share, falling, reflected};
use super::terms::{Range, Term, count};
use super::{Method, rational, trigonometric};
use crate::derivation::Form;
use crate::expr::{Constant, Expr, Function, Symbol};

pub(super) struct Standard {
    pub value: Expr,
    pub method: Method,
    /// The term converges if all of these are positive. `None` leaves that to a study of the ends.
    pub margins: Option<Vec<Expr>>,
    /// The value as the standard result gives it, Γ(3)/λ³, without the term's coefficient.
    pub named: Option<Form>,
    /// Likewise without the coefficient.
    pub antiderivative: Option<Expr>,
}

impl Standard {
    pub fn new(value: Expr, method: Method, margins: impl IntoIterator<Item = Expr>) -> Self {
        Self { value, method, margins: Some(margins.into_iter().collect()), named: None, antiderivative: None }
    }

    /// From an antiderivative that is taken to vanish at an infinite end.
    fn direct(
        range: &Range,
        antiderivative: impl Fn(&Expr) -> Expr,
        method: Method,
        margins: impl IntoIterator<Item = Expr>,
    ) -> Self {
        Self {
            antiderivative: Some(antiderivative(&range.point())),
            ..Self::new(between_ends(range, antiderivative), method, margins)
        }
    }
}

pub(super) fn integral(range: &Range, term: &Term) -> Option<Standard> {
    let forms =
        [power, gamma, beta, gaussian, inverse_gaussian, alternating, trigonometric::integral, rational::integral];
    let found = forms.iter().find_map(|form| form(range, term.clone()))?;
    (!found.value.is_fault()).then(|| Standard { value: found.value * &term.coefficient, ..found })
}

fn is_positive_half_line(range: &Range) -> bool {
    range.from.is_zero() && range.to.is(Constant::Infinity)
}

fn is_unit_interval(range: &Range) -> bool {
    range.from.is_zero() && range.to.is_one()
}

/// The change in an antiderivative that is taken to vanish at an infinite end.
pub(super) fn between_ends(range: &Range, antiderivative: impl Fn(&Expr) -> Expr) -> Expr {
    let at = |end: &Expr| if end.is_infinite() { Expr::zero() } else { antiderivative(end) };
    at(&range.to) - at(&range.from)
}

/// u^(a − 1) log^k u
fn power(range: &Range, mut term: Term) -> Option<Standard> {
    let u = range.point();
    let (a, logs) = (term.take_power(&u) + 1, term.take_count(&u.log())?);
    let is_polynomial = logs == 0 && a.as_i64().is_some_and(|a| a > 0);
    if !term.is_constant() || !is_polynomial && !range.is_positive(&u) {
        return None;
    }
    let antiderivative = |end: &Expr| match (end.is_zero(), a.is_zero()) {
        (true, _) => Expr::zero(),
        (_, true) => end.log().pow(logs + 1) / (logs + 1),
        _ => {
            let part = |j: i64| falling(&logs.into(), j) * end.log().pow(logs - j) / -(-&a).pow(j + 1);
            end.pow(&a) * (0..=logs).map(part).sum::<Expr>()
        }
    };
    let at_infinity = (range.from.is_infinite() || range.to.is_infinite()).then(|| -&a);
    let margins = range.from.is_zero().then(|| a.clone()).into_iter().chain(at_infinity);
    Some(Standard::direct(range, antiderivative, Method::Direct, margins))
}

/// Γ(z + ε) without the factor 1/ε that it has at a pole, and whether z is one.
fn gamma_near(z: &Expr, epsilon: &Expr) -> (Expr, bool) {
    match count(&-z) {
        Some(depth) => ((epsilon + 1).gamma() / falling(&(epsilon - 1), depth), true),
        None => ((z + epsilon).gamma(), false),
    }
}

/// The constant term at ε = 0 of the derivative of this order, for `regular` itself or, at a pole, `regular`/ε.
fn finite_part(range: &Range, regular: &Expr, epsilon: &Symbol, order: i64, is_pole: bool) -> Option<Expr> {
    // Each derivative is the gamma functions and exponentials times a bracket, which keeps ψ(a) − log b together.
    let is_kept = |factor: &Expr| factor.base().as_call(Function::Gamma).is_some() || !factor.base().has(epsilon);
    let (kept, mut bracket) = regular.split_factors(is_kept);
    let log_slope: Expr = kept.factors().iter().map(|factor| factor.derivative(epsilon) / factor).sum();
    for _ in 0..order + i64::from(is_pole) {
        range.context.budget().spend(10 * bracket.size())?;
        bracket = &bracket * &log_slope + bracket.derivative(epsilon);
    }
    let derivative = kept * bracket;
    Some(derivative.substitute(epsilon, &Expr::zero()) / if is_pole { order + 1 } else { 1 })
}

/// u^(a − 1) e^(−bu) log^k u
fn gamma(range: &Range, mut term: Term) -> Option<Standard> {
    let u = range.point();
    let (a, logs, b) = (term.take_power(&u) + 1, term.take_count(&u.log())?, term.take_rate(&u).negated());
    if !term.is_constant() || b.is_zero() {
        return None;
    }
    if is_positive_half_line(range) {
        let epsilon = Symbol::dummy("#a");
        let (gamma, is_pole) = gamma_near(&a, &epsilon.expr());
        let value = finite_part(range, &(gamma / b.pow(&a + &epsilon)), &epsilon, logs, is_pole)?;
        let named = (!is_pole).then(|| named_gamma(&a, &b, logs).unwrap_or_else(|| Form::of(&value)));
        let antiderivative = (a.is_one() && logs == 0).then(|| -(-&b * &u).exp() / &b);
        return Some(Standard {
            named,
            antiderivative,
            ..Standard::new(value, Method::Gamma { has_logs: logs > 0 }, [a, b])
        });
    }
    (logs == 0).then_some(())?;
    let tails = [(&range.from, -&b), (&range.to, b.clone())].into_iter().filter(|(end, _)| end.is_infinite());
    let tails = tails.map(|(_, margin)| margin);
    if let Some(degree) = count(&(&a - 1)) {
        let antiderivative = |end: &Expr| {
            let part = |j: i64| falling(&degree.into(), j) * end.pow(degree - j) / b.pow(j + 1);
            -(-&b * end).exp() * (0..=degree).map(part).sum::<Expr>()
        };
        let method = if degree == 0 { Method::Direct } else { Method::ByParts };
        return Some(Standard::direct(range, antiderivative, method, tails));
    }
    [&u, &a, &b].into_iter().all(|positive| range.is_positive(positive)).then_some(())?;
    let share = |end: &Expr, is_upper: bool| match (a == Expr::ratio(1, 2), is_upper) {
        (true, false) => (&b * end).sqrt().apply(Function::Erf),
        (true, true) => (&b * end).sqrt().apply(Function::Erfc),
        _ => Expr::call(if is_upper { Function::GammaQ } else { Function::GammaP }, vec![a.clone(), &b * end]),
    };
    let share = match range.to.is_infinite() {
        true => share(&range.from, true),
        false => share(&range.to, false) - share(&range.from, false),
    };
    Some(Standard::new(share * a.gamma() / b.pow(&a), Method::IncompleteGamma, []))
}

/// Γ(a)/b^a, or Γ′(a) and Γ″(a) for the logs.
fn named_gamma(a: &Expr, b: &Expr, logs: i64) -> Option<Form> {
    let gamma = Form::Call(Function::Gamma, vec![a.into()]);
    match (logs, b.is_one()) {
        (0, true) => Some(gamma),
        (0, false) if b.exponent().looks_negative() => Some(Form::Product(vec![gamma, Form::of(&b.recip().pow(a))])),
        (0, false) => Some(gamma.divided_by(if a.is_one() { Form::of(b) } else { Form::of(b).raised(a) })),
        (1..=3, true) => Some(Form::primed("Gamma", logs as u8).at([a])),
        _ => None,
    }
}

/// u^(a − 1) (1 − u)^(b − 1) log^j u log^k (1 − u)
fn beta(range: &Range, mut term: Term) -> Option<Standard> {
    let (u, rest) = (range.point(), Expr::one() - range.point());
    let (a, b) = (term.take_power(&u) + 1, term.take_power(&rest) + 1);
    let (j, k) = (term.take_count(&u.log())?, term.take_count(&rest.log())?);
    term.is_constant().then_some(())?;
    if is_unit_interval(range) {
        let [first, second] = ["#a", "#b"].map(Symbol::dummy);
        let shift = first.expr() + &second;
        let ((left, left_pole), (right, right_pole)) = (gamma_near(&a, &first.expr()), gamma_near(&b, &second.expr()));
        let (below, vanishes) = gamma_near(&range.settled(&(&a + &b)), &shift);
        let regular = left * right / below * if vanishes { shift } else { Expr::one() };
        let value = finite_part(range, &finite_part(range, &regular, &first, j, left_pole)?, &second, k, right_pole)?;
        let value = reflected(&a, &range.settled(&(&a + &b))).filter(|_| j + k == 0).unwrap_or(value);
        let named = (j + k == 0 && !left_pole && !right_pole)
            .then(|| Form::Call(Function::Beta, vec![(&a).into(), (&b).into()]));
        return Some(Standard { named, ..Standard::new(value, Method::Beta { has_logs: j + k > 0 }, [a + k, b + j]) });
    }
    // With a whole shape there is an elementary form, which a substitution finds.
    let is_special = j + k == 0 && count(&a).is_none() && count(&b).is_none();
    (is_special && [&u, &rest, &a, &b].into_iter().all(|positive| range.is_positive(positive))).then_some(())?;
    let share = |end: &Expr| beta_share(&a, &b, end);
    let value = between_ends(range, share) * a.gamma() * b.gamma() / (&a + &b).gamma();
    Some(Standard::new(value, Method::IncompleteBeta, []))
}

/// u^k e^(−u²/2), and over the whole line also times Φ(c + du)
fn gaussian(range: &Range, mut term: Term) -> Option<Standard> {
    let u = range.point();
    let degree = term.take_count(&u)?;
    (term.take_rate(&u.pow(2)) == Expr::ratio(-1, 2) && term.exponent.is_empty()).then_some(())?;
    let value = match &term.powers[..] {
        [] => gaussian_moment(range, degree),
        [(base, power)] if power.is_one() && range.is_whole_line() => {
            let line = range.polynomial(&base.as_call(Function::Phi)?[0])?;
            let [c, d] = &line[..] else { return None };
            skewed_moment(range, degree, c, d)
        }
        [(base, power)] if power.is_one() && degree == 0 && is_positive_half_line(range) => {
            // The chance that a pair of independent normal variables falls in a wedge.
            let slope = Some(&base.as_call(Function::Phi)?[0] / &u).filter(|slope| !range.varies(slope))?;
            (Expr::pi() / 2 + slope.apply(Function::Atan)) / (Expr::pi() * 2).sqrt()
        }
        _ => return None,
    };
    let is_tail = [&range.from, &range.to].iter().any(|end| !end.is_infinite() && !end.is_zero());
    let antiderivative = (degree == 1 && term.powers.is_empty()).then(|| -(-u.pow(2) / 2).exp());
    Some(Standard {
        antiderivative,
        ..Standard::new(value, if is_tail { Method::NormalTail } else { Method::Gaussian }, [])
    })
}

fn gaussian_moment(range: &Range, degree: i64) -> Expr {
    if degree == 0 {
        let share = range.to.apply(Function::Phi) - range.from.apply(Function::Phi);
        return (Expr::pi() * 2).sqrt() * share;
    }
    let ends = between_ends(range, |end| -end.pow(degree - 1) * (-end.pow(2) / 2).exp());
    if degree == 1 { ends } else { ends + gaussian_moment(range, degree - 2) * (degree - 1) }
}

/// By parts, which turns Φ into a second normal density.
fn skewed_moment(range: &Range, degree: i64, c: &Expr, d: &Expr) -> Expr {
    let (spread, root) = ((d.pow(2) + 1).sqrt(), (Expr::pi() * 2).sqrt());
    if degree == 0 {
        return (c / spread).apply(Function::Phi) * root;
    }
    let centre = -c * d / spread.pow(2);
    let part = |j: i64| {
        let choices = Expr::call(Function::Binom, vec![(degree - 1).into(), j.into()]);
        choices * centre.pow(degree - 1 - j) * gaussian_moment(range, j) / spread.pow(j + 1)
    };
    let product = (0..degree).map(part).sum::<Expr>() * d * (-(c / &spread).pow(2) / 2).exp() / root;
    if degree == 1 { product } else { product + skewed_moment(range, degree - 2, c, d) * (degree - 1) }
}

/// u^(p − 1) e^(−au − b/u), where p is half an odd number
fn inverse_gaussian(range: &Range, mut term: Term) -> Option<Standard> {
    let u = range.point();
    let (p, a, b) = (term.take_power(&u) + 1, -term.take_rate(&u), -term.take_rate(&u.recip()));
    let order = count(&(p.abs() - Expr::ratio(1, 2)))?;
    (term.is_constant() && !a.is_zero() && !b.is_zero() && range.is_positive(&u)).then_some(())?;
    // The integral with p = ±1/2 is known, and each derivative by the rate on its own side moves p one further out.
    let rate = Symbol::dummy("#a");
    let (outward, inward) = if p.looks_negative() { (b.clone(), a.clone()) } else { (a.clone(), b.clone()) };
    let exponent = rate.expr().sqrt() * inward.sqrt() * 2;
    let below = |end: &Expr| {
        if end.is_zero() || end.is_infinite() {
            return (-&exponent).exp() * i64::from(end.is_infinite());
        }
        let (side, end) = if p.looks_negative() { (-1, end.recip()) } else { (1, end.clone()) };
        let (near, far) = ((&end * &rate * 2).sqrt(), (&inward * 2 / &end).sqrt());
        let main = (-&exponent).exp() * ((&near - &far) * side).apply(Function::Phi);
        main - exponent.exp() * (-near - far).apply(Function::Phi) * side
    };
    let base = (Expr::pi() / &rate).sqrt() * (below(&range.to) - below(&range.from));
    let value = (0..order).fold(base, |value, _| -value.derivative(&rate)).substitute(&rate, &outward);
    Some(Standard::new(value, Method::InverseGaussian, [a, b]))
}

/// u^(a − 1) (1 + u)^(−m) log^k u between 0 and 1, where m is whole
fn alternating(range: &Range, mut term: Term) -> Option<Standard> {
    let u = range.point();
    let (a, logs) = (term.take_power(&u) + 1, term.take_count(&u.log())?);
    let depth = count(&-term.take_power(&(&u + 1)))?;
    let is_rational = logs == 0 && a.as_number().is_some();
    (term.is_constant() && is_unit_interval(range) && depth > 0 && !is_rational && count(&-&a).is_none())
        .then_some(())?;
    let epsilon = Symbol::dummy("#a");
    let shape = &a + &epsilon;
    let first = (((&shape + 1) / 2).polygamma(0) - (&shape / 2).polygamma(0)) / 2;
    let regular = (1..depth).fold(first, |lower, m| (Expr::int(2).pow(-m) - (&shape - m) * lower) / m);
    Some(Standard::new(finite_part(range, &regular, &epsilon, logs, false)?, Method::Alternating, [a]))
}
