//! A case's sample, log-likelihood, derivatives and information, by numbers alone. NaN is "not known".

use nalgebra::DMatrix;
use rand::RngExt;

use super::case::{Case, KNOWN};
use super::formula::{Formula, Letters};
use super::quadrature::{Place, Rule, Support, Trouble};

pub struct Truth<'a> {
    pub case: &'a Case,
    kernel: Formula,
    ends: [Formula; 2],
    slots: Vec<Formula>,
    /// The parameters that the sample was drawn at.
    pub theta: Vec<f64>,
    /// Other parameters, at which the sample may lie outside the support.
    pub others: Vec<Vec<f64>>,
    pub sample: Vec<f64>,
}

pub fn moved(theta: &[f64], index: usize, step: f64) -> Vec<f64> {
    let mut theta = theta.to_vec();
    theta[index] += step;
    theta
}

impl<'a> Truth<'a> {
    /// `None` if the density cannot be integrated accurately.
    pub fn of(case: &'a Case) -> Option<Self> {
        let mut random = case.random.clone();
        let mut draw = || {
            let value = |parameter: &super::case::Parameter| {
                let value = random.random_range(parameter.range.usual[0]..parameter.range.usual[1]);
                if parameter.is_whole() { value.round() } else { value }
            };
            case.parameters.iter().map(value).collect::<Vec<f64>>()
        };
        let mut truth = Self {
            case,
            kernel: Formula::parse(&case.kernel),
            ends: case.ends.map(Formula::parse),
            slots: case.slots.iter().map(|slot| Formula::parse(slot.formula)).collect(),
            theta: draw(),
            others: (0..5).map(|_| draw()).collect(),
            sample: Vec::new(),
        };
        let rule = truth.rule(&truth.theta).ok()?;
        // Small samples reach the edges of the space, and larger ones have a maximum inside it.
        let size = if random.random_bool(0.5) { random.random_range(3..10) } else { 30 };
        truth.sample = rule.quantiles((0..size).map(|_| random.random_range(0.02..0.98)), case.is_discrete);
        truth.loglik(&truth.theta).is_finite().then_some(truth)
    }

    /// With a sample that is spread evenly over the density at `theta`, so that its maximum lies near there.
    pub fn with_even_sample(&self, theta: &[f64], size: usize) -> Option<Self> {
        let levels = (0..size).map(|index| (index as f64 + 0.37) / size as f64);
        let sample = self.rule(theta).ok()?.quantiles(levels, self.case.is_discrete);
        Some(Self { theta: theta.to_vec(), sample, ..Self::of(self.case)? })
            .filter(|truth| truth.loglik(theta).is_finite())
    }

    fn setting(&self, theta: &[f64]) -> (Letters, Support) {
        let (mut letters, mut centre) = (Letters::new(), 0.0);
        letters.set(KNOWN.0.parse().unwrap(), KNOWN.1);
        for (slot, formula) in self.case.slots.iter().zip(&self.slots) {
            letters.set('T', slot.parameter.map_or(f64::NAN, |index| theta[index]));
            let value = formula.value(&letters);
            letters.set(slot.letter, value);
            centre = if slot.letter == 'M' { value } else { centre };
        }
        let [from, to] = [0, 1].map(|end| self.ends[end].value(&letters));
        (letters, Support { from, to, centre, is_discrete: self.case.is_discrete })
    }

    pub fn support(&self, theta: &[f64]) -> Support {
        self.setting(theta).1
    }

