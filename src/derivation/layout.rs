//! How a canonical expression is written: fractions, roots, and the order of terms and factors.

use super::{Form, Label, Link};
use crate::expr::{Aggregate, Domain, Expr, Function, Head, Rational, Relation, Role, Sample, Symbol};

const MOST_TERMS_LAID_OUT: usize = 20;

impl Form {
    /// The expression as a textbook would set it. The result is no `Value`, and holds one only for a long bracket.
    pub fn of(e: &Expr) -> Self {
        let all = |args: &[Expr]| args.iter().map(Self::of).collect::<Vec<_>>();
        let four = |args: &[Expr]| Box::new([0, 1, 2, 3].map(|index| Self::of(&args[index])));
        match (e.head(), e.args()) {
            (Head::Number(_) | Head::Mul | Head::Pow, _) => product(e),
            (Head::Constant(constant), _) => Self::Constant(*constant),
            (Head::Symbol(symbol), _) => Self::Symbol(symbol.clone()),
            (Head::Add, _) => Self::Sum(Self::reading_order(e).into_iter().map(Self::of).collect()),
            (Head::Call(function @ (Function::Min | Function::Max)), args) => {
                Self::Call(*function, args.iter().rev().map(Self::of).collect())
            }
            (Head::Call(function), args) => Self::Call(*function, all(args)),
            (Head::Over(aggregate, block), args) => {
                let sample = Sample { block: *block, size: args[1].clone() };
                Self::Over(*aggregate, sample, args[..1].iter().chain(&args[2..]).map(Self::of).collect())
            }
            (Head::Cases, args) => {
                let condition = |condition: &Expr| condition.truth().is_none().then(|| Self::of(condition));
                let mut branches: Vec<_> =
                    args.chunks_exact(2).map(|pair| (Self::of(&pair[0]), condition(&pair[1]))).collect();
                if let [(_, Some(_))] = branches[..] {
                    branches.push((0.into(), None));
                }
                Self::Cases(branches)
            }
            (Head::Integral, args) => Self::Integral(four(args)),
            (Head::Series, args) => Self::Series(four(args)),
            (Head::Relation(relation), args) => Self::of(&args[0]).linked(Link::Is(*relation), Self::of(&args[1])),
            (Head::And | Head::Or, []) => {
                Self::from(0).linked(Link::Is(Relation::Less), i64::from(e.truth() == Some(true)))
            }
            (Head::And, parts) => conjunction(parts),
            (Head::Or, parts) => Self::Or(all(parts)),
        }
    }

    /// That the value lies in the domain: x > 0, 0 < θ ≤ 1, x ∈ {0, 1, …}, −∞ < μ < ∞.
    pub fn membership(value: &Expr, domain: &Domain) -> Self {
        let members = match (&domain.listed, domain.members()) {
            (Some(listed), _) => listed.iter().map(Self::of).collect(),
            (None, Some(members)) if members.len() <= 4 => members.iter().map(Self::of).collect(),
            _ if domain.whole => {
                let (from, to) = (domain.from(), domain.to());
                let shown = match (&domain.lower, &domain.upper) {
                    (Some(_), None) => vec![Some(&from + 0), Some(&from + 1), None],
                    (Some(_), Some(_)) => vec![Some(&from + 0), Some(&from + 1), None, Some(to)],
                    (None, Some(_)) => vec![None, Some(&to - 1), Some(to)],
                    (None, None) => vec![None, Some((-1).into()), Some(0.into()), Some(1.into()), None],
                };
                shown.iter().map(|member| member.as_ref().map_or(Self::Ellipsis, Self::of)).collect()
            }
            _ if domain.ends().next().is_none() => {
                let less = Link::Is(Relation::Less);
                return Self::of(&domain.from()).linked(less, Self::of(value)).linked(less, Self::of(&domain.to()));
            }
            _ => return Self::of(&domain.between_ends(value)),
        };
        Self::of(value).linked(Link::In, Self::Set(members))
    }

    /// The terms of a sum as they are read: higher powers first, a number last, and no leading minus if that can be helped.
    pub fn reading_order(sum: &Expr) -> Vec<&Expr> {
        let mut terms: Vec<&Expr> = sum.terms().iter().collect();
        terms.sort_by_cached_key(|term| term_rank(term));
        if let [other, one] = terms[..]
            && one.is_one()
            && !is_count_like(other)
        {
            terms.swap(0, 1);
        }
        if let Some(first) = terms.iter().position(|term| !term.looks_negative()) {
            terms[..=first].rotate_right(1);
        }
        terms
    }
}

/// n + 1 and 2θ + 1, against 1 + x and 1 + e^θ.
fn is_count_like(term: &Expr) -> bool {
    let is_plain = |factor: &Expr| factor.as_symbol().is_some_and(|symbol| !symbol.is_data());
    term.coefficient_and_factors().1.iter().all(is_plain)
}

fn term_rank(term: &Expr) -> (bool, bool, i64, i64) {
    let (mut degree, mut has_call) = (0, false);
    for factor in term.coefficient_and_factors().1 {
        let power = factor.exponent().as_number().map_or(1.0, Rational::to_f64);
        let weight = match factor.base().head() {
            Head::Symbol(symbol) if symbol.role() == Role::Covariate { block: symbol.row_of().unwrap_or(0) } => -2.0,
            Head::Symbol(symbol) if symbol.role() == Role::Square => 2.0,
            Head::Symbol(symbol) if symbol.is_data() => 1.25,
            Head::Symbol(_) | Head::Over(..) => 1.0,
            _ => 0.0,
        };
        has_call |= matches!(factor.base().head(), Head::Add) && power.fract() != 0.0;
        degree += (power * weight * 16.0) as i64;
    }
    (has_call, term.as_number().is_some(), -degree, i64::from(!term.has_data()))
}

