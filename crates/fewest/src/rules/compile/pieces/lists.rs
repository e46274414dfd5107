//! Pieces whose places the state lists, as in `state box: [cell(G); 6]`.
//!
//! Each move runs with the agent and one piece at known places, and everything else unknown. So a
//! guard on other pieces may hold or fail, and a slide may stop anywhere. Every move of the real piece
//! is among those that are found.

use std::collections::{BTreeMap, BTreeSet};

use super::analysis::{Analysed, Family, MAX_PLACE_BITS, Obstacle, PieceAnalysis, Places};
use crate::packed::heuristic::{MAX_PIECES, PieceModel, Positions, Shift, Transition};
use crate::rules::compile::algebra::{Condition, Emitted, FALSE, Loops, Routine, Value};
use crate::rules::language::Span;

/// Pieces are not proved distinct if that takes more runs of a move than this, as slides do.
const MAX_DISTINCT_RUNS: usize = 1 << 15;

/// What a move can do to one piece from one position of the agent, if it leads to another.
#[derive(Default)]
struct Effects {
    /// The places at which the piece can stay.
    stays: Vec<u16>,
    /// The least cost of each shift from one place to another.
    shifts: BTreeMap<(u16, u16), u64>,
}

/// A position of the agent, the index of a move, and the agent's next position.
type Step = (u16, usize, u16);

struct Reader<'a, 'b> {
    analysis: &'a mut PieceAnalysis<'b>,
    agent: &'a [usize],
    family: &'a Family,
    /// The state with nothing known.
    words: Vec<Value>,
    positions: Places,
    places: Places,
    effects: BTreeMap<Step, Vec<Effects>>,
    /// Some move costs 0, and some such move changes more than the agent.
    has_free_moves: bool,
    changes_more_freely: bool,
}

