//! Symbolic execution of lowered code. Both sides of a branch run, and their values are merged.

use super::Limit;
use super::bdd::{Condition, FALSE, TRUE};
use super::expressions::{Algebra, Value};
use crate::rules::compile::lower::ir::{BAIL, Code, Label, Op, Operand, Pure};

/// One run unrolls at most this many iterations, since a loop may not end for unknown values.
const MAX_ITERATIONS: usize = 1 << 10;
/// One run may add this many nodes to the conditions, and so many more for each op.
const LEAST_NODES: usize = 1 << 13;
const NODES_PER_OP: usize = 8;
/// About how many nanoseconds an op takes whose operands are known.
const OP_EFFORT: u64 = 4;

/// Code that was lowered for a spread layout.
pub(crate) struct Routine {
    code: Code,
    labels: Vec<usize>,
    /// For the head of a loop, whether an iteration may change each of its parameters.
    changes: Vec<Option<Vec<bool>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loops {
    /// Each iteration runs, for as long as the loop may go on.
    Unrolled,
    /// The body runs once, on unknown values.
    Summarised,
}

/// A successor, or the value of a formula as its cost.
pub(crate) struct Emitted {
    pub(crate) guard: Condition,
    pub(crate) words: Vec<Value>,
    pub(crate) cost: Value,
}

pub(crate) enum Event {
    Emit(Emitted),
    /// A summarised loop starts.
    Enter,
    /// Where the condition holds, that loop repeats, and each of its variables gets a new value.
    Repeat(usize, Condition, Vec<(Value, Value)>),
    /// Where the condition holds, the code ends in an error. This is the last event.
    Fail(Condition),
}

/// An execution of the ops in order. An unrolled loop starts one more for each iteration.
#[derive(Clone)]
struct Thread {
    next: usize,
    /// The condition for reaching the next op.
    guard: Condition,
    registers: Vec<Value>,
    /// The jumps to labels that are still to come.
    jumps: Vec<(Label, Condition, Vec<Value>)>,
}

impl Thread {
    fn get(&self, operand: &Operand) -> Value {
        match *operand {
            Operand::Constant(number) => Value::Known(number),
            Operand::Register(register) => self.registers[register as usize],
        }
    }
}

impl Routine {
    pub(crate) fn new(code: Code) -> Self {
        let labels = code.label_positions();
        let mut changes: Vec<Option<Vec<bool>>> = vec![None; code.labels];
        for (position, op) in code.ops.iter().enumerate() {
            if let Op::Jump(to, arguments) = op
                && *to != BAIL
                && labels[*to as usize] < position
                && let Op::Label(_, parameters) = &code.ops[labels[*to as usize]]
            {
                let changes = changes[*to as usize].get_or_insert(vec![false; parameters.len()]);
                for ((changes, argument), &own) in changes.iter_mut().zip(arguments).zip(parameters)
                {
                    *changes |= *argument != Operand::Register(own);
                }
            }
        }
        Self { code, labels, changes }
    }

    pub(crate) fn ops(&self) -> usize {
        self.code.ops.len()
    }

    /// The successors of a state, whose slots store `words`.
    pub(crate) fn emitted(
        &self,
        algebra: &mut Algebra,
        words: &[Value],
        loops: Loops,
    ) -> Result<Vec<Emitted>, Limit> {
        let emitted = |event| if let Event::Emit(emitted) = event { Some(emitted) } else { None };
        Ok(self.run(algebra, words, loops)?.into_iter().filter_map(emitted).collect())
    }

    pub(crate) fn run(
        &self,
        algebra: &mut Algebra,
        words: &[Value],
        loops: Loops,
    ) -> Result<Vec<Event>, Limit> {
        algebra.allow_nodes(LEAST_NODES + NODES_PER_OP * self.ops());
        let tables = self.code.tables.iter().map(|table| algebra.table(table)).collect();
        let registers = vec![Value::Known(0); self.code.registers];
        let mut run = Run {
            routine: self,
            algebra,
            words,
            loops,
            tables,
            threads: vec![Thread { next: 0, guard: TRUE, registers, jumps: Vec::new() }],
            heads: Vec::new(),
            events: Vec::new(),
            fails: FALSE,
        };
        for _ in 0..MAX_ITERATIONS {
            let Some(mut thread) = run.threads.pop() else {
                run.events.push(Event::Fail(run.fails));
                run.algebra.allow_nodes(usize::MAX);
                return run.algebra.spend(0).map(|()| run.events);
            };
            while let Some(op) = self.code.ops.get(thread.next) {
                thread.next += 1;
                if thread.guard != FALSE || matches!(op, Op::Label(..)) {
                    run.step(&mut thread, op);
                }
                run.algebra.spend(OP_EFFORT)?;
            }
        }
        Err(Limit::Size)
    }
}

struct Run<'a> {
    routine: &'a Routine,
    algebra: &'a mut Algebra,
    words: &'a [Value],
    loops: Loops,
    tables: Vec<usize>,
    threads: Vec<Thread>,
    /// The heads of the summarised loops so far.
    heads: Vec<Label>,
    events: Vec<Event>,
    fails: Condition,
}

