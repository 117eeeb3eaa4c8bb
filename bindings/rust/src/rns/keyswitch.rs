use std::ptr;

use super::Evaluator;
use crate::handle::{flag_if, or_default, setters, sized, Handle};
use crate::{sys, Buffer, Plan, Result};

/// Whose bits to give, where libraries round or order their steps differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Convention {
    /// SEAL's, and centred digits where they have several primes.
    #[default]
    Default = sys::MGPU_CONVENTION_DEFAULT,
    Lattigo = sys::MGPU_CONVENTION_LATTIGO,
    OpenFhe = sys::MGPU_CONVENTION_OPENFHE,
}

/// How a key's words are to be read. The default is SEAL's format.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyFormat {
    convention: Convention,
    montgomery: bool,
    limbs: u32,
    special_count: u32,
    digit_size: u32,
}

impl KeyFormat {
    setters! {
        /// Every call with the key gives that library's bits.
        convention: Convention,
        /// The words are times `2^64`, as Lattigo's are.
        montgomery: bool,
        /// The ordinary primes of a key that is cut down; 0 means all.
        limbs: u32,
        /// How many primes are special; 0 means the scheme's, or without a scheme 1.
        special_count: u32,
        /// The primes in a digit; 0 means the scheme's, or else `special_count`.
        digit_size: u32,
    }

    pub(crate) fn raw(self, galois_element: u64) -> sys::mgpu_key_config {
        sized!(mgpu_key_config {
            flags: flag_if(self.montgomery, sys::MGPU_RNS_MONTGOMERY),
            convention: self.convention as u32,
            limb_count: self.limbs,
            special_count: self.special_count,
            digit_size: self.digit_size,
            galois_element,
        })
    }
}

/// A key for hybrid key switching from a secret `s'` to a secret `s`, on every device.
///
/// An [`Evaluator`] uses it at level `L`, which is its `limbs`, or else the key's own. An extended
/// polynomial has those `L` limbs and then the special ones, and a pair is two polynomials.
#[derive(Debug)]
pub struct Key {
    handle: Handle<sys::mgpu_rns_key>,
    n: usize,
    limbs: usize,
    special_count: usize,
    digit_size: usize,
}

impl Key {
    /// Checks words of the shape `[digit][2][primes][N]`, in NTT form, and copies them to every
    /// device. `galois_element` is 0 but for a rotation key.
    pub fn new(
        plan: &Plan<u64>,
        words: &[u64],
        galois_element: u64,
        format: KeyFormat,
    ) -> Result<Self> {
        let (config, count) = (format.raw(galois_element), words.len() as u64);
        // SAFETY: there are `count` words.
        let handle = unsafe {
            let create =
                |out| sys::mgpu_rns_key_import(plan.as_raw(), words.as_ptr(), count, &config, out);
            Handle::new(create, sys::mgpu_rns_key_destroy)
        }?;
        let special_count = or_default(format.special_count as usize, 1);
        let limbs = or_default(format.limbs as usize, plan.moduli().len() - special_count);
        let digit_size = or_default(format.digit_size as usize, special_count);
        Ok(Self { handle, n: plan.n(), limbs, special_count, digit_size })
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_rns_key {
        self.handle.get()
    }
}

impl Evaluator<'_> {
    /// The elements of a polynomial, of an extended one, and of all its digits.
    fn sizes(&self, key: &Key) -> [usize; 3] {
        // The library refuses a level beyond the key's, before it touches any data.
        let level = self.limb_count(key.limbs).min(key.limbs);
        let extended = (level + key.special_count) * key.n;
        [level * key.n, extended, level.div_ceil(key.digit_size) * extended]
    }

    /// For each polynomial of `a`, a pair with `out0 + out1 * s` close to `a * s'`, plus the pair in
    /// `b`. With a rotation key the result has `X^k` for `X`. This is faster than its three steps,
    /// which follow.
    pub fn switch_key(
        &self,
        key: &Key,
        out: &mut Buffer<u64>,
        a: &Buffer<u64>,
        b: Option<&Buffer<u64>>,
    ) -> Result<()> {
        let [size, ..] = self.sizes(key);
        self.enqueue((2 * size, out), (size, a), (2 * size, b.as_slice()), |on, batch, raw| {
            let (key, b) = (key.as_raw(), b.map_or(ptr::null_mut(), Buffer::as_raw));
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_rns_switch_key(key, on, out.as_raw(), a.as_raw(), b, batch, raw) }
        })
    }

    /// From each polynomial to its `ceil(L / digit_size)` digits, each an extended polynomial in NTT
    /// form. They serve every key with the same primes, digits and convention.
    pub fn mod_up(&self, key: &Key, out: &mut Buffer<u64>, a: &Buffer<u64>) -> Result<()> {
        let [size, _, digits] = self.sizes(key);
        self.enqueue((digits, out), (size, a), (0, &[]), |on, batch, raw| {
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_rns_mod_up(key.as_raw(), on, out.as_raw(), a.as_raw(), batch, raw) }
        })
    }

    /// From the digits in `a` to an extended pair, in NTT form, with the extended polynomial in `b`
    /// added to its first. It takes `accumulate`.
    pub fn inner_product(
        &self,
        key: &Key,
        out: &mut Buffer<u64>,
        a: &Buffer<u64>,
        b: Option<&Buffer<u64>>,
    ) -> Result<()> {
        let [_, size, digits] = self.sizes(key);
        self.enqueue((2 * size, out), (digits, a), (size, b.as_slice()), |on, batch, raw| {
            let (key, b) = (key.as_raw(), b.map_or(ptr::null_mut(), Buffer::as_raw));
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_rns_inner_product(key, on, out.as_raw(), a.as_raw(), b, batch, raw) }
        })
    }

    /// Divides extended polynomials by the special primes, which leaves `L` limbs.
    pub fn mod_down(&self, key: &Key, out: &mut Buffer<u64>, a: &Buffer<u64>) -> Result<()> {
        let [size, extended, _] = self.sizes(key);
        self.enqueue((size, out), (extended, a), (0, &[]), |on, batch, raw| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_rns_mod_down(key.as_raw(), on, out.as_raw(), a.as_raw(), batch, raw)
            }
        })
    }
}
