//! The options for moving over a map, and the lattice that they define.

use std::path::PathBuf;
use std::str::FromStr;

use fewest::grid::{Corners, Distance, HexLayout, Lattice, Moves, Neighbourhood, Pay, Step, Wrap};
use fewest_io::columns::read_list;
use fewest_io::map::MapView;
use fewest_io::place::Length;
use fewest_io::text::{Number, filled_lines};
use fewest_io::{Error, Message, Note, Result, Setting, message, quote};

use super::layer::{Background, Layer};
use crate::context::Context;

/// How a field, a route or a robot moves between cells.
#[derive(Clone, Default, PartialEq)]
pub struct StepOptions {
    /// The default is four moves, six in a volume, and octile for a scenario.
    pub moves: Option<MoveChoice>,
    pub layout: Option<HexLayout>,
    pub corners: Option<Corners>,
    pub wrap: Wrap,
    pub pay: Option<Pay>,
    pub spacing: Option<Spacing>,
    /// Whether `moves`, `corners`, `pay` and `spacing` default to the conventions of a GIS.
    pub gis: bool,
    pub elevation: Option<Layer>,
    /// Whether the map itself is the elevation, so that its values are not prices or walls.
    pub is_own_elevation: bool,
    pub walk: Option<[f64; 4]>,
    pub body: Body,
    pub snap: Option<Length>,
    pub background: Option<Background>,
    /// Whether the map's own prices are ignored.
    pub ignores_prices: bool,
    /// The number of headings, if these are a robot's steps. Those are in cells even on a map read
    /// for a GIS.
    pub headings: Option<usize>,
}

/// The shape of what moves over a map, if that is more than a point.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Body {
    pub radius: Option<Length>,
    pub size: Option<usize>,
    pub inflate: Option<Length>,
    pub falloff: Option<f64>,
    pub weight: Option<f64>,
}

#[derive(Clone, PartialEq)]
pub enum MoveChoice {
    /// A name such as `hex` or `26`.
    Named(Neighbourhood),
    /// Offsets of two or three parts, each with its length.
    Listed(Vec<(Vec<i32>, Distance)>),
    /// A file with a move on each line.
    File(PathBuf),
}

#[derive(Clone, PartialEq)]
pub enum Spacing {
    /// The map's own cell size.
    OfFile,
    /// One size, or one for each axis.
    Sides(Vec<f64>),
}

impl FromStr for MoveChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.strip_prefix('@') {
            Some(path) => Self::File(path.into()),
            None => Self::Named(text.parse()?),
        })
    }
}

impl FromStr for Spacing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "file" {
            return Ok(Self::OfFile);
        }
        let side = |word: &str| {
            Ok(Number::amount(word.trim().strip_suffix('m').unwrap_or(word.trim()))?.to_f64())
        };
        let sides = text.split(',').map(side).collect::<Result<_>>();
        sides.map(Self::Sides).map_err(|error| error.help("write one size, or DY,DX, or `file`"))
    }
}

/// Reads the `A,B,C,S` of `--walk`.
pub fn walk(text: &str) -> Result<[f64; 4]> {
    let factors = text.split(',').map(|word| Number::typed(word.trim()).map(Number::to_f64));
    factors.collect::<Option<Vec<_>>>().and_then(|all| all.try_into().ok()).ok_or_else(|| {
        Error::new(format!("{} is not four numbers", quote(text)))
            .help("write A,B,C,S; the defaults are 0.72,6,1.9998,-0.2125")
    })
}

impl Body {
    /// Fills the options that are not set from `defaults`.
    pub(super) fn or(self, defaults: Self) -> Self {
        Self {
            radius: self.radius.or(defaults.radius),
            size: self.size.or(defaults.size),
            inflate: self.inflate.or(defaults.inflate),
            falloff: self.falloff.or(defaults.falloff),
            weight: self.weight.or(defaults.weight),
        }
    }
}

impl StepOptions {
    /// Whether the steps make sense only in a volume.
    pub fn needs_volume(&self) -> bool {
        use Neighbourhood::{Eighteen, Six, TwentySix};
        matches!(&self.spacing, Some(Spacing::Sides(sides)) if sides.len() == 3)
            || match &self.moves {
                Some(MoveChoice::Named(named)) => matches!(named, Six | Eighteen | TwentySix),
                Some(MoveChoice::Listed(steps)) => {
                    steps.iter().any(|(offset, _)| offset.len() == 3)
                }
                _ => false,
            }
    }

    /// Whether these are the steps that the lengths in a Moving AI scenario assume.
    pub fn matches_scenario(&self) -> bool {
        let octile = MoveChoice::Named(Moves::Octile.into());
        let others = Self { moves: None, corners: None, pay: None, ..self.clone() };
        self.moves.as_ref().is_none_or(|moves| *moves == octile)
            && self.corners.is_none_or(|corners| corners == Corners::No)
            && self.pay.is_none_or(|pay| pay == Pay::Enter)
            && others == Self::default()
    }

    /// The neighbourhood that the options select, or `None` for the default.
    pub fn neighbourhood(
        &self,
        map: &MapView,
        context: &impl Context,
    ) -> Result<Option<Neighbourhood>> {
        let named = match &self.moves {
            None => self.gis.then_some(Moves::Octile.into()),
            Some(MoveChoice::Named(named)) => Some(named.clone()),
            Some(MoveChoice::Listed(steps)) => {
                let steps = steps.iter().map(|(offset, length)| step(offset, *length, map.axes()));
                Some(Neighbourhood::Custom(steps.collect::<Result<_>>()?))
            }
            Some(MoveChoice::File(path)) => Some(Neighbourhood::Custom(
                context.read(path, |text, notes| read_moves(text, map.axes(), notes))?,
            )),
        };
        match (named, self.layout) {
            (Some(Neighbourhood::Hex(_)), layout) => {
                Ok(Some(Neighbourhood::Hex(layout.unwrap_or_default())))
            }
            (named, None) => Ok(named),
            _ => Err(needs(Setting::Layout, Setting::Moves.with("hex"))),
        }
    }

