//! IDA* (Korf, 1985): depth-first searches to a growing bound on cost and estimate, in memory
//! linear in the depth.
//!
//! Each step expands a batch of the deepest nodes, so that their table entries can be prefetched.
//! Nodes of one depth are still met in the order of moves, so the first plan is the right one.
//! Threads take the subtrees below a wide level in order, and can pause anywhere.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::race::{Racer, Turn};
use super::{Path, Visit, Wanted};
use crate::Error;
use crate::packed::heuristic::{DEAD_END, NO_EDGE, Parents, Tree};
use crate::packed::open_list::TOO_FAR;
use crate::packed::{Expansion, Task};

/// About how many nodes are expanded at once.
const BATCH: usize = 128;
/// An iteration is shared among threads if the one before generated this many nodes.
const PARALLEL: u64 = 1 << 13;
/// How many subtrees there are for each thread.
const SUBTREES: usize = 128;

/// A plan as a cost, a length, and its start's place followed by its edges. The least is the best.
type Found = (u64, usize, Vec<u32>);

#[derive(Default)]
struct Level {
    nodes: Expansion,
    /// The first that has not been expanded.
    next: usize,
}

/// What a depth-first search has seen in one iteration.
#[derive(Default)]
struct Tally {
    best: Option<Found>,
    ways: u64,
    /// The least bound that lets more in.
    least: Option<u64>,
    has_free_move: bool,
}

impl Tally {
    fn add(&mut self, found: Found, ways: u64) {
        match &mut self.best {
            Some(best) if (best.0, best.1) < (found.0, found.1) => {}
            Some(best) if (best.0, best.1) == (found.0, found.1) => {
                self.ways += ways;
                *best = found.min(std::mem::take(best));
            }
            _ => (self.best, self.ways) = (Some(found), ways),
        }
    }
}

/// One depth-first search.
#[derive(Default)]
struct Descent {
    levels: Vec<Level>,
    /// How many of those are in use.
    depth: usize,
    /// The way to its one root, and which subtree that is; no way if it has all the starts.
    prefix: Vec<u32>,
    subtree: usize,
    scratch: Expansion,
    tally: Tally,
    generated: u64,
    expanded: u64,
    bytes: usize,
}

/// What the descents of an iteration share.
#[derive(Clone, Copy)]
struct Iteration<'a> {
    task: Task<'a>,
    tree: &'a dyn Tree,
    bound: u64,
}

impl Descent {
    fn fresh_level(&mut self) -> &mut Expansion {
        if self.depth == self.levels.len() {
            self.levels.push(Level::default());
        }
        self.levels[self.depth].next = 0;
        self.depth += 1;
        &mut self.levels[self.depth - 1].nodes
    }

    fn start_at_roots(&mut self, tree: &dyn Tree) {
        self.depth = 0;
        self.prefix.clear();
        let roots = self.fresh_level();
        roots.clear();
        roots.states.extend_from_slice(tree.roots());
        (0..tree.roots().len() / tree.words()).for_each(|_| roots.note(0, NO_EDGE as usize, 0));
    }

    /// Starts at a node of the deepest level of `top`.
    fn start_below(&mut self, top: &Self, subtree: usize, words: usize) {
        (self.prefix, self.subtree) = (top.way_to(subtree), subtree);
        let above = &top.levels[top.depth - 1].nodes;
        let root = self.fresh_level();
        root.clear();
        root.states.extend_from_slice(&above.states[subtree * words..][..words]);
        root.note(0, above.origins[subtree] as u32 as usize, above.costs[subtree]);
    }

    /// The start and the edges that lead to a node of the deepest level.
    fn way_to(&self, mut place: usize) -> Vec<u32> {
        let mut backwards = Vec::new();
        for Level { nodes, .. } in self.levels[1..self.depth].iter().rev() {
            backwards.push(nodes.origins[place] as u32);
            place = nodes.parent(place);
        }
        let start = self.prefix.is_empty().then_some(place as u32);
        self.prefix.iter().copied().chain(start).chain(backwards.into_iter().rev()).collect()
    }

