//! The code, the variables and the effort that the analyses of pieces share.

use std::rc::Rc;

use indexmap::IndexSet;

use crate::base::Budget;
use crate::packed::heuristic::{BitField, Coordinates};
use crate::rules::compile::algebra::{
    Algebra, Condition, Emitted, FALSE, Limit, Loops, Routine, TRUE, Value,
};
use crate::rules::compile::layout::Layout;
use crate::rules::compile::lower::{Compiler, Tables};
use crate::rules::language::{Expr, Program, Span, Variable};

/// Rules with more moves or more starts than this are not analysed.
const MAX_MOVES: usize = 1 << 12;
const MAX_STARTS: usize = 1 << 12;
/// The most ops of all moves together, which bounds their memory.
const MAX_OPS: usize = 1 << 18;
/// About how many nanoseconds it takes to lower an op, and to set up a slot.
const LOWERING_EFFORT: u64 = 60;
/// The agent and each piece are found in tables by their bits, so those must be few.
pub(super) const MAX_PLACE_BITS: u32 = 16;
/// The most places of a piece, and the most positions of the agent.
pub(super) const MAX_PLACES: usize = 1 << 10;

/// Why an analysis has no result.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    /// More effort may be enough.
    Effort,
    /// A fact about the rules, with the item that it is about.
    Rules(Option<Span>, &'static str),
}

pub(super) type Analysed<T> = Result<T, Obstacle>;

impl Limit {
    /// The obstacle that this is, if it was met in the item at `span`.
    pub(super) fn at(self, span: Option<Span>) -> Obstacle {
        match self {
            Self::Effort => Obstacle::Effort,
            Self::Size => Obstacle::Rules(span, "is too complex to analyse"),
        }
    }
}

/// The slots of each of some pieces, which have the same ranges.
pub(super) type Family = Vec<Vec<usize>>;

/// A query's goal.
pub(super) enum GoalCode {
    Formula(Span, Routine),
    /// Some slots, with what they must store.
    Slots(Vec<(usize, i64)>),
}

pub(crate) struct PieceAnalysis<'a> {
    pub(super) program: &'a Program,
    pub(super) layout: &'a Layout,
    pub(super) starts: &'a [u64],
    /// The mask and the words of a goal that replaces the file's.
    pattern: Option<(&'a [u64], &'a [u64])>,
    budget: &'a Budget,
    /// Each choice of each move, once they are lowered.
    moves: Option<Rc<[(Span, Routine)]>>,
    pub(super) algebra: Algebra,
}

impl<'a> PieceAnalysis<'a> {
    /// All its analyses together give up after about `effort` nanoseconds.
    pub(crate) fn new(
        (program, layout): (&'a Program, &'a Layout),
        starts: &'a [u64],
        pattern: Option<(&'a [u64], &'a [u64])>,
        effort: u64,
        budget: &'a Budget,
    ) -> Self {
        Self {
            program,
            layout,
            starts,
            pattern,
            budget,
            moves: None,
            algebra: Algebra::new(effort),
        }
    }

    /// Counts effort, and fails if none is left or a limit is reached.
    pub(super) fn spend(&mut self, effort: u64, span: Option<Span>) -> Analysed<()> {
        self.budget.poll(0).or(Err(Obstacle::Effort))?;
        self.algebra.spend(effort).map_err(|limit| limit.at(span))
    }

    /// Drops all expressions, and returns a new one for each slot, with the rank that `rank` gives it.
    pub(super) fn fresh_variables(&mut self, rank: impl Fn(usize) -> u32) -> Vec<Value> {
        self.algebra = Algebra::new(self.algebra.effort_left());
        let slots = self.layout.slots.iter().enumerate();
        let most = |low: i64, high: i64| high.wrapping_sub(low);
        slots.map(|(at, it)| self.algebra.variable(at, most(it.low, it.high), rank(at))).collect()
    }

