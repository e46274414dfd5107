//! Errors, as Python's exceptions.

use std::io::{self, ErrorKind};

use fewest::StopReason;
use pyo3::exceptions::PyValueError;
use pyo3::{PyErr, import_exception};

import_exception!(fewest._errors, Stopped);
import_exception!(fewest._errors, MissingFile);
import_exception!(fewest._errors, FileError);

pub type Result<T> = std::result::Result<T, Failure>;

/// Lets `?` take the errors of every layer.
pub struct Failure(PyErr);

impl Failure {
    /// A stop with what was proved: a bound for a plan, or distances and counts.
    pub fn stopped(
        reason: StopReason,
        lower_bound: Option<u64>,
        counts: Option<(Vec<u64>, Vec<u64>)>,
    ) -> Self {
        let (distances, counts) = counts.unzip();
        Self(Stopped::new_err((reason.to_string(), reason.name(), lower_bound, distances, counts)))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<fewest::Error> for Failure {
    fn from(error: fewest::Error) -> Self {
        match error {
            fewest::Error::Stopped(reason) => Self::stopped(reason, None, None),
            other => Self(PyValueError::new_err(other.to_string())),
        }
    }
}

impl From<fewest_formats::Error> for Failure {
    fn from(error: fewest_formats::Error) -> Self {
        match error.io_kind() {
            Some(ErrorKind::OutOfMemory) => Self::stopped(StopReason::Memory, None, None),
            Some(ErrorKind::NotFound) => Self(MissingFile::new_err(error.to_string())),
            Some(_) => Self(FileError::new_err(error.to_string())),
            None => Self(PyValueError::new_err(error.to_string())),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        fewest_formats::Error::from(error).into()
    }
}
