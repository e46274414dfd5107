//! One case of the rules: a program with its layout, code and starts, and the names of its moves.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::starts::starts;
use crate::base::{Budget, Error, Limits, StopReason};
use crate::packed::rank::CoordinateTables;
use crate::packed::solve::{InverseMoves, Path};
use crate::rules::compile::jit::Driver;
use crate::rules::compile::layout::Layout;
use crate::rules::compile::lower::ir::{Code, Op, Operand};
use crate::rules::compile::lower::{Analysis, Compiler, Tables};
use crate::rules::compile::symbolic::PackedProgram;
use crate::rules::compile::tier::{Engine, Tier};
use crate::rules::compile::walk::Walk;
use crate::rules::language::{Exit, Interpreter, Moves, Program, Source, State, Value, move_text};

/// Rules up to this size count as part of the program's own memory, and not against the limit.
const UNCOUNTED_BYTES: usize = 1 << 20;

pub(crate) struct Instance {
    pub(crate) source: Arc<Source>,
    pub(crate) program: Program,
    pub(crate) layout: Layout,
    pub(crate) analysis: Arc<Analysis>,
    /// The only state that can be a goal, if the goal's code shows one.
    pub(crate) goal_state: Option<Vec<u64>>,
    pub(super) goal_may_fail: bool,
    pub(crate) engine: Engine,
    pub(super) moves: Arc<Tier>,
    pub(super) deadline: Arc<Tier>,
    /// The moves inside the loop of a BFS without parents, of one with them, and of Dijkstra's algorithm.
    pub(super) loops: Arc<[OnceLock<Tier>; 3]>,
    pub(super) goal: Tier,
    pub(super) estimate: Tier,
    /// The moves with the estimate of each successor inside them.
    pub(super) estimated_moves: OnceLock<Tier>,
    pub(crate) move_count: usize,
    /// The number of each schema's first move.
    first_moves: Vec<usize>,
    pub(crate) has_unit_costs: bool,
    pub(crate) starts: Vec<u64>,
    /// For each variable, whether its range cut a start off.
    pub(super) starts_cut: Vec<bool>,
    pub(crate) cache: Cache,
    /// The names of the searches that a judge has run on it.
    searches: Mutex<Vec<String>>,
}

/// Results that the first query computes and later ones share.
#[derive(Default)]
pub(crate) struct Cache {
    /// The one state in which the goal holds, if it is known that there is just one.
    pub(crate) only_goal: OnceLock<Option<Vec<u64>>>,
    pub(crate) inverse_moves: OnceLock<Option<InverseMoves>>,
    /// The move tables for the states that the file's own starts reach.
    pub(crate) move_tables: OnceLock<Option<Arc<CoordinateTables>>>,
    /// The rules as a walk from the first query's starts, if they are one: without its cuts, and with them.
    pub(crate) walks: [OnceLock<Option<Arc<Walk>>>; 2],
}

impl<'a> From<&'a Instance> for PackedProgram<'a> {
    fn from(instance: &'a Instance) -> Self {
        Self { program: &instance.program, layout: &instance.layout }
    }
}

impl Instance {
    pub(super) fn new(
        source: Arc<Source>,
        program: Program,
        engine: Engine,
        like: Option<&Self>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let layout = Layout::new(&program.variables);
        let compiler =
            Compiler { program: &program, layout: &layout, budget, tables: &Tables::default() };
        let error = |fault: Box<_>| source.error(*fault, None);
        let words = layout.words;
        let formula = |code| Tier::new(code, Driver::Batch { words, emitted_words: 0 });
        let (moves, deadline, analysis) = match like {
            Some(like) => (like.moves.clone(), like.deadline.clone(), like.analysis.clone()),
            None => {
                let (moves, analysis) = compiler.moves().map_err(error)?;
                let deadline =
                    compiler.formula(program.defined.deadline.as_ref()).map_err(error)?;
                let emitted_words = program.emitted_words(words);
                let moves = Tier::new(moves, Driver::Batch { words, emitted_words });
                let moves = moves.expecting(expected_work(&program));
                (moves.into(), formula(deadline).into(), analysis.into())
            }
        };
        let (goal, goal_state) = compiler.goal().map_err(error)?;
        let estimate = compiler.formula(program.defined.estimate.as_ref()).map_err(error)?;
        let (starts, starts_cut) = starts(&program, &layout, &source, engine, budget)?;
        let mut first_moves = Vec::new();
        let mut move_count = 0;
        for moves in program.moves.iter() {
            first_moves.push(move_count);
            move_count += moves.count();
        }
        Ok(Self {
            has_unit_costs: program.moves.iter().all(|moves| moves.costs_one),
            moves,
            deadline,
            loops: like.map(|like| like.loops.clone()).unwrap_or_default(),
            goal_may_fail: goal.as_ref().is_none_or(Code::may_bail),
            goal: formula(goal),
            estimate: formula(estimate),
            estimated_moves: OnceLock::new(),
            goal_state,
            analysis,
            cache: Cache::default(),
            searches: Mutex::default(),
            source,
            program,
            layout,
            engine,
            move_count,
            first_moves,
            starts,
            starts_cut,
        })
    }

