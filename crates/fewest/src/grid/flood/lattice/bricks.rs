//! Brick sweeps: the tile sweeps' idea in a volume, for 6 or 26 moves.
//!
//! A brick is brought to rest, and then hands its faces, which it shares, to its neighbours. Bricks
//! are taken in order of the least key that they were handed. A winding volume may wake them many
//! times, so they give up once they have cost about what a queue would.
//! Plain twin: `field/lattice_tests.rs`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::marker::PhantomData;

use super::LatticeFlood;
use super::brick::{Brick, Lengths};
use crate::StopReason;
use crate::base::memory::{filled, reserved};
use crate::base::watch::Progress;
use crate::grid::cost::Key;
use crate::grid::flood::Seed;
use crate::grid::flood::sheet::{Entry, PITCH, SIDE};
use crate::grid::map::{Graph, Payer, Table, Voxel};
use crate::simd::{Kernel, Vector};

const UNMADE: u32 = u32::MAX;
/// What they may spend for each brick that they have reached.
const SWEEPS_A_BRICK: usize = 40 * SIDE;
/// Bricks take several times the memory of the keys, so all of them must fit in this.
const MOST_BYTES: usize = 1 << 29;

/// `None` if bricks do not suit the flood, or gave up.
pub(super) fn run<K: Key>(
    flood: &LatticeFlood<K>,
    seeds: &[Seed<K>],
) -> Result<Option<Vec<K>>, StopReason> {
    let graph = flood.graph;
    let real = |key: K| key.plain().to_f64();
    let step = real(flood.scale.greatest_step);
    let highest = seeds.iter().map(|seed| real(seed.0)).fold(0.0, f64::max);
    let is_thick = graph.shape.iter().all(|&len| len >= 8) || flood.tuning.tiles.is_some();
    if !graph.is_cubic || graph.wraps != [false; 3] || !is_thick {
        return Ok(None);
    }
    let swept = match (&graph.grid.prices.table, K::LOWEST == K::default()) {
        (Table::Unit | Table::Bytes(_), true)
            if highest + step * (graph.shape.iter().sum::<usize>() / 2) as f64 <= 6e4 =>
        {
            flood.tuning.simd.run(Sweep::<K, u16> { flood, seeds, lane: PhantomData })
        }
        (Table::Unit | Table::Bytes(_) | Table::Real(_), false)
            if graph.payer == Payer::Entered
                && seeds.iter().all(|seed| seed.0 >= K::default())
                && highest + step * (graph.grid.len() as f64) < real(flood.scale.top) =>
        {
            flood.tuning.simd.run(Sweep::<K, f64> { flood, seeds, lane: PhantomData })
        }
        _ => None,
    };
    swept.unwrap_or(Ok(None))
}

/// On lanes of type `L`.
struct Sweep<'a, K: Key, L> {
    flood: &'a LatticeFlood<'a, K>,
    seeds: &'a [Seed<K>],
    lane: PhantomData<L>,
}

