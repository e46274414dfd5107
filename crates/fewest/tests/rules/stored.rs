//! No damage to a stored file changes an answer.

use std::fs;
use std::path::Path;

use fewest::Limits;
use fewest::rules::{Estimate, Rules, State, Table};

use crate::{assert_says, told};

const DISCS: &str = "state peg: [0..3; 2]
    move small(to in 0..3) { require peg[0] != to; peg[0] = to }
    move large(to in 0..3) { require peg[0] != peg[1] && peg[0] != to && peg[1] != to; peg[1] = to }
    goal peg == [2, 2]";
const TOLLS: &str = "param n = 9; state x: 0..n
    move up cost 1 + x % 3 { x += 1 }; move leap cost 4 { x *= 2 }; goal x == n - 1";

/// Calls `test` with each bit of the file flipped in turn.
fn with_each_bit_flipped(path: &Path, mut test: impl FnMut()) {
    let whole = fs::read(path).unwrap();
    assert!(!whole.is_empty());
    for bit in 0..8 * whole.len() {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        // Some file systems flush a file that is overwritten, which is slow.
        fs::remove_file(path).unwrap();
        fs::write(path, bytes).unwrap();
        test();
    }
    fs::write(path, whole).unwrap();
}

fn open_on_disk(path: &Path) -> Result<Table, fewest::Error> {
    Table::open_within(path, &Limits::new().memory(0))
}

#[test]
fn a_table_with_a_flipped_bit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table");
    for text in [DISCS, TOLLS] {
        fs::write(&path, Rules::parse(text).unwrap().table().run().unwrap().as_bytes()).unwrap();
        with_each_bit_flipped(&path, || {
            for opened in [Table::open(&path), open_on_disk(&path)] {
                assert_says(&opened.unwrap_err().to_string(), "damaged");
            }
        });
    }
}

#[test]
fn a_checkpoint_with_a_flipped_bit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let explore = Rules::parse(DISCS).unwrap().explore().work_dir(folder.path());
    let counts = explore.run().unwrap().counts;
    for name in ["fewest.checkpoint", "fewest.states"] {
        with_each_bit_flipped(&folder.path().join(name), || {
            assert_says(&explore.run().unwrap_err().to_string(), "damaged");
        });
    }
    assert_eq!(explore.run().unwrap().counts, counts);
}

#[test]
fn pattern_databases_with_a_flipped_bit_are_built_again() {
    let folder = tempfile::tempdir().unwrap();
    let plain = Rules::parse(DISCS).unwrap().solve();
    let plan = told(&plain);
    let solve = plain.estimate(Estimate::Derived).work_dir(folder.path());
    assert_eq!(told(&solve), plan);
    let path = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&path).unwrap();
    with_each_bit_flipped(&path, || {
        assert_eq!(told(&solve), plan);
        assert_eq!(fs::read(&path).unwrap(), whole);
    });
}

#[test]
fn a_table_on_the_disk_answers_as_one_in_memory_until_it_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table");
    let pancakes = include_str!("../../../../examples/pancake.few");
    // The long parameter gives a header of several blocks.
    let long_header = format!("param unused = [i for i in 0..3000]; {TOLLS}");
    for (text, n) in [(pancakes, 8), (&long_header, 5000)] {
        let rules = Rules::builder(text).set("n", n).build().unwrap();
        let table = rules.table().run().unwrap();
        let bytes = table.as_bytes();
        let start = match n {
            8 => State::new().with("stack", [3, 7, 0, 5, 2, 6, 1, 4]),
            _ => State::new().with("x", 3),
        };
        let solve = rules.solve().from(start);
        for replacement in [Vec::new(), bytes.iter().map(|byte| byte.rotate_left(2)).collect()] {
            fs::write(&path, bytes).unwrap();
            assert_eq!(open_on_disk(&path).unwrap().as_bytes(), bytes);
            let stored = solve.clone().table(&open_on_disk(&path).unwrap()).unwrap();
            assert_says(&stored.run().unwrap().engine, "table");
            assert_eq!(told(&stored), told(&solve));
            fs::write(&path, replacement).unwrap();
            assert_says(&told(&stored), "the table was overwritten");
        }
    }
}
