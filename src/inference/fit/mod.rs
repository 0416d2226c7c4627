//! From the derivation to the numbers: data, the maximum of their likelihood, and tests.

mod admissible;
mod chart;
mod concavity;
mod data;
mod hypothesis;
mod intervals;
mod kinks;
mod newton;
mod plan;
mod refit;
mod report;
mod rough;
mod search;
mod starts;
mod statistics;
mod summaries;
mod surface;
mod units;
mod verdict;
mod vetting;

pub use admissible::{Violation, first_violation, imply_constants, shown_float, shown_number};
pub use data::{Data, Numbers, Observations, blocks_of, number_of, row_symbols, scalar_symbols};
pub use hypothesis::{Hypothesis, test};
pub use intervals::NORMAL_POINT;
pub use plan::degree;
pub use refit::{Refit, Refitter};
pub use report::{fit, rounded, table_of_used_columns};
pub use statistics::{Formulas, in_every_row};
pub use surface::{Lacking, Progress, Surface};
pub use verdict::Kind;

use super::mle::Mle;
use crate::expr::Expr;
use crate::numeric::program::Values;
use chart::Hold;
use newton::{Shape, Summit};
use plan::Roughness;
use search::Found;
use std::rc::Rc;

pub struct Fit {
    pub kind: Kind,
    /// In the order of the parameters. Where there is no maximum, this is only where the search ended.
    pub estimates: Vec<f64>,
    /// On the scale of `Surface::value`.
    pub loglik: f64,
    /// The inverse of the observed information. A parameter at the edge of the support has variance zero in it.
    pub covariance: Option<Vec<Vec<f64>>>,
    /// Whether the estimates are the values of the closed form.
    pub is_closed: bool,
    found: Found,
    mle: Option<Rc<Mle>>,
}

impl Fit {
    /// `start` is one more point to try, with NaN for a parameter that it leaves open; it may be empty.
    /// `None` if the data were impossible at every point tried.
    pub fn of(surface: &Surface, data: &Data, start: &[f64]) -> Option<Self> {
        let (model, count) = (&surface.problem.model, surface.dimension());
        surface.constant().is_none_or(f64::is_finite).then_some(())?;
        let (free, unset) = (vec![Hold::Free; count], Values::from_elem(f64::NAN, count));
        let mle = surface.plan.mle(surface.problem);
        let closed = mle
            .as_deref()
            .and_then(Mle::closed)
            .map(|closed| closed.iter().map(|(_, formula)| formula.clone()).collect::<Vec<Expr>>());
        let closed = closed.map(|formulas| Formulas::evaluate(model, &formulas, &unset, data));
        let closed = closed.filter(|point| point.len() == count && surface.height(point).value.is_finite());
        let proved = closed
            .as_ref()
            .filter(|_| mle.as_ref().is_some_and(|mle| mle.is_proved))
            .map(|point| newton::climb(surface, &free, point));
        let is_settled = |summit: &Summit| verdict::kind_of(surface, summit) == Kind::Regular;
        let mut found = match proved.filter(is_settled) {
            Some(best) => Found::alone(best),
            None => {
                let hints: Vec<Values> =
                    [start.into()].into_iter().chain(closed.clone()).filter(|hint| !hint.is_empty()).collect();
                search::search(surface, data, &free, &unset, &hints)?
            }
        };
        // With data in absurd units, it is overflow that looks like a lack of bounds.
        if !is_sound(&found.best) && data.has_extreme_values() {
            found.best.shape = Shape::Stalled;
        }
        if let Shape::Unbounded(ends) = &found.best.shape
            && surface.height(&found.best.point).noise > 1e-4
            && !data.is_coarse()
        {
            found.best.shape = Shape::Obscured(ends.clone());
        }
        let closed = closed.filter(|point| found.best.is_isolated() && agrees(surface, &found.best, point));
        if let Some(point) = closed.clone().filter(|_| !matches!(found.best.shape, Shape::Peak(_))) {
            (found.best.height, found.best.point) = (surface.height(&point), point);
        }
        found.others.retain(|other| verdict::kind_of(surface, other).is_converged());
        let kind = verdict::kind_of(surface, &found.best);
        let covariance = match (&found.best.shape, kind) {
            (Shape::Peak(covariance), Kind::Regular | Kind::SupportEdge) => {
                Some(covariance.chunks(count).map(<[f64]>::to_vec).collect())
            }
            _ => None,
        };
        let (estimates, loglik) =
            (found.best.point.to_vec(), found.best.height.value + surface.constant().unwrap_or(0.0));
        Some(Self {
            kind,
            estimates,
            loglik,
            covariance,
            is_closed: closed.is_some() && kind.is_converged(),
            found,
            mle,
        })
    }

    pub fn standard_error(&self, parameter: usize) -> Option<f64> {
        let is_free = self.found.best.holds[parameter] == Hold::Free;
        self.covariance.as_ref().filter(|_| is_free).map(|covariance| covariance[parameter][parameter].sqrt())
    }

    /// The profile log-likelihood at each value. Each search starts from the last, so the values should lead outwards.
    pub fn profile(&self, surface: &Surface, parameter: usize, values: &[f64]) -> Vec<f64> {
        let (free, mut near) = (vec![Hold::Free; self.estimates.len()], self.found.best.point.clone());
        let mut height = |value: f64| {
            let summit = rough::profile(surface, &free, &near, parameter, value);
            if summit.is_isolated() && summit.height.value.is_finite() {
                near = summit.point;
            }
            summit.height.value + surface.constant().unwrap_or(0.0)
        };
        values.iter().map(|&value| height(value)).collect()
    }

    /// The 95% profile-likelihood interval, where the χ² approximation behind it holds. An end that was not found is NaN.
    pub fn profile_interval(&self, surface: &Surface, parameter: usize) -> Option<[f64; 2]> {
        let is_continuous = matches!(surface.plan.roughness, Roughness::AtRows { may_jump: false, .. });
        (self.standard_error(parameter).is_some() || self.kind == Kind::Kink && is_continuous)
            .then(|| intervals::profile_interval(surface, &self.found.best, parameter))
    }
}

fn is_sound(summit: &Summit) -> bool {
    match &summit.shape {
        Shape::Peak(covariance) => covariance.iter().all(|entry| *entry == 0.0 || entry.is_normal()),
        shape => *shape == Shape::Kink,
    }
}

fn agrees(surface: &Surface, summit: &Summit, point: &[f64]) -> bool {
    let is_near = |(at, (a, b)): (usize, (&f64, &f64))| {
        let variance =
            if let Shape::Peak(covariance) = &summit.shape { covariance[at * point.len() + at] } else { 0.0 };
        (a - b).abs() <= 1e-6 * (a.abs() + variance.sqrt()) + if summit.shape == Shape::Kink { 1e-9 } else { 0.0 }
    };
    summit.point.iter().zip(point).enumerate().all(is_near)
        && surface.height(point).value >= summit.height.value - summit.height.tolerance()
}
