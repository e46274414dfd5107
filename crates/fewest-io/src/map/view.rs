//! A map as one query sees it.

use std::sync::Arc;

use fewest::grid::{Grid, HexLayout, Wrap};

use super::{Map, World};

/// How the steps of a query lie on a map. Parsing, measuring and drawing depend on it.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    /// The layout of hexagonal cells, or `None` for square ones.
    pub hexes: Option<HexLayout>,
    pub wrap: Wrap,
    /// A cell's size along each axis, if costs are measured by that.
    pub spacing: Option<Vec<f64>>,
    /// The height of each cell in metres, if slopes add to the costs.
    pub heights: Option<Arc<Vec<f64>>>,
    /// The number of headings, if the query is a robot's.
    pub headings: Option<usize>,
    /// Whether the neighbourhood is any but the 4 or 8 neighbours of a square.
    pub has_jumps: bool,
    pub has_unit_diagonals: bool,
    /// Whether prices were raised near the walls.
    pub is_inflated: bool,
    /// Whether a radius or a body's size thickened the walls.
    pub has_thick_walls: bool,
    /// The size of a body that is more than a cell.
    pub body: Option<usize>,
    /// Whether an end may be on a wall, since it will be moved or left out.
    pub snaps: bool,
}

/// A [`Map`] with the walls, prices and geometry that a query's options give it. Cells are parsed,
/// measured and drawn on a view.
#[derive(Clone, Debug)]
pub struct MapView {
    pub source: Arc<Map>,
    /// The cells that the query searches.
    pub grid: Grid,
    /// The cells before a radius or a body's size thickened the walls, if one did.
    pub before_body: Option<Grid>,
    /// Whether the query pays the prices that the map was read with.
    pub has_prices: bool,
    pub geometry: Geometry,
}

impl MapView {
    /// The view of a query that has no options.
    pub fn new(source: impl Into<Arc<Map>>) -> Self {
        let source = source.into();
        let (grid, has_prices) = (source.grid.clone(), source.has_prices);
        Self { source, grid, before_body: None, has_prices, geometry: Geometry::default() }
    }

    pub fn without_body(&self) -> &Grid {
        self.before_body.as_ref().unwrap_or(&self.grid)
    }

    /// This view, on which a cell that is read may be a wall.
    pub fn allowing_walls(&self) -> Self {
        Self { geometry: Geometry { snaps: true, ..self.geometry.clone() }, ..self.clone() }
    }

    pub(crate) fn world(&self) -> Option<&World> {
        self.source.world.as_ref()
    }

    pub fn axes(&self) -> usize {
        self.source.axes()
    }

    /// The unit of a cost, for a legend.
    pub(crate) fn unit(&self) -> &'static str {
        let Geometry { spacing, heights, is_inflated, .. } = &self.geometry;
        let is_in_metres = self.source.world.is_some() || self.source.voxel_sides.is_some();
        match (self.has_prices || *is_inflated, spacing) {
            _ if heights.is_some() => "seconds",
            (false, None) if self.geometry.has_jumps => "moves",
            (false, None) => "cells",
            (true, None) => "price × cells",
            (false, Some(_)) if is_in_metres => "metres",
            (true, Some(_)) if is_in_metres => "price × metres",
            (false, Some(_)) => "units of spacing",
            (true, Some(_)) => "price × spacing",
        }
    }
}
