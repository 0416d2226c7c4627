//! Sampling a function for drawing: no line across a jump, and no scale set by a pole.

pub type Curve = Vec<(f64, f64)>;

const SAMPLES: usize = 241;
/// The most whole numbers that are drawn as separate dots.
pub const MOST_DOTS: usize = 120;

/// Evenly spaced places, with both ends.
pub fn places([from, to]: [f64; 2], count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count)
        .map(move |index| if index + 1 == count { to } else { from + (to - from) * index as f64 / (count - 1) as f64 })
}

/// The whole numbers of a range, or an even choice of them if they are many.
pub fn whole_places([from, to]: [f64; 2]) -> Vec<f64> {
    let (from, to) = (from.ceil(), to.floor());
    let count = (to - from + 1.0).clamp(0.0, SAMPLES as f64) as usize;
    places([from, to], count).map(f64::round).collect()
}

pub fn sampled(function: &dyn Fn(f64) -> f64, range: [f64; 2]) -> Curve {
    let plain: Curve = places(range, SAMPLES).map(|x| (x, function(x))).collect();
    let rise = |index: usize| plain.get(index + 1).map_or(0.0, |next| (next.1 - plain[index].1).abs());
    let mut curve = Curve::new();
    for (index, pair) in plain.windows(2).enumerate() {
        curve.push(pair[0]);
        let neighbour = rise(index.saturating_sub(1).max(usize::from(index == 0))).min(rise(index + 1));
        let is_edge = pair[0].1.is_finite() != pair[1].1.is_finite();
        if is_edge || rise(index) > 1.9 * neighbour && rise(index) > 1e-9 * pair[0].1.abs() {
            curve.extend(break_within(function, pair[0], pair[1]));
        }
    }
    curve.extend(plain.last());
    curve
}

/// The two sides of a jump or an edge between these points, with a gap between them; nothing if there is none.
fn break_within(function: &dyn Fn(f64) -> f64, mut left: (f64, f64), mut right: (f64, f64)) -> Curve {
    let gap = |a: f64, b: f64| match (a.is_finite(), b.is_finite()) {
        (true, true) => (a - b).abs(),
        (false, false) => 0.0,
        _ => f64::INFINITY,
    };
    let whole = gap(left.1, right.1);
    for _ in 0..12 {
        let x = (left.0 + right.0) / 2.0;
        let middle = (x, function(x));
        if gap(left.1, middle.1) >= gap(middle.1, right.1) {
            right = middle
        } else {
            left = middle
        }
        if gap(left.1, right.1) < whole / 3.0 {
            return Curve::new();
        }
    }
    vec![left, (left.0, f64::NAN), right]
}

/// The heights that show the body of these curves, if some of their values run far beyond it.
pub fn body_of<'a>(curves: impl IntoIterator<Item = &'a Curve>) -> Option<[f64; 2]> {
    let (mut body, mut all) = ([f64::MAX, f64::MIN], [f64::MAX, f64::MIN]);
    for curve in curves {
        let mut heights: Vec<f64> = curve.iter().map(|point| point.1).filter(|height| height.is_finite()).collect();
        heights.sort_by(f64::total_cmp);
        let Some(last) = heights.len().checked_sub(1) else { continue };
        let (low, high) = (heights[last / 12], heights[last - last / 12]);
        // Only an end at which the curve breaks off may be a pole; a peak, however sharp, is kept.
        let breaks_off_at = |height: f64| {
            let is_gap = |point: &(f64, f64)| !point.1.is_finite();
            curve.windows(2).any(|pair| pair.iter().any(is_gap) && pair.iter().any(|point| point.1 == height))
        };
        let spare = 1.5 * (high - low);
        let is_pole = |extreme: f64, near: f64| spare > 0.0 && (extreme - near).abs() > spare && breaks_off_at(extreme);
        body[0] = body[0].min(if is_pole(heights[0], low) { low - spare } else { heights[0] });
        body[1] = body[1].max(if is_pole(heights[last], high) { high + spare } else { heights[last] });
        all = [all[0].min(heights[0]), all[1].max(heights[last])];
    }
    (body != all).then_some(body)
}

/// The curve up to where it leaves these heights.
pub fn clipped(curve: &[(f64, f64)], [low, high]: [f64; 2]) -> Curve {
    let mut kept = Curve::new();
    let is_inside = |height: f64| (low..=high).contains(&height);
    for (index, &(x, y)) in curve.iter().enumerate() {
        if let Some(&(last_x, last_y)) = curve[..index].last()
            && is_inside(last_y) != is_inside(y)
            && (y - last_y).is_finite()
        {
            let edge = if is_inside(y) { last_y } else { y }.clamp(low, high);
            kept.push((last_x + (x - last_x) * (edge - last_y) / (y - last_y), edge));
        }
        let is_end = index == 0 || index + 1 == curve.len();
        if is_inside(y) || is_end || kept.last().is_some_and(|last| !last.1.is_nan()) {
            kept.push((x, if is_inside(y) { y } else { f64::NAN }));
        }
    }
    kept
}
