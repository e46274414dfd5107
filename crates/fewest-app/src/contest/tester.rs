//! What `test` and `stress` share: the verdict on one input, and shrinking and explaining a failure.

use std::collections::VecDeque;
use std::time::Duration;

use fewest::rules::Problem;
use fewest::rules::judging::{Detail, Observation, Trial, Verdict, same_tokens};
use fewest::{Limits, StopReason};
use fewest_io::{Error, Kind, Result, Setting, message, printable};
use web_time::Instant;

use super::failure::{Failure, sentence};
use super::judge::explain;
use super::program::{Exit, Program, Run};

/// A program may print this many bytes beyond eight times the right output.
const OUTPUT_ALLOWANCE: usize = 1 << 20;
const MAX_REFERENCE_OUTPUT: usize = 1 << 28;
/// Even CPU time varies with the load. So a run that ends within this factor of its limit is
/// repeated, up to this many runs in all, and the quickest counts.
const MARGIN: f64 = 1.3;
const MAX_RUNS: usize = 3;
/// A run that only looks for a better example gets this share of the time limit, or else this many
/// times the longest run that has ended, and no less than the minimum.
const BRIEF_SHARE: f64 = 0.1;
const BRIEF_FACTOR: u32 = 3;
const MIN_BRIEF: Duration = Duration::from_millis(200);
/// After a program has run out of time or memory, the search for a wrong answer ends once it has
/// done so this many times in all.
const MAX_OVER_LIMIT: usize = 3;
/// This many runs are kept as evidence of the cause, if their inputs have at most this many bytes.
const MAX_OBSERVATIONS: usize = 120;
const MAX_OBSERVED_BYTES: usize = 1 << 17;
/// The plans of an input with this many bytes would be too long to read.
const MAX_EXPLAINED_INPUT: usize = 4096;
const EXPLANATION_TIME: Duration = Duration::from_secs(1);
/// What messages call a test.
const INPUT_NAME: &str = "the input";

/// A program to be judged on a problem.
pub struct Entry<'a> {
    pub problem: &'a Problem,
    /// What the user calls the problem.
    pub name: &'a str,
    pub program: &'a mut dyn Program,
    /// A program that is known to be right, whose answers replace those of the rules.
    pub reference: Option<&'a mut dyn Program>,
}

pub(super) enum Outcome {
    Passed,
    Failed(Box<Failure>),
    /// The checker gave up, for this reason.
    Undecided(String),
}

pub(super) struct Tester<'a> {
    entry: Entry<'a>,
    limits: Limits,
    /// How long the checker may take on one output, if that is limited.
    check_time: Option<Duration>,
    /// How many inputs got a verdict.
    pub(super) tried: usize,
    /// The most CPU time and memory that the program has used on one of those.
    pub(super) time: Duration,
    pub(super) memory: u64,
    /// The longest run that has come to an end by itself.
    longest: Duration,
    /// How long the front end has taken to run the program, by the wall clock.
    pub(super) running: Duration,
    /// The checker's reason for each input that it gave up on.
    pub(super) undecided: Vec<String>,
    /// The first failure for lack of time or memory, and how many there have been.
    pub(super) over_limit: Option<Failure>,
    over_limit_count: usize,
    observations: VecDeque<Observation>,
}

/// Fails unless the rules, which are called `name`, or a reference give the right answers.
pub fn require_answers(problem: &Problem, name: &str, has_reference: bool) -> Result<()> {
    if problem.has_answers() || has_reference {
        return Ok(());
    }
    let help =
        message!["add `output { … }`, or name a program that is right with ", Setting::Against];
    Err(Error::new("there is no output").help(help).in_file(name))
}

/// The output of the program that is known to be right.
pub(super) fn reference_output(reference: &mut dyn Program, input: &str) -> Result<String> {
    let run = reference.run(input, reference.limits().time, MAX_REFERENCE_OUTPUT)?;
    if run.exit == Exit::Success {
        return Ok(run.output);
    }
    let shown = printable(&input[..input.floor_char_boundary(200)]);
    let last_line = printable(run.errors.trim_end().lines().last().unwrap_or(""));
    let cause = format!(
        "the program that should be right gets `{}` on the input `{shown}` {last_line}",
        run.exit.verdict()
    );
    let help =
        "fix that program, or add the guarantee that it relies on to the rules, with `assume`";
    Err(Error::new(cause.trim_end().to_owned()).help(help).in_option(Setting::Against))
}

