use super::put_rows;
use crate::expr::Expr;
use crate::inference::fit::{Data, Fit, Observations, Surface, row_symbols};
use crate::inference::simulation::Sampler;
use crate::probability::model::catalogue::{entries, family_names};
use crate::session::{NoFiles, Session};

const SIZE: i64 = 1000;

/// A value that suits every family with this keyword, and whether it is a count that the model takes as known.
fn value_for(keyword: &str) -> (f64, bool) {
    match keyword {
        "trials" | "draws" => (12.0, true),
        "population" => (50.0, true),
        "marked" => (20.0, false),
        "p" | "mu" | "correlation" | "p1" => (0.4, false),
        "p2" | "p3" => (0.3, false),
        "shape" => (0.7, false),
        "b" | "df2" | "df" | "mean" => (5.0, false),
        _ => (2.0, false),
    }
}

#[test]
fn every_distribution_recovers_its_parameters_with_no_start() {
    for entry in family_names().filter(|family| *family != "Multinomial").flat_map(|family| entries(family, 3)) {
        let argument = |keyword: &&str| match (*keyword, value_for(keyword)) {
            ("p3", _) => "p3 = 1 - myp1 - myp2".to_string(),
            (_, (value, true)) => format!("{keyword} = {value}"),
            _ => format!("{keyword} = my{keyword}"),
        };
        let arguments: Vec<String> = entry.keywords().iter().map(argument).collect();
        let variables = if entry.model.contains("(x, y;") { "(X, Y)" } else { "X" };
        let script = format!("{variables} ~ {}({})", entry.family, arguments.join(", "));
        let mut session = Session::new(NoFiles);
        session.run(&script).for_each(drop);
        let problem = session.state.problem.clone().expect(&script);
        let (model, block, mut data) = (&problem.model, &problem.model.blocks[0], Data::default());
        let truth: Vec<f64> = model.parameters.iter().map(|symbol| value_for(&symbol.name()[2..]).0).collect();
        data.set_scalar(block.sample.size.as_symbol().unwrap(), Expr::int(SIZE));
        let mut sampler = Sampler::new(model, &truth, &data, 1).expect(&script);
        let columns = sampler.draw(&|| true).expect(&script).rows[0].columns.to_vec();
        let mut rows = Observations::new(0, row_symbols(block).into_iter().zip(columns).collect(), None);
        rows.condense();
        put_rows(&mut data, model, rows);
        let surface = Surface::new(&problem, &data, &|_, _, _| {}).ok().expect(&script);
        let fit = Fit::of(&surface, &data, &[]).expect(&script);
        assert!(fit.loglik >= surface.value(&truth) - 1e-6, "{script}: {:?} is not the maximum", fit.estimates);
        for (at, (estimate, truth)) in fit.estimates.iter().zip(&truth).enumerate() {
            let allowed = fit.standard_error(at).map_or(0.15 * truth, |error| 4.0 * error);
            assert!((estimate - truth).abs() < allowed, "{script}: {:?}", fit.estimates);
        }
    }
}
