//! A program's moves and goal, run on a batch of states at a time, by the interpreter or as
//! lowered code.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::instance::{Instance, expected_work};
use crate::base::{Budget, Error, Timetable};
use crate::packed::heuristic::{Estimates, Heuristic, Transitions};
use crate::packed::{BfsQueue, DijkstraQueue, Expansion, Goal, SuccessorGenerator, batch_len};
use crate::rules::compile::jit::{Driver, Native};
use crate::rules::compile::lower::{Compiler, Tables};
use crate::rules::compile::tier::{Batch, Tier};
use crate::rules::language::{Exit, Expr, Interpreter, with_stack};

/// Moves of more ops than this gain little from a loop of their own, and are shared among threads.
const MAX_LOOP_OPS: usize = 1500;
/// A batch is sized for states that have at least this fraction (1/n) of the most moves.
const MAX_SKEW: usize = 1024;
const NO_LOOP: usize = usize::MAX;

pub(crate) struct Machine<'a> {
    instance: &'a Instance,
    /// For each variable, whether its range has cut a move off.
    cuts: Vec<AtomicBool>,
    /// These are copied from the program, since a long thin search reads them for every state.
    has_waits: bool,
    has_deadline: bool,
    /// Which of the instance's loops the running search would use if it were compiled.
    awaited_loop: AtomicUsize,
}

