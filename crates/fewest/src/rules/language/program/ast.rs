//! The syntax tree of a rules file, with its names resolved to indices.

use std::sync::Arc;

use crate::rules::language::{Data, Span, with_stack};

/// The names of an enum's constants.
pub(crate) type Names = Arc<[String]>;

/// The code that does not depend on the values of the constants.
#[derive(Default)]
pub(crate) struct Definitions {
    /// Each `param` and `input`, with its index among the constants.
    pub(crate) parameters: Vec<(String, usize)>,
    pub(crate) functions: Vec<Block>,
    pub(crate) starts: Vec<Schema>,
    pub(crate) goal: Option<Expr>,
    pub(crate) deadline: Option<Expr>,
    pub(crate) estimate: Option<Expr>,
    pub(crate) output: Option<Output>,
    pub(crate) show: Option<Block>,
    /// The first `opens` of a move.
    pub(crate) opens: Option<Span>,
    pub(crate) accept: Option<Accept>,
}

/// An `accept` item, which allows plans that are not the cheapest.
pub(crate) struct Accept {
    pub(crate) span: Span,
    pub(crate) max_cost: Option<Expr>,
}

pub(crate) struct Output {
    pub(crate) block: Block,
    pub(crate) asks: Asks,
}

/// What an `output` may ask of the search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Asks {
    /// Where it first asks about the goal.
    pub(crate) goal: Option<Span>,
    /// Where it first asks anything of a search.
    pub(crate) states: Option<Span>,
    pub(crate) plan: bool,
    /// Whether it asks about all cheapest plans.
    pub(crate) best_plans: bool,
    /// Whether it asks about all reachable states.
    pub(crate) everything: bool,
}

/// A `move` or `start` item, which stands for one move for each choice of its parameters.
pub(crate) struct Schema {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) ranges: Vec<Range>,
    /// The parameters whose range is a row that the state picks.
    pub(crate) picked: Vec<usize>,
    /// For each parameter, the enum whose names it prints by.
    pub(crate) names: Vec<Option<Names>>,
    /// The name that follows `as`.
    pub(crate) printed: Option<Expr>,
    pub(crate) name_reads_state: bool,
    pub(crate) cost: Option<Expr>,
    /// The two parts of `opens A every K`.
    pub(crate) opens: Option<Expr>,
    pub(crate) period: Option<Expr>,
    pub(crate) body: Block,
}

impl Schema {
    /// The constant array and the indices of a picked parameter's range.
    pub(crate) fn row(&self, parameter: usize) -> (&Expr, &[Expr]) {
        self.ranges[parameter].as_row().expect("the parser has checked it")
    }
}

pub(crate) type Block = Vec<Statement>;

pub(crate) enum Statement {
    /// Pushes a local.
    Let(Expr),
    /// Pushes a local for each element of an array of this length.
    Unpack(usize, Expr),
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
    Rearrange(Box<Slice>, Order),
    /// `print`, or `write` if it ends no line.
    Print {
        arguments: Vec<Expr>,
        is_line: bool,
    },
}

impl Statement {
    /// Whether `test` holds of it, or of any statement in its blocks.
    pub(crate) fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        let blocks = match self {
            Self::If(branches, otherwise) => {
                branches.iter().map(|(_, block)| block).chain([otherwise]).collect()
            }
            Self::For(_, body) | Self::While(_, body) => vec![body],
            _ => Vec::new(),
        };
        test(self) || blocks.into_iter().flatten().any(|inner| with_stack(|| inner.any(test)))
    }

    /// The places that it stores to, leaving out its blocks.
    pub(crate) fn changed(&self) -> Vec<&Place> {
        match self {
            Self::Assign(place, ..) => vec![place],
            Self::Swap(one, other) => vec![one, other],
            Self::Rearrange(slice, _) => vec![&slice.array],
            _ => Vec::new(),
        }
    }

    /// The expressions that it computes, leaving out its blocks.
    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        let mut all = match self {
            Self::Let(value)
            | Self::Unpack(_, value)
            | Self::Assign(_, _, value)
            | Self::Require(value)
            | Self::While(value, _) => vec![value],
            Self::If(branches, _) => branches.iter().map(|(condition, _)| condition).collect(),
            Self::For(range, _) => range.expressions(),
            Self::Return(value) => value.iter().collect(),
            Self::Call(_, _, arguments) | Self::Print { arguments, .. } => {
                arguments.iter().collect()
            }
            Self::Rearrange(slice, order) => {
                slice.from.iter().chain(&slice.to).chain(order.amount()).collect()
            }
            Self::Swap(..) | Self::Break | Self::Continue => Vec::new(),
        };
        all.extend(self.changed().into_iter().flat_map(|place| &place.indices));
        all
    }
}

pub(crate) enum Order {
    Reverse,
    Rotate(Expr),
    Sort,
}

