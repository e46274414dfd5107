//! The one table that chooses which searches to try for a query on rules. Nothing is run here, and
//! the choice never changes an answer.

use std::fmt;

use super::estimate::Estimate;
use crate::packed::Order;
use crate::rules::instance::Instance;

/// Bitmaps take over from a hash table once it holds one in this many of the ranked states. So a
/// space that is declared huge and reached sparsely costs only what is reached.
const BITMAP_DENSITY: u64 = 1024;
/// Each process of a distributed search finds out alone whether the space is dense, from at most
/// this many states.
const MAX_DISTRIBUTED_TRIAL: u64 = 1 << 20;
/// The largest space that processes share in bitmaps.
const MAX_DISTRIBUTED_BITMAP: u64 = 1 << 40;
/// Move tables are made for a state that has this many independent parts.
const MOVE_TABLE_PARTS: std::ops::RangeInclusive<usize> = 2..=8;
/// A search that is slow to set up comes after a trial on a hash table, of this many states.
const TRIAL_STATES: u64 = 1 << 12;
/// Move tables for a space of more states than this take longer to make than the trial.
const QUICK_MOVE_TABLES: u64 = 1 << 16;
/// In an array of more bytes than this, a few scattered states take longer to map in than the trial.
const QUICK_ARRAY_BYTES: u64 = 1 << 23;
/// A state of at most this many bits can index a bitmap, and of at most that many an array of costs.
const MAX_BITMAP_BITS: u32 = 28;
const MAX_ARRAY_BITS: u32 = 26;
/// A blind search ends soon among so few declared states, so no heuristic is derived for it.
const MAX_BLIND_BITS: u32 = 24;
/// A batch of at least this many queries lists all the moves of the space once.
const MIN_BATCH: usize = 8;
/// It declines past this many moves in all or per query, since the queries could hardly use them.
const MAX_BATCH_EDGES: usize = 1 << 23;
const MAX_EDGES_PER_QUERY: usize = 4096;

/// A search with `max_states` is a trial, and declines if it reaches more. `Informed` is A* and
/// IDA*, which share their effort with the strategies that follow it; see `schedule`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    TableLookup,
    BatchOnCsr { max_edges: usize },
    Informed(Heuristic),
    Bfs { max_states: Option<u64> },
    BidirectionalBfs(Predecessors),
    DenseBfs { bits: u32 },
    Dijkstra { order: Order, max_states: Option<u64> },
    DenseDijkstra { bits: u32, order: Order },
    Field,
    Tiles,
    BitmapBfs(Ranker),
    ExternalBfs { bitmap_after: u64 },
    DistributedBitmapBfs { trial_states: u64 },
    DistributedBfs,
    BackwardDijkstra,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Heuristic {
    /// The file's `estimate`.
    Written,
    Derived,
    /// One that is derived only once the blind search has taken long.
    DerivedIfSlow,
}

/// A search that uses a heuristic. Two of them run in turns.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::enum_variant_names, reason = "they are the names in the literature")]
pub(super) enum InformedSearch {
    AStar,
    MacroAStar,
    IdaStar,
    TableIdaStar,
}

/// What is known once there is a heuristic.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InformedQuery {
    pub(super) is_timed: bool,
    pub(super) has_equal_costs: bool,
    pub(super) needs_all_plans: bool,
    pub(super) has_symmetry: bool,
    /// The heuristic is on pieces that block, push or slide, whose moves mostly commute.
    pub(super) has_pieces: bool,
    /// Some moves cost 0, and those change only an agent.
    pub(super) has_free_agent: bool,
}

