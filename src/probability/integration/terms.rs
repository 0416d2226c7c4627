//! An integrand as a sum of terms, each a product of powers of plain bases times one exponential.
//!
//! Only what holds the variable is opened. A base is the variable, a log, a call, or a sum with its content taken out
//! and turned to be positive, so that equal bases meet and a term can be read off against a standard integral.

use crate::algebra::Context;
use crate::expr::{Bound, Constant, Domain, Expr, Function, Head, Symbol};

/// A bracket is multiplied out up to this power.
const MAX_OPENED_POWER: i64 = 12;
const MAX_TERMS: usize = 200;
/// A larger coefficient is only tested for being 0.
const MAX_SETTLED_SIZE: usize = 40;

/// The variable of an integral, its ends, and a context in which it lies strictly between them.
pub(super) struct Range<'a> {
    /// What is free of the variable is worked out here, where the results outlive a change of variable.
    pub outer: &'a Context,
    pub context: Context,
    pub variable: Symbol,
    pub from: Expr,
    pub to: Expr,
}

/// A coefficient that is free of the variable, times a kernel that has no other factor.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub coefficient: Expr,
    pub kernel: Expr,
}

/// `coefficient` × exp(Σ `exponent`) × Π base^power.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub coefficient: Expr,
    pub exponent: Vec<Part>,
    pub powers: Vec<(Expr, Expr)>,
}

impl Part {
    pub fn value(&self) -> Expr {
        &self.coefficient * &self.kernel
    }
}

impl Term {
    pub fn exponent_value(&self) -> Expr {
        self.exponent.iter().map(Part::value).sum()
    }

    /// The value without the coefficient.
    pub fn kernel(&self) -> Expr {
        self.powers.iter().map(|(base, power)| base.pow(power)).chain([self.exponent_value().exp()]).product()
    }

    pub fn value(&self) -> Expr {
        self.kernel() * &self.coefficient
    }

    /// Removes the base, and gives the power that it had.
    pub fn take_power(&mut self, base: &Expr) -> Expr {
        let at = self.powers.iter().position(|(own, _)| own == base);
        at.map_or_else(Expr::zero, |at| self.powers.remove(at).1)
    }

    /// The same, if that power is a small whole number that is not negative.
    pub fn take_count(&mut self, base: &Expr) -> Option<i64> {
        count(&self.take_power(base))
    }

    /// Removes the kernel from the exponent, and gives the coefficient that it had.
    pub fn take_rate(&mut self, kernel: &Expr) -> Expr {
        let at = self.exponent.iter().position(|part| part.kernel == *kernel);
        at.map_or_else(Expr::zero, |at| self.exponent.remove(at).coefficient)
    }

    pub fn is_constant(&self) -> bool {
        self.exponent.is_empty() && self.powers.is_empty()
    }
}

pub(super) fn count(power: &Expr) -> Option<i64> {
    power.as_i64().filter(|count| (0..=2 * MAX_OPENED_POWER).contains(count))
}

pub(super) fn total_of(terms: &[Term]) -> Expr {
    terms.iter().map(Term::value).sum()
}

/// 1 or −1, if the sign is proved.
pub(super) fn signum(context: &Context, e: &Expr) -> Option<i64> {
    let sign = context.sign(e);
    (sign.is_positive() || sign.is_negative()).then(|| if sign.is_positive() { 1 } else { -1 })
}

impl<'a> Range<'a> {
    pub fn new(outer: &'a Context, variable: &Symbol, from: &Expr, to: &Expr) -> Self {
        let context = outer.declaring(variable, Domain::interval(Bound::open(from), Bound::open(to)));
        Self { outer, context, variable: variable.clone(), from: from.clone(), to: to.clone() }
    }

