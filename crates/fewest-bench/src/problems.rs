//! Every built-in problem from its rules, against its plain C++ solution. As on a judge, a program's
//! time is that of its slowest input, among the largest of every shape.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fewest_app::contest::built_in::{self, BuiltIn};

use crate::process::Folder;
use crate::timing::{heading, summarise};

/// The two programs take this many turns on each input, and the least time counts.
const TURNS: usize = 5;
/// Below this many seconds, a baseline's time is mostly that of starting a process.
const SHORT: f64 = 0.02;

/// The most that a program takes on any input.
#[derive(Default)]
struct Worst {
    seconds: f64,
    shape: String,
    megabytes: f64,
}

/// The kind of a problem, and the worst of the baseline and of `fewest`.
fn measure(problem: BuiltIn) -> (&'static str, [Worst; 2]) {
    let (folder, id) = (Folder::new(), problem.id);
    folder.compile_plain(id);
    folder.run(&format!("fewest generate {id} --shape list"), "shapes");
    let (shapes, judge) = (folder.read("shapes"), format!("fewest judge {id} --threads 1"));
    let mut worst: [Worst; 2] = Default::default();
    for shape in shapes.lines() {
        folder.run(&format!("fewest generate {id} --shape {shape}"), "generated");
        fs::rename(folder.path("generated"), folder.path("input")).unwrap();
        let mut least = [f64::INFINITY; 2];
        for side in (0..2).cycle().take(2 * TURNS) {
            let (line, output) = [("./plain", "theirs"), (&judge, "ours")][side];
            let (seconds, megabytes) = folder.start(line, output).usage();
            least[side] = least[side].min(seconds);
            worst[side].megabytes = worst[side].megabytes.max(megabytes);
        }
        folder.run(&format!("fewest check {id} input ours theirs"), "verdict");
        for (worst, seconds) in worst.iter_mut().zip(least).filter(|it| it.1 > it.0.seconds) {
            (worst.seconds, worst.shape) = (seconds, shape.into());
        }
    }
    let kind = match shapes.contains("maze") {
        _ if worst[0].seconds < SHORT => "Short",
        _ if problem.rules.contains("edges(") => "Edge lists",
        true => "Grids",
        false => "Others",
    };
    (kind, worst)
}

pub fn run(_: &Path) {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for &problem in built_in::ALL {
        let (kind, worst) = measure(problem);
        kinds.entry(kind).or_default().push((problem.id, worst));
    }
    for (kind, problems) in kinds {
        let columns = [
            "Problem",
            "C++, ms",
            "fewest, ms",
            "Ratio",
            "C++, MB",
            "fewest, MB",
            "Slowest shapes",
        ];
        heading(&format!("Built-in problems: {kind}"), &columns);
        let mut ratios = Vec::new();
        for (id, [theirs, ours]) in problems {
            let ratio = theirs.seconds / ours.seconds;
            println!(
                "| {id} | {:.1} | {:.1} | {ratio:.2}× | {:.0} | {:.0} | {}, {} |",
                theirs.seconds * 1e3,
                ours.seconds * 1e3,
                theirs.megabytes,
                ours.megabytes,
                theirs.shape,
                ours.shape
            );
            ratios.push(ratio);
        }
        summarise(&ratios);
    }
}
