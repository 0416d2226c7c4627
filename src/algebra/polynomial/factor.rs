//! Factoring in several kernels: contents, quadratics, linear factors and repeated factors.
//!
//! A product of unlike factors, each of degree 2 or more in every kernel, stays whole. That costs a cancellation, never the truth.

use super::{KernelId, Monomial, Polynomial, UNIT};
use crate::algebra::Budget;
use crate::expr::Rational;
use num_integer::Integer;

const MAX_DEGREE: i64 = 24;
const MAX_DIVISORS: usize = 96;

/// The factors of a primitive polynomial, each primitive, with repeats.
pub fn irreducible_factors(polynomial: &Polynomial, budget: &Budget) -> Option<Vec<Polynomial>> {
    let (mut open, mut found) = (vec![polynomial.clone()], Vec::new());
    while let Some(next) = open.pop() {
        if next.len() < 2 {
            continue;
        }
        budget.spend(next.len())?;
        let divisor = proper_divisor(&next, budget).filter(|divisor| divisor.len() > 1 && *divisor != next);
        match divisor.and_then(|divisor| Some([next.divided_by(&divisor, budget)?, divisor])) {
            Some(parts) => open.extend(parts),
            None => found.push(next),
        }
    }
    budget.spend(0).map(|()| found)
}

fn proper_divisor(polynomial: &Polynomial, budget: &Budget) -> Option<Polynomial> {
    let mut uses: Vec<(KernelId, i64)> = polynomial.powers().copied().collect();
    uses.sort_unstable();
    let shape = |uses: &[(KernelId, i64)]| {
        let ((kernel, degree), coarse) = (uses[uses.len() - 1], uses.iter().fold(0, |step, power| power.1.gcd(&step)));
        (degree / coarse.gcd(&UNIT), kernel, coarse)
    };
    let (degree, kernel, coarse) = uses.chunk_by(|a, b| a.0 == b.0).map(shape).min()?;
    let powers = polynomial.by_powers_of(kernel);
    let shortest = powers.iter().map(|(_, coefficient)| coefficient).min_by_key(|coefficient| coefficient.len())?;
    let mut candidates = irreducible_factors(&shortest.primitive().1, budget)?.into_iter();
    if let Some(common) =
        candidates.find(|factor| powers.iter().all(|(_, part)| part.divided_by(factor, budget).is_some()))
    {
        return Some(common);
    }
    let fine = coarse.gcd(&UNIT);
    let steps = [coarse, fine * 2, fine].into_iter().filter(|step| coarse % step == 0);
    let mut steps: Vec<i64> = steps.filter(|step| (2..=MAX_DEGREE).contains(&(degree * fine / step))).collect();
    steps.dedup();
    steps.into_iter().find_map(|step| {
        let mut dense = vec![Polynomial::default(); (degree * fine / step) as usize + 1];
        powers.iter().for_each(|(exponent, coefficient)| dense[(exponent / step) as usize] = coefficient.clone());
        let linear = |slope: &Polynomial, constant: &Polynomial| {
            slope.scaled(&Monomial::power(kernel, step), &Rational::ONE).plus(constant).primitive().1
        };
        match dense.as_slice() {
            [c, b, a] => {
                let minus_four = a.times(c, budget)?.scaled(&Monomial::default(), &(-4).into());
                let root = square_root(&b.times(b, budget)?.plus(&minus_four), budget)?;
                // This is a factor times a divisor of a, and is linear, so it splits by content alone.
                let parts = irreducible_factors(&linear(&a.plus(a), &b.plus(&root)), budget)?;
                parts.into_iter().find(|part| part.degree_and_step(kernel).0 > 0)
            }
            _ => linear_roots(&dense, budget)
                .into_iter()
                .map(|(slope, constant)| linear(&slope, &constant))
                .find(|factor| polynomial.divided_by(factor, budget).is_some())
                .or_else(|| square_root(polynomial, budget))
                .or_else(|| repeated_factor(&dense, kernel, step)),
        }
    })
}

