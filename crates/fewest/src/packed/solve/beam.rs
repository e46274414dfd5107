//! Beam search (Lowerre, 1976), which looks for a good plan and proves nothing.
//!
//! Each layer keeps only the states with the least f = g + h. When a run ends, the next starts with a
//! wider beam, and keeps only the states that may lead to a cheaper plan. With no heuristic it
//! keeps arbitrary states, and goes deep as a depth-first search would.

use super::macro_moves::MacroMoves;
use super::{Path, Wanted, waypoints};
use crate::base::{Error, StopReason, reserve};
use crate::packed::heuristic::{Estimates, Heuristic, NO_PARENTS};
use crate::packed::{Expansion, Goal, StateRegistry, SuccessorGenerator, Task, hash};

const FIRST_WIDTH: usize = 8;
const WIDTH_GROWTH: usize = 3;
/// A narrow beam can wander for ever, so a run ends at this depth plus so many times its width and the
/// estimate at its start.
const BASE_DEPTH: u64 = 200;
const DEPTH_FACTOR: u64 = 4;
/// It takes at most this many bytes, and at most one part in so many of the memory.
const MAX_BYTES: u64 = 1 << 28;
const MEMORY_SHARE: u64 = 16;
/// About how many nanoseconds a successor takes, without its estimate.
const SUCCESSOR_EFFORT: u64 = 70;
const NO_PARENT: u32 = u32::MAX;

/// What a beam searches. It may change between two calls, but for whether the moves are a quotient.
#[derive(Clone, Copy)]
pub(crate) struct BeamTask<'a> {
    pub(crate) task: Task<'a>,
    pub(crate) goal: &'a dyn Goal,
    pub(crate) heuristic: Option<&'a dyn Heuristic>,
    pub(crate) macros: Option<&'a MacroMoves<'a>>,
}

/// How a state was reached.
#[derive(Clone, Copy)]
struct Node {
    cost: u64,
    parent: u32,
}

/// Some distinct states, each with its node.
struct Nodes {
    states: StateRegistry,
    nodes: Vec<Node>,
}

impl Nodes {
    fn new(words: usize) -> Self {
        Self { states: StateRegistry::new(words), nodes: Vec::new() }
    }

    fn bytes(&self) -> usize {
        self.states.bytes() + size_of_val(&self.nodes[..])
    }

    /// Adds a state, or lowers its cost.
    fn offer(&mut self, state: &[u64], node: Node, task: Task) -> Result<(), StopReason> {
        self.states.reserve(1, 0, task.budget)?;
        reserve(&mut self.nodes, 1)?;
        self.states.insert_all(state, |_, number, is_new| match is_new {
            true => self.nodes.push(node),
            false if node.cost < self.nodes[number].cost => self.nodes[number] = node,
            false => {}
        });
        Ok(())
    }
}

/// One run, at one width.
struct Run {
    kept: Nodes,
    /// The first state that has not been expanded.
    next: usize,
    /// The successors of the layer that is being expanded.
    candidates: Nodes,
    depth: u64,
    max_depth: u64,
    /// It has dropped a state that might have led to a cheaper plan.
    is_partial: bool,
}

#[derive(Default)]
pub(crate) struct Beam {
    pub(crate) best: Option<Path>,
    pub(crate) effort: u64,
    width: usize,
    run: Option<Run>,
    is_over: bool,
}

impl Beam {
    /// Starts again with a narrow beam, as is worth doing for another kind of heuristic.
    pub(crate) fn restart(&mut self) {
        (self.width, self.run, self.is_over) = (0, None, false);
    }

    /// Continues until its effort is about `until`, or it has a better plan.
    pub(crate) fn advance(&mut self, problem: BeamTask, until: u64) -> Result<(), StopReason> {
        let known = self.upper_bound();
        while self.effort < until && !self.is_over && self.upper_bound() == known {
            match self.step(problem) {
                Ok(()) => {}
                Err(Error::Stopped(reason @ (StopReason::Time | StopReason::Interrupted))) => {
                    return Err(reason);
                }
                // An error in a state that is off the best plans is not the query's error.
                Err(_) => (self.run, self.is_over) = (None, true),
            }
        }
        Ok(())
    }

    /// Whether more effort would be of no use.
    pub(crate) fn is_over(&self) -> bool {
        self.is_over
    }

    /// The cost of the best plan so far, or `u64::MAX`.
    pub(crate) fn upper_bound(&self) -> u64 {
        self.best.as_ref().map_or(u64::MAX, |best| best.cost)
    }

