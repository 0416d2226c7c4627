//! Integrals and series in closed form.