impl PieceAnalysis<'_> {
    /// The model of the first family of pieces that has one, and that the goal says something of.
    pub(crate) fn listed_pieces(&mut self) -> Analysed<PieceModel> {
        let mut obstacle = None;
        for family in self.families(false) {
            if self.bits(&family[0]) > MAX_PLACE_BITS || family.len() > MAX_PIECES {
                continue;
            }
            let mut agents = vec![self.agent(), Vec::new()];
            agents.retain(|agent| !family.iter().flatten().any(|slot| agent.contains(slot)));
            agents.dedup();
            for agent in agents {
                match Reader::new(self, &agent, &family).and_then(Reader::model) {
                    Err(Obstacle::Rules(span, why)) => obstacle = obstacle.or(Some((span, why))),
                    ended => return ended,
                }
            }
        }
        let (span, why) = obstacle.unwrap_or((None, "the state has no array of small pieces"));
        Err(Obstacle::Rules(span, why))
    }
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(
        analysis: &'a mut PieceAnalysis<'b>,
        agent: &'a [usize],
        family: &'a Family,
    ) -> Analysed<Self> {
        let (mut positions, mut places) = (Places::default(), Places::default());
        for start in analysis.starts()? {
            let stored =
                |slots: &[usize]| slots.iter().map(|&it| analysis.stored(it, start)).collect();
            positions.number(stored(agent), None)?;
            for piece in family {
                places.number(stored(piece), None)?;
            }
        }
        let (words, effects) = (analysis.fresh_variables(|_| 0), BTreeMap::new());
        let (has_free_moves, changes_more_freely) = (false, false);
        Ok(Self {
            analysis,
            agent,
            family,
            words,
            positions,
            places,
            effects,
            has_free_moves,
            changes_more_freely,
        })
    }

    fn model(mut self) -> Analysed<PieceModel> {
        let moves = self.analysis.moves()?;
        // Without an agent, a move that leaves a piece alone tells nothing of it.
        let mut wanted = Vec::new();
        for (index, (span, routine)) in moves.iter().enumerate() {
            let mut all = Vec::new();
            if self.agent.is_empty() {
                let emitted =
                    routine.emitted(&mut self.analysis.algebra, &self.words, Loops::Summarised);
                all = emitted.map_err(|limit| limit.at(Some(*span)))?;
            }
            let changes = |&slot: &usize| all.iter().any(|it| it.words[slot] != self.words[slot]);
            let is_wanted =
                |&piece: &usize| !self.agent.is_empty() || self.family[piece].iter().any(changes);
            wanted.extend((0..self.family.len()).filter(is_wanted).map(|piece| (index, piece)));
        }
        // For each position of the agent, the number of places that have been tried with it.
        let mut tried = Vec::new();
        while let Some(position) =
            (0..self.positions.0.len()).find(|&it| tried.get(it) != Some(&self.places.0.len()))
        {
            tried.resize(self.positions.0.len(), 0);
            let places = tried[position]..self.places.0.len();
            tried[position] = places.end;
            for &(index, piece) in &wanted {
                for place in places.clone() {
                    self.try_move(&moves[index], (position, index), piece, place)?;
                }
                self.analysis.spend(0, None)?;
            }
        }
        let are_distinct = self.are_distinct(&moves)?;
        let (graphs, graph_of) = self.graphs(are_distinct);
        let Self { analysis, agent, family, positions, places, .. } = self;
        let fields = |piece: &Vec<usize>| piece.iter().map(|&slot| analysis.field(slot)).collect();
        Ok(PieceModel {
            words: analysis.layout.words,
            agent: positions.coordinates(analysis, agent),
            positions: Positions::Listed(
                places.coordinates(analysis, &family[0]),
                family.iter().map(fields).collect(),
            ),
            graphs,
            graph_of,
            has_free_agent: !agent.is_empty() && self.has_free_moves && !self.changes_more_freely,
            agent_moves: Vec::new(),
            goals: analysis.listed_targets(family, &places, are_distinct)?,
        })
    }

    /// The state with the agent and some pieces at known places.
    fn state(&self, position: usize, pieces: &[(usize, usize)]) -> Vec<Value> {
        let mut words = self.words.clone();
        self.positions.put(&mut words, self.agent, position);
        for &(piece, place) in pieces {
            self.places.put(&mut words, &self.family[piece], place);
        }
        words
    }

    /// Each combination of numbers that some slots can store after a move, with the condition for it.
    fn outcomes(
        &mut self,
        span: Span,
        emitted: &Emitted,
        slots: &[usize],
    ) -> Analysed<Vec<(Vec<i64>, Condition)>> {
        let mut all = vec![(Vec::new(), emitted.guard)];
        for &slot in slots {
            for (stored, guard) in std::mem::take(&mut all) {
                for (value, holds) in self.analysis.algebra.cases(emitted.words[slot], guard) {
                    let Value::Known(number) = value else {
                        let why = "computes one piece's place from other numbers of the state";
                        return Err(Obstacle::Rules(Some(span), why));
                    };
                    all.push(([&stored[..], &[number]].concat(), holds));
                }
            }
        }
        Ok(all)
    }

    fn try_move(
        &mut self,
        (span, routine): &(Span, Routine),
        (position, index): (usize, usize),
        piece: usize,
        place: usize,
    ) -> Analysed<()> {
        let words = self.state(position, &[(piece, place)]);
        let slots = [self.agent, &self.family[piece]].concat();
        for emitted in self.analysis.emitted(Some(*span), routine, &words)? {
            for (mut stored, holds) in self.outcomes(*span, &emitted, &slots)? {
                let to = self.places.number(stored.split_off(self.agent.len()), Some(*span))?;
                let step = (position as u16, index, self.positions.number(stored, Some(*span))?);
                let cost = self.least_cost(&emitted, holds, &words);
                let pieces = || self.family.iter().map(|_| Effects::default()).collect();
                let effects = &mut self.effects.entry(step).or_insert_with(pieces)[piece];
                if usize::from(to) == place {
                    effects.stays.push(to);
                } else {
                    let least = effects.shifts.entry((place as u16, to)).or_insert(cost);
                    *least = cost.min(*least);
                }
            }
        }
        Ok(())
    }

    /// The least that a move costs where `holds`. It also notes what the move changes if it is free.
    fn least_cost(&mut self, emitted: &Emitted, holds: Condition, before: &[Value]) -> u64 {
        let algebra = &mut self.analysis.algebra;
        let mut least = u64::MAX;
        for (cost, holds) in algebra.cases(emitted.cost, holds) {
            let cost = if let Value::Known(cost) = cost { cost.max(0) as u64 } else { 0 };
            least = least.min(cost);
            if cost == 0 && !self.changes_more_freely {
                self.has_free_moves = true;
                let mut others = (0..before.len()).filter(|slot| !self.agent.contains(slot));
                self.changes_more_freely = others.any(|slot| {
                    let [old, new] = [before[slot], emitted.words[slot]];
                    old != new && algebra.cases(old, holds) != algebra.cases(new, holds)
                });
            }
        }
        least
    }

    /// How many pieces one step may shift at once, if they are at distinct places or if not.
    fn movers(pieces: &[Effects], are_distinct: bool) -> usize {
        let count = pieces.iter().filter(|effects| !effects.shifts.is_empty()).count();
        let shifts = pieces.iter().flat_map(|effects| effects.shifts.keys());
        let origins: BTreeSet<u16> = shifts.map(|shift| shift.0).collect();
        if are_distinct { count.min(origins.len()) } else { count }
    }

    /// Proves by induction that no two pieces ever share a place. While they are distinct, a move
    /// must shift at most one, and never to the place of another.
    fn are_distinct(&mut self, moves: &[(Span, Routine)]) -> Analysed<bool> {
        let analysis = &*self.analysis;
        let has_distinct_pieces = |start: &[u64]| {
            let stored =
                |piece: &Vec<usize>| piece.iter().map(|&it| analysis.stored(it, start)).collect();
            self.family.iter().map(stored).collect::<BTreeSet<Vec<_>>>().len() == self.family.len()
        };
        let mut by_move = BTreeMap::<_, Vec<(usize, u16, u16)>>::new();
        for (&(position, index, _), pieces) in &self.effects {
            if Self::movers(pieces, true) > 1 {
                return Ok(false);
            }
            for (piece, effects) in pieces.iter().enumerate() {
                let shifts = effects.shifts.keys().map(|&(from, to)| (piece, from, to));
                by_move.entry((usize::from(position), index)).or_default().extend(shifts);
            }
        }
        let runs = by_move.values().map(Vec::len).sum::<usize>() * self.family.len();
        if runs > MAX_DISTINCT_RUNS || !analysis.starts()?.all(has_distinct_pieces) {
            return Ok(false);
        }
        for ((position, index), shifts) in by_move {
            let (span, routine) = &moves[index];
            for (piece, from, to) in shifts {
                for other in (0..self.family.len()).filter(|&other| other != piece) {
                    let words = self.state(position, &[(piece, from.into()), (other, to.into())]);
                    let place = &self.places.0[usize::from(to)];
                    for emitted in self.analysis.emitted(Some(*span), routine, &words)? {
                        let given = self.family[piece].iter().copied().zip(place.iter().copied());
                        let arrives = self.analysis.all_equal(&emitted.words, given);
                        if self.analysis.algebra.and(emitted.guard, arrives) != FALSE {
                            return Ok(false);
                        }
                    }
                }
            }
            self.analysis.spend(0, None)?;
        }
        self.analysis.spend(0, None).map(|()| true)
    }

    /// The distinct graphs of the pieces, and the index of each piece's.
    fn graphs(&self, are_distinct: bool) -> (Vec<Vec<Transition>>, Vec<usize>) {
        let mut all = vec![BTreeSet::new(); self.family.len()];
        for (&(from, _, to), pieces) in &self.effects {
            let movers = Self::movers(pieces, are_distinct);
            // A piece that stays may be any of them. Without an agent, those that do were not tried.
            let is_blocked =
                |place: &u16| pieces.iter().all(|it| it.stays.binary_search(place).is_err());
            let places = 0..if self.agent.is_empty() { 0 } else { self.places.0.len() as u16 };
            let blockers: Vec<u16> = places.filter(is_blocked).collect();
            for (graph, effects) in all.iter_mut().zip(pieces) {
                let shift = |(&(from, to), &cost)| Shift {
                    from,
                    to,
                    cost,
                    movers,
                    needs_room: are_distinct,
                };
                let shifts: Vec<Shift> = effects.shifts.iter().map(shift).collect();
                if from != to || !shifts.is_empty() {
                    graph.insert(Transition { from, to, blockers: blockers.clone(), shifts });
                }
            }
        }
        let mut graphs = indexmap::IndexSet::new();
        let graph_of = all.into_iter().map(|it| graphs.insert_full(Vec::from_iter(it)).0).collect();
        (graphs.into_iter().collect(), graph_of)
    }
}
