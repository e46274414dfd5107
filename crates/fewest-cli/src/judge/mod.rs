//! The commands on contest problems, and `fewest judge` itself.

pub mod check;
mod failure;
pub mod generate;
pub mod package;
mod program;
pub mod stress;
pub mod test;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fewest::rules::judging::Detail;
use fewest_app::contest::{built_in, case_json, explain, judge, require_strict_layout};
use fewest_app::rules::RequestLimits;
use fewest_io::{Result, amounts, json};

use crate::allocator;
use crate::console::Console;
use crate::files::Files;
use crate::rules::source::{self, Settings};
use crate::status::Status;

/// For a smaller input, clearing huge pages takes longer than they save.
const LARGE_INPUT_BYTES: usize = 1 << 16;

/// Give a contest problem's output for its input
#[derive(clap::Args)]
#[command(before_help = "Example: echo '5 17' | fewest judge 1697 --explain")]
pub struct Arguments {
    /// A rules file, or a built-in problem: a name from --list, such as 1697 or cses/1193
    #[arg(required_unless_present = "list")]
    problem: Option<PathBuf>,
    /// The judge's input; - is standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Show the plan on standard error
    #[arg(long)]
    explain: bool,
    /// Also refuse an input that is not laid out exactly as `generate` writes it
    #[arg(long)]
    strict: bool,
    /// List the built-in problems by technique, easiest first
    #[arg(long, conflicts_with_all = ["problem", "source"])]
    list: bool,
    /// Print the problem's rules, to start your own from
    #[arg(long)]
    source: bool,
    #[command(flatten)]
    settings: Settings,
    /// Stop after this long: seconds, or 500ms, 10m, 2h
    #[arg(long, value_parser = amounts::time, help_heading = "Limits")]
    time: Option<Duration>,
    /// The memory limit for the rules: 512M, 4G [default: most of what is free]
    #[arg(long, value_name = "BYTES", value_parser = amounts::memory, help_heading = "Limits")]
    memory: Option<u64>,
}

impl Arguments {
    pub fn run(mut self, console: &Console) -> Result<Status> {
        self.settings.prefers_wide = !self.strict;
        match &self.problem {
            None => list(console)?,
            Some(problem) if self.source => {
                let (_, text) = self.settings.text(problem, &mut Files::default(), console)?;
                let object = || built_in::source_json(&text);
                console.answer("none", object, |out| out.write_all(text.as_bytes()))?;
            }
            Some(problem) => self.judge(problem, console)?,
        }
        Ok(Status::Answered)
    }

    fn judge(&self, path: &Path, console: &Console) -> Result<()> {
        let limits = source::enforce(RequestLimits::new(self.memory, self.time), console);
        let mut files = Files::default();
        let (problem, _) = self.settings.load(path, limits, &mut files, console)?;
        let mut input = files.input(&self.input)?;
        if self.strict {
            input = require_strict_layout(&problem, &input, console)?;
        }
        let (name, text) = input.read(console)?;
        if self.memory.is_none() && text.len() >= LARGE_INPUT_BYTES {
            allocator::prefer_speed();
        }
        let detail = Detail { has_plans: console.json, explains: self.explain };
        let cases = judge(problem, &name, &text, detail, limits, console)?;
        console.print(|out| {
            (1..).zip(&cases).try_for_each(|(number, case)| match console.json {
                true => json::write_line(out, &case_json(number, case)),
                false => out.write_all(case.output.as_bytes()),
            })
        })?;
        if self.explain {
            let mut plans = Vec::new();
            explain(&mut plans, &cases)?;
            let _ = io::stderr().write_all(&plans);
        }
        let searches: BTreeSet<&str> =
            cases.iter().flat_map(|case| &case.searches).map(String::as_str).collect();
        console.print_stats(&if searches.is_empty() {
            "none".into()
        } else {
            Vec::from_iter(searches).join("; ")
        });
        Ok(())
    }
}

fn list(console: &Console) -> Result<()> {
    let width = built_in::ALL.iter().map(|problem| problem.id.len()).max().unwrap_or(0);
    console.print(|out| {
        let mut technique = "";
        for problem in built_in::ALL {
            if console.json {
                json::write_line(out, &problem.to_json())?;
                continue;
            }
            if problem.technique() != technique {
                technique = problem.technique();
                writeln!(out, "{technique}")?;
            }
            writeln!(out, "  {:width$}  {}", problem.id, problem.title())?;
        }
        Ok(())
    })
}
