//! Converts a system's x and y to positions on the Earth, with `proj4rs`.

use proj4rs::Proj;
use proj4rs::adaptors::transform_vertex_2d;

use super::definition::{DATUM, LOCAL};
use super::registry;
use crate::map::crs::{Node, unmeasurable};
use crate::map::{Crs, Unit};
use crate::{Result, quote};

/// The scale is measured over this many metres to each side of a point, which is short enough to
/// be local and long enough not to be rounded away.
const PROBE_METRES: f64 = 10.0;

/// An x and a y, or a longitude and a latitude.
pub(super) type Point = (f64, f64);

pub(super) struct Projection {
    own: Proj,
    target: Proj,
    unit: Unit,
    /// The semi-major and the semi-minor axis of the ellipsoid.
    radii: (f64, f64),
}

impl Crs {
    /// The projection to longitude and latitude on the system's own datum. A plane that is not tied
    /// to the Earth has none.
    pub(super) fn projection(&self) -> Result<Option<Projection>> {
        let unit = self.unit.clone()?;
        let Some(system) = self.horizontal.as_ref().filter(|it| !it.is(LOCAL)) else {
            return Ok(None);
        };
        let projection = proj_string(system).and_then(|text| Projection::new(&text, "", unit));
        // The few registered systems that the library lacks each cover one small region.
        if projection.is_some() || self.epsg.and_then(registry::definition).is_some() {
            return Ok(projection);
        }
        let method = system.find(&["PROJECTION", "METHOD"]).unwrap_or(system).text(0);
        Err(unmeasurable(format!("the scale of the projection {} is not known", quote(method))))
    }

    /// The projection to longitude and latitude on WGS 84, if the datums' shift is known.
    pub(super) fn to_wgs84(&self) -> Option<Projection> {
        let system = self.horizontal.as_ref()?;
        let mut text = proj_string(system)?;
        // On the ellipsoid of WGS 84 the library assumes no shift, which is nearly always right.
        let is_modern = text.contains("+towgs84=");
        let own = system.find(&["TOWGS84"]).map(|shift| shift.values.join(","));
        if let Some(shift) = own.or_else(|| registered_shift(system, is_modern)) {
            text = format!("+towgs84={shift} {text}");
        }
        // Data on a sphere has the latitudes of WGS 84 already.
        let is_known = text.contains("+towgs84=") || text.contains("+R=");
        Projection::new(&text, "+datum=WGS84", self.unit.clone().ok()?).filter(|_| is_known)
    }
}

/// Converts points to a map's system.
pub(crate) struct Conversion {
    from: Option<Projection>,
    to: Projection,
}

impl Conversion {
    /// Without `from`, the points are longitudes and latitudes on WGS 84.
    pub(crate) fn new(from: Option<&Crs>, to: &Crs) -> Option<Box<Self>> {
        let from = from.map(|crs| crs.to_wgs84().ok_or(())).transpose().ok()?;
        Some(Box::new(Self { from, to: to.to_wgs84()? }))
    }

    pub(crate) fn apply(&self, point: Point) -> Option<Point> {
        self.to.position(self.from.as_ref().map_or(Some(point), |from| from.degrees(point))?)
    }
}

fn proj_string(system: &Node) -> Option<String> {
    let text = proj4wkt::wkt_to_projstring(&system.to_string()).ok()?;
    // WKT 1 has no Web Mercator, and tells it from Mercator only by a name or an extension.
    let is_web = system.text(0).to_lowercase().contains("pseudo")
        || system.child(&["EXTENSION"]).is_some_and(|it| it.text(1).contains("@null"));
    Some(if is_web { text.replace("+proj=merc ", "+proj=webmerc ") } else { text })
}

