//! Choosing a heuristic, and reporting the one that was used.

/// Which heuristic a search may use. The plan is the same with any that never overestimates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Estimate {
    /// The file's `estimate` if the goal is the file's. Otherwise a heuristic is derived from the
    /// rules, once a search without one has taken long.
    #[default]
    Auto,
    /// The file's `estimate`.
    Written,
    /// One that is derived from the rules at once. If none can be derived, the search uses none.
    Derived,
    /// No heuristic.
    None,
}

impl Estimate {
    /// Whether the file's `estimate` is used for the file's goal.
    #[doc(hidden)]
    pub fn takes_written(self) -> bool {
        matches!(self, Self::Auto | Self::Written)
    }
}

/// The heuristic that guided a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Guide {
    /// It was the file's own `estimate`, so the answer holds only if that never overestimates.
    pub is_written: bool,
    /// Names each of its tables, for people to read. The names may change.
    pub tables: Vec<String>,
    /// Its least value at a start, unless it shows that no start has a plan.
    pub at_start: Option<u64>,
}

/// Choices that tests force.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub has_a_star: bool,
    pub has_ida_star: bool,
    pub has_additive_tree: bool,
    pub has_pdbs: bool,
    pub has_pieces: bool,
    /// The effort that the beam has before any other search runs.
    pub beam_effort: u64,
    /// The number of entries in the first pattern databases.
    pub first_entries: usize,
    /// About the most nanoseconds that are spent on deriving abstractions from the rules.
    pub max_work: u64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            has_a_star: true,
            has_ida_star: true,
            has_additive_tree: true,
            has_pdbs: true,
            has_pieces: true,
            beam_effort: 0,
            first_entries: 1 << 16,
            max_work: 1 << 30,
        }
    }
}
