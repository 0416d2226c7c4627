//! From a model statement to a checked model, its names and its echo.

use super::{Outcome, Request};
use crate::derivation::Report;
use crate::syntax::ast::ModelSyntax;

pub fn declare(request: &mut Request, _: &ModelSyntax) -> Outcome<Report> {
    Err(request.failure("models are not built yet"))
}
