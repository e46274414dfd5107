//! The graph of all best plans, from the states that Dijkstra's algorithm or A* has settled.
//!
//! Those searches store no parents. A second pass, backwards over the settled states, expands each
//! again and keeps the moves that lie on a best plan. The graph is then counted, listed or walked.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::{Path, Visit, Wanted};
use crate::base::{Budget, Error, filled, reserve, zeroed};
use crate::packed::{Expansion, Key, Order, Quotient, Round, StateMap, Task, after};
use crate::queue::Csr;

/// The number of moves to go from a node that leads to no goal.
const NO_PATH: u32 = u32::MAX;
/// The most bytes that building the graph takes for each of its edges, with their nodes.
const BYTES_PER_EDGE: usize = 40;

/// What a search knows when it has found the goals.
pub(super) struct Settled<'a> {
    pub(super) states: &'a StateMap,
    /// One more than the greatest index of a state.
    pub(super) indices: usize,
    /// The settled states. Every best move leads to a later one, unless it is free and the states
    /// are ranked by cost alone.
    pub(super) order: &'a [u32],
    /// The goals among those. They all have the same key.
    pub(super) goals: &'a [u32],
    pub(super) ranked_by: Order,
    /// The memory that the search holds.
    pub(super) bytes: usize,
}

/// A node of this graph is a state that may lie on a best plan.
pub(crate) struct BestPlans {
    cost: u64,
    /// The words in a state, and the state of each node.
    words: usize,
    states: Vec<u64>,
    starts: Vec<u32>,
    goals: Vec<u32>,
    /// The edges out of a node are in the order of their moves.
    successors: Csr,
    predecessors: Csr,
    /// The number of the move that each edge makes.
    moves: Vec<u32>,
    /// The fewest moves from each node to a goal, or `NO_PATH`.
    to_go: Vec<u32>,
    /// Whether it leaves out the plans that have more moves than others.
    has_fewest_moves: bool,
}

/// A start, and the edges that are taken from it.
#[derive(Clone)]
pub(crate) struct Walk {
    pub(crate) start: u32,
    pub(crate) edges: Vec<u32>,
}

/// A move between two states, by their indices.
struct Edge {
    from: u32,
    to: u32,
    number: u32,
}

impl Settled<'_> {
    /// Lists the moves that may lie on a best plan, last first, and sets `marks` for their states.
    fn best_moves(
        &self,
        task: Task,
        key_of: impl Fn(usize) -> Option<Key>,
        marks: &mut [u32],
    ) -> Result<Vec<Edge>, Error> {
        let mut edges = Vec::new();
        let Some(&goal) = self.goals.first() else { return Ok(edges) };
        let goal_key = key_of(goal as usize);
        for &goal in self.goals {
            marks[goal as usize] = 1;
        }
        let has_free_cycles = self.ranked_by == Order::Cost;
        let leads_on = |&&index: &&u32| match has_free_cycles {
            true => marks[index as usize] == 0,
            false => key_of(index as usize) < goal_key,
        };
        let expanded: Vec<u32> = self.order.iter().filter(leads_on).copied().collect();
        let mut round = Round::new(task.moves);
        round.uses_threads = matches!(self.states, StateMap::Hashed(_));
        let mut words = Vec::new();
        let mut tight = Vec::new();
        for indices in expanded.rchunks(round.len) {
            let own_bytes = 4 * (marks.len() + expanded.len()) + BYTES_PER_EDGE * edges.len();
            task.budget.check_bytes(self.bytes + own_bytes)?;
            self.states.gather(indices, &mut words);
            for (first, out) in round.expand(&words, None, task.budget, |_| {})? {
                out.check()?;
                self.states.find_all(&out.states, |at, to| {
                    let from = indices[first + out.parent(at)];
                    let before = key_of(from as usize).unwrap_or((0, 0));
                    let step = out.cost_at(at, before.0);
                    let (cost, moves) = after(before, step);
                    let key =
                        (cost, if self.ranked_by == Order::CostThenMoves { moves } else { 0 });
                    if key_of(to) == Some(key) {
                        let edge = Edge { from, to: to as u32, number: out.move_number(at) };
                        tight.push((edge, has_free_cycles && step == 0));
                    }
                });
            }
            reserve(&mut edges, tight.len())?;
            // A free move may lead to a state that this pass has not come to, so it is always kept.
            for (edge, is_free) in tight.drain(..).rev() {
                if is_free || marks[edge.to as usize] != 0 {
                    marks[edge.from as usize] = 1;
                    marks[edge.to as usize] = 1;
                    edges.push(edge);
                }
            }
        }
        Ok(edges)
    }
}

