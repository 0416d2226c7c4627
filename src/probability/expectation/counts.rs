//! Moments of counts that share out a fixed total, by the multinomial theorem.

use crate::derivation::{Form, Step};
use crate::expr::{Expr, Function, Symbol};
use crate::probability::integration::Worked;
use crate::probability::model::{Block, Model, Variable};

/// The terms of (p₁ + p₂ + ...)^`total`. A cell that has no variable of its own is left out of `chances`.
pub(super) struct Cells {
    total: Expr,
    chances: Vec<(Symbol, Expr)>,
}

/// E[`of`], if that is a polynomial in such counts.
pub(super) fn moment(model: &Model, block: &Block, of: &Expr, name: &Form) -> Option<Worked> {
    let cells = model
        .remembered(&model.expectations.cells, block.sample.block, || Cells::of(model, block).map(std::rc::Rc::new))?;
    let of_term = |term: &Expr| {
        let (random, weight) = term.split_factors(Expr::has_data);
        // The counts in the term stand for the arguments of their own generating function.
        let chances = || cells.chances.iter().filter(|(count, _)| random.has(count));
        let gains = chances().map(|(count, chance)| chance * (count.expr().exp() - 1));
        let origin: Vec<(Symbol, Expr)> = chances().map(|(count, _)| (count.clone(), Expr::zero())).collect();
        let mut derivative = (gains.sum::<Expr>() + 1).pow(&cells.total);
        for factor in random.factors().iter().filter(|factor| !factor.is_one()) {
            for _ in 0..factor.exponent().as_i64().filter(|&power| power > 0)? {
                model.context.budget().spend(10 * derivative.size())?;
                let count = factor.base().as_symbol().filter(|symbol| origin.iter().any(|(own, _)| own == *symbol))?;
                derivative = derivative.derivative(count);
            }
        }
        Some(derivative.substitute_all(&origin) * weight)
    };
    let value = model.context.simplify(&model.context.expand(of).terms().iter().map(of_term).sum::<Option<Expr>>()?);
    let reason = match of.as_symbol() {
        Some(_) => "By the multinomial theorem each count is binomial, so its mean is the total times its probability.",
        None => {
            "The multinomial theorem gives the generating function of the counts. Differentiate it for their moments."
        }
    };
    Some(Worked { steps: vec![Step::show(reason, name).equals(&value)], value, conditions: Vec::new() })
}

impl Cells {
    /// Times the factorial of every count, the mass must grow by a fixed ratio with each count.
    fn of(model: &Model, block: &Block) -> Option<Self> {
        let (context, [first, .., last]) = (&model.context, &block.variables[..]) else { return None };
        let total = Some(first.domain.to()).filter(|total| !total.is_infinite() && block.constraints.is_empty())?;
        let is_pinned = last.domain.members().is_some_and(|members| members.len() == 1);
        let free = &block.variables[..block.variables.len() - usize::from(is_pinned)];
        let (mut left, mut body) = (total.clone(), block.density.clone());
        for Variable { symbol, domain } in free {
            (domain.whole
                && domain.listed.is_none()
                && domain.from().is_zero()
                && context.are_equal(&domain.to(), &left))
            .then_some(())?;
            (left, body) = (left - symbol, body * symbol.expr().apply(Function::Factorial));
        }
        if is_pinned {
            let only = last.domain.members()?.pop().filter(|only| context.are_equal(only, &left))?;
            body = (body * last.symbol.expr().apply(Function::Factorial)).substitute(&last.symbol, &only);
        } else {
            body = body * left.apply(Function::Factorial);
        }
        let ratio = |Variable { symbol, .. }: &Variable| {
            let varying = body.split_factors(|factor| factor.has(symbol)).0;
            let ratio = varying.substitute(symbol, &(symbol.expr() + 1)) / &varying;
            Some(if ratio.has_data() { context.simplify(&ratio) } else { ratio }).filter(|ratio| !ratio.has_data())
        };
        let mut ratios: Vec<Expr> = free.iter().map(ratio).collect::<Option<_>>()?;
        ratios.push(Expr::one());
        let whole = context.simplify(&ratios.iter().cloned().sum());
        let chances = block
            .variables
            .iter()
            .zip(ratios)
            .map(|(variable, ratio)| (variable.symbol.clone(), context.simplify(&(ratio / &whole))));
        Some(Self { total, chances: chances.collect() })
    }
}
