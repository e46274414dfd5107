//! Flat code for one state: numbered values, each defined once, and jumps between labels.

/// A value's number.
pub(in crate::rules) type Register = u32;
pub(in crate::rules) type Label = u32;

/// Where code jumps to hand its state to the interpreter, which finds the error if there is one.
pub(in crate::rules) const BAIL: Label = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::rules) enum Operand {
    Constant(i64),
    Register(Register),
}

/// Machine operations. They wrap, and a comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::rules) enum Instruction {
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
}

/// A computation with no effect.
#[derive(Clone, Copy, Debug)]
pub(in crate::rules) enum Pure {
    /// One of the state's words.
    Word(usize),
    Copy(Operand),
    Binary(Instruction, Operand, Operand),
    Select(Operand, Operand, Operand),
    /// An entry of a table.
    Load(usize, Operand),
}

impl Pure {
    pub(in crate::rules) fn operands(self) -> impl Iterator<Item = Operand> {
        let all = match self {
            Self::Word(_) => [None; 3],
            Self::Copy(a) | Self::Load(_, a) => [Some(a), None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        all.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub(in crate::rules) enum Op {
    Nothing,
    Define(Register, Pure),
    /// Reached only by jumps, which give these registers their values.
    Label(Label, Vec<Register>),
    Jump(Label, Vec<Operand>),
    /// Jumps if the condition is 0, noting that the range of the variable `cut` was the cause.
    Unless {
        condition: Operand,
        to: Label,
        cut: Option<usize>,
    },
    /// Counts the steps of a loop's turn, and bails when they near the limit.
    Spend(usize),
    /// Gives a successor; for a goal, says that the state is one.
    Emit {
        words: Vec<Operand>,
        number: Operand,
        cost: Operand,
    },
}

impl Op {
    pub(in crate::rules) fn is_pure(&self) -> bool {
        matches!(self, Self::Nothing | Self::Define(..))
    }
}

/// Runs from its first op and ends after its last.
#[derive(Default)]
pub(in crate::rules) struct Code {
    pub(in crate::rules) ops: Vec<Op>,
    pub(in crate::rules) registers: usize,
    pub(in crate::rules) labels: usize,
    pub(in crate::rules) tables: Vec<Vec<i64>>,
    /// The most successors that one state can give.
    pub(in crate::rules) most_emitted: usize,
}

impl Code {
    /// Drops the definitions that nothing uses, which most unpacked numbers are.
    pub(super) fn prune(&mut self) {
        let mut used = vec![false; self.registers];
        for op in self.ops.iter_mut().rev() {
            let operands: Vec<Operand> = match op {
                Op::Define(register, pure) if used[*register as usize] => pure.operands().collect(),
                Op::Define(..) => {
                    *op = Op::Nothing;
                    continue;
                }
                Op::Jump(_, arguments) => arguments.clone(),
                Op::Unless { condition, .. } => vec![*condition],
                Op::Emit { words, number, cost } => [&words[..], &[*number, *cost]].concat(),
                Op::Nothing | Op::Label(..) | Op::Spend(_) => continue,
            };
            for operand in operands {
                if let Operand::Register(register) = operand {
                    used[register as usize] = true;
                }
            }
        }
        self.ops.retain(|op| !matches!(op, Op::Nothing));
    }
}
