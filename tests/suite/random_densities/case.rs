//! One random model, as text for the product and as formulas for the numerics.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::shapes::*;

const NAMES: [[&str; 2]; 4] = [["theta", "lambda"], ["a", "b"], ["mu", "tau"], ["beta", "alpha"]];
pub const KNOWN: (&str, f64) = ("c", 1.3);

pub struct Parameter {
    pub name: &'static str,
    pub range: &'static Range,
}

pub struct Slot {
    pub letter: char,
    /// In `T`, if a parameter fills it.
    pub formula: &'static str,
    pub parameter: Option<usize>,
}

pub struct Case {
    pub is_discrete: bool,
    pub ends: [&'static str; 2],
    pub kernel: String,
    pub slots: Vec<Slot>,
    pub parameters: Vec<Parameter>,
    /// For whatever else is drawn: the parameters' values, and a sample.
    pub random: Xoshiro256PlusPlus,
}

fn pick<T: Copy>(choices: &[T], random: &mut Xoshiro256PlusPlus) -> T {
    choices[random.random_range(0..choices.len())]
}

fn fillings(letter: char, range: &Range) -> &'static [&'static str] {
    match letter {
        WHOLE_SLOT if range.condition == WHOLE.condition => &["T"],
        _ if POSITIVE_SLOTS.contains(letter) => range.positive,
        _ if REAL_SLOTS.contains(letter) => range.real,
        _ if UNIT_SLOTS.contains(letter) => range.unit,
        _ => &[],
    }
}

fn constants(letter: char) -> &'static [&'static str] {
    match letter {
        WHOLE_SLOT => &["3", "4"],
        _ if POSITIVE_SLOTS.contains(letter) => &["1", "1", "2", "2", "3", "3/2", "1/2", KNOWN.0],
        _ if REAL_SLOTS.contains(letter) => &["0", "1", "-1", "2", KNOWN.0],
        _ => &["1/2", "1/3", "0.4"],
    }
}

fn range_for(letter: char, random: &mut Xoshiro256PlusPlus) -> &'static Range {
    match letter {
        WHOLE_SLOT => &WHOLE,
        _ if random.random_bool(0.3) => pick(&OTHER_RANGES, random),
        _ if POSITIVE_SLOTS.contains(letter) => &POSITIVE,
        _ if REAL_SLOTS.contains(letter) => &REAL,
        _ => &UNIT,
    }
}

fn bracketed(text: &str) -> String {
    if text.chars().all(char::is_alphanumeric) { text.into() } else { format!("({text})") }
}

impl Case {
    pub fn random(seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        std::iter::repeat_with(|| Self::attempt(&mut random)).flatten().next().unwrap()
    }

    /// `None` if what was drawn has no slot for a parameter.
    fn attempt(random: &mut Xoshiro256PlusPlus) -> Option<Self> {
        let shape = &SHAPES[random.random_range(0..SHAPES.len())];
        let ends = pick(shape.supports, random);
        let mut factors = vec![pick(shape.cores, random)];
        factors.extend((0..pick(&[0, 0, 0, 1, 1, 2], random)).map(|_| pick(shape.extras, random)));
        let kernel = factors.join(" * ");
        let is_used = |letter: &char| [kernel.as_str(), ends[0], ends[1]].iter().any(|part| part.contains(*letter));
        let mut letters: Vec<char> =
            [POSITIVE_SLOTS, REAL_SLOTS, UNIT_SLOTS].concat().chars().chain([WHOLE_SLOT]).filter(is_used).collect();
        letters.sort_by_cached_key(|_| random.random::<u32>());
        let (names, count) = (pick(&NAMES, random), pick(&[1, 1, 2], random).min(letters.len()));
        let parameter = |(&letter, name)| Parameter { name, range: range_for(letter, random) };
        let parameters: Vec<Parameter> = letters[..count].iter().zip(names).map(parameter).collect();
        let slot = |(index, &letter): (usize, &char)| {
            let again = random.random_bool(0.2).then(|| random.random_range(0..count));
            let parameter = (index < count).then_some(index).or(again);
            match parameter.map(|index| fillings(letter, parameters[index].range)) {
                Some(fillings) if !fillings.is_empty() => Slot { letter, formula: pick(fillings, random), parameter },
                _ => Slot { letter, formula: pick(constants(letter), random), parameter: None },
            }
        };
        let slots = letters.iter().enumerate().map(slot).collect();
        (count > 0).then(|| Self {
            is_discrete: shape.is_discrete,
            ends,
            kernel,
            slots,
            parameters,
            random: random.clone(),
        })
    }

