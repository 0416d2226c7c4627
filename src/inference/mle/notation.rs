//! How estimates, and sums that have been given a name, are written in the working.

use crate::derivation::{Form, Step};
use crate::expr::{Aggregate, Expr, Symbol};

/// The step with a hat on each of these parameters. It is still checked in the parameters themselves.
pub(super) fn hatted(mut step: Step, parameters: &[Symbol]) -> Step {
    if parameters.is_empty() {
        return step;
    }
    let hat = |symbol: &Symbol| parameters.contains(symbol).then(|| Form::hat(symbol).meaning(&symbol.expr()));
    step.change_forms(&|form| form.renamed(&hat));
    step
}

/// The expression with each of these sums under its name, and a hat on each of these parameters.
pub(super) fn abbreviated(e: &Expr, abbreviations: &[(Expr, Form)], hatted: &[Symbol]) -> Form {
    let stand_ins: Vec<Symbol> = (0..abbreviations.len()).map(|index| Symbol::dummy(&format!("#{index}"))).collect();
    let short = e.rewrite(&|part| Some(stand_ins[abbreviations.iter().position(|(sum, _)| sum == part)?].expr()));
    Form::of(&short).renamed(&|symbol| match stand_ins.iter().position(|own| own == symbol) {
        Some(index) => Some(abbreviations[index].1.clone()),
        None => hatted.contains(symbol).then(|| Form::hat(symbol)),
    })
}

/// The usual name of each Σ(tᵢ − t̄)(yᵢ − ȳ) in these expressions: S with the subscript ty.
pub(super) fn centred_sums<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Vec<(Expr, Form)> {
    let centred_variable = |deviation: &Expr| {
        let (variable, mean) = deviation.split_terms(|term| term.as_symbol().is_some());
        let is_centred = matches!((-mean).as_aggregate(), Some((Aggregate::Mean, _, body)) if *body == variable);
        variable.as_symbol().filter(|_| is_centred).cloned()
    };
    let name = |sum: &Expr| {
        let (Aggregate::Sum, _, body) = sum.as_aggregate()? else { return None };
        let mut pair = match body.factors() {
            [square] if square.exponent().as_i64() == Some(2) => [square.base(); 2],
            [u, v] => [u, v],
            _ => return None,
        }
        .map(centred_variable)
        .into_iter()
        .collect::<Option<Vec<_>>>()?;
        pair.sort_by_key(Symbol::is_data);
        let joint = if pair.iter().all(|symbol| symbol.name().len() == 1) { "" } else { "," };
        Some(Form::subscripted("S", [pair[0].name(), pair[1].name()].join(joint)))
    };
    let mut sums: Vec<Expr> = expressions.into_iter().flat_map(|e| e.find_all(&|part| name(part).is_some())).collect();
    sums.sort_by_cached_key(|sum| (sum.has_data(), sum.clone()));
    sums.dedup();
    sums.into_iter().filter_map(|sum| Some((sum.clone(), name(&sum)?))).collect()
}
