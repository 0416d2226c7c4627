//! Terms in which a row and a parameter do not come apart, such as log(1 + θx).

use crate::algebra::Context;
use crate::expr::{Expr, Function, Head};
use crate::probability::model::Block;

const MAX_FACTORED_SIZE: usize = 25;
const MAX_TABULATED: usize = 12;

/// Whether a part that passes the test is tied to a row in a way that no multiplying out undoes.
pub fn is_entangled(context: &Context, e: &Expr, varies: &dyn Fn(&Expr) -> bool) -> bool {
    let in_row = |part: &Expr| part.free_block().is_some();
    let is_mixed = |part: &Expr| in_row(part) && varies(part);
    let has_mixed_bracket = |product: &Expr| {
        let factored = if product.size() < MAX_FACTORED_SIZE { context.factor(product) } else { product.clone() };
        factored.factors().iter().any(|factor| factor.base().is_sum() && is_mixed(factor.base()))
    };
    e.any(&|part| {
        is_mixed(part)
            && match (part.head(), part.args()) {
                (Head::Pow, [base, exponent]) => {
                    varies(exponent) && in_row(base)
                        || in_row(exponent) && varies(base)
                        || exponent.terms().iter().any(|term| is_product_of_both(term, varies))
                        || exponent.as_i64().is_none_or(|power| power < 0) && is_mixed(base) && has_mixed_bracket(base)
                }
                (Head::Call(Function::Log | Function::Abs), [inner]) => has_mixed_bracket(inner),
                (Head::Call(_) | Head::Integral | Head::Series, _) => true,
                _ => false,
            }
    })
}

/// θx is, but c(x − θ) is not.
fn is_product_of_both(term: &Expr, varies: &dyn Fn(&Expr) -> bool) -> bool {
    let is_mixed = |part: &Expr| part.free_block().is_some() && varies(part);
    let (bracket, rest) = term.split_factors(|factor| factor.is_sum() && is_mixed(factor));
    let is_scaled_sum = bracket.is_sum() && !varies(&rest) && rest.free_block().is_none();
    is_mixed(term) && (!is_scaled_sum || bracket.terms().iter().any(is_mixed))
}

/// A variable with few values comes apart from the parameters once each value has a term of its own.
pub(super) fn tabulated(context: &Context, block: &Block, row_log: &Expr) -> Option<Expr> {
    let is_tied = |e: &Expr| is_entangled(context, e, &Expr::has_parameter);
    let tables: Vec<(Expr, Vec<Expr>)> = block
        .covariates
        .iter()
        .chain(&block.variables)
        .filter_map(|variable| Some((variable.symbol.expr(), variable.domain.members()?)))
        .filter(|(_, members)| members.len() <= MAX_TABULATED && members.iter().all(|member| !member.has_parameter()))
        .collect();
    (!tables.is_empty() && is_tied(row_log)).then_some(())?;
    let reopened = |e: Expr| e.rewrite(&|part| Some(context.log_of(&part.as_call(Function::Log)?[0])));
    let by_values = |term: &Expr| {
        let listed = |(variable, members): &(Expr, Vec<Expr>)| {
            let is_binary = members[..] == [Expr::zero(), Expr::one()];
            let cell = |member: &Expr| {
                let weight = match (is_binary, member.is_zero()) {
                    (true, true) => Expr::one() - variable,
                    (true, false) => variable.clone(),
                    _ => variable.equals(member).indicator(),
                };
                reopened(term.replace(variable, member)).distribute(&weight)
            };
            Some(members.iter().map(cell).sum::<Expr>()).filter(|table| !table.is_fault() && !is_tied(table))
        };
        if is_tied(term) { tables.iter().find_map(listed) } else { Some(term.clone()) }
    };
    row_log.terms().iter().map(by_values).sum()
}