impl<'a> Tester<'a> {
    pub(super) fn new(entry: Entry<'a>, limits: Limits, check_time: Option<Duration>) -> Self {
        Self {
            entry,
            limits,
            check_time,
            tried: 0,
            time: Duration::ZERO,
            memory: 0,
            longest: Duration::ZERO,
            running: Duration::ZERO,
            undecided: Vec::new(),
            over_limit: None,
            over_limit_count: 0,
            observations: VecDeque::new(),
        }
    }

    /// The problem, with `time` for each call.
    pub(super) fn within(&self, time: Option<Duration>) -> Problem {
        let limits = self.limits.clone();
        self.entry.problem.clone().limits(time.map_or(limits.clone(), |time| limits.time(time)))
    }

    /// Whether more inputs are worth trying. Large ones are not once the program was over a limit.
    pub(super) fn wants_more(&self, is_large: bool) -> bool {
        self.over_limit_count < if is_large { 1 } else { MAX_OVER_LIMIT }
    }

    /// Tests and counts an input of some `shape`, and returns a failure that ends the search.
    pub(super) fn attempt(
        &mut self,
        input: &str,
        right: &str,
        shape: Option<&str>,
    ) -> Result<Option<Failure>> {
        let is_brief = self.over_limit.is_some();
        let (outcome, time, memory) = self.run(input, right, is_brief)?;
        if let Outcome::Undecided(reason) = outcome {
            self.undecided.push(reason);
            return Ok(None);
        }
        self.tried += 1;
        (self.time, self.memory) = (self.time.max(time), self.memory.max(memory));
        let Outcome::Failed(failure) = outcome else {
            if shape.is_none() && self.observations.len() < MAX_OBSERVATIONS / 2 {
                self.record(&Trial::unparsed(input.into(), right.into()), &Outcome::Passed);
            }
            return Ok(None);
        };
        let failure = Failure { number: self.tried + self.undecided.len(), ..*failure };
        if !failure.run.exit.is_over_limit() {
            return Ok(Some(failure));
        }
        self.over_limit_count += 1;
        if self.over_limit.is_none() {
            self.over_limit =
                Some(Failure { description: Some(self.describe(input, shape)), ..failure });
        }
        Ok(None)
    }

    /// The size and the shape of an input.
    pub(super) fn describe(&self, input: &str, shape: Option<&str>) -> String {
        let size = match input.len() {
            bytes @ ..10_000 => format!("{bytes} bytes"),
            bytes @ ..1_000_000 => format!("{} kB", bytes / 1000),
            bytes => format!("{:.1} MB", bytes as f64 / 1e6),
        };
        let shape = shape.map_or(String::new(), |shape| format!(" of the shape `{shape}`"));
        match self.within(None).describe(input) {
            Ok(numbers) if !numbers.is_empty() => format!("{size}{shape}, with {numbers}"),
            _ => size + &shape,
        }
    }

    /// Runs the program, and returns the outcome with the time and the memory that it took.
    fn run(
        &mut self,
        input: &str,
        right: &str,
        is_brief: bool,
    ) -> Result<(Outcome, Duration, u64)> {
        let answered = self
            .entry
            .reference
            .as_deref_mut()
            .map(|it| reference_output(it, input))
            .transpose()?;
        let right = answered.as_deref().unwrap_or(right);
        let max_output = right.len().saturating_mul(8).saturating_add(OUTPUT_ALLOWANCE);
        let run = self.run_in_time(input, max_output, is_brief)?;
        let (time, memory) = (run.time, run.memory);
        let verdict = match run.exit {
            Exit::Success if same_tokens(&run.output, right) => Verdict::Right(1),
            Exit::Success if answered.is_none() && self.entry.problem.has_many_answers() => {
                match self
                    .within(self.check_time)
                    .check(INPUT_NAME, input, &run.output)
                    .map_err(Error::from)
                {
                    Err(error) if is_over_limit(&error) => Verdict::Undecided(error.to_string()),
                    verdict => verdict?,
                }
            }
            _ => Verdict::Wrong(String::new()),
        };
        let outcome = match verdict {
            Verdict::Right(_) => Outcome::Passed,
            Verdict::Undecided(reason) => Outcome::Undecided(reason),
            Verdict::Wrong(_) | Verdict::Malformed(_) => Outcome::Failed(Box::new(Failure {
                input: input.into(),
                right: right.into(),
                run,
                ..Failure::default()
            })),
        };
        Ok((outcome, time, memory))
    }

