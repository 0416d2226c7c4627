//! A long sum that a model repeats, such as a linear predictor, shown by one letter.

use super::{Form, Report, Step};
use crate::expr::{Expr, Role, Symbol};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

const LEAST_TERMS: usize = 4;
/// A sum that is shown less often than this is written out.
const LEAST_USES: usize = 6;

impl Report {
    /// Names the first long sum of parameters in the density, by a letter that is not `taken`. The result keeps its formulas.
    pub fn abbreviate(&mut self, density: &Expr, taken: &[String]) {
        let letter = ["v", "q", "r", "m", "d"]
            .into_iter()
            .find(|letter| taken.iter().all(|name| !name.eq_ignore_ascii_case(letter)));
        let Some((sum, letter)) = long_sum(density).zip(letter) else { return };
        let name = Symbol::new(letter, sum.free_block().map_or(Role::Constant, |block| Role::Covariate { block }));
        let shortener = Shortener { sum, name, known: RefCell::default(), uses: Cell::new(0) };
        let (mut sections, mut first_use) = (self.sections.clone(), None);
        for (section, steps) in sections.iter_mut().map(|section| &mut section.steps).enumerate() {
            for (at, step) in steps.iter_mut().enumerate() {
                step.change_forms(&|form| shortener.form(form));
                first_use = first_use.or((shortener.uses.get() > 0).then_some((section, at)));
            }
        }
        if let Some((section, at)) = first_use.filter(|_| shortener.uses.get() >= LEAST_USES) {
            let definition = Form::row(Form::from(&shortener.name).equals(&shortener.sum));
            sections[section].steps.insert(at, Step::show("For short, write", definition).unasserted().answer());
            self.sections = sections;
        }
    }
}

/// The terms with a parameter, and no data, of the first sum that has enough of them.
fn long_sum(e: &Expr) -> Option<Expr> {
    if e.size() <= LEAST_TERMS || !e.has_parameter() || e.has_integral() {
        return None;
    }
    let is_plain = |term: &Expr| term.has_parameter() && !term.has_data() && !term.any(&Expr::is_sum);
    let own = (e.terms().len() >= LEAST_TERMS).then(|| e.split_terms(is_plain).0).filter(|sum| {
        sum.terms().len() >= LEAST_TERMS && sum.symbols().iter().filter(|it| it.is_parameter()).count() >= LEAST_TERMS
    });
    own.map(|sum| if sum.terms()[0].looks_negative() { sum.negated() } else { sum })
        .or_else(|| e.args().iter().find_map(long_sum))
}

/// A parameter that is shown with a hat is not the one in the sum.
fn has_other_name(form: &Form) -> bool {
    match form {
        Form::Sum(parts) | Form::Product(parts) => parts.iter().any(has_other_name),
        Form::Negative(inner) | Form::Quotient(inner, _) | Form::Power(inner, _) => has_other_name(inner),
        _ => matches!(form, Form::Means(..)),
    }
}

struct Shortener {
    sum: Expr,
    name: Symbol,
    known: RefCell<FxHashMap<Expr, Expr>>,
    uses: Cell<usize>,
}

impl Shortener {
    fn form(&self, form: &Form) -> Form {
        let shorter = match form {
            Form::Value(value) => self.value(value).map(Form::Value),
            // Terms that are laid out keep their order, unless the sum is among them.
            Form::Sum(terms) if terms.len() >= self.sum.terms().len() && !has_other_name(form) => {
                let short =
                    form.lower().and_then(|whole| self.value(&whole).filter(|short| short.terms().len() < terms.len()));
                short.map(|short| Form::of(&short))
            }
            _ => None,
        };
        self.uses.update(|uses| uses + usize::from(shorter.is_some()));
        shorter.unwrap_or_else(|| form.map_parts(&|part| self.form(part)))
    }

    fn value(&self, value: &Expr) -> Option<Expr> {
        let mut known = self.known.borrow_mut();
        let short = known.entry(value.clone()).or_insert_with(|| value.replace_sum(&self.sum, &self.name.expr()));
        (short != value).then(|| short.clone())
    }
}
