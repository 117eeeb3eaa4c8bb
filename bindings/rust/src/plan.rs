use std::mem::size_of;
use std::slice;

use crate::error::require;
use crate::handle::{narrow, null_if_empty, sized, Handle};
use crate::{check, sys, Context, Element, Result};

mod sealed {
    /// How the C interface writes a modulus.
    pub trait Words: Sized {
        const COUNT: usize = 1;
        fn append_to(self, words: &mut Vec<u64>);
        fn from_words(words: &[u64]) -> Self;
    }
}

/// A residue: `u32`, `u64`, or `[u64; 4]` with the least significant word first.
pub trait Word: Element + sealed::Words {}
impl<T: Element + sealed::Words> Word for T {}

impl sealed::Words for u32 {
    fn append_to(self, words: &mut Vec<u64>) {
        words.push(self.into());
    }
    fn from_words(words: &[u64]) -> Self {
        words[0] as u32
    }
}

impl sealed::Words for u64 {
    fn append_to(self, words: &mut Vec<u64>) {
        words.push(self);
    }
    fn from_words(words: &[u64]) -> Self {
        words[0]
    }
}

impl sealed::Words for [u64; 4] {
    const COUNT: usize = 4;
    fn append_to(self, words: &mut Vec<u64>) {
        words.extend(self);
    }
    fn from_words(words: &[u64]) -> Self {
        std::array::from_fn(|i| words[i])
    }
}

pub(crate) fn to_words<T: Word>(values: &[T]) -> Vec<u64> {
    let mut words = Vec::new();
    values.iter().for_each(|value| value.append_to(&mut words));
    words
}

/// The ring of polynomials that a transform belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Ring {
    /// Modulo `X^N - 1`.
    #[default]
    Cyclic = sys::MGPU_CYCLIC,
    /// Modulo `X^N + 1`.
    Negacyclic = sys::MGPU_NEGACYCLIC,
}

/// A prime by name. Those of the curves are their scalar fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Field {
    BabyBear = sys::MGPU_FIELD_BABYBEAR,
    KoalaBear = sys::MGPU_FIELD_KOALABEAR,
    Goldilocks = sys::MGPU_FIELD_GOLDILOCKS,
    Bn254 = sys::MGPU_FIELD_BN254,
    Bls12_381 = sys::MGPU_FIELD_BLS12_381,
    Bls12_377 = sys::MGPU_FIELD_BLS12_377,
    /// Pallas's base field, and Vesta's scalars.
    PastaFp = sys::MGPU_FIELD_PASTA_FP,
    /// Vesta's base field, and Pallas's scalars.
    PastaFq = sys::MGPU_FIELD_PASTA_FQ,
    Stark252 = sys::MGPU_FIELD_STARK252,
}

/// The library whose roots and coset shifts to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Preset {
    /// SEAL's for a negacyclic plan, else those of the smallest primitive root.
    #[default]
    Default = sys::MGPU_PRESET_DEFAULT,
    Seal = sys::MGPU_PRESET_SEAL,
    Lattigo = sys::MGPU_PRESET_LATTIGO,
    Plonky2 = sys::MGPU_PRESET_PLONKY2,
    Plonky3 = sys::MGPU_PRESET_PLONKY3,
    Gnark = sys::MGPU_PRESET_GNARK,
    Arkworks = sys::MGPU_PRESET_ARKWORKS,
    Sppark = sys::MGPU_PRESET_SPPARK,
}

/// Describes a transform.
#[derive(Clone, Copy, Debug, Default)]
pub struct Config<'a, T> {
    /// There are `N = 2^log_n` points.
    pub log_n: u32,
    /// The ring.
    pub ring: Ring,
    /// A prime by name, in place of `moduli`.
    pub field: Option<Field>,
    /// The primes.
    pub moduli: &'a [T],
    /// The source of whatever is not given below.
    pub preset: Preset,
    /// Evaluate on the coset of the generator or the preset.
    pub coset: bool,
    /// A root of unity for each prime, or none.
    pub roots: &'a [T],
    /// A primitive root for each prime, or none.
    pub generators: &'a [T],
    /// A coset shift for each prime, or none.
    pub shifts: &'a [T],
}

