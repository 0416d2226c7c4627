//! What is assumed: a domain for each symbol, and the conditions that no domain expresses.

use crate::expr::{Aggregate, Bound, Domain, Expr, Function, Head, Relation, Role, Symbol};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// A domain may use the symbols that are declared before its own, and those of earlier roles.
    domains: IndexMap<Symbol, Domain, FxBuildHasher>,
    conditions: Vec<Expr>,
    /// The size of each block.
    sizes: Vec<Expr>,
    has_covariates: bool,
}

impl Facts {
    /// Every symbol that steps are checked in must be declared, if only over the real line (`Domain::default()`).
    /// A second declaration replaces the first.
    pub fn declare(&mut self, symbol: &Symbol, domain: Domain) {
        self.has_covariates |= matches!(symbol.role(), Role::Covariate { .. });
        self.domains.insert(symbol.clone(), domain);
    }

    /// Blocks are added in the order of their numbers. A size that is a symbol is declared as 1, 2, ...
    pub fn add_block(&mut self, size: &Expr) {
        if let Some(symbol) = size.as_symbol().filter(|symbol| !self.domains.contains_key(*symbol)) {
            self.declare(symbol, Domain::whole_numbers(1, Expr::infinity()));
        }
        self.sizes.push(size.clone());
    }

    /// A condition that is linear in its latest symbol narrows that symbol's domain: p + q < 1 gives q < 1 − p.
    pub fn assume(&mut self, condition: &Expr) {
        for part in condition.conjuncts() {
            if self.narrow(part).is_none() && !self.conditions.contains(part) {
                self.conditions.push(part.clone());
            }
        }
    }

    fn narrow(&mut self, condition: &Expr) -> Option<()> {
        let (left, relation, right) = condition.as_relation().filter(|_| !condition.has_aggregate())?;
        let mut gap = left - right;
        if let [root] = &gap.find_all(&|e| e.base().as_symbol().is_some())[..]
            && root.base().as_symbol()?.role() == Role::Square
            && root.exponent() == Expr::ratio(1, 2)
        {
            // σ > c, for the parameter σ², is σ² > c².
            let (with, without) = gap.split_terms(|term| term.has_symbol());
            let slope = (with / root).as_number()?.clone();
            let edge = (-without / slope.clone()).as_number().filter(|edge| !edge.is_negative())?.clone();
            gap = (root.base() - Expr::number(edge).pow(2)) * slope;
        }
        let symbol = gap.symbols().into_iter().max_by_key(|symbol| self.rank(symbol))?;
        let slope = gap.derivative(&symbol).as_number().filter(|slope| !slope.is_zero())?.clone();
        let edge = (&gap - symbol.expr() * slope.clone()).distribute(&Expr::number(-&slope.recip()));
        if edge.has(&symbol) {
            return None;
        }
        let relation = if slope.is_negative() { relation.flipped() } else { relation };
        let mut domain = self.domain(&symbol);
        let is_lower = match relation {
            Relation::Greater | Relation::GreaterEqual => true,
            Relation::Less | Relation::LessEqual => false,
            Relation::Equal | Relation::NotEqual => return None,
        };
        let mut bound = Bound { value: edge, closed: matches!(relation, Relation::GreaterEqual | Relation::LessEqual) };
        if domain.listed.is_some() {
            self.declare(&symbol, domain.with_members_that(|member| member.related(relation, &bound.value).truth())?);
            return Some(());
        }
        if domain.whole {
            bound = self.whole_bound(bound, is_lower)?;
        }
        let end = if is_lower { &mut domain.lower } else { &mut domain.upper };
        if let Some(old) = end {
            let inward = (&bound.value - &old.value).as_number()?.signum() * if is_lower { 1 } else { -1 };
            if inward < 0 || inward == 0 && bound.closed {
                return Some(());
            }
        }
        *end = Some(bound);
        self.declare(&symbol, domain);
        Some(())
    }

    /// For a whole number, x > 1/2 is x ≥ 1.
    fn whole_bound(&self, bound: Bound, is_lower: bool) -> Option<Bound> {
        let value = match bound.value.as_number() {
            Some(edge) if is_lower == bound.closed => Expr::number(edge.ceil()),
            Some(edge) => Expr::number(edge.floor()),
            None => self.is_whole(&bound.value).then_some(bound.value)?,
        };
        Bound::closed(value + i64::from(!bound.closed) * if is_lower { 1 } else { -1 })
    }

