//! The items of `gis` in a build without that feature. Each refuses its format by name.

use std::io;
use std::path::Path;

use crate::array::Blocks;
use crate::map::crs::CellSize;
use crate::map::read::metadata::Metadata;
use crate::map::{Crs, GeoKeys, Map, Options};
use crate::output::Sink;
use crate::side_files::SideFile;
use crate::{Error, Input, Result};

type Point = (f64, f64);

fn refuse<T>(format: &str) -> Result<T> {
    Err(Error::new(format!("this build of fewest does not support {format}"))
        .help("use a build with the feature `gis`, which is on by default"))
}

pub(crate) fn read_tiff(_: Input, _: &Options) -> Result<Map> {
    refuse("TIFF or GeoTIFF")
}

pub fn write_tiff(_: &mut dyn Sink, _: impl Blocks, _: &Map, _: bool) -> io::Result<()> {
    refuse("TIFF or GeoTIFF").map_err(io::Error::other)
}

pub(crate) fn mask_beside(raster: Option<&Path>, _: (usize, usize)) -> Result<Option<Vec<bool>>> {
    SideFile::Mask.beside(raster).map_or(Ok(None), |_| refuse("a raster's .msk file"))
}

pub(crate) fn parse_aux_xml(_: &str) -> Result<Metadata> {
    refuse("a raster's .aux.xml file")
}

pub(crate) enum Conversion {}

impl Conversion {
    pub(crate) fn new(_: Option<&Crs>, _: &Crs) -> Option<Box<Self>> {
        None
    }

    pub(crate) fn apply(&self, _: Point) -> Option<Point> {
        match *self {}
    }
}

impl GeoKeys {
    pub fn into_crs(self) -> Crs {
        Crs { unit: refuse("reference systems"), geo_keys: self, ..Crs::default() }
    }
}

impl Crs {
    pub fn parse(_: &str) -> Result<Self> {
        refuse("reference systems")
    }

    pub(crate) fn from_side_file(text: &str, _: &str) -> Result<Self> {
        Self::parse(text)
    }

    pub fn prj(&self) -> Option<String> {
        self.text.clone()
    }

    /// The only system with a known unit is the default, a plane in metres.
    pub(crate) fn cell_size(&self, _: Point, _: f64, step: Point, _: usize) -> Result<CellSize> {
        self.unit.clone().map(|_| CellSize::Uniform([step.1.abs(), step.0]))
    }

    pub(crate) fn is_same(&self, _: &Self, _: Point) -> Option<bool> {
        None
    }
}

pub mod geojson {
    use std::io::{self, Write};

    use crate::way::Way;

    impl Way<'_> {
        pub fn check(_: &crate::map::MapView, extension: &str) -> crate::Result<()> {
            if extension == "geojson" { super::refuse("GeoJSON") } else { Ok(()) }
        }
    }

    pub fn write(_: &crate::way::Ways, _: &mut dyn Write) -> io::Result<()> {
        super::refuse("GeoJSON").map_err(io::Error::other)
    }
}
