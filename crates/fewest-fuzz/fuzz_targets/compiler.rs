//! The bytes drive the tests' generators of programs, walks and loops. Bytecode, machine code and the
//! searches for grids are compared with a plain search or the interpreter.
#![no_main]

#[allow(dead_code, unused_imports, reason = "the thorough trials are too slow to fuzz")]
#[path = "../../fewest/tests/rules/random/mod.rs"]
mod random;

use random::{Style, Tally, loop_trial, quick_trial, walk_trial};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let styles = [Style::Free, Style::Graphs, Style::Wide, Style::FullWord];
    let Some((&first, rest)) = bytes.split_first() else { return };
    let (kind, rest, tally) =
        (usize::from(first) % (styles.len() + 2), rest.to_vec(), &mut Tally::new());
    match styles.get(kind) {
        Some(&style) => quick_trial(style, rest, tally),
        None if kind == styles.len() => walk_trial(rest, 1, tally),
        None => loop_trial(rest, tally),
    }
});
