//! The command's allocator, which keeps the whole process within `--memory`.
//!
//! A search counts its own tables and stops by itself. This allocator covers everything else. It
//! counts the bytes that are requested, and regularly measures the resident memory, which includes
//! what the system's allocator has not given back. An allocation that does not fit fails if its
//! caller can handle that. Any other ends the command with status 3, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use fewest::{StopReason, process};

use crate::interrupt;

/// The memory that the process may take beyond `--memory`, for its code, stacks and buffers.
/// Together with the growth between two measurements, that stays under 30 MiB.
const OVERHEAD: usize = 27 << 20;
/// A process that starts large, as under Python, may instead grow by this much beyond `--memory`.
const MIN_GROWTH: usize = 12 << 20;
/// Allocations that may fail leave this much free, so that a search can stop and report.
const MARGIN: usize = 3 << 20;
/// A thread counts this many bytes by itself before it touches the shared count.
const THREAD_BATCH: usize = 32 << 10;
/// Memory is measured again once this fraction (1/n) of the remaining room has been requested.
const MEASUREMENTS: usize = 32;
/// The fewest bytes between two measurements, each of which takes about 10 µs.
const MIN_INTERVAL: usize = 512 << 10;
/// The system is asked for the default limit only after this many bytes, since that takes longer
/// than a small search does.
const SMALL_RUN: isize = 16 << 20;
/// The address space that is kept back for reporting that there is no more.
const RESERVE_BYTES: usize = 1 << 20;

#[global_allocator]
static ALLOCATOR: Limited = Limited;

/// Whether a command is running. The Python package has this allocator too, and there a failed
/// allocation must not end the user's program.
static IS_COMMAND: AtomicBool = AtomicBool::new(false);
/// The most resident bytes, or 0 if the system has yet to be asked.
static CEILING: AtomicUsize = AtomicUsize::new(usize::MAX);
/// How many more bytes may be asked for before the next measurement.
static UNTIL_MEASUREMENT: AtomicIsize = AtomicIsize::new(isize::MAX);
static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

thread_local! {
    /// The bytes that this thread has not yet taken from `UNTIL_MEASUREMENT`. A new thread starts
    /// with a batch, which stands for its stack.
    static UNCOUNTED: Cell<usize> = const { Cell::new(THREAD_BATCH) };
    /// Set while this thread measures or reports, both of which allocate.
    static IS_EXEMPT: Cell<bool> = const { Cell::new(false) };
}

/// From now on, a failed allocation ends the process with status 3.
pub fn exit_when_full() {
    IS_COMMAND.store(true, Relaxed);
    let reserve = Vec::with_capacity(RESERVE_BYTES);
    *RESERVE.lock().unwrap_or_else(PoisonError::into_inner) = reserve;
}

/// Keeps the process within `memory` plus the overhead. The default is most of the free memory.
pub fn limit(memory: Option<u64>) {
    let Some(memory) = memory else {
        CEILING.store(0, Relaxed);
        return UNTIL_MEASUREMENT.store(SMALL_RUN, Relaxed);
    };
    release_large_blocks_when_freed();
    CEILING.store(ceiling_for(memory), Relaxed);
    UNTIL_MEASUREMENT.store(0, Relaxed);
}

fn ceiling_for(memory: u64) -> usize {
    let overhead = OVERHEAD.max(resident() + MIN_GROWTH);
    usize::try_from(memory).unwrap_or(usize::MAX).saturating_add(overhead)
}

fn resident() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

/// Counts `bytes` that are about to be allocated, and returns whether they fit.
#[inline]
fn fits(bytes: usize) -> bool {
    let uncounted = UNCOUNTED.get() + bytes;
    if uncounted < THREAD_BATCH {
        UNCOUNTED.set(uncounted);
        return true;
    }
    UNCOUNTED.set(0);
    let uncounted = isize::try_from(uncounted).unwrap_or(isize::MAX);
    UNTIL_MEASUREMENT.fetch_sub(uncounted, Relaxed) > uncounted || measure(bytes)
}

