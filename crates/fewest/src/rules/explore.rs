//! Counting the states at each distance.

use std::ops::ControlFlow;

use super::machine::Machine;
use super::{Core, Rules, State};
use crate::engine::{self, Census, Dense, Listener, Ranked, Task};
use crate::{Error, Limits, StopReason};

/// The options of an exploration, from [`Rules::explore`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Explore {
    rules: Rules,
    from: Option<State>,
    limits: Limits,
    /// Replaces the number of states after which a hash table gives way to bitmaps, in tests.
    pub(super) dense_after: Option<usize>,
}

/// How many states lie at each distance from the start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exploration {
    /// The limit that ended it early, if one did. The counts that are given are then still exact.
    pub stopped: Option<StopReason>,
    /// The costs at which there are states, in order.
    pub distances: Vec<u64>,
    /// How many states lie at each of those.
    pub counts: Vec<u64>,
    /// The first ten states at the last distance, by value.
    pub farthest: Vec<State>,
    /// Names the search that was chosen, for people to read. The names may change.
    pub engine: String,
    /// The variables whose ranges cut moves off. A range that is too tight changes answers.
    pub cut_by: Vec<String>,
}

impl Exploration {
    /// The sum of the counts.
    pub fn states(&self) -> u64 {
        self.counts.iter().sum()
    }
}

impl Rules {
    /// Asks how many states lie at each distance from the file's start.
    pub fn explore(&self) -> Explore {
        Explore { rules: self.clone(), from: None, limits: Limits::new(), dense_after: None }
    }
}

impl Explore {
    /// Replaces the values that `state` names, in each of the file's starts.
    pub fn from(self, state: State) -> Self {
        Self { from: Some(state), ..self }
    }

    /// Sets the limits. With none on memory, a search keeps to most of what is free.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Explores, in time linear in the moves of the states that are reached. Memory is linear in
    /// those states, or three bits a declared state if that is less.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the given start is not a state, and [`Error::Rules`] if a move fails
    /// in a state that a start can reach. A limit is part of the result, not an error.
    pub fn run(&self) -> Result<Exploration, Error> {
        self.take_census(None)
    }

    /// As [`run`](Self::run), and gives `visit` every state with its distance, by distance and
    /// then by value. If it breaks, the exploration stops as interrupted.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn list(
        &self,
        mut visit: impl FnMut(u64, State) -> ControlFlow<()>,
    ) -> Result<Exploration, Error> {
        let core = &*self.rules.0;
        self.take_census(Some(&mut |distance, states| {
            let flow = states
                .chunks_exact(core.layout.words)
                .try_for_each(|words| visit(distance, core.state(words)));
            flow.continue_value().ok_or(StopReason::Interrupted.into())
        }))
    }

    fn take_census(&self, listener: Option<Listener>) -> Result<Exploration, Error> {
        let core = &*self.rules.0;
        let (starts, moves, meter) =
            (core.starts(self.from.as_ref())?, Machine::moves(core), self.limits.start());
        let task = Task {
            moves: &moves,
            starts: &starts,
            max_cost: self.limits.max_cost.unwrap_or(u64::MAX),
            meter: &meter,
        };
        let (mut census, mut search) = (
            Census::new(core.layout.words, task.max_cost, meter.max_states, listener),
            "hash table",
        );
        let stopped = match self.search(task, &mut census, &mut search) {
            Ok(()) => None,
            Err(Error::Stopped(reason)) => Some(reason),
            Err(error) => return Err(error),
        };
        let farthest = census
            .farthest
            .chunks_exact(core.layout.words)
            .map(|words| core.state(words))
            .collect();
        Ok(Exploration {
            stopped,
            distances: census.distances,
            counts: census.counts,
            farthest,
            engine: core.engine_name(search),
            cut_by: moves.cut_by(),
        })
    }

    fn search(
        &self,
        task: Task,
        census: &mut Census,
        name: &mut &'static str,
    ) -> Result<(), Error> {
        let core = &*self.rules.0;
        if !core.has_unit_costs {
            *name = "hash table with buckets of cost";
            return engine::explore_by_cost(task, census);
        }
        core.with_numbering(task, |numbering| {
            let Some((space, dense_name)) =
                numbering.filter(|(space, _)| engine::bitmaps_fit(*space, task.meter))
            else {
                return engine::explore_hashed(task, census, usize::MAX).map(drop);
            };
            // A space may be declared huge and reached sparsely, so bitmaps wait until it fills.
            let dense_after = self.dense_after.unwrap_or(space.size() as usize / 512);
            match engine::explore_hashed(task, census, dense_after) {
                Ok(true) => return Ok(()),
                Ok(false) | Err(Error::Stopped(StopReason::Memory)) => *name = dense_name,
                Err(error) => return Err(error),
            }
            engine::explore_dense(space, task.starts, task.meter, census)
        })
    }
}

impl Core {
    /// Gives `work` the tightest numbering of the states, if there is one, with its name.
    pub(super) fn with_numbering<T>(
        &self,
        task: Task,
        work: impl FnOnce(Option<(&dyn Dense, &'static str)>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match (self.factors(task.starts, task.meter), self.layout.ranking(&self.program.variables))
        {
            (Ok(Some(factors)), _) => work(Some((&*factors, "ranked bitmaps with move tables"))),
            (Err(error), _) if !matches!(error, Error::Stopped(_)) => Err(error),
            (_, Some(ranking)) => {
                work(Some((&Ranked { moves: task.moves, ranking }, "ranked bitmaps")))
            }
            (_, None) => work(None),
        }
    }
}
