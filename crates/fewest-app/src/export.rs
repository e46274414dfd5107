//! Writing results to files, in the format that each file's extension names.

use std::path::{Path, PathBuf};
use std::{fs, io};

use fewest_io::map::World;
use fewest_io::output::{Output, Sink, is_same_file};
use fewest_io::picture::{Bars, Frames, Track};
use fewest_io::side_files::{self, SideFile};
use fewest_io::way::{Way, Ways};
use fewest_io::{Error, Result, geojson};

/// A result that can be written in several formats.
pub trait Export {
    /// The extensions of the formats. The first is a picture.
    const EXTENSIONS: &'static [&'static str];

    /// Writes the result in the format of `extension`.
    fn write(&self, extension: &str, out: &mut dyn Sink) -> io::Result<()>;

    /// Fails if the format of `extension` cannot hold this result.
    fn check_format(&self, _extension: &str) -> Result<()> {
        Ok(())
    }

    /// The georeference to write to a `.prj` file, if this format needs one.
    fn projection(&self, _extension: &str) -> Option<&World> {
        None
    }
}

/// Writes each result to its output, with any `.prj` file, or writes nothing. `taken` lists the
/// files that must not be replaced.
///
/// The side files of an overwritten raster are removed, since a GIS would apply them to the new
/// one. A side file that another file uses stays.
pub fn save<D: Export>(all: &[(&D, &Output)], taken: &[PathBuf]) -> Result<()> {
    let is_output = |path: &PathBuf| all.iter().any(|(_, output)| output.replaces(path));
    let rasters = taken.iter().filter(|path| is_raster(path) && !is_output(path));
    let beside = rasters.flat_map(|path| SideFile::READ.map(|kind| kind.beside(Some(path))));
    let kept: Vec<PathBuf> = beside.flatten().chain(taken.iter().cloned()).collect();
    let (mut projections, mut stale, mut needed) = (Vec::new(), Vec::new(), Vec::new());
    for (result, output) in all {
        let name = output.name();
        let other_user = |path: &Path| side_files::users(path).find(|user| !is_output(user));
        stale.extend(stale_files(output).into_iter().filter(|path| other_user(path).is_none()));
        let world = result.projection(output.extension());
        let Some((world, text)) = world.and_then(|it| Some((it, it.crs.prj()?))) else { continue };
        let path = name.with_extension("prj");
        needed.push(path.clone());
        let old = fs::read_to_string(&path).ok();
        if old.as_ref().is_some_and(|old| old.trim() == text || world.is_in_system(old)) {
            continue;
        }
        let projection = Output::check(&path, Output::ANY_EXTENSION, &kept)?;
        if let Some(user) = other_user(&path).filter(|_| old.is_some()) {
            let cause = format!("it gives {} another reference system", user.display());
            let help = "give the output another name";
            return Err(Error::new(cause).help(help).in_file(path.display()));
        }
        projections.push((projection, text));
    }
    stale.retain(|old| !kept.iter().chain(&needed).any(|path| is_same_file(old, path)));
    let mut staged = Vec::new();
    for (result, output) in all {
        staged.push(output.stage(|out| result.write(output.extension(), out))?);
    }
    for (output, text) in &projections {
        staged.push(output.stage(|out| out.write_all(text.as_bytes()))?);
    }
    staged.into_iter().try_for_each(|file| file.commit())?;
    // Where letter case is ignored, one file is listed under two names.
    for path in stale.iter().filter(|path| path.exists()) {
        fs::remove_file(path).map_err(|error| {
            let error =
                Error::from(error).because("belongs to the old result, and cannot be removed");
            error.help("remove it before opening the new result").in_file(path.display())
        })?;
    }
    Ok(())
}

fn is_raster(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["tif", "tiff", "asc"].iter().any(|known| extension == *known)
}

fn stale_files(output: &Output) -> Vec<PathBuf> {
    let mut kinds = vec![SideFile::Metadata, SideFile::Mask, SideFile::Overviews];
    // These are named after the stem alone, so without an old raster they are another file's.
    match (output.extension(), output.name().is_file()) {
        ("asc", true) => kinds.push(SideFile::Projection),
        ("png" | "gif", _) if SideFile::World.beside(Some(output.name())).is_none() => {}
        ("tif" | "tiff" | "png" | "gif", true) => {
            kinds.extend([SideFile::Projection, SideFile::World]);
        }
        ("asc" | "tif" | "tiff" | "png" | "gif", false) => {}
        _ => kinds.clear(),
    }
    kinds.into_iter().flat_map(|kind| kind.all_beside(output.name())).collect()
}

impl Export for Way<'_> {
    const EXTENSIONS: &'static [&'static str] = &["png", "svg", "csv", "geojson"];

    fn check_format(&self, extension: &str) -> Result<()> {
        Self::check(self.map, extension)
    }

    fn write(&self, extension: &str, out: &mut dyn Sink) -> io::Result<()> {
        match extension {
            "svg" => Track::new(self).write_svg(out),
            "png" => Track::new(self).write_png(out),
            _ => {
                let mut ways = Ways::new(self.map, &[]);
                ways.push(self.clone(), Vec::new());
                ways.write(extension, out)
            }
        }
    }
}

impl Export for Ways<'_> {
    const EXTENSIONS: &'static [&'static str] = Way::EXTENSIONS;

    fn write(&self, extension: &str, out: &mut dyn Sink) -> io::Result<()> {
        let ground = Way::route(self.map, None, &[]);
        match extension {
            "csv" => self.write_csv(out),
            "geojson" => geojson::write(self, out),
            "svg" => Track::new(&ground).with(self).write_svg(out),
            _ => Track::new(&ground).with(self).write_png(out),
        }
    }
}

impl Export for Bars<'_> {
    const EXTENSIONS: &'static [&'static str] = &["svg", "csv"];

    fn write(&self, extension: &str, out: &mut dyn Sink) -> io::Result<()> {
        if extension == "csv" { self.write_csv(out) } else { self.write_svg(out) }
    }
}

impl Export for Frames {
    const EXTENSIONS: &'static [&'static str] = &["svg"];

    fn write(&self, _: &str, out: &mut dyn Sink) -> io::Result<()> {
        self.write_svg(out)
    }
}