    fn run_in_time(&mut self, input: &str, max_output: usize, is_brief: bool) -> Result<Run> {
        let limit = self.entry.program.limits().time;
        let allowed = match is_brief {
            true => limit
                .mul_f64(BRIEF_SHARE)
                .max(self.longest * BRIEF_FACTOR)
                .max(MIN_BRIEF)
                .min(limit),
            false => Duration::try_from_secs_f64(limit.as_secs_f64() * MARGIN).unwrap_or(limit),
        };
        let started = Instant::now();
        let mut run = self.entry.program.run(input, allowed, max_output)?;
        for _ in 1..MAX_RUNS {
            if run.time > limit && !run.exit.is_over_limit() {
                run = self.entry.program.run(input, allowed, max_output)?;
            }
        }
        self.running += started.elapsed();
        if run.time > limit && run.exit == Exit::Success {
            run.exit = Exit::TooSlow;
        }
        if !run.exit.is_over_limit() {
            self.longest = self.longest.max(run.time);
        }
        Ok(run)
    }

    /// Keeps a run as evidence of the cause. The last runs of shrinking say the most.
    fn record(&mut self, trial: &Trial, outcome: &Outcome) {
        if trial.input.len() <= MAX_OBSERVED_BYTES {
            if self.observations.len() == MAX_OBSERVATIONS {
                self.observations.remove(MAX_OBSERVATIONS / 2);
            }
            self.observations.extend(observation(trial.clone(), outcome));
        }
    }

    /// Shrinks a failure on `trial` and looks for its cause, for which the `untried` inputs may also
    /// be run. Each of the two has its time. An interrupt ends them, and loses nothing.
    pub(super) fn investigate(
        &mut self,
        mut failure: Failure,
        trial: Trial,
        untried: Vec<Trial>,
        [shrinking_time, cause_time]: [Duration; 2],
    ) -> Failure {
        let problem = self.within(Some(shrinking_time));
        let trial = problem.shrink(trial, &mut |trial| {
            let (outcome, ..) = self.run(&trial.input, &trial.output, true).ok()?;
            self.record(trial, &outcome);
            match outcome {
                Outcome::Failed(other) if other.verdict() == failure.verdict() => {
                    failure = Failure { number: failure.number, ..*other };
                    Some(true)
                }
                _ => Some(false),
            }
        });
        if self.entry.reference.is_some() {
            return failure;
        }
        if trial.input.len() < MAX_EXPLAINED_INPUT
            && let Ok(cases) = self.within(Some(EXPLANATION_TIME)).judge_cases(
                INPUT_NAME,
                &trial.input,
                Detail { explains: true, has_plans: false },
            )
        {
            let mut plans = Vec::new();
            let _ = explain(&mut plans, &cases);
            failure.explanation = String::from_utf8_lossy(&plans).into_owned();
        }
        if failure.run.exit == Exit::Success {
            let shrunk =
                Observation { trial, output: Some(failure.run.output.clone()), is_right: false };
            failure.cause = self.cause(&shrunk, untried, cause_time);
        }
        failure
    }

    fn cause(
        &mut self,
        failure: &Observation,
        untried: Vec<Trial>,
        time: Duration,
    ) -> Option<String> {
        let known = Vec::from(std::mem::take(&mut self.observations));
        let (problem, started) = (self.within(Some(time)), Instant::now());
        let cause = problem.likely_cause(failure, &known, untried, &mut |trial| {
            let (outcome, ..) = self.run(&trial.input, &trial.output, true).ok()?;
            observation(trial, &outcome).filter(|_| started.elapsed() < time)
        });
        Some(sentence(&cause.ok()??, self.entry.name))
    }

    /// A note on the inputs that the checker gave up on, if there are any.
    pub(super) fn undecided_note(&self) -> Option<String> {
        let noun = if self.undecided.len() == 1 { "input" } else { "inputs" };
        Some(format!("{} {noun} got no verdict: {}", self.undecided.len(), self.undecided.last()?))
    }
}

fn observation(trial: Trial, outcome: &Outcome) -> Option<Observation> {
    let (output, is_right) = match outcome {
        Outcome::Passed => (Some(trial.output.clone()), true),
        Outcome::Failed(failure) => {
            ((failure.run.exit == Exit::Success).then(|| failure.run.output.clone()), false)
        }
        Outcome::Undecided(_) => return None,
    };
    Some(Observation { trial, output, is_right })
}

/// Whether the rules ran out of time or memory.
pub(super) fn is_over_limit(error: &Error) -> bool {
    matches!(error.kind(), Kind::Stopped(StopReason::Time | StopReason::Memory))
}
