//! What the working says of how a closed form was found.

use crate::derivation::{Form, Text};
use crate::expr::{Expr, Symbol};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Method {
    Direct,
    Listed,
    Split,
    Folded,
    Odd,
    ByParts,
    PartialFractions,
    Waves,
    Divergent,
    Gamma { has_logs: bool },
    Beta { has_logs: bool },
    IncompleteGamma,
    IncompleteBeta,
    Gaussian,
    InverseGaussian,
    Alternating,
    Bessel,
    Powers,
    Geometric,
    Exponential,
    Binomial,
    NegativeBinomial,
    Logarithmic,
    BesselSeries,
    Gauss,
    Vandermonde,
    Zeta,
    Telescoping,
}

impl Method {
    /// A sentence for what is done to the integral or sum.
    fn action(self) -> Option<&'static str> {
        Some(match self {
            Self::Listed => "Add up the terms.",
            Self::Split => "Split the range where the formula changes.",
            Self::Folded => "Fold the two halves of the range together.",
            Self::Odd => "The integrand is odd about the centre, so they cancel.",
            Self::ByParts => "Integrate by parts.",
            Self::PartialFractions => "Use partial fractions.",
            Self::Waves => "Write products of sines and cosines as sums, and integrate each.",
            Self::Telescoping => "The sum telescopes.",
            _ => return None,
        })
    }

    /// The name of the standard result that it ends in.
    fn result(self) -> Option<&'static str> {
        Some(match self {
            Self::Gamma { .. } => "the gamma integral",
            Self::Beta { .. } => "the beta integral",
            Self::IncompleteGamma => "the incomplete gamma integral",
            Self::IncompleteBeta => "the incomplete beta integral",
            Self::Gaussian => "the Gaussian integral",
            Self::InverseGaussian => "the inverse Gaussian integral",
            Self::Alternating => "the alternating series of the digamma function",
            Self::Bessel => "the integral for the modified Bessel function",
            Self::Powers => "the sums of powers of whole numbers",
            Self::Geometric => "the geometric series",
            Self::Exponential => "the exponential series",
            Self::Binomial => "the binomial theorem",
            Self::NegativeBinomial => "the negative binomial series",
            Self::Logarithmic => "the logarithmic series",
            Self::BesselSeries => "the series of the modified Bessel function",
            Self::Gauss => "Gauss's hypergeometric sum",
            Self::Vandermonde => "Vandermonde's identity",
            Self::Zeta => "the series of the zeta function",
            _ => return None,
        })
    }
}

pub(super) fn reason(methods: &[Method], changes: &[(Symbol, Expr)]) -> Text {
    let distinct = |phrase: fn(Method) -> Option<&'static str>| {
        let mut phrases: Vec<&str> = Vec::new();
        methods.iter().filter_map(|method| phrase(*method)).for_each(|next| phrases.extend((!phrases.contains(&next)).then_some(next)));
        phrases
    };
    let mut sentences: Vec<Text> = distinct(Method::action).into_iter().map(Text::from).collect();
    let changes = Text::listing(changes.iter().map(|(new, value)| Form::from(new).equals(value)));
    let results = Text::listing(distinct(Method::result));
    match (changes.is_empty(), results.is_empty()) {
        (false, false) if sentences.is_empty() => sentences.push(text!("Substitute {}, and use {}.", changes, results)),
        (is_unchanged, has_no_result) => {
            sentences.splice(..0, (!is_unchanged).then(|| text!("Substitute {}.", changes)));
            sentences.extend((!has_no_result).then(|| text!("Use {}.", results)));
        }
    }
    if methods.iter().any(|method| matches!(method, Method::Gamma { has_logs: true } | Method::Beta { has_logs: true })) {
        sentences.push("Each log comes from differentiating it in an exponent.".into());
    }
    sentences.into_iter().reduce(|all, next| all.then(" ").then(next)).unwrap_or_default()
}