impl BestPlans {
    /// `key_of` gives the key of a state that was reached, by its index.
    pub(super) fn new(
        task: Task,
        settled: Settled,
        key_of: impl Fn(usize) -> Option<Key>,
    ) -> Result<Self, Error> {
        // A state's entry is 0 unless it is a node. It is first a mark, and then the node plus 1.
        let mut nodes = zeroed::<u32>(settled.indices)?;
        let edges = settled.best_moves(task, &key_of, &mut nodes)?;
        let is_kept = |&index: &u32| nodes[index as usize] != 0;
        let kept: Vec<u32> = settled.order.iter().copied().filter(is_kept).collect();
        for (node, &index) in (1..).zip(&kept) {
            nodes[index as usize] = node;
        }
        let node = |index: u32| nodes[index as usize] - 1;
        let mut offsets = filled(kept.len() + 1, 0u32)?;
        for edge in &edges {
            offsets[node(edge.from) as usize + 1] += 1;
        }
        for next in 1..offsets.len() {
            offsets[next] += offsets[next - 1];
        }
        let successors =
            Csr { offsets, targets: edges.iter().rev().map(|it| node(it.to)).collect() };
        let words = task.moves.words();
        let start_node = |start| nodes[settled.states.find(start)?].checked_sub(1);
        let goal_key = settled.goals.first().and_then(|&goal| key_of(goal as usize));
        let mut plans = Self {
            cost: goal_key.map_or(0, |key| key.0),
            words,
            states: Vec::new(),
            starts: task.starts.chunks_exact(words).filter_map(start_node).collect(),
            goals: settled.goals.iter().map(|&goal| node(goal)).collect(),
            predecessors: successors.transposed(|source, _| source)?,
            successors,
            moves: edges.iter().rev().map(|edge| edge.number).collect(),
            to_go: filled(kept.len(), NO_PATH)?,
            has_fewest_moves: false,
        };
        reserve(&mut plans.states, kept.len() * words)?;
        settled.states.gather(&kept, &mut plans.states);
        plans.measure_to_goals();
        Ok(plans)
    }

    /// Fills `to_go` by a BFS backwards from the goals.
    fn measure_to_goals(&mut self) {
        for &goal in &self.goals {
            self.to_go[goal as usize] = 0;
        }
        let mut queue = VecDeque::from(self.goals.clone());
        while let Some(node) = queue.pop_front() {
            for &source in self.predecessors.neighbours(node) {
                if self.to_go[source as usize] == NO_PATH {
                    self.to_go[source as usize] = self.to_go[node as usize] + 1;
                    queue.push_back(source);
                }
            }
        }
    }

    /// Keeps only the plans with the fewest moves.
    pub(super) fn with_fewest_moves(mut self) -> Self {
        let fewest = self.starts().map(|start| self.to_go(start)).min();
        self.starts.retain(|&start| Some(self.to_go[start as usize]) == fewest);
        Self { has_fewest_moves: true, ..self }
    }

    /// Whether an edge between these nodes stays on a best plan.
    fn is_kept(&self, source: u32, target: u32) -> bool {
        let left = self.to_go(target);
        left != NO_PATH && (!self.has_fewest_moves || self.to_go(source) == left + 1)
    }

    pub(crate) fn cost(&self) -> u64 {
        self.cost
    }

    fn to_go(&self, node: u32) -> u32 {
        self.to_go[node as usize]
    }

    fn target(&self, edge: u32) -> u32 {
        self.successors.targets[edge as usize]
    }

    fn state(&self, node: u32) -> &[u64] {
        &self.states[node as usize * self.words..][..self.words]
    }

    /// The starts from which there is a best plan, in order.
    pub(crate) fn starts(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.starts.iter().copied().filter(|&start| self.to_go(start) != NO_PATH)
    }

    /// The edges out of `node` that stay on a best plan.
    pub(crate) fn edges(&self, node: u32) -> impl DoubleEndedIterator<Item = u32> {
        let all = self.successors.edges(node).map(|edge| edge as u32);
        all.filter(move |&edge| self.is_kept(node, self.target(edge)))
    }

    pub(crate) fn end(&self, walk: &Walk) -> u32 {
        walk.edges.last().map_or(walk.start, |&edge| self.target(edge))
    }

