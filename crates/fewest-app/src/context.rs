//! What a request needs from its front end, and the threads that it runs on.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use fewest::{StopReason, Watch};
use fewest_io::text::Encoding;
use fewest_io::{Error, Input, Note, Result, Setting, message, printable};
use serde_json::{Value, json};

pub const MAX_THREADS: usize = 1024;
/// More notes than this on one file would bury the result.
const MAX_NOTES: usize = 10;
/// This is short enough for Ctrl-C in Python to feel immediate.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The services that a front end provides to every request.
pub trait Context: Sync {
    /// The number of threads, or `None` for all cores.
    fn threads(&self) -> Option<usize>;

    /// The watch that receives a search's progress and can interrupt it.
    fn watch(&self) -> &Watch;

    fn encoding(&self) -> Encoding;

    /// Wraps the search itself, which begins once every input has been read.
    fn supervise<T>(&self, search: impl FnOnce() -> T) -> T {
        search()
    }

    /// Whether the calling thread may search, and stay a member of a thread pool ever after.
    fn lends_thread(&self) -> bool {
        false
    }

    /// The calling thread runs this regularly while other threads search.
    fn poll(&self) {}

    /// Warns the user of something that they may not have meant.
    fn note(&self, note: Note);

    /// Receives the searches that declined a query, each with its reason.
    fn declined(&self, _searches: &[String]) {}

    /// Opens a text file that a request names.
    fn open(&self, path: &Path) -> Result<Input> {
        Ok(Input::open(path)?.with_encoding(self.encoding()))
    }

    /// Opens and parses a text file. Errors and notes get the file's name.
    fn read<T>(
        &self,
        path: &Path,
        parse: impl FnOnce(&str, &mut Vec<Note>) -> Result<T>,
    ) -> Result<T> {
        self.parse(self.open(path)?, parse)
    }

    /// Parses an open text file. Errors and notes get the file's name.
    fn parse<T>(
        &self,
        input: Input,
        parse: impl FnOnce(&str, &mut Vec<Note>) -> Result<T>,
    ) -> Result<T> {
        let name = printable(input.name());
        let mut notes = Vec::new();
        let parsed = input.parse(|text| parse(text, &mut notes));
        self.note_all(&name, notes);
        parsed
    }

    /// Passes on the first few notes, with the file's `name` as a prefix unless it is empty.
    fn note_all(&self, name: &str, notes: Vec<Note>) {
        let count = notes.len();
        let origin = if name.is_empty() { String::new() } else { format!("{name}: ") };
        for note in notes.into_iter().take(MAX_NOTES) {
            self.note(message![&origin, note]);
        }
        if count > MAX_NOTES {
            self.note(message![origin, "and ", count - MAX_NOTES, " more such notes"]);
        }
    }
}

/// An input file that a request names.
pub enum InputFile {
    Path(PathBuf),
    /// The name and the contents of a text file that is already in memory.
    Text(String, String),
}

impl InputFile {
    pub(crate) fn open(&self, context: &impl Context) -> Result<Input> {
        match self {
            Self::Path(path) => context.open(path),
            Self::Text(name, text) => Ok(Input::from_bytes(name, text.as_str())),
        }
    }

    /// Returns the file's name, as messages show it, and its text.
    pub fn read(&self, context: &impl Context) -> Result<(String, String)> {
        let input = self.open(context)?;
        Ok((printable(input.name()), input.into_text()?))
    }
}

pub struct Report<T> {
    pub value: T,
    /// The name of the search, for people to read.
    pub algorithm: String,
}

impl<T> Report<T> {
    pub(crate) fn new(value: T, algorithm: &str) -> Self {
        Self { value, algorithm: algorithm.into() }
    }
}

/// The JSON keys that begin the report of any work that a limit or the user stopped.
pub fn stopped_json(reason: StopReason) -> Value {
    json!({"status": "stopped", "reason": reason.name()})
}

/// Runs `search` on a new thread pool, since a cached pool would be dead after a `fork`.
/// WebAssembly has no threads, so there the search runs on the calling thread.
pub fn on_threads<T: Send>(context: &impl Context, search: impl FnOnce() -> T + Send) -> Result<T> {
    if cfg!(target_family = "wasm") {
        return Ok(context.supervise(search));
    }
    let pool = pool_builder(context).build().map_err(|error| {
        let help = message!["lower ", Setting::Threads];
        // The system has no room for their stacks, or allows no more. Either is a limit.
        let error = io::Error::new(io::ErrorKind::OutOfMemory, error);
        Error::from(error).because("threads cannot be started").help(help)
    })?;
    let (sender, receiver) = mpsc::channel();
    let found = context.supervise(|| {
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(search())));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => context.poll(),
                    found => return found,
                }
            }
        })
    });
    Ok(found.expect("a scope passes on the panic that leaves no result"))
}

/// As [`on_threads`], for a search that is often over at once. If the calling thread may, it starts
/// the search itself, and the others join it later. The search must not wait for every thread.
#[cfg(feature = "rules")]
pub fn on_lazy_threads<T: Send>(
    context: &impl Context,
    search: impl FnOnce() -> T + Send,
) -> Result<T> {
    /// Work that ends sooner than this would gain less from more threads than they take to start.
    const THREADS_DELAY: Duration = Duration::from_millis(2);

    if !context.lends_thread() {
        return on_threads(context, search);
    }
    if rayon::current_thread_index().is_none() {
        let mut others = Vec::new();
        let builder = pool_builder(context).use_current_thread().spawn_handler(|thread| {
            others.push(thread);
            Ok(())
        });
        // The calling thread stays in the pool, so the pool is never shut down.
        std::mem::forget(builder.build());
        // A thread that cannot be started leaves its share to the rest.
        let start = |work: Box<dyn FnOnce() + Send>| drop(std::thread::Builder::new().spawn(work));
        if let Some(first) = others.pop() {
            start(Box::new(move || {
                std::thread::sleep(THREADS_DELAY);
                others.into_iter().for_each(|thread| start(Box::new(|| thread.run())));
                first.run();
            }));
        }
    }
    Ok(context.supervise(search))
}

fn pool_builder(context: &impl Context) -> rayon::ThreadPoolBuilder {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(context.threads().unwrap_or_else(cores))
}
