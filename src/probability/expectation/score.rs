//! Moments without integrating: in an exponential family of full rank with a fixed support, E[score] = 0 gives the
//! means of the statistics, and differentiating that identity gives their higher moments.

use crate::algebra::Context;
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Symbol};
use crate::probability::family::{Cell, Span};
use crate::probability::model::{Block, Measure, Model};
use crate::text;
use std::rc::Rc;

/// The products of more statistics than this are too many to search.
const MAX_PAIRED: usize = 15;

pub(super) struct Means {
    statistics: Vec<Expr>,
    means: Vec<Expr>,
    /// As many parameters as statistics, and the derivative of each by each natural parameter.
    parameters: Vec<Symbol>,
    slopes: Vec<Vec<Expr>>,
}

/// E[`of`], if that is a polynomial of low degree in the statistics of such a family.
pub fn by_score(model: &Model, block: &Block, of: &Expr) -> Option<Expr> {
    let means =
        model.remembered(&model.expectations.means, block.sample.block, || Means::of(model, block).map(Rc::new));
    means?.expectation(&model.context, of)
}

pub(super) fn step(model: &Model, block: &Block, name: &Form, value: &Expr) -> Step {
    let log = model.context.log_of(&block.density);
    let varied = model.parameters.iter().filter(|parameter| log.has(parameter));
    let scores = varied.map(|parameter| Form::expectation(log.derivative(parameter)).equals(0));
    let reason =
        "The score has mean zero whatever the parameters are: {}. This identity and its derivatives give the moments.";
    Step::show(text!(reason, crate::derivation::Text::listing(scores)), name).equals(value)
}

impl Means {
    fn of(model: &Model, block: &Block) -> Option<Self> {
        (block.measure != Measure::None
            && block.variables.len() <= super::MAX_NESTED
            && block.censoring.is_none()
            && block.moving_support().is_empty())
        .then_some(())?;
        let context = &model.context;
        let split = Some(model.split(block)).filter(|split| split.is_exponential() && !split.terms.is_empty())?;
        let is_free =
            |parameter: &&Symbol| block.density.has(parameter) && !context.facts().domain(parameter).is_discrete();
        let mut parameters: Vec<Symbol> = model.parameters.iter().filter(is_free).cloned().collect();
        let jacobian = |parameters: &[Symbol]| -> Vec<Vec<Expr>> {
            split.terms.iter().map(|term| parameters.iter().map(|by| term.natural.derivative(by)).collect()).collect()
        };
        if parameters.len() > split.terms.len() {
            parameters =
                context.row_reduce(&jacobian(&parameters))?.1.iter().map(|&pivot| parameters[pivot].clone()).collect();
        }
        let slopes = match &jacobian(&parameters)[..] {
            rows if rows.len() != parameters.len() => return None,
            [row] => vec![vec![row[0].recip()]],
            rows => context.inverse(rows)?,
        };
        let statistics = split.terms.iter().map(|term| term.statistic.clone()).collect();
        let mut means = Self { statistics, means: Vec::new(), parameters, slopes };
        means.means =
            (0..split.terms.len()).map(|at| context.simplify(&-means.by_natural(&split.normaliser, at))).collect();
        means.means.iter().all(|mean| !mean.is_fault() && !mean.has_data()).then_some(means)
    }

    fn by_natural(&self, e: &Expr, at: usize) -> Expr {
        self.parameters.iter().zip(&self.slopes).map(|(parameter, slopes)| e.derivative(parameter) * &slopes[at]).sum()
    }

    /// The mean of a product of statistics, by E[Tg] = E[T] E[g] + ∂E[g]/∂η.
    fn moment(&self, factors: &[usize]) -> Expr {
        factors.iter().fold(Expr::one(), |moment, &at| &moment * &self.means[at] + self.by_natural(&moment, at))
    }

    fn expectation(&self, context: &Context, of: &Expr) -> Option<Expr> {
        if let Some(at) = self.statistics.iter().position(|statistic| statistic == of) {
            return Some(self.means[at].clone());
        }
        let count = self.statistics.len();
        let mut products: Vec<Vec<usize>> = vec![Vec::new()];
        for degree in 0..match count {
            1 => 4,
            ..=MAX_PAIRED => 2,
            _ => 1,
        } {
            let longer = |product: &Vec<usize>| -> Vec<Vec<usize>> {
                (product.last().copied().unwrap_or(0)..count)
                    .map(|next| product.iter().copied().chain([next]).collect())
                    .collect()
            };
            products
                .extend(products.iter().filter(|product| product.len() == degree).flat_map(longer).collect::<Vec<_>>());
            if let Some(value) = self.as_combination(context, &products[1..], of) {
                return Some(context.simplify(&value));
            }
        }
        None
    }

    fn as_combination(&self, context: &Context, products: &[Vec<usize>], of: &Expr) -> Option<Expr> {
        let function = |product: &Vec<usize>| product.iter().map(|&at| self.statistics[at].clone()).product();
        let functions: Vec<Expr> = products.iter().map(function).chain([of.clone()]).collect();
        let span = Span::of(context, &functions, &Expr::has_data, &[Cell::everything()]);
        let combination = span.combinations.last().filter(|_| !span.basis.contains(&products.len()))?;
        let parts = span.basis.iter().zip(&combination.weights).filter(|(_, weight)| !weight.is_zero());
        Some(parts.map(|(&at, weight)| self.moment(&products[at]) * weight).sum::<Expr>() + &combination.offset)
    }
}
