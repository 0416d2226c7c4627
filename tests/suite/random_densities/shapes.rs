//! What random densities are made of.
//!
//! In a formula, `L` and `U` are the distances from x to the lower and the upper end of the support. The other
//! capitals are slots, each filled by a number, a known constant or a function of one parameter.

pub const POSITIVE_SLOTS: &str = "ABCEFGH";
pub const REAL_SLOTS: &str = "MRS";
pub const UNIT_SLOTS: &str = "PQ";
pub const WHOLE_SLOT: char = 'N';

/// A density is one core, which has a finite total on any of the supports, times extras that keep it finite.
pub struct Shape {
    pub is_discrete: bool,
    pub supports: &'static [[&'static str; 2]],
    pub cores: &'static [&'static str],
    pub extras: &'static [&'static str],
}

const HALF_LINES: &[[&str; 2]] = &[["0", "inf"], ["0", "inf"], ["0", "inf"], ["0", "inf"], ["M", "inf"]];

#[rustfmt::skip]
pub const SHAPES: &[Shape] = &[
    // Light tails on a half-line.
    Shape {
        is_discrete: false,
        supports: HALF_LINES,
        cores: &[
            "exp(-A L)", "exp(-L/A)", "exp(-A L^2)", "exp(-L^2/(2 A))", "exp(-A sqrt(L))", "exp(-A L^3)", "exp(-(L/A)^2)",
            "L^(A - 1) exp(-B L)", "L^A exp(-L/B)", "L^(A - 1) exp(-B L^2)", "L^(A - 1) exp(-B L^A)", "exp(-A L - B L^2)",
            "L^(-3/2) exp(-A L - B/L)", "exp(-(log(L) - R)^2/(2 A))/L", "(1 + A)^(-L)", "exp(-(L - R)^2/(2 A))",
        ],
        extras: &["L", "L^2", "sqrt(L)", "L^G", "(1 + G L)", "(H + L)", "(1 + L)^2", "(1 - exp(-G L))", "(H + L^2)", "1/(1 + L)"],
    },
    // Heavy tails on a half-line.
    Shape {
        is_discrete: false,
        supports: HALF_LINES,
        cores: &[
            "(1 + L)^(-A - 1)", "1/(A + L)^3", "(1 + L/A)^(-B - 1)", "L^(A - 1)/(1 + L)^(A + B)", "1/(A^2 + L^2)",
            "L/(A + L^2)^2", "L^(-A - 1) exp(-B/L)", "exp(-A/L)/L^2", "exp(-A/L^2)/L^3", "L^(A - 1)/(1 + L^A)^2",
            "L/(1 + L^2)^(A + 1)", "1/((L + A) (L + 2 A))", "L^(A - 1)/(1 + L^A)^(B + 1)",
        ],
        extras: &["1/(1 + L)", "L/(H + L)", "1/(G + L)"],
    },
    // A tail cut off above zero.
    Shape {
        is_discrete: false,
        supports: &[["E", "inf"], ["E", "inf"], ["1", "inf"]],
        cores: &["x^(-A - 1)", "1/x^2", "1/x^4", "exp(-A x)", "exp(-A x^2)", "(1 + x)^(-A - 1)", "exp(-x/A)", "x^(-A - 2) L"],
        extras: &["1/x", "x/(1 + x)", "L/x"],
    },
    // Between positive ends.
    Shape {
        is_discrete: false,
        supports: &[["0", "1"], ["0", "1"], ["0", "E"], ["0", "E"], ["E", "2 E"], ["P", "1"], ["P", "1 + F"], ["E", "E + 1"], ["P", "1/P"]],
        cores: &[
            "1", "x", "x^2", "x^(A - 1)", "x^A", "L^(A - 1) U^(B - 1)", "U^(A - 1)", "exp(R x)", "exp(-A x)", "A^x", "(1 + A x)",
            "1/(A + x)", "1/(1 + x)^A", "(A + x^2)", "1/sqrt(x)", "U", "L U", "(P + 2 x*(1 - P))",
        ],
        extras: &["x", "U", "(1 + x)", "x^G", "1/(1 + x)", "(H + x)", "sqrt(x)"],
    },
    // Between ends of either sign.
    Shape {
        is_discrete: false,
        supports: &[["-1", "1"], ["-E", "E"], ["M", "M + 1"], ["M - 1", "M + 1"], ["-E", "F"], ["-E", "2 E"]],
        cores: &["1", "exp(R x)", "(A + x^2)", "exp(-A x^2)", "L U", "(L U)^A", "L^(A - 1)", "1/(A + x^2)", "exp(-A L)", "x^2"],
        extras: &["L", "U", "(1 + x^2)"],
    },
    // The whole line, about M.
    Shape {
        is_discrete: false,
        supports: &[["-inf", "inf"]],
        cores: &[
            "exp(-(x - M)^2/(2 A))", "exp(-A*(x - M)^2)", "exp(R x - A x^2)", "exp(-|x - M|/A)", "exp(-A |x - M|)", "exp(-A x^4)",
            "1/(A + (x - M)^2)", "1/(1 + x^2)^(A + 1)", "exp(A x - B exp(x))", "exp(-(x - M) - exp(-(x - M)))",
            "exp(A x)/(1 + exp(x))^(A + B)", "x^2 exp(-A x^2)", "(1 + x^2) exp(-A |x|)", "exp(-(x - M)^4)", "1/(A + x^2)^2",
            "(P exp(-x^2) + (1 - P) exp(-x^2/4))",
        ],
        extras: &["1/(1 + x^2)", "exp(-G x^2)"],
    },
    // Counts with no end.
    Shape {
        is_discrete: true,
        supports: &[["0", "inf"], ["0", "inf"], ["1", "inf"], ["2", "inf"], ["N", "inf"]],
        cores: &[
            "P^x", "(1 - P)^x", "A^x/x!", "exp(-A x)", "A^L/L!", "(A/(1 + A))^x", "A^x/(x + 1)!", "A^x/(2 x)!", "A^x/x!^2",
            "(x + 1)^(-A - 3)", "P^x/(x + 1)", "(x + A)! P^x/x!", "A^x/x!^(B + 1)", "exp(-A x^2)",
        ],
        extras: &["(x + 1)", "(x + G)", "1/(x + 1)", "(1 + H x)", "1/2^x", "Q^x"],
    },
    // Counts with an end.
    Shape {
        is_discrete: true,
        supports: &[["0", "1"], ["0", "2"], ["1", "3"], ["0", "5"], ["1", "N"], ["0", "N"]],
        cores: &["1", "A^x", "P^x*(1 - P)^U", "A^x/(L! U!)", "exp(R x)", "(x + 1)^R", "(A + x)", "(x + 1)", "exp(R x + S x^2)", "A^x/x!"],
        extras: &["(x + 1)", "2^x", "(G + x^2)", "1/(x + 1)"],
    },
];

