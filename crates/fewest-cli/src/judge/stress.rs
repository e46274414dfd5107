//! `fewest stress`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use fewest::rules::judging::StatementLimits;
use fewest_app::contest::{Entry, Program, StressReport, StressRequest};
use fewest_io::output::Output;
use fewest_io::{Error, Result, amounts};
use fewest_runner::Runner;

use super::failure::write_failure;
use super::program::{ProgramOptions, problem_name, show_messages};
use crate::allocator;
use crate::console::Console;
use crate::files::{Files, write_all};
use crate::rules::source::Settings;
use crate::status::Status;

/// Try your program on random inputs until it fails
#[derive(clap::Args)]
#[command(before_help = "Example: fewest stress 7576 mine.py")]
#[command(after_help = "Exit status: 0 nothing found, 1 found, 2 bad usage, 3 stopped.")]
pub struct Arguments {
    /// A rules file, or a built-in problem
    problem: PathBuf,
    /// Your source file, in C, C++, Java, Kotlin, Python, Rust, Go or JavaScript
    file: Option<PathBuf>,
    /// How long to search; shrinking, and finding the cause, may each take as long again
    #[arg(long, default_value = "10s", value_parser = amounts::time, help_heading = "Limits")]
    time: Duration,
    /// The memory limit for the rules: 512M, 4G [default: most of what is free]
    #[arg(long, value_name = "BYTES", value_parser = amounts::memory, help_heading = "Limits")]
    memory: Option<u64>,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "N", default_value = "0", value_parser = amounts::count, help_heading = "The inputs")]
    seed: u64,
    /// Save the failing input
    #[arg(short, long, value_name = "FILE", help_heading = "The inputs")]
    output: Option<PathBuf>,
    /// Shrink this input, on which your program fails, in place of searching
    #[arg(long, value_name = "FILE", help_heading = "The inputs")]
    shrink: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    program: ProgramOptions,
}

impl Arguments {
    pub fn run(self, launcher: &[OsString], console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let Self { seed, time, memory, .. } = self;
        let request =
            StressRequest { seed, shrink: files.optional_input(&self.shrink)?, time, memory };
        // Only the rules get a deadline, since the process must still finish a run and shrink.
        allocator::limit(memory);
        let (problem, _) =
            self.settings.load(&self.problem, request.loading_limits(), &mut files, console)?;
        let sources = self.program.sources(self.file.as_slice(), &mut files)?;
        let [source] = &sources[..] else {
            return Err(Error::new("`stress` takes one file").help("give several to `fewest test`"));
        };
        let outputs = files.add_outputs(self.output.as_slice(), Output::ANY_EXTENSION)?;
        let runner = Runner { launcher, limits: problem.statement_limits(), context: console };
        let mut built = runner.build(source, &self.program.options())?;
        show_messages(&built);
        let Some(program) = &mut built.solution else {
            console.answer(
                "none",
                || built.failure_json(),
                |out| writeln!(out, "compile error"),
            )?;
            return Ok(Status::Verdict(1));
        };
        let mut reference =
            self.program.against.as_ref().map(|path| runner.reference(path)).transpose()?;
        let reference = reference.as_mut().map(|it| it as &mut dyn Program);
        let limits = program.limits();
        let report = request.run(
            Entry { problem: &problem, name: &problem_name(&self.problem), program, reference },
            console,
        )?;
        if let Some(failure) = &report.failure {
            write_all(&outputs, |out| out.write_all(failure.input.as_bytes()))?;
        }
        console.add_stat("program_share", report.program_share.into(), || {
            format!(
                "running your program: {:.0}% of the time on small inputs",
                100.0 * report.program_share
            )
        });
        console.answer(
            "rules",
            || report.to_json(),
            |out| write_report(out, &report, limits, self.output.is_some()),
        )?;
        Ok(if report.is_interrupted {
            Status::Stopped
        } else {
            Status::Verdict(report.failure.is_some().into())
        })
    }
}

fn write_report(
    out: &mut dyn Write,
    report: &StressReport,
    limits: StatementLimits,
    is_saved: bool,
) -> io::Result<()> {
    if let Some(failure) = &report.failure {
        let headline = failure.headline(&format!("input {}", failure.number), limits);
        return write_failure(out, failure, &headline, is_saved);
    }
    let StressReport { tried, skipped, .. } = report;
    let start = if report.is_interrupted { "interrupted after" } else { "nothing found in" };
    write!(out, "{start} {tried} {}", if *tried == 1 { "input" } else { "inputs" })?;
    if *skipped > 0 {
        write!(out, " ({skipped} more skipped)")?;
    }
    match &report.largest {
        Some(largest) => writeln!(out, "; the largest had {largest}"),
        None => writeln!(out),
    }
}
