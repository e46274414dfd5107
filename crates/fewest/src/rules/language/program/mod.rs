//! A program: the syntax tree with its constants computed, its state sized and its moves listed.

mod ast;

pub(crate) use ast::*;

use std::sync::Arc;

use super::data::Data;

#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) defined: Arc<Definitions>,
    /// The value of each `const`, `param` and `input`.
    pub(crate) constants: Vec<Data>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) moves: Arc<[Moves]>,
    /// How many numbers the constants and the moves' arguments hold.
    pub(crate) numbers: usize,
    /// The approximate memory that those numbers take.
    pub(crate) bytes: usize,
}

impl Program {
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&str, &Data)> {
        self.defined.parameters.iter().map(|(name, slot)| (&name[..], &self.constants[*slot]))
    }

    /// Whether what a move does depends on the cost so far, through `deadline` or `opens`.
    pub(crate) fn is_timed(&self) -> bool {
        self.defined.deadline.is_some() || self.defined.opens.is_some()
    }

    /// How many words lowered code emits for a state of `words`. With `opens`, a timetable follows it.
    pub(crate) fn emitted_words(&self, words: usize) -> usize {
        words + if self.defined.opens.is_some() { 2 } else { 0 }
    }

    /// Whether some move has an `as`.
    pub(crate) fn has_printed_names(&self) -> bool {
        self.moves.iter().any(|moves| moves.schema.printed.is_some())
    }

    /// How many elements the rows that moves pick from have in all, and how many rows there are.
    pub(crate) fn picked_rows(&self) -> (usize, usize) {
        let rows = || self.moves.iter().flat_map(|moves| &moves.rows);
        let elements = rows().map(|rows| rows.elements.items().unwrap_or_default().len());
        (elements.sum(), rows().map(|rows| rows.firsts.size()).sum())
    }

    /// The variables' declared values.
    pub(crate) fn declared_state(&self) -> Vec<Data> {
        self.variables.iter().map(|variable| variable.initial.clone()).collect()
    }
}

/// A state variable. All its numbers have the same range, unless it is made of cells.
#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: Arc<str>,
    /// The array's lengths, outermost first. It is empty for a number.
    pub(crate) shape: Vec<usize>,
    pub(crate) low: i64,
    /// The largest value, inclusive.
    pub(crate) high: i64,
    /// For cells, the last index of each axis.
    pub(crate) axes: Vec<i64>,
    pub(crate) names: Option<Names>,
    /// The innermost arrays are permutations.
    pub(crate) is_permutation: bool,
    pub(crate) initial: Data,
}

impl Variable {
    /// How many numbers it holds.
    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The range of its number at `index`.
    pub(crate) fn range(&self, index: usize) -> (i64, i64) {
        if self.axes.is_empty() {
            return (self.low, self.high);
        }
        (self.low, self.axes[index % self.axes.len()])
    }

    pub(crate) fn bits(&self, index: usize) -> u32 {
        let (low, high) = self.range(index);
        u64::BITS - high.abs_diff(low).leading_zeros()
    }

    /// Whether `data` is in range, if its first number is at `index`.
    pub(crate) fn admits(&self, data: &Data, mut index: usize) -> bool {
        data.all_numbers(&mut |number| {
            let (low, high) = self.range(index);
            index += 1;
            (low..=high).contains(&number)
        })
    }

    /// Checks that `data` can be the variable's value. The error is the end of a sentence.
    pub(crate) fn check(&self, data: &Data) -> Result<(), String> {
        let Self { name, low, high, axes, initial, .. } = self;
        if !data.has_shape_of(initial) {
            Err(format!("is {}, and `{name}` is {}", data.describe(), initial.describe()))
        } else if !axes.is_empty() && !self.admits(data, 0) {
            let data = data.brief();
            Err(format!("{data} is outside the grid of `{name}`, whose last cell is {axes:?}"))
        } else if !self.admits(data, 0) {
            Err(format!("{} is outside the range of `{name}`, {low}..={high}", data.brief()))
        } else if !self.is_arranged(data) {
            Err(format!("{} is not a permutation of 0..={high}, as `{name}` must be", data.brief()))
        } else {
            Ok(())
        }
    }

    /// Whether data that is in range has each number once in each permutation.
    pub(crate) fn is_arranged(&self, data: &Data) -> bool {
        if !self.is_permutation {
            return true;
        }
        let mut last_seen = vec![0; self.high as usize + 1];
        let mut count = 0;
        data.all_numbers(&mut |number| {
            let row = count / last_seen.len() + 1;
            count += 1;
            std::mem::replace(&mut last_seen[number as usize], row) != row
        })
    }
}

/// The moves of one schema.
pub(crate) struct Moves {
    pub(crate) schema: Arc<Schema>,
    /// The arguments of each move. A picked parameter has a placeholder here.
    pub(crate) choices: Vec<Box<[Data]>>,
    /// The rows of each picked parameter.
    pub(crate) rows: Vec<Rows>,
    pub(crate) costs_one: bool,
}

/// The rows that the state picks among, concatenated as in compressed sparse rows.
pub(crate) struct Rows {
    pub(crate) elements: Data,
    /// Where each row starts and ends among the elements. Both are indexed like the rows.
    pub(crate) firsts: Data,
    pub(crate) ends: Data,
    pub(crate) longest: usize,
}

impl Moves {
    /// How many move numbers each choice takes up.
    pub(crate) fn span(&self) -> usize {
        self.rows.iter().fold(1, |span, rows| span.saturating_mul(rows.longest))
    }

    /// The most moves that one state can have.
    pub(crate) fn count(&self) -> usize {
        self.choices.len().saturating_mul(self.span())
    }

    /// Splits `choices` into runs that agree on all parameters before `parameter`.
    pub(crate) fn runs(
        &self,
        choices: std::ops::Range<usize>,
        parameter: usize,
    ) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = choices.start;
        let runs = self.choices[choices]
            .chunk_by(move |one, other| one[..parameter] == other[..parameter]);
        runs.map(move |run| {
            end += run.len();
            end - run.len()..end
        })
    }
}
