//! `fewest field`.

use std::io::{self, Write};
use std::path::PathBuf;

use fewest_app::Export;
use fewest_app::maps::{FieldArray, FieldRequest, LoadedMap};
use fewest_io::output::Output;
use fewest_io::{Result, Setting, json, printable};

use super::options::{MapArguments, StepArguments, factor, layer, length};
use super::{check_formats, locations, write_cost, write_path};
use crate::console::Console;
use crate::files::Files;
use crate::status::Status;
use crate::stderr::log;

/// How far is every cell?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest field map.txt --from 3,7 -o heat.png")]
pub struct Arguments {
    /// A source: ROW,COL, or 3,7+5 to start at 5, or @FILE or @RASTER; may be repeated [default:
    /// the map's S]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true, help_heading = "The question")]
    from: Vec<String>,
    /// Measure the distance to this cell, in place of --from
    #[arg(long, value_name = "CELL", allow_hyphen_values = true, help_heading = "The question")]
    to: Vec<String>,
    /// Start each cell at its value in this file, which may be negative; inf means no source
    #[arg(long, value_name = "FILE", help_heading = "The question")]
    starts: Option<PathBuf>,
    /// Compute distances up to and including this one
    #[arg(long, value_name = "D", allow_hyphen_values = true, help_heading = "The question")]
    within: Option<String>,
    /// Compute a flee map, whose cells start at their distance times -K; 1.2 is usual
    #[arg(long, value_name = "K", value_parser = factor, allow_hyphen_values = true, help_heading = "The question")]
    flee: Option<f64>,
    /// Give each cell the cost of the best path through it, from --from to --to
    #[arg(long, help_heading = "The question")]
    corridor: bool,
    /// Write .txt, .csv, .npy, .tif, .asc, .png or .gif in place of printing; may be repeated
    #[arg(short, long, value_name = "FILE", help_heading = "Results")]
    output: Vec<PathBuf>,
    /// Also write which source is nearest: its label, or its number from 0; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    nearest: Vec<PathBuf>,
    /// Print the cost and the path of this cell, or of each in @FILE, in place of the field
    #[arg(long, value_name = "CELL", allow_hyphen_values = true, help_heading = "Results")]
    paths: Vec<String>,
    /// Check the result with code that is independent of the search
    #[arg(long, help_heading = "Results")]
    verify: bool,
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
        let request = FieldRequest {
            from,
            to,
            labels: None,
            starts: layer(self.starts.as_deref(), &mut files)?,
            steps,
            within: length(self.within.as_deref(), Setting::Within)?,
            flee: self.flee,
            corridor: self.corridor,
            verify: self.verify,
        };
        let cells = locations(&self.paths, &mut files)?;
        let outputs = files
            .add_outputs(&[&self.output[..], &self.nearest].concat(), FieldArray::EXTENSIONS)?;
        check_formats(&outputs, loaded.map(), FieldArray::check)?;
        let report = loaded.field(&request, console)?;
        if self.verify {
            log("verified", "every distance is the least");
        }

        let (field, info) = &report.value;
        if !self.nearest.is_empty() {
            info.check_labels()?;
        }
        let holds_numbers = |it: &&Output| matches!(it.extension(), "npy" | "tif" | "tiff" | "asc");
        if let Some(output) = outputs[self.output.len()..]
            .iter()
            .find(holds_numbers)
            .filter(|_| info.has_text_labels())
        {
            let name = printable(&output.name().to_string_lossy());
            log("note", format!("{name} cannot hold the labels, so it numbers the points from 0"));
        }
        let map = &info.prepared.map;
        let cells = cells.map(|cells| info.prepared.cells(&cells, console)).transpose()?;
        let (distances, nearest) = (info.distances(field), info.nearest(field));
        let arrays = self.output.iter().map(|_| &distances).chain(std::iter::repeat(&nearest));
        files.save(&arrays.zip(&outputs).collect::<Vec<_>>())?;
        let text = |out: &mut dyn Write| match (&cells, console.screen()) {
            (Some(cells), _) => {
                for (&cell, path) in cells.iter().zip(field.paths(cells).map_err(io::Error::other)?)
                {
                    write_cost(out, field.get(cell))?;
                    write_path(out, map, &path.unwrap_or_default())?;
                }
                Ok(())
            }
            _ if !self.output.is_empty() => Ok(()),
            (_, Some(screen)) => out.write_all(distances.heat().on_screen(&screen).as_bytes()),
            (_, None) => distances.write_text(out, b' '),
        };
        let keys = |object: &mut json::Object| info.write_json(object, field, cells.as_deref());
        console.answer_streamed(&report.algorithm, keys, text)?;
        Ok(Status::Answered)
    }
}
