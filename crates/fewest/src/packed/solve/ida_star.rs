//! IDA* (Korf, 1985): depth-first searches to a growing bound on f = g + h, in memory
//! linear in the depth.
//!
//! Each step expands a batch of the deepest nodes, so that their table entries can be prefetched.
//! Nodes of one depth are still met in the order of moves, so ties break as in every other search.
//! Threads take the subtrees below a wide level in order, and can pause anywhere.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Path, ResumableSearch, Status, Visit, Wanted};
use crate::base::Error;
use crate::packed::heuristic::{DEAD_END, Level, NO_EDGE, Parents, SearchTree, TreeScratch};
use crate::packed::{Expansion, TOO_FAR, Task};

/// About how many nodes are expanded at once.
const BATCH: usize = 128;
/// Fewer are, if their children would take more words than this.
const MAX_BATCH_WORDS: usize = 1 << 17;
/// An iteration is shared among threads if the one before generated this many nodes.
const MIN_PARALLEL_NODES: u64 = 1 << 13;
/// Subtrees differ much in size, so each thread gets many.
const SUBTREES_PER_THREAD: usize = 128;

/// A plan as its cost, its length, and its start's index followed by its edges. The least is best.
type Found = (u64, usize, Vec<u32>);

/// A level on the stack of a depth-first search.
#[derive(Default)]
struct Frame {
    level: Level,
    /// The first node that has not been expanded.
    next: usize,
}

/// What a depth-first search has seen in one iteration.
#[derive(Default)]
struct Tally {
    best: Option<Found>,
    /// The number of plans that are as good as the best.
    count: u64,
    /// The least f = g + h that was over the bound.
    least: Option<u64>,
    has_free_move: bool,
}

impl Tally {
    fn add(&mut self, found: Found, count: u64) {
        match &mut self.best {
            Some(best) if (best.0, best.1) < (found.0, found.1) => {}
            Some(best) if (best.0, best.1) == (found.0, found.1) => {
                self.count += count;
                *best = found.min(std::mem::take(best));
            }
            _ => (self.best, self.count) = (Some(found), count),
        }
    }
}

#[derive(Default)]
struct Dfs {
    frames: Vec<Frame>,
    /// How many of those are in use.
    depth: usize,
    /// The start and the edges that lead to its root. It is empty if its roots are all the starts.
    prefix: Vec<u32>,
    /// Which subtree it is searching.
    subtree: usize,
    scratch: TreeScratch,
    tally: Tally,
    generated: u64,
    expanded: u64,
    bytes: usize,
}

/// What the depth-first searches of an iteration share.
#[derive(Clone, Copy)]
struct Iteration<'a> {
    task: Task<'a>,
    tree: &'a dyn SearchTree,
    bound: u64,
}

impl Dfs {
    fn push_level(&mut self) -> &mut Level {
        if self.depth == self.frames.len() {
            self.frames.push(Frame::default());
        }
        self.frames[self.depth].next = 0;
        self.depth += 1;
        &mut self.frames[self.depth - 1].level
    }

    /// The nodes of the deepest level.
    fn deepest(&self) -> &Expansion {
        &self.frames[self.depth - 1].level.nodes
    }

    fn start_at_roots(&mut self, tree: &dyn SearchTree) {
        self.depth = 0;
        self.prefix.clear();
        let roots = &mut self.push_level().nodes;
        roots.clear();
        roots.states.extend_from_slice(tree.roots());
        (0..tree.roots().len() / tree.words()).for_each(|_| roots.record(0, NO_EDGE as usize, 0));
    }

    /// Starts at a node of the deepest level of `top`.
    fn start_below(&mut self, top: &Self, subtree: usize, words: usize) {
        (self.prefix, self.subtree) = (top.edges_to(subtree), subtree);
        let above = top.deepest();
        let root = &mut self.push_level().nodes;
        root.clear();
        root.states.extend_from_slice(&above.states[subtree * words..][..words]);
        root.record(0, above.move_number(subtree) as usize, above.costs[subtree]);
    }

    /// The start and the edges that lead to a node of the deepest level.
    fn edges_to(&self, mut index: usize) -> Vec<u32> {
        let mut backwards = Vec::new();
        for Frame { level, .. } in self.frames[1..self.depth].iter().rev() {
            backwards.push(level.nodes.move_number(index));
            index = level.nodes.parent(index);
        }
        let start = self.prefix.is_empty().then_some(index as u32);
        self.prefix.iter().copied().chain(start).chain(backwards.into_iter().rev()).collect()
    }

