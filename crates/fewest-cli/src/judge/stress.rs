//! `fewest stress`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use fewest::StopReason;
use fewest::rules::Problem;
use fewest::rules::contest::{Generator, Trial, Verdict};
use fewest_formats::output::Output;
use fewest_formats::request::{Bounds, Context, on_threads};
use fewest_formats::{Error, amounts, printable, quote};
use serde_json::{Value, json};

use super::program::{End, Program, Run};
use crate::console::Console;
use crate::failure::{Result, Status};
use crate::files::{Files, write_all};
use crate::rules::source::Settings;
use crate::stderr::tell;

/// The share of the time that goes to small inputs before the largest are tried.
const SMALL_SHARE: f64 = 0.7;
/// How many of the largest inputs are tried: the first few whatever the time.
const LARGEST: (u64, u64) = (2, 7);
/// After this many repeats in a row, the small inputs are used up.
const MOST_REPEATS: u32 = 500;
/// Longer texts are shown in part.
const SHOWN: (usize, usize) = (60, 200);

/// Find a small input on which your program fails
#[derive(clap::Args)]
#[command(before_help = "Example: fewest stress 7576 -- python3 mine.py")]
#[command(after_help = "Exit status: 0 nothing found, 1 found, 2 bad usage, 3 interrupted.")]
pub struct Arguments {
    /// A rules file, or the number of a built-in problem
    problem: PathBuf,
    /// Your program, which reads standard input; no shell is used
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    /// How long to look, and then at most to shrink
    #[arg(long, default_value = "10s", value_parser = amounts::time, help_heading = "Limits")]
    time: Duration,
    /// How long your program may take on one input
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = amounts::time, help_heading = "Limits")]
    time_limit: Duration,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "N", default_value = "0", value_parser = amounts::count, help_heading = "The inputs")]
    seed: u64,
    /// Save the failing input
    #[arg(short, long, value_name = "FILE", help_heading = "The inputs")]
    output: Option<PathBuf>,
    /// Start from this input, on which your program fails
    #[arg(long, value_name = "FILE", help_heading = "The inputs")]
    shrink: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

/// How a program failed.
struct Fault {
    verdict: &'static str,
    run: Run,
}

struct Finding {
    trial: Trial,
    fault: Fault,
}

struct Stress<'a> {
    problem: &'a Problem,
    program: Program<'a>,
    time: Duration,
    tried: u64,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let (problem, _) =
            self.settings.load(&self.problem, Bounds::default(), &mut files, console)?;
        let mut known = None;
        if let Some(path) = &self.shrink {
            files.reads(path)?;
            let input = console.open(path)?;
            known = Some((printable(input.name()), input.into_text()?));
        }
        for word in self.command.iter().filter(|word| *word != "-") {
            files.reads(word)?;
        }
        let outputs = files.writes(self.output.as_slice(), Output::ANY_EXTENSION)?;
        let program =
            Program { words: &self.command, time_limit: self.time_limit, watch: console.watch() };
        let mut stress = Stress { problem: &problem, program, time: self.time, tried: 0 };
        let found = on_threads(console, || -> fewest_formats::Result<_> {
            let found = match &known {
                Some((name, text)) => stress.attempt(problem.trial(name, text)?)?,
                None => stress.search(self.seed)?,
            };
            Ok(found.map(|found| stress.shrink(found)))
        })??;
        let tried = stress.tried;
        let Some(found) = found else {
            let noun = if tried == 1 { "input" } else { "inputs" };
            let text = |out: &mut dyn Write| writeln!(out, "nothing found in {tried} {noun}");
            console.answer("rules", || json!({"status": "complete", "tried": tried}), text)?;
            return Ok(Status::Answered);
        };
        write_all(&outputs, |out| out.write_all(found.trial.input.as_bytes()))?;
        let plan = plan(&problem, &found.trial);
        console.answer(
            "rules",
            || found.object(tried, &plan),
            |out| found.write(out, tried, &plan),
        )?;
        Ok(Status::Checked(1))
    }
}

