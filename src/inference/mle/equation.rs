//! One score equation, at its shortest.

use super::stage::is_unwieldy;
use crate::algebra::{Context, reading_cost, with_common_factor};
use crate::derivation::Form;
use crate::expr::Expr;
use crate::inference::Problem;
use crate::inference::likelihood::{is_entangled, tidy};

/// The a(θ) for which the score is a(θ)·T + b(θ), with T free of the parameters.
pub(super) fn weight_of_statistic(context: &Context, score: &Expr) -> Option<Expr> {
    let mut parts = context.separate(score, &Expr::has_data);
    parts.retain(|(_, inner)| !inner.is_one());
    let weight = parts.first()?.0.split_factors(Expr::has_parameter).0;
    parts
        .iter()
        .all(|(own, inner)| !inner.has_parameter() && !context.factor(&(own / &weight)).has_parameter())
        .then_some(weight)
}

/// score = factor·(left − right), with a factor that is not 0.
pub(super) struct Equation {
    pub left: Expr,
    pub right: Expr,
    pub factor: Expr,
}

impl Equation {
    pub fn gap(&self) -> Expr {
        &self.left - &self.right
    }

    pub fn form(&self) -> Form {
        Form::from(&self.left).equals(&self.right)
    }

    pub fn cost(&self) -> usize {
        reading_cost(&self.left) + reading_cost(&self.right)
    }
}

/// The parameters on the left and the data on the right, where they come apart.
pub(super) fn shortest(problem: &Problem, context: &Context, score: &Expr, is_substituted: bool) -> Equation {
    let size = sample_size(problem);
    let is_tied = is_unwieldy(score) || is_entangled(context, score, &Expr::has_parameter);
    (!is_tied).then(|| separated(context, score, &size)).flatten().unwrap_or_else(|| {
        let stripped = |e: Expr| {
            let (left, factor) = e.split_factors(|factor| {
                factor.has_parameter() && !context.sign(factor).is_nonzero() && !factor.exponent().looks_negative()
            });
            let (minus, plus) = left.split_terms(Expr::looks_negative);
            if plus.is_zero() {
                Equation { left, right: plus, factor }
            } else {
                Equation { left: plus, right: minus.negated(), factor }
            }
        };
        let terms = if is_substituted { tidy(context, score) } else { score.clone() };
        let termwise = stripped(with_common_factor(&terms));

        let shorter = (score.size() < 200 && (!is_tied || is_substituted))
            .then(|| [Expr::one(), size.clone()].map(|scale| stripped(context.simplify(&(score / &scale)) * scale)));
        let is_better = |short: &Equation| 4 * short.cost() < 3 * termwise.cost();
        let best = shorter.into_iter().flatten().filter(is_better).min_by_key(Equation::cost).unwrap_or(termwise);
        let [left, right] = [&best.left, &best.right].map(|side| side.distribute(&size.recip()));
        let per_row = Equation { left, right, factor: &best.factor * &size };
        if per_row.cost() <= best.cost() + 5 && !per_row.right.is_zero() { per_row } else { best }
    })
}

pub(super) fn sample_size(problem: &Problem) -> Expr {
    if let [only] = &problem.model.blocks[..] { only.sample.size.clone() } else { Expr::one() }
}

/// The score equation with the parameters on the left and the data on the right.
pub(super) fn separated_form(problem: &Problem, context: &Context, score: &Expr) -> Option<Form> {
    separated(context, score, &sample_size(problem)).as_ref().map(Equation::form)
}

fn separated(context: &Context, score: &Expr, size: &Expr) -> Option<Equation> {
    let factor =
        Some(weight_of_statistic(context, score)? * size).filter(|factor| context.sign(factor).is_nonzero())?;
    let scaled = |term: &Expr| context.expand(&(term / &factor));
    let parts = context.separate(score, &Expr::has_data);
    let (data, rest): (Vec<_>, Vec<_>) = parts.iter().partition(|(_, inner)| !inner.is_one());
    let (left, constant) = rest.iter().map(|(own, _)| scaled(own)).sum::<Expr>().split_terms(Expr::has_parameter);
    let right = data.iter().map(|(own, inner)| scaled(own) * inner).sum::<Expr>() + constant;
    let way = |side: i64| Equation {
        left: context.simplify(&left.distribute(&side.into())),
        right: context.simplify(&right.distribute(&(-side).into())),
        factor: &factor * side,
    };
    let cost = |way: &Equation| (way.cost(), way.left.looks_negative());
    [way(1), way(-1)]
        .into_iter()
        .min_by_key(cost)
        .filter(|best| best.left.has_parameter() && !best.left.has_aggregate())
}
