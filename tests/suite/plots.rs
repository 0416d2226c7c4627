//! What `plot` draws, and how each format shows it.

use crate::documents::rendered;
use crate::support::{run, snapshot};
use loglik::derivation::Body;
use loglik::derivation::plot::{Marks, Plot};
use loglik::render::{self, Content, Format};

fn plots(script: &str) -> Vec<Plot> {
    let done = run(script);
    assert_eq!(done.errors(), Vec::<String>::new());
    let Some(Content::Report(report)) = done.entries.last().map(|entry| &entry.content) else { panic!("no report") };
    let steps = report.sections.iter().flat_map(|section| &section.steps);
    steps.filter_map(|step| if let Body::Plot(plot) = &step.body { Some(plot.clone()) } else { None }).collect()
}

fn points(plot: &Plot, index: usize) -> &[(f64, f64)] {
    match &plot.series[index].marks {
        Marks::Line(points) | Marks::Dashed(points) | Marks::Points(points) => points,
        other => panic!("{other:?} has no points"),
    }
}

#[test]
fn a_plot_has_axes_and_a_legend_in_every_format() {
    let script = "plot -p^2 log(p), p (1 - p) for 0 < p < 1";
    snapshot("plot_of_two_variances", &(rendered(script, Format::Text) + &rendered(script, Format::Ascii)));
    let svg = rendered(script, Format::Svg);
    assert!([">p</text>", ">0.25</text>", ">p(1 − p)</text>"].iter().all(|part| svg.contains(part)), "{svg}");
    assert!(rendered(script, Format::Html).contains(&svg));
    assert!(rendered(script, Format::Latex).contains(r"\strut \(p(1 - p)\)"));
}

#[test]
fn a_curve_breaks_at_a_jump_and_a_pole_sets_no_scale() {
    let steps = &plots("plot floor(x) for 0.5 < x < 3.5")[0];
    assert!(points(steps, 0).windows(2).all(|pair| pair[0].1 == pair[1].1 || (pair[0].1 + pair[1].1).is_nan()));
    let highest = |script: &str| points(&plots(script)[0], 0).iter().map(|point| point.1).fold(0.0, f64::max);
    assert!((5.0..50.0).contains(&highest("plot tan(x) for -3 < x < 3")));
    assert!(highest("plot exp(-x^2) for -20 < x < 20") > 0.99);
}

#[test]
fn the_log_likelihood_is_drawn_with_its_maximum_its_interval_and_its_parabola() {
    let plot = &plots("X ~ Poisson(lambda); data n = 20, sum(x) = 40; plot loglik")[0];
    let (estimate, top) = points(plot, 2)[0];
    assert!((estimate - 2.0).abs() < 1e-9);
    let fall = |rate: f64| 40.0 * (2.0 / rate).ln() + 20.0 * (rate - 2.0);
    let drawn = |index| points(plot, index).iter().filter(|point| point.1.is_finite());
    assert!(drawn(0).all(|&(rate, height)| (top - height - fall(rate)).abs() < 0.01));
    assert!(drawn(1).all(|&(rate, height)| (top - height - 5.0 * (rate - 2.0).powi(2)).abs() < 0.01));
    let Marks::Rules(ends) = &plot.series[3].marks else { panic!("no interval") };
    assert!(ends.len() == 2 && ends.iter().all(|&end| (2.0 * fall(end) - 3.841459).abs() < 1e-4), "{ends:?}");

    let cliff = &plots("X ~ Uniform(0, theta); data x = [1, 3, 2]; plot loglik")[0];
    assert!(points(cliff, 0)[0].0 < 2.9, "the axis starts before the likelihood does");
}

#[test]
fn rival_maxima_are_in_the_picture_and_none_is_needed() {
    let script = "X ~ Cauchy(t, 1); data x = [-6, -5.5, 0.2, 7, 7.3]; plot loglik";
    assert!(points(&plots(script)[0], 0).last().unwrap().0 > 7.3);
    assert!(run(script).text().contains("outside the interval"));
    for (script, from, to) in
        [("X ~ Bernoulli(p); data x = [0, 0, 0]", 0.0, 1.0), ("X ~ Laplace(m, 1); data x = [1, 2, 4, 7]", 2.0, 4.0)]
    {
        let plot = &plots(&format!("{script}; plot loglik"))[0];
        assert!(points(plot, 0)[0].0 <= from && points(plot, 0).last().unwrap().0 >= to, "{script}");
    }
}

#[test]
fn a_contour_bounds_its_confidence_region() {
    let plot =
        &plots("X ~ Normal(a, 1) size m also Y ~ Normal(b, 1) size n; data x = [1, 3], y = [0, 1, 2]; plot loglik")[0];
    assert_eq!(render::plain(&plot.series[2].label), "95% confidence");
    let deviances = points(plot, 2).iter().map(|(a, b)| 2.0 * (a - 2.0).powi(2) + 3.0 * (b - 1.0).powi(2));
    let misses: Vec<f64> =
        deviances.filter(|deviance| deviance.is_finite()).map(|deviance| (deviance - 5.9915).abs()).collect();
    assert!(misses.len() > 100 && misses.iter().all(|&miss| miss < 0.02));
}

#[test]
fn a_plot_says_what_it_lacks() {
    for (script, why) in [
        ("plot a x for 0 < x < 1", "no value is given for a"),
        ("plot x for 2 < x < 1", "empty"),
        ("plot log(-1 - x^2) for 0 < x < 1", "no finite value"),
        ("X ~ Poisson(lambda); plot loglik", "data"),
    ] {
        assert!(run(script).errors().concat().contains(why), "{script}: {}", run(script).text());
    }
}
