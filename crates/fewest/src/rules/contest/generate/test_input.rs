//! Valid cases, and the input that joins them.

use crate::base::{Budget, Error};
use crate::rules::contest::Problem;
use crate::rules::contest::judge::Judge;
use crate::rules::contest::layout::join_cases;
use crate::rules::language::{Data, Form};

/// What messages call a generated input.
pub(crate) const INPUT_NAME: &str = "the input";

/// A case that the judge has accepted, with the value and the form of each `input`.
#[derive(Clone)]
pub(crate) struct ValidCase {
    pub(crate) values: Vec<Data>,
    pub(crate) forms: Vec<Form>,
    pub(super) text: String,
    pub(super) output: String,
    /// Each size that a guarantee has changed, with that guarantee.
    pub(super) size_causes: Vec<(usize, String)>,
    /// The cost of the goal or of the farthest state. With no state, the greatest number printed.
    pub(super) answer: u64,
    pub(super) is_unreachable: bool,
    pub(super) visited_states: u64,
    pub(super) declared_states: u64,
    /// The moves of a state, with a row of edges counted as one.
    pub(super) moves: u64,
}

impl ValidCase {
    pub(super) fn numbers(&self) -> u64 {
        self.values.iter().map(|value| value.size() as u64).sum()
    }
}

/// A valid input with a correct output.
#[derive(Clone)]
pub struct Trial {
    /// The text that a program reads.
    pub input: String,
    /// One of the correct outputs.
    pub output: String,
    pub(crate) cases: Vec<ValidCase>,
}

impl Trial {
    /// An input and its output with nothing else known of them, which cannot be shrunk.
    pub fn unparsed(input: String, output: String) -> Self {
        Self { input, output, cases: Vec::new() }
    }

    /// The states that judging it visited, and the numbers in it.
    pub(crate) fn work(&self) -> u64 {
        self.cases.iter().map(|case| case.visited_states + case.numbers()).sum()
    }

    /// The greatest answer among its cases.
    pub(crate) fn answer(&self) -> u64 {
        self.cases.iter().map(|case| case.answer).max().unwrap_or(0)
    }

    /// The most states that are declared for each one visited, among its cases with no answer.
    pub(crate) fn disconnection(&self) -> Option<u64> {
        let unreachable = self.cases.iter().filter(|case| case.is_unreachable);
        unreachable.map(|case| case.declared_states / case.visited_states.max(1)).max()
    }

    /// Writes `cases` as one input, and judges it.
    pub(crate) fn join(
        problem: &Problem,
        cases: Vec<ValidCase>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let framing = &problem.prepared.template.cases;
        let texts: Vec<&str> = cases.iter().map(|case| &case.text[..]).collect();
        let input = join_cases(framing, &texts, cases.last().and_then(|case| case.forms.last()));
        let output = match framing {
            Some(_) => Judge::new(problem, INPUT_NAME, &input, budget).whole_output()?,
            None => cases[0].output.clone(),
        };
        Ok(Self { input, output, cases })
    }
}
