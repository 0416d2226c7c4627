//! What one cell says.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Missing,
    /// Its value if the decimal mark is a point, and if it is a comma. There is at least one.
    Number {
        point: Option<f64>,
        comma: Option<f64>,
    },
    Text,
}

const MISSING: [&str; 8] = ["", ".", "na", "n/a", "#n/a", "nan", "null", "none"];
const TRUTHS: [(&str, f64); 4] = [("true", 1.0), ("false", 0.0), ("yes", 1.0), ("no", 0.0)];
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// The cell for a message: short, and on one line.
pub fn excerpt(bytes: &[u8]) -> String {
    let text = text_of(bytes);
    let mut shown = text.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = shown.by_ref().take(60).collect();
    if shown.next().is_some() { start + "..." } else { start }
}

impl Cell {
    pub fn read(bytes: &[u8]) -> Self {
        let text = text_of(bytes);
        let text = text.trim();
        let plain = |value| Self::Number { point: Some(value), comma: Some(value) };
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            let truth = TRUTHS.iter().find(|(word, _)| text.eq_ignore_ascii_case(word));
            let is_missing = MISSING.iter().any(|word| text.eq_ignore_ascii_case(word));
            return truth.map_or(if is_missing { Self::Missing } else { Self::Text }, |truth| plain(truth.1));
        }
        match (number(text, '.', ','), number(text, ',', '.')) {
            (None, None) => Self::Text,
            (point, comma) => Self::Number { point, comma },
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number { .. })
    }

    /// The mark that this cell proves to be the decimal one.
    pub fn proves(self) -> Option<DecimalMark> {
        match self {
            Self::Number { comma: None, .. } => Some(DecimalMark::Point),
            Self::Number { point: None, .. } => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// The mark in a cell that can be read both ways, such as 1,234.
    pub fn doubtful_mark(self) -> Option<DecimalMark> {
        match self {
            Self::Number { point: Some(point), comma: Some(comma) } if point != comma => {
                Some(if point.abs() < comma.abs() { DecimalMark::Point } else { DecimalMark::Comma })
            }
            _ => None,
        }
    }
}

fn number(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or((1.0, text), |rest| (-1.0, rest));
    let digits = if sign > 0.0 { digits.strip_prefix('+').unwrap_or(digits) } else { digits };
    let (whole, rest) = digits.split_at(digits.find([decimal, 'e', 'E']).unwrap_or(digits.len()));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let mut plain = smallvec::SmallVec::<[u8; 32]>::new();
    if let Some(mark) = whole.chars().find(|letter| !letter.is_ascii_digit()) {
        let mut groups = whole.split(mark);
        let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
        let is_grouped = leads && groups.all(|group| group.len() == 3 && is_digits(group));
        if !(is_grouped && (mark == thousands || GROUP_MARKS.contains(&mark))) || rest.contains(['e', 'E']) {
            return None;
        }
    }
    plain.extend(whole.bytes().filter(u8::is_ascii_digit));
    for letter in rest.chars() {
        plain.push(match letter {
            '−' => b'-',
            _ if letter == decimal => b'.',
            '0'..='9' | 'e' | 'E' | '+' | '-' => letter as u8,
            _ => return None,
        });
    }
    fast_float2::parse::<f64, _>(&plain).ok().filter(|value| value.is_finite()).map(|value| sign * value)
}

/// For a column in which a number with either mark needs a closer look.
pub const NO_MARK: u8 = b'0';

/// The plain number that the text starts with, and its length.
#[inline(always)]
pub fn leading_number(text: &[u8], mark: u8) -> Option<(f64, usize)> {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    if mark == b'.' {
        return fast_float2::parse_partial::<f64, _>(text).ok().filter(|(value, _)| value.is_finite());
    }
    let start = usize::from(text.first() == Some(&b'-'));
    let (mut digits, mut at, mut mark_at) = (0u64, start, None);
    for &byte in text[start..].iter().take(POWERS.len() - 1) {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u64::from(byte - b'0'),
            _ if byte == mark && mark_at.is_none() => mark_at = Some(at),
            _ => break,
        }
        at += 1;
    }
    // Both parts of the quotient are exact, so it is correctly rounded.
    let value = digits as f64 / POWERS[mark_at.map_or(0, |mark_at| at - mark_at - 1)];
    (at > start + usize::from(mark_at.is_some())).then_some((if start == 1 { -value } else { value }, at))
}
