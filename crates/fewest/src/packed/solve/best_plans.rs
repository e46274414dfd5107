//! The graph of all cheapest plans, whatever their lengths: the moves that keep to least costs, and
//! lead to a cheapest goal. Making it takes time linear in the moves that a search for the goal tries.

use super::Path;
use super::distances::Reversed;
use super::uniform_cost::{Costs, Until};
use crate::Error;
use crate::base::memory::{filled, zeroed};
use crate::packed::expansion::Round;
use crate::packed::{Goal, Task};

const OFF: u32 = u32::MAX;

/// A state here is its place among the settled ones.
pub(crate) struct BestPlans {
    costs: Costs,
    starts: usize,
    /// The edges from state `s` are `ends[s]..ends[s + 1]`, in the order of moves.
    ends: Vec<u32>,
    targets: Vec<u32>,
    moves: Vec<u32>,
    /// The fewest moves to a goal, or `OFF`.
    to_go: Vec<u32>,
    reversed: Reversed,
}

/// A start, and the edges that are taken from it.
#[derive(Clone)]
pub(crate) struct Walk {
    pub(crate) start: u32,
    pub(crate) edges: Vec<u32>,
}

impl BestPlans {
    pub(crate) fn new(
        task: Task,
        bits: Option<u32>,
        goal: &dyn Goal,
        has_free_moves: bool,
        lower_bound: &mut u64,
    ) -> Result<Self, Error> {
        let mut costs =
            Costs::new(task, bits, Until::BestGoals { goal, has_free_moves }, lower_bound)?;
        if costs.goals.is_empty() {
            costs.settled.clear();
        }
        let count = costs.settled.len();
        let mut to_go = filled(count, OFF)?;
        for &goal in &costs.goals {
            to_go[goal as usize] = 0;
        }
        let mut places = zeroed::<u32>(costs.numbers())?;
        for (place, &number) in (0..).zip(&costs.settled) {
            places[number as usize] = place;
        }
        let cost_at = |place: u32| costs.cost(costs.settled[place as usize] as usize).unwrap_or(0);
        let goes_on = |&place: &u32| {
            to_go[place as usize] == OFF && (has_free_moves || cost_at(place) < costs.last)
        };
        let open: Vec<u32> = (0..count as u32).filter(goes_on).collect();
        let mut ends = filled(count + 1, 0u32)?;
        let mut targets = Vec::new();
        let mut moves = Vec::new();
        let mut round = Round::new(task.moves);
        let mut words = Vec::new();
        for sources in open.chunks(task.moves.batch()) {
            let numbers: Vec<u32> =
                sources.iter().map(|&place| costs.settled[place as usize]).collect();
            costs.gather(&numbers, &mut words);
            task.budget.check_bytes(costs.bytes() + 24 * count + 16 * targets.len())?;
            for (_, out) in round.expand(&words, None, task.budget, |_| {})? {
                out.check()?;
                for (place, state) in out.states.chunks_exact(task.moves.words()).enumerate() {
                    let source = sources[out.parent(place)];
                    let cost = cost_at(source).saturating_add(out.costs[place]);
                    if let Some(number) = costs
                        .number(state)
                        .filter(|&it| cost <= costs.last && costs.cost(it) == Some(cost))
                    {
                        ends[source as usize + 1] += 1;
                        targets.push(places[number]);
                        moves.push(out.origins[place] as u32);
                    }
                }
            }
        }
        for state in 1..ends.len() {
            ends[state] += ends[state - 1];
        }
        let reversed = Reversed::new(&ends, targets.clone())?;
        let starts = count.min(task.starts.len() / task.moves.words());
        let mut best = Self { costs, starts, ends, targets, moves, to_go, reversed };
        best.measure();
        Ok(best)
    }

    fn predecessors(reversed: &Reversed, state: u32) -> impl Iterator<Item = u32> {
        reversed.edges_into(state).iter().map(|&edge| reversed.sources[edge as usize])
    }

