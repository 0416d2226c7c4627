//! The names under which the likelihood and its derivatives are shown.

use crate::derivation::Form;
use crate::expr::Symbol;

/// L(θ)
pub fn likelihood_label(parameters: &[Symbol]) -> Form {
    Form::label("L").at(parameters)
}

/// ℓ(θ)
pub fn loglik_label(parameters: &[Symbol]) -> Form {
    Form::label("ell").at(parameters)
}

/// ℓ″(θ) for one parameter, and ∂²ℓ/∂μ∂σ for several.
pub fn derivative_label(parameters: &[Symbol], by: &[&Symbol]) -> Form {
    match parameters {
        [_] => Form::primed("ell", by.len() as u8).at(parameters),
        _ => Form::Derivative {
            of: Box::new(Form::label("ell")),
            by: by.iter().copied().cloned().collect(),
            partial: true,
        },
    }
}
