//! Moves data between devices. Every function enqueues its work.
//!
//! `streams[i]` is a stream of device `i`, and so is entry `i` of a slice of buffers. A call runs
//! after the work queued on all the streams, and before their later work.

use std::ffi::c_void;
use std::mem::size_of;
use std::sync::Arc;

use crate::buffer::bytes_of;
use crate::error::require;
use crate::handle::{narrow, sized, widen};
use crate::ordering::{enqueue_on_all, Allocation};
use crate::{sys, Buffer, Element, Error, ErrorKind, Memory, Result, Stream};

/// Makes each stream wait for the work queued on the others. The host does not wait. In a
/// [group](crate::cluster), this and the next two all wait for every rank.
pub fn barrier(streams: &[Stream]) -> Result<()> {
    order(streams, sys::MGPU_ALL_WAIT_FOR_ALL, 0)
}

/// Makes the other streams wait for the work queued on `streams[root]`.
pub fn all_wait_for(streams: &[Stream], root: usize) -> Result<()> {
    order(streams, sys::MGPU_ALL_WAIT_FOR_ROOT, root)
}

/// Makes `streams[root]` wait for the work queued on the others.
pub fn wait_for_all(streams: &[Stream], root: usize) -> Result<()> {
    order(streams, sys::MGPU_ROOT_WAITS_FOR_ALL, root)
}

fn order(streams: &[Stream], kind: u32, root: usize) -> Result<()> {
    enqueue_on_all(streams, [], |context, raw| {
        let _turn = streams[0].device().context().take_turn();
        // SAFETY: there are that many streams.
        unsafe { sys::mgpu_barrier(context, raw, kind, narrow(root), narrow(streams.len())) }
    })
}

/// Enqueues the allocation of `lengths[i]` zeros on `streams[i]`.
pub fn zeroed<T: Element>(streams: &[Stream], lengths: &[usize]) -> Result<Vec<Buffer<T>>> {
    allocate(streams, lengths, Buffer::zeroed)
}

/// The same for outputs, as [`Buffer::uninitialized`].
pub fn uninitialized<T: Element>(streams: &[Stream], lengths: &[usize]) -> Result<Vec<Buffer<T>>> {
    allocate(streams, lengths, Buffer::uninitialized)
}

fn allocate<T>(
    streams: &[Stream],
    lengths: &[usize],
    create: fn(&Stream, usize) -> Result<Buffer<T>>,
) -> Result<Vec<Buffer<T>>> {
    let (given, count) = (lengths.len(), streams.len());
    require!(given == count, "There are {given} lengths for {count} streams.");
    streams.iter().zip(lengths).map(|(stream, &len)| create(stream, len)).collect()
}

/// Copies `whole` into the parts, which have any lengths that add up to its own.
pub fn scatter<T: Element>(
    streams: &[Stream],
    parts: &mut [Buffer<T>],
    whole: &Buffer<T>,
) -> Result<()> {
    move_rows(Direction::Scatter, streams, parts, whole, 1, None)
}

/// The opposite of [`scatter`].
pub fn gather<T: Element>(
    streams: &[Stream],
    whole: &mut Buffer<T>,
    parts: &[Buffer<T>],
) -> Result<()> {
    move_rows(Direction::Gather, streams, parts, whole, 1, None)
}

/// Copies row `indexes[i]` of `whole` to row `i` of the parts. The indexes are on the device of
/// `whole`, and the next wait for its stream reports any that is out of range.
pub fn scatter_rows<T: Element>(
    streams: &[Stream],
    parts: &mut [Buffer<T>],
    whole: &Buffer<T>,
    row_len: usize,
    indexes: &Buffer<u64>,
) -> Result<()> {
    move_rows(Direction::Scatter, streams, parts, whole, row_len, Some(indexes))
}

/// The opposite of [`scatter_rows`].
pub fn gather_rows<T: Element>(
    streams: &[Stream],
    whole: &mut Buffer<T>,
    parts: &[Buffer<T>],
    row_len: usize,
    indexes: &Buffer<u64>,
) -> Result<()> {
    move_rows(Direction::Gather, streams, parts, whole, row_len, Some(indexes))
}

/// Copies `input` to every one of `outs`.
pub fn broadcast<T: Element>(
    streams: &[Stream],
    outs: &mut [Buffer<T>],
    input: &Buffer<T>,
) -> Result<()> {
    let targets = addresses(streams, outs, |_| input.len())?;
    let mut rows = rows_of::<T>(streams, None)?;
    (rows.root, rows.rows) = (input.device().index, input.len() as u64);
    enqueue_on_all(streams, allocations(outs).chain([input.allocation()]), |context, raw| {
        // SAFETY: the lengths are checked.
        unsafe { sys::mgpu_broadcast(context, raw, targets.as_ptr(), input.address(), &rows) }
    })
}

/// Copies all the parts, in order, to every one of `outs`.
pub fn all_gather<T: Element>(
    streams: &[Stream],
    outs: &mut [Buffer<T>],
    parts: &[Buffer<T>],
) -> Result<()> {
    let counts: Vec<_> = parts.iter().map(|part| part.len() as u64).collect();
    let sources = addresses(streams, parts, |i| parts[i].len())?;
    let targets = addresses(streams, outs, |_| total_len(parts))?;
    let rows = rows_of::<T>(streams, Some(&counts))?;
    enqueue_on_all(streams, allocations(outs).chain(allocations(parts)), |context, raw| {
        // SAFETY: the lengths are checked.
        unsafe { sys::mgpu_all_gather(context, raw, targets.as_ptr(), sources.as_ptr(), &rows) }
    })
}

