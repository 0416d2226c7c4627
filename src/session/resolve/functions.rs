//! The built-in functions and constants, under each of their spellings.

use super::limits::{self, MAX_ORDER};
use super::{Resolver, names_in, root};
use crate::derivation::Form;
use crate::expr::{Aggregate, Constant, Function};
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{Name, Node};
use crate::syntax::{Span, is_greek_letter, nearest};
use crate::text;

#[derive(Clone, Copy)]
enum Meaning {
    Call(Function),
    /// Written with others, from the forms of its arguments.
    Built(fn(&[Form]) -> Form),
    /// As `Built`, with its one argument written twice.
    Repeating(fn(Form) -> Form),
    Over(Aggregate),
    Indicator,
    Integral,
    Series,
    Derivative,
    /// Asked of the model.
    Operator,
}

use Meaning::{Built, Call, Over, Repeating};

/// The spellings, the arguments as help shows them, and the meaning. A name may come twice, with different counts.
#[rustfmt::skip]
const FUNCTIONS: &[(&[&str], &str, Meaning)] = &[
    (&["exp", "Exp"], "x", Built(|of| Form::Exp(Box::new(of[0].clone())))),
    (&["log", "ln", "Log"], "x", Call(Function::Log)),
    (&["sqrt", "Sqrt"], "x", Built(|of| root(of[0].clone()))),
    (&["abs"], "x", Call(Function::Abs)),
    (&["sum"], "x", Over(Aggregate::Sum)),
    (&["prod", "product"], "x", Over(Aggregate::Product)),
    (&["mean", "bar", "overline"], "x", Over(Aggregate::Mean)),
    (&["median"], "x", Over(Aggregate::Median)),
    (&["min"], "x", Over(Aggregate::Min)),
    (&["max"], "x", Over(Aggregate::Max)),
    (&["min"], "a, b, ...", Call(Function::Min)),
    (&["max"], "a, b, ...", Call(Function::Max)),
    (&["order"], "x, k", Over(Aggregate::Order)),
    (&["ind", "I", "indicator"], "condition, ...", Meaning::Indicator),
    (&["Gamma", "gamma"], "z", Call(Function::Gamma)),
    (&["Beta", "beta", "B"], "a, b", Call(Function::Beta)),
    (&["binom", "choose", "C"], "n, k", Call(Function::Binom)),
    (&["factorial"], "n", Call(Function::Factorial)),
    (&["sign", "sgn"], "x", Call(Function::Sign)),
    (&["floor"], "x", Call(Function::Floor)),
    (&["ceil", "ceiling"], "x", Call(Function::Ceil)),
    (&["sin"], "x", Call(Function::Sin)),
    (&["cos"], "x", Call(Function::Cos)),
    (&["tan"], "x", Call(Function::Tan)),
    (&["atan", "arctan"], "x", Call(Function::Atan)),
    (&["sinh"], "x", Call(Function::Sinh)),
    (&["cosh"], "x", Call(Function::Cosh)),
    (&["tanh"], "x", Call(Function::Tanh)),
    (&["atanh", "arctanh", "artanh"], "x", Repeating(|x| log(one_plus(x.clone()).divided_by(one_plus(x.negative()))).divided_by(2))),
    (&["sech"], "x", Built(|of| Form::from(1).divided_by(Form::Call(Function::Cosh, of.to_vec())))),
    (&["erf"], "x", Call(Function::Erf)),
    (&["erfc"], "x", Call(Function::Erfc)),
    (&["Phi", "pnorm"], "z", Call(Function::Phi)),
    (&["phi", "dnorm"], "z", Built(|of| normal_density(of[0].clone()))),
    (&["PhiInverse"], "p", Call(Function::PhiInverse)),
    (&["zeta"], "s", Built(|of| Form::Call(Function::Zeta, vec![0.into(), of[0].clone()]))),
    (&["zeta"], "k, s", Call(Function::Zeta)),
    (&["digamma", "psi"], "z", Built(|of| Form::Call(Function::Polygamma, vec![0.into(), of[0].clone()]))),
    (&["trigamma"], "z", Built(|of| Form::Call(Function::Polygamma, vec![1.into(), of[0].clone()]))),
    (&["polygamma"], "k, z", Call(Function::Polygamma)),
    (&["lgamma"], "z", Built(|of| log(Form::Call(Function::Gamma, of.to_vec())))),
    (&["GammaP"], "a, z", Call(Function::GammaP)),
    (&["GammaQ"], "a, z", Call(Function::GammaQ)),
    (&["GammaPInverse"], "a, p", Call(Function::GammaPInverse)),
    (&["BetaI"], "a, b, z", Call(Function::BetaI)),
    (&["BetaIInverse"], "a, b, p", Call(Function::BetaIInverse)),
    (&["BesselI"], "nu, z", Call(Function::BesselI)),
    (&["I_0"], "z", Built(|of| Form::Call(Function::BesselI, vec![0.into(), of[0].clone()]))),
    (&["LambertW"], "z", Built(|of| Form::Call(Function::LambertW, vec![of[0].clone(), 0.into()]))),
    (&["LambertW"], "z, branch", Call(Function::LambertW)),
    (&["log10"], "x", Built(|of| log(of[0].clone()).divided_by(log(10.into())))),
    (&["log2"], "x", Built(|of| log(of[0].clone()).divided_by(log(2.into())))),
    (&["logit"], "p", Repeating(|p| log(p.clone().divided_by(one_plus(p.negative()))))),
    (&["expit", "logistic", "sigmoid", "invlogit", "plogis"], "x", Built(|of| Form::from(1).divided_by(one_plus(Form::Exp(Box::new(of[0].clone().negative())))))),
    (&["integral"], "f, x, a, b", Meaning::Integral),
    (&["series", "sum"], "f, x, a, b", Meaning::Series),
    (&["diff"], "f, x, ...", Meaning::Derivative),
    (&["E"], "X", Meaning::Operator),
    (&["Var", "var"], "X", Meaning::Operator),
    (&["SD", "sd"], "X", Meaning::Operator),
    (&["Cov", "cov"], "X, Y", Meaning::Operator),
    (&["Corr"], "X, Y", Meaning::Operator),
    (&["P", "Pr"], "condition, ...", Meaning::Operator),
    (&["quantile"], "X, p", Meaning::Operator),
    (&["bias", "Bias"], "T", Meaning::Operator),
    (&["mse", "MSE"], "T", Meaning::Operator),
    (&["mle", "hat"], "theta", Meaning::Operator),
    (&["mom"], "theta", Meaning::Operator),
];

