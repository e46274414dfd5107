//! The native module of the Python package. `python/fewest` wraps it in the public interface, and
//! `_native.pyi` there lists what it offers.

mod arguments;
mod arrays;
mod call;
mod failure;
mod field;
mod judging;
mod map;
mod metadata;
mod options;
mod rules;

use pyo3::prelude::*;

// Arrays are read in place, and only the GIL keeps other threads from changing them meanwhile.
#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{arrays::transpose_sparse, field::Field, map::Map, rules::Rules};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn command(py: Python, words: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
        py.detach(|| fewest_cli::run(words, launcher))
    }
}
