//! `distances` and `components` on a grid of any number of axes.
//!
//! The library's fields and components answer where they can. The plain searches here are their
//! twins, and answer the rest.

use super::graphs::dijkstra;
use super::messages::WANTS_GRID;
use crate::base::{Error, filled, zeroed};
use crate::grid::{Distances, Grid};
use crate::rules::language::{Builtin, Data, Numbers};

fn invalid(cause: impl Into<String>) -> Error {
    Error::Invalid(cause.into())
}

/// The kernels take long over each source, so a queue is quicker once those are this fraction (1/n)
/// of the cells.
const MANY_SOURCES: usize = 32;
/// With at most this many symbols for walls, a pass for each is quicker than looking cells up.
const FEW_WALLS: usize = 64;

/// Runs `distances` or `components`. With a `symbol`, the sources are given as a grid of the same
/// shape, in which they hold that.
pub(super) fn search(
    builtin: Builtin,
    arguments: &[Data],
    symbol: Option<i64>,
) -> Result<Data, Error> {
    let grid = &arguments[0];
    let is_labelling = builtin == Builtin::Components;
    let mut cells = Cells::new(grid, &arguments[if is_labelling { 1 } else { 2 }])?;
    let numbers = if is_labelling {
        cells.components()?.into()
    } else {
        let mut sources = Vec::new();
        match symbol.map(|symbol| (arguments[1].buffer(), symbol)) {
            Some((map, symbol)) => {
                _ = map.each_match(0..map.len(), symbol, |cell| {
                    sources.push(cell as u32);
                    true
                })
            }
            None => sources = cells.indices(&arguments[1], grid)?,
        }
        for &source in &sources {
            cells.is_free[source as usize] = true;
        }
        let prices = arguments.get(3).map(|prices| cells.prices(prices, grid, &sources));
        cells.distances(&sources, prices.transpose()?.as_deref())?
    };
    Ok(if numbers.len() == 0 { grid.clone() } else { Data::dense(numbers, &cells.axes[1..]) })
}

/// Which cells of a grid are free, in row order.
struct Cells {
    axes: Vec<usize>,
    is_free: Vec<bool>,
}

impl Cells {
    fn new(grid: &Data, walls: &Data) -> Result<Self, Error> {
        let axes = grid.axes().ok_or_else(|| invalid(WANTS_GRID))?;
        let mut walls = walls.flat();
        walls.sort_unstable();
        walls.dedup();
        let is_free = match &*grid.buffer() {
            Numbers::I8(cells) if walls.len() <= FEW_WALLS => {
                let mut is_free = vec![true; cells.len()];
                for wall in walls.iter().filter_map(|&wall| i8::try_from(wall).ok()) {
                    is_free.iter_mut().zip(cells).for_each(|(free, &cell)| *free &= cell != wall);
                }
                is_free
            }
            cells => {
                (0..cells.len()).map(|at| walls.binary_search(&cells.at(at)).is_err()).collect()
            }
        };
        Ok(Self { axes, is_free })
    }

    /// Converts cells, which are rows of indices or one flat list of them, to positions.
    fn indices(&self, cells: &Data, grid: &Data) -> Result<Vec<u32>, Error> {
        let (axes, numbers) = (&self.axes, cells.flat());
        if !numbers.len().is_multiple_of(axes.len())
            || cells.depth() > 1 && cells.cols() != Some(axes.len() as i64)
        {
            return Err(invalid(format!("each cell needs {} indices", axes.len())));
        }
        let position = |cell: &[i64]| {
            let along = |at: usize, (&index, &len): (&i64, &usize)| {
                usize::try_from(index).ok().filter(|&index| index < len).map(|it| at * len + it)
            };
            cell.iter().zip(axes).try_fold(0, along).map(|at| at as u32).ok_or_else(|| {
                invalid(format!("the cell {cell:?} is out of bounds for {}", grid.describe()))
            })
        };
        numbers.chunks(axes.len()).map(position).collect()
    }

    /// Checks the prices. No shortest path enters a wall or a source, so theirs become 1.
    fn prices(&self, prices: &Data, grid: &Data, sources: &[u32]) -> Result<Vec<u64>, Error> {
        if !prices.has_shape_of(grid) {
            return Err(invalid(format!(
                "the prices are {}, and the grid is {}",
                prices.describe(),
                grid.describe()
            )));
        }
        let mut prices = prices.flat();
        for &source in sources {
            prices[source as usize] = 1;
        }
        for (price, &is_free) in prices.iter_mut().zip(&self.is_free) {
            *price = if is_free { *price } else { 1 };
        }
        match prices.iter().find(|&&price| price < 0) {
            Some(price) => Err(invalid(format!("a price is negative: {price}"))),
            None => Ok(bytemuck::cast_vec(prices)),
        }
    }

    /// The library's map of these cells, if it can hold them.
    fn grid(&self) -> Result<Option<Grid>, Error> {
        let (rows, cols) = match self.axes[..] {
            _ if self.is_free.is_empty() => return Ok(None),
            [rows, cols] => (rows, cols),
            [layers, rows, cols] => (layers * rows, cols),
            _ => return Ok(None),
        };
        Grid::from_cells(rows, cols, &self.is_free, |is_free| is_free).map(Some)
    }

