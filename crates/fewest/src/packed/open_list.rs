//! The open list of Dijkstra's search, a bucket for each cost and number of moves.
//!
//! Every move leads to a later bucket, even one that costs nothing, so a whole bucket is final
//! when it is taken, and can be expanded as a batch.

use std::collections::BTreeMap;

/// A cost, and a number of moves.
pub(crate) type Key = (u64, u32);

/// Stands for every cost that is too large to count.
pub(super) const TOO_FAR: u64 = 1 << 63;

/// The key one move further on.
pub(super) fn after((cost, moves): Key, step: u64) -> Key {
    (cost.saturating_add(step).min(TOO_FAR), moves + 1)
}

pub(super) struct OpenList {
    /// The best key that is known of each state, by its number.
    pub(super) keys: Vec<Key>,
    open: BTreeMap<Key, Vec<u32>>,
    entries: usize,
}

impl OpenList {
    pub(super) fn new(mut keys: Vec<Key>, roots: Vec<u32>) -> Self {
        for &root in &roots {
            keys[root as usize] = (0, 0);
        }
        Self { keys, entries: roots.len(), open: BTreeMap::from([((0, 0), roots)]) }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Key>() * self.keys.len() + 8 * self.entries + 96 * self.open.len()
    }

    /// Offers a key to a state, which may be the next new one.
    #[inline]
    pub(super) fn relax(&mut self, number: usize, key: Key) {
        match self.keys.get_mut(number) {
            None => self.keys.push(key),
            Some(known) if key < *known => *known = key,
            Some(_) => return,
        }
        self.open.entry(key).or_default().push(number as u32);
        self.entries += 1;
    }

    /// The next bucket that still holds a state.
    pub(super) fn pop(&mut self) -> Option<(Key, Vec<u32>)> {
        loop {
            let (key, mut numbers) = self.open.pop_first()?;
            self.entries -= numbers.len();
            numbers.retain(|&number| self.keys[number as usize] == key);
            if !numbers.is_empty() {
                return Some((key, numbers));
            }
        }
    }
}
