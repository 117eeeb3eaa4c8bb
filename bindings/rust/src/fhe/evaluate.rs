//! The operations on batches.

use super::key::raw_key;
use super::{Batch, Data, Fhe, Key, Matrix};
use crate::error::require;
use crate::handle::{flag_if, narrow};
use crate::{sys, Result, Stream};

macro_rules! with_one_key {
    ($($(#[$doc:meta])+ $name:ident = $function:ident;)+) => {$(
        $(#[$doc])+
        pub fn $name(
            &self,
            streams: &[Stream],
            key: &Key,
            out: &mut Batch<impl Data>,
            input: &Batch<impl Data>,
        ) -> Result<()> {
            // SAFETY: the batches are checked.
            self.evaluate(streams, [out.view_mut()?, input.view()], |fhe, on, batches| unsafe {
                sys::$function(fhe, key.as_raw(), on, batches[0], batches[1])
            })
        }
    )+};
}

fn rescale_flag<A, B>(out: &Batch<A>, input: &Batch<B>) -> u32 {
    flag_if(out.limbs < input.limbs, sys::MGPU_FHE_RESCALE)
}

fn raw_keys(keys: &[&Key]) -> Vec<*const sys::mgpu_fhe_key> {
    keys.iter().map(|key| key.as_raw()).collect()
}

impl Fhe {
    /// Encrypts under a public key.
    pub fn encrypt(
        &self,
        streams: &[Stream],
        key: &Key,
        out: &mut Batch<impl Data>,
        plaintexts: &Batch<impl Data>,
    ) -> Result<()> {
        // SAFETY: the batches are checked.
        self.evaluate(streams, [out.view_mut()?, plaintexts.view()], |fhe, on, batches| unsafe {
            sys::mgpu_fhe_encrypt(fhe, key.as_raw(), self.random.get(), on, batches[0], batches[1])
        })
    }

    with_one_key! {
        /// Decrypts ciphertexts of 2 or 3 polynomials with a secret key.
        decrypt = mgpu_fhe_decrypt;
        /// Takes ciphertexts of 3 polynomials to 2.
        relinearize = mgpu_fhe_relinearize;
        /// Takes encryptions of `m(X)` to encryptions of `m(X^k)`, for the Galois key's element `k`.
        rotate = mgpu_fhe_rotate;
        /// Takes ciphertexts from one secret to another, with a key of [`super::KeyKind::NewSecret`].
        switch_secret = mgpu_fhe_switch_secret;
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
        let flags = rescale_flag(out, a);
        // SAFETY: the batches are checked.
        self.evaluate(streams, [out.view_mut()?, a.view(), b.view()], |fhe, on, x| unsafe {
            sys::mgpu_fhe_multiply(fhe, raw_key(key), on, x[0], x[1], x[2], flags)
        })
    }

    /// The same for CKKS, with `addend` added to each product before it is relinearized. That has 2
    /// or 3 polynomials, so a sum of many products needs the key only once.
    pub fn multiply_add(
        &self,
        streams: &[Stream],
        key: Option<&Key>,
        out: &mut Batch<impl Data>,
        a: &Batch<impl Data>,
        b: &Batch<impl Data>,
        addend: &Batch<impl Data>,
    ) -> Result<()> {
        let flags = rescale_flag(out, a);
        let batches = [out.view_mut()?, a.view(), b.view(), addend.view()];
        // SAFETY: the batches are checked.
        self.evaluate(streams, batches, |fhe, on, x| unsafe {
            sys::mgpu_fhe_multiply_add(fhe, raw_key(key), on, x[0], x[1], x[2], x[3], flags)
        })
    }

    /// Rotates `input` with each of the keys, into `outs[k]`. The keys have one format, and share the
    /// first step of their work. It does not work in place.
    pub fn rotate_many(
        &self,
        streams: &[Stream],
        keys: &[&Key],
        outs: &mut [Batch<impl Data>],
        input: &Batch<impl Data>,
    ) -> Result<()> {
        let (keys, count) = (raw_keys(keys), outs.len());
        require!(keys.len() == count, "There are {} keys for {count} outputs.", keys.len());
        let mut batches = outs.iter_mut().map(Batch::view_mut).collect::<Result<Vec<_>>>()?;
        batches.push(input.view());
        // SAFETY: the batches are checked, and there are `count` keys and outputs.
        self.evaluate(streams, batches, |fhe, on, x| unsafe {
            sys::mgpu_fhe_rotate_many(fhe, keys.as_ptr(), narrow(count), on, x.as_ptr(), x[count])
        })
    }

    /// Multiplies a matrix by each CKKS ciphertext, and rescales if `out` has one limb less. Among the
    /// keys is one for each of the matrix's steps `r` but 0, with the Galois element `5^r mod 2N`.
    pub fn linear_transform(
        &self,
        streams: &[Stream],
        matrix: &Matrix,
        keys: &[&Key],
        out: &mut Batch<impl Data>,
        input: &Batch<impl Data>,
    ) -> Result<()> {
        let (matrix, count, flags) =
            (matrix.as_raw(), narrow(keys.len()), rescale_flag(out, input));
        let keys = raw_keys(keys);
        // SAFETY: the batches are checked, and there are `count` keys.
        self.evaluate(streams, [out.view_mut()?, input.view()], |fhe, on, x| unsafe {
            sys::mgpu_fhe_linear_transform(fhe, matrix, keys.as_ptr(), count, on, x[0], x[1], flags)
        })
    }
}