    /// A BFS backwards from the goals.
    fn measure(&mut self) {
        let mut queue = std::collections::VecDeque::from(self.costs.goals.clone());
        while let Some(state) = queue.pop_front() {
            for source in Self::predecessors(&self.reversed, state) {
                if self.to_go[source as usize] == OFF {
                    self.to_go[source as usize] = self.to_go[state as usize] + 1;
                    queue.push_back(source);
                }
            }
        }
    }

    fn is_on(&self, state: u32) -> bool {
        self.to_go[state as usize] != OFF
    }

    pub(crate) fn starts(&self) -> impl Iterator<Item = u32> {
        (0..self.starts as u32).filter(|&start| self.is_on(start))
    }

    /// The edges from `state` that stay on a cheapest plan.
    pub(crate) fn edges(&self, state: u32) -> impl Iterator<Item = u32> {
        let all = self.ends[state as usize]..self.ends[state as usize + 1];
        all.filter(|&edge| self.is_on(self.targets[edge as usize]))
    }

    pub(crate) fn end(&self, walk: &Walk) -> u32 {
        walk.edges.last().map_or(walk.start, |&edge| self.targets[edge as usize])
    }

    /// The edge that the best plan from `state` takes; `None` at a goal.
    pub(crate) fn best_edge(&self, state: u32) -> Option<u32> {
        self.edges(state).min_by_key(|&edge| self.to_go[self.targets[edge as usize] as usize])
    }

    /// Whether all the plans have equally many moves.
    pub(crate) fn have_one_length(&self) -> bool {
        let to_go = |state: u32| self.to_go[state as usize];
        let fewest = self.starts().map(to_go).min();
        let goes_straight_on = |state: u32| {
            self.edges(state).all(|edge| to_go(self.targets[edge as usize]) + 1 == to_go(state))
        };
        self.starts().all(|start| Some(to_go(start)) == fewest)
            && (0..self.to_go.len() as u32).all(goes_straight_on)
    }

    /// The plan with fewest moves, and among those the first.
    pub(crate) fn first(&self) -> Option<Path> {
        let start = self.starts().min_by_key(|&start| self.to_go[start as usize])?;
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
        let later = walk.edges.iter().map(|&edge| self.targets[edge as usize]);
        let moves = walk.edges.iter().map(|&edge| self.moves[edge as usize]).collect();
        Path {
            states: self.words(std::iter::once(walk.start).chain(later)),
            moves,
            cost: self.costs.last,
            ways: None,
        }
    }

    fn words(&self, states: impl Iterator<Item = u32>) -> Vec<u64> {
        let numbers: Vec<u32> = states.map(|state| self.costs.settled[state as usize]).collect();
        let mut words = Vec::new();
        self.costs.gather(&numbers, &mut words);
        words
    }

    /// Those on any cheapest plan, end to end.
    pub(crate) fn states(&self) -> Vec<u64> {
        self.words((0..self.to_go.len() as u32).filter(|&state| self.is_on(state)))
    }

    /// How many plans there are, by Kahn's topological order. `None` if over 63 bits, or endless.
    pub(crate) fn count(&self) -> Option<i64> {
        let count = self.to_go.len() as u32;
        let mut waiting: Vec<u32> =
            (0..count).map(|state| self.edges(state).count() as u32).collect();
        let mut ways: Vec<i64> = self.to_go.iter().map(|&moves| (moves == 0).into()).collect();
        let mut ready = self.costs.goals.clone();
        while let Some(state) = ready.pop() {
            for source in Self::predecessors(&self.reversed, state).map(|source| source as usize) {
                ways[source] = ways[source].checked_add(ways[state as usize])?;
                waiting[source] -= 1;
                if waiting[source] == 0 {
                    ready.push(source as u32);
                }
            }
        }
        let finished = |start: u32| (waiting[start as usize] == 0).then(|| ways[start as usize]);
        self.starts().try_fold(0i64, |sum, start| sum.checked_add(finished(start)?))
    }
}
