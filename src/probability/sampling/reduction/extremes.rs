//! Order statistics, through the distribution function, and the spacings of an exponential sample.

use super::{Part, Reduction};
use crate::derivation::{Form, Step};
use crate::expr::{Aggregate, Bound, Domain, Expr, Sample, Symbol};
use crate::probability::model::Block;
use crate::probability::sampling::density_name;
use crate::probability::sampling::law::{Law, Standard, monotone};
use crate::probability::sampling::statistic::as_sum;
use crate::text;

/// An order statistic's sample, body and rank.
fn as_ranked(atom: &Expr) -> Option<(Sample, &Expr, Expr)> {
    let (aggregate, sample, body) = atom.as_aggregate()?;
    let rank = match aggregate {
        Aggregate::Min => Expr::one(),
        Aggregate::Max => sample.size.clone(),
        Aggregate::Order => atom.args()[2].clone(),
        _ => return None,
    };
    Some((sample, body, rank))
}

impl Reduction<'_> {
    pub(super) fn reduce_extremes(&mut self, block: &Block) -> Option<()> {
        self.order_the_variable_itself(block);
        let atoms: Vec<Expr> = self.atoms(block).into_iter().filter(|atom| as_sum(atom).is_none()).collect();
        let (sample, body, _) = as_ranked(atoms.first()?)?;
        self.require_size(&sample.size, atoms.len() as i64)?;
        let context = self.context();
        let mut ranked = atoms
            .iter()
            .map(|atom| as_ranked(atom).filter(|found| found.1 == body).map(|found| (atom, found.2)))
            .collect::<Option<Vec<_>>>()?;
        let is_below = |a: &Expr, b: &Expr| a.is_one() || *b == sample.size || context.sign(&(b - a)).is_positive();
        ranked.sort_by_cached_key(|(_, rank)| {
            atoms.iter().filter_map(as_ranked).filter(|other| other.2 != *rank && is_below(&other.2, rank)).count()
        });
        if !ranked.windows(2).all(|pair| is_below(&pair[0].1, &pair[1].1)) {
            return None;
        }
        // Each rank lies in the sample, above the one before it.
        let mut passed = Expr::zero();
        for rank in ranked.iter().map(|pair| pair.1.clone()).chain([&sample.size + 1]) {
            self.require_size(&(&rank - passed), 1)?;
            passed = rank;
        }
        let (context, variable) = (self.context(), self.fresh());
        let parent = Law::of_row(self.model_context(), block)?.transformed(&context, body, &variable)?;
        let cdf = parent.cdf(&context)?;
        let (first, rank) = &ranked[0];
        let varies = |e: &Expr| e.has_row_of(sample.block);
        if varies(&parent.density) || parent.domain.ends().any(|end| varies(&end.value)) {
            return (ranked.len() == 1).then(|| self.reduce_unequal_rows(first, &parent, &cdf))?;
        }
        let law = parent.of_rank(&context, &cdf, &sample.size, rank)?;
        self.explain_order(first, &cdf, &law, &sample.size, rank);
        self.add_order(first, law);
        for pair in ranked.windows(2) {
            let ((_, earlier_rank), (atom, rank)) = (&pair[0], &pair[1]);
            (!parent.domain.is_discrete()).then_some(())?;
            let (earlier, variable) = (self.parts.last()?.clone(), self.fresh());
            let passed = cdf.substitute(&parent.variable, &earlier.variable());
            let left = Expr::one() - &passed;
            let above = Law {
                domain: Domain { lower: Bound::open(earlier.variable()), ..parent.domain.clone() },
                density: parent.density_at(&variable.expr()) / &left,
                variable: variable.clone(),
                named: None,
                known_cdf: None,
            };
            let cdf = (cdf.substitute(&parent.variable, &variable.expr()) - passed) / left;
            let law = above.of_rank(&self.context(), &cdf, &(&sample.size - earlier_rank), &(rank - earlier_rank))?;
            let reason = text!(
                "Given {}, the larger observations are a sample from the law cut off below {}, so {} has this density.",
                Form::random(&earlier.meaning).equals(earlier.variable()),
                earlier.variable(),
                Form::random(*atom)
            );
            let name = density_name(self.model)
                .at([Form::Given(Box::new((&variable).into()), Box::new(earlier.variable().into()))]);
            self.steps.push(
                Step::show(reason, name)
                    .equals(&law.density)
                    .provided(text!("for {}", Form::membership(&variable.expr(), &law.domain))),
            );
            self.add_order(atom, law);
        }
        Some(())
    }

    /// The least or the greatest of continuous values whose laws differ with their covariates, on one support.
    fn reduce_unequal_rows(&mut self, atom: &Expr, parent: &Law, cdf: &Expr) -> Option<()> {
        let (aggregate, sample, _) = atom.as_aggregate().filter(|found| found.0 != Aggregate::Order)?;
        let has_one_support = !parent.domain.ends().any(|end| end.value.has_row_of(sample.block));
        (has_one_support && !parent.domain.is_discrete()).then_some(())?;
        let (context, t) = (self.context().declaring(&parent.variable, parent.domain.clone()), parent.variable.expr());
        let is_least = aggregate == Aggregate::Min;
        let (event, each) =
            if is_least { (atom.above(&t), Expr::one() - cdf) } else { (atom.at_most(&t), cdf.clone()) };
        let each = context.simplify(&each);
        let all = context.simplify(&sample.sum_of_terms(&context.expand(&context.log_of(&each))).exp());
        let own_cdf = if is_least { Expr::one() - &all } else { all.clone() };
        let density = context.simplify(&own_cdf.derivative(&parent.variable));
        let reason = text!("This needs every value to lie on that side of {}, and the values are independent.", &t);
        let product = Form::over(Aggregate::Product, &sample, each);
        self.steps.push(Step::show(reason, Form::probability(event)).equals(product).equals(all).unasserted());
        let reason = text!("Differentiate for the density of {}.", Form::random(atom));
        self.steps.push(Step::show(reason, density_name(self.model).at([&t])).equals(&density));
        let law = Law::new(&context, &parent.variable, parent.domain.clone(), density);
        self.add_order(atom, Law { known_cdf: Some(own_cdf), ..law });
        Some(())
    }

    fn add_order(&mut self, atom: &Expr, law: Law) {
        self.replace(&[(atom.clone(), law.variable.expr())]);
        self.parts.push(Part { meaning: atom.clone(), law });
    }

    /// max g(X) = g(max X) for a rising g, and g(min X) for a falling one.
    fn order_the_variable_itself(&mut self, block: &Block) -> Option<()> {
        let row = Law::of_row(self.model_context(), block).filter(|_| block.covariates.is_empty())?;
        let x = row.variable.expr();
        for atom in self.atoms(block) {
            let Some((sample, body, rank)) = as_ranked(&atom).filter(|found| *found.1 != x) else { continue };
            if let Some(map) = monotone(self.model_context(), body, &row.variable, &row.domain, &Symbol::dummy("#y")) {
                let rank = if map.rises { rank } else { &sample.size + 1 - rank };
                self.replace(&[(atom.clone(), body.substitute(&row.variable, &sample.order(&x, &rank)))]);
            }
        }
        Some(())
    }

    fn explain_order(&mut self, atom: &Expr, parent_cdf: &Expr, law: &Law, size: &Expr, rank: &Expr) {
        let t = law.variable.expr();
        let parent = || Form::label("F").at([&t]);
        let range = text!("for {}", Form::membership(&t, &law.domain));
        let context = self.context().declaring(&law.variable, law.domain.clone());
        let power = |base: Form, value: Expr, event: Expr, reason: &str| {
            let step = Step::show(text!(reason, &t, parent()), Form::probability(event)).equals(base.raised(size));
            step.equals(Form::from(value).raised(size)).provided(&range).unasserted()
        };
        let is_extreme = rank.is_one() || rank == size;
        self.steps.push(if rank == size {
            let reason = "The largest value is at most {} only if every value is, each with probability {}.";
            power(parent(), parent_cdf.clone(), atom.at_most(&t), reason)
        } else if rank.is_one() {
            let reason = "The smallest value exceeds {} only if every value does, each with probability 1 − {}.";
            let survival = context.simplify(&(Expr::one() - parent_cdf));
            power(Form::sum_of([Form::from(1), parent().negative()]), survival, atom.above(&t), reason)
        } else {
            Step::show("One observation has this distribution function.", parent()).equals(parent_cdf).provided(&range)
        });
        let reason = match (law.domain.is_discrete(), is_extreme) {
            (true, _) => text!("Differences give the pmf of {}.", Form::random(atom)),
            (false, true) => text!("Differentiate for the density of {}.", Form::random(atom)),
            (false, false) => text!(
                "For {} to lie at {}, one observation must lie there, {} below and {} above.",
                Form::random(atom),
                &t,
                rank - 1,
                size - rank
            ),
        };
        self.steps.push(Step::show(reason, density_name(self.model).at([&t])).equals(&law.density));
    }

    /// An extreme beside a sum of terms that are exponential from that end: the excesses over it are exponential again.
    pub(super) fn reduce_spacings(&mut self, block: &Block) -> Option<()> {
        let context = self.model_context();
        self.order_the_variable_itself(block)?;
        self.open_sums();
        let sum = self.sole_sum(block)?;
        let term = self.law_of_term(block, &sum.body)?;
        let Standard::Gamma { shape, rate } = &term.standard else { return None };
        let row = Law::of_row(self.model_context(), block).filter(|_| shape.is_one() && sum.sample == block.sample)?;
        let rises =
            monotone(context, &(&sum.body * &term.scale), &row.variable, &row.domain, &Symbol::dummy("#y"))?.rises;
        let extreme = sum.sample.aggregate(if rises { Aggregate::Min } else { Aggregate::Max }, &row.variable.expr());
        if self.atoms(block).iter().any(|atom| as_sum(atom).is_none() && *atom != extreme) {
            return None;
        }
        self.require_size(&sum.sample.size, 2)?;
        let at_extreme = sum.body.substitute(&row.variable, &extreme);
        let meaning = sum.sample.sum(&context.simplify(&((&sum.body - &at_extreme) * &term.scale)));
        let excess = self.add_standard(meaning, Standard::Gamma { shape: &sum.sample.size - 1, rate: rate.clone() });
        self.replace_sum(&sum, &(&sum.sample.size * at_extreme + &term.scale * &excess));
        self.cancel_beside(std::slice::from_ref(&excess));
        let each = Form::row(term.standard.statement(context, &term.standardised(context, &sum.body)));
        let reason = text!(
            "Each {}. This law has no memory, so the other {} values exceed the least by exponential amounts that are independent of {}.",
            each,
            &sum.sample.size - 1,
            Form::random(&extreme)
        );
        self.state_laws(reason, &[excess]);
        if self.atoms(block).is_empty() { Some(()) } else { self.reduce_extremes(block) }
    }
}
