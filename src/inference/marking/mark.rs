//! The verdict on one equals sign, with what is said about it.

use super::comparison::{Comparison, Counterexample, Evidence, compare, points};
use super::slips::Slips;
use crate::algebra::Context;
use crate::derivation::{Form, Link, Step, Text};
use crate::expr::{Expr, Function, Head, Role, Symbol};
use crate::inference::sufficiency::sampler::decimal;
use crate::inference::sufficiency::wording::values_at;
use crate::numeric::evaluate::Point;
use crate::text;

/// The first points are of moderate size, so a likelihood does not underflow at them.
const STEADY_POINTS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Right(Evidence),
    Undecided,
    Wrong,
}

pub struct Mark {
    pub verdict: Verdict,
    pub steps: Vec<Step>,
    pub slip: Option<Text>,
}

/// What may be left out of an answer without making it wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leeway {
    None,
    /// Terms that are free of the parameters.
    Terms,
    /// Factors that are free of the parameters.
    Factors,
}

impl Mark {
    pub fn new(verdict: Verdict, remark: Text) -> Self {
        Self { verdict, steps: vec![Step::say(remark).answer()], slip: None }
    }

    pub fn remarking(mut self, remark: Text) -> Self {
        self.steps.push(Step::say(remark).answer());
        self
    }

    /// As `of`, for an answer that must have a value wherever the right one has.
    pub fn of_answer(context: &Context, right: &Expr, given: &Expr, condition: &Expr, leeway: Leeway) -> Self {
        let (mark, real) = (Self::of(context, right, given, condition, leeway), made_real(given));
        if !matches!(mark.verdict, Verdict::Right(_)) || real == *given {
            return mark;
        }
        let is_lost =
            |point: &Point| point.value(given).is_nan() && [right, &real].iter().all(|e| point.value(e).is_finite());
        let Some(point) = points(context, &[right, given], condition).into_iter().find(is_lost) else { return mark };
        let example = Counterexample { values: [point.value(right), f64::NAN], point, gap: f64::NAN };
        let slip = Some("It takes the log or a root of a value that may be negative.".into());
        Self { verdict: Verdict::Wrong, steps: vec![differing_values(right, given, &example)], slip }
    }

    /// Holds `given` against `right`, at the admissible points where the condition holds.
    pub fn of(context: &Context, right: &Expr, given: &Expr, condition: &Expr, leeway: Leeway) -> Self {
        let points = points(context, &[right, given], condition);
        let example = match compare(context, right, given, &points) {
            Comparison::Equal(evidence) => return Self::right(evidence, right, given, &points),
            Comparison::Undecided => {
                return Self::new(
                    Verdict::Undecided,
                    "The two sides could be neither proved equal nor compared numerically.".into(),
                );
            }
            Comparison::Different(example) => example,
        };
        if let Some(mark) = Self::up_to_constant(context, right, given, leeway, &points) {
            return mark;
        }
        let moving = |e: &Expr| match leeway {
            Leeway::None => e.clone(),
            Leeway::Terms => e.split_terms(Expr::has_parameter).0,
            Leeway::Factors => context.log_of(e).split_terms(Expr::has_parameter).0,
        };
        let slip =
            Slips { context, points: &points, witness: &example.point, right: &moving(right), given: &moving(given) }
                .name();
        let slip = slip.map(|slip| if leeway == Leeway::Factors { text!("Take its log. {}", slip) } else { slip });
        let mut steps = vec![differing_values(right, given, &example)];
        if leeway != Leeway::None {
            steps.push(Step::say("The discrepancy changes with the parameters, so it is not a dropped constant."));
        }
        Self { verdict: Verdict::Wrong, steps, slip }
    }

    fn right(evidence: Evidence, right: &Expr, given: &Expr, points: &[Point]) -> Self {
        let mark = Self { verdict: Verdict::Right(evidence), steps: Vec::new(), slip: None };
        let is_one_sided = |point: &&Point| {
            let (a, b) = (point.value(right), point.value(given));
            a.is_finite() && b.is_nan() || a.is_nan() && b.is_finite()
        };
        // A value that is missing at a few points is a removable gap or an overflow.
        let one_sided: Vec<&Point> = points.iter().filter(is_one_sided).collect();
        match one_sided.first().filter(|_| 10 * one_sided.len() > points.len()) {
            Some(point) => mark.remarking(text!(
                "This holds where both sides are defined. At {} only one is.",
                place(point, &[right, given])
            )),
            None => mark,
        }
    }

