//! The ways through a field: each cell's nearest source, its step towards that, and whole paths.

use std::sync::OnceLock;

use super::graph_tree::{GraphDescent, GraphTree};
use super::tree::Tree;
use super::{Field, FieldBuilder, Keyed, Links, flow, with_keys};
use crate::Error;
use crate::base::memory::{filled, get_or_try_init, reserved};
use crate::grid::cost::{Key, PathReconstruction};
use crate::grid::map::{Cell, Direction, Distance, Graph, Offset};

/// What is worked out when it is first needed.
#[derive(Clone, Default)]
pub(super) struct Ways {
    tree: OnceLock<Tree>,
    graph_tree: OnceLock<GraphTree>,
    /// For squares: each cell's source, and its place in [`Direction::ALL`].
    nearest: OnceLock<Vec<u32>>,
    directions: OnceLock<Vec<u8>>,
}

impl Field {
    /// The place in [`sources`](Self::sources) of the one nearest `cell`, the first on a tie;
    /// `None` if the cell is unreached. With several sources the first call takes a linear pass.
    pub fn nearest(&self, cell: Cell) -> Option<usize> {
        self.get(cell)?;
        if self.sources().len() == 1 {
            return Some(0);
        }
        let index = self.part.index(self.local(cell)?);
        match &self.links {
            Links::Corridor(legs) => legs[0].nearest(cell),
            Links::Graph(graphs) => Some(self.graph_tree(graphs).nearest[index] as usize),
            Links::Squares => Some(self.square_sources()[index] as usize),
        }
    }

    /// Every cell's [`nearest`](Self::nearest), row after row, with -1 where it is unreached.
    ///
    /// # Errors
    /// [`Error::Stopped`] if there is no memory for the array.
    pub fn all_nearest(&self) -> Result<Vec<i32>, Error> {
        let grid = self.grid();
        let mut all = reserved(grid.len())?;
        let is_whole_map = self.part.len() == grid.len();
        if is_whole_map && self.sources().len() == 1 {
            fn marks<K: Key>(keys: &[K]) -> impl Iterator<Item = i32> {
                keys.iter().map(|&key| -i32::from(key == K::UNREACHED))
            }
            with_keys!(self, keyed => all.extend(marks(&keyed.keys)));
        } else if is_whole_map && matches!(self.links, Links::Squares) {
            all.extend_from_slice(bytemuck::cast_slice(self.square_sources()));
        } else {
            let nearest = |index| self.nearest(grid.cell(index)).map_or(-1, |source| source as i32);
            all.extend((0..grid.len()).map(nearest));
        }
        Ok(all)
    }

    /// The first step of a best way between `cell` and its nearest source, seen from `cell`; `None`
    /// at that source and where unreached. Over a [`Grid::field_to`] this is a flow field.
    /// The time is as for [`nearest`](Self::nearest). On other lattices than squares, use
    /// [`offset`](Self::offset): a step that is no [`Direction`] gives `None` here.
    ///
    /// [`Grid::field_to`]: crate::grid::Grid::field_to
    pub fn direction(&self, cell: Cell) -> Option<Direction> {
        let [0, down, right] = self.offset(cell)? else { return None };
        Direction::with_offset((down as isize, right as isize))
    }

    /// As [`direction`](Self::direction), as the change in layer, row and column. A step across a
    /// seam is as short as any other.
    pub fn offset(&self, cell: Cell) -> Option<[i32; 3]> {
        Some(self.step(cell)?.0)
    }

    /// Every cell's [`offset`](Self::offset), row after row: two numbers a cell on a flat map and
    /// three in a volume, with zeros where there is no step.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `T` cannot hold a step, and [`Error::Stopped`] if there is no memory.
    #[doc(hidden)]
    pub fn all_offsets<T: Copy + From<i8> + TryFrom<i32>>(&self) -> Result<Vec<T>, Error> {
        let grid = self.grid();
        let axes = if grid.layers().is_some() { 3 } else { 2 };
        let mut all = filled(axes * grid.len(), T::from(0))?;
        if let Links::Squares = self.links {
            let mut table = [[T::from(0); 2]; 16];
            for (entry, direction) in table.iter_mut().zip(Direction::ALL) {
                let (down, right) = direction.offset();
                *entry = [T::from(down as i8), T::from(right as i8)];
            }
            for (row, directions) in self.square_directions()?.chunks(self.part.cols()).enumerate()
            {
                let out = &mut all.as_chunks_mut::<2>().0[grid.index(self.global((row, 0)))..];
                for (out, &direction) in out.iter_mut().zip(directions) {
                    *out = table[usize::from(direction & 15)];
                }
            }
            return Ok(all);
        }
        for (index, out) in all.chunks_mut(axes).enumerate() {
            let Some(offset) = self.offset(grid.cell(index)) else { continue };
            for (out, &change) in out.iter_mut().zip(&offset[3 - axes..]) {
                let too_long =
                    |_| Error::Invalid(format!("a step of {change} does not fit the type"));
                *out = T::try_from(change).map_err(too_long)?;
            }
        }
        Ok(all)
    }

    /// The cell that [`offset`](Self::offset) leads to, in the same time.
    pub fn next(&self, cell: Cell) -> Option<Cell> {
        Some(self.step(cell)?.1)
    }

