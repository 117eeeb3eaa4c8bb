use crate::error::require;
use crate::handle::{flag_if, narrow, null_if_empty, sized};
use crate::ordering::enqueue;
use crate::plan::batch_of;
use crate::{check, sys, Buffer, Memory, Plan, Result, Stream, Word};

/// An order of elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Order {
    /// The fastest: natural for coefficients, and bit-reversed for evaluations.
    #[default]
    Default = sys::MGPU_ORDER_DEFAULT,
    /// Element `i` is at `i`.
    Natural = sys::MGPU_ORDER_NATURAL,
    /// Element `i` is at `i` with its bits reversed.
    BitReversed = sys::MGPU_ORDER_BIT_REVERSED,
    /// For the coefficients of a [`crate::DistributedPlan`] only, where it saves an exchange:
    /// element `i` is in class `i mod P`, and a device holds whole classes, one after another.
    ByClass = sys::MGPU_ORDER_BY_CLASS,
}

/// What may change from one transform to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The order of the forward input and the inverse output.
    pub coefficients: Order,
    /// The order of the forward output and the inverse input.
    pub evaluations: Order,
    /// The inverse leaves out `1/N`.
    pub unscaled: bool,
    /// Factors and products are in Montgomery form.
    pub montgomery: bool,
    /// The limbs are the columns of a row-major matrix of `N` rows.
    pub columns: bool,
    /// The index of each limb's prime, in place of all the plan's.
    pub primes: &'a [u32],
}

impl Options<'_> {
    /// Natural order on both sides.
    pub const NATURAL: Self = Self {
        coefficients: Order::Natural,
        evaluations: Order::Natural,
        unscaled: false,
        montgomery: false,
        columns: false,
        primes: &[],
    };
}

impl<T: Word> Plan<T> {
    /// The batch in an output of `len` elements, and options that keep a call within them.
    pub(crate) fn shape(
        &self,
        len: usize,
        options: &Options,
    ) -> Result<(u64, sys::mgpu_ntt_options)> {
        let limbs = self.limb_count(options.primes);
        let batch = batch_of(len, limbs, self.n())?;
        let mut raw = sized!(mgpu_ntt_options {
            flags: flag_if(options.unscaled, sys::MGPU_NTT_UNSCALED)
                | flag_if(options.montgomery, sys::MGPU_NTT_MONTGOMERY),
            coefficient_order: options.coefficients as u32,
            evaluation_order: options.evaluations as u32,
            limb_count: narrow(limbs),
            limb_primes: null_if_empty(options.primes),
        });
        if options.columns {
            let strides = (batch * limbs as u64, 1, limbs as u64);
            (raw.in_element_stride, raw.in_limb_stride, raw.in_batch_stride) = strides;
            (raw.out_element_stride, raw.out_limb_stride, raw.out_batch_stride) = strides;
        }
        Ok((batch, raw))
    }

    /// Enqueues a call whose inputs are `2^log_blowup` times shorter than its output.
    fn transform(
        &self,
        stream: &Stream,
        out: &Buffer<T>,
        inputs: &[&Buffer<T>],
        log_blowup: u32,
        options: &Options,
        call: impl FnOnce(u64, sys::mgpu_ntt_options) -> sys::mgpu_status,
    ) -> Result<()> {
        let (len, needed) = (out.len(), out.len() >> log_blowup);
        for given in inputs.iter().map(|input| input.len()) {
            require!(
                given == needed,
                "An input has {given} elements; for {len} it must have {needed}."
            );
        }
        let (batch, raw) = self.shape(len, options)?;
        let used = inputs.iter().chain([&out]).map(|buffer| buffer.allocation());
        enqueue(&[stream], used, || check(call(batch, raw)))
    }

    /// Enqueues the forward transform, in place.
    pub fn forward(&self, stream: &Stream, data: &mut Buffer<T>, options: &Options) -> Result<()> {
        self.forward_aliased(stream, data, data, options)
    }

    /// Enqueues the forward transform of `input`. If that is shorter than `out` by a power of two,
    /// the higher coefficients are zero.
    pub fn forward_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        input: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        self.forward_aliased(stream, out, input, options)
    }

    fn forward_aliased(
        &self,
        stream: &Stream,
        out: &Buffer<T>,
        input: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        let log_blowup =
            out.len().checked_div(input.len()).and_then(usize::checked_ilog2).unwrap_or(0);
        self.transform(stream, out, &[input], log_blowup, options, |batch, raw| {
            let raw = sys::mgpu_ntt_options { log_blowup, ..raw };
            let (out, input) = (out.address(), input.address());
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_ntt_forward(self.as_raw(), stream.as_raw(), out, input, batch, &raw)
            }
        })
    }

    /// Enqueues the inverse transform, in place.
    pub fn inverse(&self, stream: &Stream, data: &mut Buffer<T>, options: &Options) -> Result<()> {
        self.inverse_aliased(stream, data, data, options)
    }

    /// Enqueues the inverse transform of `input`.
    pub fn inverse_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        input: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        self.inverse_aliased(stream, out, input, options)
    }

    fn inverse_aliased(
        &self,
        stream: &Stream,
        out: &Buffer<T>,
        input: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        self.transform(stream, out, &[input], 0, options, |batch, raw| {
            let (out, input) = (out.address(), input.address());
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_ntt_inverse(self.as_raw(), stream.as_raw(), out, input, batch, &raw)
            }
        })
    }

    /// Enqueues the products, in the plan's ring, of polynomials given by their coefficients.
    pub fn multiply_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        a: &Buffer<T>,
        b: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        self.transform(stream, out, &[a, b], 0, options, |batch, raw| {
            let (out, a, b) = (out.address(), a.address(), b.address());
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_ntt_multiply(self.as_raw(), stream.as_raw(), out, a, b, batch, &raw)
            }
        })
    }

    /// Enqueues a low-degree extension, from evaluations at the points of `source` to those at this
    /// plan's. `input` has the order `options.coefficients`.
    pub fn extend_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        input: &Buffer<T>,
        source: &Self,
        options: &Options,
    ) -> Result<()> {
        let log_blowup = self.log_n.saturating_sub(source.log_n);
        self.transform(stream, out, &[input], log_blowup, options, |batch, raw| {
            let (source, out, input) = (source.as_raw(), out.address(), input.address());
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_ntt_extend(
                    self.as_raw(),
                    source,
                    stream.as_raw(),
                    out,
                    input,
                    batch,
                    &raw,
                )
            }
        })
    }
}