/// With `k` streams, device `s` sends its next `counts[s * k + d]` elements to each device `d`, in
/// order, and each device stores what it gets in the order of the senders.
pub fn all_to_all<T: Element>(
    streams: &[Stream],
    outs: &mut [Buffer<T>],
    inputs: &[Buffer<T>],
    counts: &[usize],
) -> Result<()> {
    let (sent, received) = traffic(counts, streams.len())?;
    let sources = addresses(streams, inputs, |s| sent[s])?;
    let targets = addresses(streams, outs, |d| received[d])?;
    let counts = widen(counts);
    let rows = rows_of::<T>(streams, Some(&counts))?;
    enqueue_on_all(streams, allocations(outs).chain(allocations(inputs)), |context, raw| {
        // SAFETY: the lengths are checked.
        unsafe { sys::mgpu_all_to_all(context, raw, targets.as_ptr(), sources.as_ptr(), &rows) }
    })
}

/// What each of `k` members sends and receives in an exchange.
pub(crate) fn traffic(counts: &[usize], k: usize) -> Result<(Vec<usize>, Vec<usize>)> {
    let given = counts.len();
    require!(given == k * k, "There are {given} counts for {k} members; give {}.", k * k);
    let sum = |first: usize, step| saturating_sum(counts[first..].iter().step_by(step).take(k));
    Ok((0..k).map(|i| (sum(i * k, 1), sum(i, k))).unzip())
}

pub(crate) fn saturating_sum<'a>(counts: impl IntoIterator<Item = &'a usize>) -> usize {
    counts.into_iter().fold(0, |sum, count| count.saturating_add(sum))
}

enum Direction {
    Scatter,
    Gather,
}

fn move_rows<T: Element>(
    direction: Direction,
    streams: &[Stream],
    parts: &[Buffer<T>],
    whole: &Buffer<T>,
    row_len: usize,
    indexes: Option<&Buffer<u64>>,
) -> Result<()> {
    require!(row_len != 0, "row_len is 0; it must be positive.");
    let counts: Vec<_> = parts.iter().map(|part| (part.len() / row_len) as u64).collect();
    let addresses = addresses(streams, parts, |i| counts[i] as usize * row_len)?;
    let mut rows = rows_of::<T>(streams, Some(&counts))?;
    (rows.root, rows.row_bytes) = (whole.device().index, bytes_of::<T>(row_len)?);

    let (len, total) = (whole.len(), total_len(parts));
    if let Some(indexes) = indexes {
        let (given, count) = (indexes.len(), total / row_len);
        require!(given == count, "There are {given} indexes for {count} rows.");
        require!(
            len != 0 && len % row_len == 0,
            "whole has {len} elements; give rows of {row_len}."
        );
        (rows.indexes, rows.indexed_rows) = (indexes.as_raw(), (len / row_len) as u64);
    } else {
        require!(len == total, "The parts have {total} elements, and whole has {len}.");
    }
    let used =
        allocations(parts).chain([whole.allocation()]).chain(indexes.map(Memory::allocation));
    enqueue_on_all(streams, used, |context, raw| {
        let (parts, whole) = (addresses.as_ptr(), whole.address());
        // SAFETY: the lengths are checked, and the kernels skip an index that is out of range.
        unsafe {
            match direction {
                Direction::Scatter => sys::mgpu_scatter(context, raw, parts, whole, &rows),
                Direction::Gather => sys::mgpu_gather(context, raw, whole, parts, &rows),
            }
        }
    })
}

fn rows_of<T>(streams: &[Stream], counts: Option<&[u64]>) -> Result<sys::mgpu_rows> {
    // The library would read a count for each rank.
    if streams.iter().any(|stream| stream.device().context().group.is_some()) {
        let message = "The context is part of a group; use the collectives of cluster::Group.";
        return Err(Error::new(ErrorKind::InvalidState, message.into()));
    }
    Ok(sized!(mgpu_rows {
        device_count: narrow(streams.len()),
        row_bytes: size_of::<T>() as u64,
        counts: counts.map_or(std::ptr::null(), <[u64]>::as_ptr),
    }))
}

fn total_len<T: Element>(parts: &[Buffer<T>]) -> usize {
    parts.iter().map(Buffer::len).sum()
}

pub(crate) fn allocations<T>(buffers: &[Buffer<T>]) -> impl Iterator<Item = &Arc<Allocation>> {
    buffers.iter().map(Memory::allocation)
}

/// The address of each buffer, if there is one for each stream and buffer `i` is `len(i)` long.
pub(crate) fn addresses<T: Element>(
    streams: &[Stream],
    buffers: &[Buffer<T>],
    len: impl Fn(usize) -> usize,
) -> Result<Vec<*mut c_void>> {
    let (given, count) = (buffers.len(), streams.len());
    require!(given == count, "There are {given} buffers for {count} streams; give one for each.");
    for (i, buffer) in buffers.iter().enumerate() {
        let (given, needed) = (buffer.len(), len(i));
        require!(given == needed, "Buffer {i} has {given} elements, but must have {needed}.");
    }
    Ok(buffers.iter().map(Buffer::address).collect())
}