    /// The distance of each cell from the nearest source, or -1.
    fn distances(&self, sources: &[u32], prices: Option<&[u64]>) -> Result<Numbers, Error> {
        if sources.is_empty() {
            return Ok(vec![-1i8; self.is_free.len()].into());
        }
        if let ([_, cols], None) = (&self.axes[..], prices)
            && sources.len() > self.is_free.len() / MANY_SOURCES
        {
            return Ok(self.bfs(*cols, sources)?.into());
        }
        let Some(mut grid) = self.grid()? else {
            return self.plain_distances(sources, prices);
        };
        if let Some(prices) = prices {
            grid = grid.with_prices(prices)?;
        }
        if let [layers, _, _] = self.axes[..] {
            grid = grid.in_layers(layers)?;
        }
        let field =
            grid.field_from(sources.iter().map(|&source| grid.cell(source as usize))).compute();
        match field.and_then(|field| field.into_distances()) {
            Ok(Distances::I32(all)) => Ok(all.into()),
            Ok(Distances::I64(all)) => Ok(all.into()),
            // A field's keys hold less than 63 bits.
            Ok(Distances::F64(_)) | Err(Error::Overflow) => self.plain_distances(sources, prices),
            Err(error) => Err(error),
        }
    }

    /// A BFS on a flat grid, with no branch that depends on the map.
    fn bfs(&self, cols: usize, sources: &[u32]) -> Result<Vec<i32>, Error> {
        let len = self.is_free.len();
        let mut depths = filled(len, -1)?;
        // There is a row of walls above and below.
        let mut is_open = [&vec![false; cols][..], &self.is_free, &vec![false; cols]].concat();
        let mut queue = zeroed::<u32>(len + 1)?;
        let (mut head, mut tail) = (0, 0);
        for &source in sources {
            queue[tail] = source;
            tail += usize::from(std::mem::take(&mut is_open[cols + source as usize]));
        }
        let (mut depth, mut layer_end) = (0, tail);
        while head < tail {
            if head == layer_end {
                (depth, layer_end) = (depth + 1, tail);
            }
            let cell = queue[head] as usize;
            head += 1;
            depths[cell] = depth;
            // At the edge of a row, the cell itself stands in for its neighbour.
            let (own, col) = (cols + cell, cell as u32 % cols as u32);
            let [left, right] = [col > 0, col + 1 < cols as u32].map(usize::from);
            for next in [own - cols, own - left, own + right, own + cols] {
                queue[tail] = next.wrapping_sub(cols) as u32;
                tail += usize::from(std::mem::take(&mut is_open[next]));
            }
        }
        Ok(depths)
    }

    fn plain_distances(&self, sources: &[u32], prices: Option<&[u64]>) -> Result<Numbers, Error> {
        let step = |to: usize| (to as u32, prices.map_or(1, |prices| prices[to]));
        let steps = |from: u32| self.neighbours(from as usize).map(step);
        Ok(dijkstra(self.is_free.len(), sources, steps)?.into())
    }

    fn components(&self) -> Result<Vec<i64>, Error> {
        match self.grid()?.filter(|_| self.axes.len() == 2) {
            Some(grid) => Ok(grid.component_labels()?),
            None => Ok(self.plain_components()),
        }
    }

    fn plain_components(&self) -> Vec<i64> {
        let mut labels = vec![-1; self.is_free.len()];
        let mut count = 0;
        for first in 0..labels.len() {
            if !self.is_free[first] || labels[first] >= 0 {
                continue;
            }
            let mut stack = vec![first];
            while let Some(cell) = stack.pop() {
                if std::mem::replace(&mut labels[cell], count) < 0 {
                    stack.extend(self.neighbours(cell));
                }
            }
            count += 1;
        }
        labels
    }

    /// The free cells that share a side with `cell`.
    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        let mut next_stride = 1;
        let along = move |&len: &usize| {
            let stride = next_stride;
            next_stride *= len;
            let index = cell / stride % len;
            [(index > 0).then(|| cell - stride), (index + 1 < len).then(|| cell + stride)]
        };
        self.axes.iter().rev().flat_map(along).flatten().filter(|&next| self.is_free[next])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernels_agree_with_the_plain_searches() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let axes: Vec<usize> = (0..rng.usize(2..=3)).map(|_| rng.usize(1..=19)).collect();
            let (len, walls) = (axes.iter().product(), rng.u8(..70));
            let is_free = (0..len).map(|_| rng.u8(..100) >= walls).collect();
            let mut cells = Cells { axes, is_free };
            assert_eq!(cells.components().unwrap(), cells.plain_components());

            let count = if rng.bool() { rng.usize(1..4) } else { rng.usize(..len) };
            let sources: Vec<u32> = (0..count).map(|_| rng.u32(..len as u32)).collect();
            sources.iter().for_each(|&source| cells.is_free[source as usize] = true);
            let most = rng.choice([0, 1, 9, 1 << 40, 1 << 61]).unwrap();
            let prices: Vec<u64> = (0..len).map(|_| rng.u64(..=most)).collect();
            for prices in [None, Some(&prices[..])] {
                let listed = |numbers: Numbers| Data::dense(numbers, &[]).flat();
                assert_eq!(
                    cells.distances(&sources, prices).map(listed),
                    cells.plain_distances(&sources, prices).map(listed)
                );
            }
        }
    }
}
