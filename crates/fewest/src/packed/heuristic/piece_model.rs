//! How each piece of a puzzle can move if the others do not get in its way, and where it must go.
//!
//! A piece has a *place*. The *agent* is the part of the state that pushes pieces, such as the man of
//! Sokoban, and has a *position*. A puzzle without an agent has one position.

use super::model::BitField;
use crate::packed::{Bits, Symmetry};

/// A heuristic follows at most this many pieces.
pub(crate) const MAX_PIECES: usize = 64;

/// Numbers the values that some fields can have together.
pub(crate) struct Coordinates {
    fields: Vec<BitField>,
    /// The number of each value, by the fields' bits end to end.
    numbers: Vec<u16>,
    pub(crate) len: usize,
}

impl Coordinates {
    pub(crate) fn new<'a>(
        fields: Vec<BitField>,
        values: impl ExactSizeIterator<Item = &'a Vec<i64>>,
    ) -> Self {
        let mut numbers = vec![0; 1 << fields.iter().map(|field| field.bits).sum::<u32>()];
        let len = values.len();
        for (number, value) in (0..).zip(values) {
            let bits = fields
                .iter()
                .zip(value)
                .fold(0, |all, (field, &it)| all << field.bits | it as usize);
            numbers[bits] = number;
        }
        Self { fields, numbers, len }
    }

    #[inline]
    pub(crate) fn of(&self, state: &[u64]) -> usize {
        self.in_fields(&self.fields, state)
    }

    /// The number of the value in other fields of the same widths.
    #[inline]
    fn in_fields(&self, fields: &[BitField], state: &[u64]) -> usize {
        let bits = fields.iter().fold(0, |all, field| all << field.bits | field.get(state));
        self.numbers[bits].into()
    }
}

/// How the state says where the pieces are.
pub(crate) enum Positions {
    /// Each piece has fields of its own.
    Listed(Coordinates, Vec<Vec<BitField>>),
    /// Each place is a field, and a piece is one of these values in it.
    Tokens(Vec<BitField>, Vec<usize>),
}

impl Positions {
    pub(super) fn places(&self) -> usize {
        match self {
            Self::Listed(coordinates, _) => coordinates.len,
            Self::Tokens(cells, _) => cells.len(),
        }
    }

    /// Writes the place of each piece. One more entry may be overwritten.
    #[inline]
    pub(super) fn find(&self, state: &[u64], places: &mut [usize; MAX_PIECES + 1]) {
        match self {
            Self::Listed(coordinates, pieces) => {
                for (place, fields) in places.iter_mut().zip(pieces) {
                    *place = coordinates.in_fields(fields, state);
                }
            }
            Self::Tokens(cells, kinds) => {
                let mut found = 0;
                for &kind in kinds {
                    for (place, cell) in cells.iter().enumerate() {
                        places[found] = place;
                        found += usize::from(cell.get(state) == kind);
                    }
                }
            }
        }
    }
}

/// A piece's move from one place to another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shift {
    pub(crate) from: u16,
    pub(crate) to: u16,
    pub(crate) cost: u64,
    /// The most pieces that the move shifts at once, and that share its cost.
    pub(crate) movers: usize,
    /// No other piece may be at `to`.
    pub(crate) needs_room: bool,
}

/// A move of the agent from one position to another, with what it can do to a piece.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Transition {
    pub(crate) from: u16,
    pub(crate) to: u16,
    /// The places at which the piece cannot stay during the move, in order.
    pub(crate) blockers: Vec<u16>,
    pub(crate) shifts: Vec<Shift>,
}

/// Some pieces, each of which must end in a set of places that no other of them takes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    pub(super) pieces: Vec<usize>,
    pub(super) sets: Vec<Vec<u16>>,
}

