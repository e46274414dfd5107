//! A radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990), for keys of any spread that never fall
//! below the last one popped.
//!
//! A key waits in the bucket of the highest digit in which it differs from that one. Popping from a
//! bucket spreads it over lower digits, so an item moves at most once for each digit.

const DIGIT_BITS: u32 = 6;
const LEVELS: usize = 64usize.div_ceil(DIGIT_BITS as usize);

pub(crate) struct RadixHeap {
    /// The buckets are indexed by level, and then by digit.
    buckets: Vec<Vec<(u64, u32)>>,
    digits_in_use: [u64; LEVELS],
    levels_in_use: u32,
    last: u64,
    /// What [`pop_bucket`](Self::pop_bucket) last returned.
    #[cfg(feature = "interpreter")]
    popped: Vec<(u64, u32)>,
}

impl RadixHeap {
    pub(crate) fn new() -> Self {
        let buckets = vec![Vec::new(); LEVELS << DIGIT_BITS];
        Self {
            buckets,
            digits_in_use: [0; _],
            levels_in_use: 0,
            last: 0,
            #[cfg(feature = "interpreter")]
            popped: Vec::new(),
        }
    }

    /// A key below the last one popped counts as that one.
    #[inline(always)]
    pub(crate) fn push(&mut self, key: u64, item: u32) {
        let key = key.max(self.last);
        let level = ((key ^ self.last) | 1).ilog2() / DIGIT_BITS;
        let digit = (key >> (level * DIGIT_BITS)) as usize % (1 << DIGIT_BITS);
        self.buckets[(level as usize) << DIGIT_BITS | digit].push((key, item));
        self.digits_in_use[level as usize] |= 1 << digit;
        self.levels_in_use |= 1 << level;
    }

    /// The key that was last popped.
    pub(crate) fn last(&self) -> u64 {
        self.last
    }

    /// Removes an item with the least key.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<u32> {
        let slot = self.least_bucket()?;
        let (key, item) = self.buckets[slot].pop()?;
        if self.buckets[slot].is_empty() {
            self.mark_empty(slot);
        }
        self.last = key;
        Some(item)
    }

    /// Removes all the items with the least key, in the order that they were pushed.
    #[cfg(feature = "interpreter")]
    #[inline(always)]
    pub(crate) fn pop_bucket(&mut self) -> Option<&[(u64, u32)]> {
        let slot = self.least_bucket()?;
        self.popped.clear();
        std::mem::swap(&mut self.popped, &mut self.buckets[slot]);
        self.mark_empty(slot);
        self.last = self.popped.first()?.0;
        Some(&self.popped)
    }

    #[inline(always)]
    fn mark_empty(&mut self, slot: usize) {
        let level = slot >> DIGIT_BITS;
        self.digits_in_use[level] &= !(1 << (slot % (1 << DIGIT_BITS)));
        self.levels_in_use &= !(u32::from(self.digits_in_use[level] == 0) << level);
    }

    /// Spreads buckets until one holds the least key and no other, and returns its slot.
    #[inline(always)]
    fn least_bucket(&mut self) -> Option<usize> {
        while self.levels_in_use != 0 {
            let level = self.levels_in_use.trailing_zeros() as usize;
            let slot = level << DIGIT_BITS | self.digits_in_use[level].trailing_zeros() as usize;
            // All the keys of a bucket on the lowest level are equal.
            if level == 0 || self.buckets[slot].len() == 1 {
                return Some(slot);
            }
            self.mark_empty(slot);
            let mut bucket = std::mem::take(&mut self.buckets[slot]);
            self.last = bucket.iter().map(|&(key, _)| key).min()?;
            for (key, item) in bucket.drain(..) {
                self.push(key, item);
            }
            self.buckets[slot] = bucket;
        }
        None
    }
}
