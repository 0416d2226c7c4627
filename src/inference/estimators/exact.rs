//! The exact mean, bias, variance and mean squared error of an estimator.

use super::{Estimator, Named, is_finite};
use crate::derivation::{Form, Step};
use crate::expr::Expr;
use crate::inference::Problem;
use crate::probability::sampling::{self, Worked, append_new, checked, strongest};

/// The steps of `bias` and `mse` go on from those of `mean` and `variance`.
pub struct Exact {
    pub mean: Option<Worked>,
    pub bias: Option<Worked>,
    pub variance: Option<Worked>,
    pub mse: Option<Worked>,
}

pub fn worded(word: &str, statistic: &Named) -> Form {
    Form::words(word).at([statistic.random()])
}

impl Exact {
    pub fn of(problem: &Problem, estimator: &Estimator) -> Self {
        let mean = sampling::mean_of(&problem.model, &estimator.statistic);
        let bias = mean.as_ref().and_then(|mean| bias_from(problem, estimator, mean));
        let variance = bias
            .as_ref()
            .and_then(|_| sampling::covariance_of(&problem.model, &estimator.statistic, &estimator.statistic));
        let mse = bias
            .as_ref()
            .zip(variance.as_ref())
            .and_then(|(bias, variance)| mse_from(problem, estimator, bias, variance));
        Self { mean, bias, variance, mse }
    }

    /// The mean squared error with all the working that leads to it.
    pub fn into_mse(self) -> Option<Worked> {
        let (mse, mut steps) = (self.mse?, Vec::new());
        for part in [self.mean, self.bias, self.variance].into_iter().flatten() {
            append_new(&mut steps, part.steps);
        }
        steps.extend(mse.steps);
        Some(Worked { steps, ..mse })
    }
}

fn bias_from(problem: &Problem, Estimator { statistic, target }: &Estimator, mean: &Worked) -> Option<Worked> {
    is_finite(&mean.value).then_some(())?;
    let value = problem.context().simplify(&(&mean.value - &target.value));
    let less = |first: Form, second: Form| Form::Sum(vec![first, second.negative()]);
    let step = Step::show("The bias is the mean less the target.", worded("bias", statistic))
        .equals(less(Form::expectation(&statistic.shown), target.shown.clone()))
        .equals(less((&mean.value).into(), (&target.value).into()))
        .equals(&value);
    Some(Worked {
        value,
        steps: vec![checked(problem.context(), step, &mean.conditions)?],
        conditions: mean.conditions.clone(),
    })
}

fn mse_from(
    problem: &Problem,
    Estimator { statistic, .. }: &Estimator,
    bias: &Worked,
    variance: &Worked,
) -> Option<Worked> {
    let conditions = strongest(problem.context(), [bias.conditions.clone(), variance.conditions.clone()].concat());
    let (value, step) = if bias.value.is_zero() || !is_finite(&variance.value) {
        let reason = if bias.value.is_zero() {
            "With no bias, the mean squared error is the variance."
        } else {
            "With an infinite variance, the mean squared error is infinite too."
        };
        (variance.value.clone(), Step::show(reason, worded("MSE", statistic)).equals(Form::variance(&statistic.shown)))
    } else {
        let with_square = |variance: Form, bias: Form| Form::Sum(vec![variance, bias.raised(2)]);
        let step = Step::show("Add the square of the bias to the variance.", worded("MSE", statistic))
            .equals(with_square(Form::variance(&statistic.shown), worded("bias", statistic)))
            .equals(with_square((&variance.value).into(), (&bias.value).into()));
        (problem.context().simplify(&(&variance.value + bias.value.pow(2))), step)
    };
    Some(Worked { steps: vec![checked(problem.context(), step.equals(&value), &conditions)?], value, conditions })
}

/// An estimator with a name of its own has had its working shown.
fn unless_named(estimator: &Estimator, found: Worked) -> Worked {
    let shown = if let Form::Means(name, _) = &estimator.statistic.shown { name } else { &estimator.statistic.shown };
    if matches!(shown, Form::Label(label) if label.accent.is_none()) {
        Worked { steps: Vec::new(), ..found }
    } else {
        found
    }
}

pub fn bias(problem: &Problem, estimator: &Estimator) -> Option<Worked> {
    let mean = sampling::mean_of(&problem.model, &estimator.statistic)?;
    if !is_finite(&mean.value) {
        return Some(mean);
    }
    let bias = bias_from(problem, estimator, &mean)?;
    Some(unless_named(estimator, Worked { steps: [mean.steps, bias.steps].concat(), ..bias }))
}

pub fn mse(problem: &Problem, estimator: &Estimator) -> Option<Worked> {
    match Exact::of(problem, estimator) {
        Exact { mean: Some(mut mean), .. } if mean.value.is_infinite() => {
            let reason = "With an infinite mean, the squared error has one too.";
            mean.steps.push(Step::show(reason, worded("MSE", &estimator.statistic)).equals(Expr::infinity()));
            Some(Worked { value: Expr::infinity(), ..mean })
        }
        exact => Some(unless_named(estimator, exact.into_mse()?)),
    }
}
