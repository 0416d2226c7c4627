//! Seeded properties of the algebra, over random expressions.

use loglik::algebra::{Budget, Context, Facts, Side, Sign};
use loglik::expr::{Bound, Domain, Expr, Function, Role, Sample, Symbol};
use loglik::numeric::evaluate::Point;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

struct Generator {
    random: Xoshiro256PlusPlus,
    sample: Sample,
    /// Positive, in (0, 1), real, a size, and one of 0 to 3.
    scalars: [Symbol; 5],
    row: Symbol,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let size = Symbol::new("n", Role::Size);
        let [a, p, m] = ["a", "p", "m"].map(|name| Symbol::new(name, Role::Parameter));
        let (sample, row) = (Sample { block: 0, size: size.expr() }, Symbol::new("x", Role::Observed { block: 0 }));
        Self {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            sample,
            scalars: [a, p, m, size, Symbol::new("k", Role::Constant)],
            row,
        }
    }

    fn context(&self) -> Context {
        let mut facts = Facts::default();
        facts.add_block(&self.sample.size);
        facts.declare(&self.scalars[0], Domain::positive());
        facts.declare(&self.scalars[1], Domain::interval(Bound::open(0), Bound::open(1)));
        facts.declare(&self.scalars[2], Domain::default());
        facts.declare(&self.scalars[4], Domain::whole_numbers(0, 3));
        facts.declare(&self.row, Domain::positive());
        Context::new(facts, &Budget::default())
    }

    /// Points drawn apart from the context's own, over a wider range.
    fn point(&mut self) -> Point {
        let (mut point, size) = (Point::default(), self.random.random_range(1..6));
        let positive = |random: &mut Xoshiro256PlusPlus| random.random_range(-2.5..2.0_f64).exp();
        let values = [
            positive(&mut self.random),
            self.random.random_range(0.01..0.99),
            self.random.random_range(-4.0..4.0),
            f64::from(size),
            f64::from(self.random.random_range(0..4)),
        ];
        self.scalars.iter().zip(values).for_each(|(symbol, value)| point.set(symbol, value));
        point.set_column(&self.row, (0..size).map(|_| positive(&mut self.random)).collect());
        point
    }

    fn expression(&mut self, depth: u32, in_sum: bool) -> Expr {
        if depth == 0 {
            return match self.random.random_range(0..if in_sum { 10 } else { 7 }) {
                index @ 0..5 => self.scalars[index].expr(),
                5 => Expr::int(self.random.random_range(1..4)),
                6 => Expr::ratio(self.random.random_range(-3..4), 2),
                _ => self.row.expr(),
            };
        }
        let (kind, other_depth) = (self.random.random_range(0..25), self.random.random_range(0..depth));
        let is_aggregate = (18..22).contains(&kind) && !in_sum;
        let (a, b) = (self.expression(depth - 1, in_sum || is_aggregate), self.expression(other_depth, in_sum));
        match kind {
            18 | 19 if is_aggregate => self.sample.sum(&a),
            20 if is_aggregate => self.sample.max(&a),
            21 if is_aggregate => self.sample.product(&a),
            0..3 | 18 => a + b,
            3..5 | 19 => a - b,
            5..8 | 20 => a * b,
            8 | 9 | 21 => a / b,
            10 | 11 => a.pow(self.random.random_range(-2..4_i64)),
            12 => a.sqrt(),
            13 => a.pow(self.expression(0, in_sum)),
            14 => a.exp(),
            15 | 16 => a.log(),
            22 => match self.random.random_range(0..7) {
                0 => Expr::call(Function::Min, vec![a, b]),
                1 => Expr::call(Function::Max, vec![a, b]),
                2 => a.below(b).indicator(),
                3 => Expr::call(Function::Beta, vec![a, b]),
                4 => Expr::call(Function::Binom, vec![a, b]),
                5 => Expr::call(Function::GammaP, vec![a, b]),
                _ => a.polygamma(self.random.random_range(0..2)),
            },
            _ => {
                use Function::*;
                let functions =
                    [Abs, Gamma, Phi, Tanh, Atan, Factorial, Abs, Erf, Erfc, Sin, Cos, Tan, Sinh, Cosh, Floor, Sign];
                a.apply(functions[self.random.random_range(0..functions.len())])
            }
        }
    }
}