    /// The sides of a cell, if costs are measured in space.
    pub(super) fn sides(&self, map: &MapView, context: &impl Context) -> Result<Option<Vec<f64>>> {
        match &self.spacing {
            Some(Spacing::Sides(sides)) => return Ok(Some(sides.clone())),
            None if !self.gis => return Ok(None),
            _ => {}
        }
        let of_map = match &map.source.world {
            Some(world) => Some(world.cell_size.clone()?.middle().into()),
            None => map.known_sides()?,
        };
        if of_map.is_some() {
            return Ok(of_map);
        }
        let cause = "the map does not say how large its cells are";
        let help = message!["say ", Setting::Spacing.with("DY,DX")];
        if self.spacing.is_some() {
            return Err(Error::new(cause).help(help));
        }
        context.note(message![cause, ", so each is 1 by 1; or ", help]);
        Ok(Some(vec![1.0]))
    }

    /// Builds the lattice. The caller adds the cost of climbing.
    pub(super) fn lattice(
        &self,
        neighbourhood: Option<Neighbourhood>,
        sides: Option<&[f64]>,
    ) -> Result<Lattice> {
        let (corners, pay) = if self.gis { (Corners::Both, Pay::Mean) } else { Default::default() };
        let has_no_corners =
            matches!(neighbourhood, Some(Neighbourhood::Hex(_) | Neighbourhood::Knight));
        if has_no_corners && self.corners.is_some_and(|corners| corners != Corners::No) {
            let cause =
                message!["hexes and knights have no corner rule to set with ", Setting::Corners];
            return Err(Error::new(cause).help("leave it out"));
        }
        let is_oblong = sides.is_some_and(|sides| sides.iter().any(|side| *side != sides[0]));
        if is_oblong && matches!(neighbourhood, Some(Neighbourhood::Hex(_))) {
            return Err(Error::new("hexes take one spacing, and these cells are not square").help(
                message!["say ", Setting::Spacing.with("N"), ", the distance between neighbours"],
            ));
        }
        let lattice = neighbourhood.map_or_else(Lattice::default, Lattice::new);
        let lattice = lattice
            .cut_corners(self.corners.unwrap_or(corners))
            .pay(self.pay.unwrap_or(pay))
            .wrap(self.wrap);
        Ok(if let Some(sides) = sides { lattice.spacing(sides) } else { lattice })
    }
}

/// The error for an option that means nothing without another.
pub(super) fn needs(given: Setting, missing: impl Into<Message> + Clone) -> Error {
    let help = message!["add ", missing.clone(), ", or leave out ", given];
    Error::new(message![given, " needs ", missing]).help(help)
}

fn step(offset: &[i32], length: Distance, axes: usize) -> Result<Step> {
    match (offset, axes) {
        (&[down, right], 2) => Ok(Step::new((down, right), length)),
        (&[deep, down, right], 3) => Ok(Step::in_volume([deep, down, right], length)),
        _ => Err(Error::new(format!(
            "the move {offset:?} has {} parts, and the map has {axes} axes",
            offset.len()
        ))
        .help("give one change for each axis; a dict of offsets gives their lengths")),
    }
}

fn read_moves(text: &str, axes: usize, notes: &mut Vec<Note>) -> Result<Vec<Step>> {
    let form = if axes == 2 { "DROW DCOL [LENGTH]" } else { "DLAYER DROW DCOL [LENGTH]" };
    let help = format!("write `{form}` on each line");
    let first = filled_lines(text)
        .next()
        .ok_or_else(|| Error::new("the file lists no moves").help(&help))?;
    let header = first.text.to_lowercase();
    let position = |names: [&str; 2]| names.iter().filter_map(|name| header.find(name)).min();
    let order = [["layer", "dz"], ["row", "dy"], ["col", "dx"], ["len", "cost"]].map(position);
    if !order.into_iter().flatten().is_sorted() {
        let cause =
            "the header lists the columns in another order; a move gives its row before its column";
        return Err(first.error(cause).help(help));
    }
    let steps = read_list(text, 1, None, notes, |line, words, _| {
        let malformed =
            || Error::new(format!("{} is not a move", quote(line.text.trim()))).help(&help);
        let change = |word: &&str| {
            let number =
                Number::parse(word).filter(|_| Number::is_spelled_in_digits(word))?.to_f64();
            (number.fract() == 0.0 && number.abs() <= i32::MAX.into()).then_some(number as i32)
        };
        // A spreadsheet may write -1 as `(1)`.
        let mut bracketed = line.text.split('(').skip(1).filter_map(|rest| rest.split_once(')'));
        if bracketed.any(|(inside, _)| Number::typed(inside).is_some()) {
            return Err(malformed().help("write a negative number with a minus sign"));
        }
        let (offset, rest) = words.split_at_checked(axes).ok_or_else(malformed)?;
        let offset: Vec<i32> =
            offset.iter().map(change).collect::<Option<_>>().ok_or_else(malformed)?;
        let length = match rest {
            [] | [""] => Number::Whole(1),
            [length] => Number::amount(&length.replace(',', "."))?,
            _ => return Err(malformed()),
        };
        if offset.iter().all(|&change| change == 0) {
            return Err(Error::new("the move leads to no other cell").help("remove it"));
        }
        step(&offset, length.into(), axes)
    })?;
    Ok(steps.into_iter().map(|listed| listed.entry).collect())
}
