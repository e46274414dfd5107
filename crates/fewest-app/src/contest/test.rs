//! Judging a program on a problem's suite.

use std::time::Duration;

use fewest::StopReason;
use fewest::rules::Problem;
use fewest::rules::judging::{Generator, StatementLimits, Suite, Test, Trial, same_tokens};
use fewest_io::{Error, Result, Setting, quote};
use serde_json::{Value, json};

use super::failure::{Failure, cite};
use super::program::Program;
use super::tester::{Entry, Tester, reference_output, require_answers};
use crate::context::{Context, on_threads};
use crate::rules::RequestLimits;

/// Shrinking a failure may take this long. The search for its cause has limits of its own, which
/// count work, so its time is only for a program that takes very long to start.
const INVESTIGATION_TIMES: [Duration; 2] = [Duration::from_secs(12), Duration::from_secs(120)];
/// A program that is over a limit also gets up to this many further small inputs, within this time,
/// since a wrong answer matters more.
const FURTHER_INPUTS: usize = 100;
const FURTHER_TIME: Duration = Duration::from_secs(2);

pub struct TestReport {
    /// How many tests the suite has.
    pub tests: usize,
    /// How many inputs the program was judged on.
    pub tried: usize,
    /// The most CPU time and memory that it used on one.
    pub time: Duration,
    pub memory: u64,
    /// How long it ran in all, by the wall clock.
    pub running: Duration,
    pub failure: Option<Failure>,
}

/// Runs the program on each test of `suite`, until one fails.
pub fn test(
    mut entry: Entry,
    suite: &Suite,
    memory: Option<u64>,
    context: &impl Context,
) -> Result<TestReport> {
    require_answers(entry.problem, entry.name, entry.reference.is_some())?;
    if let Some(reference) = entry.reference.as_deref_mut() {
        for test in suite.tests.iter().take_while(|test| test.kind == Test::SAMPLE) {
            answer(reference, entry.problem, test)?;
        }
    }
    let mut tester = Tester::new(entry, RequestLimits::new(memory, None).for_search(context), None);
    let failure = on_threads(context, || first_failure(&mut tester, &suite.tests, context))??;
    let failure = failure.or(tester.over_limit.take());
    if let Some(note) = tester.undecided_note().filter(|_| failure.is_none()) {
        context.note(note.into());
        return Err(fewest::Error::from(StopReason::Time).into());
    }
    let Tester { tried, time, memory, running, .. } = tester;
    Ok(TestReport { tests: suite.tests.len(), tried, time, memory, running, failure })
}

fn first_failure(
    tester: &mut Tester,
    tests: &[Test],
    context: &impl Context,
) -> Result<Option<Failure>> {
    for (index, test) in tests.iter().enumerate() {
        if !tester.wants_more(test.is_large()) {
            break;
        }
        context.watch().set_stage(format!("test {} of {}", index + 1, tests.len()));
        let shape = test.is_large().then_some(&test.kind[..]);
        if let Some(failure) = tester.attempt(&test.input, &test.output, shape)? {
            context.watch().set_stage("shrinking".into());
            let trial = tester.within(None).trial("the test", &test.input)?;
            let small = tests[index + 1..].iter().filter(|test| !test.is_large());
            let untried =
                small.map(|test| Trial::unparsed(test.input.clone(), test.output.clone()));
            return Ok(Some(tester.investigate(
                failure,
                trial,
                untried.collect(),
                INVESTIGATION_TIMES,
            )));
        }
    }
    if tester.over_limit.is_none() {
        return Ok(None);
    }
    let mut generator = Generator::new(&tester.within(None), 1);
    generator.skip_smallest();
    let started = web_time::Instant::now();
    for _ in 0..FURTHER_INPUTS {
        let Some(left) =
            FURTHER_TIME.checked_sub(started.elapsed()).filter(|_| tester.wants_more(false))
        else {
            break;
        };
        let Ok(trial) = generator.small(Some(left)) else { break };
        if let Some(failure) = tester.attempt(&trial.input, &trial.output, None)? {
            let failure = Failure { number: tests.len() + 1, ..failure };
            return Ok(Some(tester.investigate(failure, trial, Vec::new(), INVESTIGATION_TIMES)));
        }
    }
    Ok(None)
}

/// Replaces the outputs of `tests` with those of the `reference`.
pub fn answer_with(
    reference: &mut dyn Program,
    problem: &Problem,
    tests: &mut [Test],
) -> Result<()> {
    for test in tests {
        test.output = answer(reference, problem, test)?;
    }
    Ok(())
}

/// The output of the `reference` for a test. It must agree with a sample that has one right output.
fn answer(reference: &mut dyn Program, problem: &Problem, test: &Test) -> Result<String> {
    let output = reference_output(reference, &test.input)?;
    if test.kind != Test::SAMPLE || problem.has_many_answers() || same_tokens(&output, &test.output)
    {
        return Ok(output);
    }
    let [input, output, right] =
        [&test.input, &output, &test.output].map(|text| quote(text.trim_end()));
    let cause = format!(
        "the program that should be right prints {output} for the sample {input}, and not {right}"
    );
    Err(Error::new(cause)
        .help("compare both with the statement, and fix one")
        .in_option(Setting::Against))
}

impl TestReport {
    /// The verdict, with the test that failed or the number that passed.
    pub fn headline(&self, limits: StatementLimits) -> String {
        let Some(failure) = &self.failure else { return format!("accepted: {} tests", self.tests) };
        let place = match self.tests {
            tests if failure.number <= tests => format!("test {} of {tests}", failure.number),
            _ => "a further small input".into(),
        };
        failure.headline(&place, limits)
    }

    pub fn to_json(&self) -> Value {
        let mut report = json!({
            "status": "complete", "verdict": "accepted", "tests": self.tests,
            "seconds": self.time.as_secs_f64(), "memory": self.memory,
            "tried": self.tried, "skipped": 0,
        });
        if let Some(failure) = &self.failure {
            report["test"] = failure.number.into();
            failure.add_to(&mut report);
        }
        report
    }
}

/// How many mutants the suite exposes, and the others with their lines in the rules `name`.
pub fn mutants_json(suite: &Suite, name: &str) -> Value {
    let unexposed: Vec<String> = suite.unexposed.iter().map(|mutant| cite(mutant, name)).collect();
    json!({"total": suite.exposed + unexposed.len(), "exposed": suite.exposed, "unexposed": unexposed})
}