    /// The order in which domains depend on each other.
    pub(super) fn rank(&self, symbol: &Symbol) -> (u8, usize) {
        let tier = match symbol.role() {
            Role::Size => 0,
            Role::Constant => 1,
            Role::Parameter | Role::Square => 2,
            Role::Covariate { .. } => 3,
            Role::Observed { .. } | Role::Datum { .. } => 4,
            Role::Single { .. } => 5,
            Role::Dummy => 6,
        };
        (tier, self.domains.get_index_of(symbol).unwrap_or(usize::MAX))
    }

    pub fn domain(&self, symbol: &Symbol) -> Domain {
        match (self.domains.get(symbol), symbol.role()) {
            (Some(domain), Role::Square) if domain.lower.is_none() => {
                Domain { lower: Bound::open(0), ..domain.clone() }
            }
            (Some(domain), _) => domain.clone(),
            (None, Role::Square) => Domain::positive(),
            (None, Role::Size) => Domain::whole_numbers(1, Expr::infinity()),
            (None, Role::Single { block, .. }) => self.domain(&Symbol::new(symbol.name(), Role::Observed { block })),
            (None, _) => Domain::default(),
        }
    }

    /// Whether the value is a whole number by its build.
    pub fn is_whole(&self, e: &Expr) -> bool {
        match (e.head(), e.args()) {
            (Head::Number(number), _) => number.is_integer(),
            (Head::Symbol(symbol), _) => self.domain(symbol).whole,
            (Head::Call(Function::Floor | Function::Ceil | Function::Ind | Function::Sign), _) => true,
            (Head::Pow, [base, exponent]) => exponent.as_i64().is_some_and(|power| power > 0) && self.is_whole(base),
            (Head::Over(Aggregate::Mean | Aggregate::Median, _), _) => false,
            (Head::Over(..), [body, ..]) => self.is_whole(body),
            (Head::Add | Head::Mul | Head::Call(Function::Abs | Function::Min | Function::Max), parts) => {
                parts.iter().all(|part| self.is_whole(part))
            }
            _ => false,
        }
    }

    /// The declared symbols, each after those that its domain may use.
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut symbols: Vec<Symbol> = self.domains.keys().cloned().collect();
        symbols.sort_by_cached_key(|symbol| self.rank(symbol));
        symbols
    }

    pub(super) fn has_covariates(&self) -> bool {
        self.has_covariates
    }

    /// The assumptions that no domain expresses. One with a free row variable holds for every row.
    pub fn conditions(&self) -> &[Expr] {
        &self.conditions
    }

    pub fn size(&self, block: u8) -> Option<&Expr> {
        self.sizes.get(usize::from(block))
    }

    /// These facts without whatever ties the data to the parameters, as when the parameters vary for a fixed sample.
    pub fn without_moving_support(&self) -> Self {
        let mut facts = self.clone();
        facts.conditions.retain(|condition| !(condition.has_data() && condition.has_parameter()));
        self.loosen(&mut facts, Symbol::is_data);
        facts
    }

    /// These facts without whatever ties a parameter to the data or to another parameter.
    pub fn uncoupled(&self) -> Self {
        let mut facts = self.without_moving_support();
        facts.conditions.retain(|condition| !condition.has_parameter());
        self.loosen(&mut facts, Symbol::is_parameter);
        facts
    }

    /// Frees the ends of the chosen symbols' domains from the parameters.
    fn loosen(&self, facts: &mut Self, is_chosen: fn(&Symbol) -> bool) {
        for (_, domain) in facts.domains.iter_mut().filter(|(symbol, _)| is_chosen(symbol)) {
            for (end, is_lower) in [(&mut domain.lower, true), (&mut domain.upper, false)] {
                while let Some(bound) = end.as_ref().filter(|bound| bound.value.has_parameter()) {
                    *end = self.loosened(bound, is_lower);
                }
            }
        }
    }

    /// x ≥ θ with θ > 0 leaves x > 0.
    fn loosened(&self, bound: &Bound, is_lower: bool) -> Option<Bound> {
        let parameter = bound.value.symbols().into_iter().filter(Symbol::is_parameter).max_by_key(|s| self.rank(s))?;
        let rises = bound.value.derivative(&parameter).as_number().filter(|slope| !slope.is_zero())?.is_positive();
        let domain = self.domain(&parameter);
        let end =
            if rises == is_lower { domain.lower } else { domain.upper }.filter(|end| !end.value.has(&parameter))?;
        Bound::finite(bound.value.substitute(&parameter, &end.value), bound.closed && end.closed)
    }
}
