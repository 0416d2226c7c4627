//! The parameter space that a model's own formulas demand.

use super::region::{
    absorbed, domains_of, is_equation, is_inhabited, is_plainly_false, make_whole, plain_solution, said_to_be_whole,
};
use super::{Block, Defect, Measure};
use crate::algebra::{Budget, Context, Facts};
use crate::derivation::{Form, Text};
use crate::expr::{Bound, Expr, Function, Head, Rational, Relation, Role, Symbol};
use crate::text;

/// What the user assumed, and what has been added to it.
pub struct Space<'a> {
    pub facts: Facts,
    stated: Facts,
    /// The stated facts, with what they imply of each other.
    implied: Facts,
    /// The symbols that the user's conditions mention.
    mentioned: Vec<Symbol>,
    pub budget: &'a Budget,
}

impl<'a> Space<'a> {
    pub fn new(stated: Facts, mentioned: Vec<Symbol>, budget: &'a Budget) -> Result<Self, Defect> {
        let mut space = Self { facts: stated.clone(), implied: Facts::default(), stated, mentioned, budget };
        space.check_inhabited()?;
        space.implied = space.facts.clone();
        Ok(space)
    }

    pub fn context(&self) -> Context {
        Context::new(self.facts.clone(), self.budget)
    }

    /// Whether the user left the symbol's range open.
    pub fn is_open(&self, symbol: &Symbol) -> bool {
        !symbol.is_data() && !matches!(symbol.role(), Role::Size | Role::Dummy) && !self.mentioned.contains(symbol)
    }

    /// Whether the symbol's range is not the one that the user gave.
    pub fn was_narrowed(&self, symbol: &Symbol) -> bool {
        self.facts.domain(symbol) != self.implied.domain(symbol)
            || self
                .facts
                .conditions()
                .iter()
                .any(|added| added.has(symbol) && !self.stated.conditions().contains(added))
    }

    /// Refuses conditions that nothing satisfies, and passes each domain's need of room on to the earlier symbols.
    pub fn check_inhabited(&mut self) -> Result<(), Defect> {
        let empty = |shown: Text| {
            Defect::new(text!("the parameter space is empty: no value satisfies {}", shown), "check its conditions")
        };
        for symbol in self.facts.symbols().iter().rev().filter(|symbol| !symbol.is_data()) {
            let domain = self.facts.domain(symbol);
            let inhabited = is_inhabited(&domain);
            if is_plainly_false(&inhabited) {
                return Err(empty(domain.between_ends(&symbol.expr()).into()));
            }
            if inhabited.has_symbol()
                && let Some(narrowed) = absorbed(&self.facts, &inhabited)
            {
                self.facts = narrowed;
            }
        }
        if self.facts.conditions().is_empty() {
            return Ok(());
        }
        let context = Context::new(domains_of(&self.facts), self.budget);
        match self.facts.conditions().iter().find(|condition| context.decide(condition) == Some(false)) {
            Some(condition) if condition.truth().is_none() => {
                Err(empty(text!("{} with the other conditions", condition)))
            }
            Some(_) => Err(empty("all the conditions".into())),
            None => Ok(()),
        }
    }

    /// Requires again what no domain could express, which narrower ranges may now imply or let be solved.
    pub fn revisit_conditions(&mut self, block: &Block) -> Result<(), Defect> {
        let earlier = std::mem::replace(&mut self.facts, self.stated.clone());
        earlier.symbols().iter().for_each(|symbol| self.facts.declare(symbol, earlier.domain(symbol)));
        let added = earlier.conditions().iter().filter(|condition| !self.stated.conditions().contains(condition));
        self.require(&added.cloned().collect::<Vec<_>>(), std::slice::from_ref(block))
    }

    /// Narrows the space until the conditions hold. A bound that the user stated is never overruled,
    /// but may be closed where the condition is strict.
    pub fn require(&mut self, conditions: &[Expr], blocks: &[Block]) -> Result<(), Defect> {
        let parts: Vec<&Expr> = conditions.iter().flat_map(Expr::conjuncts).collect();
        for symbol in parts.iter().filter_map(|part| said_to_be_whole(part)?.as_symbol()) {
            make_whole(&mut self.facts, symbol);
        }
        let mut pending = Vec::new();
        for part in parts.into_iter().filter(|part| said_to_be_whole(part).is_none() && part.has_symbol()) {
            let wanted = if self.is_all_stated(part) { weakened(part) } else { part.clone() };
            match absorbed(&self.facts, &wanted) {
                Some(narrowed) if wanted.symbols().iter().all(|own| narrowed.domain(own) == self.facts.domain(own)) => {
                }
                Some(_) => self.facts.assume(part),
                None => pending.push(part.clone()),
            }
        }
        while let Some(index) = self.settle_one(&mut pending, blocks)? {
            pending.remove(index);
        }
        pending.iter().for_each(|condition| self.facts.assume(condition));
        self.check_stated_bounds()
    }

