//! Changes of variable: which to try, and what each makes of an integral.

use super::shape::{Line, is_opened, is_polynomial};
use super::terms::{Part, Range, Term, count, total_of};
use crate::algebra::Side;
use crate::expr::{Domain, Expr, Function, Head, Symbol};
use crate::numeric::quadrature::Stretch;

pub(super) struct Integral<'a> {
    pub range: Range<'a>,
    pub body: Expr,
}

/// The values of a monotone function at the lower and the upper end, and 1 if it rises or −1 if it falls.
struct Image {
    ends: [Expr; 2],
    direction: i64,
}

impl Integral<'_> {
    /// The same integral in the variable `inner`.
    pub fn substituted(&self, terms: &[Term], inner: &Expr, new: &Symbol) -> Option<Self> {
        let range = &self.range;
        let (image, body) = match image(range, inner).zip(inverse(range, inner, new.expr())) {
            Some((image, old)) => {
                let opened = total_of(terms);
                let body = if !terms.is_empty() && opened.size() < self.body.size() { &opened } else { &self.body };
                (image, body.substitute(&range.variable, &old) * old.derivative(new))
            }
            None if self.squared_function().as_ref() == Some(inner) => self.by_solving(inner, new)?,
            None => with_derivative_as_factor(range, terms, inner, new)?,
        };
        let [mut from, mut to] = image.ends.map(|end| if end.is_infinite() { end } else { range.settled(&end) });
        if image.direction < 0 {
            std::mem::swap(&mut from, &mut to);
        }
        let is_sound = !(from.is_fault() || to.is_fault() || body.is_fault());
        is_sound.then(|| Self { range: Range::new(range.outer, new, &from, &to), body: body * image.direction })
    }

    /// The g of a factor exp(−c g²), if it holds the variable more than once: log(x/(1 − x)) − μ.
    pub fn squared_function(&self) -> Option<Expr> {
        let range = &self.range;
        let exponent = self.body.factors().iter().find_map(Expr::as_exp)?;
        let squares = exponent.find_all(&|e| e.exponent() == Expr::int(2) && range.varies(e));
        let [square] = &squares[..] else { return None };
        inverse(range, square.base(), range.point()).is_none().then(|| square.base().clone())
    }

    /// Where the function stands whole it becomes the new variable, and it is solved for whatever is left.
    fn by_solving(&self, inner: &Expr, new: &Symbol) -> Option<(Image, Expr)> {
        let (range, slope) = (&self.range, inner.derivative(&self.range.variable));
        let (image, context) =
            (image_by_limits(range, inner, &slope)?, range.context.declaring(new, Domain::default()));
        let body = context.factor(&(self.body.replace(inner, &new.expr()) / slope));
        if !range.varies(&body) {
            return Some((image, body));
        }
        let [root] = &context.solve(&(inner - new), &range.variable)?[..] else { return None };
        Some((image, context.factor(&body.substitute(&range.variable, &root.value))))
    }

    /// The linear function, other than a multiple of the variable, through which all but polynomial factors hold it.
    pub fn location(&self) -> Option<Expr> {
        let range = &self.range;
        let is_linear = |e: &Expr| {
            range.varies(e) && is_polynomial(e, &range.variable) && !range.varies(&e.derivative(&range.variable))
        };
        let hard = self.body.find_all(&|e| !matches!(e.head(), Head::Add | Head::Mul) && !is_opened(e));
        let hard: Vec<&Expr> = hard.iter().filter(|e| !is_polynomial(e, &range.variable)).collect();
        let lines: Vec<Expr> = hard.iter().flat_map(|e| e.find_all(&is_linear)).collect();
        let root = |line: &Expr| Some(range.settled(&Line::of(line, &range.variable)?.root()));
        let (line, centre) = (lines.first()?, root(lines.first()?)?);
        let is_bare_exponential = hard.iter().all(|e| e.as_exp().is_some_and(is_linear));
        let is_end = centre == range.from || centre == range.to;
        // The root of 1 + tx runs off to infinity at t = 0.
        let is_unsteady = centre.any(&|e| {
            e.exponent().looks_negative() && e.as_exp().is_none() && !range.outer.sign(e.base()).is_nonzero()
        });
        if centre.is_zero()
            || is_unsteady
            || is_bare_exponential && !is_end
            || lines[1..].iter().any(|other| root(other).as_ref() != Some(&centre))
        {
            return None;
        }
        let is_falling =
            centre == range.to || range.from.is_infinite() && !range.to.is_infinite() && is_bare_exponential;
        let direction = if is_falling { -1 } else { 1 };
        Some(match range.signum(&line.derivative(&range.variable)) {
            Some(sign) if line.is_sum() => line.distribute(&Expr::int(sign * direction)),
            Some(sign) => line * (sign * direction),
            None => (range.point() - centre).distribute(&direction.into()),
        })
    }
}

