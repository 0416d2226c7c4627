//! Fits one model to many samples, each from a point that is known to be near the maximum.

use super::chart::Hold;
use super::data::Numbers;
use super::newton::Shape;
use super::plan::Plan;
use super::rough::{ascend, persist};
use super::statistics::{Formulas, in_every_row};
use super::surface::Surface;
use super::verdict::{Kind, kind_of};
use crate::expr::Expr;
use crate::inference::Problem;
use crate::numeric::program::Values;
use crate::numeric::symmetric::{Spectrum, dot};
use std::rc::Rc;

pub struct Refitter<'a> {
    problem: &'a Problem,
    plan: Rc<Plan>,
    /// The estimates, then whether the provisos hold and the estimates lie in the space.
    closed: Option<Formulas>,
    free: Vec<Hold>,
    /// The work of the searches so far, in units of about what one draw takes.
    pub work: usize,
}

pub struct Refit {
    pub estimates: Values,
    /// The inverse of the observed information, row by row, at a regular maximum.
    pub covariance: Option<Values>,
}

impl<'a> Refitter<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let (model, plan) = (&problem.model, Rc::new(Plan::new(problem, &|_| false)));
        let mle = plan.mle(problem);
        let closed = mle.as_ref().and_then(|mle| Some((mle, mle.closed()?))).map(|(mle, closed)| {
            let in_space = model.space.iter().map(|condition| in_every_row(model, &condition.substitute_all(closed)));
            let is_valid = Expr::and(mle.provisos.iter().cloned().chain(in_space));
            Formulas::new(
                model,
                &closed.iter().map(|(_, formula)| formula.clone()).chain([is_valid]).collect::<Vec<_>>(),
            )
        });
        Self { problem, plan, closed, free: vec![Hold::Free; model.parameters.len()], work: 0 }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_some()
    }

    /// `None` if the sample has no maximum. Of a level stretch at the top, as for a median, some point is taken.
    pub fn fit(&mut self, numbers: &Numbers, near: &[f64]) -> Option<Refit> {
        let surface = Surface::over(self.problem, &self.plan, numbers.clone());
        let count = near.len();
        if let Some(closed) = &self.closed {
            let mut estimates = closed.values(near, numbers);
            (estimates.pop() == Some(1.0) && estimates.iter().all(|estimate| estimate.is_finite())).then_some(())?;
            let slope = surface.slope(&estimates);
            let spectrum = Spectrum::new(&slope.information, count);
            let is_regular = slope.is_finite()
                && spectrum.is_positive_definite()
                && dot(&spectrum.solve(&slope.gradient), &slope.gradient) < 1e-8;
            let column = |i: usize| spectrum.solve(&(0..count).map(|j| f64::from(i == j)).collect::<Values>());
            return Some(Refit { covariance: is_regular.then(|| (0..count).flat_map(column).collect()), estimates });
        }
        let summit = persist(&surface, ascend(&surface, &self.free, near));
        self.work += surface.passes.get() * (surface.cost() + 5000) / 400;
        let kind = kind_of(&surface, &summit);
        let is_level_stretch = kind == Kind::Ridge && matches!(&summit.shape, Shape::Ridge(level) if level.len() == 1);
        let covariance =
            if let (Kind::Regular, Shape::Peak(covariance)) = (kind, summit.shape) { Some(covariance) } else { None };
        (summit.height.value.is_finite() && (kind.is_converged() || is_level_stretch))
            .then_some(Refit { estimates: summit.point, covariance })
    }
}
