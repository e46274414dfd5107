//! Published results, read in place from `../shared/data`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Ended, Scratch, copy_folder, root};

fn data(name: &str) -> PathBuf {
    root().join("../shared/data").join(name)
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(data(folder)).unwrap().map(|entry| entry.unwrap().path());
    let found: Vec<_> =
        all.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    assert!(!found.is_empty());
    found
}

/// Each line of a file of results, with the words that name its rules, which it copies to `scratch`.
fn cases(name: &str, scratch: &Scratch) -> Vec<(String, Value)> {
    let case = |(number, line): (usize, &str)| {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut words = case["file"].as_str().unwrap().to_owned();
        fs::copy(data("rules").join(&words), scratch.path(&words)).unwrap();
        for (name, value) in case["set"].as_object().unwrap() {
            scratch.write(&format!("{number}-{name}.json"), value.to_string());
            words += &format!(" --set {name}=@{number}-{name}.json");
        }
        (words, case)
    };
    fs::read_to_string(data(name)).unwrap().lines().enumerate().map(case).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn the_judge_s_files_pass() {
    for problem in ["dslr", "robot", "distance"] {
        let scratch = Scratch::new();
        for input in files(&format!("judge/{problem}"), "in") {
            let output = scratch.command(&format!("judge {problem}")).arg(&input).output();
            let ended = Ended::from(output.unwrap());
            let expected = fs::read_to_string(input.with_extension("out")).unwrap();
            assert!(
                ended.with_status(0).out.split_whitespace().eq(expected.split_whitespace()),
                "{input:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn routes_and_fields_have_the_published_lengths() {
    let (scratch, scenarios) = (Scratch::new(), files("movingai", "scen"));
    for map in files("movingai", "map") {
        let stem = map.file_stem().unwrap().to_str().unwrap();
        let scenario = scenarios
            .iter()
            .find(|path| path.file_name().unwrap().to_str().unwrap().starts_with(stem))
            .unwrap();
        let run = |line: &str| {
            Ended::from(scratch.command(line).arg(&map).output().unwrap()).with_status(0)
        };
        let text = fs::read_to_string(scenario).unwrap();
        let queries: Vec<Vec<&str>> = text
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
            .filter(|words| words.len() == 9)
            .collect();
        scratch.write("queries.scen", &text);
        let routes = run("route --queries queries.scen")
            .telling(&[&format!("{0} of {0} answers agree", queries.len())]);

        for (query, cost) in queries
            .iter()
            .zip(routes.out.lines())
            .skip(queries.len() / 4)
            .step_by(queries.len() / 3)
        {
            let [col, row, length] = [6, 7, 8].map(|place| query[place].parse::<f64>().unwrap());
            let field =
                run(&format!("field --moves octile --verify --from x={},y={}", query[4], query[5]))
                    .out;
            let value =
                field.lines().nth(row as usize).unwrap().split(' ').nth(col as usize).unwrap();
            let [value, cost] = [value, cost].map(|number| number.parse::<f64>().unwrap());
            assert!(
                (value.max(0.0) - length).abs() < 0.0051 && (value - cost).abs() < 1e-6,
                "{query:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn both_engines_give_the_listed_plans() {
    let scratch = Scratch::new();
    for (rules, case) in cases("rules/solve.jsonl", &scratch) {
        for engine in ["interpreter", "compiled"] {
            let answer = scratch.json(&format!("solve {rules} --engine {engine}"));
            assert!(
                ["status", "cost", "plan"].iter().all(|&key| answer[key] == case[key]),
                "{case}: {answer}"
            );
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs ../shared"]
fn every_mode_gives_the_published_counts() {
    let scratch = Scratch::new();
    let is_small = |(_, case): &(String, Value)| {
        case["counts"].as_array().unwrap().iter().filter_map(Value::as_u64).sum::<u64>()
            <= 40_000_000
    };
    for (rules, case) in cases("rules/explore.jsonl", &scratch).into_iter().filter(is_small) {
        let line = format!("explore {rules} --json");
        let in_memory = scratch.out(&line);
        assert_eq!(serde_json::from_str::<Value>(&in_memory).unwrap()["counts"], case["counts"]);
        assert_eq!(scratch.out(&format!("{line} --work-dir alone --memory 2M")), in_memory);
        assert_eq!(crate::hosts::together(&scratch, &line, 3), in_memory);
        assert_eq!(
            crate::hosts::together(&scratch, &format!("{line} --work-dir shares --memory 64M"), 2),
            in_memory
        );
        ["alone", "shares"]
            .into_iter()
            .for_each(|folder| fs::remove_dir_all(scratch.path(folder)).unwrap());
    }
}

#[test]
#[ignore = "needs ../shared"]
fn hard_puzzles_have_the_published_lengths() {
    let scratch = Scratch::new();
    for (name, rules, options, lines) in [
        (
            "korf100",
            "sliding-tiles",
            "--set height=4 --set width=4",
            &[11, 18, 30, 41, 47, 54, 72, 78, 84, 93][..],
        ),
        ("cube-13", "cube", "", &[0]),
        ("pancakes-hard-16", "pancake-gaps", "--set n=16", &[0, 1, 2, 3, 4, 5, 6, 7]),
        ("pancakes-random-40", "pancake-gaps", "--set n=40", &[0, 1, 2, 3]),
    ] {
        let [queries, costs] = ["jsonl", "costs"]
            .map(|it| fs::read_to_string(data(&format!("estimates/{name}.{it}"))).unwrap());
        let some = |text: &str| {
            lines.iter().map(|&it| text.lines().nth(it).unwrap().to_owned()).collect::<Vec<_>>()
        };
        scratch.write("queries", some(&queries).join("\n"));
        fs::copy(root().join(format!("examples/{rules}.few")), scratch.path("rules.few")).unwrap();
        let solve = format!("solve rules.few {options} --json");
        let answers =
            scratch.run(&format!("{solve} --queries queries")).with_status(0).json_lines();
        assert_eq!(
            answers.iter().map(|it| it["cost"].to_string()).collect::<Vec<_>>(),
            some(&costs)
        );
        for answer in answers {
            let moves: Vec<_> =
                answer["plan"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
            let mut replay = scratch.command(&solve);
            replay.args(["--from", &answer["start"].to_string(), "--after", &moves.join(", ")]);
            assert_eq!(Ended::from(replay.output().unwrap()).json()["cost"], 0);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn puzzles_with_pieces_have_their_known_answers() {
    let scratch = Scratch::new();
    copy_folder(&data("puzzles"), &scratch.path("p"));
    let atomix = |level| {
        format!(
            "atomix.few --set field=@p/atomix-{level}.field.json --set molecule=@p/atomix-{level}.molecule.json"
        )
    };
    let plain = [("klotski", 116), ("gripper", 59), ("logistics", 36), ("pegs", 31)];
    let plain = plain.map(|(name, cost)| (format!("{name}.few"), cost));
    for (rules, cost) in plain.into_iter().chain([(atomix("01"), 13), (atomix("06"), 13)]) {
        let solve = format!("solve p/{rules} --json");
        let answer = scratch.json(&format!("solve p/{rules}"));
        assert_eq!(answer["cost"], cost, "{rules}");
        let moves: Vec<_> =
            answer["plan"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        let replay = scratch.command(&solve).args(["--after", &moves.join(" ")]).output();
        assert_eq!(Ended::from(replay.unwrap()).json()["cost"], 0, "{rules}");
    }

    let pushes: Value = serde_json::from_slice(&scratch.read("p/microban-pushes.json")).unwrap();
    let line =
        "solve p/sokoban.few --set walk=0 --each level=@p/microban.sok --max-states 60000 --json";
    let mut solved = 0;
    for answer in scratch.run(line).with_status(3).json_lines() {
        let Some(known) = pushes[answer["title"].as_str().unwrap()].as_u64() else { continue };
        let [least, most] = [&answer["lower_bound"], &answer["best"]["cost"]]
            .map(|it| it.as_u64().or(answer["cost"].as_u64()));
        assert!((least.unwrap()..=most.unwrap_or(u64::MAX)).contains(&known), "{answer}");
        solved += usize::from(answer["status"] == "found");
    }
    assert!(solved > 110, "{solved}");

    let boards = scratch.run("solve p/rush.few --each board=@lines:p/rush-random.txt --json");
    let costs =
        boards.with_status(0).json_lines().into_iter().map(|it| it["cost"].as_i64().unwrap_or(-1));
    assert_eq!(costs.sum::<i64>(), 408);
}

#[test]
#[ignore = "needs ../shared"]
fn routes_through_voxels_have_the_published_lengths() {
    for scenario in files("voxels", "3dscen") {
        let scratch = Scratch::new();
        let mut command = scratch.command("route --queries");
        let ended =
            Ended::from(command.arg(&scenario).arg(scenario.with_extension("")).output().unwrap());
        ended.with_status(0).telling(&["300 of 300 answers agree"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn cost_surfaces_are_those_of_grass() {
    let scratch = Scratch::new();
    for path in files("gis", "tif") {
        fs::copy(&path, scratch.path(path.file_name().unwrap().to_str().unwrap())).unwrap();
    }
    let cells = |name: &str| {
        let input = fewest_io::Input::open(&scratch.path(name)).unwrap();
        let options = fewest_io::map::Options { gis: true, ..Default::default() };
        let grid = fewest_io::map::Map::read(input, &options).unwrap().grid;
        let price =
            |index| grid.price((index / grid.cols(), index % grid.cols())).map(|it| it.to_f64());
        (0..grid.rows() * grid.cols()).map(price).collect::<Vec<_>>()
    };
    let results = [
        ("rcost", "", 30.0),
        ("rcostk", "--moves 16", 30.0),
        ("rwalk", "--elevation dem.tif", 1.0),
    ];
    for (name, options, unit) in results {
        scratch.out(&format!(
            "field cost.tif --gis --from 500075m,4599950m {options} --verify -o ours.tif"
        ));
        for (ours, theirs) in cells("ours.tif").into_iter().zip(cells(&format!("{name}.tif"))) {
            let agree = |(ours, theirs): (f64, f64)| (ours - theirs * unit).abs() <= 1e-12 * ours;
            assert!(ours.zip(theirs).map_or(ours == theirs, agree), "{name}: {ours:?}, {theirs:?}");
        }
    }
}