/// A parameter space, and the functions of the parameter `T` that can fill each kind of slot.
pub struct Range {
    pub condition: &'static str,
    pub ends: [f64; 2],
    pub closed: [bool; 2],
    /// Where the values that the answers are tried at lie.
    pub usual: [f64; 2],
    pub positive: &'static [&'static str],
    pub real: &'static [&'static str],
    pub unit: &'static [&'static str],
}

const INF: f64 = f64::INFINITY;

#[rustfmt::skip]
pub const POSITIVE: Range = Range {
    condition: "T > 0", ends: [0.0, INF], closed: [false; 2], usual: [0.7, 1.6],
    positive: &["T", "T", "T", "T", "T", "T", "1/T", "T^2", "2 T", "T/2", "sqrt(T)", "T + 1"],
    real: &["T", "T", "log(T)", "-T"],
    unit: &["T/(1 + T)", "exp(-T)", "1/(1 + T)"],
};

#[rustfmt::skip]
pub const REAL: Range = Range {
    condition: "-inf < T < inf", ends: [-INF, INF], closed: [false; 2], usual: [-0.5, 0.6],
    positive: &["exp(T)", "exp(-T)"],
    real: &["T", "T", "T", "T", "2 T", "T - 1"],
    unit: &["exp(T)/(1 + exp(T))"],
};

#[rustfmt::skip]
pub const UNIT: Range = Range {
    condition: "0 < T < 1", ends: [0.0, 1.0], closed: [false; 2], usual: [0.35, 0.6],
    positive: &["T/(1 - T)", "-log(T)", "1/T", "2 T"],
    real: &["T", "log(T/(1 - T))"],
    unit: &["T", "T", "T", "T", "1 - T", "T^2", "T/2"],
};

#[rustfmt::skip]
pub const WHOLE: Range = Range {
    condition: "T in {2, 3, ...}", ends: [2.0, INF], closed: [true, false], usual: [3.0, 7.0],
    positive: &[], real: &[], unit: &[],
};

#[rustfmt::skip]
pub const OTHER_RANGES: [&Range; 6] = [
    &POSITIVE, &REAL, &UNIT,
    &Range {
        condition: "T > 1", ends: [1.0, INF], closed: [false; 2], usual: [1.7, 2.8],
        positive: &["T - 1", "T", "log(T)"], real: &["T"], unit: &["1/T", "1 - 1/T"],
    },
    &Range {
        condition: "T >= 1", ends: [1.0, INF], closed: [true, false], usual: [1.05, 1.6],
        positive: &["T", "T", "1/T"], real: &["T"], unit: &["1/(2 T)"],
    },
    &Range {
        condition: "1/2 <= T <= 2", ends: [0.5, 2.0], closed: [true; 2], usual: [0.7, 1.8],
        positive: &["T", "T", "T^2"], real: &["T"], unit: &["T/3"],
    },
];
