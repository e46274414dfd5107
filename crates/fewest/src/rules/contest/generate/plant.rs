//! Plants a path in a case that breaks a `require` of the `output`, such as `require found`.
//!
//! The rules can read their input in any way. So each method here changes the input as its form
//! suggests, and the judge says whether that worked. Each judges a bounded number of cases.

use foldhash::{HashMap, HashSet};

use super::builder::CaseBuilder;
use super::test_input::{INPUT_NAME, ValidCase};
use crate::base::Error;
use crate::packed::{Expansion, SuccessorGenerator};
use crate::rules::contest::judge::Judge;
use crate::rules::contest::rng::Rng;
use crate::rules::instance::Machine;
use crate::rules::language::{Data, Form};

/// The steps of the binary search for how few cells of a map must be opened.
const BISECTIONS: usize = 4;
/// A counted symbol that a map has at most this often, such as a start, is never overwritten.
const MAX_RARE_COUNT: usize = 16;
/// An array is taken for an edge list only if its rows have at most this many numbers.
const MAX_EDGE_WIDTH: usize = 4;
/// An input of at most this many numbers may name the ends of the path.
const MAX_ENDPOINTS: usize = 8;
/// A random walk has fewer than 2 to this power moves.
const WALK_BITS: u32 = 10;

/// A valid case, if the attempt to plant a path gave one.
type Planted = Result<Option<ValidCase>, Error>;

/// Builds the case. If it is invalid, returns a similar one with a planted path, or else the error.
pub(super) fn build_or_plant(builder: &CaseBuilder, mut rng: Rng) -> Result<ValidCase, Error> {
    match builder.build() {
        Err(error @ Error::Invalid(_)) => {
            PathPlanter { builder, values: builder.values(), rng }.plant()?.ok_or(error)
        }
        // Few random pairs of numbers are joined at all by moves such as doubling.
        Ok(case) if case.is_unreachable && case.numbers() <= MAX_ENDPOINTS as u64 && rng.bool() => {
            let mut planter = PathPlanter { builder, values: builder.values(), rng };
            Ok(planter.move_goal_in(&case.text)?.unwrap_or(case))
        }
        result => result,
    }
}

struct PathPlanter<'a> {
    builder: &'a CaseBuilder<'a>,
    values: Vec<Data>,
    rng: Rng,
}

