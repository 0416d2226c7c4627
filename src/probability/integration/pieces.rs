//! Splitting a range where the body changes its formula: at indicators, cases, |·|, min and max.

use super::crossing::{cleared, root_condition, solved};
use super::shape::Line;
use super::terms::signum;
use super::{Found, Method, Total, is_finite, strongest};
use crate::algebra::Context;
use crate::derivation::Form;
use crate::expr::{Domain, Expr, Function, Head, Relation, Symbol};

/// One part of a total: it counts, with this sign, where the condition on the constants holds.
struct Piece {
    total: Total,
    condition: Expr,
}

/// Whether the formula changes somewhere as the variable moves.
pub fn has_switch(e: &Expr, variable: &Symbol) -> bool {
    use Function::{Abs, Ind, Max, Min, Sign};
    e.any(&|e| matches!(e.head(), Head::Cases | Head::Call(Ind | Abs | Sign | Min | Max)) && e.has(variable))
}

/// `None` if the body has one formula throughout.
pub(super) fn by_pieces(context: &Context, total: &Total) -> Option<Option<Found>> {
    has_switch(&total.body, &total.variable).then(|| {
        let mut pieces = Vec::new();
        split(
            context,
            Total { body: with_cases(&total.body, &total.variable), ..total.clone() },
            &Expr::boolean(true),
            &mut pieces,
        )?;
        combined(context, &pieces)
    })
}

/// An integral that holds ⌊x⌋ or ⌈x⌉, as a series of integrals of length 1. `None` if it holds neither.
pub(super) fn by_whole_parts(context: &Context, total: &Total) -> Option<Option<Found>> {
    let [floor, ceil] = [Function::Floor, Function::Ceil].map(|function| total.variable.expr().apply(function));
    (!total.is_sum && (total.body.contains(&floor) || total.body.contains(&ceil))).then(|| {
        [&total.from, &total.to].iter().all(|end| end.is_infinite() || context.facts().is_whole(end)).then_some(())?;
        let (index, last) = (Symbol::fresh("k", &[&total.body, &total.from, &total.to]), &total.to - 1);
        let body = total.body.replace(&floor, &index.expr()).replace(&ceil, &(index.expr() + 1));
        let inner = context.declaring(&index, Domain::whole_numbers(&total.from, &last));
        let term = Total { body, from: index.expr(), to: index.expr() + 1, ..total.clone() }
            .solve(&inner)
            .filter(|term| term.conditions.is_empty())?;
        let series =
            Total { body: inner.factor(&term.value), variable: index, to: last, is_sum: true, ..total.clone() };
        let mut found = series.solve(context)?;
        found.lines.insert(0, series.written());
        Some(found.after(Method::Stepped))
    })
}

/// The same body with every switch written as a condition.
fn with_cases(e: &Expr, variable: &Symbol) -> Expr {
    if !e.has(variable) || matches!(e.head(), Head::Integral | Head::Series) {
        return e.clone();
    }
    let e = e.map_args(|arg| with_cases(arg, variable));
    let either = |condition: Expr, then: Expr, otherwise: Expr| {
        Expr::cases([(then, condition), (otherwise, Expr::boolean(true))])
    };
    match (e.head(), e.args()) {
        (Head::Call(Function::Abs), [z]) => either(z.at_least(0), z.clone(), z.negated()),
        (Head::Call(Function::Sign), [z]) => z.above(0).indicator() - z.below(0).indicator(),
        (Head::Call(function @ (Function::Min | Function::Max)), [first, rest @ ..]) => {
            let other = with_cases(&Expr::call(*function, rest.to_vec()), variable);
            either(
                if *function == Function::Min { first.at_most(&other) } else { first.above(&other) },
                first.clone(),
                other,
            )
        }
        _ => e,
    }
}

