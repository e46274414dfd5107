//! What machine code does where it has no room, and how cases share it.

use super::{Driver, Native, Reusable};
use crate::packed::{BfsQueue, Expansion};
use crate::rules::compile::lower::ir::Operand::{Constant, Register};
use crate::rules::compile::lower::ir::{Code, Instruction, Op, Operand, Pure};

const ONE_WORD: Driver = Driver::Batch { words: 1, emitted_words: 1 };

fn emit(word: Operand) -> Op {
    Op::Emit { words: vec![word], number: Constant(0), cost: Constant(1) }
}

fn compile(code: &Code, driver: Driver) -> Native {
    Reusable::new(code, driver).compile(code).unwrap()
}

/// How many of `states` the code finishes, and what it emits.
fn run(native: &Native, states: &[u64]) -> (usize, Vec<u64>) {
    let mut out = Expansion::default();
    (native.run(&mut [0], states, 0, &mut out, &[]).0, out.states)
}

/// Code that emits the result of `instruction` on the state and `number`.
fn applying(instruction: Instruction, number: i64) -> Code {
    let result = Pure::Binary(instruction, Register(0), Constant(number));
    let ops = vec![Op::Define(0, Pure::Word(0)), Op::Define(1, result), emit(Register(1))];
    Code { ops, registers: 2, labels: 1, most_emitted: 1, tables: Vec::new() }
}

#[test]
fn a_state_whose_successors_have_no_room_is_given_back() {
    let ops = vec![emit(Constant(7)), emit(Constant(8))];
    let code = Code { ops, labels: 1, most_emitted: 1, ..Code::default() };
    assert_eq!(run(&compile(&code, ONE_WORD), &[0; 5]), (2, vec![7, 8, 7, 8]));
}

#[test]
fn a_search_stops_where_its_queue_has_no_room() {
    let driver = Driver::Bfs { keeps_parents: false, has_deadline: false };
    let native = compile(&applying(Instruction::Add, 1), driver);
    for (state_room, end_room) in [(5, 50), (50, 5)] {
        let (mut states, mut ends) = (Vec::with_capacity(state_room), Vec::with_capacity(end_room));
        states.push(0);
        ends.push(1);
        let seen = vec![0; 16];
        let mut queue =
            BfsQueue { seen, states, parents: None, head: 0, ends, depth: 0, max_depth: 99 };
        native.run_bfs(&mut queue, 99, &[]);
        assert!(
            queue.states.len() == queue.states.capacity()
                || queue.ends.len() == queue.ends.capacity()
        );
        assert!(
            (4..=5).contains(&queue.head)
                && queue.states.iter().copied().eq(0..queue.head as u32 + 1)
        );
    }
}

#[test]
fn code_for_two_constants_serves_for_any_other() {
    let codes = [3, 5, 12].map(|number| applying(Instruction::Xor, number));
    // A thread that finds the cache busy goes without it, and other tests use it too.
    let is_shared = |_| {
        let [first, second, third] = codes.each_ref().map(|code| Reusable::new(code, ONE_WORD));
        assert_eq!(run(&first.compile(&codes[0]).unwrap(), &[1]).1, [2]);
        assert_eq!(run(&second.compile(&codes[1]).unwrap(), &[1]).1, [4]);
        third.find(&codes[2]).map(|native| run(&native, &[1]).1)
    };
    assert_eq!((0..10).find_map(is_shared), Some(vec![13]));
}

#[test]
fn a_frame_of_many_pages_runs() {
    const WORDS: u32 = 4096;
    // Every word is loaded before the first is stored, so nearly all are kept on the stack.
    let loads = (0..WORDS).map(|word| Op::Define(word, Pure::Word(word as usize)));
    let ops = loads.chain((0..WORDS).map(|word| emit(Register(word)))).collect();
    let words = WORDS as usize;
    let code = Code { ops, registers: words, labels: 1, most_emitted: words, tables: vec![] };
    let state: Vec<u64> = (0..WORDS.into()).collect();
    let native = compile(&code, Driver::Batch { words, emitted_words: 1 });
    assert_eq!(run(&native, &state), (1, state));
}
