//! What a competent programmer would write from a textbook, on flat arrays.

pub mod fields;
mod judge;
mod puzzles;
pub mod routes;
pub mod sokoban;
pub mod terrain;

use std::process::ExitCode;

/// Runs a baseline that is timed as a whole process.
pub fn run_process(words: &[String]) -> ExitCode {
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["dslr"] => judge::dslr(),
        ["pancake"] => println!("{}", puzzles::pancakes(10)),
        ["pocket-cube"] => println!("{}", puzzles::pocket_cube()),
        ["hanoi"] => println!("{}", puzzles::hanoi(12)),
        ["sliding-tiles"] => println!("{}", puzzles::sliding_tiles(2, 5)),
        ["line"] => println!("{}", puzzles::line(1 << 39, (1 << 39) + 2_000_000)),
        _ => return ExitCode::from(2),
    }
    ExitCode::SUCCESS
}
