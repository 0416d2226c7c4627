//! A plain double-exponential rule, apart from the product's own. Its nodes also serve to take means and to draw.

use std::f64::consts::FRAC_PI_2;

const REACH: f64 = 5.5;
const FINEST_STEP: f64 = 1.0 / 256.0;
/// A series is added up for this many terms, and its tail is taken as an integral.
const TERMS: f64 = 150.0;

/// A value of x, with its distances from the ends, which rounding would lose.
#[derive(Clone, Copy)]
pub struct Place {
    pub x: f64,
    pub above: f64,
    pub below: f64,
}

/// Where x lies. The whole line is cut at `centre`, where a density may have a kink.
#[derive(Clone, Copy)]
pub struct Support {
    pub from: f64,
    pub to: f64,
    pub centre: f64,
    pub is_discrete: bool,
}

/// Places with probabilities that add up to 1, and the log of what they were divided by.
pub struct Rule {
    pub nodes: Vec<(Place, f64)>,
    pub log_total: f64,
}

pub enum Trouble {
    /// The function is negative, undefined, or still growing at an end.
    Invalid,
    Unsure,
}

impl Support {
    pub fn place(&self, x: f64) -> Place {
        Place { x, above: x - self.from, below: self.to - x }
    }

    pub fn contains(&self, x: f64) -> bool {
        if self.is_discrete { self.from <= x && x <= self.to } else { self.from < x && x < self.to }
    }

    /// The places at position `t` of the rule, each with the log of dx/dt.
    fn places(&self, t: f64) -> impl Iterator<Item = (Place, f64)> {
        let (u, log_slope) = (FRAC_PI_2 * t.sinh(), (FRAC_PI_2 * t.cosh()).ln());
        let (distance, outwards) = (u.exp(), u + log_slope);
        let pair = if self.is_discrete {
            [Some((self.place(self.from + TERMS - 0.5 + distance), outwards)), None]
        } else if self.from.is_infinite() {
            [-distance, distance].map(|offset| Some((self.place(self.centre + offset), outwards)))
        } else if self.to.is_infinite() {
            [Some((Place { above: distance, ..self.place(self.from + distance) }, outwards)), None]
        } else {
            let width = self.to - self.from;
            let (above, below) = (width / (1.0 + (-u).exp()), width / (1.0 + distance));
            let x = if u < 0.0 { self.from + above } else { self.to - below };
            [Some((Place { x, above, below }, (above * below / width).ln() + log_slope)), None]
        };
        pair.into_iter().flatten()
    }

    /// The rule for the function with this log.
    pub fn rule(&self, log: &mut dyn FnMut(Place) -> f64) -> Result<Rule, Trouble> {
        if self.from.partial_cmp(&self.to).is_none_or(|order| order.is_gt() || order.is_eq() && !self.is_discrete) {
            return Err(Trouble::Invalid);
        }
        let count = if self.is_discrete { (self.to - self.from + 1.0).min(TERMS) as usize } else { 0 };
        let places = (0..count).map(|index| self.place(self.from + index as f64));
        let terms: Vec<(Place, f64)> = places.map(|place| (place, log(place))).collect();
        if terms.iter().any(|(_, log)| log.is_nan() || *log == f64::INFINITY) {
            return Err(Trouble::Invalid);
        }
        let rule = Rule::of(terms.clone());
        match rule.nodes.last() {
            Some((last, chance)) if last.below == 0.0 || *chance < 1e-18 && last.above > 0.0 => Ok(rule),
            Some(_) if self.to.is_finite() => Err(Trouble::Unsure),
            _ => self.refined(&terms, log),
        }
    }