    /// The plans that end in the deepest level.
    fn plans(&mut self, iteration: Iteration) -> Result<Vec<Found>, Error> {
        let nodes = &self.frames[self.depth - 1].level.nodes;
        let goals = iteration.tree.goals(&nodes.states, &mut self.scratch.successors)?;
        let plans = goals.into_iter().map(|goal| (nodes.costs[goal], self.edges_to(goal)));
        Ok(plans.map(|(cost, edges)| (cost, edges.len(), edges)).collect())
    }

    /// Expands about `batch` nodes, and returns the plans among their children. Returns `None` once
    /// no node is left.
    fn step(&mut self, iteration: Iteration, batch: usize) -> Result<Option<Vec<Found>>, Error> {
        let Iteration { task, tree, bound } = iteration;
        while self.depth > 0 && self.frames[self.depth - 1].next == self.deepest().len() {
            self.depth -= 1;
        }
        let Some(Frame { level, next }) = self.frames[..self.depth].last_mut() else {
            return Ok(None);
        };
        // The batches are of even size, since a small last batch would be slow at every depth.
        let left = level.nodes.len() - *next;
        let indices = *next..*next + left.div_ceil(left.div_ceil(batch));
        *next = indices.end;
        // A level's memory is counted when it first gets a level below it.
        let bytes = size_of::<Frame>() + 8 * (level.nodes.states.len() + 3 * level.nodes.len());
        if self.depth == self.frames.len() {
            self.bytes += bytes;
            task.budget.check_bytes(self.bytes * rayon::current_num_threads())?;
        }
        self.push_level();
        let (before, rest) = self.frames.split_at_mut(self.depth - 1);
        let above = before.len().checked_sub(2).map(|it| &before[it].level);
        self.expanded += indices.len() as u64;
        let parents = Parents { level: &before[before.len() - 1].level, indices, above, bound };
        let Some(pruned) = tree.children(parents, &mut rest[0].level, &mut self.scratch)? else {
            self.tally.has_free_move = true;
            self.depth = 0;
            return Ok(None);
        };
        // Even an empty step takes time.
        self.generated += pruned.generated.max(1);
        self.tally.least = Some(pruned.least.min(self.tally.least.unwrap_or(DEAD_END)));
        self.plans(iteration).map(Some)
    }
}

pub(super) struct IdaStar<'a> {
    iteration: Iteration<'a>,
    /// Every move costs 1 and plans are not counted, so the first that is met is the answer.
    ends_at_first: bool,
    batch: usize,
    /// This search goes down to the level whose nodes are the roots of the subtrees.
    top: Dfs,
    workers: Vec<Dfs>,
    /// The number of subtrees, or 0 between iterations.
    subtrees: usize,
    next_subtree: AtomicUsize,
    /// A plan was found in this subtree, so later ones can be skipped.
    last_subtree: AtomicUsize,
    generated_before: u64,
}

impl<'a> IdaStar<'a> {
    /// No plan must cost less than `bound`.
    pub(super) fn new(
        task: Task<'a>,
        tree: &'a dyn SearchTree,
        ends_at_first: bool,
        bound: u64,
    ) -> Self {
        Self {
            iteration: Iteration { task, tree, bound },
            ends_at_first,
            batch: BATCH.min(1 + MAX_BATCH_WORDS / (1 + tree.max_branching() * tree.words())),
            top: Dfs::default(),
            workers: (0..rayon::current_num_threads()).map(|_| Dfs::default()).collect(),
            subtrees: 0,
            next_subtree: 0.into(),
            last_subtree: 0.into(),
            generated_before: 0,
        }
    }

    fn all(&self) -> impl Iterator<Item = &Dfs> {
        self.workers.iter().chain([&self.top])
    }

    fn generated(&self) -> u64 {
        self.all().map(|dfs| dfs.generated).sum()
    }

    fn begin_iteration(&mut self) -> Result<(), Error> {
        let threads = self.workers.len();
        let generated = self.generated();
        let is_long = generated - self.generated_before >= MIN_PARALLEL_NODES;
        self.generated_before = generated;
        let wanted = if threads > 1 && is_long { SUBTREES_PER_THREAD * threads } else { 1 };
        let top = &mut self.top;
        top.start_at_roots(self.iteration.tree);
        let mut plans = top.plans(self.iteration)?;
        loop {
            plans.into_iter().for_each(|plan| top.tally.add(plan, 1));
            let is_over = top.depth == 0 || self.ends_at_first && top.tally.best.is_some();
            self.subtrees = if is_over { 0 } else { top.deepest().len() };
            if self.subtrees == 0 || self.subtrees >= wanted {
                break;
            }
            self.iteration.task.budget.poll(0)?;
            plans = top.step(self.iteration, usize::MAX)?.unwrap_or_default();
        }
        (self.next_subtree, self.last_subtree) = (0.into(), usize::MAX.into());
        Ok(())
    }

