//! Resolving and snapping the starts and goals of a request on a prepared map.

use std::collections::BTreeMap;
use std::fmt;

use fewest::grid::Cell;
use fewest_io::columns::Listed;
use fewest_io::map::{MapView, Raster};
use fewest_io::queries::Batch;
use fewest_io::{Error, Note, Result, Setting, fallible, message, printable, quote};

use super::layer::{Background, read_raster};
use super::location::{Endpoint, Location, Locations, Queries, note_decimals, resolve};
use super::prepared::PreparedMap;
use crate::context::Context;

/// From here on, a float cannot hold every whole number.
const MAX_EXACT_LABEL: f64 = (1u64 << 53) as f64;

/// What a raster's value, or a column of a file of points, calls a point.
#[derive(Clone)]
pub(super) enum Label {
    Number(f64),
    Text(String),
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        // Text such as `007` stays text, since its number would be written differently.
        let number = text.parse::<u64>().ok().filter(|number| number.to_string() == text);
        number
            .map(|it| it as f64)
            .filter(|&it| it < MAX_EXACT_LABEL)
            .map_or(Self::Text(text), Self::Number)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Starts or goals, with their labels.
pub(super) struct Endpoints<T> {
    pub(super) all: Vec<T>,
    /// The list may end early, where no later endpoint has a label.
    pub(super) labels: Vec<Option<Label>>,
    /// The error for a label that two points have. Only a result that shows the labels reports it.
    pub(super) repeated: Option<Error>,
    /// The indices, among all that were given, of the endpoints that snapped to no cell.
    pub(super) dropped: Vec<usize>,
}

impl<T> Endpoints<T> {
    fn new() -> Self {
        Self { all: Vec::new(), labels: Vec::new(), repeated: None, dropped: Vec::new() }
    }

    /// `seen` has the file and the line of each label so far.
    fn add_points(&mut self, points: Vec<Listed<T>>, file: &str, seen: &mut SeenLabels) {
        self.labels.resize(self.all.len(), None);
        for Listed { entry, label, line } in points {
            if let Some(label) = &label
                && let Some(earlier) = seen.insert(label.clone(), (file.into(), line))
            {
                let fact = match earlier {
                    (other, _) if other != file => format!("is also in {}", printable(&other)),
                    (_, earlier) if earlier != line => format!("is also on line {earlier}"),
                    _ => "is on several points".into(),
                };
                self.note_repeated(label, &fact, (file, line));
            }
            self.all.push(entry);
            self.labels.push(label.map(Label::from));
        }
    }

    /// A point with no label goes by its number, which must not be the label of another.
    fn check_numbers(&mut self, seen: &SeenLabels) {
        for (label, (file, line)) in seen {
            if let Label::Number(number) = Label::from(label.clone())
                && (number as usize) < self.all.len()
                && !matches!(self.labels.get(number as usize), Some(Some(_)))
            {
                self.note_repeated(label, "is the number of a point that has none", (file, *line));
            }
        }
    }

    fn note_repeated(&mut self, label: &str, fact: &str, (file, line): (&str, usize)) {
        let help = "give each point a label of its own, or rename the column to number them";
        self.repeated.get_or_insert_with(|| {
            Error::new(format!("the label {} {fact}", quote(label)))
                .help(help)
                .at(line)
                .in_file(file)
        });
    }
}

type SeenLabels = BTreeMap<String, (String, usize)>;

impl PreparedMap {
    /// Resolves the locations of the option `setting`, or by default the cells marked `S` or `G`.
    /// Endpoints that snap to no cell are left out.
    pub(super) fn endpoints<T: Endpoint>(
        &self,
        locations: &Locations<T>,
        setting: Setting,
        context: &impl Context,
    ) -> Result<Endpoints<T>> {
        self.snap_all(self.resolve_all(&self.map, locations.as_deref(), setting, context)?, context)
    }

    /// As [`endpoints`](Self::endpoints), but an endpoint may be a wall, and none is left out.
    pub(super) fn endpoints_or_walls(
        &self,
        locations: Option<&[Location<Cell>]>,
        setting: Setting,
        context: &impl Context,
    ) -> Result<Endpoints<Cell>> {
        let mut endpoints =
            self.resolve_all(&self.map.allowing_walls(), locations, setting, context)?;
        let mut notes = Vec::new();
        for cell in &mut endpoints.all {
            *cell = self.snapped(*cell, &mut notes)?.unwrap_or(*cell);
        }
        context.note_all("", notes);
        Ok(endpoints)
    }