    /// Starts the clock, and counts the memory of these rules against the limit.
    pub(crate) fn budget(&self, limits: &Limits) -> Budget {
        let mut budget = limits.start();
        let bytes = self.program.bytes
            + self.moves.table_bytes()
            + self.goal.table_bytes()
            + self.estimate.table_bytes()
            + self.deadline.table_bytes()
            + 8 * self.starts.len();
        if bytes > UNCOUNTED_BYTES && budget.hold(bytes) == Err(StopReason::Memory) {
            budget.memory = 0;
        }
        budget
    }

    /// The size of the lowered code of its moves.
    pub(crate) fn ops(&self) -> usize {
        self.moves.ops()
    }

    /// The one cost that the lowered code of its moves emits, if it shows that there is only one.
    pub(crate) fn constant_cost(&self) -> Option<u64> {
        let mut costs = self.moves.code()?.ops.iter().filter_map(|op| match op {
            Op::Emit { cost, .. } => Some(*cost),
            _ => None,
        });
        let first @ Operand::Constant(cost) = costs.next()? else { return None };
        costs.all(|other| other == first).then_some(cost as u64)
    }

    /// Whether a range could cut a move off.
    pub(crate) fn may_cut(&self) -> bool {
        self.starts_cut.contains(&true) || self.moves.may_cut()
    }

    /// A search's name, with the tier that its moves ran on. With `has_loop`, the search can be
    /// compiled whole.
    pub(crate) fn with_tier(&self, algorithm: impl Display, has_loop: bool) -> String {
        let mut loops = self.loops.iter().filter_map(OnceLock::get);
        let tier = match self.moves.compiled() {
            _ if has_loop && loops.any(|tier| tier.compiled().is_some()) => "loop compiled",
            Some(_) => "compiled",
            None if self.moves.has_bytecode() => "as bytecode",
            None => "on the interpreter",
        };
        format!("{algorithm}, {tier}")
    }

    /// Records the name of a search that a judge has run.
    pub(crate) fn note_search(&self, name: String) {
        self.searches.lock().unwrap_or_else(PoisonError::into_inner).push(name);
    }

    /// Removes and returns those names.
    pub(crate) fn take_searches(&self) -> Vec<String> {
        std::mem::take(&mut self.searches.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The moves of the schema that a move's number belongs to, and its number among those.
    pub(crate) fn moves_of(&self, number: usize) -> (&Moves, usize) {
        let index = self.first_moves.partition_point(|&first| first <= number) - 1;
        (&self.program.moves[index], number - self.first_moves[index])
    }

    /// The name of a move that is made in the state `before`. If its `as` fails, this is the name that
    /// it has without one, and [`printed_name`](Self::printed_name) gives the error.
    #[inline]
    pub(crate) fn move_name(&self, number: usize, before: &[u64]) -> Cow<'_, str> {
        self.printed_name(number, before).unwrap_or_else(|(plain, _)| plain)
    }

    #[inline]
    pub(crate) fn printed_name(
        &self,
        number: usize,
        before: &[u64],
    ) -> Result<Cow<'_, str>, (Cow<'_, str>, Exit)> {
        let (moves @ Moves { schema, .. }, number) = self.moves_of(number);
        if moves.rows.is_empty() && schema.printed.is_none() {
            return Ok(move_text(schema, &moves.choices[number]));
        }
        let state = self.layout.unpack(&self.program.variables, before);
        let mut interpreter = Interpreter::new(&self.program, None);
        let arguments = if moves.rows.is_empty() {
            moves.choices[number].to_vec()
        } else {
            let choices = interpreter.picked_choices(moves, &state).unwrap_or_default();
            choices.into_iter().find(|choice| choice.0 == number).unwrap_or_default().1
        };
        interpreter
            .move_name(schema, &arguments, &state)
            .map_err(|exit| (move_text(schema, &arguments), exit))
    }

    pub(crate) fn move_names(&self, path: &Path) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        let steps = path.moves.iter().zip(path.states.chunks_exact(self.layout.words));
        steps.map(|(&number, before)| self.move_name(number as usize, before))
    }

    /// What `show` prints in a state; `None` if the file has no `show`.
    pub(crate) fn drawing(&self, words: &[u64]) -> Option<Result<String, Error>> {
        let show = self.program.defined.show.as_ref()?;
        let state = self.layout.unpack(&self.program.variables, words);
        let printed = Interpreter::new(&self.program, None).printed(show, &state, None);
        let context = || format!("in `show`, in the state {}", self.state(words));
        Some(printed.map_err(|exit| exit.into_error(&self.source, context)))
    }

    pub(crate) fn state(&self, words: &[u64]) -> State {
        let variables = &self.program.variables;
        let mut state = State::new();
        for (variable, data) in variables.iter().zip(self.layout.unpack(variables, words)) {
            state = state.with(&*variable.name, Value::from_data(&data, variable.names.as_ref()));
        }
        state
    }
}

/// The work that a search is sure to need. One state may have a large share of a graph's edges, and
/// code is only replaced between states.
pub(super) fn expected_work(program: &Program) -> usize {
    const WORK_PER_EDGE: usize = 8;
    WORK_PER_EDGE * program.picked_rows().0
}