    fn is_all_stated(&self, condition: &Expr) -> bool {
        condition.symbols().iter().all(|symbol| !self.is_open(symbol) && !self.facts.domain(symbol).whole)
    }

    /// Drops the conditions that now hold, and turns one of the others into a domain.
    fn settle_one(&mut self, pending: &mut Vec<Expr>, blocks: &[Block]) -> Result<Option<usize>, Defect> {
        let context = self.context();
        pending.retain(|part| {
            context.decide(&if self.is_all_stated(part) { weakened(part) } else { part.clone() }) != Some(true)
        });
        if let Some(never) = pending.iter().find(|part| context.decide(part) == Some(false)) {
            return Err(Defect::new(
                text!("the density needs {}, which never holds here", never),
                "check the arguments and the `where` clause",
            ));
        }
        for (index, condition) in pending.iter().enumerate() {
            let symbols = condition.symbols();
            let parameters: Vec<&Symbol> = symbols.iter().filter(|symbol| symbol.is_parameter()).collect();
            let open: Vec<&Symbol> = parameters.iter().copied().filter(|symbol| self.is_open(symbol)).collect();
            let unknown = match (parameters.as_slice(), open.last(), symbols.as_slice()) {
                (_, Some(&last), _) | (&[last], ..) | (.., [last]) => last,
                _ => continue,
            };
            let is_fixed = |end: &Bound| !end.value.has_parameter() && end.value.free_block().is_none();
            let before = self.facts.domain(unknown);
            let is_usable = |end: &Bound| is_fixed(end) || before.ends().any(|old| old == end);
            if let Some(domain) =
                plain_solution(&context, condition, unknown).filter(|domain| domain.ends().all(is_usable))
            {
                self.facts.declare(unknown, domain);
                return Ok(Some(index));
            }
        }
        Ok(pending.iter().position(|condition| self.make_factors_positive(condition, blocks, &context)))
    }

    /// A product of open symbols that must be positive is taken, as is usual, to have positive factors.
    /// So is a symbol that occurs only through its square, since nothing could tell its sign.
    fn make_factors_positive(&mut self, condition: &Expr, blocks: &[Block], context: &Context) -> bool {
        let product = match condition.as_relation() {
            Some((product, Relation::Greater, zero) | (zero, Relation::Less, product)) if zero.is_zero() => product,
            _ => return false,
        };
        let unsigned: Vec<&Expr> = product
            .factors()
            .iter()
            .filter(|factor| !context.sign(factor).is_positive() && !factor.is_plainly_positive())
            .collect();
        let choosable = |factor: &&Expr| {
            let symbol = factor.base().as_symbol().filter(|symbol| self.is_open(symbol))?;
            let is_square = factor.exponent().as_number().is_some_and(|power| power.is_integer() && power.is_even());
            (!is_square || blocks.iter().all(|block| is_even_in(&block.density, symbol))).then(|| symbol.clone())
        };
        let Some(symbols) = unsigned.iter().map(choosable).collect::<Option<Vec<_>>>() else { return false };
        symbols.iter().for_each(|symbol| self.facts.assume(&symbol.expr().above(0)));
        true
    }

    fn check_stated_bounds(&self) -> Result<(), Defect> {
        for symbol in &self.mentioned {
            let (stated, needed) = (self.stated.domain(symbol), self.facts.domain(symbol));
            let is_overruled = |old: &Option<Bound>, new: &Option<Bound>| match (old, new) {
                (Some(old), Some(new)) => !old.value.has_symbol() && !new.value.has_symbol() && old.value != new.value,
                _ => false,
            };
            let is_empty = is_plainly_false(&is_inhabited(&needed));
            let implied = self.implied.domain(symbol);
            let is_cut = is_overruled(&stated.lower, &needed.lower) && needed.lower != implied.lower
                || is_overruled(&stated.upper, &needed.upper) && needed.upper != implied.upper;
            if is_empty || (is_cut && !needed.is_discrete()) {
                let value = symbol.expr();
                let shown = Form::membership(&value, &stated);
                return Err(match is_empty {
                    true => Defect::new(
                        text!("the density is negative or undefined for every {}", shown),
                        "check the `where` clause",
                    ),
                    false => Defect::new(
                        text!("the model is not defined for every {}", shown),
                        text!(
                            "it needs {}; outside that, its density may be negative or undefined",
                            Form::membership(&value, &needed)
                        ),
                    ),
                });
            }
        }
        Ok(())
    }

