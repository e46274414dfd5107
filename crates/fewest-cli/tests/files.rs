//! The whole process and its files: safe outputs, limits on input, and `fewest check`.

use std::fs;
use std::process::{Command, Stdio};

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    /// The exit status and standard error of `fewest` with these words.
    fn run(&self, words: &str) -> (Option<i32>, String) {
        self.finish(Command::new(env!("CARGO_BIN_EXE_fewest")).args(words.split(' ')))
    }

    /// As [`run`](Self::run), for a shell script in which `$0` is the program.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> (Option<i32>, String) {
        self.finish(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_fewest")]))
    }

    fn finish(&self, command: &mut Command) -> (Option<i32>, String) {
        let output = command.current_dir(&self.0).stdin(Stdio::null()).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }
}

#[track_caller]
fn assert_ends((code, message): (Option<i32>, String), expected: i32, words: &str) {
    assert!(code == Some(expected) && message.contains(words), "status {code:?}: {message}");
}

const ROS: &str = "image: floor.png\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\n\
                   occupied_thresh: 0.65\nfree_thresh: 0.196\n";
const ENDLESS: &str = "state n: 0..1000000000000\nmove up { n += 1 }\n";

#[test]
fn every_output_is_written() {
    let folder = Folder::with(&[("map.txt", "S#S\n...\n"), ("a.csv", "old")]);
    assert_ends(folder.run("field map.txt -o a.csv -o b.txt --nearest c.csv"), 0, "");
    let written = ["a.csv", "b.txt", "c.csv"].map(|name| folder.read(name));
    assert_eq!(written, ["0,-1,0\n1,2,1\n", "0 -1 0\n1 2 1\n", "0,-1,1\n0,0,1\n"]);
    assert_eq!(folder.count(), 4);
}

#[test]
fn no_output_overwrites_an_input() {
    let files = [
        ("map.txt", "S.G\n"),
        ("cells.csv", "0,0\n"),
        ("floor.yaml", ROS),
        ("floor.png", "P2 2 1 255 255 255"),
        ("rules.few", "param grid\nstate n: 0..2\nmove up { n += 1 }\ngoal n == 1\n"),
    ];
    let folder = Folder::with(&files);
    for words in [
        "field map.txt -o ./map.txt",
        "field map.txt --nearest map.txt",
        "field map.txt -o new.txt --nearest new.txt",
        "field map.txt --from @cells.csv -o cells.csv",
        "route floor.yaml --from 0,0 --to 0,1 -o floor.png",
        "explore rules.few --set grid=@cells.csv -o cells.csv",
        "table rules.few --set grid=1 -o rules.few",
    ] {
        assert_ends(folder.run(words), 2, "would overwrite");
    }
    #[cfg(unix)]
    assert_ends(
        folder.shell("ln -s map.txt link.txt; \"$0\" field map.txt -o link.txt"),
        2,
        "would overwrite",
    );
    #[cfg(target_os = "linux")]
    assert_ends(folder.shell("\"$0\" field - -o map.txt < map.txt"), 2, "would overwrite");
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
}

#[test]
fn a_bad_output_is_reported_before_the_work() {
    let folder = Folder::with(&[("endless.few", ENDLESS), ("old.csv", "old")]);
    let started = std::time::Instant::now();
    let ended = folder.run("explore endless.few --time 60 -o old.csv -o missing/counts.svg");
    assert_ends(ended, 2, "make its folder first");
    assert!(started.elapsed().as_secs() < 30);
    assert_eq!((folder.read("old.csv"), folder.count()), ("old".into(), 2));
}