impl<K: Key, L: Entry> Kernel<L> for Sweep<'_, K, L> {
    type Output = Result<Option<Vec<K>>, StopReason>;

    #[inline(always)]
    fn run<V: Vector<Lane = L>>(self, cpu: V::Cpu) -> Self::Output {
        let Self { flood, seeds, .. } = self;
        let graph = flood.graph;
        let counts = graph.shape.map(|len| (len - 1).div_ceil(PITCH).max(1));
        let total: usize = counts.iter().product();
        if total > MOST_BYTES / size_of::<Brick<L>>() {
            return Ok(None);
        }
        let mut wall = Wall {
            graph,
            counts,
            slots: filled(total, UNMADE)?,
            bricks: reserved(total)?,
            open: BinaryHeap::new(),
        };
        // Against the direction of travel, a way pays for its first cell and not for its last. So
        // the sweeps pay for both, and the last price is taken off afterwards.
        let refunds = match (&graph.grid.prices.table, graph.payer) {
            (Table::Bytes(all), Payer::Left) => Some(&all[..]),
            _ => None,
        };
        for &(key, index) in seeds {
            let (place, [layer, row, col]) = wall.locate(graph.voxel(index as usize));
            let key =
                L::from_rank(key.rank() + refunds.map_or(0, |all| all[index as usize].into()));
            let brick = wall.brick::<V>(cpu, place);
            if key < brick.keys[layer][row][col] {
                brick.keys[layer][row][col] = key;
                brick.lowered |= 1 << layer;
                wall.wake(place, key.rank());
            }
        }
        let mut lengths = Lengths([V::splat(cpu, 1.into()); 8]);
        for edge in &graph.edges[0] {
            let axes =
                edge.offset.iter().fold(0, |axes, &change| 2 * axes + usize::from(change != 0));
            lengths.0[axes] = V::splat(cpu, L::from_rank(K::floor(edge.length).rank()));
        }
        let mut turned = [[lengths.0[0]; SIDE]; SIDE];
        let mut sweeps = 0;
        let mut progress = Progress::new(flood.watch);
        while let Some(Reverse((order, place))) = wall.open.pop() {
            if order > flood.cap.rank() + u64::from(u8::MAX) {
                break;
            }
            if sweeps > flood.tuning.tiles.unwrap_or(SWEEPS_A_BRICK * wall.bricks.len()) {
                return Ok(None);
            }
            let brick = wall.brick::<V>(cpu, place);
            if brick.order.take_if(|own| *own == order).is_some() {
                sweeps += match graph.edges[0].len() {
                    6 => brick.relax::<V, false>(cpu, &lengths, &mut turned),
                    _ => brick.relax::<V, true>(cpu, &lengths, &mut turned),
                };
                wall.hand_over::<V>(cpu, place);
                progress.add(PITCH * PITCH * PITCH / 4)?;
            }
        }
        wall.export(flood.cap, refunds)
    }
}

/// The bricks that have been reached, and the open list of those that wait.
struct Wall<'a, L> {
    graph: &'a Graph,
    counts: Voxel,
    /// Where each place's brick is in `bricks`.
    slots: Vec<u32>,
    bricks: Vec<Brick<L>>,
    open: BinaryHeap<Reverse<(u64, Voxel)>>,
}

