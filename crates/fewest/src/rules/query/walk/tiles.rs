//! A bit-parallel search, with a word for each tile of 8 × 8 cells in each mode. A step is a shift
//! and a mask, for 64 states at once. With unit costs it is a BFS, and otherwise Dial's algorithm.
//! Its plain twins are the searches of `packed/`.

use super::dominance::dominated;
use super::frontier::{Frontier, SEEN};
use super::shifts::Word;
use super::survey::Survey;
use super::tile_plan::Layers;
use crate::base::{Error, Outcome, StopReason, filled};
use crate::packed::Task;
use crate::packed::solve::Path;
use crate::rules::compile::layout::Layout;
use crate::rules::compile::walk::{Goals, Masks, Walk};
use crate::rules::instance::Machine;
use crate::rules::language::Numbers;
use crate::rules::query::attempt::Failure::{self, Declined};
use crate::rules::query::attempt::{Attempt, MAY_FAIL, NO_MEMORY};

/// The limits and the frontier's width are checked after this much effort.
const EFFORT_PER_POLL: usize = 1 << 19;
/// The search is left to a compiled loop if it has taken more effort than this for each state.
const MAX_EFFORT_PER_STATE: usize = 20;
/// A space of at most this many states is finished anyway, since compiling would take longer.
const SMALL_SPACE: usize = 1 << 16;

struct Search<'a> {
    walk: &'a Walk,
    task: Task<'a>,
    frontier: Frontier<'a>,
    /// The frontier's effort and states at the last poll.
    polled: (usize, usize),
}

impl<'a> Search<'a> {
    fn new(walk: &'a Walk, task: Task<'a>, dominated: Vec<Vec<usize>>) -> Attempt<Self> {
        // As much again is left for the lists.
        task.budget.check_bytes(2 * Frontier::bytes(walk)).or(Err(NO_MEMORY))?;
        let frontier = Frontier::new(walk, task.starts, dominated).or(Err(NO_MEMORY))?;
        Ok(Self { walk, task, frontier, polled: (0, 0) })
    }

    /// Goes on to the next layer that has cells. Returns false if there is none.
    fn advance(&mut self) -> Attempt<bool> {
        let Frontier { effort, states, .. } = self.frontier;
        self.task.budget.check_states(states)?;
        if effort - self.polled.0 >= EFFORT_PER_POLL {
            self.task.budget.poll((states - self.polled.1) as u64)?;
            self.polled = (effort, states);
            let [rows, cols] = self.walk.tiling.size;
            let space = rows * cols * self.walk.modes.len();
            // Once much of the space is done, it is too late to start again.
            let is_early = space > SMALL_SPACE && states < space / 4;
            if is_early && effort > MAX_EFFORT_PER_STATE * states {
                return Err(Declined("the frontier is thin"));
            }
        }
        let goes_on = self.frontier.advance().or(Err(NO_MEMORY))?;
        if self.frontier.cost > self.task.max_cost {
            return Err(StopReason::MaxCost.into());
        }
        Ok(goes_on)
    }

    fn has_seen(&self, mode: usize, mask: usize) -> bool {
        let mut pairs = self.walk.masks.get(mask).iter().zip(self.frontier.marks_of(mode));
        mask != Masks::EMPTY && pairs.any(|(&cells, marks)| cells != 0 && cells & marks[SEEN] != 0)
    }

    /// Reports the last states, and declines if a move fails in a state that was reached.
    fn finish(&self) -> Attempt<()> {
        let _ = self.task.budget.poll((self.frontier.states - self.polled.1) as u64);
        let mut modes = self.walk.modes.iter().enumerate();
        match modes.any(|(number, mode)| self.has_seen(number, mode.faults)) {
            true => Err(MAY_FAIL),
            false => Ok(()),
        }
    }

    fn note_cuts(&self, machine: &Machine) {
        for (number, mode) in self.walk.modes.iter().enumerate() {
            for &(variable, mask) in &mode.cuts {
                if !machine.is_cut(variable) && self.has_seen(number, mask) {
                    machine.note_cut(variable);
                }
            }
        }
    }
}

