//! Finding the cell among the numbers of a state, and the steps of every mode.

use indexmap::{IndexMap, IndexSet};

use super::affine::{Affine, Rectangle};
use super::execute::{Ending, Executor, Fact, Region};
use super::indexed::IndexedCode;
use super::masks::{Condition, Masks, Tiling};
use super::model::{Goals, MAX_COST, Mode, Step, Walk};
use crate::base::{Budget, StopReason};
use crate::rules::compile::layout::{Layout, Slot};
use crate::rules::compile::lower::{Compiler, Tables};
use crate::rules::language::Program;

/// A smaller grid leaves most of its tiles empty.
const MIN_SIDE: usize = 4;
const MIN_CELLS: usize = 256;
/// A grid of more cells than this must have a map, or it is probably reached only sparsely.
const MAX_CELLS_WITHOUT_MAP: usize = 1 << 22;
const MAX_SLOTS: usize = 12;
const MAX_MOVES: usize = 256;
/// The most tiles in all modes together.
const MAX_WORDS: usize = 1 << 25;
/// The cell is looked for among this many of the widest numbers.
const CANDIDATES: usize = 3;

/// The ops that may be run symbolically: some at first, some for each mode, and at most so many in
/// all. Each takes about as long as a search does for [`CELLS_PER_OP`] states.
const FIRST_WORK: usize = 1 << 13;
const CELLS_PER_OP: usize = 4;
const MAX_WORK: usize = 1 << 22;
/// Making the masks may take this many passes over the grid's bits for each mode, or one
/// for every few ops of the moves. A fact whose index
/// does not run along a row counts as many.
const MAX_PASSES: usize = 96;
const OPS_PER_PASS: usize = 4;
const PASSES_PER_SCATTERED_FACT: usize = 32;

type Hasher = foldhash::fast::RandomState;

/// The pairs of slots that could be a row and a column, likeliest first.
fn candidates(layout: &Layout) -> Vec<[usize; 2]> {
    let values = |index: usize| layout.slots[index].values();
    let mut widest: Vec<usize> = (0..layout.slots.len()).rev().collect();
    widest.sort_by_key(|&index| std::cmp::Reverse(values(index)));
    widest.retain(|&index| values(index) >= MIN_SIDE);
    widest.truncate(CANDIDATES);
    let pairs = (0..widest.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let pairs = pairs.map(|pair| pair.map(|place| widest[place]));
    let large =
        pairs.filter(|&[one, other]| values(one).saturating_mul(values(other)) >= MIN_CELLS);
    large.map(|[one, other]| [one.min(other), one.max(other)]).collect()
}

/// Whether the declarations leave it open that the rules are a walk.
pub(crate) fn may_walk(program: &Program, layout: &Layout) -> bool {
    layout.words == 1
        && layout.slots.len() <= MAX_SLOTS
        && program.defined.opens.is_none()
        && program.variables.iter().all(|variable| !variable.is_permutation)
        && program.moves.iter().all(|moves| moves.rows.is_empty())
        && program.moves.iter().map(|moves| moves.count()).sum::<usize>() <= MAX_MOVES
        && !candidates(layout).is_empty()
}

/// The rules as a walk from `starts`, if they are one. Its modes have their `cuts` only if those are
/// wanted, since for long strides they take most of the work.
pub(crate) fn recognise(
    program: &Program,
    layout: &Layout,
    starts: &[u64],
    wants_cuts: bool,
    budget: &Budget,
) -> Result<Option<Walk>, StopReason> {
    let compiler =
        Compiler { program, layout: &layout.spread(), budget, tables: &Tables::default() };
    let moves: Option<Vec<IndexedCode>> =
        compiler.each_move(false).map(|(_, code)| code.map(IndexedCode::from)).collect();
    let deadline =
        compiler.formula(program.defined.deadline.as_ref()).ok().flatten().map(IndexedCode::from);
    let goal = compiler.goal().ok().and_then(|(code, _)| code).map(IndexedCode::from);
    budget.poll(0)?;
    let is_lowered = deadline.is_some() == program.defined.deadline.is_some() && !starts.is_empty();
    let Some(moves) = moves.filter(|_| is_lowered) else { return Ok(None) };
    let tables = moves.iter().flat_map(|it| &it.code.tables);
    let largest_map = tables.map(|table| table.numbers.len()).max().unwrap_or(0);
    let max_passes =
        MAX_PASSES.max(moves.iter().map(|it| it.code.ops.len()).sum::<usize>() / OPS_PER_PASS);
    for [first, second] in candidates(layout) {
        let cells = layout.slots[first].values().saturating_mul(layout.slots[second].values());
        if cells > MAX_CELLS_WITHOUT_MAP.max(4 * largest_map) {
            continue;
        }
        for axes in [[first, second], [second, first]] {
            let mut recogniser = Recogniser::new(layout, axes, starts, wants_cuts);
            // A large map has taken long to read, so it may take longer to find that this is no walk.
            recogniser.executor.work_left += largest_map.min(cells) / CELLS_PER_OP;
            let Some(modes) = recogniser.modes(&moves, deadline.as_ref()) else { break };
            // The rows of a map may run along either number.
            if recogniser.conditions.passes() <= max_passes * modes.len()
                && (axes[0] == second || !recogniser.conditions.run_down_columns())
            {
                return recogniser.finish(modes, goal.as_ref(), budget);
            }
        }
    }
    Ok(None)
}

/// The different conditions so far, whose numbers are those of their masks.
struct Conditions(IndexSet<Condition, Hasher>);

impl Conditions {
    fn new() -> Self {
        Self(IndexSet::from_iter([Vec::new()]))
    }

    fn number(&mut self, condition: Condition) -> usize {
        self.0.insert_full(condition).0
    }

    fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.0.iter().flatten().flat_map(|region| &region.facts)
    }

    fn passes(&self) -> usize {
        let passes =
            |it: &Fact| if it.index.slopes[1] == 1 { 1 } else { PASSES_PER_SCATTERED_FACT };
        self.facts().map(passes).sum()
    }

    fn run_down_columns(&self) -> bool {
        self.facts().all(|fact| fact.index.slopes[0] == 1) && self.facts().next().is_some()
    }
}

