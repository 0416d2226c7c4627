//! Parameters in which ℓ is quadratic, as in a regression: their scores are linear equations.

use super::notation::{abbreviated, centred_sums};
use super::profile::Profile;
use crate::algebra::{with_common_factor, with_signs_settled};
use crate::derivation::{Form, Step, Text, Weight};
use crate::expr::{Domain, Expr, Relation, Symbol};
use crate::text;

/// Past this many unknowns, Cramer's rule is of no use to a reader, and the equations stand.
const MAX_SOLVED: usize = 3;

/// Σ weightsⱼ·θⱼ = total, from the score of one parameter.
struct Row {
    parameter: Symbol,
    weights: Vec<Expr>,
    total: Expr,
}

pub(super) fn solve_together(profile: &mut Profile) -> Option<()> {
    let has_covariates = profile.problem.model.blocks.iter().any(|block| !block.covariates.is_empty());
    (has_covariates && profile.conditions.is_empty() && profile.is_settled()).then_some(())?;
    let (mut rows, equations) = normal_equations(profile)?;
    let parameters: Vec<Symbol> = rows.iter().map(|row| row.parameter.clone()).collect();
    let reason = text!(
        "The log-likelihood is quadratic in {}. Set their scores to zero to get the normal equations.",
        Text::listing(&parameters)
    );
    profile.steps.push(Step::lines(reason, equations.iter().map(|gap| Form::from(gap).equals(0))).equations());
    let is_intercept = |(index, row): (usize, &Row)| !row.weights[index].has_aggregate();
    if rows.iter().enumerate().filter(|pair| !is_intercept(*pair)).count() > MAX_SOLVED {
        profile.steps.last_mut()?.weight = Weight::Answer;
        let why = text!("{} There is one solution unless some covariate is a combination of the others.", CONCAVE);
        profile.steps.push(Step::say(why));
        profile.defer(&parameters, equations);
        return Some(());
    }
    let mut values = Vec::new();
    while let Some(index) = rows.iter().enumerate().position(is_intercept).filter(|_| rows.len() > 1) {
        values.push(sweep(profile, &mut rows, index));
    }
    let (slopes, determinant) = by_cramers_rule(profile, &rows);
    let sums = centred_sums(rows.iter().flat_map(|row| row.weights.iter().chain([&row.total])));
    let shown = |e: &Expr| abbreviated(e, &sums, &[]);
    let solved = |(parameter, value): &(Symbol, Expr)| Form::from(parameter).equals(shown(value));
    if !values.is_empty() {
        let intercepts = Text::listing(values.iter().map(|(parameter, _)| parameter));
        profile.steps.push(Step::lines(text!("Solve for {}.", intercepts), values.iter().map(solved)).equations());
        let reduced = |row: &Row| {
            let terms = row.weights.iter().zip(&rows).map(|(weight, own)| shown(&(weight * &own.parameter)));
            Form::sum_of(terms).equals(shown(&row.total))
        };
        let rest = if rows.len() == 1 { "equation" } else { "equations" };
        profile.steps.push(Step::lines(text!("Put this in the other {}.", rest), rows.iter().map(reduced)).equations());
    }
    if !sums.is_empty() {
        profile.steps.push(Step::lines("Here", sums.iter().map(|(sum, name)| name.clone().equals(sum))).answer());
    }
    profile.steps.push(Step::lines("So", slopes.iter().map(solved)).equations());
    profile.steps.push(Step::say(CONCAVE));
    profile.provisos.push(determinant.related(Relation::NotEqual, 0));
    profile.abbreviations.extend(sums);
    profile.remove_together([values, slopes].concat());
    Some(())
}

const CONCAVE: &str =
    "The second derivatives are minus the information, so the quadratic is concave, and the solution is its maximum.";

