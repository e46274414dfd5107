//! A pattern database (Culberson and Schaeffer, 1998): the distance to the goal from each pair of
//! states of two coordinates, a byte each.
//!
//! It is filled a distance at a time. The entries at that distance are marked in a bitmap, and
//! each row then takes what it can from the rows that its moves lead to. So a row is written by one
//! thread, while it is in the nearest cache.

use std::sync::Arc;

use rayon::prelude::*;

use super::coordinate::{Coordinate, NOWHERE};
use super::dense_layer::{DenseLayer, ROWS};
use crate::StopReason;
use crate::base::limits::Budget;
use crate::base::members::members;
use crate::base::memory::{filled, reserved, zeroed_for_random_access};

/// The entry of a state from which no goal can be reached.
pub(super) const NO_WAY: u8 = u8::MAX;
/// The entry of every state that is at least so far.
const FAR: u8 = NO_WAY - 1;
/// A layer is dense if it holds one entry in so many.
const DENSE: usize = 256;
/// Smaller tables are filled on one thread.
const PARALLEL: usize = 1 << 18;

pub(super) struct PatternDatabase {
    pub(super) rows: Arc<Coordinate>,
    pub(super) columns: Arc<Coordinate>,
    pub(super) distances: Vec<u8>,
}

/// What moves cost in one table.
pub(super) struct Charges<'a> {
    pub(super) costs: &'a [u8],
    /// The operators that it pays for in every state. Its coordinates say where it pays for others.
    pub(super) always: Vec<u64>,
}

impl PatternDatabase {
    pub(super) fn new(
        rows: Arc<Coordinate>,
        columns: Arc<Coordinate>,
        charges: &Charges,
        budget: &Budget,
    ) -> Result<Self, StopReason> {
        let distances = Filling::new(&rows, &columns, charges, columns.previous())?.run(budget)?;
        Ok(Self { rows, columns, distances })
    }

    /// A mean of some entries, in which each counts half as much as those one nearer to the goal. A
    /// search spends its time where the estimate is low (Korf, Reid and Edelkamp, 2001).
    pub(super) fn strength(&self) -> f64 {
        let stride = (self.distances.len() >> 16) | 1;
        let some = self.distances.iter().step_by(stride).filter(|&&it| it != NO_WAY);
        let (sum, count) =
            some.fold((0.0, 0.0), |(sum, count), &it| (sum + (-f64::from(it)).exp2(), count + 1.0));
        if count > 0.0 { -(sum / count).log2() } else { 0.0 }
    }

    pub(super) fn atoms(&self) -> impl Iterator<Item = usize> {
        self.rows.atoms.iter().chain(&self.columns.atoms).copied()
    }
}

struct Filling<'a> {
    rows: &'a Coordinate,
    columns: &'a Coordinate,
    charges: &'a Charges<'a>,
    /// The columns' move table by operators: backwards if moves can be undone, else forwards.
    moves: Vec<u16>,
    is_backward: bool,
    /// For each operator, a bitmap of the columns that it leads to.
    images: Vec<u64>,
    /// The moves into column `c` from others are `arrivals[ends[c]..ends[c + 1]]`.
    arrivals: Vec<Arrival>,
    ends: Vec<u32>,
    /// The words in a row of the bitmap.
    words: usize,
    /// If every move always applies, and costs 1.
    dense: Option<DenseLayer<'a>>,
}

#[derive(Clone, Copy)]
struct Arrival {
    from: u16,
    /// Twice the operator, plus 1 if the column pays for it.
    kind: u16,
}

/// The entries at one distance.
struct Layer<'a> {
    distance: u8,
    bits: &'a [u64],
    counts: &'a [usize],
}

