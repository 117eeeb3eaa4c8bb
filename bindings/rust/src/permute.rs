use std::mem::size_of;

use crate::error::require;
use crate::handle::narrow;
use crate::ordering::enqueue_on;
use crate::{sys, Buffer, Element, Result, Stream};

/// Enqueues a move of element `i` to the index with its bits reversed, in each run of `2^log_n`
/// elements. They have 4, 8 or 32 bytes. `out` may be a view of `input`.
pub fn bit_reverse<T: Element>(
    stream: &Stream,
    out: &mut Buffer<T>,
    input: &Buffer<T>,
    log_n: u32,
) -> Result<()> {
    require!(log_n <= 32, "log_n is {log_n}, but the limit is 32.");
    let (runs, size) = (rows_of(out, input, 1 << log_n)?, narrow(size_of::<T>()));
    enqueue_on(stream, [out, input], |stream| {
        // SAFETY: the lengths are checked.
        unsafe { sys::mgpu_bit_reverse(stream, out.address(), input.address(), size, log_n, runs) }
    })
}

/// Enqueues the transposition of a row-major matrix with so many columns, of elements of 4, 8 or 32
/// bytes.
pub fn transpose<T: Element>(
    stream: &Stream,
    out: &mut Buffer<T>,
    input: &Buffer<T>,
    columns: usize,
) -> Result<()> {
    let (rows, size) = (rows_of(out, input, columns)?, narrow(size_of::<T>()));
    enqueue_on(stream, [out, input], |stream| {
        let (out, input) = (out.address(), input.address());
        // SAFETY: the lengths are checked.
        unsafe { sys::mgpu_transpose(stream, out, input, size, rows, columns as u64) }
    })
}

fn rows_of<T: Element>(out: &Buffer<T>, input: &Buffer<T>, width: usize) -> Result<u64> {
    let (len, other) = (out.len(), input.len());
    require!(
        len == other && len.checked_rem(width) == Some(0),
        "The output has {len} elements and the input {other}; they must be as many rows of {width}."
    );
    Ok((len / width) as u64)
}
