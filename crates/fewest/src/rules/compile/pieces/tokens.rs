//! Pieces that are marks in an array of cells, as in `state box: [[0..2; W]; H]`.
//!
//! Each move runs with the agent at a known position, where it must read few cells. Trying all
//! their values then shows each way in which it takes tokens from cells and puts them on others.

use std::collections::BTreeSet;
use std::ops::Range;

use super::analysis::{Analysed, MAX_PLACES, Obstacle, PieceAnalysis, Places};
use crate::packed::heuristic::{
    AgentMove, MAX_PIECES, Masked, PieceModel, Positions, Shift, Target, TokenCount, Transition,
};
use crate::rules::compile::algebra::{Emitted, Value};
use crate::rules::language::Span;

/// An array of cells has at most this many values, and more cells than values.
const MAX_VALUES: usize = 16;
/// The most combinations of the numbers that one move reads.
const MAX_COMBINATIONS: usize = 1 << 10;
/// About how many nanoseconds it takes to evaluate one number of a successor.
const EVALUATION_EFFORT: u64 = 50;

/// One way in which a move applies.
struct Operator {
    /// The agent's position before and after it.
    from: u16,
    to: u16,
    cost: u64,
    /// Each slot that it reads or changes, other than the agent's, with what that stores before and after.
    slots: Vec<(usize, i64, i64)>,
}

impl Operator {
    /// The cells that it takes a token of `kind` from, and those that it puts one on.
    fn changes(&self, cells: &Range<usize>, kind: i64) -> [Vec<usize>; 2] {
        let changed = || self.slots.iter().filter(|it| cells.contains(&it.0) && it.1 != it.2);
        let taken = changed().filter(|it| it.1 == kind).map(|it| it.0).collect();
        [taken, changed().filter(|it| it.2 == kind).map(|it| it.0).collect()]
    }
}

/// What the tokens of an array give.
pub(crate) enum Tokens {
    /// The moves shift them.
    Shifted(Box<PieceModel>),
    /// The moves add or remove them.
    Counted(TokenCount),
}