impl<L: Entry> Wall<'_, L> {
    /// The place of a brick that holds `voxel`, and where that is in it.
    fn locate(&self, voxel: Voxel) -> (Voxel, Voxel) {
        let place = voxel.map(|index| index.saturating_sub(1) / PITCH);
        (place, [0, 1, 2].map(|axis| voxel[axis] - place[axis] * PITCH))
    }

    fn number(&self, [layer, row, col]: Voxel) -> usize {
        (layer * self.counts[1] + row) * self.counts[2] + col
    }

    /// Makes it if need be.
    #[inline(always)]
    fn brick<V: Vector<Lane = L>>(&mut self, cpu: V::Cpu, place: Voxel) -> &mut Brick<L> {
        let number = self.number(place);
        if self.slots[number] == UNMADE {
            self.slots[number] = self.bricks.len() as u32;
            self.bricks.push(Brick::UNREACHED);
            let brick = &mut self.bricks[self.slots[number] as usize];
            let (grid, [layers, rows, _]) = (&self.graph.grid, self.graph.shape);
            let [first, top, left] = place.map(|index| index * PITCH);
            let mut free = [0; SIDE];
            for (layer, lines) in (first..layers).zip(&mut brick.prices) {
                grid.bits.square((layer * rows + top, left), &mut free);
                for ((row, line), free) in (top..rows).zip(lines).zip(free) {
                    let start = grid.index((layer * rows + row, left));
                    let prices = match &grid.prices.table {
                        Table::Bytes(all) => V::widen(cpu, &all[start..]),
                        Table::Real(all) => V::load(cpu, bytemuck::cast_slice(&all[start..])),
                        _ => V::splat(cpu, 1.into()),
                    };
                    prices.select(free.into(), V::splat(cpu, L::BLOCKED)).store(line);
                }
            }
        }
        &mut self.bricks[self.slots[number] as usize]
    }

    fn wake(&mut self, place: Voxel, rank: u64) {
        let slot = self.slots[self.number(place)] as usize;
        if self.bricks[slot].order.is_none_or(|order| rank < order) {
            self.bricks[slot].order = Some(rank);
            self.open.push(Reverse((rank, place)));
        }
    }

    /// Gives each face of the brick at `place` to the one beyond, where it is lower.
    #[inline(always)]
    fn hand_over<V: Vector<Lane = L>>(&mut self, cpu: V::Cpu, place: Voxel) {
        let blocked = V::splat(cpu, L::BLOCKED);
        for (axis, is_last) in [(0, false), (0, true), (1, false), (1, true), (2, false), (2, true)]
        {
            let mut beyond = place;
            beyond[axis] = if is_last { place[axis] + 1 } else { place[axis].wrapping_sub(1) };
            let slot = self.slots[self.number(place)] as usize;
            let own = &mut self.bricks[slot];
            let (mut face, mut least) = ([blocked; SIDE], blocked);
            for (line, keys) in face.iter_mut().enumerate() {
                *keys = V::load(cpu, own.face(axis, is_last, line).0);
                least = least.min(*keys);
            }
            if beyond[axis] >= self.counts[axis] || least.below(blocked) == 0 {
                continue;
            }
            let other = self.brick::<V>(cpu, beyond);
            let (mut least, mut lowered) = (blocked, 0);
            for (line, keys) in face.into_iter().enumerate() {
                let (copy, layer) = other.face(axis, !is_last, line);
                let old = V::load(cpu, copy);
                let better = keys.below(old);
                least = least.min(keys.select(better, blocked));
                lowered |= u32::from(better != 0) << layer;
                keys.min(old).store(copy);
            }
            other.lowered |= lowered;
            if lowered != 0 {
                self.wake(beyond, least.least().rank());
            }
        }
    }

    /// `None` if a key is so high that the lanes may have been too narrow for the next.
    #[inline(always)]
    fn export<K: Key>(&self, cap: K, refunds: Option<&[u8]>) -> Result<Option<Vec<K>>, StopReason> {
        let [layers, rows, cols] = self.graph.shape;
        let mut keys = reserved(layers * rows * cols)?;
        let mut line = filled(self.counts[2] * PITCH + 1, L::BLOCKED)?;
        let brink = L::from_rank(L::BLOCKED.rank() - u64::from(u8::MAX));
        let mut is_high = false;
        for (layer, row) in (0..layers).flat_map(|layer| (0..rows).map(move |row| (layer, row))) {
            let (first, [deep, down, _]) = self.locate([layer, row, 0]);
            let slots = &self.slots[self.number(first)..][..self.counts[2]];
            for (place, &slot) in slots.iter().enumerate().rev() {
                let own = self
                    .bricks
                    .get(slot as usize)
                    .map_or([L::BLOCKED; SIDE], |it| it.keys[deep][down]);
                line[place * PITCH..][..SIDE].copy_from_slice(&own);
            }
            let line = &line[..cols];
            is_high |=
                line.iter().fold(false, |any, &key| any | ((key >= brink) & (key < L::BLOCKED)));
            let distance = |key: L, refund: u8| {
                let distance = K::from_rank(key.rank().saturating_sub(refund.into()));
                if (key < L::BLOCKED) & (distance <= cap) { distance } else { K::UNREACHED }
            };
            match refunds.map(|all| &all[keys.len()..]) {
                Some(refunds) => {
                    keys.extend(line.iter().zip(refunds).map(|(&key, &it)| distance(key, it)))
                }
                None => keys.extend(line.iter().map(|&key| distance(key, 0))),
            }
        }
        Ok((!is_high).then_some(keys))
    }
}
