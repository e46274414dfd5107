//! The searches that one case's `output` asks for.

use std::cell::{Cell, OnceCell, RefCell};

use foldhash::HashMap;

use crate::base::{Budget, Error, filled};
use crate::packed::solve::{BestPlans, Path, Reached};
use crate::packed::{Distances, Goal, Task};
use crate::rules::instance::{Instance, Rules};
use crate::rules::language::{
    Among, Asks, Data, MAX_ELEMENTS, MAX_NESTING, Numbers, Question, Ran, Results,
};

/// `distance` keeps an array over all the values of its variables if those are at most this many,
/// or at most that many for each state that is reached.
const SMALL_TABLE: usize = 1 << 16;
const ENTRIES_PER_STATE: usize = 16;

pub(super) struct Searches<'a> {
    pub(super) rules: &'a Rules,
    /// The number of the case, counted from 1.
    case: usize,
    asks: Asks,
    budget: &'a Budget,
    /// The best plan. It has only its cost, unless the output asks for its moves or states.
    pub(super) path: OnceCell<Option<Path>>,
    up_to_goals: OnceCell<Reached>,
    best: OnceCell<BestPlans>,
    all: OnceCell<Distances>,
    /// How many states are reached, and the cost of the last.
    pub(super) extent: Cell<Option<(u64, u64)>>,
    /// The results of [`Results::least_costs`], by their variables.
    least: RefCell<HashMap<Vec<usize>, Option<Data>>>,
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl<'a> Searches<'a> {
    pub(super) fn new(rules: &'a Rules, case: usize, asks: Asks, budget: &'a Budget) -> Self {
        Self {
            rules,
            case,
            asks,
            budget,
            path: OnceCell::new(),
            up_to_goals: OnceCell::new(),
            best: OnceCell::new(),
            all: OnceCell::new(),
            extent: Cell::new(None),
            least: RefCell::default(),
        }
    }

    pub(super) fn path(&self) -> Result<Option<&Path>, Error> {
        let find = || match (self.asks.best_plans, self.asks.plan) {
            (true, true) => Ok(self.best()?.first()),
            (true, false) => Ok(self.up_to_goals()?.cost().map(Path::costing)),
            (false, plan) => self.rules.best_path(!plan, &self.budget.share(1)),
        };
        Ok(once(&self.path, find)?.as_ref())
    }

    fn up_to_goals(&self) -> Result<&Reached, Error> {
        once(&self.up_to_goals, || self.rules.0.reach_goals(self.budget))
    }

    pub(super) fn best(&self) -> Result<&BestPlans, Error> {
        let plans = |task: Task, _: &dyn Goal| self.up_to_goals()?.plans(task);
        once(&self.best, || self.rules.0.with_task(self.budget, plans))
    }

    /// The number of shortest plans if all moves cost 1, where `add` sums two counts.
    fn count_by_layers(&self, add: impl Fn(u64, u64) -> u64) -> Result<Option<u64>, Error> {
        let reached = self.up_to_goals()?;
        self.rules.0.with_task(self.budget, |task, _| reached.count_by_layers(task, add))
    }

    /// The least cost of each value of some `slots` of a one-word state, unless those are too many.
    fn least_costs_of(&self, slots: &[usize], len: usize) -> Result<Option<Numbers>, Error> {
        let instance = &*self.rules.0;
        if let Some(survey) = instance.survey(Some(slots), self.budget)? {
            self.extent.set(Some(survey.extent));
            return Ok(survey.least_costs);
        }
        let all = self.all()?;
        if len > SMALL_TABLE.max(ENTRIES_PER_STATE * all.extent().0 as usize) {
            return Ok(None);
        }
        let least = self.budget.check_bytes(8 * len).and_then(|()| filled(len, u64::MAX));
        let Ok(mut least) = least else { return Ok(None) };
        all.each(|cost, words| {
            let least = &mut least[instance.layout.index_among(slots, words[0])];
            *least = cost.min(*least);
            Ok::<(), Error>(())
        })?;
        Ok(Some(Numbers::I64(bytemuck::cast_vec(least))))
    }

    fn all(&self) -> Result<&Distances, Error> {
        let all = once(&self.all, || self.rules.0.distances(self.budget))?;
        self.extent.set(Some(all.extent()));
        Ok(all)
    }

    fn extent(&self) -> Result<(u64, u64), Error> {
        if let Some(extent) = self.extent.get() {
            return Ok(extent);
        }
        let (extent, distances) = self.rules.0.extent(self.budget)?;
        if let Some(distances) = distances {
            self.all.get_or_init(|| distances);
        }
        self.extent.set(Some(extent));
        Ok(extent)
    }
}

