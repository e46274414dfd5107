//! Flat code for one state, in static single assignment form, with labels that take parameters.

use std::sync::Arc;

use crate::rules::language::{Data, Numbers};

/// A value's number.
pub(crate) type Register = u32;
pub(crate) type Label = u32;

/// Where code jumps to hand its state to the interpreter, which finds the error if there is one.
pub(crate) const BAIL: Label = 0;
/// One run of a batch bails out before it has spent this much, which is well under the interpreter's limit.
pub(crate) const MAX_SPENT: usize = 1 << 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Operand {
    Constant(i64),
    Register(Register),
}

/// Machine operations. Arithmetic wraps, and a comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Instruction {
    Add,
    Subtract,
    Multiply,
    /// These four need a divisor other than 0, and the signed ones other than -1.
    UnsignedDivide,
    UnsignedRemainder,
    SignedDivide,
    SignedRemainder,
    ShiftLeft,
    SignedShiftRight,
    UnsignedShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    AtMost,
    UnsignedAtMost,
    AddOverflows,
    SubtractOverflows,
    MultiplyOverflows,
    /// Counts the set bits of the first operand.
    Popcount,
}

impl Instruction {
    /// The machine's result, or 0 for a divisor that is not allowed.
    #[inline(always)]
    pub(crate) fn compute(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::UnsignedDivide => (a as u64).checked_div(b as u64).unwrap_or(0) as i64,
            Self::UnsignedRemainder => (a as u64).checked_rem(b as u64).unwrap_or(0) as i64,
            Self::SignedDivide => a.checked_div(b).unwrap_or(0),
            Self::SignedRemainder => a.checked_rem(b).unwrap_or(0),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::SignedShiftRight => a.wrapping_shr(b as u32),
            Self::UnsignedShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::UnsignedAtMost => (a as u64 <= b as u64).into(),
            Self::AddOverflows => a.checked_add(b).is_none().into(),
            Self::SubtractOverflows => a.checked_sub(b).is_none().into(),
            Self::MultiplyOverflows => a.checked_mul(b).is_none().into(),
            Self::Popcount => a.count_ones().into(),
        }
    }
}

/// A computation with no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pure {
    /// One of the state's words.
    Word(usize),
    Copy(Operand),
    Binary(Instruction, Operand, Operand),
    Select(Operand, Operand, Operand),
    /// An entry of a table.
    Load(usize, Operand),
    /// A number that is passed in, so that the machine code serves for any value of it.
    Argument(usize),
    /// A number of the memory in which a compiled loop keeps its variables.
    Read(Operand),
}

impl Pure {
    pub(crate) fn operands(self) -> impl Iterator<Item = Operand> {
        let all = match self {
            Self::Word(_) | Self::Argument(_) => [None; 3],
            Self::Copy(a) | Self::Load(_, a) | Self::Read(a) => [Some(a), None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        all.into_iter().flatten()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Nothing,
    Define(Register, Pure),
    /// A label is reached only by jumps, which give these registers their values.
    Label(Label, Vec<Register>),
    Jump(Label, Vec<Operand>),
    /// Jumps if the condition is 0, noting that the range of the variable `cut` was the cause.
    Unless {
        condition: Operand,
        to: Label,
        cut: Option<usize>,
    },
    /// Counts the steps of one iteration, and bails out when they approach the limit.
    Spend(usize),
    /// Stores the second operand where [`Pure::Read`] finds it by the first.
    Write(Operand, Operand),
    /// Emits a successor. In a goal's code, it says that the state is a goal. In a file with
    /// `opens`, the move's timetable follows the state's words.
    Emit {
        words: Vec<Operand>,
        number: Operand,
        cost: Operand,
    },
}

impl Op {
    pub(crate) fn is_pure(&self) -> bool {
        matches!(self, Self::Nothing | Self::Define(..))
    }

    /// Visits the operands that it reads.
    pub(crate) fn each_operand(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Self::Define(_, Pure::Word(_) | Pure::Argument(_)) => {}
            Self::Nothing | Self::Label(..) | Self::Spend(_) => {}
            Self::Define(_, Pure::Copy(a) | Pure::Load(_, a) | Pure::Read(a)) => visit(a),
            Self::Define(_, Pure::Binary(_, a, b)) | Self::Write(a, b) => {
                [a, b].into_iter().for_each(visit)
            }
            Self::Define(_, Pure::Select(a, b, c)) => [a, b, c].into_iter().for_each(visit),
            Self::Jump(_, arguments) => arguments.iter_mut().for_each(visit),
            Self::Unless { condition, .. } => visit(condition),
            Self::Emit { words, number, cost } => {
                words.iter_mut().chain([number, cost]).for_each(visit)
            }
        }
    }
}

/// A constant table, which shares the buffer of a dense array.
#[derive(PartialEq)]
pub(crate) struct Entries {
    pub(crate) numbers: Arc<Numbers>,
    pub(crate) bounds: (i64, i64),
}

impl Entries {
    pub(crate) fn new(array: &Data) -> Self {
        let numbers = array.buffer();
        Self { bounds: numbers.bounds().unwrap_or((0, 0)), numbers }
    }

    #[inline]
    pub(crate) fn get(&self, index: i64) -> Option<i64> {
        let index = usize::try_from(index).ok().filter(|&index| index < self.numbers.len())?;
        Some(self.numbers.at(index))
    }

    /// The memory that it takes, unless an array also holds its buffer.
    pub(crate) fn bytes(&self) -> usize {
        if Arc::strong_count(&self.numbers) == 1 { self.numbers.as_bytes().len() } else { 0 }
    }
}

/// Code that starts at its first op and ends after its last.
#[derive(Default)]
pub(crate) struct Code {
    pub(crate) ops: Vec<Op>,
    pub(crate) registers: usize,
    pub(crate) labels: usize,
    pub(crate) tables: Vec<std::sync::Arc<Entries>>,
    /// The most times that `Emit` runs for one state. Machine code is given room for that many
    /// successors, and bails if it needs more.
    pub(crate) most_emitted: usize,
}

impl Code {
    pub(crate) fn may_bail(&self) -> bool {
        let bails =
            |op: &Op| matches!(op, Op::Jump(BAIL, _) | Op::Unless { to: BAIL, .. } | Op::Spend(_));
        self.ops.iter().any(bails)
    }

    /// Whether one `Emit` may run more than once.
    pub(super) fn emits_in_a_loop(&self) -> bool {
        let labels = self.label_positions();
        let mut last_emit = None;
        self.ops.iter().enumerate().any(|(position, op)| match *op {
            Op::Jump(to, _) if to != BAIL => last_emit > Some(labels[to as usize]),
            Op::Emit { .. } => {
                last_emit = Some(position);
                false
            }
            _ => false,
        })
    }

    /// The position of each label among the ops.
    pub(crate) fn label_positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.labels];
        for (position, op) in self.ops.iter().enumerate() {
            if let Op::Label(label, _) = op {
                positions[*label as usize] = position;
            }
        }
        positions
    }
}
