//! The frontier of a search on tiles, and the loops that move it.
//!
//! Each mode has lists of its own. A loop then makes one step from every word of a list, with no
//! branch that depends on the map.

use super::shifts::{Group, Word, groups};
use crate::base::{StopReason, reserve, zeroed};
use crate::rules::compile::walk::{MAX_COST, Walk};
use crate::simd::Simd;

/// The cells of a tile in one mode that are settled, and those that the next layer has so far.
pub(super) type Marks = [u64; 2];
pub(super) const SEEN: usize = 0;
const NEXT: usize = 1;

/// The lists of one mode. They only grow, and each has a length of its own.
#[derive(Clone, Default)]
struct Lists {
    layer: Vec<Word>,
    layer_len: usize,
    /// The tiles that have cells for the next layer.
    touched: Vec<u32>,
    touched_len: usize,
}

pub(super) struct Frontier<'a> {
    walk: &'a Walk,
    pub(super) groups: Vec<Vec<Group>>,
    /// For each mode, the modes whose cells are dropped once it has them.
    dominated: Vec<Vec<usize>>,
    /// They are ordered by mode, and then by tile.
    marks: Vec<Marks>,
    lists: Vec<Lists>,
    /// The modes that have words in the current layer, and those that may have some in the next.
    current: Vec<usize>,
    next: Vec<usize>,
    moved: Vec<Word>,
    /// The cost of the current layer.
    pub(super) cost: u64,
    /// What the next layer costs more than this one: 1 if all steps cost that, and else 0.
    layer_cost: usize,
    /// The words that cost more than the next layer with their modes, in a ring by their cost.
    waiting: Vec<Vec<(usize, Word)>>,
    /// How many states have been settled or dominated, and about how many nanoseconds that took.
    pub(super) states: usize,
    pub(super) effort: usize,
}

/// About how many nanoseconds a word takes, its copy in a dominated mode, and a list apart from its words.
const WORD_EFFORT: usize = 20;
const DOMINATED_WORD_EFFORT: usize = 1;
const LIST_EFFORT: usize = 80;

/// Makes `list` at least `len` long.
#[inline]
fn lengthen<T: Clone + Default>(list: &mut Vec<T>, len: usize) -> Result<(), StopReason> {
    if list.len() < len {
        reserve(list, len)?;
        list.resize(list.len() + len, T::default());
    }
    Ok(())
}

impl<'a> Frontier<'a> {
    pub(super) fn bytes(walk: &Walk) -> usize {
        walk.bytes() + size_of::<Marks>() * walk.tiling.tiles * walk.modes.len()
    }

    pub(super) fn new(
        walk: &'a Walk,
        starts: &[u64],
        dominated: Vec<Vec<usize>>,
    ) -> Result<Self, StopReason> {
        let is_unit = walk.modes.iter().flat_map(|mode| &mode.steps).all(|step| step.cost == 1);
        let mut frontier = Self {
            walk,
            groups: groups(walk),
            dominated,
            marks: zeroed(walk.tiling.tiles * walk.modes.len())?,
            lists: vec![Lists::default(); walk.modes.len()],
            current: Vec::new(),
            next: Vec::new(),
            moved: Vec::new(),
            cost: 0,
            layer_cost: is_unit.into(),
            waiting: vec![Vec::new(); MAX_COST + 1],
            states: 0,
            effort: 0,
        };
        // Starts mostly come in the order of their cells, so those of one tile are added together.
        let mut run = (0, Word::default());
        for (cell, mode) in starts.iter().filter_map(|&start| walk.split(start)) {
            let (tile, cells) = walk.tiling.locate(cell);
            if (mode, tile as u32) != (run.0, run.1.tile) {
                frontier.add(run.0, run.1)?;
                run = (mode, Word { tile: tile as u32, cells: 0 });
            }
            run.1.cells |= cells;
        }
        frontier.add(run.0, run.1)?;
        frontier.settle()?;
        Ok(frontier)
    }

    /// The modes of the current layer, each with its words.
    pub(super) fn layer(&self) -> impl Iterator<Item = (usize, &[Word])> {
        self.current
            .iter()
            .map(|&mode| (mode, &self.lists[mode].layer[..self.lists[mode].layer_len]))
    }

    pub(super) fn marks_of(&self, mode: usize) -> &[Marks] {
        &self.marks[mode * self.walk.tiling.tiles..][..self.walk.tiling.tiles]
    }

    fn add(&mut self, mode: usize, word: Word) -> Result<(), StopReason> {
        let marks = &mut self.marks[mode * self.walk.tiling.tiles..];
        self.lists[mode].offer(marks, std::iter::once(word), || self.next.push(mode))
    }

