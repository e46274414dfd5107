//! Converting numbers and arrays between NumPy and the library.

use fewest::grid::{Cell, Distance, Distances, Grid, Price};
use fewest_io::Error;
use fewest_io::map::{Array, Map, Options};
use fewest_io::text::Number;
use numpy::{
    Element, IntoPyArray, PyArrayDescrMethods, PyReadonlyArray2, PyReadonlyArray3,
    PyReadwriteArray3, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::arguments::Any;
use crate::failure::Result;

/// A map in an aligned, row-major array.
pub struct Cells<'py> {
    pub values: Any<'py>,
    pub mask: Option<PyReadonlyArray2<'py, u8>>,
    pub layers: Option<usize>,
    pub options: Options,
}

impl Cells<'_> {
    /// Reads the map. `kind` is NumPy's name for the element type. The GIL stays held, so that no
    /// thread changes the array.
    pub fn read(self, kind: &str) -> Result<Map> {
        match kind {
            "u1" => self.read_as(None, |value: u8| Number::Whole(value.into())),
            "u2" => self.read_as(None, |value: u16| Number::Whole(value.into())),
            "u4" => self.read_as(None, |value: u32| Number::Whole(value.into())),
            "u8" => self.read_as(None, Number::Whole),
            "i1" => self.read_as(None, |value: i8| i64::from(value).into()),
            "i2" => self.read_as(None, |value: i16| i64::from(value).into()),
            "i4" => self.read_as(None, |value: i32| i64::from(value).into()),
            "i8" => self.read_as(None, |value: i64| value.into()),
            "f4" => self.read_as(Some(f32::INFINITY), |value| f64::from(value).into()),
            _ => self.read_as(Some(f64::INFINITY), Number::from),
        }
    }

    fn read_as<T: Element + Price + PartialOrd + Default>(
        self,
        infinity: Option<T>,
        number: impl Fn(T) -> Number,
    ) -> Result<Map> {
        let values: PyReadonlyArray2<T> = self.values.extract()?;
        let mask =
            self.mask.as_ref().map(|mask| mask.as_slice()).transpose().map_err(PyErr::from)?;
        let array = Array {
            size: (values.shape()[0], values.shape()[1]),
            layers: self.layers,
            values: values.as_slice().map_err(PyErr::from)?,
            mask,
            are_floats: values.dtype().kind() == b'f',
        };
        Ok(array.read(&self.options, infinity, number)?)
    }
}

/// An `int` or a `float`.
#[derive(IntoPyObject)]
pub enum Cost {
    Whole(u64),
    Real(f64),
}

impl From<Distance> for Cost {
    fn from(distance: Distance) -> Self {
        match distance {
            Distance::Whole(whole) => Self::Whole(whole),
            Distance::Real(real) => Self::Real(real),
        }
    }
}

/// Moves the distances into a flat array, without a copy.
pub fn array(py: Python, distances: Distances) -> Bound<PyAny> {
    match distances {
        Distances::I32(all) => all.into_pyarray(py).into_any(),
        Distances::I64(all) => all.into_pyarray(py).into_any(),
        Distances::F64(all) => all.into_pyarray(py).into_any(),
    }
}

/// Collects `N` values for each cell, in row-major order.
pub fn each_cell<T, const N: usize>(grid: &Grid, value: impl Fn(Cell) -> [T; N]) -> Result<Vec<T>> {
    let mut all = Vec::new();
    all.try_reserve_exact(N * grid.rows() * grid.cols()).map_err(Error::from)?;
    for row in 0..grid.rows() {
        all.extend((0..grid.cols()).flat_map(|col| value((row, col))));
    }
    Ok(all)
}

/// Copies the bytes of an array of three axes into `target`, which is all zeros and has those axes
/// in reverse. Only the cells that are not 0 are written, so it is fast if those are few.
#[pyfunction]
pub fn transpose_sparse(
    source: PyReadonlyArray3<u8>,
    mut target: PyReadwriteArray3<u8>,
) -> Result<()> {
    let &[cols, rows, layers] = source.shape() else { unreachable!("it has three axes") };
    let (source, target) =
        (source.as_slice().map_err(PyErr::from)?, target.as_slice_mut().map_err(PyErr::from)?);
    for (line, values) in source.chunks(layers).enumerate() {
        let start = line % rows * cols + line / rows;
        let (words, rest) = values.as_chunks::<8>();
        let mut copy = |first: usize, values: &[u8]| {
            for (layer, &value) in (first..).zip(values).filter(|(_, value)| **value != 0) {
                target[layer * rows * cols + start] = value;
            }
        };
        words
            .iter()
            .enumerate()
            .filter(|(_, word)| **word != [0; 8])
            .for_each(|(at, word)| copy(8 * at, word));
        copy(8 * words.len(), rest);
    }
    Ok(())
}
