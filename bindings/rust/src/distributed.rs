use std::marker::PhantomData;
use std::ops::{Deref, Range};

use crate::collective::{addresses, allocations};
use crate::error::require;
use crate::handle::{flag_if, narrow, null_if_empty, or_default, setters, sized, widen, Handle};
use crate::lengths::require_streams;
use crate::ordering::enqueue_on_all;
use crate::{check, sys, Buffer, Config, Context, Order, Result, Stream, Word};

/// How one transform is spread over the devices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distribution<'a> {
    /// The order of the forward input and the inverse output.
    pub coefficients: Order,
    /// The order of the forward output and the inverse input.
    pub evaluations: Order,
    /// The inverse leaves out `1/N`.
    pub unscaled: bool,
    /// The forward input has `N >> log_blowup` coefficients.
    pub log_blowup: u32,
    /// The length of each device's block, or none to let the plan choose.
    pub counts: &'a [usize],
}

/// What a distributed transform may use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    devices: usize,
    staging_bytes: u64,
}

impl Limits {
    setters! {
        /// Only the first so many devices take part; 0 means all.
        devices: usize,
        /// Scratch beyond the largest shard; 0 means 128 MiB.
        staging_bytes: u64,
    }
}

/// What one device holds of a distributed transform.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shard {
    /// With [`Order::ByClass`], as if the classes were laid end to end.
    pub coefficients: Range<usize>,
    /// Positions in the order of the evaluations.
    pub evaluations: Range<usize>,
    /// Its classes; the last device's end at `P`.
    pub classes: Range<usize>,
    /// The most that a transform takes from the device's pool.
    pub scratch_bytes: u64,
}