/// Interprets the state at an index of the batch, and records the results.
type Interpret<'a> =
    fn(&Machine<'a>, &mut Interpreter, usize, &[u64], &mut Expansion) -> Result<(), Error>;

impl<'a> Machine<'a> {
    pub(crate) fn new(instance: &'a Instance) -> Self {
        let defined = &instance.program.defined;
        let cuts = instance.starts_cut.iter().map(|&is_cut| is_cut.into()).collect();
        Self {
            instance,
            cuts,
            has_waits: defined.opens.is_some(),
            has_deadline: defined.deadline.is_some(),
            awaited_loop: NO_LOOP.into(),
        }
    }

    /// The names of the variables whose ranges have cut moves off.
    pub(crate) fn cut_by(&self) -> Vec<String> {
        let variables = self.instance.program.variables.iter().zip(&self.cuts);
        let cutting = variables.filter(|(_, is_cut)| is_cut.load(Relaxed));
        cutting.map(|(variable, _)| variable.name.to_string()).collect()
    }

    pub(crate) fn is_cut(&self, variable: usize) -> bool {
        self.cuts[variable].load(Relaxed)
    }

    pub(crate) fn note_cut(&self, variable: usize) {
        self.cuts[variable].store(true, Relaxed);
    }

    /// The machine code of a search's loop, if there is any yet.
    #[inline]
    fn search_loop(&self, driver: Driver, budget: &Budget) -> Option<&Native> {
        let Instance { program, loops, moves, deadline, engine, .. } = self.instance;
        let slot = match driver {
            Driver::Bfs { keeps_parents, .. } => usize::from(keeps_parents),
            _ => 2,
        };
        let tier = loops[slot].get_or_init(|| {
            let code = moves.code().filter(|code| code.ops.len() <= MAX_LOOP_OPS);
            let with_deadline = || Some(Arc::new(code?.with_formula(deadline.code()?)));
            let code = if self.has_deadline { with_deadline() } else { code.cloned() };
            Tier::new(code, driver).expecting(expected_work(program))
        });
        let native = tier.compiled().or_else(|| tier.native(*engine, budget));
        let is_awaited = native.is_none() && tier.code().is_some();
        self.awaited_loop.store(if is_awaited { slot } else { NO_LOOP }, Relaxed);
        native
    }

    /// Runs the code of `tier`, and `interpret` on each state at which that bails out. The work
    /// counts towards compiling `payee`.
    fn run(
        &self,
        [tier, payee]: [&Tier; 2],
        interpret: Interpret<'a>,
        states: &[u64],
        out: &mut Expansion,
        budget: &Budget,
    ) {
        let Instance { program, layout, engine, .. } = self.instance;
        let words = layout.words;
        out.clear();
        let mut batch = Batch { states, next: 0, out, cuts: &self.cuts, memory: &mut [0] };
        let mut interpreter = None;
        while batch.next * words < states.len() && batch.out.error.is_none() {
            let first = batch.next;
            if tier.run(&mut batch, *engine, payee, budget).is_some() {
                if batch.next * words == states.len() {
                    return;
                }
                // The code has met an error or used up its steps. If earlier states took some of
                // those steps, it gets another try on this one.
                batch.out.error = budget.poll(0).err().map(Error::Stopped);
                if batch.next > first || batch.out.error.is_some() {
                    continue;
                }
            }
            let interpreter =
                interpreter.get_or_insert_with(|| Interpreter::new(program, Some(budget)));
            let state = &states[first * words..][..words];
            batch.out.error =
                with_stack(|| interpret(self, interpreter, first, state, batch.out)).err();
            batch.next += 1;
        }
    }

    /// The search loop that is waiting to be compiled, or else `tier`. The moves would otherwise be
    /// compiled twice.
    fn with_payee(&self, tier: &'a Tier) -> [&'a Tier; 2] {
        let awaited = self.instance.loops.get(self.awaited_loop.load(Relaxed));
        [tier, awaited.and_then(OnceLock::get).unwrap_or(tier)]
    }

    fn interpret_moves(
        &self,
        interpreter: &mut Interpreter,
        index: usize,
        words: &[u64],
        out: &mut Expansion,
    ) -> Result<(), Error> {
        let Instance { program, layout, .. } = self.instance;
        let state = layout.unpack(&program.variables, words);
        let mut first = 0;
        for moves in program.moves.iter() {
            let mut run =
                |interpreter: &mut Interpreter, number: usize, arguments: &[_]| match interpreter
                    .run_move(&moves.schema, arguments, &state)
                {
                    Ok((cost, Timetable { opens, period })) => {
                        layout.pack(&interpreter.state, &mut out.states);
                        if program.defined.opens.is_some() {
                            out.states.extend([opens, period]);
                        }
                        out.record(index, first + number, cost);
                        Ok(())
                    }
                    Err(exit) => self.exited(exit, words, || {
                        format!("the move `{}`", self.instance.move_name(first + number, words))
                    }),
                };
            if moves.rows.is_empty() {
                for (number, arguments) in moves.choices.iter().enumerate() {
                    run(interpreter, number, arguments)?;
                }
            } else {
                match interpreter.picked_choices(moves, &state) {
                    Ok(choices) => choices
                        .iter()
                        .try_for_each(|(number, arguments)| run(interpreter, *number, arguments))?,
                    Err(exit) => {
                        self.exited(exit, words, || format!("the move `{}`", moves.schema.name))?
                    }
                }
            }
            first += moves.count();
        }
        Ok(())
    }

    /// Records the value of `formula`, which messages call `what`, in `out.costs`.
    fn interpret_formula(
        &self,
        (formula, what): (&Option<Expr>, &'static str),
        interpreter: &mut Interpreter,
        index: usize,
        words: &[u64],
        out: &mut Expansion,
    ) -> Result<(), Error> {
        let Instance { program, layout, .. } = self.instance;
        let Some(formula) = formula else { return Ok(()) };
        match interpreter.formula(formula, what, &layout.unpack(&program.variables, words)) {
            Ok(value) => out.record(index, 0, value as u64),
            Err(exit) => self.exited(exit, words, || what.into())?,
        }
        Ok(())
    }

    /// Records the deadline of each of `states` in `out.costs`, as the bits of a signed number.
    pub(crate) fn deadlines(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        let interpret: Interpret<'a> = |this, interpreter, index, words, out| {
            let deadline = (&this.instance.program.defined.deadline, "the deadline");
            this.interpret_formula(deadline, interpreter, index, words, out)
        };
        self.run(self.with_payee(&self.instance.deadline), interpret, states, out, budget);
    }

    /// Drops the successors that come after their deadlines, from states that were reached at `cost`.
    pub(crate) fn drop_late(&self, cost: u64, out: &mut Expansion, budget: &Budget) {
        let mut deadlines = out.deadlines.take().unwrap_or_default();
        self.deadlines(&out.states, &mut deadlines, budget);
        if let Some(error) = deadlines.error.take() {
            out.truncate(deadlines.len(), self.words());
            out.error = Some(error);
        }
        let arrival = |step: u64| i128::from(cost) + i128::from(step);
        out.retain(self.words(), |index, step| {
            arrival(step) <= (deadlines.costs[index] as i64).into()
        });
        out.deadlines = Some(deadlines);
    }

    fn interpret_goal(
        &self,
        interpreter: &mut Interpreter,
        index: usize,
        words: &[u64],
        out: &mut Expansion,
    ) -> Result<(), Error> {
        let Instance { program, layout, .. } = self.instance;
        let Some(goal) = &program.defined.goal else { return Ok(()) };
        match interpreter.formula(goal, "the goal", &layout.unpack(&program.variables, words)) {
            Ok(0) => {}
            Ok(_) => out.record(index, 0, 0),
            Err(exit) => self.exited(exit, words, || "the goal".into())?,
        }
        Ok(())
    }

    /// Records why `what` did not run to its end in `state`, and fails if that is an error.
    fn exited(&self, exit: Exit, state: &[u64], what: impl Fn() -> String) -> Result<(), Error> {
        match exit {
            Exit::Refused => {}
            Exit::Cut(variable) => self.note_cut(variable),
            _ => {
                let context =
                    || format!("in {}, in the state {}", what(), self.instance.state(state));
                return Err(exit.into_error(&self.instance.source, context));
            }
        }
        Ok(())
    }
}

impl SuccessorGenerator for Machine<'_> {
    fn words(&self) -> usize {
        self.instance.layout.words
    }

    fn max_branching(&self) -> usize {
        self.instance.move_count
    }

    fn batch(&self) -> usize {
        let most = self.max_branching() * self.words();
        match self.instance.program.picked_rows() {
            (_, 0) => batch_len(most),
            // Few states of a graph have as many edges as the busiest.
            (edges, rows) => batch_len((edges / rows * self.words()).max(most / MAX_SKEW)),
        }
    }

    fn is_timed(&self) -> bool {
        self.instance.program.is_timed()
    }

    fn run_bfs(&self, queue: &mut BfsQueue, until: usize, budget: &Budget) {
        let keeps_parents = queue.parents.is_some();
        let driver = Driver::Bfs { keeps_parents, has_deadline: self.has_deadline };
        if let Some(native) = self.search_loop(driver, budget) {
            native.run_bfs(queue, until, &self.cuts);
        }
    }

    fn run_dijkstra(&self, queue: &mut DijkstraQueue, until: usize, budget: &Budget) {
        let driver =
            Driver::Dijkstra { has_waits: self.has_waits, has_deadline: self.has_deadline };
        if let Some(native) = self.search_loop(driver, budget) {
            native.run_dijkstra(queue, until, &self.cuts);
        }
    }

    fn expand_at(&self, cost: u64, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.expand(states, out, budget);
        if self.has_waits {
            out.add_waits(cost);
        }
        if self.has_deadline {
            self.drop_late(cost, out, budget);
        }
    }

    fn expand(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        let (moves, words) = (self.with_payee(&self.instance.moves), self.words());
        if !self.has_waits {
            return self.run(moves, Self::interpret_moves, states, out, budget);
        }
        // Each successor is emitted with the two words of its timetable, which are then split off.
        self.run(moves, Self::interpret_moves, states, out, budget);
        for index in 0..out.len() {
            let first = index * (words + 2);
            let (opens, period) = (out.states[first + words], out.states[first + words + 1]);
            out.timetables.push(Timetable { opens, period });
            out.states.copy_within(first..first + words, index * words);
        }
        out.states.truncate(out.len() * words);
    }
}

