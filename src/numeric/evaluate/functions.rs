//! The values of the named constants and functions.

use crate::expr::{Constant, Function};
use crate::numeric::special;

pub fn constant_value(constant: Constant) -> f64 {
    match constant {
        Constant::Pi => std::f64::consts::PI,
        Constant::Euler => std::f64::consts::EULER_GAMMA,
        Constant::E => std::f64::consts::E,
        Constant::Infinity => f64::INFINITY,
        Constant::Undefined | Constant::TooLarge => f64::NAN,
    }
}

pub fn function_value(function: Function, args: &[f64]) -> f64 {
    use Function::*;
    match (function, args) {
        _ if args.iter().any(|arg| arg.is_nan()) => f64::NAN,
        (Abs, &[z]) => z.abs(),
        (Sign, &[z]) => f64::from(z > 0.0) - f64::from(z < 0.0),
        (Floor, &[z]) => z.floor(),
        (Ceil, &[z]) => z.ceil(),
        (Binom, &[a, b]) => special::binomial(a, b),
        (Factorial, &[z]) => special::gamma(z + 1.0),
        (Gamma, &[z]) => special::gamma(z),
        (Beta, &[a, b]) if a.min(b) > 0.0 => special::ln_beta(a, b).exp(),
        (Beta, &[a, b]) => special::gamma(a) * special::gamma(b) / special::gamma(a + b),
        (Log, &[z]) => z.ln(),
        (Sin, &[z]) => z.sin(),
        (Cos, &[z]) => z.cos(),
        (Tan, &[z]) => z.tan(),
        (Atan, &[z]) => z.atan(),
        (Sinh, &[z]) => z.sinh(),
        (Cosh, &[z]) => z.cosh(),
        (Tanh, &[z]) => z.tanh(),
        (Erf, &[z]) => special::erf(z),
        (Erfc, &[z]) => special::erfc(z),
        (Phi, &[z]) => special::normal_cdf(z),
        (PhiInverse, &[p]) => special::normal_quantile(p),
        (Zeta | Polygamma, &[order, _]) if order < 0.0 || order.fract() != 0.0 => f64::NAN,
        (Zeta, &[order, s]) => special::zeta_derivative(order as u32, s),
        (Polygamma, &[order, z]) => special::polygamma(order as u32, z),
        (GammaP, &[a, z]) => special::gamma_p(a, z),
        (GammaQ, &[a, z]) => special::gamma_q(a, z),
        (GammaPInverse, &[a, p]) => special::gamma_p_inverse(a, p),
        (BetaI, &[a, b, z]) => special::beta_i(a, b, z),
        (BetaIInverse, &[a, b, p]) => special::beta_i_inverse(a, b, p),
        (BesselI, &[order, z]) => special::bessel_i(order, z),
        (LambertW, &[z, branch]) => special::lambert_w(z, branch as i32),
        (Min, _) => args.iter().copied().fold(f64::INFINITY, f64::min),
        (Max, _) => args.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        (Ind, &[holds]) => holds,
        _ => f64::NAN,
    }
}