/// Two or more unrestricted parameters that are tied to each other by equations that hold no other parameter.
fn normal_equations(profile: &Profile) -> Option<(Vec<Row>, Vec<Expr>)> {
    let is_linear = |(parameter, score): &&(Symbol, Expr)| {
        let slope = score.derivative(parameter);
        profile.context.facts().domain(parameter) == Domain::default()
            && !(slope.is_zero() || slope.has(parameter) || slope.has_data())
    };
    let linear: Vec<&(Symbol, Expr)> = profile.scores.iter().filter(is_linear).collect();
    let are_tied = |a: &(Symbol, Expr), b: &(Symbol, Expr)| a.0 != b.0 && a.1.has(&b.0);
    let mut group = vec![*linear.iter().find(|a| linear.iter().any(|b| are_tied(a, b)))?];
    while let Some(next) = linear.iter().find(|a| !group.contains(a) && group.iter().any(|b| are_tied(a, b))) {
        group.push(next);
    }
    let group: Vec<_> = linear.into_iter().filter(|member| group.contains(member)).collect();
    let curvature = with_common_factor(&group[0].1.derivative(&group[0].0).negated());
    let scale = curvature.split_factors(|factor| !factor.has_aggregate() && factor.exponent().looks_negative()).0;
    let equations: Vec<Expr> = group.iter().map(|(_, score)| score.distribute(&scale.recip())).collect();
    let zeros: Vec<(Symbol, Expr)> = group.iter().map(|(parameter, _)| (parameter.clone(), Expr::zero())).collect();
    let row = |((parameter, _), equation): (&(Symbol, Expr), &Expr)| {
        let weights: Vec<Expr> = zeros.iter().map(|(by, _)| equation.derivative(by).negated()).collect();
        let total = equation.substitute_all(&zeros);
        let is_plain =
            !total.has_parameter() && weights.iter().all(|weight| !weight.has_parameter() && !weight.has_data());
        (is_plain && !total.is_fault()).then(|| Row { parameter: parameter.clone(), weights, total })
    };
    Some((zeros.iter().zip(&equations).map(row).collect::<Option<_>>()?, equations))
}

/// Solves one row for its parameter, and takes that parameter out of the others.
fn sweep(profile: &Profile, rows: &mut Vec<Row>, index: usize) -> (Symbol, Expr) {
    let simplify = |e: Expr| profile.context.simplify(&e);
    let mut own = rows.remove(index);
    let pivot = own.weights.remove(index);
    let others = own.weights.iter().zip(&*rows).map(|(weight, row)| simplify(-weight / &pivot) * &row.parameter);
    let value = others.sum::<Expr>() + simplify(&own.total / &pivot);
    for row in rows {
        let share = row.weights.remove(index) / &pivot;
        for (entry, above) in row.weights.iter_mut().zip(&own.weights).chain([(&mut row.total, &own.total)]) {
            *entry = by_samples(profile, &(&*entry - &share * above));
        }
    }
    (own.parameter, value)
}

/// Each sample's terms at their simplest, so that they stay apart.
fn by_samples(profile: &Profile, e: &Expr) -> Expr {
    let sample_of = |term: &Expr| {
        let sums = term.find_all(&|part| part.as_aggregate().is_some());
        sums.first().and_then(Expr::as_aggregate).map(|(_, sample, _)| sample.block)
    };
    let mut terms = e.terms().to_vec();
    terms.sort_by_cached_key(sample_of);
    let groups = terms.chunk_by(|a, b| sample_of(a) == sample_of(b));
    groups.map(|group| profile.context.simplify(&group.iter().cloned().sum())).sum()
}

fn by_cramers_rule(profile: &Profile, rows: &[Row]) -> (Vec<(Symbol, Expr)>, Expr) {
    let with_totals_in = |column: Option<usize>| {
        let entries = |row: &Row| {
            let entry =
                |(index, weight): (usize, &Expr)| if Some(index) == column { &row.total } else { weight }.clone();
            row.weights.iter().enumerate().map(entry).collect()
        };
        determinant(&rows.iter().map(entries).collect::<Vec<_>>())
    };
    let below = with_totals_in(None);
    let value = |(column, row): (usize, &Row)| {
        let quotient = with_signs_settled(&(with_totals_in(Some(column)) / &below));
        (row.parameter.clone(), if quotient.size() < 20 { profile.context.simplify(&quotient) } else { quotient })
    };
    (rows.iter().enumerate().map(value).collect(), below)
}

/// By cofactors, with each entry left whole.
fn determinant(matrix: &[Vec<Expr>]) -> Expr {
    let Some((first, rest)) = matrix.split_first() else { return Expr::one() };
    let term = |(column, entry): (usize, &Expr)| {
        let minor: Vec<Vec<Expr>> = rest.iter().map(|row| [&row[..column], &row[column + 1..]].concat()).collect();
        determinant(&minor).distribute(&(entry * if column % 2 == 0 { 1 } else { -1 }))
    };
    if rest.is_empty() { first[0].clone() } else { first.iter().enumerate().map(term).sum() }
}