impl Order {
    pub(crate) fn amount(&self) -> Option<&Expr> {
        if let Self::Rotate(amount) = self { Some(amount) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Root {
    State(usize),
    /// A local's index, counted from the function's first parameter.
    Local(usize),
}

/// An assignable location: a variable, or an element of one.
pub(crate) struct Place {
    pub(crate) span: Span,
    pub(crate) root: Root,
    pub(crate) indices: Vec<Expr>,
}

pub(crate) struct Slice {
    pub(crate) array: Place,
    pub(crate) from: Option<Expr>,
    pub(crate) to: Option<Expr>,
    pub(crate) is_inclusive: bool,
}

#[derive(Clone)]
pub(crate) enum Range {
    Between { from: Expr, to: Expr, is_inclusive: bool },
    Items(Expr),
}

impl Range {
    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Between { from, to, .. } => vec![from, to],
            Self::Items(items) => vec![items],
        }
    }

    /// The array and the indices, if it is a row of a constant.
    pub(crate) fn as_row(&self) -> Option<(&Expr, &[Expr])> {
        let Self::Items(Expr { kind: Kind::Index(array, indices), .. }) = self else { return None };
        matches!(array.kind, Kind::Global(..)).then_some((array, indices))
    }

    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Between { from, to, .. } => from.span.to(to.span),
            Self::Items(items) => items.span,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub(crate) span: Span,
    pub(crate) kind: Kind,
}

impl Expr {
    pub(crate) fn constant(number: i64, span: Span) -> Self {
        Self { span, kind: Kind::Constant(Data::Number(number), None) }
    }

    pub(crate) fn is_constant_below(&self, bound: i64) -> bool {
        matches!(self.kind, Kind::Constant(Data::Number(number), _) if number < bound)
    }

    pub(crate) fn plus(self, number: i64) -> Self {
        let span = self.span;
        let rest = vec![(Operator::Add, Self::constant(number, span))];
        Self { span, kind: Kind::Chain(Box::new(self), rest) }
    }

    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Constant(..) | Kind::Text(_) | Kind::Global(..) | Kind::Variable(_) => Vec::new(),
            Kind::Index(array, indices) => std::iter::once(&**array).chain(indices).collect(),
            Kind::Negate(inner) | Kind::Not(inner) | Kind::Part { row: inner, .. } => vec![inner],
            Kind::Chain(first, rest) => {
                std::iter::once(&**first).chain(rest.iter().map(|it| &it.1)).collect()
            }
            Kind::Choice(parts) => parts.iter().collect(),
            Kind::Repeat(parts) => parts.iter().collect(),
            Kind::Each(each) => {
                let range = each.range.expressions();
                range.into_iter().chain(&each.filter).chain([&each.item]).collect()
            }
            Kind::List(all) | Kind::Call(_, all) | Kind::Builtin(_, all) | Kind::Ask(_, all) => {
                all.iter().collect()
            }
        }
    }

    /// Whether `test` holds of it or of any part of it.
    pub(crate) fn any(&self, test: &mut dyn FnMut(&Kind) -> bool) -> bool {
        test(&self.kind) || self.children().into_iter().any(|part| with_stack(|| part.any(test)))
    }

    /// The two sides, if it is one operator.
    pub(crate) fn as_binary(&self) -> Option<(&Self, Operator, &Self)> {
        let Kind::Chain(left, rest) = &self.kind else { return None };
        let [(operator, right)] = &rest[..] else { return None };
        Some((left, *operator, right))
    }

    /// The operands, if the expression is a chain of `operator` only.
    pub(crate) fn joined_by(&self, operator: Operator) -> Option<Vec<&Self>> {
        let Kind::Chain(_, rest) = &self.kind else { return None };
        rest.iter().all(|it| it.0 == operator).then(|| self.children())
    }
}

#[derive(Clone)]
pub(crate) struct Comprehension {
    pub(crate) range: Range,
    pub(crate) filter: Option<Expr>,
    pub(crate) item: Expr,
}

/// What `output` can ask.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Question {
    Case,
    Found,
    Cost,
    Ways,
    Plan,
    Path,
    OnBest,
    Distance,
    Reached,
    Farthest,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Constant(Data, Option<Names>),
    /// A string literal, which prints as text.
    Text(Data),
    /// One of the program's constants.
    Global(usize, Option<Names>),
    Variable(Root),
    Index(Box<Expr>, Vec<Expr>),
    /// A name from a pattern such as `[a, b]`, which is an element of a row of `len` elements.
    Part {
        row: Box<Expr>,
        index: usize,
        len: usize,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Operators of equal precedence, applied from the left. A long sum is thus not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Choice(Box<[Expr; 3]>),
    List(Vec<Expr>),
    /// An item and a count.
    Repeat(Box<[Expr; 2]>),
    Each(Box<Comprehension>),
    Call(usize, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Ask(Question, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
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

impl Operator {
    /// Whether it works on arrays, element by element.
    pub(crate) fn is_arithmetic(self) -> bool {
        use Operator::*;
        !matches!(self, Equal | NotEqual | Less | AtMost | Greater | AtLeast | And | Or)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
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
    FindAll,
    Count,
    Distinct,
    Popcount,
    Gcd,
    Steps,
    Distances,
    Components,
    Group,
    Text,
    DistinctRows,
    Concat,
    /// `a[i..j]`, or with two arguments `a[i..]`.
    Slice,
    /// The rows of each vertex, from a list of edges and its first and last vertex.
    Adjacency(Orientation),
    /// `distances`, from a list of edges, its first and last vertex, and the sources.
    GraphDistances(Orientation),
}

/// Which way the rows of an `edges` input are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Orientation {
    pub(crate) is_reversed: bool,
    pub(crate) is_undirected: bool,
}
