//! The loop that appends the successors of a batch of states.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC::UnsignedLessThan;
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_frontend::Variable;

use super::translator::{Hooks, Translator};
use crate::rules::compile::jit::frames::BatchFrame as Frame;
use crate::rules::compile::lower::ir::Operand;

struct Batch {
    words: usize,
    /// The index of the current state.
    index: Value,
    tail: Variable,
}

pub(super) fn write(code: &mut Translator, words: usize) {
    let head = code.variable(offset_of!(Frame, head));
    let tail = code.variable(offset_of!(Frame, tail));
    let top = code.builder.create_block();
    code.enter(top);
    let index = code.builder.use_var(head);
    let end = code.field(offset_of!(Frame, end));
    code.unless(UnsignedLessThan, index, end, code.exit);
    code.body(&Batch { words, index, tail }, head, top);
    code.finish();
}

impl Hooks for Batch {
    fn word(&self, code: &mut Translator, word: usize) -> Value {
        let state = code.entry_of(offset_of!(Frame, states), self.index, 8 * self.words);
        code.load(state, 8 * word)
    }

    fn emit(&self, code: &mut Translator, words: &[Operand], number: Operand, cost: Operand) {
        let tail = code.builder.use_var(self.tail);
        let capacity = code.fixed_field(offset_of!(Frame, capacity));
        code.unless(UnsignedLessThan, tail, capacity, code.exit);

        let half = code.constant(32);
        let parent = code.builder.ins().ishl(self.index, half);
        let number = code.value(number);
        let origin = code.builder.ins().iadd(parent, number);
        let cost = code.value(cost);
        let words: Vec<Value> = words.iter().map(|&word| code.value(word)).collect();
        for (array, values) in [
            (offset_of!(Frame, successors), &words[..]),
            (offset_of!(Frame, origins), &[origin]),
            (offset_of!(Frame, costs), &[cost]),
        ] {
            let entry = code.entry_of(array, tail, 8 * values.len());
            for (index, &value) in values.iter().enumerate() {
                code.store(entry, 8 * index, value);
            }
        }
        let tail = code.plus(tail, 1);
        code.builder.def_var(self.tail, tail);
    }
}