    /// The formula as a user would type it.
    fn filled(&self, template: &str) -> String {
        let letter = |letter: char| match (letter, self.slots.iter().find(|slot| slot.letter == letter)) {
            ('L', _) if self.ends[0] == "0" => "x".to_string(),
            ('L', _) => format!("(x - {})", bracketed(&self.filled(self.ends[0]))),
            ('U', _) => format!("({} - x)", self.filled(self.ends[1])),
            (_, Some(Slot { formula, parameter: Some(index), .. })) => {
                bracketed(&formula.replace('T', self.parameters[*index].name))
            }
            (_, Some(slot)) => bracketed(slot.formula),
            _ => letter.to_string(),
        };
        let characters: Vec<char> = template.chars().map(letter).collect::<String>().chars().collect();
        // Two numbers may not stand side by side.
        let is_digit =
            |index: Option<usize>| index.and_then(|index| characters.get(index)).is_some_and(char::is_ascii_digit);
        let parts_digits =
            |index: usize| characters[index] == ' ' && is_digit(index.checked_sub(1)) && is_digit(Some(index + 1));
        (0..characters.len()).map(|index| if parts_digits(index) { '*' } else { characters[index] }).collect()
    }

    pub fn has_moving_support(&self) -> bool {
        self.slots.iter().any(|slot| slot.parameter.is_some() && self.ends.concat().contains(slot.letter))
    }

    /// Whether one parameter can move an end up to an observation while another makes the density infinite there.
    pub fn may_have_pole(&self) -> bool {
        let is_singular = ["log(L)", "^(A - 1)", "^(B - 1)"].iter().any(|factor| self.kernel.contains(factor));
        is_singular && self.has_moving_support() && self.parameters.len() == 2
    }

    pub fn has_whole_parameter(&self) -> bool {
        self.parameters.iter().any(Parameter::is_whole)
    }

    /// The model with this right-hand side, and no `where`.
    pub fn without_space(&self, density: &str) -> String {
        let names: Vec<&str> = self.parameters.iter().map(|parameter| parameter.name).collect();
        let [from, to] = self.ends.map(|end| self.filled(end));
        let (kind, support) = match (self.is_discrete, to.as_str()) {
            (true, "inf") => ("pmf", format!("x in {{{from}, {from} + 1, ...}}")),
            (true, _) => ("pmf", format!("x in {{{from}, ..., {to}}}")),
            (false, _) => ("pdf", format!("{from} < x < {to}")),
        };
        let has_constant = self.slots.iter().any(|slot| slot.formula == KNOWN.0);
        let known = if has_constant { format!(" known {} > 0", KNOWN.0) } else { String::new() };
        format!("{kind} f(x; {}) {density} for {support}{known}", names.join(", "))
    }

    pub fn with_space(&self, density: &str) -> String {
        let condition = |parameter: &Parameter| parameter.range.condition.replace('T', parameter.name);
        let space: Vec<String> = self.parameters.iter().map(condition).collect();
        format!("{} where {}", self.without_space(density), space.join(", "))
    }

    pub fn proportional(&self) -> String {
        format!("propto {}", self.filled(&self.kernel))
    }

    pub fn model(&self) -> String {
        self.with_space(&self.proportional())
    }
}

impl Parameter {
    pub fn is_whole(&self) -> bool {
        self.range.condition == WHOLE.condition
    }
}