    /// The same range under more assumptions.
    pub fn within<'b>(&self, outer: &'b Context) -> Range<'b> {
        Range::new(outer, &self.variable, &self.from, &self.to)
    }

    fn context_for(&self, e: &Expr) -> &Context {
        if self.varies(e) { &self.context } else { self.outer }
    }

    pub fn point(&self) -> Expr {
        self.variable.expr()
    }

    pub fn varies(&self, e: &Expr) -> bool {
        e.has(&self.variable)
    }

    pub fn is_whole_line(&self) -> bool {
        self.from.is_infinite() && self.to.is_infinite()
    }

    pub fn is_positive(&self, e: &Expr) -> bool {
        e.is_plainly_positive() || self.signum(e) == Some(1)
    }

    /// 1 or −1, if the sign is proved. A straight line has the sign that it has at both ends.
    pub fn signum(&self, e: &Expr) -> Option<i64> {
        let by_ends = || {
            let is_line = e.is_sum() && self.varies(e) && !self.varies(&e.derivative(&self.variable));
            (is_line && !self.from.is_infinite() && !self.to.is_infinite()).then_some(())?;
            let [first, last] = [&self.from, &self.to].map(|end| self.outer.sign(&e.substitute(&self.variable, end)));
            let middle = e.substitute(&self.variable, &((&self.from + &self.to) / 2));
            first.plus(last).is_one_sided().then(|| signum(self.outer, &middle))?
        };
        signum(self.context_for(e), e).or_else(by_ends)
    }

    pub fn terms(&self, body: &Expr) -> Option<Vec<Term>> {
        let term = |part: Part| {
            let (mut exponent, mut powers) = (Vec::new(), Vec::new());
            for factor in part.kernel.factors().iter().filter(|factor| !factor.is_one()) {
                match factor.as_exp() {
                    Some(inner) => exponent = self.parts(inner)?,
                    None => powers.push((factor.base().clone(), factor.exponent())),
                }
            }
            Some(Term { coefficient: part.coefficient, exponent, powers })
        };
        self.parts(body)?.into_iter().map(term).collect()
    }

    /// The expression multiplied out, with like kernels gathered.
    pub fn parts(&self, e: &Expr) -> Option<Vec<Part>> {
        let mut groups: Vec<(Expr, Vec<Expr>)> = Vec::new();
        for term in e.terms() {
            self.open(&self.plain(term)?, &mut groups)?;
        }
        let part = |(kernel, coefficients): (Expr, Vec<Expr>)| {
            let coefficient = match Expr::add_all(coefficients) {
                term if !term.is_sum() => term,
                sum if sum.size() <= MAX_SETTLED_SIZE => self.settled(&sum),
                sum if self.outer.is_zero(&sum) => Expr::zero(),
                sum => sum,
            };
            Part { coefficient, kernel }
        };
        Some(groups.into_iter().map(part).filter(|part| !part.coefficient.is_zero()).collect())
    }

    /// The coefficients of 1, u, u², ... if the expression is a polynomial in the variable.
    pub fn polynomial(&self, e: &Expr) -> Option<Vec<Expr>> {
        let mut coefficients = Vec::new();
        for part in self.parts(e)? {
            let degree = self.degree(&part.kernel)?;
            coefficients.resize(coefficients.len().max(degree + 1), Expr::zero());
            coefficients[degree] = part.coefficient;
        }
        Some(coefficients)
    }

    fn degree(&self, kernel: &Expr) -> Option<usize> {
        let is_power = kernel.base().as_symbol() == Some(&self.variable);
        if kernel.is_one() { Some(0) } else { count(&kernel.exponent()).filter(|_| is_power).map(|d| d as usize) }
    }

    /// A constant in the one form that its equals have too.
    pub fn settled(&self, constant: &Expr) -> Expr {
        let is_plain = |term: &Expr| {
            term.coefficient_and_factors().1.len() <= 1 && term.factors().iter().all(|factor| factor.args().is_empty())
        };
        if constant.terms().iter().all(is_plain) {
            constant.clone()
        } else {
            self.context_for(constant).simplify(constant)
        }
    }

    fn is_bracket(&self, factor: &Expr) -> bool {
        factor.base().is_sum()
            && self.varies(factor.base())
            && factor.exponent().as_i64().is_some_and(|power| (1..=MAX_OPENED_POWER).contains(&power))
    }

    fn is_closed_bracket(&self, e: &Expr) -> bool {
        *e.head() == Head::Pow && e.base().is_sum() && self.varies(e.base()) && !self.is_bracket(e)
    }

    /// Multiplies out a product whose factors are plain already.
    fn open(&self, product: &Expr, groups: &mut Vec<(Expr, Vec<Expr>)>) -> Option<()> {
        self.context.budget().spend(20)?;
        let brackets = || product.factors().iter().filter(|factor| self.is_bracket(factor));
        // A bracket with a denominator goes first, since that may cancel another bracket.
        let nested = brackets().find(|factor| factor.base().any(&|e| self.is_closed_bracket(e)));
        let Some(bracket) = nested.or_else(|| brackets().next()) else { return self.gather(product, groups) };
        let closed = || product.factors().iter().filter(|factor| self.is_closed_bracket(factor));
        if nested.is_none() && closed().next().is_some() {
            for bracket in brackets() {
                let primitive = self.primitive(bracket.base())?;
                if closed().any(|own| primitive.factors().iter().any(|factor| factor.base() == own.base())) {
                    let joined = product / bracket * primitive.pow(bracket.exponent());
                    if !joined.factors().contains(bracket) {
                        return self.open(&joined, groups);
                    }
                }
            }
        }
        let rest = product / bracket;
        let parts: Vec<Expr> = self.parts(bracket.base())?.iter().map(Part::value).collect();
        let mut power = Expr::add_all(parts.iter().cloned());
        for _ in 1..bracket.exponent().as_i64()? {
            self.context.budget().spend(parts.len() * power.terms().len())?;
            power = parts.iter().map(|part| power.distribute(part)).sum();
        }
        power.terms().iter().try_for_each(|term| self.open(&(term * &rest), groups))
    }

    fn gather(&self, product: &Expr, groups: &mut Vec<(Expr, Vec<Expr>)>) -> Option<()> {
        if product.is_fault() || groups.len() > MAX_TERMS {
            return None;
        }
        // Powers of one base have just met, so their exponents are settled only now.
        let (mut varying, mut constant) = (Vec::new(), Vec::new());
        for factor in product.factors() {
            match factor.as_exp() {
                _ if !self.varies(factor) => constant.push(factor.clone()),
                Some(exponent) => {
                    let exponent: Expr = self.parts(exponent)?.iter().map(Part::value).sum();
                    let (inside, outside) = exponent.split_terms(|term| self.varies(term));
                    varying.push(inside.exp());
                    constant.push(outside.exp());
                }
                None => varying.push(factor.base().pow(self.settled(&factor.exponent()))),
            }
        }
        let (kernel, coefficient) = (Expr::mul_all(varying), Expr::mul_all(constant));
        if kernel.factors().iter().any(|factor| self.is_bracket(factor) || !self.varies(factor) && !factor.is_one()) {
            return self.open(&(kernel * coefficient), groups);
        }
        match groups.iter_mut().find(|(own, _)| *own == kernel) {
            Some(group) => group.1.push(coefficient),
            None => groups.push((kernel, vec![coefficient])),
        }
        Some(())
    }

    /// The same value as a product of plain factors and of brackets that are still to be opened.
    fn plain(&self, e: &Expr) -> Option<Expr> {
        if !self.varies(e) {
            return Some(e.clone());
        }
        let hyperbolic = |z: &Expr, sign: i64| (z.exp() + (-z).exp() * sign) / 2;
        match (e.head(), e.args()) {
            (Head::Mul, factors) => factors.iter().map(|factor| self.plain(factor)).product(),
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => self.exponential(exponent),
            (Head::Pow, [base, exponent]) if self.varies(exponent) => {
                self.exponential(&(exponent * self.context.log_of(base)))
            }
            (Head::Pow, _) if self.is_bracket(e) => Some(e.clone()),
            (Head::Pow, [base, exponent]) => self.power(base, exponent),
            (Head::Call(Function::Log), [inner]) => {
                let factors = self.positive_factors(&self.factored(inner)?);
                let log = |(base, power): &(Expr, Expr)| {
                    power * if self.varies(base) { base.log() } else { self.outer.log_of(base) }
                };
                Some(factors.iter().map(log).sum())
            }
            (Head::Call(Function::Sinh), [z]) => Some(hyperbolic(z, -1)),
            (Head::Call(Function::Cosh), [z]) => Some(hyperbolic(z, 1)),
            (Head::Call(Function::Tanh), [z]) => self.plain(&(hyperbolic(z, -1) / hyperbolic(z, 1))),
            (Head::Call(Function::Erf), [z]) => self.plain(&((z * Expr::int(2).sqrt()).apply(Function::Phi) * 2 - 1)),
            (Head::Call(Function::Erfc), [z]) => self.plain(&((-z * Expr::int(2).sqrt()).apply(Function::Phi) * 2)),
            (Head::Call(function), [z]) if !z.is_condition() => {
                Some(self.parts(z)?.iter().map(Part::value).sum::<Expr>().apply(*function))
            }
            _ => Some(e.clone()),
        }
    }

    fn exponential(&self, exponent: &Expr) -> Option<Expr> {
        let (mut factors, mut rest) = (Vec::new(), Vec::new());
        for Part { coefficient, kernel } in self.parts(exponent)? {
            let coefficient = self.settled(&coefficient);
            match kernel.as_call(Function::Log) {
                Some([inner]) => factors.push(inner.pow(coefficient)),
                _ => rest.push(coefficient * kernel),
            }
        }
        Some(Expr::mul_all(factors) * Expr::add_all(rest).exp())
    }

    fn power(&self, base: &Expr, exponent: &Expr) -> Option<Expr> {
        let factored = self.factored(base)?;
        if exponent.as_i64().is_some() {
            return Some(factored.pow(exponent));
        }
        let raised = |(base, power): &(Expr, Expr)| match base.is(Constant::E) {
            true => self.exponential(&(power * exponent)),
            false => Some(base.pow(power * exponent)),
        };
        self.positive_factors(&factored).iter().map(raised).product()
    }

    /// A product of plain factors, with every bracket made primitive.
    fn factored(&self, e: &Expr) -> Option<Expr> {
        let factor = |factor: &Expr| match self.is_bracket(factor) {
            true => Some(self.primitive(factor.base())?.pow(factor.exponent())),
            false => Some(factor.clone()),
        };
        self.plain(e)?.factors().iter().map(factor).product()
    }

    /// A positive product as powers of positive bases. Factors of unknown sign stay together.
    fn positive_factors(&self, product: &Expr) -> Vec<(Expr, Expr)> {
        let (mut factors, mut rest) = (Vec::new(), Vec::new());
        for factor in product.factors() {
            let (base, power) = (factor.base(), factor.exponent());
            match power.as_i64() {
                None => factors.push((base.clone(), power)),
                Some(_) if self.is_positive(base) => factors.push((base.clone(), power)),
                Some(whole) if self.context.sign(base).is_negative() => {
                    factors.push((base.negated(), power));
                    rest.push(Expr::int(-1).pow(whole));
                }
                Some(_) => rest.push(factor.clone()),
            }
        }
        factors.push((Expr::mul_all(rest), Expr::one()));
        factors.retain(|(base, _)| !base.is_one());
        factors
    }

    /// A sum as its content times what is left, which has ±1 for its constant term where signs allow.
    fn primitive(&self, sum: &Expr) -> Option<Expr> {
        let parts = self.parts(sum)?;
        if parts.len() < 2 {
            return Some(parts.iter().map(Part::value).sum());
        }
        let content = self.content(&parts);
        if !content.is_one() {
            let divided = parts.iter().map(|part| part.value() / &content).sum();
            return Some(self.primitive(&divided)? * content);
        }
        if parts.len() > 2 && parts.iter().all(|part| self.degree(&part.kernel).is_some()) {
            let factored = self.context.factor(sum);
            let varying: Vec<_> = factored.factors().iter().filter(|factor| self.varies(factor)).collect();
            if !matches!(varying[..], [only] if only.exponent().is_one()) {
                return self.factored(&factored);
            }
        }
        let constants = parts.iter().filter(|part| part.kernel.is_one());
        let scale = constants.chain(&parts).map(|part| &part.coefficient).find(|scale| self.signum(scale).is_some());
        let scale = scale.cloned().unwrap_or_else(Expr::one);
        let scaled: Expr = parts.iter().map(|part| self.settled(&(&part.coefficient / &scale)) * &part.kernel).sum();
        Some(if self.context.sign(&scaled).is_negative() { scaled.negated() * -scale } else { scaled * scale })
    }

    /// The lowest power of each base in the kernels; failing that, one kernel, so that a constant term is left.
    fn content(&self, parts: &[Part]) -> Expr {
        let mut bases: Vec<&Expr> = parts.iter().flat_map(|part| part.kernel.factors()).map(Expr::base).collect();
        bases.sort();
        bases.dedup();
        let lowest = |base: &Expr| {
            let power = |part: &Part| match part.kernel.factors().iter().find(|factor| factor.base() == base) {
                Some(factor) => factor.exponent().as_number().cloned(),
                None => Some(0.into()),
            };
            Some(base.pow(parts.iter().map(power).collect::<Option<Vec<_>>>()?.into_iter().min()?))
        };
        let content: Expr = bases.into_iter().filter_map(lowest).product();
        let is_monomial = |part: &Part| {
            part.kernel.factors().len() == 1
                && (part.kernel.as_exp().is_some() || part.kernel.base().as_symbol().is_some())
        };
        let has_one_base = parts.iter().all(|part| is_monomial(part) && part.kernel.base() == parts[0].kernel.base());
        if content.is_one() && has_one_base { parts[0].kernel.clone() } else { content }
    }
}
