use std::ffi::c_void;
use std::mem::size_of;

use super::shape::Shape;
use crate::collective::{addresses, allocations};
use crate::error::require;
use crate::handle::setters;
use crate::lengths::require_streams;
use crate::ordering::{enqueue_on, enqueue_on_all};
use crate::{check, sys, Buffer, Layout, Options, Plan, Result, Stream, Word};

/// An operation of a [`Plan`] with all its options. It runs wherever the data is: on one device, on
/// several or on the host, in one array or with each limb apart.
///
/// ```
/// use mgpu::{Buffer, Config, Context, Layout, Options, Plan, Stream, Transform};
///
/// let context = Context::new("auto")?;
/// let stream = Stream::new(&context.device(0)?)?;
/// let plan = Plan::new(&context, &Config { log_n: 2, moduli: &[17u32], ..Config::default() })?;
/// let matrix = Buffer::from_slice(&stream, &[1, 5, 2, 0, 3, 0, 4, 0])?;
/// let mut packed = Buffer::uninitialized(&stream, 8)?;
/// Transform::forward(&plan, &Options::NATURAL)
///     .in_layout(Layout::Columns)
///     .enqueue(&stream, &mut packed, &[&matrix])?;
/// assert_eq!(packed.to_vec()?, [10, 6, 15, 7, 5, 5, 5, 5]);
/// # Ok::<(), mgpu::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Transform<'a, T> {
    pub(super) operation: u32,
    pub(super) plan: &'a Plan<T>,
    /// The same as `plan`, but for an extension.
    pub(super) source: &'a Plan<T>,
    pub(super) options: Options<'a>,
    pub(super) out_layout: Layout,
    pub(super) in_layout: Layout,
    pub(super) batch: Option<usize>,
    pub(super) log_blowup: u32,
    pub(super) shifts: &'a [T],
    pub(super) workspace: Option<&'a Buffer<T>>,
}

impl<'a, T: Word> Transform<'a, T> {
    /// The operation of [`Plan::forward_into`].
    pub fn forward(plan: &'a Plan<T>, options: &Options<'a>) -> Self {
        let layout = if options.columns { Layout::Columns } else { Layout::Packed };
        Self {
            operation: sys::MGPU_OP_FORWARD,
            plan,
            source: plan,
            options: *options,
            out_layout: layout,
            in_layout: layout,
            batch: None,
            log_blowup: 0,
            shifts: &[],
            workspace: None,
        }
    }

    /// The operation of [`Plan::inverse_into`].
    pub fn inverse(plan: &'a Plan<T>, options: &Options<'a>) -> Self {
        Self { operation: sys::MGPU_OP_INVERSE, ..Self::forward(plan, options) }
    }

    /// The operation of [`Plan::extend_into`].
    pub fn extension(plan: &'a Plan<T>, source: &'a Plan<T>, options: &Options<'a>) -> Self {
        Self { operation: sys::MGPU_OP_EXTEND, source, ..Self::forward(plan, options) }
    }

    /// The operation of [`Plan::multiply_into`]. It has two inputs, and runs only on one stream.
    pub fn product(plan: &'a Plan<T>, options: &Options<'a>) -> Self {
        Self { operation: sys::MGPU_OP_MULTIPLY, ..Self::forward(plan, options) }
    }

    setters! {
        /// The layout of the output.
        out_layout: Layout,
        /// The layout of the inputs.
        in_layout: Layout,
        /// The number of polynomials. Lengths give it, unless both sides have strides.
        batch: usize,
        /// The forward input has `N >> log_blowup` coefficients. Lengths give that, unless either
        /// side has strides.
        log_blowup: u32,
        /// A coset shift for each prime of the plan, in place of its own.
        shifts: &'a [T],
    }

    /// Scratch for a call on one stream, in place of the pool's; see [`Transform::workspace_len`].
    #[must_use]
    pub fn workspace(self, workspace: &'a mut Buffer<T>) -> Self {
        Self { workspace: Some(workspace), ..self }
    }

