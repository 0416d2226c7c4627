//! The Cramér–Rao bound: the inverse of the information, or why there is none.

use super::identifiability::{has_independent_scores, has_too_few_statistics};
use super::inverse::{Inverse, invert, null_direction, solve, with_stand_ins};
use super::{
    MAX_SHOWN_SIZE, Matrix, entry_name, evaluable, information_name, inverse_of, is_short, map_entries, matrix_result,
    parameter_tuple, stated_information,
};

use crate::derivation::{Claim, Form, Link, Report, Step, Text, Value};
use crate::expr::{Expr, Function, Head, Relation};
use crate::inference::Problem;
use crate::probability::integration::{is_closed_form, proviso};
use crate::text;
use std::rc::Rc;

impl Problem {
    pub(super) fn inverse_information(&self) -> Rc<Inverse> {
        self.remembered(|problem| match &problem.information().expected {
            Ok(matrix) if has_too_few_statistics(problem) => {
                Inverse::Singular(null_direction(problem.context(), matrix))
            }
            Ok(matrix) => invert(problem.context(), matrix, || has_independent_scores(problem)),
            Err(why) => Inverse::Missing(why.clone()),
        })
    }

    /// What `crlb` and `asymptotic` both give as their result.
    pub(super) fn inverse_result(&self) -> Value {
        struct Evaluable(Result<Matrix, Text>);
        let inverse = self.remembered(|problem| {
            Evaluable(match &*problem.inverse_information() {
                Inverse::Found(inverse) => Ok(evaluable(problem, inverse)),
                Inverse::Singular(_) => Err("the information is singular".into()),
                Inverse::Doubtful => Err(DOUBT.into()),
                Inverse::Missing(why) => Err(why.clone()),
            })
        });
        matrix_result(self, inverse.0.clone(), Vec::new())
    }

    /// The inverse of the expected information, if the model is regular and that is not singular.
    pub fn covariance_bound(&self) -> Option<Matrix> {
        if let Inverse::Found(inverse) = &*self.inverse_information() { Some(inverse.clone()) } else { None }
    }

    /// ∇gᵀ I⁻¹ ∇g: the Cramér–Rao bound for the target g, and the large-sample variance of its MLE.
    ///
    /// With a singular information there is one only for a target that the distribution determines.
    pub fn bound_for(&self, target: &Expr) -> Option<Expr> {
        (!has_jumps(target)).then_some(())?;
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

pub(super) const DOUBT: &str = "the information seems singular at each value tried, though that was not proved";

pub(super) fn has_jumps(target: &Expr) -> bool {
    use Function::{Ceil, Floor, Ind, Sign};
    target.any(&|e| e.has_parameter() && matches!(e.head(), Head::Call(Floor | Ceil | Ind | Sign)))
}

pub fn crlb(problem: &Problem) -> Report {
    let information = problem.information();
    let lacking = |sentence: Text| vec![Step::say(sentence).answer()];
    let steps = match &*problem.inverse_information() {
        Inverse::Found(inverse) => vec![bound_step(problem, inverse)],
        Inverse::Singular(direction) => singular_steps(problem, direction.as_deref()),
        Inverse::Doubtful => lacking(text!("No bound is given: {}.", DOUBT)),
        Inverse::Missing(why) if information.is_regular => lacking(text!("The bound cannot be given: {}.", why)),
        Inverse::Missing(why) => lacking(text!(
            "The Cramér–Rao bound does not apply, because the model is not regular: {}. An unbiased estimator may have a smaller variance than its formula suggests.",
            why
        )),
    };
    Report::new("Cramér–Rao bound", steps, problem.inverse_result())
}

fn singular_steps(problem: &Problem, direction: Option<&[Expr]>) -> Vec<Step> {
    let consequence = match direction {
        Some(direction) => text!(
            "Moving {} in the direction {} leaves the distribution as it is, to first order, so the data cannot tell the parameters apart. No unbiased estimator of them all has a finite variance, and there is no bound.",
            parameter_tuple(problem),
            Form::tuple(direction)
        ),
        None => "The scores vary through fewer statistics than there are parameters. The data cannot tell the parameters apart, so there is no bound for them all.".into(),
    };
    let determinant = Form::words("det").at([information_name(problem)]);
    vec![Step::show("The information is singular.", determinant).equals(0), Step::say(consequence).answer()]
}

fn bound_step(problem: &Problem, inverse: &Matrix) -> Step {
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
    if let Ok(matrix) = &information.expected
        && matrix.iter().flatten().all(is_closed_form)
    {
        // Each row of the inverse against the same column of the information, which is symmetric.
        for (row, column) in inverse.iter().zip(matrix) {
            step = step.claiming(Claim::Equal(row.iter().zip(column).map(|(a, b)| a * b).sum(), Expr::one()));
        }
    } else if inverse.len() > 2 && inverse.iter().flatten().any(|entry| entry.size() > MAX_SHOWN_SIZE) {
        let remark = " Its entries repeat the integrals many times over, so it is best inverted in numbers.";
        return Step::say(step.reason.then(remark)).answer();
    }
    step.equals(written(inverse)).provided(proviso(&information.conditions)).answer()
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