    /// A best way in the direction of travel, both ends included: from the nearest source to
    /// `cell`, or from `cell` to the nearest target. `None` if the cell is unreached.
    /// The time is that of [`nearest`](Self::nearest), plus the length.
    pub fn path(&self, cell: Cell) -> Option<Vec<Cell>> {
        self.get(cell)?;
        if let Links::Corridor(legs) = &self.links {
            return Some([&legs[0].path(cell)?[..], &legs[1].path(cell)?[1..]].concat());
        }
        let mut path: Vec<Cell> = match self.ways.directions.get() {
            Some(directions) => {
                let next = |&at: &Cell| {
                    let direction = directions[self.part.index(self.local(at)?)];
                    Some(Direction::ALL.get(usize::from(direction))?.from(at))
                };
                std::iter::successors(Some(cell), next).collect()
            }
            None => std::iter::successors(Some(cell), |&at| self.next(at)).collect(),
        };
        if !self.question.backward {
            path.reverse();
        }
        Some(path)
    }

    /// The [`path`](Self::path) of each of `cells`. For many, this is far quicker than asking one
    /// at a time.
    ///
    /// # Errors
    /// [`Error::Stopped`] if there is no memory.
    pub fn paths(&self, cells: &[Cell]) -> Result<impl Iterator<Item = Option<Vec<Cell>>>, Error> {
        // Finding one step takes as long as finding this many in a pass over the map.
        const CELLS_A_STEP: usize = 16;
        let steps = cells.len() * (self.part.rows() + self.part.cols()) / 2;
        if matches!(self.links, Links::Squares) && steps * CELLS_A_STEP > self.part.len() {
            self.square_directions()?;
        }
        Ok(cells.iter().map(|&cell| self.path(cell)))
    }

    fn step(&self, cell: Cell) -> Option<(Offset, Cell)> {
        if let Links::Corridor(legs) = &self.links {
            return self.get(cell).and(legs[1].step(cell));
        }
        let nearest = self.nearest(cell)?;
        let from = self.local(cell)?;
        let target = self.local(self.sources()[nearest].cell)?;
        if from == target {
            return None;
        }
        let same_source = |next| self.nearest(self.global(next)) == Some(nearest);
        if let Links::Graph(graphs) = &self.links {
            let (index, target) = (self.part.index(from), self.part.index(target));
            let accept = |next| same_source(self.part.cell(next));
            let number = with_keys!(self, keyed => {
                GraphDescent { graphs, keys: &keyed.keys }.step_down(index, target, accept)
            });
            let number = number.unwrap_or_else(|| self.graph_tree(graphs).edges[index].into());
            let inward = &graphs[1];
            let voxel = inward.voxel(index);
            let offset = inward.edges[inward.parity(voxel)].get(number)?.offset;
            return Some((offset, self.part.cell(inward.index(inward.shifted(voxel, offset)?))));
        }
        let direction =
            with_keys!(self, keyed => self.reconstruction(keyed).step_down(from, target, same_source))
                .or_else(|| self.tree().towards_source[self.part.index(from)])?;
        let (down, right) = direction.offset();
        Some(([0, down as i32, right as i32], direction.from(cell)))
    }

    pub(super) fn reconstruction<'a, K: Key>(
        &'a self,
        keyed: &'a Keyed<K>,
    ) -> PathReconstruction<'a, K> {
        let FieldBuilder { steps, backward, .. } = self.question;
        let Keyed { keys, scale, .. } = keyed;
        PathReconstruction { grid: &self.part, steps, scale: *scale, backward, keys }
    }

    fn local_sources(&self) -> impl Iterator<Item = (Cell, Distance)> {
        self.sources()
            .iter()
            .filter_map(|source| Some((self.local(source.cell)?, source.head_start)))
    }

    pub(super) fn tree(&self) -> &Tree {
        let grow = || with_keys!(self, keyed => Tree::grow(&self.reconstruction(keyed), self.local_sources()));
        self.ways.tree.get_or_init(grow)
    }

    fn graph_tree(&self, graphs: &[Graph; 2]) -> &GraphTree {
        let grow = || with_keys!(self, keyed => GraphDescent { graphs, keys: &keyed.keys }.grow(self.sources()));
        self.ways.graph_tree.get_or_init(grow)
    }

    fn square_sources(&self) -> &[u32] {
        let simd = self.question.tuning.simd;
        let claim = || with_keys!(self, keyed => flow::nearest(&self.reconstruction(keyed), self.local_sources(), simd));
        // The plain tree needs less memory.
        get_or_try_init(&self.ways.nearest, claim).unwrap_or_else(|_| &self.tree().nearest)
    }

    fn square_directions(&self) -> Result<&[u8], Error> {
        let find = || {
            let targets: Vec<Cell> = self.local_sources().map(|(cell, _)| cell).collect();
            let nearest = (targets.len() > 1).then(|| self.square_sources());
            let simd = self.question.tuning.simd;
            let mut all = with_keys!(self, keyed => {
                flow::directions(&self.reconstruction(keyed), &targets, nearest, simd)
            })?;
            for (first, block) in (0..).step_by(64).zip(all.chunks_mut(64)) {
                if block.iter().fold(false, |any, &it| any | (it == flow::LEVEL)) {
                    for (index, level) in (first..).zip(block).filter(|it| *it.1 == flow::LEVEL) {
                        let direction = self.direction(self.global(self.part.cell(index)));
                        *level = direction.map_or(flow::NONE, |direction| direction as u8);
                    }
                }
            }
            Ok(all)
        };
        Ok(get_or_try_init(&self.ways.directions, find)?)
    }
}