    /// The log of the density, up to its constant.
    fn log_kernel(&self, theta: &[f64]) -> impl FnMut(Place) -> f64 + use<'_> {
        let mut letters = self.setting(theta).0;
        move |place| {
            [('x', place.x), ('L', place.above), ('U', place.below)]
                .into_iter()
                .for_each(|(letter, value)| letters.set(letter, value));
            self.kernel.log(&letters)
        }
    }

    pub fn rule(&self, theta: &[f64]) -> Result<Rule, Trouble> {
        self.support(theta).rule(&mut self.log_kernel(theta))
    }

    pub fn holds_sample(&self, theta: &[f64]) -> bool {
        let support = self.support(theta);
        self.sample.iter().all(|&x| support.contains(x))
    }

    pub fn loglik(&self, theta: &[f64]) -> f64 {
        if !self.holds_sample(theta) {
            return f64::NEG_INFINITY;
        }
        let (support, mut log) = (self.support(theta), self.log_kernel(theta));
        let log_total = self.rule(theta).map_or(f64::NAN, |rule| rule.log_total);
        self.sample.iter().map(|&x| log(support.place(x)) - log_total).sum()
    }

    /// Whether the factors that were drawn happen to cancel a parameter.
    pub fn has_idle_parameter(&self) -> bool {
        (0..self.theta.len()).any(|index| self.derivative(&[index]).abs() < 1e-8)
    }

    /// The derivative by these parameters in turn, where two lengths of step agree on it.
    pub fn derivative(&self, by: &[usize]) -> f64 {
        let [coarse, middle, fine] = [8e-3, 4e-3, 2e-3].map(|step| self.difference(&self.theta, by, step));
        let [first, second] = [(coarse, middle), (middle, fine)].map(|(long, short)| (4.0 * short - long) / 3.0);
        if (first - second).abs() < 1e-6 * (1.0 + second.abs()) { second } else { f64::NAN }
    }

    fn difference(&self, theta: &[f64], by: &[usize], step: f64) -> f64 {
        let Some((&index, rest)) = by.split_first() else { return self.loglik(theta) };
        let [above, below] = [step, -step].map(|change| self.difference(&moved(theta, index, change), rest, step));
        (above - below) / (2.0 * step)
    }

    /// The variance of the whole sample's score, where the support is fixed.
    pub fn information(&self) -> Option<DMatrix<f64>> {
        const STEP: f64 = 1e-6;
        let mut nodes = self.rule(&self.theta).ok()?.nodes;
        nodes.retain(|(_, chance)| *chance > 1e-18);
        let count = self.theta.len();
        let score = |index: usize| {
            let [mut above, mut below] = [STEP, -STEP].map(|step| self.log_kernel(&moved(&self.theta, index, step)));
            let slopes: Vec<f64> =
                nodes.iter().map(|(place, _)| (above(*place) - below(*place)) / (2.0 * STEP)).collect();
            let mean: f64 = slopes.iter().zip(&nodes).map(|(slope, (_, chance))| slope * chance).sum();
            slopes.iter().zip(&nodes).map(|(slope, (_, chance))| (slope - mean) * chance.sqrt()).collect::<Vec<f64>>()
        };
        let scores = DMatrix::from_iterator(nodes.len(), count, (0..count).flat_map(score));
        Some(scores.transpose() * &scores * self.sample.len() as f64)
            .filter(|matrix| matrix.iter().all(|entry| entry.is_finite()))
    }

    /// How many sums suffice, if the support is a fixed interval and the family is exponential in at most three.
    pub fn dimension(&self) -> Option<usize> {
        let (rule, support) = (self.rule(&self.theta).ok()?, self.support(&self.theta));
        let values = rule.quantiles([0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99], false);
        let places: [Place; 7] = std::array::from_fn(|index| support.place(values[index]));
        let ratios = |theta: &Vec<f64>| {
            let (mut here, mut base) = (self.log_kernel(theta), self.log_kernel(&self.theta));
            let ratios = places.map(|place| here(place) - base(place));
            ratios.map(|ratio| ratio - ratios[3])
        };
        let values = DMatrix::from_iterator(places.len(), self.others.len(), self.others.iter().flat_map(ratios))
            .singular_values();
        // Only a sheer drop shows an exact dependence.
        (1..=3).find(|&rank| values[rank] < 1e-13 && values[rank - 1] > 1e-5)
    }
}
