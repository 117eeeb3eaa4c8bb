use crate::handle::{flag_if, narrow, null_if_empty, or_default, setters, sized};
use crate::lengths::check_len;
use crate::ordering::enqueue_on;
use crate::{sys, Buffer, Element, Result, Stream};

/// Enqueues operations on a stream, with options that say what the polynomials are and where.
///
/// The batch is as many items as the first input has room for. A second input is as many, or is one
/// item that serves them all. A stride is the distance between items, in elements, and 0 means that
/// they are packed; a longer one skips limbs, or picks a polynomial from each ciphertext.
///
/// ```
/// use mgpu::{rns::Evaluator, Buffer, Config, Context, Plan, Stream};
///
/// let context = Context::new("auto")?;
/// let stream = Stream::new(&context.device(0)?)?;
/// let plan = Plan::new(&context, &Config { log_n: 1, moduli: &[17u64], ..Config::default() })?;
/// let pairs = Buffer::from_slice(&stream, &[1, 2, 3, 4, 5, 6, 7, 8])?;
/// let seconds = pairs.view(2..)?;
/// Evaluator::new(&stream).out_stride(4).a_stride(4).negate(&plan, &mut seconds.view(..)?, &seconds)?;
/// assert_eq!(pairs.to_vec()?, [1, 2, 14, 13, 5, 6, 10, 9]);
/// # Ok::<(), mgpu::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Evaluator<'a> {
    stream: &'a Stream,
    montgomery: bool,
    ntt_form: bool,
    primes: &'a [u32],
    limbs: usize,
    accumulate: bool,
    out_stride: usize,
    a_stride: usize,
    b_stride: usize,
    pub(super) term_strides: &'a [usize],
}

/// The size of an item, and a batch of them: or none, or one for each term of a sum.
pub(super) type Operand<'a, T> = (usize, &'a [&'a Buffer<T>]);

impl<'a> Evaluator<'a> {
    /// For packed coefficients under all the primes.
    pub fn new(stream: &'a Stream) -> Self {
        Self {
            stream,
            montgomery: false,
            ntt_form: false,
            primes: &[],
            limbs: 0,
            accumulate: false,
            out_stride: 0,
            a_stride: 0,
            b_stride: 0,
            term_strides: &[],
        }
    }

    setters! {
        /// Polynomials, but not scalars, are in Montgomery form.
        montgomery: bool,
        /// They are evaluations in bit-reversed order, and not coefficients.
        ntt_form: bool,
        /// The index of each limb's prime, in place of all the plan's.
        primes: &'a [u32],
        /// Without `primes`: the limbs have the plan's first so many; 0 means all.
        limbs: usize,
        /// Add the result to the output, where an operation says so.
        accumulate: bool,
        /// The stride of the output.
        out_stride: usize,
        /// The stride of the first input.
        a_stride: usize,
        /// The stride of the second input.
        b_stride: usize,
        /// In a sum: a stride for each term's first factor, in place of `a_stride`.
        term_strides: &'a [usize],
    }

    /// The limbs of a polynomial, where the default is `all`.
    pub(super) fn limb_count(&self, all: usize) -> usize {
        or_default(self.primes.len(), or_default(self.limbs, all))
    }

    /// Checks the lengths of a call with one first input.
    pub(super) fn enqueue<T: Element>(
        &self,
        (out_size, out): (usize, &Buffer<T>),
        (a_size, a): (usize, &Buffer<T>),
        b: Operand<T>,
        call: impl FnOnce(*mut sys::mgpu_stream, u64, &sys::mgpu_rns_options) -> sys::mgpu_status,
    ) -> Result<()> {
        self.term_strides(&[]).enqueue_terms((out_size, out), (a_size, &[a]), b, call)
    }

    /// The same for one or more, which have `term_strides` if there are any.
    pub(super) fn enqueue_terms<T: Element>(
        &self,
        (out_size, out): (usize, &Buffer<T>),
        (a_size, a): Operand<T>,
        (b_size, b): Operand<T>,
        call: impl FnOnce(*mut sys::mgpu_stream, u64, &sys::mgpu_rns_options) -> sys::mgpu_status,
    ) -> Result<()> {
        let a_stride = |term| self.term_strides.get(term).copied().unwrap_or(self.a_stride);
        let batch = match a[0].len() {
            0 => 0,
            len => len.saturating_sub(a_size) / or_default(a_stride(0), a_size).max(1) + 1,
        };
        let seconds = if b.first().is_some_and(|b| b.len() == b_size) { 1 } else { batch };
        let check = |name, buffer: &Buffer<T>, size, count, stride| {
            check_len(
                name,
                buffer.len(),
                stride == 0,
                &[(size, 1), (count, or_default(stride, size))],
            )
        };
        for (term, a) in a.iter().enumerate() {
            check("The input", a, a_size, batch, a_stride(term))?;
        }
        check("The output", out, out_size, batch, self.out_stride)?;
        b.iter().try_for_each(|b| check("The second input", b, b_size, seconds, self.b_stride))?;

        let raw = sized!(mgpu_rns_options {
            flags: flag_if(self.montgomery, sys::MGPU_RNS_MONTGOMERY)
                | flag_if(self.ntt_form, sys::MGPU_RNS_NTT_FORM)
                | flag_if(self.accumulate, sys::MGPU_RNS_ACCUMULATE)
                | flag_if(seconds != batch, sys::MGPU_RNS_BROADCAST),
            limb_count: narrow(self.limb_count(0)),
            limb_primes: null_if_empty(self.primes),
            out_stride: self.out_stride as u64,
            a_stride: self.a_stride as u64,
            b_stride: self.b_stride as u64,
        });
        let used = a.iter().chain(b).copied().chain([out]);
        enqueue_on(self.stream, used, |stream| call(stream, batch as u64, &raw))
    }
}
