//! Which pattern databases to build next. Each step is a little larger than the last, so that
//! a search can buy them as it finds that it needs them.

use std::sync::Arc;

use foldhash::HashMap;

use super::coordinate::{Coordinate, MAX_STATES};
use super::derived::{Abstractions, Derived};
use super::pattern_database::PatternDatabase;
use crate::StopReason;
use crate::base::limits::Budget;

/// The entries below which tables grow in long steps.
const SMALL: f64 = 2e6;
/// The most tables of which the largest is taken.
const MAX_TABLES: usize = 8;
/// The most that are built for that, which is enough for any memory.
const MAX_STEPS: usize = 32;
/// With more atoms, pairs of them are not compared.
const MAX_COMPARED: usize = 64;

/// How many states of a coordinate are looked at.
const SAMPLES: usize = 64;

/// The rows and the columns of a table.
pub(super) type Pattern = [Arc<Coordinate>; 2];

fn entries([rows, columns]: &Pattern) -> usize {
    rows.len() * columns.len()
}

/// The tables so far, and what is known about the next.
pub(crate) struct Selection {
    pub(super) abstractions: Arc<Abstractions>,
    pub(super) tables: Vec<Arc<PatternDatabase>>,
    /// By their atoms; `None` for one that is too large.
    coordinates: HashMap<Vec<usize>, Option<Arc<Coordinate>>>,
    /// Their bytes, and the most that they may have.
    coordinate_bytes: usize,
    pub(super) max_coordinate_bytes: u64,
    /// Its clock and interrupt end the choosing, which can take seconds.
    budget: Budget,
    /// The atoms of each table that has been built, and may have been dropped since.
    built: Vec<Vec<usize>>,
    /// For each two atoms, how much more their table gives than their own two do.
    gains: Option<Vec<Vec<i64>>>,
    /// The entries that the last step allowed a table.
    pub(super) limit: f64,
    /// What the first step allows.
    first: f64,
    next: Option<Vec<Pattern>>,
}

