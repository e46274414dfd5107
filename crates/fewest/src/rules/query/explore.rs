//! Counting the states at each distance.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::Tuning;
use super::attempt::Failure::Declined;
use super::attempt::{Attempt, NO_MEMORY, first_of};
use super::derived::Deriver;
use super::fingerprint::{difference, rules_of};
use super::pdb_cache::PdbCache;
use super::strategy::{Query, Ranked, Ranker, Storage, Strategy, candidates};
use crate::base::{Error, Limits, StopReason};
use crate::packed::Task;
use crate::packed::explore::distributed::{HashedShard, RankedShard};
use crate::packed::explore::external::{Checkpoint, DiskShard};
use crate::packed::explore::shard::{self, Alone, Peers, Shard};
use crate::packed::explore::{LayerCounts, Listener, bfs, bitmaps, dijkstra, to_goal};
use crate::packed::rank::{Declared, RankedSpace};
use crate::rules::instance::{Machine, Rules};
use crate::rules::language::State;

/// The options of an exploration, from [`Rules::explore`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Explore {
    rules: Rules,
    from: Option<State>,
    limits: Limits,
    work_dir: Option<PathBuf>,
    verifies: bool,
    is_to_goal: bool,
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
    /// With [`Explore::to_goal`], how many reachable states have no plan. The counts leave them out.
    pub unsolvable: Option<u64>,
    /// The ten least states at the last distance. It is empty if the search was stopped.
    pub farthest: Vec<State>,
    /// Names the search that was chosen, for people to read. The names may change.
    pub engine: String,
    /// The variables whose ranges cut moves off. A range that is too tight changes answers.
    pub cut_by: Vec<String>,
    /// The searches that were tried first, each with the reason why it declined.
    #[doc(hidden)]
    pub declined: Vec<String>,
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
        let rules = self.clone();
        Explore {
            rules,
            from: None,
            limits: Limits::new(),
            work_dir: None,
            verifies: false,
            is_to_goal: false,
        }
    }
}

impl Explore {
    /// Replaces the values that `state` names, in each of the file's starts.
    pub fn from(self, state: State) -> Self {
        Self { from: Some(state), ..self }
    }