    /// Makes the next layer the current one, without the words that have missed their deadline.
    #[inline(always)]
    fn settle(&mut self) -> Result<(), StopReason> {
        let tiles = self.walk.tiling.tiles;
        self.current.clear();
        if !self.dominated.is_empty() {
            self.next.sort_unstable_by_key(|&mode| std::cmp::Reverse(self.dominated[mode].len()));
        }
        for mode in self.next.drain(..) {
            let Lists { layer, layer_len, touched, touched_len } = &mut self.lists[mode];
            let touched = &touched[..std::mem::take(touched_len)];
            lengthen(layer, touched.len())?;
            let marks = &mut self.marks[mode * tiles..][..tiles];
            let timely =
                if self.cost as i64 <= self.walk.modes[mode].deadline { u64::MAX } else { 0 };
            let (mut len, mut states) = (0, 0);
            for &tile in touched {
                let marks = &mut marks[tile as usize];
                let cells = marks[NEXT] & !marks[SEEN] & timely;
                *marks = [marks[SEEN] | cells, 0];
                layer[len] = Word { tile, cells };
                len += usize::from(cells != 0);
                states += cells.count_ones() as usize;
            }
            for &other in self.dominated.get(mode).into_iter().flatten() {
                let marks = &mut self.marks[other * tiles..][..tiles];
                for &Word { tile, cells } in &layer[..len] {
                    let seen = &mut marks[tile as usize][SEEN];
                    states += (cells & !*seen).count_ones() as usize;
                    *seen |= cells;
                }
                self.effort += DOMINATED_WORD_EFFORT * len;
            }
            *layer_len = len;
            self.current.extend((len > 0).then_some(mode));
            self.states += states;
            self.effort += LIST_EFFORT + WORD_EFFORT * len;
        }
        Ok(())
    }

    /// Makes every step from the words of one mode.
    #[inline(always)]
    fn expand(&mut self, mode: usize) -> Result<(), StopReason> {
        let tiles = self.walk.tiling.tiles;
        let all = std::mem::take(&mut self.lists[mode].layer);
        let layer = &all[..self.lists[mode].layer_len];
        lengthen(&mut self.moved, layer.len())?;
        for group in &self.groups[mode] {
            let len = group.shift(layer, &mut self.moved);
            for target in group.targets.iter().filter(|_| len > 0) {
                let mask = self.walk.masks.get(target.mask);
                let marks = &mut self.marks[target.mode * tiles..][..tiles];
                let masked =
                    |it: &Word| Word { tile: it.tile, cells: it.cells & mask[it.tile as usize] };
                let entered = self.moved[..len].iter().map(masked);
                if target.cost == self.layer_cost {
                    self.lists[target.mode]
                        .offer(marks, entered, || self.next.push(target.mode))?;
                } else {
                    let waiting =
                        &mut self.waiting[(self.cost as usize + target.cost) % (MAX_COST + 1)];
                    let new = entered.filter(|it| it.cells & !marks[it.tile as usize][SEEN] != 0);
                    reserve(waiting, len)?;
                    waiting.extend(new.map(|word| (target.mode, word)));
                }
            }
        }
        self.lists[mode].layer = all;
        Ok(())
    }

    /// Goes on to the next layer that has cells. Returns false if there is none.
    pub(super) fn advance(&mut self) -> Result<bool, StopReason> {
        // Newer processors count and rotate bits in one instruction.
        Simd::active().widest(
            #[inline(always)]
            || self.next_layer(),
        )
    }

    #[inline(always)]
    fn next_layer(&mut self) -> Result<bool, StopReason> {
        for index in 0..self.current.len() {
            self.expand(self.current[index])?;
        }
        let last_cost = self.cost;
        self.cost += self.layer_cost as u64;
        loop {
            self.settle()?;
            if !self.current.is_empty() {
                return Ok(true);
            }
            if self.cost >= last_cost + MAX_COST as u64 || self.layer_cost == 1 {
                self.cost = last_cost;
                return Ok(false);
            }
            self.cost += 1;
            let slot = self.cost as usize % (MAX_COST + 1);
            let mut words = std::mem::take(&mut self.waiting[slot]);
            words.drain(..).try_for_each(|(mode, word)| self.add(mode, word))?;
            self.waiting[slot] = words;
        }
    }
}

impl Lists {
    /// Adds the new cells of `words` to the next layer. `on_first` is called if it had none before.
    #[inline(always)]
    fn offer(
        &mut self,
        marks: &mut [Marks],
        words: impl ExactSizeIterator<Item = Word>,
        on_first: impl FnOnce(),
    ) -> Result<(), StopReason> {
        lengthen(&mut self.touched, self.touched_len + words.len())?;
        let (touched, mut len) = (&mut self.touched[..], self.touched_len);
        for Word { tile, cells } in words {
            let marks = &mut marks[tile as usize];
            let new = cells & !marks[SEEN];
            touched[len] = tile;
            len += usize::from((marks[NEXT] == 0) & (new != 0));
            marks[NEXT] |= new;
        }
        if std::mem::replace(&mut self.touched_len, len) == 0 && len > 0 {
            on_first();
        }
        Ok(())
    }
}