struct Recogniser<'a> {
    layout: &'a Layout,
    axes: [usize; 2],
    size: [usize; 2],
    grid: Rectangle,
    executor: Executor,
    /// The word of each mode that has been met.
    words: IndexSet<u64, Hasher>,
    conditions: Conditions,
    wants_cuts: bool,
}

impl<'a> Recogniser<'a> {
    fn new(layout: &'a Layout, axes: [usize; 2], starts: &[u64], wants_cuts: bool) -> Self {
        let [row, col] = axes.map(|axis| layout.slots[axis]);
        let size = [row.values(), col.values()];
        let mut words = IndexSet::default();
        for word in starts.iter().map(|start| start & !(row.mask() | col.mask())) {
            if words.last() != Some(&word) {
                words.insert(word);
            }
        }
        Self {
            layout,
            axes,
            size,
            grid: size.map(|len| [0, len as i64 - 1]),
            executor: Executor { tables: Vec::new(), work_left: FIRST_WORK },
            words,
            conditions: Conditions::new(),
            wants_cuts,
        }
    }

    /// The endings of `code` in every cell of the mode that has this `word`.
    fn endings(&mut self, code: &IndexedCode, word: u64) -> Option<Vec<(Region, Ending)>> {
        let number =
            |(index, slot): (usize, &Slot)| match self.axes.iter().position(|&it| it == index) {
                Some(axis) => Affine::along(axis),
                None => (slot.offset_in(word) as i64).into(),
            };
        let numbers: Vec<Affine> = self.layout.slots.iter().enumerate().map(number).collect();
        self.executor.endings(code, &numbers, self.grid)
    }

    fn modes(
        &mut self,
        moves: &[IndexedCode],
        deadline: Option<&IndexedCode>,
    ) -> Option<Vec<Mode>> {
        let work_each = self.size[0] * self.size[1] / CELLS_PER_OP;
        let (mut modes, mut work_to_give) = (Vec::new(), MAX_WORK);
        while let Some(&word) = self.words.get_index(modes.len()) {
            modes.push(self.mode(word, moves, deadline)?);
            let more = work_each.min(work_to_give);
            work_to_give -= more;
            self.executor.work_left += more;
        }
        Some(modes)
    }

    fn mode(
        &mut self,
        word: u64,
        moves: &[IndexedCode],
        deadline: Option<&IndexedCode>,
    ) -> Option<Mode> {
        let mut steps = IndexMap::<_, Condition, Hasher>::default();
        let mut cuts = IndexMap::<usize, Condition, Hasher>::default();
        let mut faults = Vec::new();
        for (number, code) in (0..).zip(moves) {
            for (region, ending) in self.endings(code, word)? {
                match ending {
                    Ending::Bails => faults.push(region),
                    Ending::Cut(_) if !self.wants_cuts => {}
                    Ending::Cut(variable) => cuts.entry(variable).or_default().push(region),
                    Ending::Emits { words, cost } => {
                        let cost = usize::try_from(cost.constant(region.cells)?).ok();
                        let (offset, mode) = self.outcome(&words, region.cells)?;
                        let step = (number, offset, mode, cost.filter(|&it| it <= MAX_COST)?);
                        steps.entry(step).or_default().push(self.entered(region, offset)?);
                    }
                }
            }
        }
        let deadline = match deadline.map(|code| self.endings(code, word)) {
            None => i64::MAX,
            Some(endings) => match &endings?[..] {
                [(_, Ending::Emits { cost, .. })] => cost.constant(self.grid)?,
                _ => return None,
            },
        };
        let conditions = &mut self.conditions;
        let step = |((number, offset, mode, cost), condition)| Step {
            number,
            offset,
            mode,
            cost,
            mask: conditions.number(condition),
        };
        Some(Mode {
            word,
            steps: steps.into_iter().map(step).collect(),
            deadline,
            faults: conditions.number(faults),
            cuts: cuts.into_iter().map(|(cut, cells)| (cut, conditions.number(cells))).collect(),
        })
    }

