//! The law of one random variable: a density on a domain, and the standard law that it turns out to be.

mod moments;
mod order;
mod recognise;
mod standard;
mod transform;

pub use standard::{Scaled, Standard};
pub use transform::{interior, monotone};

use crate::algebra::Context;
use crate::derivation::Form;
use crate::expr::{Bound, Domain, Expr, Function, Symbol};
use crate::probability::integration;
use crate::probability::model::Block;

#[derive(Clone, Debug)]
pub struct Law {
    pub variable: Symbol,
    pub domain: Domain,
    pub density: Expr,
    pub named: Option<Scaled>,
    /// Inside the domain, where it came with the density.
    pub known_cdf: Option<Expr>,
}

impl Law {
    /// The context must hold the variable's domain.
    pub fn new(context: &Context, variable: &Symbol, domain: Domain, density: Expr) -> Self {
        let named = recognise::recognise(context, variable, &domain, &density);
        Self { variable: variable.clone(), domain, density, named, known_cdf: None }
    }

    pub fn standard(context: &Context, standard: Standard, variable: &Symbol) -> Self {
        let standard = standard.map(|argument| context.simplify(argument));
        let (domain, density) = (standard.domain(), standard.density(&variable.expr()));
        Self { variable: variable.clone(), domain, density, named: Some(standard.into()), known_cdf: None }
    }

    /// The law of one observation, if it is a single variable that is seen in full.
    pub fn of_row(context: &Context, block: &Block) -> Option<Self> {
        let [variable] = block.variables.as_slice() else { return None };
        (block.censoring.is_none() && block.constraints.is_empty())
            .then(|| Self::new(context, &variable.symbol, variable.domain.clone(), block.density.clone()))
    }

    /// The standard law, if the variable follows it as it stands.
    pub fn as_standard(&self) -> Option<&Standard> {
        self.named.as_ref().filter(|named| named.is_plain()).map(|named| &named.standard)
    }

    pub fn renamed(&self, variable: &Symbol) -> Self {
        let rename = |e: &Expr| e.substitute(&self.variable, &variable.expr());
        let (density, known_cdf) = (rename(&self.density), self.known_cdf.as_ref().map(rename));
        Self { variable: variable.clone(), density, known_cdf, ..self.clone() }
    }

    /// The other symbols in the density and the ends, with repeats.
    pub fn arguments(&self) -> impl Iterator<Item = Symbol> {
        let parts = self.domain.ends().map(|end| &end.value).chain([&self.density]);
        parts.flat_map(Expr::symbols).filter(|symbol| *symbol != self.variable)
    }

    /// The integral or the sum of a function against the density, written out.
    pub fn total_form(&self, function: Form) -> Form {
        let body = Form::Times(vec![function, (&self.density).into()]);
        let pieces = Box::new([body, (&self.variable).into(), self.domain.from().into(), self.domain.to().into()]);
        if self.domain.is_discrete() { Form::Series(pieces) } else { Form::Integral(pieces) }
    }

    pub fn density_at(&self, value: &Expr) -> Expr {
        self.density.substitute(&self.variable, value)
    }

    /// The distribution function at the law's own variable, inside the domain.
    pub fn cdf(&self, context: &Context) -> Option<Expr> {
        if self.known_cdf.is_some() {
            return self.known_cdf.clone();
        }
        let value = self.variable.expr();
        let context = context.declaring(&self.variable, self.domain.clone());
        if let Some(cdf) = self.named.as_ref().and_then(|named| named.cdf(&context, &value)) {
            return Some(context.simplify(&cdf));
        }
        if let Some(members) = &self.domain.listed {
            return Some(
                members.iter().map(|member| self.density_at(member) * value.at_least(member).indicator()).sum(),
            );
        }
        let inner = Symbol::fresh("u", &[&self.density, &value]);
        let below = Domain { upper: Bound::closed(&value), ..self.domain.clone() };
        let found = integration::total(&context, &self.density_at(&inner.expr()), &inner, &below)?;
        found.conditions.is_empty().then(|| context.simplify(&found.value))
    }

    /// The value with this probability below it, for a continuous law.
    pub fn quantile(&self, context: &Context, level: &Expr) -> Option<Expr> {
        if self.domain.is_discrete() {
            return None;
        }
        if let Some(quantile) = self.named.as_ref().and_then(|named| named.quantile(context, level)) {
            return Some(context.simplify(&quantile));
        }
        let inside = context.declaring(&self.variable, self.domain.clone());
        match inside.solve(&(self.cdf(context)? - level), &self.variable)?.as_slice() {
            [only] => Some(context.simplify(&only.value)),
            _ => None,
        }
    }

    /// The greatest value that has no probability at or below it.
    pub fn below_all(&self) -> Expr {
        self.domain.from() - i64::from(self.domain.whole)
    }

    /// The value, or the end of the domain that it lies beyond.
    pub fn clamped(&self, context: &Context, value: &Expr) -> Expr {
        let mut clamped = value.clone();
        for (end, function) in [(self.below_all(), Function::Max), (self.domain.to(), Function::Min)] {
            let inside = if function == Function::Max { value.at_least(&end) } else { value.at_most(&end) };
            clamped = match context.decide(&inside) {
                Some(true) => clamped,
                Some(false) => return end,
                None => Expr::call(function, vec![clamped, end]),
            };
        }
        clamped
    }
}

/// The coefficients of a polynomial with at most this many terms, padded with zeros.
pub fn padded_coefficients<const TERMS: usize>(
    context: &Context,
    e: &Expr,
    variable: &Symbol,
) -> Option<[Expr; TERMS]> {
    let found = context.coefficients(e, &variable.expr()).filter(|found| found.len() <= TERMS)?;
    Some(std::array::from_fn(|power| found.get(power).cloned().unwrap_or_else(Expr::zero)))
}