/// Calls the check with each seeded expression, and the points where it has a moderate value.
fn for_expressions(check: impl Fn(&Generator, &Context, &Expr, &[Point])) {
    let count = std::env::var("LOGLIK_CASES").ok().and_then(|count| count.parse().ok()).unwrap_or(1500);
    for seed in 0..count {
        let mut generator = Generator::new(seed);
        let e = generator.expression(2 + seed as u32 % 3, false);
        let is_tame = |point: &Point| {
            let is_wild = |part: &Expr| {
                part.free_block().is_none()
                    && !(point.value(part).abs() < 1e6 && point.magnitude(part) <= 1e6 * point.value(part).abs())
            };
            !e.any(&is_wild)
        };
        let points: Vec<Point> = (0..12).map(|_| generator.point()).filter(is_tame).collect();
        if !points.is_empty() {
            check(&generator, &generator.context(), &e, &points);
        }
    }
}

fn is_close(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance * (1.0 + b.abs())
}

#[test]
fn rewriting_keeps_the_value() {
    for_expressions(|_, context, e, points| {
        for (way, form) in
            [("simplify", context.simplify(e)), ("expand", context.expand(e)), ("factor", context.factor(e))]
        {
            // A form may have no value at an isolated point, such as n = 1, but never another value.
            let values: Vec<_> =
                points.iter().map(|point| (point, point.value(&form))).filter(|(_, value)| value.is_finite()).collect();
            assert!(!values.is_empty() || points.len() < 8, "{way}: {e:?} became {form:?}, which has no value");
            for (point, value) in values {
                assert!(
                    is_close(value, point.value(e), 1e-6) || point.agree(&form, e) == Some(true),
                    "{way}: {e:?} became {form:?} at {point:?}"
                );
            }
        }
    });
}

#[test]
fn proved_signs_hold() {
    for_expressions(|_, context, e, points| {
        let sign = context.sign(e);
        for value in points.iter().map(|point| point.value(e)).filter(|value| value.abs() > 1e-9) {
            assert!(Sign::of(value.signum() as i64).is_within(sign), "{e:?} is {value}, but was proved {sign:?}");
        }
    });
}

#[test]
fn derivatives_match_differences() {
    for_expressions(|generator, _, e, points| {
        let by = &generator.scalars[0];
        let derivative = e.derivative(by);
        for point in points {
            let (at, claimed) = (point.get(by).unwrap(), point.value(&derivative));
            let slope =
                |step: f64| (point.value_with(e, by, at + step) - point.value_with(e, by, at - step)) / (2.0 * step);
            if claimed.is_finite() && is_close(slope(1e-5), slope(2e-5), 1e-6) {
                assert!(is_close(claimed, slope(1e-5), 1e-4), "{e:?} has the derivative {derivative:?} at {point:?}");
            }
        }
    });
}

#[test]
fn solving_finds_every_root_and_no_other() {
    for_expressions(|generator, context, e, points| {
        let (unknown, target) = (&generator.scalars[0], Symbol::new("c", Role::Constant));
        let context = context.declaring(&target, Domain::default());
        let Some(roots) = context.solve(&(e - &target), unknown).filter(|_| context.expand(e).has(unknown)) else {
            return;
        };
        for mut point in points.iter().cloned() {
            point.set(&target, point.value(e));
            let slope = point.value(&e.derivative(unknown)).abs();
            if !(1e-3..1e3).contains(&slope) {
                continue;
            }
            let real = roots
                .iter()
                .filter(|root| root.conditions.iter().all(|condition| point.holds(condition) == Some(true)));
            let values: Vec<f64> = real.map(|root| point.value(&root.value)).collect();
            let is_degenerate = roots.iter().any(|root| {
                !point.value(&root.value).is_normal()
                    || root.conditions.iter().any(|condition| {
                        condition.as_relation().is_some_and(|(a, _, b)| point.agree(a, b) == Some(true))
                    })
            });
            assert!(
                is_degenerate || values.iter().any(|&value| is_close(value, point.get(unknown).unwrap(), 1e-5)),
                "{e:?} = c gave {roots:?} at {point:?}"
            );
            for at_root in values
                .iter()
                .filter(|&&value| (1e-3..1e3).contains(&value))
                .map(|&value| point.value_with(e, unknown, value))
            {
                assert!(
                    !at_root.is_finite() || is_close(at_root, point.value(e), 1e-4),
                    "{e:?} = c has no such root: {roots:?} at {point:?}"
                );
            }
        }
    });
}