    /// The first edge out of `node` among those with the fewest moves to go. A goal has none.
    pub(crate) fn best_edge(&self, node: u32) -> Option<u32> {
        self.edges(node).min_by_key(|&edge| self.to_go(self.target(edge)))
    }

    /// Whether all the plans have the same number of moves.
    pub(crate) fn have_one_length(&self) -> bool {
        let fewest = self.starts().map(|start| self.to_go(start)).min();
        let gets_nearer = |node| {
            self.edges(node).all(|edge| self.to_go(self.target(edge)) + 1 == self.to_go(node))
        };
        self.starts().all(|start| Some(self.to_go(start)) == fewest)
            && (0..self.to_go.len() as u32).all(gets_nearer)
    }

    /// The first of the plans that have the fewest moves.
    pub(crate) fn first(&self) -> Option<Path> {
        let start = self.starts().min_by_key(|&start| self.to_go(start))?;
        Some(self.completed(Walk { start, edges: Vec::new() }))
    }

    /// The best plan that begins with `walk`.
    pub(crate) fn completed(&self, mut walk: Walk) -> Path {
        while let Some(edge) = self.best_edge(self.end(&walk)) {
            walk.edges.push(edge);
        }
        self.path(&walk)
    }

    /// The states and moves of `walk`, with the cost of a whole plan.
    pub(crate) fn path(&self, walk: &Walk) -> Path {
        let later = walk.edges.iter().map(|&edge| self.target(edge));
        let nodes = std::iter::once(walk.start).chain(later);
        Path {
            states: nodes.flat_map(|node| self.state(node)).copied().collect(),
            moves: walk.edges.iter().map(|&edge| self.moves[edge as usize]).collect(),
            cost: self.cost,
            ..Path::default()
        }
    }

