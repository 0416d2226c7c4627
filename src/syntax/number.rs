//! Numerals, read exactly.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::ast::{Node, NodeKind};
use super::input::{Parse, Tokens, mismatch, refusal};
use super::lexer::Kind;
use super::{SourceError, Span};

/// How many digits a numeral may have, the zeros that its exponent stands for included.
const MAX_DIGITS: usize = 1000;

/// `12`, `0.5`, `2e-3` or `95%`.
pub fn number(input: Tokens<'_>) -> Parse<'_, Node> {
    let Some(Kind::Number(text)) = input.first().map(|token| &token.kind) else { return Err(mismatch()) };
    let mut value = exact_value(text).ok_or_else(|| refusal(too_long(input.here())))?;
    let mut is_decimal = !text.bytes().all(|byte| byte.is_ascii_digit());
    let mut rest = input.skip(1);
    if rest.ahead(0) == "%" {
        value /= BigInt::from(100);
        (is_decimal, rest) = (true, rest.skip(1));
    }
    Ok((rest, Node { kind: NodeKind::Number { value, is_decimal }, span: input.up_to(&rest) }))
}

pub fn integer_node(value: usize, span: Span) -> Node {
    Node { kind: NodeKind::Number { value: BigRational::from_integer(value.into()), is_decimal: false }, span }
}

fn too_long(span: Span) -> SourceError {
    SourceError::new(span, format!("this number has too many digits: the limit is {MAX_DIGITS}"))
}

fn exact_value(text: &str) -> Option<BigRational> {
    if let Ok(small) = text.parse::<u64>() {
        return Some(BigRational::from_integer(small.into()));
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i32 = exponent.replace('−', "-").parse().ok()?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.len() + fraction.len() + exponent.unsigned_abs() as usize > MAX_DIGITS {
        return None;
    }
    let digits: BigInt = [whole, fraction].concat().parse().ok()?;
    let shift = exponent - fraction.len() as i32;
    let scale = BigInt::from(10).pow(shift.unsigned_abs());
    Some(if shift < 0 { BigRational::new(digits, scale) } else { BigRational::from_integer(digits * scale) })
}
