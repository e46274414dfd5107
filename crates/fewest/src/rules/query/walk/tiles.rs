//! A bit-parallel search, with a word for each tile of 8 × 8 cells in each mode. A step is a shift
//! and a mask, for 64 states at once. With unit costs it is a BFS, and otherwise Dial's algorithm.
//! Its plain twins are the searches of `packed/`.

use super::shifts::{Group, Word, groups};
use super::survey::Survey;
use super::tile_plan::Layers;
use crate::base::{Outcome, StopReason, filled, reserve, zeroed};
use crate::packed::Task;
use crate::packed::solve::Path;
use crate::rules::compile::layout::Layout;
use crate::rules::compile::walk::{Goals, MAX_COST, Masks, Walk};
use crate::rules::instance::Machine;
use crate::rules::language::Numbers;
use crate::rules::query::attempt::Failure::{self, Declined};
use crate::rules::query::attempt::{Attempt, MAY_FAIL, NO_MEMORY};

/// The limits and the frontier's width are checked after this many words.
const WORDS_PER_POLL: usize = 1 << 14;
/// With fewer states than this in the average word, a compiled loop is quicker.
const MIN_STATES_PER_WORD: usize = 2;
/// A space of at most this many states is finished anyway, since compiling would take longer.
const SMALL_SPACE: usize = 1 << 18;

/// The cells of a tile in one mode that are settled, and those that the next layer has so far.
type Marks = [u64; 2];
const SEEN: usize = 0;
const NEXT: usize = 1;

struct Search<'a> {
    walk: &'a Walk,
    task: Task<'a>,
    groups: Vec<Vec<Group>>,
    /// They are ordered by tile, and then by mode.
    marks: Vec<Marks>,
    /// The words that were last settled, and their cost.
    layer: Vec<Word>,
    cost: u64,
    /// The first `touched` of these name the marks that have cells for the next layer.
    next: Vec<Word>,
    touched: usize,
    /// What the next layer costs more than this one: 1 if all steps cost that, and else 0.
    layer_cost: u32,
    /// The words that cost more than the next layer, in a ring by their cost.
    waiting: Vec<Vec<Word>>,
    /// The words and the states that have been settled, and how many of each had been at the last poll.
    counts: [usize; 2],
    polled: [usize; 2],
}

impl<'a> Search<'a> {
    fn new(walk: &'a Walk, task: Task<'a>) -> Attempt<Self> {
        let len = walk.tiling.tiles * walk.modes.len();
        task.budget.check_bytes(walk.bytes() + 2 * size_of::<Marks>() * len).or(Err(NO_MEMORY))?;
        let is_unit = walk.modes.iter().flat_map(|mode| &mode.steps).all(|step| step.cost == 1);
        let mut search = Self {
            walk,
            task,
            groups: groups(walk),
            marks: zeroed(len).or(Err(NO_MEMORY))?,
            layer: Vec::new(),
            cost: 0,
            next: Vec::new(),
            touched: 0,
            layer_cost: is_unit.into(),
            waiting: vec![Vec::new(); MAX_COST + 1],
            counts: [0; 2],
            polled: [0; 2],
        };
        for (cell, mode) in task.starts.iter().filter_map(|&start| walk.split(start)) {
            let (tile, cells) = walk.tiling.locate(cell);
            search.add(Word { tile: tile as u32, mode: mode as u32, cells });
        }
        search.settle();
        Ok(search)
    }

    fn add(&mut self, word: Word) {
        if self.next.len() == self.touched {
            self.next.push(word);
        }
        let index = word.tile as usize * self.groups.len() + word.mode as usize;
        self.touched += offer(&mut self.marks[index], word, &mut self.next[self.touched]);
    }