/// One large transform, spread over the devices of a context, or over the ranks of a group.
///
/// In a [group](crate::cluster), counts and shards have an entry for each rank, and a transform takes
/// this rank's stream and buffers alone.
#[derive(Debug)]
pub struct DistributedPlan<T> {
    handle: Handle<sys::mgpu_dist_plan>,
    context: Context,
    shards: Vec<Shard>,
    /// The shards of this process.
    local: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Word> DistributedPlan<T> {
    /// Makes a plan for one prime.
    pub fn new(context: &Context, config: &Config<T>, distribution: &Distribution) -> Result<Self> {
        Self::with_limits(context, config, distribution, Limits::default())
    }

    /// The same, within limits.
    pub fn with_limits(
        context: &Context,
        config: &Config<T>,
        distribution: &Distribution,
        limits: Limits,
    ) -> Result<Self> {
        let devices = or_default(limits.devices, context.device_count());
        let (first, members) =
            context.group.as_ref().map_or((0, devices), |group| (group.rank, group.ranks));
        let (given, counts) = (distribution.counts.len(), widen(distribution.counts));
        require!(given == 0 || given == members, "There are {given} counts for {members} devices.");
        let raw = sized!(mgpu_distribution {
            device_count: narrow(devices),
            coefficient_order: distribution.coefficients as u32,
            evaluation_order: distribution.evaluations as u32,
            flags: flag_if(distribution.unscaled, sys::MGPU_NTT_UNSCALED),
            log_blowup: distribution.log_blowup,
            counts: null_if_empty(&counts),
            staging_bytes: limits.staging_bytes,
        });
        // SAFETY: the context is alive, and the arrays have their lengths.
        let handle = config.with_raw(|config| unsafe {
            let _turn = context.take_turn();
            let create = |out| sys::mgpu_dist_plan_create(context.as_raw(), config, &raw, out);
            Handle::new(create, sys::mgpu_dist_plan_destroy)
        })?;
        let range = |first: u64, count: u64| first as usize..(first + count) as usize;
        let shard = |member| {
            let mut shard = sized!(mgpu_shard {});
            // SAFETY: the plan is alive.
            check(unsafe { sys::mgpu_dist_plan_get_shard(handle.get(), &mut shard, member) })?;
            Ok(Shard {
                coefficients: range(shard.coefficient_offset, shard.coefficient_count),
                evaluations: range(shard.evaluation_offset, shard.evaluation_count),
                classes: range(shard.first_class, shard.class_count),
                scratch_bytes: shard.scratch_bytes,
            })
        };
        let shards = (0..narrow(members)).map(shard).collect::<Result<_>>()?;
        let (context, local) = (context.clone(), first..first + devices);
        Ok(Self { handle, context, shards, local, element: PhantomData })
    }

    /// What each device holds.
    pub fn shards(&self) -> &[Shard] {
        &self.shards
    }

    /// Enqueues the transform, in place. Each buffer starts with its device's shard, and has room
    /// for the longer of its coefficients and its evaluations.
    pub fn forward(&self, streams: &[Stream], data: &mut [Buffer<T>]) -> Result<()> {
        self.transform(true, streams, &[&*data], &[&*data])
    }

    /// Enqueues the transform of `inputs`.
    pub fn forward_into(
        &self,
        streams: &[Stream],
        outs: &mut [Buffer<T>],
        inputs: &[Buffer<T>],
    ) -> Result<()> {
        self.transform(true, streams, &[inputs], &[&*outs])
    }

    /// Undoes [`DistributedPlan::forward`].
    pub fn inverse(&self, streams: &[Stream], data: &mut [Buffer<T>]) -> Result<()> {
        self.transform(false, streams, &[&*data], &[&*data])
    }

    /// Enqueues the inverse transform of `inputs`.
    pub fn inverse_into(
        &self,
        streams: &[Stream],
        outs: &mut [Buffer<T>],
        inputs: &[Buffer<T>],
    ) -> Result<()> {
        self.transform(false, streams, &[&*outs], &[inputs])
    }

    /// Enqueues a transform of each of `inputs`, or else of `outs` in place, so that the exchanges of
    /// one overlap the arithmetic of the next.
    pub fn forward_batch(
        &self,
        streams: &[Stream],
        outs: &mut [Vec<Buffer<T>>],
        inputs: Option<&[Vec<Buffer<T>>]>,
    ) -> Result<()> {
        self.transform(true, streams, inputs.unwrap_or(outs), outs)
    }

    /// Undoes [`DistributedPlan::forward_batch`].
    pub fn inverse_batch(
        &self,
        streams: &[Stream],
        outs: &mut [Vec<Buffer<T>>],
        inputs: Option<&[Vec<Buffer<T>>]>,
    ) -> Result<()> {
        self.transform(false, streams, outs, inputs.unwrap_or(outs))
    }

    fn transform<S: Deref<Target = [Buffer<T>]>>(
        &self,
        forward: bool,
        streams: &[Stream],
        coefficients: &[S],
        evaluations: &[S],
    ) -> Result<()> {
        let shards = &self.shards[self.local.clone()];
        require_streams(streams, shards.len())?;
        let batch = coefficients.len();
        require!(
            batch == evaluations.len(),
            "The batch has other numbers of inputs and of outputs."
        );
        let (mut c, mut e) = (Vec::new(), Vec::new());
        for (x, y) in coefficients.iter().zip(evaluations) {
            c.extend(addresses(streams, x, |i| x[i].len().max(shards[i].coefficients.len()))?);
            e.extend(addresses(streams, y, |i| y[i].len().max(shards[i].evaluations.len()))?);
        }
        let used = coefficients.iter().chain(evaluations).flat_map(|buffers| allocations(buffers));
        enqueue_on_all(streams, used, |_, raw| {
            let (plan, c, e, batch) = (self.handle.get(), c.as_ptr(), e.as_ptr(), batch as u64);
            let _turn = self.context.take_turn();
            // SAFETY: every buffer has room for its shard.
            unsafe {
                if forward {
                    sys::mgpu_dist_forward_batch(plan, raw, e, c, batch)
                } else {
                    sys::mgpu_dist_inverse_batch(plan, raw, c, e, batch)
                }
            }
        })
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_dist_plan {
        self.handle.get()
    }
}