    fn refined(&self, terms: &[(Place, f64)], log: &mut dyn FnMut(Place) -> f64) -> Result<Rule, Trouble> {
        // If one node holds all the weight, the peak is too narrow for the rule, however steady the total looks.
        let is_spread = |rule: &Rule| rule.nodes[terms.len()..].iter().all(|(_, chance)| *chance < 0.4);
        let mut nodes: Vec<(f64, Place, f64)> = Vec::new();
        let (mut step, mut earlier) = (0.25, f64::NAN);
        let (mut positions, mut core): (Vec<f64>, _) =
            ((-22..=22).map(|index| f64::from(index) * step).collect(), [0.0; 2]);
        while step >= FINEST_STEP {
            for &t in &positions {
                nodes.extend(self.places(t).map(|(place, log_slope)| (t, place, log(place) + log_slope)));
            }
            if nodes.iter().any(|(t, _, log)| log.is_nan() && t.abs() < 2.0) {
                return Err(Trouble::Invalid);
            }
            // Far out, overflow may leave no value.
            nodes.retain(|(.., log)| *log < f64::INFINITY);
            let weighted = nodes.iter().map(|&(_, place, log)| (place, log + step.ln()));
            let rule = Rule::of(terms.iter().copied().chain(weighted).collect());
            let matters = nodes.iter().filter(|(.., log)| *log > rule.log_total - 36.0).map(|(t, ..)| *t);
            (core[0], core[1]) = (matters.clone().fold(REACH, f64::min), matters.fold(-REACH, f64::max));
            let outermost = nodes.iter().filter(|(t, ..)| t.abs() == REACH).map(|(.., log)| *log - rule.log_total);
            match outermost.fold(f64::NEG_INFINITY, f64::max) {
                share if share > 0.0 && self.grows_outwards(log) => return Err(Trouble::Invalid),
                share if share > -25.0 => return Err(Trouble::Unsure),
                _ if (rule.log_total - earlier).abs() < 1e-9 && step < 0.1 && is_spread(&rule) => return Ok(rule),
                _ => earlier = rule.log_total,
            }
            positions = (0..)
                .map(|index| core[0] - step / 2.0 + f64::from(index) * step)
                .take_while(|t| *t < core[1] + step)
                .collect();
            step /= 2.0;
        }
        Err(Trouble::Unsure)
    }

    fn grows_outwards(&self, log: &mut dyn FnMut(Place) -> f64) -> bool {
        let mut height =
            |t: f64| self.places(t).map(|(place, slope)| log(place) + slope).fold(f64::NEG_INFINITY, f64::max);
        let rises_steadily = |side: f64| {
            let slope = |t: f64| (height(side * t) - height(side * (t - 0.5))) / (t.sinh() - (t - 0.5).sinh());
            let [inner, outer] = [REACH - 0.5, REACH].map(slope);
            // A slope that slackens at all, as that of exp(−x^a) does for a small a, may turn further out.
            outer > 0.05 && outer > (1.0 - 1e-9) * inner
        };
        [-1.0, 1.0].into_iter().any(rises_steadily)
    }
}

impl Rule {
    fn of(mut nodes: Vec<(Place, f64)>) -> Self {
        let top = nodes.iter().map(|(_, log)| *log).fold(f64::NEG_INFINITY, f64::max);
        nodes.iter_mut().for_each(|(_, weight)| *weight = (*weight - top).exp());
        let total: f64 = nodes.iter().map(|(_, weight)| weight).sum();
        nodes.iter_mut().for_each(|(_, weight)| *weight /= total);
        Self { nodes, log_total: top + total.ln() }
    }

    /// Roughly the values with these probabilities below them.
    pub fn quantiles(&self, levels: impl IntoIterator<Item = f64>, is_discrete: bool) -> Vec<f64> {
        let mut nodes = self.nodes.clone();
        nodes.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        levels.into_iter().map(|level| Self::quantile(&nodes, level, is_discrete)).collect()
    }

    fn quantile(nodes: &[(Place, f64)], probability: f64, is_discrete: bool) -> f64 {
        let mut left = probability;
        for pair in nodes.windows(2) {
            let [(place, chance), (next, _)] = [pair[0], pair[1]];
            if left < chance {
                return if is_discrete { place.x.round() } else { place.x + (next.x - place.x) * left / chance };
            }
            left -= chance;
        }
        nodes[nodes.len() - 1].0.x
    }
}
