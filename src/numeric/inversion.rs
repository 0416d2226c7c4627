//! Drawing from a density that is known only by its values, through a table of its distribution function.

use super::quadrature::{Stretch, integrate};

/// The most values of a discrete law that are listed one by one. The rest are drawn as if continuous, and rounded.
const MOST_LISTED: usize = 1 << 16;

enum Cell {
    Atom(f64),
    /// A stretch of positions over which the density is linear; `tilt` is its rise as a share of its two ends' sum.
    Span {
        from: f64,
        width: f64,
        tilt: f64,
    },
    /// All the positions past one, where the density cannot be evaluated but falls by a factor e over each `stride`.
    Tail {
        from: f64,
        stride: f64,
    },
}

pub struct Inversion {
    cells: Vec<Cell>,
    /// The mass before each cell, and at the end the total.
    before: Vec<f64>,
    /// For each equal share of the mass, the first cell that reaches into it.
    guide: Vec<u32>,
    stretch: Stretch,
    /// The numbers nearest to the two ends, on the inside.
    extremes: [f64; 2],
    is_whole: bool,
}

impl Inversion {
    fn empty(from: f64, to: f64, is_whole: bool) -> Self {
        let extremes = [from.next_up().max(from + f64::MIN_POSITIVE), to.next_down().min(to - f64::MIN_POSITIVE)];
        Self {
            cells: Vec::new(),
            before: vec![0.0],
            guide: Vec::new(),
            stretch: Stretch::new(from, to),
            extremes,
            is_whole,
        }
    }

    pub fn continuous(density: &dyn Fn(f64) -> f64, from: f64, to: f64) -> Option<Self> {
        let mut table = Self::empty(from, to, false);
        table.add_spans(density, from, to)?;
        table.finish()
    }

    pub fn listed(mass: &dyn Fn(f64) -> f64, members: &[f64]) -> Option<Self> {
        let mut table = Self::empty(0.0, 0.0, true);
        members.iter().for_each(|&member| table.add(Cell::Atom(member), mass(member)));
        table.finish()
    }

    /// Over the whole numbers between two ends, which may be infinite. Listing stops early if the mass reaches 1.
    pub fn whole(mass: &dyn Fn(f64) -> f64, from: f64, to: f64) -> Option<Self> {
        let place = |k: usize| match (from.is_finite(), to.is_finite()) {
            (true, _) => from + k as f64,
            (false, true) => to - k as f64,
            (false, false) => k.div_ceil(2) as f64 * if k.is_multiple_of(2) { -1.0 } else { 1.0 },
        };
        let rest = place(MOST_LISTED) - 0.5;
        let mut table = Self::empty(rest, to + 0.5, true);
        for value in (0..MOST_LISTED).map(place) {
            if value > to || (table.mass() - 1.0).abs() < 1e-11 && to.is_infinite() {
                return table.finish();
            }
            table.add(Cell::Atom(value), mass(value));
        }
        if from.is_finite() && (table.mass() - 1.0).abs() > 1e-8 {
            table.add_spans(mass, rest, to + 0.5)?;
        }
        table.finish()
    }

    pub fn mass(&self) -> f64 {
        self.before[self.cells.len()]
    }

    pub fn size(&self) -> usize {
        self.cells.len()
    }

    fn add(&mut self, cell: Cell, mass: f64) {
        if mass > 0.0 {
            self.before.push(self.mass() + mass);
            self.cells.push(cell);
        }
    }

