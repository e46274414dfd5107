//! The entry points, which lower the moves, the goal, a formula or a loop.

use super::analysis::Analysis;
use super::control::reached;
use super::ir::Operand::{self, Constant};
use super::ir::{BAIL, Code, Label, Op, Pure};
use super::loop_variables::Surroundings;
use super::lowering::{ANY, Halt, Lowered, Lowering, Returning, Tables};
use super::partial::Partial;
use crate::base::Budget;
use crate::rules::compile::layout::Layout;
use crate::rules::language::{Data, Expr, Fault, Loop, Program, Schema};

/// Beyond this many ops, a move's arguments become a loop instead of being folded.
const MAX_OPS: usize = 60_000;

/// Moves with the estimate inside that have more ops than this take too long to compile.
const MAX_ESTIMATED_OPS: usize = 20_000;

type Words = Vec<u64>;

/// A program to lower. Each method returns no code where it leaves the work to the interpreter.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub(crate) program: &'a Program,
    pub(crate) layout: &'a Layout,
    pub(crate) budget: &'a Budget,
    pub(crate) tables: &'a Tables,
}

impl<'a> Compiler<'a> {
    /// Separate code for each choice of each move, for symbolic execution. It does not check that a
    /// permutation stays one, since that would branch on every arrangement. With `selects_elements`,
    /// it packs no array into words.
    pub(crate) fn each_move(
        self,
        selects_elements: bool,
    ) -> impl Iterator<Item = (&'a Schema, Option<Code>)> + 'a {
        let mut count = 0;
        self.program.moves.iter().flat_map(move |moves| {
            let first = count;
            count += moves.count();
            (0..moves.choices.len()).map(move |choice| {
                let lowering = Lowering {
                    checks_permutations: false,
                    selects_elements,
                    ..Lowering::new(self)
                };
                let code = lowering.attempt(|this| this.one_choice(moves, first, choice));
                (&*moves.schema, code.ok().flatten())
            })
        })
    }

    pub(crate) fn moves(self) -> Result<(Option<Code>, Analysis), Box<Fault>> {
        let mut analysis = Analysis::default();
        // Folding may take too much work, and without it a length may be unknown.
        let mut code = None;
        for max_ops in [MAX_OPS, 0, usize::MAX] {
            code = Lowering::new(self).attempt(|this| this.moves(max_ops, &mut analysis))?;
            if code.is_some() {
                break;
            }
        }
        analysis.parts = analysis.independent_parts(self.layout).unwrap_or_default();
        Ok((code, analysis))
    }

    /// The moves, each of which computes the file's estimate after it and emits only within an allowance.
    /// The terms that a move leaves alone are then computed once for all moves. The allowance follows
    /// the state's words, and the first number in memory is lowered to the least excess over it.
    pub(crate) fn estimated_moves(self) -> Option<Code> {
        let lower = |this: &mut Lowering<'a>| {
            this.allowance = Some(this.define(Pure::Word(self.layout.words), (0, i64::MAX)));
            // The estimate of the state itself comes first, so that every move can share its terms.
            this.number(self.program.defined.estimate.as_ref().ok_or(Halt::GaveUp)?)?;
            this.moves(usize::MAX, &mut Analysis::default())
        };
        Lowering::new(self).attempt(lower).ok()?.filter(|code| code.ops.len() <= MAX_ESTIMATED_OPS)
    }

    /// Code that emits in each goal state, and the only possible goal if the code shows one.
    pub(crate) fn goal(self) -> Result<(Option<Code>, Option<Words>), Box<Fault>> {
        let Some(goal) = &self.program.defined.goal else { return Ok((None, None)) };
        let mut only_goal = None;
        let code = Lowering::new(self).attempt(|this| {
            let state = this.state_numbers();
            this.formula(goal, |this, holds, end| {
                only_goal = this.only_state_where(holds, &state);
                this.guard(holds, end, None)
            })
        })?;
        Ok((code, only_goal))
    }

    /// Code that emits the start that `schema` makes of a value of its one parameter, which has the
    /// shape of `item`.
    pub(crate) fn start(self, schema: &'a Schema, item: &Data) -> Option<Code> {
        Lowering::new(self).attempt(|this| this.one_start(schema, item)).ok()?
    }