    /// The cells that `locations` name, after any snapping. They may be walls.
    pub fn cells(&self, locations: &[Location<Cell>], context: &impl Context) -> Result<Vec<Cell>> {
        Ok(self.endpoints_or_walls(Some(locations), Setting::Cells, context)?.all)
    }

    fn resolve_all<T: Endpoint>(
        &self,
        map: &MapView,
        locations: Option<&[Location<T>]>,
        setting: Setting,
        context: &impl Context,
    ) -> Result<Endpoints<T>> {
        let Some(locations) = locations else {
            return Ok(Endpoints { all: marked(map, setting)?, ..Endpoints::new() });
        };
        let (mut endpoints, mut notes, mut seen) =
            (Endpoints::new(), Vec::new(), SeenLabels::new());
        note_decimals(map, locations, context);
        for location in locations {
            let Location::File(file) = location else {
                let end = resolve(map, location, &mut notes);
                endpoints.all.push(end.map_err(|error| error.in_option(setting))?);
                continue;
            };
            let input = file.open(context)?;
            let name = input.name().to_owned();
            if Raster::is_in(&input) {
                let marked = self.labelled::<T>(&read_raster(input, map, context)?, context);
                let marked = marked.map_err(|error| error.in_file(name))?;
                endpoints.labels.resize(endpoints.all.len(), None);
                endpoints.all.extend(marked.all);
                endpoints.labels.extend(marked.labels);
            } else {
                let read = |words: &[&str], notes: &mut Vec<Note>| T::parse(map, words, notes);
                endpoints.add_points(
                    context.parse(input, |text, notes| map.points(text, notes, read))?,
                    &name,
                    &mut seen,
                );
            }
        }
        endpoints.check_numbers(&seen);
        context.note_all("", notes);
        Ok(endpoints)
    }

    /// The cells of `raster` that are not background, with their values as labels.
    pub(super) fn labelled<T: Endpoint>(
        &self,
        raster: &Raster,
        context: &impl Context,
    ) -> Result<Endpoints<T>> {
        let grid = &self.map.grid;
        let mut endpoints = Endpoints::new();
        let mut walls = Vec::new();
        let background = self.background.map_or_else(|| Background::infer(raster), Ok)?;
        let is_source =
            |label: f64| label.is_finite() && (label != 0.0 || background == Background::NoData);
        for (index, &label) in raster.values.iter().enumerate().filter(|(_, it)| is_source(**it)) {
            let cell = (index / grid.cols(), index % grid.cols());
            if label.abs() >= MAX_EXACT_LABEL {
                let cause = format!(
                    "the label of cell {} is 2⁵³ or more, and may be rounded",
                    self.map.name(cell)
                );
                return Err(Error::new(cause)
                    .help("number the sources from 1, or mark that value as NODATA"));
            }
            let is_usable = grid.is_free(cell) || self.map.source.is_across_shore(cell);
            if is_usable || self.map.geometry.snaps {
                fallible::push(&mut endpoints.all, cell.into())?;
                fallible::push(&mut endpoints.labels, Some(Label::Number(label)))?;
            } else {
                walls.push(cell);
            }
        }
        if endpoints.all.is_empty() {
            return Err(Error::new("the raster marks no free cell").help(message![
                "give each source a value other than 0, or say ",
                Setting::Background.with("nodata")
            ]));
        }
        if let Some(&first) = walls.first() {
            let (count, first) = (walls.len(), self.map.name(first));
            let note =
                format!("marked cells on walls were left out: {count}, the first at {first}");
            context.note(message![note, "; ", Setting::Snap, " moves them"]);
        }
        Ok(endpoints)
    }

    pub(super) fn snap_all<T: Endpoint>(
        &self,
        endpoints: Endpoints<T>,
        context: &impl Context,
    ) -> Result<Endpoints<T>> {
        if !self.map.geometry.snaps {
            return Ok(endpoints);
        }
        let mut kept = Endpoints { repeated: endpoints.repeated, ..Endpoints::new() };
        let mut notes = Vec::new();
        for (index, end) in endpoints.all.into_iter().enumerate() {
            if let Some(end) = self.snap_one(end, &mut notes)? {
                kept.all.push(end);
                kept.labels.extend(endpoints.labels.get(index).cloned());
            } else {
                kept.dropped.push(index);
            }
        }
        context.note_all("", notes);
        Ok(kept)
    }

