use super::{Program, Rows, kernels};
use crate::expr::{Expr, Function, Role, Symbol};
use crate::numeric::evaluate::Point;
use std::slice::from_ref;

fn symbols() -> (Symbol, Symbol) {
    (Symbol::new("a", Role::Parameter), Symbol::new("x", Role::Observed { block: 0 }))
}

#[test]
fn kernels_are_within_a_few_units_in_the_last_place() {
    for step in -69_000..69_000 {
        let (x, small) = (f64::from(step) * 0.010_13, f64::from(step) * 1.3e-5);
        let pairs = [
            (kernels::exp(x), x.exp()),
            (kernels::exp_minus_one(small), small.exp_m1()),
            (kernels::log(x.exp()), x.exp().ln()),
            (kernels::log_one_plus(small), small.ln_1p()),
            (kernels::scaled_erfc(x.abs() / 32.0), xsf::erfcx(x.abs() / 32.0)),
        ];
        assert!(pairs.iter().all(|(found, true_value)| (found - true_value).abs() <= 2e-15 * true_value.abs()), "{x}");
    }
}

#[test]
fn values_and_derivatives_agree_with_the_tree_walker() {
    let (parameter, variable) = symbols();
    let (a, x, t) = (parameter.expr(), variable.expr(), Symbol::dummy("t"));
    let outputs = [
        (&x / &a).pow(&a) - (x.pow(2) + 1).log() / x.pow(Expr::ratio(3, 2)),
        (Expr::one() - (-&a * &x).exp()).log() + (&x * 90).exp().recip(),
        ((&x + &a).gamma() * a.pow(&x) / x.apply(Function::Factorial)).log(),
        Expr::cases([(x.abs(), Expr::or([x.below(&a), x.above(9)])), (a.clone(), Expr::boolean(true))]),
        ((&a * (&x - 3)).exp() + 1).log()
            + (Expr::one() - (&x / 11).pow(&a)).log()
            + (&a * &x).apply(Function::Cosh).log(),
        (&a - &x).apply(Function::Phi).log() + (&x / &a).apply(Function::Erfc).log() + (&a + &x).sqrt(),
        Expr::call(Function::BesselI, vec![Expr::zero(), &a * &x]).log()
            + Expr::call(Function::Max, vec![a.pow(2), x.clone()]),
        Expr::call(Function::Binom, vec![&a * 20, x.clone()]).log()
            + Expr::call(Function::GammaQ, vec![a.clone(), &a * &x / 2]),
        (x.pow(&a) * (-&x).exp() / a.gamma() + &a * (-&a * &x).exp() + &x / 99).log(),
        Expr::integral(&(t.expr() * &a).apply(Function::Cos), &t, &Expr::zero(), &(&x / 20)),
    ];
    let columns = [(1..300).map(|row| f64::from(row) / 30.0).collect::<Vec<_>>()];
    let mut point = Point::default();
    point.set(&parameter, 1.7);
    for output in outputs {
        let direction = [vec![(parameter.clone(), Expr::one())]];
        let program =
            Program::with_derivatives(from_ref(&output), &direction, from_ref(&parameter), from_ref(&variable));
        let first = output.derivative(&parameter);
        let sums = program.sums(&[1.7], Rows { columns: &columns, weights: None });
        for (found, formula) in sums.iter().zip([&output, &first, &first.derivative(&parameter)]) {
            let expected: f64 = columns[0].iter().map(|&x| point.value_with(formula, &variable, x)).sum();
            assert!((found - expected).abs() < 1e-10 * (1.0 + expected.abs()), "{formula:?}: {found}, not {expected}");
        }
    }
}

#[test]
fn a_gradient_taken_backwards_agrees_with_the_formulas() {
    let parameters = ["a", "b", "c", "d"].map(|name| Symbol::new(name, Role::Parameter));
    let ([a, b, c, d], variable) = (parameters.each_ref().map(Symbol::expr), symbols().1);
    let (x, values) = (variable.expr(), [0.3, 1.2, 0.7, 2.1]);
    let z = (&x - &a * &b) / &c;
    let output = (&a * (-z.pow(2)).exp() + &b * (-&d * &x).exp()).log()
        + Expr::cases([((&x - 1).log() * &c, x.above(1)), (d.sqrt(), Expr::boolean(true))])
        + ((&z + &d).apply(Function::Phi) - z.apply(Function::Phi)).log()
        + (z.apply(Function::Tanh) + z.apply(Function::Erf) * &b + z.apply(Function::Atan) + 5).recip();
    let directions = parameters.clone().map(|parameter| vec![(parameter, Expr::one())]);
    let program = Program::with_derivatives(from_ref(&output), &directions, &parameters, from_ref(&variable));
    let gradient = parameters.each_ref().map(|by| output.derivative(by));
    let triangle = (0..4).flat_map(|row| parameters[..=row].iter().map(move |by| (row, by)));
    let formulas = gradient.iter().cloned().chain(triangle.map(|(row, by)| gradient[row].derivative(by)));
    let (columns, mut point) = ([vec![-1.0, 0.2, 0.9, 1.5, 2.5]], Point::default());
    parameters.iter().zip(values).for_each(|(parameter, value)| point.set(parameter, value));
    for (found, formula) in program.sums(&values, Rows { columns: &columns, weights: None })[1..].iter().zip(formulas) {
        let expected: f64 = columns[0].iter().map(|&x| point.value_with(&formula, &variable, x)).sum();
        assert!((found - expected).abs() < 1e-9 * (1.0 + expected.abs()), "{found}, not {expected}");
    }
}

#[test]
fn sums_do_not_depend_on_the_number_of_threads() {
    let (a, x) = symbols();
    let program = Program::compile(&[(x.expr() + &a).log()], &[a], &[x]);
    let columns = [(0..200_001).map(f64::from).collect::<Vec<_>>()];
    let sums = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| program.sums(&[1.0], Rows { columns: &columns, weights: None })[0])
    });
    assert_eq!(sums, [sums[0]; 3]);
    assert!((sums[0] / crate::numeric::special::ln_gamma(200_002.0) - 1.0).abs() < 1e-15);
}
