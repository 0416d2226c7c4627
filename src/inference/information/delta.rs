//! The estimate of a function of the parameters, by invariance, and its variance, by the delta method.

use super::bound::Inverse;
use super::limit_law::{exceptions, normal, when_large, zeros};
use super::observed::observed_name;
use super::{information_name, inverse_of};
use crate::derivation::{Accent, Claim, Form, Link, Report, Step, Text, Value};
use crate::expr::{Bound, Domain, Expr, Head, Role, Symbol};
use crate::inference::Problem;
use crate::inference::mle::Outcome;
use crate::text;

struct Target<'a> {
    problem: &'a Problem,
    /// The name that it was given, as a symbol of its own.
    symbol: Symbol,
    value: &'a Expr,
    /// The name of the function: g, unless the model has one.
    function: &'static str,
}

/// Invariance and the delta method for the target called `name`. `working` leads from what was typed to `value`.
pub fn estimate(problem: &Problem, name: &str, value: &Expr, working: Vec<Step>) -> Report {
    let declared = problem.context().facts().symbols();
    let is_free = |letter: &&str| *letter != name && declared.iter().all(|symbol| symbol.name() != *letter);
    let function = ["g", "h", "G"].into_iter().find(is_free).unwrap_or("g");
    let target = Target { problem, symbol: Symbol::new(name, Role::Constant), value, function };
    let (mut steps, mut fields) = (working, vec![("formula", Value::from(value))]);
    let (estimate, variance) = if value.has_parameter() {
        (target.by_invariance(&mut steps), target.by_delta_method(&mut steps))
    } else {
        steps.push(Step::show("This does not depend on the parameters, so there is nothing to estimate.", &target.symbol).equals(value).unasserted().answer());
        (Ok(value.clone()), Ok(Expr::zero()))
    };
    let why = estimate.as_ref().err().or(variance.as_ref().err()).cloned();
    fields.extend([("mle", estimate.ok().into()), ("variance", variance.ok().into())]);
    fields.extend(why.map(|why| ("why", why.into())));
    Report::new(text!("Estimating {}", &target.symbol), steps, Value::object(fields))
}

