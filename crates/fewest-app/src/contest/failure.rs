//! An input on which a program fails, as it is reported.

use fewest::rules::judging::{Cause, StatementLimits};
use serde_json::{Value, json};

use super::program::{Exit, Run, megabytes, seconds};

/// A report has this many bytes of the program's output beyond twice the right output.
const REPORTED_OUTPUT: usize = 4096;

#[derive(Default)]
pub struct Failure {
    /// The number of the test or the input on which it first failed, counted from 1.
    pub number: usize,
    pub input: String,
    /// A right output.
    pub right: String,
    pub run: Run,
    /// For a program that ran out of time or memory, the size and shape of the input, which is not
    /// shrunk. Any other failure has none.
    pub description: Option<String>,
    /// The right plans for the input. It is empty if they are too long or take too long.
    pub explanation: String,
    /// The sentence that names the likely mistake.
    pub cause: Option<String>,
}

impl Failure {
    /// The verdict, in a judge's words.
    pub fn verdict(&self) -> &'static str {
        self.run.exit.verdict()
    }

    /// The first line of the report. `place` is like "test 9 of 41".
    pub fn headline(&self, place: &str, limits: StatementLimits) -> String {
        let excess = match self.run.exit {
            Exit::TooSlow => format!("over {} of CPU time", seconds(limits.time)),
            Exit::Asleep => "it waits without computing".into(),
            _ => format!("over {}", megabytes(limits.memory)),
        };
        let verdict = format!("{} on {place}", self.verdict());
        match &self.description {
            Some(description) => format!("{verdict}: {excess}, on an input of {description}"),
            None => verdict,
        }
    }

    /// The exit status or the signal, if the program crashed.
    pub fn crash(&self) -> Option<&str> {
        if let Exit::Crash(status) = &self.run.exit { Some(status) } else { None }
    }

    /// Adds its keys to a `report`.
    pub(super) fn add_to(&self, report: &mut Value) {
        let Self { input, right, run, description, explanation, cause, .. } = self;
        let reported = right.len().saturating_mul(2).saturating_add(REPORTED_OUTPUT);
        for (key, value) in [
            ("status", json!("found")),
            ("verdict", json!(self.verdict())),
            ("input", json!(input)),
            ("yours", json!(run.output[..run.output.floor_char_boundary(reported)])),
            ("right", json!(right)),
            ("description", json!(description)),
            ("explanation", json!(explanation)),
            ("exit", json!(self.crash())),
            ("stderr", json!(run.errors)),
            ("cause", json!(cause)),
        ] {
            report[key] = value;
        }
    }
}

/// Names a mutant with its line in the rules, which are called `name`.
pub(super) fn cite((description, line): &(String, usize), name: &str) -> String {
    format!("{description} ({name}:{line})")
}

pub(super) fn sentence(cause: &Cause, name: &str) -> String {
    let mutants: Vec<String> = cause.mutants.iter().map(|mutant| cite(mutant, name)).collect();
    format!(
        "your answers on all {} small tests are those of {}",
        cause.inputs,
        mutants.join(", or of ")
    )
}
