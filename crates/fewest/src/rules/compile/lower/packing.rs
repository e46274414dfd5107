//! Numbers side by side in words.
//!
//! A number remembers the word that it was extracted from, so packing moves whole groups with one
//! shift. An index that depends on the state is then a shift too, and no array needs memory.

use super::ir::Operand::{self, Constant};
use super::ir::{Instruction::*, Pure};
use super::lowering::{ANY, BitField, Bounds, Lowering, hull};
use crate::rules::compile::layout::{Slot, low_mask};

/// Some numbers of one range, packed as a state's would be.
struct Packed {
    words: Vec<Operand>,
    slots: Vec<Slot>,
    per_word: usize,
}

impl Lowering<'_> {
    pub(super) fn unpack(&mut self, word: Operand, slot: Slot) -> Operand {
        let shifted = self.emit(UnsignedShiftRight, word, Constant(slot.shift.into()), ANY);
        let number = self.extract(shifted, slot);
        if let Operand::Register(register) = number {
            self.info[register as usize].field =
                Some(BitField { word, shift: slot.shift, bits: slot.bits, low: slot.low });
        }
        number
    }

    /// The number in the lowest bits of `word`, in a register of its own.
    fn extract(&mut self, word: Operand, slot: Slot) -> Operand {
        let stored = self.emit(And, word, Constant(low_mask(slot.bits) as i64), ANY);
        let number = if slot.low == 0 {
            Pure::Copy(stored)
        } else {
            Pure::Binary(Add, stored, Constant(slot.low))
        };
        self.define(number, (slot.low, slot.high))
    }

    /// Packs numbers that are within their slots' ranges into `count` words.
    pub(super) fn pack(
        &mut self,
        numbers: &[Operand],
        slots: &[Slot],
        count: usize,
    ) -> Vec<Operand> {
        let mut words = vec![Constant(0); count];
        let mut constants = vec![0; count];
        // The mask of each group, by its target word, its source word and how far left it moves.
        let mut groups: indexmap::IndexMap<(usize, Operand, i64), u64> = indexmap::IndexMap::new();
        for (&number, &slot) in numbers.iter().zip(slots) {
            match (number, self.info(number).field) {
                (Constant(number), _) => slot.set(&mut constants, number),
                (_, Some(field)) if (field.bits, field.low) == (slot.bits, slot.low) => {
                    let up = i64::from(slot.shift) - i64::from(field.shift);
                    *groups.entry((slot.word, field.word, up)).or_default() |= slot.mask();
                }
                _ => {
                    let stored = self.emit(Subtract, number, Constant(slot.low), ANY);
                    let placed = self.emit(ShiftLeft, stored, Constant(slot.shift.into()), ANY);
                    words[slot.word] = self.emit(Or, words[slot.word], placed, ANY);
                }
            }
        }
        for ((to, from, up), mask) in groups {
            let shift = if up < 0 { UnsignedShiftRight } else { ShiftLeft };
            let moved = self.emit(shift, from, Constant(up.abs()), ANY);
            let placed = self.emit(And, moved, Constant(mask as i64), ANY);
            words[to] = self.emit(Or, words[to], placed, ANY);
        }
        let pairs = words.into_iter().zip(constants);
        pairs.map(|(word, constant)| self.emit(Or, word, Constant(constant as i64), ANY)).collect()
    }

    fn packed(&mut self, numbers: &[Operand], also: Bounds) -> Packed {
        let (low, high) = numbers.iter().map(|&number| self.bounds(number)).fold(also, hull);
        let bits = (64 - high.abs_diff(low).leading_zeros()).max(1);
        let per_word = (64 / bits as usize).min(numbers.len());
        let slot = |position: usize| Slot {
            word: position / per_word,
            shift: (per_word - 1 - position % per_word) as u32 * bits,
            bits,
            low,
            high,
        };
        let slots: Vec<Slot> = (0..numbers.len()).map(slot).collect();
        let words = self.pack(numbers, &slots, numbers.len().div_ceil(per_word));
        Packed { words, slots, per_word }
    }

    /// The number of the word that holds `index`, that word, and the shift within it.
    fn locate(&mut self, packed: &Packed, index: Operand) -> [Operand; 3] {
        let per_word = Constant(packed.per_word as i64);
        let last = packed.words.len() as i64 - 1;
        let which = self.emit(UnsignedDivide, index, per_word, (0, last));
        let within = if last == 0 {
            index
        } else {
            self.emit(UnsignedRemainder, index, per_word, (0, packed.per_word as i64 - 1))
        };
        let below = self.emit(Multiply, within, Constant(packed.slots[0].bits.into()), ANY);
        let shift = self.emit(Subtract, Constant(packed.slots[0].shift.into()), below, ANY);
        [which, self.pick(which, &packed.words), shift]
    }

    fn pick(&mut self, which: Operand, choices: &[Operand]) -> Operand {
        (1..).zip(&choices[1..]).fold(choices[0], |others, (position, &choice)| {
            let is_chosen = self.compare(Equal, which, Constant(position));
            self.select(is_chosen, choice, others)
        })
    }

    /// `numbers[index]`, for an index that is in bounds.
    pub(super) fn read(&mut self, numbers: &[Operand], index: Operand) -> Operand {
        if let Constant(index) = index {
            return numbers[index as usize];
        }
        if self.selects_elements {
            let (low, high) = self.bounds(index);
            let last = high.clamp(0, numbers.len() as i64 - 1);
            return (low.max(0)..last).fold(numbers[last as usize], |others, position| {
                let is_chosen = self.compare(Equal, index, Constant(position));
                self.select(is_chosen, numbers[position as usize], others)
            });
        }
        let packed = self.packed(numbers, self.bounds(numbers[0]));
        let [_, word, shift] = self.locate(&packed, index);
        let shifted = self.emit(UnsignedShiftRight, word, shift, ANY);
        self.extract(shifted, packed.slots[0])
    }

    /// `numbers[index] = value`, for an index that is in bounds.
    pub(super) fn write(&mut self, numbers: &mut [Operand], index: Operand, value: Operand) {
        if let Constant(index) = index {
            numbers[index as usize] = value;
            return;
        }
        if self.selects_elements {
            for (position, number) in (0..).zip(numbers) {
                let is_chosen = self.compare(Equal, index, Constant(position));
                *number = self.select(is_chosen, value, *number);
            }
            return;
        }
        let mut packed = self.packed(numbers, self.bounds(value));
        let [which, word, shift] = self.locate(&packed, index);
        let slot = packed.slots[0];
        let old = self.emit(UnsignedShiftRight, word, shift, ANY);
        let new = self.emit(Subtract, value, Constant(slot.low), ANY);
        let change = self.emit(Xor, old, new, ANY);
        let change = self.emit(And, change, Constant(low_mask(slot.bits) as i64), ANY);
        let change = self.emit(ShiftLeft, change, shift, ANY);
        let changed = self.emit(Xor, word, change, ANY);
        for (position, word) in (0..).zip(&mut packed.words) {
            let is_chosen = self.compare(Equal, which, Constant(position));
            *word = self.select(is_chosen, changed, *word);
        }
        for (number, slot) in numbers.iter_mut().zip(packed.slots) {
            *number = self.unpack(packed.words[slot.word], slot);
        }
    }
}
