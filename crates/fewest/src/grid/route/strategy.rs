//! Chooses the searches that a route tries, and what a batch builds for them. Nothing here runs a
//! search. Work is counted in the units of `Frontier::work`, which do not depend on the machine.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A field takes one unit of work for this many cells.
const CELLS_PER_FIELD_WORK: usize = 4;
/// Jump point search declines after a field's work divided by this. With landmarks it is likelier
/// to finish, and may take all of a field's work.
const JUMP_POINTS_DIVISOR: usize = 4;
/// A* declines sooner, since it gains less over a field.
const A_STAR_DIVISOR: usize = 8;
/// On a lattice, A* takes as long to reach one cell as a field takes for this many.
const CELLS_PER_LATTICE_STATE: usize = 64;
/// Every best-first search may do this much more, since even a tiny field must be set up.
const FREE_WORK: usize = 100;

/// Building a hierarchy, or landmarks, takes about this much work for each cell.
const HIERARCHY_WORK_PER_CELL: usize = 4;
const LANDMARK_WORK_PER_CELL: usize = 10;
/// Preprocessing takes up to about 120 bytes a cell, which is 1 GB for this many.
const MAX_CELLS_TO_PREPROCESS: usize = 1 << 23;
/// A batch's work is estimated from about this many of its pairs.
const SAMPLES: usize = 6;
/// In a smaller batch, the sample would be too large a part of the work.
const MIN_PAIRS_TO_PREPROCESS: usize = 8 * SAMPLES;
/// Fewer routes than this seldom repay a field of the whole map.
const MIN_PAIRS_TO_SHARE_A_FIELD: usize = 8;

/// A search that may answer a query. All but `Field` may decline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    Components,
    StraightLine,
    LatticeLine,
    JumpPoints,
    AltJumpPoints,
    Hierarchy,
    AStar,
    LatticeAStar,
    Sparse,
    Field,
}
use Strategy::*;

const STRATEGY_NAMES: [(Strategy, &str); 10] = [
    (Components, "connected components"),
    (StraightLine, "straight line"),
    (LatticeLine, "straight line"),
    (JumpPoints, "jump point search"),
    (AltJumpPoints, "jump point search with ALT landmarks"),
    (Hierarchy, "contracted subgoal graph"),
    (AStar, "A*"),
    (LatticeAStar, "A*"),
    (Sparse, "Dijkstra's algorithm on the free cells"),
    (Field, "distance field"),
];

/// Why a strategy left a query to the next one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Decline {
    Connected,
    Obstructed,
    WorkLimit,
    CostTooLarge,
    CutsCorners,
    TooManyLinks,
    OutOfMemory,
}

const DECLINE_TEXTS: [(Decline, &str); 7] = [
    (Decline::Connected, "the ends are connected"),
    (Decline::Obstructed, "the line is blocked, or may not be the cheapest path"),
    (Decline::WorkLimit, "it reached its work limit"),
    (Decline::CostTooLarge, "the cost may be too large for it to keep exact"),
    (Decline::CutsCorners, "the moves cut corners"),
    (Decline::TooManyLinks, "the graph would have too many edges"),
    (Decline::OutOfMemory, "it would take too much memory"),
];

/// What a strategy found: a route, a proof that there is none, or a reason to try the next one.
pub(super) type Attempt<T> = Result<Option<T>, Decline>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MapKind {
    /// A flat map of plain squares that all have one price, which is above 0.
    UniformSquares,
    /// A flat map of plain squares whose prices differ, and are all above 0.
    PricedSquares,
    /// Any other map: a volume, hexes, edges that wrap, and so on.
    Lattice,
}

/// Everything that the choice depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub(super) map: MapKind,
    /// Whether it is a volume of which few cells are free.
    pub(super) is_sparse: bool,
    /// Whether there are several starts or several goals.
    pub(super) has_many_ends: bool,
    pub(super) has_components: bool,
    pub(super) has_hierarchy: bool,
    /// Whether there are landmarks for all cells, and they cover the start.
    pub(super) has_landmarks: bool,
}

