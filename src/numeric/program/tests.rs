use super::{Program, Rows, kernels};
use crate::expr::{Expr, Function, Role, Symbol};
use crate::numeric::evaluate::Point;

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
        ];
        assert!(pairs.iter().all(|(found, true_value)| (found - true_value).abs() <= 1e-15 * true_value.abs()), "{x}");
    }
}

#[test]
fn rows_agree_with_the_tree_walker() {
    let (parameter, variable) = symbols();
    let (a, x, t) = (parameter.expr(), variable.expr(), Symbol::dummy("t"));
    let outputs = [
        (&x / &a).pow(&a) - (x.pow(2) + 1).log() / x.pow(Expr::ratio(3, 2)),
        (Expr::one() - (-&a * &x).exp()).log() + (&x * 90).exp().recip(),
        ((&x + &a).gamma() * a.pow(&x) / x.apply(Function::Factorial)).log(),
        Expr::cases([(x.abs(), Expr::or([x.below(&a), x.above(9)])), (a.clone(), Expr::boolean(true))]),
        Expr::integral(&(t.expr() * &a).apply(Function::Cos), &t, &Expr::zero(), &(&x / 20)),
    ];
    let columns = [(1..300).map(|row| f64::from(row) / 30.0).collect::<Vec<_>>()];
    let mut point = Point::default();
    point.set(&parameter, 1.7);
    for output in outputs {
        let program = Program::compile(std::slice::from_ref(&output), &[parameter.clone()], &[variable.clone()]);
        for (found, &x) in program.column(&[1.7], Rows { columns: &columns, weights: None }).iter().zip(&columns[0]) {
            let expected = point.value_with(&output, &variable, x);
            assert!((found - expected).abs() < 1e-12 * (1.0 + expected.abs()), "{output:?} at {x}: {found}");
        }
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
