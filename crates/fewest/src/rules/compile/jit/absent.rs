//! The back end of a build that has no compiler.

use super::frames::{Context, Skeleton};

pub(super) enum Function {}

impl Function {
    pub(super) fn compile(_: &Skeleton) -> Option<Self> {
        None
    }

    /// # Safety
    /// There is no value to call it on.
    pub(super) unsafe fn call<F>(&self, _: &mut Context, _: &mut F) {
        match *self {}
    }
}
