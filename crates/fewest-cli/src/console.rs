//! The options that every command has, and printing. Results go to standard output, and everything
//! else to standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fewest::{Simd, StopReason, Watch};
use fewest_app::{Context, MAX_THREADS};
use fewest_io::picture::Screen;
use fewest_io::text::Encoding;
use fewest_io::{Error, Kind, Note, Result, Spelling, json, quote};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::interrupt;
use crate::status::Status;
use crate::stderr::log;

/// Progress is shown only for a search that outlasts this, so that quick ones do not flicker.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub struct GlobalArguments {
    /// Print one JSON object, or one a line for a batch
    #[arg(long, global = true)]
    json: bool,
    /// Also report the search that was chosen, the states visited, time and memory
    #[arg(long, global = true)]
    stats: bool,
    /// How many threads to use [default: the cores available]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
    /// The encoding of text files with no byte-order mark, such as windows-1252 or utf-16le
    /// [default: utf-8]
    #[arg(long, global = true, value_name = "LABEL")]
    encoding: Option<Encoding>,
}

pub struct Console {
    pub json: bool,
    pub stats: bool,
    watch: Watch,
    threads: Option<u16>,
    encoding: Encoding,
    started: Instant,
    /// The searches that declined a query, each with its reason.
    declined: Mutex<Vec<String>>,
    /// A command's own stats for its next result, each with its JSON key, its value and its text.
    own_stats: Mutex<Vec<(&'static str, Value, String)>>,
    /// Whether the work was cut short because the reader of standard output has gone.
    is_pipe_closed: AtomicBool,
}

/// Standard output, for results that come a few at a time.
pub struct Stream {
    out: BufWriter<io::Stdout>,
    failure: Option<io::Error>,
    has_begun: bool,
    /// Whether the work continues after the reader of the output has gone.
    outlasts_reader: bool,
}

impl Stream {
    /// Prints with `write`. It fails if the work should end because its results cannot be written.
    pub fn print(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if !self.has_begun {
            self.has_begun = true;
            interrupt::set_stop_keys(None);
            interrupt::begin_results();
        }
        match write(&mut self.out) {
            Err(error) if !(self.outlasts_reader && error.kind() == io::ErrorKind::BrokenPipe) => {
                self.failure = Some(error);
                Err(fewest::Error::from(StopReason::Interrupted).into())
            }
            _ => Ok(()),
        }
    }

    /// Lets the work go on after the pipe is closed, because the exit status depends on it.
    pub fn outlast_reader(&mut self) {
        self.outlasts_reader = true;
    }

    /// Shows what has been printed, for results that come slowly.
    pub fn flush(&mut self) -> Result<()> {
        self.print(|out| out.flush())
    }
}

impl Context for Console {
    fn threads(&self) -> Option<usize> {
        self.threads.map(usize::from)
    }

    fn lends_thread(&self) -> bool {
        true
    }

    fn watch(&self) -> &Watch {
        &self.watch
    }

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn note(&self, note: Note) {
        log("note", note.spelled(Spelling::Flags));
    }

    fn declined(&self, searches: &[String]) {
        for search in searches.iter().filter(|_| self.stats) {
            let mut all = self.declined_so_far();
            if !all.contains(search) {
                all.push(search.clone());
            }
        }
    }

    /// Lets Ctrl-C interrupt the search, and shows the progress of a long one.
    fn supervise<T>(&self, search: impl FnOnce() -> T) -> T {
        interrupt::set_watch(Some(self.watch.clone()));
        let (finished, wait) = mpsc::channel::<()>();
        let result = std::thread::scope(|scope| {
            if io::stderr().is_terminal() {
                let _ = std::thread::Builder::new()
                    .spawn_scoped(scope, move || self.show_progress(&wait));
            }
            let _finished = finished;
            search()
        });
        interrupt::set_watch(None);
        result
    }
}

impl Console {
    pub fn new(GlobalArguments { json, stats, threads, encoding }: GlobalArguments) -> Self {
        interrupt::listen();
        interrupt::set_stop_keys(json.then(|| json!({})));
        let encoding = encoding.unwrap_or_default();
        let (watch, started, is_pipe_closed) = (Watch::new(), Instant::now(), false.into());
        let (declined, own_stats) = Default::default();
        Self { json, stats, threads, encoding, watch, started, declined, own_stats, is_pipe_closed }
    }

    fn declined_so_far(&self) -> MutexGuard<'_, Vec<String>> {
        self.declined.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds to the stats of the next result.
    pub fn add_stat(&self, key: &'static str, value: Value, text: impl FnOnce() -> String) {
        if self.stats {
            self.own_stats.lock().unwrap_or_else(PoisonError::into_inner).push((
                key,
                value,
                text(),
            ));
        }
    }

