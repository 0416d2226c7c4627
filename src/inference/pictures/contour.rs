//! Level curves of a function of two variables, by marching squares.

use super::curve::{Curve, places};

const SIDE: usize = 81;
const BISECTIONS: usize = 10;

pub struct Grid<'a> {
    function: &'a dyn Fn(f64, f64) -> f64,
    /// Each node's place and height, row by row.
    nodes: Vec<[f64; 3]>,
}

impl<'a> Grid<'a> {
    pub fn new(function: &'a dyn Fn(f64, f64) -> f64, [across, up]: [[f64; 2]; 2]) -> Self {
        let nodes = places(up, SIDE).flat_map(|y| places(across, SIDE).map(move |x| [x, y, function(x, y)]));
        Self { function, nodes: nodes.collect() }
    }

    /// Segments, each followed by a gap. Where the function has no value, it counts as below the level.
    pub fn contour(&self, level: f64) -> Curve {
        let mut curve = Curve::new();
        for corner in (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != SIDE - 1) {
            let corners = [corner, corner + 1, corner + SIDE + 1, corner + SIDE].map(|node| self.nodes[node]);
            if corners.iter().all(|node| (node[2] >= level) == (corners[0][2] >= level)) {
                continue;
            }
            let crossings: Curve =
                (0..4).filter_map(|side| self.crossing(corners[side], corners[(side + 1) % 4], level)).collect();
            curve.extend(crossings.chunks_exact(2).flat_map(|ends| [ends[0], ends[1], (f64::NAN, f64::NAN)]));
        }
        curve
    }

    fn crossing(&self, from: [f64; 3], to: [f64; 3], level: f64) -> Option<(f64, f64)> {
        let (mut above, mut below) = match (from[2] >= level, to[2] >= level) {
            (true, false) => (from, to),
            (false, true) => (to, from),
            _ => return None,
        };
        // At the edge of the support there is no height to interpolate to, so the edge is searched for.
        for _ in 0..BISECTIONS {
            if below[2].is_finite() {
                break;
            }
            let (x, y) = ((above[0] + below[0]) / 2.0, (above[1] + below[1]) / 2.0);
            let middle = [x, y, (self.function)(x, y)];
            if middle[2] >= level { above = middle } else { below = middle }
        }
        let share = Some((above[2] - level) / (above[2] - below[2])).filter(|share| share.is_finite()).unwrap_or(0.0);
        Some((above[0] + share * (below[0] - above[0]), above[1] + share * (below[1] - above[1])))
    }
}