    /// Works on subtrees until it has generated `until` nodes in all. Returns true if none is left.
    fn work(&self, dfs: &mut Dfs, until: u64) -> Result<bool, Error> {
        while dfs.generated < until {
            if dfs.subtree > self.last_subtree.load(Relaxed) {
                dfs.depth = 0;
            }
            let Some(plans) = dfs.step(self.iteration, self.batch)? else {
                let subtree = self.next_subtree.fetch_add(1, Relaxed);
                let is_skipped = subtree > self.last_subtree.load(Relaxed);
                if subtree >= self.subtrees || is_skipped || dfs.tally.has_free_move {
                    return Ok(true);
                }
                dfs.start_below(&self.top, subtree, self.iteration.tree.words());
                continue;
            };
            if self.ends_at_first && !plans.is_empty() {
                self.last_subtree.fetch_min(dfs.subtree, Relaxed);
                dfs.depth = 0;
            }
            plans.into_iter().for_each(|plan| dfs.tally.add(plan, 1));
        }
        Ok(false)
    }

    fn finish_iteration(&mut self, wanted: &mut Wanted) -> Result<Status, Error> {
        let mut all = Tally::default();
        let mut least = DEAD_END;
        for dfs in self.workers.iter_mut().chain([&mut self.top]) {
            let tally = std::mem::take(&mut dfs.tally);
            if tally.has_free_move {
                return Ok(Status::Unsuitable);
            }
            dfs.depth = 0;
            least = least.min(tally.least.unwrap_or(DEAD_END));
            tally.best.into_iter().for_each(|best| all.add(best, tally.count));
        }
        if let Some(best) = all.best {
            if let Some(visit) = &mut wanted.each {
                self.each_plan((best.0, best.1), &mut **visit)?;
            }
            let ways = wanted.count.then(|| all.count.into());
            return Ok(Status::Ended(Some(Path { ways, ..self.path(&best.2)? })));
        }
        if least == DEAD_END {
            return Ok(Status::Ended(None));
        }
        self.iteration.bound = least.min(TOO_FAR);
        self.iteration.task.check_cost(least)?;
        Ok(Status::Paused)
    }

    /// Runs the last iteration again on one thread, for its plans with this cost and length.
    fn each_plan(&self, best: (u64, usize), visit: Visit) -> Result<(), Error> {
        let mut dfs = Dfs::default();
        dfs.start_at_roots(self.iteration.tree);
        let mut plans = Some(dfs.plans(self.iteration)?);
        while let Some(some) = plans {
            for plan in some.into_iter().filter(|plan| (plan.0, plan.1) == best) {
                if visit(&self.path(&plan.2)?)?.is_break() {
                    return Ok(());
                }
            }
            self.iteration.task.budget.poll(0)?;
            plans = dfs.step(self.iteration, self.batch)?;
        }
        Ok(())
    }

    fn path(&self, edges: &[u32]) -> Result<Path, Error> {
        let Iteration { task, tree, .. } = self.iteration;
        let words = task.moves.words();
        let mut path = Path::at(&task.starts[edges[0] as usize * words..][..words]);
        let mut out = Expansion::default();
        for &edge in &edges[1..] {
            let wanted = tree.move_number(edge);
            path.step(task, &mut out, |_, _, number| number == wanted)?;
        }
        Ok(path)
    }
}

impl ResumableSearch for IdaStar<'_> {
    fn name(&self) -> &'static str {
        "IDA*"
    }

    fn lower_bound(&self) -> u64 {
        self.iteration.bound
    }

    fn effort(&self) -> u64 {
        self.generated() * self.iteration.tree.effort()
    }

    fn advance(&mut self, effort: u64, wanted: &mut Wanted) -> Result<Status, Error> {
        let budget = self.iteration.task.budget;
        let before = self.generated();
        budget.check_states(self.all().map(|dfs| dfs.expanded as usize).sum())?;
        if self.subtrees == 0 {
            self.begin_iteration()?;
        }
        let mut workers = std::mem::take(&mut self.workers);
        let sharing = workers.len().min(self.subtrees).max(1);
        let share = 1 + effort / self.iteration.tree.effort() / sharing as u64;
        let work = |dfs: &mut Dfs| self.work(dfs, dfs.generated.saturating_add(share));
        let ends: Vec<_> = match &mut workers[..sharing] {
            [one] => vec![work(one)],
            many => many.par_iter_mut().map(work).collect(),
        };
        self.workers = workers;
        budget.poll(self.generated() - before)?;
        if ends.into_iter().collect::<Result<Vec<bool>, Error>>()?.contains(&false) {
            return Ok(Status::Paused);
        }
        self.subtrees = 0;
        self.finish_iteration(wanted)
    }
}
