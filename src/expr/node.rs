//! The node of an expression, and what can be read off it at once.

use super::{Aggregate, Function, Rational, Relation, Role, Symbol};
use rustc_hash::FxHasher;
use smallvec::SmallVec;
use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// Match on `(e.head(), e.args())`.
#[derive(Clone)]
pub struct Expr(Rc<Node>);

pub(super) type Args = SmallVec<[Expr; 3]>;

struct Node {
    head: Head,
    args: Args,
    hash: u64,
    /// A filter of the symbols below, bound ones included.
    symbols: u64,
    /// The blocks whose row variables are free here.
    rows: u32,
    size: u32,
    flags: u8,
    /// 0 until it is worked out.
    reading_cost: Cell<u16>,
}

const PARAMETER: u8 = 1;
const DATA: u8 = 2;
const AGGREGATE: u8 = 4;
const INTEGRAL: u8 = 8;

const MAX_SHARED: i64 = 4;

thread_local! {
    /// Half of all the nodes that are asked for are these small numbers.
    static SHARED_HALVES: [Expr; 4 * MAX_SHARED as usize + 1] = std::array::from_fn(|index| {
        Expr::node(Head::Number(Rational::new(index as i64 - 2 * MAX_SHARED, 2)), Args::new())
    });
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Head {
    Number(Rational),
    Constant(Constant),
    Symbol(Symbol),
    /// Two or more unlike terms, a number first.
    Add,
    /// Two or more factors with different bases, a number first.
    Mul,
    /// `[base, exponent]`; exp(x) has the base `Constant::E`.
    Pow,
    Call(Function),
    /// `[body, size]` over the rows of a block, and `[body, size, rank]` for `Aggregate::Order`.
    Over(Aggregate, u8),
    /// `[value, condition, value, condition, ...]`: the first that holds, else 0.
    Cases,
    /// `[body, variable, from, to]`
    Integral,
    /// `[body, variable, from, to]`
    Series,
    /// `[left, right]`
    Relation(Relation),
    /// With no arguments, true.
    And,
    /// With no arguments, false.
    Or,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Constant {
    Pi,
    /// The Euler–Mascheroni constant.
    Euler,
    E,
    Infinity,
    /// What a division by zero gives. It swallows whatever is built on it.
    Undefined,
    /// An exact number past `Rational::MAX_BITS`. It swallows whatever is built on it.
    TooLarge,
}

impl Expr {
    /// Blocks are numbered below this.
    pub const MAX_BLOCKS: usize = 32;

    #[inline(never)]
    pub(super) fn node(head: Head, args: Args) -> Self {
        let mut hasher = FxHasher::default();
        head.hash(&mut hasher);
        let (mut symbols, mut rows, mut size, mut flags) = (0, 0, 1u32, 0);
        for arg in &args {
            if arg.is_fault() && head != Head::Cases {
                return arg.clone();
            }
            hasher.write_u64(arg.0.hash);
            symbols |= arg.0.symbols;
            rows |= arg.0.rows;
            flags |= arg.0.flags;
            size = size.saturating_add(arg.0.size);
        }
        match &head {
            Head::Symbol(symbol) => {
                symbols = symbol.bit();
                rows = symbol.row_of().map_or(0, |block| 1 << block);
                flags = u8::from(symbol.is_parameter()) * PARAMETER + u8::from(symbol.is_data()) * DATA;
            }
            Head::Over(_, block) => {
                rows &= !(1 << block);
                flags |= AGGREGATE;
            }
            Head::Integral | Head::Series => flags |= INTEGRAL,
            _ => {}
        }
        Self(Rc::new(Node {
            head,
            args,
            hash: hasher.finish(),
            symbols,
            rows,
            size,
            flags,
            reading_cost: Cell::new(0),
        }))
    }

    /// The node with this head, through its constructor.
    pub fn build(head: &Head, args: Vec<Self>) -> Self {
        match (head, args.as_slice()) {
            (Head::Add, _) => Self::add_all(args),
            (Head::Mul, _) => Self::mul_all(args),
            (Head::Pow, [base, exponent]) => base.pow(exponent),
            (Head::Call(function), _) => Self::call(*function, args),
            (Head::Over(aggregate, block), _) => Self::over(*aggregate, *block, args),
            (Head::Cases, _) => Self::cases(args.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()))),
            (Head::Relation(relation), [left, right]) => left.related(*relation, right),
            (Head::And, _) => Self::and(args),
            (Head::Or, _) => Self::or(args),
            (Head::Integral | Head::Series, [body, ..]) if body.is_zero() => body.clone(),
            _ => Self::node(head.clone(), args.into()),
        }
    }

    pub fn number(value: Rational) -> Self {
        match value.small() {
            Some((top, bottom @ 1..=2)) if top.abs() <= MAX_SHARED => Self::halves(top * (3 - bottom)),
            _ => Self::node(Head::Number(value), Args::new()),
        }
    }

    pub fn int(value: i64) -> Self {
        if (-MAX_SHARED..=MAX_SHARED).contains(&value) { Self::halves(2 * value) } else { Self::number(value.into()) }
    }

    #[inline(never)]
    fn halves(count: i64) -> Self {
        SHARED_HALVES.with(|halves| halves[(count + 2 * MAX_SHARED) as usize].clone())
    }

    pub fn ratio(numerator: i64, denominator: i64) -> Self {
        Self::number(Rational::new(numerator, denominator))
    }

    pub fn zero() -> Self {
        Self::halves(0)
    }

    pub fn one() -> Self {
        Self::halves(2)
    }

    pub fn constant(constant: Constant) -> Self {
        Self::node(Head::Constant(constant), Args::new())
    }

    pub fn pi() -> Self {
        Self::constant(Constant::Pi)
    }

    pub fn infinity() -> Self {
        Self::constant(Constant::Infinity)
    }

    pub fn undefined() -> Self {
        Self::constant(Constant::Undefined)
    }

    pub fn symbol(symbol: &Symbol) -> Self {
        Self::node(Head::Symbol(symbol.clone()), Args::new())
    }

    pub fn integral(body: &Self, variable: &Symbol, from: &Self, to: &Self) -> Self {
        Self::binding(&Head::Integral, body, variable, from, to)
    }

    pub fn series(body: &Self, variable: &Symbol, from: &Self, to: &Self) -> Self {
        Self::binding(&Head::Series, body, variable, from, to)
    }

    /// The bound variable is always a dummy, so that no sum over the sample takes it for a row.
    fn binding(head: &Head, body: &Self, variable: &Symbol, from: &Self, to: &Self) -> Self {
        if variable.role() == Role::Dummy {
            return Self::build(head, vec![body.clone(), variable.expr(), from.clone(), to.clone()]);
        }
        let placeholder = Symbol::dummy("#");
        let body = body.substitute(variable, &placeholder.expr());
        let dummy = Symbol::fresh(variable.name(), &[&body, from, to]);
        Self::binding(head, &body.substitute(&placeholder, &dummy.expr()), &dummy, from, to)
    }

    #[inline]
    pub fn head(&self) -> &Head {
        &self.0.head
    }

    #[inline]
    pub fn args(&self) -> &[Self] {
        &self.0.args
    }

    /// The number of nodes, written out as a tree.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    /// Keeps the cost that the algebra works out for this node, since candidate forms share most of their parts.
    pub fn remembered_reading_cost(&self, work: impl FnOnce() -> usize) -> usize {
        match self.0.reading_cost.get() {
            0 => {
                let cost = work();
                self.0.reading_cost.set(cost.try_into().unwrap_or(0));
                cost
            }
            known => known.into(),
        }
    }

    #[inline]
    pub fn as_number(&self) -> Option<&Rational> {
        if let Head::Number(value) = self.head() { Some(value) } else { None }
    }

    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.to_i64()
    }

    #[inline]
    pub fn as_symbol(&self) -> Option<&Symbol> {
        if let Head::Symbol(symbol) = self.head() { Some(symbol) } else { None }
    }

    /// The arguments, if this is a call of the function.
    #[inline]
    pub fn as_call(&self, function: Function) -> Option<&[Self]> {
        matches!(self.head(), Head::Call(called) if *called == function).then(|| self.args())
    }

    /// The exponent, if this is a power of e.
    #[inline]
    pub fn as_exp(&self) -> Option<&Self> {
        match (self.head(), self.args()) {
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => Some(exponent),
            _ => None,
        }
    }

    #[inline]
    pub fn is(&self, constant: Constant) -> bool {
        matches!(self.head(), Head::Constant(own) if *own == constant)
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Rational::is_zero)
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        self.as_number().is_some_and(Rational::is_one)
    }

    #[inline]
    pub fn is_sum(&self) -> bool {
        matches!(self.head(), Head::Add)
    }

    /// Undefined or too large.
    #[inline]
    pub fn is_fault(&self) -> bool {
        matches!(self.head(), Head::Constant(Constant::Undefined | Constant::TooLarge))
    }

    /// Plus or minus infinity.
    pub fn is_infinite(&self) -> bool {
        matches!(self.coefficient_and_factors().1, [only] if only.is(Constant::Infinity))
    }

    pub fn has_parameter(&self) -> bool {
        self.0.flags & PARAMETER != 0
    }

    /// Whether an observed value occurs, in a sum over the sample or not.
    pub fn has_data(&self) -> bool {
        self.0.flags & DATA != 0
    }

    pub fn has_aggregate(&self) -> bool {
        self.0.flags & AGGREGATE != 0
    }

    /// Whether an integral or a series occurs, which makes a value slow and inexact.
    pub fn has_integral(&self) -> bool {
        self.0.flags & INTEGRAL != 0
    }

    /// Whether any symbol occurs.
    pub fn has_symbol(&self) -> bool {
        self.0.symbols != 0
    }

    /// Whether a row variable of the block stands outside every sum over it.
    #[inline]
    pub fn has_row_of(&self, block: u8) -> bool {
        self.0.rows & 1 << block != 0
    }

    /// The first block with a row variable that stands outside every sum over it.
    pub fn free_block(&self) -> Option<u8> {
        (self.0.rows != 0).then(|| self.0.rows.trailing_zeros() as u8)
    }

    /// False only if the symbol is not free here.
    #[inline]
    pub(super) fn may_have(&self, symbol: &Symbol) -> bool {
        self.0.symbols & symbol.bit() != 0 && symbol.row_of().is_none_or(|block| self.has_row_of(block))
    }

    #[inline]
    pub(super) fn is_same_node(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Node {
    fn compare(&self, other: &Self) -> Ordering {
        self.head.cmp(&other.head).then_with(|| self.args.cmp(&other.args))
    }
}

impl PartialEq for Expr {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is_same_node(other) || self.0.hash == other.0.hash && self.0.compare(&other.0).is_eq()
    }
}

impl Eq for Expr {}

impl Ord for Expr {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.is_same_node(other) { Ordering::Equal } else { self.0.compare(&other.0) }
    }
}

impl PartialOrd for Expr {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::int(value)
    }
}

impl From<Rational> for Expr {
    fn from(value: Rational) -> Self {
        Self::number(value)
    }
}

impl From<&Symbol> for Expr {
    fn from(symbol: &Symbol) -> Self {
        Self::symbol(symbol)
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}
