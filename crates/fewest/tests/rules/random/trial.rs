//! Runs every query on one generated program, and compares the results with the plain search.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::LazyLock;

use fewest::rules::{Answer, Engine, Estimate, Rules, Solve, State, Tuning};
use fewest::{Error, Limits, Outcome};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::plain::{self, Player, Reach, Way};
use super::program::{Program, Style};

/// How often each search, and each kind of result, was seen.
pub type Tally = BTreeMap<String, usize>;

static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
    [1, 2, 3].map(|count| ThreadPoolBuilder::new().num_threads(count).build().unwrap())
});

/// Panics at the first disagreement, after printing the program.
pub fn trial(style: Style, bytes: Vec<u8>, tally: &mut Tally) {
    let mut program = Program::new(style, bytes);
    let others: Vec<plain::State> = (0..3).map(|_| program.any_state()).collect();
    let picks: Vec<usize> = (0..8).map(|_| program.dice.below(256)).collect();
    let _shown = ShownOnPanic(&program);

    let mut player = Player::new(&program);
    let Some((starts, start_cuts)) = player.starts() else {
        let error = program.build(Engine::Auto).unwrap_err().to_string();
        return assert!(error.contains("note: in `start"), "{error}");
    };
    let runs = match style {
        Style::Large => vec![(Engine::Compiled, 0), (Engine::Compiled, 2), (Engine::Auto, 1)],
        _ => vec![(Engine::Interpreter, 0), (Engine::Compiled, 1 + picks[0] % 2)],
    };
    let runs: Vec<(Rules, &ThreadPool)> = runs
        .into_iter()
        .map(|(engine, pool)| {
            (program.build(engine).unwrap_or_else(|error| panic!("{error}")), &POOLS[pool])
        })
        .collect();
    if starts.is_empty() {
        assert_eq!(runs[0].0.explore().run().unwrap().states(), 0);
        assert!(!runs[0].0.solve().run().unwrap().has_start);
    }
    let others = &others[..if matches!(style, Style::Large | Style::Crowded) { 0 } else { 3 }];
    let given = others.iter().map(|start| (vec![start.clone()], program.named(start)));
    for (starts, from) in
        (!starts.is_empty()).then(|| (starts, State::new())).into_iter().chain(given)
    {
        let mut reach = player.reach(&starts);
        // Sums of costs that overflow have a test of their own.
        if reach.states.last().is_some_and(|(_, way, _)| way.cost >= 1 << 62) {
            continue;
        }
        let end = reach.states.last().map_or(0, |(_, way, _)| way.cost);
        if program.has_waits() && end.saturating_mul(reach.states.len() as u64) < 5000 {
            let least = reach.states.iter().map(|(state, way, _)| (state.clone(), way.cost));
            assert_eq!(player.first_times(&starts, end), least.collect());
            *tally.entry("waits, against a clock".into()).or_default() += 1;
        }
        reach.cuts.extend(&start_cuts);
        let mut case = Comparison { program: &program, runs: &runs, starts, from, reach, tally };
        case.explore(picks[1]);
        case.solve(&picks, others);
    }
}

/// Compares only the states and costs that bytecode and machine code find, so that a fuzzer can try
/// many programs.
pub fn quick_trial(style: Style, bytes: Vec<u8>, tally: &mut Tally) {
    let program = Program::new(style, bytes);
    let _shown = ShownOnPanic(&program);
    let mut player = Player::new(&program);
    let Some((starts, start_cuts)) = player.starts().filter(|it| !it.0.is_empty()) else { return };
    let mut reach = player.reach(&starts);
    if reach.states.last().is_some_and(|(_, way, _)| way.cost >= 1 << 62) {
        return;
    }
    reach.cuts.extend(&start_cuts);
    let runs =
        [Engine::Auto, Engine::Compiled].map(|engine| (program.build(engine).unwrap(), &POOLS[0]));
    let mut case =
        Comparison { program: &program, runs: &runs, starts, from: State::new(), reach, tally };
    case.explore(0);
    let expected = case.expected(|state| player.is_goal(state));
    for (rules, _) in &runs {
        match rules.solve().estimate(Estimate::None).run() {
            Ok(answer) => case.check_answer(&answer, &expected, false),
            Err(error) => case.check_error(&error, &expected.faults),
        }
    }
}

