//! A search as a contestant writes it, with a queue and a visited set, and with at most one flaw.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::flaws::{Flaw, Queue};
use super::graph::{Edge, Graph};
use crate::base::{Budget, Error};
use crate::rules::contest::rng::Rng;
use crate::rules::instance::Instance;
use crate::rules::language::{Among, Asks, Data, Question, Ran, Results};

/// The limits are checked once in this many states.
const POLL_INTERVAL: usize = 1024;
/// From this variant on, the orders of at most that many moves are listed, so that none is missed.
const LISTED_ORDERS_FROM: usize = 24;
const MAX_LISTED_MOVES: usize = 4;
/// Many programs with strides try their turns by the new heading, and not as left and right. So these
/// variants order the other moves by the value that they give.
const BY_TARGET: std::ops::Range<usize> = 6..42;

/// One way to a state that the search has queued.
struct Label {
    state: usize,
    cost: u64,
    /// The label that it was reached from, and the number of the move.
    parent: Option<(usize, usize)>,
    /// The further labels that lead here at the same cost.
    ties: Vec<usize>,
    is_replaced: bool,
}

/// What the search does with a move.
#[derive(Clone, Copy)]
struct MoveUse {
    /// Moves are tried in the order of this key.
    rank: (usize, usize),
    is_omitted: bool,
    /// Moves that are the same but for their length share this number.
    stride: Option<usize>,
}

pub(super) struct Search<'a> {
    graph: &'a mut Graph,
    flaw: &'a Flaw,
    variant: usize,
    asks: Asks,
    budget: &'a Budget,
    /// The number of the case, counted from 1.
    case: usize,
    /// The states that earlier cases have left marked as visited.
    stale: &'a HashSet<Vec<Data>>,
    labels: Vec<Label>,
    /// The last label of each state.
    visited: Vec<Option<usize>>,
    /// The same, if the visited set has only the bits of `kept_bits`.
    visited_parts: HashMap<Vec<u64>, Option<usize>>,
    kept_bits: Vec<u64>,
    open: BinaryHeap<Reverse<(u64, i64, usize)>>,
    /// The labels of the goals that were found, which all cost the same.
    goals: Vec<usize>,
    /// For each variable that `distance` was asked about, the least cost of each value.
    least: RefCell<HashMap<usize, HashMap<Data, u64>>>,
}

