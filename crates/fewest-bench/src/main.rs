//! Checks `fewest` against textbook baselines, then times both in one run and prints the ratios.
//!
//! `fewest-bench [--data FOLDER] [SUITE]...` runs every suite by default. A wrong result ends it
//! with a failure. The suites that time whole processes run the `fewest` beside this program.

mod baseline;
mod estimates;
mod fields;
mod growth;
mod large;
mod maps;
mod pieces;
mod problems;
mod process;
mod routes;
mod rules;
mod terrain;
mod timing;
mod verdicts;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

type Suite = fn(&Path);

const SUITES: [(&str, Suite); 18] = [
    ("four", fields::four_moves),
    ("octile", fields::octile),
    ("prices", fields::prices),
    ("threads", fields::threads),
    ("problems", problems::run),
    ("verdicts", verdicts::run),
    ("scenarios", routes::scenarios),
    ("single", routes::single),
    ("robots", routes::prices_and_robots),
    ("terrain", terrain::run),
    ("floor", fields::floor),
    ("rules", rules::run),
    ("estimates", estimates::run),
    ("pieces", pieces::run),
    ("growth", growth::run),
    ("tables", large::tables),
    ("disk", large::disk),
    ("hosts", large::hosts),
];

fn main() -> ExitCode {
    let mut words: Vec<String> = std::env::args().skip(1).collect();
    if words.first().is_some_and(|word| word == "baseline") {
        return baseline::run_process(&words[1..]);
    }
    let mut data = PathBuf::from("../shared/data");
    if let Some(at) =
        words.iter().position(|word| word == "--data").filter(|at| at + 1 < words.len())
    {
        data = words.drain(at..at + 2).nth(1).unwrap_or_default().into();
    }
    if words.iter().any(|word| SUITES.iter().all(|suite| suite.0 != word)) {
        eprintln!(
            "usage: fewest-bench [--data FOLDER] [{}]...",
            SUITES.map(|suite| suite.0).join("|")
        );
        return ExitCode::from(2);
    }
    println!("vector level: {}", fewest::Simd::active().name());
    for (name, suite) in SUITES {
        if words.is_empty() || words.iter().any(|word| word == name) {
            suite(&data);
        }
    }
    ExitCode::SUCCESS
}