impl Program {
    fn build(&self, engine: Engine) -> Result<Rules, Error> {
        let builder = Rules::builder(&self.text).engine(engine);
        self.settings.iter().fold(builder, |it, (name, value)| it.set(name, value.clone())).build()
    }
}

pub struct ShownOnPanic<'a>(pub &'a Program);

impl Drop for ShownOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("# with {:?}\n{}", self.0.settings, self.0.text);
        }
    }
}

struct Comparison<'a> {
    program: &'a Program,
    runs: &'a [(Rules, &'a ThreadPool)],
    starts: Vec<plain::State>,
    from: State,
    reach: Reach,
    tally: &'a mut Tally,
}

/// What a search for one goal must give.
struct Expected {
    best: Option<(Way, u128)>,
    /// The states in which the goal fails.
    faults: Vec<plain::State>,
}

impl Comparison<'_> {
    fn note(&mut self, what: impl Into<String>) {
        *self.tally.entry(what.into()).or_default() += 1;
    }

    /// The error must name a move, or the goal, and a reachable state in which that does fail.
    fn check_error(&mut self, error: &Error, goal_errors: &[plain::State]) {
        let Error::Rules(diagnostic) = error else { panic!("{error}") };
        let text = error.to_string();
        let note = text.lines().find_map(|line| line.strip_prefix("note: in the "));
        let (what, state) = note.and_then(|it| it.split_once(", in the state ")).expect(&text);
        let is_it = |known: &plain::State| self.program.named(known).to_string() == state;
        let is_real = match what.strip_prefix("move ") {
            Some(name) => {
                self.reach.faults.iter().any(|it| it.0 == name.trim_matches('`') && is_it(&it.1))
            }
            None => goal_errors.iter().any(is_it),
        };
        assert!(is_real, "from {}: {text}", self.from);
        let kinds = [
            "bounds",
            "zero",
            "overflow",
            "shift",
            "absent",
            "negative",
            "permutation",
            "require",
            "period",
        ];
        let kind = kinds.into_iter().find(|kind| diagnostic.message().contains(kind));
        self.note(format!("error: {}", kind.expect(&text)));
    }

    fn cut_by(&self) -> Vec<&str> {
        let variables = self.program.variables.iter();
        variables
            .filter(|name| self.reach.cuts.contains(&name.slot))
            .map(|name| &name.text[..])
            .collect()
    }

    fn explore(&mut self, pick: usize) {
        let sorted: BTreeSet<_> =
            self.reach.states.iter().map(|(state, way, _)| (way.cost, state)).collect();
        let all: Vec<(u64, State)> =
            sorted.into_iter().map(|(cost, state)| (cost, self.program.named(state))).collect();
        let layers: Vec<_> = all.chunk_by(|one, other| one.0 == other.0).collect();
        let counts: Vec<u64> = layers.iter().map(|layer| layer.len() as u64).collect();
        let distances: Vec<u64> = layers.iter().map(|layer| layer[0].0).collect();
        let farthest: Vec<State> =
            layers[layers.len() - 1].iter().take(10).map(|it| it.1.clone()).collect();
        let mut errors = BTreeSet::new();
        for (rules, pool) in self.runs {
            let (explore, mut listed) = (rules.explore().from(self.from.clone()), Vec::new());
            let result = pool.install(|| {
                explore.list(|distance, state| {
                    listed.push((distance, state));
                    ControlFlow::Continue(())
                })
            });
            let first_wrong = listed.iter().zip(&all).find(|(listed, plain)| listed != plain);
            assert_eq!(first_wrong, None, "from {}", self.from);
            let found = match result {
                Ok(found) => found,
                Err(error) => {
                    self.check_error(&error, &[]);
                    errors.insert(error.to_string());
                    continue;
                }
            };
            assert_eq!(self.reach.faults.iter().next(), None, "from {}", self.from);
            assert_eq!((listed.len(), found.stopped), (all.len(), None), "from {}", self.from);
            assert_eq!(
                (&found.counts, &found.distances, &found.farthest),
                (&counts, &distances, &farthest)
            );
            assert_eq!(found.cut_by, self.cut_by(), "from {}", self.from);
            self.note(format!("explore: {}", found.engine));

            let limited = explore.limits(self.some_limit(pick));
            let part = pool.install(|| limited.run()).unwrap();
            assert!(counts.starts_with(&part.counts) && distances.starts_with(&part.distances));
            assert!(
                part.stopped.is_some() || (&part.counts, &part.farthest) == (&counts, &farthest)
            );
        }
        assert!(errors.len() <= 1, "{errors:#?}");
    }

    fn some_limit(&self, pick: usize) -> Limits {
        let place = pick * self.reach.states.len() / 256;
        match pick % 3 {
            0 => Limits::new().max_cost(self.reach.states[place].1.cost),
            1 => Limits::new().max_states(place as u64),
            _ => Limits::new().memory(64 * place as u64 + 256),
        }
    }

    fn expected(&self, mut is_goal: impl FnMut(&plain::State) -> Option<bool>) -> Expected {
        let (mut best, mut faults) = (None::<(Way, u128)>, Vec::new());
        for (state, way, ways) in &self.reach.states {
            match (is_goal(state), &mut best) {
                (None, _) => faults.push(state.clone()),
                (Some(true), None) => best = Some((way.clone(), *ways)),
                (Some(true), Some((best, all)))
                    if (best.cost, best.steps.len()) == (way.cost, way.steps.len()) =>
                {
                    *all = all.saturating_add(*ways)
                }
                _ => {}
            }
        }
        Expected { best, faults }
    }

    fn solve(&mut self, picks: &[usize], others: &[plain::State]) {
        let mut player = Player::new(self.program);
        let mut queries = vec![(None, self.expected(|state| player.is_goal(state)))];
        let reached =
            |pick: &usize| &self.reach.states[(255 - pick) * self.reach.states.len() / 256].0;
        for goal in picks.iter().map(reached).chain(others) {
            queries
                .push((Some(self.program.named(goal)), self.expected(|state| Some(state == goal))));
        }
        let part = &reached(&picks[2])[..1];
        queries.insert(
            1,
            (Some(self.program.named(part)), self.expected(|state| Some(state.starts_with(part)))),
        );

        for (rules, pool) in self.runs {
            let solve = rules.solve().from(self.from.clone());
            for (place, (to, expected)) in queries.iter().enumerate() {
                let solve = to.iter().cloned().fold(solve.clone(), Solve::to);
                let variants = match place {
                    0..=2 if self.program.has_waits() => vec![solve],
                    0..=2 => vec![solve.clone(), solve.count()],
                    3 => vec![solve.limits(self.some_limit(picks[4]))],
                    _ if place + 1 == queries.len() => vec![solve],
                    _ => Vec::new(),
                };
                for solve in variants {
                    match pool.install(|| solve.run()) {
                        Ok(answer) => self.check_answer(&answer, expected, place == 3),
                        Err(error) => self.check_error(&error, &expected.faults),
                    }
                }
            }
            for (place, (to, expected)) in [0, 1 + picks[5] % 2, queries.len() - 1]
                .map(|it| &queries[it])
                .into_iter()
                .enumerate()
            {
                self.solve_with_estimates(rules, pool, to, expected, picks[place]);
            }
            let batch: Vec<_> = queries[2..].iter().map(|(to, _)| (None, to.clone())).collect();
            match pool.install(|| solve.run_all(&batch)) {
                Ok(answers) => {
                    for (answer, (_, expected)) in answers.iter().zip(&queries[2..]) {
                        self.check_answer(answer, expected, false);
                    }
                }
                Err(error) => self.check_error(&error, &[]),
            }
        }
    }

    /// Checks that no derived heuristic overestimates, and that each search with one finds the
    /// plain search's plans.
    fn solve_with_estimates(
        &mut self,
        rules: &Rules,
        pool: &ThreadPool,
        to: &Option<State>,
        expected: &Expected,
        pick: usize,
    ) {
        if self.reach.states.len() > 3000 || pick > 170 || self.program.has_waits() {
            return;
        }
        let tuning =
            Tuning { first_entries: 2 << (pick % 5), max_work: 1 << 22, ..Tuning::default() };
        let explore = rules.explore().from(self.from.clone()).limits(Limits::new().memory(2 << 20));
        match explore.verify_derived(to.as_ref(), tuning) {
            Err(Error::Stopped(_)) => return self.note("estimates: too large"),
            Ok(0) => return self.note("estimates: none"),
            Ok(count) => self.note(if count > 2 { "estimates: several" } else { "estimates: one" }),
            Err(error) => self.check_error(&error, &expected.faults),
        }
        let solve = to.iter().cloned().fold(rules.solve().from(self.from.clone()), Solve::to);
        for (has_a_star, has_ida_star) in [(true, false), (false, true), (true, true)] {
            // Alone, IDA* may never end, and cannot follow free moves.
            let limits = if has_a_star { Limits::new() } else { Limits::new().max_states(3000) };
            let solve = solve.clone().estimate(Estimate::Derived).limits(limits);
            let solve = solve.tuning(Tuning {
                has_a_star,
                has_ida_star,
                has_pdbs: !pick.is_multiple_of(4),
                has_additive_tree: pick % 2 == 1,
                ..tuning
            });
            let mut plans = Vec::new();
            let answer = pool.install(|| match pick / 5 % 3 {
                0 => solve.run(),
                1 => solve.count().run(),
                _ => solve.each_plan(|plan| {
                    plans.push(plan.to_string() + &format!("{:?}", plan.states().next()));
                    if plans.len() < 50 {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                }),
            });
            match answer {
                Ok(answer) => {
                    self.check_answer(&answer, expected, !has_a_star);
                    if let (Some((_, ways)), [_, ..], Outcome::Found(_)) =
                        (&expected.best, &plans[..], answer.outcome)
                    {
                        assert_eq!(plans.len() as u128, 50.min(*ways), "{plans:?}");
                        self.note("all plans");
                    }
                }
                Err(error) => self.check_error(&error, &expected.faults),
            }
        }
    }

    fn check_answer(&mut self, answer: &Answer, expected: &Expected, is_limited: bool) {
        let context = format!("from {}: {answer:?}", self.from);
        self.note(format!("solve: {}", answer.engine));
        match (&answer.outcome, &expected.best) {
            (Outcome::Found(plan), Some((way, ways))) => {
                let (moves, states) = Player::new(self.program).follow(&self.starts, way);
                let states: Vec<State> = states.iter().map(|it| self.program.named(it)).collect();
                assert_eq!((plan.cost(), plan.moves()), (way.cost, moves), "{context}");
                assert_eq!(plan.states().collect::<Vec<_>>(), states, "{context}");
                if let Some(counted) = plan.ways().filter(|_| *ways < u128::MAX) {
                    assert_eq!(counted, ways.to_string(), "{context}");
                    self.note(if *ways > 1 { "several ways" } else { "one way" });
                }
            }
            // A heuristic lets the search skip many states, and so the errors in them.
            (Outcome::Unreachable, None) if answer.guide().is_some() => self.note("ruled out"),
            (Outcome::Unreachable, None) => {
                assert!(self.reach.faults.is_empty(), "an error was hidden, {context}");
                assert_eq!(answer.cut_by, self.cut_by(), "{context}");
                self.note("unreachable");
            }
            (Outcome::Stopped(stop), best) if is_limited => {
                assert!(
                    best.as_ref().is_none_or(|(way, _)| stop.lower_bound <= way.cost),
                    "{context}"
                );
                self.note(format!("stopped: {}", stop.reason.name()));
            }
            _ => panic!("expected {:?}, {context}", expected.best),
        }
    }
}
