//! Requests for distance fields.

use std::sync::Arc;

use fewest::grid::{Distance, Field, FieldBuilder, Source};
use fewest_io::map::{MapView, Raster};
use fewest_io::place::Length;
use fewest_io::{Error, Result, Setting, message};

use super::endpoints::{Endpoints, Label};
use super::field_array::{FieldInfo, SourceLabels};
use super::layer::Layer;
use super::loaded::LoadedMap;
use super::location::Locations;
use super::prepared::PreparedMap;
use super::run::on_map;
use super::steps::StepOptions;
use crate::context::{Context, Report};

/// A distance field. By default it is measured from the map's `S`, or failing that, to its `G`.
#[derive(Default)]
pub struct FieldRequest {
    pub from: Locations<Source>,
    pub to: Locations<Source>,
    /// A raster whose cells are sources unless they are 0 or missing, with their values as labels.
    /// With `from` or `to`, it only labels those.
    pub labels: Option<Layer>,
    /// A starting value for each cell, in place of sources.
    pub starts: Option<Layer>,
    pub steps: StepOptions,
    pub within: Option<Length>,
    /// The factor of a flee map, which then replaces the field.
    pub flee: Option<f64>,
    /// Whether each cell gets the cost of the best path through it, from `from` to `to`.
    pub corridor: bool,
    pub verify: bool,
}

impl LoadedMap {
    pub fn field(
        &self,
        request: &FieldRequest,
        context: &impl Context,
    ) -> Result<Report<(Field, FieldInfo)>> {
        request.check()?;
        let mut prepared = self.prepare(&request.steps, context)?;
        let (builder, source_labels) = request.builder(self, &mut prepared, context)?;
        let map = &prepared.map;
        let within = request.within.map(|within| map.as_cost(within)).transpose();
        let within = within.map_err(|error| error.in_option(Setting::Within))?.map(Distance::from);
        let compute = |builder: FieldBuilder| {
            let mut builder = builder.lattice(&prepared.lattice);
            if let Some(within) = within {
                builder = builder.within(within);
            }
            on_map(context, &map.grid, || builder.watch(context.watch()).compute())
        };
        let mut field = compute(builder)??;
        let cells = |sources: &[Source]| sources.iter().map(|source| source.cell).collect();
        let mut goals = if request.is_backward(map) { cells(field.sources()) } else { Vec::new() };
        if request.corridor {
            let targets = sources(&prepared, &request.to, Setting::To, context)?;
            goals = cells(&targets.all);
            field = field.corridor(compute(map.grid.field_to(targets.all))??, within)?;
            if field.summary().reached == 0 {
                context.note(
                    "the corridor is empty: no path joins its ends, or none is cheap enough".into(),
                );
            }
        }
        let is_signed = request.starts.is_some()
            && field.sources().iter().any(|it| it.head_start.to_f64() < 0.0);
        let mut info = FieldInfo { prepared, source_labels, is_signed, goals };
        let verify = |field: &Field| if request.verify { field.verify() } else { Ok(()) };
        verify(&field)?;
        if let Some(factor) = request.flee {
            (field, info) = info.flee(&field, factor, context)?;
            verify(&field)?;
        }
        let algorithm = field.engine();
        Ok(Report::new((field, info), algorithm))
    }
}

impl FieldRequest {
    fn check(&self) -> Result<()> {
        let both = |one: Setting, other: Setting| {
            Error::new(message!["both ", one, " and ", other, " are given"])
        };
        let given = [
            (Setting::Sources, self.from.is_some()),
            (Setting::To, self.to.is_some()),
            (Setting::Labels, self.labels.is_some()),
            (Setting::Corridor, self.corridor),
        ];
        if let Some(&(other, _)) =
            given.iter().find(|(_, is_given)| *is_given && self.starts.is_some())
        {
            return Err(both(Setting::Starts, other).help("give a source its own starting value"));
        }
        if self.corridor && self.flee.is_some() {
            return Err(both(Setting::Corridor, Setting::Flee).help("choose one"));
        }
        if self.from.is_some() && self.to.is_some() && !self.corridor {
            let help = message![
                "a field is measured from cells, or to them; for the paths between them, say ",
                Setting::Corridor
            ];
            return Err(both(Setting::Sources, Setting::To).help(help));
        }
        Ok(())
    }

