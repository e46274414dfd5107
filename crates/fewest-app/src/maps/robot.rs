//! The options of a robot, and the vehicle that they define.

use std::str::FromStr;

use fewest::grid::{Distance, Robot, Stance, Vehicle};

use fewest_io::map::MapView;
use fewest_io::place::Length;
use fewest_io::text::{Number, whole};
use fewest_io::{Error, Result, Setting, message, quote};

use super::steps::StepOptions;

/// A robot and its commands. An option that is not set has the default of [`Robot`] or [`Vehicle`].
#[derive(Clone, Default, PartialEq)]
pub struct RobotOptions {
    pub stride: Option<Length>,
    pub go_cost: Option<Distance>,
    /// The cost that each cell adds to a `go`. With prices, the default is 1.
    pub cell_cost: Option<Distance>,
    pub turn_cost: Option<Distance>,
    pub costs: bool,
    pub headings: Option<usize>,
    /// The cost of `back` as a multiple of the cost of `go`. Without it there is no `back`.
    pub reverse_cost: Option<Distance>,
    /// The shape that the robot covers.
    pub footprint: Option<Footprint>,
    /// Only `body`, `snap` and `background` apply to a robot.
    pub steps: StepOptions,
}

/// The corners of a robot's outline, ahead and to the left. Each coordinate is a factor times a length.
#[derive(Clone, PartialEq)]
pub struct Footprint(Vec<[(f64, Length); 2]>);

/// Reads `1.0mx0.5m`, `5x3` in cells, or corners as Nav2 lists them: `[[0.5m, 0.25m], …]`.
impl FromStr for Footprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let help = "write the length and the width, each with its unit: 1.0mx0.5m, or 5x3 in cells; \
            or the corners, as in [[0.5m,0m],[-0.2m,0.3m],[-0.2m,-0.3m]]";
        let malformed = || Error::new(format!("{} is not a footprint", quote(text))).help(help);
        let footprint = if let Some((length, width)) = text.split_once(['x', 'X', '×']) {
            Self::rectangle(length.trim().parse()?, width.trim().parse()?)
        } else {
            let coordinate = |word: &str| match word.trim().strip_prefix('-') {
                Some(size) => Ok::<_, Error>((-1.0, size.parse()?)),
                None => Ok((1.0, word.trim().parse()?)),
            };
            let corner = |text: &str| {
                let (ahead, left) = text
                    .trim_matches(['[', ']', ',', ' ', '\n'])
                    .split_once(',')
                    .ok_or_else(malformed)?;
                Ok([coordinate(ahead)?, coordinate(left)?])
            };
            let corners = text.trim().strip_prefix('[').ok_or_else(malformed)?.split('[').skip(1);
            Self(corners.map(corner).collect::<Result<_>>()?)
        };
        let lengths = || footprint.0.as_flattened().iter().map(|it| it.1);
        let is_metres = |length: Length| matches!(length, Length::Metres(_));
        let is_zero = |length| length == Length::Cells(Number::Whole(0));
        let is_mixed =
            lengths().any(is_metres) && !lengths().all(|it| is_metres(it) || is_zero(it));
        if is_mixed || footprint.0.is_empty() { Err(malformed()) } else { Ok(footprint) }
    }
}

impl Footprint {
    pub fn rectangle(length: Length, width: Length) -> Self {
        let shares = [(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)];
        Self(shares.map(|(ahead, left)| [(ahead, length), (left, width)]).into())
    }

    pub fn in_cells(&self, map: &MapView) -> Result<Vec<(f64, f64)>> {
        let cells = |(factor, length): (f64, Length)| {
            let cells =
                map.in_cells(length).map_err(|error| error.in_option(Setting::Footprint))?;
            Ok::<_, Error>(factor * cells.to_f64())
        };
        self.0.iter().map(|&[ahead, left]| Ok((cells(ahead)?, cells(left)?))).collect()
    }
}

/// Reads a stride: a whole number of cells, metres, or `any`.
pub fn stride(text: &str) -> Result<Length> {
    if text.eq_ignore_ascii_case("any") {
        return Ok(Length::Cells(Number::Whole(u64::MAX)));
    }
    let length = text.parse()?;
    if !matches!(length, Length::Metres(_)) {
        whole(text.trim_end_matches("cells"), "the stride", 1..=usize::MAX)?;
    }
    Ok(length)
}

impl RobotOptions {
    pub fn headings(&self) -> usize {
        self.headings.unwrap_or(4)
    }

    pub(super) fn check_headings<'a>(
        &self,
        endpoints: impl IntoIterator<Item = &'a Stance>,
    ) -> Result<()> {
        let mut offsets = endpoints.into_iter().filter_map(|end| Some(end.heading?.offset()));
        if self.headings() == 4 && offsets.any(|(down, right)| down * right != 0) {
            return Err(Error::new("a diagonal heading needs eight headings")
                .help(message!["say ", Setting::Headings.with(8)]));
        }
        Ok(())
    }

    /// The options with which the robot's map is prepared.
    pub fn map_steps(&self) -> StepOptions {
        StepOptions {
            body: self.steps.body,
            snap: self.steps.snap,
            background: self.steps.background,
            ignores_prices: !self.costs,
            headings: Some(self.headings()),
            ..StepOptions::default()
        }
    }

    pub(super) fn vehicle(&self, map: &MapView, mut robot: Robot) -> Result<Vehicle> {
        let pays_prices = self.costs || self.steps.body.inflate.is_some();
        if let Some(stride) = self.stride {
            let cells =
                map.in_cells(stride).map_err(|error| error.in_option(Setting::Stride))?.to_f64();
            if cells < 1.0 {
                return Err(Error::new("it is shorter than a cell")
                    .help("make it longer")
                    .in_option(Setting::Stride));
            }
            robot = robot.stride(cells as usize);
        }
        if let Some(cost) = self.go_cost {
            robot = robot.go_cost(cost);
        }
        if let Some(cost) = self.cell_cost.or(pays_prices.then_some(1.into())) {
            robot = robot.cell_cost(cost);
        }
        if let Some(cost) = self.turn_cost {
            robot = robot.turn_cost(cost);
        }
        let mut vehicle = robot.vehicle().headings(self.headings());
        if let Some(factor) = self.reverse_cost {
            vehicle = vehicle.reverse_cost(factor);
        }
        if pays_prices {
            vehicle = vehicle.pay_prices();
        }
        if let Some(footprint) = &self.footprint {
            vehicle = vehicle.outline(&footprint.in_cells(map)?);
        }
        Ok(vehicle)
    }
}
