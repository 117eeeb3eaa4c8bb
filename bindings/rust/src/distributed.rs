use std::marker::PhantomData;
use std::ops::Range;

use crate::collective::{addresses, allocations};
use crate::error::require;
use crate::handle::{flag_if, narrow, null_if_empty, sized, Handle};
use crate::ordering::enqueue_on_all;
use crate::{check, sys, Buffer, Config, Context, Options, Order, Plan, Result, Stream, Word};

impl<T: Word> Plan<T> {
    /// Transforms a batch in host memory, in place. It blocks, and streams the batch through all
    /// the devices.
    pub fn forward_host(&self, data: &mut [T], options: &Options) -> Result<()> {
        let ((batch, raw), data) = (self.shape(data.len(), options)?, data.as_mut_ptr().cast());
        // SAFETY: the length is checked, and the work is done when the call returns.
        check(unsafe { sys::mgpu_ntt_forward_host(self.as_raw(), data, data, batch, &raw) })
    }

    /// Undoes [`Plan::forward_host`].
    pub fn inverse_host(&self, data: &mut [T], options: &Options) -> Result<()> {
        let ((batch, raw), data) = (self.shape(data.len(), options)?, data.as_mut_ptr().cast());
        // SAFETY: the length is checked, and the work is done when the call returns.
        check(unsafe { sys::mgpu_ntt_inverse_host(self.as_raw(), data, data, batch, &raw) })
    }
}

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
}

/// One large transform, spread over all the devices of a context.
#[derive(Debug)]
pub struct DistributedPlan<T> {
    handle: Handle<sys::mgpu_dist_plan>,
    shards: Vec<Shard>,
    element: PhantomData<T>,
}

impl<T: Word> DistributedPlan<T> {
    /// Makes a plan for one prime.
    pub fn new(context: &Context, config: &Config<T>, distribution: &Distribution) -> Result<Self> {
        let (given, devices) = (distribution.counts.len(), context.device_count());
        require!(given == 0 || given == devices, "There are {given} counts for {devices} devices.");
        let counts: Vec<_> = distribution.counts.iter().map(|&count| count as u64).collect();
        let raw = sized!(mgpu_distribution {
            coefficient_order: distribution.coefficients as u32,
            evaluation_order: distribution.evaluations as u32,
            flags: flag_if(distribution.unscaled, sys::MGPU_NTT_UNSCALED),
            log_blowup: distribution.log_blowup,
            counts: null_if_empty(&counts),
        });
        // SAFETY: the context is alive, and the arrays have their lengths.
        let handle = config.with_raw(|config| unsafe {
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
            })
        };
        let shards = (0..narrow(devices)).map(shard).collect::<Result<_>>()?;
        Ok(Self { handle, shards, element: PhantomData })
    }

    /// What each device holds.
    pub fn shards(&self) -> &[Shard] {
        &self.shards
    }

    /// Enqueues the transform, in place. Each buffer starts with its device's shard, and has room
    /// for the longer of its coefficients and its evaluations.
    pub fn forward(&self, streams: &[Stream], data: &mut [Buffer<T>]) -> Result<()> {
        self.transform(true, streams, data, data)
    }

    /// Enqueues the transform of `inputs`.
    pub fn forward_into(
        &self,
        streams: &[Stream],
        outs: &mut [Buffer<T>],
        inputs: &[Buffer<T>],
    ) -> Result<()> {
        self.transform(true, streams, inputs, outs)
    }

    /// Undoes [`DistributedPlan::forward`].
    pub fn inverse(&self, streams: &[Stream], data: &mut [Buffer<T>]) -> Result<()> {
        self.transform(false, streams, data, data)
    }

    /// Enqueues the inverse transform of `inputs`.
    pub fn inverse_into(
        &self,
        streams: &[Stream],
        outs: &mut [Buffer<T>],
        inputs: &[Buffer<T>],
    ) -> Result<()> {
        self.transform(false, streams, outs, inputs)
    }

    fn transform(
        &self,
        forward: bool,
        streams: &[Stream],
        coefficients: &[Buffer<T>],
        evaluations: &[Buffer<T>],
    ) -> Result<()> {
        let (given, devices) = (streams.len(), self.shards.len());
        require!(given == devices, "There are {given} streams for {devices} devices.");
        let shards = &self.shards;
        let c = addresses(streams, coefficients, |i| {
            coefficients[i].len().max(shards[i].coefficients.len())
        })?;
        let e = addresses(streams, evaluations, |i| {
            evaluations[i].len().max(shards[i].evaluations.len())
        })?;
        enqueue_on_all(
            streams,
            allocations(coefficients).chain(allocations(evaluations)),
            |_, raw| {
                // SAFETY: every buffer has room for its shard.
                unsafe {
                    if forward {
                        sys::mgpu_dist_forward(self.handle.get(), raw, e.as_ptr(), c.as_ptr())
                    } else {
                        sys::mgpu_dist_inverse(self.handle.get(), raw, c.as_ptr(), e.as_ptr())
                    }
                }
            },
        )
    }
}