/// Finds the best plan, for which all steps must cost 1, or only its cost unless `needs_plan`. It
/// tells `machine` of the ranges that cut moves off.
pub(super) fn solve(
    walk: &Walk,
    goals: &Goals,
    task: Task,
    needs_plan: bool,
    machine: Option<&Machine>,
) -> Attempt<Outcome<Path>> {
    let may_skip_states = !needs_plan && machine.is_none();
    let mut search =
        Search::new(walk, task, if may_skip_states { dominated(walk, goals) } else { Vec::new() })?;
    let mut layers = Layers::default();
    let has_goal = |(mode, words): (usize, &[Word])| {
        let mask = goals.masks.get(goals.of_mode[mode]);
        words.iter().any(|word| word.cells & mask[word.tile as usize] != 0)
    };
    let outcome = loop {
        if needs_plan {
            task.budget.check_bytes(Frontier::bytes(walk) + layers.bytes()).or(Err(NO_MEMORY))?;
            layers.push(search.frontier.layer()).or(Err(NO_MEMORY))?;
        }
        if search.frontier.layer().any(has_goal) {
            break Outcome::Found(Path::costing(search.frontier.cost));
        }
        match search.advance() {
            Ok(true) => {}
            Ok(false) => break Outcome::Unreachable,
            Err(Failure::Error(Error::Stopped(reason))) => {
                break Outcome::stopped(reason, search.frontier.cost);
            }
            Err(failure) => return Err(failure),
        }
    };
    search.finish()?;
    machine.inspect(|machine| search.note_cuts(machine));
    if !needs_plan || !matches!(outcome, Outcome::Found(_)) {
        return Ok(outcome);
    }
    let groups = std::mem::take(&mut search.frontier.groups);
    drop(search);
    Ok(Outcome::Found(layers.plan(walk, &groups, goals, task)?))
}

/// Searches to the end, and keeps the least cost of each value of some slots of a layout.
pub(super) fn survey(
    walk: &Walk,
    task: Task,
    asked: Option<(&Layout, &[usize])>,
) -> Attempt<Survey> {
    let mut search = Search::new(walk, task, Vec::new())?;
    let mut table =
        asked.map(|(layout, slots)| Table::new(walk, layout, slots, task)).transpose()?;
    loop {
        if let Some(table) = &mut table {
            let cost = search.frontier.cost.try_into().or(Err(Declined("a cost is too large")))?;
            search.frontier.layer().for_each(|(mode, words)| table.record(walk, mode, words, cost));
        }
        if !search.advance()? {
            break;
        }
    }
    search.finish()?;
    let extent = (search.frontier.states as u64, search.frontier.cost);
    Ok(Survey { extent, least_costs: table.map(|table| Numbers::I32(table.costs)) })
}

/// The least cost of each value of some slots, or -1.
struct Table {
    costs: Vec<i32>,
    /// How far the index moves for a row and for a column.
    strides: [usize; 2],
    /// The index of the first cell in each mode.
    firsts: Vec<usize>,
}

impl Table {
    fn new(walk: &Walk, layout: &Layout, slots: &[usize], task: Task) -> Attempt<Self> {
        let len = slots.iter().map(|&slot| layout.slots[slot].values()).product();
        task.budget.check_bytes(4 * len).or(Err(NO_MEMORY))?;
        let index = |state| layout.index_among(slots, state);
        Ok(Self {
            costs: filled(len, -1).or(Err(NO_MEMORY))?,
            strides: walk.axes.map(|(_, slot)| index(1 << slot.shift)),
            firsts: walk.modes.iter().map(|mode| index(mode.word)).collect(),
        })
    }

    fn record(&mut self, walk: &Walk, mode: usize, words: &[Word], cost: i32) {
        let first = self.firsts[mode];
        for word in words {
            for [row, col] in walk.tiling.cells(word.tile as usize, word.cells) {
                let least = &mut self.costs[first + row * self.strides[0] + col * self.strides[1]];
                *least = (*least as u32).min(cost as u32) as i32;
            }
        }
    }
}
