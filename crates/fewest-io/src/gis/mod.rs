//! GeoTIFF, reference systems and GeoJSON. Without the feature `gis`, `disabled.rs` replaces this.

mod definition;
mod gdal_xml;
mod geo_tags;
pub mod geojson;
mod keys;
mod measure;
mod projection;
mod read_tiff;
mod registry;
mod syntax;
mod wkt;
mod write_tiff;

pub(crate) use gdal_xml::parse_aux_xml;
pub(crate) use projection::Conversion;
pub(crate) use read_tiff::{mask_beside, read_tiff};
pub use write_tiff::write_tiff;
