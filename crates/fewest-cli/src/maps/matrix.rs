//! `fewest matrix`.

use std::io::Write;
use std::path::PathBuf;

use fewest_app::Export;
use fewest_app::maps::{LoadedMap, MatrixFiles, MatrixRequest};
use fewest_io::Result;
use fewest_io::way::Way;

use super::options::{MapArguments, StepArguments};
use super::{check_formats, locations};
use crate::console::Console;
use crate::files::Files;
use crate::status::Status;

/// How far is each point from each other?
#[derive(clap::Args)]
#[command(
    before_help = "Example: fewest matrix map.yaml --from @stations.csv --moves octile -o paths.png"
)]
pub struct Arguments {
    /// The sources, a row each: @FILE of points, or a cell; may be repeated [default: the map's S]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true, help_heading = "The question")]
    from: Vec<String>,
    /// The targets, a column each [default: the sources]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true, help_heading = "The question")]
    to: Vec<String>,
    /// Write the costs (.csv, .npy) in place of printing, or every path (.geojson, .png, .svg); may be repeated
    #[arg(short, long, value_name = "FILE", help_heading = "Results")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    steps: StepArguments,
    #[command(flatten)]
    map: MapArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let steps = self.steps.steps(&self.map, &mut files)?;
        let map = self.map.read(&steps, &mut files, console)?;
        let mut from = locations(&self.from, &mut files)?;
        let mut to = locations(&self.to, &mut files)?;
        let loaded = LoadedMap::for_request(map, &steps, &mut [&mut from, &mut to], None, console)?;
        let outputs = files.add_outputs(&self.output, MatrixFiles::EXTENSIONS)?;
        check_formats(&outputs, loaded.map(), Way::check)?;
        let with_paths =
            outputs.iter().filter(|it| MatrixFiles::needs_paths(it.extension())).count();

        let report = loaded
            .matrix(&MatrixRequest { from, to, steps, needs_paths: with_paths > 0 }, console)?;
        let matrix = &report.value;
        let paths = (with_paths > 0).then(|| matrix.paths(console)).transpose()?;
        files.export(&MatrixFiles(matrix, paths), &outputs)?;
        let text = |out: &mut dyn Write| {
            if with_paths == outputs.len() { matrix.write_csv(out) } else { Ok(()) }
        };
        console.answer_streamed(&report.algorithm, |object| matrix.write_json(object), text)?;
        Ok(Status::Answered)
    }
}