/// The registry's shift for a system's datum, which ESRI's definitions only name. ESRI also leaves
/// the year out of some modern names.
fn registered_shift(system: &Node, is_modern: bool) -> Option<String> {
    let names = |system: &Node| {
        let base = system.find(&["GEOGCS", "GEOGCRS", "BASEGEOGCRS", "BASEGEODCRS"]);
        [base, system.find(DATUM)]
            .map(|node| node.map_or(String::new(), |it| bare_name(it.text(0))))
    };
    let major_axis = |system: &Node| system.find(&["SPHEROID", "ELLIPSOID"])?.number(1);
    let own = names(system);
    let is_same = |known: &Node| {
        let matches = |(own, known): (&String, String)| {
            *own == known || (is_modern && own == known.trim_end_matches(char::is_numeric))
        };
        (!is_modern || major_axis(known) == major_axis(system))
            && own.iter().zip(names(known)).any(matches)
    };
    let mut same = registry::geographic_systems().filter(is_same);
    same.find_map(|known| Some(known.find(&["TOWGS84"])?.values.join(",")))
}

/// A name without ESRI's prefix, its punctuation, or the century of its year.
fn bare_name(name: &str) -> String {
    let name = name.trim_start_matches("GCS_").trim_start_matches("D_").to_lowercase();
    let name = name.replace("_19", "").replace(" 19", "");
    name.chars().filter(|&c| c.is_alphanumeric() || c == '+').collect()
}

impl Projection {
    fn new(text: &str, target_datum: &str, unit: Unit) -> Option<Self> {
        let own =
            Proj::from_proj_string(text).ok().filter(|it| it.is_latlong() || it.has_inverse())?;
        let target = format!("+proj=longlat +ellps=WGS84 {target_datum}");
        let target = Proj::from_proj_string(target.trim_end()).ok()?;
        // Web Mercator projects the latitudes of the ellipsoid as if they were a sphere's.
        let ground = if own.projname() == "webmerc" { &target } else { &own };
        Some(Self { radii: ground.ellipse_parameters(), own, target, unit })
    }

    /// Whether it is in degrees or in Mercator, where the size of a cell depends on its row alone.
    pub(super) fn varies_by_row(&self) -> bool {
        self.own.is_latlong() || matches!(self.own.projname(), "merc" | "webmerc")
    }

    pub(super) fn degrees(&self, (x, y): Point) -> Option<Point> {
        let point = match self.unit {
            Unit::Angle(radians) => (x * radians, y * radians),
            Unit::Length(_) => (x, y),
        };
        let (lon, lat) = transform_vertex_2d(&self.own, &self.target, point).ok()?;
        (lon + lat).is_finite().then(|| (lon.to_degrees(), lat.to_degrees()))
    }

    /// The inverse of [`degrees`](Self::degrees).
    fn position(&self, (lon, lat): Point) -> Option<Point> {
        let (x, y) =
            transform_vertex_2d(&self.target, &self.own, (lon.to_radians(), lat.to_radians()))
                .ok()?;
        let position = match self.unit {
            Unit::Angle(radians) => (x / radians, y / radians),
            Unit::Length(_) => (x, y),
        };
        ((x + y).is_finite() && lon.abs() <= 360.0 && lat.abs() <= 90.0).then_some(position)
    }

    /// The metres on the ground that one unit spans at a position, along a unit vector.
    pub(super) fn scale(&self, (x, y): Point, (along_x, along_y): Point) -> Option<f64> {
        let reach = match self.unit {
            Unit::Angle(radians) => PROBE_METRES / self.radii.0 / radians,
            Unit::Length(metres) => PROBE_METRES / metres,
        };
        let end = |units: f64| self.in_space((x + units * along_x, y + units * along_y));
        let (back, ahead) = (end(-reach)?, end(reach)?);
        let chord = (0..3).map(|axis| (ahead[axis] - back[axis]).powi(2)).sum::<f64>().sqrt();
        Some(chord / (2.0 * reach))
    }

    /// A position in metres from the centre of the Earth.
    fn in_space(&self, position: Point) -> Option<[f64; 3]> {
        let (lon, lat) = self.degrees(position)?;
        let ((sin_lon, cos_lon), (sin, cos)) =
            (lon.to_radians().sin_cos(), lat.to_radians().sin_cos());
        let (major, minor) = self.radii;
        let norm = (major * cos).hypot(minor * sin);
        let from_axis = major * major * cos / norm;
        Some([from_axis * cos_lon, from_axis * sin_lon, minor * minor * sin / norm])
    }
}
