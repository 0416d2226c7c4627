//! The Cramér–Rao bound: the inverse of the information, or why there is none.

use super::inverse::{Inverse, invert, singular, solve, with_stand_ins};
use super::{
    Matrix, entry_name, information_name, inverse_of, is_short, map_entries, matrix_result, parameter_tuple,
    stated_information,
};

use crate::derivation::{Claim, Form, Link, Report, Step, Text};
use crate::expr::{Expr, Relation};
use crate::inference::Problem;
use crate::probability::integration::{is_closed_form, proviso};
use crate::text;
use std::rc::Rc;

impl Problem {
    pub(super) fn inverse_information(&self) -> Rc<Inverse> {
        self.remembered(|problem| match &problem.information().expected {
            Ok(matrix) if problem.has_too_few_statistics() => singular(problem.context(), matrix),
            Ok(matrix) => invert(problem.context(), matrix),
            Err(why) => Inverse::Missing(why.clone()),
        })
    }

    /// Scores that vary through fewer statistics than there are parameters have a singular covariance.
    fn has_too_few_statistics(&self) -> bool {
        let scores: Vec<Expr> = self.model.parameters.iter().map(|parameter| self.score_by(parameter)).collect();
        let terms = scores.iter().flat_map(Expr::terms).filter(|term| term.has_data());
        let statistics: std::collections::BTreeSet<Expr> =
            terms.map(|term| term.split_factors(Expr::has_data).0).collect();
        statistics.len() < scores.len()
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
        let simplified = |bound: &Matrix| Some(map_entries(bound, |bound| self.context().simplify(bound)));
        let bound = vec![vec![times_gradient(&solution)]];
        let bound =
            if solution.len() > 1 { with_stand_ins(self.context(), &bound, simplified) } else { simplified(&bound) };
        bound?.pop()?.pop().filter(|bound| !bound.is_fault())
    }
}

const MAX_SHOWN_DIVISOR: usize = 40;

pub(super) const SINGULAR: &str = "the information is singular";

pub fn crlb(problem: &Problem) -> Report {
    let (information, inverse) = (problem.information(), problem.inverse_information());
    let parameters = parameter_tuple(problem);
    let (steps, result) = match &*inverse {
        Inverse::Found(inverse) => (bound_steps(problem, inverse, &information.conditions), Ok(inverse)),
        Inverse::Singular(direction) => {
            let mut steps = vec![
                Step::show("The information is singular.", Form::words("det").at([information_name(problem)]))
                    .equals(0),
            ];
            steps.push(Step::say(match direction {
                Some(direction) => text!("Moving {} in the direction {} leaves the distribution as it is, to first order, so the data cannot tell the parameters apart. No unbiased estimator of them all has a finite variance, and there is no bound.", parameters, Form::tuple(direction)),
                None if !problem.has_too_few_statistics() => "That was found numerically. The data cannot tell the parameters apart, so there is no bound for them all.".into(),
 None => "The scores vary through fewer statistics than there are parameters. The data cannot tell the parameters apart, so there is no bound for them all.".into(),
            }).answer());
            (steps, Err(Text::from(SINGULAR)))
        }
        Inverse::Missing(why) => {
            let sentence = match information.is_regular {
                true => text!("The bound cannot be given: {}.", why),
                false => text!(
                    "The Cramér–Rao bound does not apply, because the model is not regular: {}. An unbiased estimator may have a smaller variance than its formula suggests.",
                    why
                ),
            };
            (vec![Step::say(sentence).answer()], Err(why.clone()))
        }
    };
    Report::new("Cramér–Rao bound", steps, matrix_result(problem, result.as_ref().map(|matrix| *matrix), Vec::new()))
}

fn bound_steps(problem: &Problem, inverse: &Matrix, conditions: &[Expr]) -> Vec<Step> {
    let (information, parameters) = (problem.information(), parameter_tuple(problem));
    let taken =
        problem.model.blocks.iter().flat_map(|block| &block.variables).any(|variable| variable.symbol.name() == "t");
    let estimator = Form::label(if taken { "W" } else { "T" });
    let inverse_name = inverse_of(problem, information_name(problem));
    let mut step = match inverse.len() {
        1 => {
            let known =
                stated_information(problem).map_or_else(|| "Every".into(), |known| text!("Since {}, every", known));
            let reason = known.then(text!(" unbiased estimator {} of {} has", &estimator, parameters));
            Step::show(reason, Form::variance(estimator)).link(Link::Is(Relation::GreaterEqual), inverse_name)
        }
        _ => {
            let reason = "The covariance matrix of an unbiased estimator of {} is at least the inverse of the information. So each diagonal entry bounds one parameter's variance, the others being unknown.";
            Step::show(text!(reason, parameters), inverse_name)
        }
    };
    if let Ok(matrix) = information
        .expected
        .as_ref()
        .map(|matrix| Some(matrix).filter(|matrix| matrix.iter().flatten().all(is_closed_form)))
    {
        // Each row of the inverse against the same column of the information, which is symmetric.
        for (row, column) in inverse.iter().zip(matrix.into_iter().flatten()) {
            step = step.claiming(Claim::Equal(row.iter().zip(column).map(|(a, b)| a * b).sum(), Expr::one()));
        }
    }
    vec![step.equals(written(inverse)).provided(proviso(conditions)).answer()]
}

/// A determinant that divides every entry is written once, in front. What is still too long is named by the entries of I.
fn written(inverse: &Matrix) -> Form {
    let entry = |i: usize, j: usize| entry_name(i - 1, j - 1);
    let is_shared = |factor: &Expr| {
        factor.exponent().looks_negative() && inverse.iter().flatten().all(|entry| entry.factors().contains(factor))
    };
    let shared = inverse[0][0].split_factors(is_shared).0;
    let rest = map_entries(inverse, |entry| entry / &shared);
    match inverse.len() {
        2.. if shared.any(&Expr::is_sum) && is_short(&rest) && shared.size() <= MAX_SHOWN_DIVISOR => {
            Form::Product(vec![Form::of(&shared), Form::matrix(&rest)])
        }
        2 if !is_short(inverse) => {
            let determinant =
                Form::Sum(vec![Form::Product(vec![entry(1, 1), entry(2, 2)]), entry(1, 2).raised(2).negative()]);
            let rows = vec![vec![entry(2, 2), entry(1, 2).negative()], vec![entry(1, 2).negative(), entry(1, 1)]];
            Form::Product(vec![Form::from(1).divided_by(determinant), Form::Matrix(rows)])
        }
        _ => Form::matrix(inverse),
    }
}