fn factor_rank(factor: &Expr) -> u8 {
    let has_plain_exponent = factor.exponent().as_number().is_some_and(Rational::is_integer);
    let is_root = factor.exponent().as_number().is_some() && !has_plain_exponent;
    match factor.base().head() {
        _ if factor.as_exp().is_some() => 11,
        Head::Call(Function::Binom) => 1,
        Head::Symbol(symbol) if symbol.role() == Role::Square => 4,
        _ if is_root => 8,
        Head::Number(_) => 0,
        Head::Symbol(symbol) if has_plain_exponent && symbol.role() == Role::Size => 2,
        Head::Add if has_plain_exponent && is_in_sizes(factor.base()) => 3,
        Head::Constant(_) => 3,
        Head::Symbol(symbol) if has_plain_exponent && symbol.role() <= Role::Parameter => 4,
        Head::Symbol(symbol) if symbol.role() <= Role::Parameter => 5,
        Head::Symbol(_) | Head::Over(Aggregate::Mean | Aggregate::Min | Aggregate::Max, _) => 6,
        Head::Add if factor.base().has_aggregate() => 9,
        Head::Add | Head::Mul | Head::Pow => 7,
        Head::Call(Function::Factorial | Function::Gamma | Function::Beta) => 10,
        Head::Over(..) => 12,
        Head::Call(Function::Ind) => 14,
        _ => 13,
    }
}

fn is_in_sizes(e: &Expr) -> bool {
    e.has_symbol() && !e.any(&|part| part.as_symbol().is_some_and(|symbol| symbol.role() != Role::Size))
}

fn differ_by_a_number(a: &Expr, b: &Expr) -> bool {
    let starts_with_number = |e: &Expr| e.is_sum() && e.terms()[0].as_number().is_some();
    starts_with_number(a) && starts_with_number(b) && a.terms()[1..] == b.terms()[1..]
}

fn product(e: &Expr) -> Form {
    let (coefficient, factors) = e.coefficient_and_factors();
    let mut sorted: Vec<&Expr> = factors.iter().collect();
    // (n − 1)(n − 2) and (n + 1)(n + 2) both move away from n.
    let offset =
        |factor: &Expr| factor.base().is_sum().then(|| factor.base().terms()[0].as_number().map(Rational::abs));
    sorted.sort_by_key(|factor| factor_rank(factor));
    for alike in sorted.chunk_by_mut(|a, b| differ_by_a_number(a.base(), b.base())) {
        alike.sort_by_key(|factor| offset(factor));
    }
    let number = |number: Rational| if number.is_one() { vec![] } else { vec![Form::Number(number)] };
    let (mut above, mut below) = (number(coefficient.numerator().abs()), number(coefficient.denominator()));
    for factor in sorted {
        let (base, exponent) = (factor.base(), factor.exponent());
        match factor.as_exp() {
            Some(exponent) => above.push(Form::Exp(Box::new(Form::of(exponent)))),
            None if exponent.terms().iter().all(Expr::looks_negative) => below.push(power(base, &exponent.negated())),
            None => above.push(power(base, &exponent)),
        }
    }
    let product = |factors: Vec<Form>| match factors.is_empty() {
        true => Form::Number(Rational::ONE),
        false => Form::product_of(factors),
    };
    let magnitude = if below.is_empty() { product(above) } else { product(above).divided_by(product(below)) };
    if coefficient.is_negative() { magnitude.negative() } else { magnitude }
}

fn power(base: &Expr, exponent: &Expr) -> Form {
    // Thousands of entries of a matrix may share one long bracket, which is laid out only if it is shown.
    let of_base = || if base.terms().len() > MOST_TERMS_LAID_OUT { Form::from(base) } else { Form::of(base) };
    if exponent.is_one() {
        return of_base();
    }
    if let Some(square) = base.as_symbol().filter(|symbol| symbol.role() == Role::Square)
        && let doubled = exponent * 2
        && doubled.coefficient_and_factors().0.is_integer()
        && !doubled.is_sum()
    {
        return root_of_square(square, &doubled);
    }
    if *exponent == Expr::ratio(1, 2) {
        Form::Root(Box::new(Form::of(base)))
    } else {
        of_base().raised(Form::of(exponent))
    }
}

/// σ⁴, not (σ²)².
fn root_of_square(square: &Symbol, exponent: &Expr) -> Form {
    let root = Form::Label(Label::new(square.name())).meaning(&square.expr().sqrt());
    if exponent.is_one() { root } else { root.raised(Form::of(exponent)) }
}

/// x > 0 and x < 1 become 0 < x < 1.
fn conjunction(parts: &[Expr]) -> Form {
    let rising =
        |part: &Expr| part.as_relation().is_some_and(|(_, is, _)| matches!(is, Relation::Less | Relation::LessEqual));
    let mut parts = parts.to_vec();
    for at in 1..parts.len() {
        if let Some((value, is @ (Relation::Greater | Relation::GreaterEqual), low)) = parts[at - 1].as_relation()
            && rising(&parts[at])
            && parts[at].args()[0] == *value
        {
            parts[at - 1] = low.related(is.flipped(), value);
        }
    }

    let chains = parts.chunk_by(|a, b| rising(a) && rising(b) && a.args()[1] == b.args()[0]).map(|chain| {
        let links = chain[1..].iter().filter_map(Expr::as_relation);
        links.fold(Form::of(&chain[0]), |form, (_, is, right)| form.linked(Link::Is(is), Form::of(right)))
    });
    Form::one_or(chains, Form::And)
}
