//! BFV and CKKS on batches of raw ciphertexts, spread over the devices of a context.
//!
//! This code is unaudited, and does not run in constant time.

mod batch;
mod evaluate;
mod key;
mod matrix;

use std::ptr;

pub use batch::{Batch, Data, View};
pub use key::{Key, KeyKind};
pub use matrix::{Matrix, MatrixFormat};

use crate::handle::{flag_if, sized, Handle};
use crate::{sys, Context, Plan, Result};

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

/// A scheme's parameters, with their tables on every device.
///
/// Each operation takes a stream for each device, and fills a [`Batch`] whose shape says at which
/// level to work. It blocks if any batch is on the host, and else enqueues its work. To work in
/// place on the devices, give the output as [`Batch::at_level`] of the input.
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

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_fhe {
        self.handle.get()
    }
}