impl Results for Searches<'_> {
    fn number(&self, question: Question) -> Result<Option<i64>, Error> {
        Ok(Some(match question {
            Question::Case => self.case as i64,
            Question::Found => self.path()?.is_some().into(),
            Question::Cost => self.path()?.map_or(-1, |path| path.cost as i64),
            Question::Ways => {
                return Ok(match self.count_by_layers(u64::saturating_add)? {
                    Some(count) => count.try_into().ok(),
                    None => self.best()?.count(),
                });
            }
            Question::Reached => self.extent()?.0 as i64,
            _ => match self.extent()? {
                (0, _) => -1,
                (_, last) => last as i64,
            },
        }))
    }

    fn ways_modulo(&self, modulus: u64) -> Result<Option<i64>, Error> {
        let count = match self.count_by_layers(|one, other| (one + other) % modulus)? {
            None => self.best()?.count_modulo(modulus),
            count => count,
        };
        Ok(count.map(|count| count as i64))
    }

    fn each_move(&self, visit: &mut dyn FnMut(&str)) -> Result<(), Error> {
        let names = self.path()?.into_iter().flat_map(|path| self.rules.0.move_names(path));
        names.for_each(|name| visit(&name));
        Ok(())
    }

    fn path_of(&self, variable: usize) -> Result<Option<Data>, Error> {
        let Instance { program, layout, .. } = &*self.rules.0;
        let states = self.path()?.map_or(&[][..], |path| &path.states).chunks_exact(layout.words);
        let slots = &layout.slots[layout.spans[variable].clone()];
        let shape = &program.variables[variable].shape;
        let fits =
            (1..=MAX_ELEMENTS).contains(&(states.len() * slots.len())) && shape.len() < MAX_NESTING;
        let numbers = states.flat_map(|state| slots.iter().map(|slot| slot.get(state)));
        Ok(fits.then(|| Data::dense(numbers.collect(), shape)))
    }

    fn each_state(
        &self,
        among: Among,
        visit: &mut dyn FnMut(u64, Vec<Data>) -> Ran<()>,
    ) -> Ran<()> {
        let instance = &*self.rules.0;
        let mut visit = |cost, words: &[u64]| {
            visit(cost, instance.layout.unpack(&instance.program.variables, words))
        };
        let states = match among {
            Among::Reached => return self.all()?.each(visit),
            Among::BestPlans => &self.best()?.states()[..],
            Among::Plan => self.path()?.map_or(&[][..], |path| &path.states),
        };
        states.chunks_exact(instance.layout.words).try_for_each(|words| visit(0, words))
    }

    fn least_costs(&self, variables: &[usize]) -> Result<Option<Data>, Error> {
        if let Some(known) = self.least.borrow().get(variables) {
            return Ok(known.clone());
        }
        let layout = &self.rules.0.layout;
        let slots: Vec<usize> = variables.iter().flat_map(|&it| layout.spans[it].clone()).collect();
        let lengths: Vec<usize> = slots.iter().map(|&slot| layout.slots[slot].values()).collect();
        let len = lengths.iter().copied().fold(1, usize::saturating_mul);
        let fits =
            layout.words == 1 && (1..=MAX_NESTING).contains(&slots.len()) && len <= MAX_ELEMENTS;
        let costs = if fits { self.least_costs_of(&slots, len)? } else { None };
        let costs = costs.map(|costs| Data::dense(costs, &lengths[1..]));
        self.least.borrow_mut().insert(variables.into(), costs.clone());
        Ok(costs)
    }

    fn distance(&self, variable: usize, value: &Data) -> Result<Option<i64>, Error> {
        let Instance { program, layout, .. } = &*self.rules.0;
        if program.variables.len() > 1 {
            return Ok(None);
        }
        if !program.variables[variable].admits(value, 0) {
            return Ok(Some(-1));
        }
        let mut state = Vec::new();
        layout.pack(std::slice::from_ref(value), &mut state);
        Ok(Some(self.all()?.cost_of(&state).map_or(-1, |cost| cost as i64)))
    }
}
