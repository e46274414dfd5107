//! Any text as a rules file. Compiled code must find the states that the interpreter finds.
#![no_main]

use std::time::Duration;

use fewest::Limits;
use fewest::rules::{Engine, Rules};
use fewest_fuzz::checked;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let explore = |engine| {
        let limits = Limits::new().max_states(200).time(Duration::from_millis(200));
        let rules = Rules::builder(text).engine(engine).build();
        checked(rules.and_then(|rules| rules.explore().limits(limits).run()))
    };
    let Some(plain) = explore(Engine::Interpreter) else { return };
    let Some(compiled) = explore(Engine::Compiled) else {
        return assert!(plain.stopped.is_some(), "only the compiled rules fail");
    };
    // A stopped search has finished some layers, and those are exact.
    let layers = plain.counts.len().min(compiled.counts.len());
    assert_eq!(plain.distances[..layers], compiled.distances[..layers]);
    assert_eq!(plain.counts[..layers], compiled.counts[..layers]);
    if plain.stopped.is_none() && compiled.stopped.is_none() {
        assert_eq!((plain.counts, plain.farthest), (compiled.counts, compiled.farthest));
    }
});