fn split(context: &Context, total: Total, condition: &Expr, pieces: &mut Vec<Piece>) -> Option<()> {
    context.budget().spend(200)?;
    let variable = &total.variable;
    let is_test = |e: &Expr| e.as_relation().is_some() && e.has(variable);
    let is_innermost = |e: &Expr| is_test(e) && !e.args().iter().any(|side| side.any(&is_test));
    let Some(test) = total.body.find_all(&is_innermost).into_iter().next() else {
        return by_constant_cases(context, total, condition, pieces);
    };
    let with = |replacement: &Expr| Total { body: total.body.replace(&test, replacement), ..total.clone() };
    let (left, relation, right) = test.as_relation()?;
    if left.as_symbol() != Some(variable) || right.has(variable) {
        let (gap, relation) = match left - right {
            gap if gap.derivative(variable).looks_negative() => (gap.negated(), relation.flipped()),
            gap => (gap, relation),
        };
        if let Some(line) = Line::of(&gap, variable).filter(|line| signum(context, &line.slope).is_none()) {
            let solved =
                |relation: Relation| with(&variable.expr().related(relation, context.simplify(&line.root()))).body;
            let cases = [
                (solved(relation), line.slope.above(0)),
                (solved(relation.flipped()), line.slope.below(0)),
                (with(&line.level.related(relation, 0)).body, Expr::boolean(true)),
            ];
            return by_constant_cases(context, Total { body: Expr::cases(cases), ..total.clone() }, condition, pieces);
        }
        return match solved(context, &total, &gap, relation).or_else(|| cleared(context, variable, &gap, relation)) {
            Some(plainer) => split(context, with(&plainer), condition, pieces),
            None => either_way(context, &total, &root_condition(context, &total, &gap)?, condition, pieces),
        };
    }
    let answer = |holds: bool| with(&Expr::boolean(holds));
    if matches!(relation, Relation::Equal | Relation::NotEqual) {
        let elsewhere = answer(relation == Relation::NotEqual);
        if !total.is_sum {
            return split(context, elsewhere, condition, pieces);
        }
        let is_member = membership(context, &total, right);
        let there = |total: &Total, sign: i64| Total {
            body: total.body.substitute(variable, right) * sign,
            from: right.clone(),
            to: right.clone(),
            ..total.clone()
        };
        let if_member = Expr::and([condition.clone(), is_member.clone()]);
        if is_member.truth() != Some(false) {
            pieces.push(Piece { total: there(&total, 1), condition: if_member.clone() });
        }
        if *right == total.from {
            return split(context, Total { from: right + 1, ..elsewhere }, condition, pieces);
        }
        if is_member.truth() != Some(false) {
            pieces.push(Piece { total: there(&elsewhere, -1), condition: if_member });
        }
        return split(context, elsewhere, condition, pieces);
    }
    // The lower piece ends at `last`, and the upper one starts at `next`.
    let holds_below = matches!(relation, Relation::Less | Relation::LessEqual);
    let rounded = |function| if context.facts().is_whole(right) { right.clone() } else { right.apply(function) };
    let last = match relation {
        _ if !total.is_sum => right.clone(),
        Relation::LessEqual | Relation::Greater => rounded(Function::Floor),
        _ => rounded(Function::Ceil) - 1,
    };
    let next = &last + i64::from(total.is_sum);
    let decided = |test: Expr| context.decided(&test);
    let at_most = |low: &Expr, high: &Expr| match decided(low.at_most(high)) {
        // An integral is continuous in its ends, so a tie may fall on either side. One way round lets cases meet.
        open if open.truth().is_none() => match (subject_rank(low) >= subject_rank(high), total.is_sum) {
            (true, _) => open,
            (false, true) => high.at_least(low),
            (false, false) => high.above(low),
        },
        known => known,
    };
    let at_most = |low: &Expr, high: &Expr| {
        let is_turned = [low, high].iter().all(|side| side.looks_negative() || side.is_zero());
        if is_turned { at_most(&-high, &-low) } else { at_most(low, high) }
    };
    let (all_above, all_below) = (at_most(&next, &total.from), at_most(&total.to, &last));
    // A piece that may be empty, but never runs backwards, needs no case of its own.
    let unless_harmless = |case: Expr, is_harmless: Expr| {
        if case.truth().is_none() && decided(is_harmless).truth() == Some(true) { Expr::boolean(false) } else { case }
    };
    let (all_above, all_below) =
        (unless_harmless(all_above, next.at_least(&total.from)), unless_harmless(all_below, last.at_most(&total.to)));
    let inside = Expr::and([all_above.complement(), all_below.complement()]);
    let (lower, upper) = (answer(holds_below), answer(!holds_below));
    let cut = [Total { to: last, ..lower.clone() }, Total { from: next, ..upper.clone() }];
    for (case, parts) in [(inside, cut.to_vec()), (all_above, vec![upper]), (all_below, vec![lower])] {
        if case.truth() == Some(false) {
            continue;
        }
        let assumed = case.truth().is_none().then(|| context.assuming(&case));
        let condition = Expr::and([condition.clone(), case]);
        parts.into_iter().try_for_each(|part| split(assumed.as_ref().unwrap_or(context), part, &condition, pieces))?;
    }
    Some(())
}

