//! A rules file once it is read: names are resolved, constants are computed, and moves are listed.

use std::sync::Arc;

use super::data::Data;
use super::diagnostic::Span;
use super::with_stack;

/// The names of an enum's constants.
pub(crate) type Names = Arc<[String]>;

#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) defined: Arc<Definitions>,
    /// Of each `const`, `param` and `input`.
    pub(crate) constants: Vec<Data>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) moves: Arc<[Moves]>,
    /// How many numbers the constants and the moves' arguments hold.
    pub(crate) numbers: usize,
    /// About what those take.
    pub(crate) bytes: usize,
}

/// The code that is the same whatever the constants are.
#[derive(Default)]
pub(crate) struct Definitions {
    /// Each `param` and `input`, with its place among the constants.
    pub(crate) parameters: Vec<(String, usize)>,
    pub(crate) functions: Vec<Block>,
    pub(crate) starts: Vec<Schema>,
    pub(crate) goal: Option<Expr>,
    pub(crate) deadline: Option<Expr>,
    pub(crate) estimate: Option<Expr>,
    pub(crate) output: Option<Output>,
    pub(crate) show: Option<Block>,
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
    pub(crate) plan: bool,
    /// About all the cheapest plans.
    pub(crate) best_plans: bool,
    /// About all that can be reached.
    pub(crate) everything: bool,
}

impl Program {
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&str, &Data)> {
        self.defined.parameters.iter().map(|(name, slot)| (&name[..], &self.constants[*slot]))
    }

    /// The variables' declared values.
    pub(crate) fn declared_state(&self) -> Vec<Data> {
        self.variables.iter().map(|variable| variable.initial.clone()).collect()
    }
}

/// One part of the state. Every number in it has the same range, unless it is made of cells.
#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: Arc<str>,
    /// The array's lengths, outermost first; none for a number.
    pub(crate) shape: Vec<usize>,
    pub(crate) low: i64,
    /// Included.
    pub(crate) high: i64,
    /// For cells, the last index of each axis.
    pub(crate) axes: Vec<i64>,
    pub(crate) names: Option<Names>,
    /// The innermost arrays are permutations.
    pub(crate) is_permutation: bool,
    pub(crate) initial: Data,
}

impl Variable {
    /// How many numbers it holds.
    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The range of its number at `place`.
    pub(crate) fn range(&self, place: usize) -> (i64, i64) {
        (
            self.low,
            if self.axes.is_empty() { self.high } else { self.axes[place % self.axes.len()] },
        )
    }

    pub(crate) fn bits(&self, place: usize) -> u32 {
        let (low, high) = self.range(place);
        u64::BITS - high.abs_diff(low).leading_zeros()
    }

    /// Whether `data` is in range, if its first number is at `place`.
    pub(crate) fn admits(&self, data: &Data, mut place: usize) -> bool {
        data.all_numbers(&mut |number| {
            let (low, high) = self.range(place);
            place += 1;
            (low..=high).contains(&number)
        })
    }

    /// Says why `data` cannot be its value, if it cannot.
    pub(crate) fn check(&self, data: &Data) -> Result<(), String> {
        let Self { name, low, high, initial, .. } = self;
        if !data.has_shape_of(initial) {
            Err(format!("is {}, and `{name}` is {}", data.describe(), initial.describe()))
        } else if !self.axes.is_empty() && !self.admits(data, 0) {
            Err(format!(
                "{} is outside the grid of `{name}`, whose last cell is {:?}",
                data.brief(),
                self.axes
            ))
        } else if !self.admits(data, 0) {
            Err(format!("{} is outside the range of `{name}`, {low}..={high}", data.brief()))
        } else if !self.is_arranged(data) {
            Err(format!("{} is not a permutation of 0..={high}, as `{name}` must be", data.brief()))
        } else {
            Ok(())
        }
    }