impl<'a> Filling<'a> {
    fn new(
        rows: &'a Coordinate,
        columns: &'a Coordinate,
        charges: &'a Charges,
        previous: Option<Vec<u16>>,
    ) -> Result<Self, StopReason> {
        let table = previous.as_ref().unwrap_or(&columns.next);
        let mut moves = reserved(table.len())?;
        for operator in 0..columns.operators {
            moves.extend(table.iter().skip(operator).step_by(columns.operators));
        }
        let words = columns.len().div_ceil(64);
        let mut images = filled(columns.operators * words, 0)?;
        // The arrivals are sorted by their column, by counting them first.
        let mut ends = vec![0u32; columns.len() + 1];
        for from in 0..columns.len() {
            each_member(columns.applies(from), |operator| {
                let to = usize::from(columns.next(from)[operator]);
                images[operator * words + to / 64] |= 1 << (to % 64);
                ends[to + 1] += u32::from(to != from);
            });
        }
        for column in 1..ends.len() {
            ends[column] += ends[column - 1];
        }
        let mut arrivals = filled(ends[columns.len()] as usize, Arrival { from: 0, kind: 0 })?;
        let mut places = ends.clone();
        for from in 0..columns.len() {
            each_member(columns.applies(from), |operator| {
                let to = usize::from(columns.next(from)[operator]);
                if to != from {
                    let kind = (2 * operator) as u16 + u16::from(has(columns.pays(from), operator));
                    arrivals[places[to] as usize] = Arrival { from: from as u16, kind };
                    places[to] += 1;
                }
            });
        }
        let costs_one =
            |(operator, &cost): (usize, &u8)| cost == 1 && has(&charges.always, operator);
        let is_plain = !rows.has_guards
            && !columns.has_guards
            && charges.costs.iter().enumerate().all(costs_one);
        Ok(Self {
            rows,
            columns,
            charges,
            moves,
            is_backward: previous.is_some(),
            images,
            arrivals,
            ends,
            words,
            dense: is_plain.then(|| DenseLayer::new(rows, columns)).transpose()?,
        })
    }

    fn run(&self, budget: &Budget) -> Result<Vec<u8>, StopReason> {
        let (height, width) = (self.rows.len(), self.columns.len());
        let mut distances = zeroed_for_random_access(height * width)?;
        distances.par_chunks_mut(1 << 21).for_each(|some| some.fill(NO_WAY));
        let mut bits = filled(height * self.words, 0)?;
        let mut counts = vec![0; height];
        // For each row, the greatest entry that it may hold and that has not been in a layer.
        let mut farthest: Vec<Option<u8>> = vec![None; height];
        for (row, entries) in
            distances.chunks_mut(width).enumerate().filter(|row| self.rows.goals[row.0] != 0)
        {
            for (entry, goals) in entries.iter_mut().zip(&self.columns.goals) {
                if goals & self.rows.goals[row] != 0 {
                    *entry = 0;
                    farthest[row] = Some(0);
                }
            }
        }
        let least_rows = if distances.len() < PARALLEL { height } else { 1 + (1 << 16) / width };
        let dearest = self.charges.costs.iter().copied().max().unwrap_or(0);
        let mut settled = 0;
        let mut distance = 0;
        while farthest.iter().any(|&farthest| farthest >= Some(distance)) {
            if distance == FAR {
                distances.iter_mut().for_each(|entry| *entry = FAR.min(*entry));
                break;
            }
            let marked = (
                distances.par_chunks_mut(width),
                bits.par_chunks_mut(self.words),
                &mut counts,
                &farthest,
            );
            marked.into_par_iter().enumerate().with_min_len(least_rows).for_each_init(
                Vec::new,
                |list, (row, (entries, bits, count, farthest))| {
                    let may_have_some = *farthest >= Some(distance);
                    if may_have_some {
                        *count = self.mark(row, entries, distance, bits, list);
                    } else if std::mem::take(count) > 0 {
                        bits.fill(0);
                    }
                },
            );
            let count: usize = counts.iter().sum();
            if settled + count == distances.len() {
                break;
            }
            let layer = Layer { distance, bits: &bits, counts: &counts };
            if let Some(dense) = self.dense.as_ref().filter(|_| DENSE * count > distances.len()) {
                let blocks = distances.par_chunks_mut(ROWS * width).enumerate();
                blocks.with_min_len(least_rows.div_ceil(ROWS)).try_for_each(
                    |(block, entries)| {
                        self.settle(
                            entries,
                            &dense.leading_into(ROWS * block, &bits),
                            distance + 1,
                        );
                        budget.poll(0)
                    },
                )?;
                settled += count;
                distance += 1;
                farthest.fill(Some(distance));
                continue;
            }
            let rows = (distances.par_chunks_mut(width), &mut farthest).into_par_iter().enumerate();
            let grown = rows.with_min_len(least_rows).map(|(row, (entries, farthest))| {
                if row % least_rows == 0 {
                    budget.poll(0)?;
                }
                let (is_reached, has_grown) = self.relax(row, entries, &layer);
                if is_reached {
                    *farthest = Some(distance.saturating_add(dearest).min(FAR));
                }
                Ok::<_, StopReason>(has_grown)
            });
            // A free move from another row adds to this same layer.
            if !grown.try_reduce(|| false, |one, other| Ok(one || other))? {
                settled += count;
                distance += 1;
            }
        }
        Ok(distances)
    }

