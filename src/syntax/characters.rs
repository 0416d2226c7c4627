//! What the characters of pasted notes stand for.

const LOWER_GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
    "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

const UPPER_GREEK: [&str; 25] = [
    "A", "Beta", "Gamma", "Delta", "E", "Z", "H", "Theta", "I", "K", "Lambda", "M", "N", "Xi", "O", "prod", "P",
    "Theta", "sum", "T", "Upsilon", "Phi", "X", "Psi", "Omega",
];

/// The word for a character that is a whole name on its own, so that `λx` is a product.
pub fn letter_name(character: char) -> Option<&'static str> {
    const LATIN: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let code = character as usize;
    Some(match character {
        'α'..='ω' => LOWER_GREEK[code - 'α' as usize],
        'Α'..='Ω' => UPPER_GREEK[code - 'Α' as usize],
        'µ' => "mu",
        'ϑ' => "theta",
        'ϕ' => "phi",
        'ϵ' => "epsilon",
        'ϱ' => "rho",
        'ϰ' => "kappa",
        'ℎ' => "h",
        'ℓ' => "l",
        'ℯ' | 'ⅇ' => "e",
        '𝟙' => "ind",
        '𝔼' => "E",
        'ℙ' => "P",
        'ℝ' => "R",
        'ℕ' => "N",
        'ℤ' => "Z",
        // Equation editors use bold, italic and script copies of both alphabets.
        '\u{1d400}'..='\u{1d6a3}' => {
            let index = (code - 0x1d400) % LATIN.len();
            &LATIN[index..=index]
        }
        '\u{1d6a8}'..='\u{1d7c9}' => match (code - 0x1d6a8) % 58 {
            index @ 0..=24 => UPPER_GREEK[index],
            index @ 26..=50 => LOWER_GREEK[index - 26],
            index @ 52.. => ["epsilon", "theta", "kappa", "phi", "rho", "pi"][index - 52],
            _ => return None,
        },
        _ => return None,
    })
}

/// The word for a sign such as `∈`.
pub fn sign_word(character: char) -> Option<&'static str> {
    Some(match character {
        '∈' | '∊' => "in",
        '∝' => "propto",
        '∞' => "inf",
        '∑' => "sum",
        '∏' => "prod",
        '∧' => "and",
        '∨' => "or",
        '¬' => "not",

        _ => return None,
    })
}

/// The ASCII spelling of an operator or bracket.
pub fn symbol(character: char) -> Option<&'static str> {
    Some(match character {
        '+' | '＋' => "+",
        '-' | '−' | '–' | '—' | '‐' | '‑' | '‒' | '－' => "-",
        '*' | '×' | '·' | '⋅' | '∙' | '•' | '∗' => "*",
        '/' | '÷' | '∕' | '⁄' => "/",
        '^' | 'ˆ' => "^",
        '!' => "!",
        '%' => "%",
        '√' => "√",
        '=' | '＝' => "=",
        '<' => "<",
        '>' => ">",
        '≤' | '⩽' | '≦' => "<=",
        '≥' | '⩾' | '≧' => ">=",
        '≠' => "!=",
        '~' | '∼' | '˜' | '～' => "~",
        '…' | '⋯' => "...",
        ',' | '，' => ",",
        ';' | '；' | '\u{37e}' => ";",
        '|' | '∣' | '│' => "|",
        '(' | '（' => "(",
        ')' | '）' => ")",
        '[' => "[",
        ']' => "]",
        '{' => "{",
        '}' => "}",
        _ => return None,
    })
}

fn translate(character: char, from: &str, to: &str) -> Option<char> {
    if character.is_ascii() {
        return None;
    }
    from.chars().zip(to.chars()).find(|(written, _)| *written == character).map(|(_, plain)| plain)
}

pub fn from_superscript(character: char) -> Option<char> {
    translate(
        character,
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᐟᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵅᵝᵞᵟᶿᴺ",
        "0123456789+-()/abcdefghijklmnoprstuvwxyzαβγδθN",
    )
}

pub fn from_subscript(character: char) -> Option<char> {
    translate(character, "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", "0123456789+-()aehijklmnoprstuvx")
}

/// The two parts of `½` and its kind.
pub fn vulgar_fraction(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '½' => ("1", "2"),
        '⅓' => ("1", "3"),
        '⅔' => ("2", "3"),
        '¼' => ("1", "4"),
        '¾' => ("3", "4"),
        _ => return None,
    })
}

/// The ending that an accent adds to a name: `x̄` is `xbar`.
pub fn accent_suffix(character: char) -> Option<&'static str> {
    match character {
        '\u{304}' | '\u{305}' | '¯' => Some("bar"),
        '\u{302}' => Some("hat"),
        '\u{303}' => Some("tilde"),
        _ => None,
    }
}

/// A letter that Unicode composes with its bar.
pub fn barred_letter(character: char) -> Option<&'static str> {
    match character {
        'ȳ' => Some("ybar"),
        'Ȳ' => Some("Ybar"),
        _ => None,
    }
}

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Characters that take no room: a byte-order mark, joiners, and an equation editor's invisible operators.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2063}')
}

pub fn is_blank(character: char) -> bool {
    (character.is_whitespace() && !is_line_break(character)) || is_invisible(character)
}

/// A letter that can stand in a longer name.
pub fn is_word_letter(character: char) -> bool {
    character.is_ascii_alphabetic()
        || (!character.is_ascii()
            && character.is_alphabetic()
            && letter_name(character).is_none()
            && sign_word(character).is_none()
            && symbol(character).is_none()
            && barred_letter(character).is_none()
            && from_superscript(character).is_none()
            && from_subscript(character).is_none())
}

/// The marks that close the quotation which this character opens.
pub fn closing_quotes(character: char) -> Option<&'static [char]> {
    match character {
        '"' => Some(&['"']),
        '\'' => Some(&['\'']),
        '“' | '”' | '„' => Some(&['”', '“', '"']),
        '‘' | '’' => Some(&['’', '‘', '\'']),
        '«' => Some(&['»']),
        _ => None,
    }
}

/// Whether the word is the name of a small Greek letter.
pub fn is_greek_letter(word: &str) -> bool {
    LOWER_GREEK.contains(&word)
}
