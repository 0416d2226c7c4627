//! Seeded mutations of real statements. `LOGLIK_FUZZ_SECONDS=1200` runs each test for that long, from a fresh seed.

use std::time::{Duration, Instant, SystemTime};

use loglik::syntax::{highlight, is_incomplete, parse_program};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::grammar::Grammar;
use crate::support::run;

const MANUAL: &str = include_str!("../../../docs/language.md");
const BAD: [&str; 3] =
    [include_str!("../../bad/syntax.lik"), include_str!("../../bad/names.lik"), include_str!("../../bad/models.lik")];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "|", "^", "!", "-", "/", ",", ";", "...", "=", "<", "~", "_", "\"", "'", "#", "##", "\\",
    "\n", "\r", "\n ", "\t", "\u{feff}", "\u{a0}", "\u{304}", "\0", "²", "⁽", "⁻", "₍", "₁", "θ", "Σ", "√", "½", "𝜃", "“",
    " for ", " where ", " known ", " given ", " also ", " size ", " once", " if ", " otherwise", " in ", " not ", " or ",
    "0", "1", "1e300", "0.5", "inf", " x", " n", " X_1", "cases(", "sum(", "log(", "ind(", "\\frac{",
];

fn real_lines() -> Vec<&'static str> {
    let examples = MANUAL.split("```loglik\n").skip(1).filter_map(|block| block.split("```").next());
    examples.chain(BAD).flat_map(str::lines).collect()
}

fn mutated(lines: &[&str], text: &str, random: &mut Xoshiro256PlusPlus) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=characters.len());
        let end = (start + random.random_range(0..4_usize).pow(2)).min(characters.len());
        let other: Vec<char> = lines[random.random_range(0..lines.len())].chars().collect();
        let insertion: Vec<char> = match random.random_range(0..4) {
            0 => Vec::new(),
            1 => other[random.random_range(0..=other.len())..].to_vec(),
            _ => PIECES[random.random_range(0..PIECES.len())].chars().collect(),
        };
        characters.splice(start..end, insertion);
    }
    characters.into_iter().collect()
}

fn fuzz(rounds: usize, mut input: impl FnMut(&mut Xoshiro256PlusPlus) -> String, check: fn(&str)) {
    let duration =
        std::env::var("LOGLIK_FUZZ_SECONDS").ok().map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let seed = duration.map_or(1, |_| SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
    let (mut random, start) = (Xoshiro256PlusPlus::seed_from_u64(seed), Instant::now());
    for _ in (0..).take_while(|round| duration.map_or(*round < rounds, |duration| start.elapsed() < duration)) {
        let text = input(&mut random);
        assert!(std::panic::catch_unwind(|| check(&text)).is_ok(), "seed {seed}: {text:?}");
    }
}

#[test]
fn the_parser_survives_any_text() {
    let (lines, grammar) = (real_lines(), Grammar::load());
    let input = |random: &mut Xoshiro256PlusPlus| {
        let is_generated = random.random_bool(0.2);
        let text = if is_generated {
            grammar.sentence("program", random)
        } else {
            lines[random.random_range(0..lines.len())].into()
        };
        mutated(&lines, &text, random)
    };
    fuzz(10_000, input, |text| {
        is_incomplete(text);
        let errors = parse_program(text).into_iter().filter_map(|parsed| parsed.statement.err());
        for span in errors.map(|error| error.span).chain(highlight(text).into_iter().map(|(span, _)| span)) {
            assert!(text.get(span.start..span.end).is_some(), "{span:?} is not in the text");
        }
    });
}

#[test]
fn the_session_survives_any_statement() {
    let lines = real_lines();
    let input = |random: &mut Xoshiro256PlusPlus| {
        let line = lines[random.random_range(0..lines.len())];
        format!("X ~ Exponential(theta)\n{}", mutated(&lines, line, random))
    };
    fuzz(1500, input, |script| assert!(!run(script).text().contains("internal error")));
}