/// Measures the resident memory, and returns whether `bytes` more fit.
#[cold]
fn measure(bytes: usize) -> bool {
    if CEILING.load(Relaxed) == usize::MAX || IS_EXEMPT.get() {
        return true;
    }
    IS_EXEMPT.set(true);
    if CEILING.load(Relaxed) == 0 {
        // A search keeps to four fifths by itself, so it stops first.
        CEILING.store(ceiling_for(process::free_memory() / 10 * 9), Relaxed);
    }
    let margin = if process::allocation_may_fail() { MARGIN } else { 0 };
    let measure_room = || CEILING.load(Relaxed).checked_sub(resident() + bytes + margin);
    let mut room = measure_room();
    if room.is_none() {
        release_free_pages();
        room = measure_room();
    }
    let interval = (room.unwrap_or(0) / MEASUREMENTS).max(MIN_INTERVAL);
    UNTIL_MEASUREMENT.store(interval as isize, Relaxed);
    IS_EXEMPT.set(false);
    room.is_some()
}

/// Runs `allocate`, which takes `bytes` more, if they fit.
#[inline]
fn within_limit(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if !fits(bytes) {
        return refuse(None);
    }
    match allocate() {
        block if block.is_null() => refuse(Some("out of memory: the system gives no more")),
        block => block,
    }
}

/// Returns null if the caller can handle that, and otherwise ends the process.
#[cold]
fn refuse(cause: Option<&str>) -> *mut u8 {
    if !IS_COMMAND.load(Relaxed) || process::allocation_may_fail() && !IS_EXEMPT.get() {
        return std::ptr::null_mut();
    }
    IS_EXEMPT.set(true);
    RESERVE.lock().unwrap_or_else(PoisonError::into_inner).shrink_to_fit();
    interrupt::exit(StopReason::Memory, cause)
}

struct Limited;

// SAFETY: each method passes its arguments to `System` unchanged, or fails by returning null, and
// none unwinds.
unsafe impl GlobalAlloc for Limited {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `alloc`.
        within_limit(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `alloc_zeroed`.
        within_limit(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let growth = size.saturating_sub(layout.size());
        // SAFETY: the block came from `System`, and the caller keeps the contract of `realloc`.
        within_limit(growth, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`, and the caller keeps the contract of `dealloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// By default glibc keeps freed blocks of up to 32 MiB, and copies such a block to grow it.
fn release_large_blocks_when_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        const LARGE: libc::c_int = 2 << 20;
        // SAFETY: these settings change only where later blocks are placed.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE);
        }
    }
}

/// Keeps freed memory for reuse, and asks for huge pages for the heap. Otherwise a short run on a
/// large input spends half its time in page faults. It is for a process with no limit on memory.
pub fn prefer_speed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        /// A block of this size gets a mapping of its own, of which only the touched pages count.
        const LARGE_BLOCK: libc::c_int = 16 << 20;
        const HEAP: libc::c_int = 32 << 20;
        const MORE_THAN_IS_FREE: usize = 1 << 20;
        let is_unlimited = |resource| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: it writes only to `limit`.
            unsafe { libc::getrlimit(resource, &raw mut limit) };
            limit.rlim_cur == libc::RLIM_INFINITY
        };
        if !(is_unlimited(libc::RLIMIT_AS) && is_unlimited(libc::RLIMIT_DATA)) {
            return;
        }
        // SAFETY: these settings change only where later blocks are placed, the block is not used,
        // and the advice changes no contents.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BLOCK);
            libc::mallopt(libc::M_TOP_PAD, HEAP);
            let start = libc::sbrk(0).addr().next_multiple_of(MORE_THAN_IS_FREE);
            // Growing the heap once sets all of it aside.
            libc::free(std::hint::black_box(libc::malloc(MORE_THAN_IS_FREE)));
            let len = libc::sbrk(0).addr().saturating_sub(start);
            libc::madvise(std::ptr::without_provenance_mut(start), len, libc::MADV_HUGEPAGE);
        }
    }
}

/// glibc keeps the pages of small freed blocks until it is asked for them.
fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
