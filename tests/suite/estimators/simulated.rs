//! Intervals and best estimators, held against seeded samples.

use super::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const SIZE: usize = 8;
const SAMPLES: usize = 600;

/// Asserts that a formula of the result, over seeded samples, has the mean that it should have.
#[track_caller]
fn assert_simulated(
    script: &str,
    formula: impl Fn(&serde_json::Value) -> String,
    draw: impl Fn(f64) -> f64,
    truth: f64,
) {
    let (mut found, mut random) = (run(script), Xoshiro256PlusPlus::seed_from_u64(11));
    let formula = formula(&found.result());
    let mut next = || {
        let sample: Vec<f64> = (0..SIZE).map(|_| draw(random.random())).collect();
        found.evaluate(&formula, &[("x", &sample)])
    };
    let values: Vec<f64> = (0..SAMPLES).map(|_| next()).collect();
    let mean = values.iter().sum::<f64>() / SAMPLES as f64;
    let error = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / SAMPLES as f64;
    assert!((mean - truth).abs() < 3.5 * error, "{formula} has mean {mean} ± {error}, not {truth}");
}

#[test]
fn intervals_cover_as_often_as_they_say() {
    let covers = |truth: f64| {
        move |result: &serde_json::Value| {
            assert_eq!(result["exact"], true, "{result}");
            format!("ind({} <= {truth} <= {})", result["from"].as_str().unwrap(), result["to"].as_str().unwrap())
        }
    };
    let normal = |u| 1.0 + 2.0 * loglik::numeric::special::normal_quantile(u);
    let exponential = |u: f64| -u.ln() / 2.0;
    assert_simulated(&format!("{NORMAL}\ninterval mu level 4/5"), covers(1.0), normal, 0.8);
    assert_simulated(&format!("{NORMAL}\ninterval sigma level 4/5"), covers(2.0), normal, 0.8);
    assert_simulated(&format!("{EXPONENTIAL}\ninterval 1/lambda level 4/5"), covers(0.5), exponential, 0.8);
    assert_simulated(&format!("{UNIFORM}\ninterval theta level 4/5"), covers(3.0), |u| 3.0 * u, 0.8);
    assert_simulated(&format!("{SHIFTED}\ninterval mu level 4/5"), covers(1.0), |u| 1.0 + exponential(u), 0.8);
}

#[test]
fn best_estimators_are_unbiased_in_simulation() {
    let formula = |result: &serde_json::Value| result["formula"].as_str().unwrap().to_string();
    let normal = |u| 1.0 + 2.0 * loglik::numeric::special::normal_quantile(u);
    assert_simulated(&format!("{NORMAL}\numvue P(X <= 3)"), formula, normal, loglik::numeric::special::normal_cdf(1.0));
    assert_simulated(&format!("{EXPONENTIAL}\numvue P(X > 1/2)"), formula, |u| -u.ln() / 2.0, (-1f64).exp());
    assert_simulated(&format!("{EXPONENTIAL}\numvue log(lambda)"), formula, |u| -u.ln() / 2.0, 2f64.ln());
    assert_simulated(&format!("{UNIFORM}\numvue 1/theta"), formula, |u| 3.0 * u, 1.0 / 3.0);
}
