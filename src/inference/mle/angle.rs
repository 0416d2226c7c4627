//! An angle in which ℓ is A cos θ + B sin θ + C: it is largest in the direction of (A, B).

use super::stage::{Found, Peak, Stage};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Function, Head, Relation, Symbol};
use crate::text;

pub(super) fn search(stage: &Stage) -> Option<Found> {
    let (context, angle, domain) = (stage.context, stage.parameter, &stage.region.domain);
    let is_wave = |part: &Expr| part.has(angle) && matches!(part.head(), Head::Call(Function::Sin | Function::Cos));
    stage.score.any(&is_wave).then_some(())?;
    let [cosine, sine] = ["#cos", "#sin"].map(Symbol::dummy);
    let opened = stage.objective.rewrite(&|part| {
        let inner = part.args().first().filter(|_| is_wave(part))?;
        let (rate, phase) = (inner.derivative(angle), inner.substitute(angle, &Expr::zero()));
        let turned = sine.expr() * rate.as_i64().filter(|rate| rate.abs() == 1)?;
        let (along, across) = match phase.looks_negative() {
            true => (phase.negated().apply(Function::Cos), -phase.negated().apply(Function::Sin)),
            false => (phase.apply(Function::Cos), phase.apply(Function::Sin)),
        };
        Some(match part.as_call(Function::Cos) {
            Some(_) => along * &cosine - across * turned,
            None => across * &cosine + along * turned,
        })
    });
    let [a, b] = [&cosine, &sine].map(|wave| opened.derivative(wave));
    (!opened.has(angle) && [&a, &b].iter().all(|weight| !weight.has(&cosine) && !weight.has(&sine))).then_some(())?;
    let scale = a.split_factors(|factor| !factor.has_data() && context.sign(factor).is_nonnegative()).0;
    let (a, b) = (context.simplify(&(a / &scale)), context.simplify(&(b / &scale)));
    let length = (a.pow(2) + b.pow(2)).sqrt();
    let mut value = (&b / (&length + &a)).apply(Function::Atan) * 2;
    let mut provisos = vec![(length + &a).related(Relation::NotEqual, 0)];
    let is_between = |from: Expr, to: Expr| domain.from() == from && domain.to() == to;
    let range = if is_between(Expr::zero(), Expr::pi() * 2) {
        value = Expr::pi() - (&b / ((a.pow(2) + b.pow(2)).sqrt() - &a)).apply(Function::Atan) * 2;
        provisos = vec![((a.pow(2) + b.pow(2)).sqrt() - &a).related(Relation::NotEqual, 0)];
        ""
    } else if is_between(-Expr::pi(), Expr::pi()) {
        ""
    } else {
        domain.ends().next().is_none().then_some(" Whole turns may be added to it.")?
    };
    let wave = Form::sum_of(
        [(&a, Function::Cos), (&b, Function::Sin)]
            .map(|(weight, function)| Form::Product(vec![weight.into(), angle.expr().apply(function).into()])),
    );
    let steps = vec![
        Step::show(text!("By the addition formulas, the log-likelihood rises with"), wave),
        Step::show(
            text!("This is largest when {} is the direction of the point {}.{}", angle, Form::tuple([&a, &b]), range),
            Form::from(angle).equals(&value),
        ),
    ];
    Some(Found { provisos, otherwise: None, ..Found::proved(Peak::Root(value), steps) })
}
