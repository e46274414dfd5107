//! The options of a [`Router`], and what it caches between queries.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::frontier::Frontier;
use super::hierarchy::{Hierarchy, HierarchySearch};
use super::landmarks::{LandmarkBuilder, Landmarks};
use super::lattice::LatticeSearch;
use super::strategy::{Decline, MapKind, Outcomes, Strategy};
use crate::base::{Error, Pool, StopReason, Watch, get_or_try_init};
use crate::grid::map::{Bits, Components, Corners, Distance, Grid, Lattice, Moves, Pay, Steps};

/// Up to this price, no cost overflows before or after it is multiplied by the side of a cell.
const MAX_UNSCALED_PRICE: f64 = (1u64 << 31) as f64;

/// A map prepared for routes under one choice of moves, from [`Grid::router`].
///
/// Keep it between queries, since it caches its preprocessing and reuses its memory. Clones and
/// threads share both.
///
/// ```
/// use fewest::grid::{Grid, Moves};
///
/// let router = Grid::from_rows(&[".#.", "..."])?.router().moves(Moves::Octile);
/// let route = router.route((0, 0), (0, 2))?.expect("there is a route");
/// assert_eq!(route.path, [(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)]);
/// # Ok::<(), fewest::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Router {
    pub(super) grid: Grid,
    /// The lattice as it was given, and the one that is searched. They differ where a spacing only
    /// multiplies every cost by `side`, so that the searches for plain squares apply.
    pub(super) given: Lattice,
    pub(super) lattice: Lattice,
    pub(super) side: Option<f64>,
    pub(super) watch: Option<Watch>,
    pub(super) cache: Arc<Cache>,
    /// Tests set this to replace the work limit of the best-first searches.
    pub(super) work_limit: Option<usize>,
}

#[derive(Default)]
pub(super) struct Cache {
    pub(super) was_queried: AtomicBool,
    pub(super) outcomes: Outcomes,
    pub(super) components: OnceLock<Components>,
    pub(super) transposed: OnceLock<Bits>,
    pub(super) frontiers: Pool<Frontier>,
    pub(super) hierarchy_searches: Pool<HierarchySearch>,
    hierarchy: OnceLock<Option<Hierarchy>>,
    landmarks: OnceLock<Option<Landmarks>>,
    lattice_search: OnceLock<Result<LatticeSearch, Error>>,
}

/// The results of preprocessing that a query may use.
#[derive(Clone, Copy, Default)]
pub(super) struct Preprocessing<'a> {
    pub(super) hierarchy: Option<&'a Hierarchy>,
    /// These cover the hierarchy's core if there is a hierarchy, and otherwise every cell.
    pub(super) landmarks: Option<&'a Landmarks>,
}

impl Grid {
    /// Prepares for routes. The work is put off until a query needs it.
    pub fn router(&self) -> Router {
        let (given, lattice, cache) = Default::default();
        Router {
            grid: self.clone(),
            given,
            lattice,
            side: None,
            watch: None,
            cache,
            work_limit: None,
        }
    }
}

impl Router {
    /// Sets the moves; the default is [`Moves::Four`].
    pub fn moves(self, moves: Moves) -> Self {
        let lattice = Lattice { neighbourhood: Some(moves.into()), ..self.given.clone() };
        self.lattice(&lattice)
    }

    /// Sets the rule for diagonal steps; the default is [`Corners::No`].
    pub fn cut_corners(self, corners: Corners) -> Self {
        let lattice = self.given.clone().cut_corners(corners);
        self.lattice(&lattice)
    }

    /// Sets the steps and their costs, replacing any earlier moves and corner rule. If the lattice
    /// does not fit the map, queries give [`Error::Invalid`].
    pub fn lattice(self, lattice: &Lattice) -> Self {
        let (given, prices) = (lattice.clone(), &self.grid.prices);
        let pay = if prices.are_uniform() { Pay::Enter } else { given.pay };
        let suits = |(plain, _): &(Lattice, f64)| {
            self.grid.suits_steps(plain) && prices.most.to_f64() <= MAX_UNSCALED_PRICE
        };
        let (lattice, side) = given.clone().pay(pay).unscaled().filter(suits).unzip();
        let lattice = lattice.unwrap_or_else(|| given.clone());
        Self { given, lattice, side, cache: Arc::default(), ..self }
    }