    fn is_backward(&self, map: &MapView) -> bool {
        let marks_only_goals =
            self.labels.is_none() && map.source.starts.is_empty() && !map.source.goals.is_empty();
        !self.corridor
            && self.from.is_none()
            && self.starts.is_none()
            && (self.to.is_some() || marks_only_goals)
    }

    /// Sets up the first field to compute, and labels its sources. If they lie on water, `prepared`
    /// becomes the map of the water.
    fn builder(
        &self,
        loaded: &LoadedMap,
        prepared: &mut Arc<PreparedMap>,
        context: &impl Context,
    ) -> Result<(FieldBuilder, SourceLabels)> {
        let map = &prepared.map;
        if let Some(starts) = &self.starts {
            let raster = starts.read(map, Setting::Starts, context)?;
            let builder = with_starts(map, &raster).map_err(|it| it.in_option(Setting::Starts))?;
            return Ok((builder, SourceLabels::default()));
        }
        let raster = self
            .labels
            .as_ref()
            .map(|labels| labels.read(map, Setting::Labels, context))
            .transpose()?;
        let is_backward = self.is_backward(map);
        let (locations, setting) =
            if is_backward { (&self.to, Setting::To) } else { (&self.from, Setting::Sources) };
        let mut endpoints = match (&raster, locations) {
            (Some(raster), None) => {
                let marked = prepared
                    .labelled(raster, context)
                    .map_err(|error| error.in_option(Setting::Labels))?;
                prepared.snap_all(marked, context)?
            }
            _ => sources(prepared, locations, setting, context)?,
        };
        if let (Some(raster), Some(_)) = (&raster, locations) {
            let label = |source: &Source| {
                Some(Label::Number(raster.values[source.cell.0 * map.grid.cols() + source.cell.1]))
            };
            endpoints.labels = endpoints.all.iter().map(label).collect();
        }
        let Endpoints { all, labels, repeated, dropped } = endpoints;
        let labels =
            SourceLabels::new(labels, all.len(), dropped, repeated.filter(|_| raster.is_none()));
        if let Some(water) = loaded.water_under(&all)? {
            *prepared = water.prepare(&self.steps, context)?;
        }
        let grid = &prepared.map.grid;
        let builder = if is_backward { grid.field_to(all) } else { grid.field_from(all) };
        Ok((builder, labels))
    }
}

fn with_starts(map: &MapView, starts: &Raster) -> Result<FieldBuilder> {
    let grid = &map.grid;
    // A negative start makes every distance a float, and a NaN is refused there.
    if starts.large.is_empty() || !starts.values.iter().all(|&start| start >= 0.0) {
        return Ok(grid.field_with_starts(&starts.values)?);
    }
    let source = |index: usize| {
        let cell = (index / grid.cols(), index % grid.cols());
        let is_source = starts.values[index].is_finite() && grid.is_free(cell);
        is_source.then(|| Source::new(cell, starts.exact(index)))
    };
    Ok(grid.field_from((0..starts.values.len()).filter_map(source)))
}

fn sources(
    prepared: &PreparedMap,
    locations: &Locations<Source>,
    setting: Setting,
    context: &impl Context,
) -> Result<Endpoints<Source>> {
    let endpoints = prepared.endpoints(locations, setting, context)?;
    if endpoints.all.is_empty() && prepared.map.geometry.snaps {
        return Err(Error::new(message!["no cell of ", setting, " is free, or near one that is"])
            .help(message!["raise ", Setting::Snap]));
    }
    Ok(endpoints)
}
