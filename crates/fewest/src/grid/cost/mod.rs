//! Costs as the kernels hold them: exact keys, a queue of keys, and paths read back from keys.

mod bucket_queue;
mod descent;
mod queue;
mod radix_heap;
mod scale;

pub(super) use bucket_queue::BucketQueue;
pub(super) use descent::PathReconstruction;
pub(super) use queue::{Queue, fit_buckets};
pub(super) use radix_heap::RadixHeap;
pub(super) use scale::{Key, Rank, Rates, Scale, octile_steps};
