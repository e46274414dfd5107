//! Readers, writers and pictures for [`fewest`], shared by its command line and Python package.
//!
//! This crate serves those two, and is not a public interface: its items may change in any release.

#![expect(missing_docs, reason = "an item has a comment only if its name leaves something unsaid")]
// Without `gis`, the helpers that only its readers call are unused.
#![cfg_attr(not(feature = "gis"), allow(dead_code))]

mod base;
mod file;
#[cfg_attr(not(feature = "gis"), path = "gis/disabled.rs")]
mod gis;
pub mod map;
mod parse;
pub mod picture;
#[cfg(feature = "rules")]
pub mod rules;
pub mod text;
mod write;

pub use base::error::{Error, Kind, Result, printable, quote};
pub use base::fallible;
pub use base::message::{Message, Note, Setting, Spelling};
pub use file::input::Input;
pub use file::{output, side_files};
pub use gis::geojson;
pub use parse::{amounts, columns, place, points, queries};
pub use text::Encoding;
pub use write::{array, csv, json, raster, way};
