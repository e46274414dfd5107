//! Which searches a route tries, and in what order. Nothing here runs one: `run.rs` does.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

// Work is in the units of `Frontier::work`, which do not depend on the machine.

/// A flood takes a unit of work for this many cells.
const CELLS_PER_FLOOD_WORK: usize = 4;
/// Jump point search gives up after a flood's work over this; with landmarks, after all of it.
const JUMP_POINTS_DIVISOR: usize = 4;
/// The same for A*.
const A_STAR_DIVISOR: usize = 8;
/// What a best-first search may do on top of that, since even a tiny flood must be set up.
const FREE_WORK: usize = 100;

/// What making a hierarchy takes, and placing landmarks.
const HIERARCHY_WORK_PER_CELL: usize = 4;
const LANDMARK_WORK_PER_CELL: usize = 10;
/// Aids take up to about 120 bytes a cell while they are made.
const MAX_CELLS_FOR_AIDS: usize = 1 << 23;
/// A batch is judged by about this many of its pairs.
const SAMPLES: usize = 6;
const MIN_PAIRS_FOR_AIDS: usize = 8 * SAMPLES;

/// On a lattice, A* takes as long to reach a cell as a flood takes for this many.
const CELLS_PER_LATTICE_STATE: usize = 64;
/// The fewest routes that may share a field.
const MIN_PAIRS_FOR_A_FIELD: usize = 8;

/// A way to answer one pair of cells. All but the flood may decline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    Components,
    StraightLine,
    JumpPoints,
    AltJumpPoints,
    Hierarchy,
    AStar,
    Flood,
}
use Strategy::*;

/// All that the choice depends on.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub(super) has_uniform_prices: bool,
    pub(super) has_components: bool,
    pub(super) has_hierarchy: bool,
    /// Whether this query may use landmarks for cells, and they cover its start.
    pub(super) has_landmarks: bool,
}

/// The strategies to try, in order.
pub(super) fn candidates(facts: Facts) -> &'static [Strategy] {
    let all: &[_] = if !facts.has_uniform_prices {
        &[Components, StraightLine, AStar, Flood]
    } else if facts.has_hierarchy {
        &[Components, StraightLine, Hierarchy, JumpPoints, Flood]
    } else if facts.has_landmarks {
        &[Components, StraightLine, AltJumpPoints, Flood]
    } else {
        &[Components, StraightLine, JumpPoints, Flood]
    };
    if facts.has_components { all } else { &all[1..] }
}

/// How far apart the pairs lie by which a batch is judged; `None` if no aid can pay.
pub(super) fn sample_stride(pairs: usize, cells: usize, has_uniform_prices: bool) -> Option<usize> {
    let may_pay = has_uniform_prices && pairs >= MIN_PAIRS_FOR_AIDS && cells <= MAX_CELLS_FOR_AIDS;
    may_pay.then_some(pairs / SAMPLES)
}

/// Whether a hierarchy is worth making for a batch that would take `work` without one.
pub(super) fn hierarchy_pays(work: usize, cells: usize) -> bool {
    work > HIERARCHY_WORK_PER_CELL * cells
}

/// Whether landmarks are worth placing for a batch that would take `work` without them.
pub(super) fn landmarks_pay(work: usize, cells: usize) -> bool {
    work > LANDMARK_WORK_PER_CELL * cells
}

/// The cells that A* may reach on a lattice of so many `steps`, before a flood takes over.
pub(super) fn most_lattice_states(cells: usize, steps: usize) -> usize {
    cells / CELLS_PER_LATTICE_STATE + steps + FREE_WORK
}

/// Whether routes that share an end, and whose ends lie `gaps` apart, are quicker with one field.
/// A search may cover the square of its gap.
pub(super) fn shared_field_pays(gaps: impl ExactSizeIterator<Item = usize>, cells: usize) -> bool {
    gaps.len() >= MIN_PAIRS_FOR_A_FIELD
        && gaps.fold(0, |area: usize, gap| area.saturating_add(gap.saturating_mul(gap)))
            >= 2 * cells
}

