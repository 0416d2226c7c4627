//! The sign of a sum that does not factor: by removing a radical, or the latest symbol.

use super::{Sign, best_of};
use crate::algebra::{Context, Side};
use crate::expr::{Aggregate, Bound, Expr, Function, Head, Symbol};
use crate::numeric::evaluate::Point;

impl Context {
    pub(super) fn sign_of_irreducible(&self, e: &Expr, seen: Option<Sign>) -> Sign {
        let latest =
            e.symbols().into_iter().filter(|symbol| e.has(symbol)).max_by_key(|symbol| self.facts().rank(symbol));
        let methods: [&dyn Fn() -> Option<Sign>; 6] = [
            &|| self.sign_of_constant(e),
            &|| self.sign_with_polygamma(e),
            &|| self.sign_of_difference(e),
            &|| self.sign_with_radical(e),
            &|| self.sign_over_sample(e),
            &|| Some(self.sign_over_symbol(e, latest.as_ref()?, seen)),
        ];
        best_of(Sign::UNKNOWN, seen, &methods)
    }

    /// A number that is far from 0 beside its rounding error.
    fn sign_of_constant(&self, e: &Expr) -> Option<Sign> {
        let point = Point::default();
        let value = Some(e).filter(|e| !e.has_symbol()).map(|e| point.value(e))?;
        (value.abs() > 1e-9 * point.magnitude(e)).then(|| Sign::of(value.signum() as i64))
    }

    /// For z > 0, ψ(z) < log z and ψ′(z) > 1/z.
    fn sign_with_polygamma(&self, e: &Expr) -> Option<Sign> {
        let [call] = &e.find_all(&|part| part.as_call(Function::Polygamma).is_some())[..] else { return None };
        let z = Some(&call.args()[1]).filter(|z| self.sign(z).is_positive())?;
        let (bound, excess) = match call.args()[0].as_i64()? {
            0 => (z.log(), Sign::NEGATIVE),
            1 => (z.recip(), Sign::POSITIVE),
            _ => return None,
        };
        let [constant, slope] = &self.coefficients(e, call)?[..] else { return None };
        Some(self.sign(&(constant + slope * bound)).plus(self.sign(slope).times(excess)))
    }

    /// F(a) − F(b) has the sign of a − b, for a distribution function F.
    fn sign_of_difference(&self, e: &Expr) -> Option<Sign> {
        use Function::{Atan, BetaI, GammaP, Phi};
        let calls = e.find_all(&|part| matches!(part.head(), Head::Call(Phi | Atan | GammaP | BetaI)));
        let [first, second] = &calls[..] else { return None };
        let ((a, shapes), (b, other_shapes)) = (first.args().split_last()?, second.args().split_last()?);
        (first.head() == second.head() && shapes == other_shapes).then_some(())?;
        let [rest, weight] = &self.coefficients(e, first)?[..] else { return None };
        let [rest, other_weight] = &self.coefficients(rest, second)?[..] else { return None };
        let (b, rest) = match first.head() {
            _ if self.is_zero(&(weight + other_weight)) => (b.clone(), rest.clone()),
            // Φ(b) is 1 − Φ(−b).
            Head::Call(Phi) if self.are_equal(weight, other_weight) => (-b, rest + weight),
            Head::Call(Atan) if self.are_equal(weight, other_weight) => (-b, rest.clone()),
            _ => return None,
        };
        Some(self.sign(weight).times(self.sign(&(a - b))).plus(self.sign(&rest)))
    }

    /// a + b√d has the sign of whichever of a² and b²d is the larger; likewise for a + b|u|.
    fn sign_with_radical(&self, e: &Expr) -> Option<Sign> {
        let is_radical = |factor: &&Expr| {
            factor.exponent() == Expr::ratio(1, 2) && factor.base().as_symbol().is_none()
                || factor.as_call(Function::Abs).is_some()
        };
        let radical = e.terms().iter().flat_map(Expr::factors).filter(is_radical).max_by_key(|factor| factor.size())?;
        let (with, plain) = e.split_terms(|term| term.factors().contains(radical));
        let multiple = with.distribute(&radical.recip());
        let excess = self.sign(&(multiple.pow(2) * radical.pow(2) - plain.pow(2)));
        let [by_radical, by_plain] = [self.sign(&(multiple * radical)), self.sign(&plain)];
        let if_dominant = |own: Sign, margin: Sign| match margin {
            _ if !margin.is_nonnegative() || !own.is_one_sided() => Sign::UNKNOWN,
            Sign::POSITIVE => own.and(Sign::NONZERO),
            _ => own.or(Sign::ZERO),
        };
        Some(if_dominant(by_radical, excess).and(if_dominant(by_plain, excess.negated())))
    }