impl Target {
    /// The targets of `pieces` that must fill the `needed` places, and may only be at `allowed` ones.
    pub(crate) fn filling(
        pieces: &[usize],
        needed: Vec<u16>,
        allowed: Vec<u16>,
        are_distinct: bool,
    ) -> Vec<Self> {
        let each =
            |places: Vec<u16>| places.into_iter().map(|place| vec![place]).collect::<Vec<_>>();
        let sets = match needed.len() {
            0 if are_distinct && pieces.len() > 1 && allowed.len() <= MAX_PIECES => each(allowed),
            0 => {
                let alone = |&piece| Self { pieces: vec![piece], sets: vec![allowed.clone()] };
                return pieces.iter().map(alone).collect();
            }
            count if count > pieces.len() => Vec::new(),
            count => [each(needed), vec![allowed; pieces.len() - count]].concat(),
        };
        vec![Self { pieces: pieces.to_vec(), sets }]
    }
}

/// One way in which a real move applies at one position of the agent.
pub(crate) struct AgentMove {
    pub(crate) to: u16,
    pub(crate) cost: u64,
    /// It applies if some words have these bits under a mask. None of those is the agent's.
    pub(crate) needs: Vec<Masked>,
    /// The bits that it sets, with the agent's.
    pub(crate) sets: Vec<Masked>,
}

#[derive(Clone, Copy)]
pub(crate) struct Masked {
    pub(crate) word: usize,
    pub(crate) mask: u64,
    pub(crate) bits: u64,
}

impl Masked {
    /// The bits of some fields with their values, a word at a time.
    pub(crate) fn of(values: impl Iterator<Item = (BitField, i64)>) -> Vec<Self> {
        let one = |(field, value): (BitField, i64)| {
            let mask = ((1 << field.bits) - 1) << field.shift;
            Self { word: field.word, mask, bits: (value as u64) << field.shift }
        };
        let mut all: Vec<Self> = values.map(one).collect();
        all.dedup_by(|later, kept| {
            if later.word == kept.word {
                (kept.mask, kept.bits) = (kept.mask | later.mask, kept.bits | later.bits);
            }
            later.word == kept.word
        });
        all
    }
}

pub(crate) struct PieceModel {
    /// The number of words in a state.
    pub(crate) words: usize,
    pub(crate) agent: Coordinates,
    pub(crate) positions: Positions,
    pub(crate) graphs: Vec<Vec<Transition>>,
    /// The index of each piece's graph.
    pub(crate) graph_of: Vec<usize>,
    /// Some moves cost 0, and those change only the agent.
    pub(crate) has_free_agent: bool,
    /// All the real moves, by the agent's position, or nothing if they are not known.
    pub(crate) agent_moves: Vec<Vec<AgentMove>>,
    /// The cases of the goal. In one case, no piece has two targets.
    pub(crate) goals: Vec<Vec<Target>>,
}

impl PieceModel {
    /// Whether the model also holds for the states that `symmetry` makes of reachable ones. It does
    /// if that exchanges whole listed pieces, or parts of the state that the model ignores.
    pub(crate) fn allows(&self, symmetry: &Symmetry) -> bool {
        let (cells, pieces) = match &self.positions {
            Positions::Listed(_, pieces) => (&[][..], &pieces[..]),
            Positions::Tokens(cells, _) => (&cells[..], &[][..]),
        };
        let mut fixed = self.agent.fields.iter().chain(cells);
        let holds = |bits: &[Bits], field: &BitField| {
            bits.iter().any(|it| it.overlaps(field.word, field.shift, field.bits))
        };
        let whole_pieces = |bits: &Vec<Bits>| {
            let held = pieces.iter().filter(|piece| piece.iter().any(|field| holds(bits, field)));
            held.map(|piece| piece.iter().all(|it| it.bits == 0 || holds(bits, it)))
                .collect::<Vec<_>>()
        };
        let is_whole = |class: &Vec<Vec<Bits>>| {
            class.iter().all(|bits| whole_pieces(bits).is_empty())
                || class.iter().all(|bits| whole_pieces(bits) == [true])
        };
        let classes = symmetry.classes();
        !fixed.any(|field| classes.iter().flatten().any(|bits| holds(bits, field)))
            && classes.iter().all(is_whole)
    }
}
