//! Searching and rewriting an expression, with bound variables respected.

use super::{Expr, Head, Symbol};
use rustc_hash::{FxBuildHasher, FxHashSet};

impl Expr {
    /// Whether the symbol is free here. A row variable inside a sum over its block is not.
    pub fn has(&self, symbol: &Symbol) -> bool {
        self.may_have(symbol)
            && match (self.head(), self.args()) {
                (Head::Symbol(own), _) => own == symbol,
                (Head::Integral | Head::Series, [_, bound, ends @ ..]) if bound.as_symbol() == Some(symbol) => {
                    ends.iter().any(|end| end.has(symbol))
                }
                (_, args) => args.iter().any(|arg| arg.has(symbol)),
            }
    }

    pub fn has_any(&self, symbols: &[Symbol]) -> bool {
        symbols.iter().any(|symbol| self.has(symbol))
    }

    /// Whether this or any part of it passes the test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        fn walk(e: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
            test(e) || e.args().iter().any(|arg| walk(arg, test))
        }
        walk(self, test)
    }

    pub fn contains(&self, part: &Self) -> bool {
        self == part || self.size() > part.size() && self.args().iter().any(|arg| arg.contains(part))
    }

    /// The outermost parts that pass the test, each once, in the order met.
    pub fn find_all(&self, test: &impl Fn(&Self) -> bool) -> Vec<Self> {
        fn walk(e: &Expr, test: &dyn Fn(&Expr) -> bool, found: &mut Vec<Expr>) {
            if test(e) { found.push(e.clone()) } else { e.args().iter().for_each(|arg| walk(arg, test, found)) }
        }
        let mut found = Vec::new();
        walk(self, test, &mut found);
        without_repeats(found)
    }

    /// Every symbol that occurs, bound ones included, in the order met.
    pub fn symbols(&self) -> Vec<Symbol> {
        self.find_all(&|e| e.as_symbol().is_some()).iter().filter_map(|e| e.as_symbol().cloned()).collect()
    }

    /// The same node over changed arguments.
    pub fn map_args(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        self.with_args_changed(&mut change)
    }

    #[inline(never)]
    fn with_args_changed(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let mut args = self.args().iter().enumerate();
        let differs = |(at, old): (usize, &Self)| Some((at, change(old))).filter(|(_, new)| !new.is_same_node(old));
        let Some((at, first)) = args.find_map(differs) else { return self.clone() };
        let args = self.args()[..at].iter().cloned().chain([first]).chain(args.map(|(_, old)| change(old)));
        match self.head() {
            Head::Add => Self::add_all(args),
            Head::Mul => Self::mul_all(args),
            head => Self::build(head, args.collect()),
        }
    }

    /// The product of the changed factors.
    pub fn map_factors(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        if *self.head() == Head::Mul { self.map_args(change) } else { change(self) }
    }

    /// From the top down: where the rule gives a result, that stands, and is not searched again.
    pub fn rewrite(&self, rule: &impl Fn(&Self) -> Option<Self>) -> Self {
        rule(self).unwrap_or_else(|| self.map_args(|arg| arg.rewrite(rule)))
    }

    /// Every occurrence of a whole part, inside sums too.
    pub fn replace(&self, part: &Self, by: &Self) -> Self {
        self.rewrite(&|e| if e == part { Some(by.clone()) } else { (e.size() <= part.size()).then(|| e.clone()) })
    }

    /// Each multiple of the sum, also where its terms stand among others: 1 − 2a − 2b is 1 − 2u, for u = a + b.
    pub fn replace_sum(&self, sum: &Self, by: &Self) -> Self {
        let (lead, (_, lead_factors)) = (&sum.terms()[0], sum.terms()[0].coefficient_and_factors());
        if self.size() < sum.size() {
            return self.clone();
        }
        let inner = self.map_args(|arg| arg.replace_sum(sum, by));
        let count = sum.terms().len();
        let holds_lead = |term: &&Self| lead_factors.iter().all(|factor| term.factors().contains(factor));
        let shortened = |whole: Self, term: &Self| {
            let multiple = term / lead;
            let rest = &whole - sum.distribute(&multiple);
            let left = if rest.is_zero() { 0 } else { rest.terms().len() };
            if left + count == whole.terms().len() { rest + multiple * by } else { whole }
        };
        inner.terms().iter().filter(|_| inner.terms().len() >= count).filter(holds_lead).fold(inner.clone(), shortened)
    }

    /// Every free occurrence of the symbol. A value with free row variables must not go under a sum over them.
    pub fn substitute(&self, symbol: &Symbol, value: &Self) -> Self {
        self.substitute_all(&[(symbol.clone(), value.clone())])
    }

    /// All at once, so that no value is substituted into another.
    pub fn substitute_all(&self, values: &[(Symbol, Self)]) -> Self {
        if !values.iter().any(|(symbol, _)| self.may_have(symbol)) {
            return self.clone();
        }
        let without = |is_bound: &dyn Fn(&Symbol) -> bool| -> Vec<_> {
            values.iter().filter(|(symbol, _)| !is_bound(symbol)).cloned().collect()
        };
        match (self.head(), self.args()) {
            (Head::Symbol(own), _) => values.iter().find(|(symbol, _)| symbol == own).map_or(self, |v| &v.1).clone(),
            (Head::Over(_, block), _) => {
                let values = without(&|symbol| symbol.row_of() == Some(*block));
                self.map_args(|arg| arg.substitute_all(&values))
            }
            (Head::Integral | Head::Series, [body, bound, from, to]) => {
                let Some(variable) = bound.as_symbol() else { return self.clone() };
                let mut inside = without(&|symbol| symbol == variable);
                let mut bound = bound.clone();
                let is_namesake = |e: &Self| e.as_symbol().is_some_and(|symbol| symbol.name() == variable.name());
                if inside.iter().any(|(symbol, value)| body.has(symbol) && value.any(&is_namesake)) {
                    let taken: Vec<_> = inside.iter().map(|(_, value)| value).chain([self]).collect();
                    bound = Symbol::fresh("t", &taken).expr();
                    inside.push((variable.clone(), bound.clone()));
                }
                let [from, to] = [from, to].map(|end| end.substitute_all(values));
                Self::build(self.head(), vec![body.substitute_all(&inside), bound, from, to])
            }
            _ => self.map_args(|arg| arg.substitute_all(values)),
        }
    }
}

/// The first of each, in order.
pub(super) fn without_repeats(mut parts: Vec<Expr>) -> Vec<Expr> {
    if parts.len() > 1 {
        let mut seen = FxHashSet::with_capacity_and_hasher(parts.len(), FxBuildHasher);
        parts.retain(|part| seen.insert(part.clone()));
    }
    parts
}