    /// The places where quadrature looked show where the mass is; cells between them are halved until they are straight.
    fn add_spans(&mut self, density: &dyn Fn(f64) -> f64, from: f64, to: f64) -> Option<()> {
        let stretch = self.stretch;
        let height =
            |x: f64, value: f64| Some(value * stretch.slope_at(x)).filter(|height| height.is_finite()).unwrap_or(0.0);
        let mut nodes: Vec<(f64, f64)> = Vec::new();
        let recorded = |x: f64| {
            let value = density(x);
            nodes.push((stretch.position(x), height(x, value)));
            value
        };
        let tolerance = 2e-7 * integrate(recorded, from, to, &[])?.value;
        nodes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tail = |(from, value): (f64, f64), outwards: f64| {
            let inner = stretch.point(from - outwards);
            let stride = (from - stretch.position(inner)) / (height(inner, density(inner)) / value).ln();
            (Cell::Tail { from, stride }, if stride.is_finite() { value * stride * outwards } else { 0.0 })
        };
        let mut left = nodes.pop()?;
        let (cell, mass) = tail(left, -1.0);
        self.add(cell, mass);
        while let Some(&right) = nodes.last().filter(|_| self.cells.len() < 2 * MOST_LISTED) {
            let (position, width) = (left.0.midpoint(right.0), right.0 - left.0);
            let middle = height(stretch.point(position), density(stretch.point(position)));
            if (middle - left.1.midpoint(right.1)).abs() * width > tolerance && left.0 < position && position < right.0
            {
                nodes.push((position, middle));
                continue;
            }
            let tilt = if left.1 == right.1 { 0.0 } else { (right.1 - left.1) / (right.1 + left.1) };
            self.add(Cell::Span { from: left.0, width, tilt }, width * (left.1 + 4.0 * middle + right.1) / 6.0);
            left = nodes.pop()?;
        }
        let (cell, mass) = tail(left, 1.0);
        self.add(cell, mass);
        Some(())
    }

    fn finish(mut self) -> Option<Self> {
        let shares = 2 * self.cells.len();
        let first_cell = |share: usize| {
            self.before.partition_point(|&before| before <= self.mass() * share as f64 / shares as f64) - 1
        };
        self.mass().is_normal().then_some(())?;
        self.guide = (0..shares).map(|share| first_cell(share).min(self.cells.len() - 1) as u32).collect();
        Some(self)
    }

    /// The value below which lies this fraction of the mass, for 0 < fraction < 1.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let target = fraction * self.mass();
        let mut at = self.guide[((fraction * self.guide.len() as f64) as usize).min(self.guide.len() - 1)] as usize;
        while at + 1 < self.cells.len() && self.before[at + 1] <= target {
            at += 1;
        }
        let share = || ((target - self.before[at]) / (self.before[at + 1] - self.before[at])).clamp(1e-300, 1.0);
        let position = match self.cells[at] {
            Cell::Atom(value) => return value,
            Cell::Span { from, width, tilt } => {
                let share = share();
                from + width * 2.0 * share / (1.0 - tilt + ((1.0 - tilt).powi(2) + 4.0 * tilt * share).max(0.0).sqrt())
            }
            Cell::Tail { from, stride } => from - stride * if stride < 0.0 { share() } else { 1.0 - share() }.ln(),
        };
        let value = self.stretch.point(position).max(self.extremes[0]).min(self.extremes[1]);
        if self.is_whole { value.round() } else { value }
    }

    /// Whether a value that was drawn stands for all those that floating point cannot tell from an end.
    pub fn is_clipped(&self, value: f64) -> bool {
        !self.is_whole && self.extremes.contains(&value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::special::normal_quantile;

    #[test]
    fn quantiles_are_those_of_the_density() {
        let far =
            Inversion::continuous(&|x| (-(x - 1000.0).powi(2) / 2.0).exp(), f64::NEG_INFINITY, f64::INFINITY).unwrap();
        let heavy = Inversion::continuous(&|x| x.powf(-1.5), 1.0, f64::INFINITY).unwrap();
        let slow = Inversion::whole(&|x| 1e-6 * (1.0 - 1e-6f64).powf(x), 0.0, f64::INFINITY).unwrap();
        for p in [0.001, 0.2, 0.5, 0.9, 0.999] {
            assert!((far.quantile(p) - 1000.0 - normal_quantile(p)).abs() < 1e-4);
            assert!((heavy.quantile(p) * (1.0 - p).powi(2) - 1.0).abs() < 1e-3);
            assert!((slow.quantile(p) / (-1e6 * (1.0 - p).ln()) - 1.0).abs() < 2e-3);
        }
    }
}