impl<'a> Search<'a> {
    /// Runs the search on the case with this number. The `variant` chooses the order of its moves.
    pub(super) fn run(
        graph: &'a mut Graph,
        (flaw, variant): (&'a Flaw, usize),
        (case, stale): (usize, &'a HashSet<Vec<Data>>),
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let instance = graph.rules.0.clone();
        let asks = instance.program.defined.output.as_ref().map(|it| it.asks).unwrap_or_default();
        let mut starts =
            if instance.program.variables.is_empty() { Vec::new() } else { graph.starts() };
        let mut search = Self {
            graph,
            flaw,
            variant,
            asks,
            budget,
            case,
            stale,
            labels: Vec::new(),
            visited: Vec::new(),
            visited_parts: HashMap::default(),
            kept_bits: kept_bits(&instance, flaw),
            open: BinaryHeap::new(),
            goals: Vec::new(),
            least: RefCell::default(),
        };
        if let Flaw::OneStart { is_last, marks_others } = *flaw {
            if is_last {
                starts.reverse();
            }
            for other in starts.split_off(starts.len().min(1)).into_iter().filter(|_| marks_others)
            {
                search.push(other, 0, None);
            }
            search.open.clear();
        }
        let moves = move_uses(&instance, flaw, variant);
        let together = if *flaw == Flaw::StartsInTurn { 1 } else { starts.len().max(1) };
        for starts in starts.chunks(together) {
            for &state in starts {
                if search.graph.is_in_time(state, 0, budget)? {
                    search.push(state, 0, None);
                }
            }
            search.drain(&moves)?;
        }
        Ok(search)
    }

    fn drain(&mut self, moves: &[MoveUse]) -> Result<(), Error> {
        let mut edges = Vec::new();
        while let Some(Reverse((_, _, label))) = self.open.pop() {
            let Label { state, cost, parent, is_replaced, .. } = self.labels[label];
            if is_replaced {
                continue;
            }
            let goal_cost = self.cost();
            let may_be_goal = parent.is_some() || *self.flaw != Flaw::StartIsNoGoal;
            if may_be_goal
                && goal_cost.is_none_or(|least| least == cost)
                && self.graph.is_goal(state, self.budget)?
            {
                self.goals.push(label);
            }
            let wants_more = |least| self.asks.everything || self.asks.best_plans && cost <= least;
            if !self.cost().is_none_or(wants_more) {
                return Ok(());
            }
            self.budget.check_states(self.labels.len())?;
            if label.is_multiple_of(POLL_INTERVAL) {
                self.budget.poll(0)?;
            }
            let listed = self.graph.edges_from(state, self.budget)?;
            self.graph.edges[listed].clone_into(&mut edges);
            edges.sort_by_key(|edge| self.rank(state, edge, moves[edge.number]));
            let mut ended_stride = None;
            for edge in &edges {
                let MoveUse { is_omitted, stride, .. } = moves[edge.number];
                if is_omitted || stride.is_some() && stride == ended_stride {
                    continue;
                }
                if self.label_of(edge.to).is_some() {
                    ended_stride = stride;
                }
                self.relax(label, edge)?;
            }
        }
        Ok(())
    }

    /// The key by which the moves from `state` are ordered.
    fn rank(&self, state: usize, edge: &Edge, used: MoveUse) -> (usize, usize) {
        if !matches!(self.flaw, Flaw::StopsAtVisited { .. }) || !BY_TARGET.contains(&self.variant) {
            return used.rank;
        }
        if used.stride.is_some() {
            return (2 * (self.variant % 2), used.rank.1);
        }
        let (before, after) = (self.graph.words(state), self.graph.words(edge.to));
        let mut slots = self.graph.rules.0.layout.slots.iter();
        let changed = slots.find(|slot| slot.get(before) != slot.get(after));
        let value = changed.map_or(0, |slot| slot.get(after)) as u64;
        (1, Rng::with_seed((self.variant as u64) << 32 ^ value).u32(..) as usize)
    }

    fn relax(&mut self, from: usize, edge: &Edge) -> Result<(), Error> {
        let now = self.labels[from].cost;
        let wait = match edge.timetable.wait(now) {
            0 if *self.flaw == Flaw::AlwaysWaits => 1 + edge.timetable.wait(now.saturating_add(1)),
            wait => wait,
        };
        let cost = now.saturating_add(wait).saturating_add(edge.cost);
        if self.is_barred(self.labels[from].state, edge.to)
            || !self.graph.is_in_time(edge.to, cost, self.budget)?
        {
            return Ok(());
        }
        let lowers_costs = !matches!(self.flaw, Flaw::KeepsFirstCost(_) | Flaw::StartsInTurn);
        let known = *self.label_of(edge.to);
        match known {
            None => self.push(edge.to, cost, Some((from, edge.number))),
            Some(known) if cost < self.labels[known].cost && lowers_costs => {
                self.push(edge.to, cost, Some((from, edge.number)));
            }
            Some(known) if cost == self.labels[known].cost && self.asks.best_plans => {
                let counts = *self.flaw != Flaw::CountsTiesOnlyAtGoal
                    || self.graph.is_goal(edge.to, self.budget)?;
                if counts && self.labels[known].state == edge.to {
                    self.labels[known].ties.push(from);
                }
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Whether the flaw keeps the search from going from `before` to `state`.
    fn is_barred(&self, before: usize, state: usize) -> bool {
        let Instance { layout, program, .. } = &*self.graph.rules.0;
        match *self.flaw {
            Flaw::OnlyForward { variable } => {
                let mut slots = layout.slots[layout.spans[variable].clone()].iter();
                slots.any(|slot| {
                    slot.get(self.graph.words(state)) < slot.get(self.graph.words(before))
                })
            }
            Flaw::KeepsVisited => self.stale.contains(&self.graph.values(state)),
            Flaw::ShortRange { variable, axis, is_upper } => {
                let axes = program.variables[variable].axes.len().max(2);
                let mut slots = layout.slots[layout.spans[variable].clone()].iter().enumerate();
                // Rows and columns are the last two axes.
                slots.any(|(index, slot)| {
                    axis.is_none_or(|axis| index % axes == axes - 2 + axis)
                        && slot.get(self.graph.words(state))
                            == if is_upper { slot.high } else { slot.low }
                })
            }
            _ => false,
        }
    }

    /// The entry of the visited set for `state`.
    fn label_of(&mut self, state: usize) -> &mut Option<usize> {
        if let Flaw::Forgets { .. } = self.flaw {
            let words = self.graph.words(state).iter().zip(&self.kept_bits);
            return self
                .visited_parts
                .entry(words.map(|(word, bits)| word & bits).collect())
                .or_default();
        }
        self.visited.resize(self.graph.len(), None);
        &mut self.visited[state]
    }

    fn push(&mut self, state: usize, cost: u64, parent: Option<(usize, usize)>) {
        let label = self.labels.len();
        if let Some(old) = self.label_of(state).replace(label) {
            // Two starts that the visited set cannot tell apart are both searched.
            self.labels[old].is_replaced = parent.is_some() || self.labels[old].state == state;
        }
        let is_free = parent.is_some_and(|(parent, _)| self.labels[parent].cost == cost);
        let (priority, tie) = match self.flaw {
            Flaw::KeepsFirstCost(Queue::Stack) => (0, -(label as i64)),
            Flaw::KeepsFirstCost(Queue::Deque) if is_free => (0, -(label as i64)),
            Flaw::KeepsFirstCost(Queue::Fifo | Queue::Deque) | Flaw::QueuesFreeMovesLast => (0, 0),
            // A heap of pairs takes the least state of equal cost first.
            Flaw::KeepsFirstCost(Queue::Heap) if self.variant.is_multiple_of(2) => {
                (cost, self.graph.words(state)[0] as i64)
            }
            _ => (cost, 0),
        };
        self.open.push(Reverse((priority, tie, label)));
        self.labels.push(Label { state, cost, parent, ties: Vec::new(), is_replaced: false });
    }

    /// The cost of the goal, if one was found.
    pub(super) fn cost(&self) -> Option<u64> {
        Some(self.labels[*self.goals.first()?].cost)
    }

    /// The costs of the states that it has reached.
    pub(super) fn costs(&self) -> impl Iterator<Item = u64> {
        self.reached().map(|label| label.cost)
    }

    /// The values of the states that it has marked as visited.
    pub(super) fn visited_states(&self) -> Vec<Vec<Data>> {
        self.reached().map(|label| self.graph.values(label.state)).collect()
    }

    fn reached(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| !label.is_replaced)
    }

    /// The labels from a start to the first goal.
    fn path(&self) -> Vec<&Label> {
        let last = self.goals.first().map(|&goal| &self.labels[goal]);
        let back = std::iter::successors(last, |label| Some(&self.labels[label.parent?.0]));
        let mut path: Vec<&Label> = back.collect();
        if *self.flaw != Flaw::PrintsBackwards {
            path.reverse();
        }
        path
    }

    fn parents(&self, label: usize) -> impl Iterator<Item = usize> {
        let Label { parent, ties, .. } = &self.labels[label];
        parent.iter().map(|parent| parent.0).chain(ties.iter().copied())
    }

    /// Counts the cheapest plans. The count is right unless moves that cost 0 lead to ties.
    fn ways(&self, modulus: u64) -> i64 {
        let mut order: Vec<usize> = (0..self.labels.len()).collect();
        order.sort_by_key(|&label| self.labels[label].cost);
        let mut ways = vec![0; self.labels.len()];
        for label in order {
            let own = u128::from(self.labels[label].parent.is_none());
            let total = own + self.parents(label).map(|parent| ways[parent]).sum::<u128>();
            ways[label] = total % u128::from(modulus);
        }
        (self.goals.iter().map(|&goal| ways[goal]).sum::<u128>() % u128::from(modulus)) as i64
    }

    /// A cost as the search reports it.
    fn reported(&self, cost: Option<u64>) -> i64 {
        match cost {
            Some(cost) => (cost as i64).saturating_add((*self.flaw == Flaw::CountsFromOne).into()),
            None if *self.flaw == Flaw::ZeroIfUnreached => 0,
            None => -1,
        }
    }
}

impl Results for Search<'_> {
    fn number(&self, question: Question) -> Result<Option<i64>, Error> {
        Ok(Some(match question {
            Question::Case => self.case as i64,
            Question::Found => self.cost().is_some().into(),
            Question::Cost => self.reported(self.cost()),
            Question::Ways => self.ways(i64::MAX as u64),
            Question::Reached => self.reached().count() as i64,
            _ => self.reported(self.reached().map(|label| label.cost).max()),
        }))
    }

    fn ways_modulo(&self, modulus: u64) -> Result<Option<i64>, Error> {
        Ok(Some(self.ways(modulus)))
    }

    fn each_move(&self, visit: &mut dyn FnMut(&str)) -> Result<(), Error> {
        for (parent, number) in self.path().iter().filter_map(|label| label.parent) {
            let before = self.graph.words(self.labels[parent].state);
            visit(&self.graph.rules.0.move_name(number, before));
        }
        Ok(())
    }

    fn each_state(
        &self,
        among: Among,
        visit: &mut dyn FnMut(u64, Vec<Data>) -> Ran<()>,
    ) -> Ran<()> {
        let mut labels = Vec::new();
        match among {
            Among::Plan => labels = self.path(),
            Among::Reached => {
                labels.extend(self.reached());
                labels.sort_by_key(|label| label.cost);
            }
            Among::BestPlans => {
                let (mut stack, mut seen) = (self.goals.clone(), vec![false; self.labels.len()]);
                while let Some(label) = stack.pop() {
                    if !std::mem::replace(&mut seen[label], true) {
                        labels.push(&self.labels[label]);
                        stack.extend(self.parents(label));
                    }
                }
            }
        }
        labels.iter().try_for_each(|label| visit(label.cost, self.graph.values(label.state)))
    }

    fn distance(&self, variable: usize, value: &Data) -> Result<Option<i64>, Error> {
        let mut tables = self.least.borrow_mut();
        let least = tables.entry(variable).or_insert_with(|| {
            let mut least = HashMap::default();
            for &Label { state, cost, .. } in self.reached() {
                let known =
                    least.entry(self.graph.values(state).swap_remove(variable)).or_insert(cost);
                *known = cost.min(*known);
            }
            least
        });
        Ok(Some(self.reported(least.get(value).copied())))
    }
}

/// The bits of a state that the visited set keeps.
fn kept_bits(Instance { layout, program, .. }: &Instance, flaw: &Flaw) -> Vec<u64> {
    let mut bits = vec![u64::MAX; layout.words];
    if let Flaw::Forgets { variable, element } = *flaw {
        let mut slots = &layout.slots[layout.spans[variable].clone()];
        if let Some(element) = element {
            let len = slots.len() / program.variables[variable].shape[0];
            slots = &slots[element * len..][..len];
        }
        for slot in slots {
            bits[slot.word] &= !slot.mask();
        }
    }
    bits
}

/// Lists the use of each move by its number. Variant 0 has the order of the file, 1 has its moves
/// reversed, and 2 also their choices. The others are shuffled, in the same way for every case.
fn move_uses(instance: &Instance, flaw: &Flaw, variant: usize) -> Vec<MoveUse> {
    let schemas = &instance.program.moves;
    let listed = usize::from(schemas.len() == 1);
    let ranks = |len: usize, seed: usize, is_reversed: bool| {
        let mut ranks: Vec<usize> = (0..len).collect();
        if variant >= LISTED_ORDERS_FROM && len <= MAX_LISTED_MOVES && seed == listed {
            // The digits of the variant, in the factorial number system, choose a permutation.
            let mut digits = variant;
            for last in 1..len {
                ranks.swap(last, digits % (last + 1));
                digits /= last + 1;
            }
        } else if variant > 2 {
            Rng::with_seed((variant as u64) << 32 | seed as u64).shuffle(&mut ranks);
        } else if is_reversed {
            ranks.reverse();
        }
        ranks
    };
    let schema_ranks = ranks(schemas.len(), 0, variant > 0);
    let mut uses = Vec::new();
    for (index, moves) in schemas.iter().enumerate() {
        let has_strides = *flaw == Flaw::StopsAtVisited { schema: index };
        let choice_ranks = ranks(moves.choices.len(), 1 + index, variant == 2);
        for run in moves.runs(0..moves.choices.len(), moves.schema.ranges.len().saturating_sub(1)) {
            for choice in run.clone() {
                let is_omitted = matches!(flaw, Flaw::OmitsMove { schema, arguments }
                    if *schema == index
                        && arguments.as_ref().is_none_or(|it| it[..] == *moves.choices[choice]));
                // A stride is always tried from its shortest length up.
                let rank = (
                    schema_ranks[index],
                    choice_ranks[if has_strides { run.start } else { choice }],
                );
                let used = MoveUse { rank, is_omitted, stride: has_strides.then_some(run.start) };
                uses.extend(std::iter::repeat_n(used, moves.span()));
            }
        }
    }
    uses
}
