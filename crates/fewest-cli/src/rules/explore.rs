//! `fewest explore`.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use fewest::rules::{Exploration, Explore};
use fewest_formats::json;
use fewest_formats::picture::Bars;
use fewest_formats::rules::to_json;
use serde_json::{Value, json};

use super::hosts::{self, HostArguments};
use super::{RulesArguments, tell_cuts};
use crate::console::{Console, tell};
use crate::failure::{Result, Status};
use crate::files::{Files, write_all};

/// How many states lie at each distance, and which are farthest?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest explore examples/pancake.few --set n=8 -o counts.svg")]
pub struct Arguments {
    /// Print every state, by distance and then by value, in place of the counts
    #[arg(long)]
    list: bool,
    /// Also write the counts: .csv or .svg; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Keep a checkpoint here, resume from it, and use the disk for what exceeds --memory
    #[arg(long, value_name = "DIR", conflicts_with = "list")]
    work_dir: Option<PathBuf>,
    #[command(flatten)]
    rules: RulesArguments,
    #[command(flatten)]
    hosts: HostArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let (rules, from) = self.rules.load(&mut files)?;
        let cluster = self.hosts.cluster(&mut files)?;
        let prints = cluster.as_ref().is_none_or(|cluster| cluster.rank == 0);
        let outputs = files.writes(if prints { &self.output } else { &[] }, &["csv", "svg"])?;
        let explore = rules.explore().from(from).limits(self.rules.limits(console));
        let explore = self.work_dir.iter().fold(explore, Explore::work_dir);
        let found = console.parallel_search(|| match &cluster {
            Some(cluster) => hosts::explore(cluster, &explore, console),
            None if self.list => list(&explore, console),
            None => Ok(explore.run()?),
        })??;

        let bars = Bars { distances: &found.distances, counts: &found.counts };
        write_all(&outputs, |_, extension, out| {
            if extension == "csv" { bars.write_csv(out) } else { bars.write_svg(out) }
        })?;
        if self.list || !prints {
            found.stopped.inspect(|reason| tell("stopped", reason));
            console.tell_stats(&found.engine);
        } else {
            let text = |out: &mut dyn Write| {
                bars.write_text(out, console.screen().map(|screen| screen.width))
                    .and_then(|()| write_summary(out, &found))
            };
            console.answer(&found.engine, || object(&found, console), text)?;
        }
        if console.stats {
            tell_cuts(&found.cut_by);
        }
        Ok(if found.stopped.is_some() { Status::Stopped } else { Status::Answered })
    }
}

fn list(explore: &Explore, console: &Console) -> Result<Exploration> {
    let (mut out, mut written) = (BufWriter::with_capacity(1 << 15, io::stdout().lock()), Ok(()));
    let found = explore.list(|distance, state| {
        written = match console.json {
            true => {
                json::write_line(&mut out, &json!({"distance": distance, "state": to_json(&state)}))
            }
            false => writeln!(out, "{distance} {state}"),
        };
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written.and_then(|()| out.flush())?;
    Ok(found?)
}

fn write_summary(out: &mut dyn Write, found: &Exploration) -> io::Result<()> {
    let (states, last) = (found.states(), found.distances.last().unwrap_or(&0));
    if let Some(reason) = found.stopped {
        return writeln!(
            out,
            "stopped: {reason}; the counts above are exact, and more states may lie beyond"
        );
    }
    writeln!(
        out,
        "{states} {}, diameter {last}\nfarthest:",
        if states == 1 { "state" } else { "states" }
    )?;
    found.farthest.iter().try_for_each(|state| writeln!(out, "  {state}"))?;
    match found.counts.last().map_or(0, |count| count - found.farthest.len() as u64) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more"),
    }
}

fn object(found: &Exploration, console: &Console) -> Value {
    let (states, distances, counts) = (found.states(), &found.distances, &found.counts);
    let mut object = match found.stopped {
        Some(reason) => {
            json!({"status": "stopped", "reason": reason.name(), "states": states, "distances": distances, "counts": counts})
        }
        None => {
            let farthest: Value = found.farthest.iter().map(to_json).collect();
            json!({"status": "complete", "states": states, "diameter": distances.last(), "distances": distances, "counts": counts, "farthest": farthest})
        }
    };
    if console.stats && !found.cut_by.is_empty() {
        object["cut_by"] = json!(found.cut_by);
    }
    object
}
