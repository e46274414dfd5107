//! Signals and deadlines. During a search, Ctrl-C asks the search to stop. At any other time, or
//! the second time, it ends the process without leaving a half-written file or a running program.
//! SIGTERM and SIGHUP do the same.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use fewest::{StopReason, Watch};
use fewest_app::stopped_json;
use fewest_io::json;
use serde_json::Value;

use crate::status::Status;
use crate::stderr::log;

/// How long work gets to notice Ctrl-C or its deadline.
const GRACE: Duration = Duration::from_millis(600);

type Report = Box<dyn FnOnce(StopReason) + Send>;

/// The watch of the running search, which Ctrl-C interrupts.
static SEARCH: Mutex<Option<Watch>> = Mutex::new(None);
/// The extra keys of the JSON object to print on a stop. It is `None` if none is to be printed.
static STOP_KEYS: Mutex<Option<Value>> = Mutex::new(None);
/// A command's replacement for the usual report of a stop.
static CUSTOM_REPORT: Mutex<Option<Report>> = Mutex::new(None);
static HAS_RESULTS: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        #[cfg(unix)]
        let is_under_nohup = ignore(libc::SIGHUP);
        // Without a handler Ctrl-C still ends the process.
        let _ = ctrlc::set_handler(|| {
            if let Some(watch) = set_watch(None) {
                let asked = Instant::now();
                watch.interrupt();
                if !ignores_stop(&watch, asked) {
                    return;
                }
            }
            exit(StopReason::Interrupted, None);
        });
        #[cfg(unix)]
        if is_under_nohup {
            ignore(libc::SIGHUP);
        }
        // A write past `ulimit -f` then fails as one to a full disk does.
        #[cfg(unix)]
        ignore(libc::SIGXFSZ);
    });
}

/// Ignores a signal from now on, and returns whether it was ignored already.
#[cfg(unix)]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}

/// Sets the watch that Ctrl-C interrupts, and returns the previous one.
pub fn set_watch(watch: Option<Watch>) -> Option<Watch> {
    std::mem::replace(&mut lock(&SEARCH), watch)
}

/// Sets the extra keys of a stop's JSON object. With `None`, a stop prints no object.
pub fn set_stop_keys(keys: Option<Value>) {
    *lock(&STOP_KEYS) = keys;
}

/// Replaces what [`report`] does.
pub fn report_with(report: impl FnOnce(StopReason) + Send + 'static) {
    *lock(&CUSTOM_REPORT) = Some(Box::new(report));
}

/// Reports that the command stopped before it had a result.
pub fn report(reason: StopReason) {
    begin_results();
    let custom_report = lock(&CUSTOM_REPORT).take();
    if let Some(report) = custom_report {
        return report(reason);
    }
    let keys = lock(&STOP_KEYS).take();
    if let Some(keys) = keys {
        let _ = json::Object::write_line(&mut std::io::stdout(), |object| {
            object.extend(&stopped_json(reason))?;
            object.extend(&keys)
        });
    }
    log("stopped", reason);
}

/// Records that results are being written. From now on the process is not ended at its deadline,
/// since that would lose them.
pub fn begin_results() {
    HAS_RESULTS.store(true, Relaxed);
}

/// Ends the process if the work under `watch` misses `deadline`, as when it waits for a pipe.
pub fn set_deadline(deadline: Option<Instant>, watch: Watch) {
    let Some(deadline) = deadline else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        if ignores_stop(&watch, deadline) && !HAS_RESULTS.load(Relaxed) {
            exit(StopReason::Time, None);
        }
    });
}

/// Waits, and returns whether the work has still not noticed the stop. Work that has noticed is
/// left to free its tables and to report what it has proved.
fn ignores_stop(watch: &Watch, asked: Instant) -> bool {
    std::thread::sleep(GRACE);
    watch.acknowledged() < Some(asked)
}

/// Ends the process with status 3. The allocator calls it too, from any thread and at any point.
pub fn exit(reason: StopReason, cause: Option<&str>) -> ! {
    if IS_EXITING.swap(true, Relaxed) {
        // The first caller is reporting, unless it ran out of memory or waits for this thread.
        std::thread::sleep(GRACE);
    } else {
        #[cfg(unix)]
        exit_in_a_second();
        fewest_runner::end_all();
        fewest_io::output::abandon_all();
        if let Some(cause) = cause.filter(|_| lock(&CUSTOM_REPORT).is_none()) {
            log("error", cause);
        }
        report(reason);
    }
    exit_at_once()
}

/// An allocation may fail while its thread holds a lock that the report then waits for.
#[cfg(unix)]
fn exit_in_a_second() {
    extern "C" fn on_alarm(_: libc::c_int) {
        exit_at_once()
    }
    // SAFETY: the handler calls only `_exit`, which a signal handler may.
    unsafe {
        libc::signal(libc::SIGALRM, on_alarm as *const () as libc::sighandler_t);
        libc::alarm(1);
    }
}

fn exit_at_once() -> ! {
    // SAFETY: it only ends the process. Unlike `exit`, it does not flush a half-written line.
    unsafe { libc::_exit(Status::Stopped.code().into()) }
}
