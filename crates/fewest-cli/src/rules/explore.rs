//! `fewest explore`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use fewest::rules::Exploration;
use fewest_app::Export;
use fewest_app::rules::report::{listed_state_json, write_exploration_json, write_summary};
use fewest_app::rules::{ExploreRequest, LoadedRules, note_cuts};
use fewest_io::picture::Bars;
use fewest_io::{Result, json};
use serde_json::json;

use super::hosts::HostArguments;
use super::{CostLimit, RulesArguments};
use crate::console::Console;
use crate::files::Files;
use crate::status::Status;
use crate::stderr::log;

/// How many states lie at each distance, and which are farthest?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest explore examples/pancake.few --set n=8 -o counts.svg")]
pub struct Arguments {
    /// Print every state, by distance and then by value, in place of the counts
    #[arg(long, help_heading = "Results")]
    list: bool,
    /// Count the states by their distance to the goal, so that the farthest are the hardest starts
    #[arg(long, conflicts_with = "work_dir", help_heading = "Results")]
    to_goal: bool,
    /// Also write the counts: .csv or .svg; may be repeated
    #[arg(short, long, value_name = "FILE", help_heading = "Results")]
    output: Vec<PathBuf>,
    /// Keep a checkpoint here, resume from it, and use the disk for what exceeds --memory
    #[arg(long, value_name = "DIR", conflicts_with = "list", help_heading = "Limits")]
    work_dir: Option<PathBuf>,
    /// Also prove that the file's `estimate` is never more than the cost to the goal
    #[arg(long, help_heading = "Results")]
    verify: bool,
    #[command(flatten)]
    rules: RulesArguments,
    #[command(flatten)]
    cost: CostLimit,
    #[command(flatten)]
    hosts: HostArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        if !self.list {
            console.set_stop_keys(json!({"states": 0, "distances": [], "counts": []}));
        }
        let (loaded, limits) = self.rules.load(self.cost.max_cost, &mut files, console)?;
        let cluster = self.hosts.cluster(&mut files, console)?;
        let prints = self.hosts.prints_result();
        let outputs =
            files.add_outputs(if prints { &self.output } else { &[] }, Bars::EXTENSIONS)?;
        let (from, work_dir) = (self.rules.start(), self.work_dir);
        let request =
            ExploreRequest { from, work_dir, verify: self.verify, to_goal: self.to_goal, limits };
        let found = match cluster {
            #[cfg(feature = "cluster")]
            Some(cluster) => super::cluster::explore(&cluster, &loaded, request, console)?,
            None if self.list => list(&loaded, &request, console)?,
            None => loaded.explore(&request, console)?,
        };

        let is_verified = self.verify && found.stopped.is_none();
        let bars = Bars { distances: &found.distances, counts: &found.counts };
        files.export(&bars, &outputs)?;
        if self.list || !prints {
            if let Some(reason) = found.stopped {
                log("stopped", reason);
            }
            console.print_stats(&found.engine);
        } else {
            let text = |out: &mut dyn Write| {
                bars.write_text(out, console.screen().map(|screen| screen.width))?;
                write_summary(out, &found)?;
                if is_verified { writeln!(out, "the estimate is never too high") } else { Ok(()) }
            };
            let fields = |object: &mut json::Object| {
                write_exploration_json(object, &found, console.stats, is_verified)
            };
            console.answer_streamed(&found.engine, fields, text)?;
        }
        if console.stats {
            note_cuts(&found.cut_by, console);
        }
        Ok(if found.stopped.is_some() { Status::Stopped } else { Status::Answered })
    }
}

fn list(loaded: &LoadedRules, request: &ExploreRequest, console: &Console) -> Result<Exploration> {
    console.stream(|stream| {
        loaded.list(request, console, |distance, state| {
            let printed = stream.print(|out| match console.json {
                true => json::write_line(out, &listed_state_json(distance, &state)),
                false => writeln!(out, "{distance} {state}"),
            });
            if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    })
}