impl Goal for Machine<'_> {
    fn test(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        let Instance { goal, goal_state, goal_may_fail, .. } = self.instance;
        let Some(only) = goal_state.as_ref().filter(|_| !goal_may_fail) else {
            return self.run([goal; 2], Self::interpret_goal, states, out, budget);
        };
        // No other state can be a goal, so the goal's code need not be compiled.
        out.clear();
        let matches = |state: &[u64]| state[0] == only[0] && state == only;
        if states.contains(&only[0]) && states.chunks_exact(only.len()).any(matches) {
            self.run([goal; 2], Self::interpret_goal, only, out, budget);
            let is_goal = out.len() > 0;
            out.truncate(0, 0);
            for (index, state) in states.chunks_exact(only.len()).enumerate() {
                if is_goal && matches(state) {
                    out.record(index, 0, 0);
                }
            }
        }
    }
}

impl<'a> Heuristic for Machine<'a> {
    fn expand_within(&self, parents: &[u64], out: &mut Expansion, budget: &Budget) -> Option<i64> {
        let Instance { program, layout, engine, estimated_moves, .. } = self.instance;
        let tier = estimated_moves.get_or_init(|| {
            let code =
                Compiler { program, layout, budget, tables: &Tables::default() }.estimated_moves();
            Tier::new(code, Driver::Batch { words: layout.words + 1, emitted_words: layout.words })
        });
        out.clear();
        let mut batch =
            Batch { states: parents, next: 0, out, cuts: &self.cuts, memory: &mut [i64::MAX] };
        tier.run(&mut batch, *engine, tier, budget)?;
        // If the code bails out, the separate moves and estimate find the error.
        (batch.next * (layout.words + 1) == parents.len()).then_some(batch.memory[0])
    }

    fn estimate(
        &self,
        states: &[u64],
        _: Transitions,
        out: &mut Estimates,
        budget: &Budget,
    ) -> Result<(), Error> {
        let interpret: Interpret<'a> = |this, interpreter, index, words, out| {
            let estimate = (&this.instance.program.defined.estimate, "the estimate");
            this.interpret_formula(estimate, interpreter, index, words, out)
        };
        self.run([&self.instance.estimate; 2], interpret, states, &mut out.formula, budget);
        out.values.clear();
        out.values.extend(out.formula.costs.iter().map(|&value| (value as i64).max(0) as u64));
        out.formula.check()
    }
}
