//! Coordinates in which the search is free: each parameter's range, which may depend on the data and on earlier
//! parameters, is stretched over the whole line.

use super::statistics::Statistics;
use crate::algebra::Context;
use crate::expr::{Bound, Domain, Expr, Function, Role, Symbol};
use crate::numeric::program::{Program, Values};
use crate::numeric::quadrature::Stretch;
use crate::probability::model::Model;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum End {
    Lower,
    Upper,
}

impl End {
    pub fn towards(change: f64) -> Self {
        if change < 0.0 { Self::Lower } else { Self::Upper }
    }
}

/// What a search may do with one parameter.
#[derive(Clone, PartialEq, Debug)]
pub enum Hold {
    Free,
    /// At the value that it has at the start.
    Fixed,
    At(End),
    /// A function of parameters that are not tied themselves.
    Tied(Expr),
}

/// A chart for each way of holding the parameters, made when first needed.
pub struct Charts {
    context: Context,
    parameters: Vec<Symbol>,
    /// The parameters' numbers, each after those that its domain uses.
    pub order: Vec<usize>,
    pub domains: Vec<Domain>,
    /// The conditions that join parameters to one another or to the data.
    conditions: Vec<Expr>,
    /// Each aggregate in them, with the symbol that holds its value.
    aggregates: Vec<(Expr, Expr)>,
    /// The lower and upper end of each parameter's domain, whatever the data.
    pub space_ends: Program,
    made: RefCell<Vec<Rc<Chart>>>,
}

/// Its programs take coordinates, or parameters for `ends`, and then the data's scalars and statistics.
pub struct Chart {
    pub holds: Vec<Hold>,
    pub free: Vec<usize>,
    /// Whether each parameter's range has a finite lower and upper end.
    pub is_bounded: Vec<[bool; 2]>,
    pub point: Program,
    /// By the free coordinates, as `Program::derivatives_of_definitions` gives them.
    pub derivatives: Program,
    pub ends: Program,
    /// Whether each parameter's range depends on other parameters.
    pub is_coupled: Vec<bool>,
}

fn ends_of(domain: &Domain) -> [Expr; 2] {
    [domain.from(), domain.to()]
}

impl Charts {
    pub fn new(model: &Model, context: Context, support: Vec<Expr>, statistics: &mut Statistics) -> Self {
        let parameters = model.parameters.clone();
        let number = |symbol: &Symbol| parameters.iter().position(|own| own == symbol);
        let order = context.facts().symbols().iter().filter_map(number).collect();
        let domains: Vec<Domain> = parameters.iter().map(|parameter| context.facts().domain(parameter)).collect();
        let is_joint = |condition: &&Expr| {
            condition.free_block().is_none()
                && parameters.iter().filter(|parameter| condition.has(parameter)).count() > 1
        };
        let conditions: Vec<Expr> =
            model.space.iter().flat_map(Expr::conjuncts).filter(is_joint).cloned().chain(support).collect();
        let aggregates =
            conditions.iter().flat_map(|condition| condition.find_all(&|part| part.as_aggregate().is_some()));
        let aggregates = aggregates.map(|aggregate| (aggregate.clone(), statistics.absorb(&aggregate))).collect();
        let space_ends =
            Program::compile(&domains.iter().flat_map(ends_of).collect::<Vec<_>>(), &statistics.symbols, &[]);
        Self { context, parameters, order, domains, conditions, aggregates, space_ends, made: RefCell::default() }
    }

    pub fn get(&self, holds: &[Hold], statistics: &Statistics) -> Rc<Chart> {
        let known = self.made.borrow().iter().find(|chart| chart.holds == holds).cloned();
        known.unwrap_or_else(|| {
            let chart = Rc::new(self.make(holds, &statistics.symbols));
            self.made.borrow_mut().push(chart.clone());
            chart
        })
    }

    /// Each condition bounds the last of its parameters that can move. One that cannot be solved is left as a wall.
    fn ranges(&self, holds: &[Hold], ties: &[(Symbol, Expr)]) -> Vec<[Expr; 2]> {
        let moving: Vec<usize> =
            self.order.iter().copied().filter(|&at| matches!(holds[at], Hold::Free | Hold::At(_))).collect();
        let last_moving = |e: &Expr| moving.iter().rposition(|&at| e.has(&self.parameters[at]));
        let mut bounds: Vec<[Vec<Expr>; 2]> =
            self.domains.iter().map(|domain| ends_of(domain).map(|end| vec![end])).collect();
        let of_tied = ties.iter().map(|(tied, value)| self.context.facts().domain(tied).between_ends(value));
        for condition in self.conditions.iter().cloned().chain(of_tied).map(|condition| condition.substitute_all(ties))
        {
            let Some(at) = last_moving(&condition).map(|place| moving[place]) else { continue };
            // Without its own domain, the parameter's conditions are not taken as already true.
            let constant_ends =
                self.domains[at].map(|end| if end.has_parameter() { Expr::infinity() } else { end.clone() });
            let symbol = &self.parameters[at];
            let stand_in = Symbol::new("#p", Role::Parameter);
            let context = self.context.declaring(&stand_in, constant_ends);
            let found = context.bounds_from(&condition.substitute(symbol, &stand_in.expr()), &stand_in);
            for (Bound { value, .. }, is_lower) in found.unwrap_or_default() {
                bounds[at][usize::from(!is_lower)].push(value);
            }
        }
        let in_statistics =
            |e: &Expr| e.rewrite(&|part| self.aggregates.iter().find(|own| own.0 == *part).map(|own| own.1.clone()));
        let range = |(at, [lower, upper]): (usize, [Vec<Expr>; 2])| {
            let place = moving.iter().position(|&own| own == at).unwrap_or(moving.len());
            let tightest = |ends: Vec<Expr>, function: Function, none: Expr| {
                let ends = ends.iter().map(|end| in_statistics(&end.substitute_all(ties)));
                let usable =
                    ends.filter(|end| !end.has_aggregate() && last_moving(end).is_none_or(|last| last < place));
                Expr::call(function, usable.chain([none]).collect())
            };
            [tightest(lower, Function::Max, -Expr::infinity()), tightest(upper, Function::Min, Expr::infinity())]
        };
        bounds.into_iter().enumerate().map(range).collect()
    }