    fn sign_over_symbol(&self, e: &Expr, symbol: &Symbol, seen: Option<Sign>) -> Sign {
        let mut domain = self.facts().domain(symbol);
        // A row lies between its own column's extremes.
        for extreme in
            e.find_all(&|part| part.as_aggregate().is_some_and(|(_, _, body)| body.as_symbol() == Some(symbol)))
        {
            match extreme.as_aggregate().map(|(aggregate, ..)| aggregate) {
                Some(Aggregate::Min) => domain.lower = Bound::closed(extreme),
                Some(Aggregate::Max) => domain.upper = Bound::closed(extreme),
                _ => {}
            }
        }
        let by_members = || {
            let members = domain.members().filter(|members| members.len() <= 8 || e.any(&Expr::is_condition))?;
            members.iter().map(|member| self.sign(&e.substitute(symbol, member))).reduce(Sign::or)
        };
        let by_coefficients =
            || self.sign_between(&self.coefficients(e, &symbol.expr())?, &domain.lower, &domain.upper);
        let by_slope = || {
            // The symbol cannot run to its own ends past data whose range it sets.
            let is_bounded_by_it =
                |other: &Symbol| other.is_data() && self.facts().domain(other).ends().any(|end| end.value.has(symbol));
            let is_tied = |condition: &Expr| condition.has(symbol) && condition.has_data() && e.has_aggregate();
            (!e.symbols().iter().any(is_bounded_by_it) && !self.facts().conditions().iter().any(is_tied))
                .then_some(())?;
            // Each sum or special function of the symbol brings a new one into the slope, which is then no easier.
            let breeds = |part: &Expr| {
                matches!(part.head(), Head::Over(..) | Head::Call(Function::Zeta | Function::BesselI))
                    && part.has(symbol)
            };
            (e.find_all(&breeds).len() < 3).then_some(())?;
            let slope = Some(self.slope_sign(e, symbol)).filter(|slope| slope.is_one_sided())?;
            let from_end = |end: &Option<Bound>, to: Expr, side: Side, growth: Sign| {
                let limit = self.limit(e, symbol, &to, side).filter(|limit| !limit.is_infinite());
                let is_reached = end.as_ref().is_some_and(|bound| bound.closed);
                limit.map_or(Sign::UNKNOWN, |limit| {
                    self.sign(&limit).plus(if is_reached { growth.or(Sign::ZERO) } else { growth })
                })
            };
            let from_below = from_end(&domain.lower, domain.from(), Side::Above, slope);
            Some(if from_below.is_exact() {
                from_below
            } else {
                from_below.and(from_end(&domain.upper, domain.to(), Side::Below, slope.negated()))
            })
        };
        best_of(Sign::UNKNOWN, seen, &[&by_members, &by_coefficients, &by_slope])
    }

    /// The sign of a polynomial between two ends, from its coefficients once the range is mapped onto t > 0.
    pub(super) fn sign_between(
        &self,
        coefficients: &[Expr],
        lower: &Option<Bound>,
        upper: &Option<Bound>,
    ) -> Option<Sign> {
        let t = Symbol::dummy("#t").expr();
        let degree = coefficients.len() as i64 - 1;
        let mapped = |above: Expr, below: Expr, ends_reached: [bool; 2]| {
            let terms = (0..)
                .zip(coefficients)
                .map(|(power, coefficient)| coefficient * above.pow(power) * below.pow(degree - power));
            let mut shifted = self.coefficients(&terms.sum(), &t)?;
            shifted.resize(coefficients.len(), Expr::zero());
            let inside = shifted
                .iter()
                .try_fold(Sign::ZERO, |sum, next| Some(sum.plus(self.sign(next))).filter(|sum| sum.is_one_sided()))?;
            let ends =
                [shifted.first()?, shifted.last()?].into_iter().zip(ends_reached).filter(|(_, reached)| *reached);
            Some(ends.fold(inside, |all, (end, _)| all.or(self.sign(end))))
        };
        let from_lower =
            || lower.as_ref().and_then(|lower| mapped(&lower.value + &t, Expr::one(), [lower.closed, false]));
        let from_upper =
            || upper.as_ref().and_then(|upper| mapped(&upper.value - &t, Expr::one(), [upper.closed, false]));
        let between = || {
            lower.as_ref().zip(upper.as_ref()).and_then(|(lower, upper)| {
                mapped(&lower.value + &upper.value * &t, &t + 1, [lower.closed, upper.closed])
            })
        };
        let by_discriminant = || {
            let [c, b, a] = coefficients else { return None };
            let (leading, gap) = (self.sign(a), self.sign(&(a * c * 4 - b.pow(2))));
            (leading.is_exact() && !leading.is_zero() && gap.is_nonnegative())
                .then(|| leading.times(gap.or(Sign::POSITIVE)))
        };
        Some(best_of(Sign::UNKNOWN, None, &[&between, &from_lower, &from_upper, &by_discriminant]))
    }
}
