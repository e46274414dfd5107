//! Deadlock tables (Junghanns and Schaeffer, 1998): the pairs of places from which two pieces cannot
//! both reach targets, as when two boxes stand side by side at a wall.
//!
//! A search backwards from the targets marks the pairs that are alive, for each position of the agent.

use super::piece_model::{PieceModel, Transition};
use crate::base::{Budget, StopReason, filled};

/// No table is made that has more entries than this, or that takes more steps to fill.
const MAX_ENTRIES: usize = 1 << 21;
const MAX_STEPS: usize = 1 << 25;
const ENTRIES_PER_POLL: usize = 1 << 12;

pub(super) struct Deadlocks {
    /// The pieces, which move alike and share their targets.
    pieces: Vec<usize>,
    places: usize,
    /// By the agent's position, and then by the two places in either order.
    is_alive: Vec<bool>,
}

impl Deadlocks {
    /// Returns `None` unless the goal is one matching of pieces that move alike, one at a time.
    pub(super) fn new(model: &PieceModel, budget: &Budget) -> Result<Option<Self>, StopReason> {
        let (places, positions) = (model.positions.places(), model.agent.len);
        let [targets] = &model.goals[..] else { return Ok(None) };
        let Some(target) = targets.iter().max_by_key(|it| it.pieces.len()) else { return Ok(None) };
        let graph = model.graph_of[target.pieces[0]];
        let shifts = || model.graphs[graph].iter().flat_map(|transition| &transition.shifts);
        let steps = model.graphs[graph].len() + shifts().count();
        if target.pieces.len() < 2
            || places * places * positions > MAX_ENTRIES
            || target.pieces.iter().any(|&piece| model.graph_of[piece] != graph)
            || steps.saturating_mul(places * places) > MAX_STEPS
            || shifts().next().is_none()
            || shifts().any(|shift| shift.movers > 1 || !shift.needs_room)
        {
            return Ok(None);
        }
        let mut into: Vec<Vec<&Transition>> = vec![Vec::new(); positions];
        for transition in &model.graphs[graph] {
            into[usize::from(transition.to)].push(transition);
        }
        let mut is_alive = filled(places * places * positions, false)?;
        let mut mark = |open: &mut Vec<[u16; 3]>, position: u16, one: u16, other: u16| {
            let [position_index, a, b] = [position, one, other].map(usize::from);
            let table = &mut is_alive[position_index * places * places..];
            if one != other && !table[a * places + b] {
                (table[a * places + b], table[b * places + a]) = (true, true);
                open.push([position, one, other]);
            }
        };
        let mut ends = target.sets.concat();
        ends.sort_unstable();
        ends.dedup();
        let mut open = Vec::new();
        for position in 0..positions as u16 {
            for &one in &ends {
                ends.iter().for_each(|&other| mark(&mut open, position, one, other));
            }
        }
        for done in 1usize.. {
            let Some([position, one, other]) = open.pop() else { break };
            for Transition { from, blockers, shifts, .. } in &into[usize::from(position)] {
                let stays = |place: u16| blockers.binary_search(&place).is_err();
                if stays(one) && stays(other) {
                    mark(&mut open, *from, one, other);
                }
                for shift in shifts {
                    if shift.to == one && stays(other) {
                        mark(&mut open, *from, shift.from, other);
                    } else if shift.to == other && stays(one) {
                        mark(&mut open, *from, one, shift.from);
                    }
                }
            }
            if done.is_multiple_of(ENTRIES_PER_POLL) {
                budget.poll(0)?;
            }
        }
        Ok(Some(Self { pieces: target.pieces.clone(), places, is_alive }))
    }

    pub(super) fn bytes(&self) -> usize {
        self.is_alive.len()
    }

    #[inline]
    pub(super) fn is_dead(&self, places: &[usize], position: usize) -> bool {
        self.pieces.iter().enumerate().any(|(index, &piece)| {
            let row = &self.is_alive[(position * self.places + places[piece]) * self.places..];
            self.pieces[..index].iter().any(|&other| !row[places[other]])
        })
    }
}
