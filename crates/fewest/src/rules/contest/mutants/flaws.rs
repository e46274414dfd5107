//! The mistakes that people make in a search, and those of them that some rules allow.

use super::mistake::Mistake;
use crate::base::Budget;
use crate::rules::instance::Prepared;
use crate::rules::language::move_text;
use crate::rules::language::{
    Data, Element, Expr, Kind, Range, Schema, Span, StateItem, Template, ValueKind,
};

/// Each choice of a move is left out in turn only if there are at most this many.
const MAX_CHOICES: usize = 12;
/// Each element of a state's array is forgotten in turn only if there are at most this many.
const MAX_PARTS: i64 = 3;

/// Moves and variables are known by their indices in the file.
#[derive(Clone, PartialEq)]
pub(super) enum Flaw {
    None,
    /// A move is left out, or only its choice with these arguments.
    OmitsMove {
        schema: usize,
        arguments: Option<Vec<Data>>,
    },
    /// The visited set leaves out a variable, or one element of it.
    Forgets {
        variable: usize,
        element: Option<usize>,
    },
    /// No move may give a variable its first or last value, along one axis or along any.
    ShortRange {
        variable: usize,
        axis: Option<usize>,
        is_upper: bool,
    },
    /// A state keeps the cost at which it is first reached.
    KeepsFirstCost(Queue),
    /// Costs are lowered, but states are taken in the order in which they were queued.
    QueuesFreeMovesLast,
    /// A move that is open now is made only when it opens next.
    AlwaysWaits,
    /// The choices of this move end at the first that leads to a visited state.
    StopsAtVisited {
        schema: usize,
    },
    /// No move may lower a number of this variable, as in a table that is filled in order.
    OnlyForward {
        variable: usize,
    },
    /// Only the first or the last start is searched from. The others may still count as reached.
    OneStart {
        is_last: bool,
        marks_others: bool,
    },
    /// Each start is searched to the end before the next begins.
    StartsInTurn,
    StartIsNoGoal,
    KeepsVisited,
    CountsFromOne,
    ZeroIfUnreached,
    PrintsBackwards,
    /// A second cheapest way into a state counts only if that state is a goal.
    CountsTiesOnlyAtGoal,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Queue {
    Fifo,
    /// A move of cost 0 goes to the front.
    Deque,
    Heap,
    Stack,
}

impl Flaw {
    /// Whether its answers depend on the order in which the moves are tried.
    pub(super) fn depends_on_order(&self) -> bool {
        matches!(
            self,
            Self::Forgets { .. }
                | Self::KeepsFirstCost(_)
                | Self::QueuesFreeMovesLast
                | Self::StopsAtVisited { .. }
                | Self::KeepsVisited
        )
    }
}

#[derive(Default)]
struct Flaws(Vec<Mistake<Flaw>>);

pub(super) fn list(prepared: &Prepared, budget: &Budget) -> Vec<Mistake<Flaw>> {
    let template = &prepared.template;
    let mut flaws = Flaws::default();
    if template.states.is_empty() {
        return flaws.0;
    }
    flaws.of_visited_set(template);
    flaws.of_costs(template);
    flaws.of_ends(template);
    for (index, schema) in template.moves.iter().enumerate() {
        flaws.of_move(index, schema, prepared, budget);
    }
    for (index, item) in template.states.iter().enumerate() {
        flaws.of_range(index, item);
    }
    flaws.0
}

impl Flaws {
    fn add(&mut self, change: Flaw, span: Span, does: impl Into<String>) {
        self.0.push(Mistake { does: does.into(), span, change });
    }

    fn of_visited_set(&mut self, template: &Template) {
        for (variable, StateItem { name, span, lengths, .. }) in template.states.iter().enumerate()
        {
            if template.states.len() > 1 {
                let does = format!("marks states as visited without `{name}`");
                self.add(Flaw::Forgets { variable, element: None }, *span, does);
            }
            if let Some(&Kind::Constant(Data::Number(len @ 2..=MAX_PARTS), _)) =
                lengths.first().map(|len| &len.kind)
            {
                for element in 0..len as usize {
                    let does = format!("marks states as visited without `{name}[{element}]`");
                    self.add(Flaw::Forgets { variable, element: Some(element) }, *span, does);
                }
            }
        }
        if template.cases.is_some() {
            let does = "keeps its visited states from one case to the next";
            self.add(Flaw::KeepsVisited, template.states[0].span, does);
        }
    }

    fn of_costs(&mut self, template: &Template) {
        let does = "takes the newest state from its queue, and so goes depth first";
        self.add(Flaw::KeepsFirstCost(Queue::Stack), template.states[0].span, does);
        if template.moves.iter().all(|schema| schema.period.is_some())
            && let Some(Expr { span, .. }) =
                template.moves.first().and_then(|it| it.period.as_ref())
        {
            self.add(Flaw::AlwaysWaits, *span, "waits for the next departure although one is now");
        }
        let mut costs =
            template.moves.iter().filter_map(|it| it.cost.as_ref().or(it.opens.as_ref()));
        let Some(Expr { span, .. }) = costs.next() else { return };
        let keeps = "keeps the cost at which it first reaches a state";
        let does = format!("{keeps}, although a later way may be cheaper");
        for queue in [Queue::Fifo, Queue::Deque, Queue::Heap] {
            self.add(Flaw::KeepsFirstCost(queue), *span, &does);
        }
        let does =
            "queues a free or cheap move last, and stops at the first goal that it takes out";
        self.add(Flaw::QueuesFreeMovesLast, *span, does);
    }