fn log(of: Form) -> Form {
    Form::Call(Function::Log, vec![of])
}

fn normal_density(at: Form) -> Form {
    let constant = root(Form::product_of([2.into(), Form::Constant(Constant::Pi)]));
    Form::Exp(Box::new(at.raised(2).divided_by(2).negative())).divided_by(constant)
}

fn one_plus(term: Form) -> Form {
    Form::Sum(vec![1.into(), term])
}

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().flat_map(|(spellings, ..)| spellings.iter().copied()).chain(["cases"])
}

pub fn is_function_name(name: &str) -> bool {
    built_in_names().any(|function| function == name)
}

/// The arguments and the meaning of each function that has this spelling.
fn entries_named(name: &str) -> impl Iterator<Item = (&'static str, Meaning)> {
    let named = FUNCTIONS.iter().filter(move |(spellings, ..)| spellings.contains(&name));
    named.map(|&(_, arguments, meaning)| (arguments, meaning))
}

fn meaning_of(name: &str, count: usize) -> Option<Meaning> {
    entries_named(name).find(|(arguments, _)| accepts(arguments, count)).map(|(_, meaning)| meaning)
}

/// `log(x)`, for each function under its first spelling.
pub fn function_usages() -> impl Iterator<Item = String> {
    FUNCTIONS.iter().map(|(spellings, arguments, _)| format!("{}({arguments})", spellings[0]))
}

/// `choose(n, k)`, for a function under this spelling.
pub fn usage_of(name: &str) -> String {
    format!("{name}({})", entries_named(name).next().map_or("...", |(arguments, _)| arguments))
}

pub fn constant_named(name: &str) -> Option<Constant> {
    match name {
        "pi" => Some(Constant::Pi),
        "e" => Some(Constant::E),
        "euler" => Some(Constant::Euler),
        "inf" | "Inf" | "infty" | "infinity" => Some(Constant::Infinity),
        _ => None,
    }
}

/// The functions that are often written with no brackets: `log x`.
pub fn takes_bare_argument(name: &str) -> bool {
    matches!(
        name,
        "log" | "ln" | "exp" | "sin" | "cos" | "tan" | "sinh" | "cosh" | "tanh" | "sum" | "prod" | "max" | "min"
    )
}

fn accepts(arguments: &str, count: usize) -> bool {
    let listed = arguments.split(", ").count();
    if arguments.ends_with("...") { count >= listed - 1 } else { count == listed }
}

