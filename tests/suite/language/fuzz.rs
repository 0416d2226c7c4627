//! Seeded mutations of real statements. The long, coverage-guided runs are in `fuzz/`.

use std::path::PathBuf;

use loglik::syntax::parse_program;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::grammar::Grammar;
use crate::invariants::{parser, statements};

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

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "0", "1", "2", "(-1)", "(1/2)", "1e300", "1e-300", "10^6", "inf", "n", "x", "X", "X_2", "pi", "max(x)", "mean(X)", "(-@)",
    "(@^2)", "(1/@)", "(@ + 1)", "(1 - @)", "log(@)", "exp(@)", "sqrt(@)", "abs(@)", "floor(@)", "@!", "sin(@)", "ind(@ > 1)",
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

/// Changes one number or name for another, which leaves a statement that is likely to run.
fn respelt(line: &str, random: &mut Xoshiro256PlusPlus) -> String {
    let mut words: Vec<&str> = line.split_inclusive(|character: char| !character.is_alphanumeric()).collect();
    let index = random.random_range(0..words.len().max(1));
    let Some(word) = words.get(index).copied() else { return String::new() };
    let ending = word.trim_start_matches(char::is_alphanumeric);
    let other =
        words[random.random_range(0..words.len())].trim_end_matches(|character: char| !character.is_alphanumeric());
    let value =
        VALUES[random.random_range(0..VALUES.len())].replace('@', word.strip_suffix(ending).unwrap_or_default());
    let changed = format!("{}{ending}", if random.random_bool(0.25) { other } else { &value });
    words[index] = &changed;
    words.concat()
}

/// Each model of the examples, with the statements that follow it.
fn real_scripts() -> Vec<Vec<String>> {
    let listing = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        listing(concat!(env!("CARGO_MANIFEST_DIR"), "/examples").into()).flat_map(listing).collect();
    paths.sort();
    let mut scripts: Vec<Vec<String>> = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "lik")) {
        let text = std::fs::read_to_string(path).unwrap();
        for parsed in parse_program(&text).filter(|parsed| parsed.command != "prose") {
            if parsed.command == "model" || scripts.is_empty() {
                scripts.push(Vec::new());
            }
            scripts.last_mut().unwrap().push(parsed.span.text(&text).into());
        }
    }
    scripts
}

fn fuzz(rounds: usize, mut input: impl FnMut(&mut Xoshiro256PlusPlus) -> String, check: fn(&str)) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..rounds {
        let text = input(&mut random);
        assert!(std::panic::catch_unwind(|| check(&text)).is_ok(), "{text:?}");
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
    fuzz(10_000, input, parser::check);
}

#[test]
fn the_session_survives_any_statement() {
    let lines = real_lines();
    let input = |random: &mut Xoshiro256PlusPlus| {
        let line = lines[random.random_range(0..lines.len())];
        format!("X ~ Exponential(theta)\n{}", mutated(&lines, line, random))
    };
    fuzz(500, input, statements::check);
}

#[test]
fn the_session_survives_changes_to_the_examples() {
    let scripts = real_scripts();
    let input = |random: &mut Xoshiro256PlusPlus| {
        let mut script = scripts[random.random_range(0..scripts.len())].clone();
        for _ in 0..random.random_range(1..3) {
            let line = if random.random_bool(0.4) { 0 } else { random.random_range(0..script.len()) };
            script[line] = respelt(&script[line], random);
        }
        script.join("\n")
    };
    fuzz(30, input, statements::check);
}
