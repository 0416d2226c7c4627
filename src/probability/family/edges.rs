//! A moving support as bounds on the extremes of the sample: max|x| ≤ θ, min x ≥ μ.

use super::split::{peeled, varies_by_row};
use crate::algebra::{Context, Side};
use crate::expr::{Bound, Domain, Expr, Function, Head, Relation, Sample, Symbol};
use crate::probability::model::{Block, Model};

/// The likelihood is 0 unless `statistic` lies on one side of `bound`.
#[derive(Clone, Debug)]
pub struct Edge {
    /// An extreme of the sample, clipped to the values that the bound can take.
    pub statistic: Expr,
    /// In the parameters.
    pub bound: Expr,
    pub is_upper: bool,
    pub is_closed: bool,
    /// Whether each value of the statistic rules out a different set of parameters.
    pub is_sharp: bool,
}

impl Edge {
    /// The condition, with this in place of the statistic.
    pub fn condition(&self, statistic: &Expr) -> Expr {
        let relation = if self.is_closed { Relation::LessEqual } else { Relation::Less };
        if self.is_upper { statistic.related(relation, &self.bound) } else { self.bound.related(relation, statistic) }
    }

    fn side(&self) -> i64 {
        if self.is_upper { 1 } else { -1 }
    }

    fn extreme(&self, values: Vec<Expr>) -> Expr {
        Expr::call(if self.is_upper { Function::Max } else { Function::Min }, values)
    }
}

/// A condition on one row, as `value` ≤ `bound`.
struct RowBound {
    sample: Sample,
    value: Expr,
    bound: Expr,
    is_closed: bool,
}

/// The lower edges first. `None` if some condition does not part into data on one side and parameters on the other.
pub fn edges(model: &Model) -> Option<Vec<Edge>> {
    let context = &model.context;
    let mut groups: Vec<Vec<RowBound>> = Vec::new();
    for block in &model.blocks {
        for condition in moving_conditions(context, block) {
            let mut row = row_bound(context, &block.sample, &condition)?;
            let parallel = groups.iter_mut().find_map(|group| Some((rescaled(context, &row, &group[0].bound)?, group)));
            match parallel {
                Some((value, group)) => {
                    (row.value, row.bound) = (value, group[0].bound.clone());
                    group.push(row);
                }
                None => groups.push(vec![row]),
            }
        }
    }
    let mut edges: Vec<Edge> = groups.iter().map(|group| clipped(context, merged(context, group))).collect();
    join_same_direction(context, &mut edges);
    edges.sort_by_key(|edge| edge.is_upper);
    Some(edges)
}

fn moving_conditions(context: &Context, block: &Block) -> Vec<Expr> {
    let is_run = |members: &[Expr]| {
        context.facts().is_whole(&members[0]) && members.windows(2).all(|pair| (&pair[1] - &pair[0]).is_one())
    };
    let opened = |condition: Expr| {
        let run = block.variables.iter().find_map(|variable| {
            let members = variable.domain.listed.as_deref().filter(|members| is_run(members))?;
            let value = variable.symbol.expr();
            (variable.domain.contains(&value) == condition)
                .then(|| vec![value.at_least(&members[0]), value.at_most(&members[members.len() - 1])])
        });
        run.unwrap_or_else(|| match condition.as_relation() {
            Some((left, relation @ (Relation::Less | Relation::LessEqual), right))
                if left.has_parameter() && left.as_call(Function::Abs).is_some() =>
            {
                vec![left.args()[0].related(relation, right), left.args()[0].negated().related(relation, right)]
            }
            _ => vec![condition],
        })
    };
    block.moving_support().into_iter().flat_map(opened).collect()
}

fn row_bound(context: &Context, sample: &Sample, condition: &Expr) -> Option<RowBound> {
    let (left, relation, right) = condition.as_relation()?;
    let room = match relation {
        Relation::Less | Relation::LessEqual => right - left,
        Relation::Greater | Relation::GreaterEqual => left - right,
        Relation::Equal | Relation::NotEqual => return None,
    };
    let (value, bound) = parted(context, &room)
        .or_else(|| parted(context, &context.expand(&room)))
        .or_else(|| bound_on_parameter(context, condition))?;
    let is_closed = matches!(relation, Relation::LessEqual | Relation::GreaterEqual);
    value.has_data().then(|| RowBound { sample: sample.clone(), value, bound, is_closed })
}

/// The condition solved for its only parameter, as value ≤ ±θ.
fn bound_on_parameter(context: &Context, condition: &Expr) -> Option<(Expr, Expr)> {
    let [parameter] = &parameters_in(condition)[..] else { return None };
    let free = Context::new(context.facts().without_moving_support(), context.budget());
    let [(bound, is_lower)] = &free.bounds_from(condition, parameter)?[..] else { return None };
    let side = if *is_lower { 1 } else { -1 };
    Some((&bound.value * side, parameter.expr() * side))
}