pub(super) fn informed_searches(query: InformedQuery) -> &'static [InformedSearch] {
    use InformedSearch::*;
    // Many paths lead to each state of these, so IDA* needs a table.
    let has_transpositions = query.has_pieces || query.has_symmetry;
    match query {
        // Only A* knows the cost at which it expands a state, which a deadline needs.
        InformedQuery { is_timed: true, .. } => &[AStar],
        InformedQuery { has_free_agent: true, .. } => &[MacroAStar],
        _ if !has_transpositions => &[AStar, IdaStar],
        InformedQuery { has_equal_costs: true, needs_all_plans: false, .. } => {
            &[AStar, TableIdaStar]
        }
        _ => &[AStar],
    }
}

/// How moves are followed backwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Predecessors {
    InverseMoves,
    MoveTables,
}

/// How states are numbered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ranker {
    Declared,
    MoveTables,
}

/// What is known of the rules.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Properties {
    pub(super) has_unit_costs: bool,
    /// The moves depend on the cost so far, through a `deadline` or because they wait.
    pub(super) is_timed: bool,
    pub(super) has_waits: bool,
    /// The declarations allow that the rules walk a grid.
    pub(super) may_walk: bool,
    /// The bits in a state, if it fits one word.
    pub(super) word_bits: Option<u32>,
    /// Every move always applies, and only permutes the numbers of the state.
    pub(super) only_rearranges: bool,
    /// The number of parts of the state that change independently, or 0 if that is not known.
    pub(super) parts: usize,
    /// The number of states that the declarations allow, unless they are too many to rank.
    pub(super) declared_states: Option<u64>,
}

impl Properties {
    pub(super) fn suit_move_tables(&self) -> bool {
        self.has_unit_costs && MOVE_TABLE_PARTS.contains(&self.parts)
    }

    fn is_small(&self) -> bool {
        // A permutation has fewer values than its bits do, but only a dense search is quick on that many.
        let is_dense = self.bits_up_to(MAX_ARRAY_BITS).is_some();
        self.bits_up_to(MAX_BLIND_BITS).is_some()
            || is_dense && self.declared_states.is_some_and(|it| it <= 1 << MAX_BLIND_BITS)
    }