/// A limit on file size fails a write half way, as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_files_whole() {
    let map = format!("{}\n", ".".repeat(300)).repeat(300);
    let folder = Folder::with(&[("map.txt", &map), ("small.png", "old"), ("large.csv", "old")]);
    let script = "ulimit -c 0; ulimit -f 200; exec \"$0\" field map.txt --from 0,0 -o small.png -o large.csv";
    assert_ends(folder.shell(script), 3, "the disk is full");
    assert_eq!(folder.count(), 3);
    assert_eq!([folder.read("small.png"), folder.read("large.csv")], ["old", "old"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_header_alone_causes_no_allocation() {
    let npy = |side: usize| {
        let keys = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({side}, {side})}}");
        [b"\x93NUMPY\x01\x00", &[keys.len() as u8, 0][..], keys.as_bytes()].concat()
    };
    let folder = Folder::with(&[]);
    for side in [30_000, 40_000] {
        let field = "field input --from 0,0";
        for (header, command) in [
            (npy(side), field),
            (format!("P5 {side} {side} 255\n").into(), field),
            (format!("type octile\nheight {side}\nwidth {side}\nmap\n").into(), field),
            (format!("ncols {side}\nnrows {side}\n").into(), field),
            (format!("{side} {side}\n").into(), "judge distance input"),
            (npy(side), "field - --from 0,0"),
        ] {
            folder.write("input", [header, b"1 ".repeat(5000)].concat());
            if side == 40_000 && command == field {
                // The rest is a hole, which takes no disk, and is too long to be read under the cap.
                let file = fs::File::options().write(true).open(folder.0.path().join("input"));
                file.unwrap().set_len(1 << 30).unwrap();
            }
            let ended = folder.shell(&format!("ulimit -v 300000; exec \"$0\" {command} < input"));
            assert_ends(
                ended,
                2,
                if side == 40_000 && command.starts_with("field") {
                    "over the limit"
                } else {
                    "help:"
                },
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_too_large_for_memory_stops_without_a_crash() {
    let folder = Folder::with(&[("starts.txt", &"S".repeat(20 << 20))]);
    assert_ends(folder.shell("ulimit -v 250000; exec \"$0\" field starts.txt"), 3, "out of memory");
}

#[test]
fn a_long_rules_file_is_refused_unread() {
    let folder = Folder::with(&[("long.few", &"#\n".repeat((2 << 20) + 1))]);
    assert_ends(folder.run("explore long.few"), 2, "over the limit of 4 MiB");
}

#[test]
fn names_and_text_reach_the_terminal_as_text() {
    let folder = Folder::with(&[("map.txt", "1 1\n1 \x1b[2J\n"), ("rules.few", "state \x1b[2J")]);
    for words in
        ["field map.txt", "field \x1b[2J", "explore rules.few", "check dslr map.txt map.txt"]
    {
        let (_, message) = folder.run(words);
        assert!(!message.contains('\x1b') && message.contains("[2J"), "{message:?}");
    }
}

#[test]
fn check_gives_testlibs_verdicts() {
    let dslr = "3\n1234 3412\n7 7\n1 2\n";
    let (robot, distance) = ("1 2\n0 0\n1 1 1\n1 2 1\n", "2 2\n2 1\n0 1\n");
    for (problem, input, output, code, start) in [
        ("dslr", dslr, "LL\n\nD\n", 0, "ok 3 answers"),
        ("dslr", dslr, "\u{feff}RR D\r\n", 0, "ok"),
        ("dslr", dslr, "LL S", 1, "wrong answer case 3: line 1, token 1: expected `D`"),
        ("dslr", dslr, "LLLR D", 1, "wrong answer case 1"),
        ("dslr", dslr, "ll D", 1, "wrong answer case 1"),
        ("dslr", dslr, "LL", 2, "wrong output format case 3"),
        ("dslr", dslr, "LL D D", 2, "wrong output format `D` follows"),
        ("dslr", "2\n1 2\n", "D", 3, "FAIL"),
        ("robot", robot, "1", 0, "ok 1 answer"),
        ("robot", robot, "-1", 1, "wrong answer line 1, token 1: expected `1`"),
        ("robot", robot, "01", 2, "wrong output format"),
        ("robot", robot, "1.0", 2, "wrong output format"),
        ("distance", distance, "0 1 \n0 2 \n", 0, "ok"),
        ("distance", distance, "0 1 -1 2", 1, "wrong answer line 2, token 1"),
        ("distance", distance, "", 2, "wrong output format"),
    ] {
        let folder = Folder::with(&[("in", input), ("out", output)]);
        let (status, message) = folder.run(&format!("check {problem} in out"));
        assert!(status == Some(code) && message.starts_with(start), "{output:?}: {message}");
    }
}

#[test]
fn check_fails_for_what_is_not_the_programs_fault() {
    let folder = Folder::with(&[("in", "1\n1 2\n"), ("right", "D"), ("wrong", "S")]);
    assert_ends(folder.run("check dslr in right right"), 0, "ok");
    assert_ends(folder.run("check dslr in missing"), 2, "wrong output format");
    for words in ["in right wrong", "in right missing", "missing right", "in - -", "in"] {
        let (status, message) = folder.run(&format!("check dslr {words}"));
        assert!(status == Some(3) && message.starts_with("FAIL "), "{words}: {message}");
    }
}

#[test]
fn check_writes_testlibs_report() {
    let folder = Folder::with(&[("in", "1\n1 2\n"), ("right", "D"), ("odd", "D <")]);
    assert_ends(folder.run("check dslr in right right report --testset tests --group 1"), 0, "ok");
    assert_eq!(folder.read("report"), "1 answer");
    assert_ends(folder.run("check dslr in odd right report -appes"), 2, "wrong output format");
    assert!(folder.read("report").contains("\"presentation-error\">`&#60;` follows"));
    assert_ends(folder.run("check dslr in right right in"), 3, "would overwrite");
}