#[test]
fn limits_are_approached() {
    for_expressions(|generator, context, e, points| {
        let symbol = &generator.scalars[0];
        for (to, side, path) in [(Expr::zero(), Side::Above, [1e-2, 1e-6]), (Expr::infinity(), Side::Below, [1e2, 1e6])]
        {
            let Some(limit) = context.limit(e, symbol, &to, side) else { continue };
            let is_moving_away = |point: &&Point| {
                let ([far, near], end) =
                    (path.map(|at| point.value_with(e, symbol, at).atan()), point.value(&limit).atan());
                (near - end).abs() > 0.05 && (near - end).abs() >= (far - end).abs()
            };
            assert!(
                points.len() < 6 || points.iter().filter(is_moving_away).count() * 2 <= points.len(),
                "{e:?} does not tend to {limit:?} at {to:?}"
            );
        }
    });
}

#[test]
fn no_limit_is_claimed_that_fails_for_an_admissible_value() {
    let generator = Generator::new(0);
    let ([a, .., k], context) = (generator.scalars.each_ref().map(Symbol::expr), generator.context());
    let at_zero = |e: Expr| context.limit(&e, &generator.scalars[0], &Expr::zero(), Side::Above);
    assert_eq!(at_zero(k.below(&a).indicator()), None);
    assert_eq!(at_zero((&k + 1).below(&a).indicator()), Some(Expr::zero()));
    assert_eq!(at_zero(Expr::call(Function::GammaP, vec![a.clone(), a.clone()])), None);
    assert_eq!(at_zero(a.apply(Function::PhiInverse)), None);
}

#[test]
fn an_integral_feels_the_jumps_that_its_parameter_moves() {
    let (u, t) = (Symbol::dummy("u"), Symbol::new("t", Role::Parameter));
    let gap = u.expr() - &t;
    let bodies =
        [gap.apply(Function::Sign) * (-gap.abs()).exp(), (u.expr() * 2).below(&t).indicator() * u.expr().exp()];
    for body in bodies {
        let integral = Expr::integral(&body, &u, &Expr::int(-1), &Expr::int(2));
        for at in [0.3, 5.0] {
            let value = |e: &Expr, at| Point::default().value_with(e, &t, at);
            let slope = (value(&integral, at + 1e-4) - value(&integral, at - 1e-4)) / 2e-4;
            assert!((value(&integral.derivative(&t), at) - slope).abs() < 1e-6, "{integral:?} at {at}");
        }
    }
}

#[test]
fn indicators_of_different_values_exclude_each_other() {
    let generator = Generator::new(0);
    let [one, two] = [1, 2].map(|value| generator.row.expr().equals(value).indicator());
    assert!(generator.context().are_equal(&(&one * 3 + &two).pow(2), &(one * 9 + two)));
}

#[test]
fn simplifying_brings_in_no_division_by_what_may_be_zero() {
    let generator = Generator::new(0);
    let ([a, _, m, ..], context) = (generator.scalars.each_ref().map(Symbol::expr), generator.context());
    let simple = context.simplify(&(&m * a.exp() / (&m * a.exp() + 1)));
    assert!(simple.substitute(&generator.scalars[2], &Expr::zero()).is_zero(), "{simple:?}");
}

#[test]
fn a_proved_monotonicity_holds_between_the_values_of_a_finite_domain() {
    for_expressions(|generator, context, e, points| {
        let k = &generator.scalars[4];
        let Some(rises) = context.monotonicity(e, k) else { return };
        for (point, at) in points.iter().flat_map(|point| [0.0, 1.0, 2.0].map(|at| (point, at))) {
            let [here, next] = [at, at + 1.0].map(|at| point.value_with(e, k, at));
            let is_contrary = if rises { next < here } else { next > here };
            assert!(!is_contrary || !(here - next).is_finite() || is_close(here, next, 1e-9), "{e:?} at {point:?}");
        }
    });
    // The slope is positive at 0, 1, 2 and 3, but the value falls from 0 to 1.
    let generator = Generator::new(0);
    let k = &generator.scalars[4];
    let cubic = k.expr().pow(3) * 20 - k.expr().pow(2) * 30 + k;
    assert_eq!(generator.context().monotonicity(&cubic, k), None);
}

