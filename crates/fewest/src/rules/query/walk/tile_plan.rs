//! The first shortest plan, from the layers of a BFS on tiles.

use super::shifts::{Group, Word};
use crate::base::{Error, StopReason, reserve, zeroed};
use crate::packed::Task;
use crate::packed::solve::Path;
use crate::rules::compile::walk::{Goals, Walk};

/// The clock is read before each layer of more words than this.
const POLLED_WORDS: usize = 1 << 10;

/// The words of every layer, end to end.
#[derive(Default)]
pub(super) struct Layers {
    words: Vec<ModeWord>,
    ends: Vec<usize>,
}

struct ModeWord {
    tile: u32,
    mode: u32,
    cells: u64,
}

impl Layers {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.ends[..])
    }

    pub(super) fn push<'a>(
        &mut self,
        layer: impl Iterator<Item = (usize, &'a [Word])>,
    ) -> Result<(), StopReason> {
        for (mode, words) in layer {
            reserve(&mut self.words, words.len())?;
            let with_mode =
                |&Word { tile, cells }: &Word| ModeWord { tile, mode: mode as u32, cells };
            self.words.extend(words.iter().map(with_mode));
        }
        self.ends.push(self.words.len());
        Ok(())
    }

    fn range(&self, depth: usize) -> std::ops::Range<usize> {
        depth.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[depth]
    }

    /// The last layer must hold a goal. A pass backwards marks the states that lie on a shortest
    /// plan, and a pass forwards takes the first step that stays on one.
    pub(super) fn plan(
        mut self,
        walk: &Walk,
        groups: &[Vec<Group>],
        goals: &Goals,
        task: Task,
    ) -> Result<Path, Error> {
        let index = |tile: u32, mode: u32| tile as usize * groups.len() + mode as usize;
        let mut marks = zeroed::<u64>(walk.tiling.tiles * groups.len())?;
        let last = self.ends.len() - 1;
        for depth in (0..=last).rev() {
            let range = self.range(depth);
            if range.len() > POLLED_WORDS {
                task.budget.poll(0)?;
            }
            let layer = &mut self.words[range];
            for word in layer.iter_mut() {
                if depth == last {
                    let mask = goals.of_mode[word.mode as usize];
                    word.cells &= goals.masks.get(mask)[word.tile as usize];
                    continue;
                }
                let mut leads_on = 0;
                for group in &groups[word.mode as usize] {
                    let tile = word.tile.wrapping_add_signed(group.tile_offset);
                    let entered = group.targets.iter().fold(0, |all, target| {
                        let mask = walk.masks.get(target.mask)[tile as usize];
                        all | marks[index(tile, target.mode as u32)] & mask
                    });
                    for shift in &group.shifts {
                        leads_on |= entered.rotate_right(shift.rotation) & shift.kept;
                    }
                }
                word.cells &= leads_on;
            }
            layer.iter().for_each(|word| marks[index(word.tile, word.mode)] |= word.cells);
        }

        let is_marked = |marks: &[u64], cell, mode| {
            let (tile, bit) = walk.tiling.locate(cell);
            marks[tile * groups.len() + mode] & bit != 0
        };
        let mut starts = task.starts.iter().filter_map(|&start| walk.split(start));
        let start = starts.find(|&(cell, mode)| is_marked(&marks, cell, mode));
        let (mut cell, mut mode) = start.expect("the goal was reached from a start");
        let mut path = Path::at(&[walk.state(cell, mode)]);
        for depth in 0..last {
            // Only the later layers may be entered.
            for word in &self.words[self.range(depth)] {
                marks[index(word.tile, word.mode)] &= !word.cells;
            }
            let next = walk.modes[mode].steps.iter().find_map(|step| {
                let to = walk.neighbour(cell, step)?;
                (walk.enters(step, to) && is_marked(&marks, to, step.mode)).then_some((step, to))
            });
            let (step, to) = next.expect("a marked state has a step to another");
            (cell, mode) = (to, step.mode);
            path.push(step.number, walk.state(cell, mode), 1);
        }
        Ok(path)
    }
}
