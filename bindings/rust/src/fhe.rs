//! BFV and CKKS on batches of raw ciphertexts, spread over the devices of a context.
//!
//! This code is unaudited, and does not run in constant time.

mod batch;

use std::ptr;

pub use batch::{Batch, Data};

use crate::handle::{flag_if, sized, Handle};
use crate::{check, sys, Context, Plan, Result, Stream};

/// A scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// Exact arithmetic on polynomials modulo `plain_modulus`.
    Bfv {
        /// From 2 to below 2^60.
        plain_modulus: u64,
    },
    /// Approximate arithmetic. The scale is the caller's to track.
    Ckks,
}

/// What a scheme needs beyond the size and the primes of a plan.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// How many of the plan's last primes are special; 0 means 1.
    pub special_count: u32,
    /// The primes in a digit of key switching; 0 means `special_count`.
    pub digit_size: u32,
    /// Accept parameters that give less than 128 bits of security.
    pub insecure: bool,
    /// Makes keys and ciphertexts repeatable. It is secret, and seeds nothing else. With `None`,
    /// the operating system provides one.
    pub seed: Option<[u8; 32]>,
}

/// A kind of key. All are in NTT form under all the primes, in SEAL's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyKind {
    /// `[primes][N]`.
    Secret,
    /// `[2][primes][N]`.
    Public,
    /// `[digits][2][primes][N]`.
    Relinearization,
    /// Likewise, for a Galois element, which is odd and below `2N`.
    Galois(u64),
}

impl KeyKind {
    fn raw(self) -> (u32, u64) {
        match self {
            Self::Secret => (sys::MGPU_KEY_SECRET, 0),
            Self::Public => (sys::MGPU_KEY_PUBLIC, 0),
            Self::Relinearization => (sys::MGPU_KEY_RELINEARIZATION, 0),
            Self::Galois(element) => (sys::MGPU_KEY_GALOIS, element),
        }
    }
}

/// A key on every device.
#[derive(Debug)]
pub struct Key(Handle<sys::mgpu_fhe_key>);

fn raw_key(key: Option<&Key>) -> *const sys::mgpu_fhe_key {
    key.map_or(ptr::null(), |key| key.0.get())
}

/// A scheme's parameters, with their tables on every device.
///
/// Each operation takes a stream for each device, and fills a [`Batch`] whose shape says at which
/// level to work. It blocks if any batch is on the host, and else enqueues its work.
#[derive(Debug)]
pub struct Fhe {
    handle: Handle<sys::mgpu_fhe>,
    random: Handle<sys::mgpu_random>,
    context: Context,
    n: usize,
}

impl Fhe {
    /// Takes `N` and the primes from a negacyclic plan.
    pub fn new(plan: &Plan<u64>, scheme: Scheme, options: &Options) -> Result<Self> {
        let (scheme, plain_modulus) = match scheme {
            Scheme::Bfv { plain_modulus } => (sys::MGPU_SCHEME_BFV, plain_modulus),
            Scheme::Ckks => (sys::MGPU_SCHEME_CKKS, 0),
        };
        let config = sized!(mgpu_fhe_config {
            scheme,
            flags: flag_if(options.insecure, sys::MGPU_FHE_INSECURE),
            special_count: options.special_count,
            digit_size: options.digit_size,
            plain_modulus,
        });
        let (context, seed) =
            (plan.context(), options.seed.as_ref().map_or(ptr::null(), |seed| seed.as_ptr()));
        // SAFETY: the plan and its context are alive, and the seed has 32 bytes.
        unsafe {
            let create = |out| sys::mgpu_fhe_create(plan.as_raw(), &config, out);
            let create_random = |out| sys::mgpu_random_create(context.as_raw(), seed, out);
            Ok(Self {
                handle: Handle::new(create, sys::mgpu_fhe_destroy)?,
                random: Handle::new(create_random, sys::mgpu_random_destroy)?,
                context: context.clone(),
                n: plan.n(),
            })
        }
    }

