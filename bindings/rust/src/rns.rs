//! Arithmetic on batches of polynomials in a residue number system. Every call enqueues its work.

use crate::error::require;
use crate::handle::{flag_if, narrow, null_if_empty, sized, Handle};
use crate::ordering::enqueue;
use crate::plan::{batch_of, to_words};
use crate::{check, sys, Buffer, Context, Memory, Plan, Result, Stream, Word};

/// What the polynomials of a call are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// They are in Montgomery form.
    pub montgomery: bool,
    /// They are evaluations in bit-reversed order, and not coefficients.
    pub ntt_form: bool,
    /// The index of each limb's prime, in place of all the plan's.
    pub primes: &'a [u32],
}

/// An operation on each residue. A second operand is as long as the first, or is one polynomial
/// that serves the whole batch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pointwise<'a, T> {
    /// `x + b`.
    Add(&'a Buffer<T>),
    /// `x - b`.
    Subtract(&'a Buffer<T>),
    /// `x * b`.
    Multiply(&'a Buffer<T>),
    /// `x + a * b`.
    MultiplyAccumulate(&'a Buffer<T>, &'a Buffer<T>),
    /// `x` times a scalar for each limb.
    Scale(&'a [T]),
    /// `-x`.
    Negate,
}

/// Enqueues a call on the batch in `a`. The output has `dropped_limbs` fewer in each polynomial.
fn run<T: Word>(
    plan: &Plan<T>,
    stream: &Stream,
    [out, a, b]: [&Buffer<T>; 3],
    dropped_limbs: usize,
    options: &Options,
    call: impl FnOnce(u64, &sys::mgpu_rns_options) -> sys::mgpu_status,
) -> Result<()> {
    let limbs = plan.limb_count(options.primes);
    let batch = batch_of(a.len(), limbs, plan.n())?;
    let (given, needed) = (out.len(), batch as usize * (limbs - dropped_limbs) * plan.n());
    require!(given == needed, "The output has {given} elements, but must have {needed}.");
    let broadcast = b.len() != a.len();
    require!(
        !broadcast || b.len() == limbs * plan.n(),
        "The second operand has {} elements; it must be as long as the first, or one polynomial.",
        b.len()
    );
    let raw = sized!(mgpu_rns_options {
        flags: flag_if(options.montgomery, sys::MGPU_RNS_MONTGOMERY)
            | flag_if(options.ntt_form, sys::MGPU_RNS_NTT_FORM)
            | flag_if(broadcast, sys::MGPU_RNS_BROADCAST),
        limb_count: narrow(limbs),
        limb_primes: null_if_empty(options.primes),
    });
    enqueue(&[stream], [out, a, b].map(Memory::allocation), || check(call(batch, &raw)))
}

/// Replaces each residue `x` of `data` by the result of the operation.
pub fn apply<T: Word>(
    plan: &Plan<T>,
    stream: &Stream,
    data: &mut Buffer<T>,
    operation: Pointwise<T>,
    options: &Options,
) -> Result<()> {
    let data = &*data;
    let (a, b) = match operation {
        Pointwise::Add(b) | Pointwise::Subtract(b) | Pointwise::Multiply(b) => (data, b),
        Pointwise::MultiplyAccumulate(a, b) => (a, b),
        Pointwise::Scale(scalars) => {
            let (given, limbs) = (scalars.len(), plan.limb_count(options.primes));
            require!(given == limbs, "There are {given} scalars for {limbs} limbs.");
            (data, data)
        }
        Pointwise::Negate => (data, data),
    };
    run(plan, stream, [data, a, b], 0, options, |n, raw| {
        let (p, s, out, a, b) =
            (plan.as_raw(), stream.as_raw(), data.address(), a.address(), b.address());
        // SAFETY: the lengths are checked.
        unsafe {
            match operation {
                Pointwise::Add(_) => sys::mgpu_rns_add(p, s, out, a, b, n, raw),
                Pointwise::Subtract(_) => sys::mgpu_rns_subtract(p, s, out, a, b, n, raw),
                Pointwise::Multiply(_) => sys::mgpu_rns_multiply(p, s, out, a, b, n, raw),
                Pointwise::MultiplyAccumulate(..) => {
                    sys::mgpu_rns_multiply_accumulate(p, s, out, a, b, n, raw)
                }
                Pointwise::Scale(by) => {
                    sys::mgpu_rns_multiply_scalar(p, s, out, a, to_words(by).as_ptr(), n, raw)
                }
                Pointwise::Negate => sys::mgpu_rns_negate(p, s, out, a, n, raw),
            }
        }
    })
}

/// Maps `a(X)` to `a(X^galois_element)` modulo `X^N + 1`.
pub fn automorphism<T: Word>(
    plan: &Plan<T>,
    stream: &Stream,
    out: &mut Buffer<T>,
    input: &Buffer<T>,
    galois_element: u64,
    options: &Options,
) -> Result<()> {
    run(plan, stream, [out, input, input], 0, options, |batch, raw| {
        let (plan, stream, out, a) =
            (plan.as_raw(), stream.as_raw(), out.address(), input.address());
        // SAFETY: the lengths are checked.
        unsafe { sys::mgpu_rns_automorphism(plan, stream, out, a, galois_element, batch, raw) }
    })
}

/// Divides by the last limb's prime, with rounding. The output has one limb less.
pub fn rescale(
    plan: &Plan<u64>,
    stream: &Stream,
    out: &mut Buffer<u64>,
    input: &Buffer<u64>,
    options: &Options,
) -> Result<()> {
    run(plan, stream, [out, input, input], 1, options, |batch, raw| {
        let (out, a) = (out.address(), input.address());
        // SAFETY: the lengths are checked.
        unsafe { sys::mgpu_rns_rescale(plan.as_raw(), stream.as_raw(), out, a, batch, raw) }
    })
}

/// Fast base conversion from one list of primes to another.
#[derive(Debug)]
pub struct Converter {
    handle: Handle<sys::mgpu_rns_converter>,
    to: usize,
    from: usize,
}

impl Converter {
    /// Puts the constants on every device.
    pub fn new(context: &Context, to: &[u64], from: &[u64]) -> Result<Self> {
        let (context, to_count, from_count) =
            (context.as_raw(), narrow(to.len()), narrow(from.len()));
        // SAFETY: the lists have those lengths.
        let handle = unsafe {
            let create = |out| {
                sys::mgpu_rns_converter_create(
                    context,
                    to.as_ptr(),
                    to_count,
                    from.as_ptr(),
                    from_count,
                    out,
                )
            };
            Handle::new(create, sys::mgpu_rns_converter_destroy)
        }?;
        Ok(Self { handle, to: to.len(), from: from.len() })
    }

    /// Writes the residues of `x + u * Q` for each `x`, where `Q` is the product of the input's
    /// primes and `u` is below their number. Each limb has `n` coefficients.
    pub fn convert(
        &self,
        stream: &Stream,
        out: &mut Buffer<u64>,
        input: &Buffer<u64>,
        n: usize,
    ) -> Result<()> {
        let batch = batch_of(input.len(), self.from, n)?;
        let (given, needed) = (out.len(), input.len() / self.from * self.to);
        require!(given == needed, "The output has {given} elements, but must have {needed}.");
        enqueue(&[stream], [out.allocation(), input.allocation()], || {
            let (converter, out, a) = (self.handle.get(), out.as_raw(), input.as_raw());
            // SAFETY: the lengths are checked.
            check(unsafe {
                sys::mgpu_rns_convert(
                    converter,
                    stream.as_raw(),
                    out,
                    a,
                    n as u64,
                    batch,
                    std::ptr::null(),
                )
            })
        })
    }
}
