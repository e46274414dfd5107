//! Ends that come from outside the work. During a search Ctrl-C asks the search to stop. At any
//! other time, or the second time, it ends the process without leaving a half-written file or a
//! running program. SIGTERM and SIGHUP do the same.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Instant;

use fewest::{StopReason, Watch};
use fewest_formats::json;
use serde_json::{Value, json};

use crate::failure::Status;
use crate::stderr::tell;

static SEARCH: Mutex<Option<Watch>> = Mutex::new(None);
/// The further keys of a stopped command's JSON object, while one is still owed.
static OWED: Mutex<Option<Value>> = Mutex::new(None);

pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        #[cfg(unix)]
        let is_under_nohup = ignore(libc::SIGHUP);
        // Without a handler Ctrl-C still ends the process.
        let _ = ctrlc::set_handler(|| match direct_to(None) {
            Some(watch) => watch.interrupt(),
            None => exit(StopReason::Interrupted),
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

/// Ignores a signal from now on, and says whether it was ignored already.
#[cfg(unix)]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}

/// Makes `watch` the one that Ctrl-C interrupts, and returns the one before.
pub fn direct_to(watch: Option<Watch>) -> Option<Watch> {
    std::mem::replace(&mut lock(&SEARCH), watch)
}

/// Sets what a stop adds to its JSON object; `None` if it prints none.
pub fn owe(keys: Option<Value>) {
    *lock(&OWED) = keys;
}

/// Says that the command stopped before it had a result.
pub fn report(reason: StopReason) {
    if let Some(keys) = lock(&OWED).take() {
        let _ = json::Object::write_line(&mut std::io::stdout(), |object| {
            object.extend(&json!({"status": "stopped", "reason": reason.name()}))?;
            object.extend(&keys)
        });
    }
    tell("stopped", reason);
}

/// Ends the process if `work`, which may be waiting for a pipe, is not done by `deadline`.
pub fn by_deadline<T>(deadline: Option<Instant>, work: impl FnOnce() -> T) -> T {
    let Some(deadline) = deadline else { return work() };
    let (_finished, wait) = mpsc::channel::<()>();
    let _ = std::thread::Builder::new().spawn(move || {
        let left = deadline.saturating_duration_since(Instant::now());
        if wait.recv_timeout(left + GRACE) == Err(RecvTimeoutError::Timeout) {
            exit(StopReason::Time);
        }
    });
    work()
}

/// Work that watches the clock itself gets this long to say what it has.
const GRACE: std::time::Duration = std::time::Duration::from_millis(100);

fn exit(reason: StopReason) {
    crate::judge::program::kill_running();
    fewest_formats::output::abandon_all();
    report(reason);
    std::process::exit(Status::Stopped.code().into());
}
