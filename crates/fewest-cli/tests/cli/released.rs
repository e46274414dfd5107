//! The flags and JSON keys of the release `02b4e70`. Scripts rely on them, so one may go only if
//! CHANGELOG.md names it under "Changed interfaces", as in `route --paths` or `route: metres`.

use serde_json::Value;

use crate::support::{Scratch, root};

const EVERYWHERE: &str = "--json --stats --threads --encoding -h --help";
const MAP: &str = "--from --to -o --output --wall --radius --unknown --format --header --index --costs --free --price";
const BODY: &str = "--size --snap --inflate --falloff --weight";
const STEPS: &str =
    "--moves --cut-corners --layout --wrap --gis --pay --spacing --elevation --walk";
const SETTINGS: &str = "--set --engine --header --index";
const QUERY: &str = "--input --from --max-cost --max-states --time --memory";

const FLAGS: &[(&str, &[&str])] = &[
    ("", &["-V --version"]),
    (
        "field",
        &[MAP, BODY, STEPS, "--within --nearest --verify --starts --flee --corridor --paths"],
    ),
    ("route", &[MAP, BODY, STEPS, "--queries --paths"]),
    (
        "drive",
        &[
            MAP,
            BODY,
            "--queries --paths --stride --go-cost --cell-cost --turn-cost",
            "--headings --reverse-cost --footprint",
        ],
    ),
    (
        "solve",
        &[
            SETTINGS,
            QUERY,
            "--to --queries --trace --count --table -o --output",
            "--after --all --estimate --work-dir",
        ],
    ),
    (
        "explore",
        &[SETTINGS, QUERY, "--list -o --output --work-dir --hosts --rank --peer-timeout --verify"],
    ),
    ("table", &[SETTINGS, QUERY, "-o --output --to"]),
    ("judge", &[SETTINGS, "--explain --list --source --time --memory"]),
    ("generate", &[SETTINGS, "--seed --size"]),
    ("stress", &[SETTINGS, "--time --time-limit --seed -o --output --shrink"]),
    ("check", &[SETTINGS, "--testset --group"]),
    ("completions", &[]),
];

/// A command, its `status`, and its other keys. A dot leads into an object.
const KEYS: &[(&str, &str, &str)] = &[
    (
        "field map --stats",
        "complete",
        "stats.engine stats.states stats.seconds stats.memory stats.simd",
    ),
    ("field DEPOT --from 19,15", "complete", "rows cols reached max farthest max_metres"),
    ("route DEPOT --from 19,15 --to 25,20", "found", "cost metres path positions"),
    ("route DEPOT --queries pairs --paths", "found", "cost metres path positions"),
    ("field voxels --from 0,0,0 --paths 0,0,0", "complete", "layers paths.0.cost paths.0.path"),
    ("route map", "unreachable", ""),
    ("drive DEPOT --from 19,15 --to 25,20", "found", "cost metres plan poses positions"),
    ("drive DEPOT --queries pairs --paths", "found", "cost metres plan poses positions"),
    ("drive map -o costs.npy", "complete", "rows cols reached max"),
    ("drive map", "unreachable", ""),
    ("solve examples/a-to-b.few --count --trace", "found", "cost plan start end ways trace"),
    ("solve examples/a-to-b.few --set b=163", "unreachable", "cut_by"),
    ("solve examples/hanoi.few --max-cost 1", "stopped", "reason lower_bound"),
    (
        "explore examples/a-to-b.few --stats",
        "complete",
        "states diameter distances counts farthest cut_by",
    ),
    ("explore examples/a-to-b.few --max-cost 1", "stopped", "reason states distances counts"),
    ("explore examples/a-to-b.few --list", "", "distance state"),
    ("table examples/a-to-b.few -o table", "complete", "states bytes"),
    ("table examples/hanoi.few -o table --max-states 1", "stopped", "reason"),
    ("judge dslr dslr.in", "found", "cost plan"),
    ("judge robot robot.in", "found", "cost plan"),
    ("judge distance distance.in", "complete", "output"),
    ("judge 1963 primes", "found", "case cost output"),
    ("judge --list", "", "problem title"),
    ("judge 1697 --source", "complete", "source"),
    ("generate 1697", "complete", "input"),
    ("check dslr dslr.in word", "complete", "verdict outcome message"),
    (
        "stress 1697 --time-limit 60 -- false",
        "found",
        "verdict tried input yours right explanation exit stderr",
    ),
];

fn is_in_changelog(item: &str) -> bool {
    let changelog = std::fs::read_to_string(root().join("CHANGELOG.md")).unwrap();
    let section = changelog.split("\n### ").find(|it| it.starts_with("Changed interfaces"));
    section.is_some_and(|section| section.contains(&format!("`{item}`")))
}

#[test]
fn every_released_flag_is_there() {
    let scratch = Scratch::new();
    for (command, flags) in FLAGS {
        let help = scratch.out(&format!("{command} --help"));
        let listed: Vec<&str> = help
            .lines()
            .flat_map(|line| line.split_whitespace().take_while(|word| word.starts_with('-')))
            .map(|word| word.trim_end_matches(','))
            .collect();
        for flag in flags.iter().chain(&[EVERYWHERE]).flat_map(|group| group.split(' ')) {
            let is_named = || is_in_changelog(format!("{command} {flag}").trim());
            assert!(listed.contains(&flag) || is_named(), "`fewest {command}` has lost {flag}");
        }
    }
}

#[test]
fn every_released_json_key_is_there() {
    let scratch = Scratch::with_map("S#G");
    scratch.write("pairs", "19 15 25 20\n");
    scratch.write("voxels", "voxel 2 2 2\n");
    scratch.write("primes", "1\n1033 8179\n");
    scratch.write("dslr.in", "1\n1234 3412\n");
    scratch.write("word", "LL\n");
    scratch.write("robot.in", "1 2\n0 0\n1 1 1\n1 2 1\n");
    scratch.write("distance.in", "1 2\n2 1\n");
    for (command, status, keys) in KEYS {
        let line = format!("--json {}", command.replace("DEPOT", "examples/maps/depot.yaml"));
        let ended = scratch.run(&line);
        let object: Value = ended.json_lines().into_iter().next().expect(&ended.err);
        assert_eq!(object["status"].as_str().unwrap_or(""), *status, "{command}");
        for key in keys.split_whitespace() {
            let pointer = format!("/{}", key.replace('.', "/"));
            let name = command.split(' ').next().unwrap();
            let is_named = || is_in_changelog(&format!("{name}: {key}"));
            assert!(
                object.pointer(&pointer).is_some() || is_named(),
                "`fewest {command}` has lost {key}"
            );
        }
    }
}
