//! `fewest generate`.

use std::path::PathBuf;

use fewest::rules::InputSize;
use fewest_formats::amounts;
use fewest_formats::request::{Bounds, on_threads};
use serde_json::json;

use crate::console::Console;
use crate::failure::{Result, Status};
use crate::files::Files;
use crate::rules::source::Settings;

/// Print a valid input of a contest problem
#[derive(clap::Args)]
#[command(before_help = "Example: fewest generate 2206 --size max --seed 7")]
pub struct Arguments {
    /// A rules file, or the number of a built-in problem
    problem: PathBuf,
    /// The same seed gives the same input
    #[arg(long, value_name = "N", default_value = "0", value_parser = amounts::count)]
    seed: u64,
    /// Small enough to check by eye, or the largest that the problem allows
    #[arg(long, value_parser = ["small", "max"], default_value = "small")]
    size: String,
    #[command(flatten)]
    settings: Settings,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let (problem, _) =
            self.settings.load(&self.problem, Bounds::default(), &mut Files::default(), console)?;
        let size = if self.size == "max" { InputSize::Max } else { InputSize::Small };
        let input = on_threads(console, || problem.generate(self.seed, size))??;
        console.answer(
            "rules",
            || json!({"status": "complete", "input": input}),
            |out| out.write_all(input.as_bytes()),
        )?;
        Ok(Status::Answered)
    }
}