impl PathPlanter<'_> {
    fn plant(mut self) -> Planted {
        let text = self.builder.text();
        let judge = Judge::new(self.builder.problem, INPUT_NAME, &text, self.builder.budget);
        // No path helps an input that breaks an `assume`.
        if judge.parse_one().is_err() {
            return Ok(None);
        }
        let mut inputs: Vec<usize> = (0..self.values.len()).collect();
        inputs.retain(|&input| self.values[input].depth() > 0);
        inputs.sort_by_key(|&input| std::cmp::Reverse(self.values[input].size()));
        for input in inputs {
            for method in [Self::chain_edges, Self::open_cells] {
                if let Some(case) = method(&mut self, input)? {
                    return Ok(Some(case));
                }
            }
        }
        self.move_goal_in(&text)
    }

    /// Repairs and judges `values`. With a `goal` state, the goal is first made to hold there.
    fn attempt(&mut self, values: &[Data], goal: Option<Vec<Data>>) -> Planted {
        let CaseBuilder { problem, budget, .. } = *self.builder;
        let builder = CaseBuilder::of(problem, values, self.rng.u64(..), budget);
        let result = builder.and_then(|mut builder| {
            if let Some(state) = goal {
                builder.move_goal_to(state);
            }
            builder.build()
        });
        match result {
            Err(error @ Error::Stopped(_)) => Err(error),
            result => Ok(result.ok()),
        }
    }

    /// Tries the case with other `numbers` in one input.
    fn replace(&mut self, input: usize, numbers: Vec<i64>) -> Planted {
        let mut values = self.values.clone();
        values[input] = values[input].refilled(numbers);
        self.attempt(&values, None)
    }

    /// Turns some rows of an edge list into a chain. It passes through the first vertex, the last,
    /// and every vertex that another input names.
    fn chain_edges(&mut self, input: usize) -> Planted {
        let row = self.builder.forms[input].part(0);
        let Some(&[rows, width @ 2..=MAX_EDGE_WIDTH]) = self.values[input].axes().as_deref() else {
            return Ok(None);
        };
        let (low, high) = match *row.part(0) {
            Form::Number(low, high) if row.part(0) == row.part(1) => (low, high),
            _ => return Ok(None),
        };
        let named = self.values.iter().filter(|it| it.size() <= MAX_ENDPOINTS).flat_map(Data::flat);
        let mut vertices: Vec<i64> = named.filter(|it| (low..=high).contains(it)).collect();
        vertices.extend([low, high]);
        let max_len = row.part(0).value_count().min(rows + 1);
        let len = if self.rng.bool() { max_len } else { self.rng.usize(..=max_len) };
        let len = len.max(vertices.len()).min(max_len);
        // Where the chain needs few of the vertices, sampling gives enough distinct ones.
        let mut others: Vec<i64> = match row.part(0).value_count() <= 4 * max_len {
            true => (low..=high).collect(),
            false => (0..2 * max_len).map(|_| self.rng.i64(low..=high)).collect(),
        };
        self.rng.shuffle(&mut others);
        let mut seen = HashSet::default();
        vertices.extend(others);
        vertices.retain(|&vertex| seen.insert(vertex));
        vertices.truncate(len);
        let mut row_order: Vec<usize> = (0..rows).collect();
        self.rng.shuffle(&mut row_order);

        // A cycle connects every pair of its vertices. An ascending chain suits an acyclic graph.
        let mut cycle = vertices.clone();
        self.rng.shuffle(&mut cycle);
        cycle.extend(cycle.first().copied());
        vertices.sort_unstable();
        for chain in [cycle, vertices] {
            let mut numbers = self.values[input].flat();
            for (edge, row) in chain.windows(2).zip(&row_order) {
                numbers[row * width..][..2].copy_from_slice(edge);
            }
            if let Some(case) = self.replace(input, numbers)? {
                return Ok(Some(case));
            }
        }
        Ok(None)
    }

    /// Finds a symbol that gives a map a path if all cells have it, and then writes it to about as
    /// few random cells as are needed. The path therefore winds among many walls.
    fn open_cells(&mut self, input: usize) -> Planted {
        let CaseBuilder { forms, counted, fixed, .. } = self.builder;
        let numbers = self.values[input].flat();
        let symbols = match forms[input].leaf() {
            leaf @ &Form::Number(low, high) => leaf.few_values().unwrap_or(vec![low, high]),
            leaf => leaf.few_values().unwrap_or_default(),
        };
        let mut counts = HashMap::<i64, usize>::default();
        for &number in numbers.iter().filter(|&&number| counted.contains(&(input, number))) {
            *counts.entry(number).or_default() += 1;
        }
        let is_rare = |number: i64| counts.get(&number).is_some_and(|&n| n <= MAX_RARE_COUNT);
        let mut cells: Vec<usize> = (0..numbers.len()).collect();
        cells.retain(|&cell| !is_rare(numbers[cell]) && !fixed.contains(&(input, cell)));
        self.rng.shuffle(&mut cells);
        for symbol in symbols.into_iter().filter(|&symbol| !is_rare(symbol)) {
            let opened = |count: usize| {
                let mut numbers = numbers.clone();
                cells[..count].iter().for_each(|&cell| numbers[cell] = symbol);
                numbers
            };
            let Some(mut best) = self.replace(input, opened(cells.len()))? else { continue };
            let (mut too_few, mut enough) = (0usize, cells.len());
            for _ in 0..BISECTIONS {
                let middle = too_few.midpoint(enough);
                match self.replace(input, opened(middle))? {
                    Some(case) => (best, enough) = (case, middle),
                    None => too_few = middle,
                }
            }
            return Ok(Some(best));
        }
        Ok(None)
    }

    /// Takes a random walk from a start, and changes the inputs of the goal to where it ends.
    fn move_goal_in(&mut self, text: &str) -> Planted {
        let judge = Judge::new(self.builder.problem, INPUT_NAME, text, self.builder.budget);
        let rules = judge.rules(judge.parse_one()?.program, None)?;
        let instance = &*rules.0;
        let machine = Machine::new(instance);
        let mut next = Expansion { states: instance.starts(None)?, ..Expansion::default() };
        let mut state = Vec::new();
        let bits = self.rng.u32(1..=WALK_BITS);
        for _ in 0..=self.rng.usize(1..1 << bits) {
            let choices = next.states.chunks_exact(machine.words());
            let Some(chosen) = self.rng.choice(choices) else { break };
            state = chosen.to_vec();
            machine.expand(&state, &mut next, self.builder.budget);
        }
        if state.is_empty() {
            return Ok(None);
        }
        let goal = instance.layout.unpack(&instance.program.variables, &state);
        self.attempt(&self.builder.values(), Some(goal))
    }
}
