//! Any text is read or refused without a panic, and what is read runs alike on both engines. The
//! examples make a good first corpus.

#![no_main]

use std::time::Duration;

use fewest::rules::{Engine, Rules};
use fewest::{Limits, StopReason};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let explore = |engine| {
        let rules =
            Rules::builder(text).engine(engine).build().map_err(|it| it.to_string()).ok()?;
        let limits = Limits::new().max_states(50).time(Duration::from_millis(20));
        let _ = rules.solve().limits(limits.clone()).run();
        match rules.explore().limits(limits).run() {
            Ok(found) if found.stopped == Some(StopReason::Time) => None,
            Ok(found) => Some(Ok((found.counts, found.farthest))),
            Err(error) => Some(Err(error.to_string())),
        }
    };
    if let Some(interpreted) = explore(Engine::Interpreter)
        && let Some(compiled) = explore(Engine::Compiled)
    {
        assert_eq!(interpreted, compiled);
    }
});