    /// The states that lie on some best plan, end to end.
    pub(crate) fn states(&self) -> Vec<u64> {
        // A node that only a goal leads to is on no plan, so this follows the edges from the starts.
        let mut is_reached = vec![false; self.to_go.len()];
        let (mut stack, mut states) = (Vec::from_iter(self.starts()), Vec::new());
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_reached[node as usize], true) {
                states.extend_from_slice(self.state(node));
                stack.extend(self.edges(node).map(|edge| self.target(edge)));
            }
        }
        states
    }

    /// The number of plans, or `None` if that is infinite or over 63 bits.
    pub(crate) fn count(&self) -> Option<i64> {
        let add = |sum: &mut i64, more: &i64, _| {
            *sum = sum.checked_add(*more).ok_or(())?;
            Ok::<(), ()>(())
        };
        self.count_with(1, add).ok()?
    }

    /// The number of plans modulo a number below 2⁶³, or `None` if they are infinitely many.
    pub(crate) fn count_modulo(&self, modulus: u64) -> Option<u64> {
        let add = |sum: &mut u64, more: &u64, _| {
            *sum = (*sum + more) % modulus;
            Ok::<(), ()>(())
        };
        self.count_with(1, add).ok()?
    }

    /// Counts the plans in Kahn's topological order, or returns `None` if they have a cycle. `add`
    /// is also told about how many counts are being held.
    fn count_with<N: Clone + Default, E>(
        &self,
        one: N,
        mut add: impl FnMut(&mut N, &N, usize) -> Result<(), E>,
    ) -> Result<Option<N>, E> {
        let nodes = 0..self.to_go.len() as u32;
        let mut waiting: Vec<u32> = nodes.map(|node| self.edges(node).count() as u32).collect();
        let mut counts = vec![N::default(); waiting.len()];
        for &goal in &self.goals {
            counts[goal as usize] = one.clone();
        }
        let mut total = N::default();
        let mut ready = VecDeque::from(self.goals.clone());
        while let Some(node) = ready.pop_front() {
            // The count is freed here, since large counts for every node would not fit in memory.
            let count = std::mem::take(&mut counts[node as usize]);
            if self.starts.binary_search(&node).is_ok() {
                add(&mut total, &count, ready.len())?;
            }
            let sources = self.predecessors.neighbours(node).iter();
            for &source in sources.filter(|&&source| self.is_kept(source, node)) {
                add(&mut counts[source as usize], &count, ready.len())?;
                waiting[source as usize] -= 1;
                if waiting[source as usize] == 0 {
                    ready.push_back(source);
                }
            }
        }
        Ok(self.starts().all(|start| waiting[start as usize] == 0).then_some(total))
    }

    /// Returns the first plan, and counts or lists them all if that is wanted. They must all have
    /// the same number of moves.
    pub(super) fn answer(&self, task: Task, wanted: &mut Wanted) -> Result<Option<Path>, Error> {
        /// The budget is consulted after adding about this many bytes of digits.
        const BYTES_PER_POLL: usize = 1 << 20;
        let Some(mut path) = self.first() else { return Ok(None) };
        if let Some(quotient) = task.moves.quotient() {
            self.each_real_plan(quotient, task.budget, &mut |first| {
                path = first.clone();
                Ok(ControlFlow::Break(()))
            })?;
        }
        if wanted.count {
            let graph_bytes = BYTES_PER_EDGE * self.moves.len() + 32 * self.to_go.len();
            task.budget.check_bytes(graph_bytes)?;
            let mut unpolled = 0;
            path.ways = self.count_with(BigUint::from(1u8), |sum, more, held| {
                *sum += more;
                let bytes_each = 64 + sum.bits() as usize / 4;
                unpolled += bytes_each;
                if unpolled < BYTES_PER_POLL {
                    return Ok(());
                }
                unpolled = 0;
                task.budget.check_bytes(graph_bytes + bytes_each * held)?;
                task.budget.poll(0)
            })?;
        }
        match (&mut wanted.each, task.moves.quotient()) {
            (Some(visit), Some(quotient)) => {
                self.each_real_plan(quotient, task.budget, &mut **visit)?
            }
            (Some(visit), None) => self.each_plan(&mut **visit, task.budget)?,
            (None, _) => {}
        }
        Ok(Some(path))
    }

    /// Calls `visit` with each plan in order, by a depth-first search, until it breaks.
    fn each_plan(&self, visit: Visit, budget: &Budget) -> Result<(), Error> {
        for start in self.starts() {
            let mut walk = Walk { start, edges: Vec::new() };
            // Each entry is an edge that is still to be tried, with its depth. The next is last.
            let mut stack: Vec<(u32, usize)> = Vec::new();
            loop {
                let node = self.end(&walk);
                if self.to_go(node) == 0 {
                    budget.poll(0)?;
                    if visit(&self.path(&walk))?.is_break() {
                        return Ok(());
                    }
                }
                stack.extend(self.edges(node).rev().map(|edge| (edge, walk.edges.len())));
                let Some((edge, depth)) = stack.pop() else { break };
                walk.edges.truncate(depth);
                walk.edges.push(edge);
            }
        }
        Ok(())
    }

    /// As [`each_plan`](Self::each_plan), where the nodes are canonical states. It makes the real
    /// moves, and keeps those that lead where an edge does.
    fn each_real_plan(
        &self,
        Quotient { moves, symmetry }: Quotient,
        budget: &Budget,
        visit: Visit,
    ) -> Result<(), Error> {
        let (words, mut out) = (self.words, Expansion::default());
        let mut path = Path::default();
        // Each entry is a node that is still to be tried, with its real state, the cost and the number
        // of moves up to it, and the last of those moves. The next is last.
        let start = |node| (node, self.state(node).to_vec(), 0, 0, None);
        let mut stack: Vec<_> = self.starts().rev().map(start).collect();
        while let Some((node, state, cost, depth, number)) = stack.pop() {
            path.states.truncate(depth * words);
            path.states.extend(&state);
            path.moves.truncate(depth.saturating_sub(1));
            path.moves.extend(number);
            path.cost = cost;
            if self.to_go(node) == 0 {
                budget.poll(0)?;
                if visit(&path)?.is_break() {
                    break;
                }
                continue;
            }
            moves.expand_at(cost, &state, &mut out, budget);
            out.check()?;
            let mut canonical = out.states.clone();
            symmetry.canonicalise(&mut canonical, words);
            let successors = || canonical.chunks_exact(words).zip(&out.costs).enumerate();
            for (index, (class, &step)) in successors().rev() {
                let mut targets = self.edges(node).map(|edge| self.target(edge));
                if let Some(target) = targets.find(|&target| self.state(target) == class)
                    && successors().all(|(_, other)| other.0 != class || *other.1 >= step)
                {
                    let state = out.states[index * words..][..words].to_vec();
                    stack.push((
                        target,
                        state,
                        cost + step,
                        depth + 1,
                        Some(out.move_number(index)),
                    ));
                }
            }
        }
        Ok(())
    }
}