    fn up_to_constant(context: &Context, right: &Expr, given: &Expr, leeway: Leeway, points: &[Point]) -> Option<Self> {
        let (discrepancy, kind) = match leeway {
            Leeway::None => return None,
            Leeway::Terms => (right - given, "It differs from the full log-likelihood only by"),
            Leeway::Factors => (right / given, "It differs from the full likelihood only by the factor"),
        };
        let simplest = context.simplify(&discrepancy);
        let has_sign = |point: &Point| {
            leeway == Leeway::Terms || point.value(&discrepancy) >= 0.0 || point.value(&discrepancy).is_nan()
        };
        if !points.iter().all(has_sign) || !points.iter().any(|point| point.value(&discrepancy).is_finite()) {
            return None;
        }
        if !simplest.has_parameter() {
            let remark = text!("{} {}, which is free of the parameters and changes no inference.", kind, simplest);
            return Some(Self::new(Verdict::Right(Evidence::Proof), remark));
        }
        // A slope of zero shows that it is constant only if it has no step.
        let steps = [Function::Floor, Function::Ceil, Function::Sign];
        let jumps =
            |e: &Expr| (e.is_condition() || steps.iter().any(|step| e.as_call(*step).is_some())) && e.has_parameter();
        let is_steady = |pair: &[Point]| {
            let mut moved = pair[0].clone();
            for parameter in discrepancy.symbols().iter().filter(|symbol| symbol.is_parameter()) {
                moved.set(parameter, pair[1].get(parameter).unwrap_or(f64::NAN));
            }
            let [before, after] = [&pair[0], &moved].map(|point| point.value(&discrepancy));
            let noise = 1e-6 * (pair[0].magnitude(&discrepancy) + moved.magnitude(&discrepancy));
            !(before.is_normal() && after.is_normal() && (before - after).abs() > noise)
        };
        if simplest.any(&jumps) || !points.windows(2).take(STEADY_POINTS).all(is_steady) {
            return None;
        }
        let slope =
            |e: &Expr, by: &Symbol| if leeway == Leeway::Terms { e.derivative(by) } else { e.derivative(by) / e };
        let mut weakest = Evidence::Proof;
        for by in discrepancy.symbols().iter().filter(|symbol| symbol.is_parameter()) {
            match compare(context, &slope(right, by), &slope(given, by), points) {
                Comparison::Equal(evidence) => weakest = weakest.max(evidence),
                _ => return None,
            }
        }
        Some(Self::new(
            Verdict::Right(weakest),
            text!("{} a constant: one that is free of the parameters and changes no inference.", kind),
        ))
    }
}

/// The expression with each log and each root taken of an absolute value.
fn made_real(e: &Expr) -> Expr {
    let e = e.map_args(made_real);
    match (e.head(), e.args()) {
        (Head::Call(Function::Log), [inner]) => inner.abs().log(),
        (Head::Pow, [base, exponent]) if exponent.as_number().is_some_and(|power| !power.is_integer()) => {
            base.abs().pow(exponent)
        }
        _ => e,
    }
}

/// The values of the symbols that the expressions hold.
pub fn place(point: &Point, expressions: &[&Expr]) -> Form {
    let whole_column = |symbol: Symbol| match symbol.role() {
        Role::Single { block, .. } => Symbol::new(symbol.name(), Role::Observed { block }),
        _ => symbol,
    };
    let mut symbols: Vec<Symbol> = expressions.iter().flat_map(|e| e.symbols()).map(whole_column).collect();
    symbols.retain(|symbol| symbol.role() != Role::Dummy);
    symbols.sort();
    symbols.dedup();
    let mut point = point.clone();
    // A variable that stands outside every sum takes the first row's value, and that alone is shown.
    for symbol in symbols.iter().filter(|symbol| symbol.row_of().is_some()) {
        let is_one_value = expressions
            .iter()
            .all(|e| !e.has_aggregate() && e.symbols().iter().all(|s| s.name() != symbol.name() || s == symbol));
        if let (true, Some(value)) = (is_one_value, point.get(symbol)) {
            point.set_column(symbol, vec![value]);
        }
    }
    values_at(&point, &symbols)
}

/// The same, without the parameters.
pub fn place_of_data(point: &Point, e: &Expr) -> Form {
    place(point, &[&e.rewrite(&|e| e.as_symbol().filter(|s| s.is_parameter()).map(|s| Symbol::dummy(s.name()).expr()))])
}

/// Whether the value is a decimal of a few digits, up to rounding.
fn is_short(value: f64) -> bool {
    let scaled = value * 1000.0;
    value == 0.0 || (1.0..1e7).contains(&scaled.abs()) && (scaled - scaled.round()).abs() < 1e-14 * scaled.abs()
}

fn differing_values(right: &Expr, given: &Expr, Counterexample { point, values, gap }: &Counterexample) -> Step {
    let needed = (values[0].abs().max(values[1].abs()) / gap.abs()).log10().ceil() + 2.0;
    let digits = if needed.is_nan() { 6.0 } else { needed.clamp(6.0, 15.0) } as usize;
    let line = |(name, side, value): (&str, &Expr, f64)| {
        let named = Form::words(name).equals(side);
        match value.is_nan() {
            true => Form::Spaced(vec![named, Form::words("has no real value")]),
            false if side.as_number().is_some() || side.is_infinite() => named,
            false if is_short(value) && needed < 12.0 => named.equals(decimal(value)),
            false => named.linked(Link::Approximately, Form::Float(value, digits)),
        }
    };
    let mut lines = Vec::from([("LHS", right, values[0]), ("RHS", given, values[1])].map(line));
    if needed > 15.0 {
        lines.push(Form::words("difference").linked(Link::Approximately, Form::Float(*gap, 3)));
    }
    let lead = match right.has_symbol() || given.has_symbol() {
        true => text!("At {} the two sides differ:", place(point, &[right, given])),
        false => "The two sides differ:".into(),
    };
    Step::lines(lead, lines).unasserted().answer()
}
