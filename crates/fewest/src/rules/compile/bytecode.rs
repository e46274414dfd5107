//! Lowered code on a register machine. It is ten times as quick as the interpreter and takes no time
//! to make, so it runs whatever is too short to be worth compiling. It is also the plain twin of a
//! batch's machine code.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::lower::ir::{BAIL, Code, Entries, Instruction, MAX_SPENT, Op, Operand, Pure};
use crate::packed::Expansion;

/// An index into the registers, of which some hold the constants.
type Slot = u32;
/// The target of a jump that bails out.
const BAILS: u32 = u32::MAX;
const NO_CUT: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Step {
    // The commonest instructions have steps of their own, which saves a second dispatch.
    Add(Slot, Slot, Slot),
    And(Slot, Slot, Slot),
    Or(Slot, Slot, Slot),
    Multiply(Slot, Slot, Slot),
    Binary(Instruction, Slot, Slot, Slot),
    Select(Slot, [Slot; 3]),
    Copy(Slot, Slot),
    Word(Slot, u32),
    Load(Slot, u32, Slot),
    Read(Slot, Slot),
    Write(Slot, Slot),
    Jump(u32),
    Unless { condition: Slot, to: u32, cut: u32 },
    Spend(u32),
    Push(Slot),
    Emit { number: Slot, cost: Slot },
}

pub(crate) struct Bytecode {
    steps: Vec<Step>,
    /// The registers before the first state.
    registers: Vec<i64>,
    tables: Vec<Arc<Entries>>,
    /// The words in a state, and in what is emitted.
    words: [usize; 2],
}

/// Gives each register and each constant a slot.
#[derive(Default)]
struct Slots {
    of: foldhash::HashMap<Operand, Slot>,
    values: Vec<i64>,
}

impl Slots {
    fn get(&mut self, operand: Operand) -> Slot {
        *self.of.entry(operand).or_insert_with(|| {
            self.values.push(if let Operand::Constant(value) = operand { value } else { 0 });
            self.values.len() as Slot - 1
        })
    }

    fn temporary(&mut self) -> Slot {
        self.values.push(0);
        self.values.len() as Slot - 1
    }

    fn definition(&mut self, register: u32, pure: Pure) -> Step {
        let to = self.get(Operand::Register(register));
        match pure {
            Pure::Word(word) => Step::Word(to, word as u32),
            Pure::Copy(value) => Step::Copy(to, self.get(value)),
            Pure::Binary(instruction, a, b) => match (instruction, self.get(a), self.get(b)) {
                (Instruction::Add, a, b) => Step::Add(to, a, b),
                (Instruction::And, a, b) => Step::And(to, a, b),
                (Instruction::Or, a, b) => Step::Or(to, a, b),
                (Instruction::Multiply, a, b) => Step::Multiply(to, a, b),
                (_, a, b) => Step::Binary(instruction, to, a, b),
            },
            Pure::Select(a, b, c) => Step::Select(to, [a, b, c].map(|it| self.get(it))),
            Pure::Load(table, index) => Step::Load(to, table as u32, self.get(index)),
            Pure::Read(index) => Step::Read(to, self.get(index)),
            Pure::Argument(_) => unreachable!("only machine code has arguments"),
        }
    }
}