    pub(super) fn moves(&mut self) -> Analysed<Rc<[(Span, Routine)]>> {
        if let Some(moves) = &self.moves {
            return Ok(moves.clone());
        }
        let Self { program, budget, .. } = *self;
        let (layout, tables) = (&self.layout.spread(), &Tables::default());
        let (mut moves, mut ops) = (Vec::new(), 0);
        for (schema, code) in (Compiler { program, layout, budget, tables }).each_move(true) {
            let span = Some(schema.span);
            self.spend(0, span)?;
            let routine =
                Routine::new(code.ok_or(Obstacle::Rules(span, "stays on the interpreter"))?);
            self.spend(LOWERING_EFFORT * (routine.ops() + layout.words) as u64, span)?;
            ops += routine.ops();
            moves.push((schema.span, routine));
            if moves.len() > MAX_MOVES || ops > MAX_OPS {
                return Err(Obstacle::Rules(span, "has too many choices to analyse"));
            }
        }
        Ok(self.moves.insert(moves.into()).clone())
    }

    pub(super) fn formula(&mut self, formula: &Expr) -> Analysed<Routine> {
        let Self { program, budget, .. } = *self;
        let (layout, tables, span) =
            (&self.layout.spread(), &Tables::default(), Some(formula.span));
        let code = Compiler { program, layout, budget, tables }.plain_formula(formula);
        self.spend(0, span)?;
        let routine = Routine::new(code.ok_or(Obstacle::Rules(span, "stays on the interpreter"))?);
        self.spend(LOWERING_EFFORT * routine.ops() as u64, span).map(|()| routine)
    }

    pub(super) fn goal_code(&mut self) -> Analysed<GoalCode> {
        match (self.pattern, &self.program.defined.goal) {
            (None, Some(goal)) => Ok(GoalCode::Formula(goal.span, self.formula(goal)?)),
            (pattern, _) => {
                let (mask, words) = pattern.expect("a query has a goal");
                let slots = 0..self.layout.slots.len();
                let given = slots.filter(|&slot| self.stored(slot, mask) != 0);
                Ok(GoalCode::Slots(given.map(|slot| (slot, self.stored(slot, words))).collect()))
            }
        }
    }

    /// The condition that a state whose slots store `words` is a goal.
    pub(super) fn goal(&mut self, code: &GoalCode, words: &[Value]) -> Analysed<Condition> {
        let (span, routine) = match code {
            GoalCode::Formula(span, routine) => (Some(*span), routine),
            GoalCode::Slots(given) => return Ok(self.all_equal(words, given.iter().copied())),
        };
        let mut holds = FALSE;
        for Emitted { guard, cost, .. } in self.emitted(span, routine, words)? {
            let is_zero = self.algebra.equals(cost, 0);
            let here = self.algebra.and_not(guard, is_zero);
            holds = self.algebra.or(holds, here);
        }
        self.spend(0, span).map(|()| holds)
    }

    pub(super) fn emitted(
        &mut self,
        span: Option<Span>,
        routine: &Routine,
        words: &[Value],
    ) -> Analysed<Vec<Emitted>> {
        routine.emitted(&mut self.algebra, words, Loops::Unrolled).map_err(|limit| limit.at(span))
    }

    /// The condition that some slots store the given numbers.
    pub(super) fn all_equal(
        &mut self,
        words: &[Value],
        given: impl Iterator<Item = (usize, i64)>,
    ) -> Condition {
        given.fold(TRUE, |all, (slot, stored)| {
            let is_equal = self.algebra.equals(words[slot], stored);
            self.algebra.and(all, is_equal)
        })
    }

    /// What a slot stores in a packed state.
    pub(super) fn stored(&self, slot: usize, state: &[u64]) -> i64 {
        let slot = self.layout.slots[slot];
        slot.get(state).wrapping_sub(slot.low)
    }

