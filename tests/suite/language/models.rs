//! Models: their supports, their spaces and their echoes.

use crate::support::{run, snapshot};

#[track_caller]
fn listed(model: &str, pointer: &str) -> String {
    let result = run(model).result();
    let parts: Vec<&str> =
        result.pointer(pointer).unwrap().as_array().unwrap().iter().map(|part| part.as_str().unwrap()).collect();
    parts.join(", ")
}

#[test]
fn a_space_that_is_left_out_is_worked_out() {
    for (model, space) in [
        ("pmf f(x; lambda) = exp(-lambda) lambda^x / x!", "lambda > 0"),
        ("pmf f(x; p) = p(1-p)^(x-1), x = 1, 2, ...", "0 < p, p < 1"),
        ("pdf f(x; t) = (1 + t x)/2 for -1 <= x <= 1", "-1 < t, t < 1"),
        ("pdf f(x; t) = (t + 1) x^t for 0 < x < 1", "t > -1"),
        ("pdf f(x; a) = (a - 2) x^(1 - a) for x > 1", "a > 2"),
        ("pdf f(x; s) = x/s^2 exp(-x^2/(2 s^2)) for x > 0", "s > 0"),
        ("pdf f(x; t) = exp(-(x - t)^2/2)/sqrt(2 pi)", ""),
        ("pdf f(x; a, b) = 1/(b - a) for a < x < b", "b > a"),
        ("pdf f(x; p, a, b) = p a exp(-a x) + (1 - p) b exp(-b x) for x > 0", "0 < p, p < 1, a > 0, b > 0"),
        ("pmf f(x; p, q) = cases(p if x = 1, q if x = 2, 1 - p - q if x = 3)", "0 < p, p < 1, 0 < q, q < 1 - p"),
        ("pdf f(x; t) = cases(t if 0 < x < 1, 1 - t if 2 <= x < 3)", "0 < t, t < 1"),
        ("pdf f(x; p) = (p exp(-x^2/2) + (1 - p) exp(-(x - 100)^2/2))/sqrt(2 pi)", "0 < p, p < 1"),
        ("pdf f(x; a) = a/(x log(x)^(a + 1)) for x > e", "a > 0"),
        ("pdf f(x, y; r) = 1/(pi r^2) for x^2 + y^2 <= r^2", "r > 0"),
        ("pdf f(x; a, b) = a b exp(-b x) (1 - exp(-b x))^(a - 1), x > 0, a, b > 0", "a > 0, b > 0"),
        ("X ~ Normal(mu, 1) where |mu| <= 2", "-2 <= mu, mu <= 2"),
        ("pmf f(x; N) = 1/N for x = 1, ..., N", "N >= 1"),
        ("likelihood L(t) = t^a (1 - t)^b known a, b", "0 < t, t < 1"),
        ("X ~ Bernoulli(exp(eta)/(1 + exp(eta)))", ""),
        ("X ~ Bernoulli(p) where p <= 1/2", "0 < p, p <= 1/2"),
        ("X ~ Bernoulli(p) where 0 <= p <= 1", "0 <= p, p <= 1"),
        ("X ~ Exp(1/t)", "t > 0"),
        ("pdf f(x; m) propto 1 for sqrt(m) < x < sqrt(m) + 1", "m > 0"),
        ("pdf f(x; b) propto x/(1 + x) for b + 1 < x < b + 2", "b > -1"),
        ("pmf f(x; b) propto (b/5)^x for x in {1, 2, ...}", "0 < b, b < 5"),
        ("pdf f(x; b) propto (1 - x^2)^b for -1 < x < 1", "b > -1"),
        ("X ~ Exp(1) truncated to x < t", "t > 0"),
        ("likelihood L(t) = (2 + t)^125 (1 - t)^38 t^34", "0 < t, t < 1"),
        ("pdf f(x; b) propto x^2 exp(-b^2 x^2)", "b > 0"),
        ("pmf f(x; m) propto log(m)^x for x in {0, 1}", "m > 1"),
        ("pdf f(x; t) = t^2 x exp(-t x) for x > 0", "t > 0"),
        ("pdf f(x; m) = phi(log(x) - m)/x for x > 0", ""),
        ("pdf f(x; s, c) = (1 + c x/s)^(-1/c - 1)/s for x > 0, 1 + c x/s > 0 where s > 0", "s > 0"),
        ("pdf f(x; p, s) = p phi(x/s)/s + (1 - p) phi(x)", "0 < p, p < 1, s > 0"),
        ("pdf f(x; a) propto 1/x^4 for x > a", "a > 0"),
        ("pdf f(x; b) propto 1/(1 + x^2)^(b + 1)", "b > -1/2"),
        ("pdf f(x; a) propto x^5/(1 + x)^a for x > 0", "a > 6"),
        ("pdf f(x; t) propto 1/(1 + x) for t < x < 1/t", "0 < t, t < 1"),
        ("X ~ U(t, 2t)", "t > 0"),
        ("Y ~ Poisson(beta t) given t > 0", "beta > 0"),
    ] {
        assert_eq!(listed(model, "/space"), space, "{model}");
    }
}