/// The inner functions that may bring the terms nearer to a standard integral, likeliest first.
pub(super) fn candidates(range: &Range, terms: &[Term]) -> Vec<Expr> {
    let (u, mut found) = (range.point(), Vec::new());
    terms.iter().for_each(|term| of_exponent(range, term, &mut found));
    found.extend(terms.iter().filter_map(with_shared_exponent));
    for (base, power) in terms.iter().flat_map(|term| &term.powers) {
        match base.as_call(Function::Log) {
            Some([inner]) if inner.is_sum() => of_bracket(range, inner, &mut found),
            _ if matches!(base.head(), Head::Call(Function::Sin | Function::Cos))
                && !is_polynomial(&base.args()[0], &range.variable) =>
            {
                found.push(base.args()[0].clone());
            }
            _ if base.is_sum() => of_bracket(range, base, &mut found),
            _ if count(power).is_none() => found.push(base.clone()),
            _ => {}
        }
    }
    for term in terms {
        found.extend(
            term.powers.iter().map(|(base, _)| base).filter(|base| matches!(base.head(), Head::Call(_))).cloned(),
        );
        found.extend((term.exponent.len() > 1).then(|| term.exponent_value().negated()));
    }
    if range.from.is_zero()
        && range.to.is_one()
        && terms.iter().any(|term| term.exponent_value().contains(&(Expr::one() - &u)))
    {
        // The odds, written so that they hold the variable once.
        found.push(u.recip() - 1);
    }
    if !range.from.is_infinite() && !range.to.is_infinite() {
        found.push((&u - &range.from) / (&range.to - &range.from));
    } else if !range.from.is_infinite() {
        found.push(&u - &range.from);
    }
    if range.context.sign(&u).is_negative() {
        found.insert(0, -&u);
    }
    let mut distinct = Vec::new();
    for candidate in found {
        if candidate != u && !distinct.contains(&candidate) {
            distinct.push(candidate);
        }
    }
    distinct
}

/// Bases that share an exponent, as in x^(a − 1) (2 − x)^(a − 1), make one function.
fn with_shared_exponent(term: &Term) -> Option<Expr> {
    let powers: Vec<_> = term.powers.iter().filter(|(_, power)| power.as_i64().is_none()).collect();
    let is_shared = powers.len() > 1 && powers.iter().all(|(_, power)| (power - &powers[0].1).as_i64().is_some());
    is_shared.then(|| powers.iter().map(|(base, _)| base.clone()).product())
}

fn of_exponent(range: &Range, term: &Term, found: &mut Vec<Expr>) {
    let (u, mut rest) = (range.point(), term.clone());
    let (linear, square) = (rest.take_rate(&u), rest.take_rate(&u.pow(2)));
    // On the positive side, an odd power or the whole half-line is better served by the gamma integral.
    let suits_normal = |degree: i64| {
        degree == 0 || !range.is_positive(&u) || degree % 2 == 0 && !(range.from.is_zero() && range.to.is_infinite())
    };
    if rest.exponent.is_empty()
        && !square.is_zero()
        && !range.is_positive(&square)
        && (!linear.is_zero() || rest.take_count(&u).is_some_and(suits_normal) && !has_log(&rest))
    {
        let centre = range.settled(&(-linear / (&square * 2)));
        found.push((&u - centre) * range.settled(&(&square * -2).sqrt()));
    }
    for Part { coefficient, kernel } in term.exponent.iter().filter(|part| part.kernel != u) {
        if kernel.exponent() == Expr::int(2) && *kernel.base() != u {
            found.push(kernel.base().clone());
        }
        found.push(range.signum(coefficient).map_or_else(|| kernel.clone(), |sign| kernel * coefficient * sign));
    }
}

fn has_log(term: &Term) -> bool {
    term.powers.iter().any(|(base, _)| base.as_call(Function::Log).is_some())
}

/// 1 + y and 1 − y lead to a beta integral, and a quadratic to its completed square.
fn of_bracket(range: &Range, bracket: &Expr, found: &mut Vec<Expr>) {
    let (varying, constant) = bracket.split_terms(|term| range.varies(term));
    if !varying.is_sum() && !constant.is_zero() {
        let y = &varying / &constant;
        match range.signum(&y) {
            Some(1) => found.extend([(&y + 1).recip(), y.clone(), y.recip()]),
            Some(_) if constant.looks_negative() => found.push(-y.recip()),
            Some(_) => found.push(-y),
            None => found.push(varying.split_factors(|factor| range.varies(factor)).0),
        }
    } else if let Some([_, linear, square]) = range.polynomial(bracket).as_deref() {
        found.push(range.point() + range.settled(&(linear / (square * 2))));
    }
    found.push(bracket.clone());
}

/// The one argument that holds the variable, and the product or sum of the others.
fn peeled(range: &Range, e: &Expr) -> Option<(Expr, Expr)> {
    let (mut inside, outside): (Vec<Expr>, Vec<Expr>) = e.args().iter().cloned().partition(|arg| range.varies(arg));
    let others = if e.is_sum() { Expr::add_all(outside) } else { Expr::mul_all(outside) };
    inside.pop().filter(|_| inside.is_empty()).map(|inner| (inner, others))
}