fn parameters_in(e: &Expr) -> Vec<Symbol> {
    e.symbols().into_iter().filter(Symbol::is_parameter).collect()
}

/// room ≥ 0 as value ≤ bound.
fn parted(context: &Context, room: &Expr) -> Option<(Expr, Expr)> {
    let (moving, fixed) = room.split_terms(Expr::has_parameter);
    if !varies_by_row(&moving) {
        return Some((fixed.negated(), moving));
    }
    let signum = |e: &Expr| {
        let sign = context.sign(e);
        (sign.is_positive() || sign.is_negative()).then(|| if sign.is_positive() { 1 } else { -1 })
    };
    let (mixed, free) = room.split_terms(|term| term.has_parameter() && varies_by_row(term));
    let (factor, row) = context.factor(&mixed).split_factors(Expr::has_parameter);
    if varies_by_row(&factor) {
        return None;
    }
    if !varies_by_row(&free) {
        let sign = signum(&factor)?;
        return Some((row * -sign, context.simplify(&(free / factor * sign))));
    }
    let sign = signum(&row).filter(|_| !free.has_parameter())?;
    Some((context.simplify(&(free / row * -sign)), factor * sign))
}

/// The row's value on the scale of another bound, if the two bounds differ by a positive factor and a shift.
fn rescaled(context: &Context, row: &RowBound, bound: &Expr) -> Option<Expr> {
    let parameter = bound.symbols().into_iter().find(Symbol::is_parameter)?;
    let ratio = bound.derivative(&parameter) / row.bound.derivative(&parameter);
    if ratio.has_parameter() || ratio.is_fault() || !context.sign(&ratio).is_positive() {
        return None;
    }
    let shift = context.expand(&(bound - &row.bound * &ratio));
    (!shift.has_parameter()).then(|| row.value.distribute(&ratio) + shift)
}

/// The edge, and the value of one row under each extreme in it.
fn merged(context: &Context, group: &[RowBound]) -> (Edge, Vec<Expr>) {
    let first = group.iter().min_by_key(|row| (row.value.looks_negative(), row.value.size())).unwrap_or(&group[0]);
    let (mut scale, _, shift) = peeled(context, &first.value);
    let sign = context.sign(&scale);
    if !sign.is_positive() && !sign.is_negative() {
        scale = Expr::one();
    }
    let mut shift = if varies_by_row(&shift) { Expr::zero() } else { shift };
    let mut values: Vec<(&Sample, Expr)> = group.iter().map(|row| (&row.sample, row.value.clone())).collect();
    let is_outdone = |(sample, value): &(&Sample, Expr), others: &[(&Sample, Expr)]| {
        others
            .iter()
            .any(|(own, other)| own == sample && other != value && context.sign(&(other - value)).is_nonnegative())
    };
    while let Some(at) = values.iter().position(|value| is_outdone(value, &values)) {
        values.remove(at);
    }
    if let [(sample, a), (other, b)] = values.as_slice()
        && sample == other
        && let centre = (a + b).distribute(&Expr::ratio(1, 2))
        && !varies_by_row(&centre)
    {
        let half = a - &centre;
        let half = if half.terms().iter().any(|t| t.has_data() && t.looks_negative()) { half.negated() } else { half };
        values = vec![(sample, half.abs() + &centre)];
        (scale, shift) = (Expr::one(), centre);
    }
    let unscaled = |value: &Expr| (value - &shift).distribute(&scale.recip());
    let mut edge = Edge {
        statistic: Expr::zero(),
        bound: unscaled(&first.bound),
        is_upper: !context.sign(&scale).is_negative(),
        is_closed: group.iter().any(|row| row.is_closed),
        is_sharp: true,
    };
    let rows: Vec<Expr> = values.iter().map(|(_, value)| unscaled(value)).collect();
    let extremes = values.iter().zip(&rows).map(|((sample, _), row)| extreme_of(context, sample, row, edge.is_upper));
    edge.statistic = edge.extreme(extremes.collect());
    (edge, rows)
}

/// max(1 − 2x) as 1 − 2 min(x).
fn extreme_of(context: &Context, sample: &Sample, row: &Expr, is_largest: bool) -> Expr {
    let plain = |row: &Expr, is_largest: bool| if is_largest { sample.max(row) } else { sample.min(row) };
    let (scale, core, shift) = peeled(context, row);
    let sign = context.sign(&scale);
    if varies_by_row(&shift) || !sign.is_positive() && !sign.is_negative() {
        return plain(row, is_largest);
    }
    plain(&core, is_largest == sign.is_positive()) * scale + shift
}

