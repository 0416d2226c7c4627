//! L = h(x) g(T, θ), and the working that shows it.

use super::gather::exponential;
use super::wording::{data, parameters, statistic_label};
use crate::derivation::{Claim, Form, Step, Text};
use crate::expr::{Aggregate, Expr, Function, Symbol};
use crate::inference::Problem;
use crate::inference::likelihood::likelihood_label;
use crate::probability::family::{Edge, Split};
use crate::probability::model::Block;
use crate::text;

/// L = h(x) g(T, θ).
pub struct Factorisation {
    /// In the data: Σx, max x.
    pub statistics: Vec<Expr>,
    pub h: Expr,
    /// In the parameters and `Factorisation::stand_in(0)`, `(1)`, ..., with the indicator of a moving support.
    pub g: Expr,
}

impl Factorisation {
    /// T₁ for index 0.
    pub fn stand_in(index: usize) -> Symbol {
        Symbol::dummy(&format!("T{}", index + 1))
    }

    /// `None` if a sample of several rows leaves something that does not split.
    pub(super) fn of(problem: &Problem, edges: Option<&[Edge]>) -> Option<Self> {
        let (family, blocks) = (problem.family(), &problem.model.blocks);
        let is_split = |(block, row): (&Block, &Split)| {
            block.is_once() || row.is_exponential() && (edges.is_some() || block.moving_support().is_empty())
        };
        if !blocks.iter().zip(&family.rows).all(is_split) {
            return None;
        }
        let unparted: Vec<Expr> = match edges {
            Some(_) => Vec::new(),
            None => blocks.iter().flat_map(|block| block.moving_support()).collect(),
        };
        let (whole, edges) = (&family.whole, edges.unwrap_or_default());
        let is_datum = |e: &Expr| e.as_symbol().is_some_and(Symbol::is_data);
        let mut statistics: Vec<Expr> = Vec::new();
        let entangled = unparted.iter().chain([&whole.rest]).flat_map(|e| e.find_all(&is_datum));
        let of_terms = whole.terms.iter().map(|term| term.statistic.clone());
        for statistic in entangled.chain(edges.iter().map(|edge| edge.statistic.clone())).chain(of_terms) {
            if !statistics.contains(&statistic) {
                statistics.push(statistic);
            }
        }
        // Beside a single observation, a function of it adds nothing.
        let singles: Vec<Expr> = statistics.iter().filter(|statistic| is_datum(statistic)).cloned().collect();
        statistics.retain(|s| is_datum(s) || !s.find_all(&is_datum).iter().all(|datum| singles.contains(datum)));

        let named = |e: &Expr| {
            e.rewrite(&|part| statistics.iter().position(|own| own == part).map(|at| Self::stand_in(at).expr()))
        };
        // The −1 of an exponent θ − 1 belongs to h.
        let naturals: Vec<(Expr, Expr)> = whole.terms.iter().map(|term| parted(&term.natural)).collect();
        let terms = || whole.terms.iter().zip(&naturals);
        let linear: Expr = terms().map(|(term, (moving, _))| moving * named(&term.statistic)).sum();
        let base = &whole.base + terms().map(|(term, (_, fixed))| fixed * &term.statistic).sum::<Expr>();
        let inside = edges.iter().map(|edge| edge.condition(&named(&edge.statistic))).chain(unparted.iter().map(named));
        let g = exponential(problem.context(), &(linear + &whole.normaliser + named(&whole.rest)))
            * Expr::and(inside).indicator();
        Some(Self { h: exponential(problem.context(), &base), g, statistics })
    }

    /// The expression with the statistics in place of their stand-ins.
    pub fn in_the_data(&self, e: &Expr) -> Expr {
        let values = self.statistics.iter().enumerate().map(|(at, statistic)| (Self::stand_in(at), statistic.clone()));
        e.substitute_all(&values.collect::<Vec<_>>())
    }

    /// T, or T₁ and T₂.
    pub(super) fn labels(&self) -> Vec<Form> {
        (0..self.statistics.len()).map(|at| statistic_label("T", at, self.statistics.len())).collect()
    }

    /// T = Σx, or T = (Σx, Σx²).
    pub(super) fn definition(&self) -> Form {
        Form::label("T").equals(Form::tuple(&self.statistics))
    }

    /// From L, which has been shown, to h and g. `shown` is the statistic, and g is written in `arguments`.
    pub(super) fn working(&self, problem: &Problem, shown: Form, arguments: Vec<Form>, g: Form) -> Vec<Step> {
        let parameters_as_forms = problem.model.parameters.iter().map(Form::from).collect();
        let g_name = Form::Apply(Box::new(Form::label("g")), vec![arguments, parameters_as_forms]);
        let h_name = Form::label("h").at(data(&problem.model));
        let product = Form::label("L").equals(Form::Product(vec![h_name.clone(), g_name.clone()]));
        let reason = text!(
            "The factors that involve {} depend on the data only through {}, so {}, with",
            parameters(&problem.model),
            shown,
            product
        );
        let mut factors = Step::lines(reason, [h_name.equals(&self.h), g_name.equals(g)]);
        factors.claims.push(Claim::Equal(problem.likelihood().with_indicator(), &self.h * self.in_the_data(&self.g)));
        self.rearrangement(problem).into_iter().chain([factors]).collect()
    }

