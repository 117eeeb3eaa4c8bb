//! Groups of processes, with one device for each rank.
//!
//! The collectives of a [`Group`] span its ranks, and so do the barriers and distributed plans of its
//! context. Every rank makes the same such calls in the same order. Counts are in elements.

mod transport;

use std::ffi::c_void;
use std::mem::size_of;
use std::sync::{Arc, Mutex};
use std::{ptr, slice};

pub use transport::Transport;

use crate::collective::{saturating_sum, traffic};
use crate::error::require;
use crate::handle::{narrow, null_if_empty, sized, widen};
use crate::lengths::check_len;
use crate::ordering::enqueue_on_all;
use crate::{check, sys, Buffer, Context, ContextOptions, Element, Memory, Result, Stream};

#[derive(Debug)]
pub(crate) struct Membership {
    pub(crate) rank: usize,
    pub(crate) ranks: usize,
    pub(crate) turn: Mutex<()>,
}

/// One rank of a group.
#[derive(Clone, Debug)]
pub struct Group {
    context: Context,
    membership: Arc<Membership>,
}

/// A buffer with the length that it must have, unless this rank has no use for it.
type Share<'a, T> = Option<(&'a Buffer<T>, usize)>;

/// The arguments of a C collective, with arrays of one entry.
struct Call<'a> {
    context: *mut sys::mgpu_context,
    stream: *const *mut sys::mgpu_stream,
    out: *mut c_void,
    input: *mut c_void,
    rows: &'a mut sys::mgpu_rows,
}

impl Group {
    /// Opens a context of one device as that rank. Calls that span the group block until their data
    /// has been exchanged, and cannot be captured.
    pub fn join(
        options: &ContextOptions,
        rank: usize,
        ranks: usize,
        transport: impl Transport,
    ) -> Result<Self> {
        Self::open(options, rank, ranks, |context| transport::join(context, rank, ranks, transport))
    }

    /// The same through an `ncclComm_t`, with which calls enqueue their work.
    ///
    /// # Safety
    /// The communicator is of the context's GPU, and has that rank and size. It outlives everything
    /// that is made from the context.
    pub unsafe fn join_nccl(
        options: &ContextOptions,
        rank: usize,
        ranks: usize,
        communicator: *mut c_void,
    ) -> Result<Self> {
        Self::open(options, rank, ranks, |context| {
            // SAFETY: as the caller promises.
            check(unsafe { sys::mgpu_join_nccl(context.as_raw(), communicator) })
        })
    }

    fn open(
        options: &ContextOptions,
        rank: usize,
        ranks: usize,
        connect: impl FnOnce(&Context) -> Result<()>,
    ) -> Result<Self> {
        require!(rank < ranks, "rank is {rank} and ranks is {ranks}; ranks count from 0.");
        let mut context = Context::with_options(options)?;
        connect(&context)?;
        let membership = Arc::new(Membership { rank, ranks, turn: Mutex::new(()) });
        context.group = Some(membership.clone());
        Ok(Self { context, membership })
    }

    /// This rank's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The index of this rank.
    pub fn rank(&self) -> usize {
        self.membership.rank
    }

    /// How many there are.
    pub fn ranks(&self) -> usize {
        self.membership.ranks
    }

    /// Copies the root's `data` to that of the other ranks.
    pub fn broadcast<T: Element>(
        &self,
        stream: &Stream,
        data: &mut Buffer<T>,
        root: usize,
    ) -> Result<()> {
        let all = Some((&*data, data.len()));
        self.exchange(stream, root, &[], [all, all], |call| {
            call.rows.rows = data.len() as u64;
            // SAFETY: the buffer has that many rows.
            unsafe {
                sys::mgpu_broadcast(call.context, call.stream, &call.out, call.input, call.rows)
            }
        })
    }

    /// Deals the root's `whole` out to the ranks, `counts[r]` elements to the `part` of rank `r`. The
    /// other ranks need no `whole`.
    pub fn scatter<T: Element>(
        &self,
        stream: &Stream,
        part: &mut Buffer<T>,
        whole: Option<&Buffer<T>>,
        root: usize,
        counts: &[usize],
    ) -> Result<()> {
        let [part, whole] = self.shares(part, whole, root, counts)?;
        self.exchange(stream, root, counts, [part, whole], |call| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_scatter(call.context, call.stream, &call.out, call.input, call.rows)
            }
        })
    }

    /// The opposite of [`Group::scatter`].
    pub fn gather<T: Element>(
        &self,
        stream: &Stream,
        whole: Option<&mut Buffer<T>>,
        part: &Buffer<T>,
        root: usize,
        counts: &[usize],
    ) -> Result<()> {
        let [part, whole] = self.shares(part, whole.as_deref(), root, counts)?;
        self.exchange(stream, root, counts, [whole, part], |call| {
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_gather(call.context, call.stream, call.out, &call.input, call.rows) }
        })
    }

    /// Gathers the parts on every rank.
    pub fn all_gather<T: Element>(
        &self,
        stream: &Stream,
        whole: &mut Buffer<T>,
        part: &Buffer<T>,
        counts: &[usize],
    ) -> Result<()> {
        let [part, whole] = self.shares(part, Some(whole), self.rank(), counts)?;
        self.exchange(stream, 0, counts, [whole, part], |call| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_all_gather(call.context, call.stream, &call.out, &call.input, call.rows)
            }
        })
    }

    /// [`crate::collective::all_to_all`], with ranks for devices.
    pub fn all_to_all<T: Element>(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        input: &Buffer<T>,
        counts: &[usize],
    ) -> Result<()> {
        let (sent, received) = traffic(counts, self.ranks())?;
        let shares = [Some((&*out, received[self.rank()])), Some((input, sent[self.rank()]))];
        self.exchange(stream, 0, counts, shares, |call| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_all_to_all(call.context, call.stream, &call.out, &call.input, call.rows)
            }
        })
    }

    fn shares<'a, T>(
        &self,
        part: &'a Buffer<T>,
        whole: Option<&'a Buffer<T>>,
        root: usize,
        counts: &[usize],
    ) -> Result<[Share<'a, T>; 2]> {
        let (given, ranks, is_root) = (counts.len(), self.ranks(), root == self.rank());
        require!(given == ranks, "There are {given} counts for {ranks} ranks; give one for each.");
        require!(whole.is_some() || !is_root, "Rank {root} is the root, and must give whole.");
        let whole = whole.filter(|_| is_root).map(|whole| (whole, saturating_sum(counts)));
        Ok([Some((part, counts[self.rank()])), whole])
    }

    fn exchange<T: Element>(
        &self,
        stream: &Stream,
        root: usize,
        counts: &[usize],
        shares: [Share<T>; 2],
        call: impl FnOnce(Call) -> sys::mgpu_status,
    ) -> Result<()> {
        for (name, share) in ["The output", "The input"].into_iter().zip(shares) {
            share
                .map_or(Ok(()), |(buffer, len)| check_len(name, buffer.len(), true, &[(len, 1)]))?;
        }
        let [out, input] = shares.map(|share| share.map_or(ptr::null_mut(), |(x, _)| x.address()));
        let counts = widen(counts);
        let rows = &mut sized!(mgpu_rows {
            root: narrow(root),
            row_bytes: size_of::<T>() as u64,
            counts: null_if_empty(&counts),
        });
        let used = shares.into_iter().flatten().map(|(buffer, _)| buffer.allocation());
        enqueue_on_all(slice::from_ref(stream), used, |_, stream| {
            let _turn = self.context.take_turn();
            call(Call { context: self.context.as_raw(), stream, out, input, rows })
        })
    }
}
