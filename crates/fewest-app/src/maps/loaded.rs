//! A map that has been read, with a cache of its prepared forms.

use std::sync::{Arc, Mutex, PoisonError};

use fewest::grid::Cell;
use fewest_io::map::{Map, MapView};
use fewest_io::{Note, Result};

use super::location::{Location, Locations, lists_voxels, note_decimals, resolve};
use super::prepared::{PreparedMap, apply_body};
use super::steps::{Body, MoveChoice, StepOptions};
use crate::context::{Context, InputFile};

/// A map keeps this many prepared forms. Each may hold a copy of the cells.
const CACHE_LEN: usize = 16;

/// A map with its default body. It caches the preprocessing of earlier queries, and threads may
/// share it.
pub struct LoadedMap {
    map: MapView,
    body: Body,
    notes: Vec<Note>,
    /// The map on which only the water is free, if there is any.
    pub(super) water: Option<Box<Self>>,
    cache: Mutex<Vec<(StepOptions, Arc<PreparedMap>)>>,
}

/// The best route or drive between two sets of locations.
pub struct BestPath<T> {
    pub prepared: Arc<PreparedMap>,
    pub starts: Vec<Cell>,
    pub goals: Vec<Cell>,
    /// The path, or `None` if there is none.
    pub best: Option<T>,
    /// Whether it ends near a goal that cannot be reached.
    pub is_closest: bool,
}

impl LoadedMap {
    /// Applies the walls and prices of `body` to `map`.
    pub fn new(map: Map, body: Body) -> Result<Self> {
        let water = map.of_water().map(|water| Self::with_body(water, body)).transpose()?;
        Ok(Self { water: water.map(Box::new), ..Self::with_body(map, body)? })
    }

    /// Loads `map` for one request, and passes on the reader's notes. An array with an axis of
    /// length 1 is read as flat, but is a volume if the request has three-dimensional steps,
    /// locations or queries.
    pub fn for_request<T>(
        mut map: Map,
        steps: &StepOptions,
        locations: &mut [&mut Locations<T>],
        queries: Option<&mut InputFile>,
        context: &impl Context,
    ) -> Result<Self> {
        if map.could_be_volume() {
            let mut is_volume = steps.needs_volume();
            for location in locations.iter_mut().flat_map(|list| list.iter_mut().flatten()) {
                is_volume |= location.names_voxels(context)?;
            }
            if let Some(file) = queries {
                is_volume |= lists_voxels(file, 2, context)?;
            }
            if is_volume {
                map = map.as_volume()?.unwrap_or(map);
            }
        }
        // Notes on walls and prices do not apply to heights, which are read again as a layer.
        if !steps.is_own_elevation {
            map.notes.iter().for_each(|note| context.note(note.clone()));
        }
        Self::new(map, Body::default())
    }

    fn with_body(map: Map, body: Body) -> Result<Self> {
        let mut map = MapView::new(map);
        let notes = apply_body(&mut map, body)?;
        Ok(Self { map, body, notes, water: None, cache: Mutex::default() })
    }

    /// The notes from applying the body. The reader's notes are in [`Map::notes`].
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The body that a query has by default.
    pub fn body(&self) -> Body {
        self.body
    }

    /// Prepares the map for `steps`, or finds it in the cache.
    pub fn prepare(&self, steps: &StepOptions, context: &impl Context) -> Result<Arc<PreparedMap>> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, prepared)) = cache().iter().find(|(earlier, _)| earlier == steps) {
            return Ok(prepared.clone());
        }
        let prepared = Arc::new(PreparedMap::new(&self.map, self.body, steps, context)?);
        // A file may have changed by the next query.
        if steps.elevation.is_none() && !matches!(steps.moves, Some(MoveChoice::File(_))) {
            let mut cache = cache();
            cache.truncate(CACHE_LEN - 1);
            cache.insert(0, (steps.clone(), prepared.clone()));
        }
        Ok(prepared)
    }

    /// The map with its default body applied.
    pub fn map(&self) -> &MapView {
        &self.map
    }

    /// The cell that `location` names. It must be free unless `may_be_wall` is set.
    pub fn cell(
        &self,
        location: &Location<Cell>,
        may_be_wall: bool,
        context: &impl Context,
    ) -> Result<Cell> {
        note_decimals(&self.map, [location], context);
        let map = if may_be_wall { &self.map.allowing_walls() } else { &self.map };
        resolve(map, location, &mut Vec::new())
    }
}