    /// How far a successor lies from each of `cells`, and the number of its mode.
    fn outcome(&mut self, numbers: &[Affine], cells: Rectangle) -> Option<([i64; 2], usize)> {
        let (mut offset, mut word) = ([0; 2], 0);
        for (index, (number, slot)) in numbers.iter().zip(&self.layout.slots).enumerate() {
            match self.axes.iter().position(|&axis| axis == index) {
                Some(axis) => {
                    offset[axis] = number.plus(-1, Affine::along(axis))?.constant(cells)?
                }
                None => word |= (number.constant(cells)? as u64) << slot.shift,
            }
        }
        Some((offset, self.words.insert_full(word).0))
    }

    /// The cells that a step from `region` enters. Those that only a step from outside the grid
    /// could enter are added, so that steps in all directions can share a mask.
    fn entered(&self, mut region: Region, offset: [i64; 2]) -> Option<Region> {
        for ((ends, whole), by) in region.cells.iter_mut().zip(self.grid).zip(offset) {
            let moved =
                |end: usize| if ends[end] == whole[end] { whole[end] } else { ends[end] + by };
            *ends = [moved(0), moved(1)];
        }
        for fact in &mut region.facts {
            fact.index = fact.index.moved(offset)?;
        }
        Some(region)
    }

    /// The conditions of the goal, and the number of each mode's.
    fn goals(&mut self, goal: &IndexedCode, modes: &[Mode]) -> Option<(Conditions, Vec<usize>)> {
        self.executor.work_left += FIRST_WORK;
        let (mut conditions, mut of_mode) = (Conditions::new(), Vec::new());
        for mode in modes {
            let emitting =
                |(region, ending)| matches!(ending, Ending::Emits { .. }).then_some(region);
            let regions = self.endings(goal, mode.word)?.into_iter().map(emitting);
            of_mode.push(conditions.number(regions.collect::<Option<_>>()?));
        }
        (conditions.passes() <= MAX_PASSES * modes.len()).then_some((conditions, of_mode))
    }

    fn finish(
        mut self,
        modes: Vec<Mode>,
        goal: Option<&IndexedCode>,
        budget: &Budget,
    ) -> Result<Option<Walk>, StopReason> {
        let steps = || modes.iter().flat_map(|mode| &mode.steps);
        let reach = |axis: usize| steps().map(|it| it.offset[axis].unsigned_abs() as usize).max();
        let tiling = Tiling::new(self.size, [0, 1].map(|axis| reach(axis).unwrap_or(0)));
        let goals = goal.and_then(|goal| self.goals(goal, &modes));
        let masks = self.conditions.0.len() + goals.as_ref().map_or(0, |it| it.0.0.len());
        let words = tiling.tiles.saturating_mul(modes.len().max(masks));
        if words > MAX_WORDS || budget.check_bytes(8 * tiling.tiles * masks).is_err() {
            return Ok(None);
        }
        let masks = |conditions: &Conditions| {
            Masks::new(conditions.0.iter(), tiling, &self.executor, budget)
        };
        let goals = match goals {
            Some((conditions, of_mode)) => Some(Goals { masks: masks(&conditions)?, of_mode }),
            None => None,
        };
        Ok(Some(Walk {
            axes: self.axes.map(|axis| (axis, self.layout.slots[axis])),
            tiling,
            modes,
            mode_numbers: self.words.iter().copied().zip(0..).collect(),
            masks: masks(&self.conditions)?,
            goals,
        }))
    }
}

impl Walk {
    /// The goals that have the bits of `word` under `mask`, which covers whole numbers.
    pub(crate) fn goals_like(
        &self,
        word: u64,
        mask: u64,
        budget: &Budget,
    ) -> Result<Goals, StopReason> {
        let cells = self.axes.map(|(_, slot)| match slot.mask() & mask {
            0 => [0, slot.values() as i64 - 1],
            _ => [slot.offset_in(word) as i64; 2],
        });
        let of_mode = mask & !(self.axes[0].1.mask() | self.axes[1].1.mask());
        let conditions = [Vec::new(), vec![Region { cells, facts: Vec::new() }]];
        let no_tables = Executor { tables: Vec::new(), work_left: 0 };
        Ok(Goals {
            masks: Masks::new(conditions.iter(), self.tiling, &no_tables, budget)?,
            of_mode: self.modes.iter().map(|it| ((it.word ^ word) & of_mode == 0).into()).collect(),
        })
    }
}