    fn take_own_stats(&self) -> Vec<(&'static str, Value, String)> {
        std::mem::take(&mut self.own_stats.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Sets the JSON keys to report if the command is stopped before its search begins.
    pub fn set_stop_keys(&self, keys: Value) {
        interrupt::set_stop_keys(self.json.then_some(keys));
    }

    pub fn check_environment(&self) -> Result<()> {
        let name = std::env::var("FEWEST_SIMD").unwrap_or_default();
        if name.is_empty() || Simd::from_name(&name).is_some() {
            return Ok(());
        }
        let help = "set it to scalar, avx2, avx512 or neon";
        Err(Error::new(format!("FEWEST_SIMD is {}", quote(&name))).help(help))
    }

    pub fn is_pipe_closed(&self) -> bool {
        self.is_pipe_closed.load(Relaxed)
    }

    /// The terminal that results go to, if it may be drawn on.
    pub fn screen(&self) -> Option<Screen> {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let is_plain = !variable("NO_COLOR").is_empty() || variable("TERM") == "dumb";
        if !io::stdout().is_terminal() || is_plain || self.json {
            return None;
        }
        let (width, height) = terminal_size::terminal_size().map_or((80, 24), |(w, h)| (w.0, h.0));
        let true_colour = matches!(&variable("COLORTERM")[..], "truecolor" | "24bit");
        Some(Screen { width: width.into(), height: height.into(), true_colour })
    }

    /// Prints a complete result. A closed pipe does not change the command's status.
    pub fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.stream(|stream| {
            stream.outlast_reader();
            stream.print(write)
        })
    }

    /// Prints results as `run` produces them.
    pub fn stream<T>(&self, run: impl FnOnce(&mut Stream) -> Result<T>) -> Result<T> {
        let mut stream = Stream {
            out: BufWriter::with_capacity(1 << 15, io::stdout()),
            failure: None,
            has_begun: false,
            outlasts_reader: false,
        };
        let result = run(&mut stream);
        let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
        // Once the work is complete, a closed pipe no longer changes its result.
        let flush = || stream.out.flush().err().filter(|error| !is_closed(error));
        let Some(error) = stream.failure.or_else(flush) else { return result };
        self.is_pipe_closed.store(is_closed(&error), Relaxed);
        Err(Error::from(error).because("cannot be written").in_file("standard output"))
    }

    /// Prints a single result as `object` or as `text`, with the stats if they were asked for.
    pub fn answer(
        &self,
        algorithm: &str,
        object: impl FnOnce() -> Value,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.answer_streamed(algorithm, |fields| fields.extend(&object()), text)
    }

    /// Like [`answer`](Self::answer), for an object that is too large to hold as a tree.
    pub fn answer_streamed(
        &self,
        algorithm: &str,
        fields: impl FnOnce(&mut json::Object) -> io::Result<()>,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if !self.json {
            self.print(text)?;
            self.print_stats(algorithm);
            return Ok(());
        }
        let stats = || {
            let mut stats = json!({
                "engine": algorithm,
                "declined": *self.declined_so_far(),
                "states": self.watch.done(),
                "seconds": self.started.elapsed().as_secs_f64(),
                "memory": peak_memory(),
                "simd": Simd::active().name(),
            });
            for (key, value, _) in self.take_own_stats() {
                stats[key] = value;
            }
            stats
        };
        self.print(|out| {
            json::Object::write_line(out, |object| {
                fields(object)?;
                if self.stats { object.field("stats", stats()) } else { Ok(()) }
            })
        })
    }

    pub fn print_stats(&self, algorithm: &str) {
        if !self.stats {
            return;
        }
        let memory = peak_memory().map_or("unknown".into(), |bytes| HumanBytes(bytes).to_string());
        let states = HumanCount(self.watch.done());
        let time = self.started.elapsed();
        let simd = Simd::active().name();
        for search in self.declined_so_far().iter() {
            log("declined", search);
        }
        let _ = writeln!(
            io::stderr(),
            "engine: {algorithm} ({simd})\nstates visited: {states}\ntime: {time:.1?}\nmemory: {memory}"
        );
        for (_, _, text) in self.take_own_stats() {
            let _ = writeln!(io::stderr(), "{text}");
        }
    }

    /// Prints why a command has no result, and returns its status.
    pub fn report(&self, error: Error) -> Status {
        if self.is_pipe_closed() {
            return Status::Answered;
        }
        if let Kind::Stopped(reason) = error.kind() {
            interrupt::report(reason);
            return Status::Stopped;
        }
        log("error", &error);
        match error.kind() {
            Kind::Io(io::ErrorKind::OutOfMemory) => {
                interrupt::report(StopReason::Memory);
                Status::Stopped
            }
            Kind::Unverified => Status::CheckFailed,
            _ => Status::BadInput,
        }
    }

    fn show_progress(&self, finished: &mpsc::Receiver<()>) {
        let is_running = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
        if !is_running(PROGRESS_DELAY) {
            return;
        }
        let style =
            ProgressStyle::with_template("{spinner} {human_pos} states visited, {elapsed}  {msg}");
        let bar = ProgressBar::new_spinner().with_elapsed(self.started.elapsed());
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        loop {
            bar.set_position(self.watch.done());
            bar.set_message(self.watch.stage());
            if !is_running(PROGRESS_INTERVAL) {
                break;
            }
        }
        bar.finish_and_clear();
    }
}

/// The most bytes that this process has had in memory.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}
