//! The library knows the size of an allocation, but not that of a slice or a view. So every call
//! checks here that what the library will touch lies within its arguments.

use crate::error::require;
use crate::{Result, Stream};

/// Checks that `len` elements have room for an array, and no more if `exact`. Each axis of the array
/// is a count and a stride.
pub(crate) fn check_len(
    name: &str,
    len: usize,
    exact: bool,
    axes: &[(usize, usize)],
) -> Result<()> {
    let span = axes.iter().try_fold(1, |span: usize, &(count, stride)| {
        Some(span.saturating_add(count.checked_sub(1)?.saturating_mul(stride)))
    });
    let span = span.unwrap_or(0);
    let fits = len == span || len > span && !exact;
    require!(fits, "{name} has {len} elements, but must have {span}.");
    Ok(())
}

pub(crate) fn check_range(offset: usize, count: usize, len: usize) -> Result<()> {
    require!(
        offset <= len && count <= len - offset,
        "{count} elements from offset {offset} do not fit in a buffer of {len}."
    );
    Ok(())
}

/// How many polynomials fill `len` elements.
pub(crate) fn batch_of(len: usize, limbs: usize, n: usize) -> Result<usize> {
    let size = limbs.saturating_mul(n);
    require!(
        size != 0 && len % size == 0,
        "The data has {len} elements; it must be polynomials of {limbs} limbs of {n}."
    );
    Ok(len / size)
}

pub(crate) fn require_streams(streams: &[Stream], devices: usize) -> Result<()> {
    let given = streams.len();
    require!(given == devices, "There are {given} streams for {devices} devices.");
    Ok(())
}