    /// Makes the next layer the current one, without the words that have missed their deadline.
    fn settle(&mut self) {
        self.layer.clear();
        for &Word { tile, mode, .. } in &self.next[..std::mem::take(&mut self.touched)] {
            let marks = &mut self.marks[tile as usize * self.groups.len() + mode as usize];
            let cells = std::mem::take(&mut marks[NEXT]);
            if self.cost as i64 <= self.walk.modes[mode as usize].deadline {
                marks[SEEN] |= cells;
                self.counts[1] += cells.count_ones() as usize;
                self.layer.push(Word { tile, mode, cells });
            }
        }
        self.counts[0] += self.layer.len();
    }

    /// Makes every step from the current layer.
    fn expand(&mut self) -> Result<(), StopReason> {
        let (modes, masks) = (self.groups.len(), &self.walk.masks.words[..]);
        let (marks, mut touched) = (&mut self.marks[..], 0);
        for word in &self.layer {
            for group in &self.groups[word.mode as usize] {
                let shifted =
                    group.shifts.iter().map(|it| (word.cells & it.kept).rotate_left(it.rotation));
                let moved = shifted.fold(0, |all, cells| all | cells);
                if moved == 0 {
                    continue;
                }
                if self.next.len() < touched + group.targets.len() {
                    let more = touched + group.targets.len();
                    reserve(&mut self.next, more)?;
                    self.next.resize(self.next.len() + more, Word::default());
                }
                let tile = word.tile.wrapping_add_signed(group.tile_offset);
                for target in &group.targets {
                    let cells = moved & masks[(target.mask + tile) as usize];
                    let word = Word { tile, mode: target.mode, cells };
                    let marks = &mut marks[tile as usize * modes + target.mode as usize];
                    if target.cost == self.layer_cost {
                        touched += offer(marks, word, &mut self.next[touched]);
                    } else if cells & !marks[SEEN] != 0 {
                        let cost = self.cost as usize + target.cost as usize;
                        self.waiting[cost % (MAX_COST + 1)].push(word);
                    }
                }
            }
        }
        self.touched = touched;
        Ok(())
    }

    /// Goes on to the next layer that has cells. Returns false if there is none.
    fn advance(&mut self) -> Attempt<bool> {
        self.task.budget.check_states(self.counts[1])?;
        if self.counts[0] - self.polled[0] >= WORDS_PER_POLL {
            self.poll()?;
        }
        self.expand().or(Err(NO_MEMORY))?;
        let last_cost = self.cost;
        self.cost += u64::from(self.layer_cost);
        self.settle();
        while self.layer.is_empty() {
            if self.cost >= last_cost + MAX_COST as u64 || self.layer_cost == 1 {
                self.cost = last_cost;
                return Ok(false);
            }
            self.cost += 1;
            let slot = self.cost as usize % (MAX_COST + 1);
            let mut words = std::mem::take(&mut self.waiting[slot]);
            words.drain(..).for_each(|word| self.add(word));
            self.waiting[slot] = words;
            self.settle();
        }
        if self.cost > self.task.max_cost {
            return Err(StopReason::MaxCost.into());
        }
        Ok(true)
    }

    /// Tells the watch of the states so far, and declines if the frontier has been thin.
    fn poll(&mut self) -> Attempt<()> {
        let [words, states] = self.counts;
        self.task.budget.poll((states - self.polled[1]) as u64)?;
        self.polled = self.counts;
        let [rows, cols] = self.walk.tiling.size;
        let space = rows * cols * self.groups.len();
        // Once much of the space is done, it is too late to start again.
        let is_early = space > SMALL_SPACE && states < space / 8;
        if is_early && words >= WORDS_PER_POLL && states < MIN_STATES_PER_WORD * words {
            return Err(Declined("the frontier is thin"));
        }
        Ok(())
    }

    fn has_seen(&self, mode: usize, mask: usize) -> bool {
        let marks = self.marks[mode..].iter().step_by(self.groups.len());
        let mut pairs = self.walk.masks.get(mask).iter().zip(marks);
        mask != Masks::EMPTY && pairs.any(|(&cells, marks)| cells != 0 && cells & marks[SEEN] != 0)
    }