    /// Code for an iteration of a loop whose items have the shape of `item`, and the lengths of
    /// what it collects. `variables` are those of the state, and then the locals.
    pub(crate) fn iteration(
        self,
        which: Loop,
        surroundings: Surroundings<'a>,
        variables: &[Data],
        item: &Data,
    ) -> Option<(Code, Vec<usize>)> {
        let mut lengths = Vec::new();
        let lower = |this: &mut Lowering<'a>| {
            lengths = this.one_iteration(which, variables.iter().map(Partial::from), item)?;
            Ok(this.ops.iter().filter(|op| matches!(op, Op::Emit { .. })).count())
        };
        let lowering = Lowering { surroundings: Some(surroundings), ..Lowering::new(self) };
        let code = lowering.attempt(lower).ok()?.filter(|code| !code.emits_in_a_loop())?;
        Some((code, lengths))
    }

    /// As [`formula`](Self::formula), for symbolic execution. It packs no array into words.
    pub(crate) fn plain_formula(self, formula: &Expr) -> Option<Code> {
        let lowering = Lowering { selects_elements: true, ..Lowering::new(self) };
        lowering.attempt(|this| this.formula(formula, |_, _, _| Ok(()))).ok()?
    }

    /// Code that emits a formula's value in each state, as its cost.
    pub(crate) fn formula(self, formula: Option<&Expr>) -> Result<Option<Code>, Box<Fault>> {
        let Some(formula) = formula else { return Ok(None) };
        Lowering::new(self).attempt(|this| this.formula(formula, |_, _, _| Ok(())))
    }
}

impl<'a> Lowering<'a> {
    fn new(Compiler { program, layout, budget, tables }: Compiler<'a>) -> Self {
        let mut this = Self {
            program,
            layout,
            budget,
            ops: Vec::new(),
            info: Vec::new(),
            labels: BAIL,
            tables: Vec::new(),
            table_cache: tables,
            permutations: Default::default(),
            work: 0,
            surroundings: None,
            forgot_constants: false,
            values: Vec::new(),
            frame: program.variables.len(),
            merges: Vec::new(),
            innermost_loop: (0, 0),
            returning: Returning::Move,
            current: None,
            next_move: BAIL,
            may_refuse: false,
            checks_permutations: true,
            selects_elements: false,
            allowance: None,
            outcome: Vec::new(),
        };
        let words: Vec<Operand> =
            (0..layout.words).map(|word| this.define(Pure::Word(word), ANY)).collect();
        for (variable, span) in program.variables.iter().zip(&layout.spans) {
            let unpack = |index: usize| {
                let number = this.unpack(words[layout.slots[index].word], layout.slots[index]);
                if let Operand::Register(register) = number {
                    this.info[register as usize].reads = Some((index as i64, index as i64));
                }
                number
            };
            let numbers: Vec<Operand> = span.clone().map(unpack).collect();
            if variable.is_permutation {
                for row in numbers.chunks(variable.high as usize + 1) {
                    this.note_permutation(row);
                }
            }
            this.values.push(Partial::from(&variable.initial).refilled(numbers));
        }
        this
    }

    /// Runs `lower`, which returns the most successors of one state, and finishes its code.
    fn attempt(
        mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<usize>,
    ) -> Result<Option<Code>, Box<Fault>> {
        let most_emitted = match lower(&mut self) {
            Ok(most_emitted) => most_emitted,
            // Once a constant has been put in a register, the lowering itself may be at fault.
            Err(Halt::Fault(fault)) if !self.forgot_constants => return Err(fault),
            Err(_) => return Ok(self.budget.poll(0).map(|()| None)?),
        };
        let mut code = Code {
            ops: self.ops,
            registers: self.info.len(),
            labels: self.labels as usize + 1,
            tables: self.tables,
            most_emitted,
        };
        code.prune();
        code.number_values();
        code.prune();
        Ok(Some(code))
    }

    /// Emits the value, unless `test` jumps to the label that it is given.
    fn formula(
        &mut self,
        formula: &Expr,
        test: impl FnOnce(&mut Self, Operand, Label) -> Lowered<()>,
    ) -> Lowered<usize> {
        let end = self.new_label();
        if let Some(value) = reached(self.number(formula))?
            && reached(test(self, value, end))?.is_some()
        {
            self.ops.push(Op::Emit { words: Vec::new(), number: Constant(0), cost: value });
            self.jump(end);
        }
        self.ops.push(Op::Label(end, Vec::new()));
        Ok(1)
    }
}