    /// Generates the words of a key. `secret` is `None` for a secret key.
    pub fn generate_key(&self, kind: KeyKind, secret: Option<&Key>) -> Result<Vec<u64>> {
        let (fhe, (kind, element), mut count) = (self.handle.get(), kind.raw(), 0);
        // SAFETY: the scheme is alive.
        check(unsafe { sys::mgpu_fhe_key_size(fhe, &mut count, kind) })?;
        let (mut words, stream) = (vec![0; count as usize], Stream::new(&self.context.device(0)?)?);
        let (random, out, secret) = (self.random.get(), words.as_mut_ptr(), raw_key(secret));
        // SAFETY: there is room for `count` words, which are written when the call returns.
        check(unsafe {
            sys::mgpu_fhe_generate_key(
                fhe,
                secret,
                random,
                stream.as_raw(),
                out,
                count,
                kind,
                element,
            )
        })?;
        Ok(words)
    }

    /// Checks a key, ours or another library's, and copies it to every device.
    pub fn load_key(&self, kind: KeyKind, words: &[u64]) -> Result<Key> {
        let (fhe, (kind, element), count) = (self.handle.get(), kind.raw(), words.len() as u64);
        // SAFETY: there are `count` words.
        let handle = unsafe {
            let create =
                |out| sys::mgpu_fhe_key_create(fhe, words.as_ptr(), count, kind, element, out);
            Handle::new(create, sys::mgpu_fhe_key_destroy)
        };
        handle.map(Key)
    }

    /// Encrypts under a public key.
    pub fn encrypt(
        &self,
        streams: &[Stream],
        key: &Key,
        out: &mut Batch<impl Data>,
        plaintexts: &Batch<impl Data>,
    ) -> Result<()> {
        self.evaluate(streams, [out.view_mut(), plaintexts.view()], |fhe, streams, [out, input]| {
            // SAFETY: `evaluate` has checked the batches.
            unsafe {
                sys::mgpu_fhe_encrypt(fhe, key.0.get(), self.random.get(), streams, out, input)
            }
        })
    }

    /// Decrypts ciphertexts of 2 or 3 polynomials with a secret key.
    pub fn decrypt(
        &self,
        streams: &[Stream],
        key: &Key,
        out: &mut Batch<impl Data>,
        input: &Batch<impl Data>,
    ) -> Result<()> {
        self.evaluate(streams, [out.view_mut(), input.view()], |fhe, streams, [out, input]| {
            // SAFETY: `evaluate` has checked the batches.
            unsafe { sys::mgpu_fhe_decrypt(fhe, key.0.get(), streams, out, input) }
        })
    }

    /// Multiplies ciphertexts item by item, and relinearizes the products. Without a key they keep
    /// 3 polynomials. CKKS products are rescaled if `out` has one limb less than `a`.
    pub fn multiply(
        &self,
        streams: &[Stream],
        key: Option<&Key>,
        out: &mut Batch<impl Data>,
        a: &Batch<impl Data>,
        b: &Batch<impl Data>,
    ) -> Result<()> {
        let flags = flag_if(out.limbs < a.limbs, sys::MGPU_FHE_RESCALE);
        self.evaluate(streams, [out.view_mut(), a.view(), b.view()], |fhe, streams, [out, a, b]| {
            // SAFETY: `evaluate` has checked the batches.
            unsafe { sys::mgpu_fhe_multiply(fhe, raw_key(key), streams, out, a, b, flags) }
        })
    }

    /// Takes ciphertexts of 3 polynomials to 2.
    pub fn relinearize(
        &self,
        streams: &[Stream],
        key: &Key,
        out: &mut Batch<impl Data>,
        input: &Batch<impl Data>,
    ) -> Result<()> {
        self.evaluate(streams, [out.view_mut(), input.view()], |fhe, streams, [out, input]| {
            // SAFETY: `evaluate` has checked the batches.
            unsafe { sys::mgpu_fhe_relinearize(fhe, key.0.get(), streams, out, input) }
        })
    }

    /// Takes encryptions of `m(X)` to encryptions of `m(X^k)`, for the Galois key's element `k`.
    pub fn rotate(
        &self,
        streams: &[Stream],
        key: &Key,
        out: &mut Batch<impl Data>,
        input: &Batch<impl Data>,
    ) -> Result<()> {
        self.evaluate(streams, [out.view_mut(), input.view()], |fhe, streams, [out, input]| {
            // SAFETY: `evaluate` has checked the batches.
            unsafe { sys::mgpu_fhe_rotate(fhe, key.0.get(), streams, out, input) }
        })
    }
}
