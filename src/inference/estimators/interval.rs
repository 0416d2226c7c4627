//! Confidence intervals: exact ones from a pivot, and else the large-sample one.

use super::Named;
use crate::algebra::Context;
use crate::derivation::{Claim, Form, Link, Report, Step, Text, Value};
use crate::expr::{Domain, Expr, Relation, Role, Symbol};
use crate::inference::Problem;
use crate::numeric::evaluate::Point;
use crate::probability::sampling::law::{Law, Standard};
use crate::probability::sampling::{Part, Reduction, fresh_in, proviso, strongest, without_repeat};
use crate::text;

const DIGITS: usize = 4;

/// A function of the data and the parameters whose law is free of the parameters.
struct Pivot {
    value: Expr,
    law: Standard,
}

/// A quantile, which the ends hold as a symbol.
struct Quantile {
    symbol: Symbol,
    level: Expr,
    value: Expr,
}

struct Interval {
    ends: [Expr; 2],
    quantiles: Vec<Quantile>,
    steps: Vec<Step>,
    conditions: Vec<Expr>,
    is_exact: bool,
}

pub fn interval(problem: &Problem, target: &Named, level: &Expr) -> Report {
    let title = text!("Confidence interval for {}", &target.shown);
    let tail = problem.context().simplify(&((Expr::one() - level) / 2));
    let mle = problem.mle();
    let Some(estimates) = mle.closed() else {
        let found = problem
            .sufficiency()
            .factorisation
            .iter()
            .flat_map(|found| &found.statistics)
            .find_map(|statistic| from_pivot(problem, target, statistic, &tail));
        return match found {
            Some(found) => found.report(problem.context(), title, target, level),
            None => Report::not_found(
                title,
                vec![],
                "No pivot was found, and the estimate has no closed form. With data, `fit` gives intervals as numbers.",
            ),
        };
    };
    let estimate = problem.context().simplify(&target.value.substitute_all(estimates));
    let exact = candidates(problem, &target.value, &estimate, estimates)
        .iter()
        .find_map(|candidate| from_pivot(problem, target, candidate, &tail));
    match exact.or_else(|| large_sample(problem, target, &estimate, estimates, &tail)) {
        Some(found) => found.report(problem.context(), title, target, level),
        None => {
            Report::not_found(title, vec![], "No pivot was found, and the model has no large-sample normal theory.")
        }
    }
}

/// Quantities that may depend on one variable alone: the estimate, its ratio to the target, and its error in units of a scale's estimate.
fn candidates(problem: &Problem, target: &Expr, estimate: &Expr, estimates: &[(Symbol, Expr)]) -> Vec<Expr> {
    let mut errors = vec![estimate - target];
    errors.extend(
        estimates
            .iter()
            .filter(|(parameter, _)| target.has(parameter) && *target != parameter.expr())
            .map(|(parameter, value)| value - parameter),
    );
    errors.extend(problem.context().sign(target).is_positive().then(|| estimate.log() - target.log()));
    let scales = estimates
        .iter()
        .filter(|(parameter, _)| problem.context().sign(&parameter.expr()).is_positive())
        .flat_map(|(parameter, value)| match parameter.role() {
            Role::Square => vec![value.sqrt()],
            _ => vec![value.clone(), value.recip(), value.sqrt()],
        });
    let studentised: Vec<Expr> = scales.flat_map(|scale| errors.iter().map(move |error| error / &scale)).collect();
    [vec![estimate.clone(), estimate / target], errors, studentised].concat()
}