    pub(super) fn starts(&self) -> Analysed<std::slice::ChunksExact<'a, u64>> {
        let starts = self.starts.chunks_exact(self.layout.words);
        if starts.len() > MAX_STARTS {
            return Err(Obstacle::Rules(None, "there are over 4,096 starts"));
        }
        Ok(starts)
    }

    pub(super) fn bits(&self, slots: &[usize]) -> u32 {
        slots.iter().map(|&slot| self.layout.slots[slot].bits).sum()
    }

    pub(super) fn field(&self, slot: usize) -> BitField {
        let slot = self.layout.slots[slot];
        BitField {
            word: slot.word,
            shift: slot.shift,
            bits: slot.bits,
            count: slot.values(),
            array: 0,
        }
    }

    /// The slots of the variables that are one number or one cell, if they are few. Together they
    /// are the agent, such as the man of Sokoban.
    pub(super) fn agent(&self) -> Vec<usize> {
        let variables = self.program.variables.iter().zip(&self.layout.spans);
        let single = variables.filter(|(variable, _)| is_single(variable));
        let slots: Vec<usize> = single.flat_map(|(_, span)| span.clone()).collect();
        if self.bits(&slots) <= MAX_PLACE_BITS { slots } else { Vec::new() }
    }

    /// The ways to read the state as pieces, with the likeliest first. Piece `i` may be element `i`
    /// of all arrays of one length or of one array, or one of several variables of one type. With
    /// `divides_rows`, it may also be a run of elements of a flat array.
    pub(super) fn families(&self, divides_rows: bool) -> IndexSet<Family> {
        let all =
            || self.program.variables.iter().zip(&self.layout.spans).filter(|it| !it.1.is_empty());
        let arrays =
            || all().filter(|(variable, _)| !variable.shape.is_empty() && !is_cell(variable));
        let split = |spans: &[&std::ops::Range<usize>], count: usize| -> Family {
            let piece = |index: usize| {
                let part = |span: &&std::ops::Range<usize>| {
                    (*span).clone().skip(index * span.len() / count).take(span.len() / count)
                };
                spans.iter().flat_map(part).collect()
            };
            (0..count).map(piece).collect()
        };
        let mut counts: Vec<usize> = arrays().map(|(variable, _)| variable.shape[0]).collect();
        let natural = counts.len();
        if divides_rows {
            let flat = arrays().filter(|(variable, _)| variable.shape.len() == 1);
            counts.extend(
                flat.flat_map(|(_, it)| (2..it.len()).filter(|count| it.len() % count == 0)),
            );
        }
        let mut families = IndexSet::new();
        for (index, &count) in counts.iter().enumerate() {
            let fits = |len: usize| len == count || divides_rows && len.is_multiple_of(count);
            let spans: Vec<_> = arrays().filter(|it| fits(it.0.shape[0])).map(|it| it.1).collect();
            if index < natural {
                let exact = arrays().filter(|it| it.0.shape[0] == count).map(|it| it.1);
                families.insert(split(&exact.collect::<Vec<_>>(), count));
            }
            families.insert(split(&spans, count));
            families.extend(spans.iter().map(|span| split(&[span], count)));
        }
        let ranges = |span: &std::ops::Range<usize>| {
            self.layout.slots[span.clone()].iter().map(|it| (it.low, it.high)).collect::<Vec<_>>()
        };
        let mut by_type = indexmap::IndexMap::<_, Family>::new();
        for (variable, span) in all() {
            let same = by_type.entry((variable.is_permutation, &variable.shape, ranges(span)));
            same.or_default().push(span.clone().collect());
        }
        families.extend(by_type.into_values());
        families.retain(|family| family.len() > 1 && self.bits(&family[0]) > 0);
        families
    }
}

fn is_cell(variable: &Variable) -> bool {
    variable.shape.len() == 1 && !variable.axes.is_empty()
}

fn is_single(variable: &Variable) -> bool {
    variable.shape.is_empty() || is_cell(variable)
}

/// The values that some slots have been seen to store together, numbered in that order.
#[derive(Default)]
pub(super) struct Places(pub(super) IndexSet<Vec<i64>, foldhash::fast::RandomState>);

impl Places {
    pub(super) fn number(&mut self, stored: Vec<i64>, span: Option<Span>) -> Analysed<u16> {
        match self.0.insert_full(stored).0 {
            number if number < MAX_PLACES => Ok(number as u16),
            _ => Err(Obstacle::Rules(span, "takes a piece to over 1,024 places")),
        }
    }

    /// Puts some slots of a state at one of the places.
    pub(super) fn put(&self, words: &mut [Value], slots: &[usize], place: usize) {
        for (&slot, &stored) in slots.iter().zip(&self.0[place]) {
            words[slot] = Value::Known(stored);
        }
    }

    pub(super) fn coordinates(&self, analysis: &PieceAnalysis, slots: &[usize]) -> Coordinates {
        Coordinates::new(slots.iter().map(|&slot| analysis.field(slot)).collect(), self.0.iter())
    }
}