    fn step(&mut self, problem: BeamTask) -> Result<(), Error> {
        let task = problem.task;
        let mut run = match self.run.take() {
            Some(run) => run,
            None => {
                self.width = FIRST_WIDTH.max(WIDTH_GROWTH * self.width);
                let [kept, mut candidates] = [(); 2].map(|()| Nodes::new(task.moves.words()));
                for start in task.starts.chunks_exact(task.moves.words()) {
                    candidates.offer(start, Node { cost: 0, parent: NO_PARENT }, task)?;
                }
                Run { kept, next: 0, candidates, depth: 0, max_depth: 0, is_partial: false }
            }
        };
        let bytes = (run.kept.bytes() + run.candidates.bytes()) as u64;
        if bytes > MAX_BYTES.min(task.budget.max_bytes() / MEMORY_SHARE) {
            return Err(StopReason::Memory.into());
        }
        task.budget.check_states(run.kept.nodes.len() + run.candidates.nodes.len())?;
        task.budget.poll(0)?;
        if run.next < run.kept.nodes.len() {
            self.expand(&mut run, problem)?;
        } else if run.candidates.nodes.is_empty() || run.depth > run.max_depth {
            self.is_over = !run.is_partial && run.candidates.nodes.is_empty();
            return Ok(());
        } else {
            self.select(&mut run, problem)?;
        }
        self.run = Some(run);
        Ok(())
    }

    /// Expands a batch of the current layer.
    fn expand(
        &mut self,
        run: &mut Run,
        BeamTask { task, macros, .. }: BeamTask,
    ) -> Result<(), Error> {
        let moves = macros.map_or(task.moves, |macros| macros as &dyn SuccessorGenerator);
        let (first, mut out) = (run.next, Expansion::default());
        // Deadlines and waits depend on each state's own cost.
        run.next =
            run.kept.nodes.len().min(first + if moves.is_timed() { 1 } else { moves.batch() });
        let states = run.kept.states.states(first..run.next);
        moves.expand_at(run.kept.nodes[first].cost, states, &mut out, task.budget);
        out.check()?;
        self.effort += SUCCESSOR_EFFORT * (1 + out.len() as u64);
        self.effort += macros.map_or(0, MacroMoves::effort) * (run.next - first) as u64;
        for (index, state) in out.states.chunks_exact(moves.words()).enumerate() {
            let parent = first + out.parent(index);
            let cost = run.kept.nodes[parent].cost.saturating_add(out.costs[index]);
            if run.kept.states.find(state).is_none() {
                run.candidates.offer(state, Node { cost, parent: parent as u32 }, task)?;
            }
        }
        Ok(())
    }

    /// Makes the best candidates the next layer, and takes the plan to the cheapest goal among them.
    fn select(&mut self, run: &mut Run, problem: BeamTask) -> Result<(), Error> {
        let BeamTask { task, goal, heuristic, macros } = problem;
        let Nodes { states, nodes } =
            std::mem::replace(&mut run.candidates, Nodes::new(task.moves.words()));
        let mut estimates = Estimates { values: vec![0; nodes.len()], ..Estimates::default() };
        if let Some(heuristic) = heuristic {
            heuristic.estimate(
                states.states(0..nodes.len()),
                NO_PARENTS,
                &mut estimates,
                task.budget,
            )?;
            self.effort += heuristic.effort() * nodes.len() as u64;
        }
        let Estimates { values, formula: mut scratch, .. } = estimates;
        let total = |index: u32| nodes[index as usize].cost.saturating_add(values[index as usize]);
        let limit = self.upper_bound().min(task.max_cost.saturating_add(1));
        let mut chosen: Vec<u32> =
            (0..nodes.len() as u32).filter(|&it| total(it) < limit).collect();
        let near: Vec<u32> =
            chosen.iter().copied().filter(|&it| values[it as usize] == 0).collect();
        let goals = goal.all(&states.gather(&near), &mut scratch, task.budget)?;
        if let Some(end) = goals.into_iter().map(|it| near[it]).min_by_key(|&it| total(it)) {
            let parent = |node: &Node| Some(node.parent).filter(|&it| it != NO_PARENT);
            let earlier = std::iter::successors(parent(&nodes[end as usize]), |&it| {
                parent(&run.kept.nodes[it as usize])
            });
            let path =
                [run.kept.states.gather(&Vec::from_iter(earlier)), states.gather(&[end])].concat();
            self.best =
                waypoints::best_plan(task, goal, &path, macros.is_some(), &mut Wanted::default())?;
            chosen.retain(|&it| total(it) < self.upper_bound());
        }
        if run.depth == 0 {
            let estimate = chosen.iter().map(|&it| total(it)).min().unwrap_or(0);
            run.max_depth = DEPTH_FACTOR
                .saturating_mul(estimate.saturating_add(self.width as u64))
                .saturating_add(BASE_DEPTH);
        }
        if chosen.len() > self.width {
            let rank =
                |&it: &u32| (total(it), values[it as usize], hash(states.state(it as usize)));
            chosen.select_nth_unstable_by_key(self.width, rank);
            chosen.truncate(self.width);
            run.is_partial = true;
        }
        run.depth += 1;
        for index in chosen.into_iter().map(|it| it as usize) {
            run.kept.offer(states.state(index), nodes[index], task)?;
        }
        Ok(())
    }
}
