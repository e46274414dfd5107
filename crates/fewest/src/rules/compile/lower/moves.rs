//! A program's moves, one after another.

use super::analysis::Analysis;
use super::control::reached;
use super::expressions::as_number;
use super::ir::Operand::{self, Constant};
use super::ir::{Instruction, Label, Op, Pure};
use super::lowering::{ANY, Bounds, CurrentMove, Halt, Lowered, Lowering, TRUTH};
use super::partial::Partial;
use crate::rules::language::{Data, Expr, Moves, Operator, Schema};

/// Moves with picked parameters, while the loops over their rows are being opened.
struct Picking<'a> {
    moves: &'a Moves,
    state: Vec<Partial>,
    /// The number of the first move.
    first: usize,
    picks: Vec<Partial>,
}

impl Picking<'_> {
    /// The state, and then a choice's arguments.
    fn values(&self, choice: usize) -> Vec<Partial> {
        let mut arguments: Vec<Partial> =
            self.moves.choices[choice].iter().map(Partial::from).collect();
        for (&parameter, pick) in self.moves.schema.picked.iter().zip(&self.picks) {
            arguments[parameter] = pick.clone();
        }
        [self.state.clone(), arguments].concat()
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn moves(&mut self, max_ops: usize, analysis: &mut Analysis) -> Lowered<usize> {
        let state = self.values.clone();
        let mut first = 0;
        let mut effects = Some(Vec::new());
        analysis.effects = None;
        for moves in self.program.moves.iter() {
            if !moves.rows.is_empty() {
                let mut picking = Picking { moves, state: state.clone(), first, picks: Vec::new() };
                self.pick_rows(&mut picking, 0..moves.choices.len(), Constant(0))?;
                effects = None;
                first += moves.count();
                continue;
            }
            let start = self.ops.len();
            for (done, arguments) in moves.choices.iter().enumerate() {
                let projected = (self.ops.len() - start) * moves.choices.len() / done.max(1);
                if done > 0 && start + projected > max_ops {
                    self.values.clone_from(&state);
                    self.loop_over_choices(moves, first, done)?;
                    effects = None;
                    break;
                }
                self.values =
                    state.iter().cloned().chain(arguments.iter().map(Partial::from)).collect();
                let is_straight = self.one_move(&moves.schema, Constant((first + done) as i64))?;
                match &mut effects {
                    Some(effects) if is_straight => effects.push(self.effect()),
                    _ => effects = None,
                }
            }
            first += moves.choices.len();
        }
        analysis.effects = effects;
        Ok(first)
    }

    /// One choice of `moves`, whose first move has the number `first`.
    pub(super) fn one_choice(
        &mut self,
        moves: &'a Moves,
        first: usize,
        choice: usize,
    ) -> Lowered<usize> {
        let mut picking = Picking { moves, state: self.values.clone(), first, picks: Vec::new() };
        self.pick_rows(&mut picking, choice..choice + 1, Constant(0))?;
        Ok(moves.span())
    }

    /// Emits a loop over the next picked parameter's row. `offset` numbers the picks so far.
    fn pick_rows(
        &mut self,
        picking: &mut Picking<'a>,
        choices: std::ops::Range<usize>,
        offset: Operand,
    ) -> Lowered<()> {
        let moves = picking.moves;
        let Some(&parameter) = moves.schema.picked.get(picking.picks.len()) else {
            for choice in choices {
                self.values = picking.values(choice);
                let first = Constant((picking.first + choice * moves.span()) as i64);
                let number = self.emit(Instruction::Add, first, offset, ANY);
                self.one_move(&moves.schema, number)?;
            }
            return Ok(());
        };
        for run in moves.runs(choices, parameter) {
            self.values = picking.values(run.start);
            self.values.truncate(picking.state.len() + parameter);
            let done = self.new_label();
            reached(self.loop_over_row(picking, run, offset, done))?;
            self.ops.push(Op::Label(done, Vec::new()));
        }
        Ok(())
    }

    /// Starts a loop whose counter begins at its lower bound, and returns its head and counter.
    fn start_counting(&mut self, bounds: Bounds) -> (Label, Operand) {
        let (head, counter) = (self.new_label(), self.parameter(bounds));
        self.ops.extend([Op::Jump(head, vec![Constant(bounds.0)]), Op::Label(head, vec![counter])]);
        (head, Operand::Register(counter))
    }

    fn loop_over_row(
        &mut self,
        picking: &mut Picking<'a>,
        choices: std::ops::Range<usize>,
        offset: Operand,
        done: Label,
    ) -> Lowered<()> {
        let Moves { schema, rows, .. } = picking.moves;
        let rows = &rows[picking.picks.len()];
        self.may_refuse = false;
        let indices = self.indices(schema.row(schema.picked[picking.picks.len()]).1)?;
        let first = as_number(&self.element(&Partial::from(&rows.firsts), &indices)?, schema.span)?;
        let end = as_number(&self.element(&Partial::from(&rows.ends), &indices)?, schema.span)?;
        if rows.longest == 0 {
            return Err(self.jump(done));
        }
        let (head, counter) = self.start_counting((0, rows.longest as i64));
        let at = self.emit(Instruction::Add, first, counter, ANY);
        let continues = self.compare(Instruction::Less, at, end);
        self.guard(continues, done, None)?;
        let elements = Partial::from(&rows.elements);
        let at = self.narrowed(at, (0, elements.len().unwrap_or(0) as i64 - 1));
        picking.picks.push(self.element(&elements, &[(at, schema.span)])?);
        let offset = self.emit(Instruction::Multiply, offset, Constant(rows.longest as i64), ANY);
        let offset = self.emit(Instruction::Add, offset, counter, ANY);
        self.pick_rows(picking, choices, offset)?;
        picking.picks.pop();
        let next = self.emit(Instruction::Add, counter, Constant(1), ANY);
        self.ops.push(Op::Jump(head, vec![next]));
        Ok(())
    }

    /// Lowers a move from the current values, and says whether it always applies with no branch.
    pub(super) fn one_move(&mut self, schema: &'a Schema, number: Operand) -> Lowered<bool> {
        let start = self.ops.len();
        self.current = Some(CurrentMove { schema, number, before: self.values.clone() });
        self.next_move = self.new_label();
        self.may_refuse = true;
        let ended = reached(self.block(&schema.body).and_then(|_| self.finish_move()))?.is_some();
        let is_straight = ended && self.ops[start..self.ops.len() - 1].iter().all(Op::is_pure);
        if !is_straight {
            if ended {
                self.jump(self.next_move);
            }
            self.ops.push(Op::Label(self.next_move, Vec::new()));
        }
        Ok(is_straight)
    }

    pub(super) fn finish_move(&mut self) -> Lowered<()> {
        let Some(CurrentMove { schema, number, before }) = self.current.clone() else {
            return Ok(());
        };
        self.spend(self.layout.slots.len() / 4)?;
        self.outcome = self.state_numbers();
        let outcome = self.outcome.clone();
        for (variable, span) in self.program.variables.iter().zip(&self.layout.spans) {
            if variable.is_permutation && self.checks_permutations {
                for row in outcome[span.clone()].chunks(variable.high as usize + 1) {
                    self.check_permutation(row)?;
                }
            }
        }
        self.may_refuse = false;
        let estimate = self.estimate_after();
        self.values = before;
        let amounts = estimate.and_then(|estimate| Ok((estimate, self.amounts(schema)?)));
        self.may_refuse = true;
        let (estimate, [cost, opens, period]) = amounts?;
        if let Some((estimate, allowance)) = estimate.zip(self.allowance) {
            self.prune(cost, estimate, allowance)?;
        }
        let mut words = self.pack(&outcome, &self.layout.slots, self.layout.words);
        if self.program.defined.opens.is_some() {
            words.extend([opens, period]);
        }
        self.ops.push(Op::Emit { words, number, cost });
        Ok(())
    }

    /// The estimate of the state as it is now, if moves prune by it.
    fn estimate_after(&mut self) -> Lowered<Option<Operand>> {
        let estimate = self.program.defined.estimate.as_ref().filter(|_| self.allowance.is_some());
        let Some(estimate) = estimate else { return Ok(None) };
        self.values.truncate(self.program.variables.len());
        let value = self.number(estimate)?;
        let is_negative = self.compare(Instruction::Less, value, Constant(0));
        Ok(Some(self.select(is_negative, Constant(0), value)))
    }

    /// Leaves the move if its cost and the estimate exceed the allowance, and records by how much.
    fn prune(&mut self, cost: Operand, estimate: Operand, allowance: Operand) -> Lowered<()> {
        let total = self.arithmetic(Operator::Add, cost, estimate)?;
        let total = self.checked(total, (0, i64::MAX - 1))?;
        let excess = self.emit(Instruction::Subtract, total, allowance, ANY);
        // As an unsigned number, an excess that is not positive is above every other after this.
        let least = self.define(Pure::Read(Constant(0)), ANY);
        let [own, known] =
            [excess, least].map(|it| self.emit(Instruction::Subtract, it, Constant(1), ANY));
        let is_least = self.emit(Instruction::UnsignedAtMost, own, known, TRUTH);
        let least = self.select(is_least, excess, least);
        self.ops.push(Op::Write(Constant(0), least));
        let fits = self.compare(Instruction::AtMost, excess, Constant(0));
        self.guard(fits, self.next_move, None)
    }

    /// A move's cost, and the two parts of its `opens`.
    fn amounts(&mut self, schema: &Schema) -> Lowered<[Operand; 3]> {
        let mut amount = |clause: &Option<Expr>, default, least| {
            let Some(clause) = clause else { return Ok(Constant(default)) };
            let amount = self.number(clause)?;
            self.checked(amount, (least, i64::MAX))
        };
        Ok([
            amount(&schema.cost, 1, 0)?,
            amount(&schema.opens, 0, 0)?,
            amount(&schema.period, 1, 1)?,
        ])
    }

    /// Emits one loop for the choices from `done` on, which loads their arguments from tables.
    fn loop_over_choices(&mut self, moves: &'a Moves, first: usize, done: usize) -> Lowered<()> {
        self.forgot_constants = true;
        let schema = &*moves.schema;
        let last = moves.choices.len() as i64 - 1;
        let (head, counter) = self.start_counting((done as i64, last));
        let end = self.new_label();
        for parameter in 0..schema.names.len() {
            let column = moves.choices.iter().map(|choice| choice[parameter].clone());
            let column = Data::array(column.collect()).map_err(|_| Halt::GaveUp)?;
            let argument = self.element(&Partial::from(&column), &[(counter, schema.span)])?;
            self.values.push(argument);
        }
        let number = self.emit(Instruction::Add, counter, Constant(first as i64), ANY);
        self.one_move(schema, number)?;
        let continues = self.emit(Instruction::Less, counter, Constant(last), TRUTH);
        let next = self.emit(Instruction::Add, counter, Constant(1), ANY);
        self.ops.extend([
            Op::Unless { condition: continues, to: end, cut: None },
            Op::Jump(head, vec![next]),
            Op::Label(end, Vec::new()),
        ]);
        Ok(())
    }
}
