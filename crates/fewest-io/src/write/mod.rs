//! Results as text, JSON, arrays and rasters.

pub mod array;
pub mod csv;
pub mod json;
pub mod raster;
pub mod way;