impl Pivot {
    fn of(context: &Context, part: &Part) -> Option<Self> {
        let law: &Law = Some(&part.law).filter(|law| !law.domain.is_discrete())?;
        let uniform = || {
            let value = law.cdf(context)?.substitute(&law.variable, &part.meaning);
            Some(Self { value, law: Standard::Beta { a: Expr::one(), b: Expr::one() } })
        };
        let Some(named) = &law.named else { return uniform() };
        let value = named.standardised(context, &part.meaning);
        let (value, standard) = match &named.standard {
            Standard::Normal { mean, variance } => (
                (value - mean) / context.simplify(&variance.sqrt()),
                Standard::Normal { mean: Expr::zero(), variance: Expr::one() },
            ),
            Standard::Gamma { shape, rate } => (
                context.simplify(&(rate * 2)) * value,
                Standard::Gamma { shape: context.expand(shape), rate: Expr::ratio(1, 2) },
            ),
            other => (value, other.clone()),
        };
        if standard.name().1.iter().any(Expr::has_parameter) { uniform() } else { Some(Self { value, law: standard }) }
    }

    /// The quantiles that cut off each tail, as the ends hold them, and what they stand for.
    fn quantiles(&self, context: &Context, tail: &Expr) -> Option<([Expr; 2], Vec<Quantile>)> {
        let quantile = |name: &str, level: Expr| {
            let value = self.law.quantile(&level)?;
            Some(Quantile { symbol: fresh_in(context, name, &[]), level, value })
        };
        let (lower, upper) = (tail.clone(), Expr::one() - tail);
        if let Standard::Normal { .. } | Standard::Student { .. } = self.law {
            let only = quantile(if matches!(self.law, Standard::Normal { .. }) { "z" } else { "q" }, upper)?;
            return Some(([-only.symbol.expr(), only.symbol.expr()], vec![only]));
        }
        let both = vec![quantile("q1", lower)?, quantile("q2", upper)?];
        Some(([both[0].symbol.expr(), both[1].symbol.expr()], both))
    }
}

fn from_pivot(problem: &Problem, target: &Named, candidate: &Expr, tail: &Expr) -> Option<Interval> {
    let mut reduction = Reduction::of(&problem.model, std::slice::from_ref(candidate))?;
    reduction.merge_ratios();
    let [part] = reduction.parts.as_slice() else { return None };
    let context = problem.context().assuming(&Expr::and(reduction.conditions.clone()));
    let pivot = Pivot::of(&context, part)?;
    let (cuts, quantiles) = pivot.quantiles(&context, tail)?;
    let range = if quantiles.len() == 1 { Domain::positive() } else { pivot.law.domain() };
    let mut facts = context.facts().without_moving_support();
    quantiles.iter().for_each(|quantile| facts.declare(&quantile.symbol, range.clone()));
    let context = Context::new(facts, context.budget());
    let (parameter, rises) =
        problem.model.parameters.iter().filter(|parameter| target.value.has(parameter)).find_map(|parameter| {
            let sign =
                problem.context().sign(&(pivot.value.derivative(parameter) * target.value.derivative(parameter)));
            let is_monotone = problem.context().sign(&target.value.derivative(parameter)).is_nonzero();
            (is_monotone && sign.is_nonnegative() != sign.is_nonpositive())
                .then_some((parameter, sign.is_nonnegative()))
        })?;
    let end = |cut: &Expr| match context.solve(&(&pivot.value - cut), parameter)?.as_slice() {
        [root] => {
            Some(context.simplify(&target.value.substitute(parameter, &root.value))).filter(|end| !end.has_parameter())
        }
        _ => None,
    };
    let mut ends = [end(&cuts[0])?, end(&cuts[1])?];
    let gives_back = |(end, cut): (&Expr, &Expr)| {
        let at_cut = end.substitute_all(
            &cut.symbols()
                .into_iter()
                .map(|symbol| (symbol.clone(), &pivot.value * symbol.expr() / cut))
                .collect::<Vec<_>>(),
        );
        Claim::Equal(at_cut, target.value.clone()).verdict(problem.context().points()) != Some(false)
    };
    // With the pivot's own value for its quantile, each end must be the target.
    ends.iter().zip(&cuts).all(gives_back).then_some(())?;
    if !rises {
        ends.reverse();
    }
    let between = |[from, to]: &[Expr; 2], middle: Form| {
        Form::from(from).linked(Link::Is(Relation::LessEqual), middle).linked(Link::Is(Relation::LessEqual), to)
    };
    let statement = Form::random(&pivot.value).linked(Link::Distributed, pivot.law.form());
    let mut steps = reduction.steps.clone();
    match without_repeat(&mut steps, &statement) {
        Some(stated) => steps.push(stated.provided("which is a pivot: its law is free of the parameters")),
        None => steps.push(Step::lines("This is a pivot: its law is free of the parameters.", [statement])),
    }
    steps.push(define(&quantiles, &pivot.law));
    let reason = text!("It lies between these with the stated probability. Solve for {}.", &target.shown);
    let step = Step::show(reason, Form::random(between(&cuts, (&pivot.value).into())));
    steps.push(step.iff(Form::random(between(&ends, target.shown.clone()))).unasserted());
    Some(Interval {
        ends,
        quantiles,
        steps,
        conditions: strongest(problem.context(), reduction.conditions.clone()),
        is_exact: true,
    })
}