/// Of two sides of a condition, the one with the higher rank is written first: t ≤ μ, μ ≤ 0.
fn subject_rank(side: &Expr) -> (bool, bool, &Expr) {
    (side.has_symbol(), !side.has_parameter(), side)
}

/// Cases that turn on the constants alone are taken one at a time.
fn by_constant_cases(context: &Context, total: Total, condition: &Expr, pieces: &mut Vec<Piece>) -> Option<()> {
    let cases = total.body.find_all(&|e| *e.head() == Head::Cases && e.has(&total.variable));
    let Some(test) =
        cases.first().and_then(|cases| cases.args()[1].find_all(&|e| e.as_relation().is_some()).into_iter().next())
    else {
        pieces.push(Piece { total, condition: condition.clone() });
        return Some(());
    };
    either_way(context, &total, &test, condition, pieces)
}

/// The pieces where a test of the constants holds, and those where it fails.
fn either_way(context: &Context, total: &Total, test: &Expr, condition: &Expr, pieces: &mut Vec<Piece>) -> Option<()> {
    for (holds, case) in [(true, test.clone()), (false, test.complement())] {
        let known = context.decide(&case);
        if known != Some(false) {
            let part = Total { body: total.body.replace(test, &Expr::boolean(holds)), ..total.clone() };
            let case = known.map_or(case, Expr::boolean);
            split(&context.assuming(&case), part, &Expr::and([condition.clone(), case]), pieces)?;
        }
    }
    Some(())
}

/// The part of "the value is one of the whole numbers of the range" that is not proved.
fn membership(context: &Context, total: &Total, value: &Expr) -> Expr {
    let is_whole =
        if context.facts().is_whole(value) { Expr::boolean(true) } else { value.equals(value.apply(Function::Floor)) };
    let tests = [value.at_least(&total.from), value.at_most(&total.to), is_whole];
    Expr::and(tests.map(|test| context.decided(&test)))
}

fn combined(context: &Context, pieces: &[Piece]) -> Option<Found> {
    let pieces: Vec<&Piece> = pieces.iter().filter(|piece| !piece.total.body.is_zero()).collect();
    if let [first, second] = pieces[..]
        && let Some(found) = as_mirror_images(context, first, second)
    {
        return Some(found);
    }
    let solve = |piece: &&Piece| match piece.condition.truth() {
        Some(_) => piece.total.solve(context),
        None => piece.total.solve(&context.assuming(&piece.condition)),
    };
    let parts: Vec<Found> = pieces.iter().map(solve).collect::<Option<_>>()?;
    if pieces.iter().any(|piece| piece.condition.truth().is_none()) {
        let values: Vec<(Expr, Expr)> =
            parts.iter().zip(&pieces).map(|(part, piece)| (part.value.clone(), piece.condition.clone())).collect();
        let value = Expr::cases(by_cases(context, context, values, &[])?);
        return Some(Found { value, ..Found::sum(parts).without_lines().after(Method::Split) });
    }
    let mut found = match <[Found; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) => {
            let values = Form::sum_of(parts.iter().map(|part| context.simplify(&part.value)));
            let are_finite = parts.iter().all(|part| is_finite(&part.value));
            Found { lines: are_finite.then_some(values).into_iter().collect(), ..Found::sum(parts) }
                .after(Method::Split)
        }
    };
    found.lines.insert(0, Form::sum_of(pieces.iter().map(|piece| piece.total.written())));
    Some(found)
}

