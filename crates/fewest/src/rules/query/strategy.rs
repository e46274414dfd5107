//! Which searches to try for a query, and in what order. Nothing is run here.

use std::fmt;

use crate::packed::solve::uniform_cost::DENSE_BITS;

/// Bitmaps take over from a hash table once it holds one in so many of the ranked states. So a
/// space that is declared huge and reached sparsely costs only what is reached.
const DENSE: u64 = 1024;
/// Each process of a distributed search finds out alone whether the space is dense, from at most
/// this many states.
const MAX_TRIAL: u64 = 1 << 20;
/// The largest space that processes share in bitmaps.
const MAX_DISTRIBUTED: u64 = 1 << 40;
/// Move tables are made for a state of this many independent parts.
const PARTS: std::ops::RangeInclusive<usize> = 2..=8;
/// The most entries in one part's move table.
pub(super) const MAX_TABLE_ENTRIES: usize = 1 << 21;
/// Move tables for a larger space take long to make, so a BFS of `SHORT` states comes first.
const LARGE: u64 = 1 << 16;
const SHORT: u64 = 1 << 12;
/// The most bits in a state that indexes a bitmap.
pub(crate) const BITMAP_BITS: u32 = 28;
/// Clearing an array of more bytes than this takes longer than a search of `SHORT` states, which
/// then comes first.
const QUICK_ARRAY: u64 = 1 << 19;
/// A plain search ends soon on a state of so few bits, so no estimate is derived for it.
const PLAIN_BITS: u32 = 24;
/// A batch of at least this many queries writes out the space's moves.
const MIN_BATCH: usize = 8;
/// It gives up past this many moves, in all or for each query, which could hardly use them.
const MAX_EDGES: usize = 1 << 23;
const MAX_EDGES_A_QUERY: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    TableLookup,
    BatchOnCsr { max_edges: usize },
    Bfs { give_up_after: Option<u64> },
    BidirectionalBfs(Predecessors),
    DenseBfs { bits: u32 },
    Dijkstra { give_up_after: Option<u64> },
    UniformCost,
    BitmapBfs(Ranker),
    ExternalBfs { bitmap_after: u64 },
    DistributedBitmapBfs { trial: u64 },
    DistributedBfs,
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

/// How a strategy's run ended. One that declines leaves the query to the next.
pub(super) enum Attempt<T> {
    Done(T),
    Declined,
}

/// What is known of the rules.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Facts {
    pub(super) has_unit_costs: bool,
    pub(super) has_deadline: bool,
    /// Those of a state of one word.
    pub(super) word_bits: Option<u32>,
    /// Every move always applies, and only moves numbers about.
    pub(super) only_rearranges: bool,
    /// Into how many parts the state falls that change independently; 0 if that is not known.
    pub(super) parts: usize,
    /// `None` if they are too many to rank.
    pub(super) declared_states: Option<u64>,
}

impl Facts {
    pub(super) fn suit_estimates(&self) -> bool {
        self.word_bits.is_none_or(|bits| bits > PLAIN_BITS)
    }

