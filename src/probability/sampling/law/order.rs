//! The law of an order statistic.

use super::Law;
use crate::algebra::Context;
use crate::expr::{Expr, Function};

/// Up to this size a binomial tail is written out.
const MOST_WRITTEN_OUT: i64 = 9;

impl Law {
    /// The law of the value of this rank among `size` draws from this one, whose distribution function is given.
    pub fn of_rank(&self, context: &Context, cdf: &Expr, size: &Expr, rank: &Expr) -> Option<Self> {
        let context = context.declaring(&self.variable, self.domain.clone());
        let t = self.variable.expr();
        let (below, above) = (context.factor(cdf), context.factor(&(Expr::one() - cdf)));
        let own_cdf = at_least_rank(&below, &above, size, rank);
        let at = |value: &Expr| {
            let below = context.simplify(&cdf.substitute(&self.variable, value));
            at_least_rank(&below, &context.simplify(&(Expr::one() - &below)), size, rank)
        };
        let density = if let Some(mut members) = self.domain.members() {
            members.iter().all(|member| member.as_number().is_some()).then_some(())?;
            members.sort_by(|a, b| a.as_number().cmp(&b.as_number()));
            let inner = members.split_last()?.1.iter().map(at);
            let totals: Vec<Expr> = [Expr::zero()].into_iter().chain(inner).chain([Expr::one()]).collect();
            let masses = totals.windows(2).map(|pair| context.simplify(&(&pair[1] - &pair[0])));
            Expr::cases(masses.zip(members.iter().map(|member| t.equals(member))))
        } else if self.domain.whole {
            let difference = context.simplify(&(&own_cdf - own_cdf.substitute(&self.variable, &(&t - 1))));
            // A formula for the distribution function need not be 0 just below the support.
            let starts_at_zero = |first: &Expr| {
                let before = cdf.substitute(&self.variable, &(first - 1));
                context.points().first().is_some_and(|point| point.agree(&before, &Expr::zero()) == Some(true))
            };
            match self.domain.lower.as_ref().map(|end| &end.value).filter(|first| !starts_at_zero(first)) {
                Some(first) => Expr::cases([(at(first), t.equals(first)), (difference, Expr::boolean(true))]),
                None => difference,
            }
        } else {
            let (beyond, factorial) = (size - rank, |e: &Expr| e.apply(Function::Factorial));
            let ways = match beyond.is_zero() || rank.is_one() {
                true => size.clone(),
                false => factorial(size) / (factorial(&(rank - 1)) * factorial(&beyond)),
            };
            context.simplify(&(ways * below.pow(rank - 1) * above.pow(beyond) * &self.density))
        };
        Some(Self { known_cdf: Some(own_cdf), ..Self::new(&context, &self.variable, self.domain.clone(), density) })
    }
}

/// The probability that at least `rank` of the draws fall below a point, from each one's chances to fall on either side.
fn at_least_rank(below: &Expr, above: &Expr, size: &Expr, rank: &Expr) -> Expr {
    let term = |count: i64| {
        Expr::call(Function::Binom, vec![size.clone(), count.into()]) * below.pow(count) * above.pow(size - count)
    };
    match (rank.as_i64(), size.as_i64()) {
        _ if below.is_zero() || above.is_zero() => below.clone(),
        _ if rank == size => below.pow(size),
        (Some(1), _) => Expr::one() - above.pow(size),
        (Some(rank), Some(size @ ..=MOST_WRITTEN_OUT)) => (rank..=size).map(term).sum(),
        _ => Expr::call(Function::BetaI, vec![rank.clone(), size - rank + 1, below.clone()]),
    }
}
