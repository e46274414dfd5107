//! Queries on a Moving AI map that has water. No step crosses the shore, so the land and the water
//! are two maps, and a query is answered on the one where it starts.

use std::sync::Arc;

use fewest_io::map::MapView;
use fewest_io::{Error, Result};

use super::loaded::LoadedMap;
use super::location::Endpoint;
use super::prepared::PreparedMap;
use super::run::Answers;

impl LoadedMap {
    /// The map of the water, if `starts` lie on it.
    pub(super) fn water_under<T: Endpoint>(&self, starts: &[T]) -> Result<Option<&Self>> {
        let Some(water) = &self.water else { return Ok(None) };
        let on_water = starts.iter().filter(|&&start| is_across_shore(self.map(), start));
        match on_water.count() {
            0 => Ok(None),
            count if count == starts.len() => Ok(Some(water)),
            _ => Err(Error::new("the search starts both on land and on water")
                .help("no step crosses the shore, so make one query for each")),
        }
    }
}

impl PreparedMap {
    /// The goals that lie on this side of the shore. `None` means that there is no path, since all
    /// goals lie across it, or snapping has left no start or no goal.
    pub(super) fn goals_to_search<T: Endpoint>(
        &self,
        starts: &[T],
        goals: &[T],
    ) -> Result<Option<Vec<T>>> {
        let map = &self.map;
        if map.geometry.snaps && (starts.is_empty() || goals.is_empty()) {
            return Ok(None);
        }
        // The ends were checked on land, and a body must fit on the water too.
        for mut end in starts.iter().chain(goals).copied() {
            map.checked(*end.cell(), false)?;
        }
        let mut kept = goals.to_vec();
        kept.retain(|&goal| !is_across_shore(map, goal));
        Ok((goals.is_empty() || !kept.is_empty()).then_some(kept))
    }
}

fn is_across_shore(map: &MapView, mut end: impl Endpoint) -> bool {
    map.source.is_across_shore(*end.cell())
}

/// Answers each pair with the searcher of the side that holds both its ends. A pair that lies on
/// both sides, or on a wall, has no path.
pub(super) fn on_each_side<S, E: Endpoint, T>(
    sides: &[(Arc<PreparedMap>, S)],
    pairs: &[(E, E)],
    answer: impl Fn(&S, &[(E, E)]) -> Answers<T>,
) -> Answers<T> {
    let mut answers: Vec<Option<T>> = pairs.iter().map(|_| None).collect();
    for (prepared, searcher) in sides {
        let is_here = |mut end: E| prepared.map.grid.is_free(*end.cell());
        let here =
            pairs.iter().enumerate().filter(|&(_, &(from, to))| is_here(from) && is_here(to));
        let (indices, here): (Vec<usize>, Vec<(E, E)>) = here.unzip();
        for (index, found) in indices.into_iter().zip(answer(searcher, &here)?) {
            answers[index] = found;
        }
    }
    Ok(answers)
}