    pub(super) fn suit_move_tables(&self) -> bool {
        self.has_unit_costs && PARTS.contains(&self.parts)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Query {
    Solve(SolveQuery),
    /// Many queries with one start and one goal each, and no option but time and memory.
    Batch {
        len: usize,
    },
    Explore {
        place: Place,
        ranked: Option<Ranked>,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SolveQuery {
    pub(super) counts_ways: bool,
    pub(super) needs_only_cost: bool,
    /// There is a stored table for its goal.
    pub(super) has_table: bool,
    pub(super) has_one_goal: bool,
    /// Move tables would take no time: they are made, or known to be too large.
    pub(super) knows_move_tables: bool,
}

/// Where an exploration keeps its states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Memory,
    Disk,
    Hosts,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ranked {
    pub(super) ranker: Ranker,
    pub(super) size: u64,
    pub(super) fits_in_memory: bool,
}

/// The last never declines, except for a batch, whose queries are then solved one by one.
pub(super) fn candidates(facts: &Facts, query: Query) -> Vec<Strategy> {
    match query {
        Query::Solve(query) => to_solve(facts, query),
        Query::Batch { len } if len < MIN_BATCH || !facts.has_unit_costs || facts.has_deadline => {
            Vec::new()
        }
        Query::Batch { len } => {
            vec![Strategy::BatchOnCsr { max_edges: MAX_EDGES.min(len * MAX_EDGES_A_QUERY) }]
        }
        Query::Explore { place, ranked } => to_explore(facts, place, ranked),
    }
}

fn to_solve(facts: &Facts, query: SolveQuery) -> Vec<Strategy> {
    let mut all = Vec::new();
    if query.has_table && !query.counts_ways {
        all.push(Strategy::TableLookup);
    }
    let is_large = |bytes: u64| bytes > QUICK_ARRAY;
    if query.counts_ways || !facts.has_unit_costs {
        match facts.word_bits.filter(|&bits| bits <= DENSE_BITS) {
            _ if query.counts_ways => {}
            _ if query.needs_only_cost => return vec![Strategy::UniformCost],
            Some(bits) if is_large(8 << bits) => all
                .extend([Strategy::Dijkstra { give_up_after: Some(SHORT) }, Strategy::UniformCost]),
            Some(_) => all.push(Strategy::UniformCost),
            None => {}
        }
        all.push(Strategy::Dijkstra { give_up_after: None });
        return all;
    }
    if query.has_one_goal && facts.only_rearranges {
        all.push(Strategy::BidirectionalBfs(Predecessors::InverseMoves));
        return all;
    }
    if query.has_one_goal && facts.suit_move_tables() {
        if !query.knows_move_tables && facts.declared_states.is_none_or(|size| size > LARGE) {
            all.push(Strategy::Bfs { give_up_after: Some(SHORT) });
        }
        all.push(Strategy::BidirectionalBfs(Predecessors::MoveTables));
    }
    if let Some(bits) = facts.word_bits.filter(|&bits| bits <= BITMAP_BITS) {
        let short = Strategy::Bfs { give_up_after: Some(SHORT) };
        if is_large((1 << bits) / 8) && !all.contains(&short) {
            all.push(short);
        }
        all.push(Strategy::DenseBfs { bits });
    }
    all.push(Strategy::Bfs { give_up_after: None });
    all
}

fn to_explore(facts: &Facts, place: Place, ranked: Option<Ranked>) -> Vec<Strategy> {
    let dense_after = ranked.map_or(u64::MAX, |ranked| ranked.size / DENSE);
    match (place, ranked) {
        (Place::Disk, _) => vec![Strategy::ExternalBfs { bitmap_after: dense_after }],
        (Place::Hosts, Some(ranked)) if ranked.size < MAX_DISTRIBUTED => vec![
            Strategy::DistributedBitmapBfs { trial: dense_after.min(MAX_TRIAL) },
            Strategy::DistributedBfs,
        ],
        (Place::Hosts, _) => vec![Strategy::DistributedBfs],
        (Place::Memory, _) if !facts.has_unit_costs => {
            vec![Strategy::Dijkstra { give_up_after: None }]
        }
        (Place::Memory, Some(ranked)) if ranked.fits_in_memory => vec![
            Strategy::Bfs { give_up_after: Some(dense_after) },
            Strategy::BitmapBfs(ranked.ranker),
        ],
        (Place::Memory, _) => vec![Strategy::Bfs { give_up_after: None }],
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TableLookup => "table look-up",
            Self::BatchOnCsr { .. } => "BFS on a table of all moves",
            Self::Bfs { .. } => "BFS",
            Self::BidirectionalBfs(Predecessors::InverseMoves) => "bidirectional BFS",
            Self::BidirectionalBfs(Predecessors::MoveTables) => {
                "bidirectional BFS with move tables"
            }
            Self::DenseBfs { .. } => "dense BFS",
            Self::Dijkstra { .. } => "Dijkstra",
            Self::UniformCost => "Dijkstra with a ring of buckets",
            Self::BitmapBfs(Ranker::Declared) => "bitmap BFS",
            Self::BitmapBfs(Ranker::MoveTables) => "bitmap BFS with move tables",
            Self::ExternalBfs { .. } => "external BFS",
            Self::DistributedBitmapBfs { .. } => "distributed bitmap BFS",
            Self::DistributedBfs => "distributed BFS",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Strategy::*;
    use super::*;

    #[test]
    fn each_kind_of_query_gets_its_searches() {
        let costs = Facts::default();
        let plain = Facts { has_unit_costs: true, ..costs };
        let pancakes = Facts { only_rearranges: true, ..plain };
        let cube = Facts { parts: 2, ..plain };
        let small_cube = Facts { declared_states: Some(LARGE), ..cube };
        let any_goal = SolveQuery::default();
        let one_goal = SolveQuery { has_one_goal: true, ..any_goal };
        let stored = SolveQuery { has_table: true, ..one_goal };
        let solve = Query::Solve;
        let explore = |place, size, fits_in_memory| {
            let ranked = Ranked { ranker: Ranker::Declared, size, fits_in_memory };
            Query::Explore { place, ranked: Some(ranked) }
        };
        let bfs = Bfs { give_up_after: None };
        let dijkstra = Dijkstra { give_up_after: None };
        let bits = |facts, bits| Facts { word_bits: Some(bits), ..facts };
        let short_bfs = Bfs { give_up_after: Some(4096) };
        let by_inverses = BidirectionalBfs(Predecessors::InverseMoves);
        let by_tables = BidirectionalBfs(Predecessors::MoveTables);
        let cases: &[(Facts, Query, &[Strategy])] = &[
            (plain, solve(one_goal), &[bfs]),
            (bits(plain, 22), solve(one_goal), &[DenseBfs { bits: 22 }, bfs]),
            (bits(plain, 28), solve(one_goal), &[short_bfs, DenseBfs { bits: 28 }, bfs]),
            (bits(plain, 29), solve(one_goal), &[bfs]),
            (bits(costs, 16), solve(one_goal), &[UniformCost, dijkstra]),
            (
                bits(costs, 24),
                solve(one_goal),
                &[Dijkstra { give_up_after: Some(4096) }, UniformCost, dijkstra],
            ),
            (costs, solve(SolveQuery { needs_only_cost: true, ..one_goal }), &[UniformCost]),
            (Facts { has_deadline: true, ..plain }, Query::Batch { len: 8 }, &[]),
            (costs, solve(stored), &[TableLookup, dijkstra]),
            (pancakes, solve(any_goal), &[bfs]),
            (pancakes, solve(stored), &[TableLookup, by_inverses]),
            (pancakes, solve(SolveQuery { counts_ways: true, ..stored }), &[dijkstra]),
            (cube, solve(one_goal), &[short_bfs, by_tables, bfs]),
            (cube, solve(SolveQuery { knows_move_tables: true, ..one_goal }), &[by_tables, bfs]),
            (small_cube, solve(one_goal), &[by_tables, bfs]),
            (Facts { parts: 9, ..cube }, solve(one_goal), &[bfs]),
            (plain, Query::Batch { len: 7 }, &[]),
            (costs, Query::Batch { len: 8 }, &[]),
            (plain, Query::Batch { len: 8 }, &[BatchOnCsr { max_edges: 1 << 15 }]),
            (plain, Query::Batch { len: 1 << 20 }, &[BatchOnCsr { max_edges: 1 << 23 }]),
            (costs, explore(Place::Memory, 1 << 22, true), &[dijkstra]),
            (
                plain,
                explore(Place::Memory, 1 << 22, true),
                &[short_bfs, BitmapBfs(Ranker::Declared)],
            ),
            (plain, explore(Place::Memory, 1 << 22, false), &[bfs]),
            (plain, Query::Explore { place: Place::Memory, ranked: None }, &[bfs]),
            (plain, explore(Place::Disk, 1 << 22, false), &[ExternalBfs { bitmap_after: 4096 }]),
            (
                plain,
                explore(Place::Hosts, 1 << 39, false),
                &[DistributedBitmapBfs { trial: 1 << 20 }, DistributedBfs],
            ),
            (plain, explore(Place::Hosts, 1 << 40, false), &[DistributedBfs]),
        ];
        for &(facts, query, expected) in cases {
            assert_eq!(candidates(&facts, query), expected, "{facts:?} {query:?}");
        }
    }
}