/// The strategies to try, in order.
pub(super) fn choose(facts: Facts) -> &'static [Strategy] {
    let on_squares: &[_] = match facts {
        Facts { is_sparse: true, has_many_ends: true, .. } => return &[Sparse, Field],
        Facts { is_sparse: true, .. } => return &[LatticeLine, Sparse, Field],
        // Elsewhere, only a field searches from several cells at once.
        Facts { has_many_ends: true, .. } => return &[Field],
        Facts { map: MapKind::Lattice, .. } => return &[LatticeLine, LatticeAStar, Field],
        // Jump points and subgoals need all paths of equal length to cost the same.
        Facts { map: MapKind::PricedSquares, .. } => &[Components, StraightLine, AStar, Field],
        Facts { has_hierarchy: true, .. } => {
            &[Components, StraightLine, Hierarchy, JumpPoints, Field]
        }
        Facts { has_landmarks: true, .. } => &[Components, StraightLine, AltJumpPoints, Field],
        _ => &[Components, StraightLine, JumpPoints, Field],
    };
    if facts.has_components { on_squares } else { &on_squares[1..] }
}

/// A stage of a batch's preprocessing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Build {
    Hierarchy,
    Landmarks,
}

/// The distance between the sampled pairs of a batch, or `None` if no preprocessing can pay.
pub(super) fn sample_stride(map: MapKind, pairs: usize, cells: usize) -> Option<usize> {
    let may_pay = pairs >= MIN_PAIRS_TO_PREPROCESS && cells <= MAX_CELLS_TO_PREPROCESS;
    (map == MapKind::UniformSquares && may_pay).then_some(pairs / SAMPLES)
}

/// What to build after `last`, for a batch that would still take `work`.
pub(super) fn next_build(last: Option<Build>, work: usize, cells: usize) -> Option<Build> {
    match last {
        None if work > HIERARCHY_WORK_PER_CELL * cells => Some(Build::Hierarchy),
        Some(Build::Hierarchy) if work > LANDMARK_WORK_PER_CELL * cells => Some(Build::Landmarks),
        _ => None,
    }
}

/// Whether routes with a common end, whose ends lie `gaps` apart, are faster with one field. It
/// assumes that each search would cover the square of its gap.
pub(super) fn shared_field_pays(gaps: impl ExactSizeIterator<Item = usize>, cells: usize) -> bool {
    gaps.len() >= MIN_PAIRS_TO_SHARE_A_FIELD
        && gaps.map(|gap| gap.saturating_mul(gap)).fold(0, usize::saturating_add) >= 2 * cells
}

/// Whether a matrix that would take this many fields is worth a try with a hierarchy.
pub(super) fn matrix_may_use_hierarchy(map: MapKind, fields: usize, cells: usize) -> bool {
    map == MapKind::UniformSquares
        && cells <= MAX_CELLS_TO_PREPROCESS
        && fields >= HIERARCHY_WORK_PER_CELL * CELLS_PER_FIELD_WORK
}

impl Strategy {
    /// The work after which a best-first search declines, or the work that a field takes. On a
    /// lattice, the unit is a cell reached.
    pub(super) fn work_limit(self, cells: usize) -> usize {
        let field = cells / CELLS_PER_FIELD_WORK;
        match self {
            Components | StraightLine | LatticeLine | Hierarchy | Sparse => 0,
            JumpPoints => field / JUMP_POINTS_DIVISOR + FREE_WORK,
            AltJumpPoints => field + FREE_WORK,
            AStar => field / A_STAR_DIVISOR + FREE_WORK,
            LatticeAStar => cells / CELLS_PER_LATTICE_STATE + FREE_WORK,
            Field => field,
        }
    }
}

/// For each strategy, a bit for each reason that it has declined with, and one if it has answered.
#[derive(Default)]
pub(super) struct Outcomes([AtomicU8; STRATEGY_NAMES.len()]);

impl Outcomes {
    /// Records that `strategy` declined for `reason`, or that it answered if there is none.
    pub(super) fn record(&self, strategy: Strategy, reason: Option<Decline>) {
        // Testing first lets threads share the cache line.
        if !self.has(strategy, reason) {
            self.0[strategy as usize].fetch_or(Self::bit(reason), Relaxed);
        }
    }

    pub(super) fn answered(&self) -> String {
        let answered = STRATEGY_NAMES.into_iter().filter(|&(strategy, _)| self.has(strategy, None));
        let names: Vec<&str> = answered.map(|(_, name)| name).collect();
        if names.is_empty() { "none".into() } else { names.join(", ") }
    }

