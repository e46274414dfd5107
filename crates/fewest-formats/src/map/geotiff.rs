//! TIFF and GeoTIFF: one band of any real type. Several pages of one size are a volume.

use std::ops::Range;

use fewest::grid::Grid;
use tiff_reader::{Ifd, OpenOptions, TiffError, TiffFile};

use super::geo_keys::{self, NO_DATA};
use super::samples::Samples;
use super::values::Values;
use super::{Format, Map, Options, volume};
use crate::text::Number;
use crate::{Error, Input, Result, fallible, printable};

const KIND_OF_PAGE: u16 = 254;
const OVERVIEW: u64 = 1;
const MASK: u64 = 4;
const GDAL_METADATA: u16 = 42112;

/// About how many cells are decoded at a time.
const BAND: usize = 1 << 20;

pub(super) fn is_tiff(head: &[u8]) -> bool {
    matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub(super) fn read(input: Input, options: &Options) -> Result<Map> {
    let beside = |extension| input.path().map(|path| path.with_extension(extension));
    let world_file = ["tfw", "tifw", "wld"].into_iter().filter_map(beside).find(|it| it.is_file());
    let limits = OpenOptions {
        block_cache_bytes: 0,
        decode_output_bytes: 8 << 30,
        ..OpenOptions::default()
    };
    let file = match input.path().filter(|_| input.size().is_some()) {
        Some(path) => TiffFile::open_with_options(path, limits),
        None => TiffFile::from_bytes_with_options(input.into_bytes(u64::MAX)?, limits),
    };
    let file = file.map_err(damaged)?;
    let of_kind = |kind: u64| {
        let own =
            |page: &Ifd| page.tag(KIND_OF_PAGE).and_then(|tag| tag.value.as_u64()).unwrap_or(0);
        file.ifds().iter().filter(move |page| own(page) & (OVERVIEW | MASK) == kind)
    };
    let pages: Vec<Page> = of_kind(0).map(Page::new).collect::<Result<_>>()?;
    let Some(first) = pages.first() else { return Err(Error::new("the TIFF file holds no image")) };
    if pages.iter().any(|page| (page.size, page.samples) != (first.size, first.samples)) {
        return Err(Error::new(
            "the TIFF file's pages differ in size or type, and so make no volume",
        )
        .help("save one page, or pages that are alike"));
    }
    let (rows, cols) = first.size;
    let cells = match pages.len() {
        1 => Grid::check_size(rows, cols)?,
        layers => volume::check_size([layers, rows, cols])?,
    };
    let mask = of_kind(MASK).next().map(Page::new).transpose()?;
    let mask = mask.filter(|mask| pages.len() == 1 && mask.size == first.size);
    check_claims(&pages, file.source().len())?;
    let world = if pages.len() == 1 { geo_keys::read_world(first.ifd, first.size)? } else { None };
    let text = |code| first.ifd.tag(code).and_then(|tag| tag.value.as_str());
    let no_data = text(NO_DATA).and_then(|text| text.trim_matches([' ', '\0']).parse::<f64>().ok());
    let missing = no_data.map(|value| first.samples.rounded(value));

    let mut values = Values::new(options, cells)?;
    values.as_samples(first.samples)?;
    for page in &pages {
        let band = page.block.0 * (BAND / (page.block.0 * cols).max(1)).max(1);
        for top in (0..rows).step_by(band) {
            let rows = top..rows.min(top + band);
            let bytes = page.decode(&file, rows.clone())?;
            let mut is_absent = page.absent_cells(rows.clone());
            if let Some(mask) = &mask {
                is_absent.resize(rows.len() * cols, false);
                let shown = mask.decode(&file, rows)?;
                is_absent
                    .iter_mut()
                    .zip(shown)
                    .for_each(|(is_absent, shown)| *is_absent |= shown == 0);
            }
            let mut is_absent = is_absent.into_iter();
            page.samples.decode(&bytes, |number| {
                // GDAL fills a block that the file leaves out with NODATA, or with 0 if there is none.
                let is_absent =
                    is_absent.next() == Some(true) && (missing.is_some() || mask.is_some());
                let is_missing = is_absent || Some(number.to_f64()) == missing;
                values.push(if is_missing { Number::MISSING } else { number })
            })?;
        }
    }
    let mut map = values.finish((pages.len() * rows, cols), Format::Tiff)?;
    if pages.len() > 1 {
        map.grid = map.grid.in_layers(pages.len())?;
    }
    if text(GDAL_METADATA).is_some_and(is_scaled) {
        map.notes.push(
            "the band's scale and offset were not applied; `gdal_translate -unscale` does that"
                .into(),
        );
    }
    if world.is_none() && world_file.is_some() {
        map.notes.push(
            "the world file beside it was not read; `gdal_translate` puts its place in the TIFF"
                .into(),
        );
    }
    map.no_data = no_data;
    map.place(world);
    Ok(map)
}

/// Whether GDAL's metadata gives the band a scale other than 1 or an offset other than 0.
fn is_scaled(metadata: &str) -> bool {
    [("role=\"scale\">", 1.0), ("role=\"offset\">", 0.0)].into_iter().any(|(key, plain)| {
        let value = metadata
            .split_once(key)
            .and_then(|(_, rest)| rest.split('<').next()?.parse::<f64>().ok());
        value.is_some_and(|value| value != plain)
    })
}

fn damaged(error: TiffError) -> Error {
    Error::new(format!("the TIFF file cannot be read: {}", printable(&error.to_string())))
        .help("save it again, as with `gdal_translate -co COMPRESS=DEFLATE`")
}

struct Page<'a> {
    ifd: &'a Ifd,
    size: (usize, usize),
    samples: Samples,
    /// The rows and columns of a strip or a tile.
    block: (usize, usize),
    /// The bytes that the file has for each.
    lengths: Vec<u64>,
}

