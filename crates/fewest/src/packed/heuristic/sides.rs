//! The move tables of additive pattern databases, with the shared state kept apart from the pieces.
//! They are small enough for the cache, and a move of only the shared state changes none of them.

use foldhash::HashMap;

use super::abstraction::{Abstraction, INAPPLICABLE, operators_in};
use super::pattern_database::PatternDatabase;
use super::projection::Projections;

/// The operators of one shared state are numbered from 0, as its slots. A set of them is a byte.
const MAX_SLOTS: usize = 8;
/// A node has a word for each table, and a slot's table takes a byte.
const MAX_TABLES: usize = 255;
/// The most entries in the move table of one side.
const MAX_ENTRIES: usize = 1 << 23;

/// The rows or the columns of a table, without the shared state. Its lists are indexed by where its
/// pieces are, and then by the shared state.
pub(super) struct Side {
    /// The slots that apply, and those that it pays for.
    pub(super) slots: Vec<[u8; 2]>,
    /// For each slot, where the pieces go.
    pub(super) next: Vec<u16>,
    /// The row or the column.
    pub(super) numbers: Vec<u16>,
    /// Where the pieces are in each row or column.
    pub(super) pieces: Vec<u16>,
}

/// What all searches with one heuristic share.
pub(super) struct Sides {
    /// The most slots of a shared state, and the operator of each, by that state.
    pub(super) width: usize,
    pub(super) operators: Vec<u32>,
    /// The slot of each operator, and the shared state after it.
    pub(super) slots: Vec<(u8, u16)>,
    pub(super) tables: Vec<[Side; 2]>,
}

impl Sides {
    /// Returns `None` unless the tables have every piece, few operators apply at a time, and each
    /// of those changes only the table that pays for it.
    pub(super) fn new(projections: &Projections, tables: &[&PatternDatabase]) -> Option<Self> {
        let shared = &projections.shared;
        let kept: usize =
            tables.iter().map(|it| it.projections().count() - shared.projections.len()).sum();
        let applying = |state| operators_in(shared.applies(state).iter().copied());
        let width = (0..shared.len()).map(|state| applying(state).count()).max()?;
        if !projections.are_additive
            || kept != projections.unshared().len()
            || width > MAX_SLOTS
            || !(1..=MAX_TABLES).contains(&tables.len())
        {
            return None;
        }
        let (operators, slots) = (vec![0; shared.len() * width], vec![(0, 0); shared.operators]);
        let mut sides = Self { width, operators, slots, tables: Vec::new() };
        for state in 0..shared.len() {
            for (slot, operator) in applying(state).enumerate() {
                sides.operators[state * width + slot] = operator as u32;
                sides.slots[operator] = (slot as u8, shared.next(state)[operator]);
            }
        }
        for table in tables {
            let pair = [
                sides.side(&table.rows, shared, false)?,
                sides.side(&table.columns, shared, true)?,
            ];
            sides.tables.push(pair);
        }
        Some(sides)
    }

    fn side(&self, whole: &Abstraction, shared: &Abstraction, has_shared: bool) -> Option<Side> {
        let own = whole.projections.len() - if has_shared { shared.projections.len() } else { 0 };
        let mut known = HashMap::default();
        let mut pieces = Vec::new();
        for state in 0..whole.len() {
            let count = known.len() as u16;
            pieces.push(*known.entry(&whole.parts(state)[..own]).or_insert(count));
        }
        let len = Some(known.len() * shared.len()).filter(|len| len * self.width <= MAX_ENTRIES)?;
        let (mut slots, mut numbers, mut next) =
            (vec![[0; 2]; len], vec![0; len], vec![0; len * self.width]);
        let shared_states: HashMap<&[u16], usize> =
            (0..shared.len()).map(|it| (shared.parts(it), it)).collect();
        for state in 0..whole.len() {
            let only = has_shared.then(|| shared_states[&whole.parts(state)[own..]]);
            for at in only.map_or(0..shared.len(), |only| only..only + 1) {
                let index = usize::from(pieces[state]) * shared.len() + at;
                numbers[index] = state as u16;
                for (slot, operator) in operators_in(shared.applies(at).iter().copied()).enumerate()
                {
                    let to = whole.next(state)[operator];
                    if to == INAPPLICABLE {
                        continue;
                    }
                    let pays = whole.pays(state)[operator / 64] >> (operator % 64) & 1;
                    next[index * self.width + slot] = pieces[usize::from(to)];
                    slots[index] =
                        [slots[index][0] | 1 << slot, slots[index][1] | (pays as u8) << slot];
                    if pays == 0 && pieces[usize::from(to)] != pieces[state] {
                        return None;
                    }
                }
            }
        }
        Some(Side { slots, next, numbers, pieces })
    }
}
