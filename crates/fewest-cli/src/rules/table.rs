//! `fewest table`.

use std::path::PathBuf;

use fewest_formats::output::Output;
use serde_json::json;

use super::{RulesArguments, state};
use crate::console::Console;
use crate::failure::{Result, Status, usage};
use crate::files::{Files, write_all};

/// Store every reachable state's distance to the goal, for `solve --table`
#[derive(clap::Args)]
#[command(before_help = "Example: fewest table examples/pocket-cube.few -o cube.table")]
pub struct Arguments {
    /// Where to write the table, under any name
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the goal, written as --from is; `solve` must then be given the same
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    to: Option<String>,
    #[command(flatten)]
    rules: RulesArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        if self.rules.max_cost.is_some() {
            return usage(
                "a table holds every state that the start can reach, whatever its cost",
                "leave out `--max-cost`",
            );
        }
        let mut files = Files::default();
        let (rules, from) = self.rules.load(&mut files)?;
        let outputs = files.writes(&[self.output], Output::ANY_EXTENSION)?;
        let tabulate = rules.table().from(from).limits(self.rules.limits(console));
        let tabulate = state(&rules, "--to", self.to.as_deref())?
            .into_iter()
            .fold(tabulate, |tabulate, to| tabulate.to(to));
        let table = console.parallel_search(|| tabulate.run())??;
        write_all(&outputs, |_, _, out| out.write_all(table.as_bytes()))?;
        let (states, bytes) = (table.states(), table.as_bytes().len());
        let object = || json!({"status": "complete", "states": states, "bytes": bytes});
        console.answer("table", object, |out| writeln!(out, "{states} states in {bytes} bytes"))?;
        Ok(Status::Answered)
    }
}