#[test]
fn a_support_is_read_from_wherever_it_is_stated() {
    for (model, support) in [
        ("pdf f(x; t) = cases(1/t if 0 < x < t, 0 otherwise)", "0 < x, x < t"),
        ("pdf f(x; t) = 1/t if 0 < x < t, 0 otherwise", "0 < x, x < t"),
        ("pdf f(x; t) = cases(0 if x < 0, t exp(-t x) otherwise)", "x >= 0"),
        ("pdf f(x; t) = t e^(-t x) I(x > 0)", "x > 0"),
        ("pdf f(x; t) = t e^(-t x), x > 0, t > 0", "x > 0"),
        ("pdf f(x; t) = 1/(2 t) for |x| < t", "-t < x, x < t"),
        ("pdf f(x, y; t) = 1/(pi t^2) for x^2 + y^2 <= t^2 where t > 0", "x^2 + y^2 <= t^2"),
        ("pdf f(x, y; t) = 2/t^2 for 0 < y < x < t", "0 < x, x < t, 0 < y, y < x"),
        (
            "pmf f(a, b; p) = binom(n, a) p^a (1 - p)^b for a + b = n known n once",
            "0 <= a, a <= n, a = floor(a), b = n - a",
        ),
        ("cdf F(x; a) = cases(0 if x < 0, x^a if x <= 1, 1 otherwise)", "0 <= x, x <= 1"),
    ] {
        assert_eq!(listed(model, "/samples/0/support"), support, "{model}");
    }
}

#[test]
fn a_model_reads_the_same_as_papers_write_it() {
    for (written, plain) in [
        ("PDF f(x; α) = α e^(−αx) ; x>0 ; α > 1", "pdf f(x; alpha) = alpha exp(-alpha x) for x > 0 where alpha > 1"),
        (
            r"pdf f(x; \theta) = \begin{cases} \frac{1}{\theta}, & \text{if } 0<x<\theta \\ 0, & \text{otherwise} \end{cases}",
            "pdf f(x; theta) = 1/theta for 0 < x < theta",
        ),
        ("pdf f(x; t) = 1/t 1_{[0, t]}(x)", "pdf f(x; t) = 1/t for 0 <= x <= t"),
        ("pdf f(x; t) = e^{t - x} I_(t, inf)(x)", "pdf f(x; t) = exp(t - x) for x > t"),
        ("pdf f(x; t) = t e^(-t x) I_{x > 0}", "pdf f(x; t) = t exp(-t x) for x > 0"),
        ("pdf f(x; t) = t e^(-t x) on (0, ∞), zero elsewhere.", "pdf f(x; t) = t exp(-t x) for x > 0"),
        ("pmf f(x; p) = p^x (1 - p)^(1 - x) when x = 0 or 1", "X ~ Bernoulli(p)"),
        ("pmf f(x; t) = {t if x = 1; 1 - t if x = 0}", "pmf f(x; t) = cases(t if x = 1, 1 - t if x = 0)"),
        ("pmf f(x; t) propto t^x for x in 0:3", "pmf f(x; t) propto t^x for x in {0, ..., 3}"),
        ("pdf f(x; m) = sech²(x − m)/2", "pdf f(x; m) = 1/(2 cosh(x - m)^2)"),
        ("Y ~ indep Bern(logistic(b x)) given x", "Y ~ Bernoulli(1/(1 + exp(-b x))) given x"),
        ("(A, B) ~ Mult(9; (p, 1 - p)) once", "(A, B) ~ Multinomial(9, p, 1 - p) once"),
        (
            r"pmf f(x; p) = {m \choose x} p^x (1-p)^{m-x} \mathbb{1}\{x \le m\}, x \in \mathbb{Z}, x \ge 0, m \in \mathbb{Z}^+ known m",
            "X ~ Binomial(m, p) known m",
        ),
        ("pdf f(x; t) = 1/t if 0 <= x <= t else 0 for all t > 0", "X ~ U(0, t)"),
        (r"X_1, \ldots, X_n \overset{\text{iid}}{\sim} \mathcal{N}(\mu, 1)", "X ~ N(mu, 1)"),
        ("Y_j ~ Poisson(b t_j), t_j > 0 known, j = 1, ..., m", "Y ~ Poisson(b t) given t > 0 size m"),
        ("pmf f(x; t) = e^-t t^x/x!, x ∈ ℕ₀", "X ~ Poisson(t)"),
        ("X_1, ..., X_m are iid Gamma(a, b) with a known", "X ~ Gamma(a, b) known a size m"),
        ("X ~ N(mu, s^2) where mu is unknown and s^2 is known", "X ~ Normal(mu, s^2) known s"),
        ("Y_i | x_i ~ Poisson(exp(b x_i)), i = 1, ..., m", "Y ~ Poisson(exp(b x)) given x size m"),
    ] {
        assert_eq!(run(written).result(), run(plain).result(), "{written}");
    }
}