    /// Reports the cells visited to `watch`, and stops when it is interrupted.
    pub fn watch(self, watch: &Watch) -> Self {
        Self { watch: Some(watch.clone()), ..self }
    }

    /// Names the searches that have answered this router's queries so far, for people to read. The
    /// names may change.
    pub fn engine(&self) -> String {
        self.cache.outcomes.answered()
    }

    /// Lists each search that has declined a query so far, with its reason, for people to read.
    #[doc(hidden)]
    pub fn declined(&self) -> Vec<String> {
        self.cache.outcomes.declined()
    }

    pub(super) fn map_kind(&self) -> MapKind {
        match (self.grid.suits_steps(&self.lattice), self.grid.prices.are_uniform()) {
            (true, true) => MapKind::UniformSquares,
            (true, false) => MapKind::PricedSquares,
            (false, _) => MapKind::Lattice,
        }
    }

    /// Converts a cost on the lattice that is searched to one on the lattice that was given.
    pub(super) fn scaled(&self, cost: Distance) -> Distance {
        self.side.map_or(cost, |side| Distance::Real(cost.to_f64() * side))
    }

    /// The moves and the corner rule, which describe the lattice fully on a map of squares.
    pub(super) fn steps(&self) -> Steps {
        self.lattice.squares().unwrap_or_default()
    }

    pub(super) fn lattice_search(&self) -> Result<&LatticeSearch, Error> {
        let build = || LatticeSearch::new(&self.grid, &self.lattice);
        self.cache.lattice_search.get_or_init(build).as_ref().map_err(Error::clone)
    }

    pub(super) fn components(&self) -> Result<&Components, Error> {
        let label = || Components::new(&self.grid.bits, self.steps());
        Ok(get_or_try_init(&self.cache.components, label)?)
    }

    /// What earlier batches have built.
    pub(super) fn cached_preprocessing(&self) -> Preprocessing<'_> {
        // Landmarks are built after the hierarchy. Reading them first ensures that no thread sees
        // them without it.
        let landmarks = self.cache.landmarks.get().and_then(Option::as_ref);
        Preprocessing { hierarchy: self.cache.hierarchy.get().and_then(Option::as_ref), landmarks }
    }

    /// Builds the hierarchy once. There is none if the map or the moves do not suit one, or if
    /// memory is short.
    pub(super) fn hierarchy(&self) -> Result<Option<&Hierarchy>, Error> {
        let builder = self.landmark_builder()?;
        let hierarchy = get_or_try_init(&self.cache.hierarchy, || {
            let has_short_paths = || builder.first_keys().is_some();
            let built = Hierarchy::new(&self.grid, builder.steps, has_short_paths, builder.watch);
            let built = self.unless_interrupted(built.unwrap_or(Err(Decline::OutOfMemory)))?;
            if let Err(reason) = built {
                self.cache.outcomes.record(Strategy::Hierarchy, Some(reason));
            }
            Ok::<_, StopReason>(built.ok())
        })?;
        Ok(hierarchy.as_ref())
    }

    /// Builds the landmarks once, and the hierarchy before them.
    pub(super) fn landmarks(&self) -> Result<Option<&Landmarks>, Error> {
        let builder = self.landmark_builder()?;
        let hierarchy = self.hierarchy()?;
        if hierarchy.is_some_and(|hierarchy| !hierarchy.suits_landmarks()) {
            return Ok(None);
        }
        let landmarks = get_or_try_init(&self.cache.landmarks, || {
            let core = hierarchy.map(Hierarchy::core_cells);
            self.unless_interrupted(builder.build(core.as_deref()))
        })?;
        Ok(landmarks.as_ref())
    }

    fn landmark_builder(&self) -> Result<LandmarkBuilder<'_>, Error> {
        let (components, watch) = (self.components()?, self.watch.as_ref());
        Ok(LandmarkBuilder { grid: &self.grid, steps: self.steps(), components, watch })
    }

    /// An interrupted build must not be cached as one that failed, since it may be tried again.
    fn unless_interrupted<T>(&self, built: T) -> Result<T, StopReason> {
        if let Some(watch) = &self.watch {
            watch.advance(0)?;
        }
        Ok(built)
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router")
            .field("grid", &self.grid)
            .field("moves", &self.steps().moves)
            .finish_non_exhaustive()
    }
}
