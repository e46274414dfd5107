//! Labelled lines on standard error.

use std::fmt::Display;
use std::io::Write;

pub fn log(label: &str, message: impl Display) {
    let colour = if label == "error" { "1;31" } else { "1;33" };
    let _ = writeln!(anstream::stderr(), "\x1b[{colour}m{label}:\x1b[0m {message}");
}