    /// The plans that end in the deepest level.
    fn plans(&mut self, iteration: Iteration) -> Result<Vec<Found>, Error> {
        let nodes = &self.levels[self.depth - 1].nodes;
        let goals =
            iteration.tree.goals(&nodes.states, &mut self.scratch, iteration.task.budget)?;
        let ways = goals.into_iter().map(|goal| (nodes.costs[goal], self.way_to(goal)));
        Ok(ways.map(|(cost, way)| (cost, way.len(), way)).collect())
    }

    /// Expands about `batch` nodes, and gives the plans among their children; `None` at the end.
    fn step(&mut self, iteration: Iteration, batch: usize) -> Result<Option<Vec<Found>>, Error> {
        let Iteration { task, tree, bound } = iteration;
        while self.depth > 0
            && self.levels[self.depth - 1].next == self.levels[self.depth - 1].nodes.len()
        {
            self.depth -= 1;
        }
        let Some(deepest) = self.levels[..self.depth].last_mut() else { return Ok(None) };
        // Even shares leave no few nodes to go down by themselves.
        let left = deepest.nodes.len() - deepest.next;
        let places = deepest.next..deepest.next + left.div_ceil(left.div_ceil(batch));
        deepest.next = places.end;
        // A level is counted when it first has one below it.
        let bytes = size_of::<Level>() + 8 * (deepest.nodes.states.len() + 2 * deepest.nodes.len());
        if self.depth == self.levels.len() {
            self.bytes += bytes;
            task.budget.check_bytes(self.bytes * rayon::current_num_threads())?;
        }
        self.fresh_level();
        let (before, rest) = self.levels.split_at_mut(self.depth - 1);
        let above = before.len().checked_sub(2).map(|it| &before[it].nodes);
        self.expanded += places.len() as u64;
        let parents = Parents { level: &before[before.len() - 1].nodes, places, above };
        let Some(pruned) =
            tree.children(parents, bound, &mut rest[0].nodes, &mut self.scratch, task.budget)?
        else {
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
    /// Goes down to the level whose nodes are the subtrees. If it has none, an iteration is due.
    top: Descent,
    descents: Vec<Descent>,
    subtrees: usize,
    next_subtree: AtomicUsize,
    /// No later subtree matters.
    last_subtree: AtomicUsize,
    generated_before: u64,
}

impl<'a> IdaStar<'a> {
    pub(super) fn new(task: Task<'a>, tree: &'a dyn Tree, ends_at_first: bool) -> Self {
        Self {
            iteration: Iteration { task, tree, bound: 0 },
            ends_at_first,
            batch: BATCH.min(1 + (1 << 17) / (1 + tree.max_branching() * tree.words())),
            top: Descent::default(),
            descents: (0..rayon::current_num_threads()).map(|_| Descent::default()).collect(),
            subtrees: 0,
            next_subtree: 0.into(),
            last_subtree: 0.into(),
            generated_before: 0,
        }
    }

    fn all(&self) -> impl Iterator<Item = &Descent> {
        self.descents.iter().chain([&self.top])
    }

    fn generated(&self) -> u64 {
        self.all().map(|descent| descent.generated).sum()
    }

    fn begin(&mut self) -> Result<(), Error> {
        let threads = self.descents.len();
        let generated = self.generated();
        let is_long =
            generated - std::mem::replace(&mut self.generated_before, generated) >= PARALLEL;
        let wanted = if threads > 1 && is_long { SUBTREES * threads } else { 1 };
        let top = &mut self.top;
        top.start_at_roots(self.iteration.tree);
        let mut plans = top.plans(self.iteration)?;
        loop {
            plans.into_iter().for_each(|plan| top.tally.add(plan, 1));
            let is_over = top.depth == 0 || self.ends_at_first && top.tally.best.is_some();
            self.subtrees = if is_over { 0 } else { top.levels[top.depth - 1].nodes.len() };
            if self.subtrees == 0 || self.subtrees >= wanted {
                break;
            }
            self.iteration.task.budget.poll(0)?;
            plans = top.step(self.iteration, usize::MAX)?.unwrap_or_default();
        }
        (self.next_subtree, self.last_subtree) = (0.into(), usize::MAX.into());
        Ok(())
    }

    /// Works on subtrees until it has generated `until` nodes in all. Says whether none is left.
    fn work(&self, descent: &mut Descent, until: u64) -> Result<bool, Error> {
        while descent.generated < until {
            if descent.subtree > self.last_subtree.load(Relaxed) {
                descent.depth = 0;
            }
            let Some(plans) = descent.step(self.iteration, self.batch)? else {
                let subtree = self.next_subtree.fetch_add(1, Relaxed);
                if subtree >= self.subtrees
                    || subtree > self.last_subtree.load(Relaxed)
                    || descent.tally.has_free_move
                {
                    return Ok(true);
                }
                descent.start_below(&self.top, subtree, self.iteration.tree.words());
                continue;
            };
            if self.ends_at_first && !plans.is_empty() {
                self.last_subtree.fetch_min(descent.subtree, Relaxed);
                descent.depth = 0;
            }
            plans.into_iter().for_each(|plan| descent.tally.add(plan, 1));
        }
        Ok(false)
    }

    fn finish(&mut self, wanted: &mut Wanted) -> Result<Turn, Error> {
        let mut all = Tally::default();
        let mut least = DEAD_END;
        for descent in self.descents.iter_mut().chain([&mut self.top]) {
            let tally = std::mem::take(&mut descent.tally);
            if tally.has_free_move {
                return Ok(Turn::GaveUp);
            }
            descent.depth = 0;
            least = least.min(tally.least.unwrap_or(DEAD_END));
            tally.best.into_iter().for_each(|best| all.add(best, tally.ways));
        }
        if let Some(best) = all.best {
            if let Some(visit) = &mut wanted.each {
                self.each_plan((best.0, best.1), &mut **visit)?;
            }
            let ways = wanted.count.then(|| all.ways.into());
            return Ok(Turn::Ended(Some(Path { ways, ..self.path(&best.2)? })));
        }
        if least == DEAD_END {
            return Ok(Turn::Ended(None));
        }
        self.iteration.bound = least.min(TOO_FAR);
        self.iteration.task.check_cost(least)?;
        Ok(Turn::Paused)
    }

    /// Runs the last iteration again on one thread, for its plans with this cost and length.
    fn each_plan(&self, best: (u64, usize), visit: Visit) -> Result<(), Error> {
        let mut descent = Descent::default();
        descent.start_at_roots(self.iteration.tree);
        let mut plans = Some(descent.plans(self.iteration)?);
        while let Some(some) = plans {
            for plan in some.into_iter().filter(|plan| (plan.0, plan.1) == best) {
                if visit(&self.path(&plan.2)?)?.is_break() {
                    return Ok(());
                }
            }
            self.iteration.task.budget.poll(0)?;
            plans = descent.step(self.iteration, self.batch)?;
        }
        Ok(())
    }

    fn path(&self, way: &[u32]) -> Result<Path, Error> {
        let Iteration { task, tree, .. } = self.iteration;
        let words = task.moves.words();
        let mut path = Path::at(&task.starts[way[0] as usize * words..][..words]);
        let mut out = Expansion::default();
        for &edge in &way[1..] {
            path.play(task.moves, task.budget, &mut out, tree.number(edge))?;
        }
        Ok(path)
    }
}

impl Racer for IdaStar<'_> {
    fn name(&self) -> &'static str {
        "IDA*"
    }

    fn bound(&self) -> u64 {
        self.iteration.bound
    }

    fn effort(&self) -> u64 {
        self.generated() * self.iteration.tree.effort()
    }

    fn advance(&mut self, effort: u64, wanted: &mut Wanted) -> Result<Turn, Error> {
        let budget = self.iteration.task.budget;
        let before = self.generated();
        budget.check_states(self.all().map(|descent| descent.expanded as usize).sum())?;
        if self.subtrees == 0 {
            self.begin()?;
        }
        let mut descents = std::mem::take(&mut self.descents);
        let sharing = descents.len().min(self.subtrees).max(1);
        let share = 1 + effort / self.iteration.tree.effort() / sharing as u64;
        let work =
            |descent: &mut Descent| self.work(descent, descent.generated.saturating_add(share));
        let ends: Vec<_> = match &mut descents[..sharing] {
            [one] => vec![work(one)],
            many => many.par_iter_mut().map(work).collect(),
        };
        self.descents = descents;
        budget.poll(self.generated() - before)?;
        if ends.into_iter().collect::<Result<Vec<bool>, Error>>()?.contains(&false) {
            return Ok(Turn::Paused);
        }
        self.subtrees = 0;
        self.finish(wanted)
    }
}
