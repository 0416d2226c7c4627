//! Closed forms for random integrands, and every line of their working, held against quadrature.

use loglik::algebra::{Budget, Context, Facts};
use loglik::derivation::Status;
use loglik::expr::{Bound, Domain, Expr, Function, Role, Symbol};
use loglik::probability::integration::{total, unevaluated};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const TRIALS: usize = 160;

/// A kernel, its range, and a function to average under it, with random powers.
fn integrand(random: &mut Xoshiro256PlusPlus, x: &Expr, [a, b]: [&Expr; 2]) -> (Expr, Domain) {
    let mut whole = |from: i64, to: i64| random.random_range(from..=to);
    let power = Expr::ratio(whole(1, 4), whole(1, 2));
    let (rest, unit) = (Expr::one() - x, Domain::interval(Bound::open(0), Bound::open(1)));
    let (kernel, domain) = match whole(0, 8) {
        0 => (x.pow(a - 1) * (-b * x.pow(&power)).exp(), Domain::positive()),
        1 => (x.pow(-a - 4) * (-b / x).exp(), Domain::positive()),
        2 => (x.pow(a - 1) * rest.pow(b - 1), unit),
        3 => (x.pow(&power - 1) * (Expr::one() - x.pow(&power)).pow(b), unit),
        4 => (x.pow(a) / (b + x).pow(a + whole(5, 7)), Domain::positive()),
        5 => ((-(x - a).pow(2) / b).exp(), Domain::default()),
        6 => ((-(x - a).abs() * (b + 1)).exp(), Domain::default()),
        7 => (a.pow(x) / x.apply(Function::Factorial), Domain::whole_numbers(whole(0, 2), Expr::infinity())),
        _ => ((a / (a + b)).pow(x) * (x + whole(1, 2)), Domain::whole_numbers(whole(0, 2), Expr::infinity())),
    };
    let has_logs = domain.from().is_zero() && !domain.is_discrete();
    let weight = match whole(0, 3) {
        0 if has_logs => x.log().pow(whole(1, 2)),
        1 => x.above(Expr::ratio(whole(1, 3), 4)).indicator(),
        _ => (x + whole(-2, 2)).pow(whole(1, 3)),
    };
    (kernel * weight, domain)
}

#[test]
fn closed_forms_agree_with_quadrature() {
    let [a, b] = ["a", "b"].map(|name| Symbol::new(name, Role::Parameter));
    let (mut facts, x, budget) = (Facts::default(), Symbol::dummy("x"), Budget::default());
    facts.declare(&a, Domain::positive());
    facts.declare(&b, Domain::positive());
    let context = Context::new(facts, &budget);
    let (mut random, mut closed) = (Xoshiro256PlusPlus::seed_from_u64(4), 0);
    for _ in 0..TRIALS {
        budget.refill();
        let (body, domain) = integrand(&mut random, &x.expr(), [&a.expr(), &b.expr()]);
        let Some(mut found) = total(&context, &body, &x, &domain) else { continue };
        // A point of the test's own, since the product has already tried the context's.
        let mut point = loglik::numeric::evaluate::Point::default();
        [&a, &b].into_iter().for_each(|symbol| point.set(symbol, random.random_range(0.6..4.0)));
        let numeric = unevaluated(&body, &x, &domain);
        assert_eq!(point.agree(&found.value, &numeric), Some(true), "{body:?} gave {:?}", found.value);
        for step in &mut found.steps {
            step.status = Status::Pending;
            assert!(step.check(std::slice::from_ref(&point)).is_ok(), "a line is false in {step:?}");
        }
        closed += 1;
    }
    assert!(closed * 10 >= TRIALS * 9, "only {closed} of {TRIALS} were found");
}
