//! `fewest solve`.

use std::io::{self, Write};
use std::path::PathBuf;

use fewest::Outcome;
use fewest::rules::{Answer, Table};
use fewest_formats::rules::to_json;
use fewest_formats::{Input, json};
use serde_json::{Value, json};

use super::{RulesArguments, state, tell_cuts};
use crate::console::Console;
use crate::failure::{Result, Status};
use crate::files::Files;

/// Which moves reach the goal?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest solve examples/dslr.few --from 1234 --to 3412 --trace")]
pub struct Arguments {
    /// Replace the goal, written as --from is; variables that it leaves out may be anything
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    to: Option<String>,
    /// Answer a batch: a `FROM TO` pair a line, or JSON lines with "from" and "to"
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Show each state on the way
    #[arg(long)]
    trace: bool,
    /// Also count the plans with that cost and that many moves
    #[arg(long)]
    count: bool,
    /// Answer from a file of `fewest table`, and search for what it lacks
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    #[command(flatten)]
    rules: RulesArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let (rules, from) = self.rules.load(&mut files)?;
        let mut solve = rules.solve().from(from).limits(self.rules.limits(console));
        if let Some(to) = state(&rules, "--to", self.to.as_deref())? {
            solve = solve.to(to);
        }
        if let Some(path) = &self.table {
            solve = solve.table(&Table::open(path)?)?;
        }
        if self.count {
            solve = solve.count();
        }
        let Some(queries) = &self.queries else {
            let answer = console.parallel_search(|| solve.run())??;
            console.answer(
                &answer.engine,
                || self.object(&answer, console),
                |out| self.write(out, &answer),
            )?;
            if needs_cuts(&answer, console) {
                tell_cuts(&answer.cut_by);
            }
            return Ok(status(&answer));
        };
        files.reads(queries)?;
        let queries =
            Input::open(queries)?.parse(|text| fewest_formats::rules::queries(&rules, text))?;
        let answers = console.parallel_search(|| solve.run_all(&queries))??;
        console.print(|out| {
            answers.iter().try_for_each(|answer| {
                if console.json {
                    json::write_line(out, &self.object(answer, console))
                } else {
                    self.write(out, answer)
                }
            })
        })?;
        console.tell_stats(answers.last().map_or("none", |answer| &answer.engine));
        let is_cut = |name: &&str| {
            answers.iter().any(|answer| {
                needs_cuts(answer, console) && answer.cut_by.iter().any(|cut| cut == name)
            })
        };
        tell_cuts(&rules.variables().filter(is_cut).map(String::from).collect::<Vec<_>>());
        Ok(answers
            .iter()
            .map(status)
            .find(|status| matches!(status, Status::Stopped))
            .unwrap_or(Status::Answered))
    }

    fn write(&self, out: &mut dyn Write, answer: &Answer) -> io::Result<()> {
        let solution = match &answer.outcome {
            Outcome::Found(solution) => solution,
            Outcome::Unreachable => return writeln!(out, "no solution"),
            Outcome::Stopped(stop) => {
                return writeln!(
                    out,
                    "stopped: {}; no plan costs less than {}",
                    stop.reason, stop.lower_bound
                );
            }
        };
        match solution.ways() {
            Some(ways) => writeln!(out, "{solution} (one of {ways})")?,
            None => writeln!(out, "{solution}")?,
        }
        if self.trace {
            let labels: Vec<String> =
                std::iter::once("start".into()).chain(solution.moves()).collect();
            let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(40);
            labels
                .iter()
                .zip(solution.states())
                .try_for_each(|(label, state)| writeln!(out, "  {label:width$}  {state}"))?;
        }
        Ok(())
    }

    fn object(&self, answer: &Answer, console: &Console) -> Value {
        let mut object = match &answer.outcome {
            Outcome::Found(solution) => {
                let [start, end] = [solution.states().next(), solution.states().next_back()]
                    .map(|state| state.as_ref().map(to_json));
                let mut object = json!({"status": "found", "cost": solution.cost(), "plan": solution.moves(), "start": start, "end": end});
                if let Some(ways) = solution.ways() {
                    object["ways"] = ways.into();
                }
                if self.trace {
                    object["trace"] = solution.states().map(|state| to_json(&state)).collect();
                }
                object
            }
            Outcome::Unreachable => json!({"status": "unreachable"}),
            Outcome::Stopped(stop) => {
                json!({"status": "stopped", "reason": stop.reason.name(), "lower_bound": stop.lower_bound})
            }
        };
        if needs_cuts(answer, console) && !answer.cut_by.is_empty() {
            object["cut_by"] = json!(answer.cut_by);
        }
        object
    }
}

fn needs_cuts(answer: &Answer, console: &Console) -> bool {
    console.stats || matches!(answer.outcome, Outcome::Unreachable)
}

fn status(answer: &Answer) -> Status {
    match answer.outcome {
        Outcome::Found(_) => Status::Answered,
        Outcome::Unreachable => Status::NoWay,
        Outcome::Stopped(_) => Status::Stopped,
    }
}