    /// What an operator into the layer at `distance` offers an entry of `row`: if the column does
    /// not pay for it, and if it does.
    fn offers(&self, operator: usize, row: usize, distance: u8) -> [u8; 2] {
        let paid = distance.saturating_add(self.charges.costs[operator]).min(FAR);
        let is_paid = has(&self.charges.always, operator) || has(self.rows.pays(row), operator);
        [if is_paid { paid } else { distance }, paid]
    }

    /// Marks a row's entries at `distance` and counts them. Moves within the row are followed
    /// backwards at once, since those that are free add to the layer.
    fn mark(
        &self,
        row: usize,
        entries: &mut [u8],
        distance: u8,
        bits: &mut [u64],
        list: &mut Vec<u16>,
    ) -> usize {
        mark_equal(entries, distance, bits);
        let count = bits.iter().map(|bits| bits.count_ones() as usize).sum();
        let stays = |operator: usize| usize::from(self.rows.next(row)[operator]) == row;
        if count == 0 || self.dense.is_some() || !(0..self.rows.operators).any(stays) {
            return count;
        }
        list.clear();
        each_member(bits, |column| list.push(column as u16));
        let offer = |it| if stays(it) { self.offers(it, row, distance) } else { [NO_WAY; 2] };
        let offers: Vec<[u8; 2]> = (0..self.rows.operators).map(offer).collect();
        let offers = offers.as_flattened();
        let mut done = 0;
        while let Some(column) = list.get(done).copied().map(usize::from) {
            for &Arrival { from, kind } in
                &self.arrivals[self.ends[column] as usize..self.ends[column + 1] as usize]
            {
                let (offer, entry) = (offers[usize::from(kind)], &mut entries[usize::from(from)]);
                let lowest = offer.min(*entry);
                if (lowest == distance) & (lowest != *entry) {
                    bits[usize::from(from) / 64] |= 1 << (from % 64);
                    list.push(from);
                }
                *entry = lowest;
            }
            done += 1;
        }
        done
    }

    /// Gives `distance` to the open entries of some rows whose bits are set in `reached`.
    fn settle(&self, entries: &mut [u8], reached: &[u64], distance: u8) {
        let mut open = vec![0; self.words];
        for (entries, reached) in
            entries.chunks_mut(self.columns.len()).zip(reached.chunks(self.words))
        {
            mark_equal(entries, NO_WAY, &mut open);
            open.iter_mut().zip(reached).for_each(|(open, reached)| *open &= reached);
            each_member(&open, |column| entries[column] = distance);
        }
    }

    /// Lowers the entries of a row that have a move into the layer, which `mark` has not followed. Says whether it
    /// may now have entries further on, and whether one has joined the layer.
    fn relax(&self, row: usize, entries: &mut [u8], layer: &Layer) -> (bool, bool) {
        let mut is_reached = false;
        let mut has_grown = false;
        for (operator, to) in self.rows.next(row).iter().map(|&to| usize::from(to)).enumerate() {
            if to == row && self.dense.is_none()
                || layer.counts.get(to).is_none_or(|&count| count == 0)
            {
                continue;
            }
            let bits = &layer.bits[to * self.words..][..self.words];
            let offers = self.offers(operator, row, layer.distance);
            let mut lower = |entries: &mut [u8], column: usize| {
                let offer = offers[usize::from(has(self.columns.pays(column), operator))];
                has_grown |= offer == layer.distance && offer < entries[column];
                entries[column] = offer.min(entries[column]);
            };
            let moves = &self.moves[operator * entries.len()..][..entries.len()];
            if self.is_backward {
                let image = &self.images[operator * self.words..][..self.words];
                for (word, (bits, image)) in bits.iter().zip(image).enumerate() {
                    for from in members(bits & image).map(|bit| usize::from(moves[64 * word + bit]))
                    {
                        match offers {
                            [offer, _] if offer > layer.distance => {
                                entries[from] = offer.min(entries[from])
                            }
                            _ => lower(entries, from),
                        }
                    }
                }
            } else {
                for (column, &next) in moves.iter().enumerate() {
                    if next != NOWHERE && has(bits, next.into()) {
                        lower(entries, column);
                    }
                }
            }
            is_reached = true;
        }
        (is_reached || layer.counts[row] > 0, has_grown)
    }
}

#[inline(always)]
fn each_member(set: &[u64], mut visit: impl FnMut(usize)) {
    for (word, &bits) in set.iter().enumerate() {
        for bit in members(bits) {
            visit(64 * word + bit);
        }
    }
}

