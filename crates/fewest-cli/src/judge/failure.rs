//! The report on an input that a program fails on, for people to read.

use std::io::{self, Write};

use fewest_app::contest::Failure;
use fewest_io::printable;

/// A text is printed in full if it fits about one screen of these lines and columns.
const MAX_LINES: usize = 60;
const MAX_WIDTH: usize = 200;
/// Nobody reads a text with more lines than that and more than these bytes, so it gets an excerpt.
const MAX_BYTES: usize = 4096;
/// The lines in an excerpt of a long text, or of the program's standard error.
const EXCERPT_LINES: usize = 10;

/// Writes the whole report. `is_saved` says whether the input has been written to a file.
pub fn write_failure(
    out: &mut dyn Write,
    failure: &Failure,
    headline: &str,
    is_saved: bool,
) -> io::Result<()> {
    if failure.description.is_some() {
        writeln!(out, "{headline}")?;
        return if is_saved { Ok(()) } else { writeln!(out, "(`-o FILE` saves it)") };
    }
    writeln!(out, "{headline}, shrunk to:")?;
    if write_lines(out, &failure.input)? && !is_saved {
        writeln!(out, "(`-o FILE` saves all of it)")?;
    }
    write_labelled(out, "yours", &failure.run.output)?;
    write_labelled(out, "right", &failure.right)?;
    if !failure.explanation.is_empty() {
        write!(out, "plan: ")?;
        write_lines(out, &failure.explanation)?;
    }
    if let Some(status) = failure.crash() {
        writeln!(out, "ended with {status}")?;
    }
    let errors: Vec<&str> = failure.run.errors.trim_end().lines().collect();
    let last = &errors[errors.len().saturating_sub(EXCERPT_LINES)..];
    if !last.is_empty() {
        write_labelled(out, "standard error", &last.join("\n"))?;
    }
    failure.cause.iter().try_for_each(|cause| writeln!(out, "likely cause: {cause}"))
}

fn write_labelled(out: &mut dyn Write, label: &str, text: &str) -> io::Result<()> {
    let text = text.trim_end();
    write!(out, "{label}:{}", if text.contains('\n') { "\n" } else { " " })?;
    write_lines(out, if text.is_empty() { "(nothing)" } else { text }).map(drop)
}

/// Writes as much of `text` as is readable, and returns whether anything was left out.
fn write_lines(out: &mut dyn Write, text: &str) -> io::Result<bool> {
    let is_long = text.lines().count() > MAX_LINES;
    let count = if is_long && text.len() > MAX_BYTES { EXCERPT_LINES } else { MAX_LINES };
    let mut is_cut = is_long;
    for line in text.lines().take(count).map(|line| line.replace('\t', "    ")) {
        let shown = &line[..line.floor_char_boundary(MAX_WIDTH)];
        is_cut |= shown.len() < line.len();
        writeln!(out, "{}{}", printable(shown), if shown.len() < line.len() { "…" } else { "" })?;
    }
    if is_long {
        writeln!(out, "…")?;
    }
    Ok(is_cut)
}
