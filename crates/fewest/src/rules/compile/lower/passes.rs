//! Passes over finished code.

use foldhash::HashMap;

use super::ir::{BAIL, Code, Op, Operand, Pure, Register};

impl Code {
    /// Removes copies, and definitions that repeat one which is always run before them. The moves
    /// of one schema tend to start with the same work.
    pub(super) fn number_values(&mut self) {
        let mut replacements: Vec<Operand> =
            (0..self.registers as Register).map(Operand::Register).collect();
        let mut known = HashMap::<Pure, Register>::default();
        // The entries of `known` in order, each with its position.
        let mut available: Vec<(usize, Pure)> = Vec::new();
        let mut first_jumps = vec![usize::MAX; self.labels];
        for (position, op) in self.ops.iter_mut().enumerate() {
            op.each_operand(|operand| {
                if let Operand::Register(register) = *operand {
                    *operand = replacements[register as usize];
                }
            });
            match *op {
                Op::Define(_, Pure::Read(_)) => {}
                Op::Define(register, Pure::Copy(value)) => replacements[register as usize] = value,
                Op::Define(register, pure) => {
                    let first = *known.entry(pure).or_insert_with(|| {
                        available.push((position, pure));
                        register
                    });
                    replacements[register as usize] = Operand::Register(first);
                }
                Op::Jump(to, _) | Op::Unless { to, .. } => {
                    first_jumps[to as usize] = first_jumps[to as usize].min(position);
                }
                Op::Label(label, _) => {
                    // What was defined after the first jump to here may have been skipped.
                    let first_jump = first_jumps[label as usize];
                    while let Some((_, pure)) = available.pop_if(|last| last.0 > first_jump) {
                        known.remove(&pure);
                    }
                }
                _ => {}
            }
        }
    }

    /// Removes unused definitions, which include most of the unpacked numbers.
    pub(super) fn prune(&mut self) {
        let mut is_used = vec![false; self.registers];
        for op in self.ops.iter_mut().rev() {
            if matches!(op, Op::Define(register, _) if !is_used[*register as usize]) {
                *op = Op::Nothing;
            }
            op.each_operand(|operand| {
                if let Operand::Register(register) = operand {
                    is_used[*register as usize] = true;
                }
            });
        }
        self.ops.retain(|op| !matches!(op, Op::Nothing));
    }

    /// These moves of a one-word state, with the value of `formula` in each successor as its last word.
    pub(crate) fn with_formula(&self, formula: &Self) -> Self {
        let mut joined =
            Self { ops: Vec::new(), tables: [&self.tables[..], &formula.tables].concat(), ..*self };
        for op in &self.ops {
            let Op::Emit { words, number, cost } = op else {
                joined.ops.push(op.clone());
                continue;
            };
            let (registers, labels) = (joined.registers as u32, joined.labels as u32);
            for mut op in formula.ops.iter().cloned() {
                op.renumber(registers, labels, self.tables.len());
                joined.ops.push(match op {
                    Op::Define(register, Pure::Word(_)) => {
                        Op::Define(register, Pure::Copy(words[0]))
                    }
                    Op::Emit { cost: value, .. } => {
                        let words = [&words[..], &[value]].concat();
                        Op::Emit { words, number: *number, cost: *cost }
                    }
                    op => op,
                });
            }
            joined.registers += formula.registers;
            joined.labels += formula.labels;
        }
        joined
    }
}

impl Op {
    /// Adds these amounts to the numbers of its registers, labels and tables.
    fn renumber(&mut self, registers: u32, labels: u32, tables: usize) {
        self.each_operand(|operand| {
            if let Operand::Register(register) = operand {
                *register += registers;
            }
        });
        match self {
            Self::Define(register, pure) => {
                *register += registers;
                if let Pure::Load(table, _) = pure {
                    *table += tables;
                }
            }
            Self::Label(label, parameters) => {
                *label += labels;
                parameters.iter_mut().for_each(|register| *register += registers);
            }
            Self::Jump(to, _) | Self::Unless { to, .. } if *to != BAIL => *to += labels,
            _ => {}
        }
    }
}
