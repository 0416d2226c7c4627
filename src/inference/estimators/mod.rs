//! The exact and large-sample theory of estimators.

mod best_constant;
mod compare;
mod conditional;
mod distribution;
mod exact;
mod interval;
mod limit_law;
mod method_of_moments;
mod properties;
mod risk_curves;
mod target_scale;
mod umvue;

pub use crate::probability::sampling::Named;
pub use best_constant::{minimise, solve};
pub use compare::compare;
pub use conditional::{conditional, conditional_expectation};
pub use distribution::distribution;
pub use exact::{bias, mse};
pub use interval::interval;
pub use limit_law::non_regular_limit;
pub use method_of_moments::{moment_estimates, moments};
pub use properties::estimator;
pub use umvue::umvue;

use crate::algebra::Context;
use crate::expr::{Expr, Head};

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

fn is_finite(value: &Expr) -> bool {
    !value.is_infinite() && !value.is_fault()
}

fn is_closed(value: &Expr) -> bool {
    is_finite(value) && !value.any(&|e| matches!(e.head(), Head::Integral | Head::Series))
}
