//! Special functions to any precision: by convergent series, or by Euler–Maclaurin after a shift to large arguments.

use super::{Precision, Real, to_f64};
use crate::numeric::special::lambert_w;

const MOST_TERMS: i64 = 4000;

impl Precision<'_> {
    /// Σ tₖ, from t₀ and the ratio tₖ/tₖ₋₁.
    fn series(&self, first: Real, ratio: impl Fn(Real) -> Real) -> Option<Real> {
        let (mut term, mut total) = (first.clone(), first);
        for index in 1..MOST_TERMS {
            self.budget.spend(2)?;
            term *= ratio(self.int(index));
            total += &term;
            if self.is_negligible(&term, &total) {
                return Some(total);
            }
        }
        None
    }

    /// B₂ₖ/(2k)! for k = 1, 2, ..., from the tangent numbers, whose recurrence has no cancellation.
    fn bernoulli_over_factorial(&self) -> &[Real] {
        self.bernoulli.get_or_init(|| {
            let count = self.bits as i64 / 6;
            let mut tangent = vec![self.int(1)];
            (1..count).for_each(|k| tangent.push(&tangent[k as usize - 1] * self.int(k)));
            for k in 1..count {
                for j in k..count {
                    tangent[j as usize] =
                        &tangent[j as usize - 1] * self.int(j - k) + &tangent[j as usize] * self.int(j - k + 2);
                }
            }
            let mut factorial = self.int(1);
            let scaled = |(k, tangent): (i64, Real)| {
                factorial *= self.int((2 * k - 1) * 2 * k);
                let four = self.int(1) << (2 * k) as isize;
                tangent * self.int(if k % 2 == 1 { 2 * k } else { -2 * k })
                    / (&four * (&four - self.int(1)) * &factorial)
            };
            (1..).zip(tangent).map(scaled).collect()
        })
    }

    /// z, z + 1, ... up to where the asymptotic series are accurate, and that value apart.
    fn shifted(&self, z: &Real) -> Option<(Vec<Real>, Real)> {
        let steps = (self.bits as f64 / 2.0 - to_f64(self.moderate(z)?)).max(0.0) as i64;
        self.budget.spend(2 * steps as usize + self.bits)?;
        let is_pole = self.whole(z).is_some_and(|whole| whole <= 0);
        (!is_pole && steps < MOST_TERMS)
            .then(|| ((0..steps).map(|step| z + self.int(step)).collect(), z + self.int(steps)))
    }

    /// Σ B₂ₖ/(2k)! · cₖ/z^(2k − 1), where c₁ is `first` and each cₖ₊₁/cₖ is (s + 2k − 1)(s + 2k).
    fn tail(&self, first: Real, s: &Real, z: &Real) -> Real {
        let (mut factor, mut total, square) = (first / z, self.int(0), z * z);
        for (k, bernoulli) in (1..).zip(self.bernoulli_over_factorial()) {
            total += &factor * bernoulli;
            factor = factor * (s + self.int(2 * k - 1)) * (s + self.int(2 * k)) / &square;
        }
        total
    }

    pub(super) fn gamma(&self, z: &Real) -> Option<Real> {
        if let Some(whole @ 1..=200) = self.whole(z) {
            return Some((1..whole).fold(self.int(1), |all, factor| all * self.int(factor)));
        }
        let (passed, far) = self.shifted(z)?;
        let stirling = (&far - (self.int(1) >> 1)) * self.ln(&far)? - &far;
        let large = self.exp(&(stirling + self.tail(self.int(1), &self.int(0), &far)))?;
        Some(large * (self.pi() << 1).sqrt() / passed.iter().fold(self.int(1), |all, factor| all * factor))
    }

    pub(super) fn binomial(&self, top: &Real, bottom: &Real) -> Option<Real> {
        let one = self.int(1);
        match self.whole(bottom) {
            Some(..0) => Some(self.int(0)),
            Some(count @ ..MOST_TERMS) => {
                Some((0..count).fold(one, |all, k| all * (top - self.int(k)) / self.int(k + 1)))
            }
            _ => {
                Some(self.gamma(&(top + &one))? / (self.gamma(&(bottom + &one))? * self.gamma(&(top - bottom + one))?))
            }
        }
    }

    pub(super) fn polygamma(&self, order: i64, z: &Real) -> Option<Real> {
        let one = self.int(1);
        if order != 0 {
            let s = self.int(order + 1);
            let size = self.gamma(&s)? * self.hurwitz_zeta(&s, z)?;
            return Some(if order % 2 == 1 { size } else { -size });
        }
        let (passed, far) = self.shifted(z)?;
        let large = self.ln(&far)? - ((&one / &far) >> 1) - self.tail(one.clone(), &one, &far) / &far;
        Some(passed.iter().fold(large, |value, z| value - &one / z))
    }

    /// Σ (z + k)^(−s)
    pub(super) fn hurwitz_zeta(&self, s: &Real, z: &Real) -> Option<Real> {
        let (one, (passed, far)) = (self.int(1), self.shifted(z)?);
        if *s <= one || to_f64(s) > 20.0 {
            return None;
        }
        let large = self.power(&far, &-s)? * (&far / (s - &one) + (one >> 1) + self.tail(s.clone(), s, &far));
        passed.iter().try_fold(large, |total, z| Some(total + self.power(z, &-s)?))
    }

    pub(super) fn erf(&self, z: &Real) -> Option<Real> {
        let size = self.gamma_p(&(self.int(1) >> 1), &(z * z))?;
        Some(if *z < Real::ZERO { -size } else { size })
    }

    pub(super) fn gamma_p(&self, a: &Real, z: &Real) -> Option<Real> {
        if *a <= Real::ZERO || *z < Real::ZERO {
            return None;
        }
        let first = self.power(z, a)? * self.exp(&-z)? / self.gamma(&(a + self.int(1)))?;
        self.series(first, |k| z / (a + k))
    }

    pub(super) fn beta_i(&self, a: &Real, b: &Real, z: &Real) -> Option<Real> {
        let one = self.int(1);
        if *a <= Real::ZERO || *b <= Real::ZERO || *z < Real::ZERO || *z > one {
            return None;
        }
        if to_f64(z) > 0.6 {
            return Some(&one - self.beta_i(b, a, &(&one - z))?);
        }
        let front = self.power(z, a)? * self.power(&(&one - z), b)? * self.gamma(&(a + b))?;
        self.series(front / (self.gamma(&(a + &one))? * self.gamma(b)?), |k| z * (a + b + &k - &one) / (a + k))
    }

    pub(super) fn bessel_i(&self, order: &Real, z: &Real) -> Option<Real> {
        let half = z.clone() >> 1;
        let first = self.power(&half, order)? / self.gamma(&(order + self.int(1)))?;
        self.series(first, |k| &half * &half / ((order + &k) * k))
    }

    /// Newton's method doubles the digits of the ordinary value at each step.
    pub(super) fn lambert_w(&self, z: &Real, branch: &Real) -> Option<Real> {
        let start = Some(lambert_w(to_f64(z), to_f64(branch) as i32)).filter(|w| (w + 1.0).abs() > 1e-4)?;
        (0..6).try_fold(self.float(start)?, |w, _| Some(&w - (&w - z * self.exp(&-&w)?) / (&w + self.int(1))))
    }
}
