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
    Even,
    Falling,
    Shifted,
    Complement,
    Periodic,
    Fourier,
    Quadratic,
    NormalTail,
    ByParts,
    PartialFractions,
    Waves,
    Divergent,
    Pinched,
    Stepped,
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
            Self::Folded => "Fold the range about its centre.",
            Self::Odd => "The integrand is odd about the centre, so the two halves cancel.",
            Self::Even => "The integrand is even about the centre, so take twice one half.",
            Self::Falling => "Write the powers of the index as falling factorials, as in x² = x(x − 1) + x.",
            Self::Shifted => "Take out the constants and shift the index.",
            Self::Complement => "Take the terms that are left out from the sum of the whole series.",
            Self::ByParts => "Integrate by parts.",
            Self::PartialFractions => "Use partial fractions.",
            Self::Waves => "Write products of sines and cosines as sums, and integrate each.",
            Self::Telescoping => "The sum telescopes.",
            Self::Pinched => "The integral diverges at one end or the other, except at one value.",
            Self::Stepped => "Integrate between each whole number and the next, and add up.",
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
            Self::Quadratic => "the standard integral of a power of a quadratic",
            Self::NormalTail => "the standard normal distribution function",
            Self::Periodic => "the Fourier series of the denominator's reciprocal",
            Self::Fourier => "the Fourier transform of the denominator's reciprocal",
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

pub(super) fn reason(methods: &[Method], change: Option<&(Symbol, Expr)>, antiderivative: Option<&Expr>) -> Text {
    let distinct = |phrase: fn(Method) -> Option<&'static str>| {
        let mut phrases: Vec<&str> = Vec::new();
        methods
            .iter()
            .filter_map(|method| phrase(*method))
            .for_each(|next| phrases.extend((!phrases.contains(&next)).then_some(next)));
        phrases
    };
    let mut sentences: Vec<Text> = distinct(Method::action).into_iter().map(Text::from).collect();
    let results = Some(Text::listing(distinct(Method::result))).filter(|results| !results.is_empty());
    match (change.map(|(new, value)| Form::from(new).equals(value)), results) {
        (Some(change), Some(results)) if sentences.is_empty() => {
            sentences.push(text!("Substitute {}, and use {}.", change, results))
        }
        (change, results) => {
            let after_symmetry =
                usize::from(methods.first() == Some(&Method::Even) || methods.first() == Some(&Method::Split));
            sentences.splice(after_symmetry..after_symmetry, change.map(|change| text!("Substitute {}.", change)));
            sentences.extend(results.map(|results| text!("Use {}.", results)));
        }
    }
    sentences.extend(antiderivative.map(|antiderivative| text!("An antiderivative is {}.", antiderivative)));
    if methods.iter().any(|method| matches!(method, Method::Gamma { has_logs: true } | Method::Beta { has_logs: true }))
    {
        sentences.push("Differentiating it by an exponent brings in a log.".into());
    }
    sentences.into_iter().reduce(|all, next| all.then(" ").then(next)).unwrap_or_default()
}