impl Target<'_> {
    fn used(&self) -> Vec<Symbol> {
        self.problem.model.parameters.iter().filter(|parameter| self.value.has(parameter)).cloned().collect()
    }

    fn hat(&self) -> Form {
        Form::accented(&self.symbol, Accent::Hat)
    }

    fn by_invariance(&self, steps: &mut Vec<Step>) -> Result<Expr, Text> {
        let (mle, context, used) = (self.problem.mle(), self.problem.context(), self.used());
        let definition = Form::label(self.function).at(&used).equals(self.value);
        let estimates: Vec<(Symbol, Expr)> = match &mle.outcome {
            Outcome::Closed(estimates) | Outcome::Implicit { estimates, .. } => estimates.clone(),
            Outcome::Interval(ranges) => ranges.iter().filter(|(_, from, to)| from == to).map(|(parameter, at, _)| (parameter.clone(), at.clone())).collect(),
            Outcome::None(why) | Outcome::Unknown(why) => {
                let lack = if matches!(mle.outcome, Outcome::None(_)) { "The parameters have no single estimate to put into {}." } else { "No estimate of the parameters was found to put into {}." };
                steps.push(Step::say(text!(lack, definition)).answer());
                return Err(why.clone());
            }
        };
        // One estimate may be written in terms of another.
        let raw = estimates.iter().fold(self.value.clone(), |value, _| if value.has_parameter() { value.substitute_all(&estimates) } else { value });
        let (estimate, hats) = (context.simplify(&raw), &self.problem.model.parameters);
        let known = estimates.iter().filter(|(parameter, _)| used.contains(parameter));
        let known = Text::listing(known.map(|(parameter, estimate)| Form::hat(parameter).equals(Form::with_hats(estimate, hats))));
        let reason = text!("Write {}. By invariance, the estimate of a function is that function of the estimate", definition);
        let reason = if known.is_empty() { reason.then(".") } else { reason.then(text!(", with {}.", known)) };
        let step = Step::show(reason, self.hat()).equals(Form::with_hats(self.value, hats));
        let provisos = Text::listing(&mle.provisos);
        if estimate.has_parameter() || estimate.is_fault() {
            let step = if estimate.size() <= self.value.size() + 4 { step.equals(Form::with_hats(&estimate, hats)) } else { step };
            steps.push(step.unasserted().answer());
            return Err(match mle.outcome {
                Outcome::Interval(_) => "the maximiser is not unique".into(),
                _ => "the estimate has no closed form; `fit` gives its value".into(),
            });
        }
        steps.push(step.equals(&estimate).claiming(Claim::Equal(raw, estimate.clone())).provided(provisos).answer());
        Ok(estimate)
    }

    fn by_delta_method(&self, steps: &mut Vec<Step>) -> Result<Expr, Text> {
        let (problem, context) = (self.problem, self.problem.context());
        let (parameters, information) = (&problem.model.parameters, problem.information());
        let mut decline = |why: Text| {
            steps.push(Step::say(text!("The delta method does not apply: {}.", &why)).answer());
            Err(why)
        };
        if let (Err(why), false) = (&information.expected, information.is_regular) {
            return decline(text!("the model is not regular, as {}", why));
        }
        let variance = problem.bound_for(self.value);
        if variance.is_none() && matches!(*problem.inverse_information(), Inverse::Singular(_)) {
            return decline(text!("the information is singular, and the data do not determine {}", &self.symbol));
        }
        let gradient: Vec<Expr> = parameters.iter().map(|by| context.simplify(&self.value.derivative(by))).collect();
        let name = match &parameters[..] {
            [only] => Form::primed(self.function, 1).at([only]),
            _ => Form::Product(vec![Form::label("nabla"), Form::label(self.function)]),
        };
        let step = Step::show(if parameters.len() == 1 { "Its derivative is".into() } else { text!("Its gradient by {} is", Form::tuple(parameters)) }, &name);
        let claim = |(by, slope): (&Symbol, &Expr)| Claim::Derivative { of: self.value.clone(), by: by.clone(), is: slope.clone() };
        steps.push(parameters.iter().zip(&gradient).map(claim).fold(step.equals(Form::tuple(&gradient)), Step::claiming));
        let Some(variance) = variance else {
            let why = information.expected.as_ref().err().cloned().unwrap_or_else(|| "the inverse of the information was not found".into());
            steps.push(self.without_formula(&name));
            return Err(why);
        };
        let mut step = Step::show("By the delta method, the large-sample variance is", self.formula(&name, information_name(problem)));
        if let (Ok(matrix), [slope]) = (&information.expected, &gradient[..]) {
            step = step.equals(Form::of(slope).raised(2).divided_by(&matrix[0][0]));
        }
        steps.push(step.equals(&variance));
        let renamed = self.in_own_terms(&variance);
        steps.extend(renamed.iter().map(|(step, _)| step.clone()));
        let law = normal(&self.symbol, renamed.map_or_else(|| variance.clone(), |(_, variance)| variance));
        let step = Step::show(when_large(problem).then(", approximately,"), self.hat()).link(Link::Distributed, law);
        steps.push(step.provided(Text::listing(&information.conditions)).answer());
        steps.extend(self.flat_places(&gradient, &name).into_iter().chain(exceptions(problem)).map(|remark| Step::say(remark).answer()));
        Ok(variance)
    }

    /// g′(θ)²/I(θ), or ∇gᵀ I⁻¹ ∇g.
    fn formula(&self, gradient: &Form, information: Form) -> Form {
        match self.problem.model.parameters.len() {
            1 => gradient.clone().raised(2).divided_by(information),
            _ => Form::Product(vec![gradient.clone().raised(Form::words("T")), inverse_of(self.problem, information), gradient.clone()]),
        }
    }

    fn without_formula(&self, gradient: &Form) -> Step {
        let is_observed = self.problem.information().expected.is_err();
        let (reason, information) = match is_observed {
            true => ("By the delta method with the observed information, and the derivative taken at the estimate, approximately,", observed_name(self.problem)),
            false => ("By the delta method, approximately,", information_name(self.problem)),
        };
        Step::show(reason, self.hat()).link(Link::Distributed, normal(&self.symbol, self.formula(gradient, information))).answer()
    }

    /// The variance with one parameter exchanged for the target: −p² log p/n.
    fn in_own_terms(&self, variance: &Expr) -> Option<(Step, Expr)> {
        let (outer, used) = (self.problem.context(), self.used());
        let is_renaming = self.value.as_symbol().is_some_and(|parameter| parameter.name() == self.symbol.name());
        (!is_renaming && !variance.has_aggregate() || used.len() == 1 && !is_renaming).then_some(())?;
        let end = |edge: i64, side: i64| outer.sign(&((self.value - edge) * side)).is_positive().then(|| Bound::open(edge)).flatten();
        let domain = Domain::interval(end(1, 1).or_else(|| end(0, 1)), end(0, -1).or_else(|| end(1, -1)));
        let context = outer.declaring(&self.symbol, domain);
        let exchanged = |parameter: &Symbol| {
            let roots = context.solve(&(self.value - &self.symbol), parameter)?;
            let [root] = &roots[..] else { return None };
            let rewritten = context.simplify(&variance.substitute(parameter, &root.value));
            let is_plain = !rewritten.any(&|e| matches!(e.head(), Head::Cases | Head::Call(crate::expr::Function::LambertW)));
            (is_plain && rewritten.has(&self.symbol)).then(|| (Form::from(parameter).equals(&root.value), rewritten))
        };
        let attempts = || used.iter().filter(|parameter| variance.has(parameter)).filter_map(exchanged).min_by_key(|(_, rewritten)| rewritten.size());
        let (inversion, rewritten) = outer.budget().within(100_000, attempts)?;
        let allowance = if rewritten.has_parameter() { 0 } else { variance.size() + 6 };
        (rewritten.size() <= variance.size() + allowance).then_some(())?;
        let shown = Form::from(&rewritten).meaning(&rewritten.substitute(&self.symbol, self.value));
        let mut step = Step::show(text!("Since {}, in terms of {} this is", inversion, &self.symbol), variance).equals(shown);
        step.check(outer.points()).ok()?;
        Some((step, rewritten))
    }

    /// Where the gradient vanishes, the first-order term is gone and the limit is not normal.
    fn flat_places(&self, gradient: &[Expr], name: &Form) -> Option<Text> {
        let problem = self.problem;
        if gradient.iter().any(|slope| problem.context().sign(slope).is_nonzero()) {
            return None;
        }
        let consequence = "the variance above is zero and the normal limit fails: the error is then of second order";
        let place = match &self.used()[..] {
            [parameter] => zeros(problem, &gradient[problem.model.parameters.iter().position(|own| own == parameter)?], parameter),
            _ => None,
        };
        match place {
            Some(places) if places.is_empty() => None,
            Some(places) => Some(text!("At {} the derivative vanishes, so {}.", Form::one_or(&places, Form::Or), consequence)),
            None => Some(text!("Wherever {}, {}.", name.clone().equals(0), consequence)),
        }
    }
}