impl Selection {
    /// The first tables have about `first` entries each.
    pub(crate) fn new(abstractions: Arc<Abstractions>, first: usize, budget: &Budget) -> Self {
        let control = &abstractions.atoms.control;
        let trivial = Arc::new(Coordinate::trivial(control.operators, control.roots.len()));
        let coordinates = HashMap::from_iter([(Vec::new(), Some(trivial))]);
        Self {
            abstractions,
            tables: Vec::new(),
            coordinates,
            coordinate_bytes: 0,
            max_coordinate_bytes: u64::MAX,
            budget: budget.clone(),
            built: Vec::new(),
            gains: None,
            limit: 0.0,
            first: first as f64,
            next: None,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    /// The memory that is in use.
    pub(crate) fn bytes(&self) -> usize {
        let tables = self.tables.iter().map(|table| table.distances.len());
        tables.sum::<usize>() + self.coordinate_bytes
    }

    /// The heuristic that the tables so far make.
    pub(crate) fn heuristic(&mut self) -> Derived {
        let atoms = &self.abstractions.clone().atoms;
        let is_kept = |atom: &usize| self.tables.iter().any(|it| it.atoms().any(|it| it == *atom));
        let left: Vec<usize> = atoms.free().filter(|atom| !is_kept(atom)).collect();
        let mut rest = self.packed(&left, if self.tables.is_empty() { 0 } else { 4096 });
        if self.tables.is_empty() {
            rest.push(Arc::new(atoms.control.clone()));
        }
        Derived::new(self.abstractions.clone(), &self.tables, rest)
    }

    /// About how many nanoseconds the next step takes; `None` if there is none that fits beside those in `memory`.
    pub(crate) fn next_effort(&mut self, memory: u64) -> Option<usize> {
        if self.next.is_none() {
            self.max_coordinate_bytes = memory / 2;
            let room = memory.saturating_sub(self.bytes() as u64) as f64 * 8.0 / 9.0;
            let next = if self.abstractions.atoms.add_up {
                self.next_sum()
            } else {
                self.next_table(room)
            };
            let room = room.min(memory.saturating_sub(self.bytes() as u64) as f64);
            let fits = |next: &Vec<Pattern>| next.iter().map(entries).sum::<usize>() as f64 <= room;
            self.next = Some(next.filter(fits).unwrap_or_default());
        }
        let effort = |pattern: &Pattern| {
            let is_dense =
                !self.abstractions.atoms.add_up && !pattern.iter().any(|it| it.has_guards);
            // Dense layers take a third as long. Past the first few tables, though, one more saves little.
            entries(pattern) * if is_dense && entries(pattern) < 1 << 27 { 7 } else { 20 }
        };
        self.next.as_ref().filter(|next| !next.is_empty()).map(|next| next.iter().map(effort).sum())
    }

    /// Takes the step that [`next_effort`](Self::next_effort) told of.
    pub(crate) fn step(&mut self, budget: &Budget) -> Result<(), StopReason> {
        let is_added = self.abstractions.atoms.add_up;
        let mut tables = if is_added { Vec::new() } else { self.tables.clone() };
        for [rows, columns] in self.next.clone().unwrap_or_default() {
            budget
                .announce(|| format!("building a table of {} entries", rows.len() * columns.len()));
            let charges = self.abstractions.charges(is_added, tables.is_empty());
            tables.push(Arc::new(PatternDatabase::new(rows, columns, &charges, budget)?));
        }
        if !is_added {
            // A table is of no more use once the newest keeps all its atoms.
            let newest: Vec<usize> = tables.last().into_iter().flat_map(|it| it.atoms()).collect();
            self.built.push(newest.clone());
            let mut later = tables.len();
            tables.retain(|table| {
                later -= 1;
                later == 0 || !table.atoms().all(|atom| newest.contains(&atom))
            });
            let mut ranked: Vec<_> =
                tables.into_iter().map(|table| (table.strength(), table)).collect();
            ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
            tables = ranked.into_iter().take(MAX_TABLES).map(|pair| pair.1).collect();
        }
        self.tables = tables;
        self.next = None;
        Ok(())
    }

    /// Takes no further step.
    pub(crate) fn stop(&mut self) {
        self.next = Some(Vec::new());
    }

    /// The coordinate that keeps `atoms`; `None` if it is too large, or the work must stop.
    pub(super) fn coordinate(&mut self, atoms: &[usize]) -> Option<Arc<Coordinate>> {
        if let Some(known) = self.coordinates.get(atoms) {
            return known.clone();
        }
        self.budget.poll(0).ok()?;
        let all = &self.abstractions.clone().atoms;
        let (before, last) = match atoms.strip_suffix(&all.control.atoms[..]) {
            Some(before) if before.len() < atoms.len() => (before, &all.control),
            _ => (&atoms[..atoms.len() - 1], &all.all.get(*atoms.last()?)?.coordinate),
        };
        let product = self.coordinate(before).and_then(|before| before.times(last)).map(Arc::new);
        let room = self.max_coordinate_bytes.saturating_sub(self.coordinate_bytes as u64);
        let product = product.filter(|it| atoms.len() == 1 || it.bytes() as u64 <= room);
        self.coordinate_bytes += product.as_ref().map_or(0, |it| it.bytes());
        self.coordinates.insert(atoms.to_vec(), product.clone());
        product
    }

    /// The control comes last, so that the entries which a move of it joins are near each other.
    fn pattern(&mut self, rows: &[usize], columns: &[usize]) -> Option<Pattern> {
        let columns = [columns, &self.abstractions.atoms.control.atoms].concat();
        Some([self.coordinate(rows)?, self.coordinate(&columns)?])
    }

    /// `atoms` in order, in coordinates of at most `most` states, or of one atom.
    fn packed(&mut self, atoms: &[usize], most: usize) -> Vec<Arc<Coordinate>> {
        let mut all = Vec::new();
        let mut first = 0;
        while first < atoms.len() {
            let mut fits = |end: usize| {
                self.coordinate(&atoms[first..end])
                    .filter(|it| it.len() <= most || end == first + 1)
            };
            let Some(largest) = (first + 1..=atoms.len()).map_while(&mut fits).last() else {
                break;
            };
            first += largest.atoms.len();
            all.push(largest);
        }
        all
    }

    /// The product of the numbers of the atoms' states.
    fn bound(&self, atoms: &[usize]) -> f64 {
        atoms.iter().map(|&atom| self.abstractions.atoms.len_of(atom) as f64).product()
    }

    /// Tables that share the atoms out, with more in the largest than now.
    fn next_sum(&mut self) -> Option<Vec<Pattern>> {
        let present = self.tables.iter().map(|table| table.atoms().count()).max();
        loop {
            self.budget.poll(0).ok()?;
            self.limit = self.first.max(2.0 * self.limit);
            let groups = self.groups();
            let control = self.abstractions.atoms.control.atoms.len();
            if groups.iter().map(|group| group.len() + control).max() > present {
                return groups.iter().map(|group| self.split(group)).collect();
            }
            if groups.len() == 1 {
                return None;
            }
        }
    }

    /// The table for `group` whose two coordinates are nearest in size.
    fn split(&mut self, group: &[usize]) -> Option<Pattern> {
        let control = self.abstractions.atoms.control.len() as f64;
        let larger =
            |at: &usize| self.bound(&group[..*at]).max(self.bound(&group[*at..]) * control);
        let at = (0..=group.len()).min_by(|one, other| larger(one).total_cmp(&larger(other)))?;
        self.pattern(&group[..at], &group[at..])
    }

    /// The atoms in groups within the limit, with those together that get in each other's way.
    fn groups(&mut self) -> Vec<Vec<usize>> {
        let gains = self.gains.take().unwrap_or_else(|| self.gains());
        let atoms = &self.abstractions.atoms;
        let most = self.limit / atoms.control.len() as f64;
        let gain = |atom: usize, group: &[usize]| {
            group.iter().map(|&other| gains[atom][other]).sum::<i64>()
        };
        // An atom that many others must make way for, like the largest disc, gains most from a large group.
        let mut left: Vec<usize> = atoms.free().collect();
        left.sort_by_cached_key(|&atom| std::cmp::Reverse(atoms.guards_on(atom)));
        let mut groups: Vec<Vec<usize>> = vec![Vec::new()];
        while !left.is_empty() {
            let last = groups.len() - 1;
            let group = &mut groups[last];
            let fits = |place: &usize| {
                group.is_empty() || self.bound(group) * self.bound(&left[*place..=*place]) <= most
            };
            match (0..left.len()).rev().filter(fits).max_by_key(|&it| gain(left[it], group)) {
                Some(place) => group.push(left.remove(place)),
                None => groups.push(Vec::new()),
            }
        }
        let places: Vec<(usize, usize)> = groups
            .iter()
            .enumerate()
            .flat_map(|(it, group)| (0..group.len()).map(move |at| (it, at)))
            .collect();
        let mut has_gained = places.len() <= MAX_COMPARED;
        while std::mem::take(&mut has_gained) {
            for (&(one, at), &(other, other_at)) in
                places.iter().flat_map(|it| places.iter().map(move |other| (it, other)))
            {
                let (a, b) = (groups[one][at], groups[other][other_at]);
                let now = gain(a, &groups[one]) + gain(b, &groups[other]);
                let swapped = gain(a, &groups[other]) + gain(b, &groups[one]) - 2 * gains[a][b];
                if one != other && swapped > now && atoms.len_of(a) == atoms.len_of(b) {
                    (groups[one][at], groups[other][other_at]) = (b, a);
                    has_gained = true;
                }
            }
        }
        self.gains = Some(gains);
        groups
    }

    /// In thousandths of a move.
    fn gains(&mut self) -> Vec<Vec<i64>> {
        let abstractions = self.abstractions.clone();
        let atoms = &abstractions.atoms;
        let mut gains = vec![vec![0; atoms.all.len()]; atoms.all.len()];
        let charges = abstractions.charges(true, false);
        let mut mean = |rows: &[usize], columns: &[usize]| {
            self.budget.poll(0).ok()?;
            let [rows, columns] = self.pattern(rows, columns).filter(|it| entries(it) < 1 << 17)?;
            Some(PatternDatabase::new(rows, columns, &charges, &self.budget).ok()?.strength())
        };
        let alone: Vec<_> = atoms
            .free()
            .take(MAX_COMPARED)
            .filter_map(|it| Some((it, mean(&[], &[it])?)))
            .collect();
        for (place, &(one, first)) in alone.iter().enumerate() {
            for &(other, second) in &alone[..place] {
                let gain = mean(&[one], &[other]).map_or(0.0, |both| both - first - second);
                gains[one][other] = (1000.0 * gain).round() as i64;
                gains[other][one] = gains[one][other];
            }
        }
        gains
    }

    /// One more table to take the largest of: large, and unlike the others. Several tables prune more
    /// than one of their size together (Holte and others, 2004), so each is only a little larger than the last.
    fn next_table(&mut self, room: f64) -> Option<Vec<Pattern>> {
        if self.built.len() >= MAX_STEPS {
            return None;
        }
        let held: usize = self.tables.iter().map(|table| table.distances.len()).sum();
        // Small tables take less time than choosing them does.
        self.limit = self.first.max(self.limit * if self.limit < SMALL { 4.0 } else { 1.4 });
        loop {
            self.budget.poll(0).ok()?;
            let best = self.best_table(self.limit.min(room));
            let is_last = self.limit >= room.min((MAX_STATES * MAX_STATES) as f64);
            match best {
                Some((merit, pattern))
                    if merit > self.limit / 8.0 || is_last && merit > held as f64 / 32.0 =>
                {
                    return Some(vec![pattern]);
                }
                _ if is_last => return None,
                _ => self.limit *= 1.5,
            }
        }
    }

    fn best_table(&mut self, limit: f64) -> Option<(f64, Pattern)> {
        let abstractions = self.abstractions.clone();
        let atoms = &abstractions.atoms;
        let free: Vec<usize> = atoms.free().collect();
        let control = atoms.control.len();
        let mut sides = vec![self.coordinate(&[])?];
        // Each size is the next that matters for pieces that have about 16 places.
        for most in
            [16, 256, 4096, MAX_STATES].into_iter().filter(|&it| it as f64 <= 16.0 * limit.sqrt())
        {
            // Atoms that share no field are kept apart while there is a choice, since that wastes no entry.
            for family in free.chunk_by(|&one, &other| atoms.share_fields(one, other)) {
                sides.extend(self.packed(family, most));
            }
            sides.extend(self.packed(&free, most));
        }
        sides.sort_by(|one, other| (other.len(), &one.atoms).cmp(&(one.len(), &other.atoms)));
        sides.dedup_by(|one, other| one.atoms == other.atoms);
        sides.truncate(MAX_COMPARED);
        let mut random = fastrand::Rng::with_seed(0);
        let sample = |side: &Arc<Coordinate>| {
            [(); SAMPLES].map(|()| atoms.taken(side, random.usize(..side.len())))
        };
        let samples: Vec<_> = sides.iter().map(sample).collect();
        let mut candidates = Vec::new();
        for (place, rows) in sides.iter().enumerate() {
            for (other, columns) in sides.iter().enumerate().skip(place) {
                let size = (rows.len() * columns.len() * control) as f64;
                if size <= limit && !rows.atoms.iter().any(|atom| columns.atoms.contains(atom)) {
                    let kept = [&rows.atoms[..], &columns.atoms].concat();
                    // Entries in which two pieces share a field are wasted.
                    let fit =
                        samples[place].iter().zip(samples[other]).filter(|(a, b)| *a & b == 0);
                    let size = size * fit.count().max(1) as f64 / SAMPLES as f64;
                    candidates.push((size * self.novelty(&kept, size), rows, columns));
                }
            }
        }
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        candidates.into_iter().find_map(|(merit, rows, columns)| {
            Some((merit, self.pattern(&rows.atoms, &columns.atoms)?))
        })
    }

    /// Between 0, if a table has all of `atoms` already, and 1, if none has any.
    fn novelty(&self, atoms: &[usize], size: f64) -> f64 {
        if self.built.iter().any(|built| atoms.iter().all(|atom| built.contains(atom))) {
            return 0.0;
        }
        let mut likeness = 0.0;
        for table in &self.tables {
            let shared: Vec<usize> = table.atoms().filter(|atom| atoms.contains(atom)).collect();
            if shared.len() == atoms.len() {
                return 0.0;
            }
            let share = self.bound(&shared).ln() / self.bound(atoms).ln();
            likeness += share * share * (table.distances.len() as f64 / size).min(1.0);
        }
        (-likeness).exp()
    }
}
