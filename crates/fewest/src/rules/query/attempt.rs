//! Trying strategies in turn, and recording why each one declines.

use super::strategy::Strategy;
use crate::base::Error;

pub(super) enum Failure {
    /// The strategy leaves the query to the next one, for this reason.
    Declined(&'static str),
    Error(Error),
}

pub(super) type Attempt<T> = Result<T, Failure>;

pub(super) const NO_MEMORY: Failure = Failure::Declined("it does not fit in memory");
/// A search that looks past the best plans may meet an error that does not count. The next one,
/// which keeps to them, decides.
pub(super) const MAY_FAIL: Failure = Failure::Declined("a move may fail");

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// Returns the first of `strategies` that does not decline, with its result. The others are added
/// to `declined`, each with its reason.
pub(super) fn first_of<T>(
    strategies: &[Strategy],
    declined: &mut Vec<String>,
    mut attempt: impl FnMut(Strategy) -> Attempt<T>,
) -> (Strategy, Result<T, Error>) {
    for &strategy in strategies {
        match attempt(strategy) {
            Ok(result) => return (strategy, Ok(result)),
            Err(Failure::Error(error)) => return (strategy, Err(error)),
            Err(Failure::Declined(why)) => {
                let line = format!("{strategy}: {why}");
                // The schedule of an informed search may run the blind strategies several times.
                if !declined.contains(&line) {
                    declined.push(line);
                }
            }
        }
    }
    unreachable!("the last strategy never declines")
}