/// Where θ ≥ 1, every max x below 1 says the same; and where θ is whole, every max x with the same ceiling does.
fn clipped(context: &Context, (mut edge, rows): (Edge, Vec<Expr>)) -> Edge {
    let facts = context.facts();
    let parameters = parameters_in(&edge.bound);
    if parameters.iter().any(|parameter| facts.domain(parameter).is_discrete()) {
        let has_unit_steps = parameters.iter().all(|parameter| {
            facts.domain(parameter).listed.is_none() && edge.bound.derivative(parameter).abs().is_one()
        });
        edge.is_sharp = has_unit_steps && facts.is_whole(&edge.bound);
        if edge.is_sharp && !rows.iter().all(|row| facts.is_whole(row)) {
            edge.statistic = edge.statistic.apply(if edge.is_upper { Function::Ceil } else { Function::Floor });
            edge.is_closed = true;
        }
    }
    let side = edge.side();
    match infimum(context, &(&edge.bound * side)) {
        None => edge.is_sharp = false,
        Some(least) if least.is_infinite() => {}
        Some(least) => {
            let stays_beyond = |row: &Expr| {
                // What is rounded outwards may start a whole step short.
                let is_rounded = matches!(edge.statistic.head(), Head::Call(Function::Ceil | Function::Floor));
                let beyond = row * side - &least + i64::from(is_rounded);
                context.sign(&beyond).is_nonnegative()
                    || infimum(context, &beyond).is_some_and(|gap| context.sign(&gap).is_nonnegative())
            };
            if !rows.iter().cloned().chain(crossing(&rows)).any(|row| stays_beyond(&row)) {
                edge.statistic = edge.extreme(vec![edge.statistic.clone(), least * side]);
                edge.is_closed = true;
            }
        }
    }
    edge
}

/// The value at which two lines of opposite slope meet, which lies between them everywhere.
fn crossing(rows: &[Expr]) -> Option<Expr> {
    let [a, b] = rows else { return None };
    let variable = a.symbols().into_iter().find(Symbol::is_data)?;
    let ratio = Some(a.derivative(&variable) / b.derivative(&variable))
        .filter(|r| r.as_number().is_some() && r.looks_negative())?;
    Some((a - b.distribute(&ratio)).distribute(&(Expr::one() - ratio).recip()))
}

/// The greatest lower bound over the data and the parameters, where it is monotone in each in turn.
pub fn infimum(context: &Context, value: &Expr) -> Option<Expr> {
    let facts = context.facts();
    let mut value = value.clone();
    for symbol in facts.symbols().iter().rev().filter(|symbol| symbol.is_parameter() || symbol.is_data()) {
        if !value.has(symbol) {
            continue;
        }
        let is_tied = |fact: &Expr| fact.has(symbol) && fact.has_data() == symbol.is_data();
        if facts.conditions().iter().any(is_tied) {
            return None;
        }
        let (slope, domain) = (value.derivative(symbol), facts.domain(symbol));
        let sign = context.sign(&slope);
        let (end, side) = match (sign.is_nonnegative(), sign.is_nonpositive()) {
            (true, _) => (domain.from(), Side::Above),
            (_, true) => (domain.to(), Side::Below),
            _ => return None,
        };
        value = match slope.as_number() {
            Some(_) if end.is_infinite() => -Expr::infinity(),
            Some(_) => value.substitute(symbol, &end),
            None => context.limit(&value, symbol, &end, side)?,
        };
    }
    Some(value).filter(|value| !value.is_fault() && !value.has_parameter() && !value.has_data())
}

/// Two edges that both push one parameter the same way are one edge on that parameter.
fn join_same_direction(context: &Context, edges: &mut Vec<Edge>) {
    let push = |edge: &Edge| {
        let [parameter] = &parameters_in(&edge.bound)[..] else { return None };
        Some((parameter.clone(), context.monotonicity(&edge.bound, parameter)? == edge.is_upper))
    };
    let mut at = 1;
    while at < edges.len() {
        let own = push(&edges[at]);
        let Some(((parameter, is_upper), earlier)) = own.clone().zip((0..at).find(|&other| push(&edges[other]) == own))
        else {
            at += 1;
            continue;
        };
        let pair = [&edges[earlier], &edges[at]];
        let solved = pair.iter().map(|edge| solved_for(context, edge, &parameter));
        match solved.collect::<Option<Vec<_>>>() {
            Some(values) => {
                let is_sharp = pair.iter().all(|edge| edge.is_sharp);
                let joined =
                    Edge { statistic: Expr::zero(), bound: parameter.expr(), is_upper, is_closed: true, is_sharp };
                edges[earlier] = Edge { statistic: joined.extreme(values), ..joined };
                edges.remove(at);
            }
            None => {
                edges[at].is_sharp = false;
                at += 1;
            }
        }
    }
}

/// The value of the parameter at which the bound meets the statistic.
fn solved_for(context: &Context, edge: &Edge, parameter: &Symbol) -> Option<Expr> {
    let level = Symbol::dummy("#level");
    let (least, greatest) = (infimum(context, &edge.bound)?, -infimum(context, &-&edge.bound)?);
    let context = context.declaring(&level, Domain::interval(Bound::open(least), Bound::open(greatest)));
    match context.solve(&(&edge.bound - &level), parameter)?.as_slice() {
        [root] => Some(root.value.substitute(&level, &edge.statistic)),
        _ => None,
    }
}