    fn bits_up_to(&self, most: u32) -> Option<u32> {
        self.word_bits.filter(|&bits| bits <= most)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Query {
    /// The best plan for one query.
    Solve(SolveQuery),
    /// Many queries with one start and one goal each. `has_options` is set if they ask for a count,
    /// a table or a heuristic, or have a limit on cost or on states.
    Batch { len: usize, has_options: bool },
    /// The cost of every state up to the goal or to the end, for a contest problem's `output`.
    Distances,
    /// Those of a walk. Every strategy may decline.
    Survey,
    /// Only the number of states, and the cost of the farthest.
    Extent,
    /// The number of states at each distance.
    Explore { storage: Storage, ranked: Option<Ranked> },
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SolveQuery {
    /// The best plans are to be counted or listed.
    pub(super) needs_all_plans: bool,
    pub(super) needs_only_cost: bool,
    /// Nobody asks which ranges cut moves off, and there is no limit on cost.
    pub(super) is_for_judge: bool,
    /// There is a stored table for its goal.
    pub(super) has_table: bool,
    pub(super) has_one_goal: bool,
    /// Move tables would take no time, since they are made already or known to be too large.
    pub(super) knows_move_tables: bool,
    pub(super) estimate: Estimate,
    /// The file has an `estimate` for this goal, and it may be trusted.
    pub(super) has_written_estimate: bool,
    /// The blind search is on canonical states, since some pieces are alike.
    pub(super) has_symmetry: bool,
}

/// Where an exploration keeps its states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    Memory,
    Disk,
    Hosts,
}

/// A numbering of the states that an exploration could use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ranked {
    pub(super) ranker: Ranker,
    pub(super) size: u64,
    pub(super) fits_in_memory: bool,
}

/// Returns the strategies to try, in order. The last never declines, except for a batch, whose
/// queries are then solved one by one.
pub(super) fn candidates(rules: &Properties, query: Query) -> Vec<Strategy> {
    match query {
        Query::Solve(query) => to_solve(rules, query),
        Query::Batch { len, has_options } => {
            if len < MIN_BATCH || has_options || !rules.has_unit_costs || rules.is_timed {
                return Vec::new();
            }
            let max_edges = MAX_BATCH_EDGES.min(len.saturating_mul(MAX_EDGES_PER_QUERY));
            vec![Strategy::BatchOnCsr { max_edges }]
        }
        Query::Survey if rules.may_walk => vec![Strategy::Field, Strategy::Tiles],
        Query::Survey => Vec::new(),
        Query::Extent | Query::Distances => match (query, rules.bits_up_to(MAX_BITMAP_BITS)) {
            (Query::Extent, Some(bits)) if rules.has_unit_costs => {
                vec![Strategy::DenseBfs { bits }]
            }
            _ if rules.has_unit_costs => dense_or_hashed(rules, Order::BreadthFirst),
            _ => dense_or_hashed(rules, Order::Cost),
        },
        Query::Explore { storage, ranked } => to_explore(rules, storage, ranked),
    }
}

fn hashed(order: Order, max_states: Option<u64>) -> Strategy {
    Strategy::Dijkstra { order, max_states }
}

fn dense_or_hashed(rules: &Properties, order: Order) -> Vec<Strategy> {
    // The dense search ranks plans by their moves only after it has their costs.
    let own_order = if order == Order::CostThenMoves { Order::Cost } else { order };
    let dense = |bits| Strategy::DenseDijkstra { bits, order: own_order };
    rules.bits_up_to(MAX_ARRAY_BITS).map(dense).into_iter().chain([hashed(order, None)]).collect()
}

fn to_solve(rules: &Properties, query: SolveQuery) -> Vec<Strategy> {
    if query.has_symmetry {
        // Only this search keeps the graph of the best plans, from which the real moves are read.
        let order = if rules.has_unit_costs { Order::BreadthFirst } else { Order::CostThenMoves };
        return vec![hashed(order, None)];
    }
    let mut all = Vec::new();
    if query.has_table && !query.needs_all_plans {
        all.push(Strategy::TableLookup);
    }
    let is_guided = query.estimate == Estimate::Derived
        || query.estimate.takes_written() && query.has_written_estimate;
    let suits_walks = rules.has_unit_costs || query.needs_only_cost;
    if rules.may_walk && suits_walks && !is_guided && !query.needs_all_plans {
        all.extend(query.is_for_judge.then_some(Strategy::Field));
        all.push(Strategy::Tiles);
    }
    match query.estimate {
        // Only Dijkstra's algorithm expands each state at its least cost, which a wait needs.
        Estimate::Auto | Estimate::Written if query.has_written_estimate && !rules.has_waits => {
            all.push(Strategy::Informed(Heuristic::Written));
            return all;
        }
        Estimate::Derived => all.push(Strategy::Informed(Heuristic::Derived)),
        Estimate::Auto if !rules.is_small() => {
            all.push(Strategy::Informed(Heuristic::DerivedIfSlow));
        }
        _ => {}
    }
    match (rules.has_unit_costs, query.needs_all_plans, query.needs_only_cost) {
        (true, false, _) => all.extend(first_plan_by_bfs(rules, query)),
        (true, true, _) => all.extend(after_trial(rules, Order::BreadthFirst)),
        (false, false, true) => all.extend(dense_or_hashed(rules, Order::Cost)),
        (false, _, _) => all.extend(after_trial(rules, Order::CostThenMoves)),
    }
    all
}

/// As [`dense_or_hashed`], with a trial first if the array of costs is large.
fn after_trial(rules: &Properties, order: Order) -> Vec<Strategy> {
    let mut all = dense_or_hashed(rules, order);
    if rules.bits_up_to(MAX_ARRAY_BITS).is_some_and(|bits| 8 << bits > QUICK_ARRAY_BYTES) {
        all.insert(0, hashed(order, Some(TRIAL_STATES)));
    }
    all
}

fn first_plan_by_bfs(rules: &Properties, query: SolveQuery) -> Vec<Strategy> {
    if query.has_one_goal && rules.only_rearranges {
        return vec![Strategy::BidirectionalBfs(Predecessors::InverseMoves)];
    }
    let trial = Strategy::Bfs { max_states: Some(TRIAL_STATES) };
    let mut all = Vec::new();
    if query.has_one_goal && rules.suit_move_tables() {
        let is_large = rules.declared_states.is_none_or(|size| size > QUICK_MOVE_TABLES);
        if is_large && !query.knows_move_tables {
            all.push(trial);
        }
        all.push(Strategy::BidirectionalBfs(Predecessors::MoveTables));
    }
    if let Some(bits) = rules.bits_up_to(MAX_BITMAP_BITS) {
        if (1 << bits) / 8 > QUICK_ARRAY_BYTES && !all.contains(&trial) {
            all.push(trial);
        }
        all.push(Strategy::DenseBfs { bits });
    }
    all.push(Strategy::Bfs { max_states: None });
    all
}

fn to_explore(rules: &Properties, storage: Storage, ranked: Option<Ranked>) -> Vec<Strategy> {
    let dense_after = ranked.map_or(u64::MAX, |ranked| ranked.size / BITMAP_DENSITY);
    match (storage, ranked) {
        (Storage::Disk, _) => vec![Strategy::ExternalBfs { bitmap_after: dense_after }],
        (Storage::Hosts, Some(ranked)) if ranked.size < MAX_DISTRIBUTED_BITMAP => vec![
            Strategy::DistributedBitmapBfs { trial_states: dense_after.min(MAX_DISTRIBUTED_TRIAL) },
            Strategy::DistributedBfs,
        ],
        (Storage::Hosts, _) => vec![Strategy::DistributedBfs],
        (Storage::Memory, _) if !rules.has_unit_costs => vec![hashed(Order::Cost, None)],
        (Storage::Memory, Some(ranked)) if ranked.fits_in_memory => {
            let trial = Strategy::Bfs { max_states: Some(dense_after) };
            vec![trial, Strategy::BitmapBfs(ranked.ranker)]
        }
        (Storage::Memory, _) => vec![Strategy::Bfs { max_states: None }],
    }
}

impl Strategy {
    /// The name of a search that this strategy has run, with the tier of its moves if it uses them.
    pub(super) fn name(self, search: impl fmt::Display, instance: &Instance) -> String {
        match self {
            Self::Field | Self::Tiles => search.to_string(),
            Self::DenseBfs { .. } | Self::DenseDijkstra { .. } => instance.with_tier(search, true),
            _ => instance.with_tier(search, false),
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TableLookup => "table look-up",
            Self::BatchOnCsr { .. } => "BFS on a table of all moves",
            Self::Informed(_) => "search with a heuristic",
            Self::Bfs { .. } => "BFS",
            Self::BidirectionalBfs(Predecessors::InverseMoves) => "bidirectional BFS",
            Self::BidirectionalBfs(Predecessors::MoveTables) => {
                "bidirectional BFS with move tables"
            }
            Self::DenseBfs { .. } => "dense BFS",
            Self::Dijkstra { order: Order::BreadthFirst, .. } => "BFS with distances",
            Self::Dijkstra { .. } => "Dijkstra",
            Self::DenseDijkstra { order: Order::BreadthFirst, .. } => "dense BFS with distances",
            Self::DenseDijkstra { .. } => "dense Dijkstra",
            Self::Field => "distance field",
            Self::Tiles => "bit-parallel search on tiles",
            Self::BitmapBfs(Ranker::Declared) => "bitmap BFS",
            Self::BitmapBfs(Ranker::MoveTables) => "bitmap BFS with move tables",
            Self::ExternalBfs { .. } => "external BFS",
            Self::DistributedBitmapBfs { .. } => "distributed bitmap BFS",
            Self::BackwardDijkstra => "Dijkstra backwards from the goals",
            Self::DistributedBfs => "distributed BFS",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Order::*;
    use super::Strategy::*;
    use super::*;

    #[test]
    fn each_kind_of_query_gets_its_searches() {
        let costs = Properties::default();
        let unit = Properties { has_unit_costs: true, ..costs };
        let pancakes = Properties { only_rearranges: true, ..unit };
        let cube = Properties { parts: 2, ..unit };
        let small_cube = Properties { declared_states: Some(1 << 16), ..cube };
        let bits = |rules, bits| Properties { word_bits: Some(bits), ..rules };

        let any_goal = SolveQuery { estimate: Estimate::None, ..SolveQuery::default() };
        let one_goal = SolveQuery { has_one_goal: true, ..any_goal };
        let stored = SolveQuery { has_table: true, ..one_goal };
        let counted = SolveQuery { needs_all_plans: true, ..stored };
        let only_cost = SolveQuery { needs_only_cost: true, ..one_goal };
        let solve = Query::Solve;
        let with = |estimate, has_written_estimate| {
            solve(SolveQuery { estimate, has_written_estimate, ..any_goal })
        };
        let batch = |len| Query::Batch { len, has_options: false };
        let explore = |storage, size, fits_in_memory| {
            let ranked = Ranked { ranker: Ranker::Declared, size, fits_in_memory };
            Query::Explore { storage, ranked: Some(ranked) }
        };

        let bfs = Bfs { max_states: None };
        let short_bfs = Bfs { max_states: Some(4096) };
        let full = |order| hashed(order, None);
        let dense = |order, bits| DenseDijkstra { bits, order };
        let walk = Properties { may_walk: true, ..unit };
        let priced_walk = Properties { may_walk: true, ..costs };
        let by_inverses = BidirectionalBfs(Predecessors::InverseMoves);
        let by_tables = BidirectionalBfs(Predecessors::MoveTables);
        let cases: &[(Properties, Query, &[Strategy])] = &[
            (unit, solve(one_goal), &[bfs]),
            (unit, solve(SolveQuery { has_symmetry: true, ..one_goal }), &[full(BreadthFirst)]),
            (costs, solve(SolveQuery { has_symmetry: true, ..counted }), &[full(CostThenMoves)]),
            (bits(unit, 22), solve(one_goal), &[DenseBfs { bits: 22 }, bfs]),
            (bits(unit, 28), solve(one_goal), &[short_bfs, DenseBfs { bits: 28 }, bfs]),
            (walk, solve(one_goal), &[Tiles, bfs]),
            (walk, solve(SolveQuery { is_for_judge: true, ..one_goal }), &[Field, Tiles, bfs]),
            (walk, solve(counted), &[full(BreadthFirst)]),
            (walk, with(Estimate::Auto, true), &[Informed(Heuristic::Written)]),
            (priced_walk, solve(one_goal), &[full(CostThenMoves)]),
            (priced_walk, solve(only_cost), &[Tiles, full(Cost)]),
            (walk, Query::Survey, &[Field, Tiles]),
            (unit, Query::Survey, &[]),
            (bits(unit, 29), solve(one_goal), &[bfs]),
            (bits(costs, 16), solve(one_goal), &[dense(Cost, 16), full(CostThenMoves)]),
            (
                bits(costs, 24),
                solve(one_goal),
                &[hashed(CostThenMoves, Some(4096)), dense(Cost, 24), full(CostThenMoves)],
            ),
            (bits(costs, 24), solve(only_cost), &[dense(Cost, 24), full(Cost)]),
            (costs, solve(stored), &[TableLookup, full(CostThenMoves)]),
            (costs, solve(counted), &[full(CostThenMoves)]),
            (pancakes, solve(any_goal), &[bfs]),
            (pancakes, solve(stored), &[TableLookup, by_inverses]),
            (pancakes, solve(counted), &[full(BreadthFirst)]),
            (cube, solve(one_goal), &[short_bfs, by_tables, bfs]),
            (cube, solve(SolveQuery { knows_move_tables: true, ..one_goal }), &[by_tables, bfs]),
            (small_cube, solve(one_goal), &[by_tables, bfs]),
            (Properties { parts: 9, ..cube }, solve(one_goal), &[bfs]),
            (unit, with(Estimate::Auto, true), &[Informed(Heuristic::Written)]),
            (unit, with(Estimate::Auto, false), &[Informed(Heuristic::DerivedIfSlow), bfs]),
            (bits(unit, 8), with(Estimate::Auto, false), &[DenseBfs { bits: 8 }, bfs]),
            (unit, with(Estimate::Derived, true), &[Informed(Heuristic::Derived), bfs]),
            (unit, with(Estimate::Written, false), &[bfs]),
            (unit, with(Estimate::None, true), &[bfs]),
            (bits(unit, 24), Query::Distances, &[dense(BreadthFirst, 24), full(BreadthFirst)]),
            (bits(costs, 27), Query::Distances, &[full(Cost)]),
            (bits(unit, 28), Query::Extent, &[DenseBfs { bits: 28 }]),
            (bits(unit, 29), Query::Extent, &[full(BreadthFirst)]),
            (bits(costs, 8), Query::Extent, &[dense(Cost, 8), full(Cost)]),
            (unit, batch(7), &[]),
            (costs, batch(8), &[]),
            (Properties { is_timed: true, ..unit }, batch(8), &[]),
            (unit, Query::Batch { len: 8, has_options: true }, &[]),
            (unit, batch(8), &[BatchOnCsr { max_edges: 1 << 15 }]),
            (unit, batch(1 << 20), &[BatchOnCsr { max_edges: 1 << 23 }]),
            (costs, explore(Storage::Memory, 1 << 22, true), &[full(Cost)]),
            (
                unit,
                explore(Storage::Memory, 1 << 22, true),
                &[short_bfs, BitmapBfs(Ranker::Declared)],
            ),
            (unit, explore(Storage::Memory, 1 << 22, false), &[bfs]),
            (unit, Query::Explore { storage: Storage::Memory, ranked: None }, &[bfs]),
            (unit, explore(Storage::Disk, 1 << 22, false), &[ExternalBfs { bitmap_after: 4096 }]),
            (
                unit,
                explore(Storage::Hosts, 1 << 39, false),
                &[DistributedBitmapBfs { trial_states: 1 << 20 }, DistributedBfs],
            ),
            (unit, explore(Storage::Hosts, 1 << 40, false), &[DistributedBfs]),
        ];
        for &(rules, query, expected) in cases {
            assert_eq!(candidates(&rules, query), expected, "{rules:?} {query:?}");
        }
    }

    #[test]
    fn each_kind_of_heuristic_gets_its_searches() {
        use InformedSearch::*;
        let plain = InformedQuery { has_equal_costs: true, ..InformedQuery::default() };
        let pieces = InformedQuery { has_pieces: true, ..plain };
        let costs = InformedQuery { has_equal_costs: false, ..pieces };
        let cases: &[(InformedQuery, &[InformedSearch])] = &[
            (plain, &[AStar, IdaStar]),
            (InformedQuery { is_timed: true, ..plain }, &[AStar]),
            (InformedQuery { has_symmetry: true, ..plain }, &[AStar, TableIdaStar]),
            (pieces, &[AStar, TableIdaStar]),
            (InformedQuery { needs_all_plans: true, ..pieces }, &[AStar]),
            (costs, &[AStar]),
            (InformedQuery { has_free_agent: true, ..costs }, &[MacroAStar]),
            (InformedQuery { has_free_agent: true, is_timed: true, ..costs }, &[AStar]),
        ];
        for &(query, expected) in cases {
            assert_eq!(informed_searches(query), expected, "{query:?}");
        }
    }
}
