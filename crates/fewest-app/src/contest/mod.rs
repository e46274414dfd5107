//! Requests on contest problems: `judge`, `check`, `generate`, `test`, `stress` and `package`.

pub mod built_in;
mod cache;
mod check;
mod failure;
mod generate;
mod judge;
mod package;
mod program;
mod statement;
mod stress;
mod test;
mod tester;

pub use cache::SuiteRequest;
pub use check::{CheckRequest, CheckVerdict};
pub use failure::Failure;
pub use generate::{Generated, Wanted, generate};
pub use judge::{case_json, explain, judge, require_strict_layout};
pub use package::{Layout, Package, PackageFile};
pub use program::{Exit, Program, Run, megabytes, seconds};
pub use statement::Statement;
pub use stress::{StressReport, StressRequest};
pub use test::{TestReport, answer_with, mutants_json, test};
pub use tester::{Entry, require_answers};
