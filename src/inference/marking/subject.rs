//! What an answer claims to be, and what that truly is.

use super::comparison::{look_equal, points};
use crate::algebra::Context;
use crate::derivation::Text;
use crate::expr::{Expr, Role, Symbol};
use crate::inference::Problem;
use crate::text;

/// Each entry of a vector or matrix is named by its parameters.
pub enum Subject {
    Likelihood,
    Loglik,
    Score(Vec<Coordinate>),
    Matrix(Matrix, Vec<[Coordinate; 2]>),
    /// The estimates of these functions of the parameters.
    Estimate(Vec<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Matrix {
    Hessian,
    Information,
    Bound,
}

/// A parameter by its position, or σ where the parameter is σ².
#[derive(Clone, Copy)]
pub struct Coordinate {
    pub at: usize,
    pub is_root: bool,
}

impl Coordinate {
    fn parameter(self, problem: &Problem) -> &Symbol {
        &problem.model.parameters[self.at]
    }

    /// For showing, not for calculating.
    pub fn name(self, problem: &Problem) -> Symbol {
        let parameter = self.parameter(problem);
        if self.is_root { Symbol::new(parameter.name(), Role::Parameter) } else { parameter.clone() }
    }

    /// The parameter's derivative by this coordinate.
    fn stretch(self, problem: &Problem) -> Expr {
        if self.is_root { self.parameter(problem).expr().sqrt() * 2 } else { Expr::one() }
    }

    /// σ for σ², and σ² for σ.
    fn other(self, problem: &Problem) -> Self {
        Self { is_root: !self.is_root && self.parameter(problem).role() == Role::Square, ..self }
    }
}

impl Subject {
    /// The right entries, row by row.
    pub fn entries(&self, problem: &Problem) -> Result<Vec<Expr>, Text> {
        let score = |by: &Coordinate| &problem.likelihood().score[by.at] * by.stretch(problem);
        let (matrix, pairs) = match self {
            Self::Likelihood => return Ok(vec![problem.likelihood().product.clone()]),
            Self::Loglik => return Ok(vec![problem.likelihood().log.clone()]),
            Self::Score(coordinates) => return Ok(coordinates.iter().map(score).collect()),
            Self::Estimate(_) => return Ok(Vec::new()),
            Self::Matrix(matrix, pairs) => (matrix, pairs),
        };
        let rows = match matrix {
            Matrix::Hessian => problem.hessian().0.clone(),
            Matrix::Information => problem.information().expected.clone()?,
            Matrix::Bound => problem.covariance_bound().ok_or("No Cramér–Rao bound was found for this model.")?,
        };
        let entry = |[row, column]: &[Coordinate; 2]| {
            let (own, stretch) = (&rows[row.at][column.at], row.stretch(problem) * column.stretch(problem));
            match matrix {
                Matrix::Hessian if row.is_root => {
                    score(row).derivative(column.parameter(problem)) * column.stretch(problem)
                }
                Matrix::Bound => own / stretch,
                _ => own * stretch,
            }
        };
        Ok(pairs.iter().map(entry).collect())
    }

    /// The slip, if the answer is that of a neighbouring question.
    pub fn mistaken(&self, problem: &Problem, context: &Context, given: &[Expr]) -> Option<Text> {
        let points = points(context, &given.iter().collect::<Vec<_>>(), &Expr::boolean(true));
        let answers = |other: &Self, sign: i64| {
            let is_it = |(entry, given): (&Expr, &Expr)| look_equal(&(entry * sign), given, &points);
            other.entries(problem).is_ok_and(|entries| entries.iter().zip(given).all(is_it))
        };
        self.neighbours(problem).into_iter().find(|(other, sign, _)| answers(other, *sign)).map(|found| found.2)
    }

    /// Each neighbouring question, the sign that it comes with, and what to say of it.
    fn neighbours(&self, problem: &Problem) -> Vec<(Self, i64, Text)> {
        let by_other = |coordinates: &[Coordinate]| {
            let asked = coordinates.iter().find(|own| own.parameter(problem).role() == Role::Square)?;
            let used = asked.other(problem).name(problem);
            Some(text!("This takes {} as the parameter, where the question has {}.", &used, &asked.name(problem)))
        };
        let mut all = Vec::new();
        match self {
            Self::Loglik => all.push((Self::Likelihood, 1, "This is the likelihood, not its log.".into())),
            Self::Likelihood => all.push((Self::Loglik, 1, "This is the log of the likelihood.".into())),
            Self::Score(coordinates) => {
                let others = Self::Score(coordinates.iter().map(|own| own.other(problem)).collect());
                all.extend(by_other(coordinates).map(|slip| (others, 1, slip)));
            }
            Self::Matrix(matrix, pairs) => {
                let others = pairs.iter().map(|pair| pair.map(|own| own.other(problem))).collect();
                all.extend(by_other(pairs.as_flattened()).map(|slip| (Self::Matrix(*matrix, others), 1, slip)));
                let (other, sign, slip) = match matrix {
                    Matrix::Hessian => (
                        Self::Score(pairs.iter().map(|pair| pair[0]).collect()),
                        1,
                        "This is the first derivative, not the second.",
                    ),
                    Matrix::Information => (
                        Self::Matrix(Matrix::Hessian, pairs.clone()),
                        -1,
                        "This is the observed information: its expectation is still to be taken.",
                    ),
                    Matrix::Bound => (
                        Self::Matrix(Matrix::Information, pairs.clone()),
                        1,
                        "This is the information: the bound is its inverse.",
                    ),
                };
                all.push((other, sign, slip.into()));
            }
            Self::Estimate(_) => {}
        }
        all
    }
}
