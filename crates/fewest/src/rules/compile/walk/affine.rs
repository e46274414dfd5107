//! Numbers that are linear in the row and the column of a cell, over a rectangle of cells.

use crate::rules::compile::lower::ir::Instruction::{self, *};

/// The first and the last row, and the first and the last column.
pub(super) type Rectangle = [[i64; 2]; 2];

/// `base + slopes[0] * row + slopes[1] * column`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Affine {
    pub(super) base: i64,
    pub(super) slopes: [i64; 2],
}

impl From<i64> for Affine {
    fn from(base: i64) -> Self {
        Self { base, slopes: [0; 2] }
    }
}

impl Affine {
    /// The row for `axis` 0, and the column for 1.
    pub(super) fn along(axis: usize) -> Self {
        Self { base: 0, slopes: [0, 1].map(|it| (it == axis).into()) }
    }

    /// Its least and greatest value. `None` if one overflows.
    pub(super) fn range(self, cells: Rectangle) -> Option<(i64, i64)> {
        let (mut least, mut greatest) = (self.base, self.base);
        for (slope, [first, last]) in self.slopes.into_iter().zip(cells) {
            let (one, other) = (slope.checked_mul(first)?, slope.checked_mul(last)?);
            least = least.checked_add(one.min(other))?;
            greatest = greatest.checked_add(one.max(other))?;
        }
        Some((least, greatest))
    }

    /// Its value, if that is the same in all `cells`.
    pub(super) fn constant(self, cells: Rectangle) -> Option<i64> {
        self.range(cells).filter(|(least, greatest)| least == greatest).map(|range| range.0)
    }

    /// `self + factor * other`.
    pub(super) fn plus(self, factor: i64, other: Self) -> Option<Self> {
        let sum = |own: i64, other: i64| own.checked_add(other.checked_mul(factor)?);
        let slopes = [sum(self.slopes[0], other.slopes[0])?, sum(self.slopes[1], other.slopes[1])?];
        Some(Self { base: sum(self.base, other.base)?, slopes })
    }

    /// The same number, as seen from the cell that lies `offset` away.
    pub(super) fn moved(self, offset: [i64; 2]) -> Option<Self> {
        let [down, across] = [0, 1].map(|axis| Self::from(self.slopes[axis]));
        self.plus(-offset[0], down)?.plus(-offset[1], across)
    }

    /// The result of an instruction, if it is affine in all `cells` and never wraps there.
    pub(super) fn binary(
        instruction: Instruction,
        a: Self,
        b: Self,
        cells: Rectangle,
    ) -> Option<Self> {
        let (a_low, a_high) = b.range(cells).and(a.range(cells))?;
        let known = (a.constant(cells), b.constant(cells));
        let times = |factor, other| Self::from(0).plus(factor, other);
        let truth = |always: bool, never: bool| (always || never).then(|| i64::from(always).into());
        let quotient = |divisor: i64| {
            let least = a_low.div_euclid(divisor);
            (least == a_high.div_euclid(divisor)).then_some(least)
        };
        let remainder = |divisor| a.plus(-quotient(divisor)?, divisor.into());
        let result = match (instruction, known) {
            (_, (Some(a), Some(b))) => Some(instruction.compute(a, b).into()),
            (Add, _) => a.plus(1, b),
            (Subtract, _) => a.plus(-1, b),
            (Multiply, (Some(factor), _)) => times(factor, b),
            (Multiply, (_, Some(factor))) => times(factor, a),
            (ShiftLeft, (_, Some(by @ 0..63))) => times(1 << by, a),
            (AddOverflows, _) => Self::binary(Add, a, b, cells).map(|_| 0.into()),
            (SubtractOverflows, _) => Self::binary(Subtract, a, b, cells).map(|_| 0.into()),
            (MultiplyOverflows, _) => Self::binary(Multiply, a, b, cells).map(|_| 0.into()),
            (Equal | NotEqual | Less | AtMost, _) => {
                let (low, high) = a.plus(-1, b)?.range(cells)?;
                let (is_same, is_apart) = (low == 0 && high == 0, low > 0 || high < 0);
                match instruction {
                    Equal => truth(is_same, is_apart),
                    NotEqual => truth(is_apart, is_same),
                    Less => truth(high < 0, low >= 0),
                    _ => truth(high <= 0, low > 0),
                }
            }
            (UnsignedAtMost, (_, Some(most @ 0..))) => {
                truth(a_low >= 0 && a_high <= most, a_high < 0 || a_low > most)
            }
            (And, (_, Some(mask @ 0..))) if mask.checked_add(1)?.count_ones() == 1 => {
                remainder(mask + 1)
            }
            (SignedShiftRight, (_, Some(by @ 0..63))) => quotient(1 << by).map(Self::from),
            (UnsignedDivide | SignedDivide, (_, Some(divisor @ 1..))) if a_low >= 0 => {
                quotient(divisor).map(Self::from)
            }
            (UnsignedRemainder | SignedRemainder, (_, Some(divisor @ 1..))) if a_low >= 0 => {
                remainder(divisor)
            }
            (Xor, (_, Some(0))) => Some(a),
            _ => None,
        };
        result.filter(|result| result.range(cells).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_the_machines_in_every_cell() {
        let instructions = [
            Add,
            Subtract,
            Multiply,
            ShiftLeft,
            AddOverflows,
            SubtractOverflows,
            MultiplyOverflows,
            Equal,
            NotEqual,
            Less,
            AtMost,
            UnsignedAtMost,
            And,
            Xor,
            SignedShiftRight,
            UnsignedDivide,
            SignedDivide,
            UnsignedRemainder,
            SignedRemainder,
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for instruction in instructions {
            let mut varying = 0;
            for _ in 0..3000 {
                let cells = [(); 2].map(|()| rng.i64(0..9)).map(|first| [first, first + 2]);
                let [a, b] = [(); 2].map(|()| {
                    let base = rng.choice([-9, -1, 0, 1, 3, 7, 40, 62, i64::MAX - 9]).unwrap();
                    Affine { base, slopes: [(); 2].map(|()| rng.choice([0, 0, 0, 1, -2]).unwrap()) }
                });
                let Some(result) = Affine::binary(instruction, a, b, cells) else { continue };
                varying += usize::from(a.constant(cells).is_none());
                for cell in 0..9 {
                    let one = [cells[0][0] + cell / 3, cells[1][0] + cell % 3].map(|it| [it, it]);
                    let [Some(a), Some(b)] = [a, b].map(|it| it.constant(one)) else { panic!() };
                    assert_eq!(result.constant(one), Some(instruction.compute(a, b)));
                }
            }
            assert!(varying > 20, "{instruction:?}");
        }
    }
}
