//! Clears away what putting arguments into a catalogue formula leaves behind: x − 0, 2·1, 1 − (1 − p).

use crate::derivation::Form;

/// The form in its own order, with each part replaced by its value wherever that is shorter.
pub fn tidy(form: Form) -> Form {
    let all = |forms: Vec<Form>| forms.into_iter().map(tidy).collect::<Vec<_>>();
    let is = |form: &Form, number: i64| form.lower().and_then(|value| value.as_i64()) == Some(number);
    let form = match form {
        Form::Sum(terms) => Form::sum_of(all(terms).into_iter().filter(|term| !is(term, 0))),
        Form::Product(factors) => {
            let flat = all(factors)
                .into_iter()
                .flat_map(|factor| if let Form::Product(inner) = factor { inner } else { vec![factor] });
            let (numbers, others): (Vec<Form>, Vec<Form>) =
                flat.filter(|factor| !is(factor, 1)).partition(|factor| matches!(factor, Form::Number(_)));
            Form::product_of(numbers.into_iter().chain(others))
        }
        Form::Quotient(above, below) if is(&below, 1) => tidy(*above),
        Form::Quotient(above, below) => tidy(*above).divided_by(tidy(*below)),
        Form::Power(base, exponent) => tidy(*base).raised(tidy(*exponent)),
        Form::Negative(inner) => tidy(*inner).negative(),
        Form::Root(inner) => Form::Root(Box::new(tidy(*inner))),
        Form::Exp(inner) => Form::Exp(Box::new(tidy(*inner))),
        Form::Call(function, arguments) => Form::Call(function, all(arguments)),
        _ => return form,
    };
    match form.lower().map(|value| Form::of(&value)) {
        Some(plain) if weight(&plain) < weight(&form) => plain,
        // θ + θ is no longer than 2θ, but is never written.
        Some(plain)
            if matches!(form, Form::Sum(_)) && !matches!(plain, Form::Sum(_)) && weight(&plain) == weight(&form) =>
        {
            plain
        }
        _ => form,
    }
}

/// The number of names and numbers that are written, with long numbers and nested fractions counting extra.
fn weight(form: &Form) -> usize {
    let is_fraction = |form: &Form| usize::from(matches!(form, Form::Quotient(..)));
    match form {
        Form::Sum(parts) => parts.iter().map(weight).sum(),
        Form::Product(parts) => parts.iter().map(weight).chain(parts.iter().skip(1).map(is_fraction)).sum(),
        Form::Decimal(..) => 2,
        Form::Number(number) => 1 + number.bits() as usize / 8,
        Form::Call(_, parts) => parts.iter().map(weight).sum::<usize>() + 1,
        Form::Quotient(above, below) => weight(above) + weight(below) + is_fraction(above) + is_fraction(below),
        // (1/b)^y keeps its place in a product, which 1/b^y would not.
        Form::Power(base, exponent) => match &**base {
            Form::Quotient(above, below)
                if **above == 1.into() && below.lower().is_some_and(|below| below.is_sum()) =>
            {
                weight(below) + weight(exponent) - 1
            }
            _ => weight(base) + weight(exponent),
        },
        Form::Negative(inner) => weight(inner) + usize::from(matches!(**inner, Form::Negative(_))),
        Form::Root(inner) => weight(inner) + 1,
        // Two exponentials are not merged for that alone.
        Form::Exp(inner) => weight(inner),
        _ => 1,
    }
}
