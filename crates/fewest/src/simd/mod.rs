//! Vector instructions: which the processor has, and one small trait over them.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(any(test, target_arch = "aarch64"))]
mod generic;
mod pair;

use std::ops::{Add, Mul};
use std::sync::OnceLock;

/// A level of vector instructions. Results are the same at every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Simd {
    /// No vector kernels.
    Scalar,
    /// Arm's 128-bit vectors.
    Neon,
    /// x86's 256-bit vectors.
    Avx2,
    /// x86's 512-bit vectors.
    Avx512,
}

impl Simd {
    const ALL: [Self; 4] = [Self::Scalar, Self::Neon, Self::Avx2, Self::Avx512];

    /// The level in use: the processor's best, capped by the environment variable `FEWEST_SIMD`.
    pub fn active() -> Self {
        static ACTIVE: OnceLock<Simd> = OnceLock::new();
        *ACTIVE.get_or_init(|| {
            let cap = std::env::var("FEWEST_SIMD").ok().and_then(|name| Self::from_name(&name));
            let allowed = Self::supported().filter(|&level| cap.is_none_or(|cap| level <= cap));
            allowed.max().unwrap_or(Self::Scalar)
        })
    }

    /// `scalar`, `neon`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        ["scalar", "neon", "avx2", "avx512"][self as usize]
    }

    /// The level with this [`name`](Self::name), in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(name))
    }

    /// The levels that this processor runs. Unit tests run the Arm code everywhere.
    pub(crate) fn supported() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|level| match level {
            Self::Scalar => true,
            Self::Neon => cfg!(any(test, target_arch = "aarch64")),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::detected(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::detected(),
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        })
    }

    /// Runs `kernel` on vectors of 16 lanes, or returns `None` if this level has none here.
    pub(crate) fn run<T: Lane, K: Kernel<T>>(self, kernel: K) -> Option<K::Output> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::run(kernel),
            #[cfg(any(test, target_arch = "aarch64"))]
            Self::Neon => Some(generic::run(kernel)),
            _ => None,
        }
    }

    /// Runs plain code that the compiler has vectorised for this level. `work`, and all that it should
    /// vectorise, must be `#[inline(always)]`.
    pub(crate) fn widest<R>(self, mut work: impl FnMut() -> R) -> R {
        struct Plain<F>(F);
        impl<R, F: FnMut() -> R> Kernel<u32> for Plain<&mut F> {
            type Output = R;

            #[inline(always)]
            fn run<V: Vector<Lane = u32>>(self, _: V::Cpu) -> R {
                (self.0)()
            }
        }
        self.run(Plain(&mut work)).unwrap_or_else(work)
    }
}

/// An algorithm written once for every vector type. `run` and all that it calls with vectors must
/// be `#[inline(always)]`, to be compiled for the caller's instructions.
pub(crate) trait Kernel<T> {
    type Output;

    fn run<V: Vector<Lane = T>>(self, cpu: V::Cpu) -> Self::Output;
}