    fn make(&self, holds: &[Hold], symbols: &[Symbol]) -> Chart {
        let count = self.parameters.len();
        let tie = |(hold, symbol): (&Hold, &Symbol)| {
            if let Hold::Tied(value) = hold { Some((symbol.clone(), value.clone())) } else { None }
        };
        let ties: Vec<(Symbol, Expr)> = holds.iter().zip(&self.parameters).filter_map(tie).collect();
        let ranges = self.ranges(holds, &ties);
        let coordinates: Vec<Symbol> = (0..count).map(|at| Symbol::new(&format!("#u{at}"), Role::Parameter)).collect();
        // Each value names the earlier ones. Written out in the coordinates, a chain of bounds would double at each link.
        let is_held = |at: &usize| !matches!(holds[*at], Hold::Free | Hold::At(_));
        let fixed = (0..count).filter(|&at| holds[at] == Hold::Fixed);
        let mut values: Vec<(Symbol, Expr)> = Vec::new();
        for at in fixed.chain(self.order.iter().copied().filter(|at| !is_held(at))) {
            let ([lower, upper], u) = (ranges[at].clone(), coordinates[at].expr());
            let value = match (&holds[at], lower.is_infinite(), upper.is_infinite()) {
                (Hold::At(End::Lower), ..) => lower,
                (Hold::At(End::Upper), ..) => upper,
                (Hold::Free, false, false) => &lower + (upper - &lower) / ((-u).exp() + 1),
                (Hold::Free, false, true) => lower + u.exp(),
                (Hold::Free, true, false) => upper - (-u).exp(),
                _ => u,
            };
            values.push((self.parameters[at].clone(), value));
        }
        values.extend(ties);
        let free: Vec<usize> = (0..count).filter(|&at| holds[at] == Hold::Free).collect();
        let moving: Vec<Symbol> = free.iter().map(|&at| coordinates[at].clone()).collect();
        let inputs = [&coordinates[..], &symbols[count..]].concat();
        Chart {
            holds: holds.to_vec(),
            free,
            is_bounded: ranges.iter().map(|range| [0, 1].map(|end| !range[end].is_infinite())).collect(),
            is_coupled: ranges.iter().map(|range| range.iter().any(Expr::has_parameter)).collect(),
            point: Program::of_definitions(&values, &self.parameters, &inputs),
            derivatives: Program::derivatives_of_definitions(&values, &self.parameters, &inputs, &moving),
            ends: Program::compile(&ranges.concat(), symbols, &[]),
        }
    }
}

impl Chart {
    pub fn is_stretched(&self, parameter: usize) -> bool {
        self.is_bounded[parameter].contains(&true)
    }

    /// Coordinates that favour nothing: a chain of ranges, each inside what the last one left, is shared out evenly.
    pub fn origin(&self, order: &[usize], held: &[f64]) -> Values {
        let (mut coordinates, mut later) = (Values::from_slice(held), 0.0f64);
        for &at in order.iter().rev().filter(|&&at| self.holds[at] != Hold::Fixed) {
            let has_two_ends = self.is_bounded[at] == [true; 2];
            coordinates[at] = if has_two_ends { -later.ln_1p() } else { 0.0 };
            later += f64::from(has_two_ends && self.is_coupled[at]);
        }
        coordinates
    }

    pub fn moved(&self, coordinates: &[f64], step: &[f64], length: f64) -> Values {
        let mut coordinates = Values::from_slice(coordinates);
        self.free.iter().zip(step).for_each(|(&at, part)| coordinates[at] += length * part);
        coordinates
    }

    /// The coordinates of the parameters that `inputs` starts with. One that lies on or past an end is moved inside.
    pub fn locate(&self, order: &[usize], mut inputs: Values) -> Values {
        let mut coordinates: Values = inputs[..order.len()].into();
        for &at in order.iter().filter(|&&at| self.is_stretched(at)) {
            let ends = self.ends.values(&inputs);
            let (lower, upper) = (ends[2 * at], ends[2 * at + 1]);
            match self.holds[at] {
                Hold::At(end) => inputs[at] = ends[2 * at + end as usize],
                Hold::Free => {
                    let stretch = Stretch::new(lower, upper);
                    if !stretch.contains(inputs[at]) {
                        let end = if inputs[at] >= upper { upper } else { lower };
                        let margin = if end == 0.0 { 0.01 } else { 0.01 * end.abs() }.min(0.01 * (upper - lower));
                        inputs[at] = if end == upper { end - margin } else { end + margin };
                    }
                    coordinates[at] = Some(stretch.position(inputs[at])).filter(|u| u.is_finite()).unwrap_or(0.0);
                }
                _ => {}
            }
        }
        coordinates
    }
}
