//! The large-sample law of a function of the estimates, by the delta method.

use super::bound::{DOUBT, has_jumps};
use super::invariance::Target;
use super::inverse::Inverse;
use super::limit_law::{exceptions, may_vanish, normal, when_large, zeros};
use super::observed::observed_name;
use super::{
    MAX_REPEATED_SIZE, MAX_SHOWN_SIZE, common_size, information_name, inverse_of, is_short, stated_information,
};
use crate::derivation::{Claim, Form, Link, Step, Text};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};
use crate::inference::estimators::{Named, limit_of_estimate};
use crate::probability::integration::proviso;
use crate::probability::sampling::times;
use crate::text;

impl Target<'_> {
    pub(super) fn by_delta_method(&self, estimate: Option<&Expr>, steps: &mut Vec<Step>) -> Result<Expr, Text> {
        let (problem, context) = (self.problem, self.problem.context());
        let (parameters, information) = (&problem.model.parameters, problem.information());
        if let (Err(why), false) = (&information.expected, information.is_regular) {
            return self.without_regularity(why, estimate, steps);
        }
        let mut decline = |why: Text| {
            steps.push(Step::say(text!("The delta method does not apply: {}.", &why)).answer());
            Err(why)
        };

        if has_jumps(self.value) {
            return decline(text!("{} moves in jumps", &self.symbol));
        }
        if matches!(*problem.inverse_information(), Inverse::Doubtful) {
            return decline(DOUBT.into());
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
        let step = Step::show(
            if parameters.len() == 1 {
                "Its derivative is".into()
            } else {
                text!("Its gradient by {} is", Form::tuple(parameters))
            },
            &name,
        );
        let claim = |(by, slope): (&Symbol, &Expr)| Claim::Derivative {
            of: self.value.clone(),
            by: by.clone(),
            is: slope.clone(),
        };
        steps.push(
            parameters.iter().zip(&gradient).map(claim).fold(step.equals(Form::tuple(&gradient)), Step::claiming),
        );
        let Some(variance) = variance else {
            let why = information
                .expected
                .as_ref()
                .err()
                .cloned()
                .unwrap_or_else(|| "the inverse of the information was not found".into());
            steps.extend(self.without_formula(&name, &gradient));
            return Err(why);
        };
        let formula = self.formula(&name, information_name(problem));
        let mut shown = formula.clone();
        if variance.size() <= MAX_SHOWN_SIZE {
            steps.extend(self.stated_inverse());
            let reason = match stated_information(problem) {
                Some(known) => text!("With {}, the delta method gives the large-sample variance", known),
                None => "The delta method gives the large-sample variance".into(),
            };
            let mut step = Step::show(reason, formula);
            if let (Ok(matrix), [slope]) = (&information.expected, &gradient[..])
                && is_short(matrix)
                && !slope.is_one()
            {
                step = step.equals(Form::of(slope).raised(2).divided_by(&matrix[0][0]));
            }
            let step = step.equals(&variance);
            steps.push(if variance.size() > MAX_REPEATED_SIZE { step.answer() } else { step });
            let renamed = self.in_own_terms(&variance);
            steps.extend(renamed.iter().map(|(step, _)| step.clone()));
            let last = renamed.map_or_else(|| variance.clone(), |(_, variance)| variance);
            if last.size() <= MAX_REPEATED_SIZE {
                shown = last.into();
            }
        }
        let step = Step::show(when_large(problem).then(", approximately,"), self.hat());
        let step = step.link(Link::Distributed, normal(&self.symbol, shown));
        steps.push(step.provided(proviso(&[&information.conditions, self.conditions].concat())).answer());
        steps.extend(self.flat_places(&gradient, &name));
        let has_corner = self.value.any(&|e| {
            e.has_parameter()
                && matches!(e.head(), Head::Cases | Head::Call(Function::Abs | Function::Min | Function::Max))
        });
        let corner = has_corner.then(|| {
            text!("At a corner of {} there is no derivative, and the limit is not normal.", Form::label(self.function))
        });
        steps.extend(corner.into_iter().chain(exceptions(problem)).map(|remark| Step::say(remark).answer()));
        Ok(variance)
    }

    /// The limit law from the estimate's own formula. There is a variance to give only if that law is normal.
    fn without_regularity(&self, why: &Text, estimate: Option<&Expr>, steps: &mut Vec<Step>) -> Result<Expr, Text> {
        let why = text!("the model is not regular, as {}", why);
        let centre = Named { shown: (&self.symbol).into(), value: self.value.clone() };
        let limit = estimate.and_then(|value| {
            limit_of_estimate(self.problem, &Named { shown: self.hat(), value: value.clone() }, &centre)
        });
        let Some((working, variance)) = limit else {
            steps.push(Step::say(text!("The delta method does not apply: {}.", &why)).answer());
            return Err(why);
        };
        steps.push(Step::say(text!(
            "The information gives no variance here: {}. So work from the formula for {}.",
            &why,
            self.hat()
        )));
        steps.extend(working);
        variance.ok_or(why)
    }

    fn stated_inverse(&self) -> Option<Step> {
        let inverse = self.problem.covariance_bound().filter(|inverse| inverse.len() > 1 && is_short(inverse))?;
        let name = inverse_of(self.problem, information_name(self.problem));
        Some(Step::show("The large-sample covariance of the estimates is", name).equals(Form::matrix(&inverse)))
    }

    /// g′(θ)²/I(θ), or ∇gᵀ I⁻¹ ∇g.
    fn formula(&self, gradient: &Form, information: Form) -> Form {
        match self.problem.model.parameters.len() {
            1 => gradient.clone().raised(2).divided_by(information),
            _ => Form::Product(vec![
                gradient.clone().raised(Form::words("T")),
                inverse_of(self.problem, information),
                gradient.clone(),
            ]),
        }
    }

    /// For a model with no expected information, or none that can be inverted.
    fn without_formula(&self, name: &Form, gradient: &[Expr]) -> Vec<Step> {
        let problem = self.problem;
        let law = |variance: Form| {
            Step::show("By the delta method, approximately,", self.hat())
                .link(Link::Distributed, normal(&self.symbol, variance))
                .answer()
        };
        if problem.information().expected.is_ok() {
            return vec![law(self.formula(name, information_name(problem)))];
        }
        let reason =
            "The observed information stands in for the expected, and the derivative is taken at the estimate.";
        let formula = self.formula(name, observed_name(problem));
        let variance = || {
            let (inverse, mle) = (problem.observed_covariance()?, problem.mle());
            let slopes: Vec<Expr> =
                gradient.iter().map(|slope| Some(slope.substitute_all(mle.closed()?))).collect::<Option<_>>()?;
            let times_slopes =
                |row: &Vec<Expr>| row.iter().zip(&slopes).map(|(entry, slope)| entry * slope).sum::<Expr>();
            Some(problem.context().simplify(&times_slopes(&inverse.iter().map(times_slopes).collect())))
        };
        match variance().filter(|variance| !variance.is_fault() && variance.size() <= MAX_SHOWN_SIZE) {
            Some(variance) => vec![Step::show(reason, formula).equals(&variance), law(variance.into())],
            None => vec![Step::say(reason), law(formula)],
        }
    }

    /// The variance with one parameter exchanged for the target: −p² log p/n.
    fn in_own_terms(&self, variance: &Expr) -> Option<(Step, Expr)> {
        let (outer, used) = (self.problem.context(), self.used());
        let is_renaming = self.value.as_symbol().is_some_and(|parameter| parameter.name() == self.symbol.name());
        (!is_renaming && (used.len() == 1 || !variance.has_aggregate())).then_some(())?;
        let end = |edge: i64, side: i64| {
            outer.sign(&((self.value - edge) * side)).is_positive().then(|| Bound::open(edge)).flatten()
        };
        let domain = Domain::interval(end(1, 1).or_else(|| end(0, 1)), end(0, -1).or_else(|| end(1, -1)));
        let context = outer.declaring(&self.symbol, domain);
        let exchanged = |parameter: &Symbol| {
            let roots = context.solve(&(self.value - &self.symbol), parameter)?;
            let [root] = &roots[..] else { return None };
            let rewritten = context.simplify(&variance.substitute(parameter, &root.value));
            let is_plain = !rewritten.any(&|e| matches!(e.head(), Head::Cases | Head::Call(Function::LambertW)));
            (is_plain && rewritten.has(&self.symbol) && !rewritten.has_parameter())
                .then(|| (Form::from(parameter).equals(&root.value), rewritten))
        };
        let attempts = || {
            used.iter()
                .filter(|parameter| variance.has(parameter))
                .filter_map(exchanged)
                .min_by_key(|(_, rewritten)| rewritten.size())
        };
        let (inversion, rewritten) = outer.budget().within(100_000, attempts)?;
        (rewritten.size() <= variance.size() + 8).then_some(())?;
        let shown = Form::from(&rewritten).meaning(&rewritten.substitute(&self.symbol, self.value));
        let mut step =
            Step::show(text!("Since {}, in terms of {} this is", inversion, &self.symbol), variance).equals(shown);
        step.check(outer.points()).ok()?;
        Some((step, rewritten))
    }

    /// Where the gradient vanishes, the first-order term is gone and the limit is not normal.
    fn flat_places(&self, gradient: &[Expr], name: &Form) -> Vec<Step> {
        let problem = self.problem;
        if !gradient
            .iter()
            .all(|slope| slope.is_zero() || slope.factors().iter().any(|factor| may_vanish(problem, factor)))
        {
            return Vec::new();
        }
        let consequence = "the variance above is zero, and the normal limit fails";
        let places = match &self.used()[..] {
            [parameter] => zeros(problem, &problem.context().simplify(&self.value.derivative(parameter)), parameter),
            _ => None,
        };
        let Some(places) = places else {
            return vec![Step::say(text!("Wherever {}, {}.", name.clone().equals(0), consequence)).answer()];
        };
        let at_place = |place: &Expr| {
            let reason = text!("At {} the derivative vanishes, so {}.", place, consequence);
            match self.second_order(&place.args()[1]) {
                Some((error, law)) => {
                    Step::show(reason.then(" The next term of the expansion gives"), error).link(Link::TendsInLaw, law)
                }
                None => Step::say(reason),
            }
        };
        places.iter().map(|place| at_place(place).answer()).collect()
    }

    /// n(ĝ − g), and its limit g″/(2I₁) χ²₁, where g′ is 0.
    fn second_order(&self, root: &Expr) -> Option<(Form, Form)> {
        let (problem, context) = (self.problem, self.problem.context());
        let [parameter] = &self.used()[..] else { return None };
        let size = common_size(problem).filter(|size| size.has_symbol())?;
        // On an edge of the space the estimate is held to one side, and the limit is another one.
        let domain = context.facts().domain(parameter);
        (domain.ends().all(|end| context.sign(&(&end.value - root)).is_nonzero())).then_some(())?;
        (!context.facts().conditions().iter().any(|condition| condition.has(parameter))).then_some(())?;
        let variance = problem.bound_for(&parameter.expr())? * size;
        let there = |e: &Expr| context.simplify(&e.substitute(parameter, root));
        let weight = there(&(self.value.derivative(parameter).derivative(parameter) * variance / 2));
        (!weight.is_fault() && context.sign(&weight).is_nonzero()).then_some(())?;
        let error = Form::sum_of(
            [self.hat()]
                .into_iter()
                .chain(Some(there(self.value).negated()).filter(|centre| !centre.is_zero()).map(Form::from)),
        );
        Some((Form::Product(vec![size.into(), error]), times(&weight, Form::subscripted("chi", 1).raised(2))))
    }
}