/// A number that vectors hold, with its 16-lane type at each level.
pub(crate) trait Lane:
    Copy + Default + PartialOrd + From<u8> + Add<Output = Self> + Mul<Output = Self>
{
    #[cfg(target_arch = "x86_64")]
    type Avx2: Vector<Lane = Self, Cpu = avx2::Cpu>;
    #[cfg(target_arch = "x86_64")]
    type Avx512: Vector<Lane = Self, Cpu: From<avx512::Cpu>>;

    /// What [`Vector::add`] does in each lane.
    #[cfg(any(test, target_arch = "aarch64"))]
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

/// Its sums saturate.
impl Lane for u16 {
    #[cfg(target_arch = "x86_64")]
    type Avx2 = avx2::U16;
    #[cfg(target_arch = "x86_64")]
    type Avx512 = avx2::U16;

    #[cfg(any(test, target_arch = "aarch64"))]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }
}

impl Lane for u32 {
    #[cfg(target_arch = "x86_64")]
    type Avx2 = pair::Pair<avx2::U32>;
    #[cfg(target_arch = "x86_64")]
    type Avx512 = avx512::U32;
}

impl Lane for f64 {
    #[cfg(target_arch = "x86_64")]
    type Avx2 = pair::Pair<pair::Pair<avx2::F64>>;
    #[cfg(target_arch = "x86_64")]
    type Avx512 = pair::Pair<avx512::F64>;
}

/// Lanes of numbers. A vector is made only from a `Cpu`, which exists only where the processor
/// has the instructions, so every operation is safe. Masks have a bit a lane, lowest first.
pub(crate) trait Vector: Copy {
    type Lane: Copy;
    type Cpu: Copy;
    const LANES: usize;

    fn splat(cpu: Self::Cpu, value: Self::Lane) -> Self;
    /// Reads the front of `from`.
    fn load(cpu: Self::Cpu, from: &[Self::Lane]) -> Self;
    /// Reads the front of `from`, a byte a lane.
    fn widen(cpu: Self::Cpu, from: &[u8]) -> Self;
    /// Writes the front of `to`.
    fn store(self, to: &mut [Self::Lane]);
    fn add(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// The least lane.
    fn least(self) -> Self::Lane;
    /// The mask of lanes that are less than `other`'s.
    fn below(self, other: Self) -> u32;
    /// This vector's lanes where `mask` is set, and `other`'s elsewhere.
    fn select(self, mask: u32, other: Self) -> Self;
    /// Adds to this vector's bits those in which `a` and `b` differ.
    fn or_difference(self, a: Self, b: Self) -> Self;
    fn is_zero(self) -> bool;
    /// Moves each lane one up; the first becomes the last of `before`.
    fn slide_up(self, before: Self) -> Self;
    /// Moves each lane one down; the last becomes the first of `after`.
    fn slide_down(self, after: Self) -> Self;
    /// Mirrors the square of the first `LANES` rows in its diagonal.
    fn transpose(rows: &mut [Self]);
}

/// A bit for each byte that is not zero, lowest first.
#[inline]
pub(crate) fn nonzero_bits(bytes: &[u8; 64]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;
        let parts: [__m128i; 4] = bytemuck::cast(*bytes);
        !parts.iter().rev().fold(0, |zeros, &part| {
            // SAFETY: every x86-64 processor has SSE2.
            let mask = unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_setzero_si128())) };
            zeros << 16 | mask as u64
        })
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        let flags: [u64; 8] = bytemuck::cast(bytes.map(|byte| u8::from(byte != 0)));
        // The product gathers the low bit of each byte in the top one.
        let gather = |word: u64| u64::from_le(word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.iter().rev().fold(0, |bits, &word| bits << 8 | gather(word))
    }
}

/// Defines the methods that touch memory, as safe casts of arrays of `$lanes` lanes. `$widen` makes
/// a vector from as many `$bytes`.
#[cfg(target_arch = "x86_64")]
macro_rules! memory {
    ($lanes:literal, |$bytes:ident| $widen:expr) => {
        const LANES: usize = $lanes;

        #[inline(always)]
        fn load(_: Cpu, from: &[Self::Lane]) -> Self {
            Self(bytemuck::cast(*from.first_chunk::<$lanes>().expect("a whole vector")))
        }

        #[inline(always)]
        fn store(self, to: &mut [Self::Lane]) {
            *to.first_chunk_mut::<$lanes>().expect("a whole vector") = bytemuck::cast(self.0);
        }

        instructions! {
            fn widen(_: Cpu, from: &[u8]) -> Self {
                let $bytes = bytemuck::cast(*from.first_chunk::<$lanes>().expect("a byte a lane"));
                Self($widen)
            }
        }
    };
}

/// Defines methods whose bodies are vector instructions, and use no pointer.
#[cfg(target_arch = "x86_64")]
macro_rules! instructions {
    ($(fn $name:ident $arguments:tt $(-> $output:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name $arguments $(-> $output)? {
            // SAFETY: a `Cpu` or a vector is an argument, so the instructions were detected.
            unsafe { $body }
        }
    )*};
}
#[cfg(target_arch = "x86_64")]
use {instructions, memory};
