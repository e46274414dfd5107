//! `fewest test`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use fewest::rules::judging::Suite;
use fewest_app::contest::{self, Entry, Program, SuiteRequest, TestReport, megabytes, seconds};
use fewest_app::rules::RequestLimits;
use fewest_io::output::Output;
use fewest_io::{Error, Result, amounts};
use fewest_runner::{Built, Runner, Solution, Source};
use serde_json::Value;

use super::failure::write_failure;
use super::program::{ProgramOptions, problem_name, show_messages};
use crate::console::Console;
use crate::files::{Files, write_all};
use crate::rules::source::{Settings, enforce};
use crate::status::Status;

/// Judge your solution on a problem's test suite, and say what it gets wrong
#[derive(clap::Args)]
#[command(before_help = "Example: fewest test 1726 Main.java")]
#[command(after_help = "Exit status: 0 all accepted, 1 not accepted, 2 bad usage, 3 stopped.")]
pub struct Arguments {
    /// A rules file, or a built-in problem: a name from `fewest judge --list`
    problem: PathBuf,
    /// Your source files, in C, C++, Java, Kotlin, Python, Rust, Go or JavaScript
    files: Vec<PathBuf>,
    /// Save the failing input
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    program: ProgramOptions,
}

#[derive(clap::Args)]
pub struct SuiteOptions {
    /// Another seed gives another suite
    #[arg(long, value_name = "N", default_value = "0", value_parser = amounts::count, help_heading = "The suite")]
    seed: u64,
    /// The memory limit for the rules: 512M, 4G [default: most of what is free]
    #[arg(long, value_name = "BYTES", value_parser = amounts::memory, help_heading = "The suite")]
    pub memory: Option<u64>,
}

impl SuiteOptions {
    pub fn request(&self) -> SuiteRequest {
        SuiteRequest { seed: self.seed, memory: self.memory, cache: fewest_runner::cache_folder() }
    }
}

impl Arguments {
    pub fn run(self, launcher: &[OsString], console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let limits = enforce(RequestLimits::new(self.suite.memory, None), console);
        let (problem, _) = self.settings.load(&self.problem, limits, &mut files, console)?;
        let name = &problem_name(&self.problem);
        contest::require_answers(&problem, name, self.program.against.is_some())?;
        let sources = self.program.sources(&self.files, &mut files)?;
        if sources.len() > 1 && self.output.is_some() {
            return Err(
                Error::new("`-o` saves the failing input of one file").help("test that file alone")
            );
        }
        let outputs = files.add_outputs(self.output.as_slice(), Output::ANY_EXTENSION)?;
        let runner = Runner { launcher, limits: problem.statement_limits(), context: console };
        let mut reference =
            self.program.against.as_ref().map(|path| runner.reference(path)).transpose()?;
        // The suite is not needed until a file has compiled.
        let mut suite = None;
        let mut is_accepted = true;
        let width = sources.iter().map(|source| source.name().chars().count()).max().unwrap_or(0);
        for source in &sources {
            let mut built = runner.build(source, &self.program.options())?;
            show_messages(&built);
            let mut report = None;
            if let Some(program) = &mut built.solution {
                let suite = match &mut suite {
                    Some(suite) => suite,
                    empty => empty.insert(self.suite.request().run(&problem, console)?),
                };
                let reference = reference.as_mut().map(|it| it as &mut dyn Program);
                let entry = Entry { problem: &problem, name, program, reference };
                let report =
                    report.insert(contest::test(entry, suite, self.suite.memory, console)?);
                if let Some(failure) = &report.failure {
                    write_all(&outputs, |out| out.write_all(failure.input.as_bytes()))?;
                }
                add_stats(suite, name, report, console);
            }
            is_accepted &= report.as_ref().is_some_and(|report| report.failure.is_none());
            let judged = Judged { source, built, report };
            console.answer(
                "rules",
                || judged.to_json(),
                |out| match sources.len() {
                    1 => judged.write_report(out, self.output.is_some()),
                    _ => judged.write_row(out, width),
                },
            )?;
        }
        Ok(Status::Verdict((!is_accepted).into()))
    }
}

/// A file with its verdict. It has no report if it does not compile.
struct Judged<'a> {
    source: &'a Source,
    built: Built,
    report: Option<TestReport>,
}

impl Judged<'_> {
    fn to_json(&self) -> Value {
        self.built.report_json(self.source, self.report.as_ref())
    }

    fn headline(&self) -> String {
        match (&self.built.solution, &self.report) {
            (Some(solution), Some(report)) => verdict_line(solution, report),
            _ => "compile error".into(),
        }
    }

    fn write_report(&self, out: &mut dyn Write, is_saved: bool) -> io::Result<()> {
        match self.report.as_ref().and_then(|report| report.failure.as_ref()) {
            Some(failure) => write_failure(out, failure, &self.headline(), is_saved),
            None => writeln!(out, "{}", self.headline()),
        }
    }

    fn write_row(&self, out: &mut dyn Write, width: usize) -> io::Result<()> {
        write!(out, "{:width$}  {}", self.source.name(), self.headline())?;
        match self.report.as_ref().and_then(|report| report.failure.as_ref()?.cause.as_ref()) {
            Some(cause) => writeln!(out, "; likely cause: {cause}"),
            None => writeln!(out),
        }
    }
}

pub fn verdict_line(solution: &Solution, report: &TestReport) -> String {
    let limits = solution.limits();
    if report.failure.is_some() {
        return report.headline(limits);
    }
    let language = solution.language().map_or(String::new(), |name| format!(" for {name}"));
    format!(
        "{}, at most {:.2} s and {} (limits{language}: {}, {})",
        report.headline(limits),
        report.time.as_secs_f64(),
        megabytes(report.memory),
        seconds(limits.time),
        megabytes(limits.memory),
    )
}

fn add_stats(suite: &Suite, name: &str, report: &TestReport, console: &Console) {
    let mutants = contest::mutants_json(suite, name);
    console.add_stat("mutants", mutants.clone(), || mutants_text(&mutants));
    let running = report.running;
    console.add_stat("program_seconds", running.as_secs_f64().into(), || {
        format!("running your program: {running:.1?}")
    });
}

/// How many mutants a suite exposes, and a line for each of the others.
pub fn mutants_text(mutants: &Value) -> String {
    let mut text = format!("mutants exposed: {} of {}", mutants["exposed"], mutants["total"]);
    for mutant in mutants["unexposed"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        text += &format!("\nnot exposed: {mutant}");
    }
    text
}
