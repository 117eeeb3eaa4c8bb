//! The operations of an [`Evaluator`] that take a plan.

use std::ffi::c_void;

use super::{Convention, Evaluator};
use crate::error::require;
use crate::handle::{narrow, null_if_empty, sized, widen};
use crate::plan::to_words;
use crate::{sys, Buffer, Plan, Result, Word};

/// A C function with an output and two inputs, of which the second points to `B`.
type Binary<B> = unsafe extern "C" fn(
    *const sys::mgpu_ntt_plan,
    *mut sys::mgpu_stream,
    *mut c_void,
    *const c_void,
    *const B,
    u64,
    *const sys::mgpu_rns_options,
) -> sys::mgpu_status;

macro_rules! operations {
    ($($(#[$doc:meta])+ $name:ident($second:ident: $type:ty) = $through:ident($function:ident);)+) => {$(
        $(#[$doc])+
        pub fn $name<T: Word>(
            &self,
            plan: &Plan<T>,
            out: &mut Buffer<T>,
            a: &Buffer<T>,
            $second: $type,
        ) -> Result<()> {
            self.$through(sys::$function, plan, out, a, $second)
        }
    )+};
}

impl Evaluator<'_> {
    operations! {
        /// `a + b`.
        add(b: &Buffer<T>) = with_polynomials(mgpu_rns_add);
        /// `a - b`.
        subtract(b: &Buffer<T>) = with_polynomials(mgpu_rns_subtract);
        /// `a * b`, residue by residue.
        multiply(b: &Buffer<T>) = with_polynomials(mgpu_rns_multiply);
        /// `out + a * b`, residue by residue.
        multiply_accumulate(b: &Buffer<T>) = with_polynomials(mgpu_rns_multiply_accumulate);
        /// `a` plus a constant polynomial, of which `scalars` has the residue for each limb.
        add_scalar(scalars: &[T]) = with_scalars(mgpu_rns_add_scalar);
        /// `a` times a scalar for each limb.
        multiply_scalar(scalars: &[T]) = with_scalars(mgpu_rns_multiply_scalar);
    }

    /// The elements of a polynomial.
    fn size<T: Word>(&self, plan: &Plan<T>) -> usize {
        self.limb_count(plan.moduli().len()).saturating_mul(plan.n())
    }

    fn with_polynomials<T: Word>(
        &self,
        function: Binary<c_void>,
        plan: &Plan<T>,
        out: &Buffer<T>,
        a: &Buffer<T>,
        b: &Buffer<T>,
    ) -> Result<()> {
        let size = self.size(plan);
        self.enqueue((size, out), (size, a), (size, &[b]), |on, batch, raw| {
            // SAFETY: the lengths are checked.
            unsafe {
                function(plan.as_raw(), on, out.address(), a.address(), b.address(), batch, raw)
            }
        })
    }

    fn scalars<T: Word>(&self, plan: &Plan<T>, scalars: &[T], terms: usize) -> Result<Vec<u64>> {
        let (given, limbs) = (scalars.len(), self.limb_count(plan.moduli().len()));
        require!(
            given == limbs.saturating_mul(terms),
            "There are {given} scalars for {terms} term(s) of {limbs} limbs."
        );
        Ok(to_words(scalars))
    }

    fn with_scalars<T: Word>(
        &self,
        function: Binary<u64>,
        plan: &Plan<T>,
        out: &Buffer<T>,
        a: &Buffer<T>,
        scalars: &[T],
    ) -> Result<()> {
        let (size, words) = (self.size(plan), self.scalars(plan, scalars, 1)?);
        self.enqueue((size, out), (size, a), (0, &[]), |on, batch, raw| {
            let (out, a) = (out.address(), a.address());
            // SAFETY: the lengths are checked.
            unsafe { function(plan.as_raw(), on, out, a, words.as_ptr(), batch, raw) }
        })
    }

    /// `-a`.
    pub fn negate<T: Word>(
        &self,
        plan: &Plan<T>,
        out: &mut Buffer<T>,
        a: &Buffer<T>,
    ) -> Result<()> {
        let size = self.size(plan);
        self.enqueue((size, out), (size, a), (0, &[]), |on, batch, raw| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_rns_negate(plan.as_raw(), on, out.address(), a.address(), batch, raw)
            }
        })
    }

    /// `a(X^galois_element)` modulo `X^N + 1`. It does not work in place.
    pub fn automorphism<T: Word>(
        &self,
        plan: &Plan<T>,
        out: &mut Buffer<T>,
        a: &Buffer<T>,
        galois_element: u64,
    ) -> Result<()> {
        let size = self.size(plan);
        self.enqueue((size, out), (size, a), (0, &[]), |on, batch, raw| {
            let (plan, out, a) = (plan.as_raw(), out.address(), a.address());
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_rns_automorphism(plan, on, out, a, galois_element, batch, raw) }
        })
    }

    /// Divides by the last limb's prime, with rounding. The output has one limb less.
    pub fn rescale(&self, plan: &Plan<u64>, out: &mut Buffer<u64>, a: &Buffer<u64>) -> Result<()> {
        let size = self.size(plan);
        self.enqueue((size - plan.n(), out), (size, a), (0, &[]), |on, batch, raw| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_rns_rescale(plan.as_raw(), on, out.address(), a.address(), batch, raw)
            }
        })
    }

    /// The raise with which a bootstrap starts. `a` has only the first of the output's limbs, and each
    /// coefficient becomes the integer nearest to 0 with that residue.
    pub fn mod_raise(
        &self,
        plan: &Plan<u64>,
        out: &mut Buffer<u64>,
        a: &Buffer<u64>,
        convention: Convention,
    ) -> Result<()> {
        self.enqueue((self.size(plan), out), (plan.n(), a), (0, &[]), |on, batch, raw| {
            let (plan, out, a) = (plan.as_raw(), out.as_raw(), a.as_raw());
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_rns_mod_raise(plan, on, out, a, convention as u32, batch, raw) }
        })
    }

    /// The sum of `a[i] * b[i]`, in one pass over each. It takes `accumulate` and `term_strides`.
    pub fn sum_of_products(
        &self,
        plan: &Plan<u64>,
        out: &mut Buffer<u64>,
        a: &[&Buffer<u64>],
        b: &[&Buffer<u64>],
    ) -> Result<()> {
        require!(a.len() == b.len(), "a has {} terms, and b has {}.", a.len(), b.len());
        self.sum(plan, out, a, b, &[])
    }

    /// The same with `scalars`, which are `[term][limb]`, in place of `b`.
    pub fn linear_combination(
        &self,
        plan: &Plan<u64>,
        out: &mut Buffer<u64>,
        a: &[&Buffer<u64>],
        scalars: &[u64],
    ) -> Result<()> {
        self.sum(plan, out, a, &[], &self.scalars(plan, scalars, a.len())?)
    }

    fn sum(
        &self,
        plan: &Plan<u64>,
        out: &Buffer<u64>,
        a: &[&Buffer<u64>],
        b: &[&Buffer<u64>],
        scalars: &[u64],
    ) -> Result<()> {
        let (count, strides, size) = (a.len(), widen(self.term_strides), self.size(plan));
        require!(count != 0, "The sum has no term; give at least one.");
        let given = strides.len();
        require!(given == 0 || given == count, "There are {given} strides for {count} terms.");
        let [firsts, seconds] =
            [a, b].map(|terms| Vec::from_iter(terms.iter().map(|term| term.as_raw().cast_const())));
        let terms = sized!(mgpu_rns_terms {
            count: narrow(count),
            a: firsts.as_ptr(),
            a_strides: null_if_empty(&strides),
            b: null_if_empty(&seconds),
            scalars: null_if_empty(scalars),
        });
        self.enqueue_terms((size, out), (size, a), (size, b), |on, batch, raw| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_rns_sum_of_products(plan.as_raw(), on, out.as_raw(), &terms, batch, raw)
            }
        })
    }
}
