//! What kind of maximum was found, if any, in words.

use super::chart::{End, Hold};
use super::data::number_of;
use super::newton::{Shape, Summit};
use super::plan::Roughness;
use super::surface::Surface;
use crate::derivation::{Form, Link, Text};
use crate::expr::{Expr, Head, Relation};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Smooth and interior, with positive definite information.
    Regular,
    /// Where an end of the support meets the data.
    SupportEdge,
    /// On a closed end of the parameter space.
    Boundary,
    Kink,
    WholeNumber,
    Singular,
    /// Approached at infinity or at an open end, and never reached.
    Limit,
    Ridge,
    Unbounded,
    Undecided,
}

impl Kind {
    /// Whether there is an isolated local maximum.
    pub fn is_converged(self) -> bool {
        !matches!(self, Self::Limit | Self::Ridge | Self::Unbounded | Self::Undecided)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Regular => "regular",
            Self::SupportEdge => "support edge",
            Self::Boundary => "boundary",
            Self::Kink => "kink",
            Self::WholeNumber => "whole number",
            Self::Singular => "singular",
            Self::Limit => "limit",
            Self::Ridge => "ridge",
            Self::Unbounded => "unbounded",
            Self::Undecided => "undecided",
        }
    }
}

/// The parameters that are held at an end of the space itself, each with whether that end is closed.
fn at_space_ends(surface: &Surface, summit: &Summit) -> Vec<(usize, End, bool)> {
    let charts = &surface.plan.charts;
    let ends = charts.space_ends.values(&surface.inputs(&summit.point));
    let at_end = |(at, hold): (usize, &Hold)| {
        let Hold::At(end) = *hold else { return None };
        let bound = [&charts.domains[at].lower, &charts.domains[at].upper][end as usize].as_ref()?;
        ((ends[2 * at + end as usize] - summit.point[at]).abs() <= 1e-14 * summit.point[at].abs()).then_some((
            at,
            end,
            bound.closed,
        ))
    };
    summit.holds.iter().enumerate().filter_map(at_end).collect()
}

/// The conditions of the space that hold row by row, if a search can have come to rest on nothing else.
fn walls_of_space(surface: &Surface, summit: &Summit) -> Option<Expr> {
    let is_smooth = matches!(surface.plan.roughness, Roughness::Smooth);
    (summit.shape == Shape::Kink && is_smooth && surface.problem.likelihood().support.is_empty()).then_some(())?;
    let walls = surface.problem.model.space.iter().flat_map(Expr::conjuncts).filter(|own| own.free_block().is_some());
    Some(Expr::and(walls.cloned())).filter(Expr::has_parameter)
}

pub fn kind_of(surface: &Surface, summit: &Summit) -> Kind {
    let space_ends = || at_space_ends(surface, summit);
    let is_on_an_edge = summit.is_on_an_edge();
    match summit.shape {
        Shape::Unbounded(_) => Kind::Unbounded,
        Shape::Stalled | Shape::Obscured(_) => Kind::Undecided,
        Shape::Runaway(_) => Kind::Limit,
        _ if is_on_an_edge && space_ends().iter().any(|(_, _, is_closed)| !is_closed) => Kind::Limit,
        Shape::Ridge(_) => Kind::Ridge,
        _ if is_on_an_edge && !space_ends().is_empty() => Kind::Boundary,
        _ if surface.plan.charts.domains.iter().any(|domain| domain.is_discrete()) => Kind::WholeNumber,
        _ if is_on_an_edge => Kind::SupportEdge,
        _ if let Some(walls) = walls_of_space(surface, summit) => {
            let is_open = |wall: &Expr| matches!(wall.head(), Head::Relation(Relation::Less | Relation::Greater));
            if walls.conjuncts().iter().all(is_open) { Kind::Limit } else { Kind::Boundary }
        }
        Shape::Kink if matches!(surface.plan.roughness, Roughness::Smooth) => Kind::SupportEdge,
        Shape::Kink => Kind::Kink,
        Shape::Blunt => Kind::Singular,
        Shape::Peak(_) => Kind::Regular,
    }
}