impl Strategy {
    const ALL: [Self; 7] =
        [Components, StraightLine, JumpPoints, AltJumpPoints, Hierarchy, AStar, Flood];

    fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The work after which a best-first search declines, or that a flood takes.
    pub(super) fn most_work(self, cells: usize) -> usize {
        let flood = cells / CELLS_PER_FLOOD_WORK;
        match self {
            Components | StraightLine | Hierarchy => 0,
            JumpPoints => flood / JUMP_POINTS_DIVISOR + FREE_WORK,
            AltJumpPoints => flood + FREE_WORK,
            AStar => flood / A_STAR_DIVISOR + FREE_WORK,
            Flood => flood,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Components => "connected components",
            StraightLine => "straight line",
            JumpPoints => "jump point search",
            AltJumpPoints => "jump point search with ALT landmarks",
            Hierarchy => "contracted subgoal graph",
            AStar => "A*",
            Flood => "distance field",
        }
    }
}

/// The strategies that have given an answer, a bit each.
#[derive(Default)]
pub(super) struct Used(AtomicU8);

impl Used {
    pub(super) fn add(&self, strategy: Strategy) {
        // Threads that only read can share the cache line.
        if self.0.load(Relaxed) & strategy.bit() == 0 {
            self.0.fetch_or(strategy.bit(), Relaxed);
        }
    }

    /// Every set's names are joined once, since `Router::engine` returns a `&'static str`.
    pub(super) fn names(&self) -> &'static str {
        static NAMES: LazyLock<Vec<String>> =
            LazyLock::new(|| (0..1 << Strategy::ALL.len()).map(join).collect());
        fn join(set: u8) -> String {
            let members = Strategy::ALL.into_iter().filter(|strategy| set & strategy.bit() != 0);
            members.map(Strategy::name).collect::<Vec<_>>().join(", ")
        }
        match self.0.load(Relaxed) {
            0 => "none",
            set => &NAMES[usize::from(set)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_facts_choose_the_searches() {
        let cases: [([bool; 4], &[Strategy]); 6] = [
            ([true, false, false, false], &[StraightLine, JumpPoints, Flood]),
            ([true, true, false, false], &[Components, StraightLine, JumpPoints, Flood]),
            ([true, true, false, true], &[Components, StraightLine, AltJumpPoints, Flood]),
            ([true, true, true, false], &[Components, StraightLine, Hierarchy, JumpPoints, Flood]),
            ([false, false, false, false], &[StraightLine, AStar, Flood]),
            ([false, true, true, true], &[Components, StraightLine, AStar, Flood]),
        ];
        for ([has_uniform_prices, has_components, has_hierarchy, has_landmarks], expected) in cases
        {
            let facts = Facts { has_uniform_prices, has_components, has_hierarchy, has_landmarks };
            assert_eq!(candidates(facts), expected);
        }
    }

    #[test]
    fn only_a_large_batch_on_a_uniform_map_is_sampled() {
        for (pairs, cells, is_uniform, expected) in [
            (47, 100, true, None),
            (48, 100, true, Some(8)),
            (48, 100, false, None),
            (600, 1 << 23, true, Some(100)),
            (600, (1 << 23) + 1, true, None),
        ] {
            assert_eq!(sample_stride(pairs, cells, is_uniform), expected, "{pairs} on {cells}");
        }
    }

    #[test]
    fn each_search_has_its_share_of_a_floods_work() {
        let work = [JumpPoints, AltJumpPoints, AStar, Flood].map(|each| each.most_work(3200));
        assert_eq!(work, [300, 900, 200, 800]);
        assert_eq!([1000, 1001].map(|work| landmarks_pay(work, 100)), [false, true]);
    }
}