#[test]
fn sums_keep_the_digits_that_their_terms_round_away() {
    let z = Symbol::dummy("z");
    let (x, one) = (z.expr(), Expr::one());
    // The values are mpmath's, at 60 digits.
    let cases = [
        (&one - x.apply(Function::Phi), 9.0, 1.128588405953841e-19),
        (&x * 3 - &x * x.apply(Function::Phi) * 3, 9.0, 3.04718869607537e-18),
        (&one - x.apply(Function::Phi).pow(5), 9.0, 5.642942029769203e-19),
        ((&one - (-&x).exp()).log(), 1e-20, -46.051701859880914),
        ((&one - (-&x).exp()).log(), 50.0, -1.9287498479639178e-22),
        (&one - (&x + 1).pow(Expr::ratio(-3, 2)), 1e-14, 1.4999999999999813e-14),
        (&one - Expr::call(Function::GammaP, vec![2.into(), x.clone()]), 60.0, 5.341471565244877e-25),
        (Expr::ratio(1, 2) - x.apply(Function::Atan) / Expr::pi(), 1e18, 3.183098861837907e-19),
        (x.apply(Function::Phi).log(), -50.0, -1254.8313611394199),
    ];
    for (e, at, expected) in cases {
        let value = Point::default().value_with(&e, &z, at);
        assert!((value / expected - 1.0).abs() < 1e-12, "{e:?} at {at} is {value:e}");
    }
}

#[test]
fn a_difference_of_distribution_functions_has_the_sign_of_its_arguments() {
    let generator = Generator::new(0);
    let ([a, _, m, ..], context) = (generator.scalars.each_ref().map(Symbol::expr), generator.context());
    for function in [Function::Phi, Function::Atan] {
        let between = |from: Expr, to: Expr| context.sign(&(to.apply(function) - from.apply(function)));
        assert_eq!(between(m.clone(), &m + &a), Sign::POSITIVE);
        assert_eq!(between(&a - &m, -&m - 1), Sign::NEGATIVE);
        assert_eq!(between(m.clone(), a.clone()), Sign::UNKNOWN);
    }
}

#[test]
fn long_fractions_are_compared_and_hashed_on_a_small_stack() {
    let fraction = |more: i64| (Expr::int(9).pow(30_000) + more) / (Expr::int(7).pow(33_000) + 2);
    assert_eq!(fraction(1).below(fraction(2)).truth(), Some(true));
}

#[test]
fn an_interval_between_roots_is_empty_where_they_are_not_real() {
    let generator = Generator::new(0);
    let (m, c) = (&generator.scalars[2], Symbol::new("c", Role::Constant));
    let context = generator.context().declaring(&c, Domain::default());
    let interval = context.solve_condition(&(m.expr() - 1).pow(2).below(&c), m).unwrap();
    let length = |at| Point::default().value_with(&(interval.to() - interval.from()), &c, at);
    assert_eq!([length(4.0), length(-4.0)], [4.0, 0.0]);
}

#[test]
fn an_integral_is_cut_where_a_curved_condition_flips() {
    let u = Symbol::dummy("u");
    let x = u.expr();
    let normal = (-(&x + Expr::ratio(8, 5)).pow(2) / 2).exp() / (Expr::pi() * 2).sqrt();
    let cdf = |at: Expr| (at + Expr::ratio(8, 5)).apply(Function::Phi);
    let cases = [
        (x.recip().above(-2), cdf(Expr::ratio(-1, 2)) + 1 - cdf(0.into())),
        ((x.abs() - 1).abs().below(Expr::ratio(1, 100)), {
            let near = |at: i64| cdf(Expr::ratio(1, 100) + at) - cdf(Expr::ratio(-1, 100) + at);
            near(1) + near(-1)
        }),
    ];
    for (event, expected) in cases {
        let integral = Expr::integral(&(&normal * event.indicator()), &u, &-Expr::infinity(), &Expr::infinity());
        let (value, expected) = (Point::default().value(&integral), Point::default().value(&expected));
        assert!(is_close(value, expected, 1e-8), "{event:?} has the probability {expected}, not {value}");
    }
}

#[test]
fn a_quadratic_with_a_double_root_is_zero_only_there() {
    let generator = Generator::new(0);
    let ([a, _, m, ..], context) = (generator.scalars.each_ref().map(Symbol::expr), generator.context());
    let square = context.expand(&((&m - a.log()) * Expr::int(2).sqrt() - 1).pow(2));
    assert_eq!(context.sign(&square), Sign::NONNEGATIVE);
}
