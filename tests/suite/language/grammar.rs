//! Keeps `grammar/` true, by generating sentences from the EBNF for the parser.

use std::collections::BTreeMap;

use loglik::syntax::{CLAUSE_WORDS, COMMAND_WORDS, parse_program};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const EBNF: &str = include_str!("../../../grammar/loglik.ebnf");
const TEXTMATE: &str = include_str!("../../../grammar/loglik.tmLanguage.json");

enum Rule {
    Literal(&'static str),
    Reference(&'static str),
    Sequence(Vec<Rule>),
    Choice(Vec<Rule>),
    Optional(Box<Rule>),
    Repeated(Box<Rule>),
}

pub struct Grammar(BTreeMap<&'static str, Rule>);

/// The words of the EBNF outside its comments. It has spaces around every mark.
fn words() -> impl Iterator<Item = &'static str> {
    EBNF.split("(* ").flat_map(|part| part.split_once(" *)").map_or(part, |(_, after)| after).split_whitespace())
}

fn choice(words: &mut dyn Iterator<Item = &'static str>) -> Rule {
    let mut alternatives = vec![Vec::new()];
    while let Some(word) = words.next() {
        let rule = match word {
            ";" | ")" | "]" | "}" => break,
            "|" => {
                alternatives.push(Vec::new());
                continue;
            }
            "(" => choice(words),
            "[" => Rule::Optional(Box::new(choice(words))),
            "{" => Rule::Repeated(Box::new(choice(words))),
            "?" => Rule::Choice(words.take_while(|word| *word != "?").map(Rule::Literal).collect()),
            _ => word
                .strip_prefix('"')
                .map_or(Rule::Reference(word), |quoted| Rule::Literal(quoted.trim_end_matches('"'))),
        };
        alternatives.last_mut().unwrap().push(rule);
    }
    Rule::Choice(alternatives.into_iter().map(Rule::Sequence).collect())
}

impl Grammar {
    pub fn load() -> Self {
        let (mut words, mut rules) = (words(), BTreeMap::new());
        while let Some(name) = words.next() {
            assert_eq!(words.next(), Some("="), "after {name}");
            rules.insert(name, choice(&mut words));
        }
        Self(rules)
    }

    pub fn sentence(&self, start: &str, random: &mut Xoshiro256PlusPlus) -> String {
        let mut tokens = Vec::new();
        self.expand(&self.0[start], 0, random, &mut tokens);
        tokens.join(" ")
    }

    /// The deeper it is, the more often it takes the first alternative and leaves out what it can.
    fn expand(&self, rule: &Rule, depth: u32, random: &mut Xoshiro256PlusPlus, tokens: &mut Vec<&'static str>) {
        let boldness = (0.42 - 0.02 * f64::from(depth)).max(0.0);
        match rule {
            Rule::Literal(text) => tokens.push(text),
            Rule::Reference(name) => self.expand(&self.0[name], depth + 1, random, tokens),
            Rule::Sequence(parts) => parts.iter().for_each(|part| self.expand(part, depth, random, tokens)),
            Rule::Choice(alternatives) => {
                let is_free = depth < 5 || matches!(alternatives[0], Rule::Literal(_)) || random.random_bool(boldness);
                let index = if is_free { random.random_range(0..alternatives.len()) } else { 0 };
                self.expand(&alternatives[index], depth, random, tokens);
            }
            Rule::Optional(inner) if random.random_bool(boldness) => self.expand(inner, depth, random, tokens),
            Rule::Optional(_) => {}
            Rule::Repeated(inner) => {
                while random.random_bool(boldness * 0.8) {
                    self.expand(inner, depth, random, tokens);
                }
            }
        }
    }
}

#[test]
fn every_sentence_of_the_grammar_parses() {
    let (grammar, mut random) = (Grammar::load(), Xoshiro256PlusPlus::seed_from_u64(1));
    let sentences: Vec<String> = (0..4000).map(|_| grammar.sentence("program", &mut random)).collect();
    let refusal = |sentence: &String| {
        let error = parse_program(sentence).find_map(|parsed| parsed.statement.err())?;
        Some(format!("{sentence}\n    {error}"))
    };
    let shortest = sentences.iter().filter_map(refusal).min_by_key(String::len);
    assert!(shortest.is_none(), "{}", shortest.unwrap_or_default());
    for literal in words().filter_map(|word| word.strip_prefix('"')?.strip_suffix('"')) {
        assert!(sentences.iter().any(|sentence| sentence.contains(literal)), "no sentence has {literal}");
    }
}

#[test]
fn both_grammars_have_every_word_of_the_language() {
    let textmate: serde_json::Value = serde_json::from_str(TEXTMATE).unwrap();
    let patterns = textmate["patterns"].as_array().unwrap().iter().map(|pattern| pattern["match"].as_str().unwrap());
    let highlighted: Vec<&str> = patterns.flat_map(|pattern| pattern.split(['|', '(', ')'])).collect();
    for word in COMMAND_WORDS.iter().chain(CLAUSE_WORDS) {
        assert!(EBNF.contains(&format!("\"{word}\"")) && highlighted.contains(word), "{word}");
    }
}