    /// The working, with g in the statistic's own name.
    pub(super) fn own_working(&self, problem: &Problem) -> Vec<Step> {
        let lone = Symbol::dummy("T").expr();
        let g = if self.statistics.len() == 1 { self.g.substitute(&Self::stand_in(0), &lone) } else { self.g.clone() };
        self.working(problem, self.definition(), self.labels(), g.into())
    }

    /// The chain from the likelihood to h × g, unless that would only reorder its factors.
    fn rearrangement(&self, problem: &Problem) -> Option<Step> {
        let (likelihood, theta) = (problem.likelihood(), parameters(&problem.model));
        let (indicator, g) = (Expr::and(likelihood.support.iter().cloned()).indicator(), self.in_the_data(&self.g));
        let mut lines = expansions(problem, &likelihood.product);
        let has_counts = likelihood.product.any(&|e| e.as_call(Function::Ind).is_some() && !e.has_parameter());
        let reason = match (lines.is_empty(), has_counts, self.h.is_one()) {
            (false, ..) => text!("Multiply out the exponent, and keep together the factors that involve {}.", theta),
            (_, true, _) => "Write the counts in as few statistics as the support allows.".into(),
            (_, _, true) => return None,
            _ => text!("Set the factors that involve {} apart from those that do not.", theta),
        };
        lines.pop_if(|last| &*last * &indicator == &self.h * &g);
        let start = Step::show(reason, likelihood_label(&problem.model.parameters));
        let chain = lines.into_iter().fold(start, |chain, line| chain.equals(line * &indicator));
        Some(chain.equals(if self.h.is_one() {
            Form::from(g)
        } else {
            Form::Times(vec![Form::from(&self.h), g.into()])
        }))
    }

    pub(super) fn steps(&self, problem: &Problem) -> Vec<Step> {
        let conclusion = Step::show(
            text!("By the factorisation criterion, this statistic is sufficient for {}:", parameters(&problem.model)),
            self.definition(),
        );
        let mut steps = self.own_working(problem);
        steps.push(conclusion.answer());
        steps.extend(
            self.familiar_equivalent()
                .map(|other| Step::say(text!("So is any one-to-one function of it, such as {}.", other))),
        );
        steps
    }

    /// x̄ for Σx, ∏x for Σ log x, and the mean with the centred sum of squares for (Σx, Σx²).
    fn familiar_equivalent(&self) -> Option<Text> {
        let summed = |statistic: &Expr| match statistic.as_aggregate()? {
            (Aggregate::Sum, sample, body) => Some((sample, body.clone())),
            _ => None,
        };
        let form = match self.statistics.iter().map(summed).collect::<Option<Vec<_>>>()?.as_slice() {
            [(sample, body)] if body.as_symbol().is_some() => Form::from(sample.mean(body)),
            [(sample, body)] => Form::from(sample.product(&body.as_call(Function::Log)?[0])),
            [(sample, body), (_, square)] if body.as_symbol().is_some() && *square == body.pow(2) => {
                Form::tuple([sample.mean(body), sample.sum(&(body - sample.mean(body)).pow(2))])
            }
            _ => return None,
        };
        Some(form.into())
    }
}

/// The terms of a natural parameter that hold a parameter, and the others.
fn parted(natural: &Expr) -> (Expr, Expr) {
    let (bracket, multiple) = natural.split_factors(Expr::has_parameter);
    let (moving, fixed) = bracket.split_terms(Expr::has_parameter);
    (moving * &multiple, fixed * multiple)
}

/// L with each summand that mixes data and parameters multiplied out, and then with the sum taken term by term.
fn expansions(problem: &Problem, product: &Expr) -> Vec<Expr> {
    let context = problem.context();
    let is_power_of_sum =
        |e: &Expr| e.base().is_sum() && e.has_parameter() && e.has_data() && e.exponent().as_i64() > Some(1);
    let opened = |by_terms: bool| {
        product.rewrite(&|e| match e.as_aggregate() {
            Some((Aggregate::Sum, sample, body)) if body.any(&is_power_of_sum) => {
                let body = context.expand(body);
                Some(if by_terms { sample.sum_of_terms(&body) } else { sample.sum(&body) })
            }
            Some(_) => Some(e.clone()),
            None => None,
        })
    };
    let first = opened(false);
    if first == *product { Vec::new() } else { vec![first, opened(true)] }
}
