//! Requests on maps: fields, routes, matrices and drives.

mod drive;
mod endpoints;
mod field;
mod field_array;
mod layer;
mod loaded;
mod location;
mod matrix;
mod prepared;
mod robot;
mod route;
mod run;
mod steps;
mod water;

pub use drive::{DriveRequest, cost_to_go_json, drive_geometry, drive_json, drive_plan};
pub use field::FieldRequest;
pub use field_array::{FieldArray, FieldInfo};
pub use layer::{Background, Layer};
pub use loaded::{BestPath, LoadedMap};
pub use location::{Location, Locations, Queries};
pub use matrix::{Matrix, MatrixFiles, MatrixRequest};
pub use prepared::PreparedMap;
pub use robot::{Footprint, RobotOptions, stride};
pub use route::{RouteBatch, RouteOptions, RouteRequest};
pub use run::{BatchSink, on_map};
pub use steps::{Body, MoveChoice, Spacing, StepOptions, walk};
