//! A model together with what has been worked out about it, so that nothing is derived twice.

use super::likelihood::Likelihood;
use super::mle::Mle;
use crate::algebra::Context;
use crate::derivation::Form;
use crate::expr::{Bound, Expr};
use crate::probability::model::Model;
use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub struct Problem {
    pub model: Model,
    pub(super) shown: Shown,
    found: RefCell<Vec<(TypeId, Rc<dyn Any>)>>,
}

/// Which parts of the working the reader has seen, so that a later part need not repeat them.
#[derive(Default)]
pub(super) struct Shown {
    pub loglik: Cell<bool>,
    pub score: Cell<bool>,
}

/// What `estimate` or `estimator` has named.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub name: String,
    /// In the parameters for a target; in the data for an estimator.
    pub value: Expr,
    pub kind: QuantityKind,
}

#[derive(Clone, Debug)]
pub enum QuantityKind {
    Target,
    /// What it estimates: as written (`p`), and in the parameters.
    Estimator {
        target: Form,
        target_value: Expr,
    },
}

impl Problem {
    pub fn new(model: Model) -> Self {
        Self { model, shown: Shown::default(), found: RefCell::default() }
    }

    pub fn context(&self) -> &Context {
        &self.model.context
    }

    /// The one value of this type, worked out on first use. What was found on a spent budget is not kept.
    pub fn remembered<T: 'static>(&self, work: impl FnOnce(&Self) -> T) -> Rc<T> {
        let known =
            self.found.borrow().iter().find(|(kind, _)| *kind == TypeId::of::<T>()).map(|entry| entry.1.clone());
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| {
            let value = Rc::new(work(self));
            if !self.context().budget().is_spent() {
                self.found.borrow_mut().push((TypeId::of::<T>(), value.clone()));
            }
            value
        })
    }

    /// The facts without what ties a parameter to the data or to another. A variable keeps the sign that its ends give it.
    pub fn uncoupled(&self) -> Rc<Context> {
        self.remembered(|problem| {
            let (context, mut facts) = (problem.context(), problem.context().facts().uncoupled());
            for variable in problem.model.blocks.iter().flat_map(|block| &block.variables) {
                let mut domain = facts.domain(&variable.symbol);
                for (end, own, side) in
                    [(&mut domain.lower, &variable.domain.lower, 1), (&mut domain.upper, &variable.domain.upper, -1)]
                {
                    if let Some(own) =
                        own.as_ref().filter(|own| end.is_none() && context.sign(&(&own.value * side)).is_nonnegative())
                    {
                        *end = Bound::finite(Expr::zero(), own.closed && !context.sign(&own.value).is_nonzero());
                    }
                }
                facts.declare(&variable.symbol, domain);
            }
            Context::new(facts, context.budget())
        })
    }

    pub fn likelihood(&self) -> Rc<Likelihood> {
        self.remembered(Likelihood::of)
    }

    pub fn mle(&self) -> Rc<Mle> {
        self.remembered(Mle::of)
    }
}
