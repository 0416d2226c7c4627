//! Holds a maximum likelihood estimate against a search of the likelihood.

use serde_json::Value;

use super::answers::Judge;
use super::case::Parameter;
use super::maximum::{Maximum, search};
use super::truth::moved;
use super::verdict::Verdict::*;
use super::verdict::{Check, ensure, text};

/// A sample with no maximum says little of an answer, so larger ones are tried until one has a maximum.
const FURTHER_SIZES: [usize; 3] = [40, 150, 400];

/// `words` is the text of the answer, which says what it does not claim.
pub fn check(judge: &mut Judge, result: &Value, words: &str) -> Check {
    if result["kind"] == "unknown" {
        return Err(Declined(result["why"].to_string()));
    }
    let mut verdict = on_sample(judge, result, words);
    for (size, theta) in FURTHER_SIZES.into_iter().zip(&judge.truth.others) {
        if matches!(verdict, Err(Unverified(_)))
            && let Some(truth) = judge.truth.with_even_sample(theta, size)
        {
            verdict = on_sample(&mut Judge { truth: &truth, session: judge.session }, result, words);
        }
    }
    verdict
}

fn on_sample(judge: &mut Judge, result: &Value, words: &str) -> Check {
    let best = search(judge.truth);
    let is_right = match text(&result["kind"])? {
        "none" if best.is_alone && judge.truth.case.may_have_pole() => {
            return Err(Unverified("a pole at an end of the support can be too narrow for any search to meet"));
        }
        "none" => !best.is_alone,
        "implicit" => is_solved_at(judge, result, &best, words)?,
        _ => {
            let is_provided = match result["provided"].as_str() {
                Some(proviso) => judge.value(&format!("ind({proviso})"), &[])? == 1.0,
                None => true,
            };
            let is_promised = is_provided && !words.contains("whenever there is one");
            if !is_promised && !best.is_attained {
                return Err(Unverified("no sample had a maximum"));
            }
            let is_denied = !is_provided && words.contains("For other samples");
            !(is_denied && best.is_alone)
                && reaches(judge, result, "from", &best)?
                && reaches(judge, result, "to", &best)?
        }
    };
    ensure(is_right, || format!("the maximum is {} {}, against {result}", best.value, judge.place(&best.at)))
}

/// Whether the estimates, or this end of their intervals, are as good as the best that was found.
fn reaches(judge: &mut Judge, result: &Value, end: &str, best: &Maximum) -> Check<bool> {
    let (truth, mut estimates) = (judge.truth, Vec::new());
    for parameter in &truth.case.parameters {
        let estimate = &result["estimates"][parameter.name];
        let value = judge.value(text(estimate.get(end).unwrap_or(estimate))?, &[])?;
        let [from, to] = parameter.range.ends;
        if !(from - 1e-12..=to + 1e-12).contains(&value) {
            return Ok(false);
        }
        estimates.push(value);
    }
    // At an open end of the support, the supremum counts as attained.
    let nudged = |(index, value): (usize, &f64)| match truth.case.parameters[index].is_whole() {
        true => *value,
        false => value + 1e-11 * (truth.theta[index] - value).signum(),
    };
    let inside: Vec<f64> = estimates.iter().enumerate().map(nudged).collect();
    match truth.loglik(&estimates).max(truth.loglik(&inside)) {
        loglik if loglik >= best.value - 1e-6 * (1.0 + best.value.abs()) => Ok(true),
        _ if truth.loglik(&inside).is_nan() => Err(Unverified("quadrature failed at the estimate")),
        _ => Ok(false),
    }
}

/// Whether each equation is nearer to 0 at the maximum than a small step can bring it.
fn is_solved_at(judge: &mut Judge, result: &Value, best: &Maximum, words: &str) -> Check<bool> {
    let is_at_end =
        |(parameter, value): (&Parameter, &f64)| parameter.range.ends.iter().any(|end| (end - value).abs() < 1e-6);
    if !best.is_attained {
        return Err(Unverified("no sample had a maximum"));
    }
    if words.contains("only away from") && judge.truth.case.parameters.iter().zip(&best.at).any(is_at_end) {
        return Err(Unverified("each maximum was on the boundary, which the answer leaves out"));
    }
    let mut residuals = Vec::new();
    for equation in result["equations"].as_array().into_iter().flatten() {
        residuals.push(text(equation)?.to_string());
    }
    for (name, estimate) in result["estimates"].as_object().into_iter().flatten() {
        residuals.push(format!("{name} - ({})", text(estimate)?));
    }
    for residual in &residuals {
        let (here, change) = nearness(best, |theta| judge.value(residual, theta))?;
        if here <= change {
            continue;
        }
        let exact = nearness(best, |theta| Ok(judge.exact_value(residual, theta)?.unwrap_or(f64::NAN)))?;
        if exact.0.is_nan() && here < judge.rounding(residual, &best.at)? {
            return Err(Unverified("its terms cancel"));
        } else if exact.0.is_nan() || exact.0 > exact.1 {
            return Ok(false);
        }
    }
    Ok(residuals.len() >= best.at.len())
}

/// The size of a residual at the maximum, and the most that a small step changes it by.
fn nearness(best: &Maximum, mut residual: impl FnMut(&[f64]) -> Check<f64>) -> Check<(f64, f64)> {
    let (here, mut change) = (residual(&best.at)?, 0.0_f64);
    for index in 0..best.at.len() {
        for step in [-1e-3, 1e-3] {
            let near = residual(&moved(&best.at, index, step * best.at[index].abs().max(0.1)))?;
            change = change.max(Some((near - here).abs()).filter(|change| change.is_finite()).unwrap_or(0.0));
        }
    }
    Ok((here.abs(), change))
}