    /// The most elements of workspace that so many polynomials need.
    pub fn workspace_len(&self, batch: usize) -> Result<usize> {
        let (plan, mut bytes) = (self.plan.as_raw(), 0);
        check(self.with_raw(&self.outline(0, &vec![0; self.input_count()])?, |raw| {
            // SAFETY: the plan is alive, and the call touches no data.
            unsafe {
                sys::mgpu_ntt_workspace_size(plan, &mut bytes, self.operation, batch as u64, raw)
            }
        }))?;
        Ok(bytes as usize / size_of::<T>())
    }

    /// Enqueues the operation on the stream's device.
    pub fn enqueue(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        inputs: &[&Buffer<T>],
    ) -> Result<()> {
        let shape = self.shape(out.len(), &Vec::from_iter(inputs.iter().map(|x| x.len())))?;
        let addresses = Vec::from_iter(inputs.iter().map(|input| input.address()));
        let used = inputs.iter().copied().chain([&*out]);
        // SAFETY: the shape is that of these buffers.
        unsafe { self.launch(stream, &shape, used, out.address(), &addresses) }
    }

    /// The same for a buffer for each limb, `[polynomial][limb]`.
    pub fn enqueue_limbs(
        &self,
        stream: &Stream,
        out: &mut [Buffer<T>],
        inputs: &[&[Buffer<T>]],
    ) -> Result<()> {
        let lengths = |limbs: &[Buffer<T>]| Vec::from_iter(limbs.iter().map(Buffer::len));
        let shape =
            self.shape_of_limbs(&lengths(out), &Vec::from_iter(inputs.iter().map(|x| lengths(x))))?;
        let arguments = [&*out].into_iter().chain(inputs.iter().copied());
        let mut lists: Vec<Vec<_>> =
            arguments.clone().map(|limbs| limbs.iter().map(Buffer::address).collect()).collect();
        let lists = Vec::from_iter(lists.iter_mut().map(|list| list.as_mut_ptr().cast()));
        // SAFETY: the shape is that of these lists, which outlive the call.
        unsafe { self.launch(stream, &shape, arguments.flatten(), lists[0], &lists[1..]) }
    }

