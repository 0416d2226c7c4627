//! The names in force while one statement is shown.

use super::letters::{capitalised, is_one_letter, stem_and_subscript};
use crate::derivation::{Form, Text};
use crate::expr::{Sample, Symbol};
use crate::text;
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub struct Names<'a> {
    declared: &'a [String],
    /// Each letter that stands for counts, the variable that it counts, and whether it was first seen as random.
    counts: RefCell<Vec<(String, Symbol, bool)>>,
    /// How many of those the reader has been told of.
    explained: Cell<usize>,
}

impl<'a> Names<'a> {
    pub fn new(declared: &'a [String]) -> Self {
        Self { declared, ..Self::default() }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.iter().any(|declared| declared == name)
    }

    /// The n of nₖ, the number of rows in which the variable is k. `None` if that would have another meaning.
    pub fn count_letter(&self, sample: &Sample, variable: &Symbol, is_random: bool) -> Option<String> {
        let letter = sample.size.as_symbol().map(Symbol::name).or((!self.declares("n")).then_some("n"))?;
        let is_taken =
            |name: &String| matches!(stem_and_subscript(name), (stem, Some(_)) if stem.eq_ignore_ascii_case(letter));
        if !is_one_letter(letter) || self.declared.iter().any(is_taken) {
            return None;
        }
        let mut counts = self.counts.borrow_mut();
        if counts.iter().all(|(known, ..)| known != letter) {
            counts.push((letter.into(), variable.clone(), is_random));
        }
        counts
            .iter()
            .any(|(known, counted, _)| known == letter && counted == variable)
            .then(|| cased(letter, is_random))
    }

    /// A sentence on any notation that has been used since the last such sentence.
    pub fn explanation(&self) -> Text {
        let counts = self.counts.borrow();
        let value = if self.declares("k") { "j" } else { "k" };
        let explain = |(letter, variable, is_random): &(String, Symbol, bool)| {
            let event = Form::row(Form::from(variable).equals(Form::label(value)));
            let event = if *is_random { Form::random(event) } else { event };
            text!(
                "{} is the number of observations with {}",
                Form::subscripted(&cased(letter, *is_random), value),
                event
            )
        };
        match &counts[self.explained.replace(counts.len())..] {
            [] => Text::default(),
            new => text!("Here {}.", Text::listing(new.iter().map(explain))),
        }
    }
}

fn cased(letter: &str, is_random: bool) -> String {
    if is_random { capitalised(letter) } else { letter.into() }
}
