//! A smooth increasing map from the whole line onto an interval.

/// Near a finite end the position is the log of the distance to it; towards an infinite one, the log of the size.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    from: f64,
    to: f64,
}

impl Stretch {
    pub fn new(from: f64, to: f64) -> Stretch {
        Stretch { from, to }
    }

    pub fn contains(&self, x: f64) -> bool {
        self.from < x && x < self.to
    }

    pub fn point(&self, u: f64) -> f64 {
        match (self.from.is_finite(), self.to.is_finite()) {
            (true, true) if u < 0.0 => self.from + (self.to - self.from) / (1.0 + (-u).exp()),
            (true, true) => self.to - (self.to - self.from) / (1.0 + u.exp()),
            (true, false) => self.from + u.exp(),
            (false, true) => self.to - (-u).exp(),
            (false, false) => u.sinh(),
        }
    }

    /// The inverse of `point`.
    pub fn position(&self, x: f64) -> f64 {
        match (self.from.is_finite(), self.to.is_finite()) {
            (true, true) => ((x - self.from) / (self.to - x)).ln(),
            (true, false) => (x - self.from).ln(),
            (false, true) => -(self.to - x).ln(),
            (false, false) => x.asinh(),
        }
    }

    /// The derivative of `point` where its value is `x`.
    pub fn slope_at(&self, x: f64) -> f64 {
        match (self.from.is_finite(), self.to.is_finite()) {
            (true, true) => (x - self.from) * ((self.to - x) / (self.to - self.from)),
            (true, false) => x - self.from,
            (false, true) => self.to - x,
            (false, false) => x.hypot(1.0),
        }
    }

    /// How far towards the lower (0) or upper (1) end a point's distance from that end still has several digits.
    pub(super) fn reach(&self, side: usize) -> f64 {
        let (end, length) = ([self.from, self.to][side], self.to - self.from);
        let unit = if length.is_finite() { length } else { 1.0 };
        if end.is_finite() { (unit / (1e-11 * end.abs())).ln().max(4.0) } else { f64::INFINITY }
    }
}