    pub(super) fn declined(&self) -> Vec<String> {
        let mut all = Vec::new();
        for (strategy, name) in STRATEGY_NAMES {
            let given = DECLINE_TEXTS.into_iter().filter(|it| self.has(strategy, Some(it.0)));
            all.extend(given.map(|(_, text)| format!("{name}: {text}")));
        }
        all
    }

    fn has(&self, strategy: Strategy, reason: Option<Decline>) -> bool {
        self.0[strategy as usize].load(Relaxed) & Self::bit(reason) != 0
    }

    fn bit(reason: Option<Decline>) -> u8 {
        const { assert!(DECLINE_TEXTS.len() < u8::BITS as usize) };
        reason.map_or(1, |reason| 2 << reason as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::MapKind::*;
    use super::*;

    #[test]
    fn the_facts_choose_the_searches() {
        let cases: [(MapKind, &str, &[Strategy]); 14] = [
            (UniformSquares, "", &[StraightLine, JumpPoints, Field]),
            (UniformSquares, "components", &[Components, StraightLine, JumpPoints, Field]),
            (
                UniformSquares,
                "components landmarks",
                &[Components, StraightLine, AltJumpPoints, Field],
            ),
            (
                UniformSquares,
                "components hierarchy",
                &[Components, StraightLine, Hierarchy, JumpPoints, Field],
            ),
            (UniformSquares, "many components hierarchy", &[Field]),
            (PricedSquares, "", &[StraightLine, AStar, Field]),
            (PricedSquares, "components", &[Components, StraightLine, AStar, Field]),
            (PricedSquares, "hierarchy landmarks", &[StraightLine, AStar, Field]),
            (PricedSquares, "many", &[Field]),
            (Lattice, "", &[LatticeLine, LatticeAStar, Field]),
            (Lattice, "components hierarchy landmarks", &[LatticeLine, LatticeAStar, Field]),
            (Lattice, "many", &[Field]),
            (Lattice, "sparse", &[LatticeLine, Sparse, Field]),
            (Lattice, "sparse many", &[Sparse, Field]),
        ];
        for (map, has, expected) in cases {
            let facts = Facts {
                map,
                is_sparse: has.contains("sparse"),
                has_many_ends: has.contains("many"),
                has_components: has.contains("components"),
                has_hierarchy: has.contains("hierarchy"),
                has_landmarks: has.contains("landmarks"),
            };
            assert_eq!(choose(facts), expected, "{facts:?}");
        }
    }

    #[test]
    fn only_a_large_batch_on_a_uniform_map_is_sampled() {
        for (map, pairs, cells, expected) in [
            (UniformSquares, 47, 100, None),
            (UniformSquares, 48, 100, Some(8)),
            (PricedSquares, 48, 100, None),
            (Lattice, 48, 100, None),
            (UniformSquares, 600, 1 << 23, Some(100)),
            (UniformSquares, 600, (1 << 23) + 1, None),
        ] {
            assert_eq!(sample_stride(map, pairs, cells), expected, "{pairs} on {cells}");
        }
    }

    #[test]
    fn a_batch_builds_what_its_work_repays() {
        for (last, work, expected) in [
            (None, 400, None),
            (None, 401, Some(Build::Hierarchy)),
            (None, 5000, Some(Build::Hierarchy)),
            (Some(Build::Hierarchy), 1000, None),
            (Some(Build::Hierarchy), 1001, Some(Build::Landmarks)),
            (Some(Build::Landmarks), 5000, None),
        ] {
            assert_eq!(next_build(last, work, 100), expected, "{work} after {last:?}");
        }
    }

    #[test]
    fn only_many_long_routes_share_a_field() {
        for (pairs, gap, expected) in [(7, 100, false), (8, 4, false), (8, 5, true)] {
            assert_eq!(shared_field_pays(std::iter::repeat_n(gap, pairs), 100), expected);
        }
    }

    #[test]
    fn each_search_has_its_share_of_a_fields_work() {
        let searches = [JumpPoints, AltJumpPoints, AStar, LatticeAStar, Field];
        assert_eq!(searches.map(|each| each.work_limit(3200)), [300, 900, 200, 150, 800]);
    }
}