    /// Reports the last states, and declines if a move fails in a state that was reached.
    fn finish(&self) -> Attempt<()> {
        let _ = self.task.budget.poll((self.counts[1] - self.polled[1]) as u64);
        let mut modes = self.walk.modes.iter().enumerate();
        match modes.any(|(number, mode)| self.has_seen(number, mode.faults)) {
            true => Err(MAY_FAIL),
            false => Ok(()),
        }
    }
}

/// Adds the new cells of `word` to the next layer, with no branch. Returns 1 if they are its first
/// there, and then `entry` names it.
#[inline(always)]
fn offer(marks: &mut Marks, word: Word, entry: &mut Word) -> usize {
    let new = word.cells & !marks[SEEN];
    let is_first = (marks[NEXT] == 0) & (new != 0);
    marks[NEXT] |= new;
    (entry.tile, entry.mode) = (word.tile, word.mode);
    is_first.into()
}

/// Finds the best plan, for which all steps must cost 1, or only its cost unless `needs_plan`. It
/// tells `machine` of the ranges that cut moves off.
pub(super) fn solve(
    walk: &Walk,
    goals: &Goals,
    task: Task,
    needs_plan: bool,
    machine: &Machine,
) -> Attempt<Outcome<Path>> {
    let mut search = Search::new(walk, task)?;
    let mut layers = Layers::default();
    let is_goal = |word: &Word| {
        let mask = goals.of_mode[word.mode as usize];
        word.cells & goals.masks.words[mask * walk.tiling.tiles + word.tile as usize] != 0
    };
    let outcome = loop {
        if needs_plan {
            let other_bytes = walk.bytes() + size_of_val(&search.marks[..]);
            layers.push(&search.layer, other_bytes, task.budget).or(Err(NO_MEMORY))?;
        }
        if search.layer.iter().any(is_goal) {
            break Outcome::Found(Path::costing(search.cost));
        }
        match search.advance() {
            Ok(true) => {}
            Ok(false) => break Outcome::Unreachable,
            Err(Failure::Error(crate::Error::Stopped(reason))) => {
                break Outcome::stopped(reason, search.cost);
            }
            Err(failure) => return Err(failure),
        }
    };
    search.finish()?;
    for (number, mode) in walk.modes.iter().enumerate() {
        for &(variable, mask) in &mode.cuts {
            if !machine.is_cut(variable) && search.has_seen(number, mask) {
                machine.note_cut(variable);
            }
        }
    }
    if !needs_plan || !matches!(outcome, Outcome::Found(_)) {
        return Ok(outcome);
    }
    drop(search.marks);
    Ok(Outcome::Found(layers.plan(walk, &search.groups, goals, task)?))
}

/// Searches to the end, and keeps the least cost of each value of some slots of a layout.
pub(super) fn survey(
    walk: &Walk,
    task: Task,
    asked: Option<(&Layout, &[usize])>,
) -> Attempt<Survey> {
    let mut search = Search::new(walk, task)?;
    let mut table =
        asked.map(|(layout, slots)| Table::new(walk, layout, slots, task)).transpose()?;
    loop {
        if let Some(table) = &mut table {
            let cost = search.cost.try_into().or(Err(Declined("a cost is too large")))?;
            table.record(walk, &search.layer, cost);
        }
        if !search.advance()? {
            break;
        }
    }
    search.finish()?;
    let least_costs = table.map(|table| Numbers::I32(table.costs));
    Ok(Survey { extent: (search.counts[1] as u64, search.cost), least_costs })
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

    fn record(&mut self, walk: &Walk, layer: &[Word], cost: i32) {
        for word in layer {
            let first = self.firsts[word.mode as usize];
            for [row, col] in walk.tiling.cells(word.tile as usize, word.cells) {
                let least = &mut self.costs[first + row * self.strides[0] + col * self.strides[1]];
                *least = (*least as u32).min(cost as u32) as i32;
            }
        }
    }
}
