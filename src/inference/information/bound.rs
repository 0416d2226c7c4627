//! The Cramér–Rao bound: the inverse of the information, or why there is none.

use super::{Matrix, information_name, inverse_of, matrix_result, parameter_tuple};
use crate::algebra::Context;
use crate::derivation::{Claim, Form, Link, Report, Step, Text};
use crate::expr::{Expr, Relation};
use crate::inference::Problem;
use crate::probability::integration::is_closed_form;
use crate::text;
use std::rc::Rc;

pub(super) enum Inverse {
    Found(Matrix),
    /// With a direction that the matrix sends to zero, if one was found.
    Singular(Option<Vec<Expr>>),
    /// There is no information, or its inverse is too large to write.
    Missing(Text),
}

impl Problem {
    pub(super) fn inverse_information(&self) -> Rc<Inverse> {
        self.remembered(|problem| match &problem.information().expected {
            Ok(matrix) => invert(problem.context(), matrix),
            Err(why) => Inverse::Missing(why.clone()),
        })
    }

    /// The inverse of the expected information, if the model is regular and that is not singular.
    pub fn covariance_bound(&self) -> Option<Matrix> {
        if let Inverse::Found(inverse) = &*self.inverse_information() { Some(inverse.clone()) } else { None }
    }

    /// ∇gᵀ I⁻¹ ∇g: the Cramér–Rao bound for the target g, and the large-sample variance of its MLE.
    ///
    /// With a singular information there is one only for a target that the distribution determines.
    pub fn bound_for(&self, target: &Expr) -> Option<Expr> {
        let gradient: Vec<Expr> = self.model.parameters.iter().map(|parameter| target.derivative(parameter)).collect();
        let times_gradient = |row: &[Expr]| row.iter().zip(&gradient).map(|(entry, slope)| entry * slope).sum::<Expr>();
        let solution: Vec<Expr> = match &*self.inverse_information() {
            Inverse::Found(inverse) => inverse.iter().map(|row| times_gradient(row)).collect(),
            Inverse::Singular(Some(_)) => solve(self.context(), self.information().expected.as_ref().ok()?, &gradient)?,
            _ => return None,
        };
        Some(self.context().simplify(&times_gradient(&solution))).filter(|bound| !bound.is_fault())
    }
}

/// One solution of a singular system, with each free unknown at 0.
fn solve(context: &Context, matrix: &Matrix, right: &[Expr]) -> Option<Vec<Expr>> {
    let augmented: Matrix = matrix.iter().zip(right).map(|(row, value)| row.iter().chain([value]).cloned().collect()).collect();
    let (rows, pivots) = context.row_reduce(&augmented)?;
    let mut solution = vec![Expr::zero(); right.len()];
    for (row, &pivot) in rows.iter().zip(&pivots) {
        *solution.get_mut(pivot)? = row[right.len()].clone();
    }
    Some(solution)
}

fn invert(context: &Context, matrix: &Matrix) -> Inverse {
    let size = matrix.len();
    let cells = || (0..size).flat_map(|i| (0..size).map(move |j| (i, j)));
    let is_closed = matrix.iter().flatten().all(is_closed_form);
    if cells().all(|(i, j)| matrix[i][j].is_zero() == (i != j)) {
        let reciprocal = |entry: &Expr| if is_closed && !entry.is_zero() { context.simplify(&entry.recip()) } else if entry.is_zero() { entry.clone() } else { entry.recip() };
        return Inverse::Found(super::map_entries(matrix, reciprocal));
    }
    if is_numerically_singular(context, matrix) {
        return Inverse::Singular(null_direction(context, matrix));
    }
    let by_cofactors = || {
        let [first, second] = &matrix[..] else { return None };
        let determinant = &first[0] * &second[1] - first[1].pow(2);
        Some([[second[1].clone(), -&first[1]], [-&first[1], first[0].clone()]].map(|row| row.map(|entry| entry / &determinant).to_vec()).to_vec())
    };
    let inverse = is_closed.then(|| context.budget().within(1_000_000, || context.inverse(matrix))).flatten().or_else(by_cofactors);
    inverse.map_or_else(|| Inverse::Missing("the inverse of the information is too large to write out".into()), Inverse::Found)
}