fn square_root(square: &Polynomial, budget: &Budget) -> Option<Polynomial> {
    let Some((first, number)) = square.terms().first() else { return Some(Polynomial::default()) };
    let head = (first.root()?, number.root(2)?);
    let (floor, mut root) = (square.content().0.root()?, Polynomial::term(head.0.clone(), head.1.clone()));
    loop {
        let rest = square.plus(&root.times(&root, budget)?.negated());
        let Some((monomial, number)) = rest.terms().first() else {
            // A root with new fractional exponents would not be real for negative kernels.
            let step = |poly: &Polynomial, kernel| poly.degree_and_step(kernel).1.gcd(&UNIT);
            return root
                .kernels()
                .into_iter()
                .all(|kernel| step(&root, kernel) % step(square, kernel) == 0)
                .then_some(root);
        };
        let next = Some(monomial.over(&head.0)).filter(|next| floor.divides(next) && root.len() <= square.len())?;
        root = root.plus(&Polynomial::term(next, number / &(&head.1 + &head.1)));
    }
}

/// Pairs (a, b) for which a·k + b may be a factor: a divides the first coefficient, b the last, and −b/a is a root at a test point.
fn linear_roots(dense: &[Polynomial], budget: &Budget) -> Vec<(Polynomial, Polynomial)> {
    let [constants, slopes] = [&dense[0], &dense[dense.len() - 1]].map(|end| divisors(end, budget).unwrap_or_default());
    let values: Vec<f64> = dense.iter().map(test_value).collect();
    let is_root = |at: f64| {
        let horner =
            |at: f64, value: fn(f64) -> f64| values.iter().rev().fold(0.0, |sum, &next| sum * at + value(next));
        horner(at, |value| value).abs() <= 1e-9 * horner(at.abs(), f64::abs)
    };
    let constant_values: Vec<f64> = constants.iter().map(test_value).collect();
    let mut pairs = Vec::new();
    for (slope, slope_value) in slopes.iter().map(|slope| (slope, test_value(slope))) {
        for (constant, value) in constants.iter().zip(&constant_values) {
            if is_root(-value / slope_value) {
                pairs.push((slope.clone(), constant.clone()));
            }
            if is_root(value / slope_value) {
                pairs.push((slope.clone(), constant.negated()));
            }
        }
    }
    pairs
}

fn test_value(polynomial: &Polynomial) -> f64 {
    let power = |&(kernel, exponent): &(KernelId, i64)| {
        (1.1 + f64::from(kernel + 2).ln().fract()).powf(exponent as f64 / UNIT as f64)
    };
    polynomial
        .terms()
        .iter()
        .map(|(monomial, number)| number.to_f64() * monomial.powers().iter().map(power).product::<f64>())
        .sum()
}

fn divisors(polynomial: &Polynomial, budget: &Budget) -> Option<Vec<Polynomial>> {
    let ((monomial, number), rest) = polynomial.primitive();
    let mut primes = irreducible_factors(&rest, budget)?;
    for &(kernel, exponent) in monomial.powers() {
        let step = exponent.gcd(&UNIT);
        let prime = Polynomial::term(Monomial::power(kernel, step), Rational::ONE);
        primes.extend(std::iter::repeat_n(prime, (exponent / step).min(MAX_DEGREE) as usize));
    }
    for (prime, count) in number.prime_powers() {
        primes.extend(std::iter::repeat_n(Polynomial::constant(prime), count.clamp(0, MAX_DEGREE) as usize));
    }
    let mut divisors = vec![Polynomial::one()];
    for prime in primes {
        for index in 0..divisors.len() {
            let next = divisors[index].times(&prime, budget)?;
            if divisors.len() < MAX_DIVISORS && !divisors.contains(&next) {
                divisors.push(next);
            }
        }
    }
    Some(divisors)
}

/// For a polynomial in one kernel, its gcd with its derivative.
fn repeated_factor(dense: &[Polynomial], kernel: KernelId, step: i64) -> Option<Polynomial> {
    let number = |coefficient: &Polynomial| match coefficient.terms() {
        [] => Some(Rational::ZERO),
        [(monomial, number)] if monomial.is_one() => Some(number.clone()),
        _ => None,
    };
    let mut high: Vec<Rational> = dense.iter().map(number).collect::<Option<_>>()?;
    let mut low: Vec<Rational> = (1..).zip(&high[1..]).map(|(power, number)| number * &Rational::from(power)).collect();
    while let Some(leading) = low.last() {
        while high.len() >= low.len() {
            let (ratio, shift) = (high.last()? / leading, high.len() - low.len());
            high[shift..].iter_mut().zip(&low).for_each(|(own, other)| *own = &*own - &(&ratio * other));
            while high.pop_if(|last| last.is_zero()).is_some() {}
        }
        std::mem::swap(&mut high, &mut low);
    }
    let terms = (0..).zip(high).map(|(power, number)| (Monomial::power(kernel, power * step), number));
    Some(Polynomial::from_terms(terms.collect()).primitive().1)
}