    /// Sets the limits. Without a memory limit, a search may use most of the free memory.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Keeps a checkpoint in `folder`, resumes from one that is there, and uses the disk for what
    /// exceeds the memory limit. Every move must cost 1, and one thread does the work.
    pub fn work_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { work_dir: Some(folder.into()), ..self }
    }

    /// Counts the reachable states by their distance to the goal, so that the farthest are the hardest
    /// starts. That takes memory linear in their moves, and a limit other than on cost leaves no counts.
    pub fn to_goal(self) -> Self {
        Self { is_to_goal: true, ..self }
    }

    /// Also proves that the file's `estimate` is at most the cost to the goal in every state that is
    /// reached, or fails with [`Error::Rules`]. That takes memory linear in their moves.
    pub fn verify(self) -> Self {
        Self { verifies: true, ..self }
    }

    /// Proves the same of each derived heuristic, as its tables grow within the memory limit.
    /// Returns how many heuristics there were.
    #[doc(hidden)]
    pub fn verify_derived(&self, to: Option<&State>, tuning: Tuning) -> Result<usize, Error> {
        let instance = &*self.rules.0;
        let ends = instance.ends(self.from.as_ref(), to)?;
        let budget = instance.budget(&self.limits);
        let query =
            Deriver { instance, ends: &ends, cache: &PdbCache::default(), tuning, budget: &budget };
        let mut tables = Vec::new();
        if let Some(mut pdbs) = tuning.has_pdbs.then(|| query.pdbs(tuning.max_work)).flatten() {
            tables.push(pdbs.heuristic.clone());
            while pdbs.next_build_cost(&budget).is_some() {
                pdbs.build_next(None, &budget)?;
                tables.push(pdbs.heuristic.clone());
            }
        }
        let pieces = query.pieces(tuning.max_work).ok();
        let all: Vec<_> =
            tables.iter().map(|it| &**it as _).chain(pieces.as_ref().map(|it| it.get())).collect();
        if all.is_empty() {
            return Ok(0);
        }
        let machine = Machine::new(instance);
        let task =
            Task { moves: &machine, starts: &ends.starts, max_cost: u64::MAX, budget: &budget };
        let goal = ends.goal_test(&machine);
        instance.verify(task, goal, &all)?;
        Ok(all.len())
    }

    /// Explores, in time linear in the moves of the states that are reached. Memory is linear in
    /// those states, or three bits a declared state if that is less.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the given start is not a state, and [`Error::Rules`] if a move fails
    /// in a state that a start can reach. A work folder is refused with [`Error::Invalid`] if it
    /// is in use, damaged or made from other rules. A limit is part of the result, not an error.
    pub fn run(&self) -> Result<Exploration, Error> {
        self.count_layers(None, None)
    }

    /// As [`run`](Self::run), and calls `visit` with every state and its distance, by distance and
    /// then by value. If it breaks, the exploration stops as interrupted.
    ///
    /// # Errors
    /// As [`run`](Self::run), and [`Error::Invalid`] with a work folder.
    pub fn list(
        &self,
        mut visit: impl FnMut(u64, State) -> ControlFlow<()>,
    ) -> Result<Exploration, Error> {
        let instance = &*self.rules.0;
        let mut listener = |distance, states: &[u64]| {
            for words in states.chunks_exact(instance.layout.words) {
                if visit(distance, instance.state(words)).is_break() {
                    return Err(StopReason::Interrupted.into());
                }
            }
            Ok(())
        };
        self.count_layers(None, Some(&mut listener))
    }

    /// What processes must agree on to share this exploration.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Result<Vec<u8>, Error> {
        self.check_costs()?;
        let mut ends = self.rules.0.starts(self.from.as_ref())?;
        ends.push(self.limits.max_cost.unwrap_or(u64::MAX));
        ends.push(self.limits.max_states.unwrap_or(u64::MAX));
        ends.push(self.work_dir.is_some().into());
        Ok(self.rules.0.fingerprint(&ends))
    }

    /// As [`run`](Self::run), with a share of the states. Every process gets the result.
    #[doc(hidden)]
    pub fn run_with(&self, peers: &mut dyn Peers) -> Result<Exploration, Error> {
        self.count_layers(Some(peers), None)
    }

    fn check_costs(&self) -> Result<(), Error> {
        let instance = &*self.rules.0;
        instance.refuse_timed("on the disk or on several hosts")?;
        let Some(moves) = instance.program.moves.iter().find(|moves| !moves.costs_one) else {
            return Ok(());
        };
        let why =
            "this move has a cost, and on the disk or on several hosts every move must cost 1";
        let fault = moves.schema.span.fault(why);
        Err(instance.source.error(*fault.help("explore it in memory, or leave out the cost"), None))
    }

    fn check_to_goal(&self, has_peers: bool) -> Result<(), Error> {
        self.rules.0.refuse_timed("on the way back from the goal")?;
        let cause = if !self.rules.has_goal() {
            format!(
                "{}: there is no goal\nhelp: add a line such as `goal n == 0`",
                self.rules.0.source.name
            )
        } else if has_peers || self.work_dir.is_some() {
            "distances to the goal are counted in memory, and not on the disk or on several hosts"
                .into()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(cause))
    }

    fn count_layers(
        &self,
        peers: Option<&mut dyn Peers>,
        listener: Option<Listener>,
    ) -> Result<Exploration, Error> {
        let instance = &*self.rules.0;
        if self.work_dir.is_some() && listener.is_some() {
            return Err(Error::Invalid("states cannot be listed from a work folder".into()));
        }
        if self.verifies {
            instance.refuse_timed("while an estimate is verified")?;
            if !self.rules.has_estimate() {
                return Err(instance.no_estimate());
            }
        }
        let starts = instance.starts(self.from.as_ref())?;
        let machine = Machine::new(instance);
        let budget = instance.budget(&self.limits);
        let max_cost = self.limits.max_cost.unwrap_or(u64::MAX);
        let task = Task { moves: &machine, starts: &starts, max_cost, budget: &budget };
        let words = instance.layout.words;
        let mut counts = LayerCounts::new(task, listener);
        let mut declined = Vec::new();
        let mut unsolvable = None;
        let (strategy, mut stopped) = if self.is_to_goal {
            self.check_to_goal(peers.is_some())?;
            match to_goal::explore(task, &machine, &mut counts, &mut unsolvable) {
                Err(Error::Stopped(reason)) => (Strategy::BackwardDijkstra, Some(reason)),
                ended => ended.map(|()| (Strategy::BackwardDijkstra, None))?,
            }
        } else {
            self.search(task, peers, &mut counts, &mut declined)?
        };
        if self.verifies && stopped.is_none() {
            match instance.verify(task, &machine, &[&machine]) {
                Err(Error::Stopped(reason)) => stopped = Some(reason),
                verified => verified?,
            }
        }
        if stopped.is_some() {
            counts.farthest.clear();
        }
        Ok(Exploration {
            stopped,
            unsolvable,
            farthest: counts.farthest.chunks_exact(words).map(|it| instance.state(it)).collect(),
            distances: counts.distances,
            counts: counts.counts,
            engine: instance.with_tier(strategy, false),
            cut_by: machine.cut_by(),
            declined,
        })
    }

    /// Returns the search that ran, and the limit that ended it if one did.
    pub(super) fn search(
        &self,
        task: Task,
        mut peers: Option<&mut dyn Peers>,
        counts: &mut LayerCounts,
        declined: &mut Vec<String>,
    ) -> Result<(Strategy, Option<StopReason>), Error> {
        let instance = &*self.rules.0;
        let storage = match (&self.work_dir, &peers) {
            (Some(_), _) => Storage::Disk,
            (None, Some(_)) => Storage::Hosts,
            (None, None) => Storage::Memory,
        };
        if storage != Storage::Memory {
            self.check_costs()?;
        }
        let fallback = Strategy::Bfs { max_states: None };
        if task.starts.is_empty() {
            return Ok((fallback, None));
        }
        // Processes that share bitmaps must agree on the numbering, whatever memory each has.
        let tables = match storage {
            Storage::Hosts => instance.try_move_tables(task.starts, task.budget),
            _ => instance.move_tables(task.starts, &task.budget.share(2)),
        };
        let tables = match (tables, peers.as_deref_mut()) {
            (Ok(tables), _) => tables,
            (Err(Error::Stopped(reason)), peers) => {
                if let Some(peers) = peers {
                    let _ = shard::explore(Err(reason.into()), peers, task.starts, counts);
                }
                return Ok((fallback, Some(reason)));
            }
            (Err(error), _) => return Err(error),
        };
        if let Err(reason) = task.budget.hold(tables.as_ref().map_or(0, |tables| tables.bytes())) {
            return Ok((fallback, Some(reason)));
        }
        let ranking = instance.layout.ranking.as_ref().filter(|_| !task.moves.is_timed());
        let declared = ranking.map(|ranking| Declared { moves: task.moves, ranking });
        let space: Option<&dyn RankedSpace> = match &tables {
            Some(tables) => Some(&**tables),
            None => declared.as_ref().map(|declared| declared as _),
        };
        let ranked = space.map(|space| Ranked {
            ranker: if tables.is_some() { Ranker::MoveTables } else { Ranker::Declared },
            size: space.size(),
            fits_in_memory: task.budget.check_bytes(bitmaps::bytes(space.size())).is_ok(),
        });
        let peers = match peers {
            Some(peers) => peers,
            None => &mut Alone,
        };
        let strategies = candidates(&instance.properties(), Query::Explore { storage, ranked });
        match first_of(&strategies, declined, |it| self.attempt(it, task, space, peers, counts)) {
            (strategy, Err(Error::Stopped(reason))) => Ok((strategy, Some(reason))),
            (strategy, result) => result.map(|()| (strategy, None)),
        }
    }

    fn attempt(
        &self,
        strategy: Strategy,
        task: Task,
        space: Option<&dyn RankedSpace>,
        peers: &mut dyn Peers,
        counts: &mut LayerCounts,
    ) -> Attempt<()> {
        let shard = match (strategy, space, &self.work_dir) {
            (Strategy::Dijkstra { .. }, ..) => {
                return Ok(dijkstra::explore(task, counts)?);
            }
            (Strategy::Bfs { max_states }, ..) => {
                return match bfs::explore(task, counts, max_states.unwrap_or(u64::MAX)) {
                    Ok(true) => Ok(()),
                    Ok(false) => Err(Declined("enough states are reached for bitmaps to pay")),
                    Err(Error::Stopped(StopReason::Memory)) if max_states.is_some() => {
                        Err(NO_MEMORY)
                    }
                    Err(error) => Err(error.into()),
                };
            }
            (Strategy::BitmapBfs(_), Some(space), _) => {
                return Ok(bitmaps::explore(task, space, counts)?);
            }
            (Strategy::ExternalBfs { bitmap_after }, _, Some(folder)) => {
                let checkpoint = self.checkpoint(folder, task, peers);
                checkpoint.map(|it| boxed(DiskShard::new(task, space, bitmap_after, it)))
            }
            (Strategy::DistributedBitmapBfs { trial_states }, Some(space), _) => {
                match bfs::explore(task, &mut LayerCounts::new(task, None), trial_states) {
                    Ok(true) | Err(Error::Stopped(StopReason::MaxCost | StopReason::MaxStates)) => {
                        return Err(Declined("too few states are reached for bitmaps to pay"));
                    }
                    Ok(false) => {
                        RankedShard::new(task, space, peers).map(boxed).map_err(Error::from)
                    }
                    Err(error) => Err(error),
                }
            }
            (Strategy::DistributedBfs, ..) => Ok(boxed(HashedShard::new(task))),
            _ => return Err(Declined("it does not count states")),
        };
        Ok(shard::explore(shard, peers, task.starts, counts)?)
    }

    fn checkpoint(
        &self,
        folder: &Path,
        task: Task,
        peers: &dyn Peers,
    ) -> Result<Checkpoint, Error> {
        let instance = &*self.rules.0;
        let mut folder = folder.to_owned();
        if peers.count() > 1 {
            folder.push(format!("rank-{}", peers.rank()));
        }
        let ends = [task.starts, &[peers.rank() as u64, peers.count() as u64]].concat();
        let ours = instance.fingerprint(&ends);
        let differs = |stored: &[u8]| {
            let is_ours = rules_of(stored).is_some() && instance.has_fingerprint(&ends, stored);
            (!is_ours).then(|| format!("the checkpoint was made {}", difference(stored, &ours)))
        };
        Checkpoint::open(&folder, ours.clone(), instance.columns(), differs)
    }
}

fn boxed<'a>(shard: impl Shard + 'a) -> Box<dyn Shard + 'a> {
    Box::new(shard)
}