fn define(quantiles: &[Quantile], law: &Standard) -> Step {
    let line = |quantile: &Quantile| {
        let line =
            Form::from(&quantile.symbol).equals(Form::words("quantile").at([law.form(), decimal(&quantile.level)]));
        match Point::default().value(&quantile.value) {
            number if number.is_finite() => line.linked(Link::Approximately, Form::Float(number, DIGITS)),
            _ => line,
        }
    };
    Step::lines("Cut off equal tails of this law.", quantiles.iter().map(line)).answer()
}

fn decimal(value: &Expr) -> Form {
    value.as_number().map_or_else(|| value.into(), |number| Form::Float(number.to_f64(), 2 * DIGITS))
}

fn large_sample(
    problem: &Problem,
    target: &Named,
    estimate: &Expr,
    estimates: &[(Symbol, Expr)],
    tail: &Expr,
) -> Option<Interval> {
    let context = problem.context();
    let variance = problem.bound_for(&target.value)?;
    let error = context.simplify(&variance.substitute_all(estimates)).sqrt();
    let pivot = Pivot { value: Expr::zero(), law: Standard::Normal { mean: Expr::zero(), variance: Expr::one() } };
    let (cuts, quantiles) = pivot.quantiles(context, tail)?;
    let law = Form::label("N").at([target.shown.clone(), variance.into()]);
    let steps = vec![
        Step::show(
            "No exact pivot was found. In a large sample the maximum likelihood estimator is nearly normal.",
            Form::random(estimate),
        )
        .link(Link::Approximately, law),
        Step::show("Put the estimates into the variance for the standard error.", Form::words("se")).equals(&error),
        define(&quantiles, &pivot.law),
    ];
    Some(Interval {
        ends: cuts.map(|cut| estimate + cut * &error),
        quantiles,
        steps,
        conditions: vec![],
        is_exact: false,
    })
}

impl Interval {
    fn report(mut self, context: &Context, title: Text, target: &Named, level: &Expr) -> Report {
        let kind = if self.is_exact { "An exact" } else { "An approximate" };
        let reason = text!("{} interval for {}, at level {}, is", kind, &target.shown, decimal(level));
        let shown = Form::Interval(Box::new(self.ends.clone().map(|end| (end.into(), true))));
        self.steps.push(Step::show(reason, shown).provided(proviso(&self.conditions)).answer());
        let values: Vec<_> = self
            .quantiles
            .iter()
            .map(|quantile| (quantile.symbol.clone(), quantile.value.map_args(|arg| context.simplify(arg))))
            .collect();
        let [from, to] = self.ends.map(|end| end.substitute_all(&values));
        let result = [
            ("from", from.into()),
            ("to", to.into()),
            ("exact", self.is_exact.into()),
            ("level", level.into()),
            ("conditions", self.conditions.into()),
        ];
        Report::new(title, self.steps, Value::object(result))
    }
}