impl Stress<'_> {
    fn search(&mut self, seed: u64) -> fewest_formats::Result<Option<Finding>> {
        let started = Instant::now();
        let mut generator = Generator::new(self.problem, seed);
        let mut seen = HashSet::new();
        let first_part = self.time.mul_f64(SMALL_SHARE);
        let mut found = self.search_small(&mut generator, &mut seen, started, first_part)?;

        let mut generator_of_largest = Generator::new(self.problem, !seed);
        for number in 0..LARGEST.1 {
            if found.is_some() || number >= LARGEST.0 && started.elapsed() > self.time {
                break;
            }
            match generator_of_largest.largest(number) {
                Ok(trial) if seen.insert(trial.input.clone()) => found = self.attempt(trial)?,
                Ok(_) => {}
                Err(error @ fewest::Error::Stopped(StopReason::Interrupted)) => {
                    return Err(error.into());
                }
                Err(error) => {
                    tell("note", format!("no input of the largest size was tried: {error}"));
                    break;
                }
            }
        }
        if found.is_none() {
            found = self.search_small(&mut generator, &mut seen, started, self.time)?;
        }
        if let Some(fault) = generator.fault.or(generator_of_largest.fault) {
            tell(
                "note",
                format!("inputs were left out on which the rules themselves fail:\n{fault}"),
            );
        }
        Ok(found)
    }

    fn search_small(
        &mut self,
        generator: &mut Generator,
        seen: &mut HashSet<String>,
        started: Instant,
        time: Duration,
    ) -> fewest_formats::Result<Option<Finding>> {
        let mut repeats = 0;
        while repeats < MOST_REPEATS && (self.tried == 0 || started.elapsed() < time) {
            let trial = generator.small()?;
            repeats += 1;
            if seen.insert(trial.input.clone()) {
                repeats = 0;
                if let Some(found) = self.attempt(trial)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    fn attempt(&mut self, trial: Trial) -> fewest_formats::Result<Option<Finding>> {
        self.tried += 1;
        Ok(self.fault(&trial)?.map(|fault| Finding { trial, fault }))
    }

    fn fault(&self, trial: &Trial) -> fewest_formats::Result<Option<Fault>> {
        let cannot_start = |error: io::Error| {
            let name = quote(&self.program.words[0].to_string_lossy());
            Error::new(format!("{name} cannot be started: {}", Error::from(error)))
                .help("give the program and its arguments as separate words after `--`; a program in this folder needs `./`")
        };
        let run = self
            .program
            .run(&trial.input, (1 << 20) + 8 * trial.output.len())
            .map_err(cannot_start)?;
        let verdict = match run.end {
            End::Interrupted => return Err(fewest::Error::from(StopReason::Interrupted).into()),
            End::TimedOut => "too slow",
            End::Flooded => "too much output",
            End::Exited(status) if !status.success() => "crash",
            End::Exited(_) if run.output.split_whitespace().eq(trial.output.split_whitespace()) => {
                return Ok(None);
            }
            End::Exited(_) => match self.problem.check("the input", &trial.input, &run.output)? {
                Verdict::Right(_) => return Ok(None),
                _ => "wrong answer",
            },
        };
        Ok(Some(Fault { verdict, run }))
    }

    fn shrink(&self, Finding { trial, mut fault }: Finding) -> Finding {
        let started = Instant::now();
        let trial = self.problem.shrink(trial, &mut |trial| {
            if started.elapsed() > self.time {
                return None;
            }
            let same = self.fault(trial).ok()?.filter(|other| other.verdict == fault.verdict);
            Some(same.map(|same| fault = same).is_some())
        });
        Finding { trial, fault }
    }
}

/// The right plans of a small input; nothing if they cannot be had.
fn plan(problem: &Problem, trial: &Trial) -> String {
    let mut text = Vec::new();
    if trial.input.len() < 4096
        && let Ok(cases) = problem.judge_cases("the input", &trial.input, true)
    {
        let _ = super::explain(&mut text, &cases);
    }
    String::from_utf8_lossy(&text).into_owned()
}

impl Finding {
    fn ending(&self) -> Option<String> {
        match self.fault.run.end {
            End::Exited(status) if !status.success() => Some(status.to_string()),
            _ => None,
        }
    }

    fn object(&self, tried: u64, plan: &str) -> Value {
        let Self { trial, fault: Fault { verdict, run } } = self;
        let yours = &run.output[..run.output.floor_char_boundary(4096 + 2 * trial.output.len())];
        json!({
            "status": "found", "verdict": verdict, "tried": tried, "input": trial.input, "yours": yours,
            "right": trial.output, "explanation": plan, "exit": self.ending(), "stderr": run.errors,
        })
    }

    fn write(&self, out: &mut dyn Write, tried: u64, plan: &str) -> io::Result<()> {
        let Self { trial, fault: Fault { verdict, run } } = self;
        writeln!(out, "{verdict} on input {tried}, shrunk to:")?;
        if write_lines(out, &trial.input)? {
            writeln!(out, "(`-o FILE` saves all of it)")?;
        }
        write_part(out, "yours", &run.output)?;
        write_part(out, "right", &trial.output)?;
        if !plan.is_empty() {
            write!(out, "plan: ")?;
            write_lines(out, plan)?;
        }
        if let Some(ending) = self.ending() {
            writeln!(out, "ended with {ending}")?;
        }
        let errors: Vec<&str> = run.errors.trim_end().lines().collect();
        if errors.is_empty() {
            Ok(())
        } else {
            write_part(out, "standard error", &errors[errors.len().saturating_sub(10)..].join("\n"))
        }
    }
}

fn write_part(out: &mut dyn Write, label: &str, text: &str) -> io::Result<()> {
    let text = text.trim_end();
    write!(out, "{label}:{}", if text.contains('\n') { "\n" } else { " " })?;
    write_lines(out, if text.is_empty() { "(nothing)" } else { text }).map(drop)
}

/// Says whether something was left out.
fn write_lines(out: &mut dyn Write, text: &str) -> io::Result<bool> {
    let (most_lines, width) = SHOWN;
    let is_long = text.lines().count() > most_lines;
    let mut is_cut = is_long;
    for line in text.lines().take(if is_long && text.len() > 4096 { 10 } else { most_lines }) {
        let shown = &line[..line.floor_char_boundary(width)];
        is_cut |= shown.len() < line.len();
        writeln!(out, "{}{}", printable(shown), if shown.len() < line.len() { "…" } else { "" })?;
    }
    if is_long {
        writeln!(out, "…")?;
    }
    Ok(is_cut)
}