    /// # Safety
    /// The shape was checked against the data, all of which is in `used`.
    unsafe fn launch<'b>(
        &'b self,
        stream: &Stream,
        shape: &Shape,
        used: impl Iterator<Item = &'b Buffer<T>>,
        out: *mut c_void,
        inputs: &[*mut c_void],
    ) -> Result<()> {
        let (plan, source, a, batch) =
            (self.plan.as_raw(), self.source.as_raw(), inputs[0], shape.batch as u64);
        enqueue_on(stream, used.chain(self.workspace), |on| {
            // SAFETY: as the caller promises.
            self.with_raw(shape, |raw| unsafe {
                match self.operation {
                    sys::MGPU_OP_FORWARD => sys::mgpu_ntt_forward(plan, on, out, a, batch, raw),
                    sys::MGPU_OP_INVERSE => sys::mgpu_ntt_inverse(plan, on, out, a, batch, raw),
                    sys::MGPU_OP_EXTEND => {
                        sys::mgpu_ntt_extend(plan, source, on, out, a, batch, raw)
                    }
                    _ => sys::mgpu_ntt_multiply(plan, on, out, a, inputs[1], batch, raw),
                }
            })
        })
    }

    /// Enqueues the operation on every device of the context, each on its own share of a batch: of
    /// `inputs`, or else of `outs` in place. Shares that are not empty have the same blowup and, with
    /// [`Layout::Columns`], the same width.
    pub fn enqueue_split(
        &self,
        streams: &[Stream],
        outs: &mut [Buffer<T>],
        inputs: Option<&[Buffer<T>]>,
    ) -> Result<()> {
        require_streams(streams, self.plan.context().device_count())?;
        let inputs = inputs.unwrap_or(outs);
        let to = addresses(streams, outs, |i| outs[i].len())?;
        let from = addresses(streams, inputs, |i| inputs[i].len())?;
        let columns = [self.out_layout, self.in_layout].contains(&Layout::Columns);
        let (mut common, mut batches) = (Shape::default(), Vec::new());
        for (i, (out, input)) in outs.iter().zip(inputs).enumerate() {
            let shape = self.shape(out.len(), &[input.len()])?;
            if common.batch == 0 {
                common = shape;
            }
            let alike =
                shape.log_blowup == common.log_blowup && (!columns || shape.batch == common.batch);
            require!(
                alike || shape.batch == 0,
                "Device {i} has another blowup or width than those before it; enqueue each alone."
            );
            batches.push(shape.batch as u64);
        }
        enqueue_on_all(streams, allocations(outs).chain(allocations(inputs)), |_, on| {
            let (plan, source) = (self.plan.as_raw(), self.source.as_raw());
            let (to, from, n) = (to.as_ptr(), from.as_ptr(), batches.as_ptr());
            // SAFETY: the lengths are checked, and the common shape gives every device's strides.
            self.with_raw(&common, |raw| unsafe {
                match self.operation {
                    sys::MGPU_OP_FORWARD => sys::mgpu_ntt_forward_split(plan, on, to, from, n, raw),
                    sys::MGPU_OP_INVERSE => sys::mgpu_ntt_inverse_split(plan, on, to, from, n, raw),
                    _ => sys::mgpu_ntt_extend_split(plan, source, on, to, from, n, raw),
                }
            })
        })
    }

    /// Streams a batch in host memory through all the devices: `input`, or else `out` in place. It
    /// blocks, and is fastest on the memory of a [`crate::HostBuffer`].
    pub fn run(&self, out: &mut [T], input: Option<&[T]>) -> Result<()> {
        let shape = self.shape(out.len(), &[input.unwrap_or(out).len()])?;
        let out = out.as_mut_ptr();
        // SAFETY: the shape is that of these slices.
        unsafe {
            self.stream(&shape, out.cast(), input.map_or(out.cast_const(), <[T]>::as_ptr).cast())
        }
    }

    /// The same for a slice for each limb, `[polynomial][limb]`.
    pub fn run_limbs(&self, out: &mut [&mut [T]], input: Option<&[&[T]]>) -> Result<()> {
        let (mut to, lengths): (Vec<_>, Vec<_>) =
            out.iter_mut().map(|limb| (limb.as_mut_ptr(), limb.len())).unzip();
        let (from, input_lengths) = match input {
            Some(limbs) => limbs.iter().map(|limb| (limb.as_ptr().cast_mut(), limb.len())).unzip(),
            None => (to.clone(), lengths.clone()),
        };
        let shape = self.shape_of_limbs(&lengths, &[input_lengths])?;
        // SAFETY: the shape is that of these lists.
        unsafe { self.stream(&shape, to.as_mut_ptr().cast(), from.as_ptr().cast()) }
    }

    /// # Safety
    /// The shape was checked against the data.
    unsafe fn stream(&self, shape: &Shape, out: *mut c_void, input: *const c_void) -> Result<()> {
        let (plan, source, batch) = (self.plan.as_raw(), self.source.as_raw(), shape.batch as u64);
        // SAFETY: as the caller promises, and the work is done when the call returns.
        check(self.with_raw(shape, |raw| unsafe {
            match self.operation {
                sys::MGPU_OP_FORWARD => sys::mgpu_ntt_forward_host(plan, out, input, batch, raw),
                sys::MGPU_OP_INVERSE => sys::mgpu_ntt_inverse_host(plan, out, input, batch, raw),
                _ => sys::mgpu_ntt_extend_host(plan, source, out, input, batch, raw),
            }
        }))
    }
}