/// Whether the matrix, scaled to have ones on its diagonal, has a determinant lost in rounding at each point tried.
fn is_numerically_singular(context: &Context, matrix: &Matrix) -> bool {
    let tolerance = if matrix.iter().flatten().all(is_closed_form) { 1e-13 } else { 1e-9 };
    let determinant = |point: &crate::numeric::evaluate::Point| {
        let values = nalgebra::DMatrix::from_fn(matrix.len(), matrix.len(), |i, j| if i <= j { point.value(&matrix[i][j]) } else { 0.0 });
        let scale = |at: usize| values[(at, at)].abs().sqrt().max(f64::MIN_POSITIVE.sqrt());
        nalgebra::DMatrix::from_fn(matrix.len(), matrix.len(), |i, j| values[(i.min(j), i.max(j))] / scale(i) / scale(j)).determinant()
    };
    let mut determinants = context.points().iter().map(determinant).filter(|value| value.is_finite()).peekable();
    determinants.peek().is_some() && determinants.all(|value| value.abs() < tolerance)
}

fn null_direction(context: &Context, matrix: &Matrix) -> Option<Vec<Expr>> {
    let (rows, pivots) = context.row_reduce(matrix)?;
    let free = (0..matrix.len()).find(|column| !pivots.contains(column))?;
    let component = |at: usize| match pivots.iter().position(|&pivot| pivot == at) {
        Some(row) => context.simplify(&-&rows[row][free]),
        None => Expr::int((at == free).into()),
    };
    Some((0..matrix.len()).map(component).collect())
}

pub(super) const SINGULAR: &str = "the information is singular";

pub fn crlb(problem: &Problem) -> Report {
    let (information, inverse) = (problem.information(), problem.inverse_information());
    let parameters = parameter_tuple(problem);
    let (steps, result) = match &*inverse {
        Inverse::Found(inverse) => (bound_steps(problem, inverse, &information.conditions), Ok(inverse)),
        Inverse::Singular(direction) => {
            let mut steps = vec![Step::show("The information is singular.", Form::words("det").at([information_name(problem)])).equals(0)];
            steps.push(Step::say(match direction {
                Some(direction) => text!("Moving {} in the direction {} leaves the distribution as it is, to first order, so the data cannot tell the parameters apart. No unbiased estimator of them all has a finite variance, and there is no bound.", parameters, Form::tuple(direction)),
                None => "That was found numerically. The data cannot tell the parameters apart, so there is no bound for them all.".into(),
            }).answer());
            (steps, Err(Text::from(SINGULAR)))
        }
        Inverse::Missing(why) => {
            let sentence = match information.is_regular {
                true => text!("The bound cannot be given: {}.", why),
                false => text!("The Cramér–Rao bound does not apply, because the model is not regular: {}. An unbiased estimator may have a smaller variance than its formula suggests.", why),
            };
            (vec![Step::say(sentence).answer()], Err(why.clone()))
        }
    };
    Report::new("Cramér–Rao bound", steps, matrix_result(problem, result.as_ref().map(|matrix| *matrix), Vec::new()))
}

fn bound_steps(problem: &Problem, inverse: &Matrix, conditions: &[Expr]) -> Vec<Step> {
    let (information, parameters) = (problem.information(), parameter_tuple(problem));
    let taken = problem.model.blocks.iter().flat_map(|block| &block.variables).any(|variable| variable.symbol.name() == "t");
    let estimator = Form::label(if taken { "W" } else { "T" });
    let inverse_name = inverse_of(problem, information_name(problem));
    let mut step = match inverse.len() {
        1 => {
            let reason = text!("For every unbiased estimator {} of {},", &estimator, parameters);
            Step::show(reason, Form::variance(estimator)).link(Link::Is(Relation::GreaterEqual), inverse_name)
        }
        _ => {
            let reason = "The covariance matrix of an unbiased estimator of {} is at least the inverse of the information. So each diagonal entry bounds one parameter's variance, the others being unknown.";
            Step::show(text!(reason, parameters), inverse_name)
        }
    };
    if let Ok(matrix) = information.expected.as_ref().map(|matrix| Some(matrix).filter(|matrix| matrix.iter().flatten().all(is_closed_form))) {
        // Each row of the inverse against the same column of the information, which is symmetric.
        for (row, column) in inverse.iter().zip(matrix.into_iter().flatten()) {
            step = step.claiming(Claim::Equal(row.iter().zip(column).map(|(a, b)| a * b).sum(), Expr::one()));
        }
    }
    vec![step.equals(Form::matrix(inverse)).provided(Text::listing(conditions)).answer()]
}
