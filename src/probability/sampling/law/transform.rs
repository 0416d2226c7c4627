//! The law of a function of one variable, by a change of variable on each piece where it is monotone.

use super::recognise::has_jump;
use super::{Law, Scaled};
use crate::algebra::{Context, Side};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};

/// A function that is one to one on an interval.
pub struct Monotone {
    pub rises: bool,
    pub image: Domain,
    /// The old variable in terms of the new.
    pub inverse: Expr,
}

impl Law {
    /// The standard law that the function's value follows, up to a shift and a scale.
    pub fn named_law_of(&self, context: &Context, function: &Expr) -> Option<Scaled> {
        if let Some((offset, slope)) = affine(context, function, &self.variable) {
            return Some(self.named.as_ref()?.affine(context, &offset, &slope));
        }
        self.transformed(context, function, &Symbol::fresh("y", &[function, &self.density]))?.named
    }

    /// The law of the function's value, written in `new`.
    pub fn transformed(&self, context: &Context, function: &Expr, new: &Symbol) -> Option<Self> {
        if *function == self.variable.expr() {
            return Some(self.renamed(new));
        }
        let (domain, density) = match self.domain.members() {
            Some(_) => return Self::tabulated(context, &[self], function, new),
            None if self.domain.whole => {
                let (offset, slope) = affine(context, function, &self.variable)?;
                (slope.is_one() && context.facts().is_whole(&offset)).then_some(())?;
                (self.domain.map(|end| end + &offset), self.density_at(&(new.expr() - &offset)))
            }
            None => self.changed_variable(context, function, new)?,
        };
        Some(Self::new(&context.declaring(new, domain.clone()), new, domain, density))
    }

    /// The law of a function of independent variables that have a few values each.
    pub fn tabulated(context: &Context, laws: &[&Self], function: &Expr, new: &Symbol) -> Option<Self> {
        const MOST_OUTCOMES: usize = 10_000;
        let mut outcomes = vec![(function.clone(), Expr::one())];
        for law in laws {
            let members = law.domain.members().filter(|members| members.len() * outcomes.len() <= MOST_OUTCOMES)?;
            context.budget().spend(members.len() * outcomes.len() * function.size())?;
            let masses: Vec<Expr> = members.iter().map(|member| law.density_at(member)).collect();
            let extended = |(value, mass): (Expr, Expr)| {
                let with = move |(member, own)| (value.substitute(&law.variable, member), &mass * own);
                members.iter().zip(&masses).map(with)
            };
            outcomes = outcomes.into_iter().flat_map(extended).collect();
        }
        let mut table = std::collections::BTreeMap::new();
        for (value, mass) in outcomes {
            table.entry(context.simplify(&value).as_number()?.clone()).or_insert_with(Vec::new).push(mass);
        }
        let values: Vec<Expr> = table.keys().cloned().map(Expr::number).collect();
        let masses = table.into_values().map(|masses| context.simplify(&Expr::add_all(masses)));
        let density = Expr::cases(masses.zip(&values).map(|(mass, value)| (mass, new.expr().equals(value))));
        let domain = Domain::list(values);
        Some(Self::new(&context.declaring(new, domain.clone()), new, domain, density))
    }

    fn changed_variable(&self, context: &Context, function: &Expr, new: &Symbol) -> Option<(Domain, Expr)> {
        let mut found: Option<(Domain, Expr)> = None;
        for piece in pieces(context, function, &self.variable, &self.domain)? {
            let Monotone { rises, image, inverse } = one_to_one(context, function, &self.variable, &piece, new)?;
            let density = context.declaring(&self.variable, piece).simplify(&self.density);
            let term =
                density.substitute(&self.variable, &inverse) * inverse.derivative(new) * if rises { 1 } else { -1 };
            found = Some(match found {
                None => (image, term),
                Some((earlier, sum)) if earlier.from() == image.from() && earlier.to() == image.to() => {
                    (earlier, sum + term)
                }
                Some(_) => return None,
            });
        }
        let (image, density) = found?;
        let density = context.declaring(new, interior(&image)).simplify(&density);
        Some((image, density))
    }
}

