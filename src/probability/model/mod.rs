//! A model: independent blocks, each with a density for one row, over a shared parameter space.

mod assemble;
pub mod catalogue;
mod defect;
mod probe;
mod region;
mod reshape;
mod scan;
mod space;
mod validity;

pub use assemble::{Assembled, Draft, DraftBlock, Origin, assemble};
pub use defect::Defect;
pub use probe::rows as spread_rows;
pub use region::{is_equation, is_plainly_false, listed_values, said_to_be_whole};

use crate::algebra::Context;
use crate::derivation::Form;
use crate::expr::{Domain, Expr, Sample, Symbol};

pub struct Model {
    /// Block number i is `blocks[i]`.
    pub blocks: Vec<Block>,
    pub parameters: Vec<Symbol>,
    /// The `known` names. One with a stated value is replaced by it, and is not here.
    pub constants: Vec<Symbol>,
    /// The conditions on the parameters, typed or worked out. Whole-number parameters are marked in `context`.
    pub space: Vec<Expr>,
    /// Assumes the space, the sizes, what is said of constants and covariates, and that the data lie in the support.
    pub context: Context,
    pub expectations: super::expectation::Memory,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// Size 1 for a block that is seen `once`; its variables then have `Role::Datum`.
    pub sample: Sample,
    pub measure: Measure,
    /// Outermost first: a domain may use the variables before it. None for a bare likelihood.
    pub variables: Vec<Variable>,
    pub covariates: Vec<Variable>,
    /// The density's own name: f, p.
    pub name: String,
    /// For one row inside the support: normalised, truncated, and before any censoring.
    pub density: Expr,
    /// The density as the user, or the catalogue, wrote it. It lowers to a value equal to `density`.
    pub written: Form,
    /// Conditions on the variables that no domain expresses, such as 1 + ξ(x − μ)/σ > 0.
    pub constraints: Vec<Expr>,
    /// The distribution function inside the support, if that is how the law was given.
    pub cdf: Option<Expr>,
    pub censoring: Option<Censoring>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Discrete,
    Continuous,
    /// A likelihood given directly, which has no expectations.
    None,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub symbol: Symbol,
    pub domain: Domain,
}

#[derive(Clone, Debug)]
pub struct Censoring {
    /// Observed, in {0, 1}: 1 where the value itself was seen.
    pub indicator: Symbol,
    /// P(X > x)
    pub survival: Expr,
}

impl Block {
    /// What one row multiplies the likelihood by, inside the support.
    pub fn row_likelihood(&self) -> Expr {
        match &self.censoring {
            Some(Censoring { indicator, survival }) => {
                self.density.pow(indicator) * survival.pow(Expr::one() - indicator)
            }
            None => self.density.clone(),
        }
    }

    /// A formula for one row, which carries its index where the rows differ by their covariates.
    pub fn indexed(&self, form: Form) -> Form {
        if self.covariates.is_empty() { form } else { Form::row(form) }
    }

    /// Whether each row's likelihood is a whole density, so that the score has mean 0.
    pub fn is_plain_density(&self) -> bool {
        self.measure != Measure::None && self.censoring.is_none()
    }

    /// Whether it is one observation, held in no row variable.
    pub fn is_once(&self) -> bool {
        self.variables.iter().all(|variable| variable.symbol.row_of().is_none())
    }

    pub fn depends_on(&self, parameter: &Symbol) -> bool {
        self.density.has(parameter) || self.moving_support().iter().any(|bound| bound.has(parameter))
    }

    /// The conditions of the support that hold a parameter, for one row.
    pub fn moving_support(&self) -> Vec<Expr> {
        let of_domains = self.variables.iter().map(|variable| match variable.domain.listed {
            Some(_) => variable.domain.contains(&variable.symbol.expr()),
            None => variable.domain.between_ends(&variable.symbol.expr()),
        });
        let all = Expr::and(of_domains.chain(self.constraints.iter().cloned()));
        all.conjuncts().iter().filter(|condition| condition.has_parameter()).cloned().collect()
    }
}

impl Model {
    pub fn new(
        blocks: Vec<Block>,
        parameters: Vec<Symbol>,
        constants: Vec<Symbol>,
        space: Vec<Expr>,
        context: Context,
    ) -> Self {
        Self { blocks, parameters, constants, space, context, expectations: Default::default() }
    }

    /// The block and its variable, if the model is one uncensored sample of one variable with no covariates.
    pub fn iid(&self) -> Option<(&Block, &Variable)> {
        match self.blocks.as_slice() {
            [block] if block.covariates.is_empty() && block.censoring.is_none() && block.variables.len() == 1 => {
                Some((block, &block.variables[0]))
            }
            _ => None,
        }
    }
}
