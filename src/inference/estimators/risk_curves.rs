//! Two mean squared errors as curves over one parameter, or their ratio over the sample size.

use super::Named;
use super::target_scale::TargetScale;
use crate::derivation::plot::{Marks, Plot, Series};
use crate::derivation::{Form, Text};
use crate::expr::{Domain, Expr, Role, Symbol};
use crate::inference::Problem;
use crate::numeric::evaluate::Point;
use crate::numeric::roots::find_root;
use crate::text;

const GRID: usize = 120;
const SAMPLE_SIZE: f64 = 10.0;
const LARGEST_SIZE: f64 = 40.0;
/// How much of an unbounded range is drawn.
const SPAN: f64 = 5.0;

pub struct Curves {
    axis: Symbol,
    grid: Vec<f64>,
    heights: [Expr; 2],
    height_name: Text,
    point: Point,
    /// The values at which the other symbols are held.
    held: Vec<Form>,
}

impl Curves {
    pub fn of(
        problem: &Problem,
        risks: &[Expr; 2],
        conditions: &[Expr],
        scale: Option<&TargetScale>,
        is_exact: bool,
    ) -> Option<Self> {
        let context = problem.context().assuming(&Expr::and(conditions.to_vec()));
        let ratio = context.simplify(&(&risks[0] / &risks[1]));
        let size = risks[0].symbols().into_iter().find(|symbol| symbol.role() == Role::Size);
        let parameter = ratio.symbols().into_iter().find(Symbol::is_parameter);
        let (axis, domain, heights, height_name) = match parameter {
            _ if risks.iter().any(Expr::has_aggregate) => return None,
            Some(parameter) => {
                let (factor, name) = match size.filter(|_| !is_exact) {
                    Some(size) => (size.expr(), text!("{} × asymptotic variance", &size)),
                    None => (Expr::one(), "mean squared error".into()),
                };
                let heights = risks.clone().map(|risk| risk * &factor);
                match scale.filter(|_| conditions.iter().all(|condition| !condition.has_parameter())) {
                    Some(scale) => (
                        scale.symbol.clone(),
                        scale.domain.clone(),
                        heights.map(|height| scale.rewritten(&height)),
                        name,
                    ),
                    None => (parameter.clone(), context.facts().domain(&parameter), heights, name),
                }
            }
            None => {
                let size = size.filter(|size| ratio.has(size))?;
                (
                    size.clone(),
                    context.facts().domain(&size),
                    [ratio, Expr::one()],
                    "ratio of mean squared errors".into(),
                )
            }
        };
        let (mut point, mut held) = (Point::default(), Vec::new());
        for symbol in context
            .facts()
            .symbols()
            .into_iter()
            .filter(|symbol| *symbol != axis && !symbol.is_data() && symbol.row_of().is_none())
        {
            let value = plain_value(&point, &symbol, &context.facts().domain(&symbol));
            point.set(&symbol, value);
            if heights.iter().any(|height| height.has(&symbol)) {
                held.push(Form::from(&symbol).equals(Form::Float(value, 3)));
            }
        }
        let grid = grid(&point, &domain);
        let is_defined = |at: &f64| conditions.iter().all(|condition| point.value_with(condition, &axis, *at) != 0.0);
        let grid: Vec<f64> = grid.into_iter().filter(is_defined).collect();
        (grid.len() > 1).then_some(Self { axis, grid, heights, height_name, point, held })
    }

    fn height(&self, index: usize, at: f64) -> f64 {
        self.point.value_with(&self.heights[index], &self.axis, at)
    }

    fn holding(&self) -> Text {
        if self.held.is_empty() { Text::default() } else { text!(" at {}", Text::listing(&self.held)) }
    }

    pub fn plot(&self, names: [&Named; 2]) -> Plot {
        let curve = |index: usize| self.grid.iter().map(|&at| (at, self.height(index, at))).collect();
        let labels: [Text; 2] = match self.axis.role() {
            Role::Size => [text!("{} over {}", names[0].random(), names[1].random()), "equally good".into()],
            _ => names.map(|name| name.random().into()),
        };
        let [first, second] = labels;
        Plot {
            title: text!("{} against {}{}", names[0].random(), names[1].random(), self.holding()),
            x_label: (&self.axis).into(),
            y_label: self.height_name.clone(),
            series: vec![
                Series { label: first, marks: Marks::Line(curve(0)) },
                Series { label: second, marks: Marks::Dashed(curve(1)) },
            ],
        }
    }

    /// Which curve is the lower where, as far as the grid shows.
    pub fn verdict(&self, names: [&Named; 2]) -> Option<Text> {
        let gap = |at: f64| self.height(0, at) / self.height(1, at) - 1.0;
        let signs: Vec<(f64, bool)> = self
            .grid
            .iter()
            .map(|&at| (at, gap(at)))
            .filter(|pair| pair.1.abs() > 1e-9)
            .map(|(at, gap)| (at, gap > 0.0))
            .collect();
        let winner = |is_second: bool| names[usize::from(is_second)].random();
        let number = |value: f64| Form::Float(value, 3);
        let range = text!("from {} to {}", number(signs.first()?.0), number(signs.last()?.0));
        let mut sentence = text!(
            "Checked numerically{}, for {} {}: {} is better",
            self.holding(),
            &self.axis,
            range,
            winner(signs[0].1)
        );
        let crossings: Vec<_> = signs.windows(2).filter(|pair| pair[0].1 != pair[1].1).collect();
        for pair in &crossings {
            let at = if self.axis.role() == Role::Size { pair[0].0 } else { find_root(gap, pair[0].0, pair[1].0)? };
            sentence = sentence.then(text!(
                " up to {}, then {}",
                Form::from(&self.axis).equals(number(at)),
                winner(pair[1].1)
            ));
        }
        Some(sentence.then(if crossings.is_empty() { " throughout." } else { "." }))
    }
}

fn ends(point: &Point, domain: &Domain) -> (f64, f64) {
    (point.value(&domain.from()), point.value(&domain.to()))
}

/// A round value inside the domain.
fn plain_value(point: &Point, symbol: &Symbol, domain: &Domain) -> f64 {
    let (from, to) = ends(point, domain);
    let preferred = if symbol.role() == Role::Size || domain.whole { SAMPLE_SIZE } else { 1.0 };
    let inside = |value: &f64| from < *value && *value < to && domain.listed.is_none();
    [preferred, from.midpoint(to), from + 1.0, to - 1.0]
        .into_iter()
        .map(|value| if domain.whole { value.floor() } else { value })
        .find(inside)
        .unwrap_or(from)
}

fn grid(point: &Point, domain: &Domain) -> Vec<f64> {
    let (from, to) = ends(point, domain);
    if domain.whole && from.is_finite() {
        return std::iter::successors(Some(from), |at| Some(at + 1.0))
            .take_while(|&at| at <= to.min(from + LARGEST_SIZE))
            .collect();
    }
    let (from, to) = match (from.is_finite(), to.is_finite()) {
        (true, true) => (from, to),
        (true, false) => (from, from + SPAN),
        (false, true) => (to - SPAN, to),
        (false, false) => (-SPAN / 2.0, SPAN / 2.0),
    };
    (0..GRID).map(|index| from + (to - from) * (index as f64 + 0.5) / GRID as f64).collect()
}
