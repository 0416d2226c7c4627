//! Random valid densities, with every answer held against numerics that use none of the engine's algebra.
//!
//! `LOGLIK_CASES=5000` runs more of them, and `LOGLIK_SEED` is the seed of the first. Each case has the next seed, so
//! one can be run again alone. With `--nocapture`, the tally and each answer that was not right are printed.

mod answers;
mod case;
mod estimates;
mod formula;
mod maximum;
mod quadrature;
mod shapes;
mod truth;
mod verdict;

use std::collections::BTreeMap;
use std::time::Instant;

use case::Case;
use verdict::Verdict;

const QUICK_CASES: u64 = 14;
const SLOWEST_SHOWN: usize = 10;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

#[test]
fn no_answer_on_a_random_density_is_wrong() {
    let (first, count) = (setting("LOGLIK_SEED", 1), setting("LOGLIK_CASES", QUICK_CASES));
    let mut tally: BTreeMap<&str, BTreeMap<&str, u64>> = BTreeMap::new();
    let (mut faults, mut times) = (Vec::new(), Vec::new());
    for seed in first..first + count {
        let case = Case::random(seed);
        let start = Instant::now();
        let verdicts = std::panic::catch_unwind(|| {
            let run = crate::support::run(&format!("{}\nderive", case.model()));
            (start.elapsed(), answers::judge(&case, run))
        });
        let (time, verdicts) =
            verdicts.unwrap_or_else(|_| (start.elapsed(), vec![("run", Verdict::Failed("panic".into()))]));
        times.push((time, seed, case.model()));
        for (question, verdict) in verdicts {
            *tally.entry(question).or_default().entry(verdict.name()).or_default() += 1;
            if let Some(detail) = verdict.detail() {
                let line = format!("{} {question}, seed {seed}: {}\n    {detail}", verdict.name(), case.model());
                println!("{line}");
                faults.extend(verdict.is_fault().then_some(line));
            }
        }
    }
    times.sort();
    times.iter().rev().take(SLOWEST_SHOWN).for_each(|(time, seed, model)| println!("{time:.1?}, seed {seed}: {model}"));
    tally.iter().for_each(|(question, counts)| println!("{question}: {counts:?}"));
    assert!(faults.is_empty(), "{} faults, the first:\n{}", faults.len(), faults[0]);
    for question in ["density", "loglik", "sufficient", "mle"] {
        assert!(tally[question]["right"] * 3 > count, "too few answers to `{question}` were confirmed");
    }
}
