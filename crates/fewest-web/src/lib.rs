//! The front end that the web page's workers run. It fills a request of `fewest_app` from JSON, and
//! returns the report as JSON. `web/src/protocol.ts` has the form of each.
//!
//! Rules and maps are two programs, so that a view downloads only the one that it uses. This
//! library is what they share: one request, and the services that it gets.

#![expect(missing_docs, reason = "this crate is not a public interface")]

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use fewest::Watch;
use fewest_app::Context;
use fewest_app::rules::RequestLimits;
use fewest_io::{Encoding, Note, Result, Spelling};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use web_time::Instant;

/// A search keeps to this much of the 4 GiB that WebAssembly can address, since its memory never
/// shrinks and a phone has little.
pub const MEMORY: u64 = 1 << 30;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = fewestHost)]
    fn progress(text: &str);
}

pub struct Page {
    pub request: Value,
    watch: Watch,
    notes: Mutex<Vec<String>>,
}

impl Page {
    /// Has `work` answer a request, and returns the reply.
    pub fn answer(request: &str, work: impl FnOnce(&Self) -> Result<Value>) -> String {
        let request = serde_json::from_str(request).unwrap_or_default();
        let page =
            Self { request, watch: Watch::observed_by(report_progress), notes: Mutex::default() };
        let mut reply = match work(&page) {
            Ok(value) => json!({"value": value}),
            Err(error) => json!({"error": error.to_string()}),
        };
        reply["notes"] = page.notes.into_inner().unwrap_or_else(PoisonError::into_inner).into();
        reply.to_string()
    }

    pub fn text(&self, key: &str) -> &str {
        self.request[key].as_str().unwrap_or_default()
    }

    pub fn limits(&self) -> RequestLimits {
        RequestLimits::new(Some(MEMORY), None)
    }
}

fn report_progress(watch: &Watch) {
    thread_local!(static LAST: Cell<Option<Instant>> = const { Cell::new(None) });
    if LAST.get().is_some_and(|last| last.elapsed() < PROGRESS_INTERVAL) {
        return;
    }
    LAST.set(Some(Instant::now()));
    let stage = watch.stage();
    let separator = if stage.is_empty() { "" } else { ", " };
    progress(&format!("{stage}{separator}{} states visited", watch.done()));
}

impl Context for Page {
    fn threads(&self) -> Option<usize> {
        Some(1)
    }

    fn watch(&self) -> &Watch {
        &self.watch
    }

    fn encoding(&self) -> Encoding {
        Encoding::default()
    }

    fn note(&self, note: Note) {
        let note = format!("note: {}", note.spelled(Spelling::Flags));
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(note);
    }
}
