//! Room on the stack. Reading, lowering and interpreting recurse as deep as the rules nest, and the
//! caller's thread may have little.

/// Rules nested up to this deep are interpreted on any thread.
pub(super) const SHALLOW: usize = 24;

/// Enough for the deepest rules in a build without optimisation. Only what is used is paid for.
const BYTES: usize = 64 << 20;

/// Runs `work` on a thread with a large stack, or here if the system gives none.
pub(super) fn with_room<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().map(|work| work());
    let elsewhere = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(BYTES).spawn_scoped(scope, &mut run);
        thread.ok()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    elsewhere.or_else(run).expect("the work runs in one place or the other")
}
