//! `fewest test` and `stress` on the plain C++ solutions of the tests, against those programs alone.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use fewest_app::contest::built_in;

use crate::process::Folder;
use crate::timing::{heading, race};

/// `stress` runs on these problems.
const STRESSED: [&str; 6] = ["9019", "1726", "14940", "1697", "2206", "1753"];

pub fn run(_: &Path) {
    let columns = [
        "Problem",
        "Tests",
        "Empty cache, s",
        "Cached, ms",
        "The program alone, ms",
        "Ratio",
        "`stress` in the program",
    ];
    heading("Judging a right C++ solution, without compiling it", &columns);
    for problem in built_in::ALL.iter().map(|problem| problem.id) {
        let folder = Folder::new();
        folder.compile_plain(problem);
        let program = folder.path("plain");

        let mut test = || folder.run(&format!("fewest test {problem} -- ./plain"), "verdict");
        let started = Instant::now();
        test();
        let first = started.elapsed().as_secs_f64();
        folder.run(&format!("fewest package {problem} -o tests"), "log");
        let files = fs::read_dir(folder.path("tests")).unwrap().map(|entry| entry.unwrap().path());
        let inputs: Vec<_> =
            files.filter(|path| path.extension().is_some_and(|it| it == "in")).collect();
        let mut alone = || {
            for input in &inputs {
                let _ = fs::remove_file(folder.path("output"));
                let mut command = Command::new(&program);
                command
                    .stdin(File::open(input).unwrap())
                    .stdout(File::create(folder.path("output")).unwrap());
                assert!(command.status().unwrap().success());
            }
        };
        let [cached, own] = race([&mut test, &mut alone]);
        let share = if STRESSED.contains(&problem) {
            stress_share(&folder, problem)
        } else {
            String::new()
        };
        let (tests, ratio) = (inputs.len(), cached / own);
        println!(
            "| {problem} | {tests} | {first:.1} | {:.0} | {:.0} | {ratio:.2} | {share} |",
            cached * 1e3,
            own * 1e3
        );
    }
}

/// The share of its time on small inputs that `stress` spends on running the program.
fn stress_share(folder: &Folder, problem: &str) -> String {
    folder.run(&format!("fewest stress {problem} --time 3 --stats -- ./plain"), "verdict");
    let stats = folder.read("verdict.err");
    let share = stats.split_whitespace().find(|word| word.ends_with('%'));
    share.expect("the stats have it").into()
}