/// "θ → 0 and k → ∞".
pub fn tendencies(surface: &Surface, point: &[f64], ends: &[(usize, End)]) -> Text {
    let chart = surface.chart(&vec![Hold::Free; point.len()]);
    Text::listing(ends.iter().map(|&(at, end)| {
        let (domain, reached) = (&surface.plan.charts.domains[at], surface.range(&chart, point, at)[end as usize]);
        let stated = [domain.from(), domain.to()][end as usize].clone();
        let limit = match () {
            _ if reached.is_infinite() => Form::from(Expr::infinity() * reached.signum() as i64),
            _ if stated.has_parameter() || number_of(&stated) == reached => stated.into(),
            _ => super::report::number(reached),
        };
        Form::from(&surface.problem.model.parameters[at]).linked(Link::Tends, limit)
    }))
}

/// What a reader must know of the summit; nothing for a regular one.
pub fn explanation(surface: &Surface, summit: &Summit, kind: Kind) -> Text {
    let parameters = &surface.problem.model.parameters;
    let named = |numbers: &mut dyn Iterator<Item = usize>| Text::listing(numbers.map(|at| &parameters[at]));
    let held = || named(&mut (0..parameters.len()).filter(|&at| matches!(summit.holds[at], Hold::At(_))));
    let mut leaving: Vec<(usize, End)> =
        at_space_ends(surface, summit).into_iter().filter(|end| !end.2).map(|(at, end, _)| (at, end)).collect();
    if let Shape::Runaway(ends) | Shape::Unbounded(ends) | Shape::Obscured(ends) = &summit.shape {
        leaving.extend(ends);
    }
    let towards = || tendencies(surface, &summit.point, &leaving);
    match (kind, &summit.shape) {
        (Kind::Regular, _) => Text::default(),
        (Kind::Limit | Kind::Boundary, _) if !summit.is_on_an_edge() && let Some(walls) = walls_of_space(surface, summit) => {
            let finding = match kind {
                Kind::Limit => "No maximum was found in the parameter space: the likelihood keeps rising towards",
                _ => "No standard errors are given, since the maximum lies on",
            };
            text!("{} the edge of the region where {} for every observation.", finding, Form::row(Form::from(walls)))
        }
        (Kind::SupportEdge, Shape::Kink) => "The maximum lies where the support just reaches the data. The score is not zero there, so the information gives no standard errors.".into(),
        (Kind::SupportEdge, _) => text!(
            "The maximum lies where the support just reaches the data. The score for {} is not zero there, so the information gives it no standard error.",
            held()
        ),
        (Kind::Boundary, _) => text!(
            "The maximum lies on the boundary of the parameter space, with {} at an end of its range. The estimates are not approximately normal there, so no standard errors are given.",
            held()
        ),
        (Kind::Kink, _) => "The maximum lies at a kink of the log-likelihood. It has no second derivative there, so there is no observed information to give standard errors.".into(),
        (Kind::WholeNumber, _) => text!(
            "The values of {} are discrete, and were compared one with another. There is no information to give standard errors.",
            named(&mut (0..parameters.len()).filter(|&at| surface.plan.charts.domains[at].is_discrete()))
        ),
        (Kind::Singular, _) => "The observed information is singular at the maximum, so no standard errors are given.".into(),
        (Kind::Limit, _) if parameters.len() > 1 => text!("No maximum was found in the parameter space: the likelihood keeps rising as {}.", towards()),
        (Kind::Limit, _) => text!("There is no maximum in the parameter space: the likelihood keeps rising as {}.", towards()),
        (Kind::Unbounded, _) if surface.height(&summit.point).noise > 1e-4 => text!("No maximum was found: the likelihood appears to be unbounded. It grows steadily as {}, as far as rounding error lets it be followed.", towards()),
        (Kind::Unbounded, _) => text!("There is no maximum: the likelihood is unbounded, and grows without limit as {}.", towards()),
        (_, Shape::Obscured(_)) => text!("No maximum was found. The likelihood grows as {}, as far as rounding error lets it be followed. The model fits these data almost exactly, so a maximum may lie further on.", towards()),
        (Kind::Ridge, Shape::Ridge(level)) if level.len() == 1 => {
            text!("The maximum is not unique: the likelihood is equally high at neighbouring values of {}.", &parameters[level[0]])
        }
        (Kind::Ridge, Shape::Ridge(level)) => text!(
            "The maximum is not unique: the likelihood is level along a ridge, so these data cannot tell {} apart.",
            named(&mut level.iter().copied())
        ),
        _ => "No maximum was found. The search stopped where the likelihood still rises, at the edge of the region in which the data are possible or it can be computed. Other units for the data, or a start given with `fit from`, may help.".into(),
    }
}