#[test]
fn rounding_far_out_in_the_space_is_no_negative_density() {
    let model = run("pmf f(x; m) = -exp(-m (x + 1))/((x + 1) log(1 - exp(-m))) where m > 0");
    assert_eq!(model.errors(), [""; 0]);
}

#[test]
fn a_squared_variance_is_the_parameter() {
    for (model, parameters) in [
        ("X ~ Normal(mu, sigma^2)", "mu, sigma^2"),
        ("X ~ Normal(mu, sd = sigma)", "mu, sigma"),
        ("X ~ Normal(theta, theta^2) where theta > 0", "theta"),
        ("X ~ Normal(mu, sigma^2) known mu", "sigma^2"),
        ("X ~ N(mu, s^2) size m also Y ~ N(nu, s^2)", "mu, nu, s^2"),
        ("X ~ Bernoulli(pi)", "pi"),
        ("X ~ Pareto(a, x_0)", "a, x_0"),
        ("X ~ Uniform(theta, 2 pi)", "theta"),
        ("Y ~ Poisson(beta(1 + t_i)) given t_i > 0", "beta"),
    ] {
        assert_eq!(listed(model, "/parameters"), parameters, "{model}");
    }
}

#[test]
fn derived_densities_are_right() {
    for (model, density) in [
        ("pdf f(x; t) propto x^2 exp(-t x) for x > 0", "t^3 x^2 exp(-t x)/2"),
        ("pmf f(x; t) propto t^x for x in {1, 2, 3}", "t^x/(t + t^2 + t^3)"),
        ("cdf F(x; t) = 1 - (1 + x)^(-t) for x > 0", "t (1 + x)^(-t - 1)"),
        ("cdf F(x; t) = 1 - (1 - t)^x for x in {1, 2, ...}", "t (1 - t)^(x - 1)"),
        ("X ~ Poisson(t) truncated to x != 0", "t^x/(x! (exp(t) - 1))"),
        ("X ~ Normal(t, 1) truncated to X > 0", "exp(-(x - t)^2/2)/(sqrt(2 pi) Phi(t))"),
        ("X ~ Exp(t) truncated to 1 < x < 3", "t exp(-t x)/(exp(-t) - exp(-3 t))"),
    ] {
        run(model).assert_formula("/samples/0/density", density, &[("t", &[0.4]), ("x", &[2.0])]);
    }
}

#[test]
fn the_echo_states_the_whole_model() {
    let models = "
X_1, ..., X_n ~ iid N(theta, 1)
pmf f(x; theta) = binom(x-1, r-1) theta^r (1-theta)^(x-r) for x in {r, r+1, ...} known r = 5
Y ~ Binomial(n, exp(-theta v)) known n, v > 0 once
Y ~ Normal(alpha + beta t, sigma^2) given t
X ~ Poisson(lambda) size m also Y ~ Poisson(rho lambda) size n
T ~ Exponential(lambda) censored by d
X ~ Poisson(lambda) truncated to x >= 1
(A, B, C) ~ Multinomial(n, p^2, 2 p (1-p), (1-p)^2) known n once
pdf f(x; theta) propto x^2 exp(-theta x) for x > 0
cdf F(x; a) = 1 - (1 + x)^(-a) for x > 0
likelihood L(theta) = theta^a (1 - theta)^b known a, b > 0";
    snapshot("model_echoes", &run(models).text());
}
