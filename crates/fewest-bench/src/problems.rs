//! Every built-in problem from its rules, against its plain C++ solution. Both run on the
//! largest input of every shape. They are compared on the baseline's slowest, and each on its own.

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
    /// What the other program takes on that input.
    rival_seconds: f64,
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
        for (side, worst) in
            worst.iter_mut().enumerate().filter(|(side, it)| least[*side] > it.seconds)
        {
            (worst.seconds, worst.rival_seconds) = (least[side], least[1 - side]);
            worst.shape = shape.into();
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
            "Shape",
            "C++, ms",
            "fewest, ms",
            "Ratio",
            "fewest's slowest, ms",
            "Ratio",
            "C++, MB",
            "fewest, MB",
        ];
        heading(&format!("Built-in problems: {kind}"), &columns);
        let mut all_ratios = [Vec::new(), Vec::new()];
        for (id, [theirs, ours]) in problems {
            let [same, slowest] =
                [(0, theirs.rival_seconds), (1, ours.seconds)].map(|(column, seconds)| {
                    all_ratios[column].push(theirs.seconds / seconds);
                    format!("{:.1} | {:.2}×", seconds * 1e3, theirs.seconds / seconds)
                });
            let (shape, time) = (theirs.shape, theirs.seconds * 1e3);
            let memory = format!("{:.0} | {:.0}", theirs.megabytes, ours.megabytes);
            println!("| {id} | {shape} | {time:.1} | {same} | {slowest} | {memory} |");
        }
        all_ratios.iter().for_each(|ratios| summarise(ratios));
    }
}
