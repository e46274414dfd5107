//! Timing rivals side by side, and printing the tables.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The median seconds of each rival. They take turns, so that a noisy moment slows them all.
pub fn race<const N: usize>(mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let (started, mut times) = (Instant::now(), [const { Vec::new() }; N]);
    while match times[0].len() {
        0 => true,
        1..3 => started.elapsed() < Duration::from_secs(4),
        rounds => rounds < 101 && started.elapsed() < Duration::from_millis(700),
    } {
        for (rival, times) in rivals.iter_mut().zip(&mut times) {
            let start = Instant::now();
            rival();
            times.push(start.elapsed().as_secs_f64());
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

/// Computes a result and drops it, without letting the compiler skip either.
pub fn consume<T>(result: T) {
    drop(black_box(result));
}

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn summarise(ratios: &[f64], goal: &str) {
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    println!("\nGeometric mean {mean:.1}×, least {least:.1}×. Goal: {goal}.");
}

/// This program, to run a baseline as a process of its own.
pub fn this_program() -> PathBuf {
    std::env::current_exe().expect("the path of this program")
}

pub fn fewest_program() -> PathBuf {
    let path = this_program().with_file_name(format!("fewest{}", std::env::consts::EXE_SUFFIX));
    assert!(path.exists(), "{} is missing; run `cargo build --release` first", path.display());
    path
}

/// Runs a program to its end, with standard input and output in files.
pub fn run_process(program: &Path, arguments: &[&str], input: Option<&Path>, output: &Path) {
    let stdin =
        input.map_or(Stdio::null(), |path| std::fs::File::open(path).expect("the input").into());
    // Truncating a file can wait for the disk; removing it does not.
    let _ = std::fs::remove_file(output);
    let stdout = std::fs::File::create(output).expect("a file for the output");
    let status = Command::new(program).args(arguments).stdin(stdin).stdout(stdout).status();
    assert!(
        status.expect("the program starts").success(),
        "{} {arguments:?} failed",
        program.display()
    );
}
