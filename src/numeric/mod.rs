//! Evaluation, special functions, quadrature and optimisation.

pub mod evaluate;

// Placeholders, which the real modules replace.
#[allow(unused_variables)]
pub mod special {
    macro_rules! pending { ($($name:ident($($arg:ty),*)),*) => {$(pub fn $name($(_: $arg),*) -> f64 { f64::NAN })*}; }
    pending!(
        ln_gamma(f64),
        gamma(f64),
        binomial(f64, f64),
        erf(f64),
        erfc(f64),
        normal_cdf(f64),
        normal_quantile(f64),
        zeta_derivative(u32, f64),
        polygamma(u32, f64),
        gamma_p(f64, f64),
        gamma_q(f64, f64),
        gamma_p_inverse(f64, f64),
        beta_i(f64, f64, f64),
        beta_i_inverse(f64, f64, f64),
        bessel_i(f64, f64),
        lambert_w(f64, i32)
    );
}
pub mod quadrature {
    pub struct Estimate {
        pub value: f64,
    }
    pub fn integrate(_: impl FnMut(f64) -> f64, _: f64, _: f64, _: &[f64]) -> Option<Estimate> {
        None
    }
    pub fn sum_series(_: impl FnMut(f64) -> f64, _: f64, _: f64) -> Option<Estimate> {
        None
    }
}
