//! What the options and the lengths of a [`Transform`] come to.

use crate::error::require;
use crate::handle::{flag_if, narrow, null_if_empty, or_default, sized};
use crate::lengths::{batch_of, check_len};
use crate::plan::to_words;
use crate::{sys, Buffer, Result, Transform, Word};

/// Where the elements of a batch are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `[polynomial][limb][N]`.
    #[default]
    Packed,
    /// The limbs are the columns of a row-major matrix.
    Columns,
    /// Element `i` of limb `l` of polynomial `p` is at `p * batch + l * limb + i * element`. A stride
    /// of 0 steps over all that the one before it spans.
    #[allow(missing_docs)]
    Strided { element: usize, limb: usize, batch: usize },
}

impl Layout {
    /// Whether the batch fills its array.
    fn is_dense(self) -> bool {
        !matches!(self, Self::Strided { .. })
    }

    /// The strides of elements, limbs and the batch, for limbs of `n` elements.
    fn strides(self, shape: &Shape, n: usize) -> [usize; 3] {
        let (element, limb, batch) = match self {
            Self::Packed => (0, 0, 0),
            Self::Columns => (shape.batch.saturating_mul(shape.limbs), 1, shape.limbs),
            Self::Strided { element, limb, batch } => (element, limb, batch),
        };
        let element = or_default(element, 1);
        let limb = or_default(limb, element.saturating_mul(n));
        [element, limb, or_default(batch, limb.saturating_mul(shape.limbs))]
    }

    fn check(self, name: &str, len: usize, shape: &Shape, n: usize) -> Result<()> {
        let [element, limb, batch] = self.strides(shape, n);
        let axes = [(n, element), (shape.limbs, limb), (shape.batch, batch)];
        check_len(name, len, self.is_dense(), &axes)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub(super) batch: usize,
    pub(super) log_blowup: u32,
    limbs: usize,
    limb_pointers: bool,
}

impl<T: Word> Transform<'_, T> {
    pub(super) fn input_count(&self) -> usize {
        1 + usize::from(self.operation == sys::MGPU_OP_MULTIPLY)
    }

    /// All of the shape but the batch, for an output and inputs of those lengths.
    pub(super) fn outline(&self, out: usize, inputs: &[usize]) -> Result<Shape> {
        let (given, needed) = (inputs.len(), self.input_count());
        require!(given == needed, "There are {given} inputs, but this transform takes {needed}.");
        let (given, primes) = (self.shifts.len(), self.plan.moduli().len());
        require!(given == 0 || given == primes, "There are {given} shifts for {primes} primes.");

        let (log_n, dense) =
            (self.plan.log_n, self.out_layout.is_dense() && self.in_layout.is_dense());
        let log_blowup = match (self.log_blowup, self.operation) {
            (0, sys::MGPU_OP_EXTEND) => log_n.saturating_sub(self.source.log_n),
            (0, sys::MGPU_OP_FORWARD) if dense => {
                out.checked_div(inputs[0]).and_then(usize::checked_ilog2).unwrap_or(0).min(log_n)
            }
            (given, _) => given,
        };
        require!(log_blowup <= log_n, "log_blowup is {log_blowup}, but log_n is only {log_n}.");
        let limbs = or_default(self.options.primes.len(), primes);
        Ok(Shape { log_blowup, limbs, ..Shape::default() })
    }

    /// Checks the lengths of an output and its inputs.
    pub(super) fn shape(&self, out: usize, inputs: &[usize]) -> Result<Shape> {
        let mut shape = self.outline(out, inputs)?;
        let (n, short) = (self.plan.n(), self.plan.n() >> shape.log_blowup);
        shape.batch = match self.batch {
            Some(batch) => batch,
            None if self.out_layout.is_dense() => batch_of(out, shape.limbs, n)?,
            None => {
                let known = self.in_layout.is_dense();
                require!(known, "Both sides have strides, so no length gives the batch; set it.");
                batch_of(inputs[0], shape.limbs, short)?
            }
        };
        self.out_layout.check("The output", out, &shape, n)?;
        inputs.iter().try_for_each(|&len| self.in_layout.check("An input", len, &shape, short))?;
        Ok(shape)
    }

    /// Checks the length of each limb of an output and its inputs.
    pub(super) fn shape_of_limbs(&self, out: &[usize], inputs: &[Vec<usize>]) -> Result<Shape> {
        let first = |lengths: &[usize]| lengths.first().copied().unwrap_or(0);
        let outline = self.outline(first(out), &Vec::from_iter(inputs.iter().map(|x| first(x))))?;
        let (count, limbs) = (out.len(), outline.limbs);
        let batch = self.batch.unwrap_or(count / limbs);
        require!(
            batch.checked_mul(limbs) == Some(count) && inputs.iter().all(|x| x.len() == count),
            "The output has {count} limbs; give {limbs} for each polynomial, and as many of an input."
        );
        let check = |name, layout: Layout, lengths: &[usize], n| {
            let plain =
                matches!(layout, Layout::Packed | Layout::Strided { limb: 0, batch: 0, .. });
            require!(plain, "Limbs that lie apart have no layout but a stride of elements.");
            let one = Shape { batch: 1, limbs: 1, ..outline };
            lengths.iter().try_for_each(|&len| layout.check(name, len, &one, n))
        };
        check("A limb of the output", self.out_layout, out, self.plan.n())?;
        for input in inputs {
            check(
                "A limb of an input",
                self.in_layout,
                input,
                self.plan.n() >> outline.log_blowup,
            )?;
        }
        Ok(Shape { batch, limb_pointers: true, ..outline })
    }

    /// Lends out C options that keep a call within the lengths that gave the shape.
    pub(super) fn with_raw<R>(
        &self,
        shape: &Shape,
        body: impl FnOnce(&sys::mgpu_ntt_options) -> R,
    ) -> R {
        let (options, shifts, n) = (&self.options, to_words(self.shifts), self.plan.n());
        let out = self.out_layout.strides(shape, n).map(|stride| stride as u64);
        let input =
            self.in_layout.strides(shape, n >> shape.log_blowup).map(|stride| stride as u64);
        body(&sized!(mgpu_ntt_options {
            flags: flag_if(options.unscaled, sys::MGPU_NTT_UNSCALED)
                | flag_if(options.montgomery, sys::MGPU_NTT_MONTGOMERY)
                | flag_if(shape.limb_pointers, sys::MGPU_NTT_LIMB_POINTERS),
            coefficient_order: options.coefficients as u32,
            evaluation_order: options.evaluations as u32,
            log_blowup: shape.log_blowup,
            limb_count: narrow(shape.limbs),
            limb_primes: null_if_empty(options.primes),
            out_element_stride: out[0],
            out_limb_stride: out[1],
            out_batch_stride: out[2],
            in_element_stride: input[0],
            in_limb_stride: input[1],
            in_batch_stride: input[2],
            workspace: self.workspace.map_or(std::ptr::null_mut(), Buffer::address),
            workspace_bytes: self.workspace.map_or(0, Buffer::bytes),
            shifts: null_if_empty(&shifts),
        }))
    }
}