fn rising_inverse(function: Function, value: &Expr) -> Option<Expr> {
    match function {
        Function::Log => Some(value.exp()),
        Function::Atan => Some(value.apply(Function::Tan)),
        Function::Phi => Some(value.apply(Function::PhiInverse)),
        _ => None,
    }
}

/// The variable in terms of the value of a function that holds it once.
fn inverse(range: &Range, e: &Expr, value: Expr) -> Option<Expr> {
    if e.as_symbol().is_some() {
        return Some(value);
    }
    let (inner, other) = peeled(range, e)?;
    let value = match e.head() {
        Head::Add => value - other,
        Head::Mul => value / other,
        Head::Pow if e.as_exp().is_some() => value.log(),
        Head::Pow => value.pow(other.recip()),
        Head::Call(function) => rising_inverse(*function, &value)?,
        _ => return None,
    };
    inverse(range, &inner, value)
}

/// For a chain of monotone steps.
fn image(range: &Range, e: &Expr) -> Option<Image> {
    if e.as_symbol().is_some() {
        return Some(Image { ends: [range.from.clone(), range.to.clone()], direction: 1 });
    }
    let (inner, other) = peeled(range, e)?;
    let Image { ends, direction } = image(range, &inner)?;
    let sign = || range.signum(&other);
    let (ends, turn) = match e.head() {
        Head::Add => (ends.map(|end| if end.is_infinite() { end } else { range.settled(&(end + &other)) }), 1),
        Head::Mul => {
            let sign = sign()?;
            (ends.map(|end| if end.is_infinite() { end * sign } else { end * &other }), sign)
        }
        Head::Pow if e.as_exp().is_some() => (ends.map(|end| end.exp()), 1),
        Head::Pow if *e.base() == inner && range.is_positive(&inner) => {
            let sign = sign()?;
            let raised = |end: Expr| match end.is_zero() || end.is_infinite() {
                true if end.is_zero() == (sign > 0) => Expr::zero(),
                true => Expr::infinity(),
                false => end.pow(&other),
            };
            (ends.map(raised), sign)
        }
        Head::Call(function @ (Function::Log | Function::Atan | Function::Phi)) => {
            (ends.map(|end| end.apply(*function)), 1)
        }
        _ => return None,
    };
    Some(Image { ends, direction: direction * turn })
}

/// ∫ g(φ) φ′ = ∫ g, which needs no inverse.
fn with_derivative_as_factor(range: &Range, terms: &[Term], inner: &Expr, new: &Symbol) -> Option<(Image, Expr)> {
    let pivot = inner.factors().iter().find(|factor| factor.is_sum()).unwrap_or(inner);
    let others = (inner / pivot).factors().to_vec();
    let rewritten = |term: &Term| {
        let power = |(base, power): &(Expr, Expr)| match base.as_call(Function::Log) {
            _ if base == pivot => {
                others.iter().map(|other| other.pow(-power)).product::<Expr>() * new.expr().pow(power)
            }
            Some([argument]) if argument == pivot => {
                (new.expr().log() - others.iter().map(Expr::log).sum::<Expr>()).pow(power)
            }
            _ => base.replace(inner, &new.expr()).pow(power),
        };
        let exponent = term.exponent_value();
        let exponent = if exponent == inner.negated() { -new.expr() } else { exponent.replace(inner, &new.expr()) };
        term.powers.iter().map(power).product::<Expr>() * exponent.exp() * &term.coefficient
    };
    let slope = inner.derivative(&range.variable);
    let body = terms.iter().map(rewritten).sum::<Expr>() / &slope;
    if visibly_varies(range, &body, inner, new) {
        return None;
    }
    let body = range.context.declaring(new, Domain::default()).factor(&body);
    (!range.varies(&body)).then_some(())?;
    Some((image_by_limits(range, inner, &slope)?, body))
}

/// Whether the body moves with the old variable while the new one is held. Two values settle most cases.
fn visibly_varies(range: &Range, body: &Expr, inner: &Expr, new: &Symbol) -> bool {
    let Some(mut point) = range.outer.points().first().filter(|_| !body.has_integral()).cloned() else { return false };
    let stretch = Stretch::new(point.value(&range.from), point.value(&range.to));
    point.set(&range.variable, stretch.point(-0.3));
    point.set(new, point.value(inner));
    let (first, scale) = (point.value(body), point.magnitude(body));
    point.set(&range.variable, stretch.point(0.4));
    (point.value(body) - first).abs() > 1e-6 * (scale + point.magnitude(body))
}

fn image_by_limits(range: &Range, inner: &Expr, slope: &Expr) -> Option<Image> {
    let direction = range.signum(slope)?;
    let limit = |end: &Expr, side| range.context.limit(inner, &range.variable, end, side);
    Some(Image { ends: [limit(&range.from, Side::Above)?, limit(&range.to, Side::Below)?], direction })
}