/// Two halves of an integral that are equal, or opposite, so that only one is worked out.
fn as_mirror_images(context: &Context, first: &Piece, second: &Piece) -> Option<Found> {
    let (lower, upper, centre) = (&first.total, &second.total, &first.total.to);
    let is_whole_line = lower.from.is_infinite() && upper.to.is_infinite();
    let is_sure = first.condition.truth().is_some() && second.condition.truth().is_some();
    (is_sure && !lower.is_sum && *centre == upper.from).then_some(())?;
    (is_whole_line || (&lower.from + &upper.to - centre * 2).is_zero()).then_some(())?;
    let mirrored = lower.body.substitute(&lower.variable, &(centre * 2 - &lower.variable));
    let side = [1, -1].into_iter().find(|&side| context.are_equal(&mirrored, &(&upper.body * side)))?;
    let half = upper.solve(context).filter(|half| is_finite(&half.value))?;
    if side < 0 {
        return Some(Found { conditions: half.conditions, ..Found::new(Expr::zero(), Method::Odd) });
    }
    let twice = |line: Form| Form::Times(vec![2.into(), line]);
    let lines = [upper.written()].into_iter().chain(half.lines).map(twice).collect();
    Some(Found { value: half.value * 2, lines, ..half }.after(Method::Even))
}

/// The sum of values that each count under a condition, as cases of which the first to hold applies.
/// `context` is `outer` with the tests that have been made, and `path` lists those of them that held.
fn by_cases(outer: &Context, context: &Context, values: Vec<(Expr, Expr)>, path: &[Expr]) -> Option<Vec<(Expr, Expr)>> {
    context.budget().spend(2000)?;
    let open = |condition: &Expr| Expr::and(condition.conjuncts().iter().map(|test| context.decided(test)));
    let values: Vec<_> = values
        .into_iter()
        .map(|(value, condition)| (value, open(&condition)))
        .filter(|case| case.1.truth() != Some(false))
        .collect();
    let Some(test) = values.iter().find_map(|(_, condition)| condition.conjuncts().first()) else {
        let value = context.simplify(&values.into_iter().map(|(value, _)| value).sum());
        return Some(vec![(value, pinned(strongest(outer, path.to_vec())))]);
    };
    let test =
        if matches!(test.as_relation(), Some((_, Relation::Greater, _))) { test.complement() } else { test.clone() };
    let given = |holds: &Expr, path: &[Expr]| {
        let settle = |condition: &Expr| {
            condition.replace(holds, &Expr::boolean(true)).replace(&holds.complement(), &Expr::boolean(false))
        };
        by_cases(
            outer,
            &context.assuming(holds),
            values.iter().map(|(value, condition)| (value.clone(), settle(condition))).collect(),
            path,
        )
    };
    let (mut cases, others) =
        (given(&test, &[path, std::slice::from_ref(&test)].concat())?, given(&test.complement(), path)?);
    while others.len() == 1 && cases.pop_if(|last| last.0 == others[0].0).is_some() {}
    cases.extend(others);
    Some(cases)
}

/// All the tests, with t ≤ 0 and t ≥ 0 read as t = 0.
fn pinned(tests: Vec<Expr>) -> Expr {
    match tests.iter().map(Expr::as_relation).collect::<Vec<_>>()[..] {
        [Some((a, first, b)), Some((c, second, d))] if (a, b) == (c, d) && first == second.flipped() => a.equals(b),
        _ => Expr::and(tests),
    }
}