impl<'a> Page<'a> {
    fn new(ifd: &'a Ifd) -> Result<Self> {
        let layout = ifd.raster_layout().map_err(damaged)?;
        if layout.samples_per_pixel != 1 {
            let cause =
                format!("the raster has {} bands, and a map has one", layout.samples_per_pixel);
            return Err(Error::new(cause).help("save one band, as with `gdal_translate -b 1`"));
        }
        let kind = match (layout.sample_format, layout.bits_per_sample) {
            (1, 1 | 2 | 4 | 8 | 16 | 32 | 64) => 'u',
            (2, 8 | 16 | 32 | 64) => 'i',
            (3, 16 | 32 | 64) => 'f',
            _ => {
                return Err(Error::new("the raster's samples are complex, or of an unusual width")
                    .help("convert them, as with `gdal_translate -ot Float32`"));
            }
        };
        let size = (layout.height, layout.width);
        let (block, lengths) = match ifd.tile_height().zip(ifd.tile_width()) {
            Some((rows, cols)) => ((rows as usize, cols as usize), ifd.tile_byte_counts()),
            None => ((size.0.min(ifd.rows_per_strip() as usize), size.1), ifd.strip_byte_counts()),
        };
        let samples = Samples { kind, size: layout.bytes_per_sample };
        let block = (block.0.max(1), block.1.max(1));
        Ok(Self { ifd, size, samples, block, lengths: lengths.unwrap_or_default() })
    }

    fn blocks_across(&self) -> usize {
        self.size.1.div_ceil(self.block.1)
    }

    /// The samples of whole rows, little-endian.
    fn decode(&self, file: &TiffFile, rows: Range<usize>) -> Result<Vec<u8>> {
        fallible::ensure(
            self.block.0.saturating_mul(self.block.1).saturating_mul(3 * self.samples.size),
        )?;
        let bytes =
            file.read_window_bytes_from_ifd(self.ifd, rows.start, 0, rows.len(), self.size.1);
        let mut bytes = bytes.map_err(damaged)?;
        if cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(self.samples.size).for_each(<[u8]>::reverse);
        }
        Ok(bytes)
    }

    /// Which cells of these rows lie in a block that the file leaves out; empty if none does.
    fn absent_cells(&self, rows: Range<usize>) -> Vec<bool> {
        let across = self.blocks_across();
        let is_absent = |block: usize| self.lengths.get(block) == Some(&0);
        if !(rows.start / self.block.0 * across..rows.end.div_ceil(self.block.0) * across)
            .any(is_absent)
        {
            return Vec::new();
        }
        let cells = rows.flat_map(|row| (0..self.size.1).map(move |col| (row, col)));
        cells
            .map(|(row, col)| is_absent(row / self.block.0 * across + col / self.block.1))
            .collect()
    }
}

/// Refuses pages that promise more than the file's bytes can hold, before any memory is taken.
fn check_claims(pages: &[Page], file_len: u64) -> Result<()> {
    let mut least_bytes = 0.0;
    for page in pages {
        // The most that each compression can shrink by.
        let ratio = match page.ifd.compression() {
            1 => 1.0,
            32773 => 64.0,
            8 | 32946 => 1032.0,
            5 => 4096.0,
            _ => 40_000.0,
        };
        let bits = page.ifd.raster_layout().map_err(damaged)?.bits_per_sample;
        let blocks = page.size.0.div_ceil(page.block.0) * page.blocks_across();
        let absent = page.lengths.iter().take(blocks).filter(|&&length| length == 0).count();
        // The last strip may be short.
        let whole =
            if page.ifd.is_tiled() { blocks - absent } else { (blocks - absent).saturating_sub(1) };
        let last = if page.ifd.is_tiled() || absent > 0 {
            0
        } else {
            (page.size.0 - 1) % page.block.0 + 1
        };
        let cells = (whole as f64 * page.block.0 as f64 + last as f64) * page.block.1 as f64;
        least_bytes += cells * f64::from(bits) / 8.0 / ratio;
        // A block that is left out takes no bytes, so a few could stand for any size.
        let is_too_sparse =
            absent > 0 && page.block.0 as f64 * page.block.1 as f64 > (1 << 22) as f64;
        if least_bytes > file_len as f64 || page.lengths.len() < blocks || is_too_sparse {
            let (rows, cols) = page.size;
            let cause =
                format!("the header promises {cols}×{rows} pixels, more than the file can hold");
            return Err(Error::new(cause).help("it may have been cut short; save it again"));
        }
    }
    Ok(())
}