    /// The ends of a run of whole numbers are whole numbers themselves.
    pub fn make_ends_whole(&mut self, support: &[Expr]) {
        let runs = support.iter().filter(|run| {
            is_equation(run) && run.args()[0].is_sum()
                || run.conjuncts().iter().any(|part| said_to_be_whole(part).is_some())
        });
        let ends = runs.flat_map(Expr::conjuncts).flat_map(Expr::args);
        for term in ends.flat_map(Expr::terms) {
            if let (coefficient, [factor]) = term.coefficient_and_factors()
                && let Some(symbol) = factor.as_symbol().filter(|symbol| coefficient.is_integer() && !symbol.is_data())
            {
                make_whole(&mut self.facts, symbol);
            }
        }
    }

    /// What a typed density plainly needs of the symbols that were left open: each probability of a
    /// table, and whatever is under a log or a symbolic power, there or in its support, must be positive.
    pub fn plain_needs(&self, block: &Block) -> Vec<Expr> {
        let mut positive = Vec::new();
        if let ([variable], Measure::Discrete) = (block.variables.as_slice(), block.measure)
            && let Some(members) = variable.domain.members()
        {
            positive.extend(members.iter().map(|member| block.density.substitute(&variable.symbol, member)));
        }
        let needs_positive = |e: &Expr| match (e.head(), e.args()) {
            (Head::Call(Function::Log), [argument]) => Some(argument.clone()),
            (Head::Pow, [base, exponent]) if !exponent.as_number().is_some_and(Rational::is_integer) => {
                Some(base.clone())
            }
            _ => None,
        };
        let ends = block.variables.iter().flat_map(|variable| variable.domain.ends()).map(|end| &end.value);
        let mut pending: Vec<&Expr> = ends.chain(&block.constraints).chain([&block.density]).collect();
        while let Some(part) = pending.pop() {
            positive.extend(needs_positive(part).filter(|inner| !inner.has_data()));
            pending.extend(part.args().iter().rev().filter(|_| *part.head() != Head::Cases));
        }
        positive.extend(mixing_weights(&block.density));
        if block.measure == Measure::None {
            // Each factor of a likelihood is a probability, even under an even power.
            positive.extend(
                block
                    .density
                    .factors()
                    .iter()
                    .filter(|factor| !factor.is_plainly_positive())
                    .map(|factor| factor.base().clone()),
            );
        }
        if *block.density.head() == Head::Cases {
            positive.extend(block.density.args().iter().step_by(2).filter(|level| !level.has_data()).cloned());
        }
        positive.retain(|part| !part.is_fault() && part.symbols().iter().any(|symbol| self.is_open(symbol)));
        positive.iter().map(|part| part.above(0)).collect()
    }

    /// The conditions on the parameters, as `Model::space` holds them.
    pub fn conditions(&self) -> Vec<Expr> {
        let of_domain = |symbol: &Symbol| match self.facts.domain(symbol) {
            listed if listed.listed.is_some() => listed.contains(&symbol.expr()),
            domain => domain.between_ends(&symbol.expr()),
        };
        let all = Expr::and(self.facts.symbols().iter().map(of_domain).chain(self.facts.conditions().iter().cloned()));
        all.conjuncts().iter().filter(|part| part.has_parameter() && !part.has_data()).cloned().collect()
    }
}

/// p and 1 − p in p g(x) + (1 − p) h(x), and the constant factor of each part. A mixture can be a density with a negative weight, but that is never what is meant.
fn mixing_weights(density: &Expr) -> Vec<Expr> {
    let mut weights = Vec::new();
    for mixture in density.find_all(&|e| e.is_sum() && e.has_data()) {
        let factors: Vec<&Expr> = mixture.terms().iter().flat_map(Expr::factors).collect();
        for rest in factors.iter().filter(|factor| factor.is_sum() && factor.terms()[0].is_one() && !factor.has_data())
        {
            let others: Vec<Expr> = rest.terms()[1..].iter().map(Expr::negated).collect();
            if others.iter().all(|other| factors.contains(&other)) {
                weights.extend(others.into_iter().chain([(*rest).clone()]));
                let heights = mixture.terms().iter().map(|term| term.split_factors(Expr::has_data).1);
                weights.extend(heights.filter(|height| !height.looks_negative()));
            }
        }
    }
    weights
}

fn is_even_in(density: &Expr, symbol: &Symbol) -> bool {
    density.substitute(symbol, &-symbol.expr()) == *density
}

fn weakened(condition: &Expr) -> Expr {
    match condition.as_relation() {
        Some((left, Relation::Less, right)) => left.at_most(right),
        Some((left, Relation::Greater, right)) => left.at_least(right),
        _ => condition.clone(),
    }
}
