//! The local variables that a compiled loop shares with the interpreter.

use crate::rules::language::{Data, DistanceTable, Expr, Kind, Loop, Root, Statement};

/// An array of up to this many numbers is kept in registers.
pub(crate) const MAX_SMALL: usize = 16;
/// Memory starts with a flag that is set once the loop has ended.
pub(crate) const HAS_ENDED: usize = 0;

/// A local variable from outside the loop.
pub(crate) struct Binding {
    pub(crate) local: usize,
    pub(crate) is_changed: bool,
    /// Its value when the loop was lowered.
    pub(crate) sample: Data,
    /// Where its numbers are in memory. A large array that does not change is a constant instead.
    pub(crate) offset: Option<usize>,
}

impl Binding {
    /// Whether the code also serves for this value.
    pub(crate) fn admits(&self, value: &Data) -> bool {
        if self.offset.is_some() { self.sample.has_shape_of(value) } else { self.sample.is(value) }
    }
}

/// What the lowering of a loop knows beyond the program.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) bindings: &'a [Binding],
    pub(crate) distance_table: &'a dyn Fn(&Expr) -> Option<DistanceTable>,
}

impl Loop<'_> {
    /// Whether `test` holds of any of its statements.
    fn any(self, test: &mut dyn FnMut(&Statement) -> bool) -> bool {
        match self {
            Self::For(body) | Self::While(_, body) => body.iter().any(|it| it.any(test)),
            Self::Each(..) => false,
        }
    }

    pub(crate) fn has_inner_loop(self) -> bool {
        self.any(&mut |it| matches!(it, Statement::For(..) | Statement::While(..)))
    }

    pub(crate) fn may_end_early(self) -> bool {
        matches!(self, Self::While(..))
            || self.any(&mut |it| matches!(it, Statement::Break | Statement::Return(_)))
    }

    /// The `locals` that it uses, and the length of their memory. That holds those that change or
    /// have up to `max_copied` numbers. `None` if it rearranges a large one.
    pub(crate) fn bindings(
        self,
        locals: &[Data],
        max_copied: usize,
    ) -> Option<(Vec<Binding>, usize)> {
        let mut is_read = vec![false; locals.len()];
        let mut is_changed = is_read.clone();
        let outer = |root| match root {
            Root::Local(local) if local < locals.len() => Some(local),
            _ => None,
        };
        let mut note_reads = |expression: &Expr| {
            expression.any(&mut |kind| {
                if let &Kind::Variable(root) = kind {
                    outer(root).into_iter().for_each(|local| is_read[local] = true);
                }
                false
            });
        };
        match self {
            Self::For(_) => {}
            Self::While(condition, _) => note_reads(condition),
            Self::Each(each, _) => each.filter.iter().chain([&each.item]).for_each(&mut note_reads),
        }
        let rearranges_large = self.any(&mut |statement| {
            statement.expressions().into_iter().for_each(&mut note_reads);
            let mut changed = statement.changed().into_iter().filter_map(|place| outer(place.root));
            changed.any(|local| {
                is_changed[local] = true;
                locals[local].size() > MAX_SMALL && !matches!(statement, Statement::Assign(..))
            })
        });
        let (mut bindings, mut len) = (Vec::new(), HAS_ENDED + 1);
        for local in (0..locals.len()).filter(|&local| is_read[local] || is_changed[local]) {
            let (sample, is_changed) = (locals[local].clone(), is_changed[local]);
            let offset = (is_changed || sample.size() <= max_copied).then_some(len);
            len += offset.map_or(0, |_| sample.size());
            bindings.push(Binding { local, is_changed, sample, offset });
        }
        (!rearranges_large).then_some((bindings, len))
    }
}
