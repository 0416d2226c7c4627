//! Adaptive Gauss–Kronrod quadrature, for integrands with kinks or jumps at unknown places.

use super::Estimate;

/// The 15-point rule on one half of [−1, 1]: node, Kronrod weight, Gauss weight.
const RULE: [(f64, f64, f64); 8] = [
    (0.991_455_371_120_812_6, 0.022_935_322_010_529_22, 0.0),
    (0.949_107_912_342_758_5, 0.063_092_092_629_978_55, 0.129_484_966_168_869_7),
    (0.864_864_423_359_769_1, 0.104_790_010_322_250_2, 0.0),
    (0.741_531_185_599_394_4, 0.140_653_259_715_525_9, 0.279_705_391_489_276_7),
    (0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0),
    (0.405_845_151_377_397_2, 0.190_350_578_064_785_4, 0.381_830_050_505_118_9),
    (0.207_784_955_007_898_5, 0.204_432_940_075_298_9, 0.0),
    (0.0, 0.209_482_141_084_727_8 / 2.0, 0.417_959_183_673_469_4 / 2.0),
];
const MOST_PANELS: usize = 300;
/// An error that this many splits do not halve is rounding noise, or comes from a pole.
const PATIENCE: usize = 32;

fn panel(f: &mut dyn FnMut(f64) -> f64, from: f64, to: f64) -> (f64, f64, Estimate) {
    let (middle, half) = (from.midpoint(to), (to - from) / 2.0);
    let pairs = RULE.map(|(node, _, _)| [f(middle - half * node), f(middle + half * node)]);
    let (mut kronrod, mut gauss) = (0.0, 0.0);
    for (pair, (_, kronrod_weight, gauss_weight)) in pairs.iter().zip(RULE) {
        kronrod += kronrod_weight * (pair[0] + pair[1]);
        gauss += gauss_weight * (pair[0] + pair[1]);
    }
    // A jump between the last node and the end would be invisible to both rules, so each end is predicted too.
    let surprise = |side: usize, end: f64| {
        let weight =
            |k: usize| (0..5).filter(|&j| j != k).map(|j| (1.0 - RULE[j].0) / (RULE[k].0 - RULE[j].0)).product::<f64>();
        (end - (0..5).map(|k| weight(k) * pairs[k][side]).sum::<f64>()).abs() * (1.0 - RULE[0].0)
    };
    let error = (kronrod - gauss).abs() + surprise(0, f(from)) + surprise(1, f(to));
    (from, to, Estimate { value: kronrod * half, error: error * half })
}

pub fn adaptive(f: &mut dyn FnMut(f64) -> f64, [from, to]: [f64; 2], tolerance: f64) -> Estimate {
    let edge = |k: u8| from + (to - from) * f64::from(k) / 8.0;
    let mut panels: Vec<_> = (0..8).map(|k| panel(f, edge(k), edge(k + 1))).collect();
    let mut earlier = f64::INFINITY;
    loop {
        let total = panels.iter().fold(Estimate::default(), |total, panel| total + panel.2);
        if panels.len().is_multiple_of(PATIENCE) && total.error > std::mem::replace(&mut earlier, total.error) / 2.0 {
            return total;
        }
        let worst = (0..panels.len()).max_by(|&a, &b| panels[a].2.error.total_cmp(&panels[b].2.error));
        let Some(worst) = worst.filter(|_| total.error > tolerance && panels.len() < MOST_PANELS) else { return total };
        let (from, to, _) = panels.swap_remove(worst);
        panels.extend([panel(f, from, from.midpoint(to)), panel(f, from.midpoint(to), to)]);
    }
}
