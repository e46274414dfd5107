//! Lowered code with the indices that symbolic execution needs.

use crate::rules::compile::lower::ir::{Code, Instruction, Op, Operand, Pure};

pub(super) struct IndexedCode {
    pub(super) code: Code,
    /// The position of each label.
    pub(super) labels: Vec<usize>,
    /// For each register, the ops that compare it with a constant, or `None` if it has another use.
    pub(super) tests: Vec<Option<Vec<Pure>>>,
}

impl From<Code> for IndexedCode {
    fn from(mut code: Code) -> Self {
        use Instruction::{AtMost, Equal, Less, NotEqual};
        use Operand::{Constant, Register};
        let mut tests = vec![Some(Vec::new()); code.registers];
        for op in &mut code.ops {
            let test = match *op {
                Op::Unless { condition, .. }
                | Op::Define(_, Pure::Select(condition, Constant(_), Constant(_))) => {
                    Some(Pure::Binary(NotEqual, condition, Constant(0)))
                }
                Op::Define(
                    _,
                    test @ (Pure::Binary(Equal | NotEqual | Less | AtMost, _, Constant(_))
                    | Pure::Binary(Equal | NotEqual | Less | AtMost, Constant(_), _)),
                ) => Some(test),
                _ => None,
            };
            op.each_operand(|operand| {
                let Register(register) = *operand else { return };
                match (&mut tests[register as usize], test) {
                    (Some(tests), Some(test)) => tests.push(test),
                    (tests, _) => *tests = None,
                }
            });
        }
        Self { labels: code.label_positions(), code, tests }
    }
}

/// Whether two values pass the same `tests`.
pub(super) fn are_alike(tests: &[Pure], values: [i64; 2]) -> bool {
    tests.iter().all(|test| {
        let &Pure::Binary(instruction, a, b) = test else { return false };
        let [one, other] = values.map(|value| {
            let [a, b] =
                [a, b].map(|it| if let Operand::Constant(number) = it { number } else { value });
            instruction.compute(a, b)
        });
        one == other
    })
}
