//! What a large batch prepares, if a sample of its queries shows that it will pay.

use super::hierarchy::Hierarchy;
use super::landmarks::{Landmarks, Surveyor};
use super::{Router, strategy};
use crate::base::memory::get_or_try_init;
use crate::grid::map::Cell;
use crate::{Error, StopReason};

/// What a query may use.
#[derive(Clone, Copy, Default)]
pub(super) struct Aids<'a> {
    pub(super) hierarchy: Option<&'a Hierarchy>,
    /// For the hierarchy's core if there is one, and else for every cell.
    pub(super) landmarks: Option<&'a Landmarks>,
}

impl Router {
    /// Those that earlier batches made.
    pub(super) fn known_aids(&self) -> Aids<'_> {
        // Landmarks are made after the hierarchy, so in this order no thread sees them without it.
        let landmarks = self.prepared.landmarks.get().and_then(Option::as_ref);
        Aids { hierarchy: self.prepared.hierarchy.get().and_then(Option::as_ref), landmarks }
    }

    /// Judges by the work of a few of the queries, which does not depend on the machine.
    pub(super) fn aids_for<'a>(
        &'a self,
        pairs: &[(Cell, Cell)],
        mut aids: Aids<'a>,
    ) -> Result<Aids<'a>, Error> {
        let cells = self.grid.len();
        let stride = strategy::sample_stride(pairs.len(), cells, self.grid.prices.are_uniform());
        let Some(stride) = stride.filter(|_| aids.landmarks.is_none()) else { return Ok(aids) };
        let work = |aids| {
            let mut sample = pairs.iter().skip(stride / 2).step_by(stride);
            sample.try_fold(0, |work: usize, &pair| {
                let more = self.search(pair, aids, false)?.work.saturating_mul(stride);
                Ok::<_, Error>(work.saturating_add(more))
            })
        };
        let mut left = work(aids)?;
        if aids.hierarchy.is_none() && strategy::hierarchy_pays(left, cells) {
            aids.hierarchy = self.hierarchy()?;
            left = aids.hierarchy.map_or(Ok(left), |_| work(aids))?;
        }
        if strategy::landmarks_pay(left, cells) {
            aids = Aids { landmarks: self.landmarks()?, hierarchy: self.hierarchy()? };
        }
        Ok(aids)
    }

    /// `None` if the map or the moves do not suit one, or memory is short.
    pub(super) fn hierarchy(&self) -> Result<Option<&Hierarchy>, Error> {
        if !Hierarchy::suits(self.steps) {
            return Ok(None);
        }
        let surveyor = self.surveyor()?;
        let made = get_or_try_init(&self.prepared.hierarchy, || {
            let is_short = || surveyor.first_keys().is_some();
            let made = Hierarchy::new(&self.grid, self.steps, is_short, self.watch.as_ref());
            self.unless_interrupted(made.ok().flatten())
        })?;
        Ok(made.as_ref())
    }

    pub(super) fn landmarks(&self) -> Result<Option<&Landmarks>, Error> {
        let surveyor = self.surveyor()?;
        let hierarchy = self.hierarchy()?;
        if hierarchy.is_some_and(|hierarchy| !hierarchy.suits_landmarks()) {
            return Ok(None);
        }
        let placed = get_or_try_init(&self.prepared.landmarks, || {
            let sites: Option<Vec<u32>> = hierarchy.map(|it| it.sites().collect());
            self.unless_interrupted(surveyor.place(sites.as_deref()))
        })?;
        Ok(placed.as_ref())
    }

    fn surveyor(&self) -> Result<Surveyor<'_>, Error> {
        let (components, watch) = (self.components()?, self.watch.as_ref());
        Ok(Surveyor { grid: &self.grid, steps: self.steps, components, watch })
    }

    /// An interruption must not be remembered as a map that can have no such aid.
    fn unless_interrupted<T>(&self, made: Option<T>) -> Result<Option<T>, StopReason> {
        self.watch.as_ref().map_or(Ok(()), |watch| watch.advance(0))?;
        Ok(made)
    }
}