impl Resolver<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[Node], span: Span) -> Outcome<Form> {
        let Some(meaning) = meaning_of(&name.text, arguments.len()) else {
            return self
                .density_at(name, arguments, span)
                .unwrap_or_else(|| Err(self.bad_call(name, arguments.len(), span)));
        };
        match meaning {
            Call(_) | Built(_) | Over(_) => self.forms(arguments).and_then(|forms| self.applied(meaning, forms, span)),
            Repeating(build) => self.repeatable(&arguments[0]).map(build),
            Meaning::Indicator => self.indicator(arguments),
            Meaning::Integral => self.with_bound_variable(arguments).map(Form::Integral),
            Meaning::Series => self.with_bound_variable(arguments).map(Form::Series),
            Meaning::Derivative => self.derivative(&arguments[0], &arguments[1..]),
            Meaning::Operator => self.operator(&name.text, arguments, span),
        }
    }

    /// One of the functions that take a bare argument.
    pub(super) fn call_on_form(&self, name: &str, argument: Form, span: Span) -> Outcome<Form> {
        self.applied(meaning_of(name, 1).unwrap_or(Meaning::Operator), vec![argument], span)
    }

    fn applied(&self, meaning: Meaning, arguments: Vec<Form>, span: Span) -> Outcome<Form> {
        match meaning {
            Call(function) => check_order(function, &arguments, span).map(|()| Form::Call(function, arguments)),
            Built(build) => Ok(build(&arguments)),
            Over(aggregate) => self.aggregate(aggregate, arguments, span),
            _ => Err(Failure::new(span, "this function needs its arguments in brackets")),
        }
    }

    /// Inside another such function an argument is kept as its value, whose copies are shared and whose size is limited.
    fn repeatable(&mut self, argument: &Node) -> Outcome<Form> {
        let is_nested = names_in(argument).iter().any(|used| matches!(meaning_of(used.text, 1), Some(Repeating(_))));
        let form = self.form(argument)?;
        if is_nested { limits::lowered(&form, argument.span).map(Form::from) } else { Ok(form) }
    }

    fn forms(&mut self, nodes: &[Node]) -> Outcome<Vec<Form>> {
        nodes.iter().map(|node| self.form(node)).collect()
    }

    fn bad_call(&self, name: &Name, count: usize, span: Span) -> Failure {
        let word = name.text.as_str();
        let usages: Vec<String> = entries_named(word).map(|(listed, _)| format!("`{word}({listed})`")).collect();
        let meant = nearest(word, built_in_names().filter(|function| function.len() > 1));
        let is_near_declared = nearest(word, self.scope.names()).is_some();
        if !usages.is_empty() && (count != 1 || !is_greek_letter(word)) {
            let plural = if count == 1 { "" } else { "s" };
            Failure::new(span, format!("`{word}` cannot take {count} argument{plural}"))
                .with_help(format!("write {}", usages.join(" or ")))
        } else if self.is_value(word) {
            Failure::new(span, format!("`{word}` is not a function, so it takes no arguments"))
        } else if count == 1 && (is_near_declared || is_greek_letter(word) || (word.len() == 1 && !self.has_free_names))
        {
            self.unknown_name(word, name.span)
        } else {
            let help = meant.map_or("`help functions` lists them".into(), |meant| format!("did you mean `{meant}`?"));
            Failure::new(name.span, format!("unknown function `{word}`")).with_help(help)
        }
    }

    /// A sum, an extreme or the like, over the sample that its body belongs to.
    pub(super) fn aggregate(&self, aggregate: Aggregate, arguments: Vec<Form>, span: Span) -> Outcome<Form> {
        let body = self.sound_value(&arguments[0], span)?;
        let samples = &self.scope.samples;
        let mut owners = samples.iter().filter(|sample| body.has_row_of(sample.block));
        let sample = match (owners.next(), owners.next(), samples.as_slice()) {
            (Some(sample), None, _) | (None, _, [sample]) => sample,
            (Some(_), ..) => {
                return Err(Failure::new(span, "this mixes the rows of two samples, which are not paired")
                    .with_help("take each sample by itself, as in `sum(x) + sum(y)`"));
            }
            (None, _, []) if self.has_free_names => {
                return Err(Failure::new(span, "this runs over a sample, but there is no model yet")
                    .with_help("give one first, such as `X ~ Poisson(lambda)`"));
            }
            (None, _, []) => {
                return Err(Failure::new(
                    span,
                    "a model is for one observation, so nothing in it runs over the sample",
                ));
            }
            _ => match samples
                .iter()
                .find(|sample| sample.size.is_one())
                .filter(|_| body.has_data() && !body.has_aggregate())
            {
                Some(once) => once,
                None => return Err(Failure::new(span, "it is ambiguous which sample this runs over")),
            },
        };
        if let Some(rank) = arguments.get(1).map(|rank| self.sound_value(rank, span)).transpose()? {
            let is_past_end = (&sample.size - &rank).as_number().is_some_and(|spare| spare.is_negative());
            if rank.has_data()
                || is_past_end
                || (rank.as_number().is_some() && rank.as_i64().is_none_or(|rank| rank < 1))
            {
                return Err(Failure::new(span, text!("a rank is a whole number from 1 to {}", &sample.size)));
            }
        }
        Ok(Form::Over(aggregate, sample.clone(), arguments))
    }
}

/// The order of a polygamma or zeta function, and the branch of Lambert's, must be plain numbers.
fn check_order(function: Function, arguments: &[Form], span: Span) -> Outcome<()> {
    let whole = |index: usize| arguments[index].lower().and_then(|value| value.as_i64());
    match function {
        Function::Polygamma | Function::Zeta if !matches!(whole(0), Some(0..=MAX_ORDER)) => Err(Failure::new(
            span,
            format!("the first argument is the order of a derivative: a whole number from 0 to {MAX_ORDER}"),
        )),
        Function::LambertW if !matches!(whole(1), Some(0 | -1)) => {
            Err(Failure::new(span, "the real branches are 0 and -1"))
        }
        _ => Ok(()),
    }
}
