//! Arithmetic on batches of polynomials in a residue number system. Every call enqueues its work.
//!
//! An [`Evaluator`] has every operation and option. The functions here are short for the most common.

mod arithmetic;
mod converter;
mod evaluator;
mod keyswitch;

pub use converter::Converter;
pub use evaluator::Evaluator;
pub use keyswitch::{Convention, Key, KeyFormat};

use crate::{Buffer, Plan, Result, Stream, Word};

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

fn evaluator<'a>(stream: &'a Stream, options: &Options<'a>) -> Evaluator<'a> {
    let Options { montgomery, ntt_form, primes } = *options;
    Evaluator::new(stream).montgomery(montgomery).ntt_form(ntt_form).primes(primes)
}

/// Replaces each residue `x` of `data` by the result of the operation.
pub fn apply<T: Word>(
    plan: &Plan<T>,
    stream: &Stream,
    data: &mut Buffer<T>,
    operation: Pointwise<T>,
    options: &Options,
) -> Result<()> {
    let (evaluator, x) = (evaluator(stream, options), &data.view(..)?);
    match operation {
        Pointwise::Add(b) => evaluator.add(plan, data, x, b),
        Pointwise::Subtract(b) => evaluator.subtract(plan, data, x, b),
        Pointwise::Multiply(b) => evaluator.multiply(plan, data, x, b),
        Pointwise::MultiplyAccumulate(a, b) => evaluator.multiply_accumulate(plan, data, a, b),
        Pointwise::Scale(scalars) => evaluator.multiply_scalar(plan, data, x, scalars),
        Pointwise::Negate => evaluator.negate(plan, data, x),
    }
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
    evaluator(stream, options).automorphism(plan, out, input, galois_element)
}

/// Divides by the last limb's prime, with rounding. The output has one limb less.
pub fn rescale(
    plan: &Plan<u64>,
    stream: &Stream,
    out: &mut Buffer<u64>,
    input: &Buffer<u64>,
    options: &Options,
) -> Result<()> {
    evaluator(stream, options).rescale(plan, out, input)
}