impl Run<'_> {
    #[inline]
    fn step(&mut self, thread: &mut Thread, op: &Op) {
        match op {
            Op::Define(register, pure) => {
                thread.registers[*register as usize] = self.compute(thread, pure);
            }
            Op::Unless { condition, to, .. } => {
                let holds = self.algebra.truth(thread.get(condition));
                let leaves = self.algebra.and_not(thread.guard, holds);
                thread.guard = self.algebra.and(thread.guard, holds);
                self.jump(thread, *to, leaves, Vec::new());
            }
            Op::Jump(to, arguments) => {
                let guard = std::mem::replace(&mut thread.guard, FALSE);
                self.jump(thread, *to, guard, arguments.iter().map(|it| thread.get(it)).collect());
            }
            Op::Label(label, parameters) => self.merge(thread, *label, parameters),
            Op::Emit { words, cost, .. } => {
                let words = words.iter().map(|word| thread.get(word)).collect();
                let emitted = Emitted { guard: thread.guard, words, cost: thread.get(cost) };
                self.events.push(Event::Emit(emitted));
            }
            Op::Nothing | Op::Spend(_) | Op::Write(..) => {}
        }
    }

    #[inline]
    fn compute(&mut self, thread: &Thread, pure: &Pure) -> Value {
        match pure {
            Pure::Word(word) => self.words[*word],
            Pure::Copy(value) => thread.get(value),
            Pure::Binary(instruction, a, b) => {
                self.algebra.binary(*instruction, thread.get(a), thread.get(b))
            }
            Pure::Select(test, yes, no) => {
                let test = self.algebra.truth(thread.get(test));
                self.algebra.select(test, thread.get(yes), thread.get(no))
            }
            Pure::Load(table, index) => self.algebra.load(self.tables[*table], thread.get(index)),
            Pure::Argument(_) | Pure::Read(_) => unreachable!("lowered moves have neither"),
        }
    }

    fn jump(&mut self, thread: &mut Thread, to: Label, guard: Condition, arguments: Vec<Value>) {
        let position = self.routine.labels[to as usize];
        if to == BAIL {
            self.fails = self.algebra.or(self.fails, guard);
        } else if guard == FALSE {
        } else if position >= thread.next {
            thread.jumps.push((to, guard, arguments));
        } else if self.loops == Loops::Unrolled {
            let (registers, jumps) = (thread.registers.clone(), vec![(to, guard, arguments)]);
            self.threads.push(Thread { next: position, guard: FALSE, registers, jumps });
        } else if let Op::Label(_, parameters) = &self.routine.code.ops[position] {
            let before = parameters.iter().map(|&it| thread.registers[it as usize]);
            let mut changes: Vec<_> = before.zip(arguments).filter(|it| it.0 != it.1).collect();
            changes.sort_unstable();
            let number = self.heads.iter().position(|&head| head == to).unwrap_or(0);
            self.events.push(Event::Repeat(number, guard, changes));
        }
    }

    /// Continues from a label, with the values of whichever jump led to it.
    fn merge(&mut self, thread: &mut Thread, label: Label, parameters: &[u32]) {
        let mut values: Option<Vec<Value>> = None;
        for (_, guard, arguments) in thread.jumps.extract_if(.., |jump| jump.0 == label) {
            thread.guard = self.algebra.or(thread.guard, guard);
            let Some(values) = &mut values else {
                values = Some(arguments);
                continue;
            };
            for (value, argument) in values.iter_mut().zip(arguments) {
                *value = self.algebra.select(guard, argument, *value);
            }
        }
        let Some(firsts) = values else { return };
        let mut values = firsts.clone();
        if let Some(changes) = &self.routine.changes[label as usize]
            && self.loops == Loops::Summarised
        {
            // A variable is named by its first value, and not by its position in an array.
            let changing = || (0..firsts.len()).filter(|&index| changes[index]);
            for index in changing() {
                let earlier = changing().filter(|&it| it < index && firsts[it] == firsts[index]);
                values[index] =
                    self.algebra.carried(self.heads.len(), firsts[index], earlier.count());
            }
            self.heads.push(label);
            self.events.push(Event::Enter);
        }
        for (&parameter, value) in parameters.iter().zip(values) {
            thread.registers[parameter as usize] = value;
        }
    }
}
