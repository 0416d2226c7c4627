//! Maximising a function that has kinks or walls, by Nelder and Mead's simplex, restarted until it gains nothing.

use super::program::Values;

type Vertex = (Values, f64);

/// The highest point found from `start`, and its value. The function may be minus infinity, but not NaN.
pub fn maximise(f: &dyn Fn(&[f64]) -> f64, start: &[f64]) -> (Values, f64) {
    let mut best: Vertex = (start.into(), f(start));
    let mut idle_rounds = 0;
    for round in 0..20 {
        // A simplex that has collapsed on a crease is opened again, with another size and orientation each time.
        let corner = |axis: usize| {
            let mut point = best.0.clone();
            let sign = if (round >> (axis % 2)) & 1 == 0 { 1.0 } else { -1.0 };
            point[axis] += sign * unit_step(f, &best, axis) * [1.0, 0.1, 0.01][round % 3];
            let value = f(&point);
            (point, value)
        };
        let found = contract(f, (0..start.len()).map(corner).chain([best.clone()]).collect());
        idle_rounds = if found.1 - best.1 > 1e-13 * best.1.abs().max(1.0) { 0 } else { idle_rounds + 1 };
        best = found;
        if idle_rounds == start.len().min(3) {
            break;
        }
    }
    best
}

/// A step along the axis that changes the value by about 1, whatever the units.
fn unit_step(f: &dyn Fn(&[f64]) -> f64, from: &Vertex, axis: usize) -> f64 {
    let is_gentle = |step: f64| {
        [step, -step].into_iter().any(|step| {
            let mut point = from.0.clone();
            point[axis] += step;
            (f(&point) - from.1).abs() < 1.0
        })
    };
    let first = if from.0[axis] == 0.0 { 1.0 } else { from.0[axis].abs() / 8.0 };
    let (starts_gentle, mut step) = (is_gentle(first), first);
    for _ in 0..if starts_gentle { 3 } else { 30 } {
        step *= if starts_gentle { 4.0 } else { 0.25 };
        if is_gentle(step) != starts_gentle {
            break;
        }
    }
    step
}

fn contract(f: &dyn Fn(&[f64]) -> f64, mut simplex: Vec<Vertex>) -> Vertex {
    let size = simplex.len() - 1;
    let between = |from: &[f64], to: &[f64], fraction: f64| -> Vertex {
        let point: Values = from.iter().zip(to).map(|(from, to)| from + fraction * (to - from)).collect();
        let value = f(&point);
        (point, value)
    };
    for _ in 0..300 * size {
        simplex.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (top, worst) = (simplex[0].clone(), simplex[size].clone());
        if top.1 - worst.1 <= 4.0 * f64::EPSILON * top.1.abs().max(1.0) {
            break;
        }
        let mean = |axis: usize| simplex[..size].iter().map(|vertex| vertex.0[axis]).sum::<f64>() / size as f64;
        let centre: Values = (0..size).map(mean).collect();
        let reflected = between(&centre, &worst.0, -1.0);
        if reflected.1 > top.1 {
            let expanded = between(&centre, &worst.0, -2.0);
            simplex[size] = if expanded.1 > reflected.1 { expanded } else { reflected };
        } else if reflected.1 > simplex[size - 1].1 {
            simplex[size] = reflected;
        } else {
            simplex[size] = between(&centre, &worst.0, if reflected.1 > worst.1 { -0.5 } else { 0.5 });
            if simplex[size].1 <= worst.1.max(reflected.1) {
                simplex[size] = worst;
                simplex[1..].iter_mut().for_each(|vertex| *vertex = between(&top.0, &vertex.0, 0.5));
            }
        }
    }
    simplex.sort_by(|a, b| b.1.total_cmp(&a.1));
    simplex.swap_remove(0)
}