    fn snap_one<T: Endpoint>(&self, mut end: T, notes: &mut Vec<Note>) -> Result<Option<T>> {
        let Some(cell) = self.snapped(*end.cell(), notes)? else { return Ok(None) };
        *end.cell() = cell;
        Ok(Some(end))
    }

    /// Resolves a batch, or has `read` read its file. An end may be a wall.
    pub(super) fn read_batch<T: Endpoint>(
        &self,
        queries: &Queries<T>,
        read: impl FnOnce(&MapView, &str, &mut Vec<Note>) -> Result<Batch<T>>,
        context: &impl Context,
    ) -> Result<Batch<T>> {
        let given = match queries {
            Queries::Pairs(given) => given,
            Queries::File(file) => {
                return context
                    .parse(file.open(context)?, |text, notes| read(&self.map, text, notes));
            }
        };
        let (map, mut notes) = (self.map.allowing_walls(), Vec::new());
        note_decimals(&map, given.iter().flat_map(|(from, to)| [from, to]), context);
        let mut pairs = Vec::with_capacity(given.len());
        for (number, (from, to)) in given.iter().enumerate() {
            let mut end = |location| {
                resolve(&map, location, &mut notes)
                    .map_err(|error| error.because(format!("query {number}")))
            };
            pairs.push(Some((end(from)?, end(to)?)));
        }
        context.note_all("", notes);
        Ok(Batch { pairs, listed: Vec::new(), published: None })
    }

    /// Snaps both ends of each query. A query becomes `None`, with a note, if an end snaps to no
    /// cell or if `blocked` gives a reason that it has no path.
    pub(super) fn settle_batch<T: Endpoint>(
        &self,
        batch: &mut Batch<T>,
        blocked: impl Fn(T, T) -> Result<Option<String>>,
        context: &impl Context,
    ) -> Result<()> {
        let mut notes = Vec::new();
        for (number, pair) in batch.pairs.iter_mut().enumerate() {
            let Some((from, to)) = *pair else { continue };
            *pair = self.snap_one(from, &mut notes)?.zip(self.snap_one(to, &mut notes)?);
            if let Some(why) = pair.map(|(from, to)| blocked(from, to)).transpose()?.flatten() {
                let query = match batch.listed.get(number) {
                    Some(Listed { label: Some(label), line, .. }) => {
                        format!("{} on line {line}", printable(label))
                    }
                    Some(listed) => format!("the query on line {}", listed.line),
                    None => format!("query {number}"),
                };
                notes.push(message![query, " has no path: ", why]);
                *pair = None;
            }
        }
        context.note_all("", notes);
        Ok(())
    }

    /// Why no path can start or end at `cell`, if none can.
    pub(super) fn why_blocked(&self, cell: Cell) -> Option<String> {
        let map = &self.map;
        if map.grid.is_free(cell) || map.source.is_across_shore(cell) {
            return None;
        }
        let fact =
            if map.without_body().is_free(cell) { "is too near a wall" } else { "is a wall" };
        Some(format!("cell {} {fact}", map.name(cell)))
    }
}

/// The cells that the map marks with `S`, or with `G` if `setting` is `To`.
fn marked<T: Endpoint>(map: &MapView, setting: Setting) -> Result<Vec<T>> {
    let (letter, cells) = match setting {
        Setting::To => ('G', &map.source.goals),
        _ => ('S', &map.source.starts),
    };
    if cells.is_empty() {
        let cause = message!["there is no ", setting, ", and the map marks no ", letter];
        let form = if map.axes() == 2 { "ROW,COL" } else { "LAYER,ROW,COL" };
        return Err(Error::new(cause).help(message!["say ", setting.with(form)]));
    }
    for &cell in cells {
        let checked = map.checked(cell, false);
        checked.map_err(|error| error.because(format!("the map's {letter}")))?;
    }
    Ok(cells.iter().map(|&cell| cell.into()).collect())
}
