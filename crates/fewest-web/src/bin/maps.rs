//! The painted map: reading a file into it, and drawing its field, its route or a robot's drive.

use std::cell::RefCell;

use fewest::grid::{Cell, Distance};
use fewest_app::Context;
use fewest_app::maps::{
    Body, DriveRequest, FieldRequest, LoadedMap, Location, Locations, RobotOptions, RouteOptions,
    RouteRequest, StepOptions, drive_plan,
};
use fewest_io::map::{Array, Map, Options};
use fewest_io::picture::Track;
use fewest_io::text::Number;
use fewest_io::way::Way;
use fewest_io::{Error, Input, Result};
use fewest_web::Page;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// A larger map would be slow to paint, and too large for the browser to keep.
const MAX_CELLS: usize = 1 << 21;

thread_local!(static PIXELS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

/// The colours of the map that was last drawn, with four bytes for each cell.
#[wasm_bindgen(js_name = takePixels)]
pub fn take_pixels() -> Vec<u8> {
    PIXELS.take()
}

/// Answers a request to read the file that has these `bytes`.
#[wasm_bindgen(js_name = readMap)]
pub fn read_map(request: &str, bytes: Vec<u8>) -> String {
    Page::answer(request, |page| read(page, bytes))
}

/// Answers a request to draw the map that has these `prices`.
#[wasm_bindgen(js_name = drawMap)]
pub fn draw_map(request: &str, prices: &[f64]) -> String {
    Page::answer(request, |page| draw(page, prices))
}

fn main() {}

fn read(page: &Page, bytes: Vec<u8>) -> Result<Value> {
    let (name, options) =
        (page.text("name"), Options { costs: page.request["costs"] == true, ..Options::default() });
    let map = Map::read(Input::from_bytes(name, bytes), &options)?;
    page.note_all("", map.notes.clone());
    let (grid, refuse) = (&map.grid, |cause: &str| Error::new(cause).in_file(name));
    if map.axes() == 3 || grid.rows() * grid.cols() > MAX_CELLS {
        let cause = format!("this page takes flat maps of up to {MAX_CELLS} cells");
        return Err(refuse(&cause).help("use the command `fewest`"));
    }
    let cells = || (0..grid.rows()).flat_map(|row| (0..grid.cols()).map(move |col| (row, col)));
    let mut free = cells().filter(|&cell| grid.is_free(cell));
    let first = free.next().ok_or_else(|| refuse("the map has no free cell"))?;
    let from = map.starts.first().copied().unwrap_or(first);
    let to = map.goals.first().copied().or(free.next_back()).unwrap_or(first);
    let prices: Vec<f64> =
        cells().map(|cell| grid.price(cell).map_or(0.0, Distance::to_f64)).collect();
    Ok(json!({"cols": grid.cols(), "prices": prices, "from": from, "to": to}))
}

fn end<T: From<Cell>>(cell: Cell) -> Locations<T> {
    Some(vec![Location::Exact(cell.into())])
}

fn draw(page: &Page, prices: &[f64]) -> Result<Value> {
    let cols = page.request["cols"].as_u64().unwrap_or(1).max(1) as usize;
    let (size, options) =
        ((prices.len() / cols, cols), Options { costs: true, ..Options::default() });
    // Whole prices give exact costs, and a faster search.
    let whole: Vec<u32> = prices.iter().map(|&price| price as u32).collect();
    let map = if prices.iter().zip(&whole).all(|(&price, &whole)| price == f64::from(whole)) {
        let array = Array { size, layers: None, values: &whole, mask: None, are_floats: false };
        array.read(&options, None, |price| Number::Whole(price.into()))?
    } else {
        let array = Array { size, layers: None, values: prices, mask: None, are_floats: true };
        array.read(&options, Some(f64::INFINITY), Number::from)?
    };
    let loaded = LoadedMap::new(map, Body::default())?;
    let [from, to] = ["from", "to"]
        .map(|key| serde_json::from_value::<Cell>(page.request[key].clone()).unwrap_or_default());
    let steps = StepOptions { moves: Some(page.text("moves").parse()?), ..StepOptions::default() };
    let ground = Way::route(loaded.map(), None, &[]);

    if page.text("mode") == "drive" {
        let robot =
            RobotOptions { costs: whole.iter().any(|&price| price > 1), ..RobotOptions::default() };
        let trip =
            loaded.drive(&DriveRequest { from: end(from), to: end(to), robot }, page)?.value.best;
        PIXELS.set(Track::new(&ground).cell_colours());
        let path: Vec<Cell> = trip.iter().flat_map(|trip| &trip.poses).map(|pose| pose.0).collect();
        let text = trip.map(|trip| {
            format!(
                "cost {}, facing {}: {}",
                trip.cost,
                trip.poses[0].1,
                drive_plan(&trip).join(", ")
            )
        });
        return Ok(json!({"text": text.as_deref().unwrap_or("no way"), "path": path}));
    }
    if page.text("mode") == "field" {
        let request =
            FieldRequest { from: end(from), steps: steps.clone(), ..FieldRequest::default() };
        let (field, info) = loaded.field(&request, page)?.value;
        PIXELS.set(info.distances(&field).heat().cell_colours());
    } else {
        PIXELS.set(Track::new(&ground).cell_colours());
    }
    let options = RouteOptions { smooth: page.request["smooth"] == true, closest: false };
    let route = loaded
        .route(&RouteRequest { from: end(from), to: end(to), steps, options }, page)?
        .value
        .best;
    let (text, path) = route.map_or(("no way".into(), Vec::new()), |route| {
        (format!("cost {}", route.cost), route.path)
    });
    Ok(json!({"text": text, "path": path}))
}
