//! The numeric check that each step passes before it is shown.

use super::{Body, Form, Link, Report, Step};
use crate::expr::{Expr, Symbol};
use crate::numeric::evaluate::Point;

/// Something that a step asserts beyond the equalities that it shows.
#[derive(Clone, Debug)]
pub enum Claim {
    Equal(Expr, Expr),
    /// Held against a central difference.
    Derivative {
        of: Expr,
        by: Symbol,
        is: Expr,
    },
    /// Where `given` holds, the objective is at least as large at the estimates as at any admissible point near or far.
    Maximum {
        objective: Expr,
        at: Vec<(Symbol, Expr)>,
        admissible: Expr,
        given: Expr,
    },
    /// The second condition holds wherever the first does.
    Implies(Expr, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Pending,
    /// Prose, a definition, or a formula with nothing to be held against.
    NothingToCheck,
    Checked,
    /// It asserts something that could be evaluated at no point, and is shown with a mark.
    Unchecked,
}

/// A step that is false at the seeded points: an internal error, whose result must not be shown.
#[derive(Clone, Debug)]
pub struct FailedStep(pub Box<Step>);

/// A claim passes once it holds at this many points.
const POINTS_NEEDED: usize = 2;

impl Report {
    /// Checks every step that is still pending.
    pub fn check(&mut self, points: &[Point]) -> Result<(), FailedStep> {
        self.sections.iter_mut().flat_map(|section| &mut section.steps).try_for_each(|step| step.check(points))
    }
}

impl Step {
    /// Call this early, with other points, for a step whose symbols or conditions are not the model's.
    pub fn check(&mut self, points: &[Point]) -> Result<(), FailedStep> {
        if self.status != Status::Pending {
            return Ok(());
        }
        let mut shown = Vec::new();
        match &self.body {
            _ if self.shows_equations => {}
            Body::Chain(first, links) => equalities(first, links, &mut shown),
            Body::Lines(lines) => lines.iter().for_each(|line| {
                if let Form::Relation(first, links) = line {
                    equalities(first, links, &mut shown);
                }
            }),
            _ => {}
        }
        let mut status = Status::NothingToCheck;
        for claim in shown.iter().chain(&self.claims) {
            match claim.verdict(points) {
                Some(false) => return Err(FailedStep(Box::new(self.clone()))),
                Some(true) if status != Status::Unchecked => status = Status::Checked,
                _ => status = Status::Unchecked,
            }
        }
        self.status = status;
        Ok(())
    }
}

/// Each form that has a value equals the last such form before it, as long as only equals signs lie between.
fn equalities(first: &Form, links: &[(Link, Form)], claims: &mut Vec<Claim>) {
    let values = |form: &Form| match form {
        Form::Matrix(rows) => rows.iter().flatten().map(Form::lower).collect::<Option<Vec<_>>>(),
        Form::Relation(..) => None,
        _ => form.lower().map(|value| vec![value]),
    };
    let mut last = values(first);
    for (link, form) in links {
        match (link, &last, values(form)) {
            (&Link::EQUALS, Some(earlier), Some(now)) => {
                let differing = earlier.iter().zip(&now).filter(|(a, b)| a != b);
                claims.extend(differing.map(|(a, b)| Claim::Equal(a.clone(), b.clone())));
                last = Some(now);
            }
            (&Link::EQUALS, _, None) => {}
            (_, _, now) => last = now,
        }
    }
}

impl Claim {
    /// `None` if it can be evaluated at no point. A lone failure is put down to rounding only if every other point agrees.
    pub fn verdict(&self, points: &[Point]) -> Option<bool> {
        let (mut passed, mut failed) = (0, 0);
        for holds in points.iter().filter_map(|point| self.holds_at(point)) {
            *(if holds { &mut passed } else { &mut failed }) += 1;
            if failed > 1 || failed == 0 && passed == POINTS_NEEDED {
                break;
            }
        }
        (passed + failed > 0).then_some(failed == 0 || failed == 1 && passed > 2 * POINTS_NEEDED)
    }

    fn holds_at(&self, point: &Point) -> Option<bool> {
        match self {
            Self::Equal(left, right) => point.agree(left, right),
            Self::Derivative { of, by, is } => derivative_holds(of, by, is, point),
            Self::Maximum { objective, at, admissible, given } => {
                point.holds(given).filter(|&holds| holds)?;
                maximum_holds(objective, at, admissible, point)
            }
            Self::Implies(given, then) => point.holds(given).filter(|&holds| holds).and_then(|_| point.holds(then)),
        }
    }
}

fn derivative_holds(of: &Expr, by: &Symbol, is: &Expr, point: &Point) -> Option<bool> {
    let (centre, claimed) = (point.get(by)?, point.value(is));
    let mut moved = point.clone();
    let mut verdict = None;
    let scale = centre.abs().max(0.01);
    // A space may be far narrower than that scale.
    for step in [1e-5 * scale, 1e-7 * scale, 1e-3 * scale, 1e-5 * centre.abs()] {
        let [below, above] = [centre - step, centre + step].map(|value| {
            moved.set(by, value);
            moved.value(of)
        });
        let error = ((above - below) / (2.0 * step) - claimed).abs();
        if error <= 1e-6 * claimed.abs() || error <= 1e-6 * point.magnitude(is) + 1e-14 * point.magnitude(of) / step {
            return Some(true);
        }
        verdict = verdict.or(error.is_finite().then_some(false));
    }
    verdict
}

fn maximum_holds(objective: &Expr, at: &[(Symbol, Expr)], admissible: &Expr, point: &Point) -> Option<bool> {
    let mut top = point.clone();
    for (symbol, estimate) in at {
        top.set(symbol, Some(point.value(estimate)).filter(|value| value.is_finite())?);
    }
    let best = Some(top.value(objective)).filter(|best| best.is_finite())?;
    let beats = |rival: &Point| {
        let value = rival.value(objective);
        value > best && rival.holds(admissible) == Some(true) && value > best + 1e-10 * top.magnitude(objective)
    };
    if beats(point) {
        return Some(false);
    }
    for (symbol, _) in at {
        let (centre, mut rival) = (top.get(symbol)?, top.clone());
        for step in [-1e-3_f64, 1e-3, -1.0, 1.0] {
            rival.set(symbol, centre + step * if step == step.trunc() { 1.0 } else { centre.abs().max(0.01) });
            if beats(&rival) {
                return Some(false);
            }
        }
    }
    Some(true)
}