impl<T: Word> Config<'_, T> {
    /// Lends out the C form, whose arrays have the lengths that it implies.
    pub(crate) fn with_raw<R>(
        &self,
        body: impl FnOnce(&sys::mgpu_ntt_config) -> Result<R>,
    ) -> Result<R> {
        let primes = self.moduli.len().max(1);
        for given in [self.roots, self.generators, self.shifts].map(<[T]>::len) {
            require!(
                given == 0 || given == primes,
                "There are {given} roots, generators or shifts for {primes} primes; give one for each."
            );
        }
        let [moduli, roots, generators, shifts] =
            [self.moduli, self.roots, self.generators, self.shifts].map(to_words);
        body(&sized!(mgpu_ntt_config {
            log_n: self.log_n,
            ring: self.ring as u32,
            field: self.field.map_or(sys::MGPU_FIELD_CUSTOM, |field| field as u32),
            moduli: null_if_empty(&moduli),
            modulus_count: narrow(self.moduli.len()),
            element_bytes: narrow(size_of::<T>()),
            preset: self.preset as u32,
            coset: self.coset.into(),
            roots: null_if_empty(&roots),
            generators: null_if_empty(&generators),
            shifts: null_if_empty(&shifts),
        }))
    }
}

/// The tables of a transform, on every device of a context.
///
/// Its methods work on batches laid out `[polynomial][limb][N]`, with a limb for each prime, and
/// take the number of polynomials from the length of the data. A [`crate::Transform`] has more ways.
#[derive(Debug)]
pub struct Plan<T> {
    handle: Handle<sys::mgpu_ntt_plan>,
    context: Context,
    pub(crate) log_n: u32,
    moduli: Vec<T>,
    roots: Vec<T>,
    shifts: Vec<T>,
    table_bytes: u64,
}

impl<T: Word> Plan<T> {
    /// Checks the primes and roots, and puts the tables on every device.
    pub fn new(context: &Context, config: &Config<T>) -> Result<Self> {
        // SAFETY: the context is alive, and the configuration is whole.
        let handle = config.with_raw(|config| unsafe {
            let create = |out| sys::mgpu_ntt_plan_create(context.as_raw(), config, out);
            Handle::new(create, sys::mgpu_ntt_plan_destroy)
        })?;
        let mut info = sized!(mgpu_ntt_plan_info {});
        // SAFETY: the plan is alive.
        check(unsafe { sys::mgpu_ntt_plan_get_info(handle.get(), &mut info) })?;
        let [moduli, roots, shifts] = [info.moduli, info.roots, info.shifts].map(|words| {
            // SAFETY: the plan has that many words in each array.
            let words =
                unsafe { slice::from_raw_parts(words, info.modulus_count as usize * T::COUNT) };
            words.chunks(T::COUNT).map(T::from_words).collect()
        });
        let (context, log_n, table_bytes) = (context.clone(), info.log_n, info.table_bytes);
        Ok(Self { handle, context, log_n, moduli, roots, shifts, table_bytes })
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The number of points.
    pub fn n(&self) -> usize {
        1 << self.log_n
    }

    /// The primes.
    pub fn moduli(&self) -> &[T] {
        &self.moduli
    }

    /// The root of unity of each prime.
    pub fn roots(&self) -> &[T] {
        &self.roots
    }

    /// The coset shift of each prime, which is 1 without a coset.
    pub fn shifts(&self) -> &[T] {
        &self.shifts
    }

    /// The most memory that the plan holds on one device.
    pub fn table_bytes(&self) -> u64 {
        self.table_bytes
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_ntt_plan {
        self.handle.get()
    }
}

/// The largest primes of exactly `bits` bits that have a negacyclic transform of `2^log_n` points,
/// largest first.
pub fn find_primes(count: u32, bits: u32, log_n: u32) -> Result<Vec<u64>> {
    let mut primes = vec![0; count as usize];
    // SAFETY: there is room for that many.
    check(unsafe { sys::mgpu_find_primes(primes.as_mut_ptr(), count, bits, log_n) })?;
    Ok(primes)
}