/// The offset and the slope of a function that is linear in the variable.
pub(super) fn affine(context: &Context, function: &Expr, variable: &Symbol) -> Option<(Expr, Expr)> {
    if *function == variable.expr() {
        return Some((Expr::zero(), Expr::one()));
    }
    let [offset, slope] = context.coefficients(function, &variable.expr())?.try_into().ok()?;
    Some((offset, slope))
}

/// The function over the whole interval, if it is one to one there.
pub fn monotone(context: &Context, function: &Expr, old: &Symbol, domain: &Domain, new: &Symbol) -> Option<Monotone> {
    match pieces(context, function, old, &interior(domain))?.as_slice() {
        [whole] => one_to_one(context, function, old, whole, new),
        _ => None,
    }
}

pub fn interior(domain: &Domain) -> Domain {
    Domain::interval(Bound::open(domain.from()), Bound::open(domain.to()))
}

/// The interval, cut at the function's one kink, pole or turning point if it has one.
fn pieces(context: &Context, function: &Expr, variable: &Symbol, domain: &Domain) -> Option<Vec<Domain>> {
    if has_jump(function, variable) || function.any(&|e| e.as_call(Function::Tan).is_some()) {
        return None;
    }
    let whole = interior(domain);
    let context = context.declaring(variable, whole.clone());
    let mut suspects = Vec::new();
    breaks(function, variable, &mut suspects);
    suspects.retain(|suspect| !context.sign(suspect).is_nonzero());
    if suspects.is_empty() {
        let slope = function.derivative(variable);
        let sign = context.sign(&slope);
        suspects.extend((!sign.is_nonnegative() && !sign.is_nonpositive()).then_some(slope));
    }
    let mut cuts = Vec::new();
    for suspect in &suspects {
        cuts.extend(context.solve(suspect, variable)?.into_iter().map(|root| root.value));
    }
    cuts.dedup();
    match cuts.as_slice() {
        [] => Some(vec![whole]),
        [cut] if context.decide(&whole.between_ends(cut)) == Some(true) => {
            Some(vec![Domain::interval(Bound::open(cut), whole.upper), Domain::interval(whole.lower, Bound::open(cut))])
        }
        _ => None,
    }
}

/// The expressions at whose zeros the function has a kink or a pole.
fn breaks(e: &Expr, variable: &Symbol, found: &mut Vec<Expr>) {
    match (e.head(), e.args()) {
        _ if !e.has(variable) => return,
        (Head::Call(Function::Abs | Function::Log), [inner]) => found.push(inner.clone()),
        (Head::Pow, [base, exponent]) if exponent.looks_negative() && base.has(variable) => found.push(base.clone()),
        _ => {}
    }
    e.args().iter().for_each(|arg| breaks(arg, variable, found));
}

fn one_to_one(context: &Context, function: &Expr, old: &Symbol, piece: &Domain, new: &Symbol) -> Option<Monotone> {
    let context = context.declaring(old, piece.clone());
    let function = if function.any(&|e| e.as_call(Function::Abs).is_some()) {
        context.simplify(function)
    } else {
        function.clone()
    };
    let sign = context.sign(&function.derivative(old));
    let rises = sign.is_nonnegative();
    if rises == sign.is_nonpositive() {
        return None;
    }
    let start = Bound::open(context.limit(&function, old, &piece.from(), Side::Above)?);
    let end = Bound::open(context.limit(&function, old, &piece.to(), Side::Below)?);
    let image = if rises { Domain::interval(start, end) } else { Domain::interval(end, start) };
    let image = image.map(|end| context.simplify(end));
    let mut roots = context.declaring(new, image.clone()).solve(&(&function - new.expr()), old)?;
    if roots.len() > 1 {
        // The branch that belongs to this piece is the one that leads back to a point of it.
        let point = context.points().first()?;
        roots.retain(|root| point.agree(&root.value.substitute(new, &function), &old.expr()) == Some(true));
    }
    let [root] = roots.as_slice() else { return None };
    Some(Monotone { rises, image, inverse: root.value.clone() })
}
