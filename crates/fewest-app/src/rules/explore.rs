//! Requests that visit every reachable state: `explore` and `table`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use fewest::rules::{Exploration, Explore, State, Table};
use fewest_io::{Result, Setting};

use super::limits::RequestLimits;
use super::load::{LoadedRules, UserValue};
use super::notes::note_no_start;
use crate::context::{Context, Report, on_threads};

/// A count of the states at each distance from the start.
#[derive(Default)]
pub struct ExploreRequest {
    pub from: Option<UserValue>,
    pub work_dir: Option<PathBuf>,
    pub verify: bool,
    pub to_goal: bool,
    pub limits: RequestLimits,
}

/// A table of the distance from each reachable state to the goal.
pub struct TableRequest {
    pub from: Option<UserValue>,
    pub to: Option<UserValue>,
    pub limits: RequestLimits,
}

impl LoadedRules {
    /// Sets up an exploration, which a front end may share among several processes.
    pub fn explorer(&self, request: &ExploreRequest, context: &impl Context) -> Result<Explore> {
        let mut explore = self.rules.explore().from(self.start(&request.from)?);
        if let Some(folder) = &request.work_dir {
            explore = explore.work_dir(folder);
        }
        if request.to_goal {
            explore = explore.to_goal();
        }
        if request.verify {
            explore = explore.verify();
        }
        Ok(explore.limits(request.limits.for_search(context)))
    }

    pub fn explore(&self, request: &ExploreRequest, context: &impl Context) -> Result<Exploration> {
        let explore = self.explorer(request, context)?;
        let found = on_threads(context, || explore.run())??;
        context.declined(&found.declined);
        if found.stopped.is_none() && found.states() + found.unsolvable.unwrap_or(0) == 0 {
            note_no_start(context);
        }
        Ok(found)
    }

    /// Explores, and gives `visit` each state with its distance.
    pub fn list(
        &self,
        request: &ExploreRequest,
        context: &impl Context,
        visit: impl FnMut(u64, State) -> ControlFlow<()> + Send,
    ) -> Result<Exploration> {
        let explore = self.explorer(request, context)?;
        Ok(on_threads(context, || explore.list(visit))??)
    }

    /// Builds a table for [`SolveRequest::table`](super::SolveRequest::table).
    pub fn table(&self, request: &TableRequest, context: &impl Context) -> Result<Report<Table>> {
        let mut tabulate = self.rules.table().from(self.start(&request.from)?);
        if let Some(to) = self.state(&request.to, Setting::To)? {
            tabulate = tabulate.to(to);
        }
        self.require_goal(request.to.is_some())?;
        let tabulate = tabulate.limits(request.limits.for_search(context));
        Ok(Report::new(on_threads(context, || tabulate.run())??, "table"))
    }
}