impl Bytecode {
    pub(crate) fn new(code: &Code, words: usize, emitted_words: usize) -> Self {
        let labels = code.label_positions();
        let mut addresses = vec![BAILS; code.labels];
        let (mut slots, mut steps) = (Slots::default(), Vec::with_capacity(code.ops.len()));
        let mut last_address = 0;
        slots.of.reserve(code.ops.len());
        for op in &code.ops {
            match *op {
                Op::Nothing => {}
                Op::Define(register, pure) => steps.push(slots.definition(register, pure)),
                Op::Label(label, _) => {
                    // A jump to the next step is left out, unless another label follows it.
                    if steps.len() > last_address {
                        steps.pop_if(|last| matches!(last, Step::Jump(to) if *to == label));
                    }
                    last_address = steps.len();
                    addresses[label as usize] = steps.len() as u32;
                }
                Op::Jump(to, ref arguments) => {
                    let mut sources: Vec<Slot> =
                        arguments.iter().map(|&it| slots.get(it)).collect();
                    // A loop may pass one of its own parameters to another.
                    for source in sources.iter_mut().skip(1) {
                        let copy = slots.temporary();
                        steps.push(Step::Copy(copy, std::mem::replace(source, copy)));
                    }
                    if let Op::Label(_, parameters) = &code.ops[labels[to as usize]]
                        && to != BAIL
                    {
                        let targets = parameters.iter().map(|&it| slots.get(Operand::Register(it)));
                        steps.extend(targets.zip(sources).map(|(to, from)| Step::Copy(to, from)));
                    }
                    steps.push(Step::Jump(to));
                }
                Op::Unless { condition, to, cut } => {
                    let cut = cut.map_or(NO_CUT, |variable| variable as u32);
                    steps.push(Step::Unless { condition: slots.get(condition), to, cut });
                }
                Op::Spend(work) => steps.push(Step::Spend(work as u32)),
                Op::Write(index, value) => {
                    steps.push(Step::Write(slots.get(index), slots.get(value)))
                }
                Op::Emit { ref words, number, cost } => {
                    steps.extend(words.iter().map(|&word| Step::Push(slots.get(word))));
                    steps.push(Step::Emit { number: slots.get(number), cost: slots.get(cost) });
                }
            }
        }
        for step in &mut steps {
            if let Step::Jump(to) | Step::Unless { to, .. } = step {
                *to = addresses[*to as usize];
            }
        }
        let (tables, words) = (code.tables.clone(), [words, emitted_words]);
        Self { steps, registers: slots.values, tables, words }
    }

    /// Appends what the states from `first` on emit. Returns the index of the first state that it did
    /// not finish, what it has spent, and how many steps it has run.
    pub(crate) fn run(
        &self,
        memory: &mut [i64],
        states: &[u64],
        first: usize,
        out: &mut Expansion,
        cuts: &[AtomicBool],
    ) -> (usize, usize, usize) {
        let mut registers = self.registers.clone();
        let (mut spent, mut count) = (0, 0);
        let mut index = first;
        for state in states.chunks_exact(self.words[0]).skip(first) {
            let mut next = 0;
            while let Some(&step) = self.steps.get(next) {
                next += 1;
                count += 1;
                let get = |slot: Slot| registers[slot as usize];
                // An index may be out of bounds where a load is made before its result is needed.
                let (to, value) = match step {
                    Step::Add(to, a, b) => (to, get(a).wrapping_add(get(b))),
                    Step::And(to, a, b) => (to, get(a) & get(b)),
                    Step::Or(to, a, b) => (to, get(a) | get(b)),
                    Step::Multiply(to, a, b) => (to, get(a).wrapping_mul(get(b))),
                    Step::Binary(instruction, to, a, b) => {
                        (to, instruction.compute(get(a), get(b)))
                    }
                    Step::Select(to, [test, a, b]) => (to, get(if get(test) != 0 { a } else { b })),
                    Step::Copy(to, from) => (to, get(from)),
                    Step::Word(to, word) => (to, state[word as usize] as i64),
                    Step::Load(to, table, at) => {
                        (to, self.tables[table as usize].get(get(at)).unwrap_or(0))
                    }
                    Step::Read(to, at) => (to, memory.get(get(at) as usize).copied().unwrap_or(0)),
                    Step::Write(at, value) => {
                        memory[get(at) as usize] = get(value);
                        continue;
                    }
                    Step::Jump(to) => {
                        next = to as usize;
                        continue;
                    }
                    Step::Unless { condition, to, cut } => {
                        if get(condition) == 0 {
                            next = to as usize;
                            if let Some(flag) =
                                cuts.get(cut as usize).filter(|it| !it.load(Relaxed))
                            {
                                flag.store(true, Relaxed);
                            }
                        }
                        continue;
                    }
                    Step::Spend(work) if spent + work as usize >= MAX_SPENT => {
                        next = BAILS as usize;
                        continue;
                    }
                    Step::Spend(work) => {
                        spent += work as usize;
                        continue;
                    }
                    Step::Push(word) => {
                        out.states.push(get(word) as u64);
                        continue;
                    }
                    Step::Emit { number, cost } => {
                        out.record(index, get(number) as usize, get(cost) as u64);
                        continue;
                    }
                };
                registers[to as usize] = value;
            }
            if next == BAILS as usize {
                out.truncate(out.len_before(index), self.words[1]);
                break;
            }
            index += 1;
        }
        (index, spent, count)
    }
}
