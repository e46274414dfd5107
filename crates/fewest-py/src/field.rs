//! A computed field.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fewest::grid::{Cell, FieldBuilder, LARGE_MAP_CELLS};
use fewest_app::maps::FieldInfo;
use fewest_io::{Encoding, Error, Setting};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arguments::{Any, LocationList, locations};
use crate::arrays::{self, Cost};
use crate::call::{self, ONE_THREAD};
use crate::failure::Result;
use crate::options;

/// A field of more cells than this gives its memory to the array of distances, in place of a copy.
const MOST_COPIED_CELLS: usize = 1 << 26;
/// So does a large field with more cells than this for each free one, since searching it again
/// takes little longer than the copy would.
const CELLS_PER_SEARCHED_CELL: usize = 16;

enum State {
    Computed(Arc<fewest::grid::Field>),
    /// The distances were moved into an array, so any further use computes the field again.
    Moved(Box<FieldBuilder>),
}

#[pyclass(frozen, module = "fewest._native")]
pub struct Field {
    state: Mutex<State>,
    info: FieldInfo,
    /// The files that its map was read from.
    inputs: Vec<PathBuf>,
}

impl Field {
    pub fn new((field, info): (fewest::grid::Field, FieldInfo), inputs: Vec<PathBuf>) -> Self {
        Self { state: Mutex::new(State::Computed(Arc::new(field))), info, inputs }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn computed(&self, py: Python) -> Result<Arc<fewest::grid::Field>> {
        let builder = match &*self.state() {
            State::Computed(field) => return Ok(field.clone()),
            State::Moved(builder) => builder.clone(),
        };
        let field = Arc::new(py.detach(|| builder.compute())?);
        *self.state() = State::Computed(field.clone());
        Ok(field)
    }
}

#[pymethods]
impl Field {
    fn distances<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let field = self.computed(py)?;
        let cells = field.grid().rows() * field.grid().cols();
        let is_mostly_walls = || field.grid().free_cells() * CELLS_PER_SEARCHED_CELL < cells;
        if (cells > MOST_COPIED_CELLS || (cells > LARGE_MAP_CELLS && is_mostly_walls()))
            && let Some(builder) = field.question()
        {
            *self.state() = State::Moved(Box::new(builder));
        }
        let distances = py.detach(|| {
            Arc::try_unwrap(field).map_or_else(|it| it.distances(), |it| it.into_distances())
        });
        Ok(arrays::array(py, distances?))
    }

    fn nearest<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        self.info.check_labels()?;
        let field = self.computed(py)?;
        Ok(arrays::array(py, py.detach(|| field.all_nearest().map(|all| self.info.labelled(all)))?))
    }

    fn directions<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let field = self.computed(py)?;
        match py.detach(|| field.all_offsets::<i8>()) {
            Err(fewest::Error::Invalid(_)) => {
                Ok(py.detach(|| field.all_offsets::<i32>())?.into_pyarray(py).into_any())
            }
            short => Ok(short?.into_pyarray(py).into_any()),
        }
    }

    fn get(&self, py: Python, cell: Cell) -> Result<Option<Cost>> {
        Ok(self.computed(py)?.get(cell).map(Cost::from))
    }

    fn offset(&self, py: Python, cell: Cell) -> Result<Option<[i32; 3]>> {
        let field = self.computed(py)?;
        Ok(py.detach(|| field.offset(cell)))
    }

    fn path(&self, py: Python, cell: Cell) -> Result<Option<Vec<Cell>>> {
        let field = self.computed(py)?;
        Ok(py.detach(|| field.path(cell)))
    }

    /// Returns the indices of all paths in a row, and the number of cells up to the end of each.
    fn paths<'py>(
        &self,
        py: Python<'py>,
        cells: LocationList,
    ) -> Result<(Bound<'py, PyArray1<isize>>, Vec<usize>)> {
        let field = self.computed(py)?;
        let map = &self.info.prepared.map;
        let cells = locations(Some(cells), &map.grid)?.unwrap_or_default();
        let (indices, ends) = call::run(py, ONE_THREAD, Encoding::default(), |call| {
            let cells = self.info.prepared.cells(&cells, call)?;
            let (mut indices, mut ends) = (Vec::new(), Vec::new());
            for path in field.paths(&cells)?.map(Option::unwrap_or_default) {
                indices.try_reserve(path.len() * map.axes()).map_err(Error::from)?;
                match map.axes() {
                    2 => indices
                        .extend(path.iter().flat_map(|&(row, col)| [row as isize, col as isize])),
                    _ => indices.extend(
                        path.iter().flat_map(|&cell| map.grid.voxel(cell).map(|it| it as isize)),
                    ),
                }
                ends.push(indices.len() / map.axes());
            }
            Ok((indices, ends))
        })?;
        Ok((indices.into_pyarray(py), ends))
    }

    fn flee(&self, py: Python, factor: Any) -> Result<Self> {
        let field = self.computed(py)?;
        let factor = options::factor(&factor, Setting::Flee)?.unwrap_or(f64::NAN);
        let fled = call::run(py, ONE_THREAD, Encoding::default(), |call| {
            self.info.flee(&field, factor, call)
        })?;
        Ok(Self::new(fled, self.inputs.clone()))
    }

    fn sources(&self, py: Python) -> Result<Vec<Option<Cell>>> {
        Ok(self.info.sources(&*self.computed(py)?))
    }

    fn labels(&self, py: Python) -> Result<Option<Vec<Option<String>>>> {
        Ok(self.info.labels(&*self.computed(py)?))
    }

    fn summary(&self, py: Python) -> Result<(usize, Option<Cell>)> {
        let field = self.computed(py)?;
        let summary = py.detach(|| field.summary());
        Ok((summary.reached, summary.farthest.map(|(cell, _)| cell)))
    }

    fn draw(&self, py: Python, is_nearest: bool, path: Option<PathBuf>) -> Result<Vec<u8>> {
        let field = self.computed(py)?;
        if is_nearest {
            self.info.check_labels()?;
        }
        let array =
            || if is_nearest { self.info.nearest(&field) } else { self.info.distances(&field) };
        call::export(py, path, &self.inputs, array)
    }
}