impl PieceAnalysis<'_> {
    /// Returns `None` if the state has no array of cells.
    pub(crate) fn tokens(&mut self) -> Analysed<Option<Tokens>> {
        let (agent, layout) = (self.agent(), self.layout);
        let is_cells = |span: &&Range<usize>| {
            let slots = &layout.slots[(*span).clone()];
            let values = 2..slots.len().min(MAX_VALUES + 1);
            slots.first().is_some_and(|first| {
                values.contains(&first.values()) && slots.iter().all(|it| it.high == first.high)
            }) && !agent.contains(&span.start)
        };
        let arrays: Vec<_> = layout.spans.iter().filter(is_cells).collect();
        if arrays.is_empty() {
            return Ok(None);
        }
        let (positions, operators) = self.operators(&agent)?;
        for &cells in &arrays {
            if let Some(model) = self.shifted(cells, (&agent, &positions), &operators)? {
                return Ok(Some(Tokens::Shifted(model.into())));
            }
        }
        let mut counts = Vec::new();
        for cells in arrays {
            for kind in 0..layout.slots[cells.start].values() as i64 {
                counts.push(self.counted(cells, kind, &operators)?);
            }
        }
        let first = &self.starts[..layout.words];
        let best = counts.into_iter().max_by_key(|count| count.of(first));
        Ok(best.filter(|count| count.of(first) > 0).map(Tokens::Counted))
    }

    /// The positions that the agent may reach, and the operators from those.
    fn operators(&mut self, agent: &[usize]) -> Analysed<(Places, Vec<Operator>)> {
        let (mut positions, mut operators) = (Places::default(), Vec::new());
        for start in self.starts()? {
            positions.number(agent.iter().map(|&slot| self.stored(slot, start)).collect(), None)?;
        }
        let (moves, mut words) = (self.moves()?, self.fresh_variables(|_| 0));
        let mut from = 0;
        while from < positions.0.len() {
            positions.put(&mut words, agent, from);
            for (span, routine) in moves.iter() {
                for emitted in self.emitted(Some(*span), routine, &words)? {
                    for (next, cost, slots) in self.combinations(*span, &emitted, &words, agent)? {
                        let to = positions.number(next, Some(*span))?;
                        operators.push(Operator { from: from as u16, to, cost, slots });
                    }
                }
            }
            from += 1;
        }
        Ok((positions, operators))
    }

    /// For each combination of what a move reads in which it applies: the agent after it, its cost,
    /// and [`Operator::slots`].
    #[expect(clippy::type_complexity, reason = "the three parts go straight into an operator")]
    fn combinations(
        &mut self,
        span: Span,
        emitted: &Emitted,
        before: &[Value],
        agent: &[usize],
    ) -> Analysed<Vec<(Vec<i64>, u64, Vec<(usize, i64, i64)>)>> {
        let Emitted { guard, ref words, cost } = *emitted;
        let mut values = vec![guard.into(), cost];
        for (&old, &new) in before.iter().zip(words).filter(|pair| pair.0 != pair.1) {
            values.extend([old, new]);
        }
        let read = self.algebra.slots_of(&values);
        let radices: Vec<usize> =
            read.iter().map(|&slot| self.layout.slots[slot].values()).collect();
        let count = radices.iter().fold(1, |all: usize, &radix| all.saturating_mul(radix));
        if count > MAX_COMBINATIONS {
            return Err(Obstacle::Rules(Some(span), "reads too many numbers of the state"));
        }
        self.spend(EVALUATION_EFFORT * (count * (values.len() + read.len())) as u64, Some(span))?;
        let mut all = Vec::new();
        for combination in 0..count {
            let stored = |slot: usize| {
                let index = read.iter().position(|&it| it == slot)?;
                Some(
                    (combination / radices[..index].iter().product::<usize>() % radices[index])
                        as i64,
                )
            };
            let of =
                |value| self.algebra.evaluate(value, &stored).expect("all that it reads is given");
            if of(guard.into()) != 0 {
                let slots = read.iter().map(|&slot| (slot, of(before[slot]), of(words[slot])));
                let next = agent.iter().map(|&slot| of(words[slot])).collect();
                all.push((next, of(cost) as u64, slots.collect()));
            }
        }
        Ok(all)
    }

    /// The cells that hold a token of `kind` in a state.
    fn holding(&self, cells: &Range<usize>, kind: i64, state: &[u64]) -> Vec<usize> {
        cells.clone().filter(|&cell| self.stored(cell, state) == kind).collect()
    }

    /// The model of the kinds of token that are never added or removed, apart from the commonest.
    fn shifted(
        &mut self,
        cells: &Range<usize>,
        (agent, positions): (&[usize], &Places),
        operators: &[Operator],
    ) -> Analysed<Option<PieceModel>> {
        let starts = self.starts()?;
        let count = |kind: i64| self.holding(cells, kind, &self.starts[..self.layout.words]).len();
        let mut kinds: Vec<i64> = (0..self.layout.slots[cells.start].values() as i64).collect();
        kinds.sort_by_key(|&kind| count(kind));
        kinds.pop();
        kinds.retain(|&kind| {
            let changes = || operators.iter().map(|it| it.changes(cells, kind).map(|it| it.len()));
            count(kind) > 0
                && changes().any(|it| it == [1, 1])
                && changes().all(|it| it == [0, 0] || it == [1, 1])
                && starts.clone().all(|start| self.holding(cells, kind, start).len() == count(kind))
        });
        let counts: Vec<usize> = kinds.iter().map(|&kind| count(kind)).collect();
        let mut places = BTreeSet::new();
        for &kind in &kinds {
            places.extend(starts.clone().flat_map(|start| self.holding(cells, kind, start)));
            places.extend(operators.iter().flat_map(|it| it.changes(cells, kind)).flatten());
        }
        let places = Vec::from_iter(places);
        if kinds.is_empty()
            || counts.iter().sum::<usize>() > MAX_PIECES
            || places.len() > MAX_PLACES
        {
            return Ok(None);
        }
        let place = |cell: usize| places.binary_search(&cell).ok().map(|place| place as u16);
        let mut graphs = vec![BTreeSet::new(); kinds.len()];
        for operator @ &Operator { from, to, cost, .. } in operators {
            let movers =
                kinds.iter().filter(|&&it| !operator.changes(cells, it)[0].is_empty()).count();
            for (graph, &kind) in graphs.iter_mut().zip(&kinds) {
                let [taken, put] = operator.changes(cells, kind);
                let shift = |(from, to)| {
                    Some(Shift {
                        from: place(from)?,
                        to: place(to)?,
                        cost,
                        movers,
                        needs_room: true,
                    })
                };
                let shifts = taken.into_iter().zip(put).filter_map(shift).collect();
                let blocks = operator.slots.iter().filter(|it| (it.1, it.2) != (kind, kind));
                let blockers: BTreeSet<u16> = blocks.filter_map(|it| place(it.0)).collect();
                graph.insert(Transition { from, to, blockers: Vec::from_iter(blockers), shifts });
            }
        }
        let (mut graph_of, mut targets) = (Vec::new(), Vec::new());
        for (graph, (&kind, &count)) in kinds.iter().zip(&counts).enumerate() {
            let pieces: Vec<usize> = (graph_of.len()..graph_of.len() + count).collect();
            graph_of.extend(vec![graph; count]);
            let [needed, allowed] = self.goal_cells(&places, kind)?;
            if !needed.is_empty() || allowed.len() < places.len() {
                targets.extend(Target::filling(&pieces, needed, allowed, true));
            }
        }
        let free = || operators.iter().filter(|operator| operator.cost == 0);
        let fields = places.iter().map(|&cell| self.field(cell)).collect();
        Ok((!targets.is_empty()).then(|| PieceModel {
            words: self.layout.words,
            agent: positions.coordinates(self, agent),
            positions: Positions::Tokens(fields, kinds.iter().map(|&kind| kind as usize).collect()),
            graphs: graphs.into_iter().map(Vec::from_iter).collect(),
            graph_of,
            has_free_agent: free().next().is_some()
                && free().flat_map(|it| &it.slots).all(|it| it.1 == it.2),
            agent_moves: self.agent_moves(agent, positions, operators),
            goals: vec![targets],
        }))
    }

    fn agent_moves(
        &self,
        agent: &[usize],
        positions: &Places,
        operators: &[Operator],
    ) -> Vec<Vec<AgentMove>> {
        let mut all: Vec<Vec<AgentMove>> = positions.0.iter().map(|_| Vec::new()).collect();
        for &Operator { from, to, cost, ref slots } in operators {
            let masked = |values: &mut dyn Iterator<Item = (usize, i64)>| {
                Masked::of(values.map(|it| (self.field(it.0), it.1)))
            };
            let needs = masked(&mut slots.iter().map(|it| (it.0, it.1)));
            let position = agent.iter().copied().zip(positions.0[usize::from(to)].iter().copied());
            let sets = masked(&mut position.chain(slots.iter().map(|it| (it.0, it.2))));
            all[usize::from(from)].push(AgentMove { to, cost, needs, sets });
        }
        all
    }

    /// The indices of the `cells` that hold a token of `kind` in every goal, and of those that may in some.
    fn goal_cells(&mut self, cells: &[usize], kind: i64) -> Analysed<[Vec<u16>; 2]> {
        let (code, words) = (self.goal_code()?, self.fresh_variables(|_| 0));
        let goal = self.goal(&code, &words)?;
        let mut found = [Vec::new(), Vec::new()];
        for (index, &cell) in (0..).zip(cells) {
            let can_store =
                |value| self.algebra.can_hold(goal, &|slot| (slot == cell).then_some(value));
            let mut others = (0..self.layout.slots[cell].values() as i64).filter(|&it| it != kind);
            if can_store(kind) {
                found[0].extend((!others.any(can_store)).then_some(index));
                found[1].push(index);
            }
            self.spend(EVALUATION_EFFORT * words.len() as u64, None)?;
        }
        Ok(found)
    }

    /// The bound from how many tokens of `kind` must be added or removed.
    fn counted(
        &mut self,
        cells: &Range<usize>,
        kind: i64,
        operators: &[Operator],
    ) -> Analysed<TokenCount> {
        let all = Vec::from_iter(cells.clone());
        let [needed, allowed] = self.goal_cells(&all, kind)?;
        let fields = all.iter().map(|&cell| self.field(cell)).collect();
        let mut count =
            TokenCount::new(self.layout.words, fields, kind as usize, needed.len()..=allowed.len());
        for operator in operators {
            let [taken, put] = operator.changes(cells, kind);
            count.allow(taken.len(), put.len(), operator.cost);
        }
        Ok(count)
    }
}