    /// The mistakes with starts and goals, and with what is reported of them.
    fn of_ends(&mut self, template: &Template) {
        let defined = &template.defined;
        let asks = defined.output.as_ref().map(|output| output.asks).unwrap_or_default();
        if let Some(start) = defined.starts.first()
            && (defined.starts.len() > 1 || !start.ranges.is_empty())
        {
            for (is_last, marks_others) in
                [(false, false), (false, true), (true, false), (true, true)]
            {
                self.add(
                    Flaw::OneStart { is_last, marks_others },
                    start.span,
                    "begins at only one of the starts",
                );
            }
            let does = "finishes with one start before it begins at the next";
            self.add(Flaw::StartsInTurn, start.span, does);
        }
        if let Some(goal) = &defined.goal {
            self.add(Flaw::StartIsNoGoal, goal.span, "never tests whether the start is the goal");
        }
        let span = asks.states.or(defined.goal.as_ref().map(|goal| goal.span));
        let span = span.unwrap_or(template.states[0].span);
        self.add(Flaw::CountsFromOne, span, "counts one move too many, as if the start cost 1");
        self.add(Flaw::ZeroIfUnreached, span, "gives the cost 0 to what it does not reach");
        if asks.plan {
            self.add(
                Flaw::PrintsBackwards,
                span,
                "prints its plan backwards, from the goal to the start",
            );
        }
        if asks.best_plans {
            let does = "counts only the first way into each state before the goal";
            self.add(Flaw::CountsTiesOnlyAtGoal, span, does);
        }
    }

    fn of_move(&mut self, index: usize, schema: &Schema, prepared: &Prepared, budget: &Budget) {
        let Schema { name, span, .. } = schema;
        if let Some(Range::Between { .. }) = schema.ranges.last() {
            let does =
                format!("tries no longer `{name}` once a shorter one ends at a visited state");
            self.add(Flaw::StopsAtVisited { schema: index }, *span, does);
        }
        if prepared.template.moves.len() > 1 {
            let does = format!("never makes the move `{name}`");
            self.add(Flaw::OmitsMove { schema: index, arguments: None }, *span, does);
        }
        let choices = fixed_choices(schema, prepared, budget);
        for arguments in choices.iter().filter(|_| (2..=MAX_CHOICES).contains(&choices.len())) {
            let does = format!("never makes the move `{}`", move_text(schema, arguments));
            let arguments = Some(arguments.clone());
            self.add(Flaw::OmitsMove { schema: index, arguments }, *span, does);
        }
    }

    fn of_range(&mut self, variable: usize, item: &StateItem) {
        let StateItem { name, span, element, .. } = item;
        let forward = match element {
            Element::Number(_) => Some(format!("never makes a move that lowers `{name}`")),
            Element::Cell(_) => Some(format!("moves `{name}` only down and to the right")),
            Element::Enum(_) | Element::Permutation(_) => None,
        };
        if let Some(does) = forward {
            self.add(Flaw::OnlyForward { variable }, *span, does);
        }
        for (is_upper, end) in [(false, "first"), (true, "last")] {
            let flaw = |axis| Flaw::ShortRange { variable, axis, is_upper };
            match element {
                Element::Number(_) => {
                    let does = format!("never lets `{name}` reach the {end} value of its range");
                    self.add(flaw(None), *span, does);
                }
                Element::Cell(_) => {
                    let does = format!("never lets `{name}` enter the {end} row or column");
                    self.add(flaw(None), *span, does);
                    for (axis, line) in ["row", "column"].into_iter().enumerate() {
                        let does = format!("never lets `{name}` enter the {end} {line}");
                        self.add(flaw(Some(axis)), *span, does);
                    }
                }
                Element::Enum(_) | Element::Permutation(_) => {}
            }
        }
    }
}

/// The arguments of each choice of a move, unless they depend on the input or the state.
fn fixed_choices(schema: &Schema, prepared: &Prepared, budget: &Budget) -> Vec<Vec<Data>> {
    let is_fixed = |wanted: usize| {
        prepared.template.values.iter().any(|item| {
            item.uses == 0
                && matches!(item.kind, ValueKind::Constant { slot, .. } if slot == wanted)
        })
    };
    let mut may_vary = |kind: &Kind| match *kind {
        Kind::Global(slot, _) => !is_fixed(slot),
        Kind::Call(..) => true,
        _ => false,
    };
    let mut ranges = schema.ranges.iter().flat_map(Range::expressions);
    let mut choices = Vec::new();
    if schema.picked.is_empty() && !ranges.any(|range| range.any(&mut may_vary)) {
        // An error here is also one of every case, and is reported there.
        let _ = prepared.base.compute(budget, |interpreter| {
            interpreter.each_choice(schema, &mut |arguments| {
                choices.extend((choices.len() <= MAX_CHOICES).then(|| arguments.to_vec()));
                Ok(())
            })
        });
    }
    choices
}