    /// Whether data that is in range has each number once in each permutation.
    pub(crate) fn is_arranged(&self, data: &Data) -> bool {
        if !self.is_permutation {
            return true;
        }
        let mut last_seen = vec![0; self.high as usize + 1];
        let mut count = 0;
        data.all_numbers(&mut |number| {
            let row = count / last_seen.len() + 1;
            count += 1;
            std::mem::replace(&mut last_seen[number as usize], row) != row
        })
    }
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
    pub(crate) cost: Option<Expr>,
    pub(crate) body: Block,
}

impl Schema {
    /// The constant array and the indices of a picked parameter's range.
    pub(crate) fn row(&self, parameter: usize) -> (&Expr, &[Expr]) {
        self.ranges[parameter].as_row().expect("the parser has checked it")
    }
}

/// The moves of one schema.
pub(crate) struct Moves {
    pub(crate) schema: Arc<Schema>,
    /// A picked parameter has a stand-in here.
    pub(crate) choices: Vec<Box<[Data]>>,
    /// For each picked parameter.
    pub(crate) rows: Vec<Rows>,
    pub(crate) costs_one: bool,
}

/// The rows that the state picks among, end to end, as in compressed sparse rows.
pub(crate) struct Rows {
    pub(crate) elements: Data,
    /// Indexed as the rows are: where each starts among the elements, and where it ends.
    pub(crate) firsts: Data,
    pub(crate) ends: Data,
    pub(crate) longest: usize,
}

impl Moves {
    /// How many moves' numbers each choice has.
    pub(crate) fn span(&self) -> usize {
        self.rows.iter().fold(1, |span, rows| span.saturating_mul(rows.longest))
    }

    /// The most that one state can have.
    pub(crate) fn count(&self) -> usize {
        self.choices.len().saturating_mul(self.span())
    }

    /// Splits `choices` into runs that agree on all parameters before `parameter`.
    pub(crate) fn runs(
        &self,
        choices: std::ops::Range<usize>,
        parameter: usize,
    ) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = choices.start;
        let runs = self.choices[choices]
            .chunk_by(move |one, other| one[..parameter] == other[..parameter]);
        runs.map(move |run| {
            end += run.len();
            end - run.len()..end
        })
    }
}

pub(crate) type Block = Vec<Statement>;

pub(crate) enum Statement {
    /// Pushes a local.
    Let(Expr),
    /// Pushes a local for each of so many elements.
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
    /// `print`, or with no line, `write`.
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
    /// Counted from the function's first parameter.
    Local(usize),
}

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

pub(crate) struct Expr {
    pub(crate) span: Span,
    pub(crate) kind: Kind,
}

impl Expr {
    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Constant(..) | Kind::Text(_) | Kind::Global(..) | Kind::Variable(_) => Vec::new(),
            Kind::Index(array, indices) => std::iter::once(&**array).chain(indices).collect(),
            Kind::Negate(inner) | Kind::Not(inner) => vec![inner],
            Kind::Chain(first, rest) => {
                std::iter::once(&**first).chain(rest.iter().map(|it| &it.1)).collect()
            }
            Kind::Choice(parts) => parts.iter().collect(),
            Kind::Repeat(parts) => parts.iter().collect(),
            Kind::Each(each) => each
                .range
                .expressions()
                .into_iter()
                .chain(&each.filter)
                .chain([&each.item])
                .collect(),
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

    /// The operands, if it is a run of `operator`.
    pub(crate) fn joined_by(&self, operator: Operator) -> Option<Vec<&Self>> {
        matches!(&self.kind, Kind::Chain(_, rest) if rest.iter().all(|it| it.0 == operator))
            .then(|| self.children())
    }
}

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

pub(crate) enum Kind {
    Constant(Data, Option<Names>),
    /// A string literal, which prints as text.
    Text(Data),
    /// One of the program's constants.
    Global(usize, Option<Names>),
    Variable(Root),
    Index(Box<Expr>, Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Operators that bind alike, applied from the left. A flat list keeps a long sum from being a deep tree.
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
    Group,
    Text,
}
