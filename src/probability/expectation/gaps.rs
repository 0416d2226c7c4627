//! Points of the parameter space at which a formula divides by zero, though what it stands for is finite there.

use crate::algebra::{Context, Side};
use crate::derivation::{Form, Text};
use crate::expr::{Expr, Head, Role};
use crate::text;

/// "At θ = 0 it is the limit, n/3", for each such point.
pub fn remark_on_gaps(context: &Context, value: &Expr) -> Option<Text> {
    let is_divisor =
        |e: &Expr| *e.head() == Head::Pow && e.exponent().as_number().is_some_and(|power| power.is_negative());
    let is_apart =
        |e: &Expr| is_divisor(e) || matches!(e.head(), Head::Cases | Head::Integral | Head::Series | Head::Over(..));
    let (mut gaps, mut remarks) = (Vec::new(), Vec::new());
    for divisor in value.find_all(&is_apart).iter().filter(|e| is_divisor(e)).map(Expr::base) {
        let [symbol] = &divisor.symbols()[..] else { continue };
        if !matches!(symbol.role(), Role::Parameter | Role::Square | Role::Constant)
            || context.sign(divisor).is_nonzero()
        {
            continue;
        }
        let domain = context.facts().domain(symbol);
        for root in context.solve(divisor, symbol).unwrap_or_default() {
            let place = Form::from(symbol).equals(&root.value);
            if gaps.contains(&place) || context.decide(&symbol.expr().equals(&root.value)) == Some(false) {
                continue;
            }
            gaps.push(place.clone());
            let side = if domain.to() == root.value { Side::Below } else { Side::Above };
            match context.limit(value, symbol, &root.value, side) {
                Some(limit) if limit.is_infinite() => remarks.push(text!("at {} it is infinite", place)),
                Some(limit) if limit.size() < 30 => {
                    remarks.push(text!("at {} it is the limit, {}", place, context.simplify(&limit)))
                }
                _ => remarks.push(text!("at {} take the limit", place)),
            }
        }
    }
    remarks.into_iter().reduce(|all, next| all.then("; ").then(next))
}