#[inline(always)]
fn has(set: &[u64], member: usize) -> bool {
    set[member / 64] >> (member % 64) & 1 != 0
}

/// Sets a bit for each entry that is `wanted`, and clears the others.
fn mark_equal(entries: &[u8], wanted: u8, bits: &mut [u64]) {
    let (whole, rest) = entries.as_chunks::<64>();
    for (bits, entries) in bits.iter_mut().zip(whole) {
        let flags = entries.map(|entry| u8::from(entry == wanted));
        // The product gathers the lowest bits of eight bytes in its highest byte.
        let gather =
            |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        *bits = flags.as_chunks().0.iter().rfold(0, |all, eight| all << 8 | gather(eight));
    }
    if let Some(last) = bits.get_mut(whole.len()) {
        *last = rest.iter().rfold(0, |all, &entry| all << 1 | u64::from(entry == wanted));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_coordinate(random: &mut fastrand::Rng, len: usize, operators: usize) -> Coordinate {
        let mut next = vec![NOWHERE; len * operators];
        let merges = random.u8(..4) == 0;
        let has_guards = random.bool();
        for operator in 0..operators {
            let mut targets: Vec<u16> = (0..len as u16).collect();
            match random.u8(..3) {
                0 => random.shuffle(&mut targets),
                1 => targets.rotate_left(1),
                _ => {}
            }
            for state in 0..len {
                next[state * operators + operator] = match random.u8(..12) {
                    0 if has_guards => NOWHERE,
                    1 if merges => 0,
                    _ => targets[state],
                };
            }
        }
        let pays =
            (0..len * operators.div_ceil(64)).map(|_| random.u64(..) & random.u64(..)).collect();
        let goals = (0..len).map(|state| if state < 2 { random.u64(1..4) } else { 0 }).collect();
        let keys = (0..len as u64).collect();
        Coordinate { operators, next, pays, goals, keys, ..Coordinate::default() }
            .indexed()
            .unwrap()
    }

    /// Bellman and Ford's sweeps.
    fn plain(filling: &Filling) -> Vec<u64> {
        let Filling { rows, columns, .. } = filling;
        let cells = || (0..rows.len()).flat_map(|row| (0..columns.len()).map(move |it| (row, it)));
        let is_goal = |(row, column): (usize, usize)| rows.goals[row] & columns.goals[column] != 0;
        let mut all: Vec<u64> = cells().map(|it| if is_goal(it) { 0 } else { u64::MAX }).collect();
        loop {
            let before = all.clone();
            for (place, (row, column)) in cells().enumerate() {
                for operator in 0..rows.operators {
                    let (down, across) = (rows.next(row)[operator], columns.next(column)[operator]);
                    if down != NOWHERE && across != NOWHERE {
                        let after = all[usize::from(down) * columns.len() + usize::from(across)];
                        let offers = filling.offers(operator, row, 0);
                        let cost = offers[usize::from(has(columns.pays(column), operator))].into();
                        all[place] = all[place].min(after.saturating_add(cost));
                    }
                }
            }
            if all == before {
                return all;
            }
        }
    }

    #[test]
    fn every_way_of_filling_equals_plain_sweeps() {
        let (mut far, mut dense) = (0, 0);
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let operators = [1, 2, 3, 6, 70][random.usize(..5)];
            let (height, width) = (
                random.usize(1..if seed % 8 == 0 && operators < 9 { 150 } else { 12 }),
                random.usize(1..150),
            );
            let rows = random_coordinate(&mut random, height, operators);
            let columns = random_coordinate(&mut random, width, operators);
            let dearest = [1, 1, 3, 60][random.usize(..4)];
            let costs: Vec<u8> =
                (0..operators).map(|_| random.u8(u8::from(dearest == 1)..=dearest)).collect();
            let always = vec![if random.bool() { u64::MAX } else { random.u64(..) }; rows.width()];
            let charges = Charges { costs: &costs, always };
            for previous in [columns.previous(), None] {
                let filling = Filling::new(&rows, &columns, &charges, previous).unwrap();
                dense += usize::from(filling.dense.is_some());
                let found = filling.run(&Budget::unlimited()).unwrap();
                for (&found, exact) in found.iter().zip(plain(&filling)) {
                    far += usize::from(found == FAR);
                    let is_right = u64::from(found) == exact
                        || found == FAR && exact > FAR.into()
                        || found == NO_WAY && exact == u64::MAX;
                    assert!(is_right, "seed {seed}: {found} for {exact}");
                }
            }
        }
        assert!(far > 0 && dense > 20);
    }
}
