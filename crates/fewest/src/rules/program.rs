//! A rules file once it is read: names are resolved, constants are computed, and moves are listed.

use std::sync::Arc;

use super::diagnostic::Span;
use super::interpret::Data;

/// The names of an enum's constants.
pub(super) type Names = Arc<[String]>;

#[derive(Default)]
pub(super) struct Program {
    pub(super) parameters: Vec<(String, Data)>,
    pub(super) variables: Vec<Variable>,
    pub(super) functions: Vec<Block>,
    pub(super) moves: Vec<Family>,
    pub(super) starts: Vec<Family>,
    pub(super) goal: Option<Expr>,
    /// How deep its brackets, blocks and calls go.
    pub(super) nesting: usize,
}

/// One part of the state. Every number in it has the same range.
pub(super) struct Variable {
    pub(super) name: String,
    /// The array's lengths, outermost first; none for a number.
    pub(super) shape: Vec<usize>,
    pub(super) low: i64,
    /// Included.
    pub(super) high: i64,
    pub(super) names: Option<Names>,
    /// The innermost arrays are permutations.
    pub(super) is_permutation: bool,
    pub(super) initial: Data,
}

impl Variable {
    /// How many numbers it holds.
    pub(super) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub(super) fn bits(&self) -> u32 {
        u64::BITS - self.high.abs_diff(self.low).leading_zeros()
    }

    pub(super) fn admits(&self, data: &Data) -> bool {
        data.all_numbers(&mut |number| (self.low..=self.high).contains(&number))
    }

    /// Says why `data` cannot be its value, if it cannot.
    pub(super) fn check(&self, data: &Data) -> Result<(), String> {
        let Self { name, low, high, initial, .. } = self;
        if !data.has_shape_of(initial) {
            Err(format!("is {}, and `{name}` is {}", data.describe(), initial.describe()))
        } else if !self.admits(data) {
            Err(format!("{} is outside the range of `{name}`, {low}..={high}", data.brief()))
        } else if !self.is_arranged(data) {
            Err(format!("{} is not a permutation of 0..={high}, as `{name}` must be", data.brief()))
        } else {
            Ok(())
        }
    }

    /// Whether data that is in range has each number once in each permutation.
    pub(super) fn is_arranged(&self, data: &Data) -> bool {
        if !self.is_permutation {
            return true;
        }
        let (mut last_seen, mut count) = (vec![0; self.high as usize + 1], 0);
        data.all_numbers(&mut |number| {
            let row = count / last_seen.len() + 1;
            count += 1;
            std::mem::replace(&mut last_seen[number as usize], row) != row
        })
    }
}

/// A `move` or `start` item, which stands for one move for each choice of its parameters.
pub(super) struct Family {
    pub(super) name: String,
    pub(super) span: Span,
    /// For each parameter, the enum whose names it prints by.
    pub(super) names: Vec<Option<Names>>,
    pub(super) choices: Vec<Box<[Data]>>,
    pub(super) cost: Option<Expr>,
    pub(super) body: Block,
}

impl Family {
    pub(super) fn costs_one(&self) -> bool {
        self.cost
            .as_ref()
            .is_none_or(|cost| matches!(cost.kind, Kind::Constant(Data::Number(1), _)))
    }
}

pub(super) type Block = Vec<Statement>;

pub(super) enum Statement {
    /// Pushes a local.
    Let(Expr),
    Assign(Place, Option<Operator>, Expr),
    Require(Expr),
    If(Vec<(Expr, Block)>, Block),
    For(Range, Block),
    While(Expr, Block),
    Break,
    Continue,
    Return(Option<Expr>),
    Call(Span, usize, Vec<Expr>),
    Swap(Place, Place),
    /// `rotate` by the amount, or `reverse` if there is none.
    Rearrange(Box<Slice>, Option<Expr>),
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    State(usize),
    /// Counted from the function's first parameter.
    Local(usize),
}

pub(super) struct Place {
    pub(super) span: Span,
    pub(super) root: Root,
    pub(super) indices: Vec<Expr>,
}

pub(super) struct Slice {
    pub(super) array: Place,
    pub(super) from: Option<Expr>,
    pub(super) to: Option<Expr>,
    pub(super) is_inclusive: bool,
}

pub(super) enum Range {
    Between { from: Expr, to: Expr, is_inclusive: bool },
    Items(Expr),
}

impl Range {
    pub(super) fn span(&self) -> Span {
        match self {
            Self::Between { from, to, .. } => from.span.to(to.span),
            Self::Items(items) => items.span,
        }
    }
}

pub(super) struct Expr {
    pub(super) span: Span,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Constant(Data, Option<Names>),
    Variable(Root),
    Index(Box<Expr>, Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Applied from the left. A flat list keeps a long sum from being a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Choice(Box<[Expr; 3]>),
    List(Vec<Expr>),
    /// An item and a count.
    Repeat(Box<[Expr; 2]>),
    Each(Box<(Range, Expr)>),
    Call(usize, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    Len,
    Cols,
    Abs,
    Min,
    Max,
    Sum,
    Any,
    All,
    Contains,
    Inside,
    Find,
}
