//! The exact and large-sample theory of estimators.

mod best_constant;
mod compare;
mod conditional;
mod distribution;
mod exact;
mod implicit;
mod interval;
mod limit_law;
mod method_of_moments;
mod properties;
mod risk_curves;
mod target_scale;
mod umvue;

pub use crate::probability::sampling::Named;
pub use best_constant::{minimise, solve};
pub use compare::{Rival, compare};
pub use conditional::{conditional, conditional_expectation};
pub use distribution::distribution;
pub use exact::{bias, mse};
pub use implicit::implicit_estimator;
pub use interval::interval;
pub use limit_law::limit_of_estimate;
pub use method_of_moments::{moment_estimates, moments};
pub use properties::estimator;
pub use umvue::umvue;

use crate::algebra::Context;
use crate::expr::Expr;
use crate::probability::sampling::{is_closed, is_finite};

#[derive(Clone, Debug)]
pub struct Estimator {
    pub statistic: Named,
    pub target: Named,
}

/// `Some(true)` if proved equal, `Some(false)` if they differ at some point.
pub fn are_same(context: &Context, a: &Expr, b: &Expr) -> Option<bool> {
    if context.are_equal(a, b) {
        return Some(true);
    }
    context.points().iter().any(|point| point.agree(a, b) == Some(false)).then_some(false)
}
